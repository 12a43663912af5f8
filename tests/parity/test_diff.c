/* `weft diff` on files written here, against measures worked out by hand. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/hdf5_library.h"
#include "parity/compare.h"
#include "plot/plot_testing.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

#define A "run/result.h5"
#define B "b.h5"

static weft_difference compare_u(weft_arena *arena)
{
    weft_error err;
    weft_comparison comparison;
    assert_ok(
        weft_compare_results(arena, (const char *[]){A, B}, &(weft_comparison_rules){0}, &comparison, &err),
        &err);
    return *weft_comparison_find(&comparison, "u");
}

static void expect(command finished, int status, const char *part)
{
    assert_exit(&finished, status);
    assert_contains(status == 2 ? finished.err : finished.out, part);
    command_release(&finished);
}

/* Beside a dataset "same", which makes the file. */
static void write_typed(const char *path, hid_t type, hsize_t count, const void *values)
{
    plot_write_dataset(path, "same", 0, NULL, (double[]){1});
    const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT), space = H5Screate_simple(1, &count, NULL);
    const hid_t dataset = H5Dcreate2(file, "u", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Dclose(dataset);
    H5Sclose(space);
    H5Fclose(file);
}

/* Over whole periods, m + s sin and m + 2 s (sin + cos) have a correlation of 1 / sqrt 2. */
static void the_measures_are_those_of_two_waves_at_any_scale(void **state)
{
    (void)state;
    enum { COUNT = 64 };
    static const double means[] = {0, 1e9, 0, 0}, sizes[] = {1, 1, 1e300, 1e-300};
    for (size_t row = 0; row < WEFT_COUNT(means); row++) {
        double a[COUNT], b[COUNT];
        for (int i = 0; i < COUNT; i++) {
            a[i] = means[row] + sizes[row] * sin(2 * M_PI * i / COUNT);
            b[i] = means[row] + 2 * sizes[row] * (sin(2 * M_PI * i / COUNT) + cos(2 * M_PI * i / COUNT));
        }
        remove(A);
        remove(B);
        plot_write_dataset(A, "u", SHAPE(COUNT), a);
        plot_write_dataset(B, "u", SHAPE(COUNT), b);
        weft_arena arena = {0};
        const weft_difference found = compare_u(&arena);
        assert_near(found.correlation, M_SQRT1_2, 1e-6);
        assert_near(found.amplitude_ratio, means[row] > 0 ? 1 : sqrt(8), 1e-6);
        assert_near(found.rms_error / sizes[row], sqrt(2.5), 1e-6);
        assert_near(found.largest_error / sizes[row], sqrt(5), 3e-3);
        assert_int_equal(found.verdict, WEFT_DIFFERENT);
        weft_arena_release(&arena);
    }
}

static void one_changed_value_is_found_in_any_shape(void **state)
{
    (void)state;
    static const int64_t shapes[][3] = {
        {1, 1, 300001}, {2, 150001, 1}, {3, 7, 20011}, {40001, 2, 5}, {2, 300, 500}};
    static double values[430000];
    unsigned seed = 7;
    for (size_t row = 0; row < WEFT_COUNT(shapes); row++) {
        const int64_t *shape = shapes[row];
        const int64_t cell = shape[0] * shape[1] * shape[2] - 1 - rand_r(&seed) % 100000;
        remove(A);
        remove(B);
        plot_write_dataset(A, "u", 3, shape, values);
        values[cell] = 3;
        plot_write_dataset(B, "u", SHAPE(shape[0], 1, shape[1], shape[2]), values);
        values[cell] = 0;
        weft_arena arena = {0};
        const weft_difference found = compare_u(&arena);
        assert_string_equal(found.largest_at,
                            weft_arena_format(&arena, "[%d, %d, %d]", (int)(cell / shape[2] / shape[1]),
                                              (int)(cell / shape[2] % shape[1]), (int)(cell % shape[2])));
        assert_contains(found.remark,
                        weft_arena_format(&arena, "1 of %d values", (int)(shape[0] * shape[1] * shape[2])));
        weft_arena_release(&arena);
    }
}

