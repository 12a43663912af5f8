/* The files that a document names: keeps results from replacing them, and exports it with a copy of each. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json_fields.h"
#include "io/array_source.h"
#include "io/document_parts.h"
#include "io/lazy_table.h"

static const char exported_graph[] = "graph.weft.json";

/* Visits each file that a graph names, and each source in memory as if it lay beside the graph. `mention` is
 * the JSON string, and `suffix` its ":/dataset" or "". */
typedef struct file_walk {
    const weft_document *document;
    weft_status (*visit)(const struct file_walk *walk, const char *path, json_t *mention, const char *suffix,
                         weft_error *err);
    void *state;
} file_walk;

static weft_status walk_mention(const file_walk *walk, json_t *mention, size_t name_length, weft_error *err)
{
    const char *text = json_string_value(mention);
    char *name = strndup(text, name_length);
    char *path = name ? weft_document_locate(walk->document, name) : NULL;
    const weft_status status =
        path ? walk->visit(walk, path, mention, text + name_length, err)
             : weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", walk->document->path);
    free(path);
    free(name);
    return status;
}

static weft_status walk_nodes(const file_walk *walk, json_t *nodes, weft_error *err)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i), *included = json_object_get(node, "include");
        for (size_t n = 0; n <= json_array_size(included); n++) {
            json_t *source = n ? json_array_get(included, n - 1) : json_object_get(node, "source");
            if (json_is_string(source))
                WEFT_TRY(walk_mention(walk, source, json_string_length(source), err));
        }
        WEFT_TRY(walk_nodes(walk, json_object_get(node, "nodes"), err));
    }
    return WEFT_OK;
}

static weft_status walk_files(const file_walk *walk, json_t *root, weft_error *err)
{
    json_t *buffers = json_object_get(root, "buffers");
    for (void *at = json_object_iter(buffers); at; at = json_object_iter_next(buffers, at)) {
        json_t *from = json_object_get(json_object_iter_value(at), "from");
        const char *source = json_string_value(from);
        if (source && !weft_document_table(walk->document, source))
            WEFT_TRY(walk_mention(walk, from, weft_array_source_file_length(source), err));
    }
    return walk_nodes(walk, json_object_get(root, "nodes"), err);
}

typedef struct {
    weft_file_visitor visit;
    void *state;
} visitor;

static weft_status visit_if_on_disk(const file_walk *walk, const char *path, json_t *mention,
                                    const char *suffix, weft_error *err)
{
    (void)suffix;
    const visitor *callers = walk->state;
    return weft_document_source(walk->document, json_string_value(mention))
               ? WEFT_OK
               : callers->visit(callers->state, path, err);
}

weft_status weft_document_visit_files(const weft_document *document, weft_file_visitor visit, void *state,
                                      weft_error *err)
{
    return walk_files(&(file_walk){document, visit_if_on_disk, &(visitor){visit, state}}, document->root,
                      err);
}

static weft_status spare_file(void *output, const char *path, weft_error *err)
{
    return weft_output_spare(output, path, err);
}

weft_status weft_document_spare(const weft_document *document, const weft_output *output, weft_error *err)
{
    WEFT_TRY(weft_output_spare(output, document->path, err));
    return weft_document_visit_files(document, spare_file, (void *)output, err);
}

typedef struct {
    const weft_document *document;
    weft_output *output;
    json_t *copied; /* the name of each copy -> the path of its original */
} export_state;

static weft_status save_text(const char *text, const char *path, weft_error *err)
{
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(path, &file, err));
    fputs(text, file);
    return weft_file_finish(file, path, err);
}

/* The folder is flat, so a second file of one name becomes 2_name. */
static weft_status copy_file(const file_walk *walk, const char *path, json_t *mention, const char *suffix,
                             weft_error *err)
{
    const export_state *export = walk->state;
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char name[FILENAME_MAX];
    snprintf(name, sizeof name, "%s", base);
    const char *original = NULL;
    for (int number = 2;; number++) {
        original = weft_text_at(export->copied, name);
        if (original ? strcmp(original, path) == 0 : !weft_document_table(export->document, name))
            break;
        snprintf(name, sizeof name, "%d_%s", number, base);
    }
    if (!original) {
        const char *copy = NULL, *text = weft_document_source(walk->document, json_string_value(mention));
        WEFT_TRY(weft_output_stage(export->output, name, &copy, err));
        WEFT_TRY(text ? save_text(text, copy, err) : weft_file_copy(path, copy, err));
    }
    const size_t length = strlen(name);
    const bool noted = json_object_set_new(export->copied, name, json_string_nocheck(path)) == 0;
    snprintf(name + length, sizeof name - length, "%s", suffix);
    if (!noted || json_string_set(mention, name) != 0)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the name of its copy", path);
    return WEFT_OK;
}

static weft_status export_files(export_state *export, json_t *root, weft_error *err)
{
    if (!root || !export->copied)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a copy of the graph",
                         export->document->path);
    const char *path = NULL;
    for (const named_table *table = export->document->tables; table; table = table->next) {
        WEFT_TRY(weft_output_stage(export->output, table->name, &path, err));
        WEFT_TRY(table->lazy.form.rank ? weft_lazy_table_save_npy(path, &table->lazy, err)
                                       : weft_array_save_npy(path, &table->array, err));
    }
    WEFT_TRY(walk_files(&(file_walk){export->document, copy_file, export}, root, err));
    WEFT_TRY(weft_output_stage(export->output, exported_graph, &path, err));
    WEFT_TRY(weft_json_save(path, root, err));
    return weft_document_spare(export->document, export->output, err);
}

weft_status weft_document_export(const weft_document *document, weft_output *output, weft_error *err)
{
    json_t *root = json_deep_copy(document->root);
    export_state export = {document, output, json_object()};
    const weft_status status = export_files(&export, root, err);
    json_decref(export.copied);
    json_decref(root);
    return status;
}
