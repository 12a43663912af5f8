/* The root of a model.xml, and its materials. */
#include <ctype.h>
#include <libxml/parser.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "stages/transport/openmc/xml.h"

enum { LARGEST_FILE = 256 << 20 };

static void ignore_message(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

/* The options do not silence every error. The handler is the thread's, and the host program may have its own.
 */
static xmlDoc *parse_quietly(const char *bytes, size_t size)
{
    const xmlGenericErrorFunc handler = xmlGenericError;
    void *context = xmlGenericErrorContext;
    xmlSetGenericErrorFunc(NULL, ignore_message);
    xmlResetLastError();
    xmlDoc *document =
        xmlReadMemory(bytes, (int)size, NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES);
    xmlSetGenericErrorFunc(context, handler);
    return document;
}

static const xmlNode *parse(openmc_reader *reader)
{
    transport_model *model = reader->model;
    char *bytes = NULL;
    size_t size = 0;
    weft_transport_require(model, weft_file_read(model->path, LARGEST_FILE, &bytes, &size, model->err));
    reader->document = parse_quietly(bytes, size);
    free(bytes);
    const xmlError *error = xmlGetLastError();
    /* libxml2 gives the document as far as a value that is too long, and calls that a lack of memory. */
    if (error && error->message && (!reader->document || error->code == XML_ERR_NO_MEMORY))
        weft_transport_refuse(model, TRANSPORT_TEXT("%s: line %d", model->path, error->line), "%.*s",
                              (int)strcspn(error->message, "\n"), error->message);
    if (!reader->document)
        weft_transport_refuse(model, model->path, "the file holds no XML");
    if (reader->document->intSubset)
        weft_transport_refuse(model, model->path, "a DOCTYPE is not supported");
    const xmlNode *root = xmlDocGetRootElement(reader->document);
    if (weft_openmc_next(root, "model") != root)
        OPENMC_REFUSE(root, "expected <model>, as openmc.Model.export_to_model_xml writes it");
    return root;
}

/* The id and the name, as far as it can be part of a dataset's. */
static const char *label_of(transport_model *model, const xmlNode *element, const char *id)
{
    const char *name = weft_openmc_text(model, element, "name", false);
    char *label = name && *name ? TRANSPORT_TEXT("%s_%.40s", id, name) : TRANSPORT_TEXT("%s", id);
    for (char *at = label; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return label;
}

static double read_density(transport_model *model, const xmlNode *material)
{
    const xmlNode *density = weft_openmc_child(model, material, "density");
    if (!density)
        OPENMC_REFUSE(material, "<density> is missing");
    weft_openmc_known(model, density, TRANSPORT_WORDS("units", "value"));
    weft_openmc_choice(model, density, "units", TRANSPORT_WORDS("macro"), -1);
    const double value = weft_openmc_number(model, density, "value", 1);
    if (value < 0)
        OPENMC_REFUSE(density, "the value may not be negative, got %g", value);
    return value;
}

static void read_material(openmc_reader *reader, const xmlNode *element)
{
    transport_model *model = reader->model;
    weft_openmc_known(model, element, TRANSPORT_WORDS("id", "name", "density", "macroscopic"));
    const char *label = label_of(model, element, weft_openmc_add_id(model, element, &reader->materials));
    const xmlNode *entry = weft_openmc_child(model, element, "macroscopic");
    if (!entry)
        OPENMC_REFUSE(element, "<macroscopic> is missing");
    weft_openmc_known(model, entry, TRANSPORT_WORDS("name"));
    transport_material material = weft_transport_material(model, label, weft_openmc_place(model, element));
    const double density = read_density(model, element);
    weft_openmc_read_entry(reader, weft_openmc_text(model, entry, "name", true), density, &material);
    TRANSPORT_PUSH(model->materials, material);
}

static const xmlNode *section(transport_model *model, const xmlNode *root, const char *name)
{
    const xmlNode *child = weft_openmc_child(model, root, name);
    if (!child)
        OPENMC_REFUSE(root, "<%s> is missing", name);
    return child;
}

void weft_transport_read_openmc(transport_model *model, void **held)
{
    openmc_reader *reader = TRANSPORT_NEW(openmc_reader, 1);
    *reader = (openmc_reader){.model = model, .library = H5I_INVALID_HID};
    *held = reader;
    model->has_openmc_layout = true;
    const xmlNode *root = parse(reader);
    weft_openmc_known(model, root, TRANSPORT_WORDS("materials", "geometry", "settings", "tallies"));
    const xmlNode *settings = section(model, root, "settings"),
                  *materials = section(model, root, "materials");
    const char *mode = weft_openmc_text(model, settings, "energy_mode", false);
    weft_openmc_match(model, settings, "energy_mode", mode ? mode : "continuous-energy",
                      TRANSPORT_WORDS("multi-group"));
    weft_openmc_known(model, materials, TRANSPORT_WORDS("cross_sections", "material"));
    weft_openmc_open_library(reader, materials);
    const openmc_elements list = weft_openmc_children(reader->model, materials, "material");
    weft_transport_check_material_count(model, weft_openmc_place(model, materials), (size_t)list.count);
    WEFT_EACH (n, list)
        read_material(reader, list.items[n]);
    weft_openmc_read_geometry(reader, section(model, root, "geometry"));
    weft_openmc_read_settings(reader, settings);
    weft_openmc_read_tallies(reader, weft_openmc_child(model, root, "tallies"));
}

void weft_transport_release_openmc(void *held)
{
    const openmc_reader *reader = held;
    if (!reader)
        return;
    xmlFreeDoc(reader->document);
    weft_hdf5_release(reader->library);
}
