/* A far field's table, as patterns in one plane, or as the spectrum in one direction. */
#include <inttypes.h>
#include <string.h>

#include "plot/read/fdtd.h"
#include "plot/read/table.h"

enum { MOST_PATTERNS = 6, PATTERN_DEPTH_DB = 50 };

enum { FREQUENCY, THETA, PHI, E_THETA, E_PHI = 5, RCS = 8, FAR_FIELD_COLUMNS };

typedef struct {
    weft_table table;
    int count[3], stride[3]; /* in rows, by FREQUENCY, THETA and PHI */
    double radians_per_angle;
    int held, swept;     /* THETA and PHI, in either order */
    int index, opposite; /* along `held`; the second is -1 unless a phi half a turn on completes the plane */
} far_field;

static int count_rows_like_the_first(const weft_table *table, int last_column)
{
    for (int row = 1; row < table->row_count; row++)
        for (int column = 0; column <= last_column; column++)
            if (weft_table_cell(table, row, column) != weft_table_cell(table, 0, column))
                return row;
    return table->row_count;
}

static weft_status find_directions(far_field *field, weft_error *err)
{
    const int rows = field->table.row_count, directions = count_rows_like_the_first(&field->table, FREQUENCY);
    const int phis = count_rows_like_the_first(&field->table, THETA);
    if (rows % directions != 0 || directions % phis != 0)
        return weft_fail(err, WEFT_BAD_INPUT, "line %d: the rows end within a frequency's directions",
                         rows + 1);
    memcpy(field->count, (int[]){rows / directions, directions / phis, phis}, sizeof field->count);
    memcpy(field->stride, (int[]){directions, phis, 1}, sizeof field->stride);
    return WEFT_OK;
}

static double angle_at(const far_field *field, int axis, int index)
{
    return weft_table_cell(&field->table, index * field->stride[axis], axis) * field->radians_per_angle;
}

static weft_status choose_plane(far_field *field, const weft_view *view, weft_error *err)
{
    static const char *const names[] = {[THETA] = "theta", [PHI] = "phi"};
    if (view->axis_count > 1 || view->index_count > 1)
        return weft_fail(err, WEFT_BAD_INPUT, "--axis, --index: a far field holds just one angle fixed");
    field->held = field->count[THETA] > 1 ? PHI : THETA;
    if (view->axis_count) {
        field->held = strcmp(view->axes[0], names[THETA]) == 0 ? THETA : PHI;
        if (strcmp(view->axes[0], names[field->held]) != 0)
            return weft_fail(err, WEFT_BAD_INPUT, "--axis: has no axis \"%s\"; it has theta, phi",
                             view->axes[0]);
    }
    field->swept = THETA + PHI - field->held;
    const int count = field->count[field->held];
    const int64_t index = view->index_count ? view->indices[0] : field->held == THETA ? count / 2 : 0;
    if (index < 0 || index >= count)
        return weft_fail(err, WEFT_BAD_INPUT, "--index: expected 0 to %d along %s, got %" PRId64, count - 1,
                         names[field->held], index);
    field->index = (int)index;
    field->opposite = -1;
    for (int i = 0; field->held == PHI && i < count; i++)
        if (cos(angle_at(field, PHI, i) - angle_at(field, PHI, field->index)) < -cos(0.1 * DEGREE))
            field->opposite = i;
    return WEFT_OK;
}

/* A null stays finite, so that its curve goes to the centre and does not break. */
static double decibels(const far_field *field, int row, bool is_rcs)
{
    const weft_table *table = &field->table;
    const double amplitude =
        is_rcs ? sqrt(weft_table_cell(table, row, RCS))
               : hypot(weft_table_cell(table, row, E_THETA), weft_table_cell(table, row, E_PHI));
    return amplitude == 0 ? -600 : 20 * log10(amplitude);
}

static weft_quantity level_axis(bool is_rcs)
{
    return is_rcs ? (weft_quantity){"RCS", .unit = "dBsm"} : (weft_quantity){"r |E|", .unit = "dB re 1 V/Hz"};
}

static const char *format_frequency(weft_arena *arena, double hertz)
{
    static const char *const prefixes[] = {"", "k", "M", "G"};
    size_t thousands = 0;
    for (; hertz >= 999.95 && thousands + 1 < WEFT_COUNT(prefixes); thousands++)
        hertz /= 1000;
    return weft_arena_format(arena, "%.4g %sHz", hertz, prefixes[thousands]);
}

static void add_pattern(weft_figure *figure, weft_panel *panel, const far_field *field, int frequency,
                        bool is_rcs)
{
    const int first_row = frequency * field->stride[FREQUENCY], count = field->count[field->swept];
    const bool has_back = field->opposite >= 0;
    const char *name = format_frequency(figure->arena, weft_table_cell(&field->table, first_row, FREQUENCY));
    weft_pen pen = weft_pen_start(figure, panel, name, has_back ? 2 * count : count);
    for (int step = has_back ? -count : 0; step < count; step++) {
        const int along = step < 0 ? -step - 1 : step, plane = step < 0 ? field->opposite : field->index;
        const int row = first_row + plane * field->stride[field->held] + along * field->stride[field->swept];
        weft_pen_add(&pen, (step < 0 ? -1 : 1) * angle_at(field, field->swept, along),
                     decibels(field, row, is_rcs));
    }
}

