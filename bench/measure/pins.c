#include "bench/measure/pins.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "weft/array.h"

static weft_status read_scalar(const char *results, const char *name, double *out, weft_error *err)
{
    char source[PATH_MAX + 64];
    snprintf(source, sizeof source, "%s/result.h5:/%s", results, name);
    weft_array scalar = {.type = WEFT_F64};
    WEFT_TRY(weft_array_load(source, &scalar, err));
    *out = *(const double *)scalar.data;
    weft_array_release(&scalar);
    return WEFT_OK;
}

weft_status weft_pins_check(const char *input, const char *results, weft_error *err)
{
    const double expected = 2.5 * 0.5;
    double k = 0, error = 0, lost = 0;
    WEFT_TRY(read_scalar(results, "k_mean", &k, err));
    WEFT_TRY(read_scalar(results, "k_sdev", &error, err));
    WEFT_TRY(read_scalar(results, "lost_particles", &lost, err));
    if (!(fabs(k - expected) <= fmin(6 * error, 0.05)) || lost > 0)
        return weft_fail(err, WEFT_FAILED,
                         "%s: k is %.5f +- %.5f with %.0f lost particles; expected %g and none", input, k,
                         error, lost, expected);
    return WEFT_OK;
}
