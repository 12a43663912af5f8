/* The datasets of result.h5. They have no units, so their axes are the indices of a graph's expressions. */
#ifndef WEFT_PLOT_READ_DATASETS_H
#define WEFT_PLOT_READ_DATASETS_H

#include "plot/read/results.h"

/* The value of a result that is_scalar, with every digit that its type holds. */
weft_status weft_scalar_format(const weft_plot_result *result, weft_arena *arena, const char **out,
                               weft_error *err);

#endif
