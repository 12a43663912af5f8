#include "cli/bench/request.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "weft/case.h"

static const double DEFAULT_BUDGET = 15, DEFAULT_TOLERANCE = 1e-4;

typedef struct {
    const char *format, *budget, *samples, *tolerance, *against, *against_flags, *peer;
    bool against_unfused;
} typed_values;

/* Does nothing for a NULL value. */
static weft_status add_flag(weft_cli_words *flags, const char *name, const char *value, weft_error *err)
{
    if (!value)
        return WEFT_OK;
    WEFT_TRY(weft_cli_words_add(flags, name, err));
    return weft_cli_words_add(flags, value, err);
}

static const char *shape_name(weft_shape shape)
{
    return shape == WEFT_SHAPE_AUTO ? NULL : shape == WEFT_SHAPE_GPU ? "gpu" : "cpu";
}

static int order_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *fft_name(const weft_cli_options *run)
{
    return run->fft < 0 ? NULL : weft_fft_backend_names[run->fft];
}

static weft_status pass_on_flags(weft_cli_bench_request *request, weft_error *err)
{
    const weft_cli_options *run = &request->run;
    if (run->out)
        return weft_fail(err, WEFT_BAD_INPUT, "--out has no meaning here; `weft run` takes it");
    WEFT_TRY(weft_cli_options_vet_for_timing(run, err));
    if (run->settings.count)
        qsort(run->settings.items, run->settings.count, sizeof *run->settings.items, order_words);
    for (size_t i = 0; i < run->settings.count; i++)
        WEFT_TRY(add_flag(&request->problem_flags, "--set", run->settings.items[i], err));
    WEFT_TRY(add_flag(&request->problem_flags, "--device", run->device, err));
    WEFT_TRY(add_flag(&request->problem_flags, "--precision",
                      run->has_precision ? weft_type_names[run->precision] : NULL, err));

    /* Always given, so that a stored tuning cannot change what a series measures. */
    request->tuning = weft_tuning_spell(&run->plan.tuning);
    WEFT_TRY(add_flag(&request->speed_flags, "--tuning",
                      *request->tuning.text ? request->tuning.text : "depth=0", err));
    WEFT_TRY(add_flag(&request->speed_flags, "--shape", shape_name(run->plan.shape), err));
    WEFT_TRY(add_flag(&request->speed_flags, "--fft", fft_name(run), err));
    if (run->plan.no_fuse)
        WEFT_TRY(weft_cli_words_add(&request->speed_flags, "--no-fuse", err));
    return request->no_kernel_times ? WEFT_OK
                                    : weft_cli_words_add(&request->speed_flags, "--time-kernels", err);
}

