#ifndef WEFT_PLAN_PRINT_H
#define WEFT_PLAN_PRINT_H

#include "plan/plan.h"

/* The nodes and their dependencies, in a box for each kernel and loop. */
void weft_print_dot(weft_arena *arena, const weft_plan *plan, FILE *to);

#endif
