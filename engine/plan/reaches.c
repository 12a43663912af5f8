/* What a part of a launch may touch, from footprints. A box may be larger than the truth, unless it is exact.
 */
#include <math.h>

#include "graph/region.h"
#include "plan/shares.h"
#include "plan/tiles.h"

enum { MOST_BOXES_OF_A_BUFFER = 16, MOST_STRETCHES = 8, MOST_GPU_ITEMS = 1 << 30 };

bool weft_group_reduces(const weft_group *group)
{
    WEFT_EACH (n, group->nodes)
        if (group->nodes.items[n]->reduction)
            return true;
    return false;
}

bool weft_group_is_shared_along(const weft_plan *plan, const weft_group *group, int axis)
{
    const bool is_one_item =
        plan->options.shape == WEFT_SHAPE_GPU && group->items <= 1 && weft_group_reduces(group);
    return weft_group_has_axis(group, axis) && !is_one_item;
}

static weft_box within_rows(const weft_plan *plan, const weft_group *group, weft_box box,
                            const weft_rows *rows)
{
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        if (!weft_group_is_shared_along(plan, group, axis))
            continue;
        box.lo[axis] = WEFT_MAX(box.lo[axis], rows->lo[axis]);
        box.hi[axis] = WEFT_MIN(box.hi[axis], rows->hi[axis]);
    }
    return box;
}

weft_portion weft_portion_of(const weft_plan *plan, const weft_group *group, weft_rows rows, int rank,
                             int ranks)
{
    const weft_node *first = group->nodes.items[0];
    weft_portion portion = {.items = 1};
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        const bool is_shared = weft_group_is_shared_along(plan, group, axis);
        const int64_t grain = axis == 0 && is_shared ? group->grain : 1;
        int64_t lo = 0, hi = 1;
        if (is_shared)
            weft_group_span(group, axis, &lo, &hi);
        portion.rows.lo[axis] = WEFT_MAX(weft_round_up(rows.lo[axis], grain), lo);
        portion.rows.hi[axis] = WEFT_MIN(weft_round_up(rows.hi[axis], grain), weft_round_up(hi, grain));
        if (portion.rows.hi[axis] <= portion.rows.lo[axis]) {
            portion.rows.hi[0] = portion.rows.lo[0] = portion.rows.hi[1] = portion.rows.lo[1] = 0;
            portion.items = 0;
            break;
        }
    }
    if (plan->options.shape == WEFT_SHAPE_CPU)
        return portion;
    const weft_box own = within_rows(plan, group, group->box, &portion.rows);
    /* Each of a reduction's partial results is owed, even for no cells. */
    if (weft_group_reduces(group) && group->items > 1) {
        portion.first_item = group->items * rank / ranks;
        portion.items = rank < ranks ? group->items * (rank + 1) / ranks - portion.first_item : 0;
    } else if (portion.items && (first->list || first->box_moves || weft_group_reduces(group))) {
        portion.items = group->items;
    } else if (portion.items) {
        portion.items = (int64_t)fmin(weft_box_cells(&own), MOST_GPU_ITEMS);
    }
    return portion;
}

static bool joins(const weft_reach *a, const weft_reach *b, bool is_crowded)
{
    const weft_box hull = weft_box_hull(&a->box, &b->box), common = weft_box_overlap(&a->box, &b->box);
    const double apart = weft_box_cells(&a->box) + weft_box_cells(&b->box);
    return is_crowded || !weft_box_is_empty(&common) ||
           (a->is_exact == b->is_exact && weft_box_cells(&hull) <= apart);
}

static weft_reach joined(const weft_reach *a, const weft_reach *b)
{
    const weft_box hull = weft_box_hull(&a->box, &b->box), common = weft_box_overlap(&a->box, &b->box);
    const double covered = a->is_exact * weft_box_cells(&a->box) + b->is_exact * weft_box_cells(&b->box) -
                           (a->is_exact && b->is_exact) * weft_box_cells(&common);
    return (weft_reach){a->buffer, hull, .is_exact = covered == weft_box_cells(&hull)};
}

