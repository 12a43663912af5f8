/* What a name in a graph file means. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/suggest.h"
#include "graph/loader.h"

enum { MAX_NAME_LENGTH = 200 };

static const char axis_names[] = "ijkl";

static int axis_named(const char *name)
{
    const char *found = name[0] && !name[1] ? strchr(axis_names, name[0]) : NULL;
    return found ? (int)(found - axis_names) : -1;
}

static int loop_named(const weft_loader *loader, const char *name)
{
    for (int depth = 0; depth < loader->depth; depth++)
        if (loader->loops[depth]->index_name && strcmp(loader->loops[depth]->index_name, name) == 0)
            return depth;
    return -1;
}

static const weft_expr *local_named(const weft_scope *scope, const char *name)
{
    const int place = weft_names_find(&scope->local_names, name);
    return place < 0 ? NULL : scope->locals.items[place].value;
}

void weft_add_local(weft_scope *scope, weft_local local)
{
    weft_names_add(scope->loader->arena, &scope->local_names, local.name, scope->locals.count);
    WEFT_PUSH(scope->loader->arena, scope->locals, local);
}

weft_op weft_find_function(const char *name)
{
    weft_op op = 0;
    while (op < WEFT_OP_COUNT && !(weft_ops[op].arguments && strcmp(weft_ops[op].spelling, name) == 0))
        op++;
    return op;
}

const weft_expr *weft_find_value(weft_scope *scope, const char *name)
{
    const weft_loader *loader = scope->loader;
    weft_node *node = scope->node;
    const weft_expr *local = local_named(scope, name);
    const int axis = axis_named(name), depth = loop_named(loader, name);
    const int param = weft_names_find(&loader->param_names, name);
    if (local)
        return local;
    if (axis >= 0 && axis < scope->rank)
        return weft_expr_index(&node->pool, WEFT_OP_AXIS, axis, node->box.lo[axis], node->box.hi[axis] - 1);
    if (depth >= 0)
        return weft_expr_index(&node->pool, WEFT_OP_LOOP, depth, 0,
                               (int64_t)fmin(fmax(loader->loops[depth]->count->range.hi, 0), 0x1p62) - 1);
    if (param >= 0)
        return weft_expr_constant(&node->pool, loader->graph->params.items[param].value,
                                  XXH3_64bits(name, strlen(name)));
    return strcmp(name, "pi") == 0 ? weft_expr_constant(&node->pool, weft_real(M_PI), 0) : NULL;
}

static const char *meaning_of(const weft_scope *scope, const char *name)
{
    const weft_loader *loader = scope->loader;
    if (axis_named(name) >= 0)
        return "the position along an axis (i, j, k, l)";
    if (strcmp(name, "pi") == 0)
        return "the constant pi";
    if (weft_names_find(&loader->param_names, name) >= 0)
        return "a param";
    if (weft_names_find(&loader->buffer_names, name) >= 0 ||
        weft_names_find(&loader->complex_names, name) >= 0)
        return "a buffer";
    if (weft_names_find(&loader->list_names, name) >= 0)
        return "a list";
    if (loop_named(loader, name) >= 0)
        return "the index of an enclosing loop";
    return local_named(scope, name) ? "an earlier value" : NULL;
}

weft_status weft_check_identifier(const weft_loader *loader, const weft_json *at, const char *name)
{
    if (!name[0] || name[weft_name_length(name)] || strlen(name) > MAX_NAME_LENGTH)
        return weft_fail_at(
            loader->err, at,
            "\"%.*s\" cannot be a name: use up to %d letters, digits and _, with no digit first",
            MAX_NAME_LENGTH, name, MAX_NAME_LENGTH);
    return WEFT_OK;
}

weft_status weft_check_new_name(const weft_scope *scope, const weft_json *at, const char *name)
{
    WEFT_TRY(weft_check_identifier(scope->loader, at, name));
    const char *meaning = meaning_of(scope, name);
    if (meaning)
        return weft_fail_at(scope->loader->err, at, "the name \"%s\" would shadow %s; choose another name",
                            name, meaning);
    return WEFT_OK;
}

static void offer_buffers(const weft_loader *loader, weft_suggestion *suggestion)
{
    WEFT_EACH (n, loader->graph->buffers)
        if (!loader->graph->buffers.items[n].is_internal)
            weft_suggestion_offer(suggestion, loader->graph->buffers.items[n].name);
}

weft_status weft_find_buffer(const weft_loader *loader, const weft_json *at, const char *name, int *out)
{
    *out = weft_names_find(&loader->buffer_names, name);
    if (*out >= 0)
        return WEFT_OK;
    if (weft_names_find(&loader->complex_names, name) >= 0)
        return weft_fail_at(loader->err, at, "\"%s\" is complex: name one part, %s.re or %s.im", name, name,
                            name);
    if (weft_names_find(&loader->param_names, name) >= 0)
        return weft_fail_at(loader->err, at,
                            "\"%s\" is a param, which never changes: use a buffer with the shape []", name);
    if (weft_names_find(&loader->list_names, name) >= 0)
        return weft_fail_at(loader->err, at, "\"%s\" is a list: name a field, as in %s.FIELD, or %s.count",
                            name, name, name);
    weft_suggestion suggestion = {.misspelt = name};
    offer_buffers(loader, &suggestion);
    return weft_fail_at(loader->err, at, "unknown buffer \"%s\"%s", name,
                        suggestion.hint[0] ? suggestion.hint : "; declare it under \"buffers\"");
}

weft_status weft_find_any_buffer(const weft_loader *loader, const weft_json *at, const char *name, int *out,
                                 bool *is_complex)
{
    *out = weft_names_find(&loader->complex_names, name);
    *is_complex = *out >= 0;
    return *is_complex ? WEFT_OK : weft_find_buffer(loader, at, name, out);
}

const char *weft_suggest_name(const weft_scope *scope, const char *name, bool is_function)
{
    const weft_loader *loader = scope->loader;
    weft_suggestion suggestion = {.misspelt = name};
    if (is_function) {
        for (weft_op op = 0; op < WEFT_OP_COUNT; op++)
            if (weft_ops[op].arguments)
                weft_suggestion_offer(&suggestion, weft_ops[op].spelling);
    } else {
        if (scope->may_read)
            offer_buffers(loader, &suggestion);
        WEFT_EACH (n, loader->graph->params)
            weft_suggestion_offer(&suggestion, loader->graph->params.items[n].name);
        WEFT_EACH (n, scope->locals)
            weft_suggestion_offer(&suggestion, scope->locals.items[n].name);
        for (int depth = 0; depth < loader->depth; depth++)
            if (loader->loops[depth]->index_name)
                weft_suggestion_offer(&suggestion, loader->loops[depth]->index_name);
    }
    if (!is_function && scope->rank && name[0] && !name[1] && strchr("xyz", name[0]))
        return "; positions are i, j, k and l";
    if (!is_function && loader->depth && strcmp(name, "t") == 0 &&
        !loader->loops[loader->depth - 1]->index_name)
        return "; to count passes, give the loop \"index\": \"t\"";
    return weft_arena_format(loader->arena, "%s", suggestion.hint);
}

const char *weft_place(const weft_loader *loader, const weft_json *at)
{
    char place[sizeof loader->err->message];
    weft_json_place(at, place, sizeof place);
    return weft_arena_format(loader->arena, "%s", place);
}

weft_status weft_load_source(const weft_loader *loader, const weft_json *at, const char **name,
                             const char **text)
{
    WEFT_TRY(weft_json_string(at, name, loader->err));
    *text = weft_document_source(loader->document, *name);
    if (*text)
        return WEFT_OK;
    const char *path = weft_arena_adopt(loader->arena, weft_document_locate(loader->document, *name));
    char *content = NULL;
    const weft_status status = weft_file_read_text(path, WEFT_MAX_SOURCE_BYTES, &content, loader->err);
    if (status != WEFT_OK) {
        weft_error_prefix(loader->err, "%s: ", weft_place(loader, at));
        return status;
    }
    *text = weft_arena_adopt(loader->arena, content);
    return WEFT_OK;
}
