/* A cairo surface that ends as PNG or SVG. Cairo would turn an SVG's text into outlines, so the canvas writes
 * that itself, and it can be searched, copied and edited. */
#ifndef WEFT_PLOT_DRAW_CANVAS_H
#define WEFT_PLOT_DRAW_CANVAS_H

#include <cairo.h>

#include "base/text.h"
#include "plot/draw/colours.h"
#include "plot/draw/draw.h"

typedef struct {
    double left, top, width, height;
} weft_rectangle;

typedef struct {
    weft_arena *arena;
    weft_picture_format format;
    cairo_t *cairo;
    /* Of an SVG. Cairo writes the shapes, so they cannot be in the arena, which would jump out of it. */
    FILE *shape_stream;
    char *shapes;
    size_t shape_bytes;
    weft_text labels;
} weft_canvas;

typedef enum { WEFT_ALIGN_START, WEFT_ALIGN_MIDDLE, WEFT_ALIGN_END } weft_alignment;

/* Zeros give small, dark, level text of any length. */
typedef struct {
    weft_alignment alignment;
    double size;
    double widest; /* longer text loses its middle */
    weft_colour colour;
    bool is_upright; /* reads from the bottom up */
} weft_lettering;

/* It is released with the arena. */
weft_canvas *weft_canvas_open(weft_arena *arena, weft_picture_format format, int width, int height);
/* Writes the picture. Gives the first error of any drawing. */
cairo_status_t weft_canvas_write(weft_canvas *canvas, FILE *to);

/* Strokes and ends cairo's path. */
void weft_canvas_stroke(weft_canvas *canvas, weft_colour colour, double width);
/* Fills and ends cairo's path, and lets what is beneath show through. */
void weft_canvas_tint(weft_canvas *canvas, weft_colour colour);
void weft_canvas_line(weft_canvas *canvas, weft_plot_point from, weft_plot_point to, weft_colour colour,
                      double width);
/* `pixels` has WEFT_PLOT_DENSITY samples a unit, in rows from the top, and outlives the canvas. */
void weft_canvas_raster(weft_canvas *canvas, weft_rectangle box, weft_colour *pixels);

/* `at` is level with the middle of the digits. */
void weft_canvas_text(weft_canvas *canvas, weft_plot_point at, const char *text, weft_lettering lettering);
/* In the size that a zeroed lettering has. */
double weft_canvas_text_width(weft_canvas *canvas, const char *text);

#endif