static weft_status choose_other_side(const typed_values *typed, weft_cli_bench_request *request,
                                     weft_error *err)
{
    const bool has_flags = typed->against_flags || typed->against_unfused;
    if (typed->peer && (typed->against || has_flags))
        return weft_fail(err, WEFT_BAD_INPUT, "--peer and --against each name the other side; give one");
    if (!typed->peer && !typed->against && !has_flags)
        return WEFT_OK;
    request->other_kind = typed->peer ? "peer" : has_flags ? "flags" : "build";

    char *flags = NULL;
    if (asprintf(&flags, "%s%s%s", typed->against_unfused ? "--no-fuse" : "",
                 typed->against_unfused && typed->against_flags ? " " : "",
                 typed->against_flags ? typed->against_flags : "") < 0)
        return weft_fail_memory(err);
    request->other_flags_text = flags;
    const char *command = typed->peer ? typed->peer : typed->against;
    char *label = NULL;
    if (asprintf(&label, "%s%s%s", command ? command : "", command && has_flags ? " " : "", flags) < 0)
        return weft_fail_memory(err);
    request->other_label = label;
    for (char *rest = NULL, *word = strtok_r(flags, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        WEFT_TRY(weft_cli_words_add(&request->other_flags, word, err));

    weft_side *other = &request->protocol.other;
    *other = typed->peer ? (weft_side){.peer = typed->peer} : request->protocol.own;
    other->flags[2] = request->other_flags.items;
    if (typed->against)
        other->program = typed->against;
    return WEFT_OK;
}

static weft_status read_values(const typed_values *typed, weft_cli_bench_request *request, weft_error *err)
{
    static const char *const no_fuse[] = {"--no-fuse", NULL};
    weft_protocol *protocol = &request->protocol;
    *protocol = (weft_protocol){.budget = DEFAULT_BUDGET, .tolerance = DEFAULT_TOLERANCE};
    WEFT_TRY(weft_cli_format_parse(typed->format, &request->format, err));
    WEFT_TRY(weft_cli_number_parse("--budget", typed->budget, 0, 1e6, &protocol->budget, err));
    WEFT_TRY(weft_cli_number_parse("--tolerance", typed->tolerance, 0, 1, &protocol->tolerance, err));
    WEFT_TRY(weft_cli_count_parse("--samples", typed->samples, 1, 10000, &protocol->samples, err));

    if (readlink("/proc/self/exe", request->program, sizeof request->program - 1) < 0)
        return weft_fail(err, WEFT_FAILED, "cannot find weft's own program in /proc/self/exe");
    WEFT_TRY(pass_on_flags(request, err));
    protocol->own =
        (weft_side){request->program, {request->problem_flags.items, request->speed_flags.items}, NULL};
    protocol->unfused = (weft_side){request->program, {request->problem_flags.items, no_fuse}, NULL};
    return choose_other_side(typed, request, err);
}

weft_status weft_cli_bench_parse(int argc, char **argv, weft_cli_bench_request *out, weft_error *err)
{
    *out = (weft_cli_bench_request){0};
    typed_values typed = {0};
    const weft_cli_flag flags[] = {
        {"--list", NULL, "List the named benchmarks, and run nothing", .is_set = &out->list},
        {"--against", "OTHER_WEFT", "Interleave with another build", .value = &typed.against},
        {"--against-unfused", NULL, "Interleave with --no-fuse", .is_set = &typed.against_unfused},
        {"--against-flags", "FLAGS", "Interleave with other flags: --against-flags='--tuning depth=1'",
         .value = &typed.against_flags},
        {"--peer", "COMMAND", "Interleave with a shell command, which finds the input in $WEFT_INPUT",
         .value = &typed.peer},
        {"--budget", "SECONDS", "Stop sampling a benchmark after this long, steady or not (default: 15)",
         .value = &typed.budget},
        {"--samples", "N", "Take exactly N samples", .value = &typed.samples},
        {"--tolerance", "SHARE",
         "How far an answer may be from that of --no-fuse (default: 1e-4 of its peak)",
         .value = &typed.tolerance},
        {"--no-kernel-times", NULL, "Time no kernel, since that slows very short launches",
         .is_set = &out->no_kernel_times},
        {"--machine", "NAME", "Store under this machine's name, as CI runners should",
         .value = &out->machine},
        {"--revision", "REV", "Store under this revision (default: the checkout's)", .value = &out->revision},
        {"--format", "table|json|csv", "How to print the results", .value = &typed.format},
        {0},
    };
    const weft_cli_syntax syntax = {
        .usage = "[NAME|INPUT]... [OPTION]...",
        .description =
            "Times whole runs of named benchmarks (default: the suite) or of any input, checks their "
            "answers,\n"
            "and stores every sample for `weft history`. A ratio is the other side's time over this one's.",
        .most_words = SIZE_MAX,
        .flags = flags};
    WEFT_TRY(weft_cli_options_parse(argc, argv, syntax, &out->run, err));
    const weft_status status = out->run.helped ? WEFT_OK : read_values(&typed, out, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "weft bench: ");
    return status;
}

void weft_cli_bench_release(weft_cli_bench_request *request)
{
    weft_cli_options_release(&request->run);
    weft_cli_words_release(&request->problem_flags);
    weft_cli_words_release(&request->speed_flags);
    weft_cli_words_release(&request->other_flags);
    free(request->other_flags_text);
    free(request->other_label);
}

char *weft_cli_bench_settings(const weft_cli_bench_request *request, const char *input, int threads)
{
    const weft_cli_options *run = &request->run;
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (!to)
        return NULL;
    for (size_t i = 0; i < run->settings.count; i++)
        fprintf(to, "%s ", run->settings.items[i]);
    if (run->has_precision && (run->precision == WEFT_F64 || weft_case_defaults_to_f64(input)))
        fprintf(to, "precision=%s ", weft_type_names[run->precision]);
    if (shape_name(run->plan.shape))
        fprintf(to, "shape=%s ", shape_name(run->plan.shape));
    if (fft_name(run))
        fprintf(to, "fft=%s ", fft_name(run));
    if (*request->tuning.text)
        fprintf(to, "tuning=%s ", request->tuning.text);
    fprintf(to, "%s%sthreads=%d", run->plan.no_fuse ? "no-fuse " : "",
            request->no_kernel_times ? "no-kernel-times " : "", threads);
    fclose(to);
    return text;
}
