/* Cloud-in-cell on the host, one particle at a time. */
#ifndef WEFT_TESTS_CLOUDS_H
#define WEFT_TESTS_CLOUDS_H

#include <stdbool.h>

void cloud_add(double *grid, const int cells[3], const double position[3], double weight);
/* Each particle of a lattice moves by the displacement [cells] of one cell of the grid. */
void cloud_add_lattice(double *grid, const int cells[3], const double *weights, const int particles[3],
                       double *const displacements[3], bool aligns_origins);

#endif
