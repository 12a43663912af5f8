#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "io/hdf5_library.h"
#include "io/result_file.h"
#include "support/scratch.h"
#include "support/testing.h"

static const float grid[2][3] = {{1, 2, 3}, {4, 5, 6.5F}};
static const weft_array grid_form = {WEFT_F32, 2, {2, 3}, NULL};

static void write_sample(const char *path)
{
    static const weft_dataset u = {"u", WEFT_F32, .rank = 2, .shape = {2, 3}}, s = {"s", .type = WEFT_I64};
    static const weft_dataset none = {"none", WEFT_F64, .rank = 1};
    static const weft_dataset frames[] = {
        {"frames/u", WEFT_F32, .grows = true, .rank = 3, .shape = {1, 2, 3}},
        {"frames/s", WEFT_I64, .grows = true, .rank = 1, .shape = {1}},
        {"across", WEFT_F32, .grows = true, .rank = 2, .axis = 1, .shape = {2, 3}},
        {"z", WEFT_F32, true, .grows = true, .rank = 1, .shape = {3}}};
    const int64_t scalar = INT64_MAX - 1;
    const float *cells = (const float *)grid;
    const weft_slab slabs[] = {
        {&u, 2, 0, 2, 0, 2, cells, false},          {&s, 1, 0, 1, 0, 1, &scalar, true},
        {&u, 2, 0, 2, 2, 4, cells + 2, true},       {&none, 0, 0, 0, 0, 0, NULL, true},
        {&frames[0], 1, 0, 1, 0, 6, grid, true},    {&frames[0], 1, 1, 1, 0, 3, grid[1], false},
        {&frames[0], 1, 1, 1, 3, 3, grid[0], true}, {&frames[1], 1, 0, 1, 0, 1, &scalar, true},
        {&frames[2], 3, 0, 2, 0, 4, cells, false},  {&frames[2], 3, 0, 2, 4, 2, cells + 4, true},
        {&frames[2], 3, 2, 3, 0, 6, grid, true},    {&frames[3], 3, 0, 3, 0, 3, grid, true},
    };
    weft_error err;
    weft_result_file *file = NULL;
    assert_ok(weft_result_file_create(path, &file, &err), &err);
    for (size_t i = 0; i < WEFT_COUNT(frames); i++)
        assert_ok(weft_result_file_add(file, &frames[i], &err), &err);
    for (size_t i = 0; i < WEFT_COUNT(slabs); i++)
        assert_ok(weft_result_file_write(file, &slabs[i], &err), &err);
    assert_ok(weft_result_file_close(file, &err), &err);
}

static void assert_holds(const char *source, weft_array array, const void *values)
{
    weft_error err;
    assert_ok(weft_array_check(source, &array, &err), &err);
    assert_ok(weft_array_load(source, &array, &err), &err);
    assert_memory_equal(array.data, values, (size_t)weft_array_count(&array) * weft_type_size(array.type));
    weft_array_release(&array);
}

static void assert_refused(const char *source, weft_array array, const char *message)
{
    weft_error err;
    assert_int_equal(weft_array_load(source, &array, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, message);
}

static void slabs_make_whole_datasets_and_frames(void **state)
{
    (void)state;
    write_sample("r.h5");
    assert_holds("r.h5:/u", grid_form, grid);
    assert_holds("r.h5:/s", (weft_array){.type = WEFT_I64}, &(int64_t){INT64_MAX - 1});
    assert_holds("r.h5:/none", (weft_array){WEFT_F64, 1, {0}, NULL}, "");
    assert_holds("r.h5:/frames/u", (weft_array){WEFT_F64, 3, {2, 2, 3}, NULL},
                 (double[]){1, 2, 3, 4, 5, 6.5, 4, 5, 6.5, 1, 2, 3});
    assert_holds("r.h5:/frames/s", (weft_array){WEFT_I64, 1, {1}, NULL}, &(int64_t){INT64_MAX - 1});
    assert_holds("r.h5:/across", (weft_array){WEFT_F64, 2, {2, 5}, NULL},
                 (double[]){1, 2, 1, 2, 3, 4, 5, 4, 5, 6.5});
    assert_true(weft_result_file_has_frames("r.h5"));
}

static void complex_datasets_load_by_parts(void **state)
{
    (void)state;
    static const struct {
        const char *source;
        weft_part part;
        weft_array form;
        double values[6];
    } loads[] = {{"r.h5:/z", WEFT_REAL_PART, {WEFT_F64, 1, {3}, NULL}, {1, 3, 5}},
                 {"r.h5:/z", WEFT_IMAGINARY_PART, {WEFT_F64, 1, {3}, NULL}, {2, 4, 6.5}},
                 {"r.h5:/u", WEFT_IMAGINARY_PART, {WEFT_F64, 2, {2, 3}, NULL}, {0}}};
    write_sample("r.h5");
    for (size_t n = 0; n < WEFT_COUNT(loads); n++) {
        weft_error err;
        weft_array array = loads[n].form;
        assert_ok(weft_array_load_part(loads[n].source, loads[n].part, &array, &err), &err);
        assert_memory_equal(array.data, loads[n].values, (size_t)weft_array_count(&array) * sizeof(double));
        weft_array_release(&array);
    }
    assert_refused("r.h5:/z", loads[0].form, "holds complex values, but the buffer is real");
}

static void frames_may_be_none_and_larger_than_a_chunk_can_be(void **state)
{
    (void)state;
    weft_error err;
    weft_result_file *file = NULL;
    assert_ok(weft_result_file_create("r.h5", &file, &err), &err);
    const weft_dataset frames = {"frames/u", WEFT_F64, .grows = true, .rank = 4,
                                 .shape = {1, 1025, 1025, 1025}};
    assert_ok(weft_result_file_add(file, &frames, &err), &err);
    assert_ok(weft_result_file_close(file, &err), &err);
    assert_holds("r.h5:/frames/u", (weft_array){WEFT_F64, 4, {0, 1025, 1025, 1025}, NULL}, "");
}

static void equal_results_give_equal_files(void **state)
{
    (void)state;
    write_sample("a.h5");
    sleep(1); /* HDF5's times count seconds */
    write_sample("b.h5");
    assert_same_file("a.h5", "b.h5");
}

static void add_dataset(hid_t file, const char *name, hid_t type, const void *two_values)
{
    const hid_t space = H5Screate_simple(1, &(hsize_t){2}, NULL);
    const hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, two_values) >= 0);
    weft_hdf5_release(dataset);
    weft_hdf5_release(space);
}

