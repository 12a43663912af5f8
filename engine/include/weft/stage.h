/* What a stage is written against: one descriptor and one OpenCL body, or other nodes that stand in its
 * place. docs/stages.md describes both. */
#ifndef WEFT_STAGE_H
#define WEFT_STAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "weft/array.h"
#include "weft/json.h"

WEFT_API_BEGIN

typedef enum { WEFT_READ = 1, WEFT_WRITE = 2, WEFT_UPDATE = WEFT_READ | WEFT_WRITE } weft_mode;

/* How the items of a node share a view that they update. */
typedef enum {
    WEFT_OWN_PLACE,  /* the view gives each a place of its own */
    WEFT_SCATTER,    /* the body promises that no two touch one cell */
    WEFT_ACCUMULATE, /* they only ADD to it */
} weft_sharing;

typedef struct {
    const char *name;
    const char *summary;
    weft_mode mode;
    /* The footprint: how many cells below and above its own the body may load, along each axis. */
    int reach_below[WEFT_MAX_RANK];
    int reach_above[WEFT_MAX_RANK];
    int whole_axes; /* how many `:` its binding has; -1 for any number */
    weft_sharing sharing;
    bool is_optional; /* a line or item body tests for it with #if BOUND(port) */
} weft_port;

typedef struct {
    const char *name;
    const char *summary;
    const char *fallback; /* an expression; NULL if the node must give the param */
} weft_param;

/* What is fixed about one use of a line or item stage. */
typedef struct {
    weft_type real;
    const double *params;    /* in the stage's order; NaN for one that depends on a loop index */
    const weft_array *views; /* by port: the type, and the extents of its `:` axes */
} weft_stage_use;

/* A composite stage's node, and the buffers and nodes that take its place. */
typedef struct {
    const weft_json *node;
    const char *name;   /* the node's label */
    const char *prefix; /* for the names of new buffers, which no other buffer's name starts with */
    json_t *added;      /* {"buffers": {}, "nodes": []}, to be filled as in a graph file */
    weft_error *err;
    struct weft_loader *loader;
} weft_expansion;

typedef struct {
    const char *name;
    weft_array form; /* of each part, if it is complex */
    bool is_complex;
} weft_named_buffer;

/* The buffer that a JSON string names. */
weft_status weft_expansion_buffer(const weft_expansion *expansion, const weft_json *at,
                                  weft_named_buffer *out);
/* A number, or an expression of params. */
weft_status weft_expansion_constant(const weft_expansion *expansion, const weft_json *at, double *out);

typedef struct {
    const char *name;
    const char *summary;
    const char *source;       /* the body's file, as compiler logs should name it */
    const char *text;         /* that file's content */
    const char *entry;        /* the NAME of its WEFT_BODY(NAME), WEFT_LINE(NAME) or WEFT_ITEM(NAME) */
    const weft_port *ports;   /* ended by {0} */
    const weft_param *params; /* ended by {0}; may be NULL */
    /* Writes OpenCL that goes in front of a line or item body's file, or says why the use is bad input. May
     * be NULL. */
    weft_status (*define)(const weft_stage_use *use, FILE *to, weft_error *err);
    /* A composite stage has this in place of a body. Its ports and params are keys of the node itself. */
    weft_status (*expand)(const weft_expansion *expansion);
    const struct weft_library *library; /* in place of a body; see weft/library.h */
    int line_vectors; /* 2 asks for twice the lanes in f64, to hide the latency of a recurrence */
} weft_stage;

/* One list of the stages of two, such as weft_builtin_stages and your own. NULL ends each, and either may be
 * NULL. Refuses a name that is taken and a descriptor that lacks a part. The caller frees *out. */
weft_status weft_stages_join(const weft_stage *const *first, const weft_stage *const *second,
                             const weft_stage ***out, weft_error *err);

WEFT_API_END

#endif
