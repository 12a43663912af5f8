/* What the readers of bodies share. Each replaces its macros in the OpenCL text, so that what a node touches
 * comes from the text itself, and cannot differ from it. */
#ifndef WEFT_GRAPH_BODY_READER_H
#define WEFT_GRAPH_BODY_READER_H

#include "graph/loader.h"

enum { WEFT_MAX_MACRO_ARGUMENTS = 1 + WEFT_MAX_RANK };

typedef struct weft_body_reader weft_body_reader;

typedef struct {
    const char *name;
    weft_status (*read)(weft_body_reader *r); /* from just after the name */
} weft_body_macro;

struct weft_body_reader {
    weft_scope *params; /* its locals are the stage's params */
    weft_loader *loader;
    weft_node *node;
    const weft_stage *stage;
    const weft_binding *bindings;
    int binding_count;
    weft_body *body;
    const weft_body_macro *macros; /* ended by {0} */
    const char *text;              /* without comments */
    const char *at;
    weft_text out;
    bool *is_stored; /* by store */
};

typedef struct {
    int count;
    const char *items[WEFT_MAX_MACRO_ARGUMENTS];
} weft_macro_arguments;

weft_body_reader weft_body_reader_for(weft_scope *params, const weft_stage *stage,
                                      const weft_binding *bindings, int binding_count, weft_body *body,
                                      const weft_body_macro *macros);
const char *weft_reader_place(const weft_body_reader *r);
#define weft_reader_refuse(r, format, ...) \
    weft_fail((r)->loader->err, WEFT_BAD_INPUT, "%s: " format, weft_reader_place(r), __VA_ARGS__)

/* The first of `stops` outside any brackets, or the end of the text. */
const char *weft_find_outside_brackets(const char *text, const char *stops);
int weft_reader_count_arguments(const weft_body_reader *r);
/* Takes up to `most` arguments and what follows each. The lines that they span stay in the output. */
weft_status weft_reader_arguments(weft_body_reader *r, const char *macro, int most, bool is_complete,
                                  weft_macro_arguments *taken);
/* `mode` may be 0 for any. */
weft_status weft_reader_port(const weft_body_reader *r, const char *name, weft_mode mode,
                             const weft_binding **out);
weft_status weft_reader_constant(weft_body_reader *r, const char *text, int64_t *out);
weft_status weft_reader_axis(weft_body_reader *r, const char *text, int64_t *axis);
/* The number of the body's input with this value. */
int weft_reader_input(const weft_body_reader *r, const weft_expr *value, bool is_param);
weft_status weft_reader_param(weft_body_reader *r, const char *macro, const weft_expr **out);

/* PARAM and INDEX. */
weft_status weft_read_param_macro(weft_body_reader *r);
weft_status weft_read_index_macro(weft_body_reader *r);

/* Fills the body's text and prelude; for a stage without an entry, just the prelude. */
weft_status weft_reader_run(weft_body_reader *r);
/* Refuses a port that is to be written, and that no `macro` sets. */
weft_status weft_reader_check_stored(const weft_body_reader *r, const weft_binding *binding,
                                     const char *macro);
/* The length of the string or character constant at the start of the text; or 0. */
size_t weft_quoted_length(const char *text);

#endif
