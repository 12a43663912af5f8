/* The text of a list body. Its macros become names that the code generator defines for each body. A file's
 * other text is compiled once for all bodies, so there the macros are renamed without being checked. */
#include <math.h>
#include <string.h>

#include "graph/body_reader.h"
#include "graph/walk_loader.h"

typedef struct {
    weft_body_reader reader;
    const weft_node *node;
    const weft_walk_body *body;
} list_reader;

static const list_reader *own(const weft_body_reader *r)
{
    return (const list_reader *)r;
}

static bool is_shared(const weft_body_reader *r)
{
    return r->text == r->body->prelude;
}

static const weft_array *form_of(const weft_body_reader *r, const weft_walk_port *port)
{
    return &r->loader->graph->buffers.items[own(r)->node->accesses.items[port->access].buffer].form;
}

static int indices_of(const weft_body_reader *r, const weft_walk_port *port)
{
    int count = port->list != NULL;
    for (int axis = 0; !port->list && axis < form_of(r, port)->rank; axis++)
        count += !port->indices[axis];
    return count;
}

/* `uses` has a bit for each that the macro goes with. */
static weft_status find_port(weft_body_reader *r, const char *macro, const char *name, unsigned uses,
                             const weft_walk_port **out)
{
    static const char *const modes[] = {"read", "accumulate", "scatter", "append"};
    WEFT_EACH (n, own(r)->body->ports) {
        *out = &own(r)->body->ports.items[n];
        if (strcmp((*out)->name, name) == 0)
            return uses >> (*out)->use & 1
                       ? WEFT_OK
                       : weft_reader_refuse(r, "%s does not go with the \"%s\" port \"%s\"", macro,
                                            modes[(*out)->use], name);
    }
    return weft_reader_refuse(r, "the node has no port \"%s\"", name);
}

/* The indices and the value stay in the text. */
static weft_status read_indexed(weft_body_reader *r, const char *macro, unsigned uses, int values)
{
    const int count = weft_reader_count_arguments(r);
    weft_macro_arguments taken;
    const weft_walk_port *port;
    WEFT_TRY(weft_reader_arguments(r, macro, 1, count == 1, &taken));
    weft_text_add(&r->out, "weft_%s_%s(%s", macro, taken.items[0], count == 1 ? ")" : "");
    if (is_shared(r))
        return WEFT_OK;
    WEFT_TRY(find_port(r, macro, taken.items[0], uses, &port));
    if (count != 1 + indices_of(r, port) + values)
        return weft_reader_refuse(r, "%s takes the port \"%s\" and %d indices%s", macro, port->name,
                                  indices_of(r, port), values ? ", then a value" : "");
    return WEFT_OK;
}

static weft_status read_at(weft_body_reader *r)
{
    return read_indexed(r, "AT", 1U << WEFT_READS | 1U << WEFT_SCATTERS, 0);
}

static weft_status read_add(weft_body_reader *r)
{
    return read_indexed(r, "ADD", 1U << WEFT_ACCUMULATES, 1);
}

/* The item stays in the text, and the macro's ")" closes the assignment. */
static weft_status read_append(weft_body_reader *r)
{
    weft_macro_arguments taken;
    const weft_walk_port *port;
    WEFT_TRY(weft_reader_arguments(r, "APPEND", 1, false, &taken));
    weft_text_add(&r->out, "(*weft_APPEND_%s =", taken.items[0]);
    return is_shared(r) ? WEFT_OK : find_port(r, "APPEND", taken.items[0], 1U << WEFT_APPENDS, &port);
}

/* *name is NULL if there is nothing to check. */
static weft_status read_named(weft_body_reader *r, const char *macro, const char **name)
{
    weft_macro_arguments taken;
    WEFT_TRY(weft_reader_arguments(r, macro, 1, true, &taken));
    weft_text_add(&r->out, "weft_%s_%s", macro, taken.items[0]);
    *name = is_shared(r) ? NULL : taken.items[0];
    return WEFT_OK;
}

static weft_status read_port_alone(weft_body_reader *r, const char *macro, unsigned uses,
                                   const weft_walk_port **port)
{
    const char *name;
    *port = NULL;
    WEFT_TRY(read_named(r, macro, &name));
    return name ? find_port(r, macro, name, uses, port) : WEFT_OK;
}