static void converts_other_programs_types(void **state)
{
    (void)state;
    weft_hdf5_enter();
    const hid_t file = H5Fcreate("o.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t boolean = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(boolean, "FALSE", "\0");
    H5Tenum_insert(boolean, "TRUE", "\1");
    add_dataset(file, "bool", boolean, "\1\0");
    add_dataset(file, "big", H5T_STD_I16BE, "\xFF\xFE\1\0");
    add_dataset(file, "huge", H5T_NATIVE_UINT64, (uint64_t[]){1, UINT64_MAX});
    add_dataset(file, "text", H5T_C_S1, "ab");
    weft_hdf5_release(boolean);
    weft_hdf5_release(file);

    assert_holds("o.h5:/bool", (weft_array){WEFT_U8, 1, {2}, NULL}, "\1\0");
    assert_holds("o.h5:/big", (weft_array){WEFT_F32, 1, {2}, NULL}, (float[]){-2, 256});
    assert_refused("o.h5:/big", (weft_array){WEFT_U8, 1, {2}, NULL}, "o.h5:/big: the value at [0], -2,");
    assert_refused("o.h5:/huge", (weft_array){WEFT_I64, 1, {2}, NULL}, "the value at [1]");
    assert_refused("o.h5:/text", (weft_array){WEFT_U8, 1, {2}, NULL}, "does not hold integers or reals");
}

static void refuses_bad_sources(void **state)
{
    (void)state;
    write_sample("r.h5");
    assert_refused("r.h5:/u", (weft_array){WEFT_F32, 2, {3, 2}, NULL},
                   "r.h5:/u: has shape [2, 3], but the buffer has shape [3, 2]");
    assert_refused("r.h5:/u", (weft_array){WEFT_I32, 2, {2, 3}, NULL}, "the value at [1, 2], 6.5,");
    assert_refused("r.h5:/v", grid_form, "r.h5:/v: cannot open the dataset");
    assert_refused("r.h5:/frames", grid_form, "not a dataset");
    assert_refused("r.h5", grid_form, "\"file.h5:/dataset\"");
    assert_refused("gone.h5:/u", grid_form, "gone.h5: cannot open: No such file");
    assert_int_equal(truncate("r.h5", 2000), 0);
    assert_refused("r.h5:/u", grid_form, "truncated file");
    assert_false(weft_result_file_has_frames("r.h5"));
}

static void a_full_disk_is_a_failure_with_its_cause(void **state)
{
    (void)state;
    static const float many[1 << 16];
    const weft_dataset u = {"u", WEFT_F32, .rank = 1, .shape = {WEFT_COUNT(many)}};
    const weft_slab slab = {&u, WEFT_COUNT(many), 0, WEFT_COUNT(many), 0, WEFT_COUNT(many), many, true};
    weft_error err, ignored;
    weft_result_file *file = NULL;
    assert_ok(weft_result_file_create("r.h5", &file, &err), &err);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof many / 2, usual.rlim_max});
    const weft_status status = weft_result_file_write(file, &slab, &err);
    weft_result_file_close(file, &ignored);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, WEFT_FAILED);
    assert_string_equal(err.message, "r.h5: cannot write: File too large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(slabs_make_whole_datasets_and_frames),
        scratch_test(complex_datasets_load_by_parts),
        scratch_test(frames_may_be_none_and_larger_than_a_chunk_can_be),
        scratch_test(equal_results_give_equal_files),
        scratch_test(converts_other_programs_types),
        scratch_test(refuses_bad_sources),
        scratch_test(a_full_disk_is_a_failure_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
