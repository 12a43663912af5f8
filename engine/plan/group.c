/* Which nodes are worth one loop, and what a loop costs. Dependencies are fuse.c's concern. */
#include <math.h>
#include <string.h>

#include "plan/lines.h"
#include "plan/passes.h"

enum {
    MAX_WEIGHT = 3000,
    MAX_STREAMS = 24,  /* more arrays than this in one loop defeat the prefetcher */
    MAX_ROW_CUTS = 12, /* each distinct bound along the row repeats the loop's code */
    THIN = 2,
};

static int64_t row_length(const weft_box *box, int rank)
{
    return rank ? box->hi[rank - 1] - box->lo[rank - 1] : 1;
}

static double row_count(const weft_box *box, int rank)
{
    return weft_box_cells(box) / (double)row_length(box, rank);
}

static int weight_of(const weft_node *node)
{
    return node->pool.exprs.count + 4 + (node->body ? (int)strlen(node->body->text) / 40 : 0);
}

static double seconds_of(weft_plan *plan, const weft_node *node)
{
    /* An item's loops are unknown. */
    if (weft_node_has_views(node))
        return node->cells * fmax(weft_cells_in_own_views(plan, node) * 0.3e-9,
                                  node->body->kind == WEFT_ITEM_BODY ? 1e-6 : 0);
    const bool *needed = weft_node_needed_exprs(&plan->arena, node);
    const double lanes = node->real == WEFT_F32 ? plan->device.f32_lanes : plan->device.f64_lanes;
    double per_vector = 2.0 * node->stores.count + (node->body ? (double)strlen(node->body->text) / 40 : 0);
    double per_row = 10;
    WEFT_EACH (id, node->pool.exprs) {
        const weft_expr *expr = node->pool.exprs.items[id];
        if (needed[id])
            *(node->rank && expr->axes >> (node->rank - 1) & 1 ? &per_vector : &per_row) +=
                weft_ops[expr->op].cost;
    }
    const double length = node->list ? 1 : fmin((double)row_length(&node->box, node->rank), node->cells);
    return node->cells / length * (per_row + ceil(length / lanes) * per_vector) * 0.17e-9;
}

static int lanes_of(const weft_plan *plan, const weft_group *group)
{
    bool is_all_f64 = true;
    if (weft_node_has_views(group->nodes.items[0]))
        return weft_line_lanes(plan, group->nodes.items[0]);
    WEFT_EACH (n, group->nodes) {
        const weft_node *node = group->nodes.items[n];
        const int last = node->rank - 1;
        if (last < 0 || node->list || (node->box_moves && (node->lo[last]->loops || node->hi[last]->loops)))
            return 1;
        /* A sum has the same lanes in any group, so that its order is the same. */
        is_all_f64 &= node->real == WEFT_F64 && node->reduction != WEFT_SUM;
    }
    if (plan->options.shape == WEFT_SHAPE_GPU || row_length(&group->box, group->rank) <= THIN)
        return 1;
    return is_all_f64 ? WEFT_MAX(plan->device.f64_lanes, 1) : plan->device.f32_lanes;
}

void weft_group_add(weft_plan *plan, weft_group *group, weft_node *node)
{
    WEFT_PUSH(&plan->arena, group->nodes, node);
    group->box = weft_box_hull(&group->box, &node->box);
    group->weight += weight_of(node);
    group->seconds += seconds_of(plan, node);
    group->lanes = lanes_of(plan, group);
    group->items = node->reduction ? node->items : group->items;
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        if (!access->mode)
            continue;
        const int at = weft_ints_add(&plan->arena, &group->buffers, access->buffer);
        if (at == group->is_written.count)
            WEFT_PUSH(&plan->arena, group->is_written, false);
        group->is_written.items[at] |= (access->mode & WEFT_WRITE) != 0;
    }
}

weft_group *weft_group_create(weft_plan *plan, weft_node *node)
{
    weft_group *group = WEFT_NEW(&plan->arena, weft_group, 1);
    group->rank = node->rank;
    group->box = node->box;
    group->is_serial = node->is_serial;
    group->grain = node->rank == 1 && !weft_node_has_views(node) ? WEFT_ROW_OF_ONE_AXIS : 1;
    weft_group_add(plan, group, node);
    return group;
}

