/* A plan: what runs, in which order, on which storage.
 *
 *   node    one of the graph's, or one that a pass added
 *   group   nodes that share one loop over cells, with values in registers
 *   kernel  groups that share a launch
 *   step    a kernel, a user's kernel, list nodes, a write or a loop, on a queue
 */
#ifndef WEFT_PLAN_PLAN_H
#define WEFT_PLAN_PLAN_H

#include "graph/edges.h"

enum {
    WEFT_MAX_QUEUES = 8,
    WEFT_BLOCK_QUEUES = 4,
    WEFT_TILE_AXES = 2,
    WEFT_ROW_OF_ONE_AXIS = 512, /* a grid of one axis is walked in rows of this many cells */
};

typedef struct {
    weft_buffer buffer;
    int origin;                     /* the graph's buffer that this one is a version of; else itself */
    int twin;                       /* the other version, or -1 */
    int64_t strides[WEFT_MAX_RANK]; /* in cells */
    int64_t pitch;                  /* cells in a row, padding included */
    uint64_t bytes;
    int copies; /* of partial results: one for each pass of a tiled block */
    bool is_used;
    bool is_dense;     /* no padding */
    bool is_swapped;   /* it trades storage with its twin */
    bool is_temporary; /* no node sees what it held before the pass */
    bool is_cellwise;  /* a temporary that nodes touch at their own cell only */
    bool in_registers;
    bool is_pooled; /* it shares one kernel argument with others, at `offset` */
    int storage;    /* -1 if it has none */
    uint64_t offset;
    /* Scratch: each work-item has `slot_bytes` for one block, else that is 0. */
    uint64_t slot_bytes;
    int scratch_axes[WEFT_MAX_RANK]; /* the tasks' axis whose block or strip it holds, or -1 for all of it */
    /* Among ranks; see plan/shares.h. With a home, `bytes` are those of a rank's window. */
    struct weft_home *home;
    const char *why_whole; /* if it may have none */
    bool holds_partials;
    bool stays_equal; /* on all ranks, even where it holds no value, because they add their changes to it */
} weft_placed;

typedef struct {
    weft_nodes nodes;
    int rank;
    weft_box box; /* the hull */
    int lanes;
    int64_t grain;    /* a task's range on axis 0 is a multiple of this */
    int64_t items;    /* in the GPU shape */
    bool is_serial;   /* one task covers it */
    bool is_deferred; /* in a tiled block, it runs after the tiles */
    int turn;         /* in a block, groups with one turn share their strips */
    int64_t strip;    /* rows along axis 1; 0 for all */
    weft_ints buffers, is_written;
    int weight;     /* code size */
    double seconds; /* a rough cost of one pass on one core */
    double bytes;
} weft_group;

typedef WEFT_LIST(weft_group *) weft_groups;

/* A work-item of the CPU shape runs a list of these. The device reads them as six ints. */
typedef struct {
    int32_t group, pass;
    int32_t lo0, hi0, lo1, hi1;
} weft_task;

/* One launch. */
typedef struct {
    int first_item, items;
} weft_phase;

typedef struct {
    int depth, strip_depth;
    int64_t tile[WEFT_TILE_AXES], strip[WEFT_TILE_AXES];
    int pieces[WEFT_TILE_AXES];
} weft_tiling;

typedef struct {
    const char *name;
    weft_groups groups;
    weft_ints arguments; /* buffers */
    int loop_depth;
    const weft_node *loop; /* if a launch runs several passes of it */
    weft_tiling tiling;
    WEFT_LIST(weft_phase) phases;
    int64_t global_size; /* in the GPU shape, and with blocks */
    size_t group_size;
    /* With blocks, work-items take the phase's lists of tasks one after another, by a counter in `tickets`.
     */
    int64_t block; /* positions along `block_axis`; 0 for no blocks */
    int block_axis, tickets;
    double seconds, bytes;              /* of one pass */
    int entry;                          /* the generated function is weft_kernel_N; equal kernels share one */
    int first_constant, constant_count; /* with blocks, the last counts the lists */
    bool is_divisible;                  /* its rows may run anywhere, in any order */
    struct weft_share *share;           /* NULL in a plan for one rank */
} weft_kernel;

typedef struct weft_block weft_block;

typedef struct {
    const weft_node *node; /* for a generated kernel, a node with its `when`, or NULL */
    weft_kernel *kernel;
    weft_block *body;
    const struct weft_walk_plan *walk;
    weft_ints after;   /* the steps that it depends on */
    weft_ints buffers; /* all that it touches in memory */
    weft_ints clears;  /* buffers to fill with zeros first, because their storage was in use */
    int queue;         /* among the block's */
    weft_ints waits;   /* steps on other queues, where the queues' order does not already imply `after` */
    bool signals;
    int finished[WEFT_BLOCK_QUEUES]; /* by queue: steps below this number have finished when it starts */
    int timer;                       /* its row among the plan's timers, or -1 */
    double seconds;                  /* a rough cost of one run, a loop's passes included */
    double share;                    /* of its loop's passes, in which it runs */
} weft_step;

struct weft_block {
    WEFT_LIST(weft_step) steps;
    weft_ints queues;   /* the first is that of the loop's own step */
    int tiled_step;     /* the one that runs several passes at once, or -1 */
    const char *tiling; /* how the loop is tiled, or why not */
    double seconds;     /* of one pass */
};

typedef struct {
    uint64_t bytes;
    bool is_swapped; /* with another, so their sizes must stay equal */
} weft_storage;

/* Kernels read constants that came from params at run time, so another value compiles nothing. */
typedef union {
    float f32;
    double f64;
    int32_t i32;
    int64_t i64;
} weft_constant;

struct weft_plan {
    weft_arena arena;
    const weft_graph *graph;
    weft_device device;
    weft_plan_options options; /* with the shape settled */
    int ranks;                 /* each with a device like this one */
    weft_nodes nodes;
    WEFT_LIST(weft_placed) buffers;
    weft_block *root;
    WEFT_LIST(weft_kernel *) kernels;
    WEFT_LIST(struct weft_walk_plan *) walks;
    WEFT_LIST(const char *) timers;   /* names of generated and users' kernels */
    WEFT_LIST(weft_storage) storages; /* the first is the pool */
    WEFT_LIST(weft_task) tasks;
    weft_ints item_starts; /* work-item n runs the tasks from item_starts[n] to item_starts[n + 1] */
    WEFT_LIST(weft_constant) constants;
    int queue_count;
    size_t group_size;
    const char *source;
    bool has_users_body;
    bool is_preview;
    weft_nodes fenced; /* loops, and NULL for the top level, in which no node passes a loop; see pauses.c */
    weft_plan_summary summary;
};

/* The first arguments of every generated kernel. Loop indices follow, then its buffers. */
enum {
    WEFT_ARG_POOL,
    WEFT_ARG_FAULT,
    WEFT_ARG_CONSTANTS,
    WEFT_ARG_FIRST_CONSTANT,
    WEFT_ARG_TASKS,
    WEFT_ARG_ITEM_STARTS,
    WEFT_ARG_FIRST_ITEM,
    WEFT_ARG_PASSES,
    WEFT_FIXED_ARGS,
};

#endif
