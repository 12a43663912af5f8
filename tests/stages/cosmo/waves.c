#include "stages/cosmo/waves.h"

#include <math.h>

#include "support/engine.h"

typedef struct {
    double k[3], amplitude, phase;
} wave;

enum { WAVES = 4 };

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static wave wave_of(const cosmo_box *box, int number)
{
    static const wave indexed[WAVES] = {
        {{1, 0, 0}, 2.5, 0.3}, {{1, -2, 1}, 2, 1.1}, {{0, 1, 2}, 3, -0.7}, {{-2, 1, 1}, 1.5, 2}};
    wave scaled = indexed[number];
    for (int axis = 0; axis < 3; axis++)
        scaled.k[axis] *= 2 * M_PI / (box->cells[axis] * box->spacing);
    return scaled;
}

/* The density a cos(k x + p) moves particles by -a k sin(k x + p) / k^2. */
static double value_of(const wave *w, const double *x, double radius, int axis)
{
    const double size = w->amplitude * cosmo_top_hat(radius * sqrt(dot(w->k, w->k))),
                 angle = dot(w->k, x) + w->phase;
    return axis == WAVES_DENSITY ? size * cos(angle) : -size * w->k[axis] / dot(w->k, w->k) * sin(angle);
}

/* Two waves give the source a b sin^2(their angle) cos cos, which is a wave at their sum and one at their
 * difference. */
static double second_order(const wave *a, const wave *b, const double *x, double radius, int axis)
{
    const double crossing = 1 - pow(dot(a->k, b->k), 2) / (dot(a->k, a->k) * dot(b->k, b->k));
    double sum = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        const wave beat = {{a->k[0] + sign * b->k[0], a->k[1] + sign * b->k[1], a->k[2] + sign * b->k[2]},
                           a->amplitude * b->amplitude * crossing / 2,
                           a->phase + sign * b->phase};
        sum += value_of(&beat, x, radius, axis);
    }
    return sum;
}

double *waves_field(const cosmo_box *fine, const cosmo_box *to, double radius, int order, int axis)
{
    double *field = WEFT_NEW(test_arena(), double, cosmo_box_count(to));
    for (int cell = 0; cell < cosmo_box_count(to); cell++) {
        int index[3];
        double x[3];
        cosmo_box_index(to, cell, index);
        for (int n = 0; n < 3; n++)
            x[n] = floor((double)index[n] * fine->cells[n] / to->cells[n] + 0.5) * fine->spacing;
        field[cell] = axis == WAVES_DENSITY ? WAVES_MEAN : 0;
        for (int n = 0; n < WAVES; n++) {
            const wave a = wave_of(fine, n);
            field[cell] += order ? 0 : value_of(&a, x, radius, axis);
            for (int other = 0; order && other < n; other++) {
                const wave b = wave_of(fine, other);
                field[cell] += second_order(&a, &b, x, radius, axis);
            }
        }
    }
    return field;
}
