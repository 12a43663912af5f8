/* Tools for the passes that add or change nodes. */
#include "plan/passes.h"

#define COPY_LIST(arena, list)                                                                             \
    ((list).items = weft_arena_copy((arena), (list).items, (size_t)(list).count, sizeof((list).items[0])), \
     (list).capacity = (list).count)

weft_node *weft_node_clone(weft_plan *plan, const weft_node *node)
{
    weft_node *copy = weft_arena_copy(&plan->arena, node, 1, sizeof *node);
    /* A full list moves when it is pushed to, so the expressions can be shared until then. */
    copy->pool =
        (weft_pool){.arena = &plan->arena,
                    .exprs = {node->pool.exprs.items, node->pool.exprs.count, node->pool.exprs.count}};
    COPY_LIST(&plan->arena, copy->accesses);
    COPY_LIST(&plan->arena, copy->stores);
    COPY_LIST(&plan->arena, copy->lookups);
    copy->nodes = (weft_nodes){0};
    return copy;
}

weft_node *weft_node_sequel(weft_plan *plan, const weft_node *node, const char *role)
{
    weft_node *sequel = weft_node_clone(plan, node);
    sequel->name = weft_arena_format(&plan->arena, "%s (%s)", node->name, role);
    sequel->stage = "map";
    sequel->is_internal = true;
    sequel->body = NULL;
    sequel->fault = 0;
    sequel->stores.count = 0;
    WEFT_EACH (n, sequel->accesses)
        if (!node->when || sequel->accesses.items[n].read != node->when)
            sequel->accesses.items[n].mode = 0;
    return sequel;
}

weft_node *weft_node_over(weft_plan *plan, const weft_node *cause, const char *name, int rank,
                          const weft_box *box)
{
    const weft_node node = {.kind = WEFT_NODE_GRID,
                            .name = name,
                            .place = cause->place,
                            .stage = "map",
                            .is_internal = true,
                            .is_helper = true,
                            .pool.arena = &plan->arena,
                            .when_key = "",
                            .rank = rank,
                            .box = *box,
                            .cells = weft_box_cells(box),
                            .real = cause->real,
                            .stop_flag = -1};
    return weft_arena_copy(&plan->arena, &node, 1, sizeof node);
}

void weft_node_position(weft_node *node, const weft_expr **indices)
{
    for (int axis = 0; axis < node->rank; axis++)
        indices[axis] =
            weft_expr_index(&node->pool, WEFT_OP_AXIS, axis, node->box.lo[axis], node->box.hi[axis] - 1);
}

const weft_expr *weft_node_read(weft_plan *plan, weft_node *node, int buffer, const weft_expr *const *indices)
{
    const weft_array *form = &plan->buffers.items[buffer].buffer.form;
    weft_access access = weft_access_at(node, buffer, form, WEFT_READ, indices);
    access.read = weft_expr_read(&node->pool, WEFT_OP_READ, buffer, form->type, form->rank, indices);
    WEFT_PUSH(&plan->arena, node->accesses, access);
    return access.read;
}

void weft_node_store(weft_plan *plan, weft_node *node, int buffer, const weft_expr *const *indices,
                     const weft_expr *value)
{
    WEFT_PUSH(&plan->arena, node->stores, (weft_assignment){node->accesses.count, value});
    WEFT_PUSH(&plan->arena, node->accesses,
              weft_access_at(node, buffer, &plan->buffers.items[buffer].buffer.form, WEFT_WRITE, indices));
}

void weft_node_store_partials(weft_plan *plan, weft_node *node, int buffer, const weft_expr *value)
{
    weft_access access = weft_access_whole(buffer, &plan->buffers.items[buffer].buffer.form, WEFT_WRITE);
    access.is_partial = true;
    WEFT_EACH (n, node->stores)
        node->accesses.items[node->stores.items[n].access].mode = 0;
    node->stores.count = 0;
    WEFT_PUSH(&plan->arena, node->stores, (weft_assignment){node->accesses.count, value});
    WEFT_PUSH(&plan->arena, node->accesses, access);
}

int weft_add_buffer(weft_plan *plan, const weft_node *cause, const char *name, weft_array form)
{
    const int buffer = plan->buffers.count;
    WEFT_PUSH(&plan->arena, plan->buffers,
              (weft_placed){.buffer = {name, cause->place, form, .is_internal = true},
                            .origin = buffer,
                            .twin = -1,
                            .copies = 1,
                            .storage = -1});
    return buffer;
}

bool weft_writes_within(const weft_plan *plan, const weft_node *node, int buffer, const weft_box *box,
                        weft_box *hull)
{
    WEFT_EACH (n, node->nodes)
        weft_writes_within(plan, node->nodes.items[n], buffer, box, hull);
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        if (!(access->mode & WEFT_WRITE) ||
            plan->buffers.items[access->buffer].origin != plan->buffers.items[buffer].origin)
            continue;
        const weft_box written = weft_box_overlap(&access->region, box);
        if (!weft_box_is_empty(&written))
            *hull = weft_box_is_empty(hull) ? written : weft_box_hull(hull, &written);
    }
    return !weft_box_is_empty(hull);
}

int weft_argument_limit(const weft_plan *plan)
{
    return (int)WEFT_MIN(plan->device.max_argument_bytes / 8, 512) - WEFT_FIXED_ARGS -
           plan->graph->loop_depth;
}
