/* Decides whether one metric of one series differs between a candidate and its baseline. */
#ifndef WEFT_BENCH_JUDGE_H
#define WEFT_BENCH_JUDGE_H

#include "bench/store/revisions.h"

#define WEFT_DEFAULT_THRESHOLD 0.07
#define WEFT_DEFAULT_ALPHA 0.05

enum {
    WEFT_WINDOW = 10,       /* the most revisions in a baseline */
    WEFT_RECENT_POINTS = 30 /* how far back a series' noise is measured */
};

typedef struct {
    double threshold;         /* the smallest share that counts as a change */
    double alpha;             /* the largest two-sided p-value that counts as significant */
    size_t series;            /* judged together, each of which is another chance of a false alarm */
    bool tests_small_changes; /* reads the samples even when the ratio alone settles the verdict */
} weft_policy;

typedef enum {
    WEFT_NO_BASELINE,
    WEFT_UNCHANGED,
    WEFT_INCONCLUSIVE, /* large enough, and not significant */
    WEFT_FASTER,
    WEFT_SLOWER,
    WEFT_ACCEPTED,
    WEFT_MISSING,
    WEFT_BROKEN, /* the benchmark failed */
} weft_timing_verdict;

const char *weft_timing_verdict_name(weft_timing_verdict verdict);

/* What cannot be known is NaN. */
typedef struct {
    weft_timing_verdict verdict;
    double before, after; /* medians, as measured */
    double ratio;         /* after over before, less the machine's drift where that is known */
    double p;
    const char *method; /* "recorded", "yardstick" or "interleaved" */
} weft_judgement;

typedef struct {
    int64_t series, candidate;
    bool is_rate;
    int64_t baseline[WEFT_WINDOW]; /* revisions, newest first */
    size_t baseline_count;
    const weft_lineage *lineage; /* the candidate's */
    const json_t *interleaved;   /* the metrics of a run that had the baseline as its other side, or NULL */
} weft_contest;

weft_status weft_judge(weft_store *store, const weft_contest *contest, const char *metric,
                       const weft_policy *policy, weft_judgement *out, weft_error *err);

#endif
