/* The files that a job reads, which nothing that it writes may replace. */
#ifndef WEFT_CLI_INPUTS_H
#define WEFT_CLI_INPUTS_H

#include "cli/job/job.h"

/* The input comes first. A file may come more than once. */
weft_status weft_cli_inputs_visit(const weft_cli_job *job, weft_file_visitor visit, void *state,
                                  weft_error *err);
bool weft_cli_inputs_include(const weft_cli_job *job, const char *path);
/* Refuses if a file that is staged so far would replace one. */
weft_status weft_cli_inputs_spare(const weft_cli_job *job, weft_output *output, weft_error *err);

#endif
