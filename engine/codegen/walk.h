/* What the generators of list nodes' code share. Every name starts with weft_, because the user's files share
 * the scope. */
#ifndef WEFT_CODEGEN_WALK_H
#define WEFT_CODEGEN_WALK_H

#include "codegen/emit.h"
#include "plan/walks.h"

typedef struct {
    weft_emitter *emit;
    weft_walk_plan *walk;
    /* What every body takes, as declared and as passed. */
    const char *parameters, *arguments;
} weft_walk_code;

/* walk_bodies.c */

/* The records, and the files that the bodies come from. */
void weft_add_walk_definitions(weft_program *program);
/* A value that the host works out for each run of the step. */
const char *weft_walk_value(const weft_walk_code *code, const weft_expr *expr);
/* A word of a list's state that no launch changes. */
const char *weft_walk_fact(const weft_walk_code *code, int list, int word);
/* A pointer to a buffer's first cell. */
const char *weft_walk_buffer(const weft_walk_code *code, int buffer);
/* The cell that a port without whole axes is bound to. */
const char *weft_walk_cell(const weft_walk_code *code, const weft_node *node, const weft_walk_port *port);
/* The arguments that say how real sums are scaled, and how they fail. */
const char *weft_walk_scale(const weft_walk_code *code, const weft_sums *sums);
/* The work-item's weft_sums, from this cell on. */
const char *weft_walk_sums(const weft_walk_code *code, const weft_sums *sums, const char *first);
/* A pointer to the place for the next item that a work-item appends to a list. */
const char *weft_walk_slot(const weft_walk_code *code, int list);
/* Adds a body's function to the program, and gives its call on `item`, `has_ended` and `index`. */
const char *weft_walk_call(const weft_walk_code *code, const weft_node *node, const weft_walk_body *body);

#endif
