/* The initial conditions: the linear density, and its displacements of first and second order. */
#include <math.h>

#include "stages/cosmo/lower/lower.h"

static const char spectrum[] = "initial_spectrum", masses[] = "particle_mass";

const cosmo_grid *weft_cosmo_displacement_grid(const cosmo_model *model)
{
    return model->on_fine_grid ? &model->fine : &model->coarse;
}

const char *weft_cosmo_displacement_name(const cosmo_graph *graph, int order, int axis)
{
    return TEXT("%s_v%c%s", graph->model->on_fine_grid ? "hires" : "lowres", "xyz"[axis],
                order ? "_2LPT" : "");
}

static bool evolves(const cosmo_model *model)
{
    return model->outputs.any_box_or_spectrum || model->outputs.any_lightcone;
}

static cosmo_projections displacements_needed(const cosmo_graph *graph, int order)
{
    const cosmo_model *model = graph->model;
    const bool moves =
        order < model->algorithm && (evolves(model) || model->outputs.halos[COSMO_PERTURBED_HALO_COORDS]);
    cosmo_projections needed = {{NULL}};
    for (int axis = 0; axis < 3; axis++) {
        if (moves || model->outputs.displacements[order][axis])
            needed.names[axis] = weft_cosmo_displacement_name(graph, order, axis);
        if (model->outputs.displacements[order][axis])
            weft_builder_output(graph->builder, needed.names[axis]);
    }
    return needed;
}

static void lower_first_order(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    const bool evolves_linearly = evolves(model) && model->algorithm == COSMO_LINEAR && !model->on_fine_grid;
    cosmo_projections displacements = displacements_needed(graph, 0), density = {{NULL}};
    if (model->outputs.lowres_density || model->outputs.any_halos || evolves_linearly)
        (model->on_fine_grid ? &density : &displacements)->names[COSMO_ITSELF] = "lowres_density";
    weft_cosmo_project(graph, "linear", spectrum, &model->fine, &model->coarse, density);
    weft_cosmo_project(graph, "first_order", spectrum, &model->fine, weft_cosmo_displacement_grid(model),
                       displacements);
}

/* Adds and gives the spectrum times factor / k^2, transformed along x. */
static const char *lower_planes(const cosmo_graph *graph, const char *name, const char *factor)
{
    const cosmo_grid *fine = &graph->model->fine;
    const char *planes = weft_cosmo_spectrum(graph, TEXT("%s_planes", name), fine);
    weft_cosmo_spectral_map(graph, name, fine, weft_cosmo_spectrum(graph, name, fine),
                            TEXT("%s / k2 * %s", factor, spectrum));
    weft_cosmo_transform(graph, name, planes, COSMO_ALONG_X, COSMO_INVERSE);
    return planes;
}

/* Components of the tidal tensor. `parts` is the axes of one and what its factor still lacks, and so on,
 * ended by NULL. */
static void lower_tides(const cosmo_graph *graph, const char *planes, const char *const *parts)
{
    const cosmo_grid *fine = &graph->model->fine;
    for (const char *const *part = parts; *part; part += 2) {
        const char *modes = weft_cosmo_spectrum(graph, TEXT("planes_%s", part[0]), fine);
        weft_cosmo_spectral_map(graph, modes, fine, modes, TEXT("%s * %s", part[1], planes));
    }
    for (const char *const *part = parts; *part; part += 2)
        weft_cosmo_transform(graph, TEXT("planes_%s", part[0]),
                             weft_cosmo_field(graph, TEXT("tide_%s", part[0]), fine), COSMO_IN_PLANES,
                             COSMO_INVERSE);
}

/* A loop of one pass is done before what follows it starts, so that the two can share their memory. */
static void lower_slanted_tides(const cosmo_graph *graph, const char *squares)
{
    json_t *outside = graph->builder->nodes;
    weft_builder_loop(graph->builder, "tides xy and xz", "1", NULL);
    lower_tides(graph, lower_planes(graph, "potential_slope", "kx"),
                (const char *[]){"xy", "ky", "xz", "kz", NULL});
    weft_builder_map(graph->builder, "squares of tides", squares, "tide_xy * tide_xy + tide_xz * tide_xz");
    graph->builder->nodes = outside;
}

