/* Which cells an access touches, and from which positions of its node. */
#include <stdlib.h>

#include "graph/region.h"
#include "verify/verify.h"

static const weft_interval whole_row = {0, WEFT_MAX_EXTENT};

static weft_interval overlap(weft_interval a, weft_interval b)
{
    return (weft_interval){WEFT_MAX(a.lo, b.lo), WEFT_MIN(a.hi, b.hi)};
}

static bool intervals_meet(weft_interval a, weft_interval b)
{
    const weft_interval both = overlap(a, b);
    return both.lo < both.hi;
}

static weft_interval side_of(const weft_box *box, int axis)
{
    return (weft_interval){box->lo[axis], box->hi[axis]};
}

weft_use weft_use_of(const weft_plan *plan, const weft_node *node, const weft_access *access, weft_seat seat)
{
    const int last = plan->buffers.items[access->buffer].buffer.form.rank - 1;
    const bool is_masked = plan->options.shape == WEFT_SHAPE_CPU && access->mode & WEFT_WRITE &&
                           node->rank > 1 && last >= 0 && access->axes[last].follows == node->rank - 1;
    return (weft_use){node, access, seat, is_masked ? last : -1};
}

int weft_piece_count(const weft_access *access, int axis)
{
    return access->axes[axis].follows < 0 ? 1 : access->axes[axis].runs.count;
}

static weft_interval exact_reach(const weft_use *use, int axis, int piece, const weft_box *positions)
{
    const weft_footprint *footprint = &use->access->axes[axis];
    if (footprint->follows < 0)
        return side_of(&use->access->region, axis);
    const weft_run_of_cells run = footprint->runs.items[piece];
    const weft_interval from = overlap((weft_interval){run.first, weft_run_end(use->node, footprint, piece)},
                                       side_of(positions, footprint->follows));
    return (weft_interval){from.lo + run.offset, from.hi + run.offset};
}

weft_interval weft_piece_reach(const weft_use *use, int axis, int piece, const weft_box *positions)
{
    return axis == use->row_axis ? whole_row : exact_reach(use, axis, piece, positions);
}

/* With `out_of_step`, only pieces whose offsets differ count. */
static bool pieces_meet(const weft_use *a, const weft_use *b, int axis, bool out_of_step)
{
    for (int m = 0; m < weft_piece_count(a->access, axis); m++)
        for (int n = 0; n < weft_piece_count(b->access, axis); n++)
            if (intervals_meet(exact_reach(a, axis, m, &a->node->box),
                               exact_reach(b, axis, n, &b->node->box)) &&
                (!out_of_step ||
                 a->access->axes[axis].runs.items[m].offset != b->access->axes[axis].runs.items[n].offset))
                return true;
    return false;
}

bool weft_uses_meet(const weft_use *a, const weft_use *b, bool as_stored)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        if (as_stored && (axis == a->row_axis || axis == b->row_axis))
            continue;
        if (!intervals_meet(side_of(&a->access->region, axis), side_of(&b->access->region, axis)) ||
            !pieces_meet(a, b, axis, false))
            return false;
    }
    return true;
}

/* Bounds on the positions, along an axis of its node, from which `use` reaches the region of `other`. */
static weft_interval positions_reaching(const weft_use *use, const weft_use *other, int node_axis)
{
    weft_interval positions = side_of(&use->node->box, node_axis);
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        const weft_footprint *footprint = &use->access->axes[axis];
        weft_interval hull = {INT64_MAX, INT64_MIN};
        if (footprint->follows != node_axis)
            continue;
        WEFT_EACH (run, footprint->runs) {
            const int64_t offset = footprint->runs.items[run].offset;
            const weft_interval cells =
                overlap(exact_reach(use, axis, run, &use->node->box), side_of(&other->access->region, axis));
            if (cells.lo < cells.hi)
                hull = (weft_interval){WEFT_MIN(hull.lo, cells.lo - offset),
                                       WEFT_MAX(hull.hi, cells.hi - offset)};
        }
        positions = overlap(positions, hull);
    }
    return positions;
}

static bool are_in_step(const weft_use *a, const weft_use *b, int node_axis)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (a->access->axes[axis].follows == node_axis && b->access->axes[axis].follows == node_axis &&
            !pieces_meet(a, b, axis, true))
            return true;
    const weft_interval from_a = positions_reaching(a, b, node_axis),
                        from_b = positions_reaching(b, a, node_axis);
    return from_a.lo >= from_a.hi || from_b.lo >= from_b.hi ||
           (from_a.hi == from_a.lo + 1 && from_b.lo == from_a.lo && from_b.hi == from_a.hi);
}

bool weft_uses_meet_in_place(const weft_use *a, const weft_use *b)
{
    if (a->node == b->node && a->access->items.owner && b->access->items.owner)
        return !a->access->items.links && !b->access->items.links;
    for (int node_axis = 0; node_axis < a->node->rank; node_axis++)
        if (!are_in_step(a, b, node_axis))
            return false;
    return true;
}

bool weft_use_hides(const weft_use *write, const weft_use *other)
{
    if (!weft_box_contains(&write->access->region, &other->access->region))
        return false;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (weft_piece_count(write->access, axis) > 1)
            return false;
    return other->row_axis < 0 || write->row_axis >= 0;
}

static int ascending(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

void weft_marks_settle(weft_marks *marks)
{
    int kept = 0;
    if (marks->count)
        qsort(marks->items, (size_t)marks->count, sizeof(int64_t), ascending);
    WEFT_EACH (n, *marks)
        if (!kept || marks->items[kept - 1] != marks->items[n])
            marks->items[kept++] = marks->items[n];
    marks->count = kept;
}

static int marks_below(const weft_marks *marks, int64_t position)
{
    const int last = marks->count - 1;
    if (last < 0 || position <= marks->items[0])
        return 0;
    if (position > marks->items[last])
        return marks->count;
    /* Skewed tiles usually leave a mark at every row. */
    if (marks->items[last] - marks->items[0] == last)
        return (int)(position - marks->items[0]);
    int lo = 0, hi = last;
    while (lo < hi) {
        const int middle = (lo + hi) / 2;
        if (marks->items[middle] < position)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

weft_interval weft_marks_slices(const weft_marks *marks, weft_interval range)
{
    if (range.lo >= range.hi)
        return (weft_interval){0, 0};
    return overlap((weft_interval){marks_below(marks, range.lo + 1) - 1, marks_below(marks, range.hi)},
                   (weft_interval){0, marks->count - 1});
}
