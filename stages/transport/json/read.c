/* The root of a *.transport.json, its settings and its techniques. */
#include <math.h>

#include "stages/transport/json/reader.h"

static void read_scalars(transport_model *model, const weft_json *object)
{
    for (int kind = 0; kind < TRANSPORT_SETTINGS; kind++) {
        const weft_json at = weft_json_key(object, weft_transport_setting_names[kind]);
        transport_setting *setting = &model->settings[kind];
        if (!at.value)
            continue;
        setting->place = weft_transport_place(model, &at);
        weft_transport_require(model, weft_json_number(&at, &setting->real, model->err));
        if (weft_transport_setting_is_whole(kind))
            weft_transport_require(model, weft_json_integer(&at, &setting->whole, model->err));
    }
}

static void read_census(transport_model *model, const weft_json *at)
{
    model->census = weft_transport_read_times(model, at);
    model->census_place = weft_transport_place(model, at);
    if (!model->census.edges || model->census.edges[0] <= 0)
        TRANSPORT_REFUSE(at, "expected one or more times after 0");
}

static void read_settings(transport_model *model, const weft_json *root)
{
    const weft_json settings = weft_json_key(root, "settings");
    model->settings_place = weft_transport_place(model, &settings);
    if (!settings.value)
        return;
    weft_transport_keys(model, &settings,
                        TRANSPORT_WORDS("N_particle", "N_batch", "rng_seed", "time_boundary", "census_time",
                                        "eigenmode", "bank_capacity"));
    read_scalars(model, &settings);
    const weft_json census = weft_json_key(&settings, "census_time"),
                    eigenmode = weft_json_key(&settings, "eigenmode");
    if (census.value)
        read_census(model, &census);
    if (eigenmode.value) {
        weft_transport_keys(model, &eigenmode, TRANSPORT_WORDS("N_inactive", "N_active", "k_init"));
        model->eigenmode_place = weft_transport_place(model, &eigenmode);
        read_scalars(model, &eigenmode);
    }
}

static void read_roulette(transport_model *model, const weft_json *at)
{
    weft_transport_keys(model, at, TRANSPORT_WORDS("weight_threshold", "weight_target"));
    model->roulette.lower =
        weft_transport_number_at(model, at, "weight_threshold", TRANSPORT_NOT_NEGATIVE, NAN);
    model->roulette.target = weft_transport_number_at(model, at, "weight_target", TRANSPORT_POSITIVE, NAN);
    if (model->roulette.lower > model->roulette.target)
        TRANSPORT_REFUSE(at, "weight_threshold %g is above weight_target %g", model->roulette.lower,
                         model->roulette.target);
}

static void read_windows(transport_reader *reader, const weft_json *at)
{
    transport_model *model = reader->model;
    transport_windows *windows = &model->windows;
    weft_transport_keys(model, at, TRANSPORT_WORDS("mesh", "energy", "windows"));
    const weft_json mesh = weft_json_key(at, "mesh"), list = weft_json_key(at, "windows");
    windows->mesh = reader->mesh_list.items[weft_transport_find(model, &mesh, &reader->meshes, "mesh")];
    const transport_grid energy = weft_transport_read_energy(model, at), *axes = windows->mesh.axes;
    const int shape[] = {WEFT_MAX(energy.count, 1), axes[0].count, axes[1].count, axes[2].count, 3};
    const double *values = weft_transport_array(model, &list, 5, shape, TRANSPORT_ANY_SIGN);
    const int places = shape[1] * shape[2] * shape[3];
    windows->group_bins = weft_transport_group_bins(model, energy, places);
    windows->count = shape[0] * places;
    windows->rows = TRANSPORT_NEW(window_row, windows->count);
    for (int n = 0; n < windows->count; n++, values += 3) {
        windows->rows[n] = (window_row){values[0], values[1], values[2]};
        if (!(0 < values[0] && values[0] <= values[1] && values[1] <= values[2]))
            weft_transport_refuse(
                model,
                TRANSPORT_TEXT("%s[%d][%d][%d][%d]", weft_transport_place(model, &list), n / places,
                               n % places / (shape[2] * shape[3]), n / shape[3] % shape[2], n % shape[3]),
                "expected 0 < lower <= target <= upper, got [%g, %g, %g]", values[0], values[1], values[2]);
    }
}

static void read_techniques(transport_reader *reader)
{
    transport_model *model = reader->model;
    const weft_json at = weft_json_key(&reader->root, "techniques");
    if (!at.value)
        return;
    weft_transport_keys(
        model, &at,
        TRANSPORT_WORDS("implicit_capture", "population_control", "weight_roulette", "weight_windows"));
    model->has_implicit_capture = weft_transport_flag(model, &at, "implicit_capture");
    model->has_population_control = weft_transport_flag(model, &at, "population_control");
    const weft_json roulette = weft_json_key(&at, "weight_roulette"),
                    windows = weft_json_key(&at, "weight_windows");
    if (roulette.value)
        read_roulette(model, &roulette);
    if (windows.value)
        read_windows(reader, &windows);
}

void weft_transport_read_json(transport_model *model, void **held)
{
    json_t *root = NULL;
    weft_transport_require(model, weft_json_load(model->path, 0, &root, model->err));
    *held = root;
    transport_reader reader = {.model = model, .root = weft_json_root(root, model->path)};
    weft_transport_keys(model, &reader.root,
                        TRANSPORT_WORDS("materials", "surfaces", "cells", "universes", "root", "lattices",
                                        "meshes", "sources", "tallies", "settings", "techniques", "$schema"));
    weft_transport_read_materials(&reader);
    weft_transport_read_geometry(&reader);
    weft_transport_read_sources(&reader);
    weft_transport_read_tallies(&reader);
    read_settings(model, &reader.root);
    read_techniques(&reader);
}

void weft_transport_release_json(void *held)
{
    json_decref(held);
}
