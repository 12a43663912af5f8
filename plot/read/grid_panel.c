/* Chooses the part of a grid to show, and fills a panel with it. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "plot/read/grid.h"

enum {
    BAND_CELLS = 1 << 18,
    MOST_CURVES = 8, /* a plane this thin and SHORTEST_SERIES long is a table of series */
    SHORTEST_SERIES = 33,
    FREE = -1,
};

typedef struct {
    int64_t at[WEFT_GRID_MOST_AXES]; /* from 0, or FREE */
    int across, up;                  /* the free axes; `up` is FREE for a line */
} cut;

static int count_free(const weft_grid *grid, const cut *part, int from_axis)
{
    int count = 0;
    for (int axis = from_axis; axis < grid->rank; axis++)
        count += part->at[axis] == FREE && grid->shape[axis] > 1;
    return count;
}

static weft_status find_axis(const weft_grid *grid, const char *name, weft_arena *arena, int *out,
                             weft_error *err)
{
    weft_text known = {.arena = arena};
    for (int axis = grid->has_frames; axis < grid->rank; axis++) {
        if (strcmp(grid->axis_names[axis], name) == 0) {
            *out = axis;
            return WEFT_OK;
        }
        weft_text_add(&known, "%s%s", known.length ? ", " : "", grid->axis_names[axis]);
    }
    return weft_fail(err, WEFT_BAD_INPUT, "--axis: has no axis \"%s\"; it has %s", name,
                     known.length ? weft_text_string(&known) : "only frames");
}

/* Holds an axis at the index of this position in the view, or else at its middle. */
static weft_status hold_axis(const weft_grid *grid, const weft_view *view, int position, int axis, cut *part,
                             weft_error *err)
{
    const int64_t first = grid->first[axis], last = first + grid->shape[axis] - 1;
    const int64_t index =
        position < view->index_count ? view->indices[position] : first + grid->shape[axis] / 2;
    if (part->at[axis] != FREE)
        return weft_fail(err, WEFT_BAD_INPUT, "--axis: %s is named twice", grid->axis_names[axis]);
    if (index < first || index > last)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "--index: expected %" PRId64 " to %" PRId64 " along %s, got %" PRId64, first, last,
                         grid->axis_names[axis], index);
    part->at[axis] = index - first;
    return WEFT_OK;
}

static weft_status hold_axes(const weft_grid *grid, const weft_view *view, weft_arena *arena, cut *part,
                             weft_error *err)
{
    for (int axis = 0; axis < WEFT_GRID_MOST_AXES; axis++)
        part->at[axis] = FREE;
    if (view->has_frame && !grid->has_frames)
        return weft_fail(err, WEFT_BAD_INPUT, "--frame: has no frames");
    if (view->has_frame || (grid->has_frames && count_free(grid, part, 1) >= 2))
        WEFT_TRY(weft_view_frame(view, grid->shape[0], &part->at[0], err));

    int held = 0;
    for (; held < view->axis_count; held++) {
        int axis = 0;
        WEFT_TRY(find_axis(grid, view->axes[held], arena, &axis, err));
        WEFT_TRY(hold_axis(grid, view, held, axis, part, err));
    }
    for (int axis = grid->has_frames; axis < grid->rank; axis++) {
        const int left = count_free(grid, part, 0);
        if (part->at[axis] == FREE && grid->shape[axis] > 1 && (left > 2 || held < view->index_count))
            WEFT_TRY(hold_axis(grid, view, held++, axis, part, err));
    }
    if (held < view->index_count)
        return weft_fail(err, WEFT_BAD_INPUT, "--index: has %d axes to hold, got %d indices", held,
                         view->index_count);
    return WEFT_OK;
}

/* The last free axis runs across. With none, one cell is drawn along the last axis. */
static void choose_directions(const weft_grid *grid, cut *part)
{
    part->across = part->up = FREE;
    for (int axis = 0; axis < grid->rank; axis++) {
        if (part->at[axis] == FREE && grid->shape[axis] > 1) {
            part->up = part->across;
            part->across = axis;
        }
    }
    if (part->across == FREE)
        part->across = grid->rank - 1;
}

static void describe(const weft_grid *grid, const cut *part, weft_figure *figure)
{
    weft_text shape = {.arena = figure->arena};
    for (int axis = grid->has_frames; axis < grid->rank; axis++)
        weft_text_add(&shape, "%s%" PRId64, shape.length ? " × " : "", grid->shape[axis]);
    if (shape.length)
        weft_figure_add_remark(figure, "shape %s", weft_text_string(&shape));
    for (int axis = grid->has_frames; axis < grid->rank; axis++)
        if (part->at[axis] != FREE || (grid->shape[axis] == 1 && grid->first[axis] != 0))
            weft_figure_add_remark(figure, "%s = %" PRId64, grid->axis_names[axis],
                                   grid->first[axis] + WEFT_MAX(part->at[axis], 0));
    if (grid->has_frames && part->at[0] != FREE)
        weft_figure_add_remark(figure, "frame %" PRId64 " of 0 to %" PRId64, part->at[0], grid->shape[0] - 1);
}

