/* weft tune: gives the search a real device to run on, prints what it found, and stores a winner. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/measure/agreement.h"
#include "bench/tune/search.h"
#include "bench/tune/spelling.h"
#include "cli/cli.h"
#include "cli/flags.h"
#include "cli/job/stored_tuning.h"
#include "cli/signals.h"

static const double default_budget = 60;

typedef struct {
    weft_cli_job job; /* with the planner's own plan */
    weft_context *context;
    weft_plan *variant;
    weft_output *scratch; /* never committed */
    const char *expected_path, *actual_path;
} workbench;

static weft_status plan_variant(void *context, weft_variant *variant, weft_error *err)
{
    workbench *bench = context;
    weft_plan_options options = bench->job.options->plan;
    options.tuning = variant->asked;
    weft_plan_destroy(bench->variant);
    bench->variant = NULL;
    WEFT_TRY(weft_cli_job_plan_graph(&bench->job, bench->job.graph, &options, &bench->variant, err));
    const weft_plan_summary summary = weft_plan_summarise(bench->variant);
    memcpy(variant->plan_hash, summary.plan_hash, sizeof variant->plan_hash);
    variant->got = weft_plan_tuning(bench->variant);
    return WEFT_OK;
}

static weft_status run_variant(void *context, weft_answer_use use, double *seconds, weft_error *err)
{
    const workbench *bench = context;
    const weft_run_options options = {.result_path =
                                          use == WEFT_KEEP_ANSWER ? bench->expected_path : bench->actual_path,
                                      .stop_on_signals = true};
    weft_run_report report = {0};
    WEFT_TRY(weft_cli_signals_run(bench->variant, bench->context, &options, &report, err));
    *seconds = fmax(report.execute_seconds, 1e-9);
    return use == WEFT_CHECK_ANSWER ? weft_results_agree(bench->expected_path, bench->actual_path, 0, err)
                                    : WEFT_OK;
}

static void report_rejection(void *context, const weft_variant *variant, const char *why)
{
    const workbench *bench = context;
    fprintf(stderr, "%s: rejected the tuning %s: %s\n", bench->job.input,
            weft_tuning_spell(&variant->asked).text, why);
}

static double read_clock(void *context)
{
    (void)context;
    return weft_cli_now();
}

/* Finalists first, since their times are surer; rejected variants last. */
static int by_standing(const void *a, const void *b)
{
    const weft_variant *first = a, *second = b;
    if (first->rounds != second->rounds)
        return second->rounds - first->rounds;
    return (first->gain < second->gain) - (first->gain > second->gain);
}

static void print_row(const weft_variant *variant, bool is_default)
{
    char won[32] = "-";
    if (variant->rounds && !is_default)
        snprintf(won, sizeof won, "%d of %d", variant->rounds_won, variant->rounds);
    if (variant->is_rejected)
        printf("%10s %12s %9s  ", "rejected", "-", won);
    else
        printf("%10.4g %12.2f %9s  ", variant->seconds, variant->gain, won);
    if (is_default)
        printf("default (%s)\n", weft_tuning_spell(&variant->got).text);
    else
        printf("%s\n", weft_tuning_spell(&variant->asked).text);
}

static void print_table(const weft_search_result *result)
{
    weft_variant sorted[WEFT_MAX_VARIANTS];
    memcpy(sorted, result->variants, sizeof sorted);
    qsort(sorted, (size_t)result->count, sizeof sorted[0], by_standing);
    printf("%10s %12s %9s  %s\n", "seconds", "default/this", "won", "tuning");
    for (int n = 0; n < result->count; n++)
        print_row(&sorted[n], strcmp(sorted[n].plan_hash, result->variants[0].plan_hash) == 0);
    printf("\n%d variant%s tried%s\n", result->count - 1, result->count == 2 ? "" : "s",
           result->was_cut_short ? " before the budget ran out" : "");
}

static weft_status conclude(const weft_cli_job *job, const weft_search_result *result,
                            const weft_tuning *stored, weft_error *err)
{
    const weft_variant *winner = &result->variants[result->winner];
    if (!job->options->quiet)
        print_table(result);
    if (result->winner) {
        WEFT_TRY(weft_cli_tuning_store(job, &winner->asked, winner->seconds, err));
        printf("%s: stored %s; the default takes %.2f times as long\n", job->input,
               weft_tuning_spell(&winner->asked).text, winner->gain);
        return WEFT_OK;
    }
    /* An earlier winner is the first variant, unless there was no time to try it. */
    const bool has_lost = stored && result->count > 1;
    if (has_lost)
        WEFT_TRY(weft_cli_tuning_store(job, &(weft_tuning){0}, winner->seconds, err));
    printf("%s: no variant clearly beats the default; %s\n", job->input,
           has_lost ? "the earlier tuning is withdrawn" : "nothing is stored");
    return WEFT_OK;
}

