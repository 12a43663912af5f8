/* The history file: opening it, and every way to change it. Each change is one transaction. */
#ifndef WEFT_BENCH_STORE_H
#define WEFT_BENCH_STORE_H

#include <stdint.h>

#include "bench/store/batch.h"

typedef struct weft_store weft_store;

typedef enum {
    WEFT_STORE_PEEK,  /* as READ, but damage is noticed only where a query meets it */
    WEFT_STORE_READ,  /* creates nothing: a missing file reads as an empty history */
    WEFT_STORE_WRITE, /* creates the file and its folder */
} weft_store_mode;

/* A NULL path means $WEFT_DB, else weft/history.db in the XDG data folder. A newer, foreign or damaged file
 * is bad input, and stays as it is. */
weft_status weft_store_open(const char *path, weft_store_mode mode, weft_store **out, weft_error *err);
void weft_store_close(weft_store *store);
const char *weft_store_path(const weft_store *store);

typedef struct {
    size_t results, samples, failures, missing; /* that were new */
    size_t known;                               /* results that were there already */
} weft_added;

weft_status weft_store_add(weft_store *store, const weft_batch *batch, weft_added *added, weft_error *err);

/* Makes each series' level at this revision the one that later revisions are held to. */
weft_status weft_store_accept(weft_store *store, const int64_t *series, size_t count, int64_t revision,
                              const char *note, weft_error *err);

/* Runs one statement of the user's, which can change nothing. The caller owns the list of column names and
 * the list of rows, which are objects. */
weft_status weft_store_query(weft_store *store, const char *query, json_t **columns, json_t **rows,
                             weft_error *err);

#endif
