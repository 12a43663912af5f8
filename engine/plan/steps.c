/* Gathers groups into kernels, and kernels and the nodes that fuse with nothing into steps. */
#include <math.h>
#include <string.h>

#include "plan/blocks.h"
#include "plan/lines.h"
#include "plan/tiles.h"
#include "plan/walks.h"

enum { LIGHT_BYTES = 64 << 10, MAX_VIEW_GROUP = 64, MAX_GROUP_VIEW_CELLS = 1 << 17 };
enum { MAX_KERNEL_GROUPS = 400, MAX_KERNEL_WEIGHT = 40000, WINDOW = 16, SAMPLED_PASSES = 4096 };

/* The units of one step. */
typedef struct {
    weft_ints units;
    weft_ints arguments;
    int weight;
    bool is_light;     /* each group costs less than a launch */
    bool is_entangled; /* a group needs other rows of an earlier one, so one core must run them all */
    const weft_cluster *cluster; /* if it runs block by block */
} batch;

typedef struct {
    weft_plan *plan;
    const weft_units *units;
    int *batch_of; /* by unit; -1 until it has one */
    struct {
        batch *items; /* with room for one a unit */
        int count;
    } batches;
    int loop_depth;
} builder;

static bool is_argument(const weft_plan *plan, int buffer)
{
    return !plan->buffers.items[buffer].is_pooled && !plan->buffers.items[buffer].in_registers;
}

/* Groups in one kernel cannot share storage, so a light one must be small in memory too. */
static bool is_light(const weft_plan *plan, const weft_group *group)
{
    const bool is_small = group->seconds < WEFT_LAUNCH_SECONDS && group->bytes <= LIGHT_BYTES;
    return plan->options.shape == WEFT_SHAPE_CPU &&
           (group->is_serial || !group->rank || (is_small && !plan->options.tuning.pieces));
}

static void add_to_batch(builder *build, int index, int unit)
{
    weft_plan *plan = build->plan;
    if (index == build->batches.count)
        build->batches.items[build->batches.count++].is_light = true;
    batch *into = &build->batches.items[index];
    const weft_unit *added = &build->units->items[unit];
    WEFT_PUSH(&plan->arena, into->units, unit);
    build->batch_of[unit] = index;
    if (!added->group)
        return;
    into->weight += added->group->weight;
    into->is_light &= is_light(plan, added->group);
    WEFT_EACH (n, added->edges)
        into->is_entangled |= build->batch_of[added->edges.items[n].from] == index &&
                              added->edges.items[n].nearness == WEFT_APART;
    WEFT_EACH (n, added->group->buffers)
        if (is_argument(plan, added->group->buffers.items[n]))
            weft_ints_add(&plan->arena, &into->arguments, added->group->buffers.items[n]);
}

static bool may_share_launch(const builder *build, int index, const weft_unit *unit)
{
    const weft_plan *plan = build->plan;
    const batch *into = &build->batches.items[index];
    const weft_unit *first = &build->units->items[into->units.items[0]];
    if (plan->options.no_fuse || !unit->group || !first->group || into->cluster ||
        weft_node_has_views(first->node) || weft_node_has_views(unit->node) ||
        strcmp(first->node->when_key, unit->node->when_key) != 0)
        return false;
    bool is_entangled = into->is_entangled;
    WEFT_EACH (n, unit->edges) {
        if (build->batch_of[unit->edges.items[n].from] != index)
            continue;
        if (plan->options.shape == WEFT_SHAPE_GPU)
            return false;
        is_entangled |= unit->edges.items[n].nearness == WEFT_APART;
    }
    int arguments = into->arguments.count;
    WEFT_EACH (n, unit->group->buffers)
        arguments += is_argument(plan, unit->group->buffers.items[n]) &&
                     weft_ints_find(&into->arguments, unit->group->buffers.items[n]) < 0;
    return (!is_entangled || (into->is_light && is_light(plan, unit->group))) &&
           arguments <= weft_argument_limit(plan) && into->units.count < MAX_KERNEL_GROUPS &&
           into->weight + unit->group->weight <= MAX_KERNEL_WEIGHT;
}

/* Puts the unit in the earliest batch, from `floor` on, that it may join. */
static void place_unit(builder *build, int unit, int floor)
{
    const weft_unit *placed = &build->units->items[unit];
    int index = floor;
    WEFT_EACH (n, placed->edges)
        index = WEFT_MAX(index, build->batch_of[placed->edges.items[n].from]);
    while (index < build->batches.count && !may_share_launch(build, index, placed))
        index = WEFT_MAX(index + 1, build->batches.count - WINDOW);
    add_to_batch(build, index, unit);
}

