#include "cli/job/results.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/job/checkpoint.h"
#include "cli/job/folder.h"
#include "cli/job/frames.h"
#include "cli/job/inputs.h"
#include "cli/job/likeness.h"
#include "cli/job/progress.h"
#include "cli/job/record.h"
#include "cli/signals.h"
#include "weft/result.h"

static weft_status run_with_sink(weft_cli_job *job, weft_context *context, const char *folder,
                                 weft_run_options *options, weft_run_report *report, weft_error *err)
{
    const weft_case *lowered = job->lowered;
    weft_error later;
    if (lowered->open_sink)
        WEFT_TRY(lowered->open_sink(lowered, folder, &options->sink, err));
    const weft_status status = weft_cli_signals_run(job->plan, context, options, report, err);
    job->has_team_failed = status != WEFT_OK;
    const weft_status closed =
        lowered->close_sink ? lowered->close_sink(options->sink.state, status == WEFT_OK ? err : &later)
                            : WEFT_OK;
    return status == WEFT_OK ? closed : status;
}

static weft_status execute(weft_cli_job *job, weft_context *context, const char *folder,
                           const char *result_path, const char *checkpoint, weft_run_report *report,
                           weft_error *err)
{
    const weft_origin origin = weft_case_origin(job->lowered);
    weft_cli_progress progress = {weft_cli_job_work(job), 1 - weft_cli_job_share_left(job),
                                  job->lowered->work_unit, .is_resumed = job->checkpoint != NULL};
    weft_run_options options = {
        .result_path = result_path,
        .trace_path = job->options->trace,
        .time_kernels = job->options->time_kernels,
        .stop_on_signals = true,
        .on_state = !job->options->quiet && isatty(STDERR_FILENO) ? weft_cli_progress_draw_state : NULL,
        .on_print = job->options->quiet ? NULL : weft_cli_progress_print,
        .listener = &progress,
        .checkpoint = {.path = checkpoint,
                       .every_seconds = job->options->checkpoint_seconds,
                       .origin = job->lowered->is_graph_file ? NULL : &origin},
    };
    const weft_status status = run_with_sink(job, context, folder, &options, report, err);
    weft_cli_progress_erase(&progress);
    return status;
}

static weft_status add_times(const weft_cli_job *job, const char *result_path, double run_began,
                             const weft_run_report *report, weft_error *err)
{
    static const char *const names[] = {"total", "preparation", "simulation", "output", NULL};
    const double total = weft_cli_now() - job->started;
    const double preparation = run_began - job->started + report->compile_seconds;
    const double seconds[] = {total, preparation, report->execute_seconds,
                              fmax(total - preparation - report->execute_seconds, 0)};
    return weft_result_file_add_numbers(result_path, job->lowered->times_group, names, seconds, err);
}

static weft_status fill_output(weft_cli_job *job, weft_context *context, const char *folder,
                               const char *checkpoint, weft_output *output, weft_run_report *report,
                               weft_error *err)
{
    const weft_case *lowered = job->lowered;
    const char *result_path = NULL, *record_path = NULL;
    bool is_described = false;
    WEFT_TRY(weft_output_stage(output, WEFT_CLI_RESULT_FILE, &result_path, err));
    WEFT_TRY(weft_cli_inputs_spare(job, output, err));
    WEFT_TRY(weft_cli_checkpoint_set_aside(job, checkpoint, err));
    const double run_began = weft_cli_now();
    const weft_status status = execute(job, context, folder, result_path, checkpoint, report, err);
    if (status != WEFT_OK) {
        weft_cli_checkpoint_mention(checkpoint, err);
        weft_cli_frames_keep(job, result_path, folder, output, err);
        return status;
    }
    if (lowered->write_files)
        WEFT_TRY(lowered->write_files(lowered, result_path, output, err));
    if (lowered->times_group)
        WEFT_TRY(add_times(job, result_path, run_began, report, err));
    WEFT_TRY(weft_cli_frames_describe(output, result_path, &is_described, err));
    WEFT_TRY(weft_output_stage(output, WEFT_CLI_RECORD_FILE, &record_path, err));
    WEFT_TRY(weft_cli_record_save(record_path, job, report, err));
    WEFT_TRY(weft_cli_output_commit(output, err));
    return is_described ? WEFT_OK : weft_cli_frames_remove_description(folder, err);
}

