/* Lists: a map that runs at scattered cells. Each item has a home cell, and its own state counts as lying
 * there, so the planner sees offsets between cells as it does for a stencil. Homes and links between items
 * come from tables that never change, which is why the distances are known before the run. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "graph/loader.h"

enum { MAX_ITEMS = 1 << 28, MAX_ROWS = 1 << 28 };

/* The values that an i32 buffer starts from. */
static weft_status start_of(const weft_loader *loader, int number, const int32_t **out)
{
    weft_buffer *buffer = &loader->graph->buffers.items[number];
    if (!buffer->table) {
        weft_array *table = weft_arena_copy(loader->arena, &buffer->form, 1, sizeof *table), loaded = *table;
        table->data = WEFT_NEW(loader->arena, int32_t, weft_array_count(table));
        const weft_status status = weft_array_load(buffer->source, &loaded, loader->err);
        if (status != WEFT_OK) {
            weft_error_prefix(loader->err, "%s.from: ", buffer->place);
            return status;
        }
        memcpy(table->data, loaded.data, (size_t)weft_array_count(table) * sizeof(int32_t));
        weft_array_release(&loaded);
        buffer->table = table;
    }
    *out = buffer->table->data;
    return WEFT_OK;
}

static bool is_table_of_integers(const weft_buffer *buffer)
{
    return buffer->form.type == WEFT_I32 && (buffer->table || buffer->source);
}

static int add_table(weft_loader *loader, const weft_list *list, const char *what, int32_t *data,
                     int64_t count)
{
    const weft_buffer *homes = &loader->graph->buffers.items[list->buffer];
    const weft_array form = {WEFT_I32, 1, {count}, NULL};
    weft_array *table = weft_arena_copy(loader->arena, &form, 1, sizeof form);
    const weft_buffer added = {weft_arena_format(loader->arena, "%s of %s", what, homes->name), homes->place,
                               form, .table = table, .is_internal = true};
    table->data = data;
    WEFT_PUSH(loader->arena, loader->graph->buffers, added);
    WEFT_PUSH(loader->arena, loader->is_written, true);
    return loader->graph->buffers.count - 1;
}

/* By home cell, then by item. */
static int in_walking_order(const void *left, const void *right)
{
    const int32_t *a = left, *b = right;
    int at = 0;
    while (at < WEFT_LIST_ENTRY - 1 && a[at] == b[at])
        at++;
    return (a[at] > b[at]) - (a[at] < b[at]);
}

static void index_list(weft_loader *loader, weft_list *list)
{
    const int64_t rows = weft_list_row(list, list->box.hi[0], list->box.lo[1]);
    int32_t *entries = WEFT_NEW(loader->arena, int32_t, list->count * WEFT_LIST_ENTRY);
    int32_t *row_starts = WEFT_NEW(loader->arena, int32_t, rows + 1);
    int32_t *cell_starts = WEFT_NEW(loader->arena, int32_t, list->count + 1);
    for (int32_t item = 0; item < list->count; item++) {
        int32_t *entry = entries + (size_t)item * WEFT_LIST_ENTRY;
        memcpy(entry, list->homes + (size_t)item * list->rank, (size_t)list->rank * sizeof *entry);
        entry[WEFT_ITEM_AXIS] = item;
        row_starts[weft_list_row(list, entry[0], entry[1]) + 1]++;
    }
    qsort(entries, (size_t)list->count, WEFT_LIST_ENTRY * sizeof *entries, in_walking_order);
    for (int64_t row = 0; row < rows; row++)
        row_starts[row + 1] += row_starts[row];
    for (int32_t n = 0; n < list->count; n++) {
        const int32_t *entry = entries + (size_t)n * WEFT_LIST_ENTRY;
        list->cells += !n || memcmp(entry, entry - WEFT_LIST_ENTRY, WEFT_MAX_RANK * sizeof *entry) != 0;
        cell_starts[list->cells] = n + 1;
    }
    list->entries = add_table(loader, list, "order", entries, (int64_t)list->count * WEFT_LIST_ENTRY);
    list->row_starts = add_table(loader, list, "rows", row_starts, rows + 1);
    list->cell_starts = add_table(loader, list, "cells", cell_starts, list->cells + 1);
}

