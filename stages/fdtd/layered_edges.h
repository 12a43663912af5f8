/* The edges of the grid that lie on layered surfaces. */
#ifndef WEFT_FDTD_LAYERED_EDGES_H
#define WEFT_FDTD_LAYERED_EDGES_H

#include "stages/fdtd/model.h"

typedef struct {
    int axis, cell[3];
    const fdtd_stack *stack;
    bool is_rim;
} fdtd_layered_edge;

/* Those between the walls and on them, cell by cell. The caller frees them. NULL when out of memory. */
fdtd_layered_edge *weft_fdtd_layered_edges(const fdtd_model *model, size_t *count);

#endif
