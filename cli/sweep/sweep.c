#include "cli/sweep/sweep.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json_fields.h"
#include "base/message.h"
#include "cli/job/folder.h"
#include "cli/job/results.h"
#include "cli/signals.h"
#include "cli/sweep/ledger.h"
#include "cli/sweep/scalars.h"
#include "cli/sweep/table.h"

typedef struct {
    const weft_cli_options *options;
    const char *folder;
    int name_length;
    weft_cli_words points; /* "NAME=VALUE", each from malloc */
    weft_context *context; /* keeps the programs from one point to the next */
    json_t *table;
    json_t *columns; /* its keys are the scalars of the first point */
    size_t failures;
    weft_cli_point_visitor *visit;
    void *visitor;
} sweep_state;

typedef weft_status point_action(sweep_state *sweep, const char *point, weft_cli_options *options,
                                 weft_cli_job *job, weft_error *err);

/* Of the [...] that the text starts with, or 0. Other brackets may belong to a file's name. */
static int list_length(const char *text)
{
    for (int at = 0, depth = 0; text[0] == '[' && text[at]; at++) {
        depth += (text[at] == '[') - (text[at] == ']');
        if (depth == 0)
            return at + 1;
    }
    return 0;
}

/* A value may be a list, such as [6,8], or an expression, such as max(1,2). */
static int value_length(const char *text)
{
    int length = list_length(text);
    for (int depth = 0; text[length] && (depth > 0 || text[length] != ','); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

static weft_status add_point(sweep_state *sweep, const char *value, int length, weft_error *err)
{
    const char *text = sweep->options->sweep;
    if (length == 0)
        return weft_fail(err, WEFT_BAD_INPUT, "--sweep %.100s: value %zu is empty", text,
                         sweep->points.count + 1);
    char *point = NULL;
    if (asprintf(&point, "%.*s=%.*s", sweep->name_length, text, length, value) < 0)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the points of the sweep");
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < sweep->points.count; i++)
        if (strcmp(sweep->points.items[i], point) == 0)
            status = weft_fail(err, WEFT_BAD_INPUT, "--sweep %.100s: %.300s comes twice", text, point);
    if (status == WEFT_OK)
        status = weft_cli_words_add(&sweep->points, point, err);
    if (status != WEFT_OK)
        free(point);
    return status;
}

static weft_status read_points(sweep_state *sweep, weft_error *err)
{
    const char *text = sweep->options->sweep;
    sweep->name_length = (int)strcspn(text, "=");
    if (sweep->name_length == 0 || !text[sweep->name_length])
        return weft_fail(err, WEFT_BAD_INPUT, "--sweep: expected NAME=A,B,C, got \"%s\"", text);
    for (const char *at = text + sweep->name_length; *at;) {
        at += 1 + strspn(at + 1, " ");
        const int length = value_length(at);
        WEFT_TRY(add_point(sweep, at, length, err));
        at += length;
    }
    return WEFT_OK;
}

static void release_sweep(sweep_state *sweep)
{
    for (size_t i = 0; i < sweep->points.count; i++)
        free((char *)sweep->points.items[i]);
    weft_cli_words_release(&sweep->points);
    weft_context_destroy(sweep->context);
    json_decref(sweep->table);
    json_decref(sweep->columns);
}

/* The first check gives the notices, which would be the same at every point. */
static weft_status visit_point(sweep_state *sweep, const char *point, bool gives_notices,
                               point_action *action, weft_error *err)
{
    weft_cli_options options = *sweep->options;
    options.settings = (weft_cli_words){0};
    options.quiet = options.quiet || !gives_notices;
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < sweep->options->settings.count && status == WEFT_OK; i++)
        status = weft_cli_words_add(&options.settings, sweep->options->settings.items[i], err);
    if (status == WEFT_OK)
        status = weft_cli_settings_add(&options.settings, point, err);
    weft_cli_job job = {0};
    if (status == WEFT_OK)
        status = weft_cli_job_plan(&job, options.inputs.items[0], &options, err);
    options.quiet = sweep->options->quiet;
    if (status == WEFT_OK)
        status = action(sweep, point, &options, &job, err);
    weft_cli_job_release(&job);
    weft_cli_words_release(&options.settings);
    if (status != WEFT_OK)
        weft_error_append(err, " (at %s)", point);
    return status;
}

