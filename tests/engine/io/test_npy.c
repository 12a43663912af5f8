/* The files are spelt out byte by byte from NumPy's description of the format. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/scratch.h"
#include "support/testing.h"
#include "weft/array.h"

#define DICT(type, order, shape) "{'descr': '" type "', 'fortran_order': " order ", 'shape': " shape ", }\n"
#define BYTES(text) text, sizeof(text) - 1

typedef struct {
    int version;
    const char *dict, *data;
    size_t size;
} npy_file;

static void write_npy(const npy_file *content)
{
    FILE *file = fopen("a.npy", "wb");
    assert_non_null(file);
    fprintf(file, "\x93NUMPY%c%c%c%c", content->version, 0, (int)strlen(content->dict), 0);
    if (content->version > 1)
        fwrite("\0", 1, 2, file);
    fputs(content->dict, file);
    fwrite(content->data, 1, content->size, file);
    assert_int_equal(fclose(file), 0);
}

static const struct good_file {
    const char *name;
    npy_file file;
    int rank;
    int64_t shape[2];
    double values[6];
} good_files[] = {
    {"f64", {1, DICT("<f8", "False", "(1,)"), BYTES("\0\0\0\0\0\0\xF8\x3F")}, 1, {1}, {1.5}},
    {"big-endian f64", {2, DICT(">f8", "False", "(1,)"), BYTES("\x3F\xF8\0\0\0\0\0\0")}, 1, {1}, {1.5}},
    {"scalar f32", {3, DICT("<f4", "False", "()"), BYTES("\0\0\x20\xC0")}, 0, {0}, {-2.5}},
    {"f16", {1, DICT("<f2", "False", "(2,)"), BYTES("\0\xC1\1\0")}, 1, {2}, {-2.5, 0x1p-24}},
    {"bool", {1, DICT("|b1", "False", "(2,)"), BYTES("\1\0")}, 1, {2}, {1, 0}},
    {"big-endian i16", {1, DICT(">i2", "False", "(2,)"), BYTES("\xFF\xFE\1\0")}, 1, {2}, {-2, 256}},
    {"u32", {1, DICT("<u4", "False", "(1L,)"), BYTES("\xFF\xFF\xFF\xFF")}, 1, {1}, {4294967295.0}},
    {"Fortran order",
     {1, DICT("|u1", "True", "(2, 3)"), BYTES("\1\4\2\5\3\6")},
     2,
     {2, 3},
     {1, 2, 3, 4, 5, 6}},
    {"empty", {1, DICT("<f8", "False", "(0,)"), BYTES("")}, 1, {0}, {0}},
};

static void loads_good_file(void **state)
{
    const struct good_file *row = *state;
    write_npy(&row->file);
    weft_error err;
    weft_array array = {WEFT_F64, row->rank, {row->shape[0], row->shape[1]}, NULL};
    assert_ok(weft_array_check("a.npy", &array, &err), &err);
    assert_ok(weft_array_load("a.npy", &array, &err), &err);
    assert_memory_equal(array.data, row->values, (size_t)weft_array_count(&array) * sizeof(double));
    weft_array_release(&array);
}

static const struct complex_file {
    const char *name;
    npy_file file;
    double parts[2][2];
} complex_files[] = {
    {"c64",
     {1, DICT("<c8", "False", "(2,)"), BYTES("\0\0\x20\xC0\0\0\xC0\x3F\0\0\x80\x3F\0\0\0\x40")},
     {{-2.5, 1}, {1.5, 2}}},
    {"big-endian c128",
     {1, DICT(">c16", "False", "(2,)"),
      BYTES("\x3F\xF8\0\0\0\0\0\0\x40\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xC0\0\0\0\0\0\0\0")},
     {{1.5, 0}, {2, -2}}},
    {"reals into a complex buffer", {1, DICT("|u1", "False", "(2,)"), BYTES("\1\2")}, {{1, 2}, {0, 0}}},
};

static void loads_each_part(void **state)
{
    const struct complex_file *row = *state;
    write_npy(&row->file);
    for (weft_part part = WEFT_REAL_PART; part <= WEFT_IMAGINARY_PART; part++) {
        weft_error err;
        weft_array array = {WEFT_F64, 1, {2}, NULL};
        assert_ok(weft_array_load_part("a.npy", part, &array, &err), &err);
        assert_memory_equal(array.data, row->parts[part - WEFT_REAL_PART], sizeof row->parts[0]);
        weft_array_release(&array);
    }
}

/* Each is loaded into a buffer of shape [2]. */
static const struct bad_file {
    const char *name;
    npy_file file;
    weft_type type;
    const char *cause;
} bad_files[] = {
    {"wrong shape",
     {1, DICT("|u1", "False", "(1, 2)"), BYTES("\1\2")},
     WEFT_U8,
     "has shape [1, 2], but the buffer has shape [2]"},
    {"cut off", {1, DICT("<i2", "False", "(2,)"), BYTES("\1\0\2")}, WEFT_I32, "holds 1 of 2 values"},
    {"later version", {4, DICT("|u1", "False", "(2,)"), BYTES("\1\2")}, WEFT_U8, "version 4"},
    {"complex", {1, DICT("<c8", "False", "(2,)"), BYTES("")}, WEFT_F32, "type \"<c8\""},
    {"records", {1, "{'descr': [('a', '<f4')], 'shape': (2,)}", BYTES("")}, WEFT_F32, "no plain type"},
    {"broken shape", {1, DICT("|u1", "False", "(-2,)"), BYTES("\1\2")}, WEFT_U8, "no valid \"shape\""},
    {"broken order", {1, DICT("|u1", "Maybe", "(2,)"), BYTES("\1\2")}, WEFT_U8, "\"fortran_order\""},
    {"negative into u8", {1, DICT("|i1", "False", "(2,)"), BYTES("\1\xFF")}, WEFT_U8, "value at [1], -1,"},
    {"fraction into i32", {1, DICT("<f2", "False", "(2,)"), BYTES("\0\xC1\0\0")}, WEFT_I32, "[0], -2.5,"},
    {"NaN into i64", {1, DICT("<f2", "False", "(2,)"), BYTES("\0\0\0\x7E")}, WEFT_I64, "[1], nan,"},
    {"u64 beyond i64",
     {1, DICT(">u8", "False", "(2,)"), BYTES("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0")},
     WEFT_I64,
     "does not fit"},
    {"f64 beyond f32",
     {1, DICT(">f8", "False", "(2,)"), BYTES("\x7F\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0")},
     WEFT_F32,
     "does not fit"},
};

