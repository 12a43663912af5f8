/* The lightcone. Each node adds the slices between the node before it and itself, so two boxes are held. */
#include <math.h>

#include "stages/cosmo/lower/lower.h"

static double node_distance(const cosmo_model *model, size_t node)
{
    return weft_cosmo_distance(&model->universe, model->nodes.values[node]);
}

/* How many slices the nodes up to this one supply. The last node takes all that are left. */
static int64_t slices_up_to(const cosmo_model *model, size_t node)
{
    const double all = weft_cosmo_slice_count(model);
    const double nearer =
        ceil((node_distance(model, node) - node_distance(model, 0)) / weft_cosmo_cell_length(model));
    return (int64_t)(node + 1 == model->nodes.count ? all : fmin(nearer, all));
}

static void lower_coordinates(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    const size_t nodes = model->nodes.count, slices = (size_t)weft_cosmo_slice_count(model);
    const weft_array redshifts = weft_cosmo_table(graph, "node_redshifts", WEFT_F64, nodes);
    const weft_array distances = weft_cosmo_table(graph, "lightcone_distances", WEFT_F64, slices);
    const double nearest = node_distance(model, 0);
    for (size_t n = 0; n < nodes; n++)
        weft_cosmo_put(graph, &redshifts, n, model->nodes.values[nodes - 1 - n]);
    for (size_t n = 0; n < slices; n++)
        weft_cosmo_put(graph, &distances, n, nearest + (double)n * weft_cosmo_cell_length(model));
    weft_builder_output(graph->builder, "node_redshifts");
    weft_builder_output(graph->builder, "lightcone_distances");
}

/* Gives the most slices that one node supplies. */
static int64_t lower_slice_tables(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    const size_t nodes = model->nodes.count;
    const weft_array ends = weft_cosmo_table(graph, "slices_before", WEFT_I32, nodes + 1);
    const weft_array shares =
        weft_cosmo_table(graph, "far_share", graph->real, (size_t)weft_cosmo_slice_count(model));
    const double nearest = node_distance(model, 0);
    int64_t slice = 0, most = 0;
    for (size_t node = 1; node < nodes; node++) {
        const double near = node_distance(model, node - 1), far = node_distance(model, node);
        const int64_t end = slices_up_to(model, node);
        most = end - slice > most ? end - slice : most;
        for (; slice < end; slice++)
            weft_table_put(
                &shares, slice,
                fmin((nearest + (double)slice * weft_cosmo_cell_length(model) - near) / (far - near), 1));
        weft_table_put(&ends, (int64_t)node + 1, (double)end);
    }
    return most;
}

static void lower_mean(const cosmo_graph *graph, const cosmo_epochs *epochs, const char *name)
{
    const size_t nodes = graph->model->nodes.count;
    const char *means = TEXT("%s_means", name);
    weft_builder_buffer(graph->builder, means, (weft_array){WEFT_F64, 1, {(int64_t)nodes}, NULL});
    weft_builder_reduce(graph->builder, means, "sum",
                        TEXT("%s * %s", OWN(name), NUMBER(1 / weft_cosmo_grid_cells(&graph->model->coarse))),
                        TEXT("%s[%zu - %s]", means, nodes - 1, epochs->index));
    weft_cosmo_output(graph, means, TEXT("global_quantities/%s", name));
}

static void lower_slab(const cosmo_graph *graph, const cosmo_epochs *epochs, const char *name,
                       int64_t most_slices)
{
    const cosmo_grid *coarse = &graph->model->coarse;
    const char *near = weft_cosmo_field(graph, TEXT("%s_before", name), coarse);
    const char *slab =
        weft_cosmo_field(graph, TEXT("%s_slab", name), &(cosmo_grid){NULL, coarse->side, most_slices});
    const char *first = TEXT("slices_before[%s]", epochs->index);
    const char *count = TEXT("slices_before[%s + 1] - %s", epochs->index, first);
    weft_cosmo_stage(graph, slab, "cosmo.slices",
                     (const char *[]){"slab", TEXT("%s[i, j, :]", slab), "near", TEXT("%s[i, j, :]", near),
                                      "far", TEXT("%s[i, j, :]", OWN(name)), "far_share", "far_share[:]",
                                      "first", first, "count", count, NULL});
    json_t *entry = weft_cosmo_write(graph, slab, TEXT("lightcones/%s", name));
    weft_builder_set(graph->builder, entry, "axis", json_integer(2));
    weft_builder_set_text(graph->builder, entry, "rows", count);
    weft_builder_map(graph->builder, near, near, OWN(name));
}

void weft_cosmo_lower_lightcones(const cosmo_graph *graph, const cosmo_epochs *epochs)
{
    lower_coordinates(graph);
    const int64_t most_slices = lower_slice_tables(graph);
    for (int field = 0; field < COSMO_FIELDS; field++) {
        if (!graph->model->outputs.lightcones[field])
            continue;
        lower_mean(graph, epochs, weft_cosmo_field_names[field]);
        lower_slab(graph, epochs, weft_cosmo_field_names[field], most_slices);
    }
}
