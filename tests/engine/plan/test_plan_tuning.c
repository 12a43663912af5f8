/* weft_plan_tuning reports what the heaviest loop really got. */
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

/* A light loop comes before the heavy one. */
static const char two_loops[] =
    "{'weft': 1, 'buffers': {'a': {'type': 'f32', 'shape': [8]}, 'u': {'type': 'f32', 'shape': [128, 96, "
    "128]}},"
    " 'nodes': [{'repeat': 500, 'nodes': [{'stage': 'map', 'set': {'a': 'a + 1'}}]},"
    "           {'repeat': 24, 'nodes': [{'stage': 'map', 'box': [[1, 127], [1, 95], [0, 128]],"
    "             'set': {'u': 'u[i-1,j,k] + u[i+1,j,k] + u[i,j-1,k] + u[i,j+1,k]'}}]}],"
    " 'outputs': ['a', 'u']}";

static weft_tuning tuning_got(weft_plan_options options)
{
    trial made = trial_planned(two_loops, options);
    const weft_tuning got = weft_plan_tuning(made.plan);
    trial_release(&made);
    return got;
}

static void reports_the_heavy_loops_defaults(void **state)
{
    (void)state;
    const weft_tuning got = tuning_got((weft_plan_options){0});
    const weft_tuning again = tuning_got((weft_plan_options){.tuning = got});
    assert_in_range(got.depth, 2, 24);
    assert_int_equal(got.pieces, made_up_cpu.compute_units);
    assert_in_range(got.strip[1], 1, got.tile[1]);
    assert_memory_equal(&got, &again, sizeof got);
}

static void reports_what_was_granted_not_what_was_asked(void **state)
{
    (void)state;
    const weft_tuning got = tuning_got((weft_plan_options){
        .tuning = {.depth = 4, .tile = {16, 5000}, .strip = {2, 8}, .strip_depth = 9, .pieces = 3}});
    const weft_tuning expected = {
        .depth = 4, .tile = {16, 94}, .strip = {2, 8}, .strip_depth = 4, .pieces = 3};
    assert_memory_equal(&got, &expected, sizeof got);
}

static void leaves_out_what_has_no_bearing(void **state)
{
    (void)state;
    const weft_tuning untiled =
        tuning_got((weft_plan_options){.tuning = {.depth = 1, .strip = {2, 8}, .pieces = 2}});
    const weft_tuning gpu =
        tuning_got((weft_plan_options){.shape = WEFT_SHAPE_GPU, .tuning = {.depth = 4, .group_size = 32}});
    assert_memory_equal(&untiled, (&(weft_tuning){.depth = 1, .pieces = 2}), sizeof untiled);
    assert_memory_equal(&gpu, &(weft_tuning){.group_size = 32}, sizeof gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(reports_the_heavy_loops_defaults),
                                       scratch_test(reports_what_was_granted_not_what_was_asked),
                                       scratch_test(leaves_out_what_has_no_bearing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
