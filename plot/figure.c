#include "plot/figure.h"

#include <math.h>
#include <string.h>

enum {
    MOST_RUNS = 1400, /* about one for each sample across a panel */
    RUNS_IN_AN_E_FOLD = 200,
    SLICE_WIDTH = 580,
    WIDTH_BESIDE_LEGEND = 520,
    SLICE_HEIGHT = 500,
    THINNEST_SLICE = 140,
};

weft_panel *weft_figure_add_panel(weft_figure *figure, weft_panel_kind kind, weft_quantity x,
                                  weft_quantity value)
{
    weft_panel *panel = WEFT_NEW(figure->arena, weft_panel, 1);
    *panel = (weft_panel){.kind = kind, .x = x, .value = value};
    WEFT_PUSH(figure->arena, figure->panels, panel);
    return panel;
}

void weft_figure_add_remark(weft_figure *figure, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *remark = weft_arena_vformat(figure->arena, format, values);
    va_end(values);
    figure->subtitle =
        figure->subtitle ? weft_arena_format(figure->arena, "%s, %s", figure->subtitle, remark) : remark;
}

static void count_value(weft_panel *panel, double value)
{
    panel->non_finite_count += !isfinite(value);
    panel->non_positive_count += isfinite(value) && value <= 0;
}

weft_pen weft_pen_start(weft_figure *figure, weft_panel *panel, const char *name, int64_t count)
{
    weft_curve *curve = WEFT_NEW(figure->arena, weft_curve, 1);
    curve->name = name;
    WEFT_PUSH(figure->arena, panel->curves, curve);
    return (weft_pen){.arena = figure->arena, .panel = panel, .curve = curve, .count = count};
}

static void keep(weft_pen *pen, struct weft_kept_point kept)
{
    WEFT_PUSH(pen->arena, pen->curve->points, kept.point);
    WEFT_PUSH(pen->arena, pen->curve->errors, kept.error);
}

static void end_run(weft_pen *pen, double x)
{
    /* A logarithmic axis spreads the first points out. */
    const int64_t length = pen->count / MOST_RUNS;
    pen->run_end =
        pen->added + (pen->panel->x.is_log ? WEFT_MIN(length, pen->added / RUNS_IN_AN_E_FOLD) : length);
    if (!pen->run_has_values) {
        keep(pen, (struct weft_kept_point){.point = {x, NAN}});
        return;
    }
    const bool rises = pen->least.position < pen->greatest.position;
    keep(pen, rises ? pen->least : pen->greatest);
    if (pen->least.position != pen->greatest.position)
        keep(pen, rises ? pen->greatest : pen->least);
    pen->run_has_values = false;
}

void weft_pen_add_with_error(weft_pen *pen, double x, double y, double error)
{
    const struct weft_kept_point next = {pen->added++, {x, y}, isfinite(error) ? fabs(error) : 0};
    count_value(pen->panel, y);
    if (isfinite(y)) {
        if (!pen->run_has_values || y < pen->least.point.y)
            pen->least = next;
        if (!pen->run_has_values || y > pen->greatest.point.y)
            pen->greatest = next;
        pen->run_has_values = true;
    }
    /* The first point and the last are runs of their own. */
    if (next.position == pen->run_end || pen->added >= pen->count - 1)
        end_run(pen, x);
}

void weft_pen_add(weft_pen *pen, double x, double y)
{
    weft_pen_add_with_error(pen, x, y, 0);
}

const double *weft_even_edges(weft_arena *arena, double low, double high, int64_t cells)
{
    double *edges = WEFT_NEW(arena, double, cells + 1);
    for (int64_t i = 0; i <= cells; i++)
        edges[i] = low + (high - low) * (double)i / (double)WEFT_MAX(cells, 1);
    return edges;
}

/* Lengths in one unit keep their proportions, and other cells are square. */
static void choose_size(weft_panel *panel)
{
    weft_slice *slice = &panel->slice;
    const bool is_to_scale =
        slice->edges[0] && slice->edges[1] && !panel->x.is_log && !panel->y.is_log &&
        strcmp(panel->x.unit ? panel->x.unit : "", panel->y.unit ? panel->y.unit : "") == 0;
    double lengths[2];
    for (int axis = 0; axis < 2; axis++)
        lengths[axis] = is_to_scale ? slice->edges[axis][slice->cells[axis]] - slice->edges[axis][0]
                                    : (double)slice->cells[axis];
    const double widest = panel->categories.count ? WIDTH_BESIDE_LEGEND : SLICE_WIDTH;
    const double unit = fmax(lengths[0] / widest, lengths[1] / SLICE_HEIGHT);
    for (int axis = 0; axis < 2; axis++)
        slice->size[axis] = (int)fmax(THINNEST_SLICE, round(lengths[axis] / unit));
}

void weft_slice_start(weft_figure *figure, weft_panel *panel, int64_t columns, int64_t rows)
{
    weft_slice *slice = &panel->slice;
    slice->cells[0] = columns;
    slice->cells[1] = rows;
    choose_size(panel);
    for (int axis = 0; axis < 2; axis++) {
        const int samples = slice->size[axis] * WEFT_PLOT_DENSITY;
        slice->block_count[axis] = slice->edges[axis] ? samples : (int)WEFT_MIN(slice->cells[axis], samples);
    }
    const int count = slice->block_count[0] * slice->block_count[1];
    slice->blocks = WEFT_NEW(figure->arena, weft_slice_block, count);
    for (int i = 0; i < count; i++)
        slice->blocks[i] = (weft_slice_block){INFINITY, -INFINITY};
}

/* The block at which a cell starts. */
static int64_t block_at(const weft_panel *panel, int axis, int64_t cell)
{
    const weft_slice *slice = &panel->slice;
    if (!slice->edges[axis])
        return cell * slice->block_count[axis] / slice->cells[axis];
    const double low = slice->edges[axis][0], high = slice->edges[axis][slice->cells[axis]];
    const double edge = slice->edges[axis][cell];
    const double share =
        (axis ? panel->y : panel->x).is_log ? log(edge / low) / log(high / low) : (edge - low) / (high - low);
    return (int64_t)(fmin(fmax(share, 0), 1) * slice->block_count[axis]);
}

void weft_slice_add(weft_panel *panel, int64_t column, int64_t row, double value)
{
    const weft_slice *slice = &panel->slice;
    const int64_t left = WEFT_MIN(block_at(panel, 0, column), slice->block_count[0] - 1);
    const int64_t bottom = WEFT_MIN(block_at(panel, 1, row), slice->block_count[1] - 1);
    const int64_t right = block_at(panel, 0, column + 1), top = block_at(panel, 1, row + 1);
    count_value(panel, value);
    for (int64_t y = bottom; y == bottom || y < top; y++) {
        for (int64_t x = left; x == left || x < right; x++) {
            weft_slice_block *block = &slice->blocks[y * slice->block_count[0] + x];
            /* A NaN stays, since nothing compares beyond it. */
            if (value < block->least || isnan(value))
                block->least = value;
            if (value > block->greatest)
                block->greatest = value;
        }
    }
}
