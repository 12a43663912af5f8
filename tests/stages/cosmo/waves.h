/* A density of a few plane waves, whose displacements have closed forms to second order. */
#ifndef WEFT_TESTS_WAVES_H
#define WEFT_TESTS_WAVES_H

#include "stages/cosmo/cosmo_testing.h"

#define WAVES_MEAN 0.4

enum { WAVES_DENSITY = -1 };

/* On the grid `to`, smoothed over a top hat of this radius and taken at the nearest points of `fine`: the
 * density, or the displacement of order 0 or 1 along an axis. No wave, nor product of two, has an index
 * above 4. */
double *waves_field(const cosmo_box *fine, const cosmo_box *to, double radius, int order, int axis);

#endif
