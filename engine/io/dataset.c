#include "io/dataset.h"

#include "base/arena.h"

size_t weft_dataset_cell_bytes(const weft_dataset *dataset)
{
    return weft_type_size(dataset->type) * (dataset->is_complex ? 2 : 1);
}

int64_t weft_dataset_row_cells(const weft_dataset *dataset)
{
    int64_t cells = 1;
    for (int axis = 0; axis < dataset->rank; axis++)
        cells *= axis == dataset->axis ? 1 : dataset->shape[axis];
    return cells;
}

size_t weft_slab_next(weft_slab *slab)
{
    const size_t size = weft_dataset_cell_bytes(slab->dataset);
    const int64_t row = weft_dataset_row_cells(slab->dataset), room = (int64_t)(WEFT_SLAB_BYTES / size);
    slab->first += slab->count;
    slab->count = WEFT_MIN(row > 0 && row < room ? room / row * row : room, slab->depth * row - slab->first);
    slab->is_last = slab->first + slab->count == slab->depth * row;
    return (size_t)slab->count * size;
}

int64_t weft_box_from(int rank, const int64_t *shape, int64_t first, int64_t most, int64_t *start,
                      int64_t *count)
{
    int64_t cells = 1;
    bool is_whole = true; /* along the axes so far */
    for (int axis = rank - 1; axis >= 0; axis--) {
        start[axis] = first % shape[axis];
        first /= shape[axis];
        count[axis] = is_whole ? WEFT_MIN(shape[axis] - start[axis], most / cells) : 1;
        is_whole &= count[axis] == shape[axis];
        cells *= count[axis];
    }
    return cells;
}

/* Moves two runs of `count` numbers. In `from` and `to`, a run's numbers are `step` apart, and the second run
 * starts `gap` after the first. */
static inline void move_parts(weft_type type, int64_t count, const void *from, int64_t from_step,
                              int64_t from_gap, void *to, int64_t to_step, int64_t to_gap)
{
    for (int64_t n = 0; n < count && type == WEFT_F32; n++) {
        ((float *)to)[n * to_step] = ((const float *)from)[n * from_step];
        ((float *)to)[n * to_step + to_gap] = ((const float *)from)[n * from_step + from_gap];
    }
    for (int64_t n = 0; n < count && type == WEFT_F64; n++) {
        ((double *)to)[n * to_step] = ((const double *)from)[n * from_step];
        ((double *)to)[n * to_step + to_gap] = ((const double *)from)[n * from_step + from_gap];
    }
}

void weft_parts_join(weft_type type, int64_t count, const void *parts, void *pairs)
{
    move_parts(type, count, parts, 1, count, pairs, 2, 1);
}

void weft_parts_split(weft_type type, int64_t count, const void *pairs, void *parts)
{
    move_parts(type, count, pairs, 2, 1, parts, 1, count);
}
