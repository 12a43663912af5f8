/* What the nodes that hand something to the host share: scalars that a node before them sets, and their
 * order. The planner keeps only the order that buffers ask for, so nodes whose order shows all touch one
 * scalar. */
#include <string.h>

#include "graph/loader.h"

static const weft_array scalar = {.type = WEFT_I64};

void weft_delivery_create(weft_loader *loader, weft_node *node, bool keeps_order)
{
    node->delivery = WEFT_NEW(loader->arena, weft_delivery, 1);
    node->delivery->share = -1;
    node->delivery->keeps_order = keeps_order;
    loader->graph->outputs.keeps_order |= keeps_order;
}

/* A checkpoint holds a buffer under its name, and none that has no name. */
static int add_named_scalar(weft_loader *loader, const char *name, const char *place, weft_type type)
{
    WEFT_PUSH(loader->arena, loader->graph->buffers,
              (weft_buffer){name, place, {.type = type}, .is_internal = true});
    WEFT_PUSH(loader->arena, loader->is_written, false);
    return loader->graph->buffers.count - 1;
}

int weft_add_scalar(weft_loader *loader, const weft_json *at, weft_type type)
{
    const char *place = weft_place(loader, at);
    const size_t before_path = WEFT_MIN(strlen(place), strlen(loader->graph->path) + strlen(": "));
    return add_named_scalar(loader, place + before_path, place, type);
}

weft_status weft_setter_create(weft_loader *loader, const weft_node *user, const weft_json *users_json,
                               const weft_json *at, weft_node **out)
{
    weft_node *setter = *out = weft_node_create(loader, WEFT_NODE_GRID, at);
    setter->is_internal = true;
    setter->stage = "map";
    if (!user->when)
        return WEFT_OK;
    setter->when_key = user->when_key;
    if (user->when->reads) {
        setter->when = weft_expr_read(&setter->pool, WEFT_OP_READ, user->when->which, WEFT_I64, 0, NULL);
        return WEFT_OK;
    }
    const weft_json when = weft_json_key(users_json, "when");
    const weft_expr *condition;
    WEFT_TRY(weft_parse(&(weft_scope){loader, setter, .role = "a condition"}, &when, &condition));
    setter->when = weft_expr_in_f64(&setter->pool, condition);
    return WEFT_OK;
}

void weft_setter_finish(weft_loader *loader, weft_node *setter, weft_node *user)
{
    if (!setter->stores.count || (user->when && user->when->range.lo == 0 && user->when->range.hi == 0))
        return;
    WEFT_EACH (n, setter->stores)
        WEFT_PUSH(loader->arena, user->accesses,
                  weft_access_whole(setter->accesses.items[setter->stores.items[n].access].buffer, &scalar,
                                    WEFT_READ));
    weft_finish_grid_node(loader, setter);
    WEFT_PUSH(loader->arena, *loader->preceding, setter);
}

static int turn_of(weft_loader *loader)
{
    weft_outputs *outputs = &loader->graph->outputs;
    if (!outputs->has_turn)
        outputs->turn = add_named_scalar(loader, "", loader->graph->path, WEFT_I64);
    outputs->has_turn = true;
    return outputs->turn;
}

static bool shows_its_order(const weft_outputs *outputs, const weft_delivery *delivery)
{
    WEFT_EACH (n, delivery->entries)
        if (outputs->results.items[delivery->entries.items[n].result].is_shared)
            return true;
    return delivery->keeps_order;
}

static void take_turns(weft_loader *loader, const weft_nodes *nodes, bool with_asserts)
{
    const weft_outputs *outputs = &loader->graph->outputs;
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        take_turns(loader, &node->nodes, node->is_session ? outputs->keeps_order : with_asserts);
        if (node->required && with_asserts)
            weft_add_store(loader, node, &(weft_target){.buffer = turn_of(loader)},
                           weft_expr_constant(&node->pool, weft_integer(0), 0));
        else if (node->delivery && (node == outputs->exchange || shows_its_order(outputs, node->delivery)))
            WEFT_PUSH(loader->arena, node->accesses,
                      weft_access_whole(turn_of(loader), &scalar, WEFT_UPDATE));
    }
}

/* A session's loop never ends, so the asserts before it must not be put after it. */
void weft_order_deliveries(weft_loader *loader)
{
    const weft_outputs *outputs = &loader->graph->outputs;
    take_turns(loader, &loader->graph->nodes, outputs->keeps_order || outputs->exchange);
}
