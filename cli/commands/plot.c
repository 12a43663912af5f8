#include "plot/plot.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/flags.h"
#include "cli/signals.h"
#include "plot/draw/legible.h"

enum { UNCHOSEN = -1, PAGE = WEFT_PICTURE_SVG + 1, LONGEST_FILE_STEM = 200 };

/* A weft_picture_format, or PAGE. */
static const char *const formats[] = {"png", "svg", "html", NULL};

typedef struct {
    const char *out, *format, *axis, *index, *frame, *scale, *range;
} plot_flags;

typedef struct {
    weft_arena arena;
    weft_plot_options options;
    int format;
    const char *folder;
    const char *file_name; /* NULL unless --out names a file */
    weft_results results;
    weft_output *output;
    FILE *unfinished; /* a file that a failure has left open */
    weft_names written;
    weft_text paths;
} plot_job;

static weft_status parse_integer(const char *flag, const char *text, int64_t *out, weft_error *err)
{
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    if (end == text || *end || errno)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: expected a whole number, got \"%s\"", flag, text);
    return WEFT_OK;
}

static weft_status split_list(weft_arena *arena, const char *flag, const char *text, const char **items,
                              int *count, weft_error *err)
{
    for (char *rest = text ? weft_arena_format(arena, "%s", text) : NULL; rest;) {
        if (*count == WEFT_MOST_CUTS)
            return weft_fail(err, WEFT_BAD_INPUT, "%s: expected at most %d items, got \"%s\"", flag,
                             WEFT_MOST_CUTS, text);
        items[(*count)++] = strsep(&rest, ",");
    }
    return WEFT_OK;
}

static weft_status parse_range(const char *text, weft_plot_options *options, weft_error *err)
{
    char *comma, *end = NULL;
    options->low = strtod(text, &comma);
    if (comma != text && *comma == ',')
        options->high = strtod(comma + 1, &end);
    if (!end || end == comma + 1 || *end || !isfinite(options->low) || !isfinite(options->high) ||
        options->low >= options->high)
        return weft_fail(err, WEFT_BAD_INPUT, "--range: expected LOW,HIGH with LOW below HIGH, got \"%s\"",
                         text);
    options->has_range = true;
    return WEFT_OK;
}

static weft_status parse_options(plot_job *job, const plot_flags *flags, weft_error *err)
{
    weft_view *view = &job->options.view;
    const char *indices[WEFT_MOST_CUTS];
    WEFT_TRY(split_list(&job->arena, "--axis", flags->axis, view->axes, &view->axis_count, err));
    int index_count = 0;
    WEFT_TRY(split_list(&job->arena, "--index", flags->index, indices, &index_count, err));
    for (int i = 0; i < index_count; i++)
        WEFT_TRY(parse_integer("--index", indices[i], &view->indices[i], err));
    view->index_count = index_count;
    view->has_frame = flags->frame != NULL;
    if (flags->frame)
        WEFT_TRY(parse_integer("--frame", flags->frame, &view->frame, err));
    int scale = WEFT_SCALE_USUAL;
    WEFT_TRY(weft_cli_choice("--scale", flags->scale, (const char *[]){"linear", "log", NULL}, &scale, err));
    job->options.scale = (weft_scale_choice)scale;
    return flags->range ? parse_range(flags->range, &job->options, err) : WEFT_OK;
}

/* --out is a file if it ends as one of the formats does, and otherwise a folder. */
static weft_status choose_destination(plot_job *job, const plot_flags *flags, const char *results_folder,
                                      bool has_name, weft_error *err)
{
    job->format = UNCHOSEN;
    WEFT_TRY(weft_cli_choice("--format", flags->format, formats, &job->format, err));
    job->folder =
        flags->out ? flags->out : weft_arena_adopt(&job->arena, weft_path_join(results_folder, "plots"));
    const char *ending = flags->out ? strrchr(flags->out, '.') : NULL;
    for (int format = 0; ending && formats[format]; format++) {
        if (strcasecmp(ending + 1, formats[format]) != 0)
            continue;
        if (job->format != UNCHOSEN && job->format != format)
            return weft_fail(err, WEFT_BAD_INPUT, "--format: is %s, but --out names \"%s\"", flags->format,
                             flags->out);
        job->format = format;
        job->file_name = basename(flags->out);
        const int length = (int)(job->file_name - flags->out);
        job->folder = length ? weft_arena_format(&job->arena, "%.*s", length, flags->out) : ".";
    }
    if (job->format == UNCHOSEN)
        job->format = has_name ? WEFT_PICTURE_PNG : PAGE;
    return WEFT_OK;
}

static weft_status parse_request(plot_job *job, const plot_flags *flags, const char *folder, const char *name,
                                 weft_error *err)
{
    if (!name && (flags->axis || flags->index || flags->frame || flags->scale || flags->range))
        return weft_fail(err, WEFT_BAD_INPUT, "--axis, --index, --frame, --scale and --range need a NAME");
    WEFT_TRY(parse_options(job, flags, err));
    return choose_destination(job, flags, folder, name != NULL, err);
}

