/* The list of nodes: what all kinds share, and loops. */
#include <math.h>
#include <string.h>

#include "base/suggest.h"
#include "graph/walk_loader.h"

#define COMMON_KEYS "name", "description", "when"

static const double max_passes = 1e15;

weft_node *weft_node_create(weft_loader *loader, weft_node_kind kind, const weft_json *at)
{
    weft_node *node = WEFT_NEW(loader->arena, weft_node, 1);
    node->kind = kind;
    node->place = weft_place(loader, at);
    node->name = node->place + WEFT_MIN(strlen(node->place), strlen(loader->graph->path) + 2);
    node->pool.arena = loader->arena;
    node->when_key = "";
    node->box = weft_box_of(&(weft_array){0});
    node->cells = 1;
    node->stop_flag = -1;
    return node;
}

/* A condition on data is a node of its own that sets a flag, so its inputs cannot change while the nodes that
 * it guards run. The flag is `if_true` where the condition holds, else 0. */
static int add_flag(weft_loader *loader, weft_node *setter, const weft_expr *condition,
                    const weft_expr *if_true, weft_nodes *into)
{
    const weft_target flag = {.buffer = loader->graph->buffers.count};
    const weft_expr *operands[] = {condition, if_true, weft_expr_constant(&setter->pool, weft_integer(0), 0)};
    WEFT_PUSH(loader->arena, loader->graph->buffers,
              (weft_buffer){setter->name, setter->place, {.type = WEFT_I64}, .is_internal = true});
    WEFT_PUSH(loader->arena, loader->is_written, false);
    setter->is_internal = true;
    setter->stage = "map";
    weft_add_store(loader, setter, &flag, weft_expr_apply(&setter->pool, WEFT_OP_WHERE, 3, operands));
    weft_finish_grid_node(loader, setter);
    WEFT_PUSH(loader->arena, *into, setter);
    return flag.buffer;
}

static weft_status parse_condition(weft_loader *loader, weft_node *node, const weft_json *at,
                                   const weft_expr **out)
{
    weft_scope scope = {loader, node, .may_read = true, .role = "a condition"};
    WEFT_TRY(weft_parse(&scope, at, out));
    if (!(*out)->reads)
        *out = weft_expr_in_f64(&node->pool, *out);
    return WEFT_OK;
}

static void guard_by_flag(weft_loader *loader, weft_node *node, int flag, const char *key)
{
    node->when = weft_expr_read(&node->pool, WEFT_OP_READ, flag, WEFT_I64, 0, NULL);
    node->when_key = key;
    if (node->kind != WEFT_NODE_GRID)
        WEFT_PUSH(loader->arena, node->accesses, weft_access_whole(flag, &(weft_array){0}, WEFT_READ));
}

weft_status weft_load_when(weft_loader *loader, weft_node *node, const weft_json *at, weft_nodes *into)
{
    weft_node *setter = weft_node_create(loader, WEFT_NODE_GRID, at);
    const weft_expr *condition;
    WEFT_TRY(parse_condition(loader, setter, at, &condition));
    if (condition->reads) {
        const int flag =
            add_flag(loader, setter, condition, weft_expr_constant(&setter->pool, weft_integer(1), 0), into);
        guard_by_flag(loader, node, flag, setter->name);
    } else if (condition->op != WEFT_OP_CONSTANT || condition->value.real == 0) {
        WEFT_TRY(weft_check_host_expr(loader, setter->place, condition));
        WEFT_TRY(parse_condition(loader, node, at, &condition));
        node->when = condition;
        node->when_key = json_is_string(at->value) ? json_string_value(at->value) : "0";
    }
    return WEFT_OK;
}

static weft_status load_until(weft_loader *loader, weft_node *loop, const weft_json *at)
{
    weft_node *setter = weft_node_create(loader, WEFT_NODE_GRID, at);
    const weft_expr *condition;
    WEFT_TRY(parse_condition(loader, setter, at, &condition));
    const weft_expr *index =
        weft_expr_index(&setter->pool, WEFT_OP_LOOP, loader->depth - 1, 0, (int64_t)max_passes);
    const weft_expr *done = weft_expr_binary(&setter->pool, WEFT_OP_ADD, index,
                                             weft_expr_constant(&setter->pool, weft_integer(1), 0));
    loop->stop_flag = add_flag(loader, setter, condition, done, &loop->nodes);
    return WEFT_OK;
}

