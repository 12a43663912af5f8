/* The linear power spectrum at z = 0, from a fit or a table, and the variance of the mass in spheres. */
#ifndef WEFT_STAGES_COSMO_LINEAR_POWER_H
#define WEFT_STAGES_COSMO_LINEAR_POWER_H

#include <gsl/gsl_spline.h>
#include <stddef.h>

#include "stages/cosmo/background.h"
#include "weft/status.h"

typedef struct {
    cosmo_universe universe;
    double amplitude, index;
    double horizon, suppression, baryon_boost; /* of the fit */
    size_t rows;                               /* of the table; 0 for the fit */
    double *log_k, *log_power;
} cosmo_power;

/* Eisenstein and Hu's fit of 1999, without massive neutrinos, at an amplitude of 1. */
cosmo_power weft_cosmo_power_fit(const cosmo_universe *universe, double index);
/* A CAMB or CLASS table of k [h/Mpc] and P [(Mpc/h)^3]. Release it after a failure too. */
weft_status weft_cosmo_power_read(const char *path, const cosmo_universe *universe, cosmo_power *out,
                                  weft_error *err);
void weft_cosmo_power_release(cosmo_power *power);

/* P [Mpc^3] at k [1/Mpc]; 0 outside a table. */
double weft_cosmo_power_at(const cosmo_power *power, double k);
/* Replaces each mass by the variance of the linear density in spheres that hold it. */
void weft_cosmo_variances(const cosmo_power *power, double *masses, size_t count);
/* The variance S against ln M, for masses between two bounds. NULL when out of memory. */
gsl_spline *weft_cosmo_variance_spline(const cosmo_power *power, double lightest, double heaviest);

#endif
