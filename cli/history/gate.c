/* compare, check and accept. */
#include <stdlib.h>
#include <string.h>

#include "bench/history/compare.h"
#include "cli/cli.h"
#include "cli/history/history.h"

static weft_status find_measured(weft_cli_history_call *call, const char *name, int64_t *id, weft_error *err)
{
    WEFT_TRY(weft_store_find_revision(call->store, name, id, err));
    return *id ? WEFT_OK
               : weft_fail(err, WEFT_BAD_INPUT, "%s: no results at the revision \"%s\"",
                           weft_store_path(call->store), name);
}

static weft_status find_candidate(weft_cli_history_call *call, int64_t *id, weft_error *err)
{
    return call->revision ? find_measured(call, call->revision, id, err)
                          : weft_store_current_revision(call->store, call->series, id, err);
}

static weft_status read_policy(const weft_cli_history_call *call, weft_revision_comparison *comparison,
                               weft_error *err)
{
    comparison->threshold = WEFT_DEFAULT_THRESHOLD;
    comparison->alpha = WEFT_DEFAULT_ALPHA;
    WEFT_TRY(weft_cli_history_threshold(call, &comparison->threshold, err));
    return weft_cli_number_parse("--alpha", call->alpha, 0, 1, &comparison->alpha, err);
}

static weft_status print_comparison(weft_cli_history_call *call, const weft_revision_comparison *comparison,
                                    weft_error *err)
{
    static const char *const columns[] = {WEFT_CLI_SERIES_COLUMNS,
                                          "~baseline",
                                          "revision",
                                          "?metric",
                                          "before",
                                          "after",
                                          "unit",
                                          "ratio",
                                          "~p",
                                          "-method",
                                          "verdict",
                                          "~kernels",
                                          "~failure",
                                          NULL};
    json_decref(call->rows);
    call->rows = NULL;
    WEFT_TRY(weft_compare(call->store, call->series, comparison, &call->rows, err));
    return weft_cli_rows_print(call->rows, columns, call->format, stdout, err);
}

weft_status weft_cli_history_compare(weft_cli_history_call *call, weft_error *err)
{
    weft_revision_comparison comparison = {0};
    WEFT_TRY(read_policy(call, &comparison, err));
    WEFT_TRY(weft_cli_history_select(call, 2, err));
    WEFT_TRY(find_measured(call, call->words.items[0], &comparison.baseline, err));
    WEFT_TRY(find_measured(call, call->words.items[1], &comparison.candidate, err));
    return print_comparison(call, &comparison, err);
}

/* With `key`, only rows in which that is a number. */
static size_t count_verdicts(const json_t *rows, weft_timing_verdict verdict, const char *key)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        count += strcmp(weft_text_at(row, "verdict"), weft_timing_verdict_name(verdict)) == 0 &&
                 (!key || json_is_number(json_object_get(row, key)));
    }
    return count;
}

/* The last word goes where it does not spoil JSON or CSV. */
static void conclude(weft_cli_history_call *call)
{
    FILE *to = call->format == WEFT_CLI_TABLE ? stdout : stderr;
    const size_t total = json_array_size(call->rows);
    const size_t slower = count_verdicts(call->rows, WEFT_SLOWER, NULL);
    const size_t broken = count_verdicts(call->rows, WEFT_BROKEN, "before");
    const size_t unsure = count_verdicts(call->rows, WEFT_INCONCLUSIVE, NULL);
    size_t compared = 0;
    for (size_t i = 0; i < total; i++)
        compared += json_is_number(json_object_get(json_array_get(call->rows, i), "before"));

    if (compared == 0)
        fprintf(to, "There is no baseline%s%s%s, so nothing was compared.\n", call->baseline ? " at \"" : "",
                call->baseline ? call->baseline : "", call->baseline ? "\"" : "");
    else if (compared < total)
        fprintf(to, "There is no baseline for %zu of %zu series.\n", total - compared, total);
    if (unsure)
        fprintf(to, "%zu of %zu series moved, but within the noise; more samples would tell.\n", unsure,
                total);
    if (broken)
        fprintf(to, "%zu of %zu series failed, and did not before.\n", broken, total);
    if (slower)
        fprintf(to, "%zu of %zu series got slower. If that is intended: weft history accept NAME\n", slower,
                total);
    else if (compared)
        fputs("No slowdown.\n", to);

    if (slower) {
        call->exit_status = WEFT_EXIT_DIFFERENT;
    } else if (broken) {
        call->exit_status = WEFT_EXIT_FAILED;
    } else if (call->require_baseline && (compared == 0 || compared < total)) {
        fprintf(stderr, "%s: no baseline, and --require-baseline was given\n", weft_store_path(call->store));
        call->exit_status = WEFT_EXIT_BAD_INPUT;
    }
}

