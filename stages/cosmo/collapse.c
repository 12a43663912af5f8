#include "stages/cosmo/collapse.h"

#include <gsl/gsl_integration.h>
#include <math.h>

/* GSL has rules of these sizes in tables, and allocates nothing for them. */
enum { MEAN_POINTS = 256, LOCAL_POINTS = 100 };

/* Its exp is still a normal f32. */
static const double least_log = -80;

static bool is_constant(const cosmo_model *model)
{
    return model->sources.model == COSMO_CONSTANT_EFFICIENCY;
}

double weft_cosmo_smallest_radius(const cosmo_model *model)
{
    return COSMO_CELL_RADIUS * fmax(weft_cosmo_cell_length(model), 1);
}

double weft_cosmo_largest_radius(const cosmo_model *model)
{
    return fmin(model->sources.largest_bubble, COSMO_CELL_RADIUS * model->box_length);
}

/* As in 21cmFAST 3.3.1, the first step above the smallest radius is left out. */
int weft_cosmo_radii(const cosmo_model *model, double radii[COSMO_MOST_RADII])
{
    const double smallest = weft_cosmo_smallest_radius(model), largest = weft_cosmo_largest_radius(model);
    int count = 0;
    radii[count++] = largest;
    for (int step = COSMO_MOST_RADII - 1; step >= 2; step--)
        if (smallest * pow(1.1, step) < largest)
            radii[count++] = smallest * pow(1.1, step);
    radii[count++] = smallest;
    return count;
}

double weft_cosmo_lightest_source(const cosmo_model *model, double z)
{
    if (!is_constant(model))
        return pow(10, model->sources.log_turnover) / 50;
    const cosmo_universe *universe = &model->universe;
    const double temperature = pow(10, model->sources.log_virial_temperature);
    const double molecular_weight = temperature < 9999.99 ? 1.22 : 0.6;
    const double share = weft_cosmo_matter_share(universe, z), x = share - 1;
    const double virial_density = 18 * M_PI * M_PI + 82 * x - 39 * x * x;
    return 7030.97 / universe->h * sqrt(share / (universe->omega_m * virial_density)) *
           pow(temperature / (molecular_weight * (1 + z)), 1.5);
}

double weft_cosmo_efficiency(const cosmo_model *model)
{
    const cosmo_sources *sources = &model->sources;
    return is_constant(model) ? sources->efficiency
                              : 5000 * pow(10, sources->log_star_fraction + sources->log_escape_fraction);
}

/* Park et al. 2019: neither the stellar nor the escape fraction may pass 1. */
static double source_weight(const cosmo_model *model, double mass)
{
    const cosmo_sources *sources = &model->sources;
    if (is_constant(model))
        return 1;
    return exp(-pow(10, sources->log_turnover) / mass) *
           fmin(pow(mass / 1e10, sources->star_slope), pow(10, -sources->log_star_fraction)) *
           fmin(pow(mass / 1e10, sources->escape_slope), pow(10, -sources->log_escape_fraction));
}

gsl_spline *weft_cosmo_source_variance(const cosmo_model *model, const cosmo_list *redshifts)
{
    double lightest = INFINITY;
    for (size_t n = 0; n < redshifts->count; n++)
        lightest = fmin(lightest, weft_cosmo_lightest_source(model, redshifts->values[n]));
    const double sphere = weft_cosmo_sphere_mass(&model->universe, weft_cosmo_largest_radius(model));
    return weft_cosmo_variance_spline(&model->power, lightest, fmax(sphere, COSMO_HEAVIEST_SOURCE));
}

/* A point of an integral over the variance, with the sources' weight. */
typedef struct {
    double variance, weight;
} mass_point;

static void place_points(const cosmo_model *model, const gsl_spline *variance, double lightest,
                         double heaviest, size_t count, mass_point *points)
{
    gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(count);
    for (size_t n = 0; n < count; n++) {
        double log_mass, weight;
        gsl_integration_glfixed_point(log(lightest), log(heaviest), n, &log_mass, &weight, rule);
        weight *= -gsl_spline_eval_deriv(variance, log_mass, NULL) * source_weight(model, exp(log_mass));
        points[n] = (mass_point){gsl_spline_eval(variance, log_mass, NULL), fmax(weight, 0)};
    }
    gsl_integration_glfixed_table_free(rule);
}

double weft_cosmo_mean_fraction(const cosmo_model *model, const gsl_spline *variance, double z)
{
    mass_point points[MEAN_POINTS];
    place_points(model, variance, weft_cosmo_lightest_source(model, z), COSMO_HEAVIEST_SOURCE, MEAN_POINTS,
                 points);
    const double barrier = COSMO_COLLAPSE_DENSITY / weft_cosmo_growth(&model->universe, z);
    double sum = 0;
    for (const mass_point *point = points; point < points + MEAN_POINTS && point->variance > 0; point++) {
        const double nu = sqrt(0.73 / point->variance) * barrier;
        sum += point->weight / (2 * point->variance) * (1 + pow(nu, -0.35)) * nu * exp(-nu * nu / 2);
    }
    return 0.353 * sqrt(2 / M_PI) * sum;
}

double weft_cosmo_least_fraction(const cosmo_model *model, const gsl_spline *variance)
{
    return is_constant(model) ? 1e-7 : weft_cosmo_mean_fraction(model, variance, 35);
}

static double sphere_variance(const cosmo_model *model, const gsl_spline *variance, double radius)
{
    return gsl_spline_eval(variance, log(weft_cosmo_sphere_mass(&model->universe, radius)), NULL);
}

double weft_cosmo_height_scale(const cosmo_model *model, const gsl_spline *variance, double z, double radius)
{
    const double growth = weft_cosmo_growth(&model->universe, z);
    if (!is_constant(model))
        return 1 / growth;
    const double room = gsl_spline_eval(variance, log(weft_cosmo_lightest_source(model, z)), NULL) -
                        sphere_variance(model, variance, radius);
    return 1 / (growth * sqrt(2 * fmax(room, 1e-12)));
}

static void integrate_fractions(const cosmo_model *model, const gsl_spline *variance, double radius,
                                double step, size_t count, double *fractions)
{
    mass_point points[LOCAL_POINTS];
    place_points(model, variance, weft_cosmo_lightest_source(model, 0),
                 weft_cosmo_sphere_mass(&model->universe, radius), LOCAL_POINTS, points);
    const double outside = sphere_variance(model, variance, radius);
    for (const mass_point *point = points; point < points + LOCAL_POINTS && point->variance > outside;
         point++) {
        const double room = point->variance - outside, weight = point->weight / sqrt(2 * M_PI * pow(room, 3));
        for (size_t n = 0; n < count; n++) {
            const double height = step * (double)n, exponent = -height * height / (2 * room);
            if (exponent < 2 * least_log)
                break;
            fractions[n] += weight * height * exp(exponent);
        }
    }
}

void weft_cosmo_log_fractions(const cosmo_model *model, const gsl_spline *variance, double radius,
                              double step, size_t count, double *logs)
{
    for (size_t n = 0; n < count; n++)
        logs[n] = is_constant(model) ? erfc(step * (double)n) : 0;
    if (!is_constant(model))
        integrate_fractions(model, variance, radius, step, count, logs);
    for (size_t n = 0; n < count; n++)
        logs[n] = fmax(log(logs[n]), least_log);
}
