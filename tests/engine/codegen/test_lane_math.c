/* A function gives C's value in every lane, whatever the other lanes hold. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { CELLS = 2048 };

static int exponent_of(double x)
{
    int exponent = 0;
    frexp(x, &exponent);
    return exponent;
}

/* As OpenCL and as C. */
#define CALLS(X)                               \
    X("sin(x)", sin(x))                        \
    X("cos(x)", cos(x))                        \
    X("tan(x)", tan(x))                        \
    X("sincos(x, &spare)", sin(x))             \
    X("(sincos(x, &spare), spare)", cos(x))    \
    X("exp(x)", exp(x))                        \
    X("log(x)", log(x))                        \
    X("tanh(x)", tanh(x))                      \
    X("erf(x)", erf(x))                        \
    X("atan2(x, y)", atan2(x, y))              \
    X("fmod(x, y)", fmod(x, y))                \
    X("remainder(x, y)", remainder(x, y))      \
    X("remquo(x, y, &whole)", remainder(x, y)) \
    X("pow(x, y)", pow(x, y))                  \
    X("powr(x, y)", pow(x, y))                 \
    X("pown(x, (whole = 3))", pow(x, 3))       \
    X("rootn(x, (whole = 3))", cbrt(x))        \
    X("(frexp(x, &whole), ldexp((lanes)(1), whole))", ldexp(1, exponent_of(x)))

#define TEXT(text, value) text,
#define VALUE(text, value) value,

static const char *const calls[] = {CALLS(TEXT)};

static double expected_value(size_t call, double x, double y)
{
    const double values[] = {CALLS(VALUE)};
    return values[call];
}

static const struct variant {
    const char *name, *type, *beside, *tiny;
    double tolerance; /* OpenCL allows pow 16 units in the last place */
} variants[] = {
    {"f32", "f32", "f32", "1e-40", 16 * 0x1p-23},
    {"f64", "f64", "f64", "1e-310", 16 * 0x1p-52},
    {"f64 in the lanes of f32", "f64", "f32", "1e-310", 16 * 0x1p-52},
};

/* One x in eight is huge, and as many are 0 and tiny. */
static trial run_calls(const struct variant *row)
{
    weft_text body = {.arena = test_arena()}, buffers = body, ports = body, outputs = body;
    for (size_t n = 0; n < WEFT_COUNT(calls); n++) {
        weft_text_add(&body, "STORE(z%zu, %s);\n", n, calls[n]);
        weft_text_add(&buffers, ", 'z%zu': {'type': '%s', 'shape': ['n']}", n, row->type);
        weft_text_add(&ports, ", 'z%zu': {'write': 'z%zu'}", n, n);
        weft_text_add(&outputs, ", 'z%zu'", n);
    }
    scratch_write("calls.cl", formatted("WEFT_BODY(calls) {\nlanes x = LOAD(x), y = LOAD(y), spare;\n"
                                        "__typeof__(ilogb(x)) whole;\n%s}\n",
                                        body.data));
    return trial_of(
        formatted(
            "{'weft': 1, 'params': {'n': %d}, 'buffers': {'x': {'type': '%s', 'shape': ['n']},"
            "'y': {'type': '%s', 'shape': ['n']}, 'beside': {'type': '%s', 'shape': ['n']}%s}, 'nodes': ["
            "{'stage': 'map', 'set': {'y': '0.5 + 2 * uniform(1)', 'x': 'where(uniform(2) < 5 / 8,"
            " exp(12 * uniform(3) - 9), where(i %% 3, where(i %% 3 - 1, 0, %s), 1e9 * uniform(3)))'}},"
            "{'stage': 'body', 'source': 'calls.cl', 'entry': 'calls',"
            " 'ports': {'x': {'read': 'x'}, 'y': {'read': 'y'}%s}},"
            "{'stage': 'map', 'set': {'beside': 'i'}}], 'outputs': ['x', 'y', 'beside'%s]}",
            CELLS, row->type, row->type, row->beside, buffers.data, row->tiny, ports.data, outputs.data),
        (weft_plan_options){.shape = WEFT_SHAPE_CPU});
}

static void every_lane_is_right(void **state)
{
    const struct variant *row = *state;
    trial self = run_calls(row);
    double *x = trial_result("x", CELLS), *y = trial_result("y", CELLS);
    for (size_t n = 0; n < WEFT_COUNT(calls); n++) {
        double *got = trial_result(formatted("z%zu", n), CELLS);
        print_message("%s\n", calls[n]);
        for (int i = 0; i < CELLS; i++) {
            const double expected = expected_value(n, x[i], y[i]);
            assert_close(got[i], strcmp(row->type, "f32") == 0 ? (float)expected : expected, row->tolerance);
        }
        free(got);
    }
    free(x);
    free(y);
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(variants)];
    for (size_t n = 0; n < WEFT_COUNT(variants); n++)
        tests[n] = scratch_row(every_lane_is_right, &variants[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
