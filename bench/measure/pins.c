#include "bench/measure/pins.h"

#include <math.h>

#include "bench/measure/dataset.h"

weft_status weft_pins_check(const char *input, const char *results, weft_error *err)
{
    const double expected = 2.5 * 0.5;
    double k = 0, error = 0, lost = 0;
    WEFT_TRY(weft_measured_read(results, "k_mean", 0, 1, 1, &k, err));
    WEFT_TRY(weft_measured_read(results, "k_sdev", 0, 1, 1, &error, err));
    WEFT_TRY(weft_measured_read(results, "lost_particles", 0, 1, 1, &lost, err));
    if (!(fabs(k - expected) <= fmin(6 * error, 0.05)) || lost > 0)
        return weft_fail(err, WEFT_FAILED,
                         "%s: k is %.5f +- %.5f with %.0f lost particles; expected %g and none", input, k,
                         error, lost, expected);
    return WEFT_OK;
}
