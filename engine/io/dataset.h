/* A dataset of result.h5, and the slabs that it is written in. */
#ifndef WEFT_IO_DATASET_H
#define WEFT_IO_DATASET_H

#include "weft/array.h"

enum {
    WEFT_MAX_ENTRY_RANK = 8,
    WEFT_MAX_DATASET_RANK = WEFT_MAX_ENTRY_RANK + 1, /* frames have one axis more */
    WEFT_SLAB_BYTES = 8 << 20,
};

/* A row is a slice along `axis`. A scalar counts as one row. */
typedef struct {
    const char *name; /* its path, without the first slash */
    weft_type type;
    bool is_complex;
    bool grows; /* it is there from the start, with no rows; any other is written once */
    int rank, axis;
    int64_t shape[WEFT_MAX_DATASET_RANK]; /* along `axis`, the usual rows of one write */
} weft_dataset;

/* One write gives a block, which has the dataset's shape but `depth` rows. A slab is a stretch of its cells.
 */
typedef struct {
    const weft_dataset *dataset;
    int64_t depth;
    int64_t first_row, rows; /* of the dataset, which the block's first rows fill */
    int64_t first, count;    /* cells of the block, in C order */
    const void *data;
    bool is_last; /* of its block */
} weft_slab;

size_t weft_dataset_cell_bytes(const weft_dataset *dataset);
int64_t weft_dataset_row_cells(const weft_dataset *dataset);
/* Moves on to the next slab of a block whose rows are all wanted, or from a count of 0 to the first. It has
 * whole rows where they are small. Returns its bytes. */
size_t weft_slab_next(weft_slab *slab);

/* The largest box of an array that holds at most `most` cells, which follow one another from the cell `first`
 * on. Returns how many it holds. */
int64_t weft_box_from(int rank, const int64_t *shape, int64_t first, int64_t most, int64_t *start,
                      int64_t *count);

/* Makes (re, im) pairs of `count` real parts and as many imaginary ones, and the reverse. */
void weft_parts_join(weft_type type, int64_t count, const void *parts, void *pairs);
void weft_parts_split(weft_type type, int64_t count, const void *pairs, void *parts);

#endif
