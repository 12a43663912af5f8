/* Every operation, in every type and shape, against C. A row of 37 cells has whole vectors and a tail. */
#include <Random123/threefry.h>
#include <math.h>
#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { CELLS = 37 };

static double modulo(double a, double b)
{
    return a - b * floor(a / b);
}

static double unit_random(int i, uint32_t seed, uint32_t stream, int word)
{
    const threefry4x32_ctr_t bits =
        threefry4x32_R(12, (threefry4x32_ctr_t){{(uint32_t)i}}, (threefry4x32_key_t){{seed, 0, stream}});
    return (bits.v[word] * 0x1p20 + (bits.v[word + 1] >> 12) + 0.5) * 0x1p-52;
}

/* x is (i - 18) / 4, w is the i32 i - 18, big is the i64 2^40 + i, and table is 10, 20, 30. */
#define FORMULAS(X)                                                                                        \
    X("1/2 + 2 * -x - 1.5D0", 0.5 - 2 * x - 1.5)                                                           \
    X("x % 1.5 + x % -2", modulo(x, 1.5) + modulo(x, -2))                                                  \
    X("w % 5 + 10 * (w % -3) + 100 * (7 % w)",                                                             \
      modulo(w, 5) + 10 * modulo(w, -3) + (w ? 100 * modulo(7, w) : 0))                                    \
    X("floor(w / 4) + floor(x) + floor(i / 3)", floor(w / 4.0) + floor(x) + floor(i / 3.0))                \
    X("(x < 1) + 2 * (w <= 0) + 4 * (i > 3) + 8 * (x >= w)",                                               \
      (x < 1) + 2 * (w <= 0) + 4 * (i > 3) + 8 * (x >= w))                                                 \
    X("(x == 0 || i == 3) + 2 * (w != 1 && x) + 4 * !w",                                                   \
      (x == 0 || i == 3) + 2 * (w != 1 && x != 0) + 4 * !w)                                                \
    X("where(w % 2, x, big % 7) + where(x, 1, 5)",                                                         \
      (w % 2 ? x : (double)((i + (1LL << 40)) % 7)) + (x != 0 ? 1 : 5))                                    \
    X("min(x, 1) + max(w, -2) + abs(x) + abs(w)", fmin(x, 1) + fmax(w, -2) + fabs(x) + abs(w))             \
    X("min(sqrt(x), 1)", x < 0 ? NAN : fmin(sqrt(x), 1))                                                   \
    X("exp(x) + log(i + 1) + pow(i + 1, gain) + pow(x, 3)",                                                \
      exp(x) + log(i + 1) + pow(i + 1, 0.75) + x * x * x)                                                  \
    X("sin(x) + cos(pi * x) + tan(x / 4) + tanh(x)", sin(x) + cos(M_PI * x) + tan(x / 4) + tanh(x))        \
    X("atan2(x, w + 1) + erf(x)", atan2(x, w + 1) + erf(x))                                                \
    X("(big * 4096 + 1) % 1000 + pow(i + 100000, 3) % 11",                                                 \
      (double)(((i + (1LL << 40)) * 4096 + 1) % 1000 + (i + 100000LL) * (i + 100000) * (i + 100000) % 11)) \
    X("x[(i + 30) % 37] + x[36 - i] + x[floor(sqrt(i))]",                                                  \
      ((i + 30) % 37 + 36 - i + floor(sqrt(i)) - 54) / 4)                                                  \
    X("x[min(pow(1000.0 * i, 7), 36)]", i ? 4.5 : -4.5)                                                    \
    X("gather(table, w % 3) + gather(table, floor(abs(x) / 2))",                                           \
      20 + 10 * modulo(w, 3) + 10 * floor(fabs(x) / 2))                                                    \
    X("pow(2, 62) * 2 / 1e18 + abs(-pow(2, 62) * 2) / 1e18 + (pow(2, 62) - 1 + pow(2, 62)) % 10",          \
      0x1p64 / 1e18 + 7)                                                                                   \
    X("uniform(5)", unit_random(i, 5, 0, 0))                                                               \
    X("normal(seed + 1)", sqrt(-2 * log(unit_random(i, 9, 1, 0))) * cos(2 * M_PI * unit_random(i, 9, 1, 2)))

#define TEXT(text, value) text,
#define VALUE(text, value) value,

static const char *const formulas[] = {FORMULAS(TEXT)};

