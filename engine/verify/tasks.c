/* The tasks of a kernel in the CPU shape run each row of each group once in each pass. */
#include <inttypes.h>

#include "graph/region.h"
#include "verify/verify.h"

typedef struct listed_task {
    const weft_task *task;
    const struct listed_task *next;
} listed_task;

typedef struct {
    weft_verifier *verifier;
    const weft_kernel *kernel;
    weft_arena scratch;
    const listed_task **lists; /* by group, then pass */
    weft_task_bounds *bounds;
    int *settled; /* by group, then axis: how many of its bounds are sorted */
} census;

int weft_cut_axes(const weft_group *group)
{
    if (weft_node_has_views(group->nodes.items[0]))
        return WEFT_MIN(group->rank, WEFT_TILE_AXES);
    return group->is_serial || !group->rank ? 0 : group->rank < 3 ? 1 : WEFT_TILE_AXES;
}

weft_box weft_task_positions(const weft_group *group, const weft_task *task, const weft_box *box)
{
    const int64_t lo[] = {task->lo0, task->lo1}, hi[] = {task->hi0, task->hi1};
    weft_box positions = *box;
    for (int axis = 0; axis < WEFT_TILE_AXES && axis < weft_cut_axes(group); axis++) {
        positions.lo[axis] = WEFT_MAX(lo[axis], box->lo[axis]);
        positions.hi[axis] = WEFT_MIN(hi[axis], box->hi[axis]);
    }
    return positions;
}

static bool suits_views(const weft_group *group, const weft_task *task)
{
    const int64_t lo[] = {task->lo0, task->lo1}, hi[] = {task->hi0, task->hi1};
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        const int lanes = axis == group->nodes.items[0]->body->lane_axis ? group->lanes : 1;
        if (lo[axis] < group->box.lo[axis] || hi[axis] > group->box.hi[axis] ||
            (lo[axis] - group->box.lo[axis]) % lanes ||
            (hi[axis] < group->box.hi[axis] && (hi[axis] - lo[axis]) % lanes))
            return false;
    }
    return true;
}

/* The code clips a range along a grid's only axis, but cannot split a vector or a partial result's row. It
 * takes any other range as it comes. */
static bool suits_code(const weft_group *group, const weft_task *task)
{
    const weft_box *box = &group->box;
    const int64_t unit = group->items ? WEFT_ROW_OF_ONE_AXIS : group->lanes;
    if (!weft_cut_axes(group))
        return true;
    if (weft_node_has_views(group->nodes.items[0]))
        return suits_views(group, task);
    if (group->rank == 1)
        return task->lo0 % unit == 0 && (task->hi0 % unit == 0 || task->hi0 >= box->hi[0]);
    return task->lo0 >= box->lo[0] && task->hi0 <= box->hi[0] &&
           (group->rank == 2 || (task->lo1 >= box->lo[1] && task->hi1 <= box->hi[1]));
}

static weft_interval rows_along(const weft_group *group, const weft_box *positions, int axis)
{
    return axis < weft_cut_axes(group) ? (weft_interval){positions->lo[axis], positions->hi[axis]}
                                       : (weft_interval){0, 1};
}

/* Most bounds recur, so dropping the repeats whenever the list doubles keeps it short. */
static void add_bound(weft_arena *arena, weft_marks *marks, int *settled, int64_t position)
{
    const weft_marks sorted = {marks->items, *settled, *settled};
    const weft_interval slice = weft_marks_slices(&sorted, (weft_interval){position, position + 1});
    if (slice.lo < sorted.count && sorted.items[slice.lo] == position)
        return;
    WEFT_PUSH(arena, *marks, position);
    if (marks->count > 2 * *settled) {
        weft_marks_settle(marks);
        *settled = marks->count;
    }
}

static void add_bounds(census *count, int group, const weft_box *positions)
{
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        const weft_interval rows = rows_along(count->kernel->groups.items[group], positions, axis);
        weft_marks *marks = &count->bounds[group].axes[axis];
        int *settled = &count->settled[group * WEFT_TILE_AXES + axis];
        add_bound(&count->scratch, marks, settled, rows.lo);
        add_bound(&count->scratch, marks, settled, rows.hi);
    }
}

static weft_status list_task(census *count, const weft_task *task)
{
    const weft_kernel *kernel = count->kernel;
    if (task->group < 0 || task->group >= kernel->groups.count || task->pass < 0 ||
        task->pass >= kernel->tiling.depth)
        return weft_refute(count->verifier, "\"%s\" has a task of no group or pass", kernel->name);
    const weft_group *group = kernel->groups.items[task->group];
    if (!suits_code(group, task))
        return weft_refute(count->verifier, "a task of \"%s\" leaves its box or splits a row",
                           group->nodes.items[0]->name);
    const weft_box positions = weft_task_positions(group, task, &group->box);
    const listed_task **list = &count->lists[task->group * kernel->tiling.depth + task->pass];
    *list = weft_arena_copy(&count->scratch, &(listed_task){task, *list}, 1, sizeof(listed_task));
    if (!weft_box_is_empty(&positions))
        add_bounds(count, task->group, &positions);
    return WEFT_OK;
}

