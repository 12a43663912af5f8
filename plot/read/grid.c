#include "plot/read/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond any grid, and small enough that an index times a count of blocks fits 64 bits. */
static const hsize_t longest_axis = (hsize_t)1 << 40;

static weft_status read_form(weft_grid *grid, weft_error *err)
{
    const hid_t space = H5Dget_space(*grid->dataset), type = H5Dget_type(*grid->dataset);
    hsize_t extents[H5S_MAX_RANK] = {H5Sget_simple_extent_type(space) == H5S_SCALAR};
    const int rank = H5Sget_simple_extent_dims(space, extents, NULL);
    const H5T_class_t kind = H5Tget_class(type);
    grid->is_complex = weft_hdf5_is_complex(type);
    weft_hdf5_release(type);
    weft_hdf5_release(space);

    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM && !grid->is_complex)
        return weft_fail(err, WEFT_BAD_INPUT, "does not hold numbers");
    if (rank < 0 || rank > WEFT_GRID_MOST_AXES)
        return weft_fail(err, WEFT_BAD_INPUT, "expected at most %d axes, got %d", WEFT_GRID_MOST_AXES, rank);
    grid->rank = WEFT_MAX(rank, 1);
    for (int axis = 0; axis < grid->rank; axis++) {
        if (extents[axis] > longest_axis)
            return weft_fail(err, WEFT_BAD_INPUT, "axis %d claims %llu cells", axis,
                             (unsigned long long)extents[axis]);
        grid->shape[axis] = (int64_t)extents[axis];
    }
    return WEFT_OK;
}

static weft_status open_dataset(hid_t file, const char *dataset, weft_grid *out, weft_error *err)
{
    *out->dataset = H5Dopen2(file, dataset, H5P_DEFAULT);
    if (*out->dataset < 0)
        return weft_hdf5_fail(err, WEFT_BAD_INPUT, "cannot open the dataset");
    return read_form(out, err);
}

weft_status weft_grid_open(weft_arena *arena, const char *path, const char *dataset, weft_grid *out,
                           weft_error *err)
{
    *out = (weft_grid){weft_hdf5_holder(arena), .dataset = weft_hdf5_holder(arena)};
    *out->file = weft_hdf5_open(path, err);
    if (*out->file < 0)
        return WEFT_BAD_INPUT;
    return open_dataset(*out->file, dataset, out, err);
}

weft_status weft_grid_open_errors(weft_arena *arena, const weft_grid *grid, weft_grid *out, weft_error *err)
{
    *out = (weft_grid){.dataset = weft_hdf5_holder(arena)};
    weft_status status = open_dataset(*grid->file, grid->errors, out, err);
    if (status == WEFT_OK && memcmp(out->shape, grid->shape, sizeof grid->shape) != 0)
        status = weft_fail(err, WEFT_BAD_INPUT, "has another shape than the values");
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", grid->errors);
    return status;
}

void weft_grid_close(weft_grid *grid)
{
    weft_hdf5_let_go(grid->dataset);
    weft_hdf5_let_go(grid->file);
}

weft_status weft_grid_read(const weft_grid *grid, const int64_t *start, const int64_t *count, double *out,
                           weft_error *err)
{
    hsize_t from[WEFT_GRID_MOST_AXES], extents[WEFT_GRID_MOST_AXES];
    size_t total = 1;
    for (int axis = 0; axis < grid->rank; axis++) {
        from[axis] = (hsize_t)start[axis];
        extents[axis] = (hsize_t)count[axis];
        total *= extents[axis];
    }
    if (!grid->is_complex)
        return weft_hdf5_read_box(*grid->dataset, H5T_NATIVE_DOUBLE, from, extents, out, "cannot read", err);

    double(*pairs)[2] = calloc(total, sizeof *pairs);
    if (!pairs)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate %zu complex numbers", total);
    const hid_t pair = weft_hdf5_complex_type(H5T_NATIVE_DOUBLE);
    const weft_status status =
        weft_hdf5_read_box(*grid->dataset, pair, from, extents, pairs, "cannot read", err);
    for (size_t i = 0; i < total; i++)
        out[i] = hypot(pairs[i][0], pairs[i][1]);
    weft_hdf5_release(pair);
    free(pairs);
    return status;
}

static weft_status read_whole(const weft_grid *grid, weft_arena *arena, weft_plot_numbers *out,
                              weft_error *err)
{
    enum { MOST_CELLS = 1 << 26 };
    double cells = 1;
    for (int axis = 0; axis < grid->rank; axis++)
        cells *= (double)grid->shape[axis];
    if (cells > MOST_CELLS)
        return weft_fail(err, WEFT_BAD_INPUT, "expected at most %d cells, got %.0f", MOST_CELLS, cells);
    *out = (weft_plot_numbers){grid->rank, .count = (int64_t)cells,
                               .values = WEFT_NEW(arena, double, cells + 1)};
    memcpy(out->shape, grid->shape, sizeof out->shape);
    const int64_t corner[WEFT_GRID_MOST_AXES] = {0};
    return out->count ? weft_grid_read(grid, corner, grid->shape, out->values, err) : WEFT_OK;
}

weft_status weft_plot_numbers_read(weft_arena *arena, const char *path, const char *dataset,
                                   weft_plot_numbers *out, weft_error *err)
{
    weft_grid grid;
    weft_status status = weft_grid_open(arena, path, dataset, &grid, err);
    if (status == WEFT_OK)
        status = read_whole(&grid, arena, out, err);
    weft_grid_close(&grid);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", dataset);
    return status;
}
