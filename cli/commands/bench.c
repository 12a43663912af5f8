#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json_build.h"
#include "base/suggest.h"
#include "bench/history/labels.h"
#include "bench/measure/identity.h"
#include "bench/store/store.h"
#include "bench/system/git.h"
#include "bench/system/machine.h"
#include "cli/bench/request.h"
#include "cli/bench/summary.h"
#include "cli/cli.h"
#include "cli/signals.h"

typedef struct {
    weft_cli_bench_request request;
    char folder[PATH_MAX], machine[256];
    weft_revision checkout;
    weft_label start; /* the revision outside a repository */
    const char *revision;
    weft_store *store;
    double bandwidth; /* 0 until it is measured */
    json_t *summaries;
    size_t failures;
} bench;

static double seconds_since_1970(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static weft_status list_suite(weft_cli_format format, weft_error *err)
{
    json_t *rows = json_array();
    int failed = 0;
    for (const weft_benchmark *benchmark = weft_suite; benchmark->name; benchmark++)
        failed |= json_array_append_new(
            rows, json_pack("{ss,ss}", "benchmark", benchmark->name, "summary", benchmark->summary));
    const weft_status status =
        failed
            ? weft_fail_memory(err)
            : weft_cli_rows_print(rows, (const char *[]){"benchmark", "summary", NULL}, format, stdout, err);
    json_decref(rows);
    return status;
}

/* Before anything runs, so that a misspelt last name costs no time. */
static weft_status vet_names(weft_cli_words *names, weft_error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (weft_suite_find(name) || access(name, F_OK) == 0)
            continue;
        weft_suggestion suggestion = {.misspelt = name};
        for (const weft_benchmark *benchmark = weft_suite; benchmark->name; benchmark++)
            weft_suggestion_offer(&suggestion, benchmark->name);
        return weft_fail(err, WEFT_BAD_INPUT, "%s: no such file or benchmark%s; see `weft bench --list`",
                         name, suggestion.hint);
    }
    if (names->count > 0)
        return WEFT_OK;
    for (const weft_benchmark *benchmark = weft_suite; benchmark->name; benchmark++)
        if (!benchmark->is_long)
            WEFT_TRY(weft_cli_words_add(names, benchmark->name, err));
    return WEFT_OK;
}

static void choose_revision(bench *b)
{
    const char *named = b->request.revision;
    b->start = weft_date_label(seconds_since_1970());
    if (named ? weft_git_resolve(named, &b->checkout) : weft_git_checkout(&b->checkout))
        b->revision = b->checkout.name;
    else
        b->revision = named ? named : b->start.text;
}

static json_t *describe(const bench *b, const weft_measurement *measured)
{
    const json_t *own = measured->record, *other = measured->other_record;
    json_t *details = json_pack(
        "{ss?,ss?,ss?,ss?,ss?,ss?,sO?,sf,sb}", "weft", weft_text_at(own, "weft"), "plan_hash",
        weft_text_at(own, "plan_hash"), "kernel_hash", weft_text_at(own, "kernel_hash"), "precision",
        weft_text_at(own, "precision"), "shape", weft_text_at(own, "shape"), "work_unit",
        weft_text_at(json_object_get(own, "work"), "unit"), "params", json_object_get(own, "params"),
        "first_seconds", measured->first_seconds, "steady", measured->is_steady);
    if (b->request.other_kind)
        details = weft_json_with(details, "other",
                                 json_pack("{ss,so,ss?,ss?}", "kind", b->request.other_kind, "label",
                                           weft_text_from_bytes(b->request.other_label), "plan_hash",
                                           weft_text_at(other, "plan_hash"), "kernel_hash",
                                           weft_text_at(other, "kernel_hash")));
    return weft_json_without_nulls(details);
}

/* The result is printed first, so that a history that cannot be written does not cost the figures. */
static weft_status publish(bench *b, weft_batch *batch, const weft_batch_entry *result, weft_error *err)
{
    WEFT_TRY(weft_batch_add(batch, result, err));
    json_t *summary = weft_cli_bench_summarise(result);
    if (json_array_append_new(b->summaries, summary) != 0)
        return weft_fail_memory(err);
    if (b->request.format == WEFT_CLI_TABLE)
        weft_cli_bench_print(summary);
    fflush(stdout);
    WEFT_TRY(weft_git_describe(batch, err));
    weft_added added;
    return weft_store_add(b->store, batch, &added, err);
}

/* A run that failed left no record, so then the device is looked up here. */
static weft_status identify_device(const bench *b, const json_t *record, weft_device *device, weft_error *err)
{
    if (!weft_text_at(record, "device"))
        return weft_device_choose(b->request.run.device, false, device, err);
    snprintf(device->name, sizeof device->name, "%s", weft_text_at(record, "device"));
    device->compute_units = (int)weft_number_at(record, "threads");
    return WEFT_OK;
}

