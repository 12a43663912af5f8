/* The order in which the parts of an input are read, and the checks of the whole. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "stages/fdtd/paint.h"
#include "stages/fdtd/read/reader.h"

/* The format ignores unknown keys, so one of these with a slip in it would silently take its default. */
static const char *const optional_keys[] = {
    "absolutePermeability",
    "absolutePermittivity",
    "additionalArguments",
    "background",
    "boundary",
    "capacitance",
    "component",
    "directions",
    "domain",
    "electricConductivity",
    "endTime",
    "field",
    "finalTime",
    "frequencySpacing",
    "hardness",
    "inductance",
    "inductancePerMeter",
    "initialTime",
    "layers",
    "magneticConductivity",
    "magnitudeFile",
    "materialAssociations",
    "mtlnProblem",
    "order",
    "origin",
    "probes",
    "reflection",
    "relativePermeability",
    "relativePermittivity",
    "resistance",
    "resistancePerMeter",
    "samplingPeriod",
    "sources",
    "startingTime",
    "timeStep",
    "triangles",
    "type",
};

/* Letter case aside, they differ by one letter at most, or by a plural. */
static bool is_alike(const char *key, const char *known)
{
    if (tolower((unsigned char)*key) != *known)
        return false;
    for (; *key && tolower((unsigned char)*key) == tolower((unsigned char)*known); key++)
        known++;
    const char *key_rest = key + (*key != '\0'), *known_rest = known + (*known != '\0');
    return strcasecmp(key_rest, known) == 0 || strcasecmp(key, known_rest) == 0 ||
           strcasecmp(key_rest, known_rest) == 0 || (strcmp(key, "ies") == 0 && strcmp(known, "y") == 0);
}

/* "direction" is a key of its own. */
static bool is_slip_for(const char *key, const char *known)
{
    return is_alike(key, known) && strcmp(key, known) != 0 && strcmp(key, "direction") != 0 &&
           strcmp(key, FDTD_MISSPELT_INDUCTANCE) != 0;
}

static void notify_of_misspelt_keys(const fdtd_reader *reader, const weft_json *at)
{
    for (size_t i = 0; i < json_array_size(at->value); i++) {
        const weft_json item = weft_json_item(at, i);
        notify_of_misspelt_keys(reader, &item);
    }
    for (void *entry = json_object_iter(at->value); entry; entry = json_object_iter_next(at->value, entry)) {
        const weft_json member = weft_json_key(at, json_object_iter_key(entry));
        for (size_t i = 0; i < WEFT_COUNT(optional_keys); i++)
            if (is_slip_for(member.key, optional_keys[i]))
                weft_fdtd_notify(reader, &member, "ignored (did you mean \"%s\"?)", optional_keys[i]);
        notify_of_misspelt_keys(reader, &member);
    }
}

static weft_status check_series_size(fdtd_reader *reader)
{
    const fdtd_model *model = reader->model;
    size_t series = 1 + model->magnitude_count + 2 * model->plane_wave_count;
    for (size_t i = 0; i < model->probe_count; i++)
        series +=
            (size_t)(1 + weft_fdtd_probe_columns(&model->probes[i]).count) * model->probes[i].trace_count;
    const weft_json general = weft_json_key(&reader->root, "general");
    const weft_json steps = weft_json_key(&general, "numberOfSteps");
    return weft_fdtd_check_size(reader, &steps, "the sources' and probes' time series",
                                (double)series * (double)model->steps * sizeof(double));
}

/* Each rank paints the whole grid: an int for a sample, and then a byte for each component. */
static weft_status check_media_size(fdtd_reader *reader)
{
    const weft_json grid = weft_json_key(&reader->mesh, "grid");
    const weft_json cells = weft_json_key(&grid, "numberOfCells");
    size_t painted = 0;
    for (int axis = 0; axis < 3; axis++)
        painted += !weft_fdtd_is_all_background(reader->model, (fdtd_component){FDTD_E, axis}) +
                   !weft_fdtd_is_all_background(reader->model, (fdtd_component){FDTD_H, axis});
    const double samples = (double)weft_fdtd_box_count(weft_fdtd_samples_stored(&reader->model->grid));
    return weft_fdtd_check_size(reader, &cells, "the map of materials, which every rank paints whole,",
                                painted ? samples * (double)(sizeof(int) + painted) : 0);
}

static weft_status read_settings(fdtd_reader *reader)
{
    for (const char *const *setting = reader->options->settings; setting && *setting; setting++) {
        reader->has_angles_in_degrees = strcmp(*setting, "farfield_angles=degrees") == 0;
        if (!reader->has_angles_in_degrees && strcmp(*setting, "farfield_angles=radians") != 0)
            return weft_fail(reader->err, WEFT_BAD_INPUT,
                             "%s: --set %s: an FDTD input takes only farfield_angles=degrees or radians",
                             weft_document_path(reader->lowered->document), *setting);
    }
    return WEFT_OK;
}

static weft_status read_all(fdtd_reader *reader)
{
    WEFT_TRY(read_settings(reader));
    WEFT_TRY(weft_json_object(&reader->root, reader->err));
    reader->mesh = weft_json_key(&reader->root, "mesh");
    notify_of_misspelt_keys(reader, &reader->root);
    WEFT_TRY(weft_fdtd_read_grid(reader));
    WEFT_TRY(weft_fdtd_read_general(reader));
    WEFT_TRY(weft_fdtd_read_elements(reader));
    WEFT_TRY(weft_fdtd_check_uses(reader));
    WEFT_TRY(weft_fdtd_read_materials(reader));
    WEFT_TRY(weft_fdtd_read_sources(reader));
    weft_fdtd_check_stability(reader);
    weft_fdtd_sort_solids(reader->model);
    WEFT_TRY(check_media_size(reader));
    WEFT_TRY(weft_fdtd_place_lumped(reader));
    WEFT_TRY(weft_fdtd_find_wire_contacts(reader));
    WEFT_TRY(weft_fdtd_check_plane_waves(reader));
    WEFT_TRY(weft_fdtd_read_probes(reader));
    return check_series_size(reader);
}

weft_status weft_fdtd_model_read(weft_case *lowered, const weft_case_options *options, fdtd_model *model,
                                 weft_error *err)
{
    const char *path = weft_document_path(lowered->document);
    json_t *input;
    WEFT_TRY(weft_json_load(path, WEFT_JSON_TRAILING_COMMAS, &input, err));
    fdtd_reader reader = {
        .lowered = lowered,
        .options = options,
        .model = model,
        .err = err,
        .root = weft_json_root(input, path),
        .magnitude_positions = json_object(),
        .probe_files = json_object(),
        .wire_ends = json_object(),
    };
    const weft_status status = read_all(&reader);
    free(reader.element_sizes);
    free(reader.vertices_at);
    json_decref(reader.coordinates.positions);
    json_decref(reader.elements.positions);
    json_decref(reader.magnitude_positions);
    json_decref(reader.probe_files);
    json_decref(reader.wire_ends);
    json_decref(input);
    return status;
}
