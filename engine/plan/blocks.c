/* Finds the groups that are worth running block by block. From the last unit to the first, each sinks into
 * the cluster of its earliest consumer if they are level along one outer axis, so what it writes is used
 * while it is in the cache, and need not exist whole. Footprints are all that this knows. */
#include "plan/blocks.h"

#include <stdlib.h>
#include <string.h>

#include "plan/tiles.h"

enum { MAX_GROUPS = 200, MAX_WEIGHT = 40000, WINDOW = 16 };

typedef struct {
    weft_ints units; /* the last first */
    weft_ints buffers;
    weft_ints inner; /* temporaries that it both writes and reads */
    unsigned axes;   /* along which it may have blocks */
    int weight;
    bool is_light;
    /* A higher pair runs earlier. A light unit takes the rank of its consumer, so that it holds nothing back.
     */
    int rank, place;
} forming;

typedef struct {
    int to;
    unsigned level_axes;
} successor;

typedef WEFT_LIST(successor) successors;

typedef struct {
    weft_plan *plan;
    const weft_units *units;
    successors *successors; /* by unit */
    int *cluster_of;
    forming *clusters;
    int count;
} finder;

static bool has_views(const weft_unit *unit)
{
    return unit->group && weft_node_has_views(unit->node);
}

static unsigned cut_axes(const weft_unit *unit)
{
    unsigned axes = 0;
    for (int axis = 0; axis < WEFT_TILE_AXES && unit->group; axis++)
        axes |= (unsigned)weft_group_is_cut_along(unit->group, axis) << axis;
    return axes;
}

static bool runs_earlier(const forming *a, const forming *b)
{
    return a->rank != b->rank ? a->rank > b->rank : a->place > b->place;
}

static int earliest_consumer(const finder *find, int unit)
{
    int earliest = -1;
    WEFT_EACH (n, find->successors[unit]) {
        const int cluster = find->cluster_of[find->successors[unit].items[n].to];
        if (earliest < 0 || runs_earlier(&find->clusters[cluster], &find->clusters[earliest]))
            earliest = cluster;
    }
    return earliest;
}

/* The axes that the cluster would keep with the unit in it. */
static unsigned shared_axes(const finder *find, int unit, int cluster)
{
    const weft_unit *own = &find->units->items[unit];
    const forming *into = &find->clusters[cluster];
    unsigned axes = into->axes & cut_axes(own);
    WEFT_EACH (n, find->successors[unit])
        if (find->cluster_of[find->successors[unit].items[n].to] == cluster)
            axes &= find->successors[unit].items[n].level_axes;
    if (!axes || strcmp(own->node->when_key, find->units->items[into->units.items[0]].node->when_key) != 0)
        return 0;
    const bool fits = into->buffers.count - into->inner.count + own->group->buffers.count <=
                          weft_argument_limit(find->plan) &&
                      into->units.count < MAX_GROUPS && into->weight + own->group->weight <= MAX_WEIGHT;
    return fits ? axes : 0;
}

static double temporary_bytes(const weft_plan *plan, int buffer)
{
    const weft_placed *placed = &plan->buffers.items[buffer];
    return placed->is_temporary && !placed->in_registers ? (double)placed->bytes : 0;
}

static double bytes_handed_to(const finder *find, const weft_group *group, const weft_ints *buffers)
{
    double bytes = 0;
    WEFT_EACH (n, group->buffers)
        if (group->is_written.items[n] && weft_ints_find(buffers, group->buffers.items[n]) >= 0)
            bytes += temporary_bytes(find->plan, group->buffers.items[n]);
    return bytes;
}

/* A map between two clusters with different axes goes to the side on which it takes or gives more. */
static bool belongs_with_producers(const finder *find, const weft_unit *unit, unsigned axes, double given)
{
    weft_ints producers = {0};
    double taken = 0;
    WEFT_EACH (n, unit->edges) {
        const weft_edge *edge = &unit->edges.items[n];
        const weft_unit *producer = &find->units->items[edge->from];
        const unsigned level = cut_axes(producer) & edge->level_axes;
        if (has_views(producer) && level && !(level & axes) && weft_ints_find(&producers, edge->from) < 0) {
            WEFT_PUSH(&find->plan->arena, producers, edge->from);
            taken += bytes_handed_to(find, producer->group, &unit->group->buffers);
        }
    }
    return taken > given;
}

static bool cluster_has_views(const finder *find, const forming *cluster)
{
    WEFT_EACH (n, cluster->units)
        if (has_views(&find->units->items[cluster->units.items[n]]))
            return true;
    return false;
}

static bool is_worth_joining(const finder *find, int unit, int cluster)
{
    const weft_unit *own = &find->units->items[unit];
    const forming *into = &find->clusters[cluster];
    const unsigned axes = shared_axes(find, unit, cluster);
    if (!axes || has_views(own))
        return axes != 0;
    const double given = bytes_handed_to(find, own->group, &into->buffers);
    if (!cluster_has_views(find, into)) {
        /* Maps that depend on each other within rows share a kernel anyway. */
        bool crosses_rows = into->units.count > 1;
        WEFT_EACH (n, find->successors[unit])
            crosses_rows |= find->cluster_of[find->successors[unit].items[n].to] == cluster &&
                            (cut_axes(own) & ~find->successors[unit].items[n].level_axes);
        if (!crosses_rows || given <= (double)find->plan->device.core_cache_bytes)
            return false;
    }
    return !belongs_with_producers(find, own, axes, given);
}

