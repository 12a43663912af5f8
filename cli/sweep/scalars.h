/* The outputs of a job that are single numbers, for the table of a sweep. */
#ifndef WEFT_CLI_SWEEP_SCALARS_H
#define WEFT_CLI_SWEEP_SCALARS_H

#include "cli/job/job.h"

/* Sets a key of the object `cells` for each, or NAME.re and NAME.im for a complex one, in the order of the
 * outputs. Its text is the value in the folder's result: empty if `when` has left it out, or `folder` is
 * NULL. */
weft_status weft_cli_scalars_read(const weft_cli_job *job, const char *folder, json_t *cells,
                                  weft_error *err);

#endif
