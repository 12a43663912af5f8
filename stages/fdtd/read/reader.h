/* What the files of this folder share while they turn the input into a model. */
#ifndef WEFT_FDTD_READER_H
#define WEFT_FDTD_READER_H

#include "stages/fdtd/model.h"
#include "stages/fdtd/wave_box.h"

/* Keeps sums of indices within an int. */
enum { FDTD_LARGEST_INDEX = 100000000 };

enum { FDTD_MOST_FREQUENCIES = 1 << 24 };

/* The only spelling that semba-fdtd reads. */
#define FDTD_MISSPELT_INDUCTANCE "inductancePermeter"

/* A list of the input whose items have ids. */
typedef struct {
    weft_json list;
    const char *noun;
    json_t *positions; /* of each id in the list */
} fdtd_catalogue;

/* What each use of an element costs. */
typedef struct {
    size_t intervals, edges; /* the edges of a polyline, else 0 */
} fdtd_element_size;

/* Places in the list of the wires' vertices, counted from 1. */
typedef struct {
    size_t first, last;
} fdtd_vertex_chain;

typedef struct {
    weft_case *lowered;
    const weft_case_options *options;
    fdtd_model *model;
    weft_error *err;
    weft_json root, mesh;
    fdtd_catalogue coordinates, elements;
    fdtd_element_size *element_sizes; /* by place in the input's list */
    fdtd_vertex_chain *vertices_at;   /* by coordinate, likewise */
    json_t *magnitude_positions;      /* of each file in the model's list */
    json_t *probe_files;              /* the probe that writes each file */
    json_t *wire_ends;                /* the node of each coordinate at which a wire ends */
    bool ignores_sampling_errors;
    bool has_angles_in_degrees;
} fdtd_reader;

typedef enum { FDTD_NODE, FDTD_POLYLINE, FDTD_CELL } fdtd_element_type;
typedef enum { FDTD_ANY_SIGN, FDTD_NOT_NEGATIVE, FDTD_POSITIVE } fdtd_sign_rule;

/* reader.c */

void weft_fdtd_notify(const fdtd_reader *reader, const weft_json *at, const char *format, ...)
    WEFT_PRINTF(3, 4);
/* Zeroed, and not NULL for a count of 0. On failure NULL, with the reader's error set. */
void *weft_fdtd_allocate(fdtd_reader *reader, size_t count, size_t size);
/* Makes room for one more item in a list that has only ever grown this way. */
#define FDTD_MAKE_ROOM(reader, list, count) weft_fdtd_make_room((reader), &(list), (count), sizeof *(list))
weft_status weft_fdtd_make_room(fdtd_reader *reader, void *list_address, size_t count, size_t size);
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

/* elements.c */

/* The caller releases catalogue->positions, also after a failure. */
weft_status weft_fdtd_read_catalogue(fdtd_reader *reader, weft_json list, const char *noun,
                                     fdtd_catalogue *catalogue);
weft_status weft_fdtd_find_id(fdtd_reader *reader, const fdtd_catalogue *catalogue, const weft_json *id,
                              weft_json *item);
/* Of an item that weft_fdtd_find_id found. */
int64_t weft_fdtd_id_of(const weft_json *item);
weft_status weft_fdtd_read_elements(fdtd_reader *reader);
/* Appends to a list, which the caller frees, the intervals of the element that `id` names: a cell element's
 * own, a polyline's legs, or a node as a point. */
weft_status weft_fdtd_read_intervals(fdtd_reader *reader, const weft_json *id, fdtd_element_type type,
                                     fdtd_interval **intervals, size_t *count);
/* The same for an object whose `elementIds` must name exactly one element. */
weft_status weft_fdtd_read_only_element(fdtd_reader *reader, const weft_json *owner, fdtd_element_type type,
                                        fdtd_interval **intervals, size_t *count);
/* The one interval of an object's one cell element. */
weft_status weft_fdtd_read_only_interval(fdtd_reader *reader, const weft_json *owner,
                                         fdtd_interval *interval);

/* uses.c */

/* Refuses too many intervals or wire segments before any is stored. */
weft_status weft_fdtd_check_uses(fdtd_reader *reader);

/* domain.c */

typedef enum { FDTD_TIME, FDTD_FREQUENCY, FDTD_TIME_FREQUENCY } fdtd_domain_type;
/* When a domain's times limit the steps. FDTD_IF_SET takes both `finalTime` and `samplingPeriod`. */
typedef enum { FDTD_NEVER, FDTD_IF_SET, FDTD_ALWAYS } fdtd_window_rule;

