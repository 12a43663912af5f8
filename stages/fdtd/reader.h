/* What the read_*.c files share while they turn the input into a model. */
#ifndef WEFT_FDTD_READER_H
#define WEFT_FDTD_READER_H

#include "stages/fdtd/model.h"

/* Keeps sums of indices within an int. */
enum { FDTD_LARGEST_INDEX = 100000000 };

/* A list of the input whose items have ids. */
typedef struct {
    weft_json list;
    const char *noun;
    json_t *positions; /* of each id in the list */
} fdtd_catalogue;

typedef struct {
    const weft_document *document;
    const weft_case_options *options;
    fdtd_model *model;
    weft_error *err;
    weft_json root, mesh;
    fdtd_catalogue coordinates, elements;
    json_t *magnitude_positions; /* of each file in the model's list */
    json_t *probe_files;         /* the probe that writes each file */
    size_t solid_capacity;
    bool ignores_sampling_errors;
} fdtd_reader;

typedef enum { FDTD_NODE, FDTD_POLYLINE, FDTD_CELL } fdtd_element_type;
typedef enum { FDTD_ANY_SIGN, FDTD_NOT_NEGATIVE, FDTD_POSITIVE } fdtd_sign_rule;

/* reader.c */

void weft_fdtd_notify(const fdtd_reader *reader, const weft_json *at, const char *format, ...)
    WEFT_PRINTF(3, 4);
/* Zeroed, and not NULL for a count of 0. On failure NULL, with the reader's error set. */
void *weft_fdtd_allocate(fdtd_reader *reader, size_t count, size_t size);
/* Refuses what would take far more bytes than this machine has, before any of them is allocated. */
weft_status weft_fdtd_check_size(fdtd_reader *reader, const weft_json *at, const char *what, double bytes);

/* NAN as the fallback makes the key required. */
weft_status weft_fdtd_read_number(fdtd_reader *reader, const weft_json *object, const char *key,
                                  fdtd_sign_rule rule, double fallback, double *out);
weft_status weft_fdtd_read_count(fdtd_reader *reader, const weft_json *at, int largest, int *out);
/* A fallback of -1 makes the key required. */
weft_status weft_fdtd_read_choice(fdtd_reader *reader, const weft_json *object, const char *key,
                                  const char *const *choices, int fallback, int *out);
/* Reads an object's `type`, and refuses those of semba-fdtd that weft lacks. */
weft_status weft_fdtd_read_type(fdtd_reader *reader, const weft_json *object, const char *const *supported,
                                const char *const *unsupported, int *out);
/* An absent list is empty. */
weft_status weft_fdtd_read_optional_list(fdtd_reader *reader, const weft_json *at, size_t *count);
weft_status weft_fdtd_read_list_of(fdtd_reader *reader, const weft_json *at, size_t count, const char *what);
/* Adds the file that `at` names to the model, once. */
weft_status weft_fdtd_read_magnitude(fdtd_reader *reader, const weft_json *at, size_t *magnitude);

/* read_elements.c */

/* The caller releases catalogue->positions, also after a failure. */
weft_status weft_fdtd_read_catalogue(fdtd_reader *reader, weft_json list, const char *noun,
                                     fdtd_catalogue *catalogue);
weft_status weft_fdtd_find_id(fdtd_reader *reader, const fdtd_catalogue *catalogue, const weft_json *id,
                              weft_json *item);
weft_status weft_fdtd_read_elements(fdtd_reader *reader);
/* Appends to a list, which the caller frees, the intervals of the element that `id` names: a cell element's
 * own, a polyline's legs, or a node as a point. */
weft_status weft_fdtd_read_intervals(fdtd_reader *reader, const weft_json *id, fdtd_element_type type,
                                     fdtd_interval **intervals, size_t *count);
/* The same for an object whose `elementIds` must name exactly one element. */
weft_status weft_fdtd_read_only_element(fdtd_reader *reader, const weft_json *owner, fdtd_element_type type,
                                        fdtd_interval **intervals, size_t *count);

/* The other read_*.c files */

weft_status weft_fdtd_read_grid(fdtd_reader *reader);
weft_status weft_fdtd_read_general(fdtd_reader *reader);
weft_status weft_fdtd_read_materials(fdtd_reader *reader);
weft_status weft_fdtd_add_solid(fdtd_reader *reader, fdtd_interval interval, int medium,
                                fdtd_priority priority);
weft_status weft_fdtd_read_sources(fdtd_reader *reader);
/* Needs the solids in their final order. */
weft_status weft_fdtd_check_plane_waves(fdtd_reader *reader);
weft_status weft_fdtd_read_probes(fdtd_reader *reader);
/* Sets the probe's window and frequencies. Other parts of the file's name may make them logarithmic too. */
weft_status weft_fdtd_read_domain(fdtd_reader *reader, const weft_json *domain, fdtd_probe *probe);

#endif
