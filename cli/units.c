#include "cli/units.h"

#include <math.h>
#include <stdio.h>

static weft_cli_quantity scale(double value, double step, const char *const *units)
{
    for (; value >= 999.5 && units[1]; units++)
        value /= step;
    weft_cli_quantity result;
    snprintf(result.text, sizeof result.text, "%.3g %s", value, *units);
    return result;
}

weft_cli_quantity weft_cli_bytes(double bytes)
{
    return scale(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

weft_cli_quantity weft_cli_amount(double amount)
{
    return scale(amount, 1000, (const char *[]){"", "k", "M", "G", "T", NULL});
}

weft_cli_quantity weft_cli_duration(double seconds)
{
    weft_cli_quantity result;
    const double whole = round(seconds), minutes = floor(whole / 60), hours = floor(minutes / 60);
    if (hours > 0)
        snprintf(result.text, sizeof result.text, "%.0f h %02.0f min", hours, fmod(minutes, 60));
    else if (minutes > 0)
        snprintf(result.text, sizeof result.text, "%.0f min %02.0f s", minutes, fmod(whole, 60));
    else
        snprintf(result.text, sizeof result.text, "%.2g s", seconds);
    return result;
}
