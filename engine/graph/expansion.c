/* A composite stage: its node is replaced by the buffers and nodes that it writes, which are then read like
 * the file's own. */
#include <math.h>

#include "graph/loader.h"

enum { MOST_OPEN_EXPANSIONS = 64 };

weft_status weft_expansion_buffer(const weft_expansion *expansion, const weft_json *at,
                                  weft_named_buffer *out)
{
    const weft_loader *loader = expansion->loader;
    WEFT_TRY(weft_json_string(at, &out->name, loader->err));
    int buffer;
    WEFT_TRY(weft_find_any_buffer(loader, at, out->name, &buffer, &out->is_complex));
    out->form = loader->graph->buffers.items[buffer].form;
    return WEFT_OK;
}

weft_status weft_expansion_constant(const weft_expansion *expansion, const weft_json *at, double *out)
{
    weft_loader *loader = expansion->loader;
    weft_scope scope = {loader, weft_node_create(loader, WEFT_NODE_GRID, at), .role = "a stage's param"};
    const weft_expr *expr;
    WEFT_TRY(weft_parse(&scope, at, &expr));
    if (expr->op != WEFT_OP_CONSTANT || !isfinite(expr->value.real))
        return weft_fail_at(loader->err, at, "expected a finite value that depends on no loop index");
    *out = expr->value.real;
    return WEFT_OK;
}

weft_status weft_check_composite_keys(const weft_loader *loader, const weft_json *json,
                                      const weft_stage *stage)
{
    static const char *const common[] = {"name", "description", "when", "stage"};
    WEFT_LIST(const char *) keys = {0}, required = {0};
    for (size_t n = 0; n < WEFT_COUNT(common); n++)
        WEFT_PUSH(loader->arena, keys, common[n]);
    for (const weft_port *port = stage->ports; port->name; port++) {
        WEFT_PUSH(loader->arena, keys, port->name);
        if (!port->is_optional)
            WEFT_PUSH(loader->arena, required, port->name);
    }
    for (const weft_param *param = stage->params; param && param->name; param++) {
        WEFT_PUSH(loader->arena, keys, param->name);
        if (!param->fallback)
            WEFT_PUSH(loader->arena, required, param->name);
    }
    WEFT_PUSH(loader->arena, keys, NULL);
    WEFT_TRY(weft_json_known_keys(json, keys.items, loader->err));
    WEFT_EACH (n, required)
        if (!json_object_get(json->value, required.items[n]))
            return weft_fail_at(loader->err, json, "%s needs the key \"%s\"", stage->name, required.items[n]);
    return WEFT_OK;
}

weft_status weft_load_expansion(weft_loader *loader, const weft_json *json, const char *name,
                                weft_status (*expand)(const weft_expansion *), weft_nodes *into)
{
    weft_graph *graph = loader->graph;
    if (loader->open_expansions == MOST_OPEN_EXPANSIONS)
        return weft_fail(
            loader->err, WEFT_BAD_INPUT,
            "%s: \"%.200s\" lies %d deep in composite stages, which is the limit; does one expand to itself?",
            graph->path, name, MOST_OPEN_EXPANSIONS);
    json_t *added = json_pack("{s{}s[]}", "buffers", "nodes");
    graph->expansions = graph->expansions ? graph->expansions : json_array();
    if (json_array_append_new(graph->expansions, added) != 0)
        return weft_fail(loader->err, WEFT_NO_MEMORY, "%s: out of memory", graph->path);
    const char *prefix = weft_arena_format(loader->arena, "weft%zu_", json_array_size(graph->expansions));
    WEFT_TRY(expand(&(weft_expansion){json, name, prefix, added, loader->err, loader}));

    const weft_json buffers = {json_object_get(added, "buffers"), json, "buffers", 0};
    const weft_json parts = {json_object_get(added, "nodes"), json, "parts", 0};
    const size_t written = graph->node_count;
    WEFT_TRY(weft_load_buffers(loader, &buffers));
    loader->open_expansions++;
    WEFT_TRY(weft_load_nodes(loader, &parts, into));
    loader->open_expansions--;
    graph->node_count = written;
    return WEFT_OK;
}
