/* The points that a sweep has finished, so that --resume goes on after them. The file has a line for each: a
 * hash of the point's inputs and record, and its seconds. It goes when the sweep ends, and losing it only
 * costs time. */
#ifndef WEFT_CLI_LEDGER_H
#define WEFT_CLI_LEDGER_H

#include "cli/job/job.h"

/* Of a job that has yet to run: its settings, and the size and time of each file that it reads. */
uint64_t weft_cli_ledger_stamp(const weft_cli_job *job);
void weft_cli_ledger_add(const char *sweep_folder, uint64_t stamp, const char *point_folder, double seconds);
/* The seconds of a point whose results are still those that this stamp gave; or -1. */
double weft_cli_ledger_find(const char *sweep_folder, uint64_t stamp, const char *point_folder);
void weft_cli_ledger_remove(const char *sweep_folder);

#endif
