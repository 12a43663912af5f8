#include "graph/region.h"

#include <math.h>

/* An index with more runs than this, such as 2*i, is not a stencil. */
enum { MAX_RUNS = 6, MAX_SPLITS = 512 };

weft_box weft_box_of(const weft_array *form)
{
    weft_box box = {{0}, {1, 1, 1, 1}};
    for (int axis = 0; axis < form->rank; axis++)
        box.hi[axis] = form->shape[axis];
    return box;
}

double weft_box_cells(const weft_box *box)
{
    double cells = 1;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        cells *= (double)WEFT_MAX(box->hi[axis] - box->lo[axis], 0);
    return cells;
}

bool weft_box_is_empty(const weft_box *box)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (box->hi[axis] <= box->lo[axis])
            return true;
    return false;
}

bool weft_box_contains(const weft_box *outer, const weft_box *inner)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (inner->lo[axis] < outer->lo[axis] || inner->hi[axis] > outer->hi[axis])
            return false;
    return true;
}

weft_box weft_box_overlap(const weft_box *a, const weft_box *b)
{
    weft_box box;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        box.lo[axis] = WEFT_MAX(a->lo[axis], b->lo[axis]);
        box.hi[axis] = WEFT_MIN(a->hi[axis], b->hi[axis]);
    }
    return box;
}

weft_box weft_box_hull(const weft_box *a, const weft_box *b)
{
    weft_box box;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        box.lo[axis] = WEFT_MIN(a->lo[axis], b->lo[axis]);
        box.hi[axis] = WEFT_MAX(a->hi[axis], b->hi[axis]);
    }
    return box;
}

int64_t weft_list_row(const weft_list *list, int64_t i, int64_t j)
{
    const weft_box *box = &list->box;
    return list->rank > 2 ? (i - box->lo[0]) * (box->hi[1] - box->lo[1]) + j - box->lo[1] : i - box->lo[0];
}

static bool keeps_sign(int64_t a, int64_t b)
{
    return (a > 0) == (b > 0) && (a < 0) == (b < 0);
}

/* Whether an integer expression of one axis is a straight line between two points. It is if its operands are,
 * and each choice in it falls the same way at both ends. */
static bool is_linear(const weft_expr *expr, const weft_point *first, const weft_point *last)
{
    int64_t from[3] = {0}, to[3] = {0};
    if (!expr->is_integer || expr->range.lo < -0x1p61 || expr->range.hi > 0x1p61)
        return false;
    for (int n = 0; n < expr->count; n++) {
        if (!is_linear(expr->operands[n], first, last))
            return false;
        from[n] = weft_expr_value(expr->operands[n], first).integer;
        to[n] = weft_expr_value(expr->operands[n], last).integer;
    }
    switch (expr->op) {
    case WEFT_OP_CONSTANT:
    case WEFT_OP_AXIS:
    case WEFT_OP_NEGATE:
    case WEFT_OP_ADD:
    case WEFT_OP_SUBTRACT:
        return true;
    case WEFT_OP_MULTIPLY:
        return from[0] == to[0] || from[1] == to[1];
    case WEFT_OP_MODULO:
    case WEFT_OP_FLOOR_DIVIDE:
        return from[1] == to[1] && to[1] > 0 &&
               weft_floor_divide(from[0], to[1]) == weft_floor_divide(to[0], to[1]);
    case WEFT_OP_ABS:
    case WEFT_OP_NOT:
    case WEFT_OP_WHERE:
        return keeps_sign(from[0], to[0]);
    case WEFT_OP_AND:
    case WEFT_OP_OR:
        return keeps_sign(from[0], to[0]) && keeps_sign(from[1], to[1]);
    default:
        return keeps_sign(from[0] - from[1], to[0] - to[1]);
    }
}

/* Bisects until the index is the position plus a constant. False if that takes too many runs. */
static bool find_runs(weft_arena *arena, weft_footprint *footprint, int64_t lo, int64_t hi, int *splits)
{
    weft_point first = {0}, last = {0};
    first.axes[footprint->follows] = lo;
    last.axes[footprint->follows] = hi - 1;
    const int64_t from = weft_expr_value(footprint->index, &first).integer;
    const int64_t to = weft_expr_value(footprint->index, &last).integer;
    if (from < 0 || to < 0 || from > WEFT_MAX_EXTENT || to > WEFT_MAX_EXTENT)
        return false;
    if (hi - lo > 1 && (from - lo != to - (hi - 1) || !is_linear(footprint->index, &first, &last))) {
        const int64_t middle = lo + (hi - lo) / 2;
        return ++*splits <= MAX_SPLITS && find_runs(arena, footprint, lo, middle, splits) &&
               find_runs(arena, footprint, middle, hi, splits);
    }
    if (!footprint->runs.count || footprint->runs.items[footprint->runs.count - 1].offset != from - lo)
        WEFT_PUSH(arena, footprint->runs, (weft_run_of_cells){lo, from - lo});
    return footprint->runs.count <= MAX_RUNS;
}

