/* Magnitude files as people and programs write them. */
#include <stdlib.h>

#include "fdtd_testing.h"
#include "stages/fdtd/magnitude.h"

static const struct spelling {
    const char *name, *text;
    const char *refusal; /* NULL if the rows are (0, 0.001), (0.5, -2) and (1, 4) */
} spellings[] = {
    {"plain", "0 0.001\n0.5 -2\n1 4\n", NULL},
    {"no last line break", "0 0.001\n0.5 -2\n1 4", NULL},
    {"BOM and CRLF",
     "\xEF\xBB\xBF"
     "0 0.001\r\n0.5 -2\r\n1 4\r\n",
     NULL},
    {"CR alone", "0 0.001\r0.5 -2\r1 4\r", NULL},
    {"tabs and blank lines", "\n\t0\t0.001 \n \n0.5\t\t-2\n\n1 4\n\n", NULL},
    {"Fortran exponents", "0.0D0 1.0D-3\n5.d-1 -0.2+001\n+1.0E+000 .4E1\n", NULL},
    {"commas", "0,0.001\n0.5, -2\n1 , 4\n", NULL},
    {"a NumPy header", "# time value\n0 0.001\n0.5 -2\n1 4\n", NULL},
    {"empty", "", "too short"},
    {"a title", "time value\n0 1\n1 2\n", "line 1: expected two numbers"},
    {"one column", "0 1\r\n\r\n1\r\n", "line 3: expected two numbers"},
    {"three columns", "0 1 2\n1 2 3\n", "line 1: expected two numbers"},
    {"decimal commas", "0,0 0,001\n0,5 -2,0\n", "line 1: expected two numbers"},
    {"a unit", "0 1\n1 2V\n", "line 2: expected two numbers, a time and a value, got \"1 2V\""},
    {"not a number", "0 1\n1 nan\n", "line 2: expected two numbers"},
    {"overflow", "0 1\n1 1e999\n", "line 2: a number is larger"},
    {"time stands still", "0 1\n0 2\n", "line 2: times must increase"},
};

static void is_read_or_refused(void **state)
{
    const struct spelling *row = *state;
    scratch_write("wave.exc", row->text);
    fdtd_magnitude magnitude = {0};
    weft_error err;
    const weft_status status = weft_fdtd_magnitude_read("wave.exc", &magnitude, &err);
    if (row->refusal) {
        assert_int_equal(status, WEFT_BAD_INPUT);
        assert_contains(err.message, "wave.exc");
        assert_contains(err.message, row->refusal);
    } else {
        const fdtd_magnitude_row wanted[] = {{0, 0.001}, {0.5, -2}, {1, 4}};
        assert_ok(status, &err);
        assert_int_equal(magnitude.count, 3);
        assert_memory_equal(magnitude.rows, wanted, sizeof wanted);
    }
    free(magnitude.rows);
}

static void interpolates_by_the_first_spacing_and_ends_at_zero(void **state)
{
    (void)state;
    scratch_write("wave.exc", "10 1\n12 3\n17 7\n");
    fdtd_magnitude magnitude = {0};
    weft_error err;
    assert_ok(weft_fdtd_magnitude_read("wave.exc", &magnitude, &err), &err);
    assert_int_equal(magnitude.uneven_line, 3);
    assert_near(weft_fdtd_magnitude_at(&magnitude, 0), 1, 0);
    assert_near(weft_fdtd_magnitude_at(&magnitude, 0.5), 1.5, 0);
    assert_near(weft_fdtd_magnitude_at(&magnitude, 3), 5, 0);
    assert_near(weft_fdtd_magnitude_at(&magnitude, 4), 0, 0);
    assert_near(weft_fdtd_magnitude_at(&magnitude, 1e300), 0, 0);
    free(magnitude.rows);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(spellings) + 1] = {
        scratch_test(interpolates_by_the_first_spacing_and_ends_at_zero),
    };
    for (size_t i = 0; i < WEFT_COUNT(spellings); i++)
        tests[i + 1] = scratch_row(is_read_or_refused, &spellings[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
