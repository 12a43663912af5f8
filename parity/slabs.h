/* Two datasets read side by side, in slabs of bounded size. Axes of one cell do not count. */
#ifndef WEFT_PARITY_SLABS_H
#define WEFT_PARITY_SLABS_H

#include "base/arena.h"
#include "io/hdf5_library.h"

typedef struct {
    const char *source; /* for messages */
    hid_t dataset, type;
    int rank;
    hsize_t shape[H5S_MAX_RANK]; /* of the part that is compared */
    hid_t memory_type;
    void *slab;
} weft_slab_side;

typedef struct {
    weft_slab_side sides[2]; /* their shapes are equal but for axes of one cell */
    int64_t most_cells;      /* of a slab */
    int64_t first, count;    /* the slab's cells, in C order; both 0 to start */
} weft_slabs;

int64_t weft_slabs_cells(const weft_slabs *slabs);
bool weft_slabs_are_left(const weft_slabs *slabs);
weft_status weft_slabs_next(weft_slabs *slabs, weft_error *err);
/* "[3, 4]", in the first dataset. */
const char *weft_slabs_place(const weft_slabs *slabs, int64_t cell, weft_arena *arena);

#endif
