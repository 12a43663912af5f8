/* Where groups lie along the two outer axes, by which tasks are cut. */
#include "plan/tiles.h"

bool weft_group_has_axis(const weft_group *group, int axis)
{
    return !group->is_serial &&
           group->rank > (axis == 0 || weft_node_has_views(group->nodes.items[0]) ? axis : 2);
}

void weft_group_span(const weft_group *group, int axis, int64_t *lo, int64_t *hi)
{
    const bool has_axis = weft_group_has_axis(group, axis);
    const int64_t grain = axis == 0 ? group->grain : 1;
    *lo = has_axis ? weft_round_down(group->box.lo[axis], grain) : 0;
    *hi = has_axis ? group->box.hi[axis] : 1;
}

weft_tile_axis weft_tile_axis_of(const weft_kernel *kernel, int axis)
{
    weft_tile_axis hull = {.lo = INT64_MAX, .hi = INT64_MIN};
    WEFT_EACH (n, kernel->groups) {
        int64_t lo, hi;
        if (kernel->groups.items[n]->is_deferred)
            continue;
        weft_group_span(kernel->groups.items[n], axis, &lo, &hi);
        hull.lo = WEFT_MIN(hull.lo, lo);
        hull.hi = WEFT_MAX(hull.hi, hi);
    }
    return hull.lo < hull.hi ? hull : (weft_tile_axis){.lo = 0, .hi = 1};
}

bool weft_group_is_cut_along(const weft_group *group, int axis)
{
    const weft_node *first = group->nodes.items[0];
    return !group->is_serial && !first->list && group->box.hi[axis] - group->box.lo[axis] > 1 &&
           group->rank > (weft_node_has_views(first) ? axis : axis + 1);
}
