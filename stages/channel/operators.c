#include "stages/channel/operators.h"

#include <math.h>

enum { N = CHANNEL_STENCIL };

/* The weights on points h that give the powers 0 to 4 of h these sums. The weight of a point is what the
 * sums make of its Lagrange polynomial, so there is no system to solve. */
static void match_moments(const long double h[N], const long double moments[N], long double weights[N])
{
    for (int i = 0; i < N; i++) {
        long double polynomial[N] = {1};
        for (int other = 0; other < N; other++)
            for (int p = N - 1; p >= 0 && other != i; p--)
                polynomial[p] = ((p ? polynomial[p - 1] : 0) - h[other] * polynomial[p]) / (h[i] - h[other]);
        weights[i] = 0;
        for (int p = 0; p < N; p++)
            weights[i] += polynomial[p] * moments[p];
    }
}

static void store_stencil(const long double h[N], const long double moments[N], double stencil[N])
{
    long double weights[N];
    match_moments(h, moments, weights);
    for (int i = 0; i < N; i++)
        stencil[i] = (double)weights[i];
}

static void measure_from(const channel_point *point, const channel_point *first, long double h[N])
{
    for (int i = 0; i < N; i++)
        h[i] = (long double)first[i].y - point->y;
}

static void fill_compact_stencils(channel_point *point)
{
    long double h[N], d4[N], moments[CHANNEL_OPERATORS][N] = {[CHANNEL_D4] = {[4] = 24}};
    measure_from(point, point - 2, h);
    match_moments(h, moments[CHANNEL_D4], d4);
    for (int p = 0; p < N; p++) {
        for (int i = 0; i < N; i++)
            moments[CHANNEL_D0][p] += d4[i] * powl(h[i], p + 4) / ((p + 1) * (p + 2) * (p + 3) * (p + 4));
        moments[CHANNEL_D1][p] = p >= 1 ? p * moments[CHANNEL_D0][p - 1] : 0;
        moments[CHANNEL_D2][p] = p >= 2 ? p * (p - 1) * moments[CHANNEL_D0][p - 2] : 0;
    }
    for (int which = 0; which < CHANNEL_OPERATORS; which++)
        store_stencil(h, moments[which], point->stencils[which]);
}

static void fill_slope(channel_point *point, const channel_point *first)
{
    long double h[N];
    measure_from(point, first, h);
    store_stencil(h, (const long double[N]){0, 1}, point->stencils[CHANNEL_D1]);
}

/* Simpson's rule on two unequal intervals. */
static void add_weights(channel_point *middle)
{
    const double left = middle->y - middle[-1].y, right = middle[1].y - middle->y, both = left + right;
    middle[-1].weight += both * (2 * left - right) / (6 * left);
    middle->weight += both * both * both / (6 * left * right);
    middle[1].weight += both * (2 * right - left) / (6 * right);
}

/* The rows of walls and ghosts are those of the identity, so their factors of zero serve. */
static void factorise_row(channel_point *point)
{
    const double *row = point->stencils[CHANNEL_D0], *far = point[-2].factors, *near = point[-1].factors;
    double *factors = point->factors;
    factors[0] = row[0];
    factors[1] = row[1] - row[0] * far[3];
    factors[2] = 1 / (row[2] - factors[0] * far[4] - factors[1] * near[3]);
    factors[3] = (row[3] - factors[1] * near[4]) * factors[2];
    factors[4] = row[4] * factors[2];
}

static bool is_usable(const channel_point *point)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += point->stencils[CHANNEL_D4][i] + point->factors[i];
    return isfinite(sum);
}

bool weft_channel_operators_fill(const channel_model *model, channel_point *points)
{
    const int64_t count = weft_channel_points(model);
    for (int64_t p = 0; p < count; p++) {
        const double even = 2.0 * (double)(p - 1) / (double)model->ny - 1;
        points[p].y =
            model->ymin + 0.5 * (model->ymax - model->ymin) * (tanh(model->a * even) / tanh(model->a) + 1);
        if (p > 0 && !(points[p].y > points[p - 1].y))
            return false;
    }
    for (int i = 0; i < 2; i++) {
        fill_slope(&points[i], points);
        fill_slope(&points[count - 1 - i], &points[count - N]);
    }
    for (int64_t p = 2; p < count - 2; p++) {
        fill_compact_stencils(&points[p]);
        factorise_row(&points[p]);
        if (p % 2 == 0)
            add_weights(&points[p]);
        if (!is_usable(&points[p]))
            return false;
    }
    return true;
}
