#include "plot/draw/draw.h"

#include <inttypes.h>

#include "plot/draw/panels.h"

enum {
    TITLE_HEIGHT = 34,
    LINE_HEIGHT = 18,
    LONE_CURVES_HEIGHT = 400,
    CURVES_HEIGHT = 270,
    POLAR_HEIGHT = 440
};

static int height_of(const weft_figure *figure, const weft_panel *panel)
{
    if (panel->kind == WEFT_PANEL_SLICE)
        return WEFT_ROOM_ABOVE_PLOT + panel->slice.size[1] + WEFT_ROOM_BELOW_PLOT;
    if (panel->kind == WEFT_PANEL_POLAR)
        return POLAR_HEIGHT;
    return figure->panels.count == 1 ? LONE_CURVES_HEIGHT : CURVES_HEIGHT;
}

/* Empty if the picture shows every value. */
static const char *describe_omissions(const weft_figure *figure)
{
    int64_t non_finite = 0, non_positive = 0;
    WEFT_EACH (i, figure->panels) {
        const weft_panel *panel = figure->panels.items[i];
        non_finite += panel->non_finite_count;
        non_positive += panel->value.is_log ? panel->non_positive_count : 0;
    }
    weft_text text = {.arena = figure->arena};
    if (non_finite)
        weft_text_add(&text, "NaN or infinite values: %" PRId64 "%s", non_finite, non_positive ? ". " : "");
    if (non_positive)
        weft_text_add(&text, "Zero or negative values, off the logarithmic scale: %" PRId64, non_positive);
    return weft_text_string(&text);
}

static void draw_heading(weft_canvas *canvas, const char *text, double y, double size, weft_colour colour)
{
    weft_canvas_text(canvas, (weft_plot_point){WEFT_FIGURE_MARGIN, y}, text,
                     (weft_lettering){.size = size,
                                      .colour = colour,
                                      .widest = WEFT_FIGURE_WIDTH - 2 * WEFT_FIGURE_MARGIN});
}

weft_status weft_figure_draw(const weft_figure *figure, weft_picture_format format, FILE *to, weft_error *err)
{
    static void (*const draw_panel[])(weft_canvas *, const weft_panel *,
                                      weft_rectangle) = {[WEFT_PANEL_CURVES] = weft_draw_curves,
                                                         [WEFT_PANEL_SLICE] = weft_draw_slice,
                                                         [WEFT_PANEL_POLAR] = weft_draw_polar};
    const char *omissions = describe_omissions(figure);
    int top = TITLE_HEIGHT + LINE_HEIGHT * ((figure->subtitle != NULL) + (omissions[0] != '\0'));
    int height = top + WEFT_FIGURE_MARGIN / 2;
    WEFT_EACH (i, figure->panels)
        height += height_of(figure, figure->panels.items[i]);

    weft_canvas *canvas = weft_canvas_open(figure->arena, format, WEFT_FIGURE_WIDTH, height);
    draw_heading(canvas, figure->title, 22, 16, WEFT_COLOUR_INK);
    if (figure->subtitle)
        draw_heading(canvas, figure->subtitle, TITLE_HEIGHT + LINE_HEIGHT / 2.0, 12, WEFT_COLOUR_FAINT_INK);
    if (omissions[0])
        draw_heading(canvas, omissions, top - LINE_HEIGHT / 2.0, 12, WEFT_COLOUR_WARNING);
    WEFT_EACH (i, figure->panels) {
        const weft_panel *panel = figure->panels.items[i];
        draw_panel[panel->kind](canvas, panel,
                                (weft_rectangle){0, top, WEFT_FIGURE_WIDTH, height_of(figure, panel)});
        top += height_of(figure, panel);
    }
    const cairo_status_t status = weft_canvas_write(canvas, to);
    if (status != CAIRO_STATUS_SUCCESS)
        return weft_fail(err, WEFT_FAILED, "cannot draw \"%s\": %s", figure->title,
                         cairo_status_to_string(status));
    return WEFT_OK;
}
