/* The results of a transport case: tallies with their errors, k by cycle, and a slice of the geometry. */
#include <math.h>
#include <string.h>

#include "plot/read/grid.h"

static const weft_quantity lengths[] = {
    {.name = "x", .unit = "cm"}, {.name = "y", .unit = "cm"}, {.name = "z", .unit = "cm"}};

/* In the order of a tally's axes, before x, y and z. */
static const struct {
    const char *grid;
    weft_quantity quantity;
} filters[] = {{"mu", {.name = "mu"}},
               {"azi", {.name = "azimuth", .unit = "rad"}},
               {"energy", {.name = "group", .is_index = true}},
               {"time", {.name = "time", .unit = "s", .takes_prefix = true}}};

typedef struct {
    const char *tally, *score; /* the group, and a name in it */
    bool has_grids, has_mesh;  /* OpenMC's layout has none */
} score_details;

typedef struct {
    weft_categories materials;
    const char *const *datasets; /* that hold their numbers */
} geometry_details;

/* A filter with one bin has no axis. */
static weft_status describe_axes(const weft_plot_result *result, weft_arena *arena, weft_grid *grid,
                                 weft_error *err)
{
    const score_details *details = result->details;
    const size_t count = WEFT_COUNT(filters) + (details->has_mesh ? WEFT_COUNT(lengths) : 0);
    int axis = 0;
    for (size_t n = 0; n < count && axis < grid->rank; n++) {
        weft_quantity quantity =
            n < WEFT_COUNT(filters) ? filters[n].quantity : lengths[n - WEFT_COUNT(filters)];
        const char *name = n < WEFT_COUNT(filters) ? filters[n].grid : quantity.name;
        weft_plot_numbers edges;
        WEFT_TRY(weft_plot_numbers_read(
            arena, result->path, weft_arena_format(arena, "%s/grid/%s", details->tally, name), &edges, err));
        if (edges.count <= 2)
            continue;
        if (edges.count != grid->shape[axis] + 1)
            return weft_fail(err, WEFT_BAD_INPUT, "the grid %s does not fit the tally", name);
        /* Times that span decades, perhaps after a first bin from 0. */
        quantity.is_log = quantity.takes_prefix && edges.values[1] > 0 &&
                          edges.values[edges.count - 1] > 1e3 * (double)edges.count * edges.values[1];
        if (quantity.is_log && edges.values[0] <= 0)
            edges.values[0] = edges.values[1] * edges.values[1] / edges.values[2];
        grid->axis_names[axis] = name;
        grid->coordinates[axis++] = (weft_coordinates){quantity, edges.values};
    }
    return WEFT_OK;
}

static weft_status read_score(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                              weft_error *err)
{
    static const char *const by_position[WEFT_GRID_MOST_AXES] = {"i", "j", "k", "l", "m", "n", "o", "p"};
    const score_details *details = result->details;
    weft_grid grid;
    weft_status status = weft_grid_open(figure->arena, result->path, result->dataset, &grid, err);
    memcpy(grid.axis_names, by_position, sizeof by_position);
    grid.value.name = details->score;
    grid.errors = weft_arena_format(figure->arena, "%s/%s/sdev", details->tally, details->score);
    if (status == WEFT_OK && details->has_grids)
        status = describe_axes(result, figure->arena, &grid, err);
    int64_t frame;
    if (status == WEFT_OK)
        status = weft_grid_add_panel(&grid, view, figure, &frame, err);
    weft_grid_close(&grid);
    return status;
}

static weft_status read_scalar(const weft_plot_result *result, weft_arena *arena, const char *dataset,
                               double *out, weft_error *err)
{
    weft_plot_numbers numbers;
    WEFT_TRY(weft_plot_numbers_read(arena, result->path, dataset, &numbers, err));
    if (numbers.count != 1)
        return weft_fail(err, WEFT_BAD_INPUT, "%s is not one number", dataset);
    *out = numbers.values[0];
    return WEFT_OK;
}

/* Each cycle's k, and from the second active one the mean so far with its standard error. */
static weft_status read_cycles(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                               weft_error *err)
{
    WEFT_TRY(weft_view_of_curves(view, false, err));
    weft_plot_numbers k;
    double inactive = 0;
    WEFT_TRY(weft_plot_numbers_read(figure->arena, result->path, result->dataset, &k, err));
    WEFT_TRY(read_scalar(result, figure->arena, "settings/N_inactive", &inactive, err));
    if (!(inactive >= 0 && inactive <= (double)k.count - 2))
        return weft_fail(err, WEFT_BAD_INPUT, "k_cycle has fewer than 2 active cycles");
    weft_panel *panel =
        weft_figure_add_panel(figure, WEFT_PANEL_CURVES, (weft_quantity){.name = "cycle", .is_index = true},
                              (weft_quantity){.name = "k"});
    const int64_t first = (int64_t)inactive;
    weft_pen running = weft_pen_start(figure, panel, "mean of the active cycles", k.count - first - 1);
    weft_pen each = weft_pen_start(figure, panel, "each cycle", k.count);
    each.curve->style = WEFT_CURVE_DOTS;
    double mean = 0, squares = 0, error = 0;
    for (int64_t cycle = 0; cycle < k.count; cycle++) {
        weft_pen_add(&each, (double)cycle + 1, k.values[cycle]);
        if (cycle < first)
            continue;
        const double count = (double)(cycle - first + 1), gap = k.values[cycle] - mean;
        mean += gap / count;
        squares += gap * (k.values[cycle] - mean);
        if (cycle == first)
            continue;
        error = sqrt(squares / (count * (count - 1)));
        weft_pen_add_with_error(&running, (double)cycle + 1, mean, error);
    }
    weft_figure_add_remark(figure, "k = %.5f ± %.5f", mean, error);
    return WEFT_OK;
}

