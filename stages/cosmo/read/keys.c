/* Every key of a *.cosmo.json file, with its default and its range. */
#include <math.h>
#include <stdlib.h>

#include "stages/cosmo/read/reader.h"

enum { LONGEST_LIST = 10000 };

typedef enum { NUMBER, NUMBERS, INTEGER, FLAG, CHOICE, PATH } value_kind;

/* The far ends keep every formula finite. */
typedef struct {
    double low, high;
    enum { CLOSED, OPEN_BELOW, OPEN_ABOVE, OPEN } ends;
    const char *note; /* for a value that is too high */
} value_range;

typedef struct {
    const char *name;
    value_kind kind;
    size_t offset;
    double fallback;
    value_range range;
    const char *const *choices;
} model_key;

static const char *const algorithms[] = {"LINEAR", "ZELDOVICH", "2LPT", NULL};
static const char *const mappings[] = {"v3", "v4", NULL};
static const char *const source_models[] = {"E-INTEGRAL", "CONST-ION-EFF", NULL};
static const char *const filters[] = {"sharp-k", "spherical-tophat", NULL};
static const char is_logarithm[] = " (the key holds a log10)";

#define AT(member) offsetof(cosmo_model, member)
#define POSITIVE(highest) .range = {0, highest, OPEN_BELOW, NULL}
#define BETWEEN(lowest, highest) .range = {lowest, highest, CLOSED, NULL}
#define LOGARITHM(lowest, highest) .range = {lowest, highest, CLOSED, is_logarithm}
#define REDSHIFT BETWEEN(0, 1e6)

static const model_key keys[] = {
    {"HII_DIM", INTEGER, AT(coarse.side), BETWEEN(2, INFINITY)},
    {"DIM", INTEGER, AT(fine.side), BETWEEN(2, INFINITY)},
    {"BOX_LEN", NUMBER, AT(box_length), BETWEEN(1e-3, 1e6)},
    {"NON_CUBIC_FACTOR", NUMBER, AT(aspect), 1, POSITIVE(1e6)},
    {"random_seed", INTEGER, AT(seed), 1, BETWEEN(0, INFINITY)},
    {"initial_density", PATH, .offset = AT(initial_density)},
    {"hlittle", NUMBER, AT(universe.h), 0.6766, POSITIVE(10)},
    {"OMm", NUMBER, AT(universe.omega_m), 0.14175 / (0.6766 * 0.6766), .range = {0, 1, OPEN, NULL}},
    {"OMb", NUMBER, AT(universe.omega_b), 0.02242 / (0.6766 * 0.6766), .range = {0, 1, OPEN, NULL}},
    {"SIGMA_8", NUMBER, AT(sigma_8), 0.8102, POSITIVE(1e3)},
    {"POWER_INDEX", NUMBER, AT(power_index), 0.9665, BETWEEN(-10, 10)},
    {"power_spectrum_file", PATH, .offset = AT(power_file)},
    {"linear_k", NUMBERS, AT(linear_k), POSITIVE(1e15)},
    {"linear_mass", NUMBERS, AT(linear_mass), BETWEEN(1e-15, 1e25)},
    {"redshifts", NUMBERS, AT(redshifts), REDSHIFT},
    {"PERTURB_ALGORITHM", CHOICE, AT(algorithm), COSMO_2LPT, .choices = algorithms},
    {"PERTURB_ON_HIGH_RES", FLAG, .offset = AT(on_fine_grid)},
    {"INITIAL_REDSHIFT", NUMBER, AT(initial_redshift), 300, REDSHIFT},
    {"mass_mapping", CHOICE, AT(mapping), COSMO_MAPPING_V3, .choices = mappings},
    {"SMOOTH_EVOLVED_DENSITY_FIELD", FLAG, .offset = AT(smooths)},
    {"DENSITY_SMOOTH_RADIUS", NUMBER, AT(smoothing_radius), 0.2, BETWEEN(0, 1e6)},
    {"SOURCE_MODEL", CHOICE, AT(sources.model), COSMO_E_INTEGRAL, .choices = source_models},
    {"F_STAR10", NUMBER, AT(sources.log_star_fraction), -1.3, LOGARITHM(-30, 0)},
    {"ALPHA_STAR", NUMBER, AT(sources.star_slope), 0.5, BETWEEN(-10, 10)},
    {"F_ESC10", NUMBER, AT(sources.log_escape_fraction), -1, LOGARITHM(-30, 0)},
    {"ALPHA_ESC", NUMBER, AT(sources.escape_slope), -0.5, BETWEEN(-10, 10)},
    {"M_TURN", NUMBER, AT(sources.log_turnover), 8.7, LOGARITHM(0, 16)},
    {"HII_EFF_FACTOR", NUMBER, AT(sources.efficiency), 30, POSITIVE(1e12)},
    {"ION_Tvir_MIN", NUMBER, AT(sources.log_virial_temperature), 4.69897, LOGARITHM(0, 9)},
    {"HII_FILTER", CHOICE, AT(sources.filter), COSMO_SHARP_K, .choices = filters},
    {"R_BUBBLE_MAX", NUMBER, AT(sources.largest_bubble), 15, POSITIVE(INFINITY)},
    {"MAX_DVDR", NUMBER, AT(gradient_cap), 0.2, .range = {0, 1, OPEN_ABOVE, NULL}},
    {"min_redshift", NUMBER, AT(min_redshift), REDSHIFT},
    {"max_redshift", NUMBER, AT(max_redshift), REDSHIFT},
    {"ZPRIME_STEP_FACTOR", NUMBER, AT(node_factor), 1.02, .range = {1, INFINITY, OPEN, NULL}},
    {"power_k_edges", NUMBERS, AT(k_edges), BETWEEN(0, INFINITY)},
    {"SAMPLER_MIN_MASS", NUMBER, AT(lightest_halo), 1e8, BETWEEN(1e5, INFINITY)},
};

