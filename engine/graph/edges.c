#include "graph/edges.h"

weft_touch weft_touch_of(const weft_node *node, const weft_access *access, int rank, bool in_vectors)
{
    weft_touch touch = {node, access, access->region};
    if (in_vectors && node->rank > 1 && rank > 0 && access->axes[rank - 1].follows == node->rank - 1) {
        touch.region.lo[rank - 1] = 0;
        touch.region.hi[rank - 1] = WEFT_MAX_EXTENT;
    }
    return touch;
}

static bool boxes_meet(const weft_box *a, const weft_box *b)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (WEFT_MAX(a->lo[axis], b->lo[axis]) >= WEFT_MIN(a->hi[axis], b->hi[axis]))
            return false;
    return true;
}

bool weft_touches_conflict(const weft_touch *a, const weft_touch *b)
{
    return (a->access->mode | b->access->mode) & WEFT_WRITE && boxes_meet(&a->region, &b->region);
}

static bool is_widened(const weft_touch *touch, int buffer_axis)
{
    return touch->region.hi[buffer_axis] != touch->access->region.hi[buffer_axis];
}

/* The positions along `axis` of the cells of `touch` that reach into `other`. */
static weft_distance positions_meeting(const weft_touch *touch, const weft_touch *other, int axis)
{
    weft_distance all = {touch->node->box.lo[axis], touch->node->box.hi[axis] - 1};
    for (int along = 0; along < WEFT_MAX_RANK; along++) {
        const weft_footprint *footprint = &touch->access->axes[along];
        if (footprint->follows != axis || is_widened(touch, along))
            continue;
        weft_distance meeting = {INT32_MAX, INT32_MIN};
        WEFT_EACH (run, footprint->runs) {
            const weft_run_of_cells cells = footprint->runs.items[run];
            const int64_t lo = WEFT_MAX(cells.first, other->region.lo[along] - cells.offset);
            const int64_t hi =
                WEFT_MIN(weft_run_end(touch->node, footprint, run), other->region.hi[along] - cells.offset);
            if (lo < hi)
                meeting = (weft_distance){WEFT_MIN(meeting.least, lo), WEFT_MAX(meeting.greatest, hi - 1)};
        }
        all = (weft_distance){WEFT_MAX(all.least, meeting.least), WEFT_MIN(all.greatest, meeting.greatest)};
    }
    return all;
}

static void include(weft_distance *bounds, int64_t least, int64_t greatest, int64_t period)
{
    const int64_t turns = period ? weft_floor_divide(least + greatest + period, 2 * period) : 0;
    bounds->least = WEFT_MIN(bounds->least, least - turns * period);
    bounds->greatest = WEFT_MAX(bounds->greatest, greatest - turns * period);
}

static weft_distance distance_of_runs(const weft_touch *earlier, const weft_touch *later, int along,
                                      int64_t period)
{
    const weft_footprint *a = &earlier->access->axes[along], *b = &later->access->axes[along];
    weft_distance bounds = {INT64_MAX, INT64_MIN};
    WEFT_EACH (m, a->runs)
        WEFT_EACH (n, b->runs) {
            const weft_run_of_cells from = a->runs.items[m], to = b->runs.items[n];
            if (from.first + from.offset < weft_run_end(later->node, b, n) + to.offset &&
                to.first + to.offset < weft_run_end(earlier->node, a, m) + from.offset)
                include(&bounds, to.offset - from.offset, to.offset - from.offset, period);
        }
    return bounds;
}

weft_distance weft_touch_distance(const weft_touch *earlier, const weft_touch *later, int axis,
                                  int64_t period)
{
    const weft_item_reach *from = &earlier->access->items, *to = &later->access->items;
    weft_distance bounds = {INT64_MAX, INT64_MIN};
    if (from->owner && from->owner == to->owner) {
        include(&bounds, (int64_t)to->least[axis] - from->greatest[axis],
                (int64_t)to->greatest[axis] - from->least[axis], period);
        return bounds;
    }
    for (int along = 0; along < WEFT_MAX_RANK; along++)
        if (earlier->access->axes[along].follows == axis && later->access->axes[along].follows == axis &&
            is_widened(earlier, along) == is_widened(later, along))
            return distance_of_runs(earlier, later, along, period);
    const weft_distance a = positions_meeting(earlier, later, axis),
                        b = positions_meeting(later, earlier, axis);
    if (a.least <= a.greatest && b.least <= b.greatest)
        include(&bounds, a.least - b.greatest, a.greatest - b.least, period);
    return bounds;
}

bool weft_touches_are_level(const weft_touch *earlier, const weft_touch *later, int axis)
{
    const weft_distance distance = weft_touch_distance(earlier, later, axis, 0);
    return distance.least >= 0 && distance.greatest <= 0;
}

