/* core.scan against a running sum. */
#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { BYTES = 3 * 2 * 2050, REALS = 5000 };

/* Lines of both are cut into pieces, and the sums of the bytes pass 2^8. */
static const char graph[] =
    "{'weft': 1, 'buffers': {"
    "  'bytes': {'type': 'u8', 'shape': [3, 2, 2050]}, 'starts': {'type': 'i64', 'shape': [3, 2, 2050]},"
    "  'total': {'type': 'i64', 'shape': []}, 'reals': {'type': 'f32', 'shape': [5000]},"
    "  'running': {'type': 'f32', 'shape': [5000]}},"
    " 'nodes': [{'stage': 'map', 'set': {'bytes': '(i * 7919 + j * 104729 + k * k) % 251'}},"
    "  {'stage': 'map', 'let': {'value': 'uniform(5)'}, 'set': {'reals': 'value', 'running': 'value'}},"
    "  {'stage': 'core.scan', 'of': 'bytes', 'into': 'starts', 'total': 'total'},"
    "  {'stage': 'core.scan', 'of': 'running', 'into': 'running', 'inclusive': true}],"
    " 'outputs': ['bytes', 'starts', 'total', 'reals', 'running']}";

static void sums_run_in_c_order_with_the_same_bits_in_both_shapes(void **state)
{
    (void)state;
    double *running[2];
    for (int pass = 0; pass < 2; pass++) {
        trial self = trial_of(graph, (weft_plan_options){.shape = pass ? WEFT_SHAPE_GPU : WEFT_SHAPE_CPU});
        double *bytes = trial_result("bytes", BYTES), *starts = trial_result("starts", BYTES);
        double *total = trial_result("total", 1), *reals = trial_result("reals", REALS), sum = 0;
        running[pass] = trial_result("running", REALS);
        for (int n = 0; n < BYTES; n++) {
            assert_close(starts[n], sum, 0);
            sum += bytes[n];
        }
        assert_close(*total, sum, 0);
        sum = 0;
        for (int n = 0; n < REALS; n++)
            assert_close(running[pass][n], sum += reals[n], 2e-6);
        free(bytes), free(starts), free(total), free(reals);
        trial_release(&self);
    }
    assert_memory_equal(running[0], running[1], REALS * sizeof(double));
    free(running[0]), free(running[1]);
}

static void bad_nodes_are_refused(void **state)
{
    static const char *const rows[][2] = {
        {"'of': 'u'", "needs the key \"into\""},
        {"'of': 'u', 'into': 'longer'", "into: \"longer\" must have the shape of \"u\""},
        {"'of': 'u', 'into': 'whole'", "into: \"whole\" holds integers"},
        {"'of': 'one', 'into': 'one'", "of: \"one\" is a scalar"},
        {"'of': 'z', 'into': 'u'", "of: \"z\" is complex"},
        {"'of': 'u', 'into': 'u', 'total': 'whole'", "total: \"whole\" must be a scalar"},
        {"'of': 'u', 'into': 'u', 'inclusive': 1", "inclusive: expected true or false"},
    };
    (void)state;
    for (size_t n = 0; n < WEFT_COUNT(rows); n++) {
        trial self;
        const char *text =
            formatted("{'weft': 1, 'nodes': [{'stage': 'core.scan', %s}], 'outputs': ['u'], 'buffers': {"
                      " 'u': {'type': 'f64', 'shape': [8]}, 'longer': {'type': 'f64', 'shape': [9]},"
                      " 'whole': {'type': 'i32', 'shape': [8]}, 'z': {'type': 'c64', 'shape': [8]},"
                      " 'one': {'type': 'f64', 'shape': []}}}",
                      rows[n][0]);
        assert_int_equal(trial_load(&self, text, NULL), WEFT_BAD_INPUT);
        assert_contains(self.err.message, rows[n][1]);
        trial_release(&self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(sums_run_in_c_order_with_the_same_bits_in_both_shapes),
                                       scratch_test(bad_nodes_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
