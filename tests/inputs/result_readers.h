/* What `weft plot` and `weft diff` make of a folder's result.h5, as one text. */
#ifndef WEFT_TESTS_RESULT_READERS_H
#define WEFT_TESTS_RESULT_READERS_H

#include "weft/status.h"

typedef struct result_reading result_reading;
typedef weft_status result_reader(result_reading *self, weft_error *err);

/* Draws every result on one page. */
result_reader result_plot;
/* Reads every result, and draws all but the slices, which take many times as long. */
result_reader result_plot_curves;
/* Compares it with the folder's reference.h5 and with itself, and looks for frames to describe. */
result_reader result_compare;

/* The caller frees *text, also on failure. */
weft_status result_read(result_reader *read, const char *folder, char **text, weft_error *err);

#endif
