/* The start field: that of a file, or a parabola with a fixed disturbance. */
#include <math.h>

#include "stages/channel/lower/lower.h"

static const char parabola[] = "1.5 * y * (2 - y)";

/* A table of G e(number) for each mode, with G = perturb / (1 + m^2 + n^2) and e(k) = exp(i k (m^2 + 3 n^2 +
 * m n + n)). At m = 0 a negative n is the conjugate of its mirror, so that the field is real. */
static void add_waves(channel_graph *graph)
{
    const channel_model *model = graph->model;
    const int64_t rows = weft_channel_modes_z(model);
    weft_builder_param(BUILDER, "perturb", json_real(model->perturb));
    weft_builder_complex_buffer(BUILDER, "waves",
                                (weft_array){WEFT_F64, 3, {4 + model->nphi, rows, model->nx + 1}, NULL});
    json_t *node = weft_builder_map(BUILDER, "waves", "waves", "size * complex(cos(phase), sin(phase))");
    weft_builder_define(BUILDER, node, "let", "n",
                        TEXT("where(j <= %d, j, j - %d)", (int)model->nz, (int)rows));
    weft_builder_define(BUILDER, node, "let", "phase",
                        "(i + 1) * where(k == 0 && n < 0, n - 3 * n * n, k * k + 3 * n * n + k * n + n)");
    weft_builder_define(BUILDER, node, "let", "size",
                        "where(" CHANNEL_IS_MEAN ", 0, perturb / (1 + k * k + n * n))");
}

/* The vorticity goes into u, where the recovery expects it. */
static void add_disturbance(channel_graph *graph)
{
    const channel_model *model = graph->model;
    add_waves(graph);
    json_t *node = weft_builder_node(BUILDER, "disturbance", "map");
    weft_builder_define(BUILDER, node, "let", "s",
                        TEXT("2 * (y - (%s)) / %s - 1", weft_builder_number(BUILDER, model->ymin),
                             weft_builder_number(BUILDER, model->ymax - model->ymin)));
    weft_builder_define(BUILDER, node, "let", "b", "1 - s * s");
    weft_builder_define(BUILDER, node, "set", "v", "b * b * (waves[0, j, k] + s * waves[1, j, k])");
    weft_builder_define(BUILDER, node, "set", "u", "b * (waves[2, j, k] + s * waves[3, j, k])");
    for (int field = 3; field < weft_channel_fields(model); field++)
        weft_builder_define(BUILDER, node, "set", weft_channel_field_name(graph, field),
                            TEXT("b * waves[%d, j, k]", field + 1));
    weft_channel_lower_recovery(graph, "first recover");
}

/* The ripple has pi rounded to f32, as in branch simpleGPU. */
static void add_mean_profiles(channel_graph *graph)
{
    const channel_model *model = graph->model;
    const char *ripple =
        TEXT(" + 0.001 * sin(%s * y)", weft_builder_number(BUILDER, 16 * (double)(float)M_PI));
    json_t *node =
        weft_builder_map(BUILDER, "mean profiles", "u.re",
                         TEXT("%s%s", parabola, model->dialect == CHANNEL_SIMPLE_GPU ? ripple : ""));
    for (int field = 3; field < weft_channel_fields(model); field++)
        weft_builder_define(BUILDER, node, "set", TEXT("%s.re", weft_channel_field_name(graph, field)),
                            parabola);
    weft_builder_span(BUILDER, node, 0, weft_channel_points(model));
    weft_builder_span(BUILDER, node, 0, 1);
    weft_builder_span(BUILDER, node, 0, 1);
}

static weft_status read_slab(void *state, int64_t first, int64_t count, void *data, weft_error *err)
{
    const channel_component *of = state;
    return weft_channel_field_file_read(of->file, (channel_slab){of->field, first, count, of->type}, data,
                                        err);
}

static void start_from_file(channel_graph *graph, int field)
{
    const char *name = weft_channel_field_name(graph, field), *table = TEXT("%s.npy", name);
    channel_component *component = &graph->start->components[field];
    *component = (channel_component){&graph->start->file, field, graph->real};
    const weft_lazy_table lazy = {weft_channel_field_form(graph->model, graph->real), true, CHANNEL_SLAB_AXIS,
                                  read_slab, component};
    weft_builder *builder = BUILDER;
    weft_builder_set_text(builder, json_object_get(json_object_get(builder->root, "buffers"), name), "from",
                          table);
    if (builder->status == WEFT_OK)
        builder->status = weft_document_add_lazy_table(builder->document, table, &lazy, builder->err);
}

void weft_channel_lower_start(channel_graph *graph)
{
    for (int field = 0; field < weft_channel_fields(graph->model); field++) {
        weft_channel_add_spectrum(graph, weft_channel_field_name(graph, field));
        if (graph->start->file.stream)
            start_from_file(graph, field);
    }
    if (graph->start->file.stream)
        return;
    if (!isnan(graph->model->perturb))
        add_disturbance(graph);
    add_mean_profiles(graph);
}
