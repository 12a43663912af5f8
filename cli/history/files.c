/* import, merge, export and report. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json_build.h"
#include "bench/history/report.h"
#include "bench/import/import.h"
#include "bench/store/export.h"
#include "bench/system/git.h"
#include "cli/history/history.h"
#include "cli/signals.h"
#include "cli/stored_data.h"

static weft_status store_batch(weft_cli_history_call *call, const weft_batch *batch, weft_error *err)
{
    WEFT_TRY(weft_store_open(call->db, WEFT_STORE_WRITE, &call->store, err));
    weft_added added;
    WEFT_TRY(weft_store_add(call->store, batch, &added, err));
    if (call->format == WEFT_CLI_TABLE) {
        printf("%s: added %zu samples, %zu failures and %zu missing results", weft_store_path(call->store),
               added.samples, added.failures, added.missing);
        printf(added.known ? "; %zu results were there already\n" : "\n", added.known);
        return WEFT_OK;
    }
    if (json_array_append_new(call->rows,
                              json_pack("{sI,sI,sI,sI}", "samples", (json_int_t)added.samples, "failures",
                                        (json_int_t)added.failures, "missing", (json_int_t)added.missing,
                                        "known", (json_int_t)added.known)) != 0)
        return weft_fail_memory(err);
    return weft_cli_rows_print(call->rows, (const char *[]){"samples", "failures", "missing", "known", NULL},
                               call->format, stdout, err);
}

/* Says where the results of a JSON file went, since the file itself names no revision. */
static void tell_revision(const weft_batch *batch, size_t first, const char *path)
{
    if (first == batch->count || strcmp(batch->results[first].source, "csv") == 0)
        return;
    fprintf(stderr, "%s: taken as the revision ", path);
    weft_cli_text_print(batch->results[first].revision, stderr);
    fputs("; --revision names another\n", stderr);
}

static weft_status import_files(weft_cli_history_call *call, weft_batch *batch, weft_error *err)
{
    weft_import_options options = {call->revision, call->machine};
    weft_revision known;
    if (call->revision ? weft_git_resolve(call->revision, &known) : weft_git_checkout(&known))
        options.revision = known.name;
    batch->revision_is_guessed = !call->revision;
    for (size_t i = 0; i < call->words.count; i++) {
        const size_t first = batch->count;
        WEFT_TRY(weft_import_file(call->words.items[i], &options, batch, err));
        if (!call->revision)
            tell_revision(batch, first, call->words.items[i]);
    }
    return weft_git_describe(batch, err);
}

static weft_status merge_files(weft_cli_history_call *call, weft_batch *batch, weft_error *err)
{
    for (size_t i = 0; i < call->words.count; i++)
        WEFT_TRY(weft_import_history(call->words.items[i], batch, err));
    return WEFT_OK;
}

/* Every file is read before the history is opened, so a bad one adds nothing. */
static weft_status add_files(weft_cli_history_call *call,
                             weft_status (*read_files)(weft_cli_history_call *, weft_batch *, weft_error *),
                             weft_error *err)
{
    weft_batch *batch = NULL;
    WEFT_TRY(weft_batch_create(&batch, err));
    weft_status status = read_files(call, batch, err);
    if (status == WEFT_OK)
        status = store_batch(call, batch, err);
    weft_batch_destroy(batch);
    return status;
}

weft_status weft_cli_history_import(weft_cli_history_call *call, weft_error *err)
{
    return add_files(call, import_files, err);
}

weft_status weft_cli_history_merge(weft_cli_history_call *call, weft_error *err)
{
    return add_files(call, merge_files, err);
}

typedef weft_status (*writer)(weft_cli_history_call *call, FILE *to, weft_error *err);

static weft_status write_in_place(weft_cli_history_call *call, const char *path, writer write,
                                  weft_error *err)
{
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(path, &file, err));
    const weft_status status = write(call, file, err);
    if (status == WEFT_OK)
        return weft_file_finish(file, path, err);
    fclose(file);
    return status;
}

