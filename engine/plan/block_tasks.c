/* Writes the tasks of a kernel that runs block by block. Inside a block along axis 0, groups that are also
 * level along axis 1 take turns on strips of a few rows. */
#include "plan/blocks.h"

#include <math.h>

#include "plan/shares.h"
#include "plan/tiles.h"

/* Many lists for each core even out items of unequal cost. */
enum { LISTS_FOR_A_CORE = 64, FEWEST_BLOCKS_FOR_A_CORE = 8 };

static const double max_tasks = 1e6;

/* Counts from the kernel's end. Groups with the same odd number share their strips. */
static int *find_turns(weft_plan *plan, const weft_units *units, const weft_cluster *cluster)
{
    int *turns = WEFT_NEW(&plan->arena, int, cluster->units.count);
    for (int at = cluster->units.count - 1; at >= 0; at--) {
        const weft_unit *unit = &units->items[cluster->units.items[at]];
        const bool has_strips = cluster->axis == 0 && weft_group_is_cut_along(unit->group, 1);
        turns[at] += turns[at] % 2 != has_strips;
        WEFT_EACH (n, unit->edges) {
            const weft_edge *edge = &unit->edges.items[n];
            const int from = weft_ints_find(&cluster->units, edge->from);
            if (from >= 0)
                turns[from] = WEFT_MAX(turns[from], turns[at] + (has_strips && !(edge->level_axes & 2)));
        }
    }
    return turns;
}

static void sort_by_turns(weft_kernel *kernel, int *turns)
{
    for (int n = 1; n < kernel->groups.count; n++) {
        weft_group *group = kernel->groups.items[n];
        const int turn = turns[n];
        int at = n;
        for (; at > 0 && turns[at - 1] < turn; at--) {
            kernel->groups.items[at] = kernel->groups.items[at - 1];
            turns[at] = turns[at - 1];
        }
        kernel->groups.items[at] = group;
        turns[at] = turn;
    }
}

/* What some neighbouring groups need along an axis. */
typedef struct {
    int64_t lo, hi, grain;
    double bytes;
} extent;

static extent extent_of(const weft_kernel *kernel, int first, int end, int axis)
{
    extent all = {INT64_MAX, INT64_MIN, 1, 1};
    for (int n = first; n < end; n++) {
        const weft_group *group = kernel->groups.items[n];
        const weft_node *node = group->nodes.items[0];
        int64_t lo, hi;
        weft_group_span(group, axis, &lo, &hi);
        all.lo = WEFT_MIN(all.lo, lo);
        all.hi = WEFT_MAX(all.hi, hi);
        all.bytes += group->bytes;
        if (weft_node_has_views(node) && node->body->lane_axis == axis)
            all.grain = WEFT_MAX(all.grain, group->lanes);
    }
    return all;
}

static int64_t in_grains(const extent *along, double positions)
{
    return (int64_t)fmax(fmin(positions, (double)(along->hi - along->lo)) / (double)along->grain, 1) *
           along->grain;
}

static int end_of_turn(const weft_kernel *kernel, int first)
{
    int end = first + 1;
    while (end < kernel->groups.count && kernel->groups.items[end]->turn == kernel->groups.items[first]->turn)
        end++;
    return end;
}

static void size_blocks(const weft_plan *plan, weft_kernel *kernel)
{
    const int count = kernel->groups.count;
    const extent along = extent_of(kernel, 0, count, kernel->block_axis);
    const double positions = (double)(along.hi - along.lo), cache = (double)plan->device.core_cache_bytes;
    const double cached = count > 1 ? positions * cache / 2 / along.bytes : INFINITY;
    const double shared = positions / plan->device.compute_units / weft_ranks_for(plan, kernel->seconds) /
                          (count > 1 ? FEWEST_BLOCKS_FOR_A_CORE : LISTS_FOR_A_CORE);
    kernel->block = in_grains(&along, fmax(fmin(cached, shared), positions * count / max_tasks));
    const double blocks = fmax(positions / (double)kernel->block, 1);
    for (int first = 0, end; first < count; first = end) {
        end = end_of_turn(kernel, first);
        const extent across = extent_of(kernel, first, end, 1);
        const double rows = (double)(across.hi - across.lo),
                     fitting = rows * blocks * cache / 4 / across.bytes;
        const bool has_strips = kernel->groups.items[first]->turn % 2 && end - first > 1 && fitting < rows;
        for (int n = first; n < end && has_strips; n++)
            kernel->groups.items[n]->strip =
                in_grains(&across, fmax(fitting, rows * blocks * count / max_tasks));
    }
}

