#include "plot/draw/colours.h"

#include <math.h>

#include "weft/status.h"

enum { STOP_COUNT = 11 };

/* Viridis (van der Walt and Smith), and ColorBrewer's RdBu (Brewer) from blue to red. */
static const weft_colour sequential[STOP_COUNT] = {0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c,
                                                   0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725};
static const weft_colour diverging[STOP_COUNT] = {0x053061, 0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7,
                                                  0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b, 0x67001f};

weft_colour weft_colour_of_curve(int position)
{
    /* After Okabe and Ito, whose colours stay apart for colour-blind readers. */
    static const weft_colour palette[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                          0xe69f00, 0x56b4e9, 0x000000, 0x999999};
    return palette[(unsigned)position % WEFT_COUNT(palette)];
}

weft_colour weft_colour_of_category(int position)
{
    /* Hues a golden angle apart, at three levels of lightness. */
    const double hue = 4.2 + 2.39996323 * position, lightness = 165 - 40 * (1 - (position + 1) % 3);
    weft_colour colour = 0;
    for (int channel = 0; channel < 3; channel++)
        colour =
            colour << 8 | (weft_colour)lround(fmin(255, lightness + 80 * cos(hue - 2 * M_PI * channel / 3)));
    return colour;
}

weft_colour weft_colour_of_share(double share, bool is_diverging)
{
    if (isnan(share))
        return WEFT_COLOUR_MISSING;
    const weft_colour *stops = is_diverging ? diverging : sequential;
    const double position = fmin(fmax(share, 0), 1) * (STOP_COUNT - 1);
    const int below = (int)fmin(position, STOP_COUNT - 2);
    weft_colour colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const double from = stops[below] >> shift & 0xff, to = stops[below + 1] >> shift & 0xff;
        colour |= (weft_colour)lround(from + (to - from) * (position - below)) << shift;
    }
    return colour;
}
