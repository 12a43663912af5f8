/* A document's top level: params, buffers and outputs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/suggest.h"
#include "graph/walk_loader.h"

/* Bytes and offsets then fit 63 bits, padding included. */
static const double max_cells = 0x1p52;

static weft_status check_settings(const weft_loader *loader, const char *const *settings, json_t *params)
{
    for (; settings && *settings; settings++) {
        const char *name = weft_arena_format(loader->arena, "%.*s", (int)strcspn(*settings, "="), *settings);
        if (!strchr(*settings, '='))
            return weft_fail(loader->err, WEFT_BAD_INPUT, "--set %s: expected NAME=VALUE", *settings);
        if (json_object_get(params, name))
            continue;
        weft_suggestion suggestion = {.misspelt = name};
        const char *key;
        json_t *value;
        json_object_foreach (params, key, value)
            weft_suggestion_offer(&suggestion, key);
        return weft_fail(loader->err, WEFT_BAD_INPUT, "%s: --set %s: unknown param \"%s\"%s",
                         loader->graph->path, *settings, name, suggestion.hint);
    }
    return WEFT_OK;
}

static const char *last_setting(const char *const *settings, const char *name)
{
    const char *found = NULL;
    for (const size_t length = strlen(name); settings && *settings; settings++)
        if (strncmp(*settings, name, length) == 0 && (*settings)[length] == '=')
            found = *settings;
    return found;
}

static weft_status load_params(weft_scope *scope, const weft_json *at, const char *const *settings)
{
    weft_loader *loader = scope->loader;
    const char *name;
    json_t *value;
    if (at->value)
        WEFT_TRY(weft_json_object(at, loader->err));
    WEFT_TRY(check_settings(loader, settings, at->value));
    json_object_foreach (at->value, name, value) {
        const weft_json item = weft_json_key(at, name);
        const char *setting = last_setting(settings, name), *place = weft_place(loader, &item);
        const weft_expr *expr;
        scope->node->pool = (weft_pool){.arena = loader->arena};
        WEFT_TRY(weft_check_new_name(scope, &item, name));
        WEFT_TRY(weft_parse(scope, &item, &expr));
        if (setting) {
            place = weft_arena_format(loader->arena, "%s: --set %s", loader->graph->path, setting);
            WEFT_TRY(weft_parse_text(scope, setting + strlen(name) + 1, place, &expr));
        }
        if (!isfinite(expr->value.real))
            return weft_fail(loader->err, WEFT_BAD_INPUT, "%s: the value is %g", place, expr->value.real);
        weft_names_add(loader->arena, &loader->param_names, name, loader->graph->params.count);
        WEFT_PUSH(loader->arena, loader->graph->params, (weft_graph_param){name, expr->value});
    }
    return WEFT_OK;
}

static weft_status load_shape(weft_scope *scope, const weft_json *at, weft_buffer *buffer)
{
    weft_loader *loader = scope->loader;
    size_t rank;
    WEFT_TRY(weft_json_list(at, &rank, loader->err));
    if (rank > WEFT_MAX_RANK)
        return weft_fail_at(loader->err, at, "a buffer has at most %d axes, not %zu", WEFT_MAX_RANK, rank);
    buffer->form.rank = (int)rank;
    double cells = 1, longest = 0;
    for (size_t axis = 0; axis < rank; axis++) {
        const weft_json item = weft_json_item(at, axis);
        const weft_expr *extent;
        scope->node->pool = (weft_pool){.arena = loader->arena};
        WEFT_TRY(weft_parse_whole(loader, scope->node, &item, "an extent", 0, 1e18, &extent));
        buffer->form.shape[axis] = extent->value.integer;
        cells *= fmax(extent->value.real, 1);
        longest = fmax(longest, extent->value.real);
    }
    const double bytes = cells * (double)weft_type_size(buffer->form.type);
    if (cells > max_cells || longest > WEFT_MAX_EXTENT)
        return weft_fail_at(loader->err, at,
                            "buffer \"%s\" is too large: it needs %s (%.15g bytes); the limits are %d cells "
                            "along an axis and 2^52 in all",
                            buffer->name, weft_format_bytes(loader->arena, bytes), bytes, WEFT_MAX_EXTENT);
    return WEFT_OK;
}

