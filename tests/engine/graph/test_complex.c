/* Complex buffers and expressions, against C's own complex arithmetic. */
#include <complex.h>
#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { CELLS = 11 };

static const char *graph_with(const char *nodes, const char *outputs)
{
    return formatted(
        "{'weft': 1, 'buffers': {'a': {'type': 'c128', 'shape': [11]}, 'b': {'type': 'c128', 'shape': [11]},"
        "'z': {'type': 'c128', 'shape': [11]}, 'w': {'type': 'c128', 'shape': [11]}, 'x': {'type': 'f64', "
        "'shape': [11]}, 's': {'type': 'c128', 'shape': []}},"
        "'nodes': [{'stage': 'map', 'set': {'a': 'complex(i / 4 - 1, 2 - i / 3)', 'b': 'complex(1 + i, i %% "
        "3 - 1)'}}, %s], 'outputs': [%s]}",
        nodes, outputs);
}

static double complex a_at(int i)
{
    return i / 4.0 - 1 + I * (2 - i / 3.0);
}

static double complex b_at(int i)
{
    return 1 + i + I * (i % 3 - 1);
}

static void check_parts(const char *name, const double complex *expected, size_t count)
{
    double *real = trial_result(formatted("%s.re", name), count),
           *imaginary = trial_result(formatted("%s.im", name), count);
    for (size_t i = 0; i < count; i++) {
        assert_close(real[i], creal(expected[i]), 1e-14);
        assert_close(imaginary[i], cimag(expected[i]), 1e-14);
    }
    free(real);
    free(imaginary);
}

static void arithmetic_matches_c(void **state)
{
    double complex z[CELLS], w[CELLS], sum = 0;
    (void)state;
    trial self = trial_of(
        graph_with("{'stage': 'map', 'let': {'q': '(a * 1e200) / (b * 1e200)'}, 'set': {'z': 'exp(-q) * "
                   "conj(a) - 2 / b + 3',"
                   "'w': 'where(a == b || real(a) > imag(b), abs(a * 1e200) / 1e200 + abs(0 * a), complex(0, "
                   "1) * gather(b, 10 - i))'}},"
                   "{'stage': 'map', 'set': {'w': 'w[(i + 1) % 11] * complex(a.im, a.re)'}},"
                   "{'stage': 'reduce', 'op': 'sum', 'of': 'a * b', 'into': 's', 'when': 'abs(a[0]) > 1'}",
                   "'z.re', 'z.im', 'w.re', 'w.im', 's.re', 's.im'"),
        (weft_plan_options){0});
    for (int i = 0; i < CELLS; i++) {
        const int next = (i + 1) % CELLS;
        z[i] = cexp(-a_at(i) / b_at(i)) * conj(a_at(i)) - 2 / b_at(i) + 3;
        w[i] = (creal(a_at(next)) > cimag(b_at(next)) ? cabs(a_at(next)) : I * b_at(10 - next)) * I *
               conj(a_at(i));
        sum += a_at(i) * b_at(i);
    }
    check_parts("z", z, CELLS);
    check_parts("w", w, CELLS);
    check_parts("s", &sum, 1);
    trial_release(&self);
}

static void a_kernel_sees_pairs(void **state)
{
    double complex expected[CELLS];
    (void)state;
    scratch_write("k.cl", "kernel void swap(global const double2 *a, global double2 *b) { "
                          "b[get_global_id(0)] += a[get_global_id(0)].yx; }");
    trial self = trial_of(graph_with("{'stage': 'kernel', 'source': 'k.cl', 'entry': 'swap', 'global': [11], "
                                     "'args': [{'read': 'a'}, {'update': 'b'}]}",
                                     "'b.re', 'b.im'"),
                          (weft_plan_options){0});
    for (int i = 0; i < CELLS; i++)
        expected[i] = b_at(i) + I * conj(a_at(i));
    check_parts("b", expected, CELLS);
    trial_release(&self);
}

static const struct refusal {
    const char *name, *node, *message;
} refusals[] = {
    {"into a real", "{'stage': 'map', 'set': {'x': 'a + 1'}}", "set.x, column 1: the value must be real"},
    {"compared", "{'stage': 'map', 'set': {'x': 'a < 1'}}", "column 3: < takes no complex value"},
    {"square root", "{'stage': 'map', 'set': {'z': '1 + sqrt(a)'}}", "column 5: sqrt takes no complex value"},
    {"as an index", "{'stage': 'map', 'set': {'x': 'gather(x, a)'}}", "an index must be real"},
    {"as a seed", "{'stage': 'map', 'set': {'x': 'uniform(a)'}}", "uniform takes no complex value"},
    {"as a condition", "{'stage': 'map', 'set': {'x': 1}, 'when': 's'}", "must be real"},
    {"a part twice", "{'stage': 'map', 'set': {'z': 1, 'z.im': 2}}", "already writes the same cells"},
    {"maximum", "{'stage': 'reduce', 'op': 'max', 'of': 'a', 'into': 's'}", "complex values have no order"},
    {"sum of itself", "{'stage': 'reduce', 'op': 'sum', 'of': 'a * s', 'into': 's'}",
     "cannot read the buffer that it goes into"},
    {"sum into a real", "{'stage': 'reduce', 'op': 'sum', 'of': 'a', 'into': 'x[0]'}", "must be real"},
};

static void refuses(void **state)
{
    const struct refusal *row = *state;
    trial self;
    assert_int_equal(trial_load(&self, graph_with(row->node, "'a.re'"), NULL), WEFT_BAD_INPUT);
    assert_contains(self.err.message, row->message);
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(refusals) + 2] = {scratch_test(arithmetic_matches_c),
                                                         scratch_test(a_kernel_sees_pairs)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[n + 2] = scratch_row(refuses, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