/* Whether the node reads a temporary that the group makes: fusing then saves a whole buffer. */
static bool takes_temporary(const weft_plan *plan, const weft_group *group, const weft_node *node)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        const int at = weft_ints_find(&group->buffers, access->buffer);
        if (access->mode == WEFT_READ && plan->buffers.items[access->buffer].is_cellwise && at >= 0 &&
            group->is_written.items[at])
            return true;
    }
    return false;
}

static int row_cuts(weft_plan *plan, const weft_group *group, const weft_node *node)
{
    weft_ints cuts = {0};
    for (int n = 0; n <= group->nodes.count; n++) {
        const weft_box *box = n < group->nodes.count ? &group->nodes.items[n]->box : &node->box;
        weft_ints_add(&plan->arena, &cuts, (int)box->lo[node->rank - 1]);
        weft_ints_add(&plan->arena, &cuts, (int)box->hi[node->rank - 1]);
    }
    return cuts.count;
}

static bool boxes_suit_cpu(weft_plan *plan, const weft_group *group, const weft_node *node)
{
    const int rank = node->rank;
    const weft_box hull = weft_box_hull(&group->box, &node->box);
    if (weft_box_contains(&node->box, &hull) && weft_box_contains(&group->box, &hull))
        return true;
    if (row_cuts(plan, group, node) > MAX_ROW_CUTS)
        return false;
    if (takes_temporary(plan, group, node))
        return true;
    const int64_t own = row_length(&node->box, rank), theirs = row_length(&group->box, rank);
    return fmin(row_count(&node->box, rank), row_count(&group->box, rank)) >= 0.75 * row_count(&hull, rank) &&
           (own <= THIN) == (theirs <= THIN) && 4 * row_length(&hull, rank) <= 5 * WEFT_MAX(own, theirs);
}

/* The hull deals the cells out to work-items, and must not change the order of a sum. */
static bool is_sum_inside(const weft_node *node, const weft_box *hull)
{
    return node->reduction == WEFT_SUM && !weft_box_contains(&node->box, hull);
}

/* A reduction fixes the number of work-items, so it must be as large as the rest of its group. */
static bool boxes_suit_gpu(const weft_group *group, const weft_node *node)
{
    const weft_box hull = weft_box_hull(&group->box, &node->box);
    const double cells = weft_box_cells(&hull), theirs = weft_box_cells(&group->box);
    WEFT_EACH (n, group->nodes)
        if (is_sum_inside(group->nodes.items[n], &hull))
            return false;
    if (is_sum_inside(node, &hull) ||
        (node->reduction && (cells > 2 * node->cells || (group->items && group->items != node->items))) ||
        (group->items && cells > 2 * theirs))
        return false;
    return cells <= 1.25 * fmax(node->cells, theirs);
}

static const char *limit_passed(const weft_plan *plan, const weft_group *group, const weft_node *node)
{
    int arguments = 0, streams = 0, added = 0;
    WEFT_EACH (n, group->buffers) {
        const weft_placed *placed = &plan->buffers.items[group->buffers.items[n]];
        arguments += !placed->is_pooled;
        streams += !placed->is_cellwise && placed->buffer.form.rank >= WEFT_MAX(group->rank, 1);
    }
    WEFT_EACH (n, node->accesses)
        added += node->accesses.items[n].mode &&
                 weft_ints_find(&group->buffers, node->accesses.items[n].buffer) < 0;
    if (arguments + added > weft_argument_limit(plan))
        return "one loop would need more buffers than a kernel takes as arguments";
    if (group->weight + weight_of(node) > MAX_WEIGHT)
        return "one loop would pass the limit on code size";
    if (added && streams >= MAX_STREAMS && plan->options.shape == WEFT_SHAPE_CPU &&
        !takes_temporary(plan, group, node))
        return "one loop would stream too many arrays at once";
    return NULL;
}

const char *weft_group_refusal(weft_plan *plan, const weft_group *group, const weft_node *node)
{
    const weft_node *first = group->nodes.items[0];
    if (first->rank != node->rank)
        return "their boxes have different numbers of axes";
    if (strcmp(first->when_key, node->when_key) != 0)
        return "they run under different conditions";
    if (first->box_moves || node->box_moves)
        return "a box moves with a loop index";
    if (first->list || node->list)
        return "a list is walked item by item";
    if (first->is_serial != node->is_serial)
        return "a fold of partial results runs on one core";
    if (plan->options.shape == WEFT_SHAPE_CPU ? !boxes_suit_cpu(plan, group, node)
                                              : !boxes_suit_gpu(group, node))
        return "their boxes differ too much";
    return limit_passed(plan, group, node);
}