static const char *name_file(plot_job *job, const char *result_name)
{
    char *stem =
        weft_legible(&job->arena, weft_arena_format(&job->arena, "%.*s", LONGEST_FILE_STEM, result_name));
    for (char *slash = strchr(stem, '/'); slash; slash = strchr(slash, '/'))
        *slash = '-';
    const char *name = weft_arena_format(&job->arena, "%s.%s", stem, formats[job->format]);
    for (int copy = 2; weft_names_find(&job->written, name) >= 0; copy++)
        name = weft_arena_format(&job->arena, "%s-%d.%s", stem, copy, formats[job->format]);
    weft_names_add(&job->arena, &job->written, name, 0);
    return name;
}

static weft_status write_file(plot_job *job, const char *stem, weft_plot_result_list shown, weft_error *err)
{
    const char *name = job->file_name ? job->file_name : name_file(job, stem), *waiting_path;
    const char *path = weft_arena_adopt(&job->arena, weft_path_join(job->folder, name));
    weft_text_add(&job->paths, "%s\n", path);
    WEFT_TRY(weft_output_stage(job->output, name, &waiting_path, err));
    WEFT_TRY(weft_file_create(waiting_path, &job->unfinished, err));
    FILE *file = job->unfinished;
    WEFT_TRY(job->format == PAGE ? weft_plot_page(&job->results, shown, &job->options, file, err)
                                 : weft_plot_picture(shown.items, &job->options,
                                                     (weft_picture_format)job->format, file, err));
    job->unfinished = NULL;
    return weft_file_finish(file, path, err);
}

static weft_status plot(plot_job *job, const plot_flags *flags, const char *folder, const char *name,
                        weft_error *err)
{
    if (setjmp(job->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the list of results", folder);
    job->paths.arena = &job->arena;
    if (parse_request(job, flags, folder, name, err) != WEFT_OK) {
        weft_error_prefix(err, "weft plot: ");
        return WEFT_BAD_INPUT;
    }
    weft_plot_result_list chosen;
    WEFT_TRY(weft_results_find(&job->arena, folder, &job->results, err));
    WEFT_TRY(weft_results_select(&job->results, name, &chosen, err));
    if (job->file_name && job->format != PAGE && chosen.count > 1)
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "weft plot: --out: \"%s\" is one picture, but there are %d results; name one such as "
            "\"%s\", or give a folder",
            flags->out, chosen.count, chosen.items[0].name);

    WEFT_TRY(weft_cli_output_create(job->folder, &job->output, err));
    if (job->format == PAGE)
        WEFT_TRY(write_file(job, name ? name : "index", chosen, err));
    for (int i = 0; job->format != PAGE && i < chosen.count; i++)
        WEFT_TRY(write_file(job, chosen.items[i].name, (weft_plot_result_list){&chosen.items[i], 1, 1}, err));
    WEFT_TRY(weft_cli_output_commit(job->output, err));
    fputs(weft_text_string(&job->paths), stdout);
    return WEFT_OK;
}

int weft_cli_plot(int argc, char **argv)
{
    plot_flags flags = {0};
    const weft_cli_flag known[] = {
        {"--out", "FILE|DIR", "A .png, .svg or .html file, or a folder (default: DIR/plots)",
         .value = &flags.out},
        {"--format", "png|svg|html", "Default: png with a NAME, html without", .value = &flags.format},
        {"--axis", "A[,B]", "The axes to hold fixed: i, j, k, l; x, y, z; theta, phi", .value = &flags.axis},
        {"--index", "N[,M]", "Where to hold them (default: the middle)", .value = &flags.index},
        {"--frame", "N", "A frame, or a far field's frequency; -1 is the last", .value = &flags.frame},
        {"--scale", "linear|log", "The scale of the values", .value = &flags.scale},
        {"--range", "LOW,HIGH", "The range of the values (default: all of them)", .value = &flags.range},
        {0}};
    const weft_cli_syntax syntax = {
        .usage = "DIR [NAME] [OPTION]...",
        .description =
            "Draws the result NAME of the run in DIR, or one page with all its results, and prints the\n"
            "paths that it wrote. NAME is a dataset of result.h5, an FDTD probe, or one of its files.",
        .fewest_words = 1,
        .most_words = 2,
        .flags = known};
    weft_error err;
    weft_cli_words words;
    bool helped = false;
    weft_status status = weft_cli_parse(argc, argv, &syntax, &words, &helped, &err);
    if (status == WEFT_OK && !helped) {
        plot_job job = {0};
        status = plot(&job, &flags, words.items[0], words.items[1], &err);
        if (job.unfinished)
            fclose(job.unfinished);
        weft_cli_output_destroy(job.output);
        weft_results_release(&job.results);
        weft_arena_release(&job.arena);
    }
    weft_cli_words_release(&words);
    return weft_cli_finish(status, &err);
}
