/* Messages with values in them: print and progress nodes, and those of asserts. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "graph/loader.h"

enum { MAX_DIGITS = 17 };

/* Reads `{}` or the like of `{:.5f}`. NULL if the text starts with neither. */
static const char *skip_field(const char *text, weft_message_piece *piece)
{
    if (text[1] == '}')
        return text + 2;
    if (strncmp(text, "{:.", 3) != 0 || !isdigit((unsigned char)text[3]))
        return NULL;
    char *end = NULL;
    const long digits = strtol(text + 3, &end, 10);
    if (digits > MAX_DIGITS || !end[0] || !strchr("efg", end[0]) || end[1] != '}')
        return NULL;
    piece->conversion = end[0];
    piece->digits = (int)digits;
    return end + 2;
}

static weft_status split_message(weft_loader *loader, const weft_json *at, const char *text,
                                 weft_message *message)
{
    for (const char *field; (field = strchr(text, '{'));) {
        weft_message_piece piece = {weft_arena_format(loader->arena, "%.*s", (int)(field - text), text),
                                    .buffer = -1};
        text = skip_field(field, &piece);
        if (!text)
            return weft_fail_at(loader->err, at,
                                "expected {}, or the like of {:.5f}, {:.3e} or {:.17g}, at \"%.12s\"", field);
        WEFT_PUSH(loader->arena, *message, piece);
    }
    WEFT_PUSH(loader->arena, *message, (weft_message_piece){text, .buffer = -1});
    return WEFT_OK;
}

/* Without "values", a message is plain text. */
static weft_status parse_values(weft_scope *scope, const weft_json *json, weft_message *message,
                                const weft_expr **values)
{
    weft_loader *loader = scope->loader;
    const weft_json at = weft_json_key(json, "message"), list = weft_json_key(json, "values");
    const char *text;
    size_t count;
    WEFT_TRY(weft_json_string(&at, &text, loader->err));
    if (!list.value) {
        WEFT_PUSH(loader->arena, *message, (weft_message_piece){text, .buffer = -1});
        return WEFT_OK;
    }
    WEFT_TRY(weft_json_list(&list, &count, loader->err));
    if (count > WEFT_MAX_MESSAGE_VALUES)
        return weft_fail_at(loader->err, &list, "a message has at most %d values", WEFT_MAX_MESSAGE_VALUES);
    WEFT_TRY(split_message(loader, &at, text, message));
    if ((int)count != message->count - 1)
        return weft_fail_at(loader->err, &list, "the message has places for %d values, not %zu",
                            message->count - 1, count);
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&list, n);
        WEFT_TRY(weft_parse(scope, &item, &values[n]));
    }
    return WEFT_OK;
}

/* That of the node's arithmetic, which keeping a value must not change. */
static weft_type real_type_of(const weft_loader *loader, const weft_node *node)
{
    bool has[WEFT_I64 + 1] = {0};
    WEFT_EACH (n, node->pool.exprs) {
        const weft_expr *expr = node->pool.exprs.items[n];
        if (expr->op == WEFT_OP_READ || expr->op == WEFT_OP_GATHER)
            has[loader->graph->buffers.items[expr->which].form.type] = true;
    }
    return has[WEFT_F32] && !has[WEFT_F64] ? WEFT_F32 : WEFT_F64;
}

static const weft_expr *read_scalar(const weft_loader *loader, weft_node *node, int buffer)
{
    return weft_expr_read(&node->pool, WEFT_OP_READ, buffer, loader->graph->buffers.items[buffer].form.type,
                          0, NULL);
}

static const weft_expr *choose(weft_node *node, const weft_expr *condition, const weft_expr *a,
                               const weft_expr *b)
{
    return weft_expr_apply(&node->pool, WEFT_OP_WHERE, 3, (const weft_expr *[]){condition, a, b});
}

/* Where `is_frozen` holds, which may be NULL, the buffers stay as they are. */
static void store_values(weft_loader *loader, weft_node *node, const weft_json *json, weft_message *message,
                         const weft_expr *const *values, const weft_expr *is_frozen)
{
    const weft_json list = weft_json_key(json, "values");
    const weft_type real = real_type_of(loader, node);
    for (int n = 0; n < message->count - 1 && values[n]; n++) {
        const weft_json item = weft_json_item(&list, (size_t)n);
        const int buffer = weft_add_scalar(loader, &item, values[n]->is_integer ? WEFT_I64 : real);
        message->items[n].buffer = buffer;
        weft_add_store(loader, node, &(weft_target){.buffer = buffer},
                       is_frozen ? choose(node, is_frozen, read_scalar(loader, node, buffer), values[n])
                                 : values[n]);
    }
}

static weft_status load_message(weft_loader *loader, weft_node *node, const weft_json *json, bool is_progress)
{
    const weft_json list = weft_json_key(json, "values"), share_at = weft_json_key(json, "share");
    const weft_expr *values[WEFT_MAX_MESSAGE_VALUES] = {0}, *share = NULL;
    weft_scope scope = {loader, .may_read = true, .role = "a value"};
    weft_delivery_create(loader, node, !is_progress);
    node->delivery->is_progress = is_progress;
    WEFT_TRY(weft_setter_create(loader, node, json, &list, &scope.node));
    WEFT_TRY(parse_values(&scope, json, &node->delivery->message, values));
    if (share_at.value) {
        WEFT_TRY(weft_parse(&scope, &share_at, &share));
        node->delivery->share = weft_add_scalar(loader, &share_at, real_type_of(loader, scope.node));
        weft_add_store(loader, scope.node, &(weft_target){.buffer = node->delivery->share}, share);
    }
    store_values(loader, scope.node, json, &node->delivery->message, values, NULL);
    weft_setter_finish(loader, scope.node, node);
    return WEFT_OK;
}

weft_status weft_load_print(weft_loader *loader, weft_node *node, const weft_json *json)
{
    return load_message(loader, node, json, false);
}

weft_status weft_load_progress(weft_loader *loader, weft_node *node, const weft_json *json)
{
    return load_message(loader, node, json, true);
}

/* The device runs on for a while after a failure, so the assert keeps the values that it first failed with.
 */
weft_status weft_load_assert_with_values(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json list = weft_json_key(json, "values");
    WEFT_TRY(weft_load_assert(loader, node, json));
    if (!list.value)
        return WEFT_OK;
    const weft_expr *values[WEFT_MAX_MESSAGE_VALUES] = {0};
    weft_fault_message kept = {.fault = node->unmet};
    WEFT_TRY(parse_values(&(weft_scope){loader, node, .may_read = true, .role = "a value"}, json,
                          &kept.message, values));
    const int flag = weft_add_scalar(loader, &list, WEFT_I64);
    const weft_expr *had_failed = read_scalar(loader, node, flag);
    const weft_expr *zero = weft_expr_constant(&node->pool, weft_integer(0), 0);
    const weft_expr *holds = weft_expr_binary(
        &node->pool, WEFT_OP_OR, weft_expr_binary(&node->pool, WEFT_OP_LESS, node->required, zero),
        weft_expr_binary(&node->pool, WEFT_OP_GREATER, node->required, zero));
    weft_add_store(loader, node, &(weft_target){.buffer = flag},
                   choose(node, holds, had_failed, weft_expr_constant(&node->pool, weft_integer(1), 0)));
    store_values(loader, node, json, &kept.message, values, had_failed);
    kept.message.items[0].text =
        weft_arena_format(loader->arena, "%s: assertion failed: %s", node->place, kept.message.items[0].text);
    WEFT_PUSH(loader->arena, loader->graph->outputs.fault_messages, kept);
    return WEFT_OK;
}
