/* The inside of a thick layer. Between its two ends, a run of equal cells acts as one long cell and a branch
 * for each of its sine modes. A few dozen branches, from a Gauss rule, act as all of those do, to rounding.
 *
 * A branch is one more cell and node of the layer's material. It is driven by u = e_lower + e_upper if its
 * mode is even, and by e_lower - e_upper if it is odd:
 *     mu z dh/dt + sigma_m z h = u - v          eps z dv/dt + sigma z v = eigenvalue h
 * It takes weight h from the lower end, and that times the parity's sign from the upper one. All weights are
 * positive, so the layer stays passive. */
#ifndef WEFT_FDTD_LAYER_CORE_H
#define WEFT_FDTD_LAYER_CORE_H

#include "stages/fdtd/layers.h"

enum { FDTD_EVEN, FDTD_ODD, FDTD_MOST_BRANCHES = 128 };

typedef struct {
    double eigenvalue, weight;
} fdtd_branch;

struct fdtd_layer_core {
    int cell;         /* of the stack, which stands for the whole run */
    int span;         /* the cells of the run */
    int branch_count; /* of each parity */
    fdtd_branch branches[2][FDTD_MOST_BRANCHES];
};

/* Finds the fewest branches for core->span cells that give their admittances to a relative `tolerance`, at
 * any frequency with four or more steps a period. Leaves branch_count 0 if the cells themselves are fewer.
 * Returns false when out of memory. */
bool weft_fdtd_fit_core(const fdtd_layer_cell *cell, double dt, double tolerance, fdtd_layer_core *core);

/* A step of a branch whose v and h are kept times its weight, with U = u + u':
 *     q = from_v v + from_h h          v' = q + v_gain U - v          h' = decay h - gain q + h_gain U
 * Over the step it takes (1 + decay) / 2 h - gain / 2 q + h_gain / 2 U from the end. */
typedef struct {
    double from_v, from_h, v_gain, h_gain;
    double decay, gain; /* the same for all branches of a core */
} fdtd_branch_step;

fdtd_branch_step weft_fdtd_branch_step(const fdtd_layer_cell *cell, double dt, fdtd_branch branch);

#endif