static weft_status prepare_scratch(workbench *bench, weft_error *err)
{
    char *folder = NULL;
    WEFT_TRY(weft_cli_options_folder(bench->job.options, bench->job.input, &folder, err));
    const weft_status status = weft_cli_output_create(folder, &bench->scratch, err);
    free(folder);
    WEFT_TRY(status);
    WEFT_TRY(weft_output_stage(bench->scratch, "default.h5", &bench->expected_path, err));
    return weft_output_stage(bench->scratch, "variant.h5", &bench->actual_path, err);
}

static weft_status search_and_store(workbench *bench, const weft_cli_options *typed, double budget,
                                    weft_error *err)
{
    weft_tuning hints[4];
    size_t count = 0;
    bool has_stored = false;
    WEFT_TRY(weft_cli_tuning_find(&bench->job, &hints[0], &has_stored, err));
    count += has_stored;
    if (typed->has_tuning)
        hints[count++] = typed->plan.tuning;
    /* Scaling one value never leads from tiles to none, or from one core to all. */
    hints[count++] = (weft_tuning){.depth = 1};
    hints[count++] = (weft_tuning){.pieces = bench->job.device.compute_units};

    WEFT_TRY(weft_cli_job_compile(&bench->job, &bench->context, err));
    WEFT_TRY(prepare_scratch(bench, err));
    const weft_test_bed bed = {plan_variant, run_variant, report_rejection, read_clock, bench};
    const weft_search_options options = {budget - (weft_cli_now() - bench->job.started), hints, count};
    weft_search_result result;
    WEFT_TRY(weft_search_tuning(&bed, &options, &result, err));
    return conclude(&bench->job, &result, has_stored ? &hints[0] : NULL, err);
}

static weft_status read_budget(const weft_cli_options *options, const char *typed, double *budget,
                               weft_error *err)
{
    WEFT_TRY(weft_cli_options_vet_for_timing(options, err));
    return weft_cli_number_parse("--budget", typed, 0, 1e6, budget, err);
}

static weft_status tune(const weft_cli_options *typed, const char *typed_budget, weft_error *err)
{
    double budget = default_budget;
    weft_status status = read_budget(typed, typed_budget, &budget, err);
    if (status != WEFT_OK) {
        weft_error_prefix(err, "weft tune: ");
        return status;
    }
    weft_cli_options untuned = *typed;
    untuned.plan.tuning = (weft_tuning){0};
    untuned.has_tuning = true;
    workbench bench = {0};
    status = weft_cli_job_plan(&bench.job, typed->inputs.items[0], &untuned, err);
    if (status == WEFT_OK && bench.job.devices.ranks > 1)
        status = weft_fail(err, WEFT_BAD_INPUT, "weft tune: --device %s: a tuning is for one device",
                           typed->device);
    if (status == WEFT_OK)
        status = search_and_store(&bench, typed, budget, err);
    weft_cli_output_destroy(bench.scratch);
    weft_plan_destroy(bench.variant);
    weft_context_destroy(bench.context);
    weft_cli_job_release(&bench.job);
    return status;
}

int weft_cli_tune(int argc, char **argv)
{
    const char *budget = NULL;
    const weft_cli_syntax syntax = {
        .usage = "INPUT [OPTION]...",
        .description =
            "Times the input with other tiles, depths and work-group sizes, and checks each answer. A\n"
            "tuning that clearly beats the default is stored in the history, where `weft run` finds it.\n"
            "--tuning names one to try first. No results are kept.",
        .fewest_words = 1,
        .most_words = 1,
        .flags = (const weft_cli_flag[]){
            {"--budget", "SECONDS", "Search for about this long (default: 60)", .value = &budget}, {0}}};
    weft_error err;
    weft_cli_options options;
    weft_status status = weft_cli_options_parse(argc, argv, syntax, &options, &err);
    if (status == WEFT_OK && !options.helped)
        status = tune(&options, budget, &err);
    weft_cli_options_release(&options);
    return weft_cli_finish(status, &err);
}