static weft_status store_result(bench *b, const char *input, const weft_identity *identity,
                                const weft_measurement *measured, const char *failure, weft_error *err)
{
    weft_device device = {0};
    WEFT_TRY(identify_device(b, measured->record, &device, err));
    weft_batch *batch = NULL;
    WEFT_TRY(weft_batch_create(&batch, err));
    char *settings = weft_cli_bench_settings(&b->request, input, device.compute_units);
    json_t *name = weft_text_from_bytes(identity->name),
           *reason = failure ? weft_text_from_bytes(failure) : NULL;
    const weft_batch_entry result = {
        .key = {json_string_value(name), identity->hash, settings, b->machine, device.name, "s"},
        .revision = b->revision,
        .source = "weft",
        .failure = json_string_value(reason),
        .measured_at = seconds_since_1970(),
        .metrics = measured->metrics,
        .details = describe(b, measured)};
    const weft_status status = settings && name && result.details && (reason || !failure)
                                   ? publish(b, batch, &result, err)
                                   : weft_fail_memory(err);
    json_decref(result.details);
    json_decref(reason);
    json_decref(name);
    free(settings);
    weft_batch_destroy(batch);
    return status;
}

static weft_status add_bandwidth(bench *b, json_t *metrics, weft_error *err)
{
    if (b->bandwidth == 0)
        WEFT_TRY(weft_measure_bandwidth(&b->request.protocol, b->request.run.device, &b->bandwidth, err));
    return weft_metrics_append(metrics, "device_bandwidth", b->bandwidth, err);
}

/* A benchmark that fails is reported and counted, and the others still run. */
static weft_status measure_input(bench *b, const char *input, const weft_benchmark *benchmark,
                                 weft_error *err)
{
    weft_identity identity;
    WEFT_TRY(weft_identify_input(input, &identity, err));
    if (isatty(STDERR_FILENO) && !b->request.run.quiet)
        fprintf(stderr, "measuring %s ...\r", identity.name);
    weft_measurement measured;
    weft_status status = weft_measure(&b->request.protocol, input, benchmark, &measured, err);
    if (isatty(STDERR_FILENO) && !b->request.run.quiet)
        fputs("\033[K", stderr);
    if (status == WEFT_OK) {
        status = add_bandwidth(b, measured.metrics, err);
        if (status == WEFT_OK)
            status = store_result(b, input, &identity, &measured, NULL, err);
    } else if (status == WEFT_FAILED) {
        const weft_error failure = *err;
        fprintf(stderr, "%s: %s\n", identity.name, failure.message);
        b->failures++;
        status = measured.own_side_failed ? store_result(b, input, &identity, &measured, failure.message, err)
                                          : WEFT_OK;
    }
    weft_measurement_release(&measured);
    return status;
}

static weft_status measure_name(bench *b, const char *name, weft_error *err)
{
    const weft_benchmark *benchmark = weft_suite_find(name);
    if (!benchmark)
        return measure_input(b, name, NULL, err);
    char *input = NULL;
    weft_status status = weft_suite_unpack(benchmark, b->folder, &input, err);
    if (status == WEFT_OK)
        status = measure_input(b, input, benchmark, err);
    free(input);
    return status;
}

static weft_status measure_all(bench *b, weft_error *err)
{
    weft_cli_words *names = &b->request.run.inputs;
    WEFT_TRY(vet_names(names, err));
    WEFT_TRY(weft_store_open(b->request.run.db, WEFT_STORE_WRITE, &b->store, err));
    choose_revision(b);
    weft_machine_name(b->machine, sizeof b->machine);
    if (b->request.machine)
        snprintf(b->machine, sizeof b->machine, "%s", b->request.machine);

    weft_process_catch_signals();
    const char *temporary = getenv("TMPDIR");
    snprintf(b->folder, sizeof b->folder, "%s/weft-bench-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(b->folder))
        return weft_fail(err, WEFT_FAILED, "%s: cannot make the folder: %s", b->folder, strerror(errno));
    b->request.protocol.folder = b->folder;
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < names->count; i++)
        status = measure_name(b, names->items[i], err);
    weft_folder_remove(b->folder);
    if (weft_process_signal()) {
        weft_cli_signals_note(weft_process_signal());
        return weft_fail(err, WEFT_INTERRUPTED, "weft: interrupted; the finished benchmarks are stored");
    }
    if (status != WEFT_OK || b->request.format == WEFT_CLI_TABLE)
        return status;
    return weft_cli_rows_print(b->summaries, weft_cli_bench_columns, b->request.format, stdout, err);
}

int weft_cli_bench(int argc, char **argv)
{
    weft_error err;
    bench b = {.summaries = json_array()};
    weft_status status = weft_cli_bench_parse(argc, argv, &b.request, &err);
    if (status == WEFT_OK && !b.request.run.helped)
        status = b.request.list ? list_suite(b.request.format, &err) : measure_all(&b, &err);
    weft_store_close(b.store);
    json_decref(b.summaries);
    weft_cli_bench_release(&b.request);
    return status == WEFT_OK && b.failures ? WEFT_EXIT_FAILED : weft_cli_finish(status, &err);
}
