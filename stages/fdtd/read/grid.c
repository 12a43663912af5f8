/* `mesh.grid` and `boundary`. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "stages/fdtd/read/reader.h"

enum { QUICKLY_PAINTED_BYTES = 256 << 20 };

static const char *const border_types[] = {"pec", "pmc", "periodic", "mur", "pml", NULL};
static const char *const wall_keys[3][2] = {{"xLower", "xUpper"}, {"yLower", "yUpper"}, {"zLower", "zUpper"}};

static weft_status read_border(fdtd_reader *reader, const weft_json *at, fdtd_border *border)
{
    int type;
    WEFT_TRY(weft_json_object(at, reader->err));
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "type", border_types, -1, &type));
    border->type = (fdtd_border_type)type;
    if (type != FDTD_PML)
        return WEFT_OK;

    const weft_json layers = weft_json_key(at, "layers");
    border->layers = 8;
    if (layers.value)
        WEFT_TRY(weft_fdtd_read_count(reader, &layers, FDTD_LARGEST_INDEX, &border->layers));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "order", FDTD_NOT_NEGATIVE, 2, &border->order));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "reflection", FDTD_POSITIVE, 0.001, &border->reflection));
    const weft_json reflection = weft_json_key(at, "reflection");
    if (border->reflection > 1)
        return weft_fail_at(reader->err, &reflection, "expected at most 1, got %g", border->reflection);
    return WEFT_OK;
}

static weft_status read_borders(fdtd_reader *reader, int axis, fdtd_border borders[2])
{
    const weft_json boundary = weft_json_key(&reader->root, "boundary");
    if (!boundary.value) {
        borders[FDTD_LOWER].type = borders[FDTD_UPPER].type = FDTD_MUR;
        return WEFT_OK;
    }
    WEFT_TRY(weft_json_object(&boundary, reader->err));
    const weft_json all = weft_json_key(&boundary, "all");
    for (int side = 0; side < 2; side++) {
        const weft_json wall = weft_json_key(&boundary, wall_keys[axis][side]);
        if (all.value && wall.value)
            weft_fdtd_notify(reader, &wall, "ignored, because \"all\" is given");
        WEFT_TRY(read_border(reader, all.value ? &all : &wall, &borders[side]));
    }
    for (int side = 0; side < 2; side++) {
        const weft_json wall = weft_json_key(&boundary, wall_keys[axis][side]);
        if (borders[side].type == FDTD_PERIODIC && borders[!side].type != FDTD_PERIODIC)
            return weft_fail_at(reader->err, &wall, "is periodic, so %s must be periodic too",
                                wall_keys[axis][!side]);
    }
    return WEFT_OK;
}

static weft_status read_steps(fdtd_reader *reader, const weft_json *list, fdtd_axis *axis)
{
    size_t count;
    WEFT_TRY(weft_json_list(list, &count, reader->err));
    const size_t cells = (size_t)axis->cells;
    if (count != 1 && count != cells)
        return weft_fail_at(reader->err, list, "expected one step, or one for each of the %zu cells, got %zu",
                            cells, count);
    axis->steps = weft_fdtd_allocate(reader, cells, sizeof *axis->steps);
    axis->nodes = weft_fdtd_allocate(reader, cells + 1, sizeof *axis->nodes);
    if (!axis->steps || !axis->nodes)
        return WEFT_NO_MEMORY;

    axis->is_uniform = true;
    for (size_t i = 0; i < cells; i++) {
        const weft_json item = weft_json_item(list, count == 1 ? 0 : i);
        double step;
        WEFT_TRY(weft_json_number(&item, &step, reader->err));
        /* Further out, the time step and the coefficients leave the range of f32. */
        if (step < 1e-15 || step > 1e15)
            return weft_fail_at(reader->err, &item, "expected a positive step, 1e-15 to 1e15 m, got %g",
                                step);
        axis->steps[i] = step;
        axis->nodes[i + 1] = axis->nodes[i] + step;
        axis->is_uniform = axis->is_uniform && step == axis->steps[0];
    }
    return WEFT_OK;
}

static weft_status read_origin(fdtd_reader *reader, const weft_json *grid)
{
    const weft_json origin = weft_json_key(grid, "origin");
    if (!origin.value)
        return WEFT_OK;
    WEFT_TRY(weft_fdtd_read_list_of(reader, &origin, 3, "three coordinates"));
    for (int axis = 0; axis < 3; axis++) {
        const weft_json item = weft_json_item(&origin, (size_t)axis);
        double *position = &reader->model->grid.axes[axis].origin;
        WEFT_TRY(weft_json_number(&item, position, reader->err));
        if (fabs(*position) > FLT_MAX)
            return weft_fail_at(reader->err, &item, "%g is outside the range of f32", *position);
    }
    return WEFT_OK;
}

/* The planner knows the exact need, but only after the grid is painted, which takes long if it is large. */
static weft_status check_fields_fit(fdtd_reader *reader, const weft_json *cells)
{
    const weft_case_options *options = reader->options;
    const fdtd_box stored = weft_fdtd_samples_stored(&reader->model->grid);
    const char *what = options->ranks > 1 ? "a rank's fields" : "the fields, with any PML layers,";
    double bytes = 6 * (double)weft_type_size(options->real) / fmax(options->ranks, 1), memory = 0;
    for (int axis = 0; axis < 3; axis++)
        bytes *= stored.hi[axis] - stored.lo[axis];
    WEFT_TRY(weft_fdtd_check_size(reader, cells, what, bytes));
    if (!options->runs_here || bytes < QUICKLY_PAINTED_BYTES)
        return WEFT_OK;
    weft_device *devices = NULL;
    size_t count = 0;
    WEFT_TRY(weft_device_list(&devices, &count, reader->err));
    for (size_t i = 0; i < count; i++)
        memory += (double)devices[i].memory_bytes;
    free(devices);
    if (bytes > memory)
        return weft_fail_at(
            reader->err, cells,
            "too large for the device: %s would take %.4g GiB of memory, and all devices here have %.4g GiB",
            what, ldexp(bytes, -30), ldexp(memory, -30));
    return WEFT_OK;
}

weft_status weft_fdtd_read_grid(fdtd_reader *reader)
{
    fdtd_axis *axes = reader->model->grid.axes;
    WEFT_TRY(weft_json_object(&reader->mesh, reader->err));
    const weft_json grid = weft_json_key(&reader->mesh, "grid");
    WEFT_TRY(weft_json_object(&grid, reader->err));

    const weft_json cells = weft_json_key(&grid, "numberOfCells");
    WEFT_TRY(weft_fdtd_read_list_of(reader, &cells, 3, "three counts"));
    for (int axis = 0; axis < 3; axis++) {
        const weft_json count = weft_json_item(&cells, (size_t)axis);
        WEFT_TRY(weft_fdtd_read_count(reader, &count, FDTD_LARGEST_INDEX, &axes[axis].cells));
        WEFT_TRY(read_borders(reader, axis, axes[axis].borders));
    }
    WEFT_TRY(check_fields_fit(reader, &cells));

    const weft_json steps = weft_json_key(&grid, "steps");
    WEFT_TRY(weft_json_object(&steps, reader->err));
    for (int axis = 0; axis < 3; axis++) {
        const weft_json list = weft_json_key(&steps, (const char *[]){"x", "y", "z"}[axis]);
        WEFT_TRY(read_steps(reader, &list, &axes[axis]));
    }
    return read_origin(reader, &grid);
}
