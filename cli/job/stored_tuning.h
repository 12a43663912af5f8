/* The tuning that `weft tune` stored for a job's plan and device. */
#ifndef WEFT_CLI_STORED_TUNING_H
#define WEFT_CLI_STORED_TUNING_H

#include "cli/job/job.h"

/* The job's plan must be the planner's own, since its hashes are the key. */

/* Sets *found, and *tuning if it is true. Creates nothing, and fails if the history cannot be read. */
weft_status weft_cli_tuning_find(const weft_cli_job *job, weft_tuning *tuning, bool *found, weft_error *err);
/* A tuning of all zeros withdraws an earlier one. */
weft_status weft_cli_tuning_store(const weft_cli_job *job, const weft_tuning *tuning, double seconds,
                                  weft_error *err);
/* Plans the job again if it has a stored tuning. Whatever goes wrong leaves the job as it was. */
void weft_cli_tuning_adopt(weft_cli_job *job);

#endif
