/* The planner's passes, in the order in which they run, and what they share. */
#ifndef WEFT_PLAN_PASSES_H
#define WEFT_PLAN_PASSES_H

#include "plan/plan.h"

/* Passes that rewrite plan->nodes. */
void weft_prune(weft_plan *plan);
void weft_rename(weft_plan *plan);
void weft_hoist_lookups(weft_plan *plan);
void weft_split_reductions(weft_plan *plan);
void weft_make_sums_private(weft_plan *plan);
void weft_find_uses(weft_plan *plan);
weft_status weft_lay_out(weft_plan *plan, weft_error *err);
void weft_set_strides(const weft_plan *plan, weft_placed *placed, const weft_array *form);

/* A group, or a node that fuses with nothing. */
typedef struct weft_unit {
    weft_group *group;
    weft_node *node;  /* a group's first */
    weft_edges edges; /* from earlier units */
    struct weft_units *body;
} weft_unit;

typedef struct weft_units {
    weft_unit *items;
    int count, capacity;
} weft_units;

weft_units *weft_fuse(weft_plan *plan);
void weft_keep_in_registers(weft_plan *plan, const weft_units *root);
/* Refuses a buffer that the device cannot hold, before any time goes into tiling it. Temporaries may yet
 * shrink. */
weft_status weft_check_buffer_sizes(weft_plan *plan, bool with_temporaries, weft_error *err);
void weft_make_steps(weft_plan *plan, const weft_units *root);
void weft_shrink_to_scratch(weft_plan *plan);
void weft_assign_queues(weft_plan *plan);
weft_status weft_place_in_memory(weft_plan *plan, weft_error *err);
void weft_sum_up(weft_plan *plan);

/* pauses.c */

/* Fences each level at which a checkpoint could not describe a paused run, and then returns true: the plan
 * must be made again. Also sets each node's `step`. */
bool weft_find_fences(weft_plan *plan);
/* At a fenced level, adds an edge to each node from the last loop before it. */
void weft_apply_fences(weft_plan *plan, const weft_node *loop, weft_edges *edges);

/* rewrite.c */

/* A copy whose lists and pool may be changed. A loop's children are not copied. */
weft_node *weft_node_clone(weft_plan *plan, const weft_node *node);
/* A further part of a node: a map with its box and condition, which does nothing yet. */
weft_node *weft_node_sequel(weft_plan *plan, const weft_node *node, const char *role);
/* A node that does nothing yet, over a fixed box. */
weft_node *weft_node_over(weft_plan *plan, const weft_node *cause, const char *name, int rank,
                          const weft_box *box);
/* Fills `indices` with the node's own position. */
void weft_node_position(weft_node *node, const weft_expr **indices);
const weft_expr *weft_node_read(weft_plan *plan, weft_node *node, int buffer,
                                const weft_expr *const *indices);
void weft_node_store(weft_plan *plan, weft_node *node, int buffer, const weft_expr *const *indices,
                     const weft_expr *value);
/* Makes the node's reduction write one value for each row or work-item. */
void weft_node_store_partials(weft_plan *plan, weft_node *node, int buffer, const weft_expr *value);
int weft_add_buffer(weft_plan *plan, const weft_node *cause, const char *name, weft_array form);
/* Whether a node, or one inside it, writes any version of the buffer within `box`. Widens *hull, which starts
 * empty, to hold those cells. */
bool weft_writes_within(const weft_plan *plan, const weft_node *node, int buffer, const weft_box *box,
                        weft_box *hull);
int weft_argument_limit(const weft_plan *plan);

/* group.c */

weft_group *weft_group_create(weft_plan *plan, weft_node *node);
void weft_group_add(weft_plan *plan, weft_group *group, weft_node *node);
/* NULL if the node may join as far as boxes and limits go, else why not. */
const char *weft_group_refusal(weft_plan *plan, const weft_group *group, const weft_node *node);

#endif
