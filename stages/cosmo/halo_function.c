#include "stages/cosmo/halo_function.h"

#include <math.h>

#include "stages/builder.h"

static const double collapse_density = 1.686, least_log = -80;

/* The terms of dN = weight (expanded - d) exp(-(barrier - d)^2 / (2 room)) that do not depend on d. */
typedef struct {
    double weight, expanded, barrier, room;
} halo_point;

static double moving_barrier(double spherical, double variance, double series)
{
    return sqrt(0.73) * spherical *
           (1 + 0.34 * series * pow(variance / (0.73 * spherical * spherical), 0.81));
}

/* The barrier's Taylor series about the halo's variance, taken to the cell's. */
static double barrier_series(double room, double variance)
{
    double term = 1, sum = 1;
    for (int n = 1; n <= 5; n++) {
        term *= -room / variance * (1.81 - n) / n;
        sum += term;
    }
    return sum;
}

/* Two Gauss points in each step. */
static void place_points(const cosmo_model *model, const gsl_spline *variance, double spherical,
                         halo_point points[2 * COSMO_HALO_STEPS])
{
    const double log_cell = log(weft_cosmo_cell_mass(model)), span = log_cell - log(model->lightest_halo);
    const double cell_variance = gsl_spline_eval(variance, log_cell, NULL);
    for (int n = 0; n < 2 * COSMO_HALO_STEPS; n++) {
        const double t = (floor(0.5 * n) + 0.5 + (n % 2 - 0.5) / sqrt(3)) / COSMO_HALO_STEPS,
                     below = span * t * t;
        const double own = gsl_spline_eval(variance, log_cell - below, NULL), room = own - cell_variance;
        const double slope = fmax(-gsl_spline_eval_deriv(variance, log_cell - below, NULL), 0);
        points[n] = (halo_point){.room = 1};
        if (room > 0 && own > 0)
            points[n] = (halo_point){.weight = span * t / COSMO_HALO_STEPS * exp(below) * slope /
                                               sqrt(2 * M_PI * pow(room, 3)),
                                     .expanded = moving_barrier(spherical, own, barrier_series(room, own)),
                                     .barrier = moving_barrier(spherical, own, 1),
                                     .room = room};
    }
}

static double halos_at(const halo_point *point, double density)
{
    return point->weight * fmax(point->expanded - density, 0) *
           exp(-pow(point->barrier - density, 2) / (2 * point->room));
}

cosmo_halo_bounds weft_cosmo_tabulate_halos(const cosmo_model *model, const gsl_spline *variance,
                                            const weft_array *table)
{
    const double growth = weft_cosmo_growth(&model->universe, model->redshifts.values[0]);
    const double spherical = collapse_density / growth;
    const double cell_variance = fmax(gsl_spline_eval(variance, log(weft_cosmo_cell_mass(model)), NULL), 0);
    cosmo_halo_bounds bounds = {-1 / growth, 0.99 * moving_barrier(spherical, cell_variance, 1), 0};
    halo_point points[2 * COSMO_HALO_STEPS];
    place_points(model, variance, spherical, points);
    for (int row = 0; row < COSMO_HALO_DENSITIES; row++) {
        const double density =
            bounds.empty + (bounds.collapsed - bounds.empty) * row / (COSMO_HALO_DENSITIES - 1);
        double above = 0;
        for (int n = 0; n <= COSMO_HALO_STEPS; n++) {
            if (n)
                above += halos_at(&points[2 * n - 2], density) + halos_at(&points[2 * n - 1], density);
            weft_table_put(table, row * (COSMO_HALO_STEPS + 1) + n, fmax(log(above), least_log));
        }
        bounds.typical_count = density <= 0 ? above : bounds.typical_count;
    }
    return bounds;
}
