/* A component's update coefficients as the graph reads them: plain numbers, or look-ups by a grid of indices.
 */
#ifndef WEFT_FDTD_MEDIA_LOOKUP_H
#define WEFT_FDTD_MEDIA_LOOKUP_H

#include "stages/fdtd/lower/builder.h"
#include "stages/fdtd/paint.h"

typedef struct {
    fdtd_component component;
    fdtd_coefficients everywhere; /* where there is no grid */
    weft_array grid, decays, gains;
} fdtd_lookup;

/* Adds the component's grid and tables, unless all of its samples behave alike. */
fdtd_lookup weft_fdtd_add_lookup(fdtd_builder *builder, fdtd_component component);
/* Bindings for a node over a box: a number if it is the same throughout. */
const char *weft_fdtd_decay_in(const fdtd_builder *builder, const fdtd_lookup *lookup, fdtd_box box);
const char *weft_fdtd_gain_in(const fdtd_builder *builder, const fdtd_lookup *lookup, fdtd_box box);

#endif
