#include "stages/cosmo/excursion.h"

#include <math.h>

#include "stages/cosmo/collapse.h"
#include "support/engine.h"
#include "support/testing.h"

enum { STEPS = 400 };

typedef struct {
    const cosmo_model *model;
    double z;
    double rooms[STEPS + 1]; /* the variance above the sphere's, from its mass down to the lightest source */
    double weights[STEPS];   /* of the sources in each step */
} sphere;

static sphere sphere_of(const cosmo_model *model, const gsl_spline *variance, double z, double radius)
{
    const cosmo_sources *sources = &model->sources;
    const double top = log(weft_cosmo_sphere_mass(&model->universe, radius));
    const double step = (top - log(weft_cosmo_lightest_source(model, z))) / STEPS;
    sphere made = {.model = model, .z = z};
    for (int n = 0; n < STEPS; n++) {
        const double mass = exp(top - (n + 0.5) * step);
        const double stars = pow(10, sources->log_star_fraction),
                     escape = pow(10, sources->log_escape_fraction);
        made.rooms[n + 1] =
            gsl_spline_eval(variance, top - (n + 1) * step, NULL) - gsl_spline_eval(variance, top, NULL);
        made.weights[n] = sources->model == COSMO_CONSTANT_EFFICIENCY
                              ? 1
                              : exp(-pow(10, sources->log_turnover) / mass) *
                                    fmin(stars * pow(mass / 1e10, sources->star_slope), 1) *
                                    fmin(escape * pow(mass / 1e10, sources->escape_slope), 1) /
                                    (stars * escape);
    }
    return made;
}

/* The share of random walks that first cross the barrier in each step of the variance. */
static double fraction_in(const sphere *around, double density)
{
    const double height = (1.68 - density) / weft_cosmo_growth(&around->model->universe, around->z);
    double sum = 0, crossed = 0;
    for (int n = 0; n < STEPS; n++) {
        const double before = crossed;
        crossed = erfc(height / sqrt(2 * around->rooms[n + 1]));
        sum += around->weights[n] * (crossed - before);
    }
    return density < 1.68 * (around->model->sources.model == COSMO_E_INTEGRAL ? 0.99 : 1) ? sum : 1;
}

static double *filtered(const cosmo_model *model, const cosmo_box *box, const double *density, double radius)
{
    double complex *modes = cosmo_spectrum(box, density);
    for (int mode = 0; mode < cosmo_box_count(box); mode++) {
        const double x = radius * cosmo_wavevector(box, mode, (double[3]){0});
        modes[mode] *= model->sources.filter == COSMO_SHARP_K ? 0.413566994 * x <= 1 : cosmo_top_hat(x);
    }
    return cosmo_field_of(box, modes);
}

double *excursion_neutral_fraction(const cosmo_model *model, const cosmo_box *box, const double *density,
                                   double z)
{
    const int count = cosmo_box_count(box);
    gsl_spline *variance = weft_cosmo_source_variance(model, &(cosmo_list){&z, 1});
    const double efficiency = weft_cosmo_efficiency(model),
                 fraction = weft_cosmo_mean_fraction(model, variance, z);
    double radii[COSMO_MOST_RADII], *neutral = WEFT_NEW(test_arena(), double, count);
    int ionised = 0;
    for (int last = weft_cosmo_radii(model, radii) - 1, r = last; r >= 0; r--) {
        const sphere around = sphere_of(model, variance, z, radii[r]);
        double *values = filtered(model, box, density, r == last ? 0 : radii[r]), mean = 0;
        for (int n = 0; n < count; n++) {
            values[n] = fraction_in(&around, fmax(values[n], -1));
            mean += values[n] / count;
        }
        for (int n = 0; n < count; n++) {
            const double share = values[n] / mean * fraction;
            const double mass = share * (1 + density[n]) * weft_cosmo_cell_mass(model);
            if (efficiency * share > 1)
                neutral[n] = 0;
            else if (r == last)
                neutral[n] = mass < weft_cosmo_lightest_source(model, z) / 5 ? 1 : 1 - efficiency * share;
        }
    }
    for (int n = 0; n < count; n++)
        ionised += neutral[n] == 0;
    assert_in_range(ionised, count / 20, count - count / 20);
    gsl_spline_free(variance);
    return neutral;
}