static weft_status read_load(weft_body_reader *r)
{
    const weft_walk_port *port;
    WEFT_TRY(read_port_alone(r, "LOAD", 1U << WEFT_READS, &port));
    return port && indices_of(r, port)
               ? weft_reader_refuse(r, "\"%s\" is more than one cell: use AT", port->name)
               : WEFT_OK;
}

static weft_status read_count(weft_body_reader *r)
{
    const weft_walk_port *port;
    WEFT_TRY(read_port_alone(r, "COUNT", 1U << WEFT_READS | 1U << WEFT_SCATTERS, &port));
    return port && !port->list ? weft_reader_refuse(r, "\"%s\" is no list: use EXTENT", port->name) : WEFT_OK;
}

static weft_status read_sums(weft_body_reader *r)
{
    const weft_walk_port *port;
    WEFT_TRY(read_port_alone(r, "SUMS", 1U << WEFT_ACCUMULATES, &port));
    return port && form_of(r, port)->type == WEFT_I64
               ? weft_reader_refuse(r, "\"%s\" sums integers: use ADD", port->name)
               : WEFT_OK;
}

static weft_status read_whole_axis(weft_body_reader *r, const char *macro)
{
    weft_macro_arguments taken;
    const weft_walk_port *port;
    int64_t axis;
    WEFT_TRY(weft_reader_arguments(r, macro, 2, true, &taken));
    WEFT_TRY(weft_reader_constant(r, taken.items[1], &axis));
    weft_text_add(&r->out, "weft_%s%d_%s", macro, (int)axis, taken.items[0]);
    if (is_shared(r))
        return WEFT_OK;
    WEFT_TRY(find_port(r, macro, taken.items[0], ~0U, &port));
    if (port->list || axis < 0 || axis >= indices_of(r, port))
        return weft_reader_refuse(r, "the port \"%s\" has no \":\" number %d; they count from 0", port->name,
                                  (int)axis);
    return WEFT_OK;
}

static weft_status read_extent(weft_body_reader *r)
{
    return read_whole_axis(r, "EXTENT");
}

static weft_status read_stride(weft_body_reader *r)
{
    return read_whole_axis(r, "STRIDE");
}

static bool is_literal(const weft_expr *value)
{
    return value->op == WEFT_OP_CONSTANT && isfinite(value->value.real);
}

static weft_status read_param_as(weft_body_reader *r, const char *macro, bool needs_literal)
{
    const char *name;
    WEFT_TRY(read_named(r, macro, &name));
    for (int n = 0; name && n < own(r)->body->params.count; n++) {
        const weft_walk_param *param = &own(r)->body->params.items[n];
        if (strcmp(param->name, name) == 0)
            return !needs_literal || is_literal(param->value)
                       ? WEFT_OK
                       : weft_reader_refuse(r, "\"%s\" is not finite, or depends on a loop index: use PARAM",
                                            name);
    }
    return name ? weft_reader_refuse(r, "the node's \"params\" have no \"%s\"", name) : WEFT_OK;
}

static weft_status read_param(weft_body_reader *r)
{
    return read_param_as(r, "PARAM", false);
}

static weft_status read_constant(weft_body_reader *r)
{
    return read_param_as(r, "CONSTANT", true);
}

static weft_status read_fail(weft_body_reader *r)
{
    const char *name;
    weft_text_add(&r->out, "do { ");
    WEFT_TRY(read_named(r, "FAIL", &name));
    weft_text_add(&r->out, "; *weft_has_ended = true; return; } while (0)");
    for (int n = 0; name && n < own(r)->body->failures.count; n++)
        if (strcmp(own(r)->body->failures.items[n].name, name) == 0)
            return WEFT_OK;
    return name ? weft_reader_refuse(r, "the node's \"failures\" have no \"%s\"", name) : WEFT_OK;
}

static weft_status read_drop(weft_body_reader *r)
{
    const weft_walk_kind kind = own(r)->node->walk->kind;
    weft_macro_arguments taken;
    WEFT_TRY(weft_reader_arguments(r, "DROP", 1, true, &taken));
    weft_text_add(&r->out, "do { weft_DROP_item; return; } while (0)");
    if (taken.items[0][0] || (!is_shared(r) && kind != WEFT_FILTER_ITEMS && kind != WEFT_DRAIN))
        return weft_reader_refuse(r, "%s() takes nothing, and needs a drain or \"items\": \"filter\"",
                                  "DROP");
    return WEFT_OK;
}

