/* From a *.cosmo.json file to a graph: tables, initial conditions, halos, and a loop over redshifts. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "stages/cosmo/cosmo.h"
#include "stages/cosmo/lower/lower.h"

static void lower_linear_tables(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    if (model->outputs.linear_power) {
        const weft_array table = weft_cosmo_table(graph, "linear_power", WEFT_F64, model->linear_k.count);
        for (size_t n = 0; n < model->linear_k.count; n++)
            weft_cosmo_put(graph, &table, n, weft_cosmo_power_at(&model->power, model->linear_k.values[n]));
        weft_builder_output(graph->builder, "linear_power");
    }
    if (model->outputs.sigma_mass) {
        const weft_array table = weft_cosmo_table(graph, "sigma_mass", WEFT_F64, model->linear_mass.count);
        double *values = table.data;
        for (size_t n = 0; n < model->linear_mass.count; n++)
            weft_cosmo_put(graph, &table, n, model->linear_mass.values[n]);
        weft_cosmo_variances(&model->power, values, values ? model->linear_mass.count : 0);
        for (size_t n = 0; values && n < model->linear_mass.count; n++)
            weft_cosmo_put(graph, &table, n, sqrt(values[n]));
        weft_builder_output(graph->builder, "sigma_mass");
    }
    if (model->outputs.growth_factor) {
        const weft_array table = weft_cosmo_table(graph, "growth_factor", WEFT_F64, model->redshifts.count);
        for (size_t n = 0; n < model->redshifts.count; n++)
            weft_cosmo_put(graph, &table, n, weft_cosmo_growth(&model->universe, model->redshifts.values[n]));
        weft_builder_output(graph->builder, "growth_factor");
    }
}

/* Opens the loop, and adds the fields that are needed and those that they are made from. */
static void begin_epochs(const cosmo_graph *graph, cosmo_epochs *epochs, const char *name)
{
    bool *needs = epochs->needs;
    needs[COSMO_VELOCITY] |= needs[COSMO_BRIGHTNESS] && graph->model->gradient_cap > 0;
    needs[COSMO_NEUTRAL_FRACTION] |= needs[COSMO_BRIGHTNESS];
    needs[COSMO_DENSITY] |= needs[COSMO_NEUTRAL_FRACTION];
    weft_builder_loop(graph->builder, name, TEXT("%zu", epochs->redshifts->count), epochs->index);
    weft_cosmo_lower_evolution(graph, epochs);
    if (needs[COSMO_NEUTRAL_FRACTION])
        weft_cosmo_lower_ionisation(graph, epochs);
    if (needs[COSMO_BRIGHTNESS])
        weft_cosmo_lower_brightness(graph, epochs);
}

static void lower_boxes(const cosmo_graph *graph)
{
    const cosmo_outputs *wanted = &graph->model->outputs;
    cosmo_epochs epochs = {"", "epoch", &graph->model->redshifts, {false}};
    for (int field = 0; field < COSMO_FIELDS; field++)
        epochs.needs[field] = wanted->boxes[field] || wanted->spectra[field];
    if (wanted->any_spectrum)
        weft_cosmo_lower_bins(graph);
    json_t *outside = graph->builder->nodes;
    begin_epochs(graph, &epochs, "redshifts");
    for (int field = 0; field < COSMO_FIELDS; field++)
        if (wanted->boxes[field])
            weft_cosmo_write(graph, weft_cosmo_field_names[field], weft_cosmo_field_names[field]);
    weft_cosmo_lower_spectra(graph, &epochs);
    graph->builder->nodes = outside;
}

static void lower_lightcones(const cosmo_graph *graph)
{
    cosmo_epochs epochs = {"node_", "node", &graph->model->nodes, {false}};
    for (int field = 0; field < COSMO_FIELDS; field++)
        epochs.needs[field] = graph->model->outputs.lightcones[field];
    json_t *outside = graph->builder->nodes;
    begin_epochs(graph, &epochs, "nodes of the lightcone");
    weft_cosmo_lower_lightcones(graph, &epochs);
    graph->builder->nodes = outside;
}

static void build_graph(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    lower_linear_tables(graph);
    if (!model->outputs.any_grid)
        return;
    weft_builder_param(graph->builder, "random_seed", json_integer(model->seed));
    weft_cosmo_lower_wavenumbers(graph, &model->fine);
    weft_cosmo_lower_wavenumbers(graph, &model->coarse);
    weft_cosmo_lower_initial_fields(graph);
    if (model->outputs.any_halos)
        weft_cosmo_lower_halos(graph);
    if (model->outputs.any_box_or_spectrum)
        lower_boxes(graph);
    if (model->outputs.any_lightcone)
        lower_lightcones(graph);
}

/* The input as it was run, from which `weft plot` takes the box's size and the redshifts. */
static weft_status write_files(const weft_case *lowered, const char *result_path, weft_output *output,
                               weft_error *err)
{
    (void)result_path;
    const char *path;
    WEFT_TRY(weft_output_stage(output, COSMO_PARAMETERS_FILE, &path, err));
    return weft_json_save(path, lowered->state, err);
}

static void destroy_state(void *state)
{
    json_decref(state);
}

static void describe(const cosmo_model *model, weft_case *lowered)
{
    const double boxes = (double)(model->outputs.any_box_or_spectrum ? model->redshifts.count : 0) +
                         (double)model->nodes.count;
    lowered->work = model->outputs.any_grid ? weft_cosmo_grid_cells(&model->fine) * fmax(boxes, 1) : 0;
    lowered->work_unit = "particle-redshifts";
    snprintf(lowered->size_keys, sizeof lowered->size_keys,
             "DIM = %" PRId64 ", HII_DIM = %" PRId64 " and NON_CUBIC_FACTOR = %g", model->fine.side,
             model->coarse.side, model->aspect);
    lowered->state = json_incref(model->input);
    lowered->destroy_state = destroy_state;
    lowered->write_files = write_files;
}

static weft_status lower(const char *path, const weft_case_options *options, weft_case *lowered,
                         weft_error *err)
{
    weft_builder builder = weft_builder_begin(path, &lowered->document, err);
    cosmo_model model = {0};
    if (builder.status == WEFT_OK)
        builder.status = weft_cosmo_model_read(lowered, options, &model, err);
    if (builder.status == WEFT_OK) {
        describe(&model, lowered);
        build_graph(&(cosmo_graph){&builder, &model, options->real});
    }
    weft_cosmo_model_release(&model);
    return weft_builder_finish(&builder);
}

const weft_front_end weft_front_end_cosmo = {
    .suffix = ".cosmo.json", .lower = lower, .default_real = WEFT_F32};
