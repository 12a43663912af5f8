#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "bench/store/tuning.h"
#include "histories.h"

#define ONE_ROW CSV_HEADER "a,r1,2024-01-01,1,s\n"

extern const char weft_schema_history_001_history_sql[];

static void write_rows(const char *path, int writer, int count)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(CSV_HEADER, file);
    for (int i = 0; i < count; i++)
        fprintf(file, "b%d,r%d,%d,%d,s\n", i % 3, i / 30, 1700000000 + 100 * (i / 30) + writer, 1 + writer);
    assert_int_equal(fclose(file), 0);
}

static void parallel_writers_lose_nothing(void **state)
{
    (void)state;
    enum { WRITERS = 8 };
    char paths[WRITERS][16];
    command writers[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        snprintf(paths[i], sizeof paths[i], "%d.csv", i);
        write_rows(paths[i], i, 600);
    }
    for (int round = 0; round < 5; round++) { /* each from no file, so that they race to create it too */
        unlink("h.db");
        for (int i = 0; i < WRITERS; i++)
            writers[i] = command_start(WORDS("history", "import", paths[i], "--db", "h.db"), NULL);
        for (int i = 0; i < WRITERS; i++) {
            command_wait(&writers[i]);
            assert_exit(&writers[i], 0);
            command_release(&writers[i]);
        }
        assert_query("SELECT count(*), sum(value) FROM samples", "4800,21600");
        assert_query("SELECT sum(sample_count), min(median), max(median) FROM points", "4800,4.5,4.5");
    }
}

static void a_killed_writer_leaves_all_or_nothing(void **state)
{
    (void)state;
    import_text(ONE_ROW);
    write_rows("many.csv", 0, 60000);
    sqlite3 *watcher = NULL;
    assert_int_equal(sqlite3_open("h.db", &watcher), SQLITE_OK);
    command writer = command_start(WORDS("history", "import", "many.csv", "--db", "h.db"), NULL);
    /* Until the writer holds the lock, which is in the middle of its transaction. */
    for (int tries = 0;
         tries < 30000 && sqlite3_exec(watcher, "BEGIN IMMEDIATE; ROLLBACK", NULL, NULL, NULL) == SQLITE_OK;
         tries++)
        usleep(1000);
    kill(writer.pid, SIGKILL);
    command_wait(&writer);
    command_release(&writer);
    sqlite3_close(watcher);

    assert_query(
        "SELECT count(*) IN (1, 60001), count(*) = (SELECT sum(sample_count) FROM series) FROM samples",
        "1,1");
    expect_history(0, "added", "import", "many.csv");
    assert_query("SELECT count(*) FROM samples", "60001");
}

static uint64_t hash_of(const char *path)
{
    char *bytes = NULL;
    size_t size = 0;
    weft_error err;
    assert_ok(weft_file_read(path, 1 << 26, &bytes, &size, &err), &err);
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 1099511628211U + (unsigned char)bytes[i] + 1;
    free(bytes);
    return hash;
}

static void change_file(const char *sql, bool leaves_log)
{
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open("h.db", &db), SQLITE_OK);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves_log, NULL);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static void make_newer(void)
{
    import_text(ONE_ROW);
    change_file("PRAGMA user_version = 99", false);
}

static void make_newer_in_its_log(void)
{
    import_text(ONE_ROW);
    change_file("PRAGMA user_version = 99", true);
}

static void make_foreign(void)
{
    change_file("PRAGMA journal_mode = WAL; CREATE TABLE samples (x); INSERT INTO samples VALUES (1)", true);
}

static void make_text(void)
{
    scratch_write("h.db", "notes\n");
}

static void make_truncated(void)
{
    import_text(ONE_ROW);
    assert_int_equal(truncate("h.db", 10000), 0);
}

static void make_overwritten(void)
{
    import_text(ONE_ROW);
    FILE *file = fopen("h.db", "r+");
    assert_non_null(file);
    fseek(file, 4L * 4096, SEEK_SET);
    fprintf(file, "%*s", 2 * 4096, "");
    fclose(file);
}

static void make_tableless(void)
{
    import_text(ONE_ROW);
    change_file("DROP TABLE points", false);
}

