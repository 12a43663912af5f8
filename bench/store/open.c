/* Finds, vets, creates and migrates the history file. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "bench/store/sql.h"

extern const char weft_schema_history_001_history_sql[];

/* Migration N takes format N - 1 to format N. */
static const char *const migrations[] = {weft_schema_history_001_history_sql};

enum {
    FORMAT = WEFT_COUNT(migrations),
    APPLICATION_ID = 0x77656674, /* "weft" */
    BUSY_MILLISECONDS = 120000,
    READER_CHECKS_BYTES = 8 << 20, /* checking more would take longer than any query */
};

static weft_status choose_path(const char *given, char **path, weft_error *err)
{
    if (given && !*given)
        return weft_fail(err, WEFT_BAD_INPUT, "--db: expected a file name, got nothing");
    const char *named = given ? given : getenv("WEFT_DB");
    const char *data = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    int length = 0;
    if (named && *named) {
        /* SQLite gives these names other meanings. */
        const bool is_special = named[0] == ':' || strncmp(named, "file:", 5) == 0;
        length = asprintf(path, "%s%s", is_special ? "./" : "", named);
    } else if (data && data[0] == '/') {
        length = asprintf(path, "%s/weft/history.db", data);
    } else if (home && *home) {
        length = asprintf(path, "%s/.local/share/weft/history.db", home);
    } else {
        return weft_fail(err, WEFT_BAD_INPUT, "no place for the history: give --db, or set WEFT_DB or HOME");
    }
    if (length < 0) {
        *path = NULL;
        return weft_fail_memory(err);
    }
    return WEFT_OK;
}

static weft_status make_parent_folder(char *path, weft_error *err)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return WEFT_OK;
    *slash = '\0';
    const weft_status status = weft_folder_make(path, NULL, err);
    *slash = '/';
    return status;
}

static weft_status vet_identity(const char *path, int64_t application, int64_t format, weft_error *err)
{
    if (application != APPLICATION_ID || format < 1)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: not a weft history; give --db another file", path);
    if (format > FORMAT)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: a newer weft wrote this history (format %lld; this one reads up to %d)", path,
                         (long long)format, FORMAT);
    return WEFT_OK;
}

static int64_t big_endian(const unsigned char *bytes)
{
    return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* Without SQLite, which would replay the journal of a file that is not ours. */
static weft_status vet_header(const char *path, weft_error *err)
{
    unsigned char header[100] = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: cannot open: %s", path, strerror(errno));
    const bool is_sqlite =
        fread(header, sizeof header, 1, file) == 1 && memcmp(header, "SQLite format 3", 16) == 0;
    fclose(file);
    if (!is_sqlite)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: not a weft history, or a damaged one; give --db another file", path);
    return vet_identity(path, big_endian(header + 68), big_endian(header + 60), err);
}

static int64_t read_format(weft_store *store)
{
    return weft_sql_run(store, weft_sql(store, "PRAGMA user_version", ""));
}

static weft_status vet_content(weft_store *store, bool checks_pages, int64_t *format, weft_error *err)
{
    weft_sql_script(store, "BEGIN");
    *format = read_format(store);
    const int64_t application = weft_sql_run(store, weft_sql(store, "PRAGMA application_id", ""));
    const int64_t tables = weft_sql_run(store, weft_sql(store, "SELECT count(*) FROM sqlite_schema", ""));
    if (checks_pages &&
        !weft_sql_run(store, weft_sql(store, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", "")))
        weft_sql_note(store, SQLITE_CORRUPT);
    WEFT_TRY(weft_sql_finish(store, err));
    const bool is_blank = *format == 0 && application == 0 && tables == 0;
    return is_blank ? WEFT_OK : vet_identity(store->path, application, *format, err);
}

static weft_status migrate(weft_store *store, weft_error *err)
{
    weft_sql_script(store, "BEGIN IMMEDIATE");
    /* Read again under the lock: another process may have been first. */
    for (int64_t format = read_format(store); format < FORMAT; format++) {
        char stamp[96];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                 (int)format + 1);
        weft_sql_script(store, stamp);
        weft_sql_script(store, migrations[format]);
    }
    return weft_sql_finish(store, err);
}

/* After the first migration, so that the header in the main file always says whose it is. SQLite does not
 * wait for the lock that this takes. */
static void use_write_ahead_log(weft_store *store)
{
    int code = SQLITE_BUSY;
    for (int waited = 0; code == SQLITE_BUSY && waited < BUSY_MILLISECONDS; waited += 10) {
        code = sqlite3_exec(store->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (code == SQLITE_BUSY)
            sqlite3_sleep(10);
    }
    weft_sql_note(store, code);
}

static weft_status connect_store(weft_store *store, weft_store_mode mode, weft_error *err)
{
    struct stat file = {0};
    if (stat(store->path, &file) != 0) {
        if (errno != ENOENT)
            return weft_fail(err, WEFT_BAD_INPUT, "%s: cannot open: %s", store->path, strerror(errno));
    } else if (!S_ISREG(file.st_mode)) {
        return weft_fail(err, WEFT_BAD_INPUT, "%s: expected a history file, got a folder or a device",
                         store->path);
    }
    const bool writes = mode == WEFT_STORE_WRITE;
    if (file.st_size > 0)
        WEFT_TRY(vet_header(store->path, err));
    else if (writes)
        WEFT_TRY(make_parent_folder(store->path, err));

    /* Readers open for writing too: a read-only connection leaves -wal and -shm files behind. */
    weft_sql_note(store,
                  sqlite3_open_v2(writes || file.st_size > 0 ? store->path : ":memory:", &store->db,
                                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL));
    WEFT_TRY(weft_sql_status(store, err));
    sqlite3_busy_timeout(store->db, BUSY_MILLISECONDS);

    int64_t format = 0;
    WEFT_TRY(vet_content(store, writes || (mode == WEFT_STORE_READ && file.st_size <= READER_CHECKS_BYTES),
                         &format, err));
    if (format < FORMAT)
        WEFT_TRY(migrate(store, err));
    if (writes)
        use_write_ahead_log(store);
    /* A reader sees one state of the file from its first query to its last. */
    weft_sql_script(store, writes ? "PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536"
                                  : "PRAGMA query_only = ON; BEGIN");
    return weft_sql_status(store, err);
}

/* Closing folds the log into the file, which must not happen to one that was refused. */
static void leave_log_alone(weft_store *store)
{
    const char *name = store->db ? sqlite3_db_filename(store->db, "main") : NULL;
    struct stat log;
    if (name && *name && stat(sqlite3_filename_wal(name), &log) == 0 && log.st_size > 0)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

weft_status weft_store_open(const char *path, weft_store_mode mode, weft_store **out, weft_error *err)
{
    weft_store *store = calloc(1, sizeof *store);
    if (!store)
        return weft_fail_memory(err);
    weft_status status = choose_path(path, &store->path, err);
    if (status == WEFT_OK)
        status = connect_store(store, mode, err);
    if (status != WEFT_OK) {
        store->status = status;
        weft_store_close(store);
        return status;
    }
    *out = store;
    return WEFT_OK;
}

void weft_store_close(weft_store *store)
{
    if (!store)
        return;
    if (store->status == WEFT_BAD_INPUT)
        leave_log_alone(store);
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_finalize(store->prepared[i].statement);
    sqlite3_close(store->db);
    free(store->path);
    free(store);
}

const char *weft_store_path(const weft_store *store)
{
    return store->path;
}
