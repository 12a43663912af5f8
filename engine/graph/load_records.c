/* A document's records and lists. */
#include <string.h>

#include "base/suggest.h"
#include "graph/walk_loader.h"

enum { MAX_RECORD_BYTES = 4096, USUAL_CAPACITY = 1024 };

static weft_status load_constant(weft_loader *loader, const weft_json *at, const char *role, double least,
                                 double greatest, int64_t *out)
{
    const weft_expr *value;
    WEFT_TRY(weft_parse_whole(loader, weft_node_create(loader, WEFT_NODE_GRID, at), at, role, least, greatest,
                              &value));
    *out = value->value.integer;
    return WEFT_OK;
}

static weft_status load_field(weft_loader *loader, const weft_json *at, weft_field *field)
{
    const size_t count = json_array_size(at->value);
    const weft_json type = count ? weft_json_item(at, 0) : *at;
    int choice;
    WEFT_TRY(weft_check_identifier(loader, at, field->name));
    if (strcmp(field->name, "count") == 0)
        return weft_fail_at(loader->err, at, "\"count\" is a list's number of items; choose another name");
    if (count > WEFT_MAX_RANK)
        return weft_fail_at(loader->err, at, "a field is a type and at most %d extents", WEFT_MAX_RANK - 1);
    WEFT_TRY(weft_json_choice(&type, weft_type_names, &choice, loader->err));
    field->form.type = (weft_type)choice;
    for (size_t n = 1; n < count; n++) {
        const weft_json extent = weft_json_item(at, n);
        WEFT_TRY(load_constant(loader, &extent, "an extent", 1, MAX_RECORD_BYTES,
                               &field->form.shape[field->form.rank++]));
    }
    return WEFT_OK;
}

/* As OpenCL lays out a struct: in order, each field at a multiple of its type's size. */
static weft_status lay_out(const weft_loader *loader, const weft_json *at, weft_record *record)
{
    int64_t bytes = 0;
    for (int n = 0; n < record->fields.count && bytes <= MAX_RECORD_BYTES; n++) {
        weft_field *field = &record->fields.items[n];
        const int64_t size = (int64_t)weft_type_size(field->form.type);
        field->offset = (int)((bytes + size - 1) / size * size);
        bytes = field->offset + weft_array_count(&field->form) * size;
    }
    if (!bytes || bytes > MAX_RECORD_BYTES)
        return weft_fail_at(loader->err, at, "a record has at least one field, and at most %d bytes",
                            MAX_RECORD_BYTES);
    record->bytes = (int)(bytes + 7) / 8 * 8;
    return WEFT_OK;
}

static weft_status load_record(weft_loader *loader, const weft_json *at, const char *name)
{
    weft_record *record = WEFT_NEW(loader->arena, weft_record, 1);
    const char *key;
    json_t *value;
    *record = (weft_record){.name = name, .number = loader->graph->records.count};
    WEFT_TRY(weft_check_identifier(loader, at, name));
    WEFT_TRY(weft_json_object(at, loader->err));
    json_object_foreach (at->value, key, value) {
        const weft_json item = weft_json_key(at, key);
        weft_field field = {.name = key};
        WEFT_TRY(load_field(loader, &item, &field));
        WEFT_PUSH(loader->arena, record->fields, field);
    }
    WEFT_PUSH(loader->arena, loader->graph->records, record);
    return lay_out(loader, at, record);
}

static weft_status find_record(const weft_loader *loader, const weft_json *at, const weft_record **out)
{
    const char *name;
    WEFT_TRY(weft_json_string(at, &name, loader->err));
    weft_suggestion suggestion = {.misspelt = name};
    WEFT_EACH (n, loader->graph->records) {
        *out = loader->graph->records.items[n];
        if (strcmp((*out)->name, name) == 0)
            return WEFT_OK;
        weft_suggestion_offer(&suggestion, (*out)->name);
    }
    return weft_fail_at(loader->err, at, "unknown record \"%s\"%s", name,
                        suggestion.hint[0] ? suggestion.hint : "; declare it under \"records\"");
}

