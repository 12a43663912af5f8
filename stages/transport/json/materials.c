#include <math.h>
#include <string.h>

#include "stages/transport/json/reader.h"

static const char *const keys_by_group[] = {"capture", "scatter", "fission", "nu_s",
                                            "nu_p",    "chi_p",   "chi_d",   "speed"};

/* The first array says how many groups there are, and the others must agree. */
static void count_groups(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    for (size_t n = 0; n < WEFT_COUNT(keys_by_group); n++) {
        const weft_json at = weft_json_key(entry, keys_by_group[n]);
        const size_t count = at.value ? weft_transport_length(model, &at) : 0;
        if (at.value && (count < 1 || count > TRANSPORT_MOST_GROUPS))
            TRANSPORT_REFUSE(&at, "expected 1 to %d groups, got %zu", TRANSPORT_MOST_GROUPS, count);
        if (at.value && model->groups > 0 && (int)count != model->groups)
            TRANSPORT_REFUSE(&at, "has %zu groups, where the data before it have %d", count, model->groups);
        model->groups = WEFT_MAX(model->groups, (int)count);
    }
}

static void read_by_group(transport_model *model, const weft_json *entry, const char *key,
                          transport_sign sign, double **out)
{
    const weft_json at = weft_json_key(entry, key);
    if (at.value)
        *out = weft_transport_array(model, &at, 1, &model->groups, sign);
}

/* The input has a row for each outgoing group, and the model has a spectrum in a row. */
static void read_spectra(transport_model *model, const weft_json *at, int count, double *out)
{
    const int groups = model->groups;
    const double *given =
        weft_transport_array(model, at, 2, (const int[]){groups, count}, TRANSPORT_NOT_NEGATIVE);
    for (int n = 0; n < count; n++)
        for (int g = 0; g < groups; g++)
            out[n * groups + g] = given[g * count + n];
}

static void read_prompt_spectrum(transport_model *model, const weft_json *entry, transport_material *material)
{
    const weft_json at = weft_json_key(entry, "chi_p");
    if (json_is_array(json_array_get(at.value, 0))) {
        read_spectra(model, &at, model->groups, material->chi_p);
    } else if (at.value) {
        const double *chi = weft_transport_array(model, &at, 1, &model->groups, TRANSPORT_NOT_NEGATIVE);
        for (int g = 0; g < model->groups; g++)
            memcpy(material->chi_p + g * model->groups, chi, sizeof *chi * (size_t)model->groups);
    }
}

static void read_delayed(transport_model *model, const weft_json *entry, transport_material *material)
{
    const weft_json nu = weft_json_key(entry, "nu_d"), chi = weft_json_key(entry, "chi_d");
    const weft_json rates = weft_json_key(entry, "decay_rate");
    const size_t families = nu.value ? weft_transport_length(model, &nu) : 0;
    if (families > TRANSPORT_MOST_FAMILIES)
        TRANSPORT_REFUSE(&nu, "more than %d delayed families", TRANSPORT_MOST_FAMILIES);
    if (!nu.value && (chi.value || json_array_size(rates.value) > 0))
        TRANSPORT_REFUSE(chi.value ? &chi : &rates, "needs nu_d");
    material->families = (int)families;
    if (nu.value)
        material->nu_d = weft_transport_array(model, &nu, 2, (const int[]){material->families, model->groups},
                                              TRANSPORT_NOT_NEGATIVE);
    material->chi_d = weft_transport_filled(model, families * (size_t)model->groups, model->groups == 1);
    if (chi.value)
        read_spectra(model, &chi, material->families, material->chi_d);
    material->decay_rate =
        rates.value ? weft_transport_array(model, &rates, 1, &material->families, TRANSPORT_POSITIVE)
                    : weft_transport_filled(model, families, INFINITY);
}

static void read_material(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    weft_transport_keys(model, entry,
                        TRANSPORT_WORDS("capture", "scatter", "fission", "nu_s", "nu_p", "nu_d", "chi_p",
                                        "chi_d", "speed", "decay_rate"));
    transport_material material =
        weft_transport_material(model, entry->key, weft_transport_place(model, entry));
    read_by_group(model, entry, "capture", TRANSPORT_NOT_NEGATIVE, &material.capture);
    read_by_group(model, entry, "fission", TRANSPORT_NOT_NEGATIVE, &material.fission);
    read_by_group(model, entry, "nu_s", TRANSPORT_NOT_NEGATIVE, &material.nu_s);
    read_by_group(model, entry, "nu_p", TRANSPORT_NOT_NEGATIVE, &material.nu_p);
    read_by_group(model, entry, "speed", TRANSPORT_POSITIVE, &material.speed);
    const weft_json scatter = weft_json_key(entry, "scatter");
    if (scatter.value)
        read_spectra(model, &scatter, model->groups, material.transfer);
    for (int n = 0; n < model->groups * model->groups; n++)
        material.scatter[n / model->groups] += material.transfer[n];
    read_prompt_spectrum(model, entry, &material);
    read_delayed(model, entry, &material);
    TRANSPORT_PUSH(model->materials, material);
}

void weft_transport_read_materials(transport_reader *reader)
{
    weft_transport_read_entries(reader, "materials", count_groups);
    reader->model->groups = WEFT_MAX(reader->model->groups, 1);
    const weft_json all = weft_json_key(&reader->root, "materials");
    weft_transport_check_material_count(reader->model, weft_transport_place(reader->model, &all),
                                        json_object_size(all.value));
    weft_transport_read_entries(reader, "materials", read_material);
}
