/* Statements on an open store. The first failure sticks and makes later calls do nothing, so a function runs
 * its statements and asks weft_sql_status once. */
#ifndef WEFT_BENCH_SQL_H
#define WEFT_BENCH_SQL_H

#include <sqlite3.h>

#include "bench/store/store.h"

struct weft_store {
    sqlite3 *db;
    char *path;
    weft_status status;
    weft_error error;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[64];
    size_t prepared_count;
};

/* `sql` is a literal, prepared once. `types` has a letter for each value: t text or NULL, i int64_t, d
 * double. Texts must outlive the stepping. */
sqlite3_stmt *weft_sql(weft_store *store, const char *sql, const char *types, ...);
/* Steps to the next row. Leaving before the last needs sqlite3_reset. */
bool weft_sql_row(weft_store *store, sqlite3_stmt *statement);
/* Runs a statement to its end, and gives the first column of its last row, or 0. */
int64_t weft_sql_run(weft_store *store, sqlite3_stmt *statement);
void weft_sql_script(weft_store *store, const char *script);
/* Commits, or rolls back after a failure. */
weft_status weft_sql_finish(weft_store *store, weft_error *err);

/* Empty for NULL. */
const char *weft_sql_text(sqlite3_stmt *statement, int column);
/* NaN for NULL. */
double weft_sql_real(sqlite3_stmt *statement, int column);
/* Bytes that are not text come as hexadecimal. */
json_t *weft_sql_json(sqlite3_stmt *statement, int column);
/* The current row, by column name. */
json_t *weft_sql_object(sqlite3_stmt *statement);
json_t *weft_sql_objects(weft_store *store, sqlite3_stmt *statement);

/* Notes one of SQLite's result codes. */
void weft_sql_note(weft_store *store, int code);
weft_status weft_sql_status(const weft_store *store, weft_error *err);

#endif