static const struct pair_case {
    const char *name;
    int64_t counts[2];
    double values[2][3];
    const char *flag;
    int status;
    const char *said;
} pair_cases[] = {
    {"equal", {2, 2}, {{1, 0}, {1, -0.0}}, "u", 0, "1 dataset: 1 identical"},
    {"rounding", {2, 2}, {{1, 1e-13}, {1, 0}}, "u", 0, "1 close"},
    {"past the tolerance", {2, 2}, {{8, 0}, {8, 1}}, "--tolerance=0.12", 3, "[1]: 0 against 1"},
    {"at the tolerance", {2, 2}, {{8, 0}, {8, 1}}, "--tolerance=0.125", 0, "1 close"},
    {"noise alone", {1, 1}, {{1e-20}, {-1e-20}}, "--absolute=1e-19", 0, "1 close"},
    {"NaN on both sides", {3, 3}, {{NAN, INFINITY, 1}, {NAN, INFINITY, 1}}, "u", 0, "on both sides: 2 of 3"},
    {"NaN on one side", {2, 2}, {{1, 2}, {1, NAN}}, "--tolerance=1e9", 3, "1 by a NaN or an infinity"},
    {"opposite infinities", {1, 1}, {{INFINITY}, {-INFINITY}}, "u", 3, "inf against -inf"},
    {"an infinity excuses nothing", {2, 2}, {{INFINITY, 1}, {INFINITY, 2}}, "u", 3, "[1]: 1 against 2"},
    {"more rows", {2, 3}, {{1, 2}, {1, 2, 3}}, "u", 3, "2 against 3; they agree in the first 2"},
    {"common rows", {2, 3}, {{1, 2}, {1, 2, 3}}, "--common", 0, "1 identical"},
    {"common rows that differ", {2, 3}, {{1, 2}, {1, 4, 3}}, "--common", 3, "[1]: 2 against 4"},
    {"no values", {0, 0}, {{0}}, "u", 0, "1 identical"},
    {"nothing left", {1, 1}, {{0}}, "--ignore=*", 2, "no dataset to compare"},
    {"misspelt pattern", {1, 1}, {{0}}, "v*", 2, "no dataset matches \"v*\""},
};

static void judges_pair(void **state)
{
    const struct pair_case *row = *state;
    plot_write_dataset(A, "u", 1, &row->counts[0], row->values[0]);
    plot_write_dataset(B, "u", 1, &row->counts[1], row->values[1]);
    expect(run_weft("diff", "run", B, row->flag), row->status, row->said);
}

static void datasets_are_paired_by_name(void **state)
{
    (void)state;
    const double values[] = {1, 2, 3, 4, 5, 6};
    for (int side = 0; side < 2; side++) {
        plot_write_dataset(side ? B : A, "runtime/total", SHAPE(1), values + side);
        plot_write_dataset(side ? B : A, "tallies/a/mean", SHAPE(3), values);
        plot_write_dataset(side ? B : A, side ? "other\033" : "own", SHAPE(3), values);
        plot_write_dataset(side ? B : A, "turned", SHAPE(2 + side, 3 - side), values);
    }
    expect(run_weft("diff", A, B), 3, "5 datasets: 3 different, 1 identical, 1 skipped");
    expect(run_weft("diff", A, B, "--quiet"), 3, "other?   different: only the second has it");
    expect(run_weft("diff", A, B, "--common"), 3, "the shape is 2 x 3 against 3 x 2");
    expect(run_weft("diff", A, B, "--common", "--ignore", "turned"), 0, "wall-clock time");
    expect(run_weft("diff", A, B, "tallies"), 0, "1 dataset: 1 identical");
    expect(run_weft("diff", A, B, "runtime"), 3, "1 against 2");
    expect(run_weft("diff", "run/result.h5:/own", "b.h5:/tallies/a/mean"), 0, "1 identical");
    expect(run_weft("diff", "run/result.h5:/own", B), 2, "is one dataset, and b.h5 is not");
    expect(run_weft("diff", "run/result.h5:/nwo", B), 2, "run/result.h5:/nwo: cannot open");
}