static void refuses_bad_file(void **state)
{
    const struct bad_file *row = *state;
    write_npy(&row->file);
    weft_error err;
    weft_array array = {row->type, 1, {2}, NULL};
    assert_int_equal(weft_array_load("a.npy", &array, &err), WEFT_BAD_INPUT);
    assert_null(array.data);
    assert_contains(err.message, "a.npy: ");
    assert_contains(err.message, row->cause);
}

static void saves_a_file_of_which_every_start_is_refused(void **state)
{
    (void)state;
    enum { HEADER_SIZE = 64 };
    int64_t values[] = {INT64_MAX, -1, INT64_MIN};
    weft_array array = {WEFT_I64, 1, {3}, values}, loaded = array;
    weft_error err;
    assert_ok(weft_array_save_npy("a.npy", &array, &err), &err);
    assert_ok(weft_array_load("a.npy", &loaded, &err), &err);
    assert_memory_equal(loaded.data, values, sizeof values);
    weft_array_release(&loaded);

    char *bytes = scratch_read("a.npy");
    static const char start[] =
        "\x93NUMPY\1\0\x76\0{'descr': '<i8', 'fortran_order': False, 'shape': (3, )} ";
    assert_memory_equal(bytes, start, sizeof start - 1);
    assert_int_equal(bytes[2 * HEADER_SIZE - 1], '\n');
    for (size_t size = 0; size < 2 * HEADER_SIZE + sizeof values; size++) {
        scratch_write_bytes("cut.npy", bytes, size);
        assert_int_equal(weft_array_check("cut.npy", &array, &err), WEFT_BAD_INPUT);
    }
    free(bytes);
}

int main(void)
{
    struct CMUnitTest tests[1 + WEFT_COUNT(good_files) + WEFT_COUNT(complex_files) + WEFT_COUNT(bad_files)] =
        {scratch_test(saves_a_file_of_which_every_start_is_refused)};
    size_t count = 1;
    for (size_t i = 0; i < WEFT_COUNT(good_files); i++)
        tests[count++] = scratch_row(loads_good_file, &good_files[i]);
    for (size_t i = 0; i < WEFT_COUNT(complex_files); i++)
        tests[count++] = scratch_row(loads_each_part, &complex_files[i]);
    for (size_t i = 0; i < WEFT_COUNT(bad_files); i++)
        tests[count++] = scratch_row(refuses_bad_file, &bad_files[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
