#include "stages/fdtd/wave_box.h"

#include <sys/param.h>

int weft_fdtd_wave_faces(const fdtd_grid *grid, const fdtd_plane_wave *wave,
                         fdtd_wave_face faces[FDTD_MOST_WAVE_FACES])
{
    fdtd_interval nodes = wave->box;
    for (int axis = 0; axis < 3; axis++)
        nodes.hi[axis] = weft_fdtd_top(&wave->box, axis);

    int count = 0;
    for (int normal = 0; normal < 3; normal++)
        for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++) {
            const int node = side == FDTD_LOWER ? nodes.lo[normal] : nodes.hi[normal];
            if (side == FDTD_LOWER ? node <= 0 : node >= grid->axes[normal].cells)
                continue;
            for (int turn = 1; turn <= 2; turn++) {
                const fdtd_component e = {FDTD_E, (normal + turn) % 3};
                const fdtd_box box =
                    weft_fdtd_box_overlap(weft_fdtd_box_plane(weft_fdtd_samples_in(&nodes, e), normal, node),
                                          weft_fdtd_samples_inside(grid, e));
                if (weft_fdtd_box_count(box) > 0)
                    faces[count++] = (fdtd_wave_face){normal, side, e.axis, 3 - normal - e.axis, box};
            }
        }
    return count;
}

double weft_fdtd_wave_delay(const fdtd_grid *grid, const fdtd_plane_wave *wave, int axis, int index,
                            bool is_staggered)
{
    const fdtd_axis *along = &grid->axes[axis];
    const int start = wave->direction[axis] >= 0 ? MAX(wave->box.lo[axis] - 1, 0)
                                                 : MIN(weft_fdtd_top(&wave->box, axis) + 1, along->cells);
    const double distance =
        weft_fdtd_position(along, index, is_staggered) - weft_fdtd_position(along, start, false);
    return wave->direction[axis] * distance / FDTD_C;
}