void weft_reaches_add(weft_arena *arena, weft_reaches *list, weft_reach reach)
{
    int boxes = 0;
    if (weft_box_is_empty(&reach.box))
        return;
    for (int n = 0; n < list->count; n++) {
        if (list->items[n].buffer != reach.buffer ||
            !joins(&list->items[n], &reach, ++boxes == MOST_BOXES_OF_A_BUFFER))
            continue;
        const bool grows = !weft_box_contains(&list->items[n].box, &reach.box);
        reach = joined(&list->items[n], &reach);
        if (!grows) {
            list->items[n] = reach;
            return;
        }
        list->items[n] = list->items[--list->count];
        n = -1;
        boxes = 0;
    }
    WEFT_PUSH(arena, *list, reach);
}

/* The indices along one axis of a buffer. */
typedef struct {
    int64_t lo[MOST_STRETCHES], hi[MOST_STRETCHES];
    int count;
    bool is_exact;
} stretches;

/* The device may round an index the other way. */
static void narrow(const weft_expr *index, const weft_point *first, const weft_point *last, int64_t *lo,
                   int64_t *hi)
{
    if (!index || index->reads || index->axes >> WEFT_ITEM_AXIS || index->op == WEFT_OP_CONSTANT)
        return;
    const weft_range range = weft_expr_range(index, first, last);
    *lo = (int64_t)fmin(fmax(floor(range.lo) - 1, (double)*lo), (double)*hi);
    *hi = (int64_t)fmax(fmin(ceil(range.hi) + 2, (double)*hi), (double)*lo);
}

static void set_positions(const weft_box *box, weft_point *first, weft_point *last)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        first->axes[axis] = box->lo[axis];
        last->axes[axis] = box->hi[axis] - 1;
    }
}

static stretches stretches_of(const weft_node *node, const weft_access *access, int axis,
                              const weft_box *cells)
{
    const weft_footprint *footprint = &access->axes[axis];
    const weft_expr *index = footprint->index;
    stretches found = {{access->region.lo[axis]}, {access->region.hi[axis]}, footprint->follows < 0, true};
    WEFT_EACH (run, footprint->runs) {
        const weft_run_of_cells own = footprint->runs.items[run];
        found.lo[found.count] = WEFT_MAX(own.first, cells->lo[footprint->follows]) + own.offset;
        found.hi[found.count] =
            WEFT_MIN(weft_run_end(node, footprint, run), cells->hi[footprint->follows]) + own.offset;
        found.count += found.lo[found.count] < found.hi[found.count];
    }
    if (footprint->follows >= 0 || !index)
        return found;
    weft_point first = {0}, last = {0};
    set_positions(cells, &first, &last);
    if (index->axes && !index->loops)
        narrow(index, &first, &last, found.lo, found.hi);
    found.is_exact = index->op == WEFT_OP_CONSTANT;
    return found;
}

typedef struct {
    weft_arena *arena;
    const weft_plan *plan;
    const weft_kernel *kernel;
    weft_reach_set *into;
} collector;

/* Nearly whole rows are taken whole, because they travel in one piece. */
static void add_box(const collector *self, const weft_access *access, weft_reach reach)
{
    const weft_placed *placed = &self->plan->buffers.items[access->buffer];
    const weft_node *loop = self->kernel->loop;
    const int64_t *shape = placed->buffer.form.shape;
    for (int axis = placed->buffer.form.rank - 1; axis > 0 && !reach.is_exact && !placed->holds_partials;
         axis--) {
        if (10 * (reach.box.hi[axis] - reach.box.lo[axis]) < 9 * shape[axis])
            break;
        reach.box.lo[axis] = 0;
        reach.box.hi[axis] = shape[axis];
    }
    for (int versions = loop && weft_ints_find(&loop->swaps, access->buffer) >= 0 ? 2 : 1; versions;
         versions--) {
        if (access->mode & WEFT_READ && placed->home)
            weft_reaches_add(self->arena, &self->into->fetched,
                             (weft_reach){.buffer = reach.buffer, .box = reach.box});
        if (access->mode & WEFT_WRITE)
            weft_reaches_add(self->arena, &self->into->written, reach);
        reach.buffer = placed->twin;
    }
}

