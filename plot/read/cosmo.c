/* The results of a cosmology case: boxes and lightcones in Mpc, and spectra and histories as curves. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/holder.h"
#include "plot/read/grid.h"
#include "stages/cosmo/cosmo.h"

static const char *const parameter_lists[] = {"redshifts", "linear_k", "linear_mass"};
enum { REDSHIFTS, LINEAR_K, LINEAR_MASS };

typedef struct {
    double box_length;
    weft_plot_numbers lists[WEFT_COUNT(parameter_lists)];
} parameters;

static const weft_quantity redshift = {.name = "Redshift"}, wavenumber = {"k", "1/Mpc", .is_log = true};

static const struct {
    const char *name;
    weft_quantity quantity;
    const char *power_unit; /* of its square */
} fields[] = {
    {"density", {.name = "Overdensity"}, NULL},
    {"velocity_z", {"Velocity along z", "Mpc/s", .is_signed = true}, "Mpc²/s²"},
    {"neutral_fraction", {"Neutral fraction", .has_range = true, .high = 1}, NULL},
    {"brightness_temp", {"Brightness", .unit = "mK"}, "mK²"},
};

/* -1 for a dataset that holds none of them. */
static int field_of(const char *dataset)
{
    for (int n = 0; n < (int)WEFT_COUNT(fields); n++)
        if (strcmp(basename(dataset), fields[n].name) == 0)
            return n;
    return -1;
}

static weft_quantity quantity_of(const char *dataset)
{
    if (field_of(dataset) >= 0)
        return fields[field_of(dataset)].quantity;
    return strstr(dataset, "_density") ? (weft_quantity){"Linear overdensity at z = 0", .is_signed = true}
                                       : (weft_quantity){"Displacement", "Mpc", .is_signed = true};
}

static weft_status place_axes(const weft_plot_result *result, weft_grid *grid, weft_arena *arena,
                              weft_error *err)
{
    static const char *const names[] = {"x", "y", "z"};
    if (grid->rank != 3 && grid->rank != 4)
        return weft_fail(err, WEFT_BAD_INPUT, "expected a box of three axes, or one for each redshift");
    grid->has_frames = grid->rank == 4;
    grid->axis_names[0] = "redshift";
    grid->value = quantity_of(result->dataset);
    const double cell =
        ((const parameters *)result->details)->box_length / (double)grid->shape[grid->has_frames];
    weft_plot_numbers distances = {0};
    if (strchr(result->dataset, '/'))
        WEFT_TRY(weft_plot_numbers_read(arena, result->path, "lightcone_distances", &distances, err));
    for (int n = 0; n < 3; n++) {
        const int axis = n + grid->has_frames;
        const bool is_distance = n == 2 && distances.count;
        const double low = is_distance ? distances.values[0] - cell / 2 : 0;
        grid->axis_names[axis] = names[n];
        grid->coordinates[axis] = (weft_coordinates){
            {is_distance ? "Comoving distance" : names[n], .unit = "Mpc"},
            weft_even_edges(arena, low, low + cell * (double)grid->shape[axis], grid->shape[axis])};
    }
    return WEFT_OK;
}

static weft_status read_box(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                            weft_error *err)
{
    const weft_plot_numbers *redshifts = &((const parameters *)result->details)->lists[REDSHIFTS];
    weft_grid grid;
    int64_t frame = -1;
    weft_status status = weft_grid_open(figure->arena, result->path, result->dataset, &grid, err);
    if (status == WEFT_OK)
        status = place_axes(result, &grid, figure->arena, err);
    if (status == WEFT_OK)
        status = weft_grid_add_panel(&grid, view, figure, &frame, err);
    if (frame >= 0 && frame < redshifts->count)
        weft_figure_add_remark(figure, "redshift %g", redshifts->values[frame]);
    weft_grid_close(&grid);
    return status;
}

