#include "stages/case.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool has_suffix(const char *path, const char *suffix)
{
    const size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(path + length - suffix_length, suffix) == 0;
}

static const weft_front_end *find_front_end(const char *path)
{
    for (size_t i = 0; i < WEFT_COUNT(front_ends); i++)
        if (has_suffix(path, front_ends[i]->suffix))
            return front_ends[i];
    return NULL;
}

static weft_status refuse_name(const char *path, weft_error *err)
{
    char known[256] = "";
    for (size_t i = 0; i < WEFT_COUNT(front_ends); i++) {
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s%s",
                 !i                               ? ""
                 : i + 1 < WEFT_COUNT(front_ends) ? ", "
                                                  : " or ",
                 front_ends[i]->suffix[0] == '.' ? "*" : "", front_ends[i]->suffix);
    }
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s: the name does not tell what kind of input this is; expected %s", path, known);
}

weft_status weft_case_create(const char *path, const weft_case_options *options, weft_case **out,
                             weft_error *err)
{
    const weft_front_end *front_end = find_front_end(path);
    if (!front_end)
        return refuse_name(path, err);
    weft_case *lowered = calloc(1, sizeof *lowered);
    if (!lowered)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the case", path);
    weft_case_options settled = *options;
    lowered->real = settled.real = options->uses_default_real ? front_end->default_real : options->real;
    const weft_status status = front_end->lower(path, &settled, lowered, err);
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
    free(lowered);
}
