/* Cases, initial densities and plain Fourier sums for the cosmology tests. All work in the working folder. */
#ifndef WEFT_TESTS_COSMO_TESTING_H
#define WEFT_TESTS_COSMO_TESTING_H

#include <complex.h>

#include "stages/cosmo/model.h"

#define COSMO_CASE "case.cosmo.json"

/* Writes the case from its keys, with ' for ". */
void cosmo_write_case(const char *keys);
/* Reads that case, which must be good. The caller releases the model. */
cosmo_model cosmo_read_case(void);
/* Runs weft on it, with result.h5 in the working folder. `flags` is ended by NULL, or is NULL. */
void cosmo_run_case(const char *const *flags, const char *const *environment);

typedef struct {
    int cells[3];
    double spacing; /* Mpc */
} cosmo_box;

int cosmo_box_count(const cosmo_box *box);
void cosmo_box_index(const cosmo_box *box, int cell, int index[3]);
/* As density.h5. */
void cosmo_write_density(const cosmo_box *box, const double *values);
/* Of a dataset of result.h5, along its first axis. */
int cosmo_result_length(const char *name);
/* Fails unless all values agree to this share of the largest expected one. */
void cosmo_assert_field(const char *name, const double *expected, int count, double tolerance);

double cosmo_top_hat(double x);
/* The wavevector of a mode of the full spectrum. Gives its length. */
double cosmo_wavevector(const cosmo_box *box, int mode, double k[3]);
/* The full spectrum, divided by the number of cells, and the real part of its inverse. Both last. */
double complex *cosmo_spectrum(const cosmo_box *box, const double *field);
double *cosmo_field_of(const cosmo_box *box, const double complex *spectrum);

#endif