/* k^3 P / (2 pi^2), the variance in each e-fold of k, without the empty bins. */
static weft_status read_spectra(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                weft_error *err)
{
    const weft_plot_numbers *redshifts = &((const parameters *)result->details)->lists[REDSHIFTS];
    weft_plot_numbers k, power;
    int64_t frame;
    WEFT_TRY(weft_view_of_curves(view, true, err));
    WEFT_TRY(weft_view_frame(view, redshifts->count, &frame, err));
    WEFT_TRY(weft_plot_numbers_read(figure->arena, result->path, "power/k", &k, err));
    WEFT_TRY(weft_plot_numbers_read(figure->arena, result->path, result->dataset, &power, err));
    if (power.count != redshifts->count * k.count)
        return weft_fail(err, WEFT_BAD_INPUT, "expected a value for each redshift and each of power/k");
    weft_panel *panel = weft_figure_add_panel(
        figure, WEFT_PANEL_CURVES, wavenumber,
        (weft_quantity){"k³ P / 2π²", fields[field_of(result->dataset)].power_unit, .is_log = true});
    int64_t filled = 0;
    for (int64_t bin = 0; bin < k.count; bin++)
        filled += k.values[bin] > 0;
    for (int64_t row = view->has_frame ? frame : 0; row <= frame; row++) {
        weft_pen pen = weft_pen_start(
            figure, panel, weft_arena_format(figure->arena, "z = %g", redshifts->values[row]), filled);
        for (int64_t bin = 0; bin < k.count; bin++)
            if (k.values[bin] > 0)
                weft_pen_add(&pen, k.values[bin],
                             pow(k.values[bin], 3) * power.values[row * k.count + bin] / (2 * M_PI * M_PI));
    }
    return WEFT_OK;
}

static weft_status add_curve(const weft_plot_result *result, const weft_view *view,
                             const weft_plot_numbers *x, const weft_quantity axes[2], weft_figure *figure,
                             weft_error *err)
{
    weft_plot_numbers y;
    WEFT_TRY(weft_view_of_curves(view, false, err));
    WEFT_TRY(weft_plot_numbers_read(figure->arena, result->path, result->dataset, &y, err));
    if (y.count != x->count)
        return weft_fail(err, WEFT_BAD_INPUT, "expected a value for each %s", axes[0].name);
    weft_pen pen = weft_pen_start(figure, weft_figure_add_panel(figure, WEFT_PANEL_CURVES, axes[0], axes[1]),
                                  axes[1].name, y.count);
    int64_t rises = 0;
    for (int64_t n = 0; n < y.count; n++) {
        weft_pen_add(&pen, x->values[n], y.values[n]);
        rises += n && x->values[n] > x->values[n - 1];
    }
    if (rises > 0 && rises < y.count - 1)
        pen.curve->style = WEFT_CURVE_DOTS;
    return WEFT_OK;
}

static weft_status read_history(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                weft_error *err)
{
    weft_plot_numbers nodes;
    WEFT_TRY(weft_plot_numbers_read(figure->arena, result->path, "node_redshifts", &nodes, err));
    weft_figure_add_remark(figure, "mean over the box");
    return add_curve(result, view, &nodes, (weft_quantity[]){redshift, quantity_of(result->dataset)}, figure,
                     err);
}

static weft_status read_linear(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                               weft_error *err)
{
    const weft_quantity axes[][2] = {
        [REDSHIFTS] = {redshift, {.name = "Growth factor"}},
        [LINEAR_K] = {wavenumber, {"Linear power at z = 0", "Mpc³", .is_log = true}},
        [LINEAR_MASS] = {{"Mass", "solar masses", .is_log = true}, {.name = "σ at z = 0"}},
    };
    const int list = strcmp(result->dataset, "linear_power") == 0 ? LINEAR_K
                     : strcmp(result->dataset, "sigma_mass") == 0 ? LINEAR_MASS
                                                                  : REDSHIFTS;
    return add_curve(result, view, &((const parameters *)result->details)->lists[list], axes[list], figure,
                     err);
}

