/* The results of a channel case: its history, and its profiles in wall units. */
#include <math.h>

#include "plot/read/grid.h"

enum { TIME, LOWER_SLOPE, UPPER_SLOPE, FLOW_X = 5, FORCE_X, FLOW_Z, FORCE_Z, CFL, STEP, COLUMNS };
enum { VELOCITIES = 3, FEWEST_POINTS = 5 };

static const weft_quantity time_axis = {.name = "time"};

typedef struct {
    double viscosity, half_height;
    const double *y; /* from wall to wall */
    int64_t points;
} channel;

static weft_status read_channel(weft_arena *arena, const char *path, channel *out, weft_error *err)
{
    weft_plot_numbers y, viscosity;
    WEFT_TRY(weft_plot_numbers_read(arena, path, "y", &y, err));
    WEFT_TRY(weft_plot_numbers_read(arena, path, "viscosity", &viscosity, err));
    if (y.count < FEWEST_POINTS || viscosity.count != 1)
        return weft_fail(err, WEFT_BAD_INPUT, "/y and /viscosity are not those of a channel");
    *out =
        (channel){viscosity.values[0], (y.values[y.count - 2] - y.values[1]) / 2, y.values + 1, y.count - 2};
    return WEFT_OK;
}

static weft_status read_rows(weft_arena *arena, const char *path, const char *dataset, int64_t fewest_rows,
                             int64_t columns, weft_plot_numbers *out, weft_error *err)
{
    WEFT_TRY(weft_plot_numbers_read(arena, path, dataset, out, err));
    if (out->shape[out->rank - 1] != columns || out->count < fewest_rows * columns)
        return weft_fail(err, WEFT_BAD_INPUT, "/%s does not have the shape that a channel's has", dataset);
    return WEFT_OK;
}

static weft_panel *add_panel(weft_figure *figure, weft_quantity x, const char *name)
{
    return weft_figure_add_panel(figure, WEFT_PANEL_CURVES, x, (weft_quantity){.name = name});
}

/* With a `scale`, the root of the column's size times that. */
static void add_column(weft_figure *figure, weft_panel *panel, const char *name,
                       const weft_plot_numbers *rows, int64_t column, double scale)
{
    const int64_t columns = rows->shape[rows->rank - 1];
    weft_pen pen = weft_pen_start(figure, panel, name, rows->count / columns);
    for (const double *row = rows->values; row < rows->values + rows->count; row += columns)
        weft_pen_add(&pen, row[TIME], scale ? scale * sqrt(fabs(row[column])) : row[column]);
}

static weft_status read_history(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                weft_error *err)
{
    WEFT_TRY(weft_view_of_curves(view, false, err));
    channel flow;
    weft_plot_numbers rows;
    WEFT_TRY(read_channel(figure->arena, result->path, &flow, err));
    WEFT_TRY(read_rows(figure->arena, result->path, "runtime", 1, COLUMNS, &rows, err));
    weft_panel *friction = add_panel(figure, time_axis, "friction Reynolds number");
    add_column(figure, friction, "lower wall", &rows, LOWER_SLOPE, flow.half_height / sqrt(flow.viscosity));
    add_column(figure, friction, "upper wall", &rows, UPPER_SLOPE, flow.half_height / sqrt(flow.viscosity));
    weft_panel *rate = add_panel(figure, time_axis, "flow rate");
    add_column(figure, rate, "along x", &rows, FLOW_X, 0);
    add_column(figure, rate, "along z", &rows, FLOW_Z, 0);
    add_column(figure, add_panel(figure, time_axis, "time step"), "dt", &rows, STEP, 0);
    return WEFT_OK;
}

static weft_status read_scalar_history(const weft_plot_result *result, const weft_view *view,
                                       weft_figure *figure, weft_error *err)
{
    WEFT_TRY(weft_view_of_curves(view, false, err));
    static const char *const figures[] = {"slope at the lower wall", "slope at the upper wall", "integral"};
    weft_plot_numbers rows;
    WEFT_TRY(weft_plot_numbers_read(figure->arena, result->path, "runtime_phi", &rows, err));
    const int64_t scalars = (rows.shape[rows.rank - 1] - 1) / 4;
    for (int64_t which = 0; which < (int64_t)WEFT_COUNT(figures); which++) {
        weft_panel *panel = add_panel(figure, time_axis, figures[which]);
        for (int scalar = 0; scalar < scalars; scalar++)
            add_column(figure, panel, weft_arena_format(figure->arena, "scalar %d", scalar + 1), &rows,
                       1 + which * scalars + scalar, 0);
    }
    return WEFT_OK;
}

/* One half of the channel, seen from its wall. */
typedef struct {
    const channel *flow;
    bool is_upper;
    double friction_velocity; /* with the sign of the shear */
} half;

static int64_t point_of(const half *side, int64_t from_wall)
{
    return side->is_upper ? side->flow->points - 1 - from_wall : from_wall;
}

static double distance(const half *side, int64_t from_wall)
{
    return fabs(side->flow->y[point_of(side, from_wall)] - side->flow->y[point_of(side, 0)]);
}

/* The shear is that of the parabola through the three points at the wall. */
static half half_of(const channel *flow, bool is_upper, const double *u)
{
    half side = {flow, is_upper, 0};
    const double near = distance(&side, 1), far = distance(&side, 2), wall = u[point_of(&side, 0)];
    const double shear =
        ((u[point_of(&side, 1)] - wall) * far / near - (u[point_of(&side, 2)] - wall) * near / far) /
        (far - near);
    side.friction_velocity = copysign(sqrt(flow->viscosity * fabs(shear)), shear);
    return side;
}

