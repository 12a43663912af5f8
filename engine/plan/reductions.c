/* Splits a reduction into a tail, which can fuse with whatever makes its values, and a fold of the tail's
 * partial results. A partial belongs to a row of the box (CPU shape) or to one of a fixed number of
 * work-items (GPU shape), so neither threads nor tiles change the order of a sum. */
#include "plan/passes.h"

enum { GPU_SERIAL_CELLS = 64, GPU_FEW_ITEMS = 256, GPU_MANY_ITEMS = 65536 };

static int64_t partial_count(const weft_plan *plan, const weft_node *node, bool is_fold)
{
    if (plan->options.shape == WEFT_SHAPE_GPU) {
        if (node->cells <= (is_fold ? GPU_FEW_ITEMS : GPU_SERIAL_CELLS))
            return 1;
        if (is_fold || node->cells <= GPU_FEW_ITEMS * GPU_SERIAL_CELLS)
            return GPU_FEW_ITEMS;
        return (int64_t)WEFT_MIN(node->cells / 4, GPU_MANY_ITEMS) / GPU_FEW_ITEMS * GPU_FEW_ITEMS;
    }
    if (is_fold)
        return 1;
    if (node->rank == 1)
        return weft_floor_divide(node->box.hi[0] - 1, WEFT_ROW_OF_ONE_AXIS) -
               weft_floor_divide(node->box.lo[0], WEFT_ROW_OF_ONE_AXIS) + 1;
    int64_t rows = 1;
    for (int axis = 0; axis < node->rank - 1; axis++)
        rows *= node->box.hi[axis] - node->box.lo[axis];
    return rows;
}

/* Keeps the tail's target, condition and operation. */
static weft_node *fold_of(weft_plan *plan, const weft_node *tail, int partials)
{
    weft_node *fold = weft_node_clone(plan, tail);
    const weft_expr *position[WEFT_MAX_RANK];
    fold->name = weft_arena_format(&plan->arena, "%s (fold)", tail->name);
    fold->is_internal = true;
    fold->is_serial = plan->options.shape == WEFT_SHAPE_CPU;
    fold->rank = 1;
    fold->box = weft_box_of(&plan->buffers.items[partials].buffer.form);
    fold->box_moves = false;
    fold->cells = weft_box_cells(&fold->box);
    fold->fault = 0;
    fold->lookups.count = 0;
    fold->stores.items[0].value = NULL;
    weft_node_drop_unneeded_reads(&plan->arena, fold);
    weft_node_position(fold, position);
    fold->stores.items[0].value = weft_node_read(plan, fold, partials, position);
    return fold;
}

static void split(weft_plan *plan, weft_node *node, bool is_fold, weft_nodes *into)
{
    const weft_assignment store = node->stores.items[0];
    const weft_access *target = &node->accesses.items[store.access];
    WEFT_PUSH(&plan->arena, *into, node);
    node->items = target->is_partial ? 0 : partial_count(plan, node, is_fold);
    if (node->items <= 1)
        return;
    const weft_array form = {plan->buffers.items[target->buffer].buffer.form.type, 1, {node->items}, NULL};
    const int partials =
        weft_add_buffer(plan, node, weft_arena_format(&plan->arena, "partials of %s", node->name), form);
    weft_node *fold = fold_of(plan, node, partials);
    weft_node_store_partials(plan, node, partials, store.value);
    split(plan, fold, true, into);
}

static weft_nodes split_in(weft_plan *plan, const weft_nodes *nodes)
{
    weft_nodes result = {0};
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        node->nodes = split_in(plan, &node->nodes);
        if (node->reduction)
            split(plan, node, false, &result);
        else
            WEFT_PUSH(&plan->arena, result, node);
    }
    return result;
}

void weft_split_reductions(weft_plan *plan)
{
    plan->nodes = split_in(plan, &plan->nodes);
}