static double expected_value(size_t formula, int i)
{
    const int w = i - 18;
    const double x = w / 4.0, values[] = {FORMULAS(VALUE)};
    return values[formula];
}

static const struct variant {
    const char *name, *type;
    weft_shape shape;
    double tolerance;
} variants[] = {
    {"f32 vectors", "f32", WEFT_SHAPE_CPU, 5e-6},
    {"f64 vectors", "f64", WEFT_SHAPE_CPU, 1e-13},
    {"f32 scalars", "f32", WEFT_SHAPE_GPU, 5e-6},
    {"f64 scalars", "f64", WEFT_SHAPE_GPU, 1e-13},
};

static void computes_as_c_does(void **state)
{
    const struct variant *row = *state;
    weft_text buffers = {.arena = test_arena()}, nodes = buffers, outputs = buffers;
    for (size_t n = 0; n < WEFT_COUNT(formulas); n++) {
        weft_text_add(&buffers, ", 'y%zu': {'type': '%s', 'shape': [%d]}", n, row->type, CELLS);
        weft_text_add(&nodes, ", {'stage': 'map', 'set': {'y%zu': '%s'}}", n, formulas[n]);
        weft_text_add(&outputs, "%s'y%zu'", n ? ", " : "", n);
    }
    trial self = trial_of(
        formatted(
            "{'weft': 1, 'params': {'gain': 0.75, 'seed': 8}, 'buffers': {'x': {'type': '%s', 'shape': [37]},"
            "'w': {'type': 'i32', 'shape': [37]}, 'big': {'type': 'i64', 'shape': [37]},"
            "'table': {'type': '%s', 'shape': [3]}%s}, 'nodes': ["
            "{'stage': 'map', 'set': {'table': '10 + 10 * i'}},"
            "{'stage': 'map', 'set': {'x': '(i - 18) / 4', 'w': 'i - 18', 'big': 'pow(2, 40) + i'}}%s],"
            "'outputs': [%s]}",
            row->type, row->type, buffers.data, nodes.data, outputs.data),
        (weft_plan_options){.shape = row->shape});
    for (size_t n = 0; n < WEFT_COUNT(formulas); n++) {
        double *got = trial_result(formatted("y%zu", n), CELLS);
        print_message("%s\n", formulas[n]);
        for (int i = 0; i < CELLS; i++)
            assert_close(got[i], expected_value(n, i), row->tolerance);
        free(got);
    }
    trial_release(&self);
}

static void rounds_to_the_target_also_in_registers(void **state)
{
    (void)state;
    trial self = trial_of("{'weft': 1, 'buffers': {'wide': {'type': 'f64', 'shape': [37]}, 'narrow': "
                          "{'type': 'f32', 'shape': [37]},"
                          "'whole': {'type': 'i32', 'shape': [37]}, 'byte': {'type': 'u8', 'shape': [37]},"
                          "'lost': {'type': 'f64', 'shape': [37]}, 'kept': {'type': 'f64', 'shape': [37]},"
                          "'total': {'type': 'i64', 'shape': []}}, 'nodes': ["
                          "{'stage': 'map', 'set': {'wide': '(i - 18) / 7'}},"
                          "{'stage': 'map', 'set': {'narrow': 'wide', 'whole': 'wide', 'byte': '10 * i'}},"
                          "{'stage': 'map', 'set': {'lost': 'wide - narrow', 'kept': 'whole + 100 * byte'}},"
                          "{'stage': 'reduce', 'op': 'sum', 'of': 'byte + pow(2, 44)', 'into': 'total'}],"
                          "'outputs': ['lost', 'kept', 'total']}",
                          (weft_plan_options){0});
    double *lost = trial_result("lost", CELLS), *kept = trial_result("kept", CELLS),
           *total = trial_result("total", 1), sum = 0;
    assert_true(trial_buffer(&self, "narrow")->in_registers && trial_buffer(&self, "byte")->in_registers);
    for (int i = 0; i < CELLS; i++) {
        const double wide = (i - 18) / 7.0;
        assert_close(lost[i], wide - (float)wide, 0);
        assert_close(kept[i], rint(wide) + 100 * (10 * i % 256), 0);
        sum += 10 * i % 256 + 0x1p44;
    }
    assert_close(*total, sum, 0);
    free(lost);
    free(kept);
    free(total);
    trial_release(&self);
}

