#include "plot/draw/scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Values closer than this, relative to their size, differ by rounding alone. */
static const long double constant_within = 1e-13L;

void weft_span_include(weft_span *span, const weft_quantity *quantity, double value)
{
    if (!isfinite(value) || (quantity->is_log && value <= 0))
        return;
    span->low = span->has_values ? fmin(span->low, value) : value;
    span->high = span->has_values ? fmax(span->high, value) : value;
    span->has_values = true;
}

static double share_of(const weft_scale *scale, long double position)
{
    return (double)((position - scale->low) / (scale->high - scale->low));
}

double weft_scale_share(const weft_scale *scale, double value)
{
    if (!scale->is_log)
        return share_of(scale, value);
    return value > 0 ? share_of(scale, log10(value)) : NAN;
}

static void add_tick(weft_arena *arena, weft_scale *scale, long double value, const char *label)
{
    const double share = share_of(scale, scale->is_log ? log10l(value) : value);
    if (share > -1e-6 && share < 1 + 1e-6)
        WEFT_PUSH(arena, scale->ticks, (weft_tick){share, label});
}

static int exponent_of(long double value)
{
    return (int)floorl(log10l(fabsl(value)) + 1e-15L);
}

/* "2.5e-9", where printf gives "2.500e-09". */
static const char *scientific(weft_arena *arena, long double value, int decimals)
{
    const char *text = weft_arena_format(arena, "%#.*Le", WEFT_MAX(decimals, 0), value);
    const char *exponent = strchr(text, 'e'), *end = exponent;
    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    return weft_arena_format(arena, "%.*se%ld", (int)(end - text), text, strtol(exponent + 1, NULL, 10));
}

static long double round_step(long double least)
{
    const long double decade = powl(10, exponent_of(least)), leading = least / decade - 1e-9L;
    return decade * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

/* Even steps from low to high. Gives the SI prefix that the labels count in. */
static const char *add_even_ticks(weft_arena *arena, weft_scale *scale, const weft_quantity *quantity,
                                  long double low, long double high, int most_ticks)
{
    static const char *const prefixes[] = {"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T"};
    enum { NO_PREFIX = 6 };
    const int magnitude = exponent_of(fmaxl(fabsl(low), fabsl(high)));
    int thousands = (int)floor(magnitude / 3.0);
    if (!quantity->takes_prefix || magnitude == -1 || thousands < -NO_PREFIX ||
        thousands + NO_PREFIX >= (int)WEFT_COUNT(prefixes))
        thousands = 0;
    const int shown = magnitude - 3 * thousands;
    const bool is_plain = shown >= -3 && shown <= (quantity->is_index ? 7 : 4);

    long double step = round_step((high - low) / most_ticks);
    if (quantity->is_index)
        step = fmaxl(step, 1);
    const int last_digit = exponent_of(step) - 3 * thousands;
    for (int64_t i = (int64_t)floorl(low / step); i <= (int64_t)ceill(high / step); i++) {
        const long double value = i * step, in_units = value / powl(1000, thousands);
        add_tick(arena, scale, value,
                 i == 0     ? "0"
                 : is_plain ? weft_arena_format(arena, "%.*Lf", WEFT_MAX(-last_digit, 0), in_units)
                            : scientific(arena, in_units, shown - last_digit));
    }
    return prefixes[thousands + NO_PREFIX];
}

static void add_decade_ticks(weft_arena *arena, weft_scale *scale, int most_ticks)
{
    const long double decades = scale->high - scale->low;
    const int stride = (int)fmaxl(1, round_step(decades / most_ticks));
    const int leading[] = {1, 2, 5}, each_decade = decades < 2.2L ? 3 : 1;
    const bool is_plain = scale->low > -4 && scale->high < 5;
    for (int decade = (int)floorl(scale->low / stride) * stride; decade <= scale->high + 1; decade += stride)
        for (int i = 0; i < each_decade; i++) {
            const long double value = leading[i] * powl(10, decade);
            add_tick(arena, scale, value,
                     is_plain ? weft_arena_format(arena, "%Lg", value) : scientific(arena, value, 0));
        }
}

weft_scale weft_scale_fit(weft_arena *arena, const weft_quantity *quantity, weft_span span, double margin,
                          int most_ticks)
{
    if (quantity->has_range) {
        span = (weft_span){true, quantity->low, quantity->high};
        margin = 0;
    }
    weft_scale scale = {.is_log = quantity->is_log, .high = 1};
    if (span.has_values) {
        scale.low = scale.is_log ? log10(span.low) : span.low;
        scale.high = scale.is_log ? log10(span.high) : span.high;
    }
    long double room = (scale.high - scale.low) * margin;
    const long double size = fmaxl(fmaxl(fabsl(scale.low), fabsl(scale.high)), scale.is_log);
    if (scale.high - scale.low <= size * constant_within)
        room = scale.is_log || quantity->is_index || size == 0 ? 1 : size / 10;
    scale.low -= room;
    scale.high += room;

    const char *prefix = "";
    if (!scale.is_log)
        prefix = add_even_ticks(arena, &scale, quantity, scale.low, scale.high, most_ticks);
    else if (scale.high - scale.low < 1)
        prefix = add_even_ticks(arena, &scale, quantity, powl(10, scale.low), powl(10, scale.high),
                                WEFT_MIN(most_ticks, 6));
    else
        add_decade_ticks(arena, &scale, most_ticks);
    scale.title = quantity->unit
                      ? weft_arena_format(arena, "%s (%s%s)", quantity->name, prefix, quantity->unit)
                      : quantity->name;
    return scale;
}
