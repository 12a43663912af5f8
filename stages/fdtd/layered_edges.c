#include "stages/fdtd/layered_edges.h"

#include <stdlib.h>

#include "stages/fdtd/edge_media.h"

/* Painting stops at a wall without layers, but a surface that the input continues past it has no rim there.
 */
static bool is_layered_beyond_wall(const fdtd_model *model, int axis, const int cell[3])
{
    for (size_t s = model->solid_count; s-- > 0;) {
        const fdtd_solid *solid = &model->solids[s];
        const fdtd_box box = weft_fdtd_samples_in(&solid->interval, (fdtd_component){FDTD_E, axis});
        if (weft_fdtd_box_holds(&box, cell))
            return model->media[solid->medium].is_layered;
    }
    return false;
}

static bool is_rim(const fdtd_edge_media *edges, int axis, const int cell[3])
{
    int neighbours = 0;
    for (int turn = 1; turn <= 2; turn++)
        for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++) {
            const int across = (axis + turn) % 3;
            const fdtd_axis *along = &edges->model->grid.axes[across];
            int next[3] = {cell[0], cell[1], cell[2]};
            next[across] += side == FDTD_LOWER ? -1 : 1;
            if ((next[across] < 0 || next[across] > along->cells) && along->borders[side].layers == 0)
                neighbours += is_layered_beyond_wall(edges->model, axis, next);
            else
                neighbours += weft_fdtd_edge_medium(edges, axis, next)->is_layered;
        }
    return neighbours < 2;
}

/* Counts them, and lists them too unless `list` is NULL. */
static size_t find_edges(const fdtd_edge_media *edges, fdtd_layered_edge *list)
{
    const fdtd_model *model = edges->model;
    const fdtd_box box = edges->box;
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_box inside = weft_fdtd_box_overlap(
            box, weft_fdtd_samples_inside(&model->grid, (fdtd_component){FDTD_E, axis}));
        for (int i = inside.lo[0]; i < inside.hi[0]; i++)
            for (int j = inside.lo[1]; j < inside.hi[1]; j++)
                for (int k = inside.lo[2]; k < inside.hi[2]; k++) {
                    const int cell[3] = {i, j, k};
                    const fdtd_medium *medium = weft_fdtd_edge_medium(edges, axis, cell);
                    if (medium->is_layered && list)
                        list[count] = (fdtd_layered_edge){
                            axis, {i, j, k}, &model->stacks[medium->stack], is_rim(edges, axis, cell)};
                    count += medium->is_layered;
                }
    }
    return count;
}

static int cell_by_cell(const void *one, const void *other)
{
    const fdtd_layered_edge *a = one, *b = other;
    for (int axis = 0; axis < 3; axis++)
        if (a->cell[axis] != b->cell[axis])
            return a->cell[axis] - b->cell[axis];
    return a->axis - b->axis;
}

fdtd_layered_edge *weft_fdtd_layered_edges(const fdtd_model *model, size_t *count)
{
    fdtd_box box = {0};
    for (size_t s = 0; s < model->solid_count; s++)
        if (model->media[model->solids[s].medium].is_layered)
            weft_fdtd_cover_nodes(&box, model->solids[s].interval.lo, model->solids[s].interval.hi);
    fdtd_edge_media edges;
    fdtd_layered_edge *list = NULL;
    if (weft_fdtd_edge_media_paint(model, box, &edges))
        list = calloc(find_edges(&edges, NULL) + 1, sizeof *list);
    *count = list ? find_edges(&edges, list) : 0;
    weft_fdtd_edge_media_release(&edges);
    if (list)
        qsort(list, *count, sizeof *list, cell_by_cell);
    return list;
}
