/* A polynomial in A that stands for the phase exp(-i A.s) at every step, with its orders taken from error
 * bounds.
 *
 * The steps lie in a box around 0. Along one of its axes, exp(-i x t) has Chebyshev coefficients in t of at
 * most 2 (x/2)^n / n!, so a line needs about ten terms and a thin box few more. The phase is as smooth in
 * |s|, so a few knots stand for all the radii of a ray. */
#ifndef WEFT_INTEGRALS_SERIES_H
#define WEFT_INTEGRALS_SERIES_H

#include "stages/integrals/model.h"

typedef struct {
    int along[3];
    double bound; /* of its coefficient */
} integrals_orders;

typedef struct {
    double directions[3][3]; /* orthonormal */
    double amplitudes[3];
    int order_counts[3];
    WEFT_LIST(integrals_orders) terms[2]; /* of the real and the imaginary part */
    int term_count;                       /* the longer of the two */
    int knots;                            /* even */
} integrals_series;

/* The smallest box of its kind that holds the steps, widened by a factor. */
void weft_series_enclose(const integrals_model *model, double widening, integrals_series *series);
/* Chooses the terms and knots so that the phase is wrong by at most `tolerance` within `radius` of the
 * origin. Gives false if the box is too large for that. */
bool weft_series_choose_orders(weft_arena *arena, double radius, double tolerance, integrals_series *series);

#endif
