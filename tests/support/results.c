#include "support/results.h"

#include <hdf5.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "support/testing.h"

static bool is_complex(hid_t dataset)
{
    const hid_t type = H5Dget_type(dataset);
    const bool is_compound = H5Tget_class(type) == H5T_COMPOUND;
    H5Tclose(type);
    return is_compound;
}

/* A double holds every value of these tests exactly, and two a complex one. */
static double *read_values(hid_t dataset, size_t count)
{
    double *values = calloc(2 * count + 1, sizeof *values);
    const hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * sizeof *values);
    H5Tinsert(pair, "r", 0, H5T_NATIVE_DOUBLE);
    H5Tinsert(pair, "i", sizeof *values, H5T_NATIVE_DOUBLE);
    const hid_t type = is_complex(dataset) ? pair : H5T_NATIVE_DOUBLE;
    assert_non_null(values);
    assert_true(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Tclose(pair);
    return values;
}

static void compare_datasets(hid_t own, hid_t other, const char *name, double tolerance, const char *context)
{
    const hid_t space = H5Dget_space(own), other_space = H5Dget_space(other);
    if (H5Sextent_equal(space, other_space) <= 0)
        fail_msg("%s has another shape: %s", name, context);
    const size_t count = (size_t)H5Sget_simple_extent_npoints(space) * (is_complex(own) ? 2 : 1);
    double *got = read_values(own, count), *expected = read_values(other, count);
    for (size_t n = 0; n < count; n++) {
        const bool is_close = fabs(got[n] - expected[n]) <= tolerance * fmax(1, fabs(expected[n]));
        if (!is_close || (tolerance == 0 && signbit(got[n]) != signbit(expected[n])))
            fail_msg("%s[%zu] is %a, not %a: %s", name, n, got[n], expected[n], context);
    }
    free(got);
    free(expected);
    H5Sclose(space);
    H5Sclose(other_space);
}

static void compare_groups(hid_t own, hid_t other, double tolerance, const char *context)
{
    H5G_info_t facts, other_facts;
    assert_true(H5Gget_info(own, &facts) >= 0);
    assert_true(H5Gget_info(other, &other_facts) >= 0);
    if (!facts.nlinks || facts.nlinks != other_facts.nlinks)
        fail_msg("%d datasets, not %d: %s", (int)facts.nlinks, (int)other_facts.nlinks, context);
    for (hsize_t n = 0; n < facts.nlinks; n++) {
        char name[256];
        H5Lget_name_by_idx(own, ".", H5_INDEX_NAME, H5_ITER_INC, n, name, sizeof name, H5P_DEFAULT);
        const hid_t item = H5Oopen(own, name, H5P_DEFAULT), other_item = H5Oopen(other, name, H5P_DEFAULT);
        assert_true(item >= 0 && other_item >= 0);
        if (H5Iget_type(item) == H5I_GROUP)
            compare_groups(item, other_item, tolerance, context);
        else
            compare_datasets(item, other_item, name, tolerance, context);
        H5Oclose(item);
        H5Oclose(other_item);
    }
}

void assert_same_results(const char *path, const char *expected_path, double tolerance, const char *context)
{
    const hid_t own = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t other = H5Fopen(expected_path, H5F_ACC_RDONLY, H5P_DEFAULT);
    compare_groups(own, other, tolerance, context);
    H5Fclose(own);
    H5Fclose(other);
}