static void sine_and_cosine_are_within_two_units(void **state)
{
    enum { ANGLES = 200000 };
    trial self =
        trial_of("{'weft': 1, 'buffers': {'x': {'type': 'f32', 'shape': [200000]}, 's': {'type': 'f32', "
                 "'shape': [200000]},"
                 "'c': {'type': 'f32', 'shape': [200000]}}, 'nodes': ["
                 "{'stage': 'map', 'set': {'x': 'where(i % 2, (i - 100001) * pi / 4 + 1e-30, exp(30 * "
                 "uniform(1) - 10))'}},"
                 "{'stage': 'map', 'set': {'s': 'sin(x)', 'c': 'cos(x)'}}], 'outputs': ['x', 's', 'c']}",
                 (weft_plan_options){.shape = WEFT_SHAPE_CPU});
    double *x = trial_result("x", ANGLES), *s = trial_result("s", ANGLES), *c = trial_result("c", ANGLES);
    (void)state;
    for (int n = 0; n < ANGLES; n++) {
        assert_close(s[n], sin(x[n]), ldexp(2, ilogb(sin(x[n])) - 23));
        assert_close(c[n], cos(x[n]), ldexp(2, ilogb(cos(x[n])) - 23));
    }
    free(x);
    free(s);
    free(c);
    trial_release(&self);
}

static void long_f32_sums_keep_their_digits(void **state)
{
    trial self = trial_of(
        "{'weft': 1, 'buffers': {'tall': {'type': 'f32', 'shape': []}, 'wide': {'type': 'f32', 'shape': "
        "[]}}, 'nodes': ["
        "{'stage': 'reduce', 'op': 'sum', 'of': '0.1', 'box': [[0, 100000], [0, 3]], 'into': 'tall'},"
        "{'stage': 'reduce', 'op': 'sum', 'of': '0.1', 'box': [[0, 3], [0, 100000]], 'into': 'wide'}],"
        "'outputs': ['tall', 'wide']}",
        (weft_plan_options){.shape = WEFT_SHAPE_CPU});
    double *tall = trial_result("tall", 1), *wide = trial_result("wide", 1);
    (void)state;
    assert_close(*tall, 30000, 3e-6);
    assert_close(*wide, 30000, 3e-6);
    free(tall);
    free(wide);
    trial_release(&self);
}

static void a_function_is_not_taken_for_a_buffer_of_its_name(void **state)
{
    trial self =
        trial_of("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [8]},"
                 "'abs': {'type': 'f32', 'shape': [4]}, 's': {'type': 'f32', 'shape': []}}, 'nodes': ["
                 "{'stage': 'reduce', 'op': 'sum', 'of': 'abs(u - 1)', 'into': 's'}], 'outputs': ['s']}",
                 (weft_plan_options){0});
    double *sum = trial_result("s", 1);
    (void)state;
    assert_close(*sum, 8, 0);
    free(sum);
    trial_release(&self);
}

static void another_value_of_a_param_gives_the_same_source(void **state)
{
    static const char graph[] =
        "{'weft': 1, 'params': {'gain': 0.5, 'seed': 1, 'steps': 40, 'rate': '1 / (gain + 2)'},"
        "'buffers': {'u': {'type': 'f32', 'shape': [300, 300]}}, 'nodes': ["
        "{'stage': 'map', 'set': {'u': 'uniform(seed)'}}, {'repeat': 'steps', 'nodes': ["
        "{'stage': 'map', 'set': {'u': 'gain * u[(i + 1) % 300, j] + pow(u, gain) * rate'}}]}], 'outputs': "
        "['u']}";
    trial usual = trial_planned(graph, (weft_plan_options){0}), other;
    (void)state;
    assert_ok(trial_load(&other, graph, (const char *[]){"gain=2", "seed=77", "steps=1000", NULL}),
              &other.err);
    assert_ok(trial_plan(&other, &made_up_cpu, (weft_plan_options){.tuning = {.depth = 5, .strip = {3, 3}}}),
              &other.err);
    assert_string_equal(usual.plan->source, other.plan->source);
    trial_release(&usual);
    trial_release(&other);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(variants) + 5] = {
        scratch_test(long_f32_sums_keep_their_digits), scratch_test(sine_and_cosine_are_within_two_units),
        scratch_test(rounds_to_the_target_also_in_registers),
        scratch_test(a_function_is_not_taken_for_a_buffer_of_its_name),
        scratch_test(another_value_of_a_param_gives_the_same_source)};
    for (size_t n = 0; n < WEFT_COUNT(variants); n++)
        tests[n + 5] = scratch_row(computes_as_c_does, &variants[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
