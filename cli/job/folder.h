/* The folder of results, before a run begins to fill it. */
#ifndef WEFT_CLI_FOLDER_H
#define WEFT_CLI_FOLDER_H

#include "cli/job/job.h"

/* Refuses what would lose a file, or fail when the run has ended. Writes nothing. */
weft_status weft_cli_folder_vet(const weft_cli_job *job, const char *folder, weft_error *err);

/* Keeps other runs out of the folder until *lock is closed, unless neither they nor this one count on
 * checkpoints. *lock starts as -1, and stays so while the folder is missing. A file system without locks
 * keeps nothing out. */
weft_status weft_cli_folder_hold(const weft_cli_options *options, const char *folder, int *lock,
                                 weft_error *err);

#endif
