/* Runs any input that `weft run` takes into a folder, shows its progress, and stops at Ctrl-C.
 *
 *     run_case INPUT FOLDER [NAME=VALUE]... */
#include <signal.h>
#include <stdlib.h>

#include <weft/case.h>

typedef struct {
    weft_case *lowered;
    weft_graph *graph;
    weft_plan *plan;
    weft_output *output;
} job;

static weft_context *context;

static void cancel(int number)
{
    (void)number;
    weft_context_set_cancelled(context, true); /* NOLINT(bugprone-signal-handler): one atomic store */
}

static void show_progress(void *listener, double share, double seconds)
{
    fprintf(listener, "%3.0f %% after %.1f s\n", 100 * share, seconds);
}

static weft_status prepare(job *self, const char *input, const weft_case_options *options, weft_error *err)
{
    weft_device device;
    WEFT_TRY(weft_case_create(input, options, &self->lowered, err));
    /* A front end has taken the settings already. */
    const weft_graph_options loading = {weft_builtin_stages,
                                        self->lowered->is_graph_file ? options->settings : NULL};
    WEFT_TRY(weft_graph_create(self->lowered->document, &loading, &self->graph, err));
    WEFT_TRY(weft_device_choose(NULL, weft_graph_needs_f64(self->graph), &device, err));
    WEFT_TRY(weft_plan_create(self->graph, &device, &(weft_plan_options){0}, &self->plan, err));
    WEFT_TRY(weft_context_create(&device, &context, err));
    return weft_plan_compile(self->plan, context, err);
}

/* A domain writes its own files during the run, through a sink, or after it. */
static weft_status run(job *self, const char *folder, weft_error *err)
{
    const weft_case *lowered = self->lowered;
    weft_run_options options = {.on_progress = show_progress, .listener = stderr};
    weft_run_report report;
    weft_error later;
    WEFT_TRY(weft_output_create(folder, &self->output, err));
    WEFT_TRY(weft_output_stage(self->output, "result.h5", &options.result_path, err));
    WEFT_TRY(weft_document_spare(lowered->document, self->output, err));
    if (lowered->open_sink)
        WEFT_TRY(lowered->open_sink(lowered, folder, &options.sink, err));
    signal(SIGINT, cancel);
    const weft_status ran = weft_run(self->plan, context, &options, &report, err);
    signal(SIGINT, SIG_DFL);
    const weft_status closed =
        lowered->close_sink ? lowered->close_sink(options.sink.state, ran ? &later : err) : WEFT_OK;
    WEFT_TRY(ran ? ran : closed);
    if (lowered->write_files)
        WEFT_TRY(lowered->write_files(lowered, options.result_path, self->output, err));
    return weft_output_commit(self->output, err);
}

int main(int count, char **words)
{
    if (count < 3) {
        fputs("usage: run_case INPUT FOLDER [NAME=VALUE]...\n", stderr);
        return EXIT_FAILURE;
    }
    const weft_case_options options = {
        .uses_default_real = true, .settings = (const char *const *)words + 3, .folder = words[2]};
    job self = {0};
    weft_error err;
    weft_status status = prepare(&self, words[1], &options, &err);
    if (status == WEFT_OK)
        status = run(&self, options.folder, &err);
    if (status != WEFT_OK)
        fprintf(stderr, "%s\n", err.message);
    weft_output_destroy(self.output);
    weft_context_destroy(context);
    weft_plan_destroy(self.plan);
    weft_graph_destroy(self.graph);
    weft_case_destroy(self.lowered);
    return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