/* The cluster that runs first so far, light units aside. */
static int front_cluster(const finder *find)
{
    for (int at = find->count - 1; at >= WEFT_MAX(find->count - WINDOW, 0); at--)
        if (!find->clusters[at].is_light)
            return at;
    return -1;
}

static int choose_cluster(const finder *find, int unit, int consumer)
{
    const int front = front_cluster(find);
    if (consumer >= 0 && is_worth_joining(find, unit, consumer))
        return consumer;
    /* Lines that follow each other often share a producer, which can join only one cluster. */
    const bool may_pass = front >= 0 && front != consumer && has_views(&find->units->items[unit]) &&
                          cluster_has_views(find, &find->clusters[front]) &&
                          (consumer < 0 || runs_earlier(&find->clusters[front], &find->clusters[consumer]));
    return may_pass && shared_axes(find, unit, front) ? front : -1;
}

static void sink(finder *find, int unit)
{
    const weft_unit *own = &find->units->items[unit];
    const int consumer = earliest_consumer(find, unit);
    int chosen = find->plan->options.no_fuse ? -1 : choose_cluster(find, unit, consumer);
    if (chosen >= 0) {
        find->clusters[chosen].axes = shared_axes(find, unit, chosen);
    } else {
        const bool is_light = own->group && (own->group->is_serial || !own->group->rank);
        chosen = find->count++;
        find->clusters[chosen] = (forming){.axes = cut_axes(own), .is_light = is_light, .rank = find->count};
        if (is_light) {
            find->clusters[chosen].rank = consumer < 0 ? 0 : find->clusters[consumer].rank;
            find->clusters[chosen].place = find->count;
        }
    }
    forming *into = &find->clusters[chosen];
    find->cluster_of[unit] = chosen;
    WEFT_PUSH(&find->plan->arena, into->units, unit);
    into->weight += own->group ? own->group->weight : 0;
    for (int n = 0; own->group && n < own->group->buffers.count; n++) {
        const int buffer = own->group->buffers.items[n], known = into->buffers.count;
        const weft_placed *placed = &find->plan->buffers.items[buffer];
        if (weft_ints_add(&find->plan->arena, &into->buffers, buffer) < known &&
            own->group->is_written.items[n] && placed->is_temporary && !placed->is_dense && placed->twin < 0)
            weft_ints_add(&find->plan->arena, &into->inner, buffer);
    }
}

static int in_running_order(const void *a, const void *b)
{
    return runs_earlier(b, a) - runs_earlier(a, b);
}

static int as_written(const void *a, const void *b)
{
    return ((const forming *)a)->units.items[0] - ((const forming *)b)->units.items[0];
}

/* Axis 0 has the longer runs of memory, so it is taken unless it is too short to share out. */
static int block_axis_of(const finder *find, const forming *cluster)
{
    const weft_box *box = &find->units->items[cluster->units.items[0]].group->box;
    const int64_t outer = box->hi[0] - box->lo[0], inner = box->hi[1] - box->lo[1];
    const bool is_short = outer < 4L * find->plan->device.compute_units * find->plan->ranks && inner > outer;
    return cluster->axes == 2 || (cluster->axes == 3 && is_short);
}

weft_clusters weft_find_clusters(weft_plan *plan, const weft_units *units)
{
    weft_arena *arena = &plan->arena;
    finder find = {plan,
                   units,
                   WEFT_NEW(arena, successors, units->count),
                   WEFT_NEW(arena, int, units->count),
                   WEFT_NEW(arena, forming, units->count),
                   0};
    WEFT_EACH (to, *units)
        WEFT_EACH (n, units->items[to].edges) {
            const weft_edge *edge = &units->items[to].edges.items[n];
            WEFT_PUSH(arena, find.successors[edge->from], (successor){to, edge->level_axes});
        }
    for (int unit = units->count - 1; unit >= 0; unit--)
        sink(&find, unit);
    qsort(find.clusters, (size_t)find.count, sizeof(forming),
          find.count < units->count ? in_running_order : as_written);
    weft_clusters found = {0};
    for (const forming *cluster = find.clusters; cluster < find.clusters + find.count; cluster++) {
        weft_cluster done = {.axis = -1};
        /* Scratch is small, so what there is no argument for can lie in the pool. */
        for (int n = 0;
             n < WEFT_MIN(cluster->buffers.count - weft_argument_limit(plan), cluster->inner.count); n++)
            plan->buffers.items[cluster->inner.items[n]].is_pooled = true;
        for (int n = cluster->units.count - 1; n >= 0; n--)
            WEFT_PUSH(arena, done.units, cluster->units.items[n]);
        if (done.units.count > 1 || cluster_has_views(&find, cluster))
            done.axis = block_axis_of(&find, cluster);
        WEFT_PUSH(arena, found, done);
    }
    return found;
}
