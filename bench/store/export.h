/* The whole history as one JSON document, a record a line, which `merge` reads back without loss. */
#ifndef WEFT_BENCH_EXPORT_H
#define WEFT_BENCH_EXPORT_H

#include <stdio.h>

#include "bench/store/store.h"

#define WEFT_EXPORT_KEY "weft_history"
enum { WEFT_EXPORT_VERSION = 1 };

weft_status weft_store_export(weft_store *store, FILE *to, weft_error *err);

/* Every sample and missing result as a row that `import` reads. The caller owns the list. */
weft_status weft_store_sample_rows(weft_store *store, json_t **rows, weft_error *err);

#endif
