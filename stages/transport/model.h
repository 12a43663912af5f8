/* A transport problem, whichever file it came from. All of it lives in one arena. A refusal sets the error
 * and jumps to where the arena does when memory runs out, so readers need pass no status up. */
#ifndef WEFT_TRANSPORT_MODEL_H
#define WEFT_TRANSPORT_MODEL_H

#include "base/text.h"
#include "kernels_cl/transport/tables.cl"
#include "stages/case.h"

enum {
    TRANSPORT_MOST_GROUPS = 2000,
    TRANSPORT_MOST_FAMILIES = 100,
    TRANSPORT_MOST_BINS = 100000000, /* on one axis, and of all tallies */
    TRANSPORT_MOST_LEVELS = 64,
    TRANSPORT_MOST_BRACKETS = 200,
};

#define TRANSPORT_NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* A `place` is how a message names the part of the input that something came from. */

typedef struct {
    int count;           /* of bins; 0 for a grid that was not given */
    const double *edges; /* of even bins, NULL until they are listed */
    double low, high;    /* of even bins */
} transport_grid;

typedef struct {
    int count;
    const double *velocities, *durations; /* [count][3], [count] */
} transport_motion;

/* Arrays are by group. A spectrum or a row of `transfer` need not be normalised. */
typedef struct {
    const char *name, *place;
    double *capture, *scatter, *fission, *nu_s, *nu_p, *speed;
    double *transfer, *chi_p; /* [in][out] */
    int families;
    double *nu_d, *chi_d; /* [family][group] */
    double *decay_rate;
} transport_material;

typedef enum { TRANSPORT_OPEN, TRANSPORT_VACUUM, TRANSPORT_REFLECTIVE } transport_boundary;

typedef struct {
    const char *place;
    shape_row shape;
    double constant;
    transport_boundary boundary;
    transport_motion motion;
} transport_surface;

typedef struct transport_region transport_region;
struct transport_region {
    enum { TRANSPORT_SIDE, TRANSPORT_ALL, TRANSPORT_ANY } kind;
    bool is_negated; /* so a side is the - side */
    int surface;
    WEFT_LIST(const transport_region *) parts;
};

/* x' = matrix (x - origin) */
typedef struct {
    double matrix[3][3], origin[3];
} transport_frame;

typedef enum { TRANSPORT_MATERIAL, TRANSPORT_UNIVERSE, TRANSPORT_LATTICE } transport_fill;

typedef struct {
    const char *place;
    const transport_region *region;
    weft_ints surfaces; /* that the region names, some more than once */
    transport_fill fill_kind;
    int fill;
    transport_frame frame;
} transport_cell;

typedef struct {
    const char *place;
    weft_ints cells;
} transport_universe;

typedef struct {
    const char *place;
    double low[3], pitch[3]; /* an unbounded axis has one element and no pitch */
    int count[3];
    int *universes; /* [z][y][x], all rising */
} transport_lattice;

typedef struct {
    transport_grid axes[3];
} transport_mesh;

typedef struct {
    const char *place;
    source_row row; /* with its own odds */
    double *group_odds;
    transport_motion motion;
} transport_source;

typedef struct {
    int cell, bin;
} transport_cell_bin;

typedef struct {
    const char *name, *place;
    int score_count, scores[TRACK_SCORES];
    const char *score_names[TRACK_SCORES];
    transport_grid grids[TALLY_AXES];
    int strides[TALLY_AXES];
    int *group_bins; /* each group's offset, or -1; NULL without such a filter */
    transport_grid energy;
    WEFT_LIST(transport_cell_bin) cells; /* with their offsets */
    int surface;                         /* or -1 */
    int bins;
    weft_ints shape; /* of a dataset */
} transport_tally;

typedef struct {
    transport_mesh mesh;
    int *group_bins;
    int count; /* 0 without windows */
    window_row *rows;
} transport_windows;

typedef enum {
    TRANSPORT_PARTICLES,
    TRANSPORT_BATCHES,
    TRANSPORT_SEED,
    TRANSPORT_CAPACITY,
    TRANSPORT_INACTIVE,
    TRANSPORT_ACTIVE,
    TRANSPORT_TIME_BOUNDARY,
    TRANSPORT_K_INIT,
    TRANSPORT_SETTINGS,
} transport_setting_kind;