static weft_status make_list(weft_loader *loader, const weft_json *at, int buffer, weft_list *list)
{
    const weft_buffer *homes = &loader->graph->buffers.items[buffer];
    if (!is_table_of_integers(homes) || homes->form.rank != 2 || homes->form.shape[0] > MAX_ITEMS ||
        homes->form.shape[1] < 1 || homes->form.shape[1] > WEFT_MAX_RANK)
        return weft_fail_at(loader->err, at,
                            "\"%s\" must be an i32 buffer with \"from\" and the shape [items, axes]: up to "
                            "%d items and %d axes",
                            homes->name, MAX_ITEMS, WEFT_MAX_RANK);
    *list =
        (weft_list){.buffer = buffer, .count = (int)homes->form.shape[0], .rank = (int)homes->form.shape[1]};
    WEFT_TRY(start_of(loader, buffer, &list->homes));
    for (int item = 0; item < list->count; item++) {
        weft_box cell = weft_box_of(&(weft_array){0});
        for (int axis = 0; axis < list->rank; axis++) {
            cell.lo[axis] = list->homes[(size_t)item * list->rank + axis];
            cell.hi[axis] = cell.lo[axis] + 1;
            if (cell.lo[axis] < 0 || cell.hi[axis] > WEFT_MAX_EXTENT)
                return weft_fail_at(loader->err, at,
                                    "item %d of \"%s\" lies at %" PRId64 " on axis %d, outside any buffer",
                                    item, homes->name, cell.lo[axis], axis);
        }
        list->box = item ? weft_box_hull(&list->box, &cell) : cell;
    }
    if (weft_list_row(list, list->box.hi[0], list->box.lo[1]) > MAX_ROWS)
        return weft_fail_at(loader->err, at, "the items of \"%s\" are spread over more than %d rows",
                            homes->name, MAX_ROWS);
    index_list(loader, list);
    return WEFT_OK;
}

weft_status weft_load_list(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json at = weft_json_key(json, "at");
    const char *name;
    int buffer;
    if (json_object_get(json->value, "box"))
        return weft_fail_at(loader->err, json, "a map has \"at\" or \"box\", not both");
    WEFT_TRY(weft_check_new_name(&(weft_scope){.loader = loader}, &at, "item"));
    WEFT_TRY(weft_json_string(&at, &name, loader->err));
    WEFT_TRY(weft_find_buffer(loader, &at, name, &buffer));
    WEFT_EACH (n, loader->lists)
        node->list = loader->lists.items[n]->buffer == buffer ? loader->lists.items[n] : node->list;
    if (!node->list) {
        weft_list *list = WEFT_NEW(loader->arena, weft_list, 1);
        WEFT_TRY(make_list(loader, &at, buffer, list));
        WEFT_PUSH(loader->arena, loader->lists, list);
        node->list = list;
    }
    node->rank = node->list->rank;
    node->box = node->list->box;
    node->cells = node->list->count;
    const int tables[] = {node->list->entries, node->list->row_starts, node->list->cell_starts};
    for (size_t n = 0; n < WEFT_COUNT(tables); n++)
        WEFT_PUSH(loader->arena, node->accesses,
                  weft_access_whole(tables[n], &loader->graph->buffers.items[tables[n]].form, WEFT_READ));
    return WEFT_OK;
}

bool weft_is_item(const weft_expr *index)
{
    return index && index->op == WEFT_OP_AXIS && index->which == WEFT_ITEM_AXIS;
}

typedef struct {
    weft_loader *loader;
    bool *is_written;         /* by buffer */
    const weft_list **owners; /* by buffer: the first list that writes it item by item */
    weft_nodes nodes;         /* those on lists */
} survey;

static bool is_by_item(const weft_graph *graph, const weft_access *access)
{
    const int rank = graph->buffers.items[access->buffer].form.rank;
    return rank && weft_is_item(access->axes[rank - 1].index);
}

static void survey_nodes(survey *found, const weft_nodes *nodes)
{
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        survey_nodes(found, &node->nodes);
        if (node->list)
            WEFT_PUSH(found->loader->arena, found->nodes, node);
        WEFT_EACH (n, node->accesses) {
            const weft_access *access = &node->accesses.items[n];
            found->is_written[access->buffer] |= (access->mode & WEFT_WRITE) != 0;
            if (access->mode & WEFT_WRITE && !found->owners[access->buffer] &&
                is_by_item(found->loader->graph, access))
                found->owners[access->buffer] = node->list;
        }
    }
}

