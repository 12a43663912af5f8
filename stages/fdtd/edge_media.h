/* The media of the edges in a part of the grid, for code that asks about one edge at a time. */
#ifndef WEFT_FDTD_EDGE_MEDIA_H
#define WEFT_FDTD_EDGE_MEDIA_H

#include "stages/fdtd/model.h"

typedef struct {
    const fdtd_model *model;
    fdtd_box box;
    int *media[3];
} fdtd_edge_media;

/* Grows a box, which starts as zeros, to hold the nodes lo to hi and every edge that touches them. */
void weft_fdtd_cover_nodes(fdtd_box *box, const int lo[3], const int hi[3]);

/* Paints the box, as far as one sample beyond the walls. Returns false when out of memory. Release the
 * result in either case. */
bool weft_fdtd_edge_media_paint(const fdtd_model *model, fdtd_box box, fdtd_edge_media *edges);
void weft_fdtd_edge_media_release(fdtd_edge_media *edges);
/* An edge in a PEC wall is PEC, whatever was painted there. */
const fdtd_medium *weft_fdtd_edge_medium(const fdtd_edge_media *edges, int axis, const int cell[3]);

#endif
