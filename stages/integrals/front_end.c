/* From a *.integrals.json file to a graph. */
#include <stdlib.h>
#include <string.h>

#include "stages/integrals/integrals.h"
#include "stages/integrals/lower/lower.h"
#include "stages/integrals/write/csr.h"

/* All that a lowering owns. Nothing of it outlives the lowering but the document. */
typedef struct {
    weft_arena arena;
    weft_builder builder;
    json_t *input;
} lowering;

static weft_status read_setting(const char *path, const char *setting, integrals_method *method,
                                weft_error *err)
{
    if (strcmp(setting, "series=auto") == 0)
        method->series_choice = INTEGRALS_IF_CHEAPER;
    else if (strcmp(setting, "series=always") == 0)
        method->series_choice = INTEGRALS_ALWAYS;
    else if (strcmp(setting, "series=never") == 0)
        method->series_choice = INTEGRALS_NEVER;
    else if (strcmp(setting, "stepwise=any") == 0)
        method->stepping = INTEGRALS_ANY_STEP;
    else if (strcmp(setting, "stepwise=range") == 0)
        method->stepping = INTEGRALS_STEP_IN_RANGE;
    else
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: cannot set \"%s\"; there are series=auto|always|never and stepwise=any|range",
                         path, setting);
    return WEFT_OK;
}

static weft_status build_graph(lowering *self, const char *path, const weft_case_options *options,
                               weft_case *lowered, weft_error *err)
{
    const integrals_reader reader = {&self->arena, lowered, options, err};
    integrals_model model = {0};
    integrals_method method = {.arena = &self->arena, .model = &model, .real = options->real};
    for (const char *const *setting = options->settings; setting && *setting; setting++)
        WEFT_TRY(read_setting(path, *setting, &method, err));
    WEFT_TRY(weft_json_load(path, 0, &self->input, err));
    WEFT_TRY(weft_integrals_read_model(&reader, self->input, &model));
    WEFT_TRY(weft_integrals_choose_method(&method, err));

    /* The tails of the tables give products that are subnormal, and so slow. */
    weft_builder_set_text(&self->builder, self->builder.root, "denormals", "flush");
    weft_integrals_lower_labels(&self->builder, &method);
    if (method.lists.pairs.count) {
        weft_integrals_lower_rules(&self->builder, &method);
        weft_integrals_lower_lists(&self->builder, &method);
    }
    weft_integrals_lower_nodes(&self->builder, &method);
    lowered->work = (double)method.lists.pairs.count * method.steps;
    lowered->work_unit = "pair-steps";
    lowered->write_files = model.wants[INTEGRALS_CSR] ? weft_integrals_write_csr : NULL;
    return WEFT_OK;
}

static weft_status build_within_memory(lowering *self, const char *path, const weft_case_options *options,
                                       weft_case *lowered, weft_error *err)
{
    WEFT_TRY(self->builder.status);
    if (setjmp(self->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    return build_graph(self, path, options, lowered, err);
}

static weft_status lower(const char *path, const weft_case_options *options, weft_case *lowered,
                         weft_error *err)
{
    lowering self = {.builder = weft_builder_begin(path, &lowered->document, err)};
    const weft_status status = build_within_memory(&self, path, options, lowered, err);
    const weft_status built = weft_builder_finish(&self.builder);
    json_decref(self.input);
    weft_arena_release(&self.arena);
    return status != WEFT_OK ? status : built;
}

const weft_front_end weft_front_end_integrals = {
    .suffix = ".integrals.json", .lower = lower, .default_real = WEFT_F64};
