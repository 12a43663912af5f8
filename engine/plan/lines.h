/* How many lines a line body takes at once, and how it reaches each view. */
#ifndef WEFT_PLAN_LINES_H
#define WEFT_PLAN_LINES_H

#include "plan/plan.h"

typedef enum {
    WEFT_VIEW_SCALAR,   /* the same for all lanes, or an item's */
    WEFT_VIEW_IN_PLACE, /* its lanes lie side by side in memory */
    WEFT_VIEW_STAGED,
} weft_view_route;

weft_view_route weft_view_route_of(const weft_plan *plan, const weft_node *node, const weft_access *view,
                                   int lanes);
int weft_line_lanes(const weft_plan *plan, const weft_node *node);
/* The cells in the views that differ from one cell of the node to the next. */
double weft_cells_in_own_views(const weft_plan *plan, const weft_node *node);

#endif
