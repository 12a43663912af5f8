#include "stages/cosmo/linear_power.h"

#include <math.h>
#include <stdlib.h>

#include "stages/gsl_errors.h"

/* The variance is a sum over wavenumbers evenly spaced in ln k, up to where the window has died away. */
static const double lowest_k = 1e-5, log_k_step = 0.004, last_window = 350;
enum { KNOTS_IN_E_FOLD = 6, MASSES_AT_ONCE = 256 };

static const double cmb_ratio_squared = 2.728 / 2.7 * 2.728 / 2.7;

cosmo_power weft_cosmo_power_fit(const cosmo_universe *universe, double index)
{
    const double matter = universe->omega_m * pow(universe->h, 2);
    const double baryon_share = universe->omega_b / universe->omega_m, baryons = baryon_share * matter;
    const double theta4 = pow(cmb_ratio_squared, 2), p = (sqrt(25 - 24 * baryon_share) - 5) / 4;

    const double z_equality = 25000 * matter / theta4, k_equality = 0.0746 * matter / cmb_ratio_squared;
    const double z_drag = 1291 * pow(matter, 0.251) / (1 + 0.659 * pow(matter, 0.828)) *
                          (1 + 0.313 * pow(matter, -0.419) * (1 + 0.607 * pow(matter, 0.674)) *
                                   pow(baryons, 0.238 * pow(matter, 0.223)));
    const double y = z_equality / (1 + z_drag);
    const double load_at_equality = 31500 * baryons / (theta4 * z_equality),
                 load_at_drag = load_at_equality * y;
    const double horizon =
        2 / (3 * k_equality) * sqrt(6 / load_at_equality) *
        log((sqrt(1 + load_at_drag) + sqrt(load_at_drag + load_at_equality)) / (1 + sqrt(load_at_equality)));
    const double alpha = (1 - baryon_share) * (5 + 2 * p) / 5 *
                         (1 - 0.553 * baryon_share + 0.126 * pow(baryon_share, 3)) * pow(1 + y, p) *
                         (1 - p / 2 * (1 + 1 / (7 * (4 * p + 3))) / (1 + y));
    return (cosmo_power){.universe = *universe,
                         .amplitude = 1,
                         .index = index,
                         .horizon = horizon,
                         .suppression = sqrt(alpha),
                         .baryon_boost = 1 / (1 - 0.949 * baryon_share)};
}

static double transfer(const cosmo_power *power, double k)
{
    const double matter = power->universe.omega_m * pow(power->universe.h, 2);
    const double shape =
        power->suppression + (1 - power->suppression) / (1 + pow(0.43 * k * power->horizon, 4));
    const double u = k * cmb_ratio_squared / (matter * shape);
    const double growth = log(M_E + 1.84 * power->baryon_boost * power->suppression * u);
    return growth / (growth + u * u * (14.4 + 325 / (1 + 60.5 * pow(u, 1.11))));
}

static double interpolate(const cosmo_power *power, double log_k)
{
    const double rounding = 1e-12;
    if (log_k < power->log_k[0] - rounding || log_k > power->log_k[power->rows - 1] + rounding)
        return 0;
    const size_t row = gsl_interp_bsearch(power->log_k, log_k, 0, power->rows - 1);
    const double *x = power->log_k + row, *y = power->log_power + row;
    return exp(y[0] + (y[1] - y[0]) * (log_k - x[0]) / (x[1] - x[0]));
}

double weft_cosmo_power_at(const cosmo_power *power, double k)
{
    return power->amplitude *
           (power->rows ? interpolate(power, log(k)) : pow(k, power->index) * pow(transfer(power, k), 2));
}

void weft_cosmo_power_release(cosmo_power *power)
{
    free(power->log_k);
    free(power->log_power);
}

static double top_hat(double x)
{
    const double x2 = x * x;
    return x < 0.2 ? 1 + x2 * (-1.0 / 10 + x2 * (1.0 / 280 - x2 / 15120))
                   : 3 * (sin(x) - x * cos(x)) / (x2 * x);
}

/* All the masses share each evaluation of P. */
static void integrate_variances(const cosmo_power *power, double *masses, size_t count)
{
    double radii[MASSES_AT_ONCE], smallest = INFINITY;
    for (size_t m = 0; m < count; m++) {
        radii[m] = cbrt(masses[m] / weft_cosmo_sphere_mass(&power->universe, 1));
        smallest = fmin(smallest, radii[m]);
        masses[m] = 0;
    }
    for (int step = 0;; step++) {
        const double k = lowest_k * exp(step * log_k_step);
        if (!(k * smallest <= last_window))
            return;
        const double weight = pow(k, 3) * weft_cosmo_power_at(power, k) * log_k_step / (2 * M_PI * M_PI);
        for (size_t m = 0; m < count; m++)
            if (k * radii[m] <= last_window)
                masses[m] += weight * pow(top_hat(k * radii[m]), 2);
    }
}

void weft_cosmo_variances(const cosmo_power *power, double *masses, size_t count)
{
    for (size_t done = 0; done < count; done += MASSES_AT_ONCE)
        integrate_variances(power, masses + done,
                            count - done < MASSES_AT_ONCE ? count - done : MASSES_AT_ONCE);
}

gsl_spline *weft_cosmo_variance_spline(const cosmo_power *power, double lightest, double heaviest)
{
    /* The knots lie on one lattice whatever the bounds, and reach past them, where a natural spline is poor.
     */
    const double first = floor((log(lightest) - 1.5) * KNOTS_IN_E_FOLD);
    const size_t count = (size_t)(ceil((log(heaviest) + 1.5) * KNOTS_IN_E_FOLD) - first) + 1;
    double *log_masses = calloc(2 * count, sizeof *log_masses);
    if (!log_masses)
        return NULL;
    double *variances = log_masses + count;
    for (size_t m = 0; m < count; m++) {
        log_masses[m] = (first + (double)m) / KNOTS_IN_E_FOLD;
        variances[m] = exp(log_masses[m]);
    }
    weft_cosmo_variances(power, variances, count);
    weft_gsl_suspend_handler();
    gsl_spline *spline = gsl_spline_alloc(gsl_interp_cspline, count);
    if (spline && gsl_spline_init(spline, log_masses, variances, count) != 0) {
        gsl_spline_free(spline);
        spline = NULL;
    }
    weft_gsl_restore_handler();
    free(log_masses);
    return spline;
}
