#include "bench/store/tuning.h"

#include <stdio.h>

#include "bench/store/sql.h"

weft_status weft_tuning_save(const char *path, const weft_tuning_key *key, const char *tuning, double seconds,
                             weft_error *err)
{
    weft_store *store = NULL;
    WEFT_TRY(weft_store_open(path, WEFT_STORE_WRITE, &store, err));
    weft_sql_script(store, "BEGIN IMMEDIATE");
    weft_sql_run(store, weft_sql(store, "REPLACE INTO tunings VALUES (?, ?, ?, ?, ?, unixepoch())", "ttttd",
                                 key->kernel_hash, key->plan_hash, key->device, tuning, seconds));
    const weft_status status = weft_sql_finish(store, err);
    weft_store_close(store);
    return status;
}

weft_status weft_tuning_look_up(const char *path, const weft_tuning_key *key, char *tuning, size_t size,
                                weft_error *err)
{
    tuning[0] = '\0';
    weft_store *store = NULL;
    WEFT_TRY(weft_store_open(path, WEFT_STORE_PEEK, &store, err));
    sqlite3_stmt *found =
        weft_sql(store, "SELECT tuning FROM tunings WHERE kernel_hash = ? AND plan_hash = ? AND device = ?",
                 "ttt", key->kernel_hash, key->plan_hash, key->device);
    while (weft_sql_row(store, found))
        snprintf(tuning, size, "%s", weft_sql_text(found, 0));
    const weft_status status = weft_sql_status(store, err);
    weft_store_close(store);
    return status;
}
