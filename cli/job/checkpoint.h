/* The checkpoint in a folder of results: what a run does with one that it finds, and with its own. */
#ifndef WEFT_CLI_CHECKPOINT_H
#define WEFT_CLI_CHECKPOINT_H

#include "cli/job/job.h"

#define WEFT_CLI_CHECKPOINT_FILE "checkpoint.weft"

/* With --resume, replaces the job's plan by that of what the checkpoint at `path` leaves to run. */
weft_status weft_cli_checkpoint_resume(weft_cli_job *job, const char *path, weft_error *err);
/* Without --resume, renames a checkpoint that the run would otherwise replace. */
weft_status weft_cli_checkpoint_set_aside(const weft_cli_job *job, const char *path, weft_error *err);
/* Adds to the message of a run that did not finish where it can go on from. */
void weft_cli_checkpoint_mention(const char *path, weft_error *err);

#endif
