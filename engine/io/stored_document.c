#include "io/stored_document.h"

#include <string.h>

#include "base/json_fields.h"
#include "graph/graph.h"

enum { LARGE_TABLE_BYTES = 1 << 20 };

static weft_status out_of_memory(const char *path, weft_error *err)
{
    return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
}

static const char *table_of(json_t *buffers, const char *buffer)
{
    return json_string_value(json_object_get(json_object_get(buffers, buffer), "from"));
}

/* It is not if the checkpoint has the one buffer that starts from it. */
static bool is_needed(const weft_graph *graph, const int *holders, json_t *buffers, const char *table,
                      const char *buffer)
{
    const char *other;
    json_t *entry;
    json_object_foreach (buffers, other, entry)
        if (other != buffer && table_of(buffers, other) && strcmp(table_of(buffers, other), table) == 0)
            return true;
    WEFT_EACH (n, graph->buffers)
        if (holders[n] >= 0 && strcmp(graph->buffers.items[n].name, buffer) == 0)
            return false;
    return true;
}

weft_status weft_stored_document_save(weft_checkpoint_writer *writer, const weft_graph *graph,
                                      const int *holders, json_t *facts, weft_error *err)
{
    json_t *root = weft_document_root(graph->document), *buffers = json_object_get(root, "buffers");
    json_t *forms = json_object(), *buffer;
    const char *key;
    if (json_object_set_new(facts, "document",
                            json_pack("{sO so sO*}", "graph", root, "tables", forms, "sources",
                                      weft_document_sources(graph->document))) != 0)
        return out_of_memory(graph->path, err);
    json_object_foreach (buffers, key, buffer) {
        const char *name = table_of(buffers, key);
        const weft_array *table = name ? weft_document_table(graph->document, name) : NULL;
        if (!table || json_object_get(forms, name))
            continue;
        if (json_object_set_new(forms, name, weft_checkpoint_describe(table)) != 0)
            return out_of_memory(graph->path, err);
        const weft_lazy_table *lazy = weft_document_lazy_table(graph->document, name);
        if (lazy && json_object_set_new(json_object_get(forms, name), "lazy",
                                        json_string(lazy->is_complex ? "complex" : "real")) != 0)
            return out_of_memory(graph->path, err);
        const size_t bytes = (size_t)weft_array_count(table) * weft_type_size(table->type);
        if (lazy || (bytes > LARGE_TABLE_BYTES && !is_needed(graph, holders, buffers, name, key)))
            continue;
        WEFT_TRY(weft_checkpoint_writer_begin(writer, "tables", name, table, err));
        WEFT_TRY(weft_checkpoint_writer_append(writer, table->data, bytes, err));
    }
    return WEFT_OK;
}

static bool read_form(json_t *entry, weft_array *form)
{
    const char *type = weft_text_at(entry, "type");
    json_t *shape = json_object_get(entry, "shape");
    while (type && weft_type_names[form->type] && strcmp(weft_type_names[form->type], type) != 0)
        form->type++;
    if (!type || !weft_type_names[form->type] || json_array_size(shape) > WEFT_MAX_RANK)
        return false;
    for (; (size_t)form->rank < json_array_size(shape); form->rank++)
        if ((form->shape[form->rank] = json_integer_value(json_array_get(shape, (size_t)form->rank))) < 0)
            return false;
    return true;
}

/* One that was not needed stays zeros. So does a lazy one: a checkpoint holds its buffer, if that is still
 * read. */
static weft_status load_table(const weft_checkpoint_reader *reader, const char *name, json_t *entry,
                              weft_document *document, weft_error *err)
{
    weft_array table = {0};
    int64_t count = 0;
    uint64_t offset = 0;
    if (!read_form(entry, &table))
        return weft_checkpoint_damaged(err, reader->path, "a table has no type or shape");
    const char *lazy = weft_text_at(entry, "lazy");
    if (lazy)
        return weft_document_add_lazy_table(
            document, name, &(weft_lazy_table){.form = table, .is_complex = strcmp(lazy, "complex") == 0},
            err);
    WEFT_TRY(weft_checkpoint_reader_find(reader, "tables", name, &table, &count, &offset, err));
    WEFT_TRY(weft_array_allocate(&table, err));
    void *data = table.data;
    const size_t bytes = count ? (size_t)weft_array_count(&table) * weft_type_size(table.type) : 0;
    WEFT_TRY(weft_document_add_table(document, name, &table, err));
    return weft_checkpoint_reader_read(reader, offset, data, bytes, err);
}

weft_status weft_stored_document_load(const weft_checkpoint_reader *reader, const char *path,
                                      weft_document **out, weft_error *err)
{
    json_t *stored = json_object_get(reader->index, "document"), *entry;
    const char *name;
    if (!json_is_object(json_object_get(stored, "graph")))
        return weft_checkpoint_damaged(err, reader->path, "it has no graph");
    WEFT_TRY(weft_document_create(path, json_incref(json_object_get(stored, "graph")), out, err));
    json_object_foreach (json_object_get(stored, "tables"), name, entry)
        WEFT_TRY(load_table(reader, name, entry, *out, err));
    json_object_foreach (json_object_get(stored, "sources"), name, entry)
        WEFT_TRY(json_is_string(entry) ? weft_document_add_source(*out, name, json_string_value(entry), err)
                                       : weft_checkpoint_damaged(err, reader->path, "a source is no text"));
    return WEFT_OK;
}