static weft_status load_start(const weft_loader *loader, const weft_json *at, weft_buffer *buffer)
{
    const char *name;
    WEFT_TRY(weft_json_string(at, &name, loader->err));
    buffer->table = weft_document_table(loader->document, name);
    buffer->lazy = weft_document_lazy_table(loader->document, name);
    if (buffer->table) {
        const weft_box given = weft_box_of(buffer->table), wanted = weft_box_of(&buffer->form);
        if (!buffer->part == (buffer->lazy && buffer->lazy->is_complex) ||
            buffer->table->type != buffer->form.type || memcmp(&given, &wanted, sizeof given) != 0)
            return weft_fail_at(loader->err, at, "the table \"%s\" has another type or shape", name);
        return WEFT_OK;
    }
    buffer->source = weft_arena_adopt(loader->arena, weft_document_locate(loader->document, name));
    const weft_status status =
        weft_array_check_part(buffer->source, buffer->part, &buffer->form, loader->err);
    if (status != WEFT_OK)
        weft_error_prefix(loader->err, "%s: ", weft_place(loader, at));
    return status;
}

static weft_status add_buffer(weft_loader *loader, const weft_json *from, weft_buffer buffer)
{
    if (from->value)
        WEFT_TRY(load_start(loader, from, &buffer));
    weft_names_add(loader->arena, &loader->buffer_names, buffer.name, loader->graph->buffers.count);
    WEFT_PUSH(loader->arena, loader->graph->buffers, buffer);
    WEFT_PUSH(loader->arena, loader->is_written, from->value != NULL);
    return WEFT_OK;
}

static weft_status load_buffer(weft_scope *scope, const weft_json *at, const char *name)
{
    static const char *const types[] = {"f32", "f64", "u8", "i32", "i64", "c64", "c128", NULL};
    static const char *const keys[] = {"type", "shape", "from", "description", NULL};
    weft_loader *loader = scope->loader;
    WEFT_TRY(weft_check_new_name(scope, at, name));
    WEFT_TRY(weft_json_known_keys(at, keys, loader->err));
    const weft_json type = weft_json_key(at, "type"), shape = weft_json_key(at, "shape");
    const weft_json from = weft_json_key(at, "from");
    int choice;
    WEFT_TRY(weft_json_choice(&type, types, &choice, loader->err));
    const bool is_complex = choice > WEFT_I64;
    weft_buffer buffer = {.name = name, .place = weft_place(loader, at)};
    buffer.form.type = (weft_type)(is_complex ? WEFT_F32 + choice - WEFT_I64 - 1 : choice);
    WEFT_TRY(load_shape(scope, &shape, &buffer));
    if (!is_complex)
        return add_buffer(loader, &from, buffer);
    weft_names_add(loader->arena, &loader->complex_names, name, loader->graph->buffers.count);
    for (buffer.part = WEFT_REAL_PART; buffer.part <= WEFT_IMAGINARY_PART; buffer.part++) {
        buffer.name =
            weft_arena_format(loader->arena, "%s.%s", name, buffer.part == WEFT_REAL_PART ? "re" : "im");
        WEFT_TRY(add_buffer(loader, &from, buffer));
    }
    return WEFT_OK;
}

weft_status weft_load_buffers(weft_loader *loader, const weft_json *at)
{
    weft_scope constants = {loader, weft_node_create(loader, WEFT_NODE_GRID, at), .role = "a param"};
    const char *name;
    json_t *value;
    WEFT_TRY(weft_json_object(at, loader->err));
    json_object_foreach (at->value, name, value) {
        const weft_json item = weft_json_key(at, name);
        WEFT_TRY(load_buffer(&constants, &item, name));
    }
    return WEFT_OK;
}

