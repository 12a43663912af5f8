/* Nodes that iterate over a box: map, reduce and assert. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "graph/complex.h"
#include "graph/loader.h"

static weft_status load_bounds(weft_loader *loader, weft_node *node, const weft_json *pair, int axis)
{
    size_t count;
    WEFT_TRY(weft_json_list(pair, &count, loader->err));
    if (count != 2)
        return weft_fail_at(loader->err, pair, "expected [lo, hi], but the list has %zu items", count);
    const weft_json lo = weft_json_item(pair, 0), hi = weft_json_item(pair, 1);
    WEFT_TRY(
        weft_parse_whole(loader, node, &lo, "a bound", -WEFT_MAX_EXTENT, WEFT_MAX_EXTENT, &node->lo[axis]));
    WEFT_TRY(
        weft_parse_whole(loader, node, &hi, "a bound", -WEFT_MAX_EXTENT, WEFT_MAX_EXTENT, &node->hi[axis]));
    if (node->hi[axis]->op == WEFT_OP_CONSTANT && !node->hi[axis]->origin &&
        node->hi[axis]->value.integer < 0 && node->lo[axis]->range.lo >= 0)
        return weft_fail_at(loader->err, &hi,
                            "a bound does not count from the end: subtract from the extent, as in \"n - 1\"");
    node->box_moves |= node->lo[axis]->loops || node->hi[axis]->loops;
    node->box.lo[axis] = (int64_t)fmin(fmax(node->lo[axis]->range.lo, -WEFT_MAX_EXTENT), WEFT_MAX_EXTENT);
    node->box.hi[axis] = (int64_t)fmin(fmax(node->hi[axis]->range.hi, -WEFT_MAX_EXTENT), WEFT_MAX_EXTENT);
    if (node->box.hi[axis] - node->box.lo[axis] > WEFT_MAX_EXTENT)
        return weft_fail_at(loader->err, pair, "a box spans at most %d cells along an axis", WEFT_MAX_EXTENT);
    return WEFT_OK;
}

static double typical_cells(const weft_loader *loader, const weft_node *node)
{
    weft_point middle = {0};
    double cells = 1;
    for (int depth = 0; depth < loader->depth; depth++)
        middle.loops[depth] = (int64_t)(loader->loops[depth]->passes / 2);
    for (int axis = 0; axis < node->rank; axis++)
        cells *= fmax(
            weft_expr_value(node->hi[axis], &middle).real - weft_expr_value(node->lo[axis], &middle).real, 1);
    return fmin(cells, weft_box_cells(&node->box));
}

weft_status weft_load_box(weft_loader *loader, weft_node *node, const weft_json *json,
                          const weft_array *fallback)
{
    const weft_json box = weft_json_key(json, "box");
    size_t rank;
    if (!box.value) {
        node->rank = fallback ? fallback->rank : 0;
        node->box = fallback ? weft_box_of(fallback) : node->box;
        node->cells = weft_box_cells(&node->box);
        return WEFT_OK;
    }
    WEFT_TRY(weft_json_list(&box, &rank, loader->err));
    if (rank > WEFT_MAX_RANK)
        return weft_fail_at(loader->err, &box, "a box has at most %d axes, not %zu", WEFT_MAX_RANK, rank);
    for (size_t axis = 0; axis < rank; axis++) {
        const weft_json pair = weft_json_item(&box, axis);
        WEFT_TRY(load_bounds(loader, node, &pair, (int)axis));
    }
    node->rank = (int)rank;
    node->cells = typical_cells(loader, node);
    if (weft_box_cells(&node->box) > 0x1p52)
        return weft_fail_at(loader->err, &box, "a box has at most 2^52 cells");
    return WEFT_OK;
}

void weft_add_store(weft_loader *loader, weft_node *node, const weft_target *target, const weft_expr *value)
{
    const weft_array *form = &loader->graph->buffers.items[target->buffer].form;
    loader->is_written.items[target->buffer] = true;
    WEFT_PUSH(loader->arena, node->stores, (weft_assignment){node->accesses.count, value});
    WEFT_PUSH(loader->arena, node->accesses,
              weft_access_at(node, target->buffer, form, WEFT_WRITE, target->indices));
}

static bool gives_each_cell_a_place(const weft_node *node, const weft_access *access, int rank)
{
    const bool is_by_item =
        rank && access->axes[rank - 1].index && weft_is_item(access->axes[rank - 1].index);
    unsigned followed = 0;
    for (int axis = 0; axis < rank - is_by_item; axis++) {
        const weft_footprint *footprint = &access->axes[axis];
        if (!footprint->index)
            continue;
        if (footprint->index->axes &&
            (is_by_item || footprint->runs.count != 1 || followed & footprint->index->axes))
            return false;
        followed |= footprint->index->axes;
    }
    for (int axis = 0; axis < node->rank && !is_by_item; axis++)
        if (!(followed >> axis & 1) && node->box.hi[axis] - node->box.lo[axis] > 1)
            return false;
    return true;
}

weft_status weft_check_store(const weft_loader *loader, const weft_node *node, const weft_json *at)
{
    const weft_access *access = &node->accesses.items[node->accesses.count - 1];
    if (!weft_box_is_empty(&node->box) &&
        !gives_each_cell_a_place(node, access, loader->graph->buffers.items[access->buffer].form.rank))
        return weft_fail_at(
            loader->err, at,
            "each cell must write a place of its own: use each of the node's axes once, plus a constant%s",
            node->list ? ", or `item` as the last index" : "");
    for (int n = 0; n < node->accesses.count - 1; n++) {
        const weft_box shared = weft_box_overlap(&node->accesses.items[n].region, &access->region);
        if (node->accesses.items[n].mode & WEFT_WRITE && node->accesses.items[n].buffer == access->buffer &&
            !weft_box_is_empty(&shared))
            return weft_fail_at(loader->err, at, "this node already writes the same cells");
    }
    return WEFT_OK;
}

static void add_reads(weft_loader *loader, weft_node *node, const bool *needed)
{
    weft_text tables = {.arena = loader->arena};
    WEFT_EACH (id, node->pool.exprs) {
        const weft_expr *expr = node->pool.exprs.items[id];
        if (!needed[id] || (expr->op != WEFT_OP_READ && expr->op != WEFT_OP_GATHER))
            continue;
        const weft_buffer *buffer = &loader->graph->buffers.items[expr->which];
        weft_access access = expr->op == WEFT_OP_READ
                                 ? weft_access_at(node, expr->which, &buffer->form, WEFT_READ, expr->operands)
                                 : weft_access_whole(expr->which, &buffer->form, WEFT_READ);
        access.read = expr;
        WEFT_PUSH(loader->arena, node->accesses, access);
        if (expr->op == WEFT_OP_GATHER && tables.length < 1000)
            weft_text_add(&tables, "%s\"%s\" (0 to %" PRId64 ")", tables.length ? " or " : "", buffer->name,
                          buffer->form.shape[0] - 1);
    }
    if (!tables.length)
        return;
    const char *message = weft_arena_format(loader->arena, "%s: node \"%s\": gather at an index outside %s",
                                            node->place, node->name, weft_text_string(&tables));
    WEFT_PUSH(loader->arena, loader->graph->faults, message);
    node->fault = loader->graph->faults.count;
}

weft_type weft_real_of_accesses(const weft_graph *graph, const weft_node *node)
{
    bool has[WEFT_I64 + 1] = {0};
    WEFT_EACH (n, node->accesses)
        has[graph->buffers.items[node->accesses.items[n].buffer].form.type] = true;
    return has[WEFT_F32] && !has[WEFT_F64] ? WEFT_F32 : WEFT_F64;
}

void weft_finish_grid_node(weft_loader *loader, weft_node *node)
{
    const bool *needed = weft_node_needed_exprs(loader->arena, node);
    bool has_reals = node->body != NULL;
    /* The views alone settle it, since a stage's definitions were written for them. */
    const weft_type of_views = weft_real_of_accesses(loader->graph, node);
    add_reads(loader, node, needed);
    node->real = weft_node_has_views(node) ? of_views : weft_real_of_accesses(loader->graph, node);
    WEFT_EACH (id, node->pool.exprs) {
        has_reals |= needed[id] && !node->pool.exprs.items[id]->is_integer;
        node->uses_f64 |= node->pool.exprs.items[id]->is_f64;
    }
    node->uses_f64 |= has_reals && node->real == WEFT_F64;
}