/* Nothing passes a line, an item or a block, so buffers are in memory for no longer than the graph has them.
 */
static void place_units(builder *build)
{
    weft_plan *plan = build->plan;
    int floor = 0;
    if (plan->options.shape == WEFT_SHAPE_GPU) {
        WEFT_EACH (n, *build->units) {
            place_unit(build, n, floor);
            floor = weft_node_has_views(build->units->items[n].node) ? build->batches.count : floor;
        }
        return;
    }
    const weft_clusters clusters = weft_find_clusters(plan, build->units);
    for (const weft_cluster *cluster = clusters.items; cluster < clusters.items + clusters.count; cluster++) {
        if (cluster->axis < 0) {
            place_unit(build, cluster->units.items[0], floor);
            continue;
        }
        const int own = build->batches.count;
        WEFT_EACH (n, cluster->units)
            add_to_batch(build, own, cluster->units.items[n]);
        build->batches.items[own].cluster = cluster;
        floor = own + 1;
    }
}

static builder builder_for(weft_plan *plan, const weft_units *units, int loop_depth)
{
    builder build = {plan,
                     units,
                     WEFT_NEW(&plan->arena, int, units->count),
                     {WEFT_NEW(&plan->arena, batch, units->count), 0},
                     .loop_depth = loop_depth};
    WEFT_EACH (n, *units)
        build.batch_of[n] = -1;
    return build;
}

static weft_kernel *kernel_of(const builder *build, const batch *from)
{
    weft_plan *plan = build->plan;
    weft_kernel *kernel = WEFT_NEW(&plan->arena, weft_kernel, 1);
    const weft_node *heaviest = NULL;
    int nodes = 0;
    WEFT_EACH (n, from->units) {
        weft_group *group = build->units->items[from->units.items[n]].group;
        WEFT_PUSH(&plan->arena, kernel->groups, group);
        kernel->seconds += group->seconds;
        kernel->bytes += group->bytes;
        nodes += group->nodes.count;
        WEFT_EACH (at, group->nodes)
            if (!heaviest || group->nodes.items[at]->cells > 1.5 * heaviest->cells)
                heaviest = group->nodes.items[at];
    }
    kernel->name = heaviest ? heaviest->name : "";
    if (nodes > 1)
        kernel->name = weft_arena_format(&plan->arena, "%s +%d", kernel->name, nodes - 1);
    kernel->arguments = from->arguments;
    kernel->loop_depth = build->loop_depth;
    kernel->tiling.depth = 1;
    kernel->group_size = plan->group_size;
    return kernel;
}

/* A body may keep a few copies of its views in private arrays, and on a CPU a work-group's lie on one stack.
 */
static size_t group_size_for(const weft_plan *plan, const weft_node *node)
{
    size_t size = plan->group_size;
    while (
        weft_node_has_views(node) && size > 1 &&
        (size > MAX_VIEW_GROUP || (double)size * weft_cells_in_own_views(plan, node) > MAX_GROUP_VIEW_CELLS))
        size /= 2;
    return size;
}

static void schedule_launch(const builder *build, weft_kernel *kernel, const batch *from)
{
    weft_plan *plan = build->plan;
    kernel->is_divisible = from->cluster || !from->is_entangled;
    if (from->cluster) {
        weft_schedule_blocks(plan, kernel, build->units, from->cluster);
    } else if (plan->options.shape == WEFT_SHAPE_GPU) {
        kernel->group_size = group_size_for(plan, kernel->groups.items[0]->nodes.items[0]);
        const int64_t size = (int64_t)kernel->group_size;
        WEFT_EACH (n, kernel->groups) {
            weft_group *group = kernel->groups.items[n];
            const weft_node *first = group->nodes.items[0];
            const double cells = first->list        ? first->list->cells
                                 : first->box_moves ? first->cells
                                                    : weft_box_cells(&group->box);
            group->items = group->items ? group->items : (int64_t)fmin(cells, 1 << 30);
            kernel->global_size += (group->items + size - 1) / size * size;
        }
        WEFT_PUSH(&plan->arena, kernel->phases, (weft_phase){0, 1});
    } else if (from->is_entangled ||
               (kernel->seconds < WEFT_LAUNCH_SECONDS && !plan->options.tuning.pieces)) {
        weft_schedule_serial(plan, kernel);
    } else {
        weft_schedule_rows(plan, kernel);
    }
}

