/* Nodes with an OpenCL body: a built-in stage, or the user's own, whose descriptor is in the graph file. */
#include <string.h>

#include "graph/loader.h"

enum { MAX_REACH = 1000000 };

typedef struct {
    const weft_stage *stage;
    int port_count;
    weft_json *bound; /* by port: where the file binds it */
    weft_json params;
} stage_use;

static weft_status load_stage_box(weft_loader *loader, weft_node *node, const weft_json *json,
                                  const stage_use *use)
{
    bool is_shared = false;
    for (int n = 0; n < use->port_count; n++) {
        const char *text;
        const weft_port *port = &use->stage->ports[n];
        if (!(port->mode & WEFT_WRITE) || (port->is_optional && !use->bound[n].value))
            continue;
        is_shared |= port->sharing != WEFT_OWN_PLACE;
        if (port->sharing && !json_object_get(json->value, "box"))
            continue;
        WEFT_TRY(weft_json_string(&use->bound[n], &text, loader->err));
        int buffer;
        const char *name = weft_arena_format(loader->arena, "%.*s", (int)strcspn(text, "[ "), text);
        WEFT_TRY(weft_find_buffer(loader, &use->bound[n], name, &buffer));
        const weft_array box = weft_view_box(text, &loader->graph->buffers.items[buffer].form);
        return weft_load_box(loader, node, json, &box);
    }
    if (is_shared)
        return weft_fail_at(loader->err, json, "a body that only scatters or accumulates needs a \"box\"");
    return weft_fail_at(loader->err, json, "a body needs a port to write or update");
}

static weft_status bind_port(weft_scope *scope, const weft_json *at, weft_binding *binding)
{
    weft_node *node = scope->node;
    if (binding->port->sharing)
        return weft_fail_at(scope->loader->err, at, "only a WEFT_ITEM can scatter or accumulate");
    if (binding->port->mode & WEFT_READ)
        WEFT_TRY(weft_parse(scope, at, &binding->value));
    if (binding->port->mode & WEFT_WRITE) {
        weft_target target;
        WEFT_TRY(weft_parse_target(scope, at, &target));
        binding->store = node->stores.count;
        weft_add_store(scope->loader, node, &target, NULL);
        WEFT_TRY(weft_check_store(scope->loader, node, at));
    }
    return WEFT_OK;
}

weft_status weft_bind_params(weft_scope *params, const weft_stage *stage, const weft_json *given)
{
    weft_loader *loader = params->loader;
    weft_scope scope = {loader, params->node, .role = "a stage's param"};
    WEFT_LIST(const char *) names = {0};
    for (const weft_param *param = stage->params; param && param->name; param++)
        WEFT_PUSH(loader->arena, names, param->name);
    WEFT_PUSH(loader->arena, names, NULL);
    if (given->value)
        WEFT_TRY(weft_json_known_keys(given, names.items, loader->err));
    for (const weft_param *param = stage->params; param && param->name; param++) {
        const weft_json at = weft_json_key(given, param->name);
        weft_local local = {.name = param->name};
        if (!at.value && param->fallback)
            WEFT_TRY(weft_parse_text(&scope, param->fallback, stage->name, &local.value));
        else
            WEFT_TRY(weft_parse(&scope, &at, &local.value));
        weft_add_local(params, local);
    }
    return WEFT_OK;
}

static weft_status load_use(weft_loader *loader, weft_node *node, const weft_json *json, const stage_use *use,
                            bool is_users)
{
    const weft_body_kind kind = weft_body_kind_of(loader->arena, use->stage);
    if (kind == WEFT_LIST_BODY)
        return weft_fail_at(loader->err, json, "a WEFT_LIST needs \"over\", or a drain around it");
    WEFT_TRY(load_stage_box(loader, node, json, use));
    weft_scope cells = {loader, node, node->rank, .may_read = true, .role = "a node without axes"};
    weft_scope params = {loader, node, .role = "an offset"};
    weft_binding *bindings = WEFT_NEW(loader->arena, weft_binding, use->port_count);
    weft_body *body = WEFT_NEW(loader->arena, weft_body, 1);
    *body = (weft_body){.kind = kind, .is_users = is_users, .line_vectors = use->stage->line_vectors};
    node->body = body;
    const bool has_views = weft_node_has_views(node);
    for (int n = 0; n < use->port_count; n++) {
        const weft_json *at = &use->bound[n];
        bindings[n] = (weft_binding){&use->stage->ports[n], .place = weft_place(loader, at), .view = -1};
        WEFT_TRY(has_views ? weft_bind_view(&cells, at, body, &bindings[n])
                           : bind_port(&cells, at, &bindings[n]));
    }
    WEFT_TRY(weft_bind_params(&params, use->stage, &use->params));
    return (has_views ? weft_read_view_body : weft_read_body)(&params, use->stage, bindings, use->port_count,
                                                              body);
}

