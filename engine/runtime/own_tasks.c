#include "runtime/own_tasks.h"

#include <stdlib.h>

#include "graph/region.h"
#include "plan/tiles.h"

enum { WIDEST_RIM = 8 };

/* Shorter work does not repay a second launch. */
static const double least_overlap_seconds = 200e-6;

typedef struct {
    const weft_plan *plan;
    weft_own_tasks *own;
    int rank;
    const weft_kernel *kernel;
    weft_phase phase;
} builder;

static int item_count(const weft_own_tasks *own)
{
    return own->item_starts.count - 1;
}

static void end_item(weft_own_tasks *own)
{
    if (own->tasks.count > own->item_starts.items[item_count(own)])
        WEFT_PUSH(&own->arena, own->item_starts, own->tasks.count);
}

static int64_t corner_value(const builder *self, weft_corner_slot slot, int round)
{
    const weft_placed *placed = &self->plan->buffers.items[slot.buffer];
    const weft_window *window = weft_window_in(self->plan, self->kernel, slot.buffer);
    const bool is_frame = window != &placed->home->window;
    const weft_corner *corner =
        &window->corners[is_frame ? self->rank * self->kernel->share->rounds + round : self->rank];
    if (slot.axis >= 0)
        return corner->seam[slot.axis];
    int64_t cell =
        is_frame && round % 2 ? (int64_t)(window->bytes / weft_type_size(placed->buffer.form.type)) : 0;
    for (int axis = 0; axis < placed->buffer.form.rank; axis++)
        cell -= corner->origin[axis] * window->strides[axis];
    return cell;
}

/* Of the work-items from `first` on. */
static weft_launch launch_of(const builder *self, int first, int round)
{
    weft_own_tasks *own = self->own;
    const weft_kernel *kernel = self->kernel;
    const int items = item_count(own) - first;
    weft_launch launch = {first, own->constants.count,
                          (size_t)(kernel->block ? WEFT_MIN(kernel->global_size, items) : items)};
    if (!items)
        return launch;
    for (int n = 0; n < kernel->constant_count; n++)
        WEFT_PUSH(&own->arena, own->constants, self->plan->constants.items[kernel->first_constant + n]);
    WEFT_EACH (n, kernel->share->slots)
        own->constants.items[launch.first_constant + kernel->share->slots.items[n].slot].i64 =
            corner_value(self, kernel->share->slots.items[n], round);
    if (kernel->block)
        own->constants.items[own->constants.count - 1].i64 = items;
    if (self->plan->options.shape == WEFT_SHAPE_GPU) {
        launch.global = 0;
        for (int n = own->item_starts.items[first]; n < own->tasks.count; n++)
            launch.global += ((size_t)own->tasks.items[n].pass + kernel->group_size - 1) /
                             kernel->group_size * kernel->group_size;
    }
    return launch;
}

static void copy_item(const builder *self, int item)
{
    const weft_plan *plan = self->plan;
    for (int n = plan->item_starts.items[item]; n < plan->item_starts.items[item + 1]; n++)
        WEFT_PUSH(&self->own->arena, self->own->tasks, plan->tasks.items[n]);
    end_item(self->own);
}

/* Each block becomes a list of its own, so that a short round has work for every core. */
static void clip_item(const builder *self, int item, const weft_portion *portions)
{
    const weft_plan *plan = self->plan;
    const weft_kernel *kernel = self->kernel;
    int64_t block = INT64_MIN;
    for (int n = plan->item_starts.items[item]; n < plan->item_starts.items[item + 1]; n++) {
        weft_task task = plan->tasks.items[n];
        const weft_rows *rows = &portions[task.group].rows;
        task.lo0 = (int32_t)WEFT_MAX(task.lo0, rows->lo[0]);
        task.hi0 = (int32_t)WEFT_MIN(task.hi0, rows->hi[0]);
        task.lo1 = (int32_t)WEFT_MAX(task.lo1, rows->lo[1]);
        task.hi1 = (int32_t)WEFT_MIN(task.hi1, rows->hi[1]);
        if (task.lo0 >= task.hi0 || task.lo1 >= task.hi1)
            continue;
        const int64_t own = kernel->block
                                ? weft_floor_divide(kernel->block_axis ? task.lo1 : task.lo0, kernel->block)
                                : block;
        if (own != block)
            end_item(self->own);
        block = own;
        WEFT_PUSH(&self->own->arena, self->own->tasks, task);
    }
    end_item(self->own);
}