/* The number of halos above each mass. */
static weft_status read_halos(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                              weft_error *err)
{
    enum { POINTS = 100 };
    weft_plot_numbers masses;
    WEFT_TRY(weft_view_of_curves(view, false, err));
    WEFT_TRY(weft_plot_numbers_read(figure->arena, result->path, result->dataset, &masses, err));
    double lightest = INFINITY, heaviest = 0, counts[POINTS + 1] = {0};
    for (int64_t n = 0; n < masses.count; n++) {
        if (!(masses.values[n] > 0) || isinf(masses.values[n]))
            return weft_fail(err, WEFT_BAD_INPUT, "expected masses above 0, got %g", masses.values[n]);
        lightest = fmin(lightest, masses.values[n]);
        heaviest = fmax(heaviest, masses.values[n]);
    }
    const double step = fmax(log(heaviest) - log(lightest), 1e-3) / POINTS;
    for (int64_t n = 0; n < masses.count; n++)
        counts[(int)((log(masses.values[n]) - log(lightest)) / step)]++;
    for (int n = POINTS; n > 0; n--)
        counts[n - 1] += counts[n];
    weft_panel *panel = weft_figure_add_panel(figure, WEFT_PANEL_CURVES,
                                              (weft_quantity){"Mass", "solar masses", .is_log = true},
                                              (weft_quantity){"Halos of at least this mass", .is_log = true});
    weft_pen pen = weft_pen_start(figure, panel, "halos", masses.count ? POINTS : 0);
    for (int n = 0; n < POINTS && masses.count; n++)
        weft_pen_add(&pen, lightest * exp(step * n), counts[n]);
    return WEFT_OK;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void claim(weft_plot_result *result, const parameters *given)
{
    static const char *const coordinates[] = {"power/k",        "power/n_modes",
                                              "node_redshifts", "lightcone_distances",
                                              "halo_coords",    "perturbed_halo_coords"};
    static const char *const linear[] = {"linear_power", "sigma_mass", "growth_factor"};
    const char *name = result->dataset;
    if (field_of(name) >= 0)
        result->read = starts_with(name, "power/")               ? read_spectra
                       : starts_with(name, "global_quantities/") ? read_history
                                                                 : read_box;
    else if (starts_with(name, "hires_") || starts_with(name, "lowres_"))
        result->read = read_box;
    else if (strcmp(name, "halo_masses") == 0)
        result->read = read_halos;
    for (size_t n = 0; n < WEFT_COUNT(linear); n++)
        if (strcmp(name, linear[n]) == 0)
            result->read = read_linear;
    for (size_t n = 0; n < WEFT_COUNT(coordinates); n++)
        result->is_repeat |= strcmp(name, coordinates[n]) == 0;
    result->details = given;
}

static const parameters *parameters_from(weft_arena *arena, json_t *root)
{
    parameters *given = WEFT_NEW(arena, parameters, 1);
    given->box_length = json_number_value(json_object_get(root, "BOX_LEN"));
    for (size_t n = 0; n < WEFT_COUNT(parameter_lists); n++) {
        const json_t *list = json_object_get(root, parameter_lists[n]);
        given->lists[n] = (weft_plot_numbers){.count = (int64_t)json_array_size(list),
                                              .values = WEFT_NEW(arena, double, json_array_size(list))};
        for (size_t item = 0; item < json_array_size(list); item++)
            given->lists[n].values[item] = json_number_value(json_array_get(list, item));
    }
    return given;
}

static void release_json(void *holder)
{
    json_decref(*(json_t **)holder);
}

weft_status weft_find_cosmo_results(weft_results *results, weft_error *err)
{
    /* A later run of another kind leaves the file behind. */
    const char *input = json_string_value(json_object_get(results->record, "input"));
    const char *path =
        weft_arena_adopt(results->arena, weft_path_join(results->folder, COSMO_PARAMETERS_FILE));
    if (!input || !weft_has_suffix_in_any_case(input, ".cosmo.json") || access(path, F_OK) != 0)
        return WEFT_OK;
    json_t **root = WEFT_HOLDER(results->arena, json_t *, release_json);
    WEFT_TRY(weft_json_load(path, 0, root, err));
    const parameters *given = parameters_from(results->arena, *root);
    WEFT_EACH (n, results->list)
        if (results->list.items[n].dataset)
            claim(&results->list.items[n], given);
    return WEFT_OK;
}