/* Draws (values - values at the wall) / unit. The upper half is dashed. */
static void add_half(weft_figure *figure, weft_panel *panel, const half *side, const char *name,
                     const double *values, double unit)
{
    const int64_t count = side->flow->points / 2;
    weft_pen pen = weft_pen_start(
        figure, panel, weft_arena_format(figure->arena, "%s, %s", name, side->is_upper ? "upper" : "lower"),
        count);
    pen.curve->style = side->is_upper ? WEFT_CURVE_DASHED : WEFT_CURVE_SOLID;
    for (int64_t n = 1; n <= count; n++)
        weft_pen_add(&pen, distance(side, n) * fabs(side->friction_velocity) / side->flow->viscosity,
                     (values[point_of(side, n)] - values[point_of(side, 0)]) / unit);
}

static void add_log_law(weft_figure *figure, weft_panel *panel, double centre)
{
    const double from = 10, karman = 0.41, intercept = 5.2;
    if (!(centre > from))
        return;
    weft_pen pen = weft_pen_start(figure, panel, "ln(y+) / 0.41 + 5.2", 2);
    pen.curve->style = WEFT_CURVE_DASHED;
    weft_pen_add(&pen, from, log(from) / karman + intercept);
    weft_pen_add(&pen, centre, log(centre) / karman + intercept);
}

static void add_scalars(weft_figure *figure, const channel *flow, const weft_plot_numbers *profiles,
                        const char *name)
{
    const int64_t fields = profiles->count / flow->points;
    weft_panel *panel = fields > VELOCITIES ? add_panel(figure, (weft_quantity){.name = "y"}, name) : NULL;
    for (int field = VELOCITIES; field < fields; field++) {
        weft_pen pen = weft_pen_start(figure, panel, weft_arena_format(figure->arena, "scalar %d", field - 2),
                                      flow->points);
        for (int64_t point = 0; point < flow->points; point++)
            weft_pen_add(&pen, flow->y[point], profiles->values[field * flow->points + point]);
    }
}

static weft_status read_profiles(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                 weft_error *err)
{
    WEFT_TRY(weft_view_of_curves(view, false, err));
    channel flow;
    weft_plot_numbers mean, rms, uv;
    WEFT_TRY(read_channel(figure->arena, result->path, &flow, err));
    WEFT_TRY(read_rows(figure->arena, result->path, "profiles/mean", VELOCITIES, flow.points, &mean, err));
    WEFT_TRY(read_rows(figure->arena, result->path, "profiles/rms", VELOCITIES, flow.points, &rms, err));
    WEFT_TRY(read_rows(figure->arena, result->path, "profiles/uv", 1, flow.points, &uv, err));
    weft_panel *law = add_panel(figure, (weft_quantity){.name = "y+", .is_log = true}, "U+");
    weft_panel *spread = add_panel(figure, (weft_quantity){.name = "y+"}, "rms+");
    weft_panel *stress = add_panel(figure, (weft_quantity){.name = "y+"}, "-uv+");
    double centre = 0;
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        const half side = half_of(&flow, is_upper, mean.values);
        const double speed = fabs(side.friction_velocity),
                     reynolds = speed * flow.half_height / flow.viscosity;
        weft_figure_add_remark(figure, "Re_tau %.4g at the %s wall", reynolds, is_upper ? "upper" : "lower");
        centre = fmax(centre, reynolds);
        add_half(figure, law, &side, "U", mean.values, side.friction_velocity);
        for (int field = 0; field < VELOCITIES; field++)
            add_half(figure, spread, &side, (const char[]){"uvw"[field], 0}, rms.values + field * flow.points,
                     speed);
        add_half(figure, stress, &side, "-uv", uv.values,
                 (is_upper ? speed : -speed) * side.friction_velocity);
    }
    add_log_law(figure, law, centre);
    add_scalars(figure, &flow, &mean, "scalar mean");
    add_scalars(figure, &flow, &rms, "scalar rms");
    return WEFT_OK;
}

weft_status weft_find_channel_results(weft_results *results, weft_error *err)
{
    (void)err;
    static const weft_plot_result drawn[] = {
        {.name = "history", .dataset = "runtime", .read = read_history},
        {.name = "scalars", .dataset = "runtime_phi", .read = read_scalar_history},
        {.name = "profiles", .dataset = "profiles/mean", .read = read_profiles},
    };
    static const char *const needed[] = {"y", "viscosity", "runtime"};
    for (size_t i = 0; i < WEFT_COUNT(needed); i++)
        if (!weft_results_dataset(results, needed[i]))
            return WEFT_OK;
    for (size_t i = 0; i < WEFT_COUNT(needed); i++)
        weft_results_dataset(results, needed[i])->is_repeat = true;
    weft_results_mark_repeats(results, "profiles/");
    for (size_t i = 0; i < WEFT_COUNT(drawn); i++) {
        weft_plot_result *source = weft_results_dataset(results, drawn[i].dataset), result = drawn[i];
        if (!source)
            continue;
        source->is_repeat = true;
        result.path = source->path;
        WEFT_PUSH(results->arena, results->list, result);
    }
    return WEFT_OK;
}
