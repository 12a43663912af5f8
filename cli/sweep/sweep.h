/* --sweep NAME=A,B,C: one run for each value of a param. */
#ifndef WEFT_CLI_SWEEP_H
#define WEFT_CLI_SWEEP_H

#include "cli/job/job.h"

weft_status weft_cli_sweep_check(const weft_cli_options *options, const char *folder, weft_error *err);
typedef weft_status weft_cli_point_visitor(void *visitor, const char *point, weft_cli_job *job,
                                           weft_error *err);
/* Checks every point, then hands over the planned job of each. */
weft_status weft_cli_sweep_visit(const weft_cli_options *options, weft_cli_point_visitor *visit,
                                 void *visitor, weft_error *err);
/* Checks every point, then runs each into FOLDER/NAME=VALUE. Prints a table, and writes it as
 * FOLDER/sweep.csv. A point that fails does not stop the others. */
weft_status weft_cli_sweep_run(const weft_cli_options *options, const char *folder, weft_error *err);

#endif