static weft_quantity index_along(const weft_grid *grid, int axis)
{
    return (weft_quantity){.name = grid->axis_names[axis], .is_index = true};
}

/* Takes the cells of the cut in C order, counted from its corner. */
typedef struct {
    weft_panel *panel;
    weft_pen pens[MOST_CURVES];
    bool has_curves_in_columns;
    int64_t first_x;
} filler;

static void fill_cell(filler *to, int64_t column, int64_t row, double value)
{
    if (to->panel->kind == WEFT_PANEL_SLICE)
        weft_slice_add(to->panel, column, row, value);
    else if (to->has_curves_in_columns)
        weft_pen_add(&to->pens[column], (double)(to->first_x + row), value);
    else
        weft_pen_add(&to->pens[row], (double)(to->first_x + column), value);
}

static weft_status read_bands(const weft_grid *grid, const cut *part, int64_t columns, int64_t rows,
                              filler *to, double *band, weft_error *err)
{
    int64_t start[WEFT_GRID_MOST_AXES], count[WEFT_GRID_MOST_AXES];
    const int64_t band_columns = WEFT_MIN(columns, BAND_CELLS), band_rows = BAND_CELLS / band_columns;
    for (int64_t row = 0; row < rows; row += band_rows) {
        for (int64_t column = 0; column < columns; column += band_columns) {
            const int64_t width = WEFT_MIN(band_columns, columns - column);
            const int64_t height = WEFT_MIN(band_rows, rows - row);
            for (int axis = 0; axis < grid->rank; axis++) {
                start[axis] = WEFT_MAX(part->at[axis], 0) + (axis == part->across ? column
                                                             : axis == part->up   ? row
                                                                                  : 0);
                count[axis] = axis == part->across ? width : axis == part->up ? height : 1;
            }
            WEFT_TRY(weft_grid_read(grid, start, count, band, err));
            for (int64_t y = 0; y < height; y++)
                for (int64_t x = 0; x < width; x++)
                    fill_cell(to, column + x, row + y, band[y * width + x]);
        }
    }
    return WEFT_OK;
}

static void start_panel(const weft_grid *grid, const cut *part, int64_t columns, int64_t rows,
                        weft_figure *figure, filler *to)
{
    const int64_t fewer = WEFT_MIN(columns, rows), more = WEFT_MAX(columns, rows);
    if (part->up != FREE && (fewer > MOST_CURVES || more < SHORTEST_SERIES)) {
        to->panel =
            weft_figure_add_panel(figure, WEFT_PANEL_SLICE, index_along(grid, part->across), grid->value);
        to->panel->y = index_along(grid, part->up);
        weft_slice_start(figure, to->panel, columns, rows);
        to->panel->slice.first[0] = grid->first[part->across];
        to->panel->slice.first[1] = grid->first[part->up];
        return;
    }
    to->has_curves_in_columns = rows > columns;
    const int along = to->has_curves_in_columns ? part->up : part->across;
    const int other = to->has_curves_in_columns ? part->across : part->up;
    to->panel = weft_figure_add_panel(figure, WEFT_PANEL_CURVES, index_along(grid, along), grid->value);
    to->first_x = grid->first[along] + WEFT_MAX(part->at[along], 0);
    for (int64_t i = 0; i < fewer; i++) {
        const char *name = other == FREE ? grid->value.name
                                         : weft_arena_format(figure->arena, "%s = %" PRId64,
                                                             grid->axis_names[other], grid->first[other] + i);
        to->pens[i] = weft_pen_start(figure, to->panel, name, more);
    }
}

weft_status weft_grid_add_panel(const weft_grid *grid, const weft_view *view, weft_figure *figure,
                                int64_t *frame, weft_error *err)
{
    *frame = FREE;
    for (int axis = 0; axis < grid->rank; axis++) {
        if (grid->shape[axis] == 0) {
            weft_figure_add_panel(figure, WEFT_PANEL_CURVES, index_along(grid, axis), grid->value);
            return WEFT_OK;
        }
    }
    cut part;
    WEFT_TRY(hold_axes(grid, view, figure->arena, &part, err));
    choose_directions(grid, &part);
    describe(grid, &part, figure);
    if (grid->has_frames)
        *frame = part.at[0];

    const int64_t columns = part.at[part.across] == FREE ? grid->shape[part.across] : 1;
    const int64_t rows = part.up == FREE ? 1 : grid->shape[part.up];
    filler to = {0};
    start_panel(grid, &part, columns, rows, figure, &to);
    return read_bands(grid, &part, columns, rows, &to, WEFT_NEW(figure->arena, double, BAND_CELLS), err);
}
