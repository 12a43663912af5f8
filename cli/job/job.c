#include "cli/job/job.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/message.h"
#include "cli/job/likeness.h"
#include "cli/job/stored_tuning.h"
#include "cli/ranks.h"
#include "cli/signals.h"

double weft_cli_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void print_notice(void *listener, const char *message)
{
    (void)listener;
    fprintf(stderr, "%s\n", message);
}

static weft_status make_graph(weft_cli_job *job, weft_fft_choice fft, weft_error *err)
{
    const weft_graph_options loading = {weft_builtin_stages_with(fft),
                                        job->lowered->is_graph_file ? job->options->settings.items : NULL};
    weft_graph_destroy(job->graph);
    job->graph = NULL;
    job->fft = fft;
    return weft_graph_create(job->lowered->document, &loading, &job->graph, err);
}

weft_status weft_cli_job_plan_graph(const weft_cli_job *job, const weft_graph *graph,
                                    const weft_plan_options *options, weft_plan **out, weft_error *err)
{
    return weft_plan_create_shared(graph, &job->device, options, job->devices.ranks, out, err);
}

static weft_status make_plan(weft_cli_job *job, weft_error *err)
{
    const double start = weft_cli_now();
    const weft_status planned =
        weft_cli_job_plan_graph(job, job->graph, &job->options->plan, &job->plan, err);
    if (planned == WEFT_BAD_INPUT && job->lowered->size_keys[0])
        weft_error_append(err, "; the size follows from %s", job->lowered->size_keys);
    WEFT_TRY(planned);
    job->summary = weft_plan_summarise(job->plan);
    job->tuning = job->options->plan.tuning;
    if (!job->options->has_tuning && job->devices.ranks == 1)
        weft_cli_tuning_adopt(job);
    job->plan_seconds = weft_cli_now() - start;
    return WEFT_OK;
}

weft_status weft_cli_job_lower(weft_cli_job *job, bool first_lowering, weft_error *err)
{
    static const char *const no_settings[] = {NULL};
    const weft_cli_options *options = job->options;
    const char *const *settings = options->settings.items ? options->settings.items : no_settings;
    const weft_case_options lowering = {.real = options->precision,
                                        .uses_default_real = !options->has_precision,
                                        .settings = settings,
                                        .notify = options->quiet || job->lowered ? NULL : print_notice,
                                        .first_lowering = first_lowering,
                                        .folder = options->out,
                                        .runs_here = !options->takes_any_size,
                                        .ranks =
                                            options->ranks ? options->ranks : weft_team_size(options->team)};
    weft_graph_destroy(job->graph);
    weft_case_destroy(job->lowered);
    job->graph = NULL;
    job->lowered = NULL;
    WEFT_TRY(weft_case_create(job->input, &lowering, &job->lowered, err));
    return make_graph(job, job->fft, err);
}

weft_status weft_cli_job_load(weft_cli_job *job, const char *input, const weft_cli_options *options,
                              weft_error *err)
{
    *job =
        (weft_cli_job){.input = input, .options = options, .fft = WEFT_FFT_NATIVE, .started = weft_cli_now()};
    WEFT_TRY(weft_cli_job_lower(job, false, err));
    if (job->lowered->is_graph_file && options->has_precision && !options->quiet)
        fprintf(stderr, "%s: --precision has no effect, since a graph file's own types stand\n", input);
    return WEFT_OK;
}

static weft_status plan_alone(weft_cli_job *job, const char *input, const weft_cli_options *options,
                              weft_error *err)
{
    WEFT_TRY(weft_cli_job_load(job, input, options, err));
    const weft_status chosen = weft_rank_devices_choose(options->team, options->device,
                                                        weft_graph_needs_f64(job->graph), &job->devices, err);
    weft_cli_signals_install();
    if (chosen == WEFT_BAD_INPUT)
        weft_error_prefix(err, "%s: ", input);
    WEFT_TRY(chosen);
    job->device = job->devices.common;
    job->devices.ranks = options->ranks ? options->ranks : job->devices.ranks;
    /* A library's transform cannot be shared among ranks. */
    const weft_fft_choice fft = options->fft >= 0                              ? (weft_fft_choice)options->fft
                                : job->device.is_cpu || job->devices.ranks > 1 ? WEFT_FFT_NATIVE
                                                                               : WEFT_FFT_VKFFT;
    if (fft != WEFT_FFT_NATIVE && weft_document_has_stage(job->lowered->document, "fft"))
        WEFT_TRY(make_graph(job, fft, err));
    return make_plan(job, err);
}

