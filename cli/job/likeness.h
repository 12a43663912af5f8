/* Refuses ranks that were given different jobs, which would wait for each other or mix their results. What
 * only the first rank heeds, such as --out, and the device may differ.
 *
 * Every rank calls these at the same point, and all get one status and message. Without a team they do
 * nothing. */
#ifndef WEFT_CLI_LIKENESS_H
#define WEFT_CLI_LIKENESS_H

#include "cli/job/job.h"

/* Of a job that every rank has planned. */
weft_status weft_cli_likeness_of_job(const weft_cli_job *job, weft_error *err);
/* The ranks' files must have one content, or all be absent. NULL stands for an absent one. */
weft_status weft_cli_likeness_of_file(weft_team *team, const char *path, weft_error *err);

#endif