static weft_status load_header(weft_loader *loader, const weft_json *root)
{
    static const char *const keys[] = {"weft",        "params",  "buffers",   "nodes",   "outputs", "name",
                                       "description", "$schema", "denormals", "records", "lists",   NULL};
    static const char *const denormal_modes[] = {"keep", "flush", NULL};
    const weft_json version = weft_json_key(root, "weft"), denormals = weft_json_key(root, "denormals");
    int64_t number;
    int mode = 0;
    WEFT_TRY(weft_json_object(root, loader->err));
    if (!version.value)
        return weft_fail_at(loader->err, root, "a graph file needs the key \"weft\": 1");
    WEFT_TRY(weft_json_integer(&version, &number, loader->err));
    if (number != 1)
        return weft_fail_at(loader->err, &version, "this weft reads version 1, not %lld", (long long)number);
    WEFT_TRY(weft_json_known_keys(root, keys, loader->err));
    if (denormals.value)
        WEFT_TRY(weft_json_choice(&denormals, denormal_modes, &mode, loader->err));
    loader->graph->flushes_denormals = mode == 1;
    return WEFT_OK;
}

static weft_status load(weft_graph *graph, const weft_document *document, const weft_graph_options *options,
                        const struct weft_session_options *session, weft_error *err)
{
    if (setjmp(graph->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", weft_document_path(document));
    weft_loader loader = {graph, &graph->arena, document, options->stages, .err = err};
    graph->path = weft_document_path(document);
    graph->document = document;
    const weft_json root = weft_json_root(weft_document_root(document), graph->path);
    WEFT_TRY(load_header(&loader, &root));

    const weft_json params = weft_json_key(&root, "params"), buffers = weft_json_key(&root, "buffers");
    const weft_json nodes = weft_json_key(&root, "nodes"), outputs = weft_json_key(&root, "outputs");
    weft_scope constants = {&loader, weft_node_create(&loader, WEFT_NODE_GRID, &root), .role = "a param"};
    WEFT_TRY(load_params(&constants, &params, options->settings));
    WEFT_TRY(weft_load_buffers(&loader, &buffers));
    WEFT_TRY(weft_load_item_lists(&loader, &root));
    WEFT_TRY(weft_load_top_level(&loader, &nodes, session));
    WEFT_TRY(weft_locate_items(&loader));
    WEFT_TRY(weft_load_outputs(&loader, &outputs));
    return weft_finish_item_lists(&loader, &graph->nodes);
}

weft_status weft_graph_create(const weft_document *document, const weft_graph_options *options,
                              weft_graph **out, weft_error *err)
{
    return weft_graph_create_for(document, options, NULL, out, err);
}

weft_status weft_graph_create_for(const weft_document *document, const weft_graph_options *options,
                                  const struct weft_session_options *session, weft_graph **out,
                                  weft_error *err)
{
    WEFT_IN_C_LOCALE;
    weft_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the graph");
    const weft_status status = load(graph, document, options, session, err);
    if (status != WEFT_OK) {
        weft_graph_destroy(graph);
        return status;
    }
    *out = graph;
    return WEFT_OK;
}

void weft_graph_destroy(weft_graph *graph)
{
    if (!graph)
        return;
    json_decref(graph->expansions);
    weft_arena_release(&graph->arena);
    free(graph);
}

json_t *weft_graph_params(const weft_graph *graph)
{
    json_t *params = json_object();
    WEFT_EACH (n, graph->params) {
        const weft_value value = graph->params.items[n].value;
        if (json_object_set_new(params, graph->params.items[n].name,
                                value.is_integer ? json_integer(value.integer) : json_real(value.real)) !=
            0) {
            json_decref(params);
            return NULL;
        }
    }
    return params;
}

static bool computes_in_f64(const weft_graph *graph, const weft_node *node)
{
    WEFT_EACH (n, node->nodes)
        if (computes_in_f64(graph, node->nodes.items[n]))
            return true;
    WEFT_EACH (n, node->accesses)
        if (graph->buffers.items[node->accesses.items[n].buffer].form.type == WEFT_F64)
            return true;
    for (int n = 0; node->kernel && n < node->kernel->arguments.count; n++)
        if (node->kernel->arguments.items[n].type == WEFT_F64)
            return true;
    return (node->kind == WEFT_NODE_GRID || node->walk) && node->uses_f64;
}

bool weft_graph_needs_f64(const weft_graph *graph)
{
    WEFT_EACH (n, graph->nodes)
        if (computes_in_f64(graph, graph->nodes.items[n]))
            return true;
    return false;
}
