/* One input on its way to the device: input -> case -> graph -> device -> plan -> programs. */
#ifndef WEFT_CLI_JOB_H
#define WEFT_CLI_JOB_H

#include "cli/job/options.h"
#include "weft/case.h"

/* Borrows the input's name and the options. The caller releases a job whatever its functions return. */
typedef struct {
    const char *input;
    const weft_cli_options *options;
    weft_case *lowered;
    weft_graph *graph;
    weft_fft_choice fft; /* that the graph was made with */
    weft_rank_devices devices;
    weft_device device;          /* what those have in common */
    weft_checkpoint *checkpoint; /* that the job resumes, or NULL */
    weft_plan *plan;             /* of what is left to run */
    weft_plan_summary summary;   /* of the whole */
    weft_tuning tuning;          /* what the plan was asked for */
    bool is_tuning_stored;
    bool has_team_failed; /* as every rank knows */
    double started;       /* by weft_cli_now */
    double plan_seconds, compile_seconds;
} weft_cli_job;

double weft_cli_now(void);

/* As far as the graph, which needs no device. */
weft_status weft_cli_job_load(weft_cli_job *job, const char *input, const weft_cli_options *options,
                              weft_error *err);
/* Makes the case and the graph again, for a job that has no plan. */
weft_status weft_cli_job_lower(weft_cli_job *job, bool first_lowering, weft_error *err);
/* As far as the plan, with a stored tuning unless the options have their own. */
weft_status weft_cli_job_plan(weft_cli_job *job, const char *input, const weft_cli_options *options,
                              weft_error *err);
/* Of the job's graph or a part of it, for the job's devices. */
weft_status weft_cli_job_plan_graph(const weft_cli_job *job, const weft_graph *graph,
                                    const weft_plan_options *options, weft_plan **out, weft_error *err);
/* Builds the plan's programs in *context. That may be NULL or an earlier job's, and the caller destroys it.
 */
weft_status weft_cli_job_compile(weft_cli_job *job, weft_context **context, weft_error *err);
/* Tries an FFT library that is only a default, and plans again with the native FFT if it fails. Compiling
 * does this too. */
weft_status weft_cli_job_settle_fft(weft_cli_job *job, weft_context **context, weft_error *err);
/* Compiles if the graph has OpenCL of the user's own, the one kind of bad input that planning cannot find. */
weft_status weft_cli_job_check_source(weft_cli_job *job, weft_context **context, weft_error *err);
void weft_cli_job_release(weft_cli_job *job);

/* In units of lowered->work_unit. */
double weft_cli_job_work(const weft_cli_job *job);
/* 1, or less if the job resumes a checkpoint. */
double weft_cli_job_share_left(const weft_cli_job *job);
/* A front end's reals, or the widest in a graph file's arithmetic. */
weft_type weft_cli_job_precision(const weft_cli_job *job);

#endif