/* NAME=VALUE, with each / and % escaped as in a URL. */
static weft_status name_folder(const char *point, char name[NAME_MAX + 1], weft_error *err)
{
    size_t length = 0;
    for (const char *at = point; *at; at++) {
        const char *format = strchr("/%", *at) ? "%%%02X" : "%c";
        length += (size_t)snprintf(name + length, NAME_MAX + 1 - length, format, *at);
        if (length > NAME_MAX)
            return weft_fail(err, WEFT_BAD_INPUT, "--sweep: a value is too long to name a folder");
    }
    return WEFT_OK;
}

typedef weft_status folder_action(sweep_state *sweep, const char *point, const char *folder,
                                  weft_cli_job *job, weft_error *err);

/* Gives the point its own folder and trace. */
static weft_status in_folder(sweep_state *sweep, const char *point, weft_cli_options *options,
                             weft_cli_job *job, folder_action *action, weft_error *err)
{
    char name[NAME_MAX + 1];
    WEFT_TRY(name_folder(point, name, err));
    if (!sweep->folder)
        return WEFT_OK;
    char *folder = weft_path_join(sweep->folder, name);
    char *trace = folder && options->trace ? weft_path_join(folder, basename(options->trace)) : NULL;
    const bool is_named = folder && (trace || !options->trace);
    options->trace = trace;
    const weft_status status = is_named ? action(sweep, point, folder, job, err)
                                        : weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a folder's name");
    options->trace = NULL;
    free(trace);
    free(folder);
    return status;
}

/* A folder that merely cannot be written fails its own point alone. */
static weft_status vet_folder(sweep_state *sweep, const char *point, const char *folder, weft_cli_job *job,
                              weft_error *err)
{
    (void)point;
    const weft_status status = weft_cli_folder_vet(job, folder, err);
    return weft_team_agree(sweep->options->team, status == WEFT_FAILED ? WEFT_OK : status, err);
}

static weft_status check_point(sweep_state *sweep, const char *point, weft_cli_options *options,
                               weft_cli_job *job, weft_error *err)
{
    WEFT_TRY(in_folder(sweep, point, options, job, vet_folder, err));
    return weft_cli_job_check_source(job, &sweep->context, err);
}

static weft_status check_points(sweep_state *sweep, weft_error *err)
{
    WEFT_TRY(read_points(sweep, err));
    for (size_t i = 0; i < sweep->points.count; i++)
        WEFT_TRY(visit_point(sweep, sweep->points.items[i], i == 0, check_point, err));
    return WEFT_OK;
}

static weft_status hand_over(sweep_state *sweep, const char *point, weft_cli_options *options,
                             weft_cli_job *job, weft_error *err)
{
    (void)options;
    return sweep->visit(sweep->visitor, point, job, err);
}

weft_status weft_cli_sweep_visit(const weft_cli_options *options, weft_cli_point_visitor *visit,
                                 void *visitor, weft_error *err)
{
    sweep_state sweep = {.options = options, .visit = visit, .visitor = visitor};
    weft_status status = check_points(&sweep, err);
    for (size_t i = 0; i < sweep.points.count && status == WEFT_OK; i++)
        status = visit_point(&sweep, sweep.points.items[i], false, hand_over, err);
    release_sweep(&sweep);
    return status;
}

weft_status weft_cli_sweep_check(const weft_cli_options *options, const char *folder, weft_error *err)
{
    sweep_state sweep = {.options = options, .folder = folder};
    const weft_status status = check_points(&sweep, err);
    if (status == WEFT_OK && !options->quiet)
        printf("%s: ok at each point of %s\n", options->inputs.items[0], options->sweep);
    release_sweep(&sweep);
    return status;
}

static weft_status add_header(sweep_state *sweep, const weft_cli_job *job, weft_error *err)
{
    WEFT_TRY(weft_cli_table_add_row(sweep->table, err));
    WEFT_TRY(weft_cli_table_add_cell(sweep->table, err, "%.*s", sweep->name_length, sweep->options->sweep));
    WEFT_TRY(weft_cli_table_add_cell(sweep->table, err, "status"));
    WEFT_TRY(weft_cli_table_add_cell(sweep->table, err, "execute_seconds"));
    WEFT_TRY(weft_cli_scalars_read(job, NULL, sweep->columns, err));
    const char *column;
    json_t *unused;
    json_object_foreach (sweep->columns, column, unused)
        WEFT_TRY(weft_cli_table_add_cell(sweep->table, err, "%s", column));
    return WEFT_OK;
}

