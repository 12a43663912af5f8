/* Google Benchmark's --benchmark_format=json: a row for each repetition, in any order, and rows of
 * aggregates. */
#include <string.h>

#include "bench/history/labels.h"
#include "bench/import/formats.h"
#include "bench/store/units.h"

static bool is_aggregate(const json_t *row, const char *name)
{
    if (weft_text_at(row, "run_type"))
        return strcmp(weft_text_at(row, "run_type"), "aggregate") == 0;
    /* Before version 1.5 only the name tells. */
    static const char *const suffixes[] = {"_mean", "_median", "_stddev", "_BigO", "_RMS"};
    const char *suffix = strrchr(name, '_');
    for (size_t i = 0; suffix && i < WEFT_COUNT(suffixes); i++)
        if (strcmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

static bool is_counter(const char *key, const json_t *value)
{
    static const char *const others[] = {"family_index",   "per_family_instance_index",
                                         "repetitions",    "repetition_index",
                                         "threads",        "real_time",
                                         "cpu_time",       "cpu",
                                         WEFT_METRIC_VALUE};
    for (size_t i = 0; i < WEFT_COUNT(others); i++)
        if (strcmp(key, others[i]) == 0)
            return false;
    return json_is_number(value);
}

static weft_status add_repetition(json_t *row, double time, const char *unit, json_t *metrics,
                                  weft_error *err)
{
    const size_t position = json_array_size(json_object_get(metrics, WEFT_METRIC_VALUE));
    WEFT_TRY(weft_metrics_append(metrics, WEFT_METRIC_VALUE, time, err));
    if (json_is_number(json_object_get(row, "cpu_time")))
        WEFT_TRY(weft_metrics_put(metrics, "cpu", position,
                                  weft_number_at(row, "cpu_time") * weft_unit_seconds(unit), err));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (row, key, value)
        if (is_counter(key, value))
            WEFT_TRY(weft_metrics_put(metrics, key, position, json_number_value(value), err));
    return WEFT_OK;
}

/* `seen` maps a name to the place of its result in the batch. */
static weft_status read_row(const weft_source *source, const weft_json *row, weft_batch_entry result,
                            json_t *seen, weft_error *err)
{
    WEFT_TRY(weft_source_text(source, row, "name", &result.key.benchmark, err));
    if (is_aggregate(row->value, result.key.benchmark))
        return WEFT_OK;
    WEFT_TRY(weft_source_text(source, row, "time_unit", &result.key.unit, err));
    const weft_json unit = weft_json_key(row, "time_unit");
    if (weft_unit_seconds(result.key.unit) == 0)
        return weft_source_fail(source, &unit, err, "expected ns, us, ms or s, got \"%s\"", result.key.unit);

    if (json_is_true(json_object_get(row->value, "skipped")))
        return weft_batch_add(source->batch, &result, err);
    if (json_is_true(json_object_get(row->value, "error_occurred"))) {
        const char *message = weft_text_at(row->value, "error_message");
        result.failure = message ? message : "failed";
        return weft_batch_add(source->batch, &result, err);
    }
    double time = 0;
    WEFT_TRY(weft_source_number(source, row, "real_time", &time, err));
    const weft_json time_at = weft_json_key(row, "real_time");
    if (time < 0)
        return weft_source_fail(source, &time_at, err, "expected a time, got %g", time);

    const json_t *place = json_object_get(seen, result.key.benchmark);
    const size_t index = place ? (size_t)json_integer_value(place) : source->batch->count;
    if (!place) {
        WEFT_TRY(weft_batch_add(source->batch, &result, err));
        if (json_object_set_new(seen, result.key.benchmark, json_integer((json_int_t)index)) != 0)
            return weft_fail_memory(err);
    }
    const weft_batch_entry *stored = &source->batch->results[index];
    if (strcmp(stored->key.unit, result.key.unit) != 0)
        return weft_source_fail(source, &unit, err, "an earlier repetition is in %s", stored->key.unit);
    return add_repetition(row->value, time, result.key.unit, stored->metrics, err);
}

weft_status weft_read_gbench(const weft_source *source, const weft_json *root, weft_error *err)
{
    weft_batch_entry common = source->defaults;
    common.source = "gbench";
    const weft_json context = weft_json_key(root, "context");
    const weft_json date = weft_json_key(&context, "date");
    if (date.value &&
        !(json_is_string(date.value) && weft_date_parse(json_string_value(date.value), &common.measured_at)))
        return weft_source_fail(source, &date, err, "expected a date such as 2026-03-01T12:00:00+00:00");
    if (!source->machine_is_given)
        common.key.machine = weft_text_at(context.value, "host_name");

    weft_json rows;
    WEFT_TRY(weft_source_list(source, root, "benchmarks", &rows, err));
    const size_t before = source->batch->count;
    json_t *seen = json_object();
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < json_array_size(rows.value); i++) {
        const weft_json row = weft_json_item(&rows, i);
        status = read_row(source, &row, common, seen, err);
    }
    json_decref(seen);
    if (status == WEFT_OK && source->batch->count == before && json_array_size(rows.value) > 0)
        return weft_source_fail(
            source, &rows, err,
            "only aggregates, which are not samples: record without --benchmark_report_aggregates_only");
    return status;
}