static const struct refusal {
    const char *name;
    void (*make)(void);
    const char *message;
} refusals[] = {
    {"newer", make_newer, "h.db: a newer weft wrote this history (format 99"},
    {"newer in its log", make_newer_in_its_log, "h.db: a newer weft"},
    {"foreign", make_foreign, "h.db: not a weft history"},
    {"text", make_text, "h.db: not a weft history"},
    {"truncated", make_truncated, "h.db: the history is damaged"},
    {"overwritten", make_overwritten, "h.db: the history is damaged"},
    {"a table dropped", make_tableless, "h.db: the history is damaged"},
};

static void is_refused_and_left_untouched(void **state)
{
    const struct refusal *row = *state;
    row->make();
    scratch_write("new.csv", CSV_HEADER "a,r2,2024-01-02,2,s\n");
    const uint64_t before = hash_of("h.db");
    const size_t files = scratch_count_entries(".");
    expect_history(2, row->message, "import", "new.csv");
    expect_history(2, row->message, "list");
    expect_history(2, row->message, "check");
    assert_true(hash_of("h.db") == before);
    assert_int_equal(scratch_count_entries("."), files);
}

static void sql_changes_nothing(void **state)
{
    (void)state;
    import_text(ONE_ROW);
    const uint64_t before = hash_of("h.db");
    static const char *const writes[] = {"DELETE FROM measurements",
                                         "DROP VIEW samples",
                                         "CREATE TEMP TABLE t (x)",
                                         "ATTACH 'other.db' AS other",
                                         "PRAGMA user_version = 7",
                                         "PRAGMA query_only = OFF",
                                         "PRAGMA journal_mode = DELETE",
                                         "VACUUM",
                                         "VACUUM INTO 'other.db'",
                                         "COMMIT",
                                         "SELECT 1; DELETE FROM measurements",
                                         "WITH x AS (SELECT 1) DELETE FROM measurements RETURNING *"};
    for (size_t i = 0; i < WEFT_COUNT(writes); i++)
        expect_history(2, "read-only", "sql", writes[i]);
    expect_history(2, "query, column 8: no such column: valeu", "sql", "SELECT \"valeu\" FROM samples");
    expect_history(0, "{\"value\": 1, \"value:2\": 2, \"b\": \"00ff\", \"n\": null}", "sql",
                   "SELECT value, 2 AS value, x'00ff' AS b, NULL AS n FROM samples;", "--format", "json");
    assert_true(hash_of("h.db") == before);
    assert_int_equal(scratch_count_entries("."), 2);
}

static void the_file_is_chosen_in_order_and_only_writers_make_it(void **state)
{
    (void)state;
    scratch_write("rows.csv", ONE_ROW);
    char data[4200] = "XDG_DATA_HOME=";
    assert_non_null(getcwd(data + strlen(data), 4096));
    const struct {
        const char *const *environment, *flag, *path;
    } places[] = {
        {WORDS("WEFT_DB=named.db", data), "--db=deep/given.db", "deep/given.db"},
        {WORDS("WEFT_DB=named.db", data), NULL, "named.db"},
        {WORDS("WEFT_DB", data), NULL, "weft/history.db"},
        {WORDS("WEFT_DB", "XDG_DATA_HOME", "HOME=home"), NULL, "home/.local/share/weft/history.db"},
    };
    for (size_t i = 0; i < WEFT_COUNT(places); i++) {
        command run = command_run(WORDS("history", "list", places[i].flag), places[i].environment);
        assert_exit(&run, 0);
        assert_false(scratch_exists(places[i].path));
        command_release(&run);
        run = command_run(WORDS("history", "import", "rows.csv", places[i].flag), places[i].environment);
        assert_exit(&run, 0);
        assert_true(scratch_exists(places[i].path));
        command_release(&run);
    }
}