static void lower_masses(const cosmo_graph *graph)
{
    const double growth = weft_cosmo_growth(&graph->model->universe, graph->model->initial_redshift);
    weft_builder_map(graph->builder, masses, masses, TEXT("1 + %s * hires_density", NUMBER(growth)));
}

/* The source of the second order is the sum of the principal 2 x 2 minors of the tidal tensor k_a k_b / k^2,
 * whose trace is the density. Components with one power of kx share their pass along x, as do those with
 * none. The rest is done plane by plane, so no component is ever stored. The masses' buffer serves for a
 * partial sum, and the spectrum's for the result: two fine spectra and one fine field are all the memory
 * there is. */
static void lower_second_order(const cosmo_graph *graph, cosmo_projections displacements)
{
    const cosmo_model *model = graph->model;
    lower_slanted_tides(graph, masses);
    const char *planes = lower_planes(graph, "potential", "1");
    if (model->initial_density)
        weft_builder_map(graph->builder, "mean_density",
                         weft_cosmo_scalar(graph, "mean_density", graph->real),
                         TEXT("real(%s[0, 0, 0])", spectrum));
    else
        weft_cosmo_transform(graph, spectrum, spectrum, COSMO_ALONG_X, COSMO_INVERSE);
    lower_tides(graph, planes, (const char *[]){"yy", "ky * ky", "zz", "kz * kz", "yz", "ky * kz", NULL});
    if (!model->initial_density)
        weft_cosmo_transform(graph, spectrum, "hires_density", COSMO_IN_PLANES, COSMO_INVERSE);
    json_t *map = weft_cosmo_new_field(
        graph, "second_order_source", &model->fine,
        TEXT("tide_xx * (tide_yy + tide_zz) + tide_yy * tide_zz - tide_yz * tide_yz - %s", masses));
    weft_cosmo_let(
        graph, map, "tide_xx",
        TEXT("hires_density%s - tide_yy - tide_zz", model->initial_density ? " - mean_density" : ""));
    lower_masses(graph);
    weft_cosmo_transform(graph, "second_order_source", spectrum, COSMO_IN_PLANES, COSMO_FORWARD);
    weft_cosmo_scale(graph, weft_cosmo_transform(graph, spectrum, spectrum, COSMO_ALONG_X, COSMO_FORWARD),
                     1 / weft_cosmo_grid_cells(&model->fine));
    weft_cosmo_project(graph, "second_order", spectrum, &model->fine, weft_cosmo_displacement_grid(model),
                       displacements);
}

static void lower_supplied(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    weft_builder_set(graph->builder,
                     json_object_get(json_object_get(graph->builder->root, "buffers"), "hires_density"),
                     "from", json_sprintf("%s:/hires_density", model->initial_density));
    weft_cosmo_forward(graph, "hires_density", spectrum, &model->fine);
}

/* The engine drops whatever no output turns out to need. */
void weft_cosmo_lower_initial_fields(const cosmo_graph *graph)
{
    weft_builder *builder = graph->builder;
    const cosmo_model *model = graph->model;
    weft_cosmo_field(graph, "hires_density", &model->fine);
    weft_cosmo_field(graph, masses, &model->fine);
    if (model->initial_density)
        lower_supplied(graph);
    else
        weft_cosmo_lower_draw(graph, spectrum);
    weft_cosmo_lower_cell_window(graph);
    lower_first_order(graph);

    const cosmo_projections second = displacements_needed(graph, 1);
    if (second.names[0] || second.names[1] || second.names[2]) {
        lower_second_order(graph, second);
    } else {
        if (!model->initial_density)
            weft_cosmo_transform(graph, spectrum, "hires_density", COSMO_ALL_AXES, COSMO_INVERSE);
        lower_masses(graph);
    }
    if (model->outputs.hires_density)
        weft_builder_output(builder, "hires_density");
    if (model->outputs.lowres_density)
        weft_builder_output(builder, "lowres_density");
}
