/* Draws a figure. Nothing in this folder knows where its numbers came from. */
#ifndef WEFT_PLOT_DRAW_DRAW_H
#define WEFT_PLOT_DRAW_DRAW_H

#include <stdio.h>

#include "plot/figure.h"

typedef enum { WEFT_PICTURE_PNG, WEFT_PICTURE_SVG } weft_picture_format;

/* An SVG may stand alone or within an HTML page. The caller checks the stream for failed writes. */
weft_status weft_figure_draw(const weft_figure *figure, weft_picture_format format, FILE *to,
                             weft_error *err);

#endif
