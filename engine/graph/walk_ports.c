/* What a list node touches: its ports, and the accesses that stand for them. Any index may come from data, so
 * each access is to a whole buffer. */
#include <math.h>

#include "graph/walk_loader.h"

static const double usual_largest = 1e12, least_largest = 1e-250, greatest_largest = 1e250;

static weft_walk *walk_of(const weft_node *node)
{
    return (weft_walk *)node->walk;
}

static int add_access(weft_loader *loader, weft_node *node, int buffer, weft_walk_use use)
{
    weft_walk *walk = walk_of(node);
    const bool only_reads = use == WEFT_READS || (use == WEFT_WALKS && walk->kind == WEFT_READ_ITEMS);
    WEFT_EACH (n, node->accesses)
        if (node->accesses.items[n].buffer == buffer && walk->uses.items[n] == (int)use)
            return n;
    loader->is_written.items[buffer] |= !only_reads;
    WEFT_PUSH(loader->arena, walk->uses, use);
    WEFT_PUSH(loader->arena, node->accesses,
              weft_access_whole(buffer, &loader->graph->buffers.items[buffer].form,
                                only_reads ? WEFT_READ : WEFT_UPDATE));
    return node->accesses.count - 1;
}

static void add_list(weft_loader *loader, weft_node *node, const weft_item_list *list, weft_walk_use use)
{
    for (int n = 0; n <= list->record->fields.count; n++)
        add_access(loader, node, list->count + n, use);
}

weft_walk *weft_walk_create(weft_loader *loader, weft_node *node, weft_walk_kind kind, weft_item_list *list)
{
    weft_walk *walk = WEFT_NEW(loader->arena, weft_walk, 1);
    *walk = (weft_walk){.kind = kind, .list = list};
    node->walk = walk;
    while (walk->uses.count < node->accesses.count)
        WEFT_PUSH(loader->arena, walk->uses, WEFT_READS);
    if (list) {
        list->is_shuffled |= kind == WEFT_FILTER_ITEMS;
        add_list(loader, node, list, kind == WEFT_DRAIN ? WEFT_DRAINS : WEFT_WALKS);
    }
    return walk;
}

int weft_walk_add_fault(weft_loader *loader, const char *place, const char *message)
{
    WEFT_PUSH(loader->arena, loader->graph->faults,
              weft_arena_format(loader->arena, "%s: %s", place, message));
    return loader->graph->faults.count;
}

static weft_status bind_view(weft_scope *scope, weft_node *node, const weft_json *at, weft_walk_port *port)
{
    weft_loader *loader = scope->loader;
    weft_target target = {0};
    WEFT_TRY(weft_parse_view(scope, at, &target));
    const weft_buffer *buffer = &loader->graph->buffers.items[target.buffer];
    if (buffer->field || (buffer->list && port->use != WEFT_READS))
        return weft_fail_at(loader->err, at, "bind the port to the whole list \"%s\"", buffer->list->name);
    port->access = add_access(loader, node, target.buffer, port->use);
    for (int axis = 0; axis < buffer->form.rank; axis++)
        port->indices[axis] = target.indices[axis];
    return WEFT_OK;
}

static const weft_buffer *buffer_of(const weft_loader *loader, const weft_node *node,
                                    const weft_walk_port *port)
{
    return &loader->graph->buffers.items[node->accesses.items[port->access].buffer];
}

static weft_status load_sums(weft_scope *scope, weft_node *node, const weft_json *at, weft_walk_port *port)
{
    weft_loader *loader = scope->loader;
    const weft_json given = weft_json_key(at, "largest");
    const weft_buffer *buffer = buffer_of(loader, node, port);
    const weft_expr *largest = weft_expr_constant(&scope->node->pool, weft_real(usual_largest), 0);
    if (buffer->form.type == WEFT_I64 && !given.value)
        return WEFT_OK;
    if (weft_type_is_integer(buffer->form.type))
        return weft_fail_at(loader->err, at, "%s needs a buffer of %s", given.value ? "\"largest\"" : "a sum",
                            given.value ? "f64 or f32" : "f64, f32 or i64");
    if (given.value)
        WEFT_TRY(weft_parse(scope, &given, &largest));
    const double bound = largest->value.real;
    if (largest->op != WEFT_OP_CONSTANT || !(bound >= least_largest && bound <= greatest_largest))
        return weft_fail_at(loader->err, &given, "expected a constant from %g to %g", least_largest,
                            greatest_largest);
    frexp(bound, &port->exponent);
    port->fault = weft_walk_add_fault(
        loader, weft_place(loader, at),
        weft_arena_format(loader->arena, "a term or a sum for \"%s\" is NaN, or larger than \"largest\" (%g)",
                          buffer->name, bound));
    node->uses_f64 = true;
    return WEFT_OK;
}

