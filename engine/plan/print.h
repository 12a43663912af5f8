#ifndef WEFT_PLAN_PRINT_H
#define WEFT_PLAN_PRINT_H

#include "plan/plan.h"

void weft_print_text(weft_arena *arena, const weft_plan *plan, const json_t *json, FILE *to);
/* The nodes and their dependencies, in a box for each kernel and loop. */
void weft_print_dot(weft_arena *arena, const weft_plan *plan, FILE *to);
/* print_shares.c: the first three give JSON's null in a plan for one rank. */
json_t *weft_ranks_json(const weft_plan *plan);
json_t *weft_kernel_share_json(const weft_plan *plan, const weft_kernel *kernel);
json_t *weft_home_json(const weft_plan *plan, const weft_placed *placed);
/* These print nothing for JSON that lacks those parts. */
void weft_print_share(weft_arena *arena, FILE *to, const json_t *step, int indent);
void weft_print_home(FILE *to, const json_t *buffer);
void weft_print_ranks(weft_arena *arena, FILE *to, const json_t *plan);
/* print_walks.c */
json_t *weft_walk_json(const weft_plan *plan, const struct weft_walk_plan *walk);
/* Prints nothing for any other step. */
void weft_print_walk(FILE *to, const json_t *step, int indent);

#endif
