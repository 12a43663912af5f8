/* Weighted edges of one axis, held as few boxes, because each box becomes a node. */
#ifndef WEFT_FDTD_PATCHES_H
#define WEFT_FDTD_PATCHES_H

#include "stages/fdtd/lower/builder.h"

typedef struct {
    fdtd_box box;
    double weight;
} fdtd_patch;

typedef struct {
    bool later_replaces; /* where edges repeat; otherwise their weights add */
    fdtd_patch *items;   /* the caller frees them */
    size_t count, capacity;
    const char *table; /* unless NULL, the weights of the one patch that is left */
} fdtd_patches;

/* Joins the box to others of its weight where together they make a box. */
void weft_fdtd_patches_add(fdtd_builder *builder, fdtd_patches *patches, fdtd_box box, double weight);
/* Turns too many patches into one, with a table of this name that is 0 between them. */
void weft_fdtd_patches_finish(fdtd_builder *builder, fdtd_patches *patches, const char *table_name);
const char *weft_fdtd_patch_weight(const fdtd_builder *builder, const fdtd_patches *patches, size_t index);

#endif