static weft_block *make_block(weft_plan *plan, const weft_units *units, const weft_node *loop,
                              int loop_depth);

static void describe_step(const builder *build, const batch *from, int own, weft_step *step, int *seen)
{
    weft_plan *plan = build->plan;
    WEFT_EACH (at, from->units) {
        const weft_unit *unit = &build->units->items[from->units.items[at]];
        WEFT_EACH (n, unit->edges) {
            const int earlier = build->batch_of[unit->edges.items[n].from];
            if (earlier != own && seen[earlier] != own + 1)
                WEFT_PUSH(&plan->arena, step->after, earlier);
            seen[earlier] = own + 1;
        }
        const int count = unit->group ? unit->group->buffers.count : unit->node->accesses.count;
        for (int n = 0; n < count; n++) {
            const int buffer =
                unit->group ? unit->group->buffers.items[n] : unit->node->accesses.items[n].buffer;
            if (!plan->buffers.items[buffer].in_registers)
                WEFT_PUSH(&plan->arena, step->buffers, buffer);
        }
    }
}

static weft_step step_of(const builder *build, const batch *from, weft_kernel *tiled)
{
    weft_plan *plan = build->plan;
    const weft_unit *first = &build->units->items[from->units.items[0]];
    weft_step step = {.node = first->node, .timer = -1};
    if (first->group) {
        step.kernel = tiled ? tiled : kernel_of(build, from);
        if (!tiled)
            schedule_launch(build, step.kernel, from);
        /* A condition on data, or one of several, is tested inside the kernel. */
        step.node = !tiled && first->node->when && !first->node->when->reads ? first->node : NULL;
        step.seconds = step.kernel->seconds / plan->device.compute_units + (tiled ? 0 : WEFT_LAUNCH_SECONDS);
        WEFT_PUSH(&plan->arena, plan->kernels, step.kernel);
    } else if (first->body) {
        step.body = make_block(plan, first->body, first->node, build->loop_depth + 1);
        step.seconds = step.body->seconds * first->node->passes;
    } else if (first->node->walk) {
        step.walk = weft_plan_walk(plan, first->node);
        step.seconds = step.walk->drain ? WEFT_DRAIN_SECONDS : WEFT_WALK_SECONDS;
    } else {
        step.seconds = WEFT_LAUNCH_SECONDS + first->node->cells * 1e-9;
    }
    if (step.kernel || first->node->kernel || (step.walk && weft_walk_has_kernel(step.walk))) {
        step.timer = plan->timers.count;
        WEFT_PUSH(&plan->arena, plan->timers, step.kernel ? step.kernel->name : first->node->name);
    }
    return step;
}

/* The share of passes in which a condition on loop indices holds, and whether those come in runs. */
static double share_of_passes(const weft_node *node, const weft_node *loop, int loop_depth, bool *in_runs)
{
    const int64_t passes = (int64_t)fmin(fmax(loop->count->range.hi, 1), SAMPLED_PASSES);
    int64_t held = 0, adjacent = 0;
    weft_point at = {0};
    *in_runs = true;
    if (!node->when || node->when->reads)
        return 1;
    for (bool before = false; at.loops[loop_depth - 1] < passes; at.loops[loop_depth - 1]++) {
        const bool holds = weft_expr_value(node->when, &at).real != 0;
        held += holds;
        adjacent += holds && before;
        before = holds;
    }
    *in_runs = 2 * adjacent > held;
    return (double)held / (double)passes;
}

enum { LEADING, INSIDE, TRAILING };

/* Units that run in few passes go before or after the tiled kernel where dependencies allow, and a block ends
 * at those passes. */
static int *find_sides(weft_plan *plan, const weft_units *units, const weft_node *loop, int loop_depth)
{
    int *sides = WEFT_NEW(&plan->arena, int, units->count);
    bool *is_rare = WEFT_NEW(&plan->arena, bool, units->count),
         *is_awaited = WEFT_NEW(&plan->arena, bool, units->count);
    for (int at = units->count - 1; at >= 0; at--) {
        const weft_unit *unit = &units->items[at];
        bool in_runs;
        is_rare[at] = share_of_passes(unit->node, loop, loop_depth, &in_runs) <= 0.5 &&
                      (!unit->group || !in_runs) && loop->stop_flag < 0;
        sides[at] = is_rare[at] && !is_awaited[at] ? TRAILING : INSIDE;
        for (int n = 0; n < unit->edges.count && sides[at] == INSIDE; n++)
            is_awaited[unit->edges.items[n].from] = true;
    }
    WEFT_EACH (at, *units) {
        bool leads = is_rare[at] && sides[at] == INSIDE;
        WEFT_EACH (n, units->items[at].edges)
            leads &= sides[units->items[at].edges.items[n].from] == LEADING;
        sides[at] = leads ? LEADING : sides[at];
    }
    return sides;
}