/* Down from the peak in whole fives of decibels, and not so far that nulls squeeze the lobes. */
static void choose_levels(weft_panel *panel)
{
    double least = INFINITY, peak = -INFINITY, weakest_peak = INFINITY;
    WEFT_EACH (c, panel->curves) {
        double own_peak = NAN;
        WEFT_EACH (i, panel->curves.items[c]->points) {
            least = fmin(least, panel->curves.items[c]->points.items[i].y);
            own_peak = fmax(own_peak, panel->curves.items[c]->points.items[i].y);
        }
        peak = fmax(peak, own_peak);
        weakest_peak = fmin(weakest_peak, own_peak);
    }
    panel->value.has_range = isfinite(peak);
    panel->value.high = 5 * ceil(peak / 5);
    panel->value.low = 5 * floor(fmax(least, fmin(peak - PATTERN_DEPTH_DB, weakest_peak - 10)) / 5) - 5;
}

static void add_patterns(weft_figure *figure, const far_field *field, int first, int last, bool is_rcs)
{
    const weft_quantity angle = {.name = field->swept == THETA ? "θ" : "φ"};
    weft_panel *panel = weft_figure_add_panel(figure, WEFT_PANEL_POLAR, angle, level_axis(is_rcs));
    const int count = WEFT_MIN(last - first + 1, MOST_PATTERNS);
    for (int i = 0; i < count; i++)
        add_pattern(figure, panel, field, first + (count > 1 ? i * (last - first) / (count - 1) : 0), is_rcs);
    choose_levels(panel);
}

static void add_level_spectrum(weft_figure *figure, const probe_file *file, const far_field *field,
                               bool is_rcs)
{
    weft_panel *panel =
        weft_figure_add_panel(figure, WEFT_PANEL_CURVES, frequency_axis(file), level_axis(is_rcs));
    weft_pen pen = weft_pen_start(figure, panel, panel->value.name, field->count[FREQUENCY]);
    for (int i = 0; i < field->count[FREQUENCY]; i++) {
        const int row = i * field->stride[FREQUENCY] + field->index * field->stride[field->held];
        weft_pen_add(&pen, weft_table_cell(&field->table, row, FREQUENCY), decibels(field, row, is_rcs));
    }
}

static void describe_plane(weft_figure *figure, const far_field *field)
{
    static const char *const symbols[] = {[THETA] = "θ", [PHI] = "φ"};
    weft_figure_add_remark(figure, "%s = %.4g°", symbols[field->held],
                           angle_at(field, field->held, field->index) / DEGREE);
    if (field->count[field->swept] == 1)
        weft_figure_add_remark(figure, "%s = %.4g°", symbols[field->swept],
                               angle_at(field, field->swept, 0) / DEGREE);
    else if (field->opposite >= 0)
        weft_figure_add_remark(figure, "and φ = %.4g° at negative θ",
                               angle_at(field, PHI, field->opposite) / DEGREE);
    if (fmax(angle_at(field, THETA, field->count[THETA] - 1), angle_at(field, PHI, field->count[PHI] - 1)) >
        361 * DEGREE)
        weft_figure_add_remark(figure, "angles pass a full turn: the run took them as radians");
}

weft_status weft_read_far_field(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                weft_error *err)
{
    const probe_file *file = result->details;
    far_field field = {.radians_per_angle = file->radians_per_angle};
    WEFT_TRY(weft_table_read(figure->arena, result->path, FAR_FIELD_COLUMNS, &field.table, err));
    if (field.table.row_count == 0) {
        weft_figure_add_panel(figure, WEFT_PANEL_CURVES, frequency_axis(file), level_axis(true));
        return WEFT_OK;
    }
    WEFT_TRY(find_directions(&field, err));
    WEFT_TRY(choose_plane(&field, view, err));
    int64_t last = 0;
    WEFT_TRY(weft_view_frame(view, field.count[FREQUENCY], &last, err));
    describe_plane(figure, &field);
    const bool is_pattern = field.count[field.swept] > 1 || view->has_frame;
    if (is_pattern && !view->has_frame && field.count[FREQUENCY] > MOST_PATTERNS)
        weft_figure_add_remark(figure, "%d of %d frequencies", MOST_PATTERNS, field.count[FREQUENCY]);
    for (int is_rcs = 1; is_rcs >= 0; is_rcs--) {
        if (is_pattern)
            add_patterns(figure, &field, view->has_frame ? (int)last : 0, (int)last, is_rcs);
        else
            add_level_spectrum(figure, file, &field, is_rcs);
    }
    return WEFT_OK;
}
