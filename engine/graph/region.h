/* Boxes, and the footprints that follow from an access's indices. */
#ifndef WEFT_GRAPH_REGION_H
#define WEFT_GRAPH_REGION_H

#include "graph/graph.h"

weft_box weft_box_of(const weft_array *form);
double weft_box_cells(const weft_box *box);
bool weft_box_is_empty(const weft_box *box);
bool weft_box_contains(const weft_box *outer, const weft_box *inner);
weft_box weft_box_overlap(const weft_box *a, const weft_box *b);
weft_box weft_box_hull(const weft_box *a, const weft_box *b);

/* A cell's row among those of a list's hull. */
int64_t weft_list_row(const weft_list *list, int64_t i, int64_t j);

/* An access that may touch any part of a buffer. */
weft_access weft_access_whole(int buffer, const weft_array *form, weft_mode mode);
/* The indices must have been proved to stay inside the buffer. One that is NULL takes its whole axis. */
weft_access weft_access_at(const weft_node *node, int buffer, const weft_array *form, weft_mode mode,
                           const weft_expr *const *indices);

/* One past the last position of a run. */
int64_t weft_run_end(const weft_node *node, const weft_footprint *footprint, int run);
/* The index at a position. */
int64_t weft_footprint_index(const weft_footprint *footprint, int64_t position);
/* Whether each cell of the node touches the buffer at the cell's own position. */
bool weft_access_is_own_cell(const weft_node *node, const weft_access *access, int buffer_rank);
/* Whether every run of the node writes all of the access's region. */
bool weft_access_fills_region(const weft_node *node, const weft_access *access, int buffer_rank);

/* Marks, by id, the expressions that the node's effects depend on. */
bool *weft_node_needed_exprs(weft_arena *arena, const weft_node *node);
/* Clears the mode of each read that no effect depends on. */
void weft_node_drop_unneeded_reads(weft_arena *arena, weft_node *node);

#endif
