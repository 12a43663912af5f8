/* Keeps the table of points, and the counts of each series, in step with the results. */
#ifndef WEFT_BENCH_SUMMARISE_H
#define WEFT_BENCH_SUMMARISE_H

#include "bench/store/store.h"

/* Inside a transaction; a failure sticks to the store. */
void weft_store_summarise(weft_store *store, int64_t series, int64_t revision);

#endif
