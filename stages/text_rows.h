/* Text files with a row on each line, blank lines, and comments that start with #. */
#ifndef WEFT_STAGES_TEXT_ROWS_H
#define WEFT_STAGES_TEXT_ROWS_H

#include <stddef.h>

#include "weft/status.h"

/* Gets a row without its indent and its line's end. Lines count from 1. */
typedef weft_status weft_row_reader(void *state, const char *row, size_t line, weft_error *err);

/* No fewer than the text has rows. */
size_t weft_text_line_count(const char *text);
/* Cuts the text into its rows, and puts the file and the line in front of a reader's message. */
weft_status weft_text_read_rows(const char *path, char *text, weft_row_reader *read, void *state,
                                weft_error *err);

#endif