/* A list's blocks are in order, so its ends tell, which spares a look at every task in every round. */
static bool lies_outside(const builder *self, int item, const weft_rows *rows)
{
    const weft_plan *plan = self->plan;
    const int axis = self->kernel->block_axis, first = plan->item_starts.items[item],
              end = plan->item_starts.items[item + 1];
    if (!self->kernel->block || first == end)
        return false;
    const weft_task *earliest = &plan->tasks.items[first], *latest = &plan->tasks.items[end - 1];
    return (axis ? earliest->lo1 : earliest->lo0) - self->kernel->block >= rows->hi[axis] ||
           (axis ? latest->hi1 : latest->hi0) + self->kernel->block <= rows->lo[axis];
}

static void add_rows(const builder *self, weft_rows rows)
{
    const weft_kernel *kernel = self->kernel;
    const int ranks = weft_cuts_ranks(&kernel->share->cuts);
    weft_portion *portions = WEFT_NEW(&self->own->arena, weft_portion, kernel->groups.count);
    WEFT_EACH (n, kernel->groups)
        portions[n] = weft_portion_of(self->plan, kernel->groups.items[n], rows, ranks ? self->rank : 0,
                                      WEFT_MAX(ranks, 1));
    if (self->plan->options.shape == WEFT_SHAPE_CPU) {
        for (int n = 0; n < self->phase.items; n++)
            if (!lies_outside(self, self->phase.first_item + n, &rows))
                clip_item(self, self->phase.first_item + n, portions);
        return;
    }
    WEFT_EACH (n, kernel->groups) {
        const weft_rows *own = &portions[n].rows;
        WEFT_PUSH(&self->own->arena, self->own->tasks,
                  (weft_task){(int32_t)portions[n].first_item, (int32_t)portions[n].items,
                              (int32_t)own->lo[0], (int32_t)own->hi[0], (int32_t)own->lo[1],
                              (int32_t)own->hi[1]});
    }
    end_item(self->own);
}

static weft_launch launch_of_rows(const builder *self, weft_rows rows, int round)
{
    const int first = item_count(self->own);
    add_rows(self, rows);
    return launch_of(self, first, round);
}

static bool stays_home(const builder *self, const weft_reach_set *reach)
{
    WEFT_EACH (n, reach->fetched) {
        const weft_placed *placed = &self->plan->buffers.items[reach->fetched.items[n].buffer];
        const weft_box home = weft_home_box(placed, self->rank);
        if (!placed->home->is_constant && !weft_box_contains(&home, &reach->fetched.items[n].box))
            return false;
    }
    return true;
}

/* Not if what is written must first be noted, nor if a vector's spare lanes could land on arriving cells. */
static bool may_overlap(const builder *self, const weft_reach_set *reach)
{
    WEFT_EACH (n, reach->written)
        if (reach->written.items[n].is_shared)
            return false;
    WEFT_EACH (n, reach->fetched) {
        const weft_placed *placed = &self->plan->buffers.items[reach->fetched.items[n].buffer];
        const weft_cuts *cuts = &placed->home->cuts;
        for (int way = 0; way < 2; way++)
            if (cuts->parts[way] > 1 && cuts->axes[way] > 0 &&
                cuts->axes[way] == placed->buffer.form.rank - 1)
                return false;
    }
    return weft_ranks_overlap_exchanges(self->plan);
}

static void build_tiled(const builder *self, const weft_reach_set *reach, weft_own_phase *into)
{
    const weft_kernel *kernel = self->kernel;
    weft_ints items[2] = {0}; /* outer and inner */
    for (int item = self->phase.first_item; item < self->phase.first_item + self->phase.items; item++) {
        weft_reach_set own = {0};
        if (kernel->share->item_ranks.items[item - kernel->phases.items[0].first_item] != self->rank)
            continue;
        weft_reach_of_items(&self->own->arena, self->plan, kernel, item, item + 1, self->rank, &own);
        const bool is_inner = may_overlap(self, reach) && stays_home(self, &own);
        WEFT_PUSH(&self->own->arena, items[is_inner], item);
    }
    for (int is_inner = 0; is_inner < 2; is_inner++) {
        const int first = item_count(self->own);
        WEFT_EACH (n, items[is_inner])
            copy_item(self, items[is_inner].items[n]);
        if (is_inner)
            into->inner = launch_of(self, first, 0);
        else
            WEFT_PUSH(&self->own->arena, into->outer, launch_of(self, first, 0));
    }
}