typedef struct {
    const char *place; /* NULL if it was not given */
    int64_t whole;
    double real;
} transport_setting;

typedef struct {
    weft_arena arena;
    weft_status status; /* of a jump */
    weft_error *err;
    const char *path;
    const weft_case_options *options;
    WEFT_LIST(const char *) other_files;

    int groups;
    WEFT_LIST(transport_material) materials;
    WEFT_LIST(transport_surface) surfaces;
    WEFT_LIST(transport_cell) cells;
    WEFT_LIST(transport_universe) universes;
    WEFT_LIST(transport_lattice) lattices;
    int root;
    WEFT_LIST(transport_source) sources;
    WEFT_LIST(transport_tally) tallies;

    transport_setting settings[TRANSPORT_SETTINGS];
    const char *settings_place, *sources_place;
    const char *eigenmode_place; /* NULL with a fixed source */
    const char *census_place;
    transport_grid census; /* count + 1 times, if there are edges */
    double strength;       /* multiplies every tally */
    bool has_implicit_capture, has_population_control;
    window_row roulette; /* off if `lower` is 0 */
    transport_windows windows;
    bool has_openmc_layout;
} transport_model;

#define TRANSPORT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TRANSPORT_NEW(type, count) WEFT_NEW(&model->arena, type, count)
#define TRANSPORT_PUSH(list, ...) WEFT_PUSH(&model->arena, list, __VA_ARGS__)
#define TRANSPORT_TEXT(...) weft_arena_format(&model->arena, __VA_ARGS__)

/* model.c */

_Noreturn void weft_transport_refuse(transport_model *model, const char *place, const char *format, ...)
    WEFT_PRINTF(3, 4);
/* Jumps unless the call, which has set the model's error, went well. */
void weft_transport_require(transport_model *model, weft_status status);
void weft_transport_notify(transport_model *model, const char *place, const char *message);
double *weft_transport_filled(transport_model *model, size_t count, double value);
/* Refuses that many materials if their tables would be too large. */
void weft_transport_check_material_count(transport_model *model, const char *place, size_t count);
/* A void whose neutrons have speed 1. */
transport_material weft_transport_material(transport_model *model, const char *name, const char *place);
double weft_transport_nu(const transport_model *model, const transport_material *material, int group);
/* Refuses edges that do not rise. */
transport_grid weft_transport_grid(transport_model *model, const char *place, const double *edges,
                                   size_t count);
transport_grid weft_transport_even_grid(transport_model *model, const char *place, double low, double high,
                                        int64_t bins);
double weft_transport_edge(const transport_grid *grid, int n);
/* Even bins take no memory before this, which follows the check of their number. */
void weft_transport_list_edges(transport_model *model, transport_grid *grid);
/* An isotropic source at the origin, in group 0. */
transport_source weft_transport_source(transport_model *model, const char *place);
void weft_transport_aim_source(transport_model *model, const char *place, const double *pole,
                               source_row *row);
/* Puts an axis in front of those that a tally has, and gives its stride. */
int weft_transport_add_bins(transport_model *model, transport_tally *tally, int count);
void weft_transport_add_score(transport_model *model, const char *place, transport_tally *tally, int score,
                              const char *name);

/* settings.c */

extern const char *const weft_transport_setting_names[TRANSPORT_SETTINGS];
bool weft_transport_setting_is_whole(transport_setting_kind kind);
/* Whether the run has it: a fixed source has none of those of cycles. */
bool weft_transport_has_setting(const transport_model *model, transport_setting_kind kind);
/* Sets it from text, as on the command line. */
void weft_transport_set(transport_model *model, const char *place, transport_setting_kind kind,
                        const char *text);
/* Applies --set, then the defaults, and refuses what is out of range. */
void weft_transport_finish_settings(transport_model *model);

/* region.c */

/* OpenMC writes "and" as a blank, and may leave out a "+". */
void weft_transport_read_region(transport_model *model, const char *place, const char *text,
                                const weft_names *surfaces, bool is_openmc, transport_cell *cell);

/* check.c: what involves several parts of the input. */

void weft_transport_check(transport_model *model);

/* The readers. *held is for weft_transport_release_json or _openmc, also after a jump. */

void weft_transport_read_json(transport_model *model, void **held);
void weft_transport_release_json(void *held);
void weft_transport_read_openmc(transport_model *model, void **held);
void weft_transport_release_openmc(void *held);

#endif