/* Returns NULL, having batched the units with one batch for the tiled kernel, or else why it cannot. */
static const char *batch_for_tiling(builder *build, const weft_node *loop, int *tiled)
{
    weft_plan *plan = build->plan;
    if (plan->options.no_fuse)
        return "fusion is turned off";
    if (plan->options.shape == WEFT_SHAPE_GPU)
        return "the GPU shape runs pass by pass";
    if (plan->options.tuning.depth == 1 || loop->count->range.hi < 2)
        return plan->options.tuning.depth == 1 ? "the tuning asks for a depth of 1" : "it has one pass";
    const int *sides = find_sides(plan, build->units, loop, build->loop_depth);
    for (int side = LEADING; side <= TRAILING; side++) {
        const int floor = build->batches.count;
        *tiled = side == INSIDE ? floor : *tiled;
        WEFT_EACH (n, *build->units) {
            const weft_unit *unit = &build->units->items[n];
            if ((sides[n] == INSIDE && !unit->group) || weft_node_has_views(unit->node))
                return weft_arena_format(&plan->arena, "\"%s\" (%s) lies inside each pass", unit->node->name,
                                         unit->node->stage);
            if (sides[n] == side && side == INSIDE)
                add_to_batch(build, floor, n);
            else if (sides[n] == side)
                place_unit(build, n, floor);
        }
        if (side == INSIDE && build->batches.count == floor)
            return "no node runs in most passes";
    }
    batch *core = &build->batches.items[*tiled];
    WEFT_EACH (n, loop->swaps)
        weft_ints_add(&plan->arena, &core->arguments, loop->swaps.items[n]);
    if (core->arguments.count > weft_argument_limit(plan))
        return "a pass needs more buffers than a kernel takes as arguments";
    return core->units.count > MAX_KERNEL_GROUPS || core->weight > MAX_KERNEL_WEIGHT
               ? "a pass is too much code for one kernel"
               : NULL;
}

static weft_kernel *try_tiling(builder *build, const weft_node *loop, weft_block *block)
{
    builder tiling = builder_for(build->plan, build->units, build->loop_depth);
    int tiled = -1;
    const char *why = batch_for_tiling(&tiling, loop, &tiled);
    if (why) {
        block->tiling = weft_arena_format(&build->plan->arena, "not tiled: %s", why);
        return NULL;
    }
    weft_kernel *kernel = kernel_of(&tiling, &tiling.batches.items[tiled]);
    const int launches = build->batches.count - (tiling.batches.count - 1) + 3 * (loop->stop_flag >= 0);
    kernel->loop = loop;
    if (!weft_tile_loop(build->plan, kernel, WEFT_MAX(launches, 1), &block->tiling))
        return NULL;
    *build = tiling;
    block->tiled_step = tiled;
    return kernel;
}

static weft_block *make_block(weft_plan *plan, const weft_units *units, const weft_node *loop, int loop_depth)
{
    weft_block *block = WEFT_NEW(&plan->arena, weft_block, 1);
    builder build = builder_for(plan, units, loop_depth);
    block->tiled_step = -1;
    place_units(&build);
    weft_kernel *tiled = loop ? try_tiling(&build, loop, block) : NULL;
    int *seen = WEFT_NEW(&plan->arena, int, build.batches.count);
    WEFT_EACH (n, build.batches) {
        weft_step step = step_of(&build, &build.batches.items[n], n == block->tiled_step ? tiled : NULL);
        bool in_runs;
        describe_step(&build, &build.batches.items[n], n, &step, seen);
        step.share = loop && step.node ? share_of_passes(step.node, loop, loop_depth, &in_runs) : 1;
        block->seconds += step.seconds * step.share;
        WEFT_PUSH(&plan->arena, block->steps, step);
    }
    return block;
}

void weft_make_steps(weft_plan *plan, const weft_units *root)
{
    WEFT_PUSH(&plan->arena, plan->item_starts, 0);
    plan->root = make_block(plan, root, NULL, 0);
}
