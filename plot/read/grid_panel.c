/* Fills a panel with a cut of a grid. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "plot/read/cut.h"

enum {
    BAND_CELLS = 1 << 18,
    MOST_CURVES = 8, /* a plane this thin and SHORTEST_SERIES long is a table of series */
    SHORTEST_SERIES = 33,
};

/* Takes the cells of the cut in C order, counted from its corner. */
typedef struct {
    weft_grid grid; /* with only those coordinates that can be drawn */
    weft_grid errors;
    weft_cut part;
    int64_t columns, rows;
    weft_panel *panel, *error_panel;
    weft_pen pens[MOST_CURVES];
    bool is_turned; /* the slice has the earlier axis across */
    bool has_curves_in_columns;
    int along; /* the axis that curves follow */
} filler;

static void check_coordinates(weft_grid *grid, int axis)
{
    weft_coordinates *along = &grid->coordinates[axis];
    for (int64_t i = 0; along->edges && i < grid->shape[axis]; i++)
        if (!(along->edges[i] < along->edges[i + 1]) || !isfinite(along->edges[i + 1] - along->edges[0]))
            along->edges = NULL;
    if (along->edges)
        along->quantity.is_log = along->quantity.is_log && along->edges[0] > 0;
    else
        along->quantity = (weft_quantity){.name = grid->axis_names[axis], .is_index = true};
}

static double middle_of(const weft_grid *grid, int axis, int64_t cell)
{
    const weft_coordinates *along = &grid->coordinates[axis];
    if (!along->edges)
        return (double)(grid->first[axis] + cell);
    const double low = along->edges[cell], high = along->edges[cell + 1];
    return along->quantity.is_log ? sqrt(low) * sqrt(high) : low + (high - low) / 2;
}

/* "z = 3", or "z = 3 (1.5 to 2 cm)" */
static const char *name_cell(const weft_grid *grid, int axis, int64_t cell, weft_arena *arena)
{
    const weft_coordinates *along = &grid->coordinates[axis];
    const char *unit = along->quantity.unit;
    weft_text name = {.arena = arena};
    weft_text_add(&name, "%s = %" PRId64, grid->axis_names[axis], grid->first[axis] + cell);
    if (along->edges)
        weft_text_add(&name, " (%.4g to %.4g%s%s)", along->edges[cell], along->edges[cell + 1],
                      unit ? " " : "", unit ? unit : "");
    return weft_text_string(&name);
}

static void describe(const weft_grid *grid, const weft_cut *part, weft_figure *figure)
{
    weft_text shape = {.arena = figure->arena};
    for (int axis = grid->has_frames; axis < grid->rank; axis++)
        weft_text_add(&shape, "%s%" PRId64, shape.length ? " × " : "", grid->shape[axis]);
    if (shape.length)
        weft_figure_add_remark(figure, "shape %s", weft_text_string(&shape));
    for (int axis = grid->has_frames; axis < grid->rank; axis++)
        if (part->at[axis] != WEFT_FREE || (grid->shape[axis] == 1 && grid->first[axis] != 0))
            weft_figure_add_remark(figure, "%s",
                                   name_cell(grid, axis, WEFT_MAX(part->at[axis], 0), figure->arena));
    if (grid->has_frames && part->at[0] != WEFT_FREE)
        weft_figure_add_remark(figure, "frame %" PRId64 " of 0 to %" PRId64, part->at[0], grid->shape[0] - 1);
}

static void fill_cell(filler *to, int64_t column, int64_t row, double value, double error)
{
    if (to->panel->kind == WEFT_PANEL_SLICE) {
        const int64_t across = to->is_turned ? row : column, up = to->is_turned ? column : row;
        weft_slice_add(to->panel, across, up, value);
        if (to->error_panel)
            weft_slice_add(to->error_panel, across, up, 100 * error / fabs(value));
        return;
    }
    const int64_t cell = WEFT_MAX(to->part.at[to->along], 0) + (to->has_curves_in_columns ? row : column);
    weft_pen_add_with_error(&to->pens[to->has_curves_in_columns ? column : row],
                            middle_of(&to->grid, to->along, cell), value, error);
}

/* `band` has room for the values, and then for their errors. */
static weft_status read_band(filler *to, int64_t column, int64_t row, int64_t width, int64_t height,
                             double *band, weft_error *err)
{
    const weft_cut *part = &to->part;
    int64_t start[WEFT_GRID_MOST_AXES], count[WEFT_GRID_MOST_AXES];
    for (int axis = 0; axis < to->grid.rank; axis++) {
        start[axis] = WEFT_MAX(part->at[axis], 0) + (axis == part->across ? column
                                                     : axis == part->up   ? row
                                                                          : 0);
        count[axis] = axis == part->across ? width : axis == part->up ? height : 1;
    }
    WEFT_TRY(weft_grid_read(&to->grid, start, count, band, err));
    if (to->grid.errors)
        WEFT_TRY(weft_grid_read(&to->errors, start, count, band + BAND_CELLS, err));
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            fill_cell(to, column + x, row + y, band[y * width + x], band[BAND_CELLS + y * width + x]);
    return WEFT_OK;
}

