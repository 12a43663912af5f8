/* Reads a lazy table slab by slab. */
#ifndef WEFT_IO_LAZY_TABLE_H
#define WEFT_IO_LAZY_TABLE_H

#include "weft/document.h"

typedef struct {
    int64_t start[WEFT_MAX_RANK];
    weft_array cells; /* dense; the visitor may overwrite them */
    size_t bytes;
} weft_table_slab;

typedef weft_status weft_slab_visitor(void *state, const weft_table_slab *slab, weft_error *err);

/* Without a `part`, complex cells come as pairs. A table that has no `fill` has no slabs. */
weft_status weft_lazy_table_walk(const weft_lazy_table *table, weft_part part, weft_slab_visitor *visit,
                                 void *state, weft_error *err);
weft_status weft_lazy_table_save_npy(const char *path, const weft_lazy_table *table, weft_error *err);

#endif
