/* Writes a batch. Adding the same results again, by any route, changes nothing. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/json_build.h"
#include "bench/store/sql.h"
#include "bench/store/summarise.h"
#include "bench/store/units.h"

typedef struct {
    int64_t series, revision;
} point_key;

/* Git's corrected commit date: an order that agrees with ancestry whatever the clocks said, and that still
 * places the commits of a shallow clone. */
static void add_commit(weft_store *store, const json_t *commit)
{
    char *parents = json_dumps(json_object_get(commit, "parents"), JSON_COMPACT);
    if (!parents)
        weft_sql_note(store, SQLITE_NOMEM);
    weft_sql_run(
        store,
        weft_sql(store,
                 "INSERT INTO commits SELECT ?1, ?2, ?3, max(?3, coalesce(max(c.ordered_at) + 1, ?3))"
                 " FROM json_each(?2) p JOIN commits c ON c.hash = p.value WHERE true"
                 " ON CONFLICT DO UPDATE SET ordered_at = max(ordered_at, excluded.ordered_at),"
                 "  parents = iif(parents = '[]', excluded.parents, parents)"
                 " WHERE excluded.ordered_at > ordered_at OR parents = '[]'",
                 "ttd", weft_text_at(commit, "hash"), parents, weft_number_at(commit, "committed_at")));
    free(parents);
}

static int64_t find_revision(weft_store *store, const char *name)
{
    return weft_sql_run(store, weft_sql(store, "SELECT id FROM revisions WHERE name = ?", "t", name));
}

static int64_t add_revision(weft_store *store, const char *name, const json_t *known, double date)
{
    const int64_t dirty = json_is_true(json_object_get(known, "dirty"));
    weft_sql_run(
        store,
        weft_sql(store,
                 "INSERT INTO revisions (name, commit_hash, dirty, ordered_at) VALUES (?1, ?2, ?3,"
                 " coalesce((SELECT ordered_at + 0.5 * ?3 FROM commits WHERE hash = ?2), ?4))"
                 " ON CONFLICT DO UPDATE SET commit_hash = ?2, dirty = ?3, ordered_at = excluded.ordered_at"
                 " WHERE commit_hash IS NULL AND (?2 IS NOT NULL OR ?4 < ordered_at)",
                 "ttid", name, weft_text_at(known, "commit"), dirty, date));
    return find_revision(store, name);
}

/* With `any_unit`, for a missing result that names no unit, any series of the benchmark will do. */
static int64_t find_series(weft_store *store, const weft_series_key *key, const char *quantity, bool any_unit,
                           double *scale)
{
    sqlite3_stmt *found =
        weft_sql(store,
                 "SELECT id, unit FROM series WHERE benchmark = ? AND input_hash = ? AND settings = ?"
                 " AND machine = ? AND device = ? AND (quantity = ? OR ?) ORDER BY quantity LIMIT 1",
                 "tttttti", key->benchmark, key->input_hash, key->settings, key->machine, key->device,
                 quantity, (int64_t)any_unit);
    int64_t id = 0;
    *scale = 1;
    while (weft_sql_row(store, found)) {
        id = sqlite3_column_int64(found, 0);
        if (weft_unit_seconds(key->unit) > 0)
            *scale = weft_unit_seconds(key->unit) / weft_unit_seconds(weft_sql_text(found, 1));
    }
    return id;
}

static int64_t add_series(weft_store *store, const weft_series_key *key, bool any_unit, double *scale)
{
    const char *quantity = weft_unit_seconds(key->unit) > 0 ? "s" : key->unit;
    const int64_t id = find_series(store, key, quantity, any_unit, scale);
    if (id)
        return id;
    weft_sql_run(
        store,
        weft_sql(store,
                 "INSERT INTO series (benchmark, input_hash, settings, machine, device, quantity, unit)"
                 " VALUES (?, ?, ?, ?, ?, ?, ?)",
                 "ttttttt", key->benchmark, key->input_hash, key->settings, key->machine, key->device,
                 quantity, key->unit));
    return sqlite3_last_insert_rowid(store->db);
}

static void make_fingerprint(const weft_batch_entry *result, const json_t *values, size_t copies,
                             char out[17])
{
    /* hyperfine records no date, and that of its file changes with each copy. */
    const double date = strcmp(result->source, "hyperfine") == 0 ? 0 : result->measured_at;
    uint64_t hash = XXH64(&date, sizeof date, copies);
    hash = XXH64(result->key.unit, strlen(result->key.unit), hash);
    if (result->failure)
        hash = XXH64(result->failure, strlen(result->failure) + 1, hash);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const double value = json_number_value(json_array_get(values, i));
        hash = XXH64(&value, sizeof value, hash);
    }
    snprintf(out, 17, "%016" PRIx64, hash);
}

