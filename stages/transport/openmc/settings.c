/* OpenMC's settings and sources. */
#include <math.h>

#include "stages/transport/openmc/xml.h"

static void read_space(transport_model *model, const xmlNode *space, source_row *row)
{
    weft_openmc_known(model, space, TRANSPORT_WORDS("type", "parameters"));
    const int is_box = weft_openmc_choice(model, space, "type", TRANSPORT_WORDS("point", "box"), -1);
    const double *corners = weft_openmc_numbers(model, space, "parameters", &(int){3 + 3 * is_box});
    for (int a = 0; a < 3; a++) {
        row->place[a][0] = corners[a];
        row->place[a][1] = corners[a + 3 * is_box] - corners[a];
        if (row->place[a][1] < 0)
            OPENMC_REFUSE(space, "expected the lower corner and then the upper one");
    }
}

static void read_angle(transport_model *model, const xmlNode *angle, source_row *row)
{
    const int is_beam =
        weft_openmc_choice(model, angle, "type", TRANSPORT_WORDS("isotropic", "monodirectional"), -1);
    weft_openmc_known(model, angle, TRANSPORT_WORDS("type", "reference_uvw"));
    if (!is_beam)
        return;
    weft_transport_aim_source(model, weft_openmc_place(model, angle),
                              weft_openmc_numbers(model, angle, "reference_uvw", &(int){3}), row);
    row->cosine[0] = 1;
    row->cosine[1] = 0;
}

static void read_energy(const openmc_reader *reader, const xmlNode *energy, double *odds)
{
    transport_model *model = reader->model;
    weft_openmc_choice(model, energy, "type", TRANSPORT_WORDS("discrete"), -1);
    weft_openmc_known(model, energy, TRANSPORT_WORDS("type", "parameters"));
    int count = 0;
    const double *values = weft_openmc_numbers(model, energy, "parameters", &count),
                 *shares = values + count / 2;
    if (count % 2)
        OPENMC_REFUSE(energy, "expected n energies and then n odds in parameters, got %d numbers", count);
    double sum = odds[0] = 0;
    for (int n = 0; n < count / 2; n++) {
        if (values[n] < reader->energies[0] || values[n] > reader->energies[model->groups])
            OPENMC_REFUSE(energy, "%g eV is in no group of the library", values[n]);
        if (shares[n] < 0)
            OPENMC_REFUSE(energy, "odds may not be negative, got %g", shares[n]);
        int from_lowest = 0;
        while (reader->energies[from_lowest + 1] < values[n])
            from_lowest++;
        odds[model->groups - 1 - from_lowest] += shares[n];
        sum += shares[n];
    }
    if (sum == 0)
        OPENMC_REFUSE(energy, "the odds sum to 0");
}

static void read_source(const openmc_reader *reader, const xmlNode *element)
{
    transport_model *model = reader->model;
    weft_openmc_choice(model, element, "type", TRANSPORT_WORDS("independent"), 0);
    weft_openmc_choice(model, element, "particle", TRANSPORT_WORDS("neutron"), 0);
    weft_openmc_known(model, element,
                      TRANSPORT_WORDS("type", "particle", "strength", "name", "space", "angle", "energy"));
    transport_source source = weft_transport_source(model, weft_openmc_place(model, element));
    source.row.odds = weft_openmc_number(model, element, "strength", 1);
    if (source.row.odds < 0)
        OPENMC_REFUSE(element, "the strength may not be negative, got %g", source.row.odds);
    const xmlNode *space = weft_openmc_child(model, element, "space"),
                  *angle = weft_openmc_child(model, element, "angle");
    const xmlNode *energy = weft_openmc_child(model, element, "energy");
    if (space)
        read_space(model, space, &source.row);
    if (angle)
        read_angle(model, angle, &source.row);
    if (energy)
        read_energy(reader, energy, source.group_odds);
    else if (model->groups > 1)
        OPENMC_REFUSE(element,
                      "a discrete <energy> is needed: the default, a Watt spectrum, is not supported");
    TRANSPORT_PUSH(model->sources, source);
}

static void read_setting(transport_model *model, const xmlNode *settings, const char *name,
                         transport_setting_kind kind, bool is_required)
{
    const char *text = weft_openmc_text(model, settings, name, is_required);
    if (text)
        weft_transport_set(model, TRANSPORT_TEXT("%s: %s", model->settings_place, name), kind, text);
}

/* OpenMC's batches include the inactive ones, which a fixed source does not have. */
static void read_batches(transport_model *model, const xmlNode *settings)
{
    transport_setting *inactive = &model->settings[TRANSPORT_INACTIVE],
                      *active = &model->settings[TRANSPORT_ACTIVE];
    read_setting(model, settings, "batches", model->eigenmode_place ? TRANSPORT_ACTIVE : TRANSPORT_BATCHES,
                 true);
    read_setting(model, settings, "inactive", TRANSPORT_INACTIVE, false);
    if (model->eigenmode_place && inactive->whole > 0 && active->whole > 0) {
        active->whole -= inactive->whole;
        active->real = (double)active->whole;
        active->place = TRANSPORT_TEXT("%s less inactive", active->place);
    }
    if (!model->eigenmode_place && inactive->whole != 0)
        weft_transport_notify(model, inactive->place, "has no effect with a fixed source");
    if (!model->eigenmode_place)
        *inactive = (transport_setting){0};
}

void weft_openmc_read_settings(openmc_reader *reader, const xmlNode *settings)
{
    transport_model *model = reader->model;
    weft_openmc_known(model, settings,
                      TRANSPORT_WORDS("energy_mode", "run_mode", "particles", "batches", "inactive", "seed",
                                      "survival_biasing", "source", "output", "source_point"));
    model->settings_place = model->sources_place = weft_openmc_place(model, settings);
    if (weft_openmc_choice(model, settings, "run_mode", TRANSPORT_WORDS("eigenvalue", "fixed source"), 0) ==
        0) {
        model->eigenmode_place = model->settings_place;
        model->has_population_control = true;
    }
    read_setting(model, settings, "particles", TRANSPORT_PARTICLES, true);
    read_setting(model, settings, "seed", TRANSPORT_SEED, false);
    read_batches(model, settings);
    if (weft_openmc_choice(model, settings, "survival_biasing", TRANSPORT_WORDS("false", "true", "0", "1"),
                           0) %
        2) {
        model->has_implicit_capture = true;
        model->roulette = (window_row){.lower = 0.25, .target = 1};
    }
    double strength = 0;
    const openmc_elements sources = weft_openmc_children(reader->model, settings, "source");
    WEFT_EACH (n, sources) {
        read_source(reader, sources.items[n]);
        strength += model->sources.items[model->sources.count - 1].row.odds;
    }
    model->strength = model->eigenmode_place ? 1 : strength;
}
