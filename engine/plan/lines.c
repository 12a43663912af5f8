#include "plan/lines.h"

/* Vectors in the private arrays of staged views; they lie on a worker's stack. */
enum { MAX_STAGED_VECTORS = 1 << 15 };

static const weft_access *view_of(const weft_node *node, int number)
{
    return &node->accesses.items[node->body->views.items[number].access];
}

static unsigned axes_used(const weft_access *view)
{
    unsigned axes = 0;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        axes |= view->axes[axis].index ? view->axes[axis].index->axes : 0;
    return axes;
}

static double cells_in(const weft_plan *plan, const weft_access *view)
{
    const weft_array *form = &plan->buffers.items[view->buffer].buffer.form;
    double cells = 1;
    for (int axis = 0; axis < form->rank; axis++)
        cells *= view->axes[axis].index ? 1 : (double)form->shape[axis];
    return cells;
}

double weft_cells_in_own_views(const weft_plan *plan, const weft_node *node)
{
    double cells = 0;
    WEFT_EACH (n, node->body->views)
        cells += axes_used(view_of(node, n)) ? cells_in(plan, view_of(node, n)) : 0;
    return cells;
}

/* The last vector of a row may reach past the box if what lies there is padding, or is only read. */
static bool has_room(const weft_placed *placed, const weft_node *node, const weft_access *view, int lanes)
{
    const int last = placed->buffer.form.rank - 1, across = node->body->lane_axis;
    const int64_t spare = -(node->box.hi[across] - node->box.lo[across]) & (lanes - 1);
    const int64_t end = view->region.hi[last];
    return !spare || (end + spare <= placed->pitch &&
                      (view->mode == WEFT_READ || end == placed->buffer.form.shape[last]));
}

weft_view_route weft_view_route_of(const weft_plan *plan, const weft_node *node, const weft_access *view,
                                   int lanes)
{
    const weft_placed *placed = &plan->buffers.items[view->buffer];
    const int across = node->body->lane_axis, last = placed->buffer.form.rank - 1;
    if (across < 0 || !(axes_used(view) >> across & 1))
        return WEFT_VIEW_SCALAR;
    bool is_side_by_side = view->axes[last].follows == across;
    for (int axis = 0; axis < last; axis++)
        is_side_by_side &= view->axes[axis].follows != across;
    return lanes == 1 || (is_side_by_side && has_room(placed, node, view, lanes)) ? WEFT_VIEW_IN_PLACE
                                                                                  : WEFT_VIEW_STAGED;
}

/* Each index is a plain shift, or is the same for a whole task. */
static bool is_regular(const weft_access *view, int across)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (view->axes[axis].index && view->axes[axis].index->axes && view->axes[axis].runs.count != 1)
            return false;
    return view->mode == WEFT_READ || axes_used(view) >> across & 1;
}

int weft_line_lanes(const weft_plan *plan, const weft_node *node)
{
    const int across = node->body->lane_axis;
    if (plan->options.shape == WEFT_SHAPE_GPU || across < 0 || node->box_moves)
        return 1;
    const int64_t lines = node->box.hi[across] - node->box.lo[across];
    const int native = WEFT_MAX(node->real == WEFT_F32 ? plan->device.f32_lanes : plan->device.f64_lanes, 1);
    int lanes = native;
    while (2 * lanes <= WEFT_MIN(native * node->body->line_vectors, plan->device.f32_lanes) && lanes < lines)
        lanes *= 2;
    /* Tasks are cut at multiples of the lanes. */
    if (lines < 2 || (across < WEFT_TILE_AXES && node->box.lo[across] % lanes))
        return 1;
    double staged = 0;
    WEFT_EACH (n, node->body->views) {
        const weft_access *view = view_of(node, n);
        if (!is_regular(view, across))
            return 1;
        staged += weft_view_route_of(plan, node, view, lanes) == WEFT_VIEW_STAGED ? cells_in(plan, view) : 0;
    }
    return staged > MAX_STAGED_VECTORS ? 1 : lanes;
}
