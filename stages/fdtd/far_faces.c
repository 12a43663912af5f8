#include "stages/fdtd/far_faces.h"

#include <sys/param.h>

enum { WIDEST_VECTOR = 16 };

fdtd_far_face weft_fdtd_far_face(const fdtd_interval *nodes, int index)
{
    const fdtd_component e = {FDTD_E, index / 4};
    const int normal = (e.axis + 1 + index / 2 % 2) % 3;
    const fdtd_side side = index % 2 ? FDTD_UPPER : FDTD_LOWER;
    const fdtd_box box = weft_fdtd_box_plane(weft_fdtd_samples_in(nodes, e), normal,
                                             side == FDTD_LOWER ? nodes->lo[normal] : nodes->hi[normal]);

    /* The grid's order is the better for the cache, but faces of crossed shapes would waste their padding. */
    const int outer = normal == 0 ? 1 : 0, inner = normal == 2 ? 1 : 2;
    const bool turns = 2 * (nodes->hi[inner] - nodes->lo[inner]) > 3 * (nodes->hi[outer] - nodes->lo[outer]);
    return (fdtd_far_face){{normal, side, e.axis, 3 - normal - e.axis, box},
                           {turns ? inner : outer, turns ? outer : inner}};
}

int weft_fdtd_whole_vectors(int count)
{
    return roundup(count, WIDEST_VECTOR);
}

fdtd_far_layout weft_fdtd_far_layout(const fdtd_far_field *far)
{
    fdtd_far_layout layout = {.width = weft_fdtd_whole_vectors(2 * (int)far->frequencies.count)};
    for (int index = 0; index < FDTD_FAR_FACES; index++) {
        const fdtd_far_face face = weft_fdtd_far_face(&far->nodes, index);
        for (int way = 0; way < 2; way++) {
            const int nodes = far->nodes.hi[face.axes[way]] - far->nodes.lo[face.axes[way]] + 1;
            layout.extents[way] = MAX(layout.extents[way], roundup(nodes, FDTD_FAR_TERMS));
        }
    }
    return layout;
}
