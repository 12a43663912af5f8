/* The example that sets A step by step, against a whole run with the same A. */
#include <stdlib.h>

#include "bench/system/process.h"
#include "integrals_testing.h"

enum { STEPS = 8 };

#define KEYS "'pseudo_dir': '" EXAMPLE "', 'orbital_dir': '" EXAMPLE "', 'outputs': ['H', 'J'], 'A': [%s]"
#define EXAMPLE WEFT_SOURCE_DIR "/examples/integrals"

typedef struct {
    double a, energy, current;
} row;

static int run_example(const char *path, const char *mode)
{
    const weft_process process = {
        .arguments = WORDS(WEFT_TEST_DIR "/../examples/integrals/integrals_stepwise", path, mode),
        .output = fopen("rows", "w+"),
        .errors = fopen("errors", "w+")};
    weft_process_end end;
    weft_error err;
    assert_ok(weft_process_run(&process, &end, &err), &err);
    assert_int_equal(fclose(process.output) | fclose(process.errors), 0);
    return end.status;
}

static void read_rows(const char *path, const char *mode, row *rows)
{
    assert_int_equal(run_example(path, mode), 0);
    char *text = scratch_read("rows"), *at = text;
    while (*at != '\n')
        at++;
    for (int step = 0; step < STEPS; step++) {
        assert_int_equal(strtol(at, &at, 10), step);
        rows[step].a = strtod(at, &at);
        rows[step].energy = strtod(at, &at);
        rows[step].current = strtod(at, &at);
    }
    free(text);
}

static void write_case(const char *steps)
{
    char *structure = scratch_read(EXAMPLE "/STRU");
    scratch_write("STRU", structure);
    free(structure);
    integrals_write_case(KEYS, steps);
}

static double mean_of(const integrals_result *result, int step)
{
    double complex sum = 0;
    for (int64_t n = 0; n < result->elements; n++)
        sum += integrals_block(result, step, 0, 0)[n];
    return creal(sum) / (double)result->elements;
}

static void both_modes_agree_with_a_whole_run(void **state)
{
    (void)state;
    row any[STEPS], range[STEPS];
    const char *steps = "";
    read_rows(EXAMPLE "/pulse.integrals.json", "any", any);
    write_case("[0.245, 0, 0]");
    read_rows(INTEGRALS_CASE, "range", range);
    for (int step = 0; step < STEPS; step++)
        steps = formatted("%s%s[%.17g, 0, 0]", steps, step ? ", " : "", any[step].a);
    write_case(steps);
    integrals_run("out", NULL, NULL);
    const integrals_result h = integrals_result_of("out", "H"), j = integrals_result_of("out", "J");
    for (int n = 0; n < 2 * STEPS; n++) {
        const row *got = n < STEPS ? &any[n] : &range[n - STEPS];
        assert_close(got->energy, mean_of(&h, n % STEPS), 1e-13);
        assert_close(got->current, mean_of(&j, n % STEPS), 1e-13);
    }
    assert_true(any[2].current * any[6].current < -1e-12);
}

static void a_step_outside_the_range_fails(void **state)
{
    (void)state;
    write_case("[0.235, 0, 0]");
    assert_int_equal(run_example(INTEGRALS_CASE, "range"), EXIT_FAILURE);
    assert_file_contains("errors", "A lies outside the range");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(both_modes_agree_with_a_whole_run),
        scratch_test(a_step_outside_the_range_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
