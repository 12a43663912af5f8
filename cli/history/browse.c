/* list, show, changes and sql. */
#include <math.h>
#include <stdlib.h>

#include "bench/history/labels.h"
#include "bench/history/timeline.h"
#include "cli/history/history.h"

enum { REVISIONS_IN_A_TABLE = 40, REVISIONS_IN_A_FILE = 5000 };

static const char *chosen_metric(const weft_cli_history_call *call)
{
    return call->metric ? call->metric : WEFT_METRIC_VALUE;
}

static const char *point_status(const weft_series_point *point)
{
    if (point->samples == 0)
        return point->failures ? "failed" : "missing";
    return point->failures ? "partly failed" : point->accepted ? "accepted" : NULL;
}

static weft_status refuse_empty_history(const weft_cli_history_call *call, weft_error *err)
{
    if (json_array_size(call->series) > 0 || call->words.count == 0)
        return WEFT_OK;
    return weft_fail(err, WEFT_BAD_INPUT, "%s: unknown benchmark \"%s\"; this history has no results",
                     weft_store_path(call->store), call->words.items[0]);
}

static weft_status refuse_metric(const weft_cli_history_call *call, weft_error *err)
{
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s: no such series has the metric \"%s\"; `weft history sql 'SELECT DISTINCT metric "
                     "FROM metrics'` lists them",
                     weft_store_path(call->store), chosen_metric(call));
}

weft_status weft_cli_history_list(weft_cli_history_call *call, weft_error *err)
{
    WEFT_TRY(weft_cli_history_select(call, 0, err));
    for (size_t i = 0; i < json_array_size(call->series); i++) {
        json_t *series = json_array_get(call->series, i);
        weft_series_points last;
        WEFT_TRY(weft_store_points(call->store, weft_series_id(series), WEFT_METRIC_VALUE, 0, 1, &last, err));
        json_t *figures = last.count ? json_pack("{ss,so,ss?}", "revision", last.items->name, "median",
                                                 weft_number_or_null(last.items->value.median), "status",
                                                 point_status(last.items))
                                     : json_object();
        weft_series_points_release(&last);
        WEFT_TRY(weft_cli_history_add_row(call, series, figures, err));
    }
    if (json_array_size(call->rows) == 0)
        fprintf(stderr, "%s: no results\n", weft_store_path(call->store));
    static const char *const columns[] = {"benchmark", "~settings", "?input",   "?machine", "?device",
                                          "revisions", "samples",   "failures", "revision", "median",
                                          "unit",      "~status",   NULL};
    return weft_cli_rows_print(call->rows, columns, call->format, stdout, err);
}

static void print_heading(const json_t *series, const weft_series_points *points)
{
    weft_cli_text_print(weft_text_at(series, "benchmark"), stdout);
    static const char *const keys[] = {"settings", "input", "device", "machine"};
    for (size_t i = 0; i < WEFT_COUNT(keys); i++)
        if (*weft_text_at(series, keys[i])) {
            printf("\n  %s: ", keys[i]);
            weft_cli_text_print(weft_text_at(series, keys[i]), stdout);
        }
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < points->count; i++) {
        low = fmin(low, points->items[i].value.median);
        high = fmax(high, points->items[i].value.median);
    }
    static const char *const bars[] = {"\u2581", "\u2582", "\u2583", "\u2584",
                                       "\u2585", "\u2586", "\u2587", "\u2588"};
    fputs("\n  ", stdout);
    for (size_t i = 0; i < points->count; i++) {
        const weft_series_point *point = &points->items[i];
        const double height = (point->value.median - low) / (high - low);
        fputs(point->samples    ? bars[isfinite(height) ? lround(7 * height) : 3]
              : point->failures ? "x"
                                : " ",
              stdout);
    }
    if (high >= low)
        printf("  %.4g to %.4g,", low, high);
    printf(" %zu of %.0f revisions\n\n", points->count, weft_number_at(series, "revisions"));
}

static weft_status show_points(weft_cli_history_call *call, json_t *series, const weft_series_points *points,
                               weft_error *err)
{
    for (size_t i = 0; i < points->count; i++) {
        const weft_series_point *point = &points->items[i];
        json_t *figures = json_pack(
            "{ss,sb,ss,sI,sI,so,so,so,ss,ss?}", "revision", point->name, "dirty", point->dirty, "measured_at",
            weft_date_label(point->measured_at).text, "samples", (json_int_t)point->samples, "failures",
            (json_int_t)point->failures, "median", weft_number_or_null(point->value.median), "q1",
            weft_number_or_null(point->value.lower), "q3", weft_number_or_null(point->value.upper), "unit",
            weft_metric_unit(series, chosen_metric(call)), "status", point_status(point));
        WEFT_TRY(weft_cli_history_add_row(call, series, figures, err));
    }
    return WEFT_OK;
}

