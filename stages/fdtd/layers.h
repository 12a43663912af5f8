/* Layered surfaces. Each edge on one owns a line of fine cells through the layers, along the normal, which is
 * stepped implicitly so that its thinness does not limit the time step. */
#ifndef WEFT_FDTD_LAYERS_H
#define WEFT_FDTD_LAYERS_H

#include "stages/fdtd/model.h"

enum {
    FDTD_MOST_LAYER_CELLS = 10000000,
    FDTD_MOST_LINE_PARTS =
        1024, /* cells and branches, each of which adds terms to the node that solves a line */
};

struct fdtd_layer_cell {
    double size;
    double permittivity, permeability, conductivity[2];
};

/* Row i of the factored system for s = e + e', the sum of a node's old and new E, and the cell above it:
 *     y[i] = mass e[i] + above h[i] - below h[i - 1] + coupling[i - 1] y[i - 1]
 *     s[i] = inverse_pivot y[i] + coupling[i] s[i + 1]
 *     h'[i] = decay h[i] + gain (s[i + 1] - s[i])
 * Without magnetic loss, `above`, `below` and `decay` are 1. */
typedef enum {
    FDTD_LINE_MASS,
    FDTD_LINE_COUPLING,
    FDTD_LINE_INVERSE_PIVOT,
    FDTD_LINE_GAIN,
    FDTD_LINE_ABOVE,
    FDTD_LINE_BELOW,
    FDTD_LINE_DECAY,
    FDTD_LINE_FACTORS,
} fdtd_line_factor;

typedef double fdtd_line_row[FDTD_LINE_FACTORS];

/* How many cells resolve a layer's skin depth at 1 GHz. `layer` has its whole thickness as its size. */
double weft_fdtd_layer_cell_count(const fdtd_layer_cell *layer);

/* Fills cells + 1 rows. A stack with fewer cells is padded with rows that pass values through unchanged, so
 * that its upper face is the last row all the same. */
void weft_fdtd_factor_line(const fdtd_stack *stack, double dt, double dual_step, bool is_rim, int cells,
                           fdtd_line_row *rows);

#endif