static void the_narrower_type_sets_the_tolerance(void **state)
{
    (void)state;
    write_typed(A, H5T_NATIVE_FLOAT, 1, (float[]){0.1F});
    write_typed(B, H5T_NATIVE_DOUBLE, 1, (double[]){0.1});
    write_typed("c.h5", H5T_NATIVE_DOUBLE, 1, (double[]){0.1F});
    expect(run_weft("diff", A, B), 0, "1 close");
    expect(run_weft("diff", "c.h5", B), 3, "1 different");
}

static void integers_are_exact(void **state)
{
    (void)state;
    write_typed(A, H5T_NATIVE_INT64, 1, (int64_t[]){INT64_MAX});
    write_typed(B, H5T_NATIVE_UINT64, 1, (uint64_t[]){INT64_MAX - 1});
    expect(run_weft("diff", A, B), 3, "9223372036854775807 against 9223372036854775806");
}

static void a_complex_value_differs_by_its_phase(void **state)
{
    (void)state;
    const hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * sizeof(float));
    H5Tinsert(pair, "r", 0, H5T_NATIVE_FLOAT);
    H5Tinsert(pair, "i", sizeof(float), H5T_NATIVE_FLOAT);
    write_typed(A, pair, 2, (float[]){3, 4, -3, -4});
    write_typed(B, pair, 2, (float[]){-4, 3, 4, -3});
    H5Tclose(pair);
    weft_arena arena = {0};
    const weft_difference found = compare_u(&arena);
    assert_near(found.correlation, 0, 1e-14);
    assert_near(found.amplitude_ratio, 1, 1e-14);
    assert_near(found.largest_error, sqrt(50), 1e-14);
    assert_contains(found.remark, "3+4i against -4+3i");
    weft_arena_release(&arena);
}

static void texts_compare_however_they_are_stored(void **state)
{
    (void)state;
    const hid_t fixed = H5Tcopy(H5T_C_S1), varying = H5Tcopy(H5T_C_S1);
    H5Tset_size(fixed, 3);
    H5Tset_strpad(fixed, H5T_STR_NULLPAD);
    H5Tset_size(varying, H5T_VARIABLE);
    write_typed(A, fixed, 2, "abcde");
    write_typed(B, varying, 2, (const char *[]){"abc", "de"});
    write_typed("c.h5", varying, 2, (const char *[]){"abc", "def"});
    write_typed("d.h5", H5T_NATIVE_INT, 2, (int[]){1, 2});
    H5Tclose(fixed);
    H5Tclose(varying);
    expect(run_weft("diff", A, B), 0, "2 identical");
    expect(run_weft("diff", A, "c.h5"), 3, "[1]: \"de\" against \"def\"");
    expect(run_weft("diff", B, "d.h5"), 3, "the types cannot be compared");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_measures_are_those_of_two_waves_at_any_scale),
        scratch_test(one_changed_value_is_found_in_any_shape),
        scratch_test(datasets_are_paired_by_name),
        scratch_test(the_narrower_type_sets_the_tolerance),
        scratch_test(integers_are_exact),
        scratch_test(a_complex_value_differs_by_its_phase),
        scratch_test(texts_compare_however_they_are_stored),
    };
    struct CMUnitTest pairs[WEFT_COUNT(pair_cases)];
    for (size_t i = 0; i < WEFT_COUNT(pair_cases); i++)
        pairs[i] = scratch_row(judges_pair, &pair_cases[i]);
    return cmocka_run_group_tests(tests, NULL, NULL) + cmocka_run_group_tests(pairs, NULL, NULL);
}
