/* Adds buffers and nodes to the graph document. The first failure is kept and later calls do nothing, so the
 * code that lowers a model is a plain list of what the graph holds. */
#ifndef WEFT_FDTD_BUILDER_H
#define WEFT_FDTD_BUILDER_H

#include "stages/fdtd/model.h"

typedef struct {
    const fdtd_model *model;
    weft_type real;
    weft_document *document;
    json_t *nodes;   /* the list that is being added to */
    fdtd_box stored; /* its lower corner is index 0 of the fields' buffers */
    weft_status status;
    weft_error *err;
} fdtd_builder;

/* A name or a short expression. It never holds a user's text. */
typedef struct {
    char text[400];
} fdtd_text;

fdtd_text weft_fdtd_text(const char *format, ...) WEFT_PRINTF(1, 2);
/* A string that lives to the end of the statement. */
#define FDTD_TEXT(...) (weft_fdtd_text(__VA_ARGS__).text)
/* The shortest digits that read back as the same number. */
fdtd_text weft_fdtd_number(double value);

const char *weft_fdtd_field_name(fdtd_component component);
const char *weft_fdtd_wall_name(int axis, fdtd_side side);
/* "i", "j + 1", "k - 8" */
fdtd_text weft_fdtd_index(int axis, int offset);
/* Reads a three-axis buffer at offsets from the node's own cell. */
fdtd_text weft_fdtd_view(const char *buffer, const int offsets[3]);
/* Reads, at the node's own cell, a buffer that covers only this box. */
fdtd_text weft_fdtd_box_view(const fdtd_builder *builder, const char *buffer, fdtd_box box);
/* The type and shape of a buffer that covers a box. */
weft_array weft_fdtd_box_form(weft_type type, fdtd_box box);

/* Passes memory through, and fails the builder if it is NULL. */
void *weft_fdtd_need(fdtd_builder *builder, void *memory);
/* Takes the value's reference. */
void weft_fdtd_set(fdtd_builder *builder, json_t *object, const char *key, json_t *value);

void weft_fdtd_add_buffer(fdtd_builder *builder, const char *name, weft_array form);
void weft_fdtd_add_output(fdtd_builder *builder, const char *name);
/* A buffer that starts from a table of zeros, to be filled. The document owns the data. */
weft_array weft_fdtd_add_table(fdtd_builder *builder, const char *name, weft_array form);
/* Does nothing to a table that could not be added. */
void weft_fdtd_put(const weft_array *table, int64_t offset, double value);

/* These return the node, borrowed, or NULL after a failure. A box is in the input's indices; NULL leaves the
 * node its default. */
json_t *weft_fdtd_add_node(fdtd_builder *builder, const char *name, const char *stage, const fdtd_box *box);
json_t *weft_fdtd_add_map(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *target,
                          const char *value);
json_t *weft_fdtd_add_reduce(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *op,
                             const char *of, const char *into);
/* Gives a node's box one more axis, between two expressions. */
void weft_fdtd_add_range(fdtd_builder *builder, json_t *node, const char *first, const char *end);
/* Sets an entry of a node's "buffers", "params", "let" or "set". */
void weft_fdtd_define(fdtd_builder *builder, json_t *node, const char *group, const char *key,
                      const char *expression);
/* Nodes go into the new loop until the caller puts the returned list back in builder->nodes. */
json_t *weft_fdtd_begin_loop(fdtd_builder *builder, const char *name, const char *count, const char *index);

#endif
