#include "inputs/result_readers.h"

#include "base/file.h"
#include "parity/compare.h"
#include "plot/plot.h"
#include "weft/result.h"

struct result_reading {
    weft_arena arena;
    const char *folder;
    FILE *to;
    weft_results results;
};

weft_status result_plot(result_reading *self, weft_error *err)
{
    weft_plot_result_list chosen;
    WEFT_TRY(weft_results_find(&self->arena, self->folder, &self->results, err));
    WEFT_TRY(weft_results_select(&self->results, NULL, &chosen, err));
    self->results.folder = "a title";
    return weft_plot_page(&self->results, chosen, &(weft_plot_options){.scale = WEFT_SCALE_USUAL}, self->to,
                          err);
}

static bool has_slice(const weft_figure *figure)
{
    WEFT_EACH (n, figure->panels)
        if (figure->panels.items[n]->kind == WEFT_PANEL_SLICE)
            return true;
    return false;
}

weft_status result_plot_curves(result_reading *self, weft_error *err)
{
    weft_plot_result_list chosen;
    WEFT_TRY(weft_results_find(&self->arena, self->folder, &self->results, err));
    WEFT_TRY(weft_results_select(&self->results, NULL, &chosen, err));
    WEFT_EACH (n, chosen) {
        weft_figure figure = {.arena = &self->arena};
        WEFT_TRY(weft_plot_result_read(&chosen.items[n], &(weft_view){0}, &figure, err));
        fprintf(self->to, "%s: %s\n", figure.title, figure.subtitle ? figure.subtitle : "");
        if (!has_slice(&figure))
            WEFT_TRY(weft_figure_draw(&figure, WEFT_PICTURE_SVG, self->to, err));
    }
    return WEFT_OK;
}

weft_status result_compare(result_reading *self, weft_error *err)
{
    const char *result = weft_arena_format(&self->arena, "%sresult.h5", self->folder);
    const char *sources[] = {weft_arena_format(&self->arena, "%sreference.h5", self->folder), result, result};
    for (int first = 0; first < 2; first++) {
        weft_comparison comparison;
        WEFT_TRY(weft_compare_results(&self->arena, sources + first, &(weft_comparison_rules){0}, &comparison,
                                      err));
        weft_comparison_print(&comparison, WEFT_SKIPPED, self->to);
    }
    weft_xdmf *xdmf = NULL;
    const weft_status status = weft_xdmf_create(result, &xdmf, err);
    fprintf(self->to, "frames: %d %d\n", weft_result_file_has_frames(result), xdmf != NULL);
    weft_xdmf_destroy(xdmf);
    /* It expects a file that weft has just written, so it blames no input. */
    return status == WEFT_FAILED ? WEFT_BAD_INPUT : status;
}

static weft_status read_or_jump(result_reader *read, result_reading *self, weft_error *err)
{
    if (!self->to)
        return weft_fail(err, WEFT_NO_MEMORY, "out of memory");
    if (setjmp(self->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "out of memory");
    return read(self, err);
}

weft_status result_read(result_reader *read, const char *folder, char **text, weft_error *err)
{
    size_t size = 0;
    result_reading self = {.folder = folder, .to = open_memstream(text, &size)};
    const weft_status status = read_or_jump(read, &self, err);
    if (self.to)
        fclose(self.to);
    weft_results_release(&self.results);
    weft_arena_release(&self.arena);
    return status;
}