/* False if no rows lie far enough from the others' homes. */
static bool find_interior(const builder *self, weft_rows rows, weft_rows *interior)
{
    const weft_kernel *kernel = self->kernel;
    const weft_cuts *cuts = &kernel->share->cuts;
    WEFT_EACH (n, kernel->groups)
        if (self->plan->options.shape == WEFT_SHAPE_GPU && weft_group_reduces(kernel->groups.items[n]))
            return false;
    if (!cuts->parts[0] || kernel->block ||
        (kernel->seconds / weft_cuts_ranks(cuts) < least_overlap_seconds &&
         !self->plan->options.tuning.pieces))
        return false;
    for (int64_t rim = 1; rim <= WIDEST_RIM; rim *= 2) {
        weft_reach_set reach = {0};
        *interior = rows;
        for (int way = 0; way < 2; way++) {
            const int axis = cuts->axes[way];
            const weft_tile_axis hull = weft_tile_axis_of(kernel, axis);
            const int64_t width = rim * (axis ? 1 : kernel->groups.items[0]->grain);
            if (cuts->parts[way] == 1)
                continue;
            interior->lo[axis] = WEFT_MAX(rows.lo[axis], hull.lo) + width;
            interior->hi[axis] = WEFT_MIN(rows.hi[axis], hull.hi) - width;
            if (interior->hi[axis] <= interior->lo[axis])
                return false;
        }
        weft_reach_of_rows(&self->own->arena, self->plan, kernel, *interior, self->rank, &reach);
        if (stays_home(self, &reach))
            return true;
    }
    return false;
}

/* A launch of the GPU shape takes one rectangle. */
static void build_rim(const builder *self, weft_rows rows, const weft_rows *interior, weft_own_phase *into)
{
    int first = item_count(self->own);
    for (int side = 0; side < 2 * WEFT_TILE_AXES; side++) {
        const int axis = side / 2;
        weft_rows strip = rows;
        if (side % 2)
            rows.hi[axis] = strip.lo[axis] = interior->hi[axis];
        else
            rows.lo[axis] = strip.hi[axis] = interior->lo[axis];
        add_rows(self, strip);
        if (self->plan->options.shape == WEFT_SHAPE_GPU || side == 2 * WEFT_TILE_AXES - 1) {
            WEFT_PUSH(&self->own->arena, into->outer, launch_of(self, first, 0));
            first = item_count(self->own);
        }
    }
}

static void build_phase(const builder *self, const weft_shared_phase *shared, weft_own_phase *into)
{
    const weft_share *share = self->kernel->share;
    const weft_reach_set *reach = &shared->reach[self->rank];
    const weft_rows rows = shared->runner == WEFT_EACH_ITS_SHARE
                               ? weft_share_rows(self->kernel, self->rank, WEFT_WINDOWS)
                               : weft_all_rows;
    weft_rows interior;
    if (shared->runner >= 0 && shared->runner != self->rank)
        return;
    if (share->frames.count) {
        for (int round = 0; round < share->rounds; round++)
            WEFT_PUSH(&self->own->arena, into->outer,
                      launch_of_rows(self, weft_share_rows(self->kernel, self->rank, round), round));
    } else if (share->item_ranks.count && shared->runner == WEFT_EACH_ITS_SHARE) {
        build_tiled(self, reach, into);
    } else if (!reach->fetched.count && may_overlap(self, reach)) {
        into->inner = launch_of_rows(self, rows, 0);
    } else if (!share->item_ranks.count && may_overlap(self, reach) && find_interior(self, rows, &interior)) {
        into->inner = launch_of_rows(self, interior, 0);
        build_rim(self, rows, &interior, into);
    } else {
        WEFT_PUSH(&self->own->arena, into->outer, launch_of_rows(self, rows, 0));
    }
}

static void build_block(builder *self, const weft_block *block)
{
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        if (step->body)
            build_block(self, step->body);
        if (!step->kernel)
            continue;
        self->kernel = step->kernel;
        self->own->phases[step->timer] =
            WEFT_NEW(&self->own->arena, weft_own_phase, step->kernel->phases.count);
        WEFT_EACH (n, step->kernel->phases) {
            self->phase = step->kernel->phases.items[n];
            build_phase(self, &step->kernel->share->phases[n], &self->own->phases[step->timer][n]);
        }
    }
}

static bool build(const weft_plan *plan, int rank, weft_own_tasks *own)
{
    if (setjmp(own->arena.out_of_memory))
        return false;
    own->phases = WEFT_NEW(&own->arena, weft_own_phase *, plan->timers.count);
    WEFT_PUSH(&own->arena, own->item_starts, 0);
    WEFT_EACH (n, plan->constants)
        WEFT_PUSH(&own->arena, own->constants, plan->constants.items[n]);
    build_block(&(builder){.plan = plan, .own = own, .rank = rank}, plan->root);
    return true;
}

weft_status weft_own_tasks_create(const weft_plan *plan, int rank, weft_own_tasks **out, weft_error *err)
{
    weft_own_tasks *own = calloc(1, sizeof *own);
    if (!own || !build(plan, rank, own)) {
        weft_own_tasks_destroy(own);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the tasks of rank %d", plan->graph->path,
                         rank);
    }
    *out = own;
    return WEFT_OK;
}

void weft_own_tasks_destroy(weft_own_tasks *own)
{
    if (own)
        weft_arena_release(&own->arena);
    free(own);
}
