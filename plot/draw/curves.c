/* Curves over a horizontal axis. */
#include <math.h>

#include "plot/draw/panels.h"

/* The usual place of the plot, which lines up the panels of a figure. */
enum { LEFT_EDGE = 88, RIGHT_EDGE = WEFT_FIGURE_WIDTH - 36 };

static weft_plot_point place_in(weft_rectangle box, double across, double up)
{
    return (weft_plot_point){box.left + box.width * across, box.top + box.height * (1 - up)};
}

static void draw_grid(weft_canvas *canvas, weft_rectangle box, const weft_scale *x, const weft_scale *y)
{
    WEFT_EACH (i, x->ticks)
        weft_canvas_line(canvas, place_in(box, x->ticks.items[i].share, 0),
                         place_in(box, x->ticks.items[i].share, 1), WEFT_COLOUR_GRID, 1);
    WEFT_EACH (i, y->ticks)
        weft_canvas_line(canvas, place_in(box, 0, y->ticks.items[i].share),
                         place_in(box, 1, y->ticks.items[i].share), WEFT_COLOUR_GRID, 1);
}

typedef struct {
    weft_rectangle box;
    const weft_scale *x, *y;
} plot_area;

static weft_plot_point place_of(const plot_area *area, double x, double y)
{
    const double farthest = 1000; /* boxes away; cairo's coordinates are fixed-point */
    const double across = weft_scale_share(area->x, x), up = weft_scale_share(area->y, y);
    return place_in(area->box, fabs(across) > farthest ? copysign(farthest, across) : across,
                    fabs(up) > farthest ? copysign(farthest, up) : up);
}

static void draw_curve(weft_canvas *canvas, const plot_area *area, const weft_curve *curve,
                       weft_colour colour)
{
    const int count = curve->points.count;
    weft_plot_point *places = WEFT_NEW(canvas->arena, weft_plot_point, 3 * count), *lower = places + count,
                    *upper = lower + count;
    WEFT_EACH (i, curve->points) {
        const weft_plot_point point = curve->points.items[i];
        const double error = i < curve->errors.count ? curve->errors.items[i] : 0;
        places[i] = place_of(area, point.x, point.y);
        upper[i] = place_of(area, point.x, error > 0 && isfinite(places[i].y) ? point.y + error : NAN);
        lower[i] = place_of(area, point.x, point.y - error);
        /* Also where a logarithmic scale has no such value. */
        lower[i].y = fmin(lower[i].y, area->box.top + area->box.height);
    }
    weft_draw_errors(canvas, lower, upper, count, colour);
    weft_draw_line_through(canvas, places, count, colour, curve->style);
}

static void include_curve(const weft_panel *panel, const weft_curve *curve, weft_span *across, weft_span *up)
{
    WEFT_EACH (i, curve->points) {
        const weft_plot_point point = curve->points.items[i];
        const double error = i < curve->errors.count ? curve->errors.items[i] : 0;
        weft_span_include(across, &panel->x, point.x);
        if (panel->x.is_log && point.x <= 0)
            continue;
        weft_span_include(up, &panel->value, point.y);
        if (panel->value.is_log && point.y <= 0)
            continue;
        weft_span_include(up, &panel->value, point.y + error);
        weft_span_include(up, &panel->value,
                          panel->value.is_log ? fmax(point.y - error, point.y / 2) : point.y - error);
    }
}

void weft_draw_curves(weft_canvas *canvas, const weft_panel *panel, weft_rectangle room)
{
    weft_span across = {0}, up = {0};
    WEFT_EACH (c, panel->curves)
        include_curve(panel, panel->curves.items[c], &across, &up);
    weft_rectangle box = {.top = room.top + WEFT_ROOM_ABOVE_PLOT,
                          .height = room.height - WEFT_ROOM_ABOVE_PLOT - WEFT_ROOM_BELOW_PLOT};
    const weft_scale x = weft_scale_fit(canvas->arena, &panel->x, across, 0.01, 10);
    const weft_scale y = weft_scale_fit(canvas->arena, &panel->value, up, 0.05, box.height > 250 ? 9 : 7);
    box.left = fmax(LEFT_EDGE, weft_axis_width(canvas, &y) + 8);
    box.width = RIGHT_EDGE - box.left;

    draw_grid(canvas, box, &x, &y);
    cairo_save(canvas->cairo);
    if (panel->value.has_range || panel->x.has_range) {
        cairo_rectangle(canvas->cairo, box.left, box.top, box.width, box.height);
        cairo_clip(canvas->cairo);
    }
    for (int c = panel->curves.count - 1; c >= 0; c--) /* the first on top */
        draw_curve(canvas, &(plot_area){box, &x, &y}, panel->curves.items[c], weft_colour_of_curve(c));
    cairo_restore(canvas->cairo);
    weft_draw_outline(canvas, box);
    weft_draw_axis(canvas, box, &x, WEFT_SIDE_BOTTOM);
    weft_draw_axis(canvas, box, &y, WEFT_SIDE_LEFT);

    if (!up.has_values)
        weft_canvas_text(canvas, place_in(box, 0.5, 0.5), "No values to draw",
                         (weft_lettering){WEFT_ALIGN_MIDDLE, .size = 15, .colour = WEFT_COLOUR_FAINT_INK});
    weft_plot_point key = {box.left, box.top - 12};
    for (int c = 0; panel->curves.count > 1 && c < panel->curves.count; c++)
        key.x += weft_draw_key(canvas, panel, c, key, (RIGHT_EDGE - key.x) / (panel->curves.count - c));
}