static void tunings_are_kept_by_plan_and_device(void **state)
{
    (void)state;
    const weft_tuning_key key = {"kernels", "plan", "cpu"}, other = {"kernels", "plan", "gpu"};
    char found[64];
    weft_error err;
    assert_ok(weft_tuning_look_up("deep/h.db", &key, found, sizeof found, &err), &err);
    assert_string_equal(found, "");
    assert_int_equal(scratch_count_entries("."), 0);
    assert_ok(weft_tuning_save("deep/h.db", &key, "depth=4", 2, &err), &err);
    assert_ok(weft_tuning_save("deep/h.db", &key, "depth=8", 1, &err), &err);
    assert_ok(weft_tuning_look_up("deep/h.db", &key, found, sizeof found, &err), &err);
    assert_string_equal(found, "depth=8");
    assert_ok(weft_tuning_look_up("deep/h.db", &other, found, sizeof found, &err), &err);
    assert_string_equal(found, "");
    assert_int_equal(scratch_count_entries("deep"), 1);
}

static void export_and_merge_lose_nothing(void **state)
{
    (void)state;
    char commit[65];
    git(WORDS("init"));
    git_commit(1700000000, commit);
    git_commit(1600000000, commit);
    scratch_write_json("g.json", "{'benchmarks': [{'name': 'g', 'real_time': 0.1, 'time_unit': 'ns'}, "
                                 "{'name': 'g', 'real_time': 0.30000000000000004, 'time_unit': 'ns', 'n': 1},"
                                 " {'name': 'bad', 'error_occurred': true, 'time_unit': 'ns'}]}");
    expect_history(0, "added 2", "import", "g.json");
    import_text(CSV_HEADER "a,z,2024-01-01,1,s\na,y,2024-01-01,,s\na,x,2024-01-01,2000,ms\n");
    expect_history(0, "", "accept", "a", "--note", "safer");
    weft_error err;
    assert_ok(weft_tuning_save("h.db", &(weft_tuning_key){"k", "p", "d"}, "depth=8", 1, &err), &err);
    expect_history(2, "the history itself", "export", "./h.db");
    assert_ok(weft_tuning_save("other.db", &(weft_tuning_key){"k", "p", "d"}, "depth=8", 1, &err), &err);
    expect_history(2, "other.db: is a database", "export", "other.db");
    expect_history(2, "give one", "export", "first.json", "--out", "second.json");
    expect_history(0, "", "export", "first.json");

    assert_int_equal(rename("h.db", "old.db"), 0);
    weft_folder_remove(".git");
    expect_history(0, "added 4 samples, 1 failures and 1 missing", "merge", "first.json");
    expect_history(0, "added 0 samples, 0 failures and 0 missing", "merge", "first.json", "old.db", "h.db");
    expect_history(0, "", "export", "second.json");
    assert_true(hash_of("first.json") == hash_of("second.json"));
    assert_query("SELECT max(value), (SELECT count(*) FROM commits), (SELECT note FROM accepted), (SELECT "
                 "tuning FROM tunings) FROM samples WHERE benchmark = 'g'",
                 "0.30000000000000004,2,safer,depth=8");
    assert_query("SELECT group_concat(name, '') FROM (SELECT name FROM revisions WHERE commit_hash IS NULL "
                 "ORDER BY ordered_at, id)",
                 "zyx");

    scratch_write_json("next.json", "{'weft_history': 2}");
    expect_history(2, "next.json: line 1: weft_history: a newer weft", "merge", "next.json");
    expect_history(2, "use weft history merge", "import", "first.json");
}

/* Files of format 1 are in use. A change to its schema belongs in a new migration. */
static void the_released_schema_is_unchanged(void **state)
{
    (void)state;
    scratch_write("schema.sql", weft_schema_history_001_history_sql);
    assert_int_equal(hash_of("schema.sql"), 0x40c484f334ac385bU);
}

int main(void)
{
    struct CMUnitTest tests[7 + WEFT_COUNT(refusals)] = {
        scratch_test(parallel_writers_lose_nothing),
        scratch_test(a_killed_writer_leaves_all_or_nothing),
        scratch_test(sql_changes_nothing),
        scratch_test(the_file_is_chosen_in_order_and_only_writers_make_it),
        scratch_test(tunings_are_kept_by_plan_and_device),
        scratch_test(export_and_merge_lose_nothing),
        scratch_test(the_released_schema_is_unchanged)};
    for (size_t i = 0; i < WEFT_COUNT(refusals); i++)
        tests[7 + i] = scratch_row(is_refused_and_left_untouched, &refusals[i]);
    return cmocka_run_group_tests(tests, hide_outer_repository, NULL);
}
