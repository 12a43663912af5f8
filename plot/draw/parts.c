/* Axes, keys and lines, for every kind of panel. */
#include <math.h>
#include <string.h>

#include "plot/draw/panels.h"

enum { TICK_LENGTH = 4, LABEL_GAP = 8, TITLE_ROOM = 22, MOST_DOTS = 40 };

static double widest_label(weft_canvas *canvas, const weft_scale *scale)
{
    double widest = 0;
    WEFT_EACH (i, scale->ticks)
        widest = fmax(widest, weft_canvas_text_width(canvas, scale->ticks.items[i].label));
    return widest;
}

double weft_axis_width(weft_canvas *canvas, const weft_scale *scale)
{
    return ceil(LABEL_GAP + widest_label(canvas, scale) + TITLE_ROOM);
}

static void draw_bottom_axis(weft_canvas *canvas, weft_rectangle box, const weft_scale *scale)
{
    const double edge = box.top + box.height, spacing = widest_label(canvas, scale) + LABEL_GAP;
    double last_labelled = -INFINITY;
    WEFT_EACH (i, scale->ticks) {
        const double x = box.left + box.width * scale->ticks.items[i].share;
        weft_canvas_line(canvas, (weft_plot_point){x, edge}, (weft_plot_point){x, edge + TICK_LENGTH},
                         WEFT_COLOUR_INK, 1);
        if (x - last_labelled < spacing)
            continue;
        last_labelled = x;
        weft_canvas_text(canvas, (weft_plot_point){x, edge + 14}, scale->ticks.items[i].label,
                         (weft_lettering){.alignment = WEFT_ALIGN_MIDDLE});
    }
    weft_canvas_text(canvas, (weft_plot_point){box.left + box.width / 2, edge + 34}, scale->title,
                     (weft_lettering){.alignment = WEFT_ALIGN_MIDDLE, .size = 13, .widest = box.width});
}

void weft_draw_axis(weft_canvas *canvas, weft_rectangle box, const weft_scale *scale, weft_axis_side side)
{
    if (side == WEFT_SIDE_BOTTOM) {
        draw_bottom_axis(canvas, box, scale);
        return;
    }
    const bool is_left = side == WEFT_SIDE_LEFT;
    const double edge = is_left ? box.left : box.left + box.width, outward = is_left ? -1 : 1;
    WEFT_EACH (i, scale->ticks) {
        const double y = box.top + box.height * (1 - scale->ticks.items[i].share);
        weft_canvas_line(canvas, (weft_plot_point){edge, y},
                         (weft_plot_point){edge + outward * TICK_LENGTH, y}, WEFT_COLOUR_INK, 1);
        weft_canvas_text(canvas, (weft_plot_point){edge + outward * LABEL_GAP, y},
                         scale->ticks.items[i].label,
                         (weft_lettering){.alignment = is_left ? WEFT_ALIGN_END : WEFT_ALIGN_START});
    }
    const weft_plot_point middle = {edge + outward * (weft_axis_width(canvas, scale) - 7),
                                    box.top + box.height / 2};
    weft_canvas_text(canvas, middle, scale->title,
                     (weft_lettering){.alignment = WEFT_ALIGN_MIDDLE,
                                      .size = 13,
                                      .widest = box.height + WEFT_ROOM_ABOVE_PLOT,
                                      .is_upright = strlen(scale->title) > 1});
}

void weft_draw_outline(weft_canvas *canvas, weft_rectangle box)
{
    cairo_rectangle(canvas->cairo, box.left - 0.5, box.top - 0.5, box.width + 1, box.height + 1);
    weft_canvas_stroke(canvas, WEFT_COLOUR_INK, 1);
}

double weft_draw_key(weft_canvas *canvas, const weft_panel *panel, int curve, weft_plot_point at,
                     double widest)
{
    enum { SAMPLE = 16, INDENT = 21, GAP = 14 };
    const char *name = panel->curves.items[curve]->name;
    const weft_curve_style style = panel->curves.items[curve]->style;
    const bool is_dot = style == WEFT_CURVE_DOTS;
    const weft_plot_point ends[] = {{at.x + is_dot * SAMPLE / 2.0, at.y}, {at.x + SAMPLE, at.y}};
    if (style == WEFT_CURVE_SOLID)
        weft_canvas_line(canvas, ends[0], ends[1], weft_colour_of_curve(curve), 3);
    else
        weft_draw_line_through(canvas, ends, is_dot ? 1 : 2, weft_colour_of_curve(curve), style);
    weft_canvas_text(canvas, (weft_plot_point){at.x + INDENT, at.y}, name,
                     (weft_lettering){.widest = widest - INDENT - GAP});
    return fmin(widest, INDENT + weft_canvas_text_width(canvas, name) + GAP);
}

static bool is_placed(const weft_plot_point *places, int count, int i)
{
    return i >= 0 && i < count && isfinite(places[i].x) && isfinite(places[i].y);
}

void weft_draw_line_through(weft_canvas *canvas, const weft_plot_point *places, int count, weft_colour colour,
                            weft_curve_style style)
{
    static const double dashes[] = {6, 4};
    for (int i = 0; style != WEFT_CURVE_DOTS && i < count; i++)
        if (is_placed(places, count, i))
            (is_placed(places, count, i - 1) ? cairo_line_to : cairo_move_to)(canvas->cairo, places[i].x,
                                                                              places[i].y);
    cairo_set_dash(canvas->cairo, dashes, style == WEFT_CURVE_DASHED ? 2 : 0, 0);
    weft_canvas_stroke(canvas, colour, 1.5);
    cairo_set_dash(canvas->cairo, dashes, 0, 0);
    const bool has_dots = style == WEFT_CURVE_DOTS || (style == WEFT_CURVE_SOLID && count <= MOST_DOTS);
    for (int i = 0; i < count; i++) {
        const bool is_lone = !is_placed(places, count, i - 1) && !is_placed(places, count, i + 1);
        if (is_placed(places, count, i) && (is_lone || has_dots)) {
            cairo_new_sub_path(canvas->cairo);
            cairo_arc(canvas->cairo, places[i].x, places[i].y, 2.5, 0, 2 * M_PI);
        }
    }
    cairo_fill(canvas->cairo);
}

static void draw_error_bar(weft_canvas *canvas, weft_plot_point lower, weft_plot_point upper,
                           weft_colour colour)
{
    enum { CAP = 3 };
    weft_canvas_line(canvas, lower, upper, colour, 1);
    weft_canvas_line(canvas, (weft_plot_point){lower.x - CAP, lower.y},
                     (weft_plot_point){lower.x + CAP, lower.y}, colour, 1);
    weft_canvas_line(canvas, (weft_plot_point){upper.x - CAP, upper.y},
                     (weft_plot_point){upper.x + CAP, upper.y}, colour, 1);
}

void weft_draw_errors(weft_canvas *canvas, const weft_plot_point *lower, const weft_plot_point *upper,
                      int count, weft_colour colour)
{
    for (int first = 0, end = 1; first < count; first = end++) {
        if (!is_placed(upper, count, first))
            continue;
        while (count > MOST_DOTS && is_placed(upper, count, end))
            end++;
        if (end == first + 1) {
            draw_error_bar(canvas, lower[first], upper[first], colour);
            continue;
        }
        for (int i = first; i < end; i++)
            cairo_line_to(canvas->cairo, upper[i].x, upper[i].y);
        for (int i = end - 1; i >= first; i--)
            cairo_line_to(canvas->cairo, lower[i].x, lower[i].y);
        weft_canvas_tint(canvas, colour);
    }
}
