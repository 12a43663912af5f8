/* The user's own __kernel. The engine knows only which buffers it reads and writes. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "graph/loader.h"

static weft_status load_sizes(weft_loader *loader, weft_node *node, const weft_json *json,
                              weft_user_kernel *kernel)
{
    const weft_json global = weft_json_key(json, "global"), local = weft_json_key(json, "local");
    size_t count, local_count = 0;
    WEFT_TRY(weft_json_list(&global, &count, loader->err));
    if (count < 1 || count > 3)
        return weft_fail_at(loader->err, &global, "expected one to three sizes, not %zu", count);
    if (local.value)
        WEFT_TRY(weft_json_list(&local, &local_count, loader->err));
    if (local.value && local_count != count)
        return weft_fail_at(loader->err, &local, "expected %zu sizes, as in \"global\"", count);
    kernel->dimensions = (int)count;
    for (size_t n = 0; n < count; n++) {
        const weft_json size = weft_json_item(&global, n), part = weft_json_item(&local, n);
        WEFT_TRY(weft_parse_whole(loader, node, &size, "a global size", 0, 0x1p52, &kernel->global[n]));
        node->cells *= fmax(fmin(kernel->global[n]->range.hi, 0x1p52), 1);
        if (!local.value)
            continue;
        const weft_expr *items;
        const char *why;
        WEFT_TRY(weft_parse_whole(loader, node, &part, "a local size", 1, 1 << 20, &items));
        if (items->op != WEFT_OP_CONSTANT)
            return weft_fail_at(loader->err, &part, "a local size cannot depend on a loop index");
        kernel->local[n] = items->value.integer;
        const weft_expr *rest = weft_expr_binary(&node->pool, WEFT_OP_MODULO, kernel->global[n], items);
        if (!weft_prove(&(weft_scope){.loader = loader, .node = node}, rest, 0, 0, &why))
            return weft_fail_at(loader->err, &part,
                                "the local size %" PRId64
                                " must divide the global size, but the remainder %s",
                                kernel->local[n], why);
    }
    return WEFT_OK;
}

static weft_status load_value(weft_loader *loader, weft_node *node, const weft_json *at,
                              weft_argument *argument)
{
    weft_scope scope = {loader, node, .role = "a kernel's argument"};
    if (!weft_type_is_integer(argument->type))
        return weft_parse(&scope, at, &argument->value);
    const double greatest = argument->type == WEFT_U8    ? UINT8_MAX
                            : argument->type == WEFT_I32 ? INT32_MAX
                                                         : 0x1p63;
    return weft_parse_whole(loader, node, at, "this argument", argument->type == WEFT_U8 ? 0 : -greatest - 1,
                            greatest, &argument->value);
}

static weft_status load_argument(weft_loader *loader, weft_node *node, const weft_json *at,
                                 weft_argument *argument)
{
    static const char *const keys[] = {"read", "write", "update", "f32", "f64", "u8", "i32", "i64", NULL};
    enum { MODES = 3 };
    WEFT_TRY(weft_json_known_keys(at, keys, loader->err));
    if (json_object_size(at->value) != 1)
        return weft_fail_at(loader->err, at,
                            "an argument has one key, as in {\"read\": \"u\"} or {\"i32\": \"n\"}");
    int key = 0;
    while (!json_object_get(at->value, keys[key]))
        key++;
    const weft_json item = weft_json_key(at, keys[key]);
    *argument = (weft_argument){.access = -1, .place = weft_place(loader, at)};
    if (key >= MODES) {
        argument->type = (weft_type)(key - MODES);
        return load_value(loader, node, &item, argument);
    }
    const char *name;
    int buffer;
    const weft_mode mode = (weft_mode)(key + 1);
    WEFT_TRY(weft_json_string(&item, &name, loader->err));
    WEFT_TRY(weft_find_buffer(loader, &item, name, &buffer));
    const weft_array *form = &loader->graph->buffers.items[buffer].form;
    argument->access = node->accesses.count;
    argument->type = form->type;
    loader->is_written.items[buffer] |= (mode & WEFT_WRITE) != 0;
    WEFT_PUSH(loader->arena, node->accesses, weft_access_whole(buffer, form, mode));
    return WEFT_OK;
}

weft_status weft_load_kernel(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json source = weft_json_key(json, "source"), entry = weft_json_key(json, "entry");
    const weft_json args = weft_json_key(json, "args");
    weft_user_kernel *kernel = WEFT_NEW(loader->arena, weft_user_kernel, 1);
    size_t count;
    node->kernel = kernel;
    WEFT_TRY(weft_load_source(loader, &source, &kernel->source, &kernel->text));
    WEFT_TRY(weft_json_string(&entry, &kernel->entry, loader->err));
    WEFT_TRY(load_sizes(loader, node, json, kernel));
    WEFT_TRY(weft_json_list(&args, &count, loader->err));
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&args, n);
        weft_argument argument;
        WEFT_TRY(load_argument(loader, node, &item, &argument));
        WEFT_PUSH(loader->arena, kernel->arguments, argument);
    }
    return WEFT_OK;
}
