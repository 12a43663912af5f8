#ifndef WEFT_PLAN_PRINT_H
#define WEFT_PLAN_PRINT_H

#include "plan/plan.h"

/* The nodes and their dependencies, in a box for each kernel and loop. */
void weft_print_dot(weft_arena *arena, const weft_plan *plan, FILE *to);
/* print_walks.c */
json_t *weft_walk_json(const struct weft_walk_plan *walk);
/* Prints nothing for any other step. */
void weft_print_walk(FILE *to, const json_t *step, int indent);

#endif