static bool writes_every_cell(const weft_kernel *kernel, const weft_node *node, const weft_access *access,
                              int rank)
{
    weft_node launched = *node;
    unsigned followed = 0;
    if (kernel->loop || access->mode != WEFT_WRITE || access->items.owner)
        return false;
    for (int axis = 0; axis < rank; axis++) {
        const unsigned bit = access->axes[axis].follows < 0 ? 0 : 1U << access->axes[axis].follows;
        if (followed & bit)
            return false;
        followed |= bit;
    }
    /* The host tests a condition on loop indices. */
    launched.when = node->when && node->when->reads ? node->when : NULL;
    return weft_access_fills_region(&launched, access, rank);
}

static void add_access(const collector *self, const weft_node *node, const weft_access *access,
                       const weft_box *cells)
{
    const int rank = self->plan->buffers.items[access->buffer].buffer.form.rank;
    stretches along[WEFT_MAX_RANK];
    bool is_exact = writes_every_cell(self->kernel, node, access, rank);
    int boxes = 1;
    for (int axis = 0; axis < rank; axis++) {
        along[axis] = stretches_of(node, access, axis, cells);
        is_exact &= along[axis].is_exact;
        boxes *= along[axis].count;
    }
    for (int number = 0; number < boxes; number++) {
        weft_box box = {{0}, {1, 1, 1, 1}};
        for (int axis = 0, rest = number; axis < rank; rest /= along[axis++].count) {
            box.lo[axis] = along[axis].lo[rest % along[axis].count];
            box.hi[axis] = along[axis].hi[rest % along[axis].count];
        }
        add_box(self, access, (weft_reach){access->buffer, box, .is_exact = is_exact});
    }
}

static void add_partials(const collector *self, const weft_node *node, const weft_access *access,
                         const weft_portion *portion)
{
    const weft_box *box = &node->box;
    weft_box slots = {
        {0, portion->first_item},
        {self->plan->buffers.items[access->buffer].copies, portion->first_item + portion->items, 1, 1}};
    if (self->plan->options.shape == WEFT_SHAPE_CPU) {
        const int64_t grain = node->rank == 1 ? WEFT_ROW_OF_ONE_AXIS : 1,
                      first = weft_floor_divide(box->lo[0], grain);
        int64_t rows = 1;
        for (int axis = 1; axis < node->rank - 1; axis++)
            rows *= box->hi[axis] - box->lo[axis];
        slots.lo[1] = (weft_floor_divide(WEFT_MAX(portion->rows.lo[0], box->lo[0]), grain) - first) * rows;
        slots.hi[1] =
            (weft_round_up(WEFT_MIN(portion->rows.hi[0], box->hi[0]), grain) / grain - first) * rows;
    }
    add_box(self, access, (weft_reach){.buffer = access->buffer, .box = slots});
}

/* What is the same for a whole task is loaded even where the node has no cell. */
static bool is_loaded_by_any_task(const weft_access *access)
{
    return access->read && !access->read->axes;
}

static void add_group(const collector *self, const weft_group *group, const weft_portion *portion)
{
    for (int at = 0; at < group->nodes.count && portion->items; at++) {
        const weft_node *node = group->nodes.items[at];
        const weft_box cells = within_rows(self->plan, group, node->box, &portion->rows);
        WEFT_EACH (n, node->accesses) {
            const weft_access *access = &node->accesses.items[n];
            const weft_placed *placed = &self->plan->buffers.items[access->buffer];
            if (!access->mode || placed->in_registers || placed->slot_bytes ||
                (access->mode == WEFT_READ && !placed->home))
                continue;
            if (access->is_partial)
                add_partials(self, node, access, portion);
            else if (!weft_box_is_empty(&cells) || is_loaded_by_any_task(access))
                add_access(self, node, access, &cells);
        }
    }
}

/* Cells that may stay as they are must be current before they are handed back. */
static void fetch_the_written(const collector *self)
{
    WEFT_EACH (n, self->into->written) {
        const weft_reach written = self->into->written.items[n];
        if (!written.is_exact && self->plan->buffers.items[written.buffer].home)
            weft_reaches_add(self->arena, &self->into->fetched, written);
    }
}

