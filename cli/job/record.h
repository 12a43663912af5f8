/* What a finished run says of itself: run.json, and the table of its kernels. */
#ifndef WEFT_CLI_RECORD_H
#define WEFT_CLI_RECORD_H

#include "cli/job/job.h"

weft_status weft_cli_record_save(const char *path, const weft_cli_job *job, const weft_run_report *report,
                                 weft_error *err);
void weft_cli_record_print_kernels(const weft_run_report *report);

#endif