/* A regular file is replaced only by a whole one. */
static weft_status write_file(weft_cli_history_call *call, const char *path, writer write, weft_error *err)
{
    if (strcmp(path, "-") == 0)
        return write(call, stdout, err);
    if (weft_paths_are_same(path, weft_store_path(call->store)))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: this is the history itself; name another file", path);
    WEFT_TRY(weft_cli_stored_data_spare(path, "weft history", err));
    struct stat target;
    if (lstat(path, &target) == 0 && !S_ISREG(target.st_mode))
        return S_ISDIR(target.st_mode)
                   ? weft_fail(err, WEFT_BAD_INPUT, "%s: expected a file, got a folder", path)
                   : write_in_place(call, path, write, err);

    char folder[PATH_MAX], name[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    snprintf(name, sizeof name, "%s", path);
    weft_output *output = NULL;
    WEFT_TRY(weft_cli_output_create(dirname(folder), &output, err));
    const char *staged = NULL;
    weft_status status = weft_output_stage(output, basename(name), &staged, err);
    if (status == WEFT_OK)
        status = write_in_place(call, staged, write, err);
    if (status == WEFT_OK)
        status = weft_cli_output_commit(output, err);
    weft_cli_output_destroy(output);
    return status;
}

static weft_status write_export(weft_cli_history_call *call, FILE *to, weft_error *err)
{
    if (call->format != WEFT_CLI_CSV)
        return weft_store_export(call->store, to, err);
    json_t *rows = NULL;
    WEFT_TRY(weft_store_sample_rows(call->store, &rows, err));
    static const char *const columns[] = {"benchmark", "revision", "date",     "value", "unit",
                                          "machine",   "device",   "settings", NULL};
    const weft_status status = weft_cli_rows_print(rows, columns, WEFT_CLI_CSV, to, err);
    json_decref(rows);
    return status;
}

weft_status weft_cli_history_export(weft_cli_history_call *call, weft_error *err)
{
    if (call->out && call->words.count)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "weft history export: FILE and --out each name the file; give one");
    WEFT_TRY(weft_store_open(call->db, WEFT_STORE_READ, &call->store, err));
    struct stat file;
    if (stat(weft_store_path(call->store), &file) != 0)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: cannot open: %s", weft_store_path(call->store),
                         strerror(errno));
    return write_file(call,
                      call->out           ? call->out
                      : call->words.count ? call->words.items[0]
                                          : "-",
                      write_export, err);
}

static weft_status write_report(weft_cli_history_call *call, FILE *to, weft_error *err)
{
    double threshold = WEFT_CHANGE_THRESHOLD;
    WEFT_TRY(weft_cli_history_threshold(call, &threshold, err));
    const size_t count = json_array_size(call->series);
    weft_timeline *timelines = calloc(count + 1, sizeof *timelines);
    if (!timelines)
        return weft_fail_memory(err);
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < count; i++)
        status = weft_timeline_read(call->store, json_array_get(call->series, i), WEFT_METRIC_VALUE,
                                    threshold, &timelines[i], err);
    if (status == WEFT_OK)
        weft_report_write(call->series, timelines, to);
    for (size_t i = 0; i < count; i++)
        weft_timeline_release(&timelines[i]);
    free(timelines);
    return status;
}

weft_status weft_cli_history_report(weft_cli_history_call *call, weft_error *err)
{
    WEFT_TRY(weft_cli_history_select(call, 0, err));
    const char *path = call->out ? call->out : "weft-history.html";
    WEFT_TRY(write_file(call, path, write_report, err));
    if (strcmp(path, "-") == 0)
        return WEFT_OK;
    if (json_array_append_new(call->rows,
                              json_pack("{so,sI}", "file", weft_json_text_or_null(path, strlen(path)),
                                        "series", (json_int_t)json_array_size(call->series))) != 0)
        return weft_fail_memory(err);
    return weft_cli_rows_print(call->rows, (const char *[]){"file", "series", NULL}, call->format, stdout,
                               err);
}
