/* Compares revisions across many series: `compare` and `check`. */
#ifndef WEFT_BENCH_COMPARE_H
#define WEFT_BENCH_COMPARE_H

#include "bench/history/judge.h"

enum { WEFT_UNMEASURED_BASELINE = -1 };

typedef struct {
    int64_t candidate;
    int64_t baseline; /* 0 for the other side of an interleaved run, or else the recent ancestors */
    bool is_gate;     /* heeds accepted shifts, and leaves out series that the candidate lacks */
    double threshold, alpha;
} weft_revision_comparison;

/* A row for each series, which the caller owns: the series' keys and {baseline, revision, metric, before,
 * after, ratio, p, method, verdict, failure, kernels: [{name, before, after, ratio, verdict}]}. */
weft_status weft_compare(weft_store *store, const json_t *series, const weft_revision_comparison *comparison,
                         json_t **rows, weft_error *err);

#endif
