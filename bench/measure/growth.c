#include "bench/measure/growth.h"

#include <math.h>

#include "bench/measure/dataset.h"

enum { REDSHIFTS = 3 };

/* The shell's 800 modes scatter by 5 %, but they are the same ones at each redshift. */
weft_status weft_growth_check(const char *input, const char *results, weft_error *err)
{
    double linear, growth[REDSHIFTS], power[REDSHIFTS];
    WEFT_TRY(weft_measured_read(results, "linear_power", 1, 1, 1, &linear, err));
    WEFT_TRY(weft_measured_read(results, "growth_factor", 1, REDSHIFTS, 1, growth, err));
    WEFT_TRY(weft_measured_read(results, "power/density", 2, REDSHIFTS, 1, power, err));
    for (int n = 0; n < REDSHIFTS; n++) {
        const double initial = power[n] / pow(growth[n], 2), first = power[0] / pow(growth[0], 2);
        if (!(fabs(initial / linear - 1) < 0.2 && fabs(initial / first - 1) < 0.02))
            return weft_fail(err, WEFT_FAILED, "%s: power/density[%d] is %g, but linear theory gives %g",
                             input, n, power[n], linear * pow(growth[n], 2));
    }
    return WEFT_OK;
}
