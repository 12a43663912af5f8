#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/json_fields.h"
#include "io/document_parts.h"

weft_status weft_document_read(const char *path, weft_document **out, weft_error *err)
{
    json_t *root = NULL;
    WEFT_TRY(weft_json_load(path, 0, &root, err));
    return weft_document_create(path, root, out, err);
}

weft_status weft_document_parse(const char *path, const char *text, weft_document **out, weft_error *err)
{
    json_t *root = NULL;
    WEFT_TRY(weft_json_parse(path, text, &root, err));
    return weft_document_create(path, root, out, err);
}

weft_status weft_document_create(const char *path, json_t *root, weft_document **out, weft_error *err)
{
    weft_document *document = calloc(1, sizeof *document);
    char *own_path = strdup(path);
    if (!document || !own_path || !root) {
        free(document);
        free(own_path);
        json_decref(root);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the graph", path);
    }
    *document = (weft_document){.path = own_path, .root = root};
    *out = document;
    return WEFT_OK;
}

static int by_name(const void *one, const void *other)
{
    return strcmp(((const named_table *)one)->name, ((const named_table *)other)->name);
}

static named_table *find_table(const weft_document *document, const char *name)
{
    named_table *const *found =
        tfind(&(named_table){.name = (char *)name}, &document->tables_by_name, by_name);
    return found ? *found : NULL;
}

static void destroy_table(void *table)
{
    weft_array_release(&((named_table *)table)->array);
    free(((named_table *)table)->name);
    free(table);
}

void weft_document_destroy(weft_document *document)
{
    if (!document)
        return;
    tdestroy(document->tables_by_name, destroy_table);
    json_decref(document->sources);
    json_decref(document->root);
    free(document->path);
    free(document);
}

json_t *weft_document_root(const weft_document *document)
{
    return document->root;
}

const char *weft_document_path(const weft_document *document)
{
    return document->path;
}

weft_status weft_document_add_table(weft_document *document, const char *name, weft_array *table,
                                    weft_error *err)
{
    if (weft_document_table(document, name)) {
        weft_array_release(table);
        return weft_fail(err, WEFT_BAD_INPUT, "%s: two tables are named \"%s\"", document->path, name);
    }
    named_table *added = calloc(1, sizeof *added);
    char *own_name = strdup(name);
    if (added)
        added->name = own_name;
    if (!added || !own_name || !tsearch(added, &document->tables_by_name, by_name)) {
        free(added);
        free(own_name);
        weft_array_release(table);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the table \"%s\"", document->path, name);
    }
    *added = (named_table){.name = own_name, .array = *table, .next = document->tables};
    table->data = NULL;
    document->tables = added;
    return WEFT_OK;
}

weft_status weft_document_add_lazy_table(weft_document *document, const char *name,
                                         const weft_lazy_table *table, weft_error *err)
{
    weft_array form = table->form;
    if (weft_type_is_integer(form.type) || form.data || table->axis < 0 || table->axis >= form.rank)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: the lazy table \"%s\" must be reals without data, cut along one of its axes",
                         document->path, name);
    WEFT_TRY(weft_document_add_table(document, name, &form, err));
    document->tables->lazy = *table;
    return WEFT_OK;
}

const weft_lazy_table *weft_document_lazy_table(const weft_document *document, const char *name)
{
    const named_table *table = find_table(document, name);
    return table && table->lazy.form.rank ? &table->lazy : NULL;
}

const weft_array *weft_document_table(const weft_document *document, const char *name)
{
    const named_table *table = find_table(document, name);
    return table ? &table->array : NULL;
}

weft_status weft_document_add_source(weft_document *document, const char *name, const char *text,
                                     weft_error *err)
{
    if (weft_document_source(document, name))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: two sources are named \"%s\"", document->path, name);
    document->sources = document->sources ? document->sources : json_object();
    if (json_object_set_new_nocheck(document->sources, name, json_string_nocheck(text)) != 0)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the source \"%s\"", document->path, name);
    return WEFT_OK;
}

const char *weft_document_source(const weft_document *document, const char *name)
{
    return weft_text_at(document->sources, name);
}

json_t *weft_document_sources(const weft_document *document)
{
    return document->sources;
}

char *weft_document_locate(const weft_document *document, const char *name)
{
    const char *separator = strrchr(document->path, '/');
    const int folder_length = separator && name[0] != '/' ? (int)(separator - document->path) + 1 : 0;
    char *path = NULL;
    return asprintf(&path, "%.*s%s", folder_length, document->path, name) < 0 ? NULL : path;
}

static bool nodes_have_stage(json_t *nodes, const char *stage)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i);
        const char *own = weft_text_at(node, "stage");
        if ((own && strcasecmp(own, stage) == 0) || nodes_have_stage(json_object_get(node, "nodes"), stage))
            return true;
    }
    return false;
}

bool weft_document_has_stage(const weft_document *document, const char *stage)
{
    return nodes_have_stage(json_object_get(document->root, "nodes"), stage);
}
