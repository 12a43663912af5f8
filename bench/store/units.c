#include "bench/store/units.h"

#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "weft/status.h"

double weft_unit_seconds(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } times[] = {
        {"s", 1},
        {"ms", 1e-3},
        {"us", 1e-6},
        {"ns", 1e-9},
        {"ps", 1e-12},
        {"\u00b5s", 1e-6},
        {"\u03bcs", 1e-6},
        {"sec", 1},
        {"second", 1},
        {"seconds", 1},
        {"msec", 1e-3},
        {"usec", 1e-6},
        {"nsec", 1e-9},
        {"milliseconds", 1e-3},
        {"microseconds", 1e-6},
        {"min", 60},
        {"minutes", 60},
        {"nanoseconds", 1e-9},
        {"h", 3600},
        {"hours", 3600},
    };
    for (size_t i = 0; i < WEFT_COUNT(times); i++)
        if (strcasecmp(unit, times[i].name) == 0)
            return times[i].seconds;
    return 0;
}

bool weft_unit_is_rate(const char *unit)
{
    const char *slash = strrchr(unit, '/');
    if (slash)
        return weft_unit_seconds(slash + 1 + strspn(slash + 1, " ")) > 0;
    static const char *const ends[] = {"per second", "per_second", "hz",  "ops", "bps",
                                       "fps",        "qps",        "rps", "tps", "lups"};
    for (size_t i = 0; i < WEFT_COUNT(ends); i++)
        if (weft_has_suffix_in_any_case(unit, ends[i]))
            return true;
    return false;
}