weft_status weft_cli_job_plan(weft_cli_job *job, const char *input, const weft_cli_options *options,
                              weft_error *err)
{
    WEFT_TRY(weft_cli_ranks_agree(options->team, plan_alone(job, input, options, err), err));
    return weft_cli_likeness_of_job(job, err);
}

static bool has_users_source(const weft_cli_job *job)
{
    return weft_document_has_stage(job->lowered->document, "kernel") ||
           weft_document_has_stage(job->lowered->document, "body");
}

/* clang counts a source's errors and warnings on stderr, whatever its options. The message has the errors
 * themselves. */
static weft_status compile_muted(const weft_plan *plan, weft_context *context, weft_error *err)
{
    const int saved = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (saved >= 0)
        dup2(nowhere, STDERR_FILENO);
    const weft_status status = weft_plan_compile(plan, context, err);
    dup2(saved, STDERR_FILENO);
    close(nowhere);
    close(saved);
    return status;
}

static weft_status compile(weft_cli_job *job, weft_context **context, weft_error *err)
{
    if (*context && weft_context_device(*context)->index != job->device.index) {
        weft_context_destroy(*context);
        *context = NULL;
    }
    if (!*context)
        WEFT_TRY(weft_context_create_shared(&job->devices, context, err));
    const double start = weft_cli_now();
    const weft_status status = has_users_source(job) || job->fft != WEFT_FFT_NATIVE
                                   ? compile_muted(job->plan, *context, err)
                                   : weft_plan_compile(job->plan, *context, err);
    job->compile_seconds += weft_cli_now() - start;
    weft_cli_signals_install();
    return status;
}

weft_status weft_cli_job_settle_fft(weft_cli_job *job, weft_context **context, weft_error *err)
{
    if (job->fft == WEFT_FFT_NATIVE || job->options->has_fft || job->checkpoint)
        return WEFT_OK;
    const weft_status status = compile(job, context, err);
    if (status != WEFT_FAILED)
        return status;
    fprintf(stderr, "%s; the native FFT takes its place\n", err->message);
    weft_plan_destroy(job->plan);
    job->plan = NULL;
    WEFT_TRY(make_graph(job, WEFT_FFT_NATIVE, err));
    return make_plan(job, err);
}

weft_status weft_cli_job_compile(weft_cli_job *job, weft_context **context, weft_error *err)
{
    WEFT_TRY(weft_cli_job_settle_fft(job, context, err));
    return compile(job, context, err);
}

weft_status weft_cli_job_check_source(weft_cli_job *job, weft_context **context, weft_error *err)
{
    return has_users_source(job) ? weft_cli_job_compile(job, context, err) : WEFT_OK;
}

void weft_cli_job_release(weft_cli_job *job)
{
    weft_plan_destroy(job->plan);
    weft_checkpoint_close(job->checkpoint);
    weft_graph_destroy(job->graph);
    weft_case_destroy(job->lowered);
    *job = (weft_cli_job){0};
}

double weft_cli_job_work(const weft_cli_job *job)
{
    return job->lowered->is_graph_file ? job->summary.cell_updates : job->lowered->work;
}

double weft_cli_job_share_left(const weft_cli_job *job)
{
    const double left = weft_plan_summarise(job->plan).cell_updates;
    return left < job->summary.cell_updates ? left / job->summary.cell_updates : 1;
}

weft_type weft_cli_job_precision(const weft_cli_job *job)
{
    if (!job->lowered->is_graph_file)
        return job->lowered->real;
    return job->summary.has_f64 ? WEFT_F64 : WEFT_F32;
}
