#include "bench/measure/measure.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "bench/history/statistics.h"
#include "bench/measure/agreement.h"
#include "bench/system/machine.h"

enum { FEWEST_SAMPLES = 3, FEWEST_STEADY_SAMPLES = 12, MOST_SAMPLES = 1000 };
static const double STEADY_SHARE = 0.02;   /* half the width of a steady estimate's interval */
static const double YARDSTICK_SHARE = 0.2; /* of a run's time, that is spent on the yardstick beside it */
static const double LONGEST_YARDSTICK = 0.3;
static const double NEGLIGIBLE_SHARE = 0.1; /* of the wall time; a shorter execute time need not be steady */

typedef struct {
    const weft_protocol *protocol;
    const char *input;
    const weft_benchmark *benchmark;
    bool has_other, has_reference;
    char results[PATH_MAX], reference[PATH_MAX];
    double last_seconds; /* of the own side */
    weft_measurement *out;
} session;

static weft_status check_answer(const session *s, weft_error *err)
{
    weft_status status =
        s->benchmark && s->benchmark->check ? s->benchmark->check(s->input, s->results, err) : WEFT_OK;
    if (status != WEFT_OK) {
        weft_error_prefix(err, "wrong answer: ");
        return WEFT_FAILED;
    }
    if (!s->has_reference)
        return WEFT_OK;
    char expected[PATH_MAX + 16], actual[PATH_MAX + 16];
    snprintf(expected, sizeof expected, "%s/result.h5", s->reference);
    snprintf(actual, sizeof actual, "%s/result.h5", s->results);
    status = weft_results_agree(expected, actual, s->protocol->tolerance, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "wrong answer, or at least not that of --no-fuse: ");
    return status;
}

/* A position of SIZE_MAX is the warm-up. */
static weft_status take_turn(session *s, bool is_own, size_t position, weft_error *err)
{
    const weft_side *side = is_own ? &s->protocol->own : &s->protocol->other;
    weft_side_run run;
    weft_status status = weft_side_execute(side, s->input, s->results, &run, err);
    if (run.record) {
        json_t **kept = is_own ? &s->out->record : &s->out->other_record;
        json_decref(*kept);
        *kept = run.record;
    }
    if (status == WEFT_OK && !side->peer)
        status = check_answer(s, err);
    if (is_own) {
        s->last_seconds = run.end.seconds;
        s->out->own_side_failed = status == WEFT_FAILED;
    } else if (status != WEFT_OK && status != WEFT_INTERRUPTED) {
        weft_error_prefix(err, side->peer ? "the peer: " : "the other side: ");
    }
    if (status != WEFT_OK || position == SIZE_MAX)
        return status;
    return weft_side_record(&run, is_own ? "" : WEFT_METRIC_OTHER, position, s->out->metrics, err);
}

static weft_status warm_up(session *s, weft_error *err)
{
    if (!s->benchmark || s->benchmark->needs_unfused) {
        weft_side_run run;
        const weft_status status =
            weft_side_execute(&s->protocol->unfused, s->input, s->reference, &run, err);
        json_decref(run.record);
        s->out->own_side_failed = status == WEFT_FAILED;
        WEFT_TRY(status);
        s->has_reference = true;
    }
    WEFT_TRY(take_turn(s, true, SIZE_MAX, err));
    s->out->first_seconds = s->last_seconds;
    return s->has_other ? take_turn(s, false, SIZE_MAX, err) : WEFT_OK;
}

/* NaN for a plan that does not run on the processor, whose speed the yardstick measures. */
static weft_status read_yardstick(const session *s, double *seconds, weft_error *err)
{
    const char *shape = weft_text_at(s->out->record, "shape");
    *seconds = NAN;
    if (!shape || strcmp(shape, "cpu") != 0)
        return WEFT_OK;
    return weft_machine_yardstick((int)weft_number_at(s->out->record, "threads"),
                                  fmin(YARDSTICK_SHARE * s->last_seconds, LONGEST_YARDSTICK), seconds, err);
}

/* Judged as `history check` will judge it: over the other side's time, or else over the yardstick's. */
static bool is_metric_steady(const json_t *metrics, const char *metric, const char *other_metric)
{
    const json_t *other = json_object_get(metrics, other_metric);
    const weft_ratio estimate = weft_paired_ratio(
        json_object_get(metrics, metric), other ? other : json_object_get(metrics, WEFT_METRIC_YARDSTICK));
    return estimate.count >= FEWEST_STEADY_SAMPLES && estimate.high <= (1 + STEADY_SHARE) * estimate.ratio;
}

