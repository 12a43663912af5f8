#include "bench/store/export.h"

#include "base/json_build.h"
#include "bench/store/read.h"
#include "bench/store/sql.h"

/* Turns a column that holds JSON text into the value. */
static json_t *unfold(json_t *row, const char *key)
{
    const char *text = weft_text_at(row, key);
    return text ? weft_json_with(row, key, weft_json_value_or_null(text)) : row;
}

static void write_section(weft_store *store, const char *name, const char *sql, FILE *to)
{
    fprintf(to, ",\n\"%s\": [", name);
    sqlite3_stmt *rows = weft_sql(store, sql, "");
    for (const char *separator = "\n"; weft_sql_row(store, rows); separator = ",\n") {
        json_t *row = unfold(unfold(weft_sql_object(rows), "parents"), "details");
        const json_t *run = json_object_get(row, "metrics"); /* the query gives the run's id in their place */
        json_t *metrics = NULL;
        weft_error sticks;
        if (run && weft_store_run_metrics(store, json_integer_value(run), &metrics, &sticks) == WEFT_OK)
            row = weft_json_with(row, "metrics", metrics);
        fputs(separator, to);
        if (json_dumpf(row, to, JSON_COMPACT) != 0 && !ferror(to))
            weft_sql_note(store, SQLITE_NOMEM);
        json_decref(row);
    }
    fputs("]", to);
}

weft_status weft_store_export(weft_store *store, FILE *to, weft_error *err)
{
    fprintf(to, "{\"%s\": %d", WEFT_EXPORT_KEY, WEFT_EXPORT_VERSION);
    write_section(store, "commits",
                  "SELECT hash, parents, committed_at FROM commits ORDER BY ordered_at, hash", to);
    write_section(store, "revisions",
                  "SELECT name, commit_hash, dirty FROM revisions WHERE commit_hash IS NOT NULL ORDER BY id",
                  to);
    write_section(
        store, "results",
        "SELECT benchmark, input_hash, settings, machine, device, r.unit, v.name AS revision, fingerprint,"
        " measured_at, source, failure, details, r.id AS metrics FROM results r"
        " CROSS JOIN series s ON s.id = r.series CROSS JOIN revisions v ON v.id = r.revision ORDER BY r.id",
        to);
    write_section(
        store, "accepted",
        "SELECT benchmark, input_hash, settings, machine, device, unit, v.name AS revision, note, accepted_at"
        " FROM accepted a JOIN series s ON s.id = a.series JOIN revisions v ON v.id = a.revision",
        to);
    write_section(store, "tunings", "SELECT * FROM tunings", to);
    fputs("}\n", to);
    return weft_sql_status(store, err);
}

weft_status weft_store_sample_rows(weft_store *store, json_t **rows, weft_error *err)
{
    *rows = weft_sql_objects(
        store,
        weft_sql(store,
                 "SELECT benchmark, v.name AS revision,"
                 " replace(strftime('%Y-%m-%dT%H:%M:%fZ', measured_at, 'unixepoch'), '.000', '') AS date,"
                 " value, r.unit, machine, device, settings FROM results r"
                 " CROSS JOIN series s ON s.id = r.series CROSS JOIN revisions v ON v.id = r.revision"
                 " LEFT JOIN measurements ON result = r.id AND metric = 'value' ORDER BY r.id, position",
                 ""));
    if (store->status != WEFT_OK) {
        json_decref(*rows);
        *rows = NULL;
    }
    return weft_sql_status(store, err);
}
