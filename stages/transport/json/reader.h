/* What the files that read a *.transport.json share. Each function refuses by a jump; see model.h. */
#ifndef WEFT_TRANSPORT_JSON_READER_H
#define WEFT_TRANSPORT_JSON_READER_H

#include "stages/transport/model.h"

typedef struct {
    transport_model *model;
    weft_json root;
    weft_names surfaces, cells, meshes;
    weft_names fills[3]; /* by transport_fill */
    WEFT_LIST(transport_mesh) mesh_list;
} transport_reader;

typedef enum { TRANSPORT_ANY_SIGN, TRANSPORT_NOT_NEGATIVE, TRANSPORT_POSITIVE } transport_sign;

#define TRANSPORT_REFUSE(at, ...) weft_transport_refuse(model, weft_transport_place(model, (at)), __VA_ARGS__)

extern const char *const weft_transport_axis_keys[3];

const char *weft_transport_place(transport_model *model, const weft_json *at);
void weft_transport_keys(transport_model *model, const weft_json *object, const char *const *keys);
int weft_transport_choice(transport_model *model, const weft_json *at, const char *const *choices);
const char *weft_transport_string(transport_model *model, const weft_json *at);
/* False if the key is absent. */
bool weft_transport_flag(transport_model *model, const weft_json *object, const char *key);
/* NAN as the fallback makes the key required. */
double weft_transport_number_at(transport_model *model, const weft_json *object, const char *key,
                                transport_sign sign, double fallback);
int weft_transport_integer(transport_model *model, const weft_json *at, int least, int most);
size_t weft_transport_length(transport_model *model, const weft_json *list);
/* `what` names the items. */
void weft_transport_expect_length(transport_model *model, const weft_json *list, size_t count,
                                  const char *what);
/* Nested lists of this shape, in C order. */
double *weft_transport_array(transport_model *model, const weft_json *at, int rank, const int *shape,
                             transport_sign sign);
/* Zeros if the key is absent and not required. */
const double *weft_transport_vector(transport_model *model, const weft_json *object, const char *key,
                                    int count, bool is_required);
/* Without bins if it is absent. */
transport_grid weft_transport_read_grid(transport_model *model, const weft_json *at);
/* The same, but there may be one edge, or none. */
transport_grid weft_transport_read_times(transport_model *model, const weft_json *at);
/* [first, step, count] */
void weft_transport_read_steps(transport_model *model, const weft_json *at, double *first, double *step,
                               int *count);
transport_motion weft_transport_read_motion(transport_model *model, const weft_json *owner);
/* The position of the name at `at`. */
int weft_transport_find(transport_model *model, const weft_json *at, const weft_names *names,
                        const char *noun);

typedef void transport_entry_reader(transport_reader *reader, const weft_json *entry);
/* Numbers the entries of a table of the root, which may be absent. */
void weft_transport_name_entries(transport_reader *reader, const char *table, weft_names *names);
void weft_transport_read_entries(transport_reader *reader, const char *table, transport_entry_reader *read);

void weft_transport_read_materials(transport_reader *reader);
void weft_transport_read_surface(transport_reader *reader, const weft_json *entry);
void weft_transport_read_geometry(transport_reader *reader);
void weft_transport_read_sources(transport_reader *reader);
void weft_transport_read_tallies(transport_reader *reader);
/* Each group's bin times the stride, or -1. The grid is on the group index. */
int *weft_transport_group_bins(transport_model *model, transport_grid energy, int stride);
transport_grid weft_transport_read_energy(transport_model *model, const weft_json *owner);

#endif
