/* Lists of stages. A descriptor from outside is checked here, so that the loader can trust it. */
#include <stdlib.h>
#include <strings.h>

#include "graph/loader.h"
#include "weft/library.h"

static const char *missing_part(const weft_stage *stage)
{
    const weft_library *library = stage->library;
    if (!stage->ports)
        return "ports";
    if (library)
        return library->create && library->enqueue && library->destroy ? NULL : "library's three functions";
    if (stage->expand)
        return NULL;
    return !stage->text ? "text" : !stage->entry ? "entry" : !stage->source ? "source" : NULL;
}

static weft_status check_stage(const weft_stage *stage, const weft_stage *const *earlier, weft_error *err)
{
    if (!stage->name)
        return weft_fail(err, WEFT_BAD_INPUT, "a stage has no name");
    bool is_taken = weft_is_node_form(stage->name);
    for (; *earlier; earlier++)
        is_taken |= strcasecmp((*earlier)->name, stage->name) == 0;
    if (is_taken)
        return weft_fail(err, WEFT_BAD_INPUT, "stage \"%s\": the name is taken", stage->name);
    for (int n = 0; stage->library && stage->ports && stage->ports[n].name; n++)
        if (n == WEFT_MAX_LIBRARY_PORTS)
            return weft_fail(err, WEFT_BAD_INPUT, "stage \"%s\": a library's stage has at most %d ports",
                             stage->name, n);
    const char *missing = missing_part(stage);
    if (missing)
        return weft_fail(err, WEFT_BAD_INPUT, "stage \"%s\": the descriptor lacks its %s", stage->name,
                         missing);
    return WEFT_OK;
}

static size_t count_stages(const weft_stage *const *stages)
{
    size_t count = 0;
    while (stages && stages[count])
        count++;
    return count;
}

weft_status weft_stages_join(const weft_stage *const *first, const weft_stage *const *second,
                             const weft_stage ***out, weft_error *err)
{
    const size_t first_count = count_stages(first), count = first_count + count_stages(second);
    const weft_stage **joined = calloc(count + 1, sizeof *joined);
    if (!joined)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a list of stages");
    for (size_t n = 0; n < count; n++) {
        const weft_stage *stage = n < first_count ? first[n] : second[n - first_count];
        const weft_status status = check_stage(stage, joined, err);
        if (status != WEFT_OK) {
            free(joined);
            return status;
        }
        joined[n] = stage;
    }
    *out = joined;
    return WEFT_OK;
}
