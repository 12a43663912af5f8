#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/compare/tolerance.h"
#include "cli/compare/verify_runs.h"
#include "cli/job/inputs.h"
#include "cli/signals.h"
#include "cli/sweep/sweep.h"

typedef struct {
    weft_arena arena;
    weft_cli_runs runs;
    const char *second_device; /* NULL to compare with the unfused graph */
    weft_output *output;
    bool differs;
} verification;

/* The results of whole runs are kept if there is an --out, and those of prefixes never. */
static weft_status stage_results(verification *state, const char *out, const char *const names[2],
                                 weft_error *err)
{
    const char *temporary = getenv("TMPDIR");
    weft_cli_output_destroy(state->output);
    state->output = NULL;
    WEFT_TRY(weft_cli_output_create(out                         ? out
                                    : temporary && temporary[0] ? temporary
                                                                : "/tmp",
                                    &state->output, err));
    for (int side = 0; side < 2; side++)
        WEFT_TRY(weft_output_stage(state->output, names[side], &state->runs.ways[side].result_path, err));
    return WEFT_OK;
}

static void print_finding(const verification *state, const weft_trial *whole, const char *subject)
{
    const struct weft_cli_way *ways = state->runs.ways;
    if (ways[0].job->options->quiet && !state->differs)
        return;
    printf("%s: the runs %s and %s %s", subject, ways[0].name, ways[1].name,
           state->differs ? "differ" : "agree");
    if (whole->failure)
        printf("\n%s\n", whole->failure);
    else
        printf("; %s\n", weft_comparison_summary(&whole->comparison, state->runs.arena));
    weft_comparison_print(&whole->comparison, state->differs ? WEFT_DIFFERENT : WEFT_CLOSE, stdout);
    fflush(stdout);
}

static weft_status compare_ways(verification *state, const char *subject, weft_error *err)
{
    weft_cli_runs *runs = &state->runs;
    const weft_cli_job *first = runs->ways[0].job;
    const char *out = first->options->out;
    runs->rules.stems_from_f32 = first->summary.has_f32;
    weft_trial whole;
    WEFT_TRY(stage_results(state, out, (const char *[]){"verify-first.h5", "verify-second.h5"}, err));
    WEFT_TRY(weft_cli_runs_try_whole(runs, &whole, err));
    if (out && !whole.failure) {
        WEFT_TRY(weft_cli_inputs_spare(first, state->output, err));
        WEFT_TRY(weft_cli_output_commit(state->output, err));
    }
    state->differs = weft_trial_differs(&whole);
    print_finding(state, &whole, subject);
    if (!state->differs)
        return WEFT_OK;
    WEFT_TRY(stage_results(state, out, (const char *[]){"prefix-first.h5", "prefix-second.h5"}, err));
    const weft_search search = {&state->arena, first->lowered->document, first->graph,
                                weft_cli_runs_try_prefix, runs};
    return weft_search_first_difference(&search, &whole, stdout, err);
}

static weft_status compare_in_arena(verification *state, const char *point, weft_error *err)
{
    struct weft_cli_way *ways = state->runs.ways;
    if (setjmp(state->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the comparison", ways[0].job->input);
    for (int side = 0; side < 2; side++) {
        const weft_device *device = &ways[side].job->device;
        ways[side].name = state->second_device ? weft_arena_format(&state->arena, "on device %d (%s)",
                                                                   device->index, device->name)
                          : side               ? "unfused"
                                               : "as planned";
    }
    const char *input = ways[0].job->input;
    return compare_ways(state, point ? weft_arena_format(&state->arena, "%s at %s", input, point) : input,
                        err);
}

/* A sweep ends at the first point that differs. */
static weft_status verify_job(void *context, const char *point, weft_cli_job *job, weft_error *err)
{
    verification *state = context;
    if (state->differs)
        return WEFT_OK;
    weft_cli_options options = *job->options;
    options.quiet = true;
    if (state->second_device) {
        options.device = state->second_device;
    } else {
        options.plan = (weft_plan_options){.no_fuse = true};
        options.has_tuning = true;
        options.fft = WEFT_FFT_NATIVE;
    }
    weft_cli_job second;
    weft_status status = weft_cli_job_plan(&second, job->input, &options, err);
    options.quiet = job->options->quiet;
    state->runs.ways[0].job = job;
    state->runs.ways[1].job = &second;
    if (status == WEFT_OK)
        status = compare_in_arena(state, point, err);
    state->runs.ways[0].job = state->runs.ways[1].job = NULL;
    weft_cli_job_release(&second);
    return status;
}

static weft_status verify_input(verification *state, const weft_cli_options *options, weft_error *err)
{
    if (options->sweep)
        return weft_cli_sweep_visit(options, verify_job, state, err);
    weft_cli_job job;
    weft_status status = weft_cli_job_plan(&job, options->inputs.items[0], options, err);
    if (status == WEFT_OK)
        status = verify_job(state, NULL, &job, err);
    weft_cli_job_release(&job);
    return status;
}

static weft_status verify(verification *state, weft_cli_options options, weft_error *err)
{
    const char *comma = options.device ? strchr(options.device, ',') : NULL;
    if (!comma)
        return verify_input(state, &options, err);
    if (comma == options.device || !comma[1] || strchr(comma + 1, ','))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "weft verify: --device: expected one device, or two as A,B, got \"%s\"",
                         options.device);
    char *first = strndup(options.device, (size_t)(comma - options.device));
    if (!first)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a device's name");
    options.device = first;
    state->second_device = comma + 1;
    const weft_status status = verify_input(state, &options, err);
    free(first);
    return status;
}

int weft_cli_verify(int argc, char **argv)
{
    weft_cli_tolerance typed = {0};
    const weft_cli_flag flags[] = {WEFT_CLI_TOLERANCE_FLAGS(typed), {0}};
    const weft_cli_syntax syntax = {
        .usage = "INPUT [OPTION]...",
        .description =
            "Runs the input as planned and unfused, or with --device A,B on two devices. If the results "
            "differ,\n"
            "it names the first node whose output does, and exits with 3. Only --out keeps the two results.",
        .fewest_words = 1,
        .most_words = 1,
        .flags = flags};
    weft_error err;
    weft_cli_options options;
    verification state = {.runs.arena = &state.arena};
    weft_status status = weft_cli_options_parse(argc, argv, syntax, &options, &err);
    if (status == WEFT_OK && !options.helped)
        status = weft_cli_tolerance_read(argv[0], &typed, &state.runs.rules, &err);
    if (status == WEFT_OK && !options.helped)
        status = verify(&state, options, &err);
    weft_cli_output_destroy(state.output);
    for (int side = 0; side < 2; side++)
        weft_context_destroy(state.runs.ways[side].context);
    weft_arena_release(&state.arena);
    weft_cli_options_release(&options);
    weft_cli_words_release(&typed.ignored);
    const int exit_status = weft_cli_finish(status, &err);
    /* A search that could not finish does not undo the difference. */
    return state.differs && status != WEFT_INTERRUPTED ? WEFT_EXIT_DIFFERENT : exit_status;
}
