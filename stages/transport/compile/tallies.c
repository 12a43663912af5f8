/* The bins of tallies and of weight windows. */
#include <math.h>

#include "stages/transport/compile/tables.h"

static bool is_even(transport_grid grid, double width)
{
    for (int n = 1; n < grid.count; n++)
        if (fabs(grid.edges[n] - (grid.edges[0] + n * width)) > 1e-12 * width + 1e-15 * fabs(grid.edges[n]))
            return false;
    return true;
}

static axis_row compile_axis(transport_tables *tables, transport_grid grid, int stride)
{
    transport_model *model = tables->model;
    static const double everything[] = {-1e90, 1e90};
    if (grid.count == 0)
        grid = (transport_grid){.count = 1, .edges = everything};
    axis_row axis = {grid.edges[0], grid.edges[grid.count], .count = grid.count, .stride = stride,
                     .first_edge = tables->edges.count + 1};
    const double width = (axis.high - axis.low) / grid.count;
    if (is_even(grid, width)) {
        axis.width = width;
        axis.per_width = 1 / width;
    }
    /* A walk that rounding takes past an end finds one more edge there. */
    TRANSPORT_PUSH(tables->edges, -INFINITY);
    for (int n = 0; n <= grid.count; n++)
        TRANSPORT_PUSH(tables->edges, grid.edges[n]);
    TRANSPORT_PUSH(tables->edges, INFINITY);
    return axis;
}

/* The first row puts every group in bin 0. */
static int add_group_bins(transport_tables *tables, const int *bins)
{
    transport_model *model = tables->model;
    if (!bins)
        return 0;
    for (int g = 0; g < model->groups; g++)
        TRANSPORT_PUSH(tables->group_bins, bins[g]);
    return tables->group_bins.count - model->groups;
}

static void compile_windows(transport_tables *tables)
{
    const transport_windows *windows = &tables->model->windows;
    for (int a = 2, stride = 1; a >= 0; stride *= windows->mesh.axes[a--].count)
        tables->common.window_axes[a] = compile_axis(tables, windows->mesh.axes[a], stride);
    tables->common.window_first_group = add_group_bins(tables, windows->group_bins);
}

void weft_transport_compile_tallies(transport_tables *tables)
{
    transport_model *model = tables->model;
    add_group_bins(tables, TRANSPORT_NEW(int, model->groups));
    tables->common.bin_count = TOTALS;
    tables->first_bins = TRANSPORT_NEW(int, model->tallies.count);
    WEFT_EACH (n, model->tallies) {
        const transport_tally *tally = &model->tallies.items[n];
        tally_row row = {.first_group = add_group_bins(tables, tally->group_bins),
                         .bins = tally->bins,
                         .score_count = tally->score_count};
        for (int a = 0; a < TALLY_AXES; a++)
            row.axes[a] = compile_axis(tables, tally->grids[a], tally->strides[a]);
        for (int score = 0; score < tally->score_count; score++)
            row.scores[score] = tally->scores[score];
        TRANSPORT_PUSH(tables->tallies, row);
        tables->first_bins[n] = tables->common.bin_count;
        tables->common.bin_count += tally->bins * tally->score_count;
    }
    if (model->windows.count > 0)
        compile_windows(tables);
}
