#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "cli/job/inputs.h"
#include "cli/job/job.h"
#include "cli/ranks.h"
#include "cli/signals.h"

enum { FORMAT_GRAPH = WEFT_PLAN_CL + 1 };

static const char *const format_names[] = {
    [WEFT_PLAN_TEXT] = "text", [WEFT_PLAN_JSON] = "json", [WEFT_PLAN_DOT] = "dot",
    [WEFT_PLAN_CL] = "cl",     [FORMAT_GRAPH] = "graph",  NULL};
static const char *const file_names[] = {[WEFT_PLAN_TEXT] = "plan.txt",
                                         [WEFT_PLAN_JSON] = "plan.json",
                                         [WEFT_PLAN_DOT] = "plan.dot",
                                         [WEFT_PLAN_CL] = "plan.cl"};

/* So that the exported graph runs as this one would with its settings. */
static weft_status write_settings_into_params(const weft_cli_job *job, weft_error *err)
{
    json_t *params = json_object_get(weft_document_root(job->lowered->document), "params");
    json_t *values = weft_graph_params(job->graph);
    int failures = 0;
    for (size_t i = 0; i < job->options->settings.count; i++) {
        const char *setting = job->options->settings.items[i];
        const size_t length = strcspn(setting, "=");
        failures += json_object_setn(params, setting, length, json_object_getn(values, setting, length)) != 0;
    }
    json_decref(values);
    return failures ? weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate its params", job->input) : WEFT_OK;
}

static weft_status stage_plan(const weft_cli_job *job, int format, weft_output *output, weft_error *err)
{
    const weft_document *document = job->lowered->document;
    if (format == FORMAT_GRAPH) {
        if (job->lowered->is_graph_file)
            WEFT_TRY(write_settings_into_params(job, err));
        return weft_document_export(document, output, err);
    }
    const char *path = NULL;
    FILE *file = NULL;
    WEFT_TRY(weft_output_stage(output, file_names[format], &path, err));
    WEFT_TRY(weft_file_create(path, &file, err));
    const weft_status status = weft_plan_print(job->plan, (weft_plan_format)format, file, err);
    if (status == WEFT_OK)
        return weft_file_finish(file, path, err);
    fclose(file);
    return status;
}

static weft_status save_plan(const weft_cli_job *job, int format, weft_error *err)
{
    char *folder = NULL;
    WEFT_TRY(weft_cli_options_folder(job->options, job->input, &folder, err));
    weft_output *output = NULL;
    weft_status status = weft_cli_output_create(folder, &output, err);
    if (status == WEFT_OK)
        status = stage_plan(job, format, output, err);
    if (status == WEFT_OK)
        status = weft_cli_inputs_spare(job, output, err);
    if (status == WEFT_OK)
        status = weft_cli_output_commit(output, err);
    if (status == WEFT_OK && format == FORMAT_GRAPH && !job->options->quiet)
        printf("%s/graph.weft.json\n", folder);
    weft_cli_output_destroy(output);
    free(folder);
    return status;
}

static weft_status show_plan(weft_cli_job *job, weft_cli_options *options, const char *format_name,
                             bool takes_any_size, weft_error *err)
{
    int format = WEFT_PLAN_TEXT;
    WEFT_TRY(weft_cli_choice("weft plan: --format", format_name, format_names, &format, err));
    if (options->sweep)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "weft plan: --sweep has a plan for each value; choose one with --set");
    options->takes_any_size = takes_any_size || options->ranks > 1 || format == FORMAT_GRAPH;
    if (format == FORMAT_GRAPH) {
        WEFT_TRY(weft_cli_job_load(job, options->inputs.items[0], options, err));
        return save_plan(job, format, err);
    }
    weft_status planned = weft_cli_job_plan(job, options->inputs.items[0], options, err);
    if (planned == WEFT_BAD_INPUT && options->takes_any_size && job->graph && job->device.memory_bytes)
        planned = weft_plan_preview_shared(job->graph, &job->device, &options->plan, job->devices.ranks,
                                           &job->plan, err);
    WEFT_TRY(planned);
    if (options->out)
        WEFT_TRY(save_plan(job, format, err));
    return weft_plan_print(job->plan, (weft_plan_format)format, stdout, err);
}

static weft_status read_ranks(const char *text, int *out, weft_error *err)
{
    char *end = NULL;
    const long ranks = text ? strtol(text, &end, 10) : weft_team_size(weft_cli_team());
    if (text && (*end || ranks < 1 || ranks > WEFT_MAX_RANKS))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "weft plan: --ranks: expected a number from 1 to %d, got \"%s\"", WEFT_MAX_RANKS,
                         text);
    *out = text || ranks > 1 ? (int)ranks : 0;
    return WEFT_OK;
}

int weft_cli_plan(int argc, char **argv)
{
    const char *format = NULL, *ranks = NULL;
    bool takes_any_size = false;
    const weft_cli_syntax syntax = {
        .usage = "INPUT [OPTION]...",
        .description =
            "Shows what `weft run` would run: the kernels, the nodes in each, why neighbours did not\n"
            "fuse, and the memory needed. With --out, the folder gets a copy. --format graph writes the\n"
            "input as DIR/graph.weft.json and its tables, to edit and run.",
        .fewest_words = 1,
        .most_words = 1,
        .flags = (const weft_cli_flag[]){
            {"--format", "text|json|dot|cl|graph", "How to show it (default: text)", .value = &format},
            {"--ranks", "N", "Show each rank's share, as `mpirun -n N weft run` would have it",
             .value = &ranks},
            {"--oversize", NULL, "Show a plan that is too large for the device, in place of refusing it",
             .is_set = &takes_any_size},
            {0}}};
    weft_error err;
    weft_cli_options options;
    weft_cli_job job = {0};
    weft_status status = weft_cli_options_parse(argc, argv, syntax, &options, &err);
    if (status == WEFT_OK && !options.helped)
        status = read_ranks(ranks, &options.ranks, &err);
    if (status == WEFT_OK && !options.helped)
        status = show_plan(&job, &options, format, takes_any_size, &err);
    weft_cli_job_release(&job);
    weft_cli_options_release(&options);
    return weft_cli_finish(status, &err);
}
