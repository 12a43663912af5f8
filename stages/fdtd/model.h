/* A *.fdtd.json file, read and checked. Nothing here knows of graphs. */
#ifndef WEFT_FDTD_MODEL_H
#define WEFT_FDTD_MODEL_H

#include <limits.h>

#include "stages/case.h"
#include "stages/fdtd/far_field.h"
#include "stages/fdtd/grid.h"
#include "stages/fdtd/magnitude.h"
#include "stages/fdtd/movie.h"

typedef struct {
    double permittivity, permeability;
    double conductivity[2]; /* electric and magnetic, by fdtd_field */
    bool is_pec, is_pmc;
} fdtd_medium;

/* The input's materials follow these in the list of media. */
enum { FDTD_BACKGROUND, FDTD_VACUUM, FDTD_FIRST_MATERIAL };

typedef enum {
    FDTD_PRIORITY_VOLUME,
    FDTD_PRIORITY_SURFACE,
    FDTD_PRIORITY_LINE,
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

typedef enum { FDTD_POINT, FDTD_BULK_CURRENT, FDTD_LINE } fdtd_probe_type;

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
    fdtd_interval *intervals; /* a line's legs; else one */
    size_t interval_count;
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

typedef struct {
    fdtd_grid grid;
    double dt;
    int64_t steps; /* one more than the input's count, which is the last step's number */
    fdtd_medium *media;
    size_t medium_count;
    fdtd_solid *solids; /* winners last */
    size_t solid_count;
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
weft_status weft_fdtd_model_read(const weft_document *document, const weft_case_options *options,
                                 fdtd_model *model, weft_error *err);
void weft_fdtd_model_release(fdtd_model *model);

#endif
