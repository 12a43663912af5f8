#include "graph/edges.h"

#include <string.h>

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
    bool is_followed; /* by a node that conflicts with it */
} record;

/* Records lie in pages, so that a touch passes over those far from it. */
enum { PAGE_RECORDS = 128 };

typedef struct {
    WEFT_LIST(record) records;
    weft_box hull;
    bool has_followed;
} page;

typedef WEFT_LIST(page) pages;

typedef struct {
    int buffer;
    pages reads, writes;
} history;

typedef struct {
    weft_arena *arena;
    weft_edges *edges;
    int *edge_from;      /* by earlier node: where its edge may be in the current node's list */
    history **histories; /* hashed by buffer, since a loop may use few of many */
    int slots;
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

static void add_edge(const finder *find, const record *earlier, const record *now)
{
    weft_edges *edges = &find->edges[now->position];
    const weft_nearness nearness = weft_touch_nearness(&earlier->touch, &now->touch);
    const weft_edge edge = {earlier->position,
                            now->touch.access->buffer,
                            earlier->touch.access->mode,
                            now->touch.access->mode,
                            nearness,
                            level_axes_of(&earlier->touch, &now->touch, nearness)};
    int *at = &find->edge_from[edge.from];
    if (*at >= edges->count || edges->items[*at].from != edge.from) {
        *at = edges->count;
        WEFT_PUSH(find->arena, *edges, edge);
    } else {
        weft_edge_merge(&edges->items[*at], &edge);
    }
}

static void link_to(const finder *find, const pages *earlier, const record *now)
{
    WEFT_EACH (at, *earlier) {
        page *some = &earlier->items[at];
        if (!boxes_meet(&some->hull, &now->touch.region))
            continue;
        WEFT_EACH (n, some->records) {
            record *other = &some->records.items[n];
            if (!boxes_meet(&other->touch.region, &now->touch.region))
                continue;
            add_edge(find, other, now);
            other->is_followed = some->has_followed = true;
        }
    }
}

static bool is_same_footprint(const weft_footprint *a, const weft_footprint *b)
{
    return a->follows == b->follows && a->runs.count == b->runs.count &&
           (!a->runs.count ||
            memcmp(a->runs.items, b->runs.items, (size_t)a->runs.count * sizeof a->runs.items[0]) == 0);
}

/* Whether any other touch has the same edge from both. */
static bool are_alike(const weft_touch *a, const weft_touch *b)
{
    if (memcmp(&a->access->region, &b->access->region, sizeof(weft_box)) != 0 ||
        memcmp(&a->node->box, &b->node->box, sizeof(weft_box)) != 0 || a->access->mode != b->access->mode ||
        a->access->items.owner || b->access->items.owner || a->node->kind != b->node->kind ||
        a->node->rank != b->node->rank || a->node->reduction != b->node->reduction ||
        weft_node_has_views(a->node) != weft_node_has_views(b->node))
        return false;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (!is_same_footprint(&a->access->axes[axis], &b->access->axes[axis]))
            return false;
    return true;
}

/* Whatever conflicts with the earlier touch then conflicts with the later one, which comes after it: a write
 * that covers it, or its like, if a write between the two or in the later node met it. */
static bool stands_for(const record *now, bool fills_region, const record *earlier)
{
    if (!earlier->is_followed)
        return false;
    return (fills_region && weft_box_contains(&now->touch.region, &earlier->touch.region) &&
            weft_box_contains(&now->touch.access->region, &earlier->touch.access->region)) ||
           are_alike(&now->touch, &earlier->touch);
}

static void forget_implied(pages *earlier, const record *now, bool fills_region)
{
    int kept_pages = 0;
    WEFT_EACH (at, *earlier) {
        page *some = &earlier->items[at];
        if (some->has_followed && boxes_meet(&some->hull, &now->touch.region)) {
            int kept = 0;
            WEFT_EACH (n, some->records)
                if (!stands_for(now, fills_region, &some->records.items[n]))
                    some->records.items[kept++] = some->records.items[n];
            some->records.count = kept;
        }
        if (!some->records.count && at + 1 < earlier->count)
            continue;
        if (kept_pages < at)
            earlier->items[kept_pages] = *some;
        kept_pages++;
    }
    earlier->count = kept_pages;
}

static void remember(weft_arena *arena, pages *earlier, const record *now)
{
    if (!earlier->count || earlier->items[earlier->count - 1].records.count == PAGE_RECORDS)
        WEFT_PUSH(arena, *earlier, (page){0});
    page *last = &earlier->items[earlier->count - 1];
    last->hull = last->records.count ? weft_box_hull(&last->hull, &now->touch.region) : now->touch.region;
    WEFT_PUSH(arena, last->records, *now);
}

static history *history_of(const finder *find, int buffer)
{
    int slot = buffer % find->slots;
    while (find->histories[slot] && find->histories[slot]->buffer != buffer)
        slot = (slot + 1) % find->slots;
    if (!find->histories[slot])
        find->histories[slot] =
            weft_arena_copy(find->arena, &(history){.buffer = buffer}, 1, sizeof(history));
    return find->histories[slot];
}

static void link_touch(const finder *find, const history *past, const record *now)
{
    link_to(find, &past->writes, now);
    if (now->touch.access->mode & WEFT_WRITE)
        link_to(find, &past->reads, now);
}

static void note_touch(const finder *find, history *past, const record *now, int rank)
{
    const weft_node *node = now->touch.node;
    const bool writes = now->touch.access->mode & WEFT_WRITE;
    const bool fills_region =
        writes && (node->kind != WEFT_NODE_GRID || weft_access_fills_region(node, now->touch.access, rank));
    forget_implied(&past->reads, now, fills_region);
    if (writes)
        forget_implied(&past->writes, now, fills_region);
    remember(find->arena, writes ? &past->writes : &past->reads, now);
}

weft_edges *weft_find_edges(weft_arena *arena, const weft_nodes *nodes, const int *ranks, int buffer_count,
                            bool in_vectors)
{
    int slots = 1;
    WEFT_EACH (position, *nodes)
        slots = WEFT_MIN(slots + 2 * nodes->items[position]->accesses.count, buffer_count + 1);
    const finder find = {arena, WEFT_NEW(arena, weft_edges, nodes->count), WEFT_NEW(arena, int, nodes->count),
                         WEFT_NEW(arena, history *, slots), slots};
    WEFT_EACH (position, *nodes) {
        const weft_node *node = nodes->items[position];
        for (int round = 0; round < 2; round++)
            WEFT_EACH (n, node->accesses) {
                const weft_access *access = &node->accesses.items[n];
                const int rank = ranks[access->buffer];
                if (!access->mode)
                    continue;
                const record now = {weft_touch_of(node, access, rank, in_vectors), position, false};
                if (round == 0)
                    link_touch(&find, history_of(&find, access->buffer), &now);
                else
                    note_touch(&find, history_of(&find, access->buffer), &now, rank);
            }
    }
    return find.edges;
}
