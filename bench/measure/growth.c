#include "bench/measure/growth.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "weft/array.h"

enum { REDSHIFTS = 3 };

static weft_status read_column(const char *results, const char *name, int rank, int64_t count, double *out,
                               weft_error *err)
{
    char source[PATH_MAX + 64];
    weft_array column = {WEFT_F64, rank, {count, 1}, NULL};
    snprintf(source, sizeof source, "%s/result.h5:/%s", results, name);
    WEFT_TRY(weft_array_load(source, &column, err));
    memcpy(out, column.data, (size_t)count * sizeof *out);
    weft_array_release(&column);
    return WEFT_OK;
}

/* The shell's 800 modes scatter by 5 %, but they are the same ones at each redshift. */
weft_status weft_growth_check(const char *input, const char *results, weft_error *err)
{
    double linear, growth[REDSHIFTS], power[REDSHIFTS];
    WEFT_TRY(read_column(results, "linear_power", 1, 1, &linear, err));
    WEFT_TRY(read_column(results, "growth_factor", 1, REDSHIFTS, growth, err));
    WEFT_TRY(read_column(results, "power/density", 2, REDSHIFTS, power, err));
    for (int n = 0; n < REDSHIFTS; n++) {
        const double initial = power[n] / pow(growth[n], 2), first = power[0] / pow(growth[0], 2);
        if (!(fabs(initial / linear - 1) < 0.2 && fabs(initial / first - 1) < 0.02))
            return weft_fail(err, WEFT_FAILED, "%s: power/density[%d] is %g, but linear theory gives %g",
                             input, n, power[n], linear * pow(growth[n], 2));
    }
    return WEFT_OK;
}
