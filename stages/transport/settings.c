/* The scalars of a run, which both kinds of input and --set give. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "stages/transport/model.h"

const char *const weft_transport_setting_names[TRANSPORT_SETTINGS] = {
    "N_particle", "N_batch",  "rng_seed",      "bank_capacity",
    "N_inactive", "N_active", "time_boundary", "k_init"};

static const struct {
    int64_t least, most, fallback;
} ranges[] = {
    [TRANSPORT_PARTICLES] = {1, 2000000000, 0}, [TRANSPORT_BATCHES] = {1, 2000000000, 1},
    [TRANSPORT_SEED] = {0, INT64_MAX, 1},       [TRANSPORT_CAPACITY] = {1, 2000000000, 0},
    [TRANSPORT_INACTIVE] = {0, 10000000, 0},    [TRANSPORT_ACTIVE] = {2, 10000000, 0},
};

bool weft_transport_setting_is_whole(transport_setting_kind kind)
{
    return kind < WEFT_COUNT(ranges);
}

bool weft_transport_has_setting(const transport_model *model, transport_setting_kind kind)
{
    return model->eigenmode_place ||
           (kind != TRANSPORT_INACTIVE && kind != TRANSPORT_ACTIVE && kind != TRANSPORT_K_INIT);
}

void weft_transport_set(transport_model *model, const char *place, transport_setting_kind kind,
                        const char *text)
{
    transport_setting *setting = &model->settings[kind];
    char *end = NULL;
    setting->place = place;
    setting->real = strtod(text, &end);
    if (end == text || *end || isnan(setting->real))
        weft_transport_refuse(model, place, "expected a number, got \"%.80s\"", text);
    if (!weft_transport_setting_is_whole(kind))
        return;
    errno = 0;
    setting->whole = strtoll(text, &end, 10);
    if (!*end && errno == 0)
        return;
    if (setting->real != floor(setting->real) || fabs(setting->real) >= 0x1p63)
        weft_transport_refuse(model, place, "expected a whole number that fits in 64 bits, got %.80s", text);
    setting->whole = (int64_t)setting->real;
}

static void apply_override(transport_model *model, const char *given)
{
    const char *place = TRANSPORT_TEXT("%s: --set %s", model->path, given);
    const size_t length = strcspn(given, "=");
    weft_suggestion suggestion = {.misspelt = TRANSPORT_TEXT("%.*s", (int)length, given)};
    weft_text known = {.arena = &model->arena};
    for (int kind = 0; kind < TRANSPORT_SETTINGS; kind++) {
        const char *name = weft_transport_setting_names[kind];
        if (strcmp(name, suggestion.misspelt) == 0) {
            weft_transport_set(model, place, kind, given + length + (given[length] == '='));
            return;
        }
        weft_suggestion_offer(&suggestion, name);
        weft_text_add(&known, "%s%s", kind ? ", " : "", name);
    }
    weft_transport_refuse(model, place, "unknown setting%s; there are %s", suggestion.hint,
                          weft_text_string(&known));
}

static void check_setting(transport_model *model, transport_setting_kind kind)
{
    transport_setting *setting = &model->settings[kind];
    const char *name = weft_transport_setting_names[kind];
    const bool is_whole = weft_transport_setting_is_whole(kind);
    if (!setting->place) {
        setting->whole = is_whole ? ranges[kind].fallback : 0;
        setting->real = kind == TRANSPORT_TIME_BOUNDARY ? INFINITY : is_whole ? (double)setting->whole : 1;
        return;
    }
    if (!weft_transport_has_setting(model, kind))
        weft_transport_refuse(model, setting->place,
                              "%s belongs to an eigenvalue run, and this has a fixed source", name);
    if (is_whole && (setting->whole < ranges[kind].least || setting->whole > ranges[kind].most))
        weft_transport_refuse(model, setting->place, "%s must be from %lld to %lld, got %lld", name,
                              (long long)ranges[kind].least, (long long)ranges[kind].most,
                              (long long)setting->whole);
    if (!is_whole && (!(setting->real > 0) || (kind == TRANSPORT_K_INIT && isinf(setting->real))))
        weft_transport_refuse(model, setting->place, "%s must be a positive number, got %g", name,
                              setting->real);
}

void weft_transport_finish_settings(transport_model *model)
{
    for (const char *const *given = model->options->settings; given && *given; given++)
        apply_override(model, *given);
    for (int kind = 0; kind < TRANSPORT_SETTINGS; kind++)
        check_setting(model, kind);
    if (!model->settings[TRANSPORT_PARTICLES].place)
        weft_transport_refuse(model, model->settings_place, "N_particle is missing");
    if (model->eigenmode_place && !model->settings[TRANSPORT_ACTIVE].place)
        weft_transport_refuse(model, model->eigenmode_place, "N_active is missing");
}