/* The other ranks then find the first one's programs in the cache. */
static weft_status compile_in_turn(weft_cli_job *job, weft_context **context, weft_error *err)
{
    const bool is_first = weft_team_rank(job->options->team) == 0;
    const weft_status status = weft_team_agree(
        job->options->team, is_first ? weft_cli_job_compile(job, context, err) : WEFT_OK, err);
    job->has_team_failed = status != WEFT_OK;
    return status != WEFT_OK || is_first ? status : weft_cli_job_compile(job, context, err);
}

/* The part of every rank but the first. */
static weft_status assist(weft_cli_job *job, weft_context *context, weft_error *err)
{
    weft_run_report report;
    const weft_status status =
        weft_cli_signals_run(job->plan, context, &(weft_run_options){.stop_on_signals = true}, &report, err);
    job->has_team_failed = status != WEFT_OK;
    return status;
}

static weft_status match_checkpoints(weft_cli_job *job, const char *checkpoint, weft_error *err)
{
    const weft_status status =
        job->options->resume ? weft_cli_likeness_of_file(job->options->team, checkpoint, err) : WEFT_OK;
    job->has_team_failed = status != WEFT_OK;
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: --resume: ", job->input);
    return status;
}

static weft_status prepare(weft_cli_job *job, weft_context **context, const char *checkpoint, weft_error *err)
{
    WEFT_TRY(match_checkpoints(job, checkpoint, err));
    WEFT_TRY(weft_cli_job_settle_fft(job, context, err));
    WEFT_TRY(weft_cli_checkpoint_resume(job, checkpoint, err));
    return compile_in_turn(job, context, err);
}

static weft_status take_folder(const weft_cli_job *job, const char *folder, int *lock, weft_output **output,
                               weft_error *err)
{
    WEFT_TRY(weft_cli_folder_vet(job, folder, err));
    WEFT_TRY(weft_cli_folder_hold(job->options, folder, lock, err));
    if (job->options->resume && *lock >= 0)
        weft_output_remove_unfinished(folder);
    WEFT_TRY(weft_cli_output_create(folder, output, err));
    return weft_cli_folder_hold(job->options, folder, lock, err);
}

/* The part of the first rank. */
static weft_status lead(weft_cli_job *job, weft_context *context, const char *folder, const char *checkpoint,
                        weft_output *output, double *execute_seconds, weft_error *err)
{
    weft_run_report report = {0};
    const weft_status status = fill_output(job, context, folder, checkpoint, output, &report, err);
    if (status == WEFT_OK && job->options->resume)
        weft_cli_frames_remove_kept(job, folder);
    if (status == WEFT_OK)
        weft_checkpoint_remove(checkpoint);
    if (status == WEFT_OK && job->options->trace)
        weft_cli_record_print_kernels(&report);
    *execute_seconds = report.execute_seconds;
    free(report.kernels);
    return status;
}

weft_status weft_cli_results_produce(weft_cli_job *job, weft_context **context, const char *folder,
                                     double *execute_seconds, weft_error *err)
{
    const bool is_first = weft_team_rank(job->options->team) == 0;
    char *checkpoint = weft_path_join(folder, WEFT_CLI_CHECKPOINT_FILE);
    weft_output *output = NULL;
    int lock = -1;
    weft_status status =
        checkpoint ? WEFT_OK : weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", folder);
    if (status == WEFT_OK && is_first)
        status = take_folder(job, folder, &lock, &output, err);
    status = weft_team_agree(job->options->team, status, err);
    job->has_team_failed = status != WEFT_OK;
    if (status == WEFT_OK)
        status = prepare(job, context, checkpoint, err);
    if (status == WEFT_OK)
        status = is_first ? lead(job, *context, folder, checkpoint, output, execute_seconds, err)
                          : assist(job, *context, err);
    weft_cli_output_destroy(output);
    if (lock >= 0)
        close(lock);
    free(checkpoint);
    return job->has_team_failed ? status : weft_team_agree(job->options->team, status, err);
}