/* For gather(state, table[c, item]): the table's row. NULL for any other index. */
static weft_status find_links(const survey *found, const weft_expr *index, const int32_t **links)
{
    *links = NULL;
    if (index->op != WEFT_OP_READ || !index->count || !weft_is_item(index->operands[index->count - 1]))
        return WEFT_OK;
    const weft_buffer *table = &found->loader->graph->buffers.items[index->which];
    int64_t offset = 0;
    /* The proof lets any index pass in a node that never runs. */
    for (int axis = 0; axis < index->count; axis++)
        if (index->operands[axis]->range.lo < 0 ||
            index->operands[axis]->range.hi >= (double)table->form.shape[axis])
            return WEFT_OK;
    for (int axis = 0; axis < index->count - 1; axis++) {
        if (index->operands[axis]->op != WEFT_OP_CONSTANT)
            return WEFT_OK;
        offset = (offset + index->operands[axis]->value.integer) * table->form.shape[axis + 1];
    }
    if (!is_table_of_integers(table) || found->is_written[index->which])
        return WEFT_OK;
    WEFT_TRY(start_of(found->loader, index->which, links));
    *links += offset;
    return WEFT_OK;
}

static void measure_reach(const weft_list *list, const weft_list *owner, const int32_t *links,
                          weft_access *access)
{
    weft_item_reach reach = {.owner = owner, .links = links};
    for (int item = 0; item < list->count && (links || owner != list); item++) {
        const int other = links ? links[item] : item;
        if (other < 0 || other >= owner->count)
            return;
        for (int axis = 0; axis < list->rank; axis++) {
            const int apart = owner->homes[(size_t)other * list->rank + axis] -
                              list->homes[(size_t)item * list->rank + axis];
            reach.least[axis] = item ? WEFT_MIN(reach.least[axis], apart) : apart;
            reach.greatest[axis] = item ? WEFT_MAX(reach.greatest[axis], apart) : apart;
        }
    }
    access->items = reach;
}

static bool same_indices(const weft_access *a, const weft_access *b)
{
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (a->axes[axis].index != b->axes[axis].index)
            return false;
    return true;
}

/* Items have no second buffer to write, as a stencil has. */
static weft_status check_own_reads(const weft_loader *loader, const weft_node *node)
{
    WEFT_EACH (store, node->stores)
        WEFT_EACH (n, node->accesses) {
            const weft_access *write = &node->accesses.items[node->stores.items[store].access],
                              *other = &node->accesses.items[n];
            const weft_box shared = weft_box_overlap(&write->region, &other->region);
            if (other->buffer == write->buffer && !weft_box_is_empty(&shared) && !same_indices(write, other))
                return weft_fail(
                    loader->err, WEFT_BAD_INPUT,
                    "%s: the node writes \"%s\" and also touches it at another cell or item; use two nodes",
                    node->place, loader->graph->buffers.items[write->buffer].name);
        }
    return WEFT_OK;
}

static weft_status locate_in_node(const survey *found, weft_node *node)
{
    const weft_graph *graph = found->loader->graph;
    if (found->is_written[node->list->buffer])
        return weft_fail(found->loader->err, WEFT_BAD_INPUT,
                         "%s.at: a node writes \"%s\", or a session's host may, but items cannot move",
                         node->place, graph->buffers.items[node->list->buffer].name);
    WEFT_EACH (n, node->accesses) {
        weft_access *access = &node->accesses.items[n];
        const weft_list *owner = found->owners[access->buffer];
        const int32_t *links = NULL;
        if (!owner || owner->rank != node->rank)
            continue;
        if (access->read && access->read->op == WEFT_OP_GATHER)
            WEFT_TRY(find_links(found, access->read->operands[0], &links));
        if (links || is_by_item(graph, access))
            measure_reach(node->list, owner, links, access);
    }
    return check_own_reads(found->loader, node);
}

weft_status weft_locate_items(weft_loader *loader)
{
    const int buffers = loader->graph->buffers.count;
    survey found = {loader,
                    WEFT_NEW(loader->arena, bool, buffers),
                    WEFT_NEW(loader->arena, const weft_list *, buffers),
                    {0}};
    survey_nodes(&found, &loader->graph->nodes);
    WEFT_EACH (n, found.nodes)
        WEFT_TRY(locate_in_node(&found, found.nodes.items[n]));
    return WEFT_OK;
}
