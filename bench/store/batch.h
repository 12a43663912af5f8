/* Results on their way into the store, which takes a batch whole or not at all. */
#ifndef WEFT_BENCH_BATCH_H
#define WEFT_BENCH_BATCH_H

#include <jansson.h>
#include <stdbool.h>

#include "base/json_fields.h"
#include "weft/status.h"

/* The metric that a series is about: wall time, or whatever was imported. */
#define WEFT_METRIC_VALUE "value"
#define WEFT_METRIC_EXECUTE "execute"
#define WEFT_METRIC_YARDSTICK "yardstick"
#define WEFT_METRIC_KERNEL "kernel:" /* followed by the kernel's name */
#define WEFT_METRIC_OTHER "other."   /* followed by a metric of the other side of an interleaved run */

typedef struct {
    const char *benchmark, *input_hash, *settings, *machine, *device, *unit;
} weft_series_key;

/* A NULL text counts as empty, but for `failure` and `fingerprint`. */
typedef struct {
    weft_series_key key;
    const char *revision;
    const char *source;
    const char *failure;     /* NULL if it did not fail */
    const char *fingerprint; /* NULL to have it made from the content */
    double measured_at;
    json_t *metrics; /* name -> list of numbers, with null for a gap */
    json_t *details; /* an object, or NULL */
} weft_batch_entry;

typedef struct {
    weft_batch_entry *results;
    size_t count, capacity;
    json_t *commits;          /* [{hash, parents, committed_at}], parents first */
    json_t *revisions;        /* name -> {commit, dirty}, for those that git knows */
    json_t *accepted;         /* [{the series' key, revision, note, accepted_at}] */
    json_t *tunings;          /* rows of the table */
    bool revision_is_guessed; /* then a result that is stored under any revision is not added again */
    json_t *texts;            /* owns the results' strings */
} weft_batch;

weft_status weft_batch_create(weft_batch **out, weft_error *err);
void weft_batch_destroy(weft_batch *batch);

/* Adds a copy, which shares the JSON values and always has metrics. Refuses text that is not UTF-8. */
weft_status weft_batch_add(weft_batch *batch, const weft_batch_entry *result, weft_error *err);

/* Appends to the list `name`, after nulls if it is shorter than `position`. */
weft_status weft_metrics_put(json_t *metrics, const char *name, size_t position, double value,
                             weft_error *err);
/* Appends to the list `name`. */
weft_status weft_metrics_append(json_t *metrics, const char *name, double value, weft_error *err);

/* null for a number that is not finite. */
json_t *weft_number_or_null(double value);
/* What is not UTF-8, such as some file names, keeps only its ASCII. */
json_t *weft_text_from_bytes(const char *bytes);

#define weft_fail_memory(err) weft_fail((err), WEFT_NO_MEMORY, "out of memory")

#endif
