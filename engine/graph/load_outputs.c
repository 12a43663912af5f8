/* Outputs and write nodes: their entries, and the datasets that those go to. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "graph/loader.h"
#include "graph/walk.h"

enum { LONGEST_DATASET_NAME = 1024, IS_GROUP = INT_MAX };

static const char frames_group[] = "frames";

/* An entry while it is read. */
typedef struct {
    weft_loader *loader;
    weft_node *node;
    const weft_json *json; /* the write node's; NULL for an output */
    const weft_json *at;
    int buffer;
    bool names_dataset, has_rows;
    weft_entry entry;
    weft_dataset dataset;
} draft;

static weft_status load_buffer(draft *read)
{
    const char *const keys[] = {"buffer", "dataset", "shape", "start", "rows", read->json ? "axis" : "when",
                                NULL};
    weft_loader *loader = read->loader;
    const bool is_object = json_is_object(read->at->value);
    const weft_json name = is_object ? weft_json_key(read->at, "buffer") : *read->at;
    if (is_object)
        WEFT_TRY(weft_json_known_keys(read->at, keys, loader->err));
    WEFT_TRY(weft_json_string(&name, &read->entry.buffer, loader->err));
    WEFT_TRY(
        weft_find_any_buffer(loader, &name, read->entry.buffer, &read->buffer, &read->dataset.is_complex));
    const weft_array *form = &loader->graph->buffers.items[read->buffer].form;
    read->dataset.type = form->type;
    read->dataset.rank = form->rank;
    memcpy(read->dataset.shape, form->shape, sizeof form->shape);
    return WEFT_OK;
}

static weft_status load_constant(const draft *read, const weft_json *at, const char *role, double greatest,
                                 int64_t *out)
{
    const weft_expr *value;
    WEFT_TRY(weft_parse_whole(read->loader, read->node, at, role, 0, greatest, &value));
    if (value->op != WEFT_OP_CONSTANT)
        return weft_fail_at(read->loader->err, at, "%s may use params, but no loop index", role);
    *out = value->value.integer;
    return WEFT_OK;
}

/* The proof lets any value pass in a write node that never runs, but that node's datasets are still made. */
static weft_status load_dataset_constant(const draft *read, const weft_json *at, const char *role,
                                         double greatest, int64_t *out)
{
    WEFT_TRY(load_constant(read, at, role, greatest, out));
    if (read->json && (*out < 0 || (double)*out > greatest))
        return weft_fail_at(read->loader->err, at,
                            "%s must be a whole number from 0 to %.15g, but it is %.15g", role, greatest,
                            (double)*out);
    return WEFT_OK;
}

static weft_status load_extents(draft *read, const weft_json *shape, double *cells)
{
    size_t rank;
    WEFT_TRY(weft_json_list(shape, &rank, read->loader->err));
    if (rank > WEFT_MAX_ENTRY_RANK)
        return weft_fail_at(read->loader->err, shape, "a dataset's shape has at most %d axes, not %zu",
                            WEFT_MAX_ENTRY_RANK, rank);
    read->dataset.rank = (int)rank;
    double room = 1;
    for (size_t axis = 0; axis < rank; axis++) {
        const weft_json extent = weft_json_item(shape, axis);
        WEFT_TRY(load_dataset_constant(read, &extent, "an extent", 0x1p52, &read->dataset.shape[axis]));
        *cells *= (double)read->dataset.shape[axis];
        room *= fmax((double)read->dataset.shape[axis], 1);
    }
    return room <= 0x1p52 ? WEFT_OK
                          : weft_fail_at(read->loader->err, shape, "a shape has at most 2^52 cells");
}

