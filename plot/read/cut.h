/* The plane or the line of a grid that a view asks for. */
#ifndef WEFT_PLOT_READ_CUT_H
#define WEFT_PLOT_READ_CUT_H

#include "plot/read/grid.h"

enum { WEFT_FREE = -1 };

typedef struct {
    int64_t at[WEFT_GRID_MOST_AXES]; /* from 0, or WEFT_FREE */
    int across, up;                  /* the free axes; `up` is WEFT_FREE for a line */
} weft_cut;

weft_status weft_cut_choose(const weft_grid *grid, const weft_view *view, weft_arena *arena, weft_cut *out,
                            weft_error *err);

#endif
