/* The user's own SQL. */
#include "bench/store/sql.h"

/* sqlite3_stmt_readonly calls these statements harmless, though they can reach other files or unlock this
 * one. */
static int authorise(void *unused, int action, const char *name, const char *argument, const char *database,
                     const char *trigger)
{
    (void)unused, (void)argument, (void)database, (void)trigger;
    if (action == SQLITE_PRAGMA)
        return sqlite3_stricmp(name, "table_info") == 0 || sqlite3_stricmp(name, "table_list") == 0 ||
                       (sqlite3_stricmp(name, "user_version") == 0 && !argument)
                   ? SQLITE_OK
                   : SQLITE_DENY;
    return action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
                   action == SQLITE_SAVEPOINT
               ? SQLITE_DENY
               : SQLITE_OK;
}

static weft_status fail_query(weft_store *store, int code, weft_error *err)
{
    if (code == SQLITE_AUTH || code == SQLITE_READONLY)
        return weft_fail(err, WEFT_BAD_INPUT, "query: sql is read-only, and takes one SELECT");
    if (code != SQLITE_ERROR && code != SQLITE_MISMATCH && code != SQLITE_TOOBIG) {
        weft_sql_note(store, code);
        return weft_sql_status(store, err);
    }
    const int offset = sqlite3_error_offset(store->db);
    if (offset >= 0)
        return weft_fail(err, WEFT_BAD_INPUT, "query, column %d: %s", offset + 1, sqlite3_errmsg(store->db));
    return weft_fail(err, WEFT_BAD_INPUT, "query: %s", sqlite3_errmsg(store->db));
}

static weft_status prepare_query(weft_store *store, const char *query, sqlite3_stmt **statement,
                                 weft_error *err)
{
    const char *rest = NULL;
    int code = sqlite3_prepare_v2(store->db, query, -1, statement, &rest);
    if (code != SQLITE_OK)
        return fail_query(store, code, err);
    if (!*statement)
        return weft_fail(err, WEFT_BAD_INPUT, "query: expected a SELECT, got nothing");
    sqlite3_stmt *second = NULL;
    code = sqlite3_prepare_v2(store->db, rest, -1, &second, NULL);
    const bool is_alone = code == SQLITE_OK && !second;
    sqlite3_finalize(second);
    return is_alone && sqlite3_stmt_readonly(*statement) ? WEFT_OK : fail_query(store, SQLITE_READONLY, err);
}

/* A name that repeats gets its column's number, so that no value is lost from a row's object. */
static weft_status name_columns(sqlite3_stmt *statement, json_t *columns, weft_error *err)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        bool repeats = false;
        for (int before = 0; before < i; before++)
            repeats |= sqlite3_stricmp(name, sqlite3_column_name(statement, before)) == 0;
        if (json_array_append_new(columns,
                                  repeats ? json_sprintf("%s:%d", name, i + 1) : json_string(name)) != 0)
            return weft_fail(err, WEFT_BAD_INPUT, "query: the name of column %d is not UTF-8 text", i + 1);
    }
    return WEFT_OK;
}

static weft_status read_rows(weft_store *store, sqlite3_stmt *statement, const json_t *columns, json_t *rows,
                             weft_error *err)
{
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        json_t *row = json_object();
        if (json_array_append_new(rows, row) != 0)
            return weft_fail_memory(err);
        for (size_t i = 0; i < json_array_size(columns); i++)
            if (json_object_set_new(row, json_string_value(json_array_get(columns, i)),
                                    weft_sql_json(statement, (int)i)) != 0)
                return weft_fail_memory(err);
    }
    return code == SQLITE_DONE ? WEFT_OK : fail_query(store, code, err);
}

weft_status weft_store_query(weft_store *store, const char *query, json_t **columns, json_t **rows,
                             weft_error *err)
{
    /* Otherwise a misspelt "column" is read as a string. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_set_authorizer(store->db, authorise, NULL);
    *columns = json_array();
    *rows = json_array();
    sqlite3_stmt *statement = NULL;
    weft_status status = prepare_query(store, query, &statement, err);
    if (status == WEFT_OK)
        status = name_columns(statement, *columns, err);
    if (status == WEFT_OK)
        status = read_rows(store, statement, *columns, *rows, err);
    sqlite3_finalize(statement);
    sqlite3_set_authorizer(store->db, NULL, NULL);
    if (status != WEFT_OK) {
        json_decref(*columns);
        json_decref(*rows);
        *columns = *rows = NULL;
    }
    return status;
}