weft_status weft_cli_history_show(weft_cli_history_call *call, weft_error *err)
{
    static const char *const columns[] = {
        "-benchmark", "-settings", "-input", "-machine", "-device", "revision", "-dirty",  "measured_at",
        "samples",    "-failures", "median", "q1",       "q3",      "unit",     "~status", NULL};
    const bool is_table = call->format == WEFT_CLI_TABLE;
    size_t last = is_table ? REVISIONS_IN_A_TABLE : REVISIONS_IN_A_FILE;
    WEFT_TRY(weft_cli_count_parse("--last", call->last, 1, 1000000000, &last, err));
    WEFT_TRY(weft_cli_history_select(call, 0, err));
    WEFT_TRY(refuse_empty_history(call, err));
    size_t shown = 0;
    for (size_t i = 0; i < json_array_size(call->series); i++) {
        json_t *series = json_array_get(call->series, i);
        weft_series_points points;
        WEFT_TRY(weft_store_points(call->store, weft_series_id(series), chosen_metric(call), 0, last, &points,
                                   err));
        weft_status status = show_points(call, series, &points, err);
        if (status == WEFT_OK && is_table && points.count) {
            fputs(shown ? "\n" : "", stdout);
            print_heading(series, &points);
            status = weft_cli_rows_print(call->rows, columns, call->format, stdout, err);
            json_array_clear(call->rows);
        }
        if (!is_table && !call->last && points.count == REVISIONS_IN_A_FILE)
            fprintf(stderr, "These are a series' last %d revisions; --last N gives more.\n",
                    REVISIONS_IN_A_FILE);
        shown += points.count;
        weft_series_points_release(&points);
        WEFT_TRY(status);
    }
    if (shown == 0)
        return refuse_metric(call, err);
    return is_table ? WEFT_OK : weft_cli_rows_print(call->rows, columns, call->format, stdout, err);
}

static weft_status add_changes(weft_cli_history_call *call, json_t *series, const weft_timeline *timeline,
                               weft_error *err)
{
    for (size_t k = 0; k < timeline->change_count; k++) {
        const weft_change *change = &timeline->changes[k];
        const weft_series_point *point = &timeline->points.items[change->index];
        json_t *figures = json_pack(
            "{ss,sI,ss,so,so,ss,so,ss,sb}", "revision", point->name, "index", (json_int_t)change->index,
            "measured_at", weft_date_label(point->measured_at).text, "before",
            weft_number_or_null(change->before), "after", weft_number_or_null(change->after), "unit",
            timeline->unit, "percent", weft_number_or_null(100 * weft_change_share(change)), "verdict",
            weft_change_is_slowdown(timeline, change) ? "slower" : "faster", "accepted", point->accepted);
        WEFT_TRY(weft_cli_history_add_row(call, series, figures, err));
    }
    return WEFT_OK;
}

weft_status weft_cli_history_changes(weft_cli_history_call *call, weft_error *err)
{
    double threshold = WEFT_CHANGE_THRESHOLD;
    WEFT_TRY(weft_cli_history_threshold(call, &threshold, err));
    WEFT_TRY(weft_cli_history_select(call, 0, err));
    WEFT_TRY(refuse_empty_history(call, err));
    size_t searched = 0;
    for (size_t i = 0; i < json_array_size(call->series); i++) {
        json_t *series = json_array_get(call->series, i);
        weft_timeline timeline;
        WEFT_TRY(weft_timeline_read(call->store, series, chosen_metric(call), threshold, &timeline, err));
        const weft_status status = add_changes(call, series, &timeline, err);
        searched += timeline.points.count;
        weft_timeline_release(&timeline);
        WEFT_TRY(status);
    }
    if (searched == 0 && call->metric)
        return refuse_metric(call, err);
    if (json_array_size(call->rows) == 0 && call->format == WEFT_CLI_TABLE)
        printf("No change of level in %zu results.\n", searched);
    static const char *const columns[] = {WEFT_CLI_SERIES_COLUMNS,
                                          "revision",
                                          "-index",
                                          "measured_at",
                                          "before",
                                          "after",
                                          "unit",
                                          "percent",
                                          "verdict",
                                          "~accepted",
                                          NULL};
    return weft_cli_rows_print(call->rows, columns, call->format, stdout, err);
}

static weft_status print_answer(const json_t *names, const json_t *rows, weft_cli_format format,
                                weft_error *err)
{
    const size_t count = json_array_size(names);
    char **columns = calloc(count + 1, sizeof *columns);
    if (!columns)
        return weft_fail_memory(err);
    size_t named = 0;
    while (named < count &&
           asprintf(&columns[named], "=%s", json_string_value(json_array_get(names, named))) >= 0)
        named++;
    const weft_status status =
        named == count ? weft_cli_rows_print(rows, (const char *const *)columns, format, stdout, err)
                       : weft_fail_memory(err);
    while (named > 0)
        free(columns[--named]);
    free(columns);
    return status;
}

weft_status weft_cli_history_sql(weft_cli_history_call *call, weft_error *err)
{
    WEFT_TRY(weft_store_open(call->db, WEFT_STORE_READ, &call->store, err));
    json_t *names = NULL, *rows = NULL;
    WEFT_TRY(weft_store_query(call->store, call->words.items[0], &names, &rows, err));
    const weft_status status = print_answer(names, rows, call->format, err);
    json_decref(names);
    json_decref(rows);
    return status;
}