static weft_status load_shape(draft *read)
{
    const weft_json shape = weft_json_key(read->at, "shape"), start = weft_json_key(read->at, "start");
    const weft_array *form = &read->loader->graph->buffers.items[read->buffer].form;
    const double has = (double)weft_array_count(form);
    double cells = 1;
    if (start.value && (!shape.value || form->rank != 1))
        return weft_fail_at(read->loader->err, &start, "this needs a \"shape\", and a buffer of one axis");
    if (!shape.value)
        return WEFT_OK;
    WEFT_TRY(load_extents(read, &shape, &cells));
    if (start.value)
        WEFT_TRY(load_constant(read, &start, "a start", has, &read->entry.start));
    const double left = has - (double)read->entry.start;
    if (cells > left || (cells > 0 && cells < left && !start.value))
        return weft_fail_at(read->loader->err, &shape, "the shape has %.0f cells, but \"%s\" has %.0f%s",
                            cells, read->entry.buffer, left, start.value ? " from the start on" : "");
    return WEFT_OK;
}

/* A count that comes from data is put in a buffer of its own by a node before this one. */
static weft_status load_count(draft *read, const weft_json *rows)
{
    weft_loader *loader = read->loader;
    weft_scope scope = {loader, .may_read = true, .role = "a count of rows"};
    const weft_expr *count;
    WEFT_TRY(weft_setter_create(loader, read->node, read->json ? read->json : read->at, rows, &scope.node));
    WEFT_TRY(weft_parse(&scope, rows, &count));
    if (!count->reads)
        return weft_parse_whole(loader, read->node, rows, scope.role, 0, (double)read->entry.depth,
                                &read->entry.rows);
    read->entry.counted_rows = weft_add_scalar(loader, rows, WEFT_I64);
    weft_add_store(loader, scope.node, &(weft_target){.buffer = read->entry.counted_rows}, count);
    weft_setter_finish(loader, scope.node, read->node);
    return WEFT_OK;
}

static weft_status load_rows(draft *read)
{
    const weft_json rows = weft_json_key(read->at, "rows"), axis = weft_json_key(read->at, "axis");
    weft_dataset *dataset = &read->dataset;
    int64_t along = 0;
    if (axis.value && !rows.value && !(read->entry.sink && json_object_size(read->at->value) == 2))
        return weft_fail_at(read->loader->err, &axis,
                            "this needs \"rows\", or a sink and no key but \"buffer\"");
    if ((rows.value || axis.value) && dataset->rank == 0)
        return weft_fail_at(read->loader->err, rows.value ? &rows : &axis, "a scalar has no rows");
    if (axis.value)
        WEFT_TRY(load_dataset_constant(read, &axis, "an axis", dataset->rank - 1, &along));
    if (along && rows.value && read->entry.sink)
        return weft_fail_at(read->loader->err, &axis, "a sink takes rows along axis 0 only");
    if (!rows.value && read->json) {
        memmove(dataset->shape + 1, dataset->shape, (size_t)dataset->rank++ * sizeof dataset->shape[0]);
        dataset->shape[0] = 1;
    }
    dataset->axis = rows.value ? (int)along : 0;
    read->entry.cut_axis = axis.value && !rows.value ? (int)along : -1;
    read->entry.depth = dataset->rank ? dataset->shape[dataset->axis] : 1;
    read->has_rows = rows.value != NULL;
    return rows.value ? load_count(read, &rows) : WEFT_OK;
}

/* A field has a row for each item of its list. */
static weft_status count_items(draft *read, const weft_item_list *list)
{
    const size_t keys = json_object_size(read->at->value);
    if (keys > 1U + (json_object_get(read->at->value, "dataset") != NULL) +
                   (json_object_get(read->at->value, "when") != NULL))
        return weft_fail_at(read->loader->err, read->at,
                            "a list's field is saved whole, with a row for each item");
    read->entry.cut_axis = -1;
    read->entry.depth = list->limit;
    read->entry.counted_rows = list->count;
    read->has_rows = true;
    WEFT_PUSH(read->loader->arena, read->node->accesses,
              weft_access_whole(list->count, &(weft_array){0}, WEFT_READ));
    return WEFT_OK;
}

