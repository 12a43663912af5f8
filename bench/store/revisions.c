#include "bench/store/revisions.h"

#include <math.h>
#include <string.h>

#include "bench/store/sql.h"
#include "bench/system/git.h"

static int64_t find_commit(weft_store *store, const char *commit, bool dirty)
{
    return weft_sql_run(store,
                        weft_sql(store, "SELECT max(id) FROM revisions WHERE commit_hash = ? AND dirty = ?",
                                 "ti", commit, (int64_t)dirty));
}

static weft_status find_by_start(weft_store *store, const char *name, int64_t *id, weft_error *err)
{
    const size_t digits = strspn(name, "0123456789abcdef");
    const bool dirty = strcmp(name + digits, WEFT_DIRTY_SUFFIX) == 0;
    if (digits < 4 || (name[digits] && !dirty))
        return WEFT_OK;
    sqlite3_stmt *rows =
        weft_sql(store,
                 "SELECT id FROM revisions WHERE name > substr(?1, 1, ?2) AND name < substr(?1, 1, ?2) || 'g'"
                 " AND length(name) >= 12 AND dirty = ?3 LIMIT 2",
                 "tii", name, (int64_t)digits, (int64_t)dirty);
    int matches = 0;
    for (; weft_sql_row(store, rows); matches++)
        *id = sqlite3_column_int64(rows, 0);
    if (matches > 1)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: several revisions start with \"%s\"; give more digits",
                         store->path, name);
    return WEFT_OK;
}

weft_status weft_store_find_revision(weft_store *store, const char *name, int64_t *id, weft_error *err)
{
    *id = weft_sql_run(store, weft_sql(store, "SELECT id FROM revisions WHERE name = ?", "t", name));
    weft_revision known;
    if (!*id && weft_git_resolve(name, &known))
        *id = find_commit(store, known.commit, false);
    if (!*id)
        WEFT_TRY(find_by_start(store, name, id, err));
    return weft_sql_status(store, err);
}

bool weft_store_has_results(weft_store *store, int64_t series, int64_t revision)
{
    return weft_sql_run(store,
                        weft_sql(store, "SELECT 1 FROM results WHERE series = ? AND revision = ? LIMIT 1",
                                 "ii", series, revision));
}

static bool was_measured(weft_store *store, const json_t *series, int64_t revision)
{
    for (size_t i = 0; revision && i < json_array_size(series); i++)
        if (weft_store_has_results(store, weft_series_id(json_array_get(series, i)), revision))
            return true;
    return false;
}

static int64_t find_newest(weft_store *store, const json_t *series)
{
    int64_t newest = 0;
    double newest_at = -INFINITY;
    for (size_t i = 0; i < json_array_size(series); i++) {
        sqlite3_stmt *last =
            weft_sql(store,
                     "SELECT revision, ordered_at FROM points WHERE series = ? AND metric = 'value'"
                     " ORDER BY ordered_at DESC, revision DESC LIMIT 1",
                     "i", weft_series_id(json_array_get(series, i)));
        while (weft_sql_row(store, last)) {
            const int64_t id = sqlite3_column_int64(last, 0);
            const double at = sqlite3_column_double(last, 1);
            if (at > newest_at || (at == newest_at && id > newest)) {
                newest = id;
                newest_at = at;
            }
        }
    }
    return newest;
}

weft_status weft_store_current_revision(weft_store *store, const json_t *series, int64_t *id, weft_error *err)
{
    weft_revision head;
    *id = 0;
    if (weft_git_checkout(&head)) {
        *id = find_commit(store, head.commit, head.dirty);
        if (!was_measured(store, series, *id))
            *id = find_commit(store, head.commit, !head.dirty);
    }
    if (!was_measured(store, series, *id))
        *id = find_newest(store, series);
    return weft_sql_status(store, err);
}

weft_status weft_store_lineage(weft_store *store, int64_t revision, weft_lineage *out, weft_error *err)
{
    *out = (weft_lineage){.commits = json_object(), .horizon = INFINITY};
    sqlite3_stmt *rows =
        weft_sql(store,
                 "WITH RECURSIVE line (hash, parents, ordered_at) AS ("
                 " SELECT hash, parents, ordered_at FROM commits WHERE hash = (SELECT commit_hash FROM "
                 "revisions WHERE id = ?)"
                 " UNION SELECT c.hash, c.parents, c.ordered_at FROM line, json_each(line.parents) p"
                 "  CROSS JOIN commits c ON c.hash = p.value ORDER BY 3 DESC LIMIT 5000) SELECT hash, "
                 "ordered_at FROM line",
                 "i", revision);
    while (weft_sql_row(store, rows)) {
        if (json_object_set_new(out->commits, weft_sql_text(rows, 0), json_true()) != 0)
            weft_sql_note(store, SQLITE_NOMEM);
        out->horizon = fmin(out->horizon, sqlite3_column_double(rows, 1));
    }
    if (store->status != WEFT_OK)
        weft_lineage_release(out);
    return weft_sql_status(store, err);
}

void weft_lineage_release(weft_lineage *lineage)
{
    json_decref(lineage->commits);
    lineage->commits = NULL;
}

bool weft_lineage_holds(const weft_lineage *lineage, const weft_series_point *point)
{
    return !*point->commit || point->ordered_at <= lineage->horizon ||
           json_object_get(lineage->commits, point->commit);
}
