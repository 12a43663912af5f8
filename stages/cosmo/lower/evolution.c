/* The density and the velocity at one redshift. */
#include <math.h>

#include "stages/cosmo/lower/lower.h"

static double growth(const cosmo_model *model, double z)
{
    return weft_cosmo_growth(&model->universe, z);
}

static double growth_rate(const cosmo_model *model, double z)
{
    return weft_cosmo_growth_rate(&model->universe, z);
}

static double cells_in_megaparsec(const cosmo_model *model)
{
    return (double)weft_cosmo_displacement_grid(model)->side / model->box_length;
}

static double first_order_step(const cosmo_model *model, double z)
{
    return (growth(model, z) - growth(model, model->initial_redshift)) * cells_in_megaparsec(model);
}

static double second_order_step(const cosmo_model *model, double z)
{
    return 3.0 / 7 * (growth(model, z) + growth(model, model->initial_redshift)) * first_order_step(model, z);
}

void weft_cosmo_lower_shifts(const cosmo_graph *graph, const cosmo_epochs *epochs, const char *names[3])
{
    const char *first = weft_cosmo_by_epoch(graph, epochs, "first_order_step", first_order_step);
    const char *second = graph->model->algorithm == COSMO_2LPT
                             ? weft_cosmo_by_epoch(graph, epochs, "second_order_step", second_order_step)
                             : NULL;
    for (int axis = 0; axis < 3; axis++) {
        const char *shift = TEXT("%s * %s", first, weft_cosmo_displacement_name(graph, 0, axis));
        if (second)
            shift = TEXT("%s + %s * %s", shift, second, weft_cosmo_displacement_name(graph, 1, axis));
        names[axis] = OWN(TEXT("shift_%c", "xyz"[axis]));
        weft_cosmo_new_field(graph, names[axis], weft_cosmo_displacement_grid(graph->model), shift);
    }
}

/* On the grid of the displacements. Gives an expression. */
static const char *overdensity(const cosmo_graph *graph, const cosmo_epochs *epochs)
{
    const cosmo_model *model = graph->model;
    const cosmo_grid *grid = weft_cosmo_displacement_grid(model);
    if (model->algorithm == COSMO_LINEAR)
        return TEXT("%s * %s_density", weft_cosmo_by_epoch(graph, epochs, "growth", growth),
                    model->on_fine_grid ? "hires" : "lowres");
    const char *shifts[3], *mass = weft_cosmo_field(graph, OWN("mass"), grid);
    weft_cosmo_lower_shifts(graph, epochs, shifts);
    weft_builder_append(graph->builder, graph->builder->nodes,
                        json_pack("{sssssssss[sss]ss}", "name", mass, "stage", "core.deposit", "into", mass,
                                  "weight", "particle_mass", "displacement", shifts[0], shifts[1], shifts[2],
                                  "align", model->mapping == COSMO_MAPPING_V3 ? "edges" : "origins"));
    return TEXT("%s * %s - 1", mass,
                NUMBER(weft_cosmo_grid_cells(grid) / weft_cosmo_grid_cells(&model->fine)));
}

static const char *bring_to_coarse_grid(const cosmo_graph *graph, const cosmo_epochs *epochs,
                                        const char *fine, const char *flow)
{
    const cosmo_model *model = graph->model;
    const char *spectrum = weft_cosmo_forward(graph, fine, OWN("fine_spectrum"), &model->fine);
    const char *sampled = epochs->needs[COSMO_DENSITY] ? OWN("sampled") : NULL;
    weft_cosmo_project(graph, OWN("down"), spectrum, &model->fine, &model->coarse,
                       (cosmo_projections){{NULL, NULL, flow, sampled}});
    if (!sampled)
        return NULL;
    weft_cosmo_new_field(graph, OWN("clipped"), &model->coarse,
                         TEXT("max(%s, " COSMO_LEAST_DENSITY ")", sampled));
    return OWN("clipped");
}

/* Gives the density, smoothed if the case asks for that. `flow` may be NULL. */
static const char *smooth_and_find_flow(const cosmo_graph *graph, const cosmo_epochs *epochs,
                                        const char *rough, const char *flow)
{
    const cosmo_model *model = graph->model;
    const cosmo_grid *coarse = &model->coarse;
    const char *spectrum = weft_cosmo_forward(graph, rough, OWN("evolved_spectrum"), coarse);
    const char *smooth = model->smooths && epochs->needs[COSMO_DENSITY] ? OWN("smooth") : NULL;
    const double width = 0.643 * model->smoothing_radius * weft_cosmo_cell_length(model);
    if (model->smooths)
        weft_cosmo_spectral_map(graph, "smooth", coarse, spectrum,
                                TEXT("exp(-k2 * %s) * %s", NUMBER(width * width / 2), spectrum));
    weft_cosmo_project(graph, OWN("evolved"), spectrum, coarse, coarse,
                       (cosmo_projections){{NULL, NULL, flow, smooth}});
    return smooth ? smooth : rough;
}

void weft_cosmo_lower_evolution(const cosmo_graph *graph, const cosmo_epochs *epochs)
{
    const cosmo_model *model = graph->model;
    const char *density = OWN("overdensity"), *flow = epochs->needs[COSMO_VELOCITY] ? OWN("flow") : NULL;
    weft_cosmo_new_field(graph, density, weft_cosmo_displacement_grid(model), overdensity(graph, epochs));
    if (model->on_fine_grid)
        density = bring_to_coarse_grid(graph, epochs, density, flow);
    if (density)
        density = smooth_and_find_flow(graph, epochs, density, model->on_fine_grid ? NULL : flow);
    if (epochs->needs[COSMO_DENSITY])
        weft_cosmo_new_field(graph, OWN("density"), &model->coarse,
                             TEXT("max(%s, " COSMO_LEAST_DENSITY ")", density));
    if (flow)
        weft_cosmo_new_field(
            graph, OWN("velocity_z"), &model->coarse,
            TEXT("%s * %s", weft_cosmo_by_epoch(graph, epochs, "growth_rate", growth_rate), flow));
}
