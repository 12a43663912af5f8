/* Curves round a centre. The angle runs clockwise from the top, and the centre is the scale's low end. */
#include <math.h>

#include "plot/draw/panels.h"

enum { CENTRE_X = 290, RIM_ROOM = 36, LEGEND_LEFT = 560, SPOKE_DEGREES = 30 };

typedef struct {
    weft_plot_point centre;
    double radius;
} dial;

static weft_plot_point place_on(const dial *face, double angle, double share)
{
    return (weft_plot_point){face->centre.x + face->radius * share * sin(angle),
                             face->centre.y - face->radius * share * cos(angle)};
}

static void draw_ring(weft_canvas *canvas, const dial *face, double share, weft_colour colour)
{
    cairo_arc(canvas->cairo, face->centre.x, face->centre.y, face->radius * share, 0, 2 * M_PI);
    weft_canvas_stroke(canvas, colour, 1);
}

static void draw_dial(weft_canvas *canvas, const dial *face, const weft_scale *scale)
{
    for (int degrees = SPOKE_DEGREES - 180; degrees <= 180; degrees += SPOKE_DEGREES) {
        const double angle = degrees * M_PI / 180;
        weft_canvas_line(canvas, face->centre, place_on(face, angle, 1), WEFT_COLOUR_GRID, 1);
        weft_canvas_text(canvas, place_on(face, angle, 1 + (13 + 10 * fabs(sin(angle))) / face->radius),
                         weft_arena_format(canvas->arena, "%d°", degrees),
                         (weft_lettering){.alignment = WEFT_ALIGN_MIDDLE});
    }
    WEFT_EACH (i, scale->ticks)
        draw_ring(canvas, face, scale->ticks.items[i].share, WEFT_COLOUR_GRID);
    draw_ring(canvas, face, 1, WEFT_COLOUR_INK);
}

static void label_rings(weft_canvas *canvas, const dial *face, const weft_scale *scale)
{
    const double between_spokes = -15 * M_PI / 180;
    WEFT_EACH (i, scale->ticks)
        weft_canvas_text(canvas,
                         place_on(face, between_spokes, scale->ticks.items[i].share - 6 / face->radius),
                         scale->ticks.items[i].label,
                         (weft_lettering){WEFT_ALIGN_MIDDLE, .size = 11, .colour = WEFT_COLOUR_FAINT_INK});
}

static void draw_legend(weft_canvas *canvas, const weft_panel *panel, const weft_scale *scale, double top)
{
    const double width = WEFT_FIGURE_WIDTH - WEFT_FIGURE_MARGIN - LEGEND_LEFT;
    weft_canvas_text(canvas, (weft_plot_point){LEGEND_LEFT, top}, scale->title,
                     (weft_lettering){.size = 13, .widest = width});
    weft_canvas_text(canvas, (weft_plot_point){LEGEND_LEFT, top + 19},
                     weft_arena_format(canvas->arena, "against %s", panel->x.name),
                     (weft_lettering){.widest = width, .colour = WEFT_COLOUR_FAINT_INK});
    WEFT_EACH (c, panel->curves)
        weft_draw_key(canvas, panel, c, (weft_plot_point){LEGEND_LEFT, top + 48 + 20 * c}, width);
}

void weft_draw_polar(weft_canvas *canvas, const weft_panel *panel, weft_rectangle room)
{
    weft_span span = {0};
    WEFT_EACH (c, panel->curves)
        WEFT_EACH (i, panel->curves.items[c]->points)
            weft_span_include(&span, &panel->value, panel->curves.items[c]->points.items[i].y);
    const weft_scale scale = weft_scale_fit(canvas->arena, &panel->value, span, 0.05, 6);
    const dial face = {{CENTRE_X, room.top + room.height / 2}, room.height / 2 - RIM_ROOM};

    draw_dial(canvas, &face, &scale);
    WEFT_EACH (c, panel->curves) {
        const weft_curve *curve = panel->curves.items[c];
        weft_plot_point *places = WEFT_NEW(canvas->arena, weft_plot_point, curve->points.count);
        WEFT_EACH (i, curve->points) {
            const double share = weft_scale_share(&scale, curve->points.items[i].y);
            places[i] = place_on(&face, curve->points.items[i].x, share < 0 ? 0 : share > 1 ? 1 : share);
        }
        weft_draw_line_through(canvas, places, curve->points.count, weft_colour_of_curve(c),
                               WEFT_CURVE_SOLID);
    }
    label_rings(canvas, &face, &scale);
    draw_legend(canvas, panel, &scale, room.top + RIM_ROOM);
}
