/* The checked graph: buffers, and nodes with the exact regions that they touch. The planner rewrites a copy
 * in the same form, so everything after loading works on these types alone. */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include "base/text.h"
#include "graph/evaluate.h"
#include "graph/outputs.h"
#include "weft/weft.h"

/* Positions fit an int, also when a vector or a shift takes them a little further. */
enum { WEFT_MAX_EXTENT = 2000000000 };

typedef struct {
    int64_t lo[WEFT_MAX_RANK], hi[WEFT_MAX_RANK]; /* half open; 0 to 1 on axes past the rank */
} weft_box;

typedef struct {
    const char *name;
    const char *place; /* "file: buffers.u", for messages */
    weft_array form;
    const char *source;      /* the file that it starts from, or NULL */
    const weft_array *table; /* the document's table that it starts from, or NULL */
    bool is_internal;        /* made by the engine */
    bool is_restored;        /* `source` is the checkpoint that the graph resumes */
    weft_part part;
    const struct weft_item_list *list; /* whose count or field it is, or NULL; see graph/walk.h */
    const struct weft_field *field;
    const weft_lazy_table *lazy; /* then `table` has no data */
} weft_buffer;

/* From the node's position `first` on, until the next run, the index is the position plus `offset`. */
typedef struct {
    int64_t first, offset;
} weft_run_of_cells;

/* The footprint along one axis of a buffer. A stencil has one run; a periodic or clamped index has more. */
typedef struct {
    const weft_expr *index; /* NULL if the access may touch the whole axis */
    int follows;            /* the node's axis that the runs are along, or -1 if there are no runs */
    WEFT_LIST(weft_run_of_cells) runs;
} weft_footprint;

/* An entry is an item's home cell, then its number. */
enum { WEFT_LIST_ENTRY = WEFT_POSITIONS };

/* Scattered cells; see graph/lists.c. */
typedef struct {
    int buffer; /* that holds the homes */
    int count, rank;
    const int32_t *homes;
    weft_box box; /* their hull */
    int cells;    /* distinct ones */
    /* Buffers: the entries in order of their homes, and where each row of the hull and each cell starts in
     * it. */
    int entries, row_starts, cell_starts;
} weft_list;

/* An access to the state of items, along the buffer's last axis. */
typedef struct {
    const weft_list *owner; /* whose items they are; NULL if this is no such access */
    const int32_t *links;   /* by item of the node: the one that it touches; NULL for its own number */
    int least[WEFT_MAX_RANK], greatest[WEFT_MAX_RANK]; /* from the one's home to the other's */
} weft_item_reach;

typedef struct {
    int buffer;
    weft_mode mode;        /* 0 once nothing needs it */
    const weft_expr *read; /* the expression that it serves, for a read */
    weft_footprint axes[WEFT_MAX_RANK];
    weft_box region; /* in the buffer */
    bool is_partial; /* one value for each row or work-item of the node's box */
    bool is_private; /* each work-item touches its own slice along axis 0 */
    weft_item_reach items;
} weft_access;

typedef struct {
    int access;
    const weft_expr *value; /* NULL for an output of the node's body */
} weft_assignment;

typedef enum { WEFT_CELL_BODY, WEFT_LINE_BODY, WEFT_ITEM_BODY, WEFT_LIST_BODY } weft_body_kind;

/* A part of a buffer that a line or item body addresses itself: the axes on which the access has no index. */
typedef struct {
    int access;
    weft_sharing sharing;
} weft_bound_view;

/* A stage's OpenCL text as a function of values and views. Its loads are expressions like those of a map. */
typedef struct {
    weft_body_kind kind;
    const char *source;
    const char *prelude; /* the file's text outside any body */
    const char *text;    /* the braces and what is in them; inputs are weft_inN and outputs *weft_outN */
    int line;
    WEFT_LIST(const weft_expr *) inputs;
    weft_ints is_param; /* by input: it has the type `real`, not `lanes` */
    weft_ints initial;  /* by store: the input that holds its value if the body stores nothing, or -1 */
    bool is_users;
    WEFT_LIST(weft_bound_view) views;
    int lane_axis; /* across which a line body takes its vector of lines; -1 if it has none */
    int line_vectors;
    bool looks_ahead;        /* it has AHEAD, in place of the prefetches that each access would get */
    const char *definitions; /* that the stage generated; may be NULL */
} weft_body;

typedef struct {
    int access; /* -1 for a value */
    weft_type type;
    const weft_expr *value;
    const char *place;
} weft_argument;