weft_status weft_load_stage(weft_loader *loader, weft_node *node, const weft_json *json,
                            const weft_stage *stage)
{
    const weft_json buffers = weft_json_key(json, "buffers");
    stage_use use = {.stage = stage, .params = weft_json_key(json, "params")};
    while (stage->ports[use.port_count].name)
        use.port_count++;
    const char **names = WEFT_NEW(loader->arena, const char *, use.port_count + 1);
    use.bound = WEFT_NEW(loader->arena, weft_json, use.port_count);
    for (int n = 0; n < use.port_count; n++) {
        names[n] = stage->ports[n].name;
        use.bound[n] = weft_json_key(&buffers, names[n]);
    }
    WEFT_TRY(weft_json_known_keys(&buffers, names, loader->err));
    return load_use(loader, node, json, &use, false);
}

static weft_status load_footprint(weft_loader *loader, weft_node *node, const weft_json *at, weft_port *port)
{
    size_t rank, count;
    WEFT_TRY(weft_json_list(at, &rank, loader->err));
    if (rank > WEFT_MAX_RANK)
        return weft_fail_at(loader->err, at, "a footprint has at most %d axes", WEFT_MAX_RANK);
    for (size_t axis = 0; axis < rank; axis++) {
        const weft_json pair = weft_json_item(at, axis);
        const weft_json lo = weft_json_item(&pair, 0), hi = weft_json_item(&pair, 1);
        const weft_expr *below, *above;
        WEFT_TRY(weft_json_list(&pair, &count, loader->err));
        if (count != 2)
            return weft_fail_at(loader->err, &pair, "expected [lo, hi]: the least and the greatest offset");
        WEFT_TRY(weft_parse_whole(loader, node, &lo, "an offset", -MAX_REACH, MAX_REACH, &below));
        WEFT_TRY(weft_parse_whole(loader, node, &hi, "an offset", -MAX_REACH, MAX_REACH, &above));
        if (below->loops || above->loops || below->value.integer > above->value.integer)
            return weft_fail_at(loader->err, &pair, "expected two constants, the lesser first");
        port->reach_below[axis] = (int)-below->value.integer;
        port->reach_above[axis] = (int)above->value.integer;
    }
    return WEFT_OK;
}

static weft_status load_port(weft_loader *loader, weft_node *node, const weft_json *at, weft_port *port,
                             weft_json *bound)
{
    static const char *const keys[] = {"read", "write", "update", "scatter", "accumulate", "footprint", NULL};
    const weft_json footprint = weft_json_key(at, "footprint");
    WEFT_TRY(weft_json_known_keys(at, keys, loader->err));
    if (json_object_size(at->value) != 1U + (footprint.value != NULL))
        return weft_fail_at(
            loader->err, at,
            "a port has one of the keys \"read\", \"write\", \"update\", \"scatter\" and \"accumulate\"");
    int key = 0;
    while (!json_object_get(at->value, keys[key]))
        key++;
    port->mode = (weft_mode)WEFT_MIN(key + 1, WEFT_UPDATE);
    port->sharing = (weft_sharing)(key + 1 - port->mode);
    port->whole_axes = -1;
    *bound = weft_json_key(at, keys[key]);
    return footprint.value ? load_footprint(loader, node, &footprint, port) : WEFT_OK;
}

weft_status weft_load_body(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json source = weft_json_key(json, "source"), entry = weft_json_key(json, "entry");
    const weft_json ports = weft_json_key(json, "ports");
    weft_stage stage = {.name = "body"};
    stage_use use = {.stage = &stage, .params = weft_json_key(json, "params")};
    WEFT_TRY(weft_load_source(loader, &source, &stage.source, &stage.text));
    WEFT_TRY(weft_json_string(&entry, &stage.entry, loader->err));
    WEFT_TRY(weft_json_object(&ports, loader->err));

    const size_t count = json_object_size(ports.value);
    weft_port *declared = WEFT_NEW(loader->arena, weft_port, count + 1);
    weft_json *places = WEFT_NEW(loader->arena, weft_json, count);
    weft_param *params = WEFT_NEW(loader->arena, weft_param, json_object_size(use.params.value) + 1);
    const char *name;
    json_t *value;
    stage.ports = declared;
    stage.params = params;
    use.bound = WEFT_NEW(loader->arena, weft_json, count);
    json_object_foreach (ports.value, name, value) {
        const int n = use.port_count++;
        declared[n].name = name;
        places[n] = weft_json_key(&ports, name);
        WEFT_TRY(load_port(loader, node, &places[n], &declared[n], &use.bound[n]));
    }
    json_object_foreach (use.params.value, name, value)
        params++->name = name;
    return load_use(loader, node, json, &use, true);
}