/* A front end's outputs may differ from point to point. */
static weft_status add_scalars(sweep_state *sweep, const weft_cli_job *job, const char *folder,
                               weft_error *err)
{
    const char *column;
    json_t *cells = json_object(), *unused;
    weft_status status = weft_cli_scalars_read(job, folder, cells, err);
    json_object_foreach (sweep->columns, column, unused) {
        const char *text = weft_text_at(cells, column);
        if (status == WEFT_OK)
            status = weft_cli_table_add_cell(sweep->table, err, "%s", text ? text : "");
    }
    json_decref(cells);
    return status;
}

static weft_status run_unless_finished(sweep_state *sweep, const char *folder, weft_cli_job *job,
                                       double *seconds, weft_error *err)
{
    weft_team *team = sweep->options->team;
    const uint64_t stamp = weft_cli_ledger_stamp(job);
    *seconds = sweep->options->resume ? weft_cli_ledger_find(sweep->folder, stamp, folder) : -1;
    WEFT_TRY(weft_team_agree(team, weft_team_broadcast(team, seconds, sizeof *seconds, err), err));
    if (*seconds >= 0) {
        if (!sweep->options->quiet)
            fprintf(stderr, "%s: finished before the sweep was stopped\n", folder);
        return WEFT_OK;
    }
    WEFT_TRY(weft_cli_results_produce(job, &sweep->context, folder, seconds, err));
    if (weft_team_rank(team) == 0)
        weft_cli_ledger_add(sweep->folder, stamp, folder, *seconds);
    return WEFT_OK;
}

static weft_status run_and_add_row(sweep_state *sweep, const char *point, const char *folder,
                                   weft_cli_job *job, weft_error *err)
{
    if (json_array_size(sweep->table) == 0)
        WEFT_TRY(add_header(sweep, job, err));
    WEFT_TRY(weft_cli_table_add_row(sweep->table, err));
    WEFT_TRY(weft_cli_table_add_cell(sweep->table, err, "%s", point + sweep->name_length + 1));
    double execute_seconds = 0;
    const weft_status status = run_unless_finished(sweep, folder, job, &execute_seconds, err);
    if (status == WEFT_FAILED) {
        fprintf(stderr, "%s (at %s)\n", err->message, point);
        sweep->failures++;
        return weft_cli_table_add_cell(sweep->table, err, "failed");
    }
    if (status != WEFT_OK || weft_team_rank(sweep->options->team) > 0)
        return status;
    WEFT_TRY(weft_cli_table_add_cell(sweep->table, err, "done"));
    WEFT_TRY(weft_cli_table_add_cell(sweep->table, err, "%.6f", execute_seconds));
    return add_scalars(sweep, job, folder, err);
}

static weft_status run_point(sweep_state *sweep, const char *point, weft_cli_options *options,
                             weft_cli_job *job, weft_error *err)
{
    return in_folder(sweep, point, options, job, run_and_add_row, err);
}

static weft_status save_table(const sweep_state *sweep, weft_error *err)
{
    weft_output *output = NULL;
    WEFT_TRY(weft_cli_output_create(sweep->folder, &output, err));
    const char *path = NULL;
    weft_status status = weft_output_stage(output, "sweep.csv", &path, err);
    if (status == WEFT_OK)
        status = weft_cli_table_save_csv(sweep->table, path, err);
    if (status == WEFT_OK)
        status = weft_cli_output_commit(output, err);
    weft_cli_output_destroy(output);
    return status;
}

static weft_status run_points(sweep_state *sweep, weft_error *err)
{
    WEFT_TRY(check_points(sweep, err));
    for (size_t i = 0; i < sweep->points.count; i++)
        WEFT_TRY(visit_point(sweep, sweep->points.items[i], false, run_point, err));
    if (weft_team_rank(sweep->options->team) == 0) {
        WEFT_TRY(weft_cli_table_print(sweep->table, err));
        WEFT_TRY(save_table(sweep, err));
        weft_cli_ledger_remove(sweep->folder);
    }
    if (sweep->failures)
        return weft_fail(err, WEFT_FAILED, "%s: %zu of %zu points failed", sweep->options->inputs.items[0],
                         sweep->failures, sweep->points.count);
    return WEFT_OK;
}

weft_status weft_cli_sweep_run(const weft_cli_options *options, const char *folder, weft_error *err)
{
    sweep_state sweep = {
        .options = options, .folder = folder, .table = json_array(), .columns = json_object()};
    const weft_status status = run_points(&sweep, err);
    release_sweep(&sweep);
    return status;
}
