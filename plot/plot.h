/* Pictures of a run's results: read/ turns a result into a figure, and draw/ turns that into PNG or SVG. */
#ifndef WEFT_PLOT_PLOT_H
#define WEFT_PLOT_PLOT_H

#include "plot/draw/draw.h"
#include "plot/read/results.h"

typedef enum { WEFT_SCALE_USUAL = -1, WEFT_SCALE_LINEAR, WEFT_SCALE_LOG } weft_scale_choice;

/* The scale and the range are those of the values in a figure's first panel. */
typedef struct {
    weft_view view;
    weft_scale_choice scale;
    bool has_range;
    double low, high;
} weft_plot_options;

/* The caller of each checks the stream for failed writes. */
weft_status weft_plot_picture(const weft_plot_result *result, const weft_plot_options *options,
                              weft_picture_format format, FILE *to, weft_error *err);
/* One HTML page that needs no other file: a table of the chosen scalars, and a picture of each other result.
 */
weft_status weft_plot_page(const weft_results *results, weft_plot_result_list chosen,
                           const weft_plot_options *options, FILE *to, weft_error *err);

#endif
