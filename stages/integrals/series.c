#include "stages/integrals/series.h"

#include <math.h>
#include <stdlib.h>

#include "kernels_cl/integrals/records.cl"

/* Takes away the parts along the first `count` directions, and gives the length of the rest. */
static double take_rest(const integrals_series *series, int count, double *vector)
{
    for (int axis = 0; axis < count; axis++) {
        const double along = integrals_dot(vector, series->directions[axis]);
        for (int c = 0; c < 3; c++)
            vector[c] -= along * series->directions[axis][c];
    }
    return sqrt(integrals_dot(vector, vector));
}

/* Points an axis at the vector that the earlier axes leave most of, unless that is only rounding. */
static bool aim_axis(integrals_series *series, int axis, const integrals_vector *vectors, int count)
{
    integrals_vector farthest = {{0}};
    double longest = 1e-100;
    for (int i = 0; i < count; i++) {
        integrals_vector rest = vectors[i];
        const double length = take_rest(series, axis, rest.along);
        if (length > longest) {
            longest = length;
            farthest = rest;
        }
    }
    const double length = take_rest(series, axis, farthest.along);
    for (int c = 0; c < 3 && length > longest / 2; c++)
        series->directions[axis][c] = farthest.along[c] / length;
    return length > longest / 2;
}

void weft_series_enclose(const integrals_model *model, double widening, integrals_series *series)
{
    static const integrals_vector cartesian[] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
    for (int axis = 0; axis < 3; axis++) {
        if (!aim_axis(series, axis, model->steps.items, model->steps.count))
            aim_axis(series, axis, cartesian, 3);
        WEFT_EACH (i, model->steps) {
            const double along = integrals_dot(model->steps.items[i].along, series->directions[axis]);
            series->amplitudes[axis] = fmax(series->amplitudes[axis], widening * fabs(along));
        }
    }
}

/* x^n / n! */
static double power_term(double x, int n)
{
    double value = 1;
    for (int i = 1; i <= n; i++)
        value *= x / i;
    return value;
}

/* Bounds the Chebyshev coefficients of exp(-i x t), which are 2 J_n(x), until the rest is negligible. Gives
 * their count, or 0 if it is too large. */
static int bound_coefficients(double x, double negligible, double bounds[MOST_ORDERS])
{
    bounds[0] = 1;
    for (int n = 1; n < MOST_ORDERS; n++) {
        bounds[n] = 2 * fmin(1, power_term(x / 2, n));
        if (bounds[n] < negligible)
            return n;
    }
    return 0;
}

static int compare_bounds(const void *a, const void *b)
{
    const integrals_orders *first = a, *second = b;
    if (first->bound != second->bound)
        return first->bound < second->bound ? 1 : -1;
    for (int axis = 0; axis < 3; axis++)
        if (first->along[axis] != second->along[axis])
            return first->along[axis] - second->along[axis];
    return 0;
}

static bool choose_terms(weft_arena *arena, double radius, double tolerance, integrals_series *series)
{
    double bounds[3][MOST_ORDERS];
    int *counts = series->order_counts;
    /* What an axis leaves out comes back once more by aliasing, and is multiplied by the other axes' sums. */
    for (int axis = 0; axis < 3; axis++)
        if (!(counts[axis] =
                  bound_coefficients(series->amplitudes[axis] * radius, tolerance / 50, bounds[axis])))
            return false;
    int count = counts[0] * counts[1] * counts[2];
    integrals_orders *all = WEFT_NEW(arena, integrals_orders, count);
    for (int i = 0; i < count; i++) {
        const int x = i % counts[0], y = i / counts[0] % counts[1], z = i / counts[0] / counts[1];
        all[i] = (integrals_orders){{x, y, z}, bounds[0][x] * bounds[1][y] * bounds[2][z]};
    }
    qsort(all, (size_t)count, sizeof *all, compare_bounds);
    for (double omitted = 0; (omitted += all[count - 1].bound) < tolerance / 2;)
        count--;
    for (int i = 0; i < count; i++) {
        const int part = (all[i].along[0] + all[i].along[1] + all[i].along[2]) % 2;
        WEFT_PUSH(arena, series->terms[part], all[i]);
    }
    series->term_count = WEFT_MAX(series->terms[0].count, series->terms[1].count);
    return true;
}

/* The error of interpolating s exp(-i a s) / radius at Chebyshev nodes in [0, radius], with x = a radius. */
static double knot_error(double x, int knots)
{
    return 2 * power_term(x / 4, knots) + power_term(x / 4, knots - 1) / 2;
}

bool weft_series_choose_orders(weft_arena *arena, double radius, double tolerance, integrals_series *series)
{
    if (!choose_terms(arena, radius, tolerance / 2, series))
        return false;
    const double corner = sqrt(integrals_dot(series->amplitudes, series->amplitudes));
    series->knots = 2;
    while (knot_error(corner * radius, series->knots) > tolerance / 2)
        series->knots += 2;
    return true;
}
