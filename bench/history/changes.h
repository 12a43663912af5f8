/* Finds where a noisy series moves to a new level and stays there. */
#ifndef WEFT_BENCH_CHANGES_H
#define WEFT_BENCH_CHANGES_H

#include <stddef.h>

#include "weft/status.h"

#define WEFT_CHANGE_THRESHOLD 0.03
enum { WEFT_SHORTEST_LEVEL = 3, WEFT_FEWEST_FOR_A_CHANGE = 2 * WEFT_SHORTEST_LEVEL };

typedef struct {
    size_t index;         /* of the first value at the new level */
    double before, after; /* medians of the two levels */
} weft_change;

/* NaN is a missing value. A step smaller than the share `threshold` of its level is not reported. The caller
 * frees *out. */
weft_status weft_find_changes(const double *values, size_t count, double threshold, weft_change **out,
                              size_t *found, weft_error *err);

#endif
