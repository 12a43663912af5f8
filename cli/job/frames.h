/* The frames in a folder of results: their description for viewers, and those of a run that did not finish.
 */
#ifndef WEFT_CLI_FRAMES_H
#define WEFT_CLI_FRAMES_H

#include "cli/job/job.h"
#include "weft/output.h"

/* Stages frames.xdmf if the result has frames to describe. */
weft_status weft_cli_frames_describe(weft_output *output, const char *result_path, bool *is_described,
                                     weft_error *err);
weft_status weft_cli_frames_remove_description(const char *folder, weft_error *err);

/* The frames up to an interruption or a failed assertion are worth having, under a name that is no result's.
 * Adds that name to the message. Neither call touches earlier frames that the job starts from. */
void weft_cli_frames_keep(const weft_cli_job *job, const char *result_path, const char *folder,
                          weft_output *output, weft_error *err);
void weft_cli_frames_remove_kept(const weft_cli_job *job, const char *folder);

#endif