static weft_status read_bands(filler *to, double *band, weft_error *err)
{
    const int64_t width = WEFT_MIN(to->columns, BAND_CELLS), height = BAND_CELLS / width;
    for (int64_t row = 0; row < to->rows; row += height)
        for (int64_t column = 0; column < to->columns; column += width)
            WEFT_TRY(read_band(to, column, row, WEFT_MIN(width, to->columns - column),
                               WEFT_MIN(height, to->rows - row), band, err));
    /* A cell that holds 0 has no relative error, which is no fault of the data. */
    if (to->error_panel)
        to->error_panel->non_finite_count = 0;
    return WEFT_OK;
}

static weft_panel *start_slice(const filler *to, weft_quantity value, weft_figure *figure)
{
    const weft_grid *grid = &to->grid;
    const int axes[] = {to->is_turned ? to->part.up : to->part.across,
                        to->is_turned ? to->part.across : to->part.up};
    weft_panel *panel =
        weft_figure_add_panel(figure, WEFT_PANEL_SLICE, grid->coordinates[axes[0]].quantity, value);
    panel->y = grid->coordinates[axes[1]].quantity;
    panel->categories = grid->categories;
    for (int i = 0; i < 2; i++) {
        panel->slice.first[i] = grid->first[axes[i]];
        panel->slice.edges[i] = grid->coordinates[axes[i]].edges;
    }
    weft_slice_start(figure, panel, grid->shape[axes[0]], grid->shape[axes[1]]);
    return panel;
}

static void start_panels(filler *to, weft_figure *figure)
{
    const weft_grid *grid = &to->grid;
    const int64_t fewer = WEFT_MIN(to->columns, to->rows), more = WEFT_MAX(to->columns, to->rows);
    if (to->part.up != WEFT_FREE &&
        (fewer > MOST_CURVES || more < SHORTEST_SERIES || grid->categories.count)) {
        to->is_turned = strcmp(grid->coordinates[to->part.up].quantity.name, "x") == 0;
        to->panel = start_slice(to, grid->value, figure);
        if (grid->errors)
            to->error_panel = start_slice(to, (weft_quantity){"Relative error", .unit = "%"}, figure);
        return;
    }
    to->has_curves_in_columns = to->rows > to->columns;
    to->along = to->has_curves_in_columns ? to->part.up : to->part.across;
    const int other = to->has_curves_in_columns ? to->part.across : to->part.up;
    to->panel =
        weft_figure_add_panel(figure, WEFT_PANEL_CURVES, grid->coordinates[to->along].quantity, grid->value);
    for (int64_t i = 0; i < fewer; i++)
        to->pens[i] = weft_pen_start(
            figure, to->panel,
            other == WEFT_FREE ? grid->value.name : name_cell(grid, other, i, figure->arena), more);
}

weft_status weft_grid_add_panel(const weft_grid *grid, const weft_view *view, weft_figure *figure,
                                int64_t *frame, weft_error *err)
{
    *frame = WEFT_FREE;
    filler to = {.grid = *grid};
    for (int axis = 0; axis < grid->rank; axis++) {
        check_coordinates(&to.grid, axis);
        if (grid->shape[axis] == 0) {
            weft_figure_add_panel(figure, WEFT_PANEL_CURVES, to.grid.coordinates[axis].quantity, grid->value);
            return WEFT_OK;
        }
    }
    WEFT_TRY(weft_cut_choose(grid, view, figure->arena, &to.part, err));
    describe(&to.grid, &to.part, figure);
    if (grid->has_frames)
        *frame = to.part.at[0];

    to.columns = to.part.at[to.part.across] == WEFT_FREE ? grid->shape[to.part.across] : 1;
    to.rows = to.part.up == WEFT_FREE ? 1 : grid->shape[to.part.up];
    start_panels(&to, figure);
    double *band = WEFT_NEW(figure->arena, double, 2 * BAND_CELLS);
    weft_status status = grid->errors ? weft_grid_open_errors(figure->arena, grid, &to.errors, err) : WEFT_OK;
    if (status == WEFT_OK)
        status = read_bands(&to, band, err);
    weft_grid_close(&to.errors);
    return status;
}
