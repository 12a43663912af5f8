/* From values to places along an axis, with round ticks. */
#ifndef WEFT_PLOT_DRAW_SCALE_H
#define WEFT_PLOT_DRAW_SCALE_H

#include "plot/figure.h"

/* The values that a scale must hold. All zeros is empty. */
typedef struct {
    bool has_values;
    double low, high;
} weft_span;

typedef struct {
    double share;
    const char *label;
} weft_tick;

typedef struct {
    long double low, high; /* logarithms if is_log; wide, since the range of two doubles may overflow one */
    bool is_log;
    const char *title; /* "Time (ns)" */
    WEFT_LIST(weft_tick) ticks;
} weft_scale;

/* Passes over a value that the quantity's scale cannot show. */
void weft_span_include(weft_span *span, const weft_quantity *quantity, double value);

/* Leaves `margin`, a share of the span, free at each end, unless the quantity has its own range. */
weft_scale weft_scale_fit(weft_arena *arena, const weft_quantity *quantity, weft_span span, double margin,
                          int most_ticks);
/* 0 at the low end and 1 at the high one. NaN for a value that a logarithmic scale lacks. */
double weft_scale_share(const weft_scale *scale, double value);

#endif
