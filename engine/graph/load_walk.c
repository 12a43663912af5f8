/* The nodes that walk, drain, resize and sort lists. */
#include <string.h>

#include "base/suggest.h"
#include "graph/walk_loader.h"

enum { MAX_DRAIN_BODIES = 64 }; /* each has a bit of a word */

static weft_status find_field(const weft_loader *loader, const weft_json *at, const weft_record *record,
                              const weft_field **out)
{
    weft_suggestion suggestion = {.misspelt = at->key};
    WEFT_EACH (n, record->fields) {
        *out = &record->fields.items[n];
        if (strcmp((*out)->name, at->key) == 0)
            return weft_type_is_integer((*out)->form.type) && !(*out)->form.rank
                       ? WEFT_OK
                       : weft_fail_at(loader->err, at, "the field must be one integer");
        weft_suggestion_offer(&suggestion, (*out)->name);
    }
    return weft_fail_at(loader->err, at, "\"%s\" has no such field%s", record->name, suggestion.hint);
}

static weft_status load_where(const weft_scope *scope, const weft_walk *walk, const weft_json *at,
                              weft_walk_body *body)
{
    weft_loader *loader = scope->loader;
    WEFT_TRY(weft_json_object(at, loader->err));
    if (!walk->list || json_object_size(at->value) != 1)
        return weft_fail_at(loader->err, at, "expected one field of a list's items, as in {\"event\": 1}");
    const weft_json values = weft_json_key(at, json_object_iter_key(json_object_iter(at->value)));
    const bool is_list = json_is_array(values.value);
    WEFT_TRY(find_field(loader, &values, walk->list->record, &body->chosen));
    for (size_t n = 0; n < (is_list ? json_array_size(values.value) : 1); n++) {
        const weft_json item = is_list ? weft_json_item(&values, n) : values;
        const weft_expr *value;
        WEFT_TRY(weft_parse_whole(loader, scope->node, &item, "a field's value", -0x1p52, 0x1p52, &value));
        if (value->op != WEFT_OP_CONSTANT)
            return weft_fail_at(loader->err, &item, "this may use params, but no loop index");
        WEFT_PUSH(loader->arena, body->choices, value->value.integer);
    }
    return WEFT_OK;
}

typedef struct {
    weft_scope scope;
    weft_node *node;
    weft_walk_body body;
} draft;

static weft_status load_port(draft *read, const weft_json *at)
{
    weft_walk_port port = {.name = at->key};
    read->scope.role = "a list body's port";
    WEFT_TRY(weft_load_walk_port(&read->scope, read->node, at, &port));
    WEFT_PUSH(read->scope.loader->arena, read->body.ports, port);
    return WEFT_OK;
}

static weft_status load_param(draft *read, const weft_json *at)
{
    weft_walk_param param = {.name = at->key};
    read->scope.role = "a stage's param";
    WEFT_TRY(weft_check_identifier(read->scope.loader, at, at->key));
    WEFT_TRY(weft_parse(&read->scope, at, &param.value));
    read->node->uses_f64 |= !param.value->is_integer;
    WEFT_PUSH(read->scope.loader->arena, read->body.params, param);
    return WEFT_OK;
}

static weft_status load_failure(draft *read, const weft_json *at)
{
    weft_loader *loader = read->scope.loader;
    const char *message;
    WEFT_TRY(weft_check_identifier(loader, at, at->key));
    WEFT_TRY(weft_json_string(at, &message, loader->err));
    WEFT_PUSH(loader->arena, read->body.failures,
              (weft_walk_failure){at->key, weft_walk_add_fault(loader, read->scope.node->place, message)});
    ((weft_walk *)read->node->walk)->can_fail = true;
    return WEFT_OK;
}

static weft_status load_each(draft *read, const weft_json *json, const char *key,
                             weft_status (*load)(draft *read, const weft_json *at))
{
    const weft_json all = weft_json_key(json, key);
    if (all.value)
        WEFT_TRY(weft_json_object(&all, read->scope.loader->err));
    for (void *at = json_object_iter(all.value); at; at = json_object_iter_next(all.value, at)) {
        const weft_json item = weft_json_key(&all, json_object_iter_key(at));
        WEFT_TRY(load(read, &item));
    }
    return WEFT_OK;
}