typedef struct {
    const char *source, *text, *entry;
    int dimensions;
    const weft_expr *global[3];
    int64_t local[3]; /* zeros if the engine chooses */
    WEFT_LIST(weft_argument) arguments;
    /* A library stage has these in place of a source, and its `text` is the same for equal uses. */
    const struct weft_library *library;
    weft_stage_use use;
} weft_user_kernel;

enum { WEFT_MAX_LIBRARY_PORTS = 16 };

/* Look-ups by an index that does not change during a loop; see plan/lookups.c. */
typedef struct {
    const weft_expr *index;
    const weft_expr *least, *greatest; /* its extremes on the row */
} weft_lookup;

typedef enum {
    WEFT_NODE_GRID, /* map, reduce, assert and stages */
    WEFT_NODE_KERNEL,
    WEFT_NODE_WRITE,
    WEFT_NODE_LOOP,
    WEFT_NODE_WALK, /* on a list whose length only the run knows */
} weft_node_kind;

typedef enum { WEFT_NO_REDUCTION, WEFT_SUM, WEFT_LEAST, WEFT_GREATEST } weft_reduction;

typedef struct weft_node weft_node;
typedef WEFT_LIST(weft_node *) weft_nodes;

struct weft_node {
    weft_node_kind kind;
    const char *name;  /* the user's label, else the node's path in the file */
    const char *place; /* "file: nodes[2]", for messages */
    const char *stage;
    bool is_internal;
    bool is_helper; /* it stands for no node of the document, and changes no value of its buffers */
    int step;       /* in a plan, the step of its block that runs it */
    weft_pool pool;
    WEFT_LIST(weft_access) accesses;

    const weft_expr *when; /* over loop indices, or the read of a flag; NULL if the node always runs */
    const char *when_key;  /* equal for equal conditions; "" for none */

    /* A grid node */
    int rank;
    weft_box box;          /* holds every box that the loop indices can give */
    const weft_list *list; /* if it runs at these cells of the box only */
    bool box_moves;
    const weft_expr *lo[WEFT_MAX_RANK], *hi[WEFT_MAX_RANK];
    double cells; /* in a typical pass */
    weft_type real;
    bool uses_f64; /* in any step; a node whose `real` is f64 may still work on integers alone */
    WEFT_LIST(weft_assignment) stores;
    weft_reduction reduction; /* of the one store, over the box */
    const weft_body *body;
    const weft_expr *required; /* the run fails unless this holds */
    int unmet, fault;          /* messages for a failed requirement and a failed gather, counted from 1 */
    WEFT_LIST(weft_lookup) lookups;
    bool is_serial;        /* one work-item walks the whole box */
    int64_t items;         /* work-items of a reduction in the GPU shape */
    const char *why_apart; /* from the node before it, if the planner did not fuse the two */

    const weft_user_kernel *kernel;

    weft_delivery *delivery; /* of a write, print or progress node */
    const struct weft_walk *walk;
    weft_nodes parts; /* of the node that stands for several walks in one kernel */

    /* A loop */
    const char *index_name;
    bool is_session; /* each pass is a run, and waits to be asked for */
    const weft_expr *count;
    int64_t first_pass; /* 0 unless a checkpoint has taken the loop further; `count` passes follow */
    enum { WEFT_ALL_PASSES, WEFT_REST_OF_PASS, WEFT_LATER_PASSES } part; /* see runtime/resume.c */
    double passes;                                                       /* typically */
    double other_passes; /* of the loop that it is a part of */
    int stop_flag; /* a buffer that holds the passes done once `until` has held, else 0; -1 without one */
    weft_nodes nodes;
    weft_ints swaps; /* pairs of buffers that trade storage after each pass */
};

/* Whether it has a line or item body. */
static inline bool weft_node_has_views(const weft_node *node)
{
    return node->body && node->body->kind != WEFT_CELL_BODY;
}

typedef struct {
    const char *name;
    weft_value value;
} weft_graph_param;

/* An OpenCL file that list bodies come from or include, without its bodies. */
typedef struct {
    const char *name, *prelude;
} weft_walk_file;

struct weft_graph {
    weft_arena arena;
    const char *path;
    const weft_document *document;
    const struct weft_checkpoint_reader *resumes; /* NULL unless this is what a checkpoint leaves to run */
    WEFT_LIST(weft_graph_param) params;
    WEFT_LIST(weft_buffer) buffers;
    weft_nodes nodes; /* ends with a write node for each output */
    WEFT_LIST(const char *) faults;
    weft_outputs outputs;
    WEFT_LIST(const struct weft_record *) records;
    WEFT_LIST(struct weft_item_list *) item_lists;
    WEFT_LIST(weft_walk_file) walk_files;
    size_t node_count;
    int loop_depth;
    bool flushes_denormals;
    json_t *expansions; /* what composite stages have added, which nodes take names from */
};

#endif
