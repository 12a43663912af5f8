/* Which medium each sample holds, and what that medium does in a time step. */
#ifndef WEFT_FDTD_PAINT_H
#define WEFT_FDTD_PAINT_H

#include "stages/fdtd/model.h"

/* new = decay * old + gain * curl */
typedef struct {
    double decay, gain;
} fdtd_coefficients;

/* `storage` is a permittivity or a permeability. */
fdtd_coefficients weft_fdtd_lossy_update(double storage, double conductivity, double dt);
fdtd_coefficients weft_fdtd_coefficients(const fdtd_model *model, int medium, fdtd_field field);

/* Puts the solids in the order in which they are painted. */
void weft_fdtd_sort_solids(fdtd_model *model);
/* Then its grid, however large, is not painted. */
bool weft_fdtd_is_all_background(const fdtd_model *model, fdtd_component component);
/* The medium of each sample of a box, in C order. The caller frees them. NULL when out of memory. */
int *weft_fdtd_paint(const fdtd_model *model, fdtd_component component, fdtd_box box);

#endif
