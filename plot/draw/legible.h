/* Names come from files and may hold any bytes. These make them safe to draw and to put in markup. */
#ifndef WEFT_PLOT_DRAW_LEGIBLE_H
#define WEFT_PLOT_DRAW_LEGIBLE_H

#include "base/arena.h"

/* Valid UTF-8, with '?' for control characters and for bytes that spell no character. */
char *weft_legible(weft_arena *arena, const char *text);
/* The same, as text of SVG or HTML, or as an attribute in double quotes. */
const char *weft_legible_markup(weft_arena *arena, const char *text);

#endif
