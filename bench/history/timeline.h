/* A series from its first revision to its last, with its changes of level. */
#ifndef WEFT_BENCH_TIMELINE_H
#define WEFT_BENCH_TIMELINE_H

#include "bench/history/changes.h"
#include "bench/store/read.h"

typedef struct {
    weft_series_points points;
    weft_change *changes; /* their indices are of points */
    size_t change_count;
    const char *unit;
    bool is_rate;
} weft_timeline;

/* `series` is one of weft_store_series' rows, and must outlive the timeline. */
weft_status weft_timeline_read(weft_store *store, const json_t *series, const char *metric, double threshold,
                               weft_timeline *out, weft_error *err);
void weft_timeline_release(weft_timeline *timeline);

bool weft_change_is_slowdown(const weft_timeline *timeline, const weft_change *change);
/* The step as a share of the old level. */
double weft_change_share(const weft_change *change);

const char *weft_metric_unit(const json_t *series, const char *metric);

#endif
