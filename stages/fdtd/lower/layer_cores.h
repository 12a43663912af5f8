/* The branches of a stack's cores, as terms of the node that solves its lines. Their factors are the same on
 * every edge, so they are constants of that node. */
#ifndef WEFT_FDTD_LOWER_LAYER_CORES_H
#define WEFT_FDTD_LOWER_LAYER_CORES_H

#include "stages/fdtd/lower/item_list.h"

/* Adds their state, and defines what they take from the nodes before the solve. */
void weft_fdtd_let_branch_currents(fdtd_builder *builder, const fdtd_item_list *edges,
                                   const fdtd_stack *stack, json_t *map);
/* What that adds to a row, such as " - (even1 + odd1)", or "". */
const char *weft_fdtd_branch_terms(const fdtd_builder *builder, const fdtd_stack *stack, int row);
/* After the solve, which has defined s0, s1 ... */
void weft_fdtd_step_branches(fdtd_builder *builder, const fdtd_item_list *edges, const fdtd_stack *stack,
                             json_t *map);

#endif
