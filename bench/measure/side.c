#include "bench/measure/side.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "weft/json.h"

/* The caller frees the list. */
static const char **list_arguments(const weft_side *side, const char *input, const char *results)
{
    size_t count = 0;
    for (size_t i = 0; i < WEFT_COUNT(side->flags); i++)
        for (const char *const *flag = side->flags[i]; flag && *flag; flag++)
            count++;
    const char **arguments = calloc(count + 8, sizeof *arguments);
    if (!arguments)
        return NULL;
    const char *const shell[] = {"/bin/sh", "-c", side->peer};
    const char *const weft[] = {side->program, "run", input, "--out", results, "--quiet"};
    memcpy(arguments, side->peer ? shell : weft, side->peer ? sizeof shell : sizeof weft);
    count = WEFT_COUNT(weft);
    for (size_t i = 0; !side->peer && i < WEFT_COUNT(side->flags); i++)
        for (const char *const *flag = side->flags[i]; flag && *flag; flag++)
            arguments[count++] = *flag;
    return arguments;
}

static weft_status explain(const weft_side *side, int status, FILE *errors, weft_error *err)
{
    char said[2048];
    size_t length = fread(said, 1, sizeof said - 1, errors);
    while (length > 0 && said[length - 1] == '\n')
        length--;
    said[length] = '\0';
    if (!side->peer && length > 0 && status <= 2)
        return weft_fail(err, status == 2 ? WEFT_BAD_INPUT : WEFT_FAILED, "%s", said);
    return weft_fail(err, WEFT_FAILED, "exit status %d%s%s", status, length ? ": " : "", said);
}

static weft_status read_record(const char *results, json_t **record, weft_error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/run.json", results);
    if (weft_json_load(path, 0, record, err) != WEFT_OK)
        return weft_fail(err, WEFT_FAILED, "it ended well, but left no readable run.json");
    return WEFT_OK;
}

weft_status weft_side_execute(const weft_side *side, const char *input, const char *results,
                              weft_side_run *run, weft_error *err)
{
    *run = (weft_side_run){0};
    weft_folder_remove(results);
    if (side->peer)
        setenv("WEFT_INPUT", input, 1);
    const char **arguments = list_arguments(side, input, results);
    const weft_process process = {.arguments = arguments, .errors = tmpfile()};
    weft_status status = arguments && process.errors
                             ? weft_process_run(&process, &run->end, err)
                             : weft_fail(err, WEFT_NO_MEMORY, "cannot make a temporary file");
    if (status == WEFT_OK && run->end.status != 0)
        status = explain(side, run->end.status, process.errors, err);
    if (process.errors)
        fclose(process.errors);
    free(arguments);
    return status == WEFT_OK && !side->peer ? read_record(results, &run->record, err) : status;
}

static weft_status put(json_t *metrics, const char *prefix, const char *kind, const char *name,
                       size_t position, double value, weft_error *err)
{
    char *metric = NULL;
    if (asprintf(&metric, "%s%s%s", prefix, kind, name) < 0)
        return weft_fail_memory(err);
    json_t *earlier =
        json_array_get(json_object_get(metrics, metric), position); /* a kernel of the same name */
    weft_status status = WEFT_OK;
    if (earlier)
        json_real_set(earlier, json_real_value(earlier) + value);
    else if (isfinite(value))
        status = weft_metrics_put(metrics, metric, position, value, err);
    free(metric);
    return status;
}

static double number_or_nan(const json_t *object, const char *key)
{
    return json_is_number(json_object_get(object, key)) ? weft_number_at(object, key) : NAN;
}

weft_status weft_side_record(const weft_side_run *run, const char *prefix, size_t position, json_t *metrics,
                             weft_error *err)
{
    const json_t *seconds = json_object_get(run->record, "seconds");
    const double execute = number_or_nan(seconds, "execute");
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {WEFT_METRIC_VALUE, run->end.seconds},
        {"cpu", run->end.cpu_seconds},
        {"peak_bytes", run->end.peak_bytes},
        {WEFT_METRIC_EXECUTE, execute},
        {"compile", number_or_nan(seconds, "compile")},
        {"plan", number_or_nan(seconds, "plan")},
        {"enqueue", number_or_nan(seconds, "enqueue")},
        {"launches", number_or_nan(run->record, "launches")},
        {"device_bytes", number_or_nan(run->record, "peak_device_bytes")},
        {"throughput", number_or_nan(json_object_get(run->record, "work"), "amount") / execute},
        {"bandwidth", number_or_nan(run->record, "bytes_moved") / execute},
    };
    for (size_t i = 0; i < WEFT_COUNT(figures); i++)
        WEFT_TRY(put(metrics, prefix, "", figures[i].name, position, figures[i].value, err));
    const json_t *kernels = json_object_get(run->record, "kernel_times");
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        if (weft_text_at(kernel, "name"))
            WEFT_TRY(put(metrics, prefix, WEFT_METRIC_KERNEL, weft_text_at(kernel, "name"), position,
                         number_or_nan(kernel, "seconds"), err));
    }
    return WEFT_OK;
}
