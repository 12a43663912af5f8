/* The share of mass in ionising sources: over the whole box, and in a sphere of a given overdensity. */
#ifndef WEFT_STAGES_COSMO_COLLAPSE_H
#define WEFT_STAGES_COSMO_COLLAPSE_H

#include "stages/cosmo/model.h"

#define COSMO_HEAVIEST_SOURCE 1e16
#define COSMO_COLLAPSE_DENSITY 1.68

/* Radii are 10 % apart, so BOX_LEN's limit allows no more. */
enum { COSMO_MOST_RADII = 160 };

double weft_cosmo_smallest_radius(const cosmo_model *model);
double weft_cosmo_largest_radius(const cosmo_model *model);
/* The filter radii, largest first. Gives their number. */
int weft_cosmo_radii(const cosmo_model *model, double radii[COSMO_MOST_RADII]);
double weft_cosmo_lightest_source(const cosmo_model *model, double z);
/* Ionisations for each collapsed baryon. */
double weft_cosmo_efficiency(const cosmo_model *model);

/* The variance for every mass that these need at these redshifts. NULL when out of memory. */
gsl_spline *weft_cosmo_source_variance(const cosmo_model *model, const cosmo_list *redshifts);
/* The box mean, from Sheth and Tormen's mass function. */
double weft_cosmo_mean_fraction(const cosmo_model *model, const gsl_spline *variance, double z);
double weft_cosmo_least_fraction(const cosmo_model *model, const gsl_spline *variance);

/* The fraction in a sphere depends on its overdensity d and the redshift through one variable, the height:
 * (COSMO_COLLAPSE_DENSITY - d) times this. */
double weft_cosmo_height_scale(const cosmo_model *model, const gsl_spline *variance, double z, double radius);
/* Sets logs[n] to ln of the fraction at the height n * step. With a constant efficiency it is the same for
 * every radius. */
void weft_cosmo_log_fractions(const cosmo_model *model, const gsl_spline *variance, double radius,
                              double step, size_t count, double *logs);

#endif
