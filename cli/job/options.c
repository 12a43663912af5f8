#include "cli/job/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/tune/spelling.h"
#include "weft/case.h"

/* The values that need more reading, as they were typed. */
typedef struct {
    const char *precision, *shape, *fft, *tuning, *checkpoint_every;
    weft_cli_words settings;
} typed_values;

weft_status weft_cli_settings_add(weft_cli_words *settings, const char *setting, weft_error *err)
{
    const size_t name_length = strcspn(setting, "=");
    if (name_length == 0 || !setting[name_length] || !setting[name_length + 1])
        return weft_fail(err, WEFT_BAD_INPUT, "--set: expected NAME=VALUE, got \"%s\"", setting);
    for (size_t i = 0; i < settings->count; i++) {
        if (strncmp(settings->items[i], setting, name_length + 1) == 0) {
            settings->items[i] = setting;
            return WEFT_OK;
        }
    }
    return weft_cli_words_add(settings, setting, err);
}

static weft_status read_seconds(const char *text, double *out, weft_error *err)
{
    char *end = NULL;
    *out = strtod(text, &end);
    if (*end || !(*out > 0) || isinf(*out))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "--checkpoint-every: expected a positive number of seconds, got \"%s\"", text);
    return WEFT_OK;
}

static weft_status read_values(const typed_values *typed, weft_cli_options *options, weft_error *err)
{
    int precision = 0, shape = -1;
    WEFT_TRY(weft_cli_choice("--precision", typed->precision, (const char *[]){"f32", "f64", NULL},
                             &precision, err));
    options->precision = precision ? WEFT_F64 : WEFT_F32;
    options->has_precision = typed->precision != NULL;
    WEFT_TRY(weft_cli_choice("--shape", typed->shape, (const char *[]){"cpu", "gpu", NULL}, &shape, err));
    if (shape >= 0)
        options->plan.shape = shape ? WEFT_SHAPE_GPU : WEFT_SHAPE_CPU;
    options->fft = -1;
    options->has_fft = typed->fft != NULL;
    WEFT_TRY(weft_cli_choice(typed->fft ? "--fft" : "WEFT_FFT", typed->fft ? typed->fft : getenv("WEFT_FFT"),
                             weft_fft_backend_names, &options->fft, err));
    WEFT_TRY(weft_tuning_parse(typed->tuning, &options->plan.tuning, err));
    options->has_tuning = typed->tuning != NULL;
    if (typed->checkpoint_every)
        WEFT_TRY(read_seconds(typed->checkpoint_every, &options->checkpoint_seconds, err));
    for (size_t i = 0; i < typed->settings.count; i++)
        WEFT_TRY(weft_cli_settings_add(&options->settings, typed->settings.items[i], err));
    return WEFT_OK;
}

weft_status weft_cli_options_parse(int argc, char **argv, weft_cli_syntax syntax, weft_cli_options *out,
                                   weft_error *err)
{
    *out = (weft_cli_options){0};
    typed_values typed = {0};
    const weft_cli_flag flags[] = {
        {"--out", "DIR", "Folder of the results (default: NAME.out)", .value = &out->out},
        {"--set", "NAME=VALUE", "Override a param; may be repeated", .values = &typed.settings},
        {"--sweep", "NAME=A,B,C", "Once for each value of a param, into a folder each", .value = &out->sweep},
        {"--device", "N|NAME", "By index or part of its name (default: a GPU first), or several as 0,1",
         .value = &out->device},
        {"--precision", "f32|f64", "A front end's reals (default: the domain's); a graph file's types stand",
         .value = &typed.precision},
        {"--no-fuse", NULL, "One launch a node", .is_set = &out->plan.no_fuse},
        {"--shape", "cpu|gpu", "The shape of the kernels (default: the device's)", .value = &typed.shape},
        {"--fft", "native|vkfft|clfft",
         "The FFT back end (default: $WEFT_FFT, else native on a CPU and vkfft on a GPU)",
         .value = &typed.fft},
        {"--tuning", "KEY=VALUE,...",
         "Any of depth=8,tile=32x32,strip=2x8,strip_depth=4,pieces=2,group_size=128", .value = &typed.tuning},
        {"--db", "FILE", "The history and its tunings (default: $WEFT_DB, else in the XDG data folder)",
         .value = &out->db},
        {"--trace", "FILE", "Write Chrome trace JSON, and print each kernel's time", .value = &out->trace},
        {"--time-kernels", NULL, "Put each kernel's time in run.json", .is_set = &out->time_kernels},
        {"--checkpoint-every", "SECONDS",
         "Save a checkpoint this often, besides on SIGINT, SIGTERM and SIGUSR1",
         .value = &typed.checkpoint_every},
        {"--resume", NULL, "Go on from the checkpoint in the folder of the results", .is_set = &out->resume},
        {"--quiet", NULL, "No progress bar, notices or closing line", .is_set = &out->quiet},
        {0},
    };
    syntax.more_flags = flags;
    weft_status status = weft_cli_parse(argc, argv, &syntax, &out->inputs, &out->helped, err);
    if (status == WEFT_OK) {
        status = read_values(&typed, out, err);
        if (status != WEFT_OK)
            weft_error_prefix(err, "weft %s: ", argv[0]);
    }
    weft_cli_words_release(&typed.settings);
    return status;
}

void weft_cli_options_release(weft_cli_options *options)
{
    weft_cli_words_release(&options->inputs);
    weft_cli_words_release(&options->settings);
}

weft_status weft_cli_options_vet_for_timing(const weft_cli_options *options, weft_error *err)
{
    if (options->sweep || options->trace)
        return weft_fail(err, WEFT_BAD_INPUT, "%s has no meaning here; `weft run` takes it",
                         options->sweep ? "--sweep" : "--trace");
    if ((options->checkpoint_seconds > 0 || options->resume) && !options->quiet)
        fputs("--checkpoint-every and --resume have no effect, since timed runs keep no checkpoints\n",
              stderr);
    return WEFT_OK;
}

weft_status weft_cli_options_folder(const weft_cli_options *options, const char *input, char **out,
                                    weft_error *err)
{
    const char *name = strrchr(input, '/') ? strrchr(input, '/') + 1 : input;
    const char *extension = strrchr(name, '.');
    size_t length =
        extension && strcasecmp(extension, ".json") == 0 ? (size_t)(extension - name) : strlen(name);
    const char *kind = memrchr(name, '.', length);
    if (kind && kind != name)
        length = (size_t)(kind - name);
    if ((options->out ? asprintf(out, "%s", options->out) : asprintf(out, "%.*s.out", (int)length, name)) <
        0) {
        *out = NULL;
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the folder's name", input);
    }
    return WEFT_OK;
}