static weft_status describe_slice(const weft_plot_result *result, weft_figure *figure, weft_grid *grid,
                                  weft_error *err)
{
    const geometry_details *details = result->details;
    weft_arena *arena = figure->arena;
    const char **names =
        weft_arena_copy(arena, details->materials.names, (size_t)details->materials.count, sizeof *names);
    for (int n = 0; n < details->materials.count; n++) {
        double number = 0;
        WEFT_TRY(read_scalar(result, arena, details->datasets[n], &number, err));
        if (number >= 0 && number < details->materials.count)
            names[(int)number] = details->materials.names[n];
    }
    grid->categories = (weft_categories){names, details->materials.count};
    grid->value.name = "material";
    int axis = 0;
    for (size_t n = WEFT_COUNT(lengths); n-- > 0;) {
        weft_plot_numbers ends;
        WEFT_TRY(weft_plot_numbers_read(
            arena, result->path, weft_arena_format(arena, "geometry/%s", lengths[n].name), &ends, err));
        if (ends.count == 1)
            weft_figure_add_remark(figure, "%s = %g cm", lengths[n].name, ends.values[0]);
        if (ends.count != 2 || axis == grid->rank)
            continue;
        grid->axis_names[axis] = lengths[n].name;
        grid->coordinates[axis] = (weft_coordinates){
            lengths[n], weft_even_edges(arena, ends.values[0], ends.values[1], grid->shape[axis])};
        axis++;
    }
    return axis == grid->rank ? WEFT_OK
                              : weft_fail(err, WEFT_BAD_INPUT, "geometry/x, y and z do not fit the slice");
}

static weft_status read_geometry(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                 weft_error *err)
{
    weft_grid grid;
    int64_t frame;
    weft_status status = weft_grid_open(figure->arena, result->path, result->dataset, &grid, err);
    if (status == WEFT_OK)
        status = describe_slice(result, figure, &grid, err);
    if (status == WEFT_OK)
        status = weft_grid_add_panel(&grid, view, figure, &frame, err);
    weft_grid_close(&grid);
    return status;
}

static void show_geometry(weft_results *results)
{
    static const char start[] = "geometry/materials/";
    WEFT_LIST(const char *) names = {0}, datasets = {0};
    WEFT_EACH (n, results->list) {
        const char *dataset = results->list.items[n].name;
        if (strncmp(dataset, start, strlen(start)) == 0) {
            WEFT_PUSH(results->arena, datasets, dataset);
            WEFT_PUSH(results->arena, names, dataset + strlen(start));
        }
    }
    const geometry_details details = {{names.items, names.count}, datasets.items};
    weft_plot_result *slice = weft_results_dataset(results, "geometry/slice");
    slice->name = "geometry";
    slice->read = read_geometry;
    slice->details = weft_arena_copy(results->arena, &details, 1, sizeof details);
    slice->is_repeat = false;
}

/* For a dataset tallies/NAME/SCORE/mean. A single value stays a number, beside its error. */
static void show_score(weft_results *results, weft_plot_result *result)
{
    weft_arena *arena = results->arena;
    const char *name = result->name + strlen("tallies/"), *score = strchr(name, '/'),
               *last = strrchr(name, '/');
    if (score == last || strncmp(score, "/grid/", strlen("/grid/")) == 0)
        return;
    result->is_repeat = !result->is_scalar && strcmp(last, "/mean") != 0;
    if (result->is_scalar || result->is_repeat)
        return;
    score_details *details = WEFT_NEW(arena, score_details, 1);
    details->tally = weft_arena_format(arena, "%.*s", (int)(score - result->name), result->name);
    details->score = weft_arena_format(arena, "%.*s", (int)(last - score - 1), score + 1);
    details->has_grids =
        weft_results_dataset(results, weft_arena_format(arena, "%s/grid/mu", details->tally));
    details->has_mesh = weft_results_dataset(results, weft_arena_format(arena, "%s/grid/x", details->tally));
    result->name = weft_arena_format(arena, "%s/%s", details->tally, details->score);
    result->details = details;
    result->read = read_score;
}

weft_status weft_find_transport_results(weft_results *results, weft_error *err)
{
    (void)err;
    if (!weft_results_dataset(results, "lost_particles") || !weft_results_dataset(results, "geometry/slice"))
        return WEFT_OK;
    for (const char *const *group =
             (const char *const[]){"tallies/", "geometry/", "settings/", "runtime/", NULL};
         *group; group++)
        weft_results_mark_repeats(results, *group);
    WEFT_EACH (n, results->list)
        if (strncmp(results->list.items[n].name, "tallies/", strlen("tallies/")) == 0)
            show_score(results, &results->list.items[n]);
    weft_plot_result *cycles = weft_results_dataset(results, "k_cycle");
    if (cycles)
        cycles->read = read_cycles;
    show_geometry(results);
    return WEFT_OK;
}
