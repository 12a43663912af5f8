/* Colours, as 0xRRGGBB. */
#ifndef WEFT_PLOT_DRAW_COLOURS_H
#define WEFT_PLOT_DRAW_COLOURS_H

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t weft_colour;

enum {
    WEFT_COLOUR_PAPER = 0xffffff,
    WEFT_COLOUR_INK = 0x222222,
    WEFT_COLOUR_FAINT_INK = 0x666666,
    WEFT_COLOUR_GRID = 0xe2e2e2,
    WEFT_COLOUR_WARNING = 0xb3261e,
    WEFT_COLOUR_MISSING = 0x909090,
};

weft_colour weft_colour_of_curve(int position);
/* Neighbours in the list differ most. */
weft_colour weft_colour_of_category(int position);
/* `share` runs from 0 to 1, and is clipped. NaN gives WEFT_COLOUR_MISSING. */
weft_colour weft_colour_of_share(double share, bool is_diverging);

#endif
