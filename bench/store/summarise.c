#include "bench/store/summarise.h"

#include <math.h>
#include <string.h>

#include "bench/store/read.h"
#include "bench/store/sql.h"

static void write_point(weft_store *store, int64_t series, int64_t revision, const char *metric)
{
    weft_samples samples = {0};
    weft_error ignored; /* it sticks to the store */
    weft_store_samples(store, series, revision, metric, SIZE_MAX, &samples, &ignored);
    const weft_quartiles plain = weft_quartiles_of(&samples.values);
    const double relative =
        samples.relative.count == samples.values.count ? weft_quartiles_of(&samples.relative).median : NAN;
    weft_sql_run(
        store,
        weft_sql(store,
                 "REPLACE INTO points SELECT ?1, ?3, (SELECT ordered_at FROM revisions WHERE id = ?2), ?2,"
                 " max(measured_at), ?4, count(failure), ?5, ?6, ?7, ?8"
                 " FROM results WHERE series = ?1 AND revision = ?2",
                 "iitidddd", series, revision, metric, (int64_t)samples.values.count, plain.median,
                 plain.lower, plain.upper, relative));
    weft_samples_release(&samples);
}

void weft_store_summarise(weft_store *store, int64_t series, int64_t revision)
{
    weft_sql_run(store, weft_sql(store, "DELETE FROM points WHERE revision = ? AND series = ?", "ii",
                                 revision, series));
    if (sqlite3_changes(store->db) == 0)
        weft_sql_run(store,
                     weft_sql(store, "UPDATE series SET revision_count = revision_count + 1 WHERE id = ?",
                              "i", series));

    /* A failed or missing result has this point too. */
    write_point(store, series, revision, WEFT_METRIC_VALUE);
    sqlite3_stmt *metrics =
        weft_sql(store,
                 "SELECT DISTINCT metric FROM results r JOIN measurements ON result = r.id"
                 " WHERE series = ? AND revision = ? AND metric <> 'value'",
                 "ii", series, revision);
    while (weft_sql_row(store, metrics))
        if (strncmp(weft_sql_text(metrics, 0), WEFT_METRIC_OTHER, strlen(WEFT_METRIC_OTHER)) != 0)
            write_point(store, series, revision, weft_sql_text(metrics, 0));
}
