/* gather(table, grid) in a loop that leaves the grid alone. Most rows of a grid of materials hold one index,
 * so nodes before the loop find each row's least and greatest index, and where they are equal the code
 * generator looks the value up once for the row. */
#include "plan/passes.h"

/* Shorter rows do not repay the test. */
enum { MIN_ROW = 16 };

typedef struct {
    weft_node *node;
    int access;
} use;

typedef WEFT_LIST(use) uses;

static bool is_gather_index(const weft_node *node, const weft_expr *read)
{
    WEFT_EACH (n, node->lookups)
        if (node->lookups.items[n].index == read)
            return false;
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        if (access->mode && access->read && access->read->op == WEFT_OP_GATHER &&
            access->read->operands[0] == read)
            return true;
    }
    return false;
}

static bool is_row_of_indices(const weft_node *node, const weft_access *access)
{
    const weft_expr *read = access->read;
    const int last = node->rank - 1;
    if (!access->mode || !read || read->op != WEFT_OP_READ || !read->is_integer || read->count < 2 ||
        last < 1 || node->box_moves || node->list || weft_node_has_views(node) ||
        access->axes[read->count - 1].follows != last)
        return false;
    for (int axis = 0; axis < read->count - 1; axis++)
        if (read->operands[axis]->axes >> last & 1)
            return false;
    return is_gather_index(node, read);
}

static void find_uses(weft_plan *plan, weft_node *node, uses *found)
{
    WEFT_EACH (n, node->nodes)
        find_uses(plan, node->nodes.items[n], found);
    WEFT_EACH (n, node->accesses)
        if (is_row_of_indices(node, &node->accesses.items[n]))
            WEFT_PUSH(&plan->arena, *found, (use){node, n});
}

static int add_row_extremes(weft_plan *plan, const weft_node *loop, int grid, const weft_box *box,
                            weft_reduction reduction, weft_nodes *before_loop)
{
    const weft_buffer buffer = plan->buffers.items[grid].buffer;
    const char *name =
        weft_arena_format(&plan->arena, "row %s of %s", reduction == WEFT_LEAST ? "min" : "max", buffer.name);
    weft_array form = buffer.form;
    form.shape[--form.rank] = 0;
    const int extremes = weft_add_buffer(plan, loop, name, form);
    weft_node *node = weft_node_over(plan, loop, name, buffer.form.rank, box);
    const weft_expr *position[WEFT_MAX_RANK];
    node->stage = "reduce";
    node->reduction = reduction;
    weft_node_position(node, position);
    weft_node_store_partials(plan, node, extremes, weft_node_read(plan, node, grid, position));
    WEFT_PUSH(&plan->arena, *before_loop, node);
    return extremes;
}

static int grid_of(use where)
{
    return where.node->accesses.items[where.access].buffer;
}

static void hoist_grid(weft_plan *plan, const weft_node *loop, const uses *found, int grid,
                       weft_nodes *before_loop)
{
    const int last = plan->buffers.items[grid].buffer.form.rank - 1;
    weft_box box = weft_box_of(&plan->buffers.items[grid].buffer.form), written = {0};
    if (weft_writes_within(plan, loop, grid, &box, &written))
        return;
    box.lo[last] = WEFT_MAX_EXTENT;
    box.hi[last] = 0;
    for (int round = 0, least = -1, greatest = -1; round < 2; round++) {
        WEFT_EACH (n, *found) {
            weft_node *node = found->items[n].node;
            const weft_access access = node->accesses.items[found->items[n].access];
            const int64_t lo = access.region.lo[last], hi = access.region.hi[last];
            if (access.buffer == grid && round == 0 && hi - lo >= MIN_ROW) {
                box.lo[last] = WEFT_MIN(box.lo[last], lo);
                box.hi[last] = WEFT_MAX(box.hi[last], hi);
            } else if (access.buffer == grid && round == 1 && hi - lo > 1 && lo >= box.lo[last] &&
                       hi <= box.hi[last]) {
                const weft_lookup lookup = {access.read,
                                            weft_node_read(plan, node, least, access.read->operands),
                                            weft_node_read(plan, node, greatest, access.read->operands)};
                WEFT_PUSH(&plan->arena, node->lookups, lookup);
            }
        }
        if (round == 1 || weft_box_is_empty(&box))
            return;
        least = add_row_extremes(plan, loop, grid, &box, WEFT_LEAST, before_loop);
        greatest = add_row_extremes(plan, loop, grid, &box, WEFT_GREATEST, before_loop);
    }
}

static weft_nodes hoist_in(weft_plan *plan, const weft_nodes *nodes)
{
    weft_nodes result = {0};
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        if (node->kind == WEFT_NODE_LOOP) {
            uses found = {0};
            weft_ints grids = {0};
            find_uses(plan, node, &found);
            WEFT_EACH (n, found)
                weft_ints_add(&plan->arena, &grids, grid_of(found.items[n]));
            WEFT_EACH (n, grids)
                hoist_grid(plan, node, &found, grids.items[n], &result);
            node->nodes = hoist_in(plan, &node->nodes);
        }
        WEFT_PUSH(&plan->arena, result, node);
    }
    return result;
}

void weft_hoist_lookups(weft_plan *plan)
{
    if (plan->options.shape == WEFT_SHAPE_CPU && plan->device.f32_lanes > 1)
        plan->nodes = hoist_in(plan, &plan->nodes);
}
