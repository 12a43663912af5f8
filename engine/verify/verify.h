/* Proves that a plan does what its nodes would do one after another. It trusts the nodes' boxes and accesses,
 * and looks only at what the executor and the generated code obey, never at the planner's own reasoning. */
#ifndef WEFT_VERIFY_VERIFY_H
#define WEFT_VERIFY_VERIFY_H

#include "plan/plan.h"

typedef struct {
    const weft_plan *plan;
    weft_arena arena;
    weft_error *err;
    bool *is_exposed; /* by buffer: some read may see what it held before the pass */
} weft_verifier;

#define weft_refute(verifier, ...) weft_fail((verifier)->err, WEFT_FAILED, __VA_ARGS__)

/* Where a node runs among the steps of a block. The nodes inside a loop have the loop's step and no group. */
typedef struct {
    int step, group, member;
} weft_seat;

typedef struct {
    const weft_node *node;
    const weft_access *access;
    weft_seat seat;
    int row_axis; /* the buffer's axis that a masked vector store rewrites from end to end, or -1 */
} weft_use;

typedef WEFT_LIST(weft_use) weft_uses;

/* By queue: the steps below this number have finished. */
typedef struct {
    int steps[WEFT_BLOCK_QUEUES];
} weft_clock;

typedef struct {
    const weft_block *block;
    const weft_node *loop; /* NULL at the top level */
    weft_uses uses;        /* in the program's order */
    weft_clock *clocks;    /* by step, at its start */
} weft_level_facts;

static inline bool weft_step_precedes(const weft_level_facts *level, int earlier, int later)
{
    return level->clocks[later].steps[level->block->steps.items[earlier].queue] > earlier;
}

static inline const char *weft_used_name(const weft_verifier *verifier, const weft_use *use)
{
    return verifier->plan->buffers.items[use->access->buffer].buffer.name;
}

static inline const char *weft_use_verb(const weft_use *use)
{
    return use->access->mode & WEFT_WRITE ? "writes" : "reads";
}

/* reach.c: which cells an access touches. */

typedef struct {
    int64_t lo, hi;
} weft_interval;

weft_use weft_use_of(const weft_plan *plan, const weft_node *node, const weft_access *access, weft_seat seat);
/* A footprint has a piece for each run along an axis, or one that holds its whole region. */
int weft_piece_count(const weft_access *access, int axis);
/* The indices that a piece touches from these positions of the node; it may be empty. */
weft_interval weft_piece_reach(const weft_use *use, int axis, int piece, const weft_box *positions);
/* With `as_stored`, a masked store counts as its whole row. */
bool weft_uses_meet(const weft_use *a, const weft_use *b, bool as_stored);
/* Whether any cell that both touch is touched from one position by both. */
bool weft_uses_meet_in_place(const weft_use *a, const weft_use *b);
/* Whether the write touches every cell that the other does. */
bool weft_use_hides(const weft_use *write, const weft_use *other);

/* A sorted set of positions, which cut an axis into slices that need no finer record. */
typedef WEFT_LIST(int64_t) weft_marks;

void weft_marks_settle(weft_marks *marks);
/* The slices that overlap an interval, by the number of the mark at which each begins. */
weft_interval weft_marks_slices(const weft_marks *marks, weft_interval range);

/* hazards.c */
weft_status weft_verify_hazards(weft_verifier *verifier, const weft_level_facts *level);

/* storages.c */
weft_status weft_verify_placement(weft_verifier *verifier);
weft_status weft_verify_sharing(weft_verifier *verifier, const weft_level_facts *level);

/* kernels.c */
weft_status weft_verify_kernel(weft_verifier *verifier, const weft_level_facts *level, int step);

/* scratch.c */
weft_status weft_verify_scratch(weft_verifier *verifier, const weft_kernel *kernel);

/* walks.c */
weft_status weft_verify_walk(weft_verifier *verifier, const weft_level_facts *level, int step);

/* tasks.c and shadow.c: a kernel of the CPU shape. */

/* By group: where its tasks begin and end. */
typedef struct {
    weft_marks axes[WEFT_TILE_AXES];
} weft_task_bounds;

weft_status weft_verify_tasks(weft_verifier *verifier, const weft_kernel *kernel);
/* How many of a group's axes its tasks cut. */
int weft_cut_axes(const weft_group *group);
/* The positions in `box` that a task runs. */
weft_box weft_task_positions(const weft_group *group, const weft_task *task, const weft_box *box);
weft_status weft_verify_task_order(weft_verifier *verifier, weft_arena *scratch, const weft_kernel *kernel,
                                   const weft_task_bounds *bounds);

#endif
