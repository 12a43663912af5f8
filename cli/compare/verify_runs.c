#include "cli/compare/verify_runs.h"

#include <unistd.h>

#include "cli/job/progress.h"
#include "cli/signals.h"

typedef struct weft_cli_way way;

static bool shows_progress(const way *side)
{
    return !side->job->options->quiet && isatty(STDERR_FILENO);
}

/* A run that fails is a finding, and gives its message in *failure. */
static weft_status execute(const weft_cli_runs *runs, way *side, weft_cli_job *job, const char **failure,
                           weft_error *err)
{
    WEFT_TRY(weft_cli_job_compile(job, &side->context, err));
    weft_cli_progress progress = {.work = weft_cli_job_work(job), .work_unit = job->lowered->work_unit};
    const weft_run_options options = {
        .result_path = side->result_path,
        .stop_on_signals = true,
        .on_progress = job == side->job && shows_progress(side) ? weft_cli_progress_draw : NULL,
        .listener = &progress};
    weft_run_report report = {0};
    unlink(side->result_path);
    const weft_status status = weft_cli_signals_run(job->plan, side->context, &options, &report, err);
    weft_cli_progress_erase(&progress);
    if (status != WEFT_FAILED)
        return status;
    *failure = weft_arena_format(runs->arena, "%s", err->message);
    return WEFT_OK;
}

static weft_status judge(const weft_cli_runs *runs, const char *const failures[2], weft_trial *out,
                         weft_error *err)
{
    *out = (weft_trial){0};
    if (failures[0] && failures[1])
        return weft_fail(err, WEFT_FAILED, "%s (both runs fail)", failures[0]);
    for (int side = 0; side < 2; side++)
        if (failures[side])
            out->failure = weft_arena_format(runs->arena, "Only the run %s fails: %s", runs->ways[side].name,
                                             failures[side]);
    const char *const paths[] = {runs->ways[0].result_path, runs->ways[1].result_path};
    return out->failure ? WEFT_OK
                        : weft_compare_results(runs->arena, paths, &runs->rules, &out->comparison, err);
}

weft_status weft_cli_runs_try_whole(weft_cli_runs *runs, weft_trial *out, weft_error *err)
{
    const char *failures[2] = {0};
    for (int side = 0; side < 2; side++) {
        way *own = &runs->ways[side];
        WEFT_TRY(weft_cli_job_settle_fft(own->job, &own->context, err));
        WEFT_TRY(execute(runs, own, own->job, &failures[side], err));
    }
    return judge(runs, failures, out, err);
}

/* Plans the job's document as it is now, with the job's options and tuning. */
static weft_status execute_afresh(const weft_cli_runs *runs, way *side, const char **failure, weft_error *err)
{
    weft_cli_job part = *side->job;
    part.graph = NULL;
    part.plan = NULL;
    weft_plan_options planning = part.options->plan;
    planning.tuning = part.tuning;
    const weft_graph_options loading = {.stages = weft_builtin_stages_with(part.fft),
                                        .settings = part.lowered->is_graph_file ? part.options->settings.items
                                                                                : NULL};
    weft_status status = weft_graph_create(part.lowered->document, &loading, &part.graph, err);
    if (status == WEFT_OK)
        status = weft_cli_job_plan_graph(&part, part.graph, &planning, &part.plan, err);
    if (status == WEFT_OK)
        status = execute(runs, side, &part, failure, err);
    weft_plan_destroy(part.plan);
    weft_graph_destroy(part.graph);
    return status;
}

/* The document is changed for a while, since a copy would need all its tables. */
static weft_status execute_prefix(const weft_cli_runs *runs, way *side, json_t *nodes, json_t *outputs,
                                  const char **failure, weft_error *err)
{
    json_t *root = weft_document_root(side->job->lowered->document), *own = json_object();
    weft_status status;
    if (json_object_update(own, root) != 0 || json_object_set(root, "nodes", nodes) != 0 ||
        json_object_set(root, "outputs", outputs) != 0)
        status = weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a copy of the graph", side->job->input);
    else
        status = execute_afresh(runs, side, failure, err);
    json_object_update(root, own);
    json_decref(own);
    return status;
}

weft_status weft_cli_runs_try_prefix(void *runner, json_t *nodes, json_t *outputs, const char *label,
                                     weft_trial *out, weft_error *err)
{
    weft_cli_runs *runs = runner;
    const char *failures[2] = {0};
    if (shows_progress(runs->ways))
        fprintf(stderr, "running %s\n", label);
    for (int side = 0; side < 2; side++)
        WEFT_TRY(execute_prefix(runs, &runs->ways[side], nodes, outputs, &failures[side], err));
    return judge(runs, failures, out, err);
}