static weft_status load_loop(weft_loader *loader, weft_node *loop, const weft_json *json)
{
    const weft_json repeat = weft_json_key(json, "repeat"), index = weft_json_key(json, "index");
    const weft_json until = weft_json_key(json, "until"), nodes = weft_json_key(json, "nodes");
    if (loader->depth == WEFT_MAX_LOOP_DEPTH)
        return weft_fail_at(loader->err, json, "loops nest at most %d deep", WEFT_MAX_LOOP_DEPTH);
    if (!repeat.value)
        return weft_fail_at(
            loader->err, json,
            "a loop needs \"repeat\": its number of passes, or with \"until\" the most that it may take");
    WEFT_TRY(weft_parse_whole(loader, loop, &repeat, "a loop's count", 0, max_passes, &loop->count));
    loop->passes = fmin(fmax((loop->count->range.lo + loop->count->range.hi) / 2, 1), max_passes);
    if (index.value) {
        WEFT_TRY(weft_json_string(&index, &loop->index_name, loader->err));
        WEFT_TRY(weft_check_new_name(&(weft_scope){.loader = loader}, &index, loop->index_name));
    }
    loader->loops[loader->depth++] = loop;
    loader->graph->loop_depth = WEFT_MAX(loader->graph->loop_depth, loader->depth);
    WEFT_TRY(weft_load_nodes(loader, &nodes, &loop->nodes));
    if (until.value)
        WEFT_TRY(load_until(loader, loop, &until));
    loader->depth--;
    return WEFT_OK;
}

typedef struct {
    const char *stage;
    weft_node_kind kind;
    weft_status (*load)(weft_loader *loader, weft_node *node, const weft_json *json);
    const char *keys[14];
} node_form;

static const node_form loop_form = {
    "repeat", WEFT_NODE_LOOP, load_loop, {COMMON_KEYS, "repeat", "index", "until", "nodes"}};
static const node_form stage_form = {
    NULL, WEFT_NODE_GRID, NULL, {COMMON_KEYS, "stage", "buffers", "params", "box"}};
static const node_form drain_form = {
    "drain", WEFT_NODE_WALK, weft_load_drain, {COMMON_KEYS, "drain", "nodes"}};
static const node_form list_body_form = {
    "body", WEFT_NODE_WALK, weft_load_list_body, {COMMON_KEYS, WEFT_LIST_BODY_KEYS, "over", "items"}};
static const node_form forms[] = {
    {"resize", WEFT_NODE_WALK, weft_load_resize, {COMMON_KEYS, "stage", "list", "count"}},
    {"sort", WEFT_NODE_WALK, weft_load_sort, {COMMON_KEYS, "stage", "list"}},
    {"map", WEFT_NODE_GRID, weft_load_map, {COMMON_KEYS, "stage", "set", "let", "box", "at"}},
    {"reduce", WEFT_NODE_GRID, weft_load_reduce, {COMMON_KEYS, "stage", "op", "of", "into", "box"}},
    {"assert",
     WEFT_NODE_GRID,
     weft_load_assert_with_values,
     {COMMON_KEYS, "stage", "that", "message", "values"}},
    {"body",
     WEFT_NODE_GRID,
     weft_load_body,
     {COMMON_KEYS, "stage", "source", "entry", "ports", "params", "box"}},
    {"kernel",
     WEFT_NODE_KERNEL,
     weft_load_kernel,
     {COMMON_KEYS, "stage", "source", "entry", "global", "local", "args"}},
    {"write", WEFT_NODE_WRITE, weft_load_write, {COMMON_KEYS, "stage", "buffers", "sink"}},
    {"print", WEFT_NODE_WRITE, weft_load_print, {COMMON_KEYS, "stage", "message", "values"}},
    {"progress", WEFT_NODE_WRITE, weft_load_progress, {COMMON_KEYS, "stage", "message", "values", "share"}},
};

bool weft_is_node_form(const char *stage)
{
    for (size_t n = 0; n < WEFT_COUNT(forms); n++)
        if (strcasecmp(forms[n].stage, stage) == 0)
            return true;
    return false;
}

static weft_status find_form(const weft_loader *loader, const weft_json *json, const node_form **form,
                             const weft_stage **stage)
{
    const weft_json at = weft_json_key(json, "stage");
    const char *name;
    *form = json_object_get(json->value, "drain") ? &drain_form : &loop_form;
    if (!at.value && (*form == &drain_form || json_object_get(json->value, "repeat") ||
                      json_object_get(json->value, "nodes")))
        return WEFT_OK;
    if (!at.value)
        return weft_fail_at(loader->err, json, "a node needs the key \"stage\", or \"repeat\" for a loop");
    WEFT_TRY(weft_json_string(&at, &name, loader->err));
    *form = &list_body_form;
    if (strcasecmp((*form)->stage, name) == 0 && json_object_get(json->value, "over"))
        return WEFT_OK;
    weft_suggestion suggestion = {.misspelt = name};
    for (*form = forms; *form < forms + WEFT_COUNT(forms); ++*form) {
        if (strcasecmp((*form)->stage, name) == 0)
            return WEFT_OK;
        weft_suggestion_offer(&suggestion, (*form)->stage);
    }
    *form = &stage_form;
    for (const weft_stage *const *known = loader->stages; known && *known; known++) {
        *stage = *known;
        if (strcasecmp((*known)->name, name) == 0)
            return WEFT_OK;
        weft_suggestion_offer(&suggestion, (*known)->name);
    }
    return weft_fail_at(loader->err, &at, "unknown stage \"%s\"%s", name,
                        suggestion.hint[0] ? suggestion.hint : "; `weft stages` lists them");
}

