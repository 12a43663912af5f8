/* From a *.fdtd.json file to a graph: the order of one time step, and what follows the last. */
#include <float.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "stages/fdtd/fdtd.h"
#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/write/dat_files.h"
#include "stages/fdtd/write/map_vtk.h"

/* Rare enough to cost nothing, and soon enough not to waste a long run. */
enum { STEPS_BETWEEN_CHECKS = 1024 };

typedef struct {
    fdtd_model model;
    weft_type real;
} fdtd_case;

/* The text is a part of the graph, by which old checkpoints know their case, so the usual one stays. */
static const char *explain_overflow(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    if (model->may_diverge || model->source_peak < 1e30 || builder->real != WEFT_F32 ||
        builder->options->first_lowering)
        return "the fields are no longer finite; a medium faster than vacuum needs a smaller "
               "general.timeStep";
    return FDTD_TEXT(builder,
                     "the fields are no longer finite; a source's magnitudeFile reaches %g, so scale it down "
                     "or use --precision f64",
                     model->source_peak);
}

/* `when` may be NULL. */
static void add_finite_check(fdtd_builder *builder, const char *when)
{
    const char *moment = when ? "so far" : "at the end";
    json_t *nodes[2];
    nodes[0] =
        weft_fdtd_add_reduce(builder, FDTD_TEXT(builder, "largest field %s", moment), &builder->stored, "max",
                             "abs(ex) + abs(ey) + abs(ez) + abs(hx) + abs(hy) + abs(hz)", "largest_field");
    nodes[1] = weft_builder_assert(
        builder->graph, FDTD_TEXT(builder, "fields are finite %s", moment),
        FDTD_TEXT(builder, "largest_field <= %.17g", builder->real == WEFT_F32 ? FLT_MAX : DBL_MAX),
        explain_overflow(builder));
    for (int i = 0; i < 2 && when; i++)
        weft_builder_set_text(builder->graph, nodes[i], "when", when);
}

static void build_graph(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    weft_builder_param(builder->graph, "steps", json_integer(model->steps));
    weft_builder_param(builder->graph, "dt", json_real(model->dt));
    weft_fdtd_lower_grid(builder);
    weft_fdtd_lower_signals(builder);
    weft_fdtd_lower_wave_tables(builder);
    weft_fdtd_lower_far_tables(builder);
    weft_builder_buffer(builder->graph, "largest_field", (weft_array){.type = builder->real});

    json_t *after_loop = builder->graph->nodes;
    weft_builder_loop(builder->graph, "time steps", "steps", "n");
    weft_fdtd_lower_updates(builder, FDTD_E);
    weft_fdtd_lower_wires(builder);
    weft_fdtd_lower_layer_lines(builder);
    weft_fdtd_lower_lumped(builder);
    weft_fdtd_lower_wave_faces(builder, FDTD_E);
    weft_fdtd_lower_nodal_sources(builder);
    weft_fdtd_lower_updates(builder, FDTD_H);
    weft_fdtd_lower_layer_faces(builder);
    weft_fdtd_lower_wave_faces(builder, FDTD_H);
    weft_fdtd_lower_ghosts(builder);
    weft_fdtd_lower_wire_probes(builder, after_loop);
    weft_fdtd_lower_probes(builder, after_loop);
    weft_fdtd_lower_far_sums(builder);
    weft_fdtd_lower_movies(builder);
    if (model->steps > 2 * STEPS_BETWEEN_CHECKS)
        add_finite_check(builder,
                         FDTD_TEXT(builder, "n %% %d == %d", STEPS_BETWEEN_CHECKS, STEPS_BETWEEN_CHECKS - 1));
    builder->graph->nodes = after_loop;

    add_finite_check(builder, NULL);
    weft_builder_buffer(builder->graph, "time",
                        (weft_array){.type = builder->real, .rank = 1, .shape = {model->steps}});
    weft_builder_output(builder->graph, "time");
    weft_builder_map(builder->graph, "time", "time", "i * dt");
    weft_fdtd_lower_incident_fields(builder);
    weft_fdtd_lower_spectra(builder);
    weft_fdtd_lower_far_fields(builder);
}

static weft_status write_files(const weft_case *lowered, const char *result_path, weft_output *output,
                               weft_error *err)
{
    WEFT_IN_C_LOCALE;
    const fdtd_case *state = lowered->state;
    const fdtd_model *model = &state->model;
    for (size_t i = 0; i < model->far_field_count; i++)
        WEFT_TRY(weft_fdtd_write_far_field(&model->far_fields[i], (double)(model->steps - 1) * model->dt,
                                           state->real, result_path, output, err));
    for (size_t i = 0; i < model->movie_count; i++)
        WEFT_TRY(weft_fdtd_write_movie(&model->movies[i], &model->grid, model->dt, result_path, output, err));
    WEFT_TRY(weft_fdtd_write_map(model, output, err));
    return weft_fdtd_write_dat_files(model, state->real, result_path, output, err);
}

static void destroy_state(void *state)
{
    if (state)
        weft_fdtd_model_release(&((fdtd_case *)state)->model);
    free(state);
}

static double count_cell_steps(const fdtd_model *model)
{
    double count = (double)model->steps;
    for (const fdtd_axis *axis = model->grid.axes; axis < model->grid.axes + 3; axis++)
        count *= axis->cells + axis->borders[FDTD_LOWER].layers + axis->borders[FDTD_UPPER].layers;
    return count;
}

static weft_status lower(const char *path, const weft_case_options *options, weft_case *lowered,
                         weft_error *err)
{
    fdtd_case *state = calloc(1, sizeof *state);
    lowered->state = state;
    lowered->destroy_state = destroy_state;
    /* Every pulse has a front of subnormal numbers, which are slow. */
    json_t *root = json_pack("{sisss{}s{}s[]s[]}", "weft", 1, "denormals", "flush", "params", "buffers",
                             "nodes", "outputs");
    if (!state || !root) {
        json_decref(root);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    }
    WEFT_TRY(weft_document_create(path, root, &lowered->document, err));
    WEFT_TRY(weft_fdtd_model_read(lowered, options, &state->model, err));
    state->real = options->real;
    lowered->work = count_cell_steps(&state->model);
    lowered->work_unit = "cell-steps";
    lowered->write_files = write_files;

    weft_builder graph = weft_builder_on(root, err);
    graph.document = lowered->document;
    build_graph(&(fdtd_builder){&graph, &state->model, options->real,
                                weft_fdtd_samples_stored(&state->model.grid), options});
    return weft_builder_finish(&graph);
}

const weft_front_end weft_front_end_fdtd = {.suffix = ".fdtd.json", .lower = lower};