/* A table that has grown since it was last imported repeats its old rows. Returns the values that are new,
 * and counts the others. */
static json_t *drop_known_rows(weft_store *store, const weft_batch_entry *result, point_key point,
                               size_t *dropped)
{
    json_t *values = json_object_get(result->metrics, WEFT_METRIC_VALUE);
    json_t *stored = json_object(); /* a value's bits -> how often it is stored */
    json_t *fresh = json_array();
    char bits[32];
    sqlite3_stmt *rows =
        weft_sql(store,
                 "SELECT value, count(*) FROM results r JOIN measurements ON result = r.id"
                 " WHERE series = ?1 AND revision = ?2 AND fingerprint > ?3 AND fingerprint < ?3 || '~'"
                 " AND unit = ?4 AND metric = 'value' GROUP BY value",
                 "iitt", point.series, point.revision, result->fingerprint, result->key.unit);
    int failed = !stored || !fresh;
    while (weft_sql_row(store, rows)) {
        snprintf(bits, sizeof bits, "%a", sqlite3_column_double(rows, 0) + 0.0);
        failed |= json_object_set_new(stored, bits, weft_sql_json(rows, 1));
    }
    for (size_t i = 0; i < json_array_size(values); i++) {
        json_t *left = NULL;
        if (json_object_size(stored)) {
            snprintf(bits, sizeof bits, "%a", json_number_value(json_array_get(values, i)) + 0.0);
            left = json_object_get(stored, bits);
        }
        if (json_integer_value(left) > 0)
            json_integer_set(left, json_integer_value(left) - 1);
        else
            failed |= json_array_append(fresh, json_array_get(values, i));
    }
    *dropped = json_array_size(values) - json_array_size(fresh);
    if (failed)
        weft_sql_note(store, SQLITE_NOMEM);
    json_decref(stored);
    return fresh;
}

static size_t add_measurements(weft_store *store, int64_t result, const char *metric, const json_t *values)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(values); i++) {
        if (!json_is_number(json_array_get(values, i)))
            continue;
        weft_sql_run(store, weft_sql(store, "INSERT INTO measurements VALUES (?, ?, ?, ?)", "itid", result,
                                     metric, (int64_t)i, json_number_value(json_array_get(values, i))));
        count++;
    }
    return count;
}

/* False if it was there already. */
static bool insert_result(weft_store *store, const weft_batch_entry *result, point_key point, double scale,
                          const json_t *values, weft_added *added)
{
    char *details = result->details ? weft_json_compact(result->details) : NULL;
    if (result->details && !details)
        weft_sql_note(store, SQLITE_NOMEM);
    weft_sql_run(
        store,
        weft_sql(store, "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                 "iitdttdtt", point.series, point.revision, result->fingerprint, result->measured_at,
                 result->source, result->key.unit, scale, result->failure, details));
    free(details);
    if (sqlite3_changes(store->db) == 0)
        return false;

    const int64_t id = sqlite3_last_insert_rowid(store->db);
    const size_t samples = add_measurements(store, id, WEFT_METRIC_VALUE, values);
    const char *metric = NULL;
    json_t *list = NULL;
    json_object_foreach (result->metrics, metric, list)
        if (strcmp(metric, WEFT_METRIC_VALUE) != 0)
            add_measurements(store, id, metric, list);
    weft_sql_run(
        store, weft_sql(store,
                        "UPDATE series SET sample_count = sample_count + ?, failure_count = failure_count + ?"
                        " WHERE id = ?",
                        "iii", (int64_t)samples, (int64_t)(result->failure != NULL), point.series));
    added->results++;
    added->samples += samples;
    added->failures += result->failure != NULL;
    added->missing += !result->failure && samples == 0;
    return true;
}

static bool is_under_any_revision(weft_store *store, int64_t series, const char *fingerprint)
{
    return weft_sql_run(store, weft_sql(store, "SELECT 1 FROM results WHERE series = ? AND fingerprint = ?",
                                        "it", series, fingerprint));
}

