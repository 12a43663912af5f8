/* From a dns.in to a graph: the order of a run and of one step. */
#include <math.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "base/file.h"
#include "stages/channel/channel.h"
#include "stages/channel/lower/lower.h"
#include "stages/channel/write/files.h"

typedef struct {
    channel_model model;
    channel_start start;
    channel_files files;
    weft_case *lowered;
} channel_case;

static void build_graph(channel_graph *graph)
{
    const bool has_profiles = !isnan(graph->model->stats_start);
    weft_channel_lower_grid(graph);
    weft_channel_lower_start(graph);
    weft_channel_lower_first_cfl(graph);
    weft_channel_lower_means(graph, false);
    weft_channel_lower_first_rows(graph);

    json_t *top = graph->builder.nodes;
    weft_builder_set_text(BUILDER, weft_builder_loop(BUILDER, "steps", "nstep + 1", CHANNEL_STEP), "until",
                          "!running");
    json_t *step = graph->builder.nodes;
    weft_channel_when(graph, weft_builder_loop(BUILDER, "substeps", "3", CHANNEL_SUBSTEP),
                      CHANNEL_STEP " > 0");
    weft_channel_lower_planes(graph);
    weft_channel_lower_modes(graph);
    graph->builder.nodes = step;
    if (has_profiles)
        weft_channel_lower_sample(graph);
    weft_channel_lower_report(graph);

    graph->builder.nodes = top;
    if (has_profiles)
        weft_channel_lower_profiles(graph);
}

static weft_status refuse_input_folder(const weft_case *lowered, const char *folder, weft_error *err)
{
    char *own = weft_document_locate(lowered->document, ".");
    if (!own)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a folder's name", folder);
    const bool is_same = weft_paths_are_same(own, folder);
    free(own);
    if (is_same)
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "%s: --out %s is the input's own folder, where the results would replace the start field "
            "and Runtimedata; write elsewhere",
            weft_document_path(lowered->document), folder);
    return WEFT_OK;
}

static weft_status open_sink(const weft_case *lowered, const char *folder, weft_sink *sink, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    channel_case *state = lowered->state;
    WEFT_TRY(refuse_input_folder(lowered, folder, err));
    state->files = (channel_files){.model = &state->model, .folder = folder};
    *sink = (weft_sink){&state->files, weft_channel_files_take};
    return WEFT_OK;
}

/* How many steps an adaptive run takes is known only afterwards. */
static weft_status count_work(const weft_case *lowered, const char *result_path, weft_output *output,
                              weft_error *err)
{
    (void)result_path, (void)output, (void)err;
    const channel_case *state = lowered->state;
    const int64_t reports =
        state->files.histories[CHANNEL_FLOW_HISTORY].rows - state->start.earlier[CHANNEL_FLOW_HISTORY].count;
    state->lowered->work = weft_channel_stored_points(&state->model) * (double)(reports - 1);
    return WEFT_OK;
}

static double most_steps(const channel_model *model, double start_time)
{
    const double until_the_end =
        model->cflmax > 0 ? INFINITY : ceil((model->t_max - start_time) / model->deltat - 0.5);
    return fmax(0, fmin((double)model->nstep, until_the_end));
}

static void destroy_state(void *state)
{
    if (state)
        weft_channel_start_release(&((channel_case *)state)->start);
    free(state);
}

static weft_status read_case(const char *path, const weft_case_options *options, weft_case *lowered,
                             weft_error *err)
{
    channel_case *state = lowered->state;
    if (!state)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    WEFT_TRY(weft_channel_model_read(path, options, &state->model, err));
    if (options->folder)
        WEFT_TRY(refuse_input_folder(lowered, options->folder, err));
    WEFT_TRY(weft_channel_start_read(lowered, &state->model, &state->start, err));
    state->lowered = lowered;
    lowered->work = weft_channel_stored_points(&state->model) * most_steps(&state->model, state->start.time);
    snprintf(lowered->size_keys, sizeof lowered->size_keys, "nx = %d, ny = %d, nz = %d and %d scalars",
             (int)state->model.nx, (int)state->model.ny, (int)state->model.nz, (int)state->model.nphi);
    lowered->work_unit = "point-steps";
    lowered->open_sink = open_sink;
    lowered->close_sink = weft_channel_files_close;
    lowered->write_files = count_work;
    return WEFT_OK;
}

static weft_status lower(const char *path, const weft_case_options *options, weft_case *lowered,
                         weft_error *err)
{
    channel_case *state = calloc(1, sizeof *state);
    lowered->state = state;
    lowered->destroy_state = destroy_state;
    channel_graph graph = {.builder = weft_builder_begin(path, &lowered->document, err),
                           .real = options->real};
    if (graph.builder.status == WEFT_OK)
        graph.builder.status = read_case(path, options, lowered, err);
    if (graph.builder.status == WEFT_OK) {
        graph.model = &state->model;
        graph.start = &state->start;
        /* Viscosity takes the high modes of a laminar flow through the subnormal numbers, which are slow. */
        weft_builder_set_text(&graph.builder, graph.builder.root, "denormals", "flush");
        build_graph(&graph);
    }
    return weft_builder_finish(&graph.builder);
}

const weft_front_end weft_front_end_channel = {.suffix = "dns.in", .lower = lower, .default_real = WEFT_F64};
