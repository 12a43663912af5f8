#include "bench/store/read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_build.h"
#include "base/suggest.h"
#include "bench/store/sql.h"

static int64_t sql_limit(size_t limit)
{
    return limit > INT64_MAX ? -1 : (int64_t)limit;
}

static weft_status refuse_unknown(weft_store *store, const char *name, weft_error *err)
{
    weft_suggestion suggestion = {.misspelt = name};
    bool is_empty = true, is_known = false;
    sqlite3_stmt *names = weft_sql(store, "SELECT DISTINCT benchmark FROM series", "");
    while (weft_sql_row(store, names)) {
        is_empty = false;
        is_known |= strcmp(name, weft_sql_text(names, 0)) == 0;
        weft_suggestion_offer(&suggestion, weft_sql_text(names, 0));
    }
    if (is_empty)
        return weft_sql_status(store, err);
    if (is_known)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: no series of \"%s\" has that machine and those settings",
                         store->path, name);
    return weft_fail(err, WEFT_BAD_INPUT, "%s: unknown benchmark \"%s\"%s", store->path, name,
                     suggestion.hint);
}

static bool repeats_a_name(const weft_selection *selection, size_t position)
{
    for (size_t i = 0; i < position; i++)
        if (strcmp(selection->names[i], selection->names[position]) == 0)
            return true;
    return false;
}

weft_status weft_store_series(weft_store *store, const weft_selection *selection, json_t **out,
                              weft_error *err)
{
    json_t *all = json_array();
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < (selection->name_count ? selection->name_count : 1); i++) {
        if (repeats_a_name(selection, i))
            continue;
        const char *name = selection->name_count ? selection->names[i] : NULL;
        json_t *rows = weft_sql_objects(
            store,
            weft_sql(
                store,
                "SELECT id, benchmark, settings, input_hash AS input, machine, device, unit,"
                " revision_count AS revisions, sample_count AS samples, failure_count AS failures FROM series"
                " WHERE benchmark = coalesce(?, benchmark) AND machine = coalesce(?, machine)"
                " AND instr(settings, coalesce(?, '')) ORDER BY benchmark, id",
                "ttt", name, selection->machine, selection->settings));
        if (json_array_extend(all, rows) != 0)
            weft_sql_note(store, SQLITE_NOMEM);
        status = weft_sql_status(store, err);
        if (status == WEFT_OK && name && json_array_size(rows) == 0)
            status = refuse_unknown(store, name, err);
        json_decref(rows);
    }
    if (status != WEFT_OK)
        json_decref(all);
    *out = status == WEFT_OK ? all : NULL;
    return status;
}

int64_t weft_series_id(const json_t *series)
{
    return json_integer_value(json_object_get(series, "id"));
}

static weft_series_point read_point(sqlite3_stmt *row)
{
    return (weft_series_point){
        .revision = sqlite3_column_int64(row, 0),
        .name = strdup(weft_sql_text(row, 1)),
        .commit = strdup(weft_sql_text(row, 2)),
        .dirty = sqlite3_column_int(row, 3),
        .accepted = sqlite3_column_int(row, 4),
        .ordered_at = sqlite3_column_double(row, 5),
        .measured_at = sqlite3_column_double(row, 6),
        .samples = (size_t)sqlite3_column_int64(row, 7),
        .failures = (size_t)sqlite3_column_int64(row, 8),
        .value = {weft_sql_real(row, 9), weft_sql_real(row, 10), weft_sql_real(row, 11)},
        .relative = weft_sql_real(row, 12),
    };
}

weft_status weft_store_points(weft_store *store, int64_t series, const char *metric, int64_t last,
                              size_t limit, weft_series_points *out, weft_error *err)
{
    sqlite3_stmt *rows = weft_sql(store,
                                  "SELECT v.id, name, commit_hash, dirty, a.series IS NOT NULL, "
                                  "p.ordered_at, measured_at, sample_count,"
                                  " failure_count, lower_quartile, median, upper_quartile, relative"
                                  " FROM points p CROSS JOIN revisions v ON v.id = p.revision"
                                  " LEFT JOIN accepted a ON a.series = p.series AND a.revision = p.revision"
                                  " WHERE p.series = ?1 AND metric = ?2 AND (p.ordered_at, p.revision) <="
                                  "  (coalesce((SELECT ordered_at FROM revisions WHERE id = ?3), 1e300), ?3)"
                                  " ORDER BY p.ordered_at DESC, p.revision DESC LIMIT ?4",
                                  "itii", series, metric, last, sql_limit(limit));
    *out = (weft_series_points){0};
    for (size_t capacity = 0; weft_sql_row(store, rows);) {
        if (out->count == capacity) {
            capacity = 2 * capacity + 8;
            weft_series_point *grown = realloc(out->items, capacity * sizeof *grown);
            if (!grown) {
                weft_sql_note(store, SQLITE_NOMEM);
                break;
            }
            out->items = grown;
        }
        const weft_series_point point = out->items[out->count++] = read_point(rows);
        if (!point.name || !point.commit)
            weft_sql_note(store, SQLITE_NOMEM);
    }
    for (size_t i = 0; i < out->count / 2; i++) {
        const weft_series_point newer = out->items[i];
        out->items[i] = out->items[out->count - 1 - i];
        out->items[out->count - 1 - i] = newer;
    }
    if (store->status != WEFT_OK)
        weft_series_points_release(out);
    return weft_sql_status(store, err);
}