/* False if it was there already. */
static bool add_result(weft_store *store, const weft_batch *batch, weft_batch_entry result, point_key *point,
                       weft_added *added)
{
    json_t *values = json_incref(json_object_get(result.metrics, WEFT_METRIC_VALUE));
    double scale = 1;
    point->series = add_series(store, &result.key, !values && !*result.key.unit, &scale);
    point->revision = add_revision(store, result.revision, json_object_get(batch->revisions, result.revision),
                                   result.measured_at);

    char fingerprint[64];
    bool is_new = true;
    if (!result.fingerprint) {
        /* The date comes first, so that the index finds the rows of one date. */
        const int prefix =
            snprintf(fingerprint, 40, "%.3f:", strcmp(result.source, "csv") == 0 ? result.measured_at : 0);
        result.fingerprint = fingerprint;
        size_t dropped = 0;
        if (values && strcmp(result.source, "csv") == 0) {
            json_decref(values);
            values = drop_known_rows(store, &result, *point, &dropped);
            is_new = json_array_size(values) > 0;
        }
        make_fingerprint(&result, values, dropped, fingerprint + prefix);
    }
    if (batch->revision_is_guessed && strcmp(result.source, "csv") != 0)
        is_new = !is_under_any_revision(store, point->series, result.fingerprint);
    is_new = is_new && insert_result(store, &result, *point, scale, values, added);
    json_decref(values);
    return is_new;
}

static int order_points(const void *left, const void *right)
{
    const point_key *a = left, *b = right;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    return (a->revision > b->revision) - (a->revision < b->revision);
}

static void add_results(weft_store *store, const weft_batch *batch, weft_added *added)
{
    point_key *touched = malloc((batch->count + 1) * sizeof *touched);
    if (!touched) {
        weft_sql_note(store, SQLITE_NOMEM);
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < batch->count && store->status == WEFT_OK; i++)
        count += add_result(store, batch, batch->results[i], &touched[count], added);
    added->known = batch->count - count;

    qsort(touched, count, sizeof *touched, order_points);
    for (size_t i = 0; i < count && store->status == WEFT_OK; i++)
        if (i == 0 || order_points(&touched[i - 1], &touched[i]) != 0)
            weft_store_summarise(store, touched[i].series, touched[i].revision);
    free(touched);
}

static void add_acceptance(weft_store *store, const json_t *row)
{
    const weft_series_key key = {weft_text_at(row, "benchmark"), weft_text_at(row, "input_hash"),
                                 weft_text_at(row, "settings"),  weft_text_at(row, "machine"),
                                 weft_text_at(row, "device"),    weft_text_at(row, "unit")};
    double scale = 1;
    const int64_t series = add_series(store, &key, false, &scale);
    weft_sql_run(
        store,
        weft_sql(
            store,
            "INSERT INTO accepted SELECT ?, id, ?, ? FROM revisions WHERE name = ? ON CONFLICT DO NOTHING",
            "itdt", series, weft_text_at(row, "note"), weft_number_at(row, "accepted_at"),
            weft_text_at(row, "revision")));
}

static void add_tuning(weft_store *store, const json_t *row)
{
    weft_sql_run(store, weft_sql(store,
                                 "INSERT INTO tunings VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
                                 " SET tuning = ?4, seconds = ?5, tuned_at = ?6 WHERE ?6 > tuned_at",
                                 "ttttdd", weft_text_at(row, "kernel_hash"), weft_text_at(row, "plan_hash"),
                                 weft_text_at(row, "device"), weft_text_at(row, "tuning"),
                                 weft_number_at(row, "seconds"), weft_number_at(row, "tuned_at")));
}

weft_status weft_store_add(weft_store *store, const weft_batch *batch, weft_added *added, weft_error *err)
{
    *added = (weft_added){0};
    weft_sql_script(store, "BEGIN IMMEDIATE");
    for (size_t i = 0; i < json_array_size(batch->commits); i++)
        add_commit(store, json_array_get(batch->commits, i));
    add_results(store, batch, added);
    for (size_t i = 0; i < json_array_size(batch->accepted); i++)
        add_acceptance(store, json_array_get(batch->accepted, i));
    for (size_t i = 0; i < json_array_size(batch->tunings); i++)
        add_tuning(store, json_array_get(batch->tunings, i));
    return weft_sql_finish(store, err);
}

weft_status weft_store_accept(weft_store *store, const int64_t *series, size_t count, int64_t revision,
                              const char *note, weft_error *err)
{
    weft_sql_script(store, "BEGIN IMMEDIATE");
    for (size_t i = 0; i < count; i++)
        weft_sql_run(store, weft_sql(store, "REPLACE INTO accepted VALUES (?, ?, ?, unixepoch())", "iit",
                                     series[i], revision, note));
    return weft_sql_finish(store, err);
}
