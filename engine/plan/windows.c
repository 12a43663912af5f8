/* The part of a buffer that a rank stores, and where its cells lie. */
#include <stdlib.h>

#include "graph/region.h"
#include "plan/shares.h"

/* A vector may reach this far past the cells that it needs, along a row. */
enum { ROW_MARGIN = 16, CONFLICT_BYTES = 4096 };

typedef struct {
    int64_t lo, hi;
} stretch;

typedef WEFT_LIST(stretch) stretches;

static int by_start(const void *a, const void *b)
{
    return (((const stretch *)a)->lo > ((const stretch *)b)->lo) -
           (((const stretch *)a)->lo < ((const stretch *)b)->lo);
}

/* The hull, or, if that is much longer, all but the widest gap. Then it starts below 0. */
static stretch hull_along(weft_arena *arena, const weft_reaches *list, int axis, int64_t period,
                          bool may_wrap)
{
    stretches all = {0};
    WEFT_EACH (n, *list)
        WEFT_PUSH(arena, all, (stretch){list->items[n].box.lo[axis], list->items[n].box.hi[axis]});
    if (!all.count)
        return (stretch){0, 0};
    qsort(all.items, (size_t)all.count, sizeof(stretch), by_start);
    stretch hull = all.items[0], gap = {0, 0};
    WEFT_EACH (n, all) {
        if (all.items[n].lo - hull.hi > gap.hi - gap.lo)
            gap = (stretch){hull.hi, all.items[n].lo};
        hull.hi = WEFT_MAX(hull.hi, all.items[n].hi);
    }
    const int64_t round_the_end = period - (gap.hi - gap.lo);
    const bool wraps =
        may_wrap && gap.hi - gap.lo >= 2 * WEFT_NEAR_SHIFT && 8 * round_the_end < 7 * (hull.hi - hull.lo);
    return wraps ? (stretch){gap.hi - period, gap.lo} : hull;
}

static void fit_axis(weft_arena *arena, const weft_placed *placed, const weft_reaches *lists, int count,
                     int axis, weft_window *window)
{
    const bool is_row = axis == placed->buffer.form.rank - 1;
    const int64_t period = placed->buffer.form.shape[axis];
    for (int n = 0; n < count; n++) {
        stretch hull = hull_along(arena, &lists[n], axis, period, !is_row);
        if (is_row)
            hull = (stretch){WEFT_MAX(hull.lo / ROW_MARGIN - 1, 0) * ROW_MARGIN,
                             (hull.hi / ROW_MARGIN + 2) * ROW_MARGIN};
        window->corners[n].origin[axis] = hull.lo;
        window->corners[n].seam[axis] = hull.lo < 0 ? (hull.hi + hull.lo + period) / 2 : INT64_MAX;
        window->wraps[axis] |= hull.lo < 0;
        window->extents[axis] = WEFT_MAX(window->extents[axis], hull.hi - hull.lo);
    }
    if (window->extents[axis] < period)
        return;
    window->extents[axis] = period;
    window->wraps[axis] = false;
    for (int n = 0; n < count; n++) {
        window->corners[n].origin[axis] = 0;
        window->corners[n].seam[axis] = INT64_MAX;
    }
}

weft_window weft_window_around(weft_arena *arena, const weft_placed *placed, const weft_reaches *lists,
                               int count)
{
    const weft_array *form = &placed->buffer.form;
    const int64_t size = (int64_t)weft_type_size(form->type);
    weft_window window = {.corners = WEFT_NEW(arena, weft_corner, count)};
    int64_t stride = 1;
    for (int axis = form->rank - 1; axis >= 0; axis--) {
        const bool is_row = axis == form->rank - 1;
        fit_axis(arena, placed, lists, count, axis, &window);
        int64_t room = window.extents[axis];
        if (room == form->shape[axis])
            room = axis ? placed->strides[axis - 1] / placed->strides[axis] : is_row ? placed->pitch : room;
        else if (axis && stride * room * size % CONFLICT_BYTES == 0 && axis >= form->rank - 2)
            room += is_row ? ROW_MARGIN : 1;
        window.strides[axis] = stride;
        stride *= room;
    }
    window.bytes = (uint64_t)(stride * size);
    return window;
}

int64_t weft_window_cell(const weft_placed *placed, const weft_window *window, int corner,
                         const int64_t *index)
{
    const weft_corner *own = &window->corners[corner];
    int64_t cell = 0;
    for (int axis = 0; axis < placed->buffer.form.rank; axis++)
        cell += (index[axis] - (index[axis] >= own->seam[axis] ? placed->buffer.form.shape[axis] : 0) -
                 own->origin[axis]) *
                window->strides[axis];
    return cell;
}

int weft_window_boxes(const weft_placed *placed, int rank, weft_box *boxes)
{
    const weft_window *window = &placed->home->window;
    const weft_corner *corner = &window->corners[rank];
    int count = 1;
    boxes[0] = weft_box_of(&placed->buffer.form);
    for (int axis = 0; axis < placed->buffer.form.rank; axis++) {
        const int64_t origin = corner->origin[axis], period = placed->buffer.form.shape[axis];
        for (int n = 0; n < count; n++) {
            if (origin < 0) {
                boxes[count + n] = boxes[n];
                boxes[count + n].lo[axis] = origin + period;
            }
            boxes[n].lo[axis] = WEFT_MAX(origin, 0);
            boxes[n].hi[axis] =
                WEFT_MIN(WEFT_MIN(origin + window->extents[axis], period), corner->seam[axis]);
        }
        count *= origin < 0 ? 2 : 1;
    }
    return count;
}

const weft_frame *weft_frame_of(const weft_kernel *kernel, int buffer)
{
    for (int n = 0; kernel->share && n < kernel->share->frames.count; n++)
        if (kernel->share->frames.items[n].buffer == buffer)
            return &kernel->share->frames.items[n];
    return NULL;
}

const weft_window *weft_window_in(const weft_plan *plan, const weft_kernel *kernel, int buffer)
{
    const weft_home *home = plan->buffers.items[buffer].home;
    const weft_frame *frame = home ? weft_frame_of(kernel, buffer) : NULL;
    return frame ? &frame->window : home ? &home->window : NULL;
}
