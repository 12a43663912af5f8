/* Discrete halos: each coarse cell's count, a prefix sum that sizes the catalogue, and the halos themselves.
 */
#include <math.h>

#include "stages/cosmo/halo_function.h"
#include "stages/cosmo/lower/lower.h"

extern const char weft_kernels_cl_cosmo_halos_cl[], weft_kernels_cl_core_philox_cl[];

static const char source[] = "halos.cl", precision_source[] = "halo_real.cl", random_source[] = "philox.cl";
/* Even to count many more would take hours. */
static const double most_halos = 2e9;

static void add_sources(const cosmo_graph *graph)
{
    weft_builder_source(graph->builder, precision_source,
                        TEXT("typedef %s halo_real;\n", graph->real == WEFT_F32 ? "float" : "double"));
    weft_builder_source(graph->builder, random_source, weft_kernels_cl_core_philox_cl);
    weft_builder_source(graph->builder, source, weft_kernels_cl_cosmo_halos_cl);
}

static cosmo_halo_bounds lower_mass_function(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    const weft_array table =
        weft_builder_table(graph->builder, "log_halos_above",
                           (weft_array){graph->real, 2, {COSMO_HALO_DENSITIES, COSMO_HALO_STEPS + 1}, NULL});
    gsl_spline *variance =
        weft_builder_need(graph->builder, weft_cosmo_variance_spline(&model->power, model->lightest_halo,
                                                                     weft_cosmo_cell_mass(model)));
    if (!variance)
        return (cosmo_halo_bounds){0, 1, 0};
    const cosmo_halo_bounds bounds = weft_cosmo_tabulate_halos(model, variance, &table);
    gsl_spline_free(variance);
    const double count = bounds.typical_count * weft_cosmo_grid_cells(&model->coarse);
    if (count > most_halos && graph->builder->status == WEFT_OK)
        graph->builder->status =
            weft_fail(graph->builder->err, WEFT_BAD_INPUT,
                      "%s: SAMPLER_MIN_MASS: %.15g gives about %.2g halos in this box, which need %.3g GiB; "
                      "the most is %.0g",
                      weft_document_path(graph->builder->document), model->lightest_halo, count,
                      count * 7 * (double)weft_type_size(graph->real) * 0x1p-30, most_halos);
    return bounds;
}

static void add_port(const cosmo_graph *graph, json_t *node, const char *port, const char *mode,
                     const char *binding)
{
    weft_builder_define(graph->builder, json_object_get(node, "ports"), port, mode, binding);
}

static json_t *add_body(const cosmo_graph *graph, const char *entry, json_t *over)
{
    return weft_builder_append(graph->builder, graph->builder->nodes,
                               json_pack("{sssssssss[ss]sos{}}", "name", entry, "stage", "body", "source",
                                         source, "entry", entry, "include", precision_source, random_source,
                                         "over", over, "ports"));
}

static json_t *add_cell_body(const cosmo_graph *graph, const char *entry, cosmo_halo_bounds bounds)
{
    json_t *node =
        add_body(graph, entry, json_integer((json_int_t)weft_cosmo_grid_cells(&graph->model->coarse)));
    add_port(graph, node, "density", "read", "lowres_density[:, :, :]");
    add_port(graph, node, "table", "read", "log_halos_above[:, :]");
    weft_builder_define(graph->builder, node, "params", "seed", "random_seed");
    weft_builder_define(graph->builder, node, "params", "empty", NUMBER(bounds.empty));
    weft_builder_define(graph->builder, node, "params", "collapsed", NUMBER(bounds.collapsed));
    return node;
}

static void lower_catalogue(const cosmo_graph *graph)
{
    weft_builder *builder = graph->builder;
    const cosmo_model *model = graph->model;
    const cosmo_halo_bounds bounds = lower_mass_function(graph);
    const weft_array cells = {
        WEFT_I64, 3, {model->coarse.side, model->coarse.side, model->coarse.depth}, NULL};
    weft_builder_buffer(builder, "halos_in_cell", cells);
    weft_builder_buffer(builder, "first_halo", cells);
    add_port(graph, add_cell_body(graph, "count_halos", bounds), "count", "scatter",
             "halos_in_cell[:, :, :]");
    weft_builder_append(builder, builder->nodes,
                        json_pack("{ssssssssss}", "name", "first_halo", "stage", "core.scan", "of",
                                  "halos_in_cell", "into", "first_halo", "total",
                                  weft_cosmo_scalar(graph, "halo_count", WEFT_I64)));
    weft_builder_append(builder, builder->nodes,
                        json_pack("{ssssssss}", "name", "catalogue", "stage", "resize", "list", "halos",
                                  "count", "halo_count"));

    json_t *fill = add_cell_body(graph, "sample_halos", bounds);
    add_port(graph, fill, "count", "read", "halos_in_cell[:, :, :]");
    add_port(graph, fill, "first", "read", "first_halo[:, :, :]");
    add_port(graph, fill, "catalogue", "scatter", "halos");
    weft_builder_define(builder, fill, "params", "cell_length", NUMBER(weft_cosmo_cell_length(model)));
    weft_builder_define(builder, fill, "params", "cell_mass", NUMBER(weft_cosmo_cell_mass(model)));
    weft_builder_define(builder, fill, "params", "lightest", NUMBER(model->lightest_halo));
}

static void lower_move(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    const char *shifts[3];
    weft_cosmo_lower_shifts(graph, &(cosmo_epochs){"halo_", "0", &model->redshifts, {false}}, shifts);
    json_t *node = add_body(graph, "move_halos", json_string("halos"));
    for (int axis = 0; axis < 3; axis++)
        add_port(graph, node, TEXT("shift_%c", "xyz"[axis]), "read", TEXT("%s[:, :, :]", shifts[axis]));
    weft_builder_define(graph->builder, node, "params", "cell_length",
                        NUMBER(model->box_length / (double)weft_cosmo_displacement_grid(model)->side));
}

void weft_cosmo_lower_halos(const cosmo_graph *graph)
{
    static const char *const fields[] = {"halos.mass", "halos.start", "halos.moved"};
    weft_builder *builder = graph->builder;
    const char *real = weft_type_names[graph->real];
    weft_builder_set(
        builder, builder->root, "records",
        json_pack("{s{sss[si]s[si]}}", "halo", "mass", real, "start", real, 3, "moved", real, 3));
    weft_builder_set(builder, builder->root, "lists", json_pack("{s{ss}}", "halos", "of", "halo"));
    add_sources(graph);
    lower_catalogue(graph);
    if (graph->model->outputs.halos[COSMO_PERTURBED_HALO_COORDS])
        lower_move(graph);
    for (int column = 0; column < COSMO_HALO_COLUMNS; column++)
        if (graph->model->outputs.halos[column])
            weft_cosmo_output(graph, fields[column], weft_cosmo_halo_columns[column]);
}
