/* The inside of a document, for the files that implement weft/document.h. */
#ifndef WEFT_IO_DOCUMENT_PARTS_H
#define WEFT_IO_DOCUMENT_PARTS_H

#include "weft/document.h"

typedef struct named_table {
    char *name;
    weft_array array;
    struct named_table *next;
    weft_lazy_table lazy; /* of rank 0 if the array has the data */
} named_table;

struct weft_document {
    char *path;
    json_t *root;
    named_table *tables;
    void *tables_by_name; /* a tree of tsearch */
    json_t *sources;      /* texts by name; NULL if there is none */
};

#endif