/* A field's buffer has a row for as many items as the list may ever hold. */
static void add_buffer(weft_loader *loader, const weft_item_list *list, const weft_field *field)
{
    weft_buffer buffer = {
        weft_arena_format(loader->arena, "%s.%s", list->name, field ? field->name : "count"), list->place,
        .form.type = WEFT_I64, .list = list, .field = field};
    if (field) {
        buffer.form = (weft_array){field->form.type, field->form.rank + 1, {list->limit}, NULL};
        memcpy(buffer.form.shape + 1, field->form.shape, (size_t)field->form.rank * sizeof(int64_t));
    }
    weft_names_add(loader->arena, &loader->buffer_names, buffer.name, loader->graph->buffers.count);
    WEFT_PUSH(loader->arena, loader->graph->buffers, buffer);
    WEFT_PUSH(loader->arena, loader->is_written, true);
}

static weft_status load_list(weft_loader *loader, const weft_json *at, const char *name)
{
    static const char *const keys[] = {"of", "capacity", "limit", "description", NULL};
    const weft_json of = weft_json_key(at, "of"), capacity = weft_json_key(at, "capacity");
    const weft_json limit = weft_json_key(at, "limit");
    weft_graph *graph = loader->graph;
    weft_item_list *list = WEFT_NEW(loader->arena, weft_item_list, 1);
    *list = (weft_item_list){name,
                             weft_place(loader, at),
                             graph->item_lists.count,
                             .capacity = USUAL_CAPACITY,
                             .limit = WEFT_MAX_EXTENT,
                             .count = graph->buffers.count};
    WEFT_TRY(weft_check_new_name(&(weft_scope){.loader = loader}, at, name));
    WEFT_TRY(weft_json_known_keys(at, keys, loader->err));
    WEFT_TRY(find_record(loader, &of, &list->record));
    if (capacity.value)
        WEFT_TRY(load_constant(loader, &capacity, "a capacity", 0, WEFT_MAX_EXTENT, &list->capacity));
    if (limit.value)
        WEFT_TRY(load_constant(loader, &limit, "a limit", 1, WEFT_MAX_EXTENT, &list->limit));
    list->capacity = WEFT_MAX(WEFT_MIN(list->capacity, list->limit), 1);
    weft_names_add(loader->arena, &loader->list_names, name, list->number);
    WEFT_PUSH(loader->arena, graph->item_lists, list);
    add_buffer(loader, list, NULL);
    WEFT_EACH (n, list->record->fields)
        add_buffer(loader, list, &list->record->fields.items[n]);
    return WEFT_OK;
}

static weft_status load_each(weft_loader *loader, const weft_json *root, const char *key,
                             weft_status (*load)(weft_loader *loader, const weft_json *at, const char *name))
{
    const weft_json all = weft_json_key(root, key);
    const char *name;
    json_t *value;
    if (all.value)
        WEFT_TRY(weft_json_object(&all, loader->err));
    json_object_foreach (all.value, name, value) {
        const weft_json item = weft_json_key(&all, name);
        WEFT_TRY(load(loader, &item, name));
    }
    return WEFT_OK;
}

weft_status weft_load_item_lists(weft_loader *loader, const weft_json *root)
{
    WEFT_TRY(load_each(loader, root, "records", load_record));
    return load_each(loader, root, "lists", load_list);
}

weft_item_list *weft_item_list_named(const weft_loader *loader, const weft_json *at)
{
    const char *name = json_string_value(at->value);
    const int number = name ? weft_names_find(&loader->list_names, name) : -1;
    return number < 0 ? NULL : loader->graph->item_lists.items[number];
}

weft_status weft_find_item_list(const weft_loader *loader, const weft_json *at, weft_item_list **out)
{
    const char *name;
    WEFT_TRY(weft_json_string(at, &name, loader->err));
    *out = weft_item_list_named(loader, at);
    if (*out)
        return WEFT_OK;
    weft_suggestion suggestion = {.misspelt = name};
    WEFT_EACH (n, loader->graph->item_lists)
        weft_suggestion_offer(&suggestion, loader->graph->item_lists.items[n]->name);
    return weft_fail_at(loader->err, at, "unknown list \"%s\"%s", name,
                        suggestion.hint[0] ? suggestion.hint : "; declare it under \"lists\"");
}