static const char *flaw_in_name(const char *name)
{
    if (strlen(name) > LONGEST_DATASET_NAME)
        return "has at most 1024 bytes";
    if (strcspn(name, "/") == strlen(frames_group) && strncmp(name, frames_group, strlen(frames_group)) == 0)
        return "cannot begin with \"frames\", which is for entries that name none";
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7F)
            return "has no control characters";
    for (const char *part = name;; part++) {
        const size_t length = strcspn(part, "/");
        if (length <= 2 && strspn(part, ".") == length)
            return "has no part that is empty, \".\" or \"..\"";
        part += length;
        if (!*part)
            return NULL;
    }
}

static weft_status load_name(draft *read)
{
    const weft_json at = weft_json_key(read->at, "dataset");
    const char *name = read->entry.buffer;
    read->names_dataset = at.value != NULL;
    if (at.value) {
        WEFT_TRY(weft_json_string(&at, &name, read->loader->err));
        name += name[0] == '/';
        if (flaw_in_name(name))
            return weft_fail_at(read->loader->err, &at, "a dataset's name %s", flaw_in_name(name));
    }
    read->dataset.name =
        at.value || !read->json ? name : weft_arena_format(read->loader->arena, "%s/%s", frames_group, name);
    return WEFT_OK;
}

static weft_status add_groups(const draft *read)
{
    weft_names *names = &read->loader->graph->outputs.names;
    const char *name = read->dataset.name;
    for (const char *end = strchr(name, '/'); end; end = strchr(end + 1, '/')) {
        const char *group = weft_arena_format(read->loader->arena, "%.*s", (int)(end - name), name);
        const int known = weft_names_find(names, group);
        if (known < 0)
            weft_names_add(read->loader->arena, names, group, IS_GROUP);
        else if (known != IS_GROUP)
            return weft_fail_at(read->loader->err, read->at, "\"%s\" is a dataset, so it cannot hold \"%s\"",
                                group, name);
    }
    return WEFT_OK;
}

static bool has_same_rows(weft_dataset a, const weft_dataset *b)
{
    a.shape[a.axis] = b->shape[a.axis];
    return a.type == b->type && a.is_complex == b->is_complex && a.rank == b->rank && a.axis == b->axis &&
           memcmp(a.shape, b->shape, (size_t)a.rank * sizeof a.shape[0]) == 0;
}

static bool is_same_sink(const weft_entry *a, const weft_entry *b)
{
    return a->sink && b->sink ? strcmp(a->sink, b->sink) == 0 && a->number == b->number : a->sink == b->sink;
}

static weft_status join_result(const draft *read, weft_result *result)
{
    weft_error *err = read->loader->err;
    const weft_entry *first = result->first_entry;
    const char *name = read->dataset.name;
    bool is_repeated = !read->dataset.grows;
    WEFT_EACH (n, read->node->delivery->entries)
        is_repeated |= read->node->delivery->entries.items[n].result == read->entry.result;
    if (is_repeated)
        return weft_fail_at(err, read->at, "\"%s\" is listed twice",
                            read->names_dataset ? name : read->entry.buffer);
    if (!has_same_rows(result->dataset, &read->dataset))
        return weft_fail_at(err, read->at, "the rows of \"%s\" have another type, shape or axis at %s", name,
                            first->place);
    if (read->names_dataset && !is_same_sink(first, &read->entry))
        return weft_fail_at(err, read->at, "\"%s\" goes to another sink, or as another entry, at %s", name,
                            first->place);
    result->is_shared |= read->names_dataset || read->has_rows || first->rows || first->counted_rows >= 0 ||
                         first->start != read->entry.start;
    result->needs_no_sink &= read->entry.is_for_sink;
    return WEFT_OK;
}

