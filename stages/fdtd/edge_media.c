#include "stages/fdtd/edge_media.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stages/fdtd/paint.h"

void weft_fdtd_cover_nodes(fdtd_box *box, const int lo[3], const int hi[3])
{
    const bool is_first = box->lo[0] == box->hi[0];
    for (int axis = 0; axis < 3; axis++) {
        box->lo[axis] = is_first ? lo[axis] - 1 : MIN(box->lo[axis], lo[axis] - 1);
        box->hi[axis] = is_first ? hi[axis] + 2 : MAX(box->hi[axis], hi[axis] + 2);
    }
}

bool weft_fdtd_edge_media_paint(const fdtd_model *model, fdtd_box box, fdtd_edge_media *edges)
{
    const fdtd_axis *axes = model->grid.axes;
    const fdtd_box most = {{-1, -1, -1}, {axes[0].cells + 2, axes[1].cells + 2, axes[2].cells + 2}};
    *edges = (fdtd_edge_media){.model = model, .box = weft_fdtd_box_overlap(box, most)};
    for (int axis = 0; axis < 3; axis++)
        edges->media[axis] = weft_fdtd_paint(model, (fdtd_component){FDTD_E, axis}, edges->box);
    return edges->media[0] && edges->media[1] && edges->media[2];
}

void weft_fdtd_edge_media_release(fdtd_edge_media *edges)
{
    for (int axis = 0; axis < 3; axis++)
        free(edges->media[axis]);
}

const fdtd_medium *weft_fdtd_edge_medium(const fdtd_edge_media *edges, int axis, const int cell[3])
{
    static const fdtd_medium wall = {.is_pec = true};
    assert(weft_fdtd_box_holds(&edges->box, cell));
    for (int normal = 0; normal < 3; normal++) {
        const fdtd_axis *across = &edges->model->grid.axes[normal];
        const fdtd_border *border = weft_fdtd_wall_at(across, cell[normal]);
        if (normal != axis && border && border->type == FDTD_PEC)
            return &wall;
    }
    return &edges->model
                ->media[edges->media[axis][weft_fdtd_box_offset(&edges->box, cell[0], cell[1], cell[2])]];
}
