#include "stages/channel/read/inputs.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/arena.h"
#include "base/suggest.h"

enum { M = CHANNEL_MASTER, S = CHANNEL_SIMPLE_GPU, LONGEST_SHOWN = 40 };

#define AT(member) offsetof(channel_model, member)

const channel_input weft_channel_inputs[] = {
    {"nx", CHANNEL_INTEGER, AT(nx), M | S, true, false},
    {"ny", CHANNEL_INTEGER, AT(ny), M | S, false, false},
    {"nz", CHANNEL_INTEGER, AT(nz), M | S, false, false},
    {"alfa0", CHANNEL_REAL, AT(alfa0), M | S, true, true},
    {"beta0", CHANNEL_REAL, AT(beta0), M | S, false, true},
    {"ni", CHANNEL_REAL, AT(ni), M | S, true, false},
    {"a", CHANNEL_REAL, AT(a), M | S, true, false},
    {"ymin", CHANNEL_REAL, AT(ymin), M | S, false, false},
    {"ymax", CHANNEL_REAL, AT(ymax), M | S, false, false},
    {"CPI", CHANNEL_LOGICAL, AT(cpi), M, true, true},
    {"CPI_type", CHANNEL_INTEGER, AT(cpi_type), M, false, true},
    {"gamma", CHANNEL_REAL, AT(gamma), M, false, true},
    {"meanpx", CHANNEL_REAL, AT(meanpx), M | S, true, true},
    {"meanpz", CHANNEL_REAL, AT(meanpz), M | S, false, true},
    {"meanflowx", CHANNEL_REAL, AT(meanflowx), M | S, true, true},
    {"meanflowz", CHANNEL_REAL, AT(meanflowz), M | S, false, true},
    {"meantx", CHANNEL_REAL, AT(meantx), S, true, false},
    {"meantb", CHANNEL_REAL, AT(meantb), S, false, true},
    {"u0", CHANNEL_REAL, AT(u0), M | S, true, true},
    {"uN", CHANNEL_REAL, AT(un), M | S, false, true},
    {"t0", CHANNEL_REAL, AT(t0), S, false, true},
    {"tN", CHANNEL_REAL, AT(tn), S, false, true},
    {"nphi", CHANNEL_INTEGER, AT(nphi), S, true, false},
    {"Pr", CHANNEL_PRANDTL, AT(prandtl), S, true, false},
    {"deltat", CHANNEL_REAL, AT(deltat), M | S, true, true},
    {"cflmax", CHANNEL_REAL, AT(cflmax), M | S, false, true},
    {"time", CHANNEL_REAL, AT(time), M | S, false, false},
    {"dt_field", CHANNEL_REAL, AT(dt_field), M | S, true, true},
    {"dt_save", CHANNEL_REAL, AT(dt_save), M | S, false, true},
    {"t_max", CHANNEL_REAL, AT(t_max), M | S, false, true},
    {"time_from_restart", CHANNEL_LOGICAL, AT(time_from_restart), M | S, false, false},
    {"nstep", CHANNEL_INTEGER, AT(nstep), M | S, true, true},
    {"npy", CHANNEL_INTEGER, AT(npy), M, true, false},
    {"perturb", CHANNEL_REAL, AT(perturb), 0, false, false},
    {"stats_start", CHANNEL_REAL, AT(stats_start), 0, false, false},
    {0},
};

channel_origin *weft_channel_origin(channel_reader *reader, const void *member)
{
    return &reader->origins[(const char *)member - (const char *)reader->model];
}

weft_status weft_channel_refuse(channel_reader *reader, const char *name, const void *member,
                                const char *cause, ...)
{
    char place[32] = "--set", why[512];
    const channel_origin *origin = weft_channel_origin(reader, member);
    if (origin->line)
        snprintf(place, sizeof place, "line %d", origin->line);
    va_list values;
    va_start(values, cause);
    vsnprintf(why, sizeof why, cause, values);
    va_end(values);
    const channel_word shown = origin->word.length ? origin->word : (channel_word){"empty", 5};
    return weft_fail(reader->err, WEFT_BAD_INPUT, "%s: %s: %s is %.*s; %s", reader->path, place, name,
                     WEFT_MIN(shown.length, LONGEST_SHOWN), shown.start, why);
}

weft_status weft_channel_assign(channel_reader *reader, const char *name, channel_kind kind, void *member,
                                channel_origin origin)
{
    *weft_channel_origin(reader, member) = origin;
    const char *expected = NULL;
    if (kind == CHANNEL_INTEGER)
        expected = weft_channel_parse_integer(origin.word, member) ? NULL : "an integer";
    else if (kind == CHANNEL_LOGICAL)
        expected = weft_channel_parse_logical(origin.word, member) ? NULL : ".TRUE. or .FALSE.";
    else if (!weft_channel_parse_real(origin.word, member))
        expected = "a finite number";
    return expected ? weft_channel_refuse(reader, name, member, "expected %s", expected) : WEFT_OK;
}

/* "Pr" is every scalar's, and "Pr2" or "Pr_2" the second's. */
static weft_status set_prandtl(channel_reader *reader, const char *name, channel_origin origin)
{
    const char *digits = name + 2 + (name[2] == '_');
    int64_t first = 1, last = CHANNEL_MOST_SCALARS;
    if (name[2]) {
        if (!weft_channel_parse_integer((channel_word){digits, (int)strlen(digits)}, &first) || first < 1 ||
            first > last)
            return weft_fail(reader->err, WEFT_BAD_INPUT, "%s: --set %s: expected Pr, or Pr1 to Pr%d",
                             reader->path, name, CHANNEL_MOST_SCALARS);
        last = first;
    }
    reader->last_scalar_set = WEFT_MAX(reader->last_scalar_set, (int)first);
    for (int64_t scalar = first; scalar <= last; scalar++)
        WEFT_TRY(
            weft_channel_assign(reader, name, CHANNEL_REAL, &reader->model->prandtl[scalar - 1], origin));
    return WEFT_OK;
}

weft_status weft_channel_apply_setting(channel_reader *reader, const char *setting)
{
    char name[LONGEST_SHOWN];
    const size_t length = strcspn(setting, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, setting);
    const char *value = setting + length + (setting[length] == '=');
    const channel_origin origin = {0, {value, (int)strlen(value)}};
    weft_suggestion suggestion = {.misspelt = name};
    for (const channel_input *input = weft_channel_inputs; input->name; input++) {
        const bool is_prandtl = input->kind == CHANNEL_PRANDTL;
        weft_suggestion_offer(&suggestion, input->name);
        if (strncasecmp(name, input->name, is_prandtl ? strlen(input->name) : sizeof name) != 0)
            continue;
        if (input->dialects && !(input->dialects & reader->model->dialect))
            return weft_fail(reader->err, WEFT_BAD_INPUT,
                             "%s: --set %s: only the layout of branch %s has this value", reader->path, name,
                             input->dialects == M ? "master" : "simpleGPU");
        return is_prandtl ? set_prandtl(reader, name, origin)
                          : weft_channel_assign(reader, input->name, input->kind,
                                                (char *)reader->model + input->offset, origin);
    }
    return weft_fail(reader->err, WEFT_BAD_INPUT, "%s: --set: no value is named \"%s\"%s", reader->path, name,
                     suggestion.hint);
}
