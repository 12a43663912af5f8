#include "stages/cosmo/background.h"

#include <gsl/gsl_integration.h>
#include <math.h>

static const double omega_radiation = 8.6e-5;

static double hubble_today(const cosmo_universe *universe)
{
    return universe->h * 3.2407e-18;
}

/* Radiation comes on top of a flat universe. */
static double expansion_squared(const cosmo_universe *universe, double z)
{
    return (universe->omega_m + omega_radiation * (1 + z)) * pow(1 + z, 3) + 1 - universe->omega_m;
}

double weft_cosmo_hubble(const cosmo_universe *universe, double z)
{
    return hubble_today(universe) * sqrt(expansion_squared(universe, z));
}

double weft_cosmo_matter_share(const cosmo_universe *universe, double z)
{
    return universe->omega_m * pow(1 + z, 3) / expansion_squared(universe, z);
}

double weft_cosmo_mean_density(const cosmo_universe *universe)
{
    const double gravity = 6.67259e-8, megaparsec = 3.086e24, sun = 1.989e33; /* cgs */
    const double critical = 3 * pow(hubble_today(universe), 2) / (8 * M_PI * gravity);
    return universe->omega_m * critical * pow(megaparsec, 3) / sun;
}

double weft_cosmo_sphere_mass(const cosmo_universe *universe, double radius)
{
    return 4 * M_PI / 3 * weft_cosmo_mean_density(universe) * pow(radius, 3);
}

static double growth_suppression(double share)
{
    return 2.5 * share / (1.0 / 70 + share * (209 - share) / 140 + pow(share, 4.0 / 7));
}

double weft_cosmo_growth(const cosmo_universe *universe, double z)
{
    return growth_suppression(weft_cosmo_matter_share(universe, z)) /
           (growth_suppression(universe->omega_m) * (1 + z));
}

double weft_cosmo_growth_rate(const cosmo_universe *universe, double z)
{
    const double step = 1e-5, apart = step * (1 + z);
    const double by_log_scale =
        log(weft_cosmo_growth(universe, z - apart) / weft_cosmo_growth(universe, z + apart)) / (2 * step);
    return by_log_scale * hubble_today(universe) *
           sqrt(universe->omega_m * pow(1 + z, 3) + 1 - universe->omega_m);
}

/* Photons and neutrinos, in units of the critical density today times (1 + z)^4. */
static double light_species(const cosmo_universe *universe, double one_plus_z)
{
    const double massive = pow(1 + pow(0.3173 * 357.9121 / one_plus_z, 1.83), 1 / 1.83);
    return 2.472975e-5 / pow(universe->h, 2) * (1 + 0.22710731766 * 3.046 / 3 * (2 + massive));
}

static double distance_by_log_redshift(double log_redshift, void *state)
{
    const cosmo_universe *universe = state;
    const double x = exp(log_redshift), vacuum = 1 - universe->omega_m - light_species(universe, 1);
    return x / sqrt((universe->omega_m + light_species(universe, x) * x) * pow(x, 3) + vacuum);
}

double weft_cosmo_distance(const cosmo_universe *universe, double z)
{
    const gsl_function integrand = {distance_by_log_redshift, (void *)universe};
    gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(64);
    const double integral = gsl_integration_glfixed(&integrand, 0, log1p(z), rule);
    gsl_integration_glfixed_table_free(rule);
    return 2997.92458 / universe->h * integral;
}