static bool is_steady(const json_t *metrics)
{
    const double wall = weft_median_of_list(json_object_get(metrics, WEFT_METRIC_VALUE));
    const double execute = weft_median_of_list(json_object_get(metrics, WEFT_METRIC_EXECUTE));
    return is_metric_steady(metrics, WEFT_METRIC_VALUE, WEFT_METRIC_OTHER WEFT_METRIC_VALUE) &&
           (execute < NEGLIGIBLE_SHARE * wall ||
            is_metric_steady(metrics, WEFT_METRIC_EXECUTE, WEFT_METRIC_OTHER WEFT_METRIC_EXECUTE));
}

static bool wants_more(const session *s, size_t count, double elapsed)
{
    if (s->protocol->samples)
        return count < s->protocol->samples;
    return count < FEWEST_SAMPLES ||
           (count < MOST_SAMPLES && elapsed < s->protocol->budget && !s->out->is_steady);
}

static weft_status sample(session *s, weft_error *err)
{
    const uint64_t start = uv_hrtime();
    double before = NAN, after = NAN;
    WEFT_TRY(read_yardstick(s, &before, err));
    for (size_t count = 0; wants_more(s, count, 1e-9 * (double)(uv_hrtime() - start)); count++) {
        /* The sides take turns to go first, so that neither gains from the order or from a steady drift. */
        const bool own_first = !s->has_other || count % 2 == 0;
        WEFT_TRY(take_turn(s, own_first, count, err));
        if (s->has_other)
            WEFT_TRY(take_turn(s, !own_first, count, err));
        WEFT_TRY(read_yardstick(s, &after, err));
        if (isfinite(before * after))
            WEFT_TRY(
                weft_metrics_put(s->out->metrics, WEFT_METRIC_YARDSTICK, count, sqrt(before * after), err));
        before = after;
        s->out->is_steady = is_steady(s->out->metrics);
    }
    return WEFT_OK;
}

weft_status weft_measure(const weft_protocol *protocol, const char *input, const weft_benchmark *benchmark,
                         weft_measurement *out, weft_error *err)
{
    *out = (weft_measurement){.metrics = json_object()};
    if (!out->metrics)
        return weft_fail_memory(err);
    session s = {.protocol = protocol,
                 .input = input,
                 .benchmark = benchmark,
                 .has_other = protocol->other.program || protocol->other.peer,
                 .out = out};
    snprintf(s.results, sizeof s.results, "%s/results", protocol->folder);
    snprintf(s.reference, sizeof s.reference, "%s/reference", protocol->folder);
    weft_status status = warm_up(&s, err);
    if (status == WEFT_OK)
        status = sample(&s, err);
    if (status != WEFT_OK)
        json_object_clear(out->metrics);
    return status;
}

void weft_measurement_release(weft_measurement *measurement)
{
    json_decref(measurement->metrics);
    json_decref(measurement->record);
    json_decref(measurement->other_record);
    *measurement = (weft_measurement){0};
}

weft_status weft_measure_bandwidth(const weft_protocol *protocol, const char *device, double *out,
                                   weft_error *err)
{
    const weft_side side = {
        .program = protocol->own.program,
        .flags = {(const char *[]){"--no-fuse", "--time-kernels", device ? "--device" : NULL, device, NULL}}};
    char results[PATH_MAX], *input = NULL;
    snprintf(results, sizeof results, "%s/results", protocol->folder);
    weft_side_run run = {0};
    weft_status status = weft_suite_unpack(weft_suite_find("stream"), protocol->folder, &input, err);
    if (status == WEFT_OK)
        status = weft_side_execute(&side, input, results, &run, err);
    free(input);
    /* The faster of the two triads; the kernels that run once touch fresh pages. */
    const json_t *kernels = json_object_get(run.record, "kernel_times");
    *out = NAN;
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        const char *name = weft_text_at(kernel, "name");
        if (name && strstr(name, "triad"))
            *out = fmax(*out, weft_number_at(kernel, "bytes") / weft_number_at(kernel, "seconds"));
    }
    json_decref(run.record);
    if (status == WEFT_FAILED)
        weft_error_prefix(err, "cannot measure the device's bandwidth: ");
    return status;
}
