/* Quadrature on the unit sphere. */
#ifndef WEFT_INTEGRALS_LEBEDEV_H
#define WEFT_INTEGRALS_LEBEDEV_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double direction[3];
    double weight; /* those of a rule sum to 4 pi */
} integrals_ray;

bool weft_lebedev_has(int64_t points);
/* Fills as many rays as the rule has points. */
void weft_lebedev_rays(int points, integrals_ray *rays);

/* The points that the symmetries of a cube make of one. Its coordinates are a, b and what makes a unit
 * vector.
 */
typedef struct {
    double a, b;
    double share; /* of the sphere, for each point */
} integrals_orbit;

typedef struct {
    int points;
    const integrals_orbit *orbits;
} integrals_lebedev_rule;

/* Ended by {0}. */
extern const integrals_lebedev_rule weft_lebedev_rules[];

#endif