static weft_status check_box_in_target(weft_scope *scope, const weft_json *at, const weft_buffer *buffer,
                                       weft_target *target)
{
    const weft_node *node = scope->node;
    const char *why;
    if (buffer->form.rank != node->rank)
        return weft_fail_at(scope->loader->err, at,
                            "\"%s\" has %d axes, but the node's box has %d: give one [lo, hi] for each axis, "
                            "and set buffers with other shapes in another map",
                            buffer->name, buffer->form.rank, node->rank);
    for (int axis = 0; axis < node->rank; axis++) {
        target->indices[axis] = weft_find_value(scope, (char[]){"ijkl"[axis], 0});
        if (!weft_prove(scope, target->indices[axis], 0, (double)buffer->form.shape[axis] - 1, &why))
            return weft_fail_at(scope->loader->err, at,
                                "the box of node \"%s\" leaves buffer \"%s\", which has %" PRId64
                                " cells on axis %d: the index %s",
                                node->name, buffer->name, buffer->form.shape[axis], axis, why);
    }
    return WEFT_OK;
}

static weft_status find_target(const weft_loader *loader, const weft_json *at, const char *name, int *out)
{
    if (strchr(name, '['))
        return weft_fail_at(loader->err, at,
                            "a target is a buffer's name alone; choose its cells with \"box\"");
    bool is_complex;
    return weft_find_any_buffer(loader, at, name, out, &is_complex);
}

