/* Scattered cells as the graph holds them: a list of home cells, with a column of integers and one of reals
 * for each item. Maps that run at the list read those by `item`. */
#ifndef WEFT_FDTD_ITEM_LIST_H
#define WEFT_FDTD_ITEM_LIST_H

#include "stages/fdtd/lower/builder.h"

typedef struct {
    const char *name;
    int64_t count;
    weft_array cells, links, factors;
} fdtd_item_list;

/* Adds the tables NAME_cells, NAME_links and NAME_factors, the last two only if they have rows. */
fdtd_item_list weft_fdtd_add_list(fdtd_builder *builder, const char *name, size_t count, int link_rows,
                                  int factor_rows);
/* 0 if there is no such list. */
int64_t weft_fdtd_list_length(const fdtd_builder *builder, const char *name);
/* The cell is in the input's indices. */
void weft_fdtd_put_home(const fdtd_builder *builder, const fdtd_item_list *list, size_t item,
                        const int cell[3]);
void weft_fdtd_put_link(const fdtd_item_list *list, int row, size_t item, int64_t value);
void weft_fdtd_put_factor(const fdtd_item_list *list, int row, size_t item, double value);

/* Adds a buffer of zeros, [rows, items], or [items] for 0 rows. */
void weft_fdtd_add_item_state(fdtd_builder *builder, const fdtd_item_list *list, const char *name, int rows);
json_t *weft_fdtd_add_list_map(fdtd_builder *builder, const fdtd_item_list *list, const char *name);
/* Expressions for the item's own entries. */
const char *weft_fdtd_link(const fdtd_builder *builder, const fdtd_item_list *list, int row);
const char *weft_fdtd_factor(const fdtd_builder *builder, const fdtd_item_list *list, int row);

/* One list serves all three axes, which keeps the step's buffers few. These need a `let` value `axis`. */
#define FDTD_EDGE_E "where(axis == 0, ex, where(axis == 1, ey, ez))"
/* Sets the field's component along `axis` at the home cell, and keeps the other two. */
void weft_fdtd_set_along_axis(fdtd_builder *builder, json_t *node, fdtd_field field, const char *value);
/* Defines the four H round the item's edge: h_a, h_a_below (one lower along b), h_b and h_b_below. */
void weft_fdtd_let_h_round_edge(fdtd_builder *builder, json_t *node);

#endif
