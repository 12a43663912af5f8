/* What the files that read OpenMC's model.xml share. A value may be an attribute or a child element, and each
 * function refuses by a jump; see model.h. */
#ifndef WEFT_TRANSPORT_OPENMC_XML_H
#define WEFT_TRANSPORT_OPENMC_XML_H

#include <libxml/tree.h>

#include "io/hdf5_library.h"
#include "stages/transport/model.h"

typedef struct {
    transport_model *model;
    xmlDoc *document;
    hid_t library;
    const char *library_path;
    const double *energies;                /* groups + 1, rising */
    weft_names materials, surfaces, cells; /* by id */
} openmc_reader;

typedef struct {
    int count;
    const char **items;
} openmc_words;

#define OPENMC_REFUSE(element, ...) \
    weft_transport_refuse(model, weft_openmc_place(model, (element)), __VA_ARGS__)

const char *weft_openmc_place(transport_model *model, const xmlNode *element);
/* The first element of this name from `node` on, or NULL. */
const xmlNode *weft_openmc_next(const xmlNode *node, const char *name);
/* All the children of this name. Refuses an attribute of that name, as does the next. */
typedef WEFT_LIST(const xmlNode *) openmc_elements;
openmc_elements weft_openmc_children(transport_model *model, const xmlNode *parent, const char *name);
/* NULL if there is none. Refuses a second. */
const xmlNode *weft_openmc_child(transport_model *model, const xmlNode *parent, const char *name);
/* Refuses any attribute or child outside a list that NULL ends, and any text between the children. */
void weft_openmc_known(transport_model *model, const xmlNode *element, const char *const *names);
/* Without the blanks around it. NULL if it is absent and not required. */
const char *weft_openmc_text(transport_model *model, const xmlNode *element, const char *name,
                             bool is_required);
openmc_words weft_openmc_words(transport_model *model, const xmlNode *element, const char *name,
                               bool is_required);
/* Exactly *count of them, or if that is 0 any number, which *count becomes. */
double *weft_openmc_numbers(transport_model *model, const xmlNode *element, const char *name, int *count);
/* NAN as the fallback makes it required. */
double weft_openmc_number(transport_model *model, const xmlNode *element, const char *name, double fallback);
/* A fallback of -1 makes it required. */
int weft_openmc_choice(transport_model *model, const xmlNode *element, const char *name,
                       const char *const *choices, int fallback);
int weft_openmc_match(transport_model *model, const xmlNode *element, const char *name, const char *word,
                      const char *const *choices);
/* The one spelling of a whole number that is not negative. */
const char *weft_openmc_id(transport_model *model, const xmlNode *element, const char *word);
/* Gives the element's id, which must be new, the next number. */
const char *weft_openmc_add_id(transport_model *model, const xmlNode *element, weft_names *ids);
int weft_openmc_find(transport_model *model, const xmlNode *element, const weft_names *ids, const char *word,
                     const char *noun);
/* The `dimension` of a mesh or a lattice. Gives the number of axes. */
int weft_openmc_dimension(transport_model *model, const xmlNode *element, int least_axes, int *counts);

void weft_openmc_open_library(openmc_reader *reader, const xmlNode *materials);
void weft_openmc_read_entry(openmc_reader *reader, const char *name, double density,
                            transport_material *material);
void weft_openmc_read_geometry(openmc_reader *reader, const xmlNode *geometry);
void weft_openmc_read_settings(openmc_reader *reader, const xmlNode *settings);
void weft_openmc_read_tallies(openmc_reader *reader, const xmlNode *tallies);

#endif
