/* The kinds of panel, and the parts that they share. */
#ifndef WEFT_PLOT_DRAW_PANELS_H
#define WEFT_PLOT_DRAW_PANELS_H

#include "plot/draw/canvas.h"
#include "plot/draw/scale.h"

enum {
    WEFT_FIGURE_WIDTH = 800,
    WEFT_FIGURE_MARGIN = 16,
    WEFT_ROOM_ABOVE_PLOT = 24, /* for a legend */
    WEFT_ROOM_BELOW_PLOT = 48, /* for ticks and a title */
};

/* Each fills `room`, which is as wide as the figure. */
void weft_draw_curves(weft_canvas *canvas, const weft_panel *panel, weft_rectangle room);
void weft_draw_slice(weft_canvas *canvas, const weft_panel *panel, weft_rectangle room);
void weft_draw_polar(weft_canvas *canvas, const weft_panel *panel, weft_rectangle room);

typedef enum { WEFT_SIDE_BOTTOM, WEFT_SIDE_LEFT, WEFT_SIDE_RIGHT } weft_axis_side;

/* What the ticks and the title of a vertical axis take beside their box. */
double weft_axis_width(weft_canvas *canvas, const weft_scale *scale);
void weft_draw_axis(weft_canvas *canvas, weft_rectangle box, const weft_scale *scale, weft_axis_side side);
void weft_draw_outline(weft_canvas *canvas, weft_rectangle box);
/* A curve's colour and name, from `at` to the right. Gives the width taken, which is at most `widest`. */
double weft_draw_key(weft_canvas *canvas, const weft_panel *panel, int curve, weft_plot_point at,
                     double widest);
/* Joins places on the canvas, but not across one that is NaN. Few or lone points get dots. */
void weft_draw_line_through(weft_canvas *canvas, const weft_plot_point *places, int count, weft_colour colour,
                            weft_curve_style style);
/* Bars from the lower places to the upper ones if they are few, else a band. */
void weft_draw_errors(weft_canvas *canvas, const weft_plot_point *lower, const weft_plot_point *upper,
                      int count, weft_colour colour);

#endif
