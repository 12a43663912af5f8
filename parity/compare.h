/* Compares two results dataset by dataset, a slab at a time. */
#ifndef WEFT_PARITY_COMPARE_H
#define WEFT_PARITY_COMPARE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"

/* Two values agree if they are at most absolute + relative x peak apart, where the peak is the largest finite
 * magnitude in either dataset. */
typedef struct {
    bool has_relative; /* else the narrower type decides */
    double relative, absolute;
    bool stems_from_f32; /* so wider reals are judged as f32 too */
    const char *const *only,
        *const *ignored;   /* shell patterns of datasets or groups, ended by NULL; may be NULL */
    bool is_common_enough; /* datasets and last rows that one side lacks do not count */
} weft_comparison_rules;

typedef enum { WEFT_SKIPPED, WEFT_IDENTICAL, WEFT_CLOSE, WEFT_DIFFERENT } weft_verdict;

typedef struct {
    const char *name;
    weft_verdict verdict;
    const char *remark; /* may be NULL */
    /* Over the values that are finite on both sides. NaN where there is no such measure. */
    double correlation, amplitude_ratio, rms_error, largest_error;
    double relative_error;  /* the largest, as a share of the peak */
    const char *largest_at; /* "[3, 4]"; NULL unless some value differs */
} weft_difference;

typedef struct {
    WEFT_LIST(weft_difference) datasets;
    int counts[WEFT_DIFFERENT + 1]; /* by verdict */
} weft_comparison;

/* Each of the two is an HDF5 file, or "file:/group" or "file:/dataset". *out lives in the arena. */
weft_status weft_compare_results(weft_arena *arena, const char *const sources[2],
                                 const weft_comparison_rules *rules, weft_comparison *out, weft_error *err);
/* NULL if it has no such dataset. */
const weft_difference *weft_comparison_find(const weft_comparison *comparison, const char *name);

/* A table of the datasets whose verdict is `least` or worse. */
void weft_comparison_print(const weft_comparison *comparison, weft_verdict least, FILE *to);
/* "3 datasets: 2 identical, 1 different" */
const char *weft_comparison_summary(const weft_comparison *comparison, weft_arena *arena);

#endif
