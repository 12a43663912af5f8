#include "stages/case.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/choices.h"
#include "base/file.h"
#include "stages/channel/channel.h"
#include "stages/cosmo/cosmo.h"
#include "stages/fdtd/fdtd.h"
#include "stages/integrals/integrals.h"
#include "stages/transport/transport.h"

static weft_status lower_graph_file(const char *path, const weft_case_options *options, weft_case *lowered,
                                    weft_error *err)
{
    (void)options;
    lowered->is_graph_file = true;
    lowered->work_unit = "cell-updates";
    return weft_document_read(path, &lowered->document, err);
}

static const weft_front_end graph_front_end = {.suffix = ".weft.json", .lower = lower_graph_file};

static const weft_front_end *const front_ends[] = {
    &graph_front_end,       &weft_front_end_fdtd,      &weft_front_end_cosmo,   &weft_front_end_transport,
    &weft_front_end_openmc, &weft_front_end_integrals, &weft_front_end_channel,
};

static weft_status find_front_end(const char *path, const weft_front_end **out, weft_error *err)
{
    char patterns[WEFT_COUNT(front_ends)][32];
    const char *known[WEFT_COUNT(front_ends) + 1] = {NULL};
    for (size_t i = 0; i < WEFT_COUNT(front_ends); i++) {
        *out = front_ends[i];
        const char *suffix = front_ends[i]->suffix;
        if (weft_has_suffix_in_any_case(path, suffix))
            return WEFT_OK;
        snprintf(patterns[i], sizeof patterns[i], "%s%s", suffix[0] == '.' ? "*" : "", suffix);
        known[i] = patterns[i];
    }
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s: the name does not tell what kind of input this is; expected %s", path,
                     weft_choices_spell(known, "").text);
}

bool weft_case_defaults_to_f64(const char *path)
{
    const weft_front_end *front_end;
    weft_error err;
    return find_front_end(path, &front_end, &err) == WEFT_OK && front_end->default_real == WEFT_F64;
}

/* Adds a copy to a list that NULL ends, unless it is there. */
static weft_status add_text(char ***list, const char *text, weft_error *err)
{
    size_t count = 0;
    for (; *list && (*list)[count]; count++)
        if (strcmp((*list)[count], text) == 0)
            return WEFT_OK;
    char **grown = (char **)reallocarray((void *)*list, count + 2, sizeof *grown);
    if (grown) {
        *list = grown;
        grown[count] = strdup(text);
        grown[count + 1] = NULL;
    }
    return grown && grown[count] ? WEFT_OK : weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", text);
}

static void free_texts(char **list)
{
    for (char **text = list; text && *text; text++)
        free(*text);
    free((void *)list);
}

weft_status weft_case_add_input(weft_case *lowered, const char *path, weft_error *err)
{
    return add_text(&lowered->files, path, err);
}

weft_origin weft_case_origin(const weft_case *lowered)
{
    return (weft_origin){(const char *const *)lowered->files, (const char *const *)lowered->settings};
}

static weft_status lower(const weft_front_end *front_end, const char *path, const weft_case_options *options,
                         weft_case *lowered, weft_error *err)
{
    WEFT_TRY(weft_case_add_input(lowered, path, err));
    WEFT_TRY(
        add_text(&lowered->settings, options->real == WEFT_F64 ? "--precision=f64" : "--precision=f32", err));
    for (const char *const *setting = options->settings; setting && *setting; setting++)
        WEFT_TRY(add_text(&lowered->settings, *setting, err));
    return front_end->lower(path, options, lowered, err);
}

weft_status weft_case_create(const char *path, const weft_case_options *options, weft_case **out,
                             weft_error *err)
{
    WEFT_IN_C_LOCALE;
    const weft_front_end *front_end;
    WEFT_TRY(find_front_end(path, &front_end, err));
    weft_case *lowered = calloc(1, sizeof *lowered);
    if (!lowered)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the case", path);
    weft_case_options settled = *options;
    lowered->real = settled.real = options->uses_default_real ? front_end->default_real : options->real;
    const weft_status status = lower(front_end, path, &settled, lowered, err);
    if (status != WEFT_OK) {
        weft_case_destroy(lowered);
        return status;
    }
    *out = lowered;
    return WEFT_OK;
}

void weft_case_destroy(weft_case *lowered)
{
    if (!lowered)
        return;
    if (lowered->destroy_state)
        lowered->destroy_state(lowered->state);
    weft_document_destroy(lowered->document);
    free_texts(lowered->files);
    free_texts(lowered->settings);
    free(lowered);
}
