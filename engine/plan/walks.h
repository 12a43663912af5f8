/* The step that runs list nodes: one kernel, whose work-items take items until none is left.
 *
 * A step is a transaction. It changes no item that it may have to read again, appends past the counts, and
 * keeps its sums aside. If a list overflows, the host grows it and starts again; else the step is committed.
 */
#ifndef WEFT_PLAN_WALKS_H
#define WEFT_PLAN_WALKS_H

#include "graph/walk.h"
#include "plan/plan.h"

/* Guesses, for want of counts. */
#define WEFT_WALK_SECONDS 1e-3
#define WEFT_DRAIN_SECONDS 0.1

/* The kernel's first arguments. Two follow for each list, from and into, and then the buffers. */
enum {
    WEFT_WALK_ARG_JOB,
    WEFT_WALK_ARG_SUMS,
    WEFT_WALK_ARG_STATE,
    WEFT_WALK_ARG_FACTS, /* the state again, for the words that no launch changes */
    WEFT_WALK_ARG_FAULT,
    WEFT_WALK_FIXED_ARGS,
};

/* The words that host and kernel exchange, as kernels_cl/engine/walk.cl names them. The lists' follow, then
 * the lengths of the queues, then the values. */
enum {
    WEFT_WALK_NEXT,
    WEFT_WALK_END,
    WEFT_WALK_TOTAL,
    WEFT_WALK_HALT,
    WEFT_WALK_WINDOW,
    WEFT_WALK_ADMITTED,
    WEFT_WALK_IN_FLIGHT,
    WEFT_WALK_RANK,
    WEFT_WALK_RANKS,
    WEFT_WALK_WORDS,
};
enum { WEFT_LIST_COUNT, WEFT_LIST_ROOM, WEFT_LIST_LENGTH, WEFT_LIST_WORDS };

/* Jobs from 0 on are the bodies of a drain that runs event by event, twice each: in even and in odd rounds.
 */
enum { WEFT_JOB_FOLD = -5, WEFT_JOB_SETTLE, WEFT_JOB_WALK, WEFT_JOB_ADMIT };

typedef struct {
    const weft_item_list *list;
    bool is_appended; /* or filtered, which appends the items that stay */
    bool is_updated, is_scattered, is_filtered, is_drained;
    bool is_rebuilt; /* in a second storage, which then takes the place of the first */
    int held;        /* items that a work-item gathers before it appends them; of a drained list, its stack */
} weft_walked_list;

/* One node's sums into one buffer. */
typedef struct {
    const weft_node *node;
    int buffer;
    int exponent, fault;
    int width;             /* words of a cell: one for an integer, two for a real */
    int64_t cells, offset; /* in words of one copy */
    bool defers;           /* its terms wait until their cells have been fetched */
} weft_sums;

typedef struct weft_walk_plan {
    const char *name;
    int number; /* among the plan's */
    weft_nodes nodes;
    const weft_walk *drain; /* the last node's, or NULL */
    bool by_events;         /* one launch for each body of the drain, on a queue of its items */
    WEFT_LIST(weft_walked_list) lists;
    weft_ints buffers, scattered; /* all, and those that it scatters into */
    WEFT_LIST(weft_sums) sums;
    int64_t sum_words;
    int sum_copies; /* one for each work-item, or one that all add to atomically */
    int workers;
    WEFT_LIST(const weft_expr *) values; /* that the host works out for each run */
    int entry;                           /* the generated function is weft_kernel_N */
} weft_walk_plan;

/* Items keep their positions, and some change. */
static inline bool weft_list_changes_in_place(const weft_walked_list *walked)
{
    return walked->is_scattered || (walked->is_updated && !walked->is_filtered);
}

static inline bool weft_walk_has_kernel(const weft_walk_plan *walk)
{
    return walk->nodes.items[0]->walk->kind != WEFT_RESIZE;
}

/* fuse_walks.c */

/* `leader` is a list node, or what weft_walks_join made of several. NULL if the node may join them. */
const char *weft_walks_refusal(weft_plan *plan, const weft_node *leader, const weft_node *node);
weft_node *weft_walks_join(weft_plan *plan, weft_node *leader, weft_node *node);
/* Whether the node takes each item straight from the one before it. */
bool weft_walks_chain(const weft_node *before, const weft_node *node);

/* walks.c */

weft_walk_plan *weft_plan_walk(weft_plan *plan, weft_node *leader);
/* The position of a list among the step's, or -1. */
int weft_walked_list_of(const weft_walk_plan *walk, const weft_item_list *list);
int weft_walk_queues(const weft_walk_plan *walk);
int weft_walk_list_word(int list, int word);
int weft_walk_first_value(const weft_walk_plan *walk);
uint64_t weft_walk_sum_bytes(const weft_walk_plan *walk);
/* By one rank, to merge a run of the step. A list counts at its first capacity. */
double weft_walk_bytes_sent(const weft_plan *plan, const weft_walk_plan *walk);
/* What the lists take at first, alone and with the sums. */
uint64_t weft_lists_bytes(const weft_plan *plan);
uint64_t weft_walks_bytes(const weft_plan *plan);
weft_status weft_check_walks(const weft_plan *plan, weft_error *err);

#endif
