/* What the history's commands read from the store. */
#ifndef WEFT_BENCH_READ_H
#define WEFT_BENCH_READ_H

#include "bench/history/statistics.h"
#include "bench/store/store.h"

typedef struct {
    const char *const *names; /* of benchmarks; none means all */
    size_t name_count;
    const char *machine;  /* may be NULL */
    const char *settings; /* a part of the series' settings; may be NULL */
} weft_selection;

/* A list of {id, benchmark, settings, input, machine, device, unit, revisions, samples, failures}, which the
 * caller owns. Refuses a name that selects nothing, unless the history is empty. */
weft_status weft_store_series(weft_store *store, const weft_selection *selection, json_t **out,
                              weft_error *err);
int64_t weft_series_id(const json_t *series);

/* One metric of one series at one revision. The figures are NaN if it has no samples. */
typedef struct {
    int64_t revision;
    char *name;
    char *commit; /* empty if git does not know the revision */
    bool dirty, accepted;
    double ordered_at, measured_at;
    size_t samples, failures;
    weft_quartiles value;
    double relative; /* the median in yardsticks, or NaN */
} weft_series_point;

typedef struct {
    weft_series_point *items;
    size_t count;
} weft_series_points;

/* The last `limit` points up to the revision `last` (0 for the newest), oldest first. */
weft_status weft_store_points(weft_store *store, int64_t series, const char *metric, int64_t last,
                              size_t limit, weft_series_points *out, weft_error *err);
void weft_series_points_release(weft_series_points *points);

typedef struct {
    weft_numbers values;   /* in the series' unit */
    weft_numbers relative; /* in yardsticks, for the times that have one */
} weft_samples;

/* Appends at most `limit` samples. Of a dirty revision only the last run counts, since the
 * tree may have changed between runs. */
weft_status weft_store_samples(weft_store *store, int64_t series, int64_t revision, const char *metric,
                               size_t limit, weft_samples *samples, weft_error *err);
void weft_samples_release(weft_samples *samples);

/* The last run at a revision as {id, failure, details}, or NULL if there is none. The caller owns it. */
weft_status weft_store_last_run(weft_store *store, int64_t series, int64_t revision, json_t **out,
                                weft_error *err);
/* A run's metrics, as in weft_batch_entry. The caller owns them. */
weft_status weft_store_run_metrics(weft_store *store, int64_t run, json_t **out, weft_error *err);
/* An object whose keys are the metrics that a series has at either revision. The caller owns it. */
weft_status weft_store_metric_names(weft_store *store, int64_t series, int64_t first, int64_t second,
                                    json_t **out, weft_error *err);

#endif
