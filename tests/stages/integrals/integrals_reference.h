/* Checks results against P and Pr that a test works out in its own way. */
#ifndef WEFT_TESTS_INTEGRALS_REFERENCE_H
#define WEFT_TESTS_INTEGRALS_REFERENCE_H

#include "integrals_testing.h"

/* One orbital or one projector channel. */
typedef struct {
    const weft_gaussian_atom *atom;
    weft_gaussian radial;
    int number, m;
    double centre[3];
} integrals_function;

/* Sets P, Px, Py and Pz, which start as 0. */
typedef void integrals_overlap(const integrals_function *orbital, const integrals_function *projector,
                               const double a[3], double complex out[4]);

/* Every `stride`th element of P and Pr at one step. The atoms must lie inside the cell. */
void integrals_check_pairs(const char *folder, const integrals_system *system, int step, int stride,
                           integrals_overlap *overlap, double tolerance);
/* H and J at one step must be P D P^+ and its commutator with r, in exactly the blocks that the pairs reach.
 */
void integrals_check_blocks(const char *folder, const integrals_system *system, int step);

#endif
