#include "plot/read/results.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/holder.h"
#include "base/suggest.h"
#include "base/text.h"

static weft_status (*const finders[])(weft_results *, weft_error *) = {
    weft_find_datasets,          weft_find_fdtd_files,      weft_find_cosmo_results,
    weft_find_transport_results, weft_find_channel_results, weft_find_integrals_results};

typedef struct {
    struct dirent **entries;
    int count;
} listing;

static void release_listing(void *holder)
{
    const listing *files = holder;
    for (int i = 0; i < files->count; i++)
        free(files->entries[i]);
    free((void *)files->entries);
}

static weft_status list_files(weft_results *results, weft_error *err)
{
    listing *files = WEFT_HOLDER(results->arena, listing, release_listing);
    files->count = scandir(results->folder, &files->entries, NULL, versionsort);
    if (files->count < 0)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: cannot open the folder: %s (name the --out of a run)",
                         results->folder, strerror(errno));
    for (int i = 0; i < files->count; i++)
        WEFT_PUSH(results->arena, results->files, files->entries[i]->d_name);
    return WEFT_OK;
}

weft_status weft_results_find(weft_arena *arena, const char *folder, weft_results *out, weft_error *err)
{
    *out = (weft_results){.arena = arena, .folder = folder};
    WEFT_TRY(list_files(out, err));
    const char *record = weft_arena_adopt(arena, weft_path_join(folder, "run.json"));
    if (access(record, F_OK) == 0)
        WEFT_TRY(weft_json_load(record, 0, &out->record, err));
    for (size_t i = 0; i < WEFT_COUNT(finders); i++)
        WEFT_TRY(finders[i](out, err));
    if (out->list.count == 0)
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "%s: holds no results (name the --out of a run, or the folder of one point of a sweep)", folder);
    return WEFT_OK;
}

void weft_results_release(weft_results *results)
{
    json_decref(results->record);
    results->record = NULL;
}

static weft_status refuse_name(const weft_results *results, const char *name, weft_error *err)
{
    enum { MOST_LISTED = 8 };
    weft_suggestion suggestion = {.misspelt = name};
    weft_text known = {.arena = results->arena};
    int count = 0;
    WEFT_EACH (i, results->list) {
        const weft_plot_result *result = &results->list.items[i];
        weft_suggestion_offer(&suggestion, result->name);
        if (result->is_repeat)
            continue;
        for (const char *end = strpbrk(result->name, "_/"); end; end = strpbrk(end + 1, "_/"))
            weft_suggestion_offer(&suggestion, weft_arena_format(results->arena, "%.*s",
                                                                 (int)(end - result->name), result->name));
        if (count++ < MOST_LISTED)
            weft_text_add(&known, "%s\"%s\"", count > 1 ? ", " : "; it has ", result->name);
    }
    if (count > MOST_LISTED)
        weft_text_add(&known, " and %d more", count - MOST_LISTED);
    return weft_fail(err, WEFT_BAD_INPUT, "%s: no result is named \"%s\"%s", results->folder, name,
                     suggestion.hint[0] ? suggestion.hint : weft_text_string(&known));
}

static bool is_named(const weft_plot_result *result, const char *name)
{
    return strcmp(result->name, name) == 0 || (!result->dataset && strcmp(basename(result->path), name) == 0);
}

static bool continues(const char *name, const char *start)
{
    const size_t length = strlen(start);
    return strncmp(name, start, length) == 0 && (name[length] == '_' || name[length] == '/');
}

weft_status weft_results_select(const weft_results *results, const char *name, weft_plot_result_list *out,
                                weft_error *err)
{
    weft_plot_result_list exact = {0}, family = {0};
    WEFT_EACH (i, results->list) {
        const weft_plot_result *result = &results->list.items[i];
        if (name && is_named(result, name))
            WEFT_PUSH(results->arena, exact, *result);
        else if (!result->is_repeat && (!name || continues(result->name, name)))
            WEFT_PUSH(results->arena, family, *result);
    }
    /* A probe called "time" means its own files, and not the dataset that they repeat. */
    *out = exact.count && !(exact.items[0].is_repeat && family.count) ? exact : family;
    return out->count || !name ? WEFT_OK : refuse_name(results, name, err);
}

weft_status weft_plot_result_read(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                  weft_error *err)
{
    figure->title = result->name;
    const weft_status status = result->read(result, view, figure, err);
    if (status != WEFT_OK && result->dataset)
        weft_error_prefix(err, "%s:/%s: ", result->path, result->dataset);
    else if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", result->path);
    return status;
}

weft_status weft_view_frame(const weft_view *view, int64_t count, int64_t *out, weft_error *err)
{
    const int64_t frame = view->has_frame ? view->frame : -1;
    if (frame < -count || frame >= count)
        return weft_fail(err, WEFT_BAD_INPUT, "--frame: expected 0 to %" PRId64 ", got %" PRId64, count - 1,
                         frame);
    *out = frame < 0 ? frame + count : frame;
    return WEFT_OK;
}

weft_status weft_view_of_curves(const weft_view *view, bool has_frames, weft_error *err)
{
    if (view->axis_count || view->index_count)
        return weft_fail(err, WEFT_BAD_INPUT, "a curve takes no --axis or --index");
    return view->has_frame && !has_frames ? weft_fail(err, WEFT_BAD_INPUT, "--frame: has no frames")
                                          : WEFT_OK;
}

weft_plot_result *weft_results_dataset(const weft_results *results, const char *dataset)
{
    WEFT_EACH (i, results->list)
        if (results->list.items[i].dataset && strcmp(results->list.items[i].dataset, dataset) == 0)
            return &results->list.items[i];
    return NULL;
}

void weft_results_mark_repeats(weft_results *results, const char *start)
{
    WEFT_EACH (i, results->list) {
        weft_plot_result *result = &results->list.items[i];
        if (result->dataset && strncmp(result->dataset, start, strlen(start)) == 0)
            result->is_repeat = true;
    }
}