static weft_status read_index(weft_body_reader *r)
{
    weft_macro_arguments taken;
    WEFT_TRY(weft_reader_arguments(r, "INDEX", 1, true, &taken));
    weft_text_add(&r->out, "weft_index");
    if (strcmp(taken.items[0], "0") != 0 || (!is_shared(r) && own(r)->node->walk->kind == WEFT_DRAIN))
        return weft_reader_refuse(r, "a list body has only %s(0), and not in a drain", "INDEX");
    return WEFT_OK;
}

static weft_status read_item(weft_body_reader *r)
{
    weft_text_add(&r->out, "(*weft_item)");
    return is_shared(r) || own(r)->node->walk->list
               ? WEFT_OK
               : weft_reader_refuse(r, "a body over a count has no %s: its position is INDEX(0)", "ITEM");
}

static bool is_known(const weft_graph *graph, const char *name)
{
    WEFT_EACH (n, graph->walk_files)
        if (strcmp(graph->walk_files.items[n].name, name) == 0)
            return true;
    return false;
}

/* `entry` is NULL for a file that is included. */
static weft_status read_file(weft_scope *scope, const weft_node *node, const weft_json *at, const char *entry,
                             weft_walk_body *body)
{
    static const weft_body_macro macros[] = {
        {"AT", read_at},         {"ADD", read_add},           {"APPEND", read_append},
        {"LOAD", read_load},     {"COUNT", read_count},       {"SUMS", read_sums},
        {"EXTENT", read_extent}, {"STRIDE", read_stride},     {"PARAM", read_param},
        {"FAIL", read_fail},     {"CONSTANT", read_constant}, {"DROP", read_drop},
        {"INDEX", read_index},   {"ITEM", read_item},         {0}};
    weft_loader *loader = scope->loader;
    weft_stage stage = {.entry = entry};
    weft_body text = {.kind = WEFT_LIST_BODY};
    WEFT_TRY(weft_json_string(at, &stage.source, loader->err));
    const bool is_new = !is_known(loader->graph, stage.source);
    if (!is_new && !entry)
        return WEFT_OK;
    WEFT_TRY(weft_load_source(loader, at, &stage.source, &stage.text));
    if (entry && weft_body_kind_of(loader->arena, &stage) != WEFT_LIST_BODY)
        return weft_fail_at(loader->err, at, "%s has no WEFT_LIST(%s)", stage.source, entry);
    list_reader read = {weft_body_reader_for(scope, &stage, NULL, 0, &text, macros), node, body};
    WEFT_TRY(weft_reader_run(&read.reader));
    if (is_new)
        WEFT_PUSH(loader->arena, loader->graph->walk_files, (weft_walk_file){stage.source, text.prelude});
    body->source = text.source;
    body->text = text.text;
    body->line = text.line;
    return WEFT_OK;
}

/* Only a param that some CONSTANT names is in the code, so that another value of the rest compiles nothing.
 */
static void find_constants(const weft_loader *loader, weft_walk_body *body)
{
    WEFT_EACH (n, body->params) {
        weft_walk_param *param = &body->params.items[n];
        const char *macro = weft_arena_format(loader->arena, "weft_CONSTANT_%s", param->name);
        bool is_named = strstr(body->text, macro) != NULL;
        WEFT_EACH (file, loader->graph->walk_files)
            is_named |= strstr(loader->graph->walk_files.items[file].prelude, macro) != NULL;
        param->is_baked_in = is_named && is_literal(param->value);
    }
}

weft_status weft_read_walk_body(weft_scope *scope, const weft_node *node, const weft_json *json,
                                weft_walk_body *body)
{
    const weft_json include = weft_json_key(json, "include"), source = weft_json_key(json, "source");
    const weft_json entry_at = weft_json_key(json, "entry");
    const char *entry;
    size_t count = 0;
    WEFT_TRY(weft_json_string(&entry_at, &entry, scope->loader->err));
    if (include.value)
        WEFT_TRY(weft_json_list(&include, &count, scope->loader->err));
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&include, n);
        WEFT_TRY(read_file(scope, node, &item, NULL, body));
    }
    WEFT_TRY(read_file(scope, node, &source, entry, body));
    find_constants(scope->loader, body);
    return WEFT_OK;
}
