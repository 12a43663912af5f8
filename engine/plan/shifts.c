/* Turns the dependencies between a loop's groups, within a pass and across passes, into shifts. Footprints
 * are all that it knows, so borders, sources and probes are just groups with small boxes. */
#include <stdlib.h>

#include "plan/tiles.h"

enum { MAX_PAIRS = 20000000 };

typedef struct {
    weft_touch touch;
    int group;
} group_touch;

typedef WEFT_LIST(group_touch) group_touches;

/* Group `to` depends on group `from` of `lag` passes earlier. */
typedef struct {
    int from, to, lag;
    weft_distance straight[WEFT_TILE_AXES], ring[WEFT_TILE_AXES];
} dependency;

typedef struct {
    weft_plan *plan;
    weft_kernel *kernel;
    weft_shifts *shifts;
    weft_ints buffers;
    WEFT_LIST(group_touches) touches; /* by place in `buffers` */
    WEFT_LIST(dependency) dependencies;
    int *position; /* by lag, to and from: the dependency's, counted from 1 */
    int64_t furthest;
    const weft_touch *reaching[2];
} analysis;

/* False if there are too many pairs to compare. */
static bool collect_touches(analysis *work)
{
    weft_plan *plan = work->plan;
    double pairs = 0;
    WEFT_EACH (group, work->kernel->groups)
        WEFT_EACH (at, work->kernel->groups.items[group]->nodes) {
            const weft_node *node = work->kernel->groups.items[group]->nodes.items[at];
            WEFT_EACH (n, node->accesses) {
                const weft_access *access = &node->accesses.items[n];
                const weft_placed *placed = &plan->buffers.items[access->buffer];
                if (!access->mode || placed->in_registers)
                    continue;
                const int place = weft_ints_add(&plan->arena, &work->buffers, access->buffer);
                if (place == work->touches.count)
                    WEFT_PUSH(&plan->arena, work->touches, (group_touches){0});
                group_touches *list = &work->touches.items[place];
                WEFT_PUSH(&plan->arena, *list,
                          (group_touch){weft_touch_of(node, access, placed->buffer.form.rank, true), group});
                pairs += 2.0 * list->count;
            }
        }
    return pairs < MAX_PAIRS;
}

static bool is_partials(const group_touches *touches)
{
    WEFT_EACH (n, *touches)
        if (touches->items[n].touch.access->is_partial)
            return true;
    return false;
}

/* A group of scalars or a fold can wait if it shares nothing with the tiles but partial results, of which
 * each pass gets a copy. */
static void defer_groups(const analysis *work)
{
    weft_group **groups = work->kernel->groups.items;
    WEFT_EACH (n, work->kernel->groups)
        groups[n]->is_deferred = groups[n]->is_serial || groups[n]->rank == 0;
    for (bool changed = true; changed;) {
        changed = false;
        WEFT_EACH (at, work->buffers) {
            const group_touches *list = &work->touches.items[at];
            for (int m = 0; m < list->count && !is_partials(list); m++)
                for (int n = 0; n < list->count && groups[list->items[m].group]->is_deferred; n++)
                    if (!groups[list->items[n].group]->is_deferred &&
                        weft_touches_conflict(&list->items[m].touch, &list->items[n].touch)) {
                        groups[list->items[m].group]->is_deferred = false;
                        changed = true;
                    }
        }
    }
}

/* In the positions by which tasks are cut: a group's rows lie where they begin, and at 0 on an axis it lacks.
 */
static weft_distance distance_along(const analysis *work, const group_touch *earlier,
                                    const group_touch *later, int axis, int64_t period)
{
    const group_touch *sides[] = {earlier, later};
    weft_node flattened[2];
    weft_access blind[2];
    weft_touch touches[2];
    int64_t slack[2];
    for (int side = 0; side < 2; side++) {
        const weft_group *group = work->kernel->groups.items[sides[side]->group];
        touches[side] = sides[side]->touch;
        slack[side] = axis == 0 ? group->grain - 1 : 0;
        if (axis == 1 && group->rank == 2) {
            flattened[side] = *touches[side].node;
            flattened[side].box.lo[1] = 0;
            flattened[side].box.hi[1] = 1;
            blind[side] = *touches[side].access;
            blind[side].items.owner = NULL;
            for (int along = 0; along < WEFT_MAX_RANK; along++)
                blind[side].axes[along].follows = -1;
            touches[side] = (weft_touch){&flattened[side], &blind[side], touches[side].region};
        }
    }
    const weft_distance cells = weft_touch_distance(&touches[0], &touches[1], axis, period);
    if (cells.least > cells.greatest || (slack[0] == slack[1] && !cells.least && !cells.greatest && !period))
        return cells;
    if (period && slack[0] && slack[0] == slack[1]) {
        const weft_distance straight = weft_touch_distance(&touches[0], &touches[1], axis, 0);
        if (!straight.least && !straight.greatest)
            return straight;
    }
    return (weft_distance){cells.least - slack[0], cells.greatest + slack[1]};
}

static void widen(weft_distance *bounds, weft_distance more)
{
    bounds->least = WEFT_MIN(bounds->least, more.least);
    bounds->greatest = WEFT_MAX(bounds->greatest, more.greatest);
}