static weft_status find_result(draft *read)
{
    weft_arena *arena = read->loader->arena;
    weft_outputs *outputs = &read->loader->graph->outputs;
    const char *name = read->dataset.name;
    read->entry.result = weft_names_find(&outputs->names, name);
    if (read->entry.result == IS_GROUP)
        return weft_fail_at(read->loader->err, read->at, "result.h5 keeps %s under this name; choose another",
                            strcmp(name, frames_group) == 0 ? "frames" : "other datasets");
    if (read->entry.result >= 0)
        return join_result(read, &outputs->results.items[read->entry.result]);
    WEFT_TRY(add_groups(read));
    read->entry.result = outputs->results.count;
    weft_names_add(arena, &outputs->names, name, read->entry.result);
    WEFT_PUSH(arena, outputs->results,
              (weft_result){read->dataset, weft_arena_copy(arena, &read->entry, 1, sizeof read->entry),
                            .needs_no_sink = read->entry.is_for_sink});
    outputs->has_streams |= read->dataset.grows;
    return WEFT_OK;
}

static weft_status load_entry(draft *read)
{
    weft_loader *loader = read->loader;
    weft_node *node = read->node;
    read->entry.place = weft_place(loader, read->at);
    read->entry.number = node->delivery->entries.count;
    read->entry.counted_rows = -1;
    read->dataset.grows = read->json != NULL;
    WEFT_TRY(load_buffer(read));
    const weft_buffer buffer = loader->graph->buffers.items[read->buffer];
    WEFT_TRY(buffer.field ? count_items(read, buffer.list) : load_shape(read));
    if (!buffer.field)
        WEFT_TRY(load_rows(read));
    WEFT_TRY(load_name(read));
    read->entry.is_for_sink = read->entry.sink && !read->names_dataset;
    read->entry.access = node->accesses.count;
    WEFT_TRY(find_result(read));
    for (int part = read->buffer; part <= read->buffer + read->dataset.is_complex; part++)
        WEFT_PUSH(loader->arena, node->accesses,
                  weft_access_whole(part, &loader->graph->buffers.items[part].form, WEFT_READ));
    WEFT_PUSH(loader->arena, node->delivery->entries, read->entry);
    return WEFT_OK;
}

weft_status weft_load_write(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json list = weft_json_key(json, "buffers"), sink_at = weft_json_key(json, "sink");
    const char *sink = NULL;
    size_t count;
    WEFT_TRY(weft_json_list(&list, &count, loader->err));
    if (sink_at.value)
        WEFT_TRY(weft_json_string(&sink_at, &sink, loader->err));
    weft_delivery_create(loader, node, sink != NULL);
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&list, n);
        WEFT_TRY(load_entry(&(draft){loader, node, json, &item, .entry.sink = sink}));
    }
    return WEFT_OK;
}

static weft_status load_output(weft_loader *loader, const weft_json *at)
{
    draft read = {loader, weft_node_create(loader, WEFT_NODE_WRITE, at), .at = at};
    loader->preceding = &loader->graph->nodes;
    const weft_json when = weft_json_key(at, "when");
    weft_delivery_create(loader, read.node, false);
    if (when.value)
        WEFT_TRY(weft_load_when(loader, read.node, &when, loader->preceding));
    WEFT_TRY(load_entry(&read));
    const int *is_written = &loader->is_written.items[read.buffer];
    if (!is_written[0] && !is_written[read.dataset.is_complex] && !json_is_object(at->value))
        return weft_fail_at(loader->err, at,
                            "the output \"%s\" is never written: set it in a node, give it \"from\", or "
                            "take it out of \"outputs\"",
                            read.entry.buffer);
    read.node->name = weft_arena_format(loader->arena, "save %s", read.dataset.name);
    read.node->stage = "write";
    read.node->is_internal = true;
    if (!read.node->when || read.node->when->reads)
        WEFT_PUSH(loader->arena, loader->graph->nodes, read.node);
    return WEFT_OK;
}

weft_status weft_load_outputs(weft_loader *loader, const weft_json *at)
{
    const weft_outputs *outputs = &loader->graph->outputs;
    size_t count = 0;
    if (at->value || !(outputs->has_streams || outputs->keeps_order || outputs->exchange))
        WEFT_TRY(weft_json_list(at, &count, loader->err));
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(at, n);
        WEFT_TRY(load_output(loader, &item));
    }
    weft_order_deliveries(loader);
    return WEFT_OK;
}
