#include "stages/fdtd/grid.h"

#include <stddef.h>
#include <sys/param.h>

fdtd_interval weft_fdtd_interval(const int from[3], const int to[3])
{
    fdtd_interval interval = {0};
    for (int axis = 0; axis < 3; axis++) {
        interval.lo[axis] = MIN(from[axis], to[axis]);
        interval.hi[axis] = MAX(from[axis], to[axis]);
        interval.dimensions += from[axis] != to[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        if (interval.dimensions == (from[axis] != to[axis] ? 1 : 2))
            interval.axis = axis;
    const int a = (interval.axis + 1) % 3, b = (interval.axis + 2) % 3;
    const bool is_reversed = interval.dimensions == 2 ? to[a] < from[a] && to[b] < from[b]
                                                      : to[interval.axis] < from[interval.axis];
    interval.sign = is_reversed ? -1 : 1;
    return interval;
}

int weft_fdtd_top(const fdtd_interval *interval, int axis)
{
    return MAX(interval->lo[axis], interval->hi[axis] - 1);
}

int64_t weft_fdtd_box_count(fdtd_box box)
{
    int64_t count = 1;
    for (int axis = 0; axis < 3; axis++)
        count *= MAX(box.hi[axis] - box.lo[axis], 0);
    return count;
}

bool weft_fdtd_box_holds(const fdtd_box *box, const int cell[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (cell[axis] < box->lo[axis] || cell[axis] >= box->hi[axis])
            return false;
    return true;
}

fdtd_box weft_fdtd_box_overlap(fdtd_box one, fdtd_box other)
{
    for (int axis = 0; axis < 3; axis++) {
        one.lo[axis] = MAX(one.lo[axis], other.lo[axis]);
        one.hi[axis] = MIN(one.hi[axis], other.hi[axis]);
    }
    return one;
}

fdtd_box weft_fdtd_box_plane(fdtd_box box, int axis, int index)
{
    box.lo[axis] = index;
    box.hi[axis] = index + 1;
    return box;
}

int64_t weft_fdtd_box_offset(const fdtd_box *box, int i, int j, int k)
{
    const int64_t row = (int64_t)(i - box->lo[0]) * (box->hi[1] - box->lo[1]) + (j - box->lo[1]);
    return row * (box->hi[2] - box->lo[2]) + (k - box->lo[2]);
}

bool weft_fdtd_is_staggered(fdtd_component component, int axis)
{
    return (component.field == FDTD_E) == (component.axis == axis);
}

const fdtd_border *weft_fdtd_wall_at(const fdtd_axis *axis, int node)
{
    if (node != 0 && node != axis->cells)
        return NULL;
    return &axis->borders[node == 0 ? FDTD_LOWER : FDTD_UPPER];
}

double weft_fdtd_step(const fdtd_axis *axis, int cell)
{
    return axis->steps[MIN(MAX(cell, 0), axis->cells - 1)];
}

double weft_fdtd_dual_step(const fdtd_axis *axis, int node)
{
    return (weft_fdtd_step(axis, node - 1) + weft_fdtd_step(axis, node)) / 2;
}

double weft_fdtd_position(const fdtd_axis *axis, int index, bool is_staggered)
{
    const int nearest = MIN(MAX(index, 0), axis->cells);
    return axis->nodes[nearest] + (index - nearest + (is_staggered ? 0.5 : 0)) * weft_fdtd_step(axis, index);
}

fdtd_box weft_fdtd_samples_in(const fdtd_interval *interval, fdtd_component component)
{
    fdtd_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] = interval->lo[axis];
        box.hi[axis] = interval->hi[axis] + !weft_fdtd_is_staggered(component, axis);
    }
    return box;
}

fdtd_box weft_fdtd_samples_inside(const fdtd_grid *grid, fdtd_component component)
{
    const fdtd_interval whole = {.hi = {grid->axes[0].cells, grid->axes[1].cells, grid->axes[2].cells}};
    return weft_fdtd_samples_in(&whole, component);
}

fdtd_box weft_fdtd_samples_updated(const fdtd_grid *grid, fdtd_component component)
{
    fdtd_box box = weft_fdtd_samples_inside(grid, component);
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_border *borders = grid->axes[axis].borders;
        const bool reaches_walls = !weft_fdtd_is_staggered(component, axis);
        box.lo[axis] -= borders[FDTD_LOWER].layers - (reaches_walls && borders[FDTD_LOWER].type == FDTD_PEC);
        box.hi[axis] += borders[FDTD_UPPER].layers - (reaches_walls && borders[FDTD_UPPER].type == FDTD_PEC);
    }
    return box;
}

fdtd_box weft_fdtd_samples_stored(const fdtd_grid *grid)
{
    fdtd_box box;
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_border *borders = grid->axes[axis].borders;
        box.lo[axis] = -borders[FDTD_LOWER].layers - (borders[FDTD_LOWER].type != FDTD_PEC);
        box.hi[axis] = grid->axes[axis].cells + borders[FDTD_UPPER].layers + 1;
    }
    return box;
}
