/* The neutral fraction on the host, with each cell's collapsed fraction worked out and not looked up. */
#ifndef WEFT_TESTS_EXCURSION_H
#define WEFT_TESTS_EXCURSION_H

#include "stages/cosmo/cosmo_testing.h"

/* For cells of at least 1 Mpc. Fails unless some cells are ionised and some are not. */
double *excursion_neutral_fraction(const cosmo_model *model, const cosmo_box *box, const double *density,
                                   double z);

#endif
