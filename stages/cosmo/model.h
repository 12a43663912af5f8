/* A *.cosmo.json file, read and checked. */
#ifndef WEFT_STAGES_COSMO_MODEL_H
#define WEFT_STAGES_COSMO_MODEL_H

#include "stages/case.h"
#include "stages/cosmo/linear_power.h"

/* The fields that exist at each redshift. */
typedef enum {
    COSMO_DENSITY,
    COSMO_VELOCITY,
    COSMO_NEUTRAL_FRACTION,
    COSMO_BRIGHTNESS,
    COSMO_FIELDS
} cosmo_field;

extern const char *const weft_cosmo_field_names[COSMO_FIELDS];

enum { COSMO_LINEAR, COSMO_ZELDOVICH, COSMO_2LPT }; /* also the number of orders of displacement */
enum { COSMO_MAPPING_V3, COSMO_MAPPING_V4 };
enum { COSMO_E_INTEGRAL, COSMO_CONSTANT_EFFICIENCY };
enum { COSMO_SHARP_K, COSMO_TOP_HAT };
enum { COSMO_HALO_MASSES, COSMO_HALO_COORDS, COSMO_PERTURBED_HALO_COORDS, COSMO_HALO_COLUMNS };

extern const char *const weft_cosmo_halo_columns[COSMO_HALO_COLUMNS];

typedef struct {
    bool linear_power, sigma_mass, growth_factor;
    bool hires_density, lowres_density;
    bool displacements[2][3]; /* by order and axis */
    bool boxes[COSMO_FIELDS], spectra[COSMO_FIELDS], lightcones[COSMO_FIELDS];
    bool halos[COSMO_HALO_COLUMNS];
    /* What those imply. */
    bool any_grid, any_box_or_spectrum, any_spectrum, any_lightcone, any_halos, any_ionisation;
} cosmo_outputs;

typedef struct {
    double *values;
    size_t count;
} cosmo_list;

typedef struct {
    const char *name; /* "fine" or "coarse" */
    int64_t side;     /* cells along x and y */
    int64_t depth;    /* and along z */
} cosmo_grid;

typedef struct {
    int model, filter;
    double log_star_fraction, star_slope, log_escape_fraction, escape_slope, log_turnover;
    double efficiency, log_virial_temperature;
    double largest_bubble;
} cosmo_sources;

typedef struct {
    json_t *input; /* with the settings applied; it owns the strings below */
    cosmo_outputs outputs;

    cosmo_universe universe;
    double sigma_8, power_index;
    const char *power_file;
    cosmo_power power;
    cosmo_list linear_k, linear_mass;

    cosmo_grid fine, coarse;
    double box_length, aspect;
    int64_t seed;
    const char *initial_density;

    cosmo_list redshifts;
    int algorithm, mapping;
    bool on_fine_grid, smooths;
    double initial_redshift, smoothing_radius;

    cosmo_sources sources;
    double gradient_cap;

    double min_redshift, max_redshift, node_factor;
    cosmo_list nodes; /* the lightcone's redshifts, rising */
    cosmo_list k_edges;
    double lightest_halo;
} cosmo_model;

/* Fills a zeroed model, which is to be released after a failure too. */
weft_status weft_cosmo_model_read(weft_case *lowered, const weft_case_options *options, cosmo_model *model,
                                  weft_error *err);
void weft_cosmo_model_release(cosmo_model *model);

double weft_cosmo_grid_cells(const cosmo_grid *grid);
/* The side of a coarse cell. */
double weft_cosmo_cell_length(const cosmo_model *model);
/* The mean mass in one. */
double weft_cosmo_cell_mass(const cosmo_model *model);
/* The least and the greatest |k| of the fine grid, 0 aside. */
void weft_cosmo_wavenumber_range(const cosmo_model *model, double *lowest, double *highest);
/* A real, since it may be out of all bounds. */
double weft_cosmo_slice_count(const cosmo_model *model);

#endif
