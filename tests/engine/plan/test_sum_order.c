/* A sum has the same bits whichever nodes share its loop, as a resumed run needs. */
#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

static double sum_with(weft_plan_options options)
{
    trial self = trial_of("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [200, 203]}, 's': {'type': "
                          "'f64', 'shape': []}},"
                          "'nodes': [{'stage': 'map', 'set': {'u': '1 + i + 7 * j'}},"
                          "{'stage': 'reduce', 'op': 'sum', 'of': '(j % 2 - 0.5) * 1e6 + 1 / u', 'box': [[1, "
                          "199], [1, 201]], 'into': 's'}], 'outputs': ['u', 's']}",
                          options);
    double *result = trial_result("s", 1);
    const double sum = *result;
    free(result);
    trial_release(&self);
    return sum;
}

/* The large terms cancel in each row, but leave their rounding. */
static void a_sum_is_the_same_alone_and_fused(void **state)
{
    (void)state;
    double expected = 0;
    for (int i = 1; i < 199; i++)
        for (int j = 1; j < 201; j++)
            expected += 1.0 / (1 + i + 7 * j);
    for (weft_shape shape = WEFT_SHAPE_CPU; shape <= WEFT_SHAPE_GPU; shape++) {
        const double fused = sum_with((weft_plan_options){.shape = shape});
        assert_near(fused, expected, 1e-4);
        assert_near(sum_with((weft_plan_options){.no_fuse = true, .shape = shape}), fused, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(a_sum_is_the_same_alone_and_fused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
