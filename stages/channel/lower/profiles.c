/* Profiles averaged over planes and time. Each step adds a sum over n for each y and m; the sum over m is
 * taken once, at the end. */
#include "stages/channel/lower/lower.h"

static const char is_sampled[] = "time > stats_start";

typedef struct {
    const char *f, *g, *name;
} pair;

/* Each field with itself, and then u with v. */
static pair pair_of(channel_graph *graph, int number)
{
    const bool is_square = number < weft_channel_fields(graph->model);
    const char *f = weft_channel_field_name(graph, is_square ? number : 0), *g = is_square ? f : "v";
    return (pair){f, g, TEXT("%s_%s", f, g)};
}

static void add_along_y(channel_graph *graph, const char *name)
{
    weft_builder_buffer(BUILDER, name, (weft_array){WEFT_F64, 1, {weft_channel_points(graph->model)}, NULL});
}

void weft_channel_lower_sample(channel_graph *graph)
{
    const channel_model *model = graph->model;
    weft_builder_param(BUILDER, "stats_start", json_real(model->stats_start));
    json_t *outside = graph->builder.nodes;
    weft_channel_when(graph, weft_builder_loop(BUILDER, "sample", "1", NULL),
                      TEXT(CHANNEL_STEP " > 0 && %s", is_sampled));
    weft_channel_add_number(graph, "sampled_time");
    weft_builder_map(BUILDER, "sampled time", "sampled_time", "sampled_time + dt");
    json_t *means = weft_builder_node(BUILDER, "sums of means", "map");
    for (int field = 0; field < weft_channel_fields(model); field++) {
        const char *name = weft_channel_field_name(graph, field), *sum = TEXT("%s_sum", name);
        add_along_y(graph, sum);
        weft_builder_define(BUILDER, means, "set", sum, TEXT("%s + dt * %s.re[i, 0, 0]", sum, name));
    }
    for (int number = 0; number <= weft_channel_fields(model); number++) {
        const pair of = pair_of(graph, number);
        const char *sums = TEXT("%s_by_m", of.name);
        weft_builder_buffer(BUILDER, sums,
                            (weft_array){WEFT_F64, 3, {weft_channel_points(model), 1, model->nx + 1}, NULL});
        json_t *node = weft_builder_node(BUILDER, sums, "channel.covariance");
        weft_channel_bind_complex(graph, node, "f", of.f, "[i, :, k]");
        weft_channel_bind_complex(graph, node, "g", of.g, "[i, :, k]");
        weft_builder_define(BUILDER, node, "buffers", "sum", TEXT("%s[i, :, k]", sums));
        weft_builder_define(BUILDER, node, "buffers", "weight", "where(k == 0, 1, 2) * dt");
    }
    graph->builder.nodes = outside;
}

static void sum_over_m(channel_graph *graph)
{
    json_t *outside = graph->builder.nodes;
    weft_builder_loop(BUILDER, "sum over m", TEXT("%d", (int)weft_channel_modes_x(graph->model)), "m");
    json_t *node = weft_builder_node(BUILDER, "sums of products", "map");
    for (int number = 0; number <= weft_channel_fields(graph->model); number++) {
        const char *name = pair_of(graph, number).name, *sum = TEXT("%s_sum", name);
        add_along_y(graph, sum);
        weft_builder_define(BUILDER, node, "set", sum, TEXT("%s + %s_by_m[i, 0, m]", sum, name));
    }
    graph->builder.nodes = outside;
}

/* The time average at point `at` + 1, so that a profile starts at the wall. */
static const char *average(channel_graph *graph, const char *name, char at)
{
    return TEXT("(%s_sum[%c + 1] / sampled_time)", name, at);
}

static const char *covariance(channel_graph *graph, pair of, char at)
{
    return TEXT("%s - %s * %s", average(graph, of.name, at), average(graph, of.f, at),
                average(graph, of.g, at));
}

static void add_profile(channel_graph *graph, const char *name, weft_array form, const char *value)
{
    const char *buffer = TEXT("profile_%s", name);
    weft_builder_buffer(BUILDER, buffer, form);
    weft_builder_map(BUILDER, buffer, buffer, value);
    weft_builder_append(BUILDER, json_object_get(graph->builder.root, "outputs"),
                        json_pack("{ssssss}", "buffer", buffer, "dataset", TEXT("profiles/%s", name), "when",
                                  "sampled_time > 0"));
}

void weft_channel_lower_profiles(channel_graph *graph)
{
    const int fields = weft_channel_fields(graph->model);
    sum_over_m(graph);
    const char *mean = "0", *variance = "0";
    for (int field = fields - 1; field >= 0; field--) {
        const pair square = pair_of(graph, field);
        mean = TEXT("where(i == %d, %s, %s)", field, average(graph, square.f, 'j'), mean);
        variance = TEXT("where(i == %d, %s, %s)", field, covariance(graph, square, 'j'), variance);
    }
    const weft_array by_field = {WEFT_F64, 2, {fields, graph->model->ny + 1}, NULL};
    add_profile(graph, "mean", by_field, mean);
    add_profile(graph, "rms", by_field, TEXT("sqrt(max(0, %s))", variance));
    add_profile(graph, "uv", (weft_array){WEFT_F64, 1, {graph->model->ny + 1}, NULL},
                covariance(graph, pair_of(graph, fields), 'i'));
    json_t *warning = weft_builder_node(BUILDER, "no samples", "print");
    weft_builder_set_text(BUILDER, weft_channel_when(graph, warning, "sampled_time == 0"), "message",
                          "no step ended after stats_start, so result.h5 has no profiles");
}
