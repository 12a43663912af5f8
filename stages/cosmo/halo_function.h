/* The conditional mass function of 21cmFAST 4's halo sampler (Sheth and Tormen 2002), as a table. */
#ifndef WEFT_STAGES_COSMO_HALO_FUNCTION_H
#define WEFT_STAGES_COSMO_HALO_FUNCTION_H

#include "stages/cosmo/model.h"

enum { COSMO_HALO_DENSITIES = 512, COSMO_HALO_STEPS = 256 };

/* A cell has no halos at or below the first linear overdensity, and is one halo from the second. */
typedef struct {
    double empty, collapsed;
    double typical_count; /* in a cell of about the mean density */
} cosmo_halo_bounds;

/* Fills a table [COSMO_HALO_DENSITIES, COSMO_HALO_STEPS + 1] with ln of the mean number of halos above a
 * mass. Rows are evenly spaced from one bound to the other. Column n is the cell's mass times (lightest halo
 * / cell's mass)^((n / COSMO_HALO_STEPS)^2), since the function is steep near the cell's mass. */
cosmo_halo_bounds weft_cosmo_tabulate_halos(const cosmo_model *model, const gsl_spline *variance,
                                            const weft_array *table);

#endif
