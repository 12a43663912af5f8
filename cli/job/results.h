/* Runs a planned job into a folder of results. */
#ifndef WEFT_CLI_RESULTS_H
#define WEFT_CLI_RESULTS_H

#include "cli/job/job.h"

#define WEFT_CLI_RESULT_FILE "result.h5"
#define WEFT_CLI_RECORD_FILE "run.json"

/* Leaves result.h5, the domain's own files and run.json, or none of them. *context is as in
 * weft_cli_job_compile. */
weft_status weft_cli_results_produce(weft_cli_job *job, weft_context **context, const char *folder,
                                     double *execute_seconds, weft_error *err);

#endif
