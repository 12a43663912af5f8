#include "engine/random_trial.h"

#include <math.h>
#include <stdlib.h>

#include "support/testing.h"

/* Each value is a mean of a few others, rounded to f32 a few hundred times at most. */
static const double tolerance = 2e-5;

weft_tuning awkward_tuning(uint64_t *state, const random_graph *graph)
{
    const int scale = graph->rank == 1 ? 300 : 1;
    weft_tuning tuning = {.depth = 2 + random_below(state, 7),
                          .strip_depth = 1 + random_below(state, 4),
                          .pieces = 1 + random_below(state, 6)};
    for (int axis = 0; axis < 2; axis++) {
        tuning.tile[axis] = (1 + random_below(state, 12)) * scale;
        tuning.strip[axis] = (1 + random_below(state, 5)) * scale;
    }
    return tuning;
}

/* The context comes last in a message, since cmocka cuts a long one short. */
static void compare(numbers *all, const char *name, const double *expected, int count, const char *context)
{
    double *got = trial_result(name, (size_t)count);
    for (int n = 0; n < count; n++) {
        if (!(fabs(got[n] - expected[n]) <= tolerance * fmax(1, fabs(expected[n]))))
            fail_msg("%s[%d] is %.9g, not %.9g: %s", name, n, got[n], expected[n], context);
        WEFT_PUSH(test_arena(), *all, got[n]);
    }
    free(got);
}

numbers run_and_compare(trial *self, const random_graph *graph, const random_answer *answer,
                        weft_plan_options options, const char *context)
{
    numbers all = {0};
    /* With a tiny cache, these grids get the code that large ones do. */
    weft_device device = *weft_context_device(trial_context());
    device.core_cache_bytes = options.tuning.depth ? 1024 : device.core_cache_bytes;
    if (trial_plan(self, &device, options) != WEFT_OK || trial_run(self) != WEFT_OK)
        fail_msg("%s: %s", self->err.message, context);
    if (self->ranks > 1 && weft_team_rank(trial_team) > 0)
        return all;
    for (int field = 0; field < FIELDS; field++)
        if (graph->is_output[field])
            compare(&all, formatted("f%d", field), answer->fields[field], graph->cells, context);
    compare(&all, "scalar", &answer->scalar, 1, context);
    compare(&all, "series", answer->series, MOST_PASSES, context);
    compare(&all, "counter", &(double){answer->counter}, 1, context);
    if (answer->frame_count)
        compare(&all, "frames/f1", answer->frames, answer->frame_count * graph->cells, context);
    return all;
}

void assert_same_numbers(numbers got, numbers expected, const char *context)
{
    WEFT_EACH (at, got)
        if (got.items[at] != expected.items[at])
            fail_msg("value %d is %a, not %a: %s", at, got.items[at], expected.items[at], context);
}
