#include <stdlib.h>

#include "cli/cli.h"
#include "cli/job/results.h"
#include "cli/ranks.h"
#include "cli/sweep/sweep.h"
#include "cli/units.h"

static void print_closing_line(const weft_cli_job *job, const char *folder, double execute_seconds)
{
    const weft_plan_summary *plan = &job->summary;
    printf("%s: %zu node%s in %zu kernel%s", folder, plan->nodes, plan->nodes == 1 ? "" : "s", plan->kernels,
           plan->kernels == 1 ? "" : "s");
    if (job->devices.ranks > 1)
        printf(" on %d ranks", job->devices.ranks);
    printf(", %s in all", weft_cli_duration(weft_cli_now() - job->started).text);
    if (execute_seconds > 0)
        printf(", %s executing at %s%s/s", weft_cli_duration(execute_seconds).text,
               weft_cli_amount(weft_cli_job_work(job) * weft_cli_job_share_left(job) / execute_seconds).text,
               job->lowered->work_unit);
    putchar('\n');
}

static weft_status run_once(const weft_cli_options *options, const char *folder, weft_error *err)
{
    weft_cli_job job;
    weft_context *context = NULL;
    double execute_seconds = 0;
    weft_status status = weft_cli_job_plan(&job, options->inputs.items[0], options, err);
    if (status == WEFT_OK)
        status = weft_cli_results_produce(&job, &context, folder, &execute_seconds, err);
    if (status == WEFT_OK && !options->quiet)
        print_closing_line(&job, folder, execute_seconds);
    weft_context_destroy(context);
    weft_cli_job_release(&job);
    return status;
}

static weft_status run(const weft_cli_options *options, weft_error *err)
{
    char *folder = NULL;
    WEFT_TRY(weft_cli_options_folder(options, options->inputs.items[0], &folder, err));
    const weft_status status =
        options->sweep ? weft_cli_sweep_run(options, folder, err) : run_once(options, folder, err);
    free(folder);
    return status;
}

/* These decide whether a rank plans a job, and how many. The rest is compared for each job. */
static weft_status match_ranks(const weft_cli_options *options, weft_error *err)
{
    weft_status status =
        weft_cli_ranks_match_text(options->team, "--help", options->helped ? "it" : NULL, err);
    if (status == WEFT_OK)
        status = weft_cli_ranks_match_text(options->team, "--sweep", options->sweep, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "weft run: ");
    return status;
}

int weft_cli_run(int argc, char **argv)
{
    const weft_cli_syntax syntax = {
        .usage = "INPUT [OPTION]...",
        .description =
            "Runs a graph (*.weft.json) or a case (*.fdtd.json, *.cosmo.json, *.transport.json, model.xml,\n"
            "*.integrals.json, dns.in). A finished run leaves result.h5, the domain's own files and "
            "run.json;\n"
            "any other leaves earlier results as they were.",
        .fewest_words = 1,
        .most_words = 1};
    weft_error err;
    weft_cli_options options;
    weft_status status = weft_cli_options_parse(argc, argv, syntax, &options, &err);
    options.team = weft_cli_team();
    status = weft_cli_ranks_agree(options.team, status, &err);
    if (status == WEFT_OK)
        status = match_ranks(&options, &err);
    if (status == WEFT_OK && !options.helped)
        status = run(&options, &err);
    weft_cli_options_release(&options);
    return weft_cli_finish(status, &err);
}