void weft_reach_of_rows(weft_arena *arena, const weft_plan *plan, const weft_kernel *kernel, weft_rows rows,
                        int rank, weft_reach_set *into)
{
    const collector self = {arena, plan, kernel, into};
    const int ranks = weft_cuts_ranks(&kernel->share->cuts);
    WEFT_EACH (n, kernel->groups) {
        const weft_portion portion =
            weft_portion_of(plan, kernel->groups.items[n], rows, ranks ? rank : 0, WEFT_MAX(ranks, 1));
        add_group(&self, kernel->groups.items[n], &portion);
    }
    fetch_the_written(&self);
}

/* The triangle at the first cut also has rows at the far end of the axis. */
static int corner_of(const weft_cuts *cuts, const weft_rows *rows)
{
    int corner = 0;
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++)
        corner |= (cuts->parts[axis] > 1 && rows->lo[axis] >= cuts->at[axis][cuts->parts[axis] - 1]) << axis;
    return corner;
}

void weft_reach_of_items(weft_arena *arena, const weft_plan *plan, const weft_kernel *kernel, int first,
                         int end, int rank, weft_reach_set *into)
{
    enum { CORNERS = 1 << WEFT_TILE_AXES };
    const collector self = {arena, plan, kernel, into};
    const weft_share *share = kernel->share;
    weft_portion *hulls = WEFT_NEW(arena, weft_portion, kernel->groups.count * CORNERS);
    for (int item = first; item < end; item++) {
        const int number = item - kernel->phases.items[0].first_item;
        if (number < share->item_ranks.count && share->item_ranks.items[number] != rank)
            continue;
        for (int n = plan->item_starts.items[item]; n < plan->item_starts.items[item + 1]; n++) {
            const weft_task *task = &plan->tasks.items[n];
            const weft_rows rows = {{task->lo0, task->lo1}, {task->hi0, task->hi1}};
            weft_portion *hull = &hulls[task->group * CORNERS + corner_of(&share->cuts, &rows)];
            for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
                hull->rows.lo[axis] =
                    hull->items ? WEFT_MIN(hull->rows.lo[axis], rows.lo[axis]) : rows.lo[axis];
                hull->rows.hi[axis] =
                    hull->items ? WEFT_MAX(hull->rows.hi[axis], rows.hi[axis]) : rows.hi[axis];
            }
            hull->items = 1;
        }
    }
    for (int n = 0; n < kernel->groups.count * CORNERS; n++)
        add_group(&self, kernel->groups.items[n / CORNERS], &hulls[n]);
    fetch_the_written(&self);
}

static weft_box region_at(const weft_node *node, const weft_access *access, weft_point first, weft_point last)
{
    weft_box cells = node->box, region = access->region;
    for (int axis = 0; axis < node->rank && node->box_moves; axis++) {
        cells.lo[axis] =
            (int64_t)fmax(weft_expr_range(node->lo[axis], &first, &last).lo, (double)cells.lo[axis]);
        cells.hi[axis] =
            (int64_t)fmin(weft_expr_range(node->hi[axis], &first, &last).hi, (double)cells.hi[axis]);
    }
    if (weft_box_is_empty(&cells))
        return is_loaded_by_any_task(access) ? region : cells;
    set_positions(&cells, &first, &last);
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        narrow(access->axes[axis].index, &first, &last, &region.lo[axis], &region.hi[axis]);
    return region;
}

weft_box weft_reach_at(const weft_kernel *kernel, int buffer, const weft_point *at, int passes)
{
    weft_box hull = {0};
    weft_point last = *at;
    if (kernel->loop)
        last.loops[kernel->loop_depth - 1] += passes - 1;
    WEFT_EACH (group, kernel->groups)
        WEFT_EACH (number, kernel->groups.items[group]->nodes) {
            const weft_node *node = kernel->groups.items[group]->nodes.items[number];
            WEFT_EACH (n, node->accesses) {
                if (!node->accesses.items[n].mode || node->accesses.items[n].buffer != buffer)
                    continue;
                const weft_box region = region_at(node, &node->accesses.items[n], *at, last);
                if (!weft_box_is_empty(&region))
                    hull = weft_box_is_empty(&hull) ? region : weft_box_hull(&hull, &region);
            }
        }
    return hull;
}
