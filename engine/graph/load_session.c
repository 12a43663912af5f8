/* A session's graph: the nodes that run once, and an endless loop around the others. Its first node stands
 * for the host, and does nothing. Since it touches the buffers that the host may, the planner has their
 * values in memory, under one version, between any two passes. */
#include <string.h>

#include "graph/loader.h"
#include "graph/walk.h"
#include "weft/session.h"

static const int64_t most_runs = 1000000000000000, usual_runs = 100;

/* A list's field is read by the loop's last node instead, for which the list is sorted. */
static weft_status open_buffer(weft_loader *loader, weft_node *last, const weft_json *at, const char *name,
                               bool is_input)
{
    weft_node *exchange = loader->graph->outputs.exchange;
    weft_open_buffer open = {weft_arena_format(loader->arena, "%s", name),
                             .access = exchange->accesses.count};
    WEFT_TRY(weft_find_any_buffer(loader, at, name, &open.buffer, &open.is_complex));
    const weft_buffer *buffers = loader->graph->buffers.items, *first = &buffers[open.buffer];
    open.is_input = is_input && !first->list;
    for (int part = open.buffer; part <= open.buffer + open.is_complex; part++) {
        WEFT_PUSH(loader->arena, (first->field ? last : exchange)->accesses,
                  weft_access_whole(part, &buffers[part].form, open.is_input ? WEFT_UPDATE : WEFT_READ));
        loader->is_written.items[part] |= open.is_input;
    }
    if (first->list && first->field)
        WEFT_PUSH(loader->arena, last->accesses,
                  weft_access_whole(first->list->count, &(weft_array){0}, WEFT_READ));
    WEFT_PUSH(loader->arena, loader->graph->outputs.open_buffers, open);
    return WEFT_OK;
}

/* An entry that is malformed is refused later, with the other outputs. */
static weft_status open_buffers(weft_loader *loader, weft_node *last, const weft_json *root,
                                const char *const *names)
{
    const weft_json outputs = weft_json_key(root, "outputs");
    for (; names && *names; names++)
        WEFT_TRY(open_buffer(loader, last, root, *names, true));
    for (size_t n = 0; n < json_array_size(outputs.value); n++) {
        const weft_json item = weft_json_item(&outputs, n);
        const char *name = json_string_value(
            json_is_object(item.value) ? json_object_get(item.value, "buffer") : item.value);
        if (name)
            WEFT_TRY(open_buffer(loader, last, &item, name, false));
    }
    return WEFT_OK;
}

static weft_status find_first_of_run(const weft_loader *loader, const weft_json *nodes, const char *wanted,
                                     size_t *first)
{
    for (*first = 0; wanted && *first < json_array_size(nodes->value); ++*first) {
        const char *name = json_string_value(json_object_get(json_array_get(nodes->value, *first), "name"));
        if (name && strcmp(name, wanted) == 0)
            return WEFT_OK;
    }
    return wanted ? weft_fail_at(loader->err, nodes, "none is named \"%s\", so a session cannot run from it",
                                 wanted)
                  : WEFT_OK;
}

static weft_status load_range(weft_loader *loader, const weft_json *nodes, size_t first, size_t end,
                              weft_nodes *into)
{
    for (size_t n = first; n < end; n++) {
        const weft_json item = weft_json_item(nodes, n);
        WEFT_TRY(weft_load_node(loader, &item, into));
    }
    return WEFT_OK;
}

static weft_node *create_host_node(weft_loader *loader, const weft_json *nodes, const char *name)
{
    weft_node *node = weft_node_create(loader, WEFT_NODE_WRITE, nodes);
    node->name = name;
    node->stage = "write";
    node->is_internal = true;
    weft_delivery_create(loader, node, false);
    return node;
}

static weft_node *create_loop(weft_loader *loader, const weft_json *nodes)
{
    weft_node *loop = weft_node_create(loader, WEFT_NODE_LOOP, nodes);
    loop->name = "session";
    loop->stage = "repeat";
    loop->is_session = true;
    loop->count = weft_expr_constant(&loop->pool, weft_integer(most_runs), 0);
    loop->passes = (double)usual_runs;
    loader->graph->outputs.exchange = create_host_node(loader, nodes, "host");
    WEFT_PUSH(loader->arena, loop->nodes, loader->graph->outputs.exchange);
    return loop;
}

weft_status weft_load_top_level(weft_loader *loader, const weft_json *nodes,
                                const weft_session_options *session)
{
    weft_graph *graph = loader->graph;
    size_t count, first;
    WEFT_TRY(weft_check_node_count(loader, nodes));
    if (!session)
        return weft_load_nodes(loader, nodes, &graph->nodes);
    WEFT_TRY(weft_json_list(nodes, &count, loader->err));
    WEFT_TRY(find_first_of_run(loader, nodes, session->run_from, &first));
    WEFT_TRY(load_range(loader, nodes, 0, first, &graph->nodes));
    weft_node *loop = create_loop(loader, nodes),
              *last = create_host_node(loader, nodes, "lists for the host");
    WEFT_TRY(open_buffers(loader, last, nodes->parent, session->buffers));
    loader->loops[loader->depth++] = loop;
    graph->loop_depth = WEFT_MAX(graph->loop_depth, 1);
    WEFT_TRY(load_range(loader, nodes, first, count, &loop->nodes));
    if (last->accesses.count)
        WEFT_PUSH(loader->arena, loop->nodes, last);
    loader->depth--;
    WEFT_PUSH(loader->arena, graph->nodes, loop);
    return WEFT_OK;
}