int64_t weft_run_end(const weft_node *node, const weft_footprint *footprint, int run)
{
    return run + 1 < footprint->runs.count ? footprint->runs.items[run + 1].first
                                           : node->box.hi[footprint->follows];
}

int64_t weft_footprint_index(const weft_footprint *footprint, int64_t position)
{
    int run = footprint->runs.count - 1;
    while (run > 0 && footprint->runs.items[run].first > position)
        run--;
    return position + footprint->runs.items[run].offset;
}

weft_access weft_access_whole(int buffer, const weft_array *form, weft_mode mode)
{
    weft_access access = {.buffer = buffer, .mode = mode, .region = weft_box_of(form)};
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        access.axes[axis].follows = -1;
    return access;
}

static weft_footprint footprint_of(const weft_node *node, const weft_expr *index)
{
    if (!index->loops && __builtin_popcount(index->axes) == 1 && index->axes != 1U << WEFT_ITEM_AXIS) {
        const int axis = __builtin_ctz(index->axes);
        weft_footprint footprint = {.index = index, .follows = axis};
        int splits = 0;
        if (node->box.lo[axis] < node->box.hi[axis] &&
            find_runs(node->pool.arena, &footprint, node->box.lo[axis], node->box.hi[axis], &splits))
            return footprint;
    }
    return (weft_footprint){.index = index, .follows = -1};
}

weft_access weft_access_at(const weft_node *node, int buffer, const weft_array *form, weft_mode mode,
                           const weft_expr *const *indices)
{
    weft_access access = weft_access_whole(buffer, form, mode);
    for (int axis = 0; axis < form->rank; axis++) {
        if (!indices[axis])
            continue;
        const weft_footprint footprint = access.axes[axis] = footprint_of(node, indices[axis]);
        double lo = footprint.follows < 0 ? indices[axis]->range.lo : INFINITY;
        double hi = footprint.follows < 0 ? indices[axis]->range.hi + 1 : -INFINITY;
        WEFT_EACH (run, footprint.runs) {
            const int64_t offset = footprint.runs.items[run].offset;
            lo = fmin(lo, (double)(footprint.runs.items[run].first + offset));
            hi = fmax(hi, (double)(weft_run_end(node, &footprint, run) + offset));
        }
        const double extent = (double)form->shape[axis];
        access.region.lo[axis] = (int64_t)fmin(fmax(lo, 0), extent);
        access.region.hi[axis] = (int64_t)fmin(fmax(hi, 0), extent);
    }
    return access;
}

bool weft_access_is_own_cell(const weft_node *node, const weft_access *access, int buffer_rank)
{
    for (int axis = 0; axis < buffer_rank; axis++) {
        const weft_footprint *footprint = &access->axes[axis];
        if (footprint->follows != axis || footprint->runs.count != 1 || footprint->runs.items[0].offset)
            return false;
    }
    return node->kind == WEFT_NODE_GRID && !node->list && !weft_node_has_views(node) &&
           buffer_rank == node->rank;
}

bool weft_access_fills_region(const weft_node *node, const weft_access *access, int buffer_rank)
{
    if (node->kind != WEFT_NODE_GRID || node->when || node->box_moves || node->list ||
        !(access->mode & WEFT_WRITE))
        return false;
    for (int axis = 0; axis < buffer_rank && !access->is_partial; axis++)
        if (access->axes[axis].index && access->axes[axis].index->loops)
            return false;
    return true;
}

static void need(bool *needed, const weft_expr *expr)
{
    if (expr)
        needed[expr->id] = true;
}

bool *weft_node_needed_exprs(weft_arena *arena, const weft_node *node)
{
    bool *needed = WEFT_NEW(arena, bool, node->pool.exprs.count);
    need(needed, node->when);
    need(needed, node->required);
    WEFT_EACH (n, node->stores) {
        need(needed, node->stores.items[n].value);
        for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
            need(needed, node->accesses.items[node->stores.items[n].access].axes[axis].index);
    }
    WEFT_EACH (n, node->lookups) {
        need(needed, node->lookups.items[n].least);
        need(needed, node->lookups.items[n].greatest);
    }
    for (int axis = 0; axis < node->rank && node->box_moves; axis++) {
        need(needed, node->lo[axis]);
        need(needed, node->hi[axis]);
    }
    for (int n = 0; node->body && n < node->body->inputs.count; n++)
        need(needed, node->body->inputs.items[n]);
    for (int n = 0; node->body && n < node->body->views.count; n++)
        for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
            need(needed, node->accesses.items[node->body->views.items[n].access].axes[axis].index);
    for (int id = node->pool.exprs.count - 1; id >= 0; id--)
        for (int n = 0; needed[id] && n < node->pool.exprs.items[id]->count; n++)
            need(needed, node->pool.exprs.items[id]->operands[n]);
    return needed;
}

void weft_node_drop_unneeded_reads(weft_arena *arena, weft_node *node)
{
    const bool *needed = weft_node_needed_exprs(arena, node);
    WEFT_EACH (n, node->accesses) {
        weft_access *access = &node->accesses.items[n];
        if (access->read && !needed[access->read->id])
            access->mode = 0;
    }
}
