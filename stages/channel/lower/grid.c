#include <math.h>
#include <stdlib.h>

#include "stages/channel/lower/lower.h"
#include "stages/channel/operators.h"
#include "stages/channel/read/inputs.h"

static json_t *as_param(const channel_input *input, const void *member)
{
    if (input->kind == CHANNEL_INTEGER)
        return json_integer(*(const int64_t *)member);
    return input->kind == CHANNEL_LOGICAL ? json_integer(*(const bool *)member)
                                          : json_real(*(const double *)member);
}

/* Kernels take params as data, so runs that differ only in these share one compiled program. */
static void add_params(channel_graph *graph)
{
    const channel_model *model = graph->model;
    for (const channel_input *input = weft_channel_inputs; input->name; input++)
        if (input->is_param)
            weft_builder_param(BUILDER, input->name, as_param(input, (const char *)model + input->offset));
    for (int scalar = 0; scalar < model->nphi; scalar++)
        weft_builder_param(BUILDER, TEXT("Pr%d", scalar + 1), json_real(model->prandtl[scalar]));
    weft_builder_param(BUILDER, "nu", json_real(1 / model->ni));
    weft_builder_param(BUILDER, "start_time", json_real(graph->start->time));
}

static void add_tables(channel_graph *graph, const channel_point *points, int64_t count)
{
    enum { N = CHANNEL_STENCIL, OPERATORS = CHANNEL_OPERATORS };
    const weft_type real = graph->real;
    const weft_array y = weft_builder_table(BUILDER, "y", (weft_array){WEFT_F64, 1, {count}, NULL});
    const weft_array weights = weft_builder_table(BUILDER, "weights", (weft_array){real, 1, {count}, NULL});
    const weft_array inverse_dy =
        weft_builder_table(BUILDER, "inverse_dy", (weft_array){real, 1, {count}, NULL});
    const weft_array factors =
        weft_builder_table(BUILDER, "factors", (weft_array){real, 2, {count, N}, NULL});
    const weft_array stencils =
        weft_builder_table(BUILDER, "stencils", (weft_array){real, 3, {count, OPERATORS, N}, NULL});
    for (int64_t p = 0; p < count; p++) {
        weft_table_put(&y, p, points[p].y);
        weft_table_put(&weights, p, points[p].weight);
        if (p >= 2 && p < count - 2)
            weft_table_put(&inverse_dy, p, 2 / (points[p + 1].y - points[p - 1].y));
        for (int n = 0; n < N; n++)
            weft_table_put(&factors, p * N + n, points[p].factors[n]);
        for (int n = 0; n < OPERATORS * N; n++)
            weft_table_put(&stencils, p * OPERATORS * N + n, points[p].stencils[n / N][n % N]);
    }
}

static void add_wavenumbers(channel_graph *graph)
{
    const channel_model *model = graph->model;
    weft_builder_buffer(BUILDER, "alpha", (weft_array){graph->real, 1, {weft_channel_modes_x(model)}, NULL});
    weft_builder_buffer(BUILDER, "beta", (weft_array){graph->real, 1, {weft_channel_modes_z(model)}, NULL});
    weft_builder_map(BUILDER, "alpha", "alpha", "i * alfa0");
    weft_builder_map(
        BUILDER, "beta", "beta",
        TEXT("where(i <= %d, i, i - %d) * beta0", (int)model->nz, (int)weft_channel_modes_z(model)));
}

void weft_channel_lower_grid(channel_graph *graph)
{
    const channel_model *model = graph->model;
    const int64_t count = weft_channel_points(model);
    channel_point *points = weft_builder_need(BUILDER, calloc((size_t)count, sizeof *points));
    if (points && weft_channel_operators_fill(model, points))
        add_tables(graph, points, count);
    else if (graph->builder.status == WEFT_OK)
        graph->builder.status =
            weft_fail(graph->builder.err, WEFT_BAD_INPUT,
                      "%s: with a = %g, ymin = %g and ymax = %g, the points along y cannot be told apart",
                      weft_document_path(graph->builder.document), model->a, model->ymin, model->ymax);
    free(points);
    add_params(graph);
    add_wavenumbers(graph);
    weft_builder_output(BUILDER, "y");
    weft_channel_add_number(graph, "viscosity");
    weft_builder_map(BUILDER, "viscosity", "viscosity", "nu");
    weft_builder_output(BUILDER, "viscosity");
}