static void add_dependency(analysis *work, const group_touch *earlier, const group_touch *later, int lag)
{
    const int groups = work->kernel->groups.count;
    dependency found = {earlier->group, later->group, lag, {{0}}, {{0}}};
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        const weft_tile_axis *ring = &work->shifts->ring[axis];
        found.straight[axis] = distance_along(work, earlier, later, axis, 0);
        found.ring[axis] = distance_along(work, earlier, later, axis, ring->hi - ring->lo);
        if (found.straight[axis].least > found.straight[axis].greatest)
            return;
    }
    const int64_t reach = WEFT_MAX(llabs(found.ring[0].least), llabs(found.ring[0].greatest));
    if (reach > work->furthest) {
        work->furthest = reach;
        work->reaching[0] = &earlier->touch;
        work->reaching[1] = &later->touch;
    }
    int *position = &work->position[(lag * groups + found.to) * groups + found.from];
    if (!*position) {
        WEFT_PUSH(&work->plan->arena, work->dependencies, found);
        *position = work->dependencies.count;
    }
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        widen(&work->dependencies.items[*position - 1].straight[axis], found.straight[axis]);
        widen(&work->dependencies.items[*position - 1].ring[axis], found.ring[axis]);
    }
}

static const group_touches *touches_of(const analysis *work, int buffer)
{
    static const group_touches none;
    const int place = weft_ints_find(&work->buffers, buffer);
    return place < 0 ? &none : &work->touches.items[place];
}

/* After a swap, a pass meets under the twin's name what the pass before touched. Longer lags follow from
 * these, because shifts never fall from pass to pass. */
static void find_dependencies(analysis *work, int buffer)
{
    const bool swaps = weft_ints_find(&work->kernel->loop->swaps, buffer) >= 0;
    const group_touches *earlier = touches_of(work, buffer);
    weft_group **groups = work->kernel->groups.items;
    for (int lag = 0; lag <= (swaps ? 2 : 1) && !is_partials(earlier); lag++) {
        const group_touches *later =
            swaps && lag == 1 ? touches_of(work, work->plan->buffers.items[buffer].twin) : earlier;
        WEFT_EACH (m, *earlier)
            WEFT_EACH (n, *later) {
                const group_touch *a = &earlier->items[m], *b = &later->items[n];
                if ((lag || a->group < b->group) && !groups[a->group]->is_deferred &&
                    !groups[b->group]->is_deferred && weft_touches_conflict(&a->touch, &b->touch))
                    add_dependency(work, a, b, lag);
            }
    }
}

static int by_later_group(const void *a, const void *b)
{
    return ((const dependency *)a)->to - ((const dependency *)b)->to;
}

static void solve(const analysis *work, weft_tile_axis *axis, int along, int depth)
{
    const int groups = work->kernel->groups.count;
    axis->ahead = WEFT_NEW(&work->plan->arena, int64_t, depth * groups);
    axis->behind = WEFT_NEW(&work->plan->arena, int64_t, depth * groups);
    for (int pass = 0; pass < depth; pass++) {
        const int row = pass * groups;
        for (int group = 0; pass && group < groups; group++) {
            axis->ahead[row + group] = axis->ahead[row - groups + group];
            axis->behind[row + group] = axis->behind[row - groups + group];
        }
        WEFT_EACH (n, work->dependencies) {
            const dependency *edge = &work->dependencies.items[n];
            const weft_distance distance = axis->is_ring ? edge->ring[along] : edge->straight[along];
            const int from = row - edge->lag * groups + edge->from, to = row + edge->to;
            if (edge->lag > pass)
                continue;
            axis->ahead[to] = WEFT_MAX(axis->ahead[to], axis->ahead[from] + distance.greatest);
            axis->behind[to] = WEFT_MAX(axis->behind[to], axis->behind[from] - distance.least);
        }
    }
}

int64_t weft_spread(const weft_tile_axis *axis, int groups, int depth)
{
    int64_t ahead = 0, behind = 0;
    for (int at = (depth - 1) * groups; axis->ahead && at < depth * groups; at++) {
        ahead = WEFT_MAX(ahead, axis->ahead[at]);
        behind = WEFT_MAX(behind, axis->behind[at]);
    }
    return ahead + behind;
}

const char *weft_find_shifts(weft_plan *plan, weft_kernel *kernel, int depth, weft_shifts *out)
{
    analysis work = {.plan = plan, .kernel = kernel, .shifts = out};
    if (!collect_touches(&work))
        return "its nodes touch the same buffers too often to analyse";
    defer_groups(&work);
    WEFT_EACH (n, kernel->groups) {
        const weft_group *group = kernel->groups.items[n];
        if (group->is_serial && !group->is_deferred)
            return weft_arena_format(&plan->arena, "each pass needs the whole grid's result of \"%s\"",
                                     group->nodes.items[0]->name);
    }
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        out->straight[axis] = out->ring[axis] = weft_tile_axis_of(kernel, axis);
        out->ring[axis].is_ring = true;
    }
    work.position = WEFT_NEW(&plan->arena, int, 3 * kernel->groups.count * kernel->groups.count);
    WEFT_EACH (n, work.buffers)
        find_dependencies(&work, work.buffers.items[n]);
    if (work.dependencies.count)
        qsort(work.dependencies.items, (size_t)work.dependencies.count, sizeof(dependency), by_later_group);
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        solve(&work, &out->straight[axis], axis, depth);
        solve(&work, &out->ring[axis], axis, depth);
    }
    out->furthest = "the grid has too few rows";
    if (work.reaching[0] && work.reaching[1])
        out->furthest = weft_arena_format(
            &plan->arena, "\"%s\" and \"%s\" touch \"%s\" from rows up to %lld apart",
            work.reaching[0]->node->name, work.reaching[1]->node->name,
            plan->buffers.items[work.reaching[0]->access->buffer].buffer.name, (long long)work.furthest);
    return NULL;
}
