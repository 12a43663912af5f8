/* The graph's builder, with what it needs to know of the grid. Texts live as long as it does. */
#ifndef WEFT_FDTD_BUILDER_H
#define WEFT_FDTD_BUILDER_H

#include "stages/builder.h"
#include "stages/fdtd/model.h"

typedef struct {
    weft_builder *graph;
    const fdtd_model *model;
    weft_type real;
    fdtd_box stored; /* its lower corner is index 0 of the fields' buffers */
    const weft_case_options *options;
} fdtd_builder;

#define FDTD_TEXT(builder, ...) weft_builder_text((builder)->graph, __VA_ARGS__)

const char *weft_fdtd_field_name(fdtd_component component);
const char *weft_fdtd_wall_name(int axis, fdtd_side side);
/* "i", "j + 1", "k - 8" */
const char *weft_fdtd_index(const fdtd_builder *builder, int axis, int offset);
/* Reads a three-axis buffer at offsets from the node's own cell. */
const char *weft_fdtd_view(const fdtd_builder *builder, const char *buffer, const int offsets[3]);
/* Reads, at the node's own cell, a buffer that covers only this box. */
const char *weft_fdtd_box_view(const fdtd_builder *builder, const char *buffer, fdtd_box box);
/* The type and shape of a buffer that covers a box. */
weft_array weft_fdtd_box_form(weft_type type, fdtd_box box);

/* As the builder's own, over a box in the input's indices. NULL leaves the node its default. */
json_t *weft_fdtd_add_node(fdtd_builder *builder, const char *name, const char *stage, const fdtd_box *box);
json_t *weft_fdtd_add_map(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *target,
                          const char *value);
json_t *weft_fdtd_add_reduce(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *op,
                             const char *of, const char *into);

#endif