typedef struct {
    float lowest, highest, step;
    float intervals; /* numberOfFrequencies, but for rounding */
} fdtd_band;

/* The domain may be absent. */
weft_status weft_fdtd_read_domain_type(fdtd_reader *reader, const weft_json *domain, fdtd_domain_type *type);
weft_status weft_fdtd_read_window(fdtd_reader *reader, const weft_json *domain, fdtd_window_rule rule,
                                  fdtd_window *window);
weft_status weft_fdtd_read_band(fdtd_reader *reader, const weft_json *domain, fdtd_band *band);
/* Sets the probe's window and frequencies. Other parts of the file's name may make them logarithmic too. */
weft_status weft_fdtd_read_domain(fdtd_reader *reader, const weft_json *domain, fdtd_probe *probe);

/* The other files */

weft_status weft_fdtd_read_grid(fdtd_reader *reader);
weft_status weft_fdtd_read_general(fdtd_reader *reader);
/* Needs all the solids. */
void weft_fdtd_check_stability(fdtd_reader *reader);
weft_status weft_fdtd_read_materials(fdtd_reader *reader);
weft_status weft_fdtd_add_solid(fdtd_reader *reader, fdtd_interval interval, int medium,
                                fdtd_priority priority);
weft_status weft_fdtd_add_medium(fdtd_reader *reader, fdtd_medium medium, int *index);
/* An association's lines (1 dimension) or surfaces (2), for a material that has no use for other intervals.
 * The caller frees them, unless this fails. */
weft_status weft_fdtd_read_intervals_of(fdtd_reader *reader, const weft_json *association, int dimensions,
                                        const char *noun, fdtd_interval **intervals, size_t *count);
/* A source's `magnitudeFile`. */
weft_status weft_fdtd_read_waveform(fdtd_reader *reader, const weft_json *source, size_t *index);
weft_status weft_fdtd_read_sources(fdtd_reader *reader);
/* Needs the solids in their final order. */
weft_status weft_fdtd_check_plane_waves(fdtd_reader *reader);
/* Refuses PEC on a face of a box, or through it. `type` is that of the box's owner. */
weft_status weft_fdtd_check_face_is_clear(fdtd_reader *reader, const weft_json *owner, const char *type,
                                          const fdtd_wave_face *face);
weft_status weft_fdtd_read_probes(fdtd_reader *reader);
/* What follows a probe's name in the name of a file. */
typedef char fdtd_place[96];
/* Names one of a probe's files, which no other may have, and its datasets. The stem lacks the ending. */
weft_status weft_fdtd_name_probe(fdtd_reader *reader, const weft_json *at, bool is_logarithmic,
                                 const char *place, const char *ending, char stem[NAME_MAX + 1],
                                 char dataset[64]);
weft_status weft_fdtd_read_far_field(fdtd_reader *reader, const weft_json *at, fdtd_far_field *far);
weft_status weft_fdtd_read_movie(fdtd_reader *reader, const weft_json *at, fdtd_movie *movie);

/* wires.c, terminals.c, on_wires.c, wire_contacts.c, lumped.c and layers.c */

/* The place in the input's list of the coordinate that an item of `ids` names. */
weft_status weft_fdtd_find_coordinate(fdtd_reader *reader, const weft_json *ids, size_t vertex,
                                      size_t *index);

weft_status weft_fdtd_read_wire(fdtd_reader *reader, const fdtd_catalogue *materials,
                                const weft_json *association, const weft_json *material);
/* Adds the terminal that the association's `key` names to a wire's end segment. */
weft_status weft_fdtd_read_terminal(fdtd_reader *reader, const fdtd_catalogue *materials,
                                    const weft_json *association, const char *key,
                                    fdtd_wire_segment *segment);
weft_status weft_fdtd_read_generator(fdtd_reader *reader, const weft_json *at);
weft_status weft_fdtd_read_wire_probe(fdtd_reader *reader, const weft_json *at, fdtd_probe *probe);
weft_status weft_fdtd_read_lumped(fdtd_reader *reader, const weft_json *association,
                                  const weft_json *material);
weft_status weft_fdtd_read_layers(fdtd_reader *reader, const weft_json *association,
                                  const weft_json *material);
/* These two need the solids in order, and the second needs the lumped elements placed. */
weft_status weft_fdtd_place_lumped(fdtd_reader *reader);
weft_status weft_fdtd_find_wire_contacts(fdtd_reader *reader);

#endif
