#include "bench/store/sql.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/json_build.h"
#include "base/message.h"

void weft_sql_note(weft_store *store, int code)
{
    if (store->status != WEFT_OK || code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return;
    const char *cause = sqlite3_errcode(store->db) == code ? sqlite3_errmsg(store->db) : sqlite3_errstr(code);
    /* Our own statements are refused only by a file whose tables someone has changed. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        store->status =
            weft_fail(&store->error, WEFT_BAD_INPUT, "%s: the history is damaged (%s)", store->path, cause);
    else
        store->status = weft_fail(&store->error, code == SQLITE_NOMEM ? WEFT_NO_MEMORY : WEFT_FAILED,
                                  "%s: %s", store->path, cause);
    if (code == SQLITE_IOERR && sqlite3_system_errno(store->db))
        weft_error_append(&store->error, " (%s)", strerror(sqlite3_system_errno(store->db)));
}

weft_status weft_sql_status(const weft_store *store, weft_error *err)
{
    if (store->status != WEFT_OK)
        *err = store->error;
    return store->status;
}

static sqlite3_stmt *prepare(weft_store *store, const char *sql)
{
    for (size_t i = 0; i < store->prepared_count; i++)
        if (store->prepared[i].sql == sql) {
            sqlite3_reset(store->prepared[i].statement);
            return store->prepared[i].statement;
        }
    assert(store->prepared_count < WEFT_COUNT(store->prepared));
    sqlite3_stmt *statement = NULL;
    weft_sql_note(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL));
    if (statement) {
        store->prepared[store->prepared_count].sql = sql;
        store->prepared[store->prepared_count++].statement = statement;
    }
    return statement;
}

sqlite3_stmt *weft_sql(weft_store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = store->status == WEFT_OK ? prepare(store, sql) : NULL;
    if (!statement)
        return NULL;
    va_list values;
    va_start(values, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 't')
            weft_sql_note(
                store, sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC));
        else if (types[i] == 'i')
            weft_sql_note(store, sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t)));
        else
            weft_sql_note(store, sqlite3_bind_double(statement, i + 1, va_arg(values, double)));
    }
    va_end(values);
    return statement;
}

bool weft_sql_row(weft_store *store, sqlite3_stmt *statement)
{
    const int code = store->status == WEFT_OK ? sqlite3_step(statement) : SQLITE_DONE;
    if (code == SQLITE_ROW)
        return true;
    weft_sql_note(store, code);
    sqlite3_reset(statement);
    return false;
}

int64_t weft_sql_run(weft_store *store, sqlite3_stmt *statement)
{
    int64_t value = 0;
    while (weft_sql_row(store, statement))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

void weft_sql_script(weft_store *store, const char *script)
{
    if (store->status == WEFT_OK)
        weft_sql_note(store, sqlite3_exec(store->db, script, NULL, NULL, NULL));
}

weft_status weft_sql_finish(weft_store *store, weft_error *err)
{
    weft_sql_script(store, "COMMIT");
    if (store->status != WEFT_OK)
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return weft_sql_status(store, err);
}

const char *weft_sql_text(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}

double weft_sql_real(sqlite3_stmt *statement, int column)
{
    return sqlite3_column_type(statement, column) == SQLITE_NULL ? NAN
                                                                 : sqlite3_column_double(statement, column);
}

static json_t *hexadecimal(sqlite3_stmt *statement, int column)
{
    const unsigned char *bytes = sqlite3_column_blob(statement, column);
    sqlite3_str *digits = sqlite3_str_new(NULL);
    for (int i = 0; i < sqlite3_column_bytes(statement, column); i++)
        sqlite3_str_appendf(digits, "%02x", bytes[i]);
    char *text = sqlite3_str_finish(digits);
    json_t *value = json_string(text ? text : "");
    sqlite3_free(text);
    return value;
}

json_t *weft_sql_json(sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        if (isfinite(sqlite3_column_double(statement, column)))
            return json_real(sqlite3_column_double(statement, column));
        return json_string(weft_sql_text(statement, column));
    case SQLITE_TEXT: {
        const char *bytes = weft_sql_text(statement, column);
        json_t *text = weft_json_text_or_null(bytes, strlen(bytes));
        return json_is_null(text) ? hexadecimal(statement, column) : text;
    }
    case SQLITE_BLOB:
        return hexadecimal(statement, column);
    default:
        return json_null();
    }
}

json_t *weft_sql_object(sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        if (json_object_set_new(row, sqlite3_column_name(statement, i), weft_sql_json(statement, i)) != 0) {
            json_decref(row);
            return NULL;
        }
    return row;
}

json_t *weft_sql_objects(weft_store *store, sqlite3_stmt *statement)
{
    json_t *rows = json_array();
    while (weft_sql_row(store, statement))
        if (json_array_append_new(rows, weft_sql_object(statement)) != 0)
            weft_sql_note(store, SQLITE_NOMEM);
    return rows;
}