static const struct {
    const char *key, *physics;
} absent_physics[] = {
    {"USE_TS_FLUCT", "spin temperature fluctuations"},
    {"INHOMO_RECO", "recombinations"},
    {"RECOMB_MODEL", "recombinations"},
    {"USE_MINI_HALOS", "minihalos"},
    {"PHOTON_CONS_TYPE", "corrections for photon conservation"},
    {"USE_RELATIVE_VELOCITIES", "relative velocities of baryons and dark matter"},
};

static weft_status check_range(const weft_json *at, const value_range *range, double value, weft_error *err)
{
    const bool above = range->ends & OPEN_BELOW, below = range->ends & OPEN_ABOVE;
    if (above ? value <= range->low : value < range->low)
        return weft_fail_at(err, at, "must be %s %g, got %.15g", above ? "above" : "at least", range->low,
                            value);
    if (below ? value >= range->high : value > range->high)
        return weft_fail_at(err, at, "must be %s %g, got %.15g%s", below ? "below" : "at most", range->high,
                            value, range->note ? range->note : "");
    return WEFT_OK;
}

static weft_status read_number(const weft_json *at, const value_range *range, double *out, weft_error *err)
{
    WEFT_TRY(weft_json_number(at, out, err));
    return check_range(at, range, *out, err);
}

static weft_status read_numbers(const weft_json *at, const value_range *range, cosmo_list *out,
                                weft_error *err)
{
    WEFT_TRY(weft_json_list(at, &out->count, err));
    if (!out->count || out->count > LONGEST_LIST)
        return weft_fail_at(err, at, "expected 1 to %d numbers, got %zu", LONGEST_LIST, out->count);
    out->values = calloc(out->count, sizeof *out->values);
    if (!out->values)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate %s", at->key);
    for (size_t n = 0; n < out->count; n++) {
        const weft_json item = weft_json_item(at, n);
        WEFT_TRY(read_number(&item, range, &out->values[n], err));
    }
    return WEFT_OK;
}

static weft_status read_value(const weft_json *at, const model_key *key, void *member, weft_error *err)
{
    switch (key->kind) {
    case NUMBER:
        return read_number(at, &key->range, member, err);
    case NUMBERS:
        return read_numbers(at, &key->range, member, err);
    case INTEGER:
        WEFT_TRY(weft_json_integer(at, member, err));
        return check_range(at, &key->range, (double)*(int64_t *)member, err);
    case FLAG:
        return weft_json_flag(at, member, err);
    case CHOICE:
        return weft_json_choice(at, key->choices, member, err);
    default:
        return weft_json_string(at, member, err);
    }
}

static void set_default(const model_key *key, void *member)
{
    if (key->kind == NUMBER)
        *(double *)member = key->fallback;
    else if (key->kind == INTEGER)
        *(int64_t *)member = (int64_t)key->fallback;
    else if (key->kind == CHOICE)
        *(int *)member = (int)key->fallback;
}

static weft_status refuse_other_keys(const cosmo_reader *reader)
{
    for (size_t n = 0; n < WEFT_COUNT(absent_physics); n++)
        if (weft_cosmo_has_key(reader, absent_physics[n].key))
            return weft_cosmo_refuse(reader, absent_physics[n].key, "weft does not model %s; remove the key",
                                     absent_physics[n].physics);
    const char *names[WEFT_COUNT(keys) + 3] = {"outputs", [WEFT_COUNT(keys) + 1] = "$schema"};
    for (size_t n = 0; n < WEFT_COUNT(keys); n++)
        names[n + 1] = keys[n].name;
    return weft_json_known_keys(&reader->root, names, reader->err);
}

weft_status weft_cosmo_read_keys(cosmo_reader *reader)
{
    WEFT_TRY(refuse_other_keys(reader));
    for (const model_key *key = keys; key < keys + WEFT_COUNT(keys); key++) {
        const weft_json at = weft_cosmo_key(reader, key->name);
        void *member = (char *)reader->model + key->offset;
        set_default(key, member);
        if (at.value)
            WEFT_TRY(read_value(&at, key, member, reader->err));
    }
    return WEFT_OK;
}