static weft_status load_lets(weft_scope *scope, const weft_json *lets)
{
    const char *name;
    json_t *value;
    WEFT_TRY(weft_json_object(lets, scope->loader->err));
    json_object_foreach (lets->value, name, value) {
        const weft_json item = weft_json_key(lets, name);
        weft_local local = {.name = name};
        WEFT_TRY(weft_check_new_name(scope, &item, name));
        WEFT_TRY(weft_parse(scope, &item, &local.value));
        weft_add_local(scope, local);
    }
    return WEFT_OK;
}

/* Without a box, all targets must agree on one. */
static weft_status load_map_box(weft_loader *loader, weft_node *node, const weft_json *json,
                                const weft_json *set)
{
    const weft_buffer *first = NULL;
    const char *name;
    json_t *value;
    json_object_foreach (set->value, name, value) {
        const weft_json item = weft_json_key(set, name);
        int found;
        WEFT_TRY(find_target(loader, &item, name, &found));
        const weft_buffer *buffer = &loader->graph->buffers.items[found];
        if (first && !json_object_get(json->value, "box") &&
            (first->form.rank != buffer->form.rank ||
             memcmp(first->form.shape, buffer->form.shape, sizeof first->form.shape) != 0))
            return weft_fail_at(
                loader->err, &item,
                "the shapes of \"%s\" and \"%s\" do not match: give a \"box\" that fits both, "
                "or set them in two maps",
                first->name, name);
        first = first ? first : buffer;
    }
    if (!first)
        return weft_fail_at(loader->err, set, "a map sets at least one buffer");
    return weft_load_box(loader, node, json, &first->form);
}

static weft_status add_target(weft_scope *scope, const weft_json *at, const char *name)
{
    weft_loader *loader = scope->loader;
    weft_target target = {.buffer = weft_names_find(&loader->buffer_names, name)};
    if (scope->node->list)
        WEFT_TRY(weft_parse_target_text(scope, name, weft_place(loader, at), &target));
    else
        WEFT_TRY(check_box_in_target(scope, at, &loader->graph->buffers.items[target.buffer], &target));
    weft_add_store(loader, scope->node, &target, NULL);
    const bool may_repeat = scope->node->list || loader->graph->buffers.items[target.buffer].part;
    return may_repeat ? weft_check_store(loader, scope->node, at) : WEFT_OK;
}

/* Reports a box that leaves the target before it reads the value, which would fail for the same cause. */
static weft_status load_assignment(weft_scope *scope, const weft_json *at)
{
    weft_loader *loader = scope->loader;
    const int length = (int)weft_name_length(at->key), store = scope->node->stores.count;
    const char *name = weft_arena_format(loader->arena, "%.*s", length, at->key), *rest = at->key + length;
    const weft_expr *value;
    scope->takes_complex = *rest != '.' && weft_names_find(&loader->complex_names, name) >= 0;
    for (int part = 0; part <= scope->takes_complex; part++)
        WEFT_TRY(add_target(scope, at,
                            scope->takes_complex
                                ? weft_arena_format(loader->arena, "%s.%s%s", name, part ? "im" : "re", rest)
                                : at->key));
    WEFT_TRY(weft_parse(scope, at, &value));
    scope->node->stores.items[store].value = weft_real_part(value);
    if (scope->takes_complex)
        scope->node->stores.items[store + 1].value = weft_imaginary_part(&scope->node->pool, value);
    return WEFT_OK;
}

