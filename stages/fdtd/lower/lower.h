/* The parts of the graph, one file of this folder each. Inside the step loop, `n` is the step's number. */
#ifndef WEFT_FDTD_LOWER_H
#define WEFT_FDTD_LOWER_H

#include "stages/fdtd/lower/builder.h"

/* The fields' buffers, and tables of the steps of graded axes. */
void weft_fdtd_lower_grid(fdtd_builder *builder);
/* 1 / step along an axis at the node's own index, between the samples that `field`'s update reads. */
const char *weft_fdtd_inverse_step(const fdtd_builder *builder, fdtd_field field, int axis);
/* The three updates of a field, and their CPML terms. */
void weft_fdtd_lower_updates(fdtd_builder *builder, fdtd_field field);
/* The H outside PMC, periodic and Mur walls. */
void weft_fdtd_lower_ghosts(fdtd_builder *builder);

/* signals[m, n] is magnitude file m at step n, for nodal sources and generators. */
void weft_fdtd_lower_signals(fdtd_builder *builder);
void weft_fdtd_lower_nodal_sources(fdtd_builder *builder);

/* Wires stay clear of the absorbing layers, so it does not matter that they follow the CPML terms. */
void weft_fdtd_lower_wires(fdtd_builder *builder);
/* Samples them in the loop, and adds their tables to `after_loop`. */
void weft_fdtd_lower_wire_probes(fdtd_builder *builder, json_t *after_loop);
void weft_fdtd_lower_lumped(fdtd_builder *builder);
/* Layered surfaces: their E, and later the H on either side. */
void weft_fdtd_lower_layer_lines(fdtd_builder *builder);
void weft_fdtd_lower_layer_faces(fdtd_builder *builder);

void weft_fdtd_lower_wave_tables(fdtd_builder *builder);
/* The plane waves' terms on the faces of their boxes. */
void weft_fdtd_lower_wave_faces(fdtd_builder *builder, fdtd_field field);
/* After the loop: the incident field at each point probe. */
void weft_fdtd_lower_incident_fields(fdtd_builder *builder);

/* Adds the probes' sums to the loop, and their tables to `after_loop`. */
void weft_fdtd_lower_probes(fdtd_builder *builder, json_t *after_loop);
void weft_fdtd_lower_spectra(fdtd_builder *builder);

/* Far fields: before the loop, in it and after it. */
void weft_fdtd_lower_far_tables(fdtd_builder *builder);
void weft_fdtd_lower_far_sums(fdtd_builder *builder);
void weft_fdtd_lower_far_fields(fdtd_builder *builder);
/* Comes last in a step, so that its frames leave the rest of the step tiled. */
void weft_fdtd_lower_movies(fdtd_builder *builder);

#endif
