#include "stages/fdtd/model.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "stages/fdtd/media_lookup.h"
#include "stages/fdtd/paint.h"
#include "stages/fdtd/reader.h"

/* The format ignores unknown keys, so one of these in other letter case would silently take its default. */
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

static void notify_of_miscased_keys(const fdtd_reader *reader, const weft_json *at)
{
    for (size_t i = 0; i < json_array_size(at->value); i++) {
        const weft_json item = weft_json_item(at, i);
        notify_of_miscased_keys(reader, &item);
    }
    for (void *entry = json_object_iter(at->value); entry; entry = json_object_iter_next(at->value, entry)) {
        const weft_json member = weft_json_key(at, json_object_iter_key(entry));
        for (size_t i = 0; i < WEFT_COUNT(optional_keys); i++)
            if (strcasecmp(member.key, optional_keys[i]) == 0 && strcmp(member.key, optional_keys[i]) != 0 &&
                strcmp(member.key, FDTD_MISSPELT_INDUCTANCE) != 0)
                weft_fdtd_notify(reader, &member, "ignored (did you mean \"%s\"?)", optional_keys[i]);
        notify_of_miscased_keys(reader, &member);
    }
}

fdtd_columns weft_fdtd_probe_columns(const fdtd_probe *probe)
{
    if (probe->type == FDTD_WIRE_PROBE)
        return (fdtd_columns){
            5, {"", "_field", "_vplus", "_vminus", "_voltage"}, " -E*dl Vplus Vminus Vplus-Vminus"};
    return probe->has_incident ? (fdtd_columns){2, {"", "_incident"}, " incid"} : (fdtd_columns){1, {""}, ""};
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
    notify_of_miscased_keys(reader, &reader->root);
    WEFT_TRY(weft_fdtd_read_grid(reader));
    WEFT_TRY(weft_fdtd_read_general(reader));
    WEFT_TRY(weft_fdtd_read_elements(reader));
    WEFT_TRY(weft_fdtd_read_materials(reader));
    WEFT_TRY(weft_fdtd_read_sources(reader));
    weft_fdtd_sort_solids(reader->model);
    WEFT_TRY(weft_fdtd_place_lumped(reader));
    WEFT_TRY(weft_fdtd_find_wire_contacts(reader));
    WEFT_TRY(weft_fdtd_check_plane_waves(reader));
    WEFT_TRY(weft_fdtd_read_probes(reader));
    WEFT_TRY(check_media_size(reader));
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
    json_decref(reader.coordinates.positions);
    json_decref(reader.elements.positions);
    json_decref(reader.magnitude_positions);
    json_decref(reader.probe_files);
    json_decref(reader.wire_ends);
    json_decref(input);
    return status;
}

void weft_fdtd_model_release(fdtd_model *model)
{
    for (int axis = 0; axis < 3; axis++) {
        free(model->grid.axes[axis].steps);
        free(model->grid.axes[axis].nodes);
    }
    for (size_t i = 0; i < model->magnitude_count; i++)
        free(model->magnitudes[i].rows);
    for (size_t i = 0; i < model->nodal_source_count; i++)
        free(model->nodal_sources[i].lines);
    for (size_t i = 0; i < model->probe_count; i++) {
        free(model->probes[i].intervals);
        free(model->probes[i].traces);
        free(model->probes[i].frequencies);
    }
    for (size_t i = 0; i < model->far_field_count; i++) {
        free(model->far_fields[i].frequencies.values);
        free(model->far_fields[i].theta.values);
        free(model->far_fields[i].phi.values);
    }
    free(model->far_fields);
    free(model->movies);
    free(model->media);
    free(model->solids);
    for (size_t i = 0; i < model->lumped_count; i++)
        free(model->lumped[i].lines);
    for (size_t i = 0; i < model->stack_count; i++) {
        free(model->stacks[i].cells);
        free(model->stacks[i].cores);
    }
    free(model->lumped);
    free(model->stacks);
    free(model->wires.nodes);
    free(model->wires.segments);
    free(model->wires.vertices);
    free(model->wires.rings);
    free(model->wires.generators);
    free(model->magnitudes);
    free(model->nodal_sources);
    free(model->plane_waves);
    free(model->probes);
}
