/* The numbers that a benchmark's check takes from a run. */
#ifndef WEFT_BENCH_DATASET_H
#define WEFT_BENCH_DATASET_H

#include "weft/array.h"

/* Fills `out` from the result.h5 in the folder `results`. The dataset must have `rank` axes, at most two, of
 * `rows` and `columns`; an axis that it lacks is given as 1. */
weft_status weft_measured_read(const char *results, const char *name, int rank, int64_t rows, int64_t columns,
                               double *out, weft_error *err);

#endif
