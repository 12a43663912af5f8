#include "bench/measure/agreement.h"

#include <math.h>
#include <stdlib.h>

#include "bench/store/batch.h"
#include "io/hdf5_library.h"

enum { SLAB_VALUES = 1 << 20 };

typedef struct {
    hid_t actual_file;
    double tolerance;
    weft_status status;
    weft_error *err;
} comparison;

typedef struct {
    const char *name;
    hid_t sets[2], spaces[2]; /* the expected and the actual */
    hid_t memory_type;
    size_t parts; /* of a value: 2 if it is complex */
    int rank;
    hsize_t shape[H5S_MAX_RANK];
    double *slabs[2];
    double peak, worst, worst_values[2];
    size_t worst_index;
} dataset_pair;

static weft_status open_pair(dataset_pair *pair, weft_error *err)
{
    if (pair->sets[1] < 0)
        return weft_fail(err, WEFT_FAILED, "\"%s\" is missing", pair->name);
    for (int side = 0; side < 2; side++)
        pair->spaces[side] = H5Dget_space(pair->sets[side]);
    hsize_t other_shape[H5S_MAX_RANK] = {0};
    pair->shape[0] = other_shape[0] = 1; /* a scalar is one row */
    pair->rank = H5Sget_simple_extent_dims(pair->spaces[0], pair->shape, NULL);
    bool is_same =
        pair->rank >= 0 && pair->rank == H5Sget_simple_extent_dims(pair->spaces[1], other_shape, NULL);
    for (int axis = 0; axis < pair->rank; axis++)
        is_same &= pair->shape[axis] == other_shape[axis];
    if (!is_same)
        return weft_fail(err, WEFT_FAILED, "\"%s\" has another shape", pair->name);

    const hid_t stored = H5Dget_type(pair->sets[0]);
    pair->parts = H5Tget_class(stored) == H5T_COMPOUND ? 2 : 1;
    weft_hdf5_release(stored);
    pair->memory_type =
        pair->parts == 2 ? H5Tcreate(H5T_COMPOUND, 2 * sizeof(double)) : H5Tcopy(H5T_NATIVE_DOUBLE);
    if (pair->parts == 2) {
        H5Tinsert(pair->memory_type, "r", 0, H5T_NATIVE_DOUBLE);
        H5Tinsert(pair->memory_type, "i", sizeof(double), H5T_NATIVE_DOUBLE);
    }
    return WEFT_OK;
}

static weft_status read_rows(const dataset_pair *pair, int side, hsize_t first, hsize_t rows, weft_error *err)
{
    hsize_t start[H5S_MAX_RANK] = {first}, count[H5S_MAX_RANK] = {rows};
    for (int axis = 1; axis < pair->rank; axis++)
        count[axis] = pair->shape[axis];
    if (pair->rank > 0)
        H5Sselect_hyperslab(pair->spaces[side], H5S_SELECT_SET, start, NULL, count, NULL);
    const hid_t memory = H5Screate_simple(pair->rank ? pair->rank : 1, count, NULL);
    const weft_status status = H5Dread(pair->sets[side], pair->memory_type, memory, pair->spaces[side],
                                       H5P_DEFAULT, pair->slabs[side]) < 0
                                   ? weft_hdf5_fail(err, WEFT_FAILED, pair->name)
                                   : WEFT_OK;
    weft_hdf5_release(memory);
    return status;
}

static void note_differences(dataset_pair *pair, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double expected = pair->slabs[0][i], actual = pair->slabs[1][i];
        if (isfinite(expected) && fabs(expected) > pair->peak)
            pair->peak = fabs(expected);
        if (expected == actual || (isnan(expected) && isnan(actual)))
            continue;
        const double difference = isnan(expected - actual) ? INFINITY : fabs(expected - actual);
        if (difference > pair->worst) {
            pair->worst = difference;
            pair->worst_index = (first + i) / pair->parts;
            pair->worst_values[0] = expected;
            pair->worst_values[1] = actual;
        }
    }
}

static weft_status compare_pair(dataset_pair *pair, double tolerance, weft_error *err)
{
    WEFT_TRY(open_pair(pair, err));
    size_t row_values = pair->parts;
    for (int axis = 1; axis < pair->rank; axis++)
        row_values *= pair->shape[axis];
    if (row_values == 0)
        return WEFT_OK;
    const hsize_t slab_rows = SLAB_VALUES / row_values + 1;
    for (int side = 0; side < 2; side++) {
        pair->slabs[side] = malloc(slab_rows * row_values * sizeof(double));
        if (!pair->slabs[side])
            return weft_fail_memory(err);
    }
    for (hsize_t first = 0; first < pair->shape[0]; first += slab_rows) {
        const hsize_t rows = pair->shape[0] - first < slab_rows ? pair->shape[0] - first : slab_rows;
        WEFT_TRY(read_rows(pair, 0, first, rows, err));
        WEFT_TRY(read_rows(pair, 1, first, rows, err));
        note_differences(pair, first * row_values, rows * row_values);
    }
    if (pair->worst > tolerance * pair->peak)
        return weft_fail(err, WEFT_FAILED, "\"%s\" is %.9g at its value %zu, and not %.9g", pair->name,
                         pair->worst_values[1], pair->worst_index, pair->worst_values[0]);
    return WEFT_OK;
}

static herr_t visit(hid_t group, const char *name, const H5L_info_t *link, void *state)
{
    (void)link;
    comparison *c = state;
    dataset_pair pair = {
        .name = name, .sets = {H5Oopen(group, name, H5P_DEFAULT), -1}, .spaces = {-1, -1}, .memory_type = -1};
    if (H5Iget_type(pair.sets[0]) == H5I_DATASET) {
        pair.sets[1] = H5Dopen2(c->actual_file, name, H5P_DEFAULT);
        c->status = compare_pair(&pair, c->tolerance, c->err);
    }
    for (int side = 0; side < 2; side++) {
        free(pair.slabs[side]);
        weft_hdf5_release(pair.spaces[side]);
        weft_hdf5_release(pair.sets[side]);
    }
    weft_hdf5_release(pair.memory_type);
    return c->status != WEFT_OK;
}

weft_status weft_results_agree(const char *expected, const char *actual, double tolerance, weft_error *err)
{
    weft_hdf5_enter();
    const hid_t expected_file = H5Fopen(expected, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (expected_file < 0)
        return weft_hdf5_fail(err, WEFT_FAILED, expected);
    comparison c = {H5Fopen(actual, H5F_ACC_RDONLY, H5P_DEFAULT), tolerance, WEFT_OK, err};
    if (c.actual_file < 0)
        c.status = weft_hdf5_fail(err, WEFT_FAILED, actual);
    else if (H5Lvisit(expected_file, H5_INDEX_NAME, H5_ITER_INC, visit, &c) < 0)
        c.status = weft_hdf5_fail(err, WEFT_FAILED, expected);
    weft_hdf5_release(c.actual_file);
    weft_hdf5_release(expected_file);
    return c.status;
}
