/* The names in "outputs", and the keys and options that each needs. */
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "stages/cosmo/read/reader.h"

enum { MOST_OUTPUTS = 40, MOST_NEEDS = 2 };

typedef struct {
    char name[32];
    bool *is_wanted;
    bool is_on_grid;
    const char *needs[MOST_NEEDS];
    const char *obstacle; /* why the options do not produce it */
} known_output;

typedef struct {
    known_output items[MOST_OUTPUTS];
    size_t count;
} known_outputs;

/* Release 3 of 21cmFAST has other names for these. */
static const char *const renamed[][2] = {{"xH_box", "neutral_fraction"}, {"velocity", "velocity_z"}};

static known_output *add(known_outputs *known, const char *prefix, const char *name, bool *is_wanted,
                         const char *needs)
{
    known_output *output = &known->items[known->count++];
    *output = (known_output){.is_wanted = is_wanted, .is_on_grid = true, .needs = {needs}};
    snprintf(output->name, sizeof output->name, "%s%s", prefix, name);
    return output;
}

static void add_displacements(known_outputs *known, cosmo_model *model, bool is_fine)
{
    static const char *const names[2][3] = {{"vx", "vy", "vz"}, {"vx_2LPT", "vy_2LPT", "vz_2LPT"}};
    for (int order = 0; order < 2; order++) {
        for (int axis = 0; axis < 3; axis++) {
            known_output *output = add(known, is_fine ? "hires_" : "lowres_", names[order][axis],
                                       &model->outputs.displacements[order][axis], NULL);
            if (is_fine != model->on_fine_grid)
                output->obstacle =
                    is_fine ? "PERTURB_ON_HIGH_RES to be true" : "PERTURB_ON_HIGH_RES to be false";
            if (order && model->algorithm != COSMO_2LPT)
                output->obstacle = "PERTURB_ALGORITHM to be \"2LPT\"";
        }
    }
}

static void add_halos(known_outputs *known, cosmo_model *model)
{
    for (int column = 0; column < COSMO_HALO_COLUMNS; column++) {
        known_output *output =
            add(known, "", weft_cosmo_halo_columns[column], &model->outputs.halos[column], "redshifts");
        if (model->algorithm == COSMO_LINEAR)
            output->obstacle = "a PERTURB_ALGORITHM other than \"LINEAR\"";
    }
}

static void list_outputs(known_outputs *known, cosmo_model *model)
{
    cosmo_outputs *wanted = &model->outputs;
    add(known, "", "linear_power", &wanted->linear_power, "linear_k")->is_on_grid = false;
    add(known, "", "sigma_mass", &wanted->sigma_mass, "linear_mass")->is_on_grid = false;
    add(known, "", "growth_factor", &wanted->growth_factor, "redshifts")->is_on_grid = false;
    add(known, "", "hires_density", &wanted->hires_density, NULL);
    add(known, "", "lowres_density", &wanted->lowres_density, NULL);
    add_displacements(known, model, false);
    add_displacements(known, model, true);
    for (int field = 0; field < COSMO_FIELDS; field++) {
        const char *name = weft_cosmo_field_names[field];
        add(known, "", name, &wanted->boxes[field], "redshifts");
        add(known, "power/", name, &wanted->spectra[field], "redshifts")->needs[1] = "power_k_edges";
        add(known, "lightcones/", name, &wanted->lightcones[field], "min_redshift")->needs[1] =
            "max_redshift";
    }
    add_halos(known, model);
}

static weft_status refuse_name(const known_outputs *known, const weft_json *at, const char *name,
                               weft_error *err)
{
    for (size_t n = 0; n < WEFT_COUNT(renamed); n++)
        if (strcmp(name, renamed[n][0]) == 0)
            return weft_fail_at(err, at, "unknown output \"%s\" (it is called \"%s\")", name, renamed[n][1]);
    weft_suggestion suggestion = {.misspelt = name};
    for (size_t n = 0; n < known->count; n++)
        weft_suggestion_offer(&suggestion, known->items[n].name);
    return weft_fail_at(err, at, "unknown output \"%.80s\"%s", name, suggestion.hint);
}

static weft_status take_output(cosmo_reader *reader, const known_output *output, const weft_json *at)
{
    const char *needs[] = {output->is_on_grid ? "HII_DIM" : NULL, output->is_on_grid ? "BOX_LEN" : NULL,
                           output->needs[0], output->needs[1]};
    for (size_t n = 0; n < WEFT_COUNT(needs); n++)
        if (needs[n] && !weft_cosmo_has_key(reader, needs[n]))
            return weft_fail_at(reader->err, at, "\"%s\" needs the key %s, which is missing", output->name,
                                needs[n]);
    if (output->obstacle)
        return weft_fail_at(reader->err, at, "\"%s\" needs %s", output->name, output->obstacle);
    *output->is_wanted = true;
    reader->model->outputs.any_grid |= output->is_on_grid;
    return WEFT_OK;
}

static weft_status read_output(cosmo_reader *reader, const known_outputs *known, const weft_json *at)
{
    const char *name;
    WEFT_TRY(weft_json_string(at, &name, reader->err));
    for (size_t n = 0; n < known->count; n++)
        if (strcmp(name, known->items[n].name) == 0)
            return take_output(reader, &known->items[n], at);
    return refuse_name(known, at, name, reader->err);
}

static void summarise(cosmo_outputs *wanted)
{
    for (int field = 0; field < COSMO_FIELDS; field++) {
        wanted->any_box_or_spectrum |= wanted->boxes[field] || wanted->spectra[field];
        wanted->any_spectrum |= wanted->spectra[field];
        wanted->any_lightcone |= wanted->lightcones[field];
        wanted->any_ionisation |=
            field >= COSMO_NEUTRAL_FRACTION &&
            (wanted->boxes[field] || wanted->spectra[field] || wanted->lightcones[field]);
    }
    for (int column = 0; column < COSMO_HALO_COLUMNS; column++)
        wanted->any_halos |= wanted->halos[column];
}

weft_status weft_cosmo_read_outputs(cosmo_reader *reader)
{
    const weft_json list = weft_cosmo_key(reader, "outputs");
    size_t count;
    WEFT_TRY(weft_json_list(&list, &count, reader->err));
    if (!count)
        return weft_fail_at(reader->err, &list, "the list is empty; name a dataset, such as \"density\"");
    known_outputs known = {.count = 0};
    list_outputs(&known, reader->model);
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&list, n);
        WEFT_TRY(read_output(reader, &known, &item));
    }
    summarise(&reader->model->outputs);
    return WEFT_OK;
}
