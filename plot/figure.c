#include "plot/figure.h"

#include <math.h>

enum {
    MOST_RUNS = 1400, /* about one for each sample across a panel */
    SLICE_WIDTH = 580,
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
    return (weft_pen){.arena = figure->arena,
                      .panel = panel,
                      .curve = curve,
                      .count = count,
                      .run_length = count / MOST_RUNS + 1};
}

static void end_run(weft_pen *pen, double x)
{
    if (!pen->run_has_values) {
        WEFT_PUSH(pen->arena, pen->curve->points, (weft_point){x, NAN});
        return;
    }
    const bool rises = pen->least.position < pen->greatest.position;
    WEFT_PUSH(pen->arena, pen->curve->points, rises ? pen->least.point : pen->greatest.point);
    if (pen->least.position != pen->greatest.position)
        WEFT_PUSH(pen->arena, pen->curve->points, rises ? pen->greatest.point : pen->least.point);
    pen->run_has_values = false;
}

void weft_pen_add(weft_pen *pen, double x, double y)
{
    const struct weft_kept_point next = {pen->added++, {x, y}};
    count_value(pen->panel, y);
    if (isfinite(y)) {
        if (!pen->run_has_values || y < pen->least.point.y)
            pen->least = next;
        if (!pen->run_has_values || y > pen->greatest.point.y)
            pen->greatest = next;
        pen->run_has_values = true;
    }
    /* The first point and the last are runs of their own. */
    if (next.position % pen->run_length == 0 || pen->added >= pen->count - 1)
        end_run(pen, x);
}

void weft_slice_start(weft_figure *figure, weft_panel *panel, int64_t columns, int64_t rows)
{
    weft_slice *slice = &panel->slice;
    slice->cells[0] = columns;
    slice->cells[1] = rows;
    const double cell_size = fmin(SLICE_WIDTH / (double)columns, SLICE_HEIGHT / (double)rows);
    for (int axis = 0; axis < 2; axis++) {
        slice->size[axis] = (int)fmax(THINNEST_SLICE, round(cell_size * (double)slice->cells[axis]));
        slice->block_count[axis] = (int)WEFT_MIN(slice->cells[axis], slice->size[axis] * WEFT_PLOT_DENSITY);
    }
    const int count = slice->block_count[0] * slice->block_count[1];
    slice->blocks = WEFT_NEW(figure->arena, weft_block, count);
    for (int i = 0; i < count; i++)
        slice->blocks[i] = (weft_block){INFINITY, -INFINITY};
}

void weft_slice_add(weft_panel *panel, int64_t column, int64_t row, double value)
{
    const weft_slice *slice = &panel->slice;
    weft_block *block = &slice->blocks[row * slice->block_count[1] / slice->cells[1] * slice->block_count[0] +
                                       column * slice->block_count[0] / slice->cells[0]];
    count_value(panel, value);
    /* A NaN stays, since nothing compares beyond it. */
    if (value < block->least || isnan(value))
        block->least = value;
    if (value > block->greatest)
        block->greatest = value;
}
