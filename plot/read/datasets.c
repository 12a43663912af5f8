#include "plot/read/datasets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "plot/read/grid.h"

/* The fewest digits that read back as the same number. */
static const char *format_real(weft_arena *arena, double value, bool is_f32)
{
    const char *text = "";
    for (int digits = 6; digits <= 17; digits++) {
        text = weft_arena_format(arena, "%.*g", digits, value);
        if (is_f32 ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    return text;
}

static weft_status format_cell(const weft_grid *grid, weft_arena *arena, const char **out, weft_error *err)
{
    const hid_t type = H5Dget_type(*grid->dataset);
    const bool is_integer = H5Tget_class(type) == H5T_INTEGER, is_f32 = H5Tget_size(type) == sizeof(float);
    weft_hdf5_release(type);
    int64_t integer = 0;
    double real = 0;
    if (H5Dread(*grid->dataset, weft_hdf5_type(is_integer ? WEFT_I64 : WEFT_F64), H5S_ALL, H5S_ALL,
                H5P_DEFAULT, is_integer ? (void *)&integer : (void *)&real) < 0)
        return weft_hdf5_fail(err, WEFT_BAD_INPUT, "cannot read");
    *out = is_integer ? weft_arena_format(arena, "%" PRId64, integer) : format_real(arena, real, is_f32);
    return WEFT_OK;
}

static bool has_frames(const char *dataset)
{
    return strncmp(dataset, "frames/", strlen("frames/")) == 0;
}

static weft_status read_dataset(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                weft_error *err)
{
    static const char *const axis_names[] = {"frame", "i", "j", "k", "l", "m", "n", "o", "p"};
    weft_grid grid;
    weft_status status = weft_grid_open(figure->arena, result->path, result->dataset, &grid, err);
    if (status == WEFT_OK) {
        grid.has_frames = has_frames(result->dataset);
        memcpy(grid.axis_names, axis_names + !grid.has_frames, sizeof grid.axis_names);
        grid.value.name =
            weft_arena_format(figure->arena, grid.is_complex ? "|%s|" : "%s", basename(result->name));
        int64_t frame;
        status = weft_grid_add_panel(&grid, view, figure, &frame, err);
    }
    if (status == WEFT_OK && result->is_scalar)
        status = format_cell(&grid, figure->arena, &figure->subtitle, err);
    weft_grid_close(&grid);
    return status;
}

static void add_unless_text(weft_results *results, const char *path, hid_t file, const char *name)
{
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    const H5T_class_t kind = H5Tget_class(type);
    const bool is_one_real =
        H5Sget_simple_extent_npoints(space) == 1 && (kind == H5T_INTEGER || kind == H5T_FLOAT);
    const bool is_drawable =
        (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || weft_hdf5_is_complex(type)) &&
        H5Sget_simple_extent_ndims(space) <= WEFT_GRID_MOST_AXES;
    weft_hdf5_release(type);
    weft_hdf5_release(space);
    weft_hdf5_release(dataset);
    if (kind != H5T_STRING)
        WEFT_PUSH(results->arena, results->list,
                  (weft_plot_result){.name = name,
                                     .path = path,
                                     .dataset = name,
                                     .read = read_dataset,
                                     .is_scalar = is_one_real && is_drawable,
                                     .is_repeat = !is_drawable});
}

weft_status weft_find_datasets(weft_results *results, weft_error *err)
{
    const char *path = weft_arena_adopt(results->arena, weft_path_join(results->folder, "result.h5"));
    if (access(path, F_OK) != 0)
        return WEFT_OK;
    weft_dataset_paths names = {0};
    hid_t *file = weft_hdf5_holder(results->arena);
    *file = weft_hdf5_open(path, err);
    const weft_status status =
        *file < 0 ? WEFT_BAD_INPUT : weft_hdf5_list_datasets(results->arena, *file, false, &names, err);
    WEFT_EACH (n, names)
        add_unless_text(results, path, *file, names.items[n]);
    weft_hdf5_let_go(file);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", path);
    return status;
}

weft_status weft_scalar_format(const weft_plot_result *result, weft_arena *arena, const char **out,
                               weft_error *err)
{
    weft_grid grid;
    weft_status status = weft_grid_open(arena, result->path, result->dataset, &grid, err);
    if (status == WEFT_OK)
        status = format_cell(&grid, arena, out, err);
    weft_grid_close(&grid);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s:/%s: ", result->path, result->dataset);
    return status;
}
