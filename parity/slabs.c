#include "parity/slabs.h"

#include "base/text.h"

int64_t weft_slabs_cells(const weft_slabs *slabs)
{
    hsize_t cells = 1;
    for (int axis = 0; axis < slabs->sides[0].rank; axis++)
        cells *= slabs->sides[0].shape[axis];
    return (int64_t)cells;
}

bool weft_slabs_are_left(const weft_slabs *slabs)
{
    return slabs->first + slabs->count < weft_slabs_cells(slabs);
}

static void locate(const weft_slab_side *side, hsize_t cell, hsize_t *indices)
{
    for (int axis = side->rank - 1; axis >= 0; axis--) {
        indices[axis] = cell % side->shape[axis];
        cell /= side->shape[axis];
    }
}

/* A slab is whole along the last axes, a stretch of the one before them, and one cell of the others. */
static weft_status read_side(weft_slabs *slabs, const weft_slab_side *side, weft_error *err)
{
    hsize_t start[H5S_MAX_RANK], count[H5S_MAX_RANK] = {1}, cells = 1, room = (hsize_t)slabs->most_cells;
    locate(side, (hsize_t)slabs->first, start);
    for (int axis = side->rank - 1; axis >= 0; axis--) {
        count[axis] = WEFT_MIN(side->shape[axis] - start[axis], room);
        room = count[axis] == side->shape[axis] ? room / count[axis] : 1;
        cells *= count[axis];
    }
    slabs->count = (int64_t)cells;
    return weft_hdf5_read_box(side->dataset, side->memory_type, start, count, side->slab, side->source, err);
}

weft_status weft_slabs_next(weft_slabs *slabs, weft_error *err)
{
    slabs->first += slabs->count;
    WEFT_TRY(read_side(slabs, &slabs->sides[0], err));
    return read_side(slabs, &slabs->sides[1], err);
}

const char *weft_slabs_place(const weft_slabs *slabs, int64_t cell, weft_arena *arena)
{
    hsize_t indices[H5S_MAX_RANK];
    locate(&slabs->sides[0], (hsize_t)cell, indices);
    weft_text text = {.arena = arena};
    for (int axis = 0; axis < slabs->sides[0].rank; axis++)
        weft_text_add(&text, "%s%llu", axis ? ", " : "", (unsigned long long)indices[axis]);
    return weft_arena_format(arena, "[%s]", weft_text_string(&text));
}