static weft_status list_tasks(census *count)
{
    const weft_plan *plan = count->verifier->plan;
    const weft_kernel *kernel = count->kernel;
    int items = 0;
    WEFT_EACH (at, kernel->phases) {
        const weft_phase phase = kernel->phases.items[at];
        if (phase.first_item < 0 || phase.items < 1 ||
            phase.first_item + phase.items >= plan->item_starts.count)
            return weft_refute(count->verifier, "\"%s\" launches work-items that have no tasks",
                               kernel->name);
        const int *starts = plan->item_starts.items + phase.first_item;
        for (int item = 0; item < phase.items; item++)
            for (int n = starts[item]; n < starts[item + 1]; n++)
                WEFT_TRY(list_task(count, &plan->tasks.items[n]));
        items += phase.items;
    }
    if (kernel->loop && kernel->loop->stop_flag >= 0 && items > 1)
        return weft_refute(count->verifier, "\"%s\" may stop after any pass, but has several work-items",
                           kernel->name);
    return WEFT_OK;
}

static weft_status refute_row(const census *count, int group, int pass, int64_t a, int64_t b, const char *how)
{
    const weft_marks *marks = count->bounds[group].axes;
    return weft_refute(count->verifier, "\"%s\" %s row (%" PRId64 ", %" PRId64 ") in pass %d of a launch",
                       count->kernel->groups.items[group]->nodes.items[0]->name, how, marks[0].items[a],
                       marks[1].items[b], pass);
}

/* `passes_run` has a count for each pair of slices. */
static weft_status verify_pass(const census *count, int number, int pass, int *passes_run)
{
    const weft_group *group = count->kernel->groups.items[number];
    const weft_marks *marks = count->bounds[number].axes;
    const int64_t height = marks[0].count - 1, width = marks[1].count - 1;
    for (const listed_task *at = count->lists[number * count->kernel->tiling.depth + pass]; at;
         at = at->next) {
        const weft_box positions = weft_task_positions(group, at->task, &group->box);
        const weft_interval outer = weft_marks_slices(&marks[0], rows_along(group, &positions, 0)),
                            inner = weft_marks_slices(&marks[1], rows_along(group, &positions, 1));
        for (int64_t a = outer.lo; a < outer.hi; a++)
            for (int64_t b = inner.lo; b < inner.hi; b++)
                if (passes_run[a * width + b]++ != pass)
                    return refute_row(count, number, pass, a, b, "repeats");
    }
    for (int64_t n = 0; n < height * width; n++)
        if (passes_run[n] == pass)
            return refute_row(count, number, pass, n / width, n % width, "misses");
    return WEFT_OK;
}

static weft_status verify_census(census *count)
{
    const weft_kernel *kernel = count->kernel;
    if (setjmp(count->scratch.out_of_memory))
        return weft_fail(count->verifier->err, WEFT_NO_MEMORY, "out of memory");
    count->lists =
        WEFT_NEW(&count->scratch, const listed_task *, kernel->groups.count * kernel->tiling.depth);
    count->bounds = WEFT_NEW(&count->scratch, weft_task_bounds, kernel->groups.count);
    count->settled = WEFT_NEW(&count->scratch, int, kernel->groups.count *WEFT_TILE_AXES);
    WEFT_TRY(list_tasks(count));
    WEFT_EACH (group, kernel->groups) {
        weft_marks *marks = count->bounds[group].axes;
        if (weft_box_is_empty(&kernel->groups.items[group]->box))
            continue;
        add_bounds(count, group, &kernel->groups.items[group]->box);
        weft_marks_settle(&marks[0]);
        weft_marks_settle(&marks[1]);
        int *passes_run = WEFT_NEW(&count->scratch, int, (int64_t)marks[0].count *marks[1].count);
        for (int pass = 0; pass < kernel->tiling.depth; pass++)
            WEFT_TRY(verify_pass(count, group, pass, passes_run));
    }
    return weft_verify_task_order(count->verifier, &count->scratch, kernel, count->bounds);
}

weft_status weft_verify_tasks(weft_verifier *verifier, const weft_kernel *kernel)
{
    census count = {.verifier = verifier, .kernel = kernel};
    const weft_status status = verify_census(&count);
    weft_arena_release(&count.scratch);
    return status;
}