weft_status weft_load_map(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json set = weft_json_key(json, "set"), lets = weft_json_key(json, "let");
    const char *name;
    json_t *value;
    WEFT_TRY(weft_json_object(&set, loader->err));
    WEFT_TRY(json_object_get(json->value, "at") ? weft_load_list(loader, node, json)
                                                : load_map_box(loader, node, json, &set));
    weft_scope scope = {loader, node, node->rank, .may_read = true, .role = "a map that sets scalars"};
    if (node->list)
        weft_add_local(&scope, (weft_local){"item", weft_expr_index(&node->pool, WEFT_OP_AXIS, WEFT_ITEM_AXIS,
                                                                    0, node->list->count - 1)});
    scope.takes_complex = true;
    if (lets.value)
        WEFT_TRY(load_lets(&scope, &lets));
    json_object_foreach (set.value, name, value) {
        const weft_json item = weft_json_key(&set, name);
        WEFT_TRY(load_assignment(&scope, &item));
    }
    return WEFT_OK;
}

weft_status weft_load_reduced_value(weft_loader *loader, weft_node *node, const weft_json *json,
                                    bool takes_complex, const weft_expr **out)
{
    const weft_json of = weft_json_key(json, "of");
    const int first =
        json_is_string(of.value) ? weft_first_buffer_in(loader, json_string_value(of.value)) : -1;
    WEFT_TRY(weft_load_box(loader, node, json, first < 0 ? NULL : &loader->graph->buffers.items[first].form));
    weft_scope cells = {loader,
                        node,
                        node->rank,
                        .may_read = true,
                        .role = "a reduce with no \"box\" whose first buffer is not an array",
                        .takes_complex = takes_complex};
    WEFT_TRY(weft_parse(&cells, &of, out));
    if (first < 0 && !json_object_get(json->value, "box"))
        return weft_fail_at(loader->err, &of, "this names no buffer to take a shape from: give a \"box\"");
    return WEFT_OK;
}

weft_status weft_load_reduce(weft_loader *loader, weft_node *node, const weft_json *json)
{
    static const char *const ops[] = {"sum", "min", "max", NULL};
    const weft_json op = weft_json_key(json, "op"), into = weft_json_key(json, "into");
    weft_scope once = {loader, node, .may_read = true, .role = "\"into\""};
    const weft_expr *value;
    weft_target target;
    int choice;
    WEFT_TRY(weft_json_choice(&op, ops, &choice, loader->err));
    WEFT_TRY(weft_load_reduced_value(loader, node, json, false, &value));
    WEFT_TRY(weft_parse_target(&once, &into, &target));
    node->reduction = WEFT_SUM + choice;
    if (weft_box_is_empty(&node->box)) {
        if (node->reduction != WEFT_SUM)
            return weft_fail_at(loader->err, json, "the box is empty, so it has no %s", ops[choice]);
        value = weft_expr_constant(&node->pool, weft_integer(0), 0);
        node->box = weft_box_of(&(weft_array){0});
        node->rank = 0;
        node->cells = 1;
        node->box_moves = false;
    }
    if (weft_box_cells(&node->box) == 1 && !node->box_moves)
        node->reduction = WEFT_NO_REDUCTION;
    weft_add_store(loader, node, &target, value);
    return WEFT_OK;
}

weft_status weft_load_assert(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json that = weft_json_key(json, "that"), message = weft_json_key(json, "message");
    weft_scope scope = {loader, node, .may_read = true, .role = "an assert"};
    const char *text = json_is_string(that.value) ? json_string_value(that.value) : "0";
    WEFT_TRY(weft_parse(&scope, &that, &node->required));
    if (message.value)
        WEFT_TRY(weft_json_string(&message, &text, loader->err));
    WEFT_PUSH(loader->arena, loader->graph->faults,
              weft_arena_format(loader->arena, "%s: assertion failed: %s", node->place, text));
    node->unmet = loader->graph->faults.count;
    return WEFT_OK;
}
