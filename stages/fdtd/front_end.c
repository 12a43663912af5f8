/* From a *.fdtd.json file to a graph: the order of one time step, and what follows the last. */
#include <float.h>
#include <stdlib.h>

#include "stages/fdtd/dat_files.h"
#include "stages/fdtd/fdtd.h"
#include "stages/fdtd/lower.h"
#include "stages/fdtd/map_vtk.h"

/* Rare enough to cost nothing, and soon enough not to waste a long run. */
enum { STEPS_BETWEEN_CHECKS = 1024 };

typedef struct {
    fdtd_model model;
    weft_type real;
} fdtd_case;

/* `when` may be NULL. */
static void add_finite_check(fdtd_builder *builder, const char *when)
{
    const char *moment = when ? "so far" : "at the end";
    json_t *nodes[2];
    nodes[0] =
        weft_fdtd_add_reduce(builder, FDTD_TEXT("largest field %s", moment), &builder->stored, "max",
                             "abs(ex) + abs(ey) + abs(ez) + abs(hx) + abs(hy) + abs(hz)", "largest_field");
    nodes[1] = weft_fdtd_add_node(builder, FDTD_TEXT("fields are finite %s", moment), "assert", NULL);
    weft_fdtd_set(builder, nodes[1], "that",
                  json_sprintf("largest_field <= %.17g", builder->real == WEFT_F32 ? FLT_MAX : DBL_MAX));
    weft_fdtd_set(builder, nodes[1], "message",
                  json_string("the fields are no longer finite; a medium faster than vacuum needs a smaller "
                              "general.timeStep"));
    for (int i = 0; i < 2 && when; i++)
        weft_fdtd_set(builder, nodes[i], "when", json_string(when));
}

static void build_graph(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    json_t *params = json_object_get(weft_document_root(builder->document), "params");
    weft_fdtd_set(builder, params, "steps", json_integer(model->steps));
    weft_fdtd_set(builder, params, "dt", json_real(model->dt));
    weft_fdtd_lower_grid(builder);
    weft_fdtd_lower_signals(builder);
    weft_fdtd_lower_wave_tables(builder);
    weft_fdtd_lower_far_tables(builder);
    weft_fdtd_add_buffer(builder, "largest_field", (weft_array){.type = builder->real});

    json_t *after_loop = weft_fdtd_begin_loop(builder, "time steps", "steps", "n");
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
        add_finite_check(builder, FDTD_TEXT("n %% %d == %d", STEPS_BETWEEN_CHECKS, STEPS_BETWEEN_CHECKS - 1));
    builder->nodes = after_loop;

    add_finite_check(builder, NULL);
    weft_fdtd_add_buffer(builder, "time",
                         (weft_array){.type = builder->real, .rank = 1, .shape = {model->steps}});
    weft_fdtd_add_output(builder, "time");
    weft_fdtd_add_map(builder, "time", NULL, "time", "i * dt");
    weft_fdtd_lower_incident_fields(builder);
    weft_fdtd_lower_spectra(builder);
    weft_fdtd_lower_far_fields(builder);
}

static weft_status write_files(const weft_case *lowered, const char *result_path, weft_output *output,
                               weft_error *err)
{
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
    WEFT_TRY(weft_fdtd_model_read(lowered->document, options, &state->model, err));
    state->real = options->real;
    lowered->work = count_cell_steps(&state->model);
    lowered->work_unit = "cell-steps";
    lowered->write_files = write_files;

    fdtd_builder builder = {
        .model = &state->model,
        .real = options->real,
        .document = lowered->document,
        .nodes = json_object_get(root, "nodes"),
        .stored = weft_fdtd_samples_stored(&state->model.grid),
        .err = err,
    };
    build_graph(&builder);
    return builder.status;
}

const weft_front_end weft_front_end_fdtd = {.suffix = ".fdtd.json", .lower = lower};