static bool never_runs(const weft_node *node)
{
    return weft_box_is_empty(&node->box) ||
           (node->when && node->when->range.lo == 0 && node->when->range.hi == 0) ||
           (node->count && node->count->range.hi < 1);
}

/* A part of a composite stage has its place, so that no checkpoint falls between two, and its condition,
 * which is tested once for all. */
static weft_status load_condition(weft_loader *loader, weft_node *node, const weft_json *json,
                                  weft_nodes *into)
{
    const weft_composite *whole = loader->composite;
    const weft_json when = weft_json_key(whole ? whole->guarded : json, "when");
    if (whole)
        node->place = whole->node->place;
    if (whole && whole->node->when && whole->node->when->reads)
        guard_by_flag(loader, node, whole->node->when->which, whole->node->when_key);
    else if (when.value)
        WEFT_TRY(weft_load_when(loader, node, &when, into));
    return WEFT_OK;
}

static weft_status load_content(weft_loader *loader, weft_node *node, const weft_json *json,
                                const node_form *form, const weft_stage *stage, weft_nodes *into)
{
    loader->preceding = into;
    WEFT_TRY(!stage ? form->load(loader, node, json)
                    : (stage->library ? weft_load_library : weft_load_stage)(loader, node, json, stage));
    if (never_runs(node))
        return WEFT_OK;
    if (node->kind == WEFT_NODE_GRID)
        weft_finish_grid_node(loader, node);
    if (weft_node_has_views(node))
        WEFT_TRY(weft_finish_views(loader, node, (weft_body *)node->body));
    WEFT_PUSH(loader->arena, *into, node);
    return WEFT_OK;
}

static weft_status refuse_count(const weft_loader *loader, const weft_json *at)
{
    return weft_fail_at(loader->err, at, "a graph has at most %d nodes", WEFT_MAX_NODES);
}

/* A composite stage counts as one here, and as all its parts once it is read. */
static size_t count_nodes(json_t *nodes)
{
    size_t count = 0;
    for (size_t n = 0; n < json_array_size(nodes); n++) {
        json_t *node = json_array_get(nodes, n);
        count += json_object_get(node, "repeat") ? count_nodes(json_object_get(node, "nodes")) : 1;
    }
    return count;
}

weft_status weft_check_node_count(const weft_loader *loader, const weft_json *nodes)
{
    return count_nodes(nodes->value) > WEFT_MAX_NODES ? refuse_count(loader, nodes) : WEFT_OK;
}

weft_status weft_load_node(weft_loader *loader, const weft_json *json, weft_nodes *into)
{
    const node_form *form;
    const weft_stage *stage = NULL;
    WEFT_TRY(weft_json_object(json, loader->err));
    WEFT_TRY(find_form(loader, json, &form, &stage));
    stage = form->load ? NULL : stage;
    WEFT_TRY(stage && stage->expand ? weft_check_composite_keys(loader, json, stage)
                                    : weft_json_known_keys(json, form->keys, loader->err));
    loader->graph->node_count += form->kind != WEFT_NODE_LOOP;
    if (loader->graph->node_count > WEFT_MAX_NODES)
        return refuse_count(loader, json);

    weft_node *node = weft_node_create(loader, stage && stage->library ? WEFT_NODE_KERNEL : form->kind, json);
    const weft_json name = weft_json_key(json, "name");
    node->stage = stage ? stage->name : form->stage;
    if (name.value)
        WEFT_TRY(weft_json_string(&name, &node->name, loader->err));
    WEFT_TRY(load_condition(loader, node, json, into));

    weft_expander *expand = stage ? stage->expand : weft_complex_expander(loader, json->value);
    const weft_composite *outer = loader->composite, own = {node, outer ? outer->guarded : json};
    loader->composite = expand ? &own : NULL;
    const weft_status status = expand ? weft_load_expansion(loader, json, node->name, expand, into)
                                      : load_content(loader, node, json, form, stage, into);
    loader->composite = outer;
    return status;
}

weft_status weft_load_nodes(weft_loader *loader, const weft_json *at, weft_nodes *into)
{
    size_t count;
    WEFT_TRY(weft_json_list(at, &count, loader->err));
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(at, n);
        WEFT_TRY(weft_load_node(loader, &item, into));
    }
    return WEFT_OK;
}
