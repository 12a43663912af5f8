#include "stages/cosmo/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stages/cosmo/reader.h"

const char *const weft_cosmo_field_names[COSMO_FIELDS] = {"density", "velocity_z", "neutral_fraction",
                                                          "brightness_temp"};
const char *const weft_cosmo_halo_columns[COSMO_HALO_COLUMNS] = {"halo_masses", "halo_coords",
                                                                 "perturbed_halo_coords"};

bool weft_cosmo_has_key(const cosmo_reader *reader, const char *key)
{
    return json_object_get(reader->root.value, key) != NULL;
}

weft_json weft_cosmo_key(const cosmo_reader *reader, const char *key)
{
    weft_json at = weft_json_key(&reader->root, key);
    const size_t length = strlen(key);
    for (const char *const *setting = reader->options->settings; setting && *setting; setting++)
        if (strncmp(*setting, key, length) == 0 && (*setting)[length] == '=')
            at.key = *setting;
    return at;
}

static weft_status apply_settings(cosmo_reader *reader)
{
    for (const char *const *setting = reader->options->settings; setting && *setting; setting++) {
        const char *equals = strchr(*setting, '=');
        if (!equals)
            return weft_fail(reader->err, WEFT_BAD_INPUT, "--set %s: expected KEY=VALUE", *setting);
        json_t *value = json_loads(equals + 1, JSON_DECODE_ANY, NULL);
        if (json_object_setn_new(reader->root.value, *setting, (size_t)(equals - *setting),
                                 value ? value : json_string(equals + 1)) != 0)
            return weft_fail(reader->err, WEFT_BAD_INPUT, "--set %s: expected UTF-8 text", *setting);
    }
    return WEFT_OK;
}

weft_status weft_cosmo_model_read(weft_case *lowered, const weft_case_options *options, cosmo_model *model,
                                  weft_error *err)
{
    const char *path = weft_document_path(lowered->document);
    WEFT_TRY(weft_json_load(path, 0, &model->input, err));
    cosmo_reader reader = {model, lowered, options, weft_json_root(model->input, path), err};
    WEFT_TRY(weft_json_object(&reader.root, err));
    WEFT_TRY(apply_settings(&reader));
    WEFT_TRY(weft_cosmo_read_keys(&reader));
    WEFT_TRY(weft_cosmo_read_outputs(&reader));
    WEFT_TRY(weft_cosmo_check_keys(&reader));
    return weft_cosmo_read_files(&reader);
}

void weft_cosmo_model_release(cosmo_model *model)
{
    json_decref(model->input);
    weft_cosmo_power_release(&model->power);
    free(model->linear_k.values);
    free(model->linear_mass.values);
    free(model->redshifts.values);
    free(model->nodes.values);
    free(model->k_edges.values);
}

double weft_cosmo_grid_cells(const cosmo_grid *grid)
{
    return (double)grid->side * (double)grid->side * (double)grid->depth;
}

double weft_cosmo_cell_length(const cosmo_model *model)
{
    return model->box_length / (double)model->coarse.side;
}

double weft_cosmo_cell_mass(const cosmo_model *model)
{
    return weft_cosmo_mean_density(&model->universe) * pow(weft_cosmo_cell_length(model), 3);
}

void weft_cosmo_wavenumber_range(const cosmo_model *model, double *lowest, double *highest)
{
    const double across = 2 * M_PI / model->box_length, along = across / model->aspect;
    *lowest = model->fine.depth > 1 ? fmin(across, along) : across;
    *highest = hypot(M_SQRT2 * across * floor(0.5 * (double)model->fine.side),
                     along * floor(0.5 * (double)model->fine.depth));
}

double weft_cosmo_slice_count(const cosmo_model *model)
{
    const double length = weft_cosmo_distance(&model->universe, model->max_redshift) -
                          weft_cosmo_distance(&model->universe, model->min_redshift);
    return floor(length / weft_cosmo_cell_length(model)) + 2;
}
