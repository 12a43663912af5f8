/* Lists whose length only the run knows, and the nodes that walk them; docs/lists.md describes both.
 *
 * To the rest of the graph a list is buffers: its count, then one for each field. A field's buffer only
 * stands for the items in dependencies and outputs; they are stored as records, apart from the plan's
 * storages. */
#ifndef WEFT_GRAPH_WALK_H
#define WEFT_GRAPH_WALK_H

#include "graph/graph.h"

typedef struct weft_field {
    const char *name;
    weft_array form; /* in one item */
    int offset;      /* in bytes */
} weft_field;

typedef struct weft_record {
    const char *name;
    int number; /* among the graph's */
    WEFT_LIST(weft_field) fields;
    int bytes; /* a multiple of 8 */
} weft_record;

typedef struct weft_item_list {
    const char *name, *place;
    int number; /* among the graph's */
    const weft_record *record;
    int64_t capacity, limit;
    int count;        /* the buffer that holds it */
    bool is_shuffled; /* some node leaves its items in no particular order */
} weft_item_list;

typedef enum {
    WEFT_READS,
    WEFT_ACCUMULATES,
    WEFT_SCATTERS,
    WEFT_APPENDS,
    WEFT_WALKS,
    WEFT_DRAINS,
    WEFT_WALK_USES,
} weft_walk_use;

typedef struct {
    const char *name;
    weft_walk_use use;
    const weft_item_list *list;              /* NULL for a view of a buffer */
    int access;                              /* of the node */
    const weft_expr *indices[WEFT_MAX_RANK]; /* NULL for a whole axis */
    /* Of real sums: they and their terms are below 2^exponent, or the run fails with this message. */
    int exponent, fault;
} weft_walk_port;

typedef struct {
    const char *name;
    const weft_expr *value;
    bool is_baked_in; /* some CONSTANT names it */
} weft_walk_param;

typedef struct {
    const char *name;
    int fault;
} weft_walk_failure;

typedef struct {
    const char *name;
    const char *source;
    const char *text; /* the braces and what is in them */
    int line;
    const weft_expr *when;    /* inside a drain, or NULL */
    const weft_field *chosen; /* it runs where this field has one of the `choices`; NULL for everywhere */
    WEFT_LIST(int64_t) choices;
    WEFT_LIST(weft_walk_port) ports;
    WEFT_LIST(weft_walk_param) params;
    WEFT_LIST(weft_walk_failure) failures;
} weft_walk_body;

typedef enum {
    WEFT_OVER_COUNT,
    WEFT_READ_ITEMS,
    WEFT_UPDATE_ITEMS,
    WEFT_FILTER_ITEMS,
    WEFT_DRAIN,
    WEFT_RESIZE,
    WEFT_SORT,
} weft_walk_kind;

typedef struct weft_walk {
    weft_walk_kind kind;
    const weft_item_list *list;
    const weft_expr *count;    /* to run over or resize to; NULL if it is in a buffer */
    weft_walk_port count_cell; /* then */
    WEFT_LIST(weft_walk_body) bodies;
    weft_ints uses; /* by access of the node */
    int stuck;      /* the message for an item of a drain that no body takes */
    bool can_fail;
} weft_walk;

static inline bool weft_walk_visits_once(const weft_walk *walk)
{
    return walk->kind >= WEFT_READ_ITEMS && walk->kind <= WEFT_FILTER_ITEMS;
}

#endif