weft_nearness weft_touch_nearness(const weft_touch *earlier, const weft_touch *later)
{
    const weft_node *a = earlier->node, *b = later->node;
    if (a->kind != WEFT_NODE_GRID || b->kind != WEFT_NODE_GRID || a->rank != b->rank ||
        weft_node_has_views(a) || weft_node_has_views(b))
        return WEFT_APART;
    for (int axis = 0; axis < a->rank - 1; axis++)
        if (!weft_touches_are_level(earlier, later, axis))
            return axis < 2 ? WEFT_APART : WEFT_SAME_ROW;
    /* Along the row only the true regions count: lanes of one work-item cannot race. */
    const weft_touch exact[] = {{a, earlier->access, earlier->access->region},
                                {b, later->access, later->access->region}};
    const bool stored_last = (a->reduction && earlier->access->mode & WEFT_WRITE) ||
                             (b->reduction && later->access->mode & WEFT_WRITE);
    if (!a->rank || !weft_touches_conflict(&exact[0], &exact[1]) ||
        (!stored_last && weft_touches_are_level(&exact[0], &exact[1], a->rank - 1)))
        return WEFT_SAME_CELL;
    return a->rank > 1 ? WEFT_SAME_ROW : WEFT_APART;
}

typedef struct {
    weft_touch touch;
    int position;
} record;

typedef WEFT_LIST(record) records;

typedef struct {
    records reads, writes;
} history;

typedef struct {
    weft_arena *arena;
    weft_edges *edges;
    int *edge_from; /* by earlier node: where its edge may be in the current node's list */
} finder;

static unsigned level_axes_of(const weft_touch *earlier, const weft_touch *later, weft_nearness nearness)
{
    if (earlier->node->kind != WEFT_NODE_GRID || later->node->kind != WEFT_NODE_GRID)
        return 0;
    if (nearness != WEFT_APART)
        return 3;
    return weft_touches_are_level(earlier, later, 0) | weft_touches_are_level(earlier, later, 1) << 1;
}

void weft_edge_merge(weft_edge *edge, const weft_edge *other)
{
    const unsigned level_axes = edge->level_axes & other->level_axes;
    if (other->nearness > edge->nearness)
        *edge = *other;
    edge->level_axes = level_axes;
}

static void link_to(const finder *find, const records *earlier, const weft_touch *touch, int position)
{
    weft_edges *edges = &find->edges[position];
    WEFT_EACH (n, *earlier) {
        const record *other = &earlier->items[n];
        if (!boxes_meet(&other->touch.region, &touch->region))
            continue;
        const weft_nearness nearness = weft_touch_nearness(&other->touch, touch);
        const weft_edge edge = {other->position,
                                touch->access->buffer,
                                other->touch.access->mode,
                                touch->access->mode,
                                nearness,
                                level_axes_of(&other->touch, touch, nearness)};
        int *at = &find->edge_from[edge.from];
        if (*at >= edges->count || edges->items[*at].from != edge.from) {
            *at = edges->count;
            WEFT_PUSH(find->arena, *edges, edge);
        } else {
            weft_edge_merge(&edges->items[*at], &edge);
        }
    }
}

/* Whatever conflicts with a covered access also conflicts with the write that covers it. */
static void forget_covered(records *earlier, const weft_touch *write, int position)
{
    int kept = 0;
    WEFT_EACH (n, *earlier) {
        const record *other = &earlier->items[n];
        if (other->position == position || !weft_box_contains(&write->region, &other->touch.region) ||
            !weft_box_contains(&write->access->region, &other->touch.access->region))
            earlier->items[kept++] = *other;
    }
    earlier->count = kept;
}

weft_edges *weft_find_edges(weft_arena *arena, const weft_nodes *nodes, const int *ranks, int buffer_count,
                            bool in_vectors)
{
    const finder find = {arena, WEFT_NEW(arena, weft_edges, nodes->count),
                         WEFT_NEW(arena, int, nodes->count)};
    history **histories = WEFT_NEW(arena, history *, buffer_count);
    WEFT_EACH (position, *nodes) {
        const weft_node *node = nodes->items[position];
        for (int round = 0; round < 2; round++)
            WEFT_EACH (n, node->accesses) {
                const weft_access *access = &node->accesses.items[n];
                const int rank = ranks[access->buffer];
                if (!access->mode)
                    continue;
                if (!histories[access->buffer])
                    histories[access->buffer] = WEFT_NEW(arena, history, 1);
                history *past = histories[access->buffer];
                const record now = {weft_touch_of(node, access, rank, in_vectors), position};
                if (round == 0) {
                    link_to(&find, &past->writes, &now.touch, position);
                    if (access->mode & WEFT_WRITE)
                        link_to(&find, &past->reads, &now.touch, position);
                } else if (access->mode & WEFT_WRITE) {
                    if (node->kind != WEFT_NODE_GRID || weft_access_fills_region(node, access, rank)) {
                        forget_covered(&past->reads, &now.touch, position);
                        forget_covered(&past->writes, &now.touch, position);
                    }
                    WEFT_PUSH(arena, past->writes, now);
                } else {
                    WEFT_PUSH(arena, past->reads, now);
                }
            }
    }
    return find.edges;
}
