/* What a picture shows, apart from how it is drawn. Readers fill a figure, and all of it lives in an arena.
 */
#ifndef WEFT_PLOT_FIGURE_H
#define WEFT_PLOT_FIGURE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* Lengths are in CSS pixels, and rasters have WEFT_PLOT_DENSITY samples for each. */
enum { WEFT_PLOT_DENSITY = 2 };

typedef struct {
    const char *name;
    const char *unit;  /* may be NULL */
    bool takes_prefix; /* so that 2e-9 s may be shown as 2 ns */
    bool is_index;     /* so ticks are whole numbers */
    bool is_signed;    /* so colours diverge from 0 even where one sign is absent */
    bool is_log;
    bool has_range; /* else the data decide */
    double low, high;
} weft_quantity;

typedef struct {
    double x, y;
} weft_plot_point;

typedef enum { WEFT_CURVE_SOLID, WEFT_CURVE_DASHED, WEFT_CURVE_DOTS } weft_curve_style;

/* A point that is not finite breaks the line. */
typedef struct {
    const char *name;
    weft_curve_style style;
    WEFT_LIST(weft_plot_point) points;
    WEFT_LIST(double) errors; /* how far each point reaches up and down; 0 for no bar */
} weft_curve;

typedef struct {
    double least, greatest;
} weft_slice_block;

/* A plane of cells, gathered into blocks where it has more cells than the picture has samples. Index 0 is
 * the horizontal axis. */
typedef struct {
    int64_t first[2], cells[2];
    const double *edges[2]; /* cells + 1 rising coordinates, or NULL for indices that count from `first` */
    int size[2];            /* of the picture */
    int block_count[2];
    weft_slice_block *blocks; /* in rows, from the bottom */
} weft_slice;

/* Values are positions in this list, and a legend takes the colour bar's place. */
typedef struct {
    const char *const *names;
    int count;
} weft_categories;

typedef enum { WEFT_PANEL_CURVES, WEFT_PANEL_SLICE, WEFT_PANEL_POLAR } weft_panel_kind;

typedef struct {
    weft_panel_kind kind;
    weft_quantity x;     /* in a polar panel the angle, with points in radians */
    weft_quantity y;     /* of a slice alone */
    weft_quantity value; /* a height, a colour or a radius */
    WEFT_LIST(weft_curve *) curves;
    weft_slice slice;
    weft_categories categories; /* of a slice */
    int64_t non_finite_count, non_positive_count;
} weft_panel;

/* Panels are stacked from the top. */
typedef struct {
    weft_arena *arena; /* set this and zero the rest */
    const char *title;
    const char *subtitle; /* may be NULL */
    WEFT_LIST(weft_panel *) panels;
} weft_figure;

weft_panel *weft_figure_add_panel(weft_figure *figure, weft_panel_kind kind, weft_quantity x,
                                  weft_quantity value);
/* Continues the subtitle, after a comma. */
void weft_figure_add_remark(weft_figure *figure, const char *format, ...) WEFT_PRINTF(2, 3);

/* Fills a curve point by point. Of a long one it keeps the ends, and the extremes of each short run. */
typedef struct {
    weft_arena *arena;
    weft_panel *panel;
    weft_curve *curve;
    int64_t count, added, run_end;
    struct weft_kept_point {
        int64_t position;
        weft_plot_point point;
        double error;
    } least, greatest;
    bool run_has_values;
} weft_pen;

/* Starts a curve that will get exactly `count` points. */
weft_pen weft_pen_start(weft_figure *figure, weft_panel *panel, const char *name, int64_t count);
void weft_pen_add(weft_pen *pen, double x, double y);
void weft_pen_add_with_error(weft_pen *pen, double x, double y, double error);

/* The cells + 1 edges of equal cells. */
const double *weft_even_edges(weft_arena *arena, double low, double high, int64_t cells);

/* Both counts are positive, and the panel's y and any edges are set. Every cell is then added once, counted
 * from 0. */
void weft_slice_start(weft_figure *figure, weft_panel *panel, int64_t columns, int64_t rows);
void weft_slice_add(weft_panel *panel, int64_t column, int64_t row, double value);

#endif
