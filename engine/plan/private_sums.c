/* In the CPU shape, gives each work-item of an item body its own copy of what the body accumulates into,
 * which it adds to without atomics. A fold then adds the copies to the buffer, and leaves them zero for the
 * next run. */
#include "plan/passes.h"

/* The fold of a copy's cell costs about this fraction of an item's atomic additions. */
enum { CELLS_FOR_AN_ITEM = 8, MOST_COPIES = 32 };

/* Memory that the copies of all ranks may take. Beyond the caches an addition waits for its cell, atomic or
 * not. */
static const double most_bytes = 256 << 20;

static int copies_of(const weft_plan *plan)
{
    return plan->options.tuning.pieces ? plan->options.tuning.pieces : plan->device.compute_units;
}

static bool is_worth_copying(const weft_plan *plan, const weft_node *node, const weft_access *sums)
{
    const weft_array *form = &plan->buffers.items[sums->buffer].buffer.form;
    const double cells = (double)weft_array_count(form) * copies_of(plan);
    for (int axis = 0; axis < form->rank; axis++)
        if (sums->axes[axis].follows >= 0)
            return false;
    return form->rank < WEFT_MAX_RANK && copies_of(plan) <= MOST_COPIES && cells > 0 &&
           cells <= CELLS_FOR_AN_ITEM * node->cells && cells * plan->ranks * sizeof(int64_t) <= most_bytes;
}

static weft_node *fold_of(weft_plan *plan, const weft_node *node, const weft_access *sums, int copies)
{
    weft_node *fold = weft_node_sequel(plan, node, "fold");
    const weft_expr *indices[1 + WEFT_MAX_RANK];
    fold->rank = plan->buffers.items[sums->buffer].buffer.form.rank;
    fold->box = sums->region;
    fold->box_moves = false;
    fold->cells = weft_box_cells(&fold->box);
    fold->lookups.count = 0;
    weft_node_position(fold, indices + 1);
    const weft_expr *total = weft_node_read(plan, fold, sums->buffer, indices + 1);
    for (int copy = 0; copy < copies_of(plan); copy++) {
        indices[0] = weft_expr_constant(&fold->pool, weft_integer(copy), 0);
        total =
            weft_expr_binary(&fold->pool, WEFT_OP_ADD, total, weft_node_read(plan, fold, copies, indices));
        weft_node_store(plan, fold, copies, indices, weft_expr_constant(&fold->pool, weft_integer(0), 0));
    }
    weft_node_store(plan, fold, sums->buffer, indices + 1, total);
    return fold;
}

/* The access has index 0 on the copies' axis, to which the generated code adds the work-item's number. */
static weft_node *use_copies(weft_plan *plan, weft_node *node, int access)
{
    const weft_access sums = node->accesses.items[access];
    const weft_buffer buffer = plan->buffers.items[sums.buffer].buffer;
    weft_array form = {WEFT_I64, buffer.form.rank + 1, {copies_of(plan)}, NULL};
    const weft_expr *indices[WEFT_MAX_RANK] = {weft_expr_constant(&node->pool, weft_integer(0), 0)};
    for (int axis = 0; axis < buffer.form.rank; axis++) {
        form.shape[axis + 1] = buffer.form.shape[axis];
        indices[axis + 1] = sums.axes[axis].index;
    }
    const int copies =
        weft_add_buffer(plan, node, weft_arena_format(&plan->arena, "copies of %s", buffer.name), form);
    weft_access *own = &node->accesses.items[access];
    *own = weft_access_at(node, copies, &form, WEFT_UPDATE, indices);
    own->region.hi[0] = form.shape[0];
    own->is_private = true;
    return fold_of(plan, node, &sums, copies);
}

static weft_nodes copy_in(weft_plan *plan, const weft_nodes *nodes)
{
    weft_nodes result = {0};
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        node->nodes = copy_in(plan, &node->nodes);
        WEFT_PUSH(&plan->arena, result, node);
        for (int n = 0; node->body && n < node->body->views.count; n++) {
            const weft_bound_view view = node->body->views.items[n];
            if (view.sharing == WEFT_ACCUMULATE &&
                is_worth_copying(plan, node, &node->accesses.items[view.access]))
                WEFT_PUSH(&plan->arena, result, use_copies(plan, node, view.access));
        }
    }
    return result;
}

void weft_make_sums_private(weft_plan *plan)
{
    if (plan->options.shape == WEFT_SHAPE_CPU)
        plan->nodes = copy_in(plan, &plan->nodes);
}
