/* A graph as JSON, with the tables that its buffers start from. A graph file is one; a front end makes one.
 */
#ifndef WEFT_DOCUMENT_H
#define WEFT_DOCUMENT_H

#include "weft/array.h"
#include "weft/json.h"
#include "weft/output.h"

WEFT_API_BEGIN

typedef struct weft_document weft_document;

weft_status weft_document_read(const char *path, weft_document **out, weft_error *err);
/* Takes the reference to root, also on failure. Messages name `path`, and files are found beside it. */
weft_status weft_document_create(const char *path, json_t *root, weft_document **out, weft_error *err);
/* The same from JSON text. */
weft_status weft_document_parse(const char *path, const char *text, weft_document **out, weft_error *err);
void weft_document_destroy(weft_document *document);

json_t *weft_document_root(const weft_document *document);
const char *weft_document_path(const weft_document *document);

/* Makes `"from": name` mean this array, in place of a file. `name` ends in .npy. Takes the array's data, also
 * on failure. */
weft_status weft_document_add_table(weft_document *document, const char *name, weft_array *table,
                                    weft_error *err);
/* NULL if no table has this name. */
const weft_array *weft_document_table(const weft_document *document, const char *name);
/* Makes `name`, as a node's "source" or "include", mean a copy of this OpenCL text, in place of a file. */
weft_status weft_document_add_source(weft_document *document, const char *name, const char *text,
                                     weft_error *err);
/* NULL if no source has this name. */
const char *weft_document_source(const weft_document *document, const char *name);
/* All of them, as an object of strings that the document owns; NULL if there is none. */
json_t *weft_document_sources(const weft_document *document);
/* The path of a file that the document names; the caller frees it. NULL when out of memory. */
char *weft_document_locate(const weft_document *document, const char *name);

/* A table of reals or complex numbers that is too large to hold beside its buffer. */
typedef struct {
    weft_array form; /* of each part; without data */
    bool is_complex;
    int axis;
    /* Gives `count` slices along that axis, dense and in C order. A complex cell is a pair (re, im). */
    weft_status (*fill)(void *state, int64_t first, int64_t count, void *data, weft_error *err);
    void *state; /* borrowed for as long as the document is used */
} weft_lazy_table;

/* As weft_document_add_table. weft_document_table then gives its form alone. */
weft_status weft_document_add_lazy_table(weft_document *document, const char *name,
                                         const weft_lazy_table *table, weft_error *err);
/* NULL unless the name is that of a lazy table. */
const weft_lazy_table *weft_document_lazy_table(const weft_document *document, const char *name);

typedef weft_status (*weft_file_visitor)(void *state, const char *path, weft_error *err);
/* Gives the path of each file that the document names, once for each mention, until a call fails. */
weft_status weft_document_visit_files(const weft_document *document, weft_file_visitor visit, void *state,
                                      weft_error *err);
/* Refuses if a file staged so far would replace the document's own file or one that it names. */
weft_status weft_document_spare(const weft_document *document, const weft_output *output, weft_error *err);
/* Whether some node, in a loop or not, has this "stage". */
bool weft_document_has_stage(const weft_document *document, const char *stage);

/* Stages graph.weft.json, its tables, and a copy of each file that it names, so that the folder runs alone.
 */
weft_status weft_document_export(const weft_document *document, weft_output *output, weft_error *err);

WEFT_API_END

#endif
