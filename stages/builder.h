/* Adds buffers and nodes to a graph document. The first failure is kept and later calls do nothing, so the
 * code that lowers a model is a plain list of what the graph holds. */
#ifndef WEFT_STAGES_BUILDER_H
#define WEFT_STAGES_BUILDER_H

#include "weft/document.h"

typedef struct {
    weft_document *document; /* NULL in the expansion of a composite stage, which has no tables */
    json_t *root;            /* an object with "buffers" and "nodes" */
    json_t *nodes;           /* the list that is being added to */
    json_t *texts;
    weft_status status;
    weft_error *err;
} weft_builder;

/* Starts an empty graph in *document, which the caller owns, also on failure. */
weft_builder weft_builder_begin(const char *path, weft_document **document, weft_error *err);
/* Adds to a graph, or a part of one, that is there. */
weft_builder weft_builder_on(json_t *root, weft_error *err);
/* Frees the builder's texts, and gives its first failure. */
weft_status weft_builder_finish(weft_builder *builder);

/* Passes memory through, and fails the builder if it is NULL. */
void *weft_builder_need(weft_builder *builder, void *memory);
/* A name or an expression that lives until the builder finishes. It must hold no user's text. */
const char *weft_builder_text(weft_builder *builder, const char *format, ...) WEFT_PRINTF(2, 3);
/* The shortest digits that read back as the same number. */
const char *weft_builder_number(weft_builder *builder, double value);

/* These take the value's reference, and return it borrowed, or NULL after a failure. */
json_t *weft_builder_set(weft_builder *builder, json_t *object, const char *key, json_t *value);
json_t *weft_builder_append(weft_builder *builder, json_t *list, json_t *value);
void weft_builder_set_text(weft_builder *builder, json_t *object, const char *key, const char *text);

void weft_builder_param(weft_builder *builder, const char *name, json_t *value);
void weft_builder_buffer(weft_builder *builder, const char *name, weft_array form);
/* `form` is that of each part: WEFT_F32 gives c64. */
void weft_builder_complex_buffer(weft_builder *builder, const char *name, weft_array form);
void weft_builder_output(weft_builder *builder, const char *name);
/* Adds to the graph's outputs, or to a write node's buffers, and gives the entry. */
json_t *weft_builder_dataset(weft_builder *builder, json_t *list, const char *buffer, const char *dataset);
/* A file of OpenCL C that nodes can name. */
void weft_builder_source(weft_builder *builder, const char *name, const char *text);
/* A buffer that starts from a table of zeros, to be filled. The document owns the data, which is NULL after a
 * failure. */
weft_array weft_builder_table(weft_builder *builder, const char *name, weft_array form);
/* Converts to the table's type. Does nothing to a table that could not be added. */
void weft_table_put(const weft_array *table, int64_t offset, double value);
/* Of a table of f32 or f64. */
static inline double weft_table_real(const weft_array *table, int64_t offset)
{
    return table->type == WEFT_F32 ? ((const float *)table->data)[offset]
                                   : ((const double *)table->data)[offset];
}

/* These return the node, borrowed, or NULL after a failure. */
json_t *weft_builder_node(weft_builder *builder, const char *name, const char *stage);
json_t *weft_builder_map(weft_builder *builder, const char *name, const char *target, const char *value);
json_t *weft_builder_reduce(weft_builder *builder, const char *name, const char *op, const char *of,
                            const char *into);
json_t *weft_builder_assert(weft_builder *builder, const char *name, const char *that, const char *message);
json_t *weft_builder_fft(weft_builder *builder, const char *name, const char *in, const char *out,
                         bool is_forward);
/* Gives a node's box one more axis. */
void weft_builder_span(weft_builder *builder, json_t *node, int64_t first, int64_t end);
void weft_builder_range(weft_builder *builder, json_t *node, const char *first, const char *end);
/* Sets an entry of a node's "buffers", "params", "let" or "set". */
void weft_builder_define(weft_builder *builder, json_t *node, const char *group, const char *key,
                         const char *expression);

/* Nodes go into the new loop, which is returned, until the caller restores builder->nodes. `index` may be
 * NULL. */
json_t *weft_builder_loop(weft_builder *builder, const char *name, const char *count, const char *index);

#endif
