/* Quadrature along the radius of a projector. */
#ifndef WEFT_INTEGRALS_RADIAL_RULE_H
#define WEFT_INTEGRALS_RADIAL_RULE_H

#include "stages/integrals/model.h"

/* The Gauss-Legendre rule on [-1, 1], with rising nodes. */
void weft_integrals_gauss_legendre(int count, double *nodes, double *weights);

/* A Gauss-Legendre rule on [-1, 1]. */
typedef struct {
    int count;
    const double *nodes, *weights;
} integrals_radial_rule;

/* Both set weights for the integral of s b(s) g(s), from g at the rule's nodes moved to the projector's
 * radii. b is interpolated as ABACUS does. The first is ABACUS's sum. The second integrates b's pieces one by
 * one against the polynomial through g, so that their kinks and their jump to 0 cost no accuracy. */
void weft_integrals_plain_weights(const double *mesh, const integrals_projector *projector,
                                  const integrals_radial_rule *rule, double *out);
void weft_integrals_converged_weights(const double *mesh, const integrals_projector *projector,
                                      const integrals_radial_rule *rule, double *out);

/* The polynomial that is 1 at nodes[which] and 0 at the other nodes. */
double weft_integrals_lagrange(const double *nodes, int count, int which, double x);

#endif
