#include <stdlib.h>

#include "plot/plot.h"

static weft_status adjust_values(weft_quantity *value, const weft_plot_options *options, weft_error *err)
{
    if (options->has_range) {
        value->has_range = true;
        value->low = options->low;
        value->high = options->high;
        value->is_log = value->is_log && options->low > 0;
    }
    if (options->scale != WEFT_SCALE_USUAL)
        value->is_log = options->scale == WEFT_SCALE_LOG;
    if (value->is_log && value->has_range && value->low <= 0)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "--scale: log needs a range above 0, but that of %s starts at %g", value->name,
                         value->low);
    return WEFT_OK;
}

static weft_status read_and_draw(weft_arena *arena, const weft_plot_result *result,
                                 const weft_plot_options *options, weft_picture_format format, FILE *to,
                                 weft_error *err)
{
    weft_figure figure = {.arena = arena};
    WEFT_TRY(weft_plot_result_read(result, &options->view, &figure, err));
    if (adjust_values(&figure.panels.items[0]->value, options, err) != WEFT_OK) {
        weft_error_prefix(err, "%s: ", result->path);
        return WEFT_BAD_INPUT;
    }
    return weft_figure_draw(&figure, format, to, err);
}

/* Each picture has an arena of its own, so a page of many needs no more memory than its largest. */
weft_status weft_plot_picture(const weft_plot_result *result, const weft_plot_options *options,
                              weft_picture_format format, FILE *to, weft_error *err)
{
    weft_arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the picture", result->path);
    weft_status status;
    if (setjmp(arena->out_of_memory))
        status = weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the picture", result->path);
    else
        status = read_and_draw(arena, result, options, format, to, err);
    weft_arena_release(arena);
    free(arena);
    return status;
}