void weft_series_points_release(weft_series_points *points)
{
    for (size_t i = 0; i < points->count; i++) {
        free(points->items[i].name);
        free(points->items[i].commit);
    }
    free(points->items);
    *points = (weft_series_points){0};
}

static bool follows_the_machine(const char *metric)
{
    return strcmp(metric, WEFT_METRIC_VALUE) == 0 || strcmp(metric, WEFT_METRIC_EXECUTE) == 0 ||
           strncmp(metric, WEFT_METRIC_KERNEL, strlen(WEFT_METRIC_KERNEL)) == 0;
}

weft_status weft_store_samples(weft_store *store, int64_t series, int64_t revision, const char *metric,
                               size_t limit, weft_samples *samples, weft_error *err)
{
    sqlite3_stmt *rows =
        weft_sql(store,
                 "SELECT m.value * iif(?3 = 'value', scale, 1), iif(?5 AND source = 'weft', (SELECT y.value "
                 "FROM measurements y"
                 "  WHERE y.result = r.id AND y.metric = 'yardstick' AND y.position = m.position), 0)"
                 " FROM results r CROSS JOIN measurements m ON m.result = r.id AND m.metric = ?3"
                 " WHERE series = ?1 AND revision = ?2 AND (NOT (SELECT dirty FROM revisions WHERE id = ?2)"
                 "  OR measured_at = (SELECT max(measured_at) FROM results WHERE series = ?1 AND revision = "
                 "?2)) LIMIT ?4",
                 "iitii", series, revision, metric, sql_limit(limit), (int64_t)follows_the_machine(metric));
    while (weft_sql_row(store, rows)) {
        const double value = sqlite3_column_double(rows, 0);
        const double yardstick = sqlite3_column_double(rows, 1);
        if (!weft_numbers_add(&samples->values, value) ||
            (yardstick > 0 && !weft_numbers_add(&samples->relative, value / yardstick)))
            weft_sql_note(store, SQLITE_NOMEM);
    }
    return weft_sql_status(store, err);
}

void weft_samples_release(weft_samples *samples)
{
    weft_numbers_release(&samples->values);
    weft_numbers_release(&samples->relative);
}

/* Hands over `value`, unless a statement has failed. */
static weft_status deliver(weft_store *store, json_t *value, json_t **out, weft_error *err)
{
    if (store->status != WEFT_OK)
        json_decref(value);
    *out = store->status == WEFT_OK ? value : NULL;
    return weft_sql_status(store, err);
}

weft_status weft_store_last_run(weft_store *store, int64_t series, int64_t revision, json_t **out,
                                weft_error *err)
{
    sqlite3_stmt *row = weft_sql(store,
                                 "SELECT id, failure, details FROM results WHERE series = ? AND revision = ?"
                                 " ORDER BY measured_at DESC, id DESC LIMIT 1",
                                 "ii", series, revision);
    json_t *run = NULL;
    while (weft_sql_row(store, row)) {
        run = weft_json_with(weft_sql_object(row), "details", weft_json_value_or_null(weft_sql_text(row, 2)));
        if (!run)
            weft_sql_note(store, SQLITE_NOMEM);
    }
    return deliver(store, run, out, err);
}

weft_status weft_store_run_metrics(weft_store *store, int64_t run, json_t **out, weft_error *err)
{
    json_t *metrics = json_object();
    sqlite3_stmt *rows = weft_sql(
        store, "SELECT metric, position, value FROM measurements WHERE result = ? ORDER BY metric, position",
        "i", run);
    while (weft_sql_row(store, rows))
        if (weft_metrics_put(metrics, weft_sql_text(rows, 0), (size_t)sqlite3_column_int64(rows, 1),
                             sqlite3_column_double(rows, 2), err) != WEFT_OK)
            weft_sql_note(store, SQLITE_NOMEM);
    return deliver(store, metrics, out, err);
}

weft_status weft_store_metric_names(weft_store *store, int64_t series, int64_t first, int64_t second,
                                    json_t **out, weft_error *err)
{
    json_t *names = json_object();
    sqlite3_stmt *rows = weft_sql(store,
                                  "SELECT metric FROM points INDEXED BY points_by_revision"
                                  " WHERE revision IN (?, ?) AND series = ?",
                                  "iii", first, second, series);
    while (weft_sql_row(store, rows))
        if (json_object_set_new(names, weft_sql_text(rows, 0), json_true()) != 0)
            weft_sql_note(store, SQLITE_NOMEM);
    return deliver(store, names, out, err);
}
