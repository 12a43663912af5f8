/* A folder of results. Files are written under temporary names and take their own only when all are whole, so
 * a failed run leaves earlier results as they were. */
#ifndef WEFT_OUTPUT_H
#define WEFT_OUTPUT_H

#include "weft/status.h"

WEFT_API_BEGIN

typedef struct weft_output weft_output;

/* Makes the folder and its parents if they are missing. */
weft_status weft_output_create(const char *folder, weft_output **out, weft_error *err);
/* Gives the path to write in place of the file `name`. The output owns the string. */
weft_status weft_output_stage(weft_output *output, const char *name, const char **path, weft_error *err);
/* Renames the staged files in the order in which they were staged. */
weft_status weft_output_commit(weft_output *output, weft_error *err);
/* Refuses, as bad input, if a file staged so far would replace the file at `input`. */
weft_status weft_output_spare(const weft_output *output, const char *input, weft_error *err);
/* Removes whatever was staged and not committed, and each folder that was made and is still empty. */
void weft_output_destroy(weft_output *output);
/* The same removals with nothing freed, so that a signal handler may call it before it ends the process. */
void weft_output_abandon(weft_output *output);
/* Removes the files that killed runs had staged in a folder. No other run may be using it. */
void weft_output_remove_unfinished(const char *folder);

WEFT_API_END

#endif