static void add_task(weft_plan *plan, const weft_kernel *kernel, int number, int64_t block, int64_t strip)
{
    const weft_group *group = kernel->groups.items[number];
    int64_t lo[WEFT_TILE_AXES], hi[WEFT_TILE_AXES];
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        const bool is_blocks = axis == kernel->block_axis;
        const int64_t start = is_blocks ? block : strip, size = is_blocks ? kernel->block : group->strip;
        weft_group_span(group, axis, &lo[axis], &hi[axis]);
        lo[axis] = size ? WEFT_MAX(lo[axis], start) : lo[axis];
        hi[axis] = size ? WEFT_MIN(hi[axis], start + size) : hi[axis];
    }
    if (lo[0] < hi[0] && lo[1] < hi[1])
        WEFT_PUSH(&plan->arena, plan->tasks,
                  (weft_task){number, 0, (int32_t)lo[0], (int32_t)hi[0], (int32_t)lo[1], (int32_t)hi[1]});
}

static void add_block(weft_plan *plan, const weft_kernel *kernel, int64_t block)
{
    for (int first = 0, end; first < kernel->groups.count; first = end) {
        end = end_of_turn(kernel, first);
        const extent across = extent_of(kernel, first, end, 1);
        const int64_t rows = kernel->groups.items[first]->strip;
        for (int64_t strip = rows ? weft_round_down(across.lo, rows) : across.lo; strip < across.hi;
             strip = rows ? strip + rows : across.hi)
            for (int n = first; n < end; n++)
                add_task(plan, kernel, n, block, strip);
    }
}

static void add_ticket_counter(weft_plan *plan, weft_kernel *kernel)
{
    kernel->tickets = weft_add_buffer(plan, kernel->groups.items[0]->nodes.items[0], "tickets",
                                      (weft_array){.type = WEFT_I32});
    weft_placed *placed = &plan->buffers.items[kernel->tickets];
    placed->is_used = placed->is_pooled = true;
    weft_set_strides(plan, placed, &placed->buffer.form);
}

void weft_schedule_blocks(weft_plan *plan, weft_kernel *kernel, const weft_units *units,
                          const weft_cluster *cluster)
{
    int *turns = find_turns(plan, units, cluster);
    sort_by_turns(kernel, turns);
    WEFT_EACH (n, kernel->groups)
        kernel->groups.items[n]->turn = turns[n];
    kernel->block_axis = cluster->axis;
    size_blocks(plan, kernel);
    add_ticket_counter(plan, kernel);

    const extent along = extent_of(kernel, 0, kernel->groups.count, kernel->block_axis);
    const int64_t first = weft_round_down(along.lo, kernel->block);
    const int64_t blocks = (along.hi - first + kernel->block - 1) / kernel->block;
    const int workers = plan->options.tuning.pieces             ? plan->options.tuning.pieces
                        : kernel->seconds < WEFT_LAUNCH_SECONDS ? 1
                                                                : plan->device.compute_units;
    const int lists = (int)WEFT_MIN(blocks, (int64_t)workers * LISTS_FOR_A_CORE);
    WEFT_PUSH(&plan->arena, kernel->phases, (weft_phase){plan->item_starts.count - 1, lists});
    const int ranks = weft_ranks_for(plan, kernel->seconds);
    kernel->global_size = WEFT_MIN(workers, (blocks + ranks - 1) / ranks);
    for (int list = 0; list < lists; list++) {
        for (int64_t block = blocks * list / lists; block < blocks * (list + 1) / lists; block++)
            add_block(plan, kernel, first + block * kernel->block);
        WEFT_PUSH(&plan->arena, plan->item_starts, plan->tasks.count);
    }
}