weft_status weft_load_walk_port(weft_scope *scope, weft_node *node, const weft_json *at, weft_walk_port *port)
{
    static const char *const keys[] = {"read", "accumulate", "scatter", "append", "largest", NULL};
    weft_loader *loader = scope->loader;
    const bool has_bound = json_object_get(at->value, "largest") && json_object_get(at->value, "accumulate");
    WEFT_TRY(weft_check_identifier(loader, at, port->name));
    WEFT_TRY(weft_json_known_keys(at, keys, loader->err));
    while (port->use <= WEFT_APPENDS && !json_object_get(at->value, keys[port->use]))
        port->use++;
    if (port->use > WEFT_APPENDS || json_object_size(at->value) != 1U + has_bound)
        return weft_fail_at(loader->err, at,
                            "a list body's port has one of the keys \"read\", \"scatter\", \"append\" and "
                            "\"accumulate\", which may go with \"largest\"");
    const weft_json bound = weft_json_key(at, keys[port->use]);
    weft_item_list *list = weft_item_list_named(loader, &bound);
    if (port->use == WEFT_APPENDS) {
        WEFT_TRY(weft_find_item_list(loader, &bound, &list));
        list->is_shuffled = true;
    }
    if (list && port->use == WEFT_ACCUMULATES)
        return weft_fail_at(loader->err, &bound, "sums go into a buffer, and \"%s\" is a list", list->name);
    port->list = list;
    if (list)
        add_list(loader, node, list, port->use);
    else
        WEFT_TRY(bind_view(scope, node, &bound, port));
    return port->use == WEFT_ACCUMULATES ? load_sums(scope, node, at, port) : WEFT_OK;
}

weft_status weft_load_walk_count(weft_loader *loader, weft_node *node, const weft_json *at)
{
    weft_walk *walk = walk_of(node);
    weft_scope scope = {loader, node, .role = "a count"};
    const char *text = json_string_value(at->value);
    if (!text || (weft_first_buffer_in(loader, text) < 0))
        return weft_parse_whole(loader, node, at, scope.role, 0, 0x1p52, &walk->count);
    WEFT_TRY(bind_view(&scope, node, at, &walk->count_cell));
    const weft_array *form = &buffer_of(loader, node, &walk->count_cell)->form;
    bool is_one_cell = form->type == WEFT_I32 || form->type == WEFT_I64;
    for (int axis = 0; axis < form->rank; axis++)
        is_one_cell &= walk->count_cell.indices[axis] != NULL;
    return is_one_cell ? WEFT_OK : weft_fail_at(loader->err, at, "expected one cell of an i32 or i64 buffer");
}

weft_status weft_check_walk_ports(const weft_loader *loader, const weft_node *node)
{
    const int *uses = node->walk->uses.items;
    WEFT_EACH (a, node->accesses)
        WEFT_EACH (b, node->accesses) {
            const weft_access *other = &node->accesses.items[b];
            const weft_buffer *buffer = &loader->graph->buffers.items[other->buffer];
            if (a == b || node->accesses.items[a].buffer != other->buffer || (buffer->list && !buffer->field))
                continue;
            const char *name = buffer->list ? buffer->list->name : buffer->name;
            if (uses[a] == WEFT_SCATTERS)
                return weft_fail(loader->err, WEFT_BAD_INPUT,
                                 "%s: the node scatters into \"%s\", so it cannot use it in any other way",
                                 node->place, name);
            if (uses[a] == WEFT_READS && uses[b] >= WEFT_WALKS && other->mode & WEFT_WRITE)
                return weft_fail(loader->err, WEFT_BAD_INPUT,
                                 "%s: the node changes the items of \"%s\", so no port can read them",
                                 node->place, name);
        }
    return WEFT_OK;
}
