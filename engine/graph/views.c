/* Binds the ports of a line or item body. A view such as u[i, :, k] is an access with no index on its whole
 * axes, so the planner sees a footprint like any other. */
#include <string.h>

#include "graph/body_reader.h"
#include "graph/edges.h"

weft_array weft_view_box(const char *text, const weft_array *form)
{
    weft_array box = *form;
    const char *at = strchr(text, '[');
    for (int axis = 0; at && (*at == '[' || *at == ',') && axis < form->rank; axis++) {
        at += 1 + strspn(at + 1, " \t\r\n");
        box.shape[axis] = *at == ':' ? 1 : form->shape[axis];
        at = weft_find_outside_brackets(at, ",]");
    }
    return box;
}

static weft_status check_port(const weft_loader *loader, const weft_json *at, const weft_body *body,
                              const weft_port *port, const weft_target *target)
{
    const weft_array *form = &loader->graph->buffers.items[target->buffer].form;
    int whole = 0;
    for (int axis = 0; axis < form->rank; axis++)
        whole += !target->indices[axis];
    if (port->whole_axes >= 0 && whole != port->whole_axes)
        return weft_fail_at(loader->err, at, "this port takes a view with %d \":\", not %d", port->whole_axes,
                            whole);
    if (port->sharing != WEFT_OWN_PLACE && body->kind != WEFT_ITEM_BODY)
        return weft_fail_at(loader->err, at, "only a WEFT_ITEM can scatter or accumulate");
    if (port->sharing == WEFT_ACCUMULATE && form->type != WEFT_I64)
        return weft_fail_at(loader->err, at,
                            "accumulate into an i64 buffer, in fixed point, so that the order cannot matter");
    return WEFT_OK;
}

weft_status weft_bind_view(weft_scope *scope, const weft_json *at, weft_body *body, weft_binding *binding)
{
    weft_loader *loader = scope->loader;
    weft_node *node = scope->node;
    const weft_port *port = binding->port;
    const bool has_colon = json_is_string(at->value) && strchr(json_string_value(at->value), ':');
    if (!at->value && port->is_optional)
        return WEFT_OK;
    if (port->mode == WEFT_READ && port->whole_axes <= 0 && !has_colon)
        return weft_parse(scope, at, &binding->value);
    weft_target target;
    WEFT_TRY(weft_parse_view(scope, at, &target));
    WEFT_TRY(check_port(loader, at, body, port, &target));
    binding->view = body->views.count;
    binding->store = node->stores.count;
    WEFT_PUSH(loader->arena, body->views, (weft_bound_view){node->accesses.count, port->sharing});
    if (port->mode == WEFT_READ) {
        const weft_array *form = &loader->graph->buffers.items[target.buffer].form;
        WEFT_PUSH(loader->arena, node->accesses,
                  weft_access_at(node, target.buffer, form, WEFT_READ, target.indices));
        return WEFT_OK;
    }
    weft_add_store(loader, node, &target, NULL);
    node->accesses.items[node->accesses.count - 1].mode = port->sharing ? WEFT_UPDATE : port->mode;
    return port->sharing ? WEFT_OK : weft_check_store(loader, node, at);
}

static int lane_axis_of(const weft_node *node)
{
    const weft_access *first = &node->accesses.items[node->stores.items[0].access];
    int axis = -1;
    for (int along = 0; along < WEFT_MAX_RANK; along++)
        axis = WEFT_MAX(axis, first->axes[along].follows);
    return axis;
}

static bool meet_in_place(const weft_node *node, const weft_access *a, const weft_access *b)
{
    const weft_touch first = {node, a, a->region}, second = {node, b, b->region};
    if (a == b || a->buffer != b->buffer || !weft_touches_conflict(&first, &second))
        return true;
    for (int axis = 0; axis < node->rank; axis++)
        if (!weft_touches_are_level(&first, &second, axis))
            return false;
    return true;
}

weft_status weft_finish_views(const weft_loader *loader, const weft_node *node, weft_body *body)
{
    body->lane_axis = body->kind == WEFT_LINE_BODY && node->stores.count ? lane_axis_of(node) : -1;
    WEFT_EACH (n, node->stores) {
        const weft_access *write = &node->accesses.items[node->stores.items[n].access];
        WEFT_EACH (other, node->accesses)
            if (!meet_in_place(node, write, &node->accesses.items[other]))
                return weft_fail(
                    loader->err, WEFT_BAD_INPUT,
                    "%s: the node writes \"%s\" and also touches it from other cells: write another "
                    "buffer",
                    node->place, loader->graph->buffers.items[write->buffer].name);
    }
    return WEFT_OK;
}
