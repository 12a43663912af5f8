/* The parts of a cosmology graph. A spectrum is the half of a real field's transform with m_z >= 0, divided
 * by the number of cells. */
#ifndef WEFT_STAGES_COSMO_LOWER_H
#define WEFT_STAGES_COSMO_LOWER_H

#include "stages/builder.h"
#include "stages/cosmo/model.h"

typedef struct {
    weft_builder *builder;
    const cosmo_model *model;
    weft_type real;
} cosmo_graph;

/* A loop over redshifts. There may be two: one for boxes and spectra, one for the lightcone. */
typedef struct {
    const char *prefix; /* of its buffers' names */
    const char *index;
    const cosmo_list *redshifts;
    bool needs[COSMO_FIELDS];
} cosmo_epochs;

/* These three need `graph` in scope, and the last one `epochs` too. */
#define TEXT(...) weft_builder_text(graph->builder, __VA_ARGS__)
#define NUMBER(value) weft_cosmo_real(graph, (value))
#define OWN(name) TEXT("%s%s", epochs->prefix, (name))

/* No cell may be quite empty. */
#define COSMO_LEAST_DENSITY "-0.9999999"
/* Added to k^2, so that 0 / k^2 is 0 for the mean. */
#define COSMO_TINY_K2 "1e-36"

/* graph_parts.c. Those that add a buffer give back its name. */

/* A literal that is real even if it is whole, so that another value compiles nothing. */
const char *weft_cosmo_real(const cosmo_graph *graph, double value);
const char *weft_cosmo_field(const cosmo_graph *graph, const char *name, const cosmo_grid *grid);
const char *weft_cosmo_spectrum(const cosmo_graph *graph, const char *name, const cosmo_grid *grid);
const char *weft_cosmo_scalar(const cosmo_graph *graph, const char *name, weft_type type);
/* A table of one axis. The builder fails if a value does not fit the type. */
weft_array weft_cosmo_table(const cosmo_graph *graph, const char *name, weft_type type, size_t count);
void weft_cosmo_put(const cosmo_graph *graph, const weft_array *table, size_t offset, double value);
/* Tabulates a function of the redshift, and gives the expression for its value in the present pass. */
const char *weft_cosmo_by_epoch(const cosmo_graph *graph, const cosmo_epochs *epochs, const char *name,
                                double (*value)(const cosmo_model *model, double z));
/* Adds a field and the map that sets it. */
json_t *weft_cosmo_new_field(const cosmo_graph *graph, const char *name, const cosmo_grid *grid,
                             const char *value);
void weft_cosmo_let(const cosmo_graph *graph, json_t *map, const char *name, const char *value);
/* A built-in stage. `bindings` is a port and its binding, and so on, ended by NULL. */
json_t *weft_cosmo_stage(const cosmo_graph *graph, const char *name, const char *stage,
                         const char *const *bindings);
void weft_cosmo_output(const cosmo_graph *graph, const char *buffer, const char *dataset);
/* Appends a buffer to a dataset as the run goes on. Gives the entry of the write node. */
json_t *weft_cosmo_write(const cosmo_graph *graph, const char *buffer, const char *dataset);

/* fourier.c */

typedef enum { COSMO_ALONG_X = 1, COSMO_ALONG_Z = 4, COSMO_IN_PLANES = 6, COSMO_ALL_AXES = 7 } cosmo_axes;
typedef enum { COSMO_FORWARD, COSMO_INVERSE } cosmo_direction;

void weft_cosmo_lower_wavenumbers(const cosmo_graph *graph, const cosmo_grid *grid);
/* A map over a half spectrum, in which kx, ky, kz and k2 are defined. */
json_t *weft_cosmo_spectral_map(const cosmo_graph *graph, const char *name, const cosmo_grid *grid,
                                const char *target, const char *value);
/* A table over the fine modes with no negative index, and the map that sets it. */
json_t *weft_cosmo_octant_map(const cosmo_graph *graph, const char *name, const char *value);
/* Reads such a table for the mode whose first two indices are these expressions. */
const char *weft_cosmo_octant_at(const cosmo_graph *graph, const char *name, const char *x, const char *y);
/* Defines top_hat in a spectral map: the transform of a sphere of this radius. */
void weft_cosmo_let_top_hat(const cosmo_graph *graph, json_t *map, const char *radius);
/* Plain sums, unless the node is then scaled. */
json_t *weft_cosmo_transform(const cosmo_graph *graph, const char *from, const char *to, cosmo_axes axes,
                             cosmo_direction direction);
void weft_cosmo_scale(const cosmo_graph *graph, json_t *transform, double scale);
/* Adds a field's spectrum, and the transform that makes it. */
const char *weft_cosmo_forward(const cosmo_graph *graph, const char *from, const char *to,
                               const cosmo_grid *grid);

/* projections.c */

enum { COSMO_ITSELF = 3 };

/* The fields to make from one spectrum of a density. By axis: the displacement whose divergence is minus that
 * density; at COSMO_ITSELF: the density. NULL for one that is not wanted. */
typedef struct {
    const char *names[COSMO_ITSELF + 1];
} cosmo_projections;

/* Adds those fields on the grid `to`. Going to a coarser grid, they are smoothed over one cell and sampled.
 */
void weft_cosmo_project(const cosmo_graph *graph, const char *name, const char *spectrum,
                        const cosmo_grid *from, const cosmo_grid *to, cosmo_projections wanted);
/* The table that smooths them, which must come first. */
void weft_cosmo_lower_cell_window(const cosmo_graph *graph);

/* draw.c */

void weft_cosmo_lower_draw(const cosmo_graph *graph, const char *spectrum);

/* initial.c: hires_density, lowres_density, the displacements and particle_mass */

void weft_cosmo_lower_initial_fields(const cosmo_graph *graph);
const cosmo_grid *weft_cosmo_displacement_grid(const cosmo_model *model);
const char *weft_cosmo_displacement_name(const cosmo_graph *graph, int order, int axis);

/* evolution.c: density and velocity_z */

void weft_cosmo_lower_evolution(const cosmo_graph *graph, const cosmo_epochs *epochs);
/* Adds the displacements at the present redshift, in cells of their grid, and gives their names. */
void weft_cosmo_lower_shifts(const cosmo_graph *graph, const cosmo_epochs *epochs, const char *names[3]);

/* ionisation.c: neutral_fraction */

void weft_cosmo_lower_ionisation(const cosmo_graph *graph, const cosmo_epochs *epochs);

/* brightness.c: brightness_temp */

void weft_cosmo_lower_brightness(const cosmo_graph *graph, const cosmo_epochs *epochs);

/* spectra.c */

/* Before the loop. */
void weft_cosmo_lower_bins(const cosmo_graph *graph);
void weft_cosmo_lower_spectra(const cosmo_graph *graph, const cosmo_epochs *epochs);

/* lightcone.c */

void weft_cosmo_lower_lightcones(const cosmo_graph *graph, const cosmo_epochs *epochs);

/* halos.c */

void weft_cosmo_lower_halos(const cosmo_graph *graph);

#endif
