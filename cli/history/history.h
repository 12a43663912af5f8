/* The subcommands of `weft history`, and what they are given. */
#ifndef WEFT_CLI_HISTORY_H
#define WEFT_CLI_HISTORY_H

#include "bench/store/read.h"
#include "cli/flags.h"
#include "cli/history/table.h"

/* Strings belong to argv, and are NULL where a flag is absent. */
typedef struct {
    weft_cli_words words;
    const char *db, *machine, *settings, *metric, *revision, *baseline, *note, *out;
    const char *threshold, *alpha, *last;
    bool require_baseline;
    weft_cli_format format;

    weft_store *store; /* opened by the subcommand, closed after it */
    json_t *series;    /* from weft_cli_history_select */
    json_t *rows;      /* for the subcommand to fill; released after it */
    int exit_status;   /* if the subcommand returns WEFT_OK */
} weft_cli_history_call;

/* Opens the store for reading, and selects the series that the words from `first_name` on and the flags name.
 */
weft_status weft_cli_history_select(weft_cli_history_call *call, size_t first_name, weft_error *err);
/* Adds a row that has a series' keys and takes the object `figures`, which may be NULL for lack of memory. */
weft_status weft_cli_history_add_row(weft_cli_history_call *call, json_t *series, json_t *figures,
                                     weft_error *err);
/* --threshold is in per cent. Leaves *share as it is without the flag. */
weft_status weft_cli_history_threshold(const weft_cli_history_call *call, double *share, weft_error *err);

weft_status weft_cli_history_list(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_show(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_changes(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_sql(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_compare(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_check(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_accept(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_import(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_merge(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_export(weft_cli_history_call *call, weft_error *err);
weft_status weft_cli_history_report(weft_cli_history_call *call, weft_error *err);

/* The columns that tell series apart. */
#define WEFT_CLI_SERIES_COLUMNS "benchmark", "?settings", "?input", "?machine", "?device"

#endif
