/* A *.fdtd.json file, read and checked. Nothing here knows of graphs. */
#ifndef WEFT_FDTD_MODEL_H
#define WEFT_FDTD_MODEL_H

#include <limits.h>

#include "stages/case.h"
#include "stages/fdtd/far_field.h"
#include "stages/fdtd/grid.h"
#include "stages/fdtd/magnitude.h"
#include "stages/fdtd/movie.h"
#include "stages/fdtd/wires.h"

typedef struct {
    double permittivity, permeability;
    double conductivity[2]; /* electric and magnetic, by fdtd_field */
    bool is_pec, is_pmc, is_lumped, is_layered;
    size_t stack; /* in the model's list, if it is layered */
    int64_t material_id;
} fdtd_medium;

/* The input's materials follow these in the list of media, and then those of lumped elements and stacks. */
enum { FDTD_BACKGROUND, FDTD_VACUUM, FDTD_FIRST_MATERIAL };

typedef enum {
    FDTD_PRIORITY_VOLUME,
    FDTD_PRIORITY_SURFACE,
    FDTD_PRIORITY_LINE,
    FDTD_PRIORITY_ELEMENT, /* the one edge of its lines that a lumped element takes */
    FDTD_PRIORITY_LAYERS,
    FDTD_PRIORITY_PEC,
    FDTD_PRIORITY_PMC,
} fdtd_priority;

/* An interval filled with a medium. Of those that cover a sample, the first of the highest priority wins. */
typedef struct {
    fdtd_interval interval;
    int medium;
    fdtd_priority priority;
    size_t order;
} fdtd_solid;

typedef struct {
    size_t association; /* in the input's list */
    fdtd_interval *lines;
    size_t line_count;
    int leads;                                  /* the medium of its lines */
    double resistance, inductance, capacitance; /* the inductor is in series, the capacitor in parallel */
    double first_time, last_time;               /* outside these it is an open circuit */
    bool is_placed;
    int axis, cell[3];
} fdtd_lumped;

typedef struct fdtd_layer_cell fdtd_layer_cell;
typedef struct fdtd_layer_core fdtd_layer_core;

/* A layered material as it lies on surfaces of one normal and sign. */
typedef struct {
    int64_t material_id;
    int normal, sign, medium;
    fdtd_layer_cell *cells; /* towards higher indices */
    int cell_count;
    fdtd_layer_core *cores; /* of its thick layers */
    size_t core_count;
    bool has_one_layer; /* so its sign does not matter */
    bool has_magnetic_loss;
} fdtd_stack;

typedef struct {
    size_t index;     /* in the input's list of sources */
    size_t magnitude; /* in the model's list */
    bool is_hard;
    fdtd_interval *lines;
    size_t line_count;
} fdtd_nodal_source;

typedef struct {
    size_t index, magnitude;
    fdtd_interval box;
    double direction[3];
    double amplitude[2][3]; /* of E and of H, for a waveform of 1 */
} fdtd_plane_wave;

typedef enum { FDTD_POINT, FDTD_BULK_CURRENT, FDTD_LINE, FDTD_WIRE_PROBE } fdtd_probe_type;

/* The steps that a time file lists: multiples of the stride, between two times. */
typedef struct {
    int64_t stride;
    double first, last;
} fdtd_window;

/* A trace is one time series with its own file: a point's direction, a bulk current's plane, or a line. */
typedef struct {
    char file_stem[NAME_MAX + 1];
    int axis;
    int plane;
} fdtd_trace;

typedef struct {
    fdtd_probe_type type;
    char dataset[64];         /* its name in the graph and in result.h5 */
    fdtd_field field;         /* of a point */
    fdtd_interval *intervals; /* a line's legs; none on a wire; else one */
    size_t interval_count;
    size_t segment; /* of a wire probe */
    fdtd_trace *traces;
    size_t trace_count;
    bool has_incident;
    fdtd_window window;
    double *frequencies; /* NULL without a spectrum */
    size_t frequency_count;
    bool is_logarithmic;
    bool has_transfer;
    size_t magnitude; /* what the transfer function divides by */
} fdtd_probe;

enum { FDTD_MOST_COLUMNS = 5 };

/* The values in a row of a probe's file. */
typedef struct {
    int count;
    const char *suffixes[FDTD_MOST_COLUMNS]; /* of their datasets' names */
    const char *titles;                      /* of all but the first, each after a blank */
} fdtd_columns;

fdtd_columns weft_fdtd_probe_columns(const fdtd_probe *probe);

typedef struct {
    fdtd_grid grid;
    double dt;
    bool may_diverge;   /* the step is too long for some medium */
    double source_peak; /* of all the sources' waveforms */
    int64_t steps;      /* one more than the input's count, which is the last step's number */
    fdtd_medium *media;
    size_t medium_count;
    fdtd_solid *solids; /* winners last */
    size_t solid_count;
    fdtd_wires wires;
    fdtd_lumped *lumped;
    size_t lumped_count;
    fdtd_stack *stacks;
    size_t stack_count;
    char map_name[NAME_MAX + 1]; /* empty unless the input asks for a map of its media */
    fdtd_magnitude *magnitudes;
    size_t magnitude_count;
    fdtd_nodal_source *nodal_sources;
    size_t nodal_source_count;
    fdtd_plane_wave *plane_waves;
    size_t plane_wave_count;
    fdtd_probe *probes;
    size_t probe_count;
    fdtd_far_field *far_fields;
    size_t far_field_count;
    fdtd_movie *movies;
    size_t movie_count;
} fdtd_model;

/* Fills a zeroed model, which is to be released also after a failure. Files are found beside the document. */
weft_status weft_fdtd_model_read(weft_case *lowered, const weft_case_options *options, fdtd_model *model,
                                 weft_error *err);
void weft_fdtd_model_release(fdtd_model *model);

#endif