/* `own` is the node, or in a drain one that has just the body's name and condition. */
static weft_status load_body(weft_loader *loader, weft_node *node, weft_node *own, const weft_json *json)
{
    const weft_json where = weft_json_key(json, "where");
    draft read = {
        {.loader = loader, .node = own}, node, {.name = own->name, .when = own == node ? NULL : own->when}};
    if (where.value)
        WEFT_TRY(load_where(&read.scope, node->walk, &where, &read.body));
    WEFT_TRY(load_each(&read, json, "ports", load_port));
    WEFT_TRY(load_each(&read, json, "params", load_param));
    WEFT_TRY(load_each(&read, json, "failures", load_failure));
    WEFT_TRY(weft_read_walk_body(&read.scope, node, json, &read.body));
    WEFT_PUSH(loader->arena, ((weft_walk *)node->walk)->bodies, read.body);
    return WEFT_OK;
}

weft_status weft_load_list_body(weft_loader *loader, weft_node *node, const weft_json *json)
{
    static const char *const uses[] = {"read", "update", "filter", NULL};
    const weft_json over = weft_json_key(json, "over"), items = weft_json_key(json, "items");
    weft_item_list *list = weft_item_list_named(loader, &over);
    int use = WEFT_UPDATE_ITEMS - WEFT_READ_ITEMS;
    if (items.value) {
        WEFT_TRY(weft_find_item_list(loader, &over, &list));
        WEFT_TRY(weft_json_choice(&items, uses, &use, loader->err));
    }
    weft_walk_create(loader, node, list ? (weft_walk_kind)(WEFT_READ_ITEMS + use) : WEFT_OVER_COUNT, list);
    if (!list)
        WEFT_TRY(weft_load_walk_count(loader, node, &over));
    node->cells = node->walk->count ? node->walk->count->range.hi : 1;
    WEFT_TRY(load_body(loader, node, node, json));
    return weft_check_walk_ports(loader, node);
}

static weft_status load_drain_body(weft_loader *loader, weft_node *node, const weft_json *json)
{
    static const char *const keys[] = {"name", "description", "when", WEFT_LIST_BODY_KEYS, NULL};
    const weft_json name = weft_json_key(json, "name"), when = weft_json_key(json, "when");
    const char *stage = json_string_value(json_object_get(json->value, "stage"));
    weft_node *own = weft_node_create(loader, WEFT_NODE_WALK, json);
    WEFT_TRY(weft_json_object(json, loader->err));
    if (!stage || strcasecmp(stage, "body") != 0)
        return weft_fail_at(loader->err, json, "a drain holds only nodes with \"stage\": \"body\"");
    WEFT_TRY(weft_json_known_keys(json, keys, loader->err));
    if (name.value)
        WEFT_TRY(weft_json_string(&name, &own->name, loader->err));
    if (when.value)
        WEFT_TRY(
            weft_parse(&(weft_scope){loader, own, .role = "a condition inside a drain"}, &when, &own->when));
    return load_body(loader, node, own, json);
}

weft_status weft_load_drain(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json drained = weft_json_key(json, "drain"), nodes = weft_json_key(json, "nodes");
    weft_item_list *list;
    size_t count;
    WEFT_TRY(weft_find_item_list(loader, &drained, &list));
    WEFT_TRY(weft_json_list(&nodes, &count, loader->err));
    if (count < 1 || count > MAX_DRAIN_BODIES)
        return weft_fail_at(loader->err, &nodes, "a drain has 1 to %d bodies, not %zu", MAX_DRAIN_BODIES,
                            count);
    weft_walk_create(loader, node, WEFT_DRAIN, list)->stuck = weft_walk_add_fault(
        loader, node->place, "no body of the drain takes some item, so it would never end");
    loader->graph->node_count += count - 1;
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&nodes, n);
        WEFT_TRY(load_drain_body(loader, node, &item));
    }
    return weft_check_walk_ports(loader, node);
}

static weft_status load_whole(weft_loader *loader, weft_node *node, const weft_json *json,
                              weft_walk_kind kind)
{
    const weft_json at = weft_json_key(json, "list");
    weft_item_list *list;
    WEFT_TRY(weft_find_item_list(loader, &at, &list));
    weft_walk_create(loader, node, kind, list);
    return WEFT_OK;
}

weft_status weft_load_resize(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json count = weft_json_key(json, "count");
    WEFT_TRY(load_whole(loader, node, json, WEFT_RESIZE));
    return weft_load_walk_count(loader, node, &count);
}

weft_status weft_load_sort(weft_loader *loader, weft_node *node, const weft_json *json)
{
    return load_whole(loader, node, json, WEFT_SORT);
}
