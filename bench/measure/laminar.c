#include "bench/measure/laminar.h"

#include <math.h>

#include "bench/measure/dataset.h"

enum { STEPS = 20, COLUMNS = 11, POINTS_ALONG_X = 192 };

/* U = 1.5 y (2 - y), whose peak sets the step. The forcing is reported doubled. */
static weft_status check_last_row(const double *row, weft_error *err)
{
    const double nu = 1.0 / 2800, dt = 2 * (double)(float)M_PI / (1.5 * POINTS_ALONG_X);
    const double wanted[COLUMNS] = {STEPS * dt, 3, 3, 0, 0, 2, 6 * nu, 0, 0, 1, dt};
    for (int column = 0; column < COLUMNS; column++)
        if (!(fabs(row[column] - wanted[column]) < 1e-9))
            return weft_fail(err, WEFT_FAILED,
                             "column %d of Runtimedata ends at %.12g; laminar flow has %.12g", column + 1,
                             row[column], wanted[column]);
    return WEFT_OK;
}

weft_status weft_laminar_check(const char *input, const char *results, weft_error *err)
{
    (void)input;
    double rows[(STEPS + 1) * COLUMNS];
    WEFT_TRY(weft_measured_read(results, "runtime", 2, STEPS + 1, COLUMNS, rows, err));
    return check_last_row(rows + STEPS * COLUMNS, err);
}