weft_status weft_cli_history_check(weft_cli_history_call *call, weft_error *err)
{
    weft_revision_comparison comparison = {.is_gate = true};
    WEFT_TRY(read_policy(call, &comparison, err));
    WEFT_TRY(weft_cli_history_select(call, 0, err));
    WEFT_TRY(find_candidate(call, &comparison.candidate, err));
    if (call->baseline) {
        WEFT_TRY(weft_store_find_revision(call->store, call->baseline, &comparison.baseline, err));
        if (!comparison.baseline)
            comparison.baseline = WEFT_UNMEASURED_BASELINE;
    }
    WEFT_TRY(print_comparison(call, &comparison, err));
    conclude(call);
    return WEFT_OK;
}

/* Fills `ids` with the series that have a time at the revision, and adds a row for each. */
static weft_status list_acceptable(weft_cli_history_call *call, int64_t revision, int64_t *ids,
                                   weft_error *err)
{
    for (size_t i = 0; i < json_array_size(call->series); i++) {
        json_t *series = json_array_get(call->series, i);
        weft_series_points last;
        WEFT_TRY(weft_store_points(call->store, weft_series_id(series), WEFT_METRIC_VALUE, revision, 1, &last,
                                   err));
        weft_status status = WEFT_OK;
        if (last.count && last.items->revision == revision && last.items->samples) {
            ids[json_array_size(call->rows)] = weft_series_id(series);
            status = weft_cli_history_add_row(call, series,
                                              json_pack("{ss,so}", "revision", last.items->name, "accepted",
                                                        weft_number_or_null(last.items->value.median)),
                                              err);
        }
        weft_series_points_release(&last);
        WEFT_TRY(status);
    }
    if (json_array_size(call->rows) == 0)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: no time to accept at this revision",
                         weft_store_path(call->store));
    return WEFT_OK;
}

static weft_status accept_series(weft_cli_history_call *call, int64_t revision, int64_t *ids, weft_error *err)
{
    WEFT_TRY(list_acceptable(call, revision, ids, err));
    weft_store_close(call->store);
    call->store = NULL;
    WEFT_TRY(weft_store_open(call->db, WEFT_STORE_WRITE, &call->store, err));
    return weft_store_accept(call->store, ids, json_array_size(call->rows), revision,
                             call->note ? call->note : "", err);
}

weft_status weft_cli_history_accept(weft_cli_history_call *call, weft_error *err)
{
    WEFT_TRY(weft_cli_history_select(call, 0, err));
    int64_t revision = 0;
    WEFT_TRY(find_candidate(call, &revision, err));
    int64_t *ids = calloc(json_array_size(call->series) + 1, sizeof *ids);
    const weft_status status = ids ? accept_series(call, revision, ids, err) : weft_fail_memory(err);
    free(ids);
    WEFT_TRY(status);
    static const char *const columns[] = {WEFT_CLI_SERIES_COLUMNS, "revision", "accepted", "unit", NULL};
    return weft_cli_rows_print(call->rows, columns, call->format, stdout, err);
}
