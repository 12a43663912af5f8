/* Times one input: warms up, repeats until the estimate is steady, and checks the answer of every run. */
#ifndef WEFT_BENCH_MEASURE_H
#define WEFT_BENCH_MEASURE_H

#include "bench/measure/side.h"
#include "bench/measure/suite.h"

typedef struct {
    weft_side own;
    weft_side other;    /* zero if there is none */
    weft_side unfused;  /* whose answer is the reference for an input that has no closed form */
    const char *folder; /* for scratch files */
    double budget;      /* seconds of sampling */
    size_t samples;     /* 0 to sample until the estimate is steady or the budget is spent */
    double tolerance;   /* against the reference, as for weft_results_agree */
} weft_protocol;

typedef struct {
    json_t *metrics;      /* as in weft_batch_entry; empty after a failure */
    json_t *record;       /* the own side's run.json; NULL if no run finished */
    json_t *other_record; /* NULL without another build or other flags */
    double first_seconds; /* of the warm-up, which compiles if the cache is cold */
    bool is_steady;
    bool own_side_failed; /* so the failure is this build's result, and no fault of the set-up */
} weft_measurement;

/* `benchmark` is NULL for a user's input. The caller releases *out also on failure. */
weft_status weft_measure(const weft_protocol *protocol, const char *input, const weft_benchmark *benchmark,
                         weft_measurement *out, weft_error *err);
void weft_measurement_release(weft_measurement *measurement);

/* Bytes a second of the suite's `stream`, without fusion. `device` may be NULL. */
weft_status weft_measure_bandwidth(const weft_protocol *protocol, const char *device, double *out,
                                   weft_error *err);

#endif
