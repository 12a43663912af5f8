/* Power spectra in shells of |k|. All of it is f64, so that a mode's shell does not depend on the precision.
 */
#include <inttypes.h>
#include <math.h>

#include "stages/cosmo/lower/lower.h"

static const char *add_bins(const cosmo_graph *graph, const char *name)
{
    weft_builder_buffer(graph->builder, name,
                        (weft_array){WEFT_F64, 1, {(int64_t)graph->model->k_edges.count - 1}, NULL});
    return name;
}

/* Adds a buffer with each shell's sum of a value. Off the two planes, a mode also stands for its mirror
 * image. */
static const char *sum_in_shells(const cosmo_graph *graph, const char *name, const char *value)
{
    const char *weight =
        TEXT("(1 + (k > 0 && 2 * k < %" PRId64 ")) * (%s)", graph->model->coarse.depth, value);
    weft_builder_append(graph->builder, graph->builder->nodes,
                        json_pack("{sssssssss[s]ssss}", "name", name, "stage", "core.deposit", "into",
                                  add_bins(graph, name), "weight", weight, "position", "mode_shell", "scheme",
                                  "nearest", "outside", "drop"));
    return name;
}

/* A binary search for the last edge at or below |k|; -1 if there is none. */
static void lower_search(const cosmo_graph *graph)
{
    weft_builder *builder = graph->builder;
    const cosmo_list *edges = &graph->model->k_edges;
    const int halvings = ilogb((double)edges->count) + 1;
    const weft_array table = weft_cosmo_table(graph, "shell_edges", WEFT_F64, (size_t)1 << halvings);
    const weft_array strides = weft_cosmo_table(graph, "search_strides", WEFT_I32, (size_t)halvings);
    for (size_t n = 0; n < (size_t)1 << halvings; n++)
        weft_cosmo_put(graph, &table, n, n < edges->count ? edges->values[n] : 1e300);
    for (int n = 0; n < halvings; n++)
        weft_table_put(&strides, n, 1 << (halvings - 1 - n));
    weft_builder_map(builder, "below all shells", "mode_shell", "-1");
    json_t *outside = builder->nodes;
    weft_builder_loop(builder, "search for shells", TEXT("%d", halvings), "halving");
    weft_cosmo_let(graph,
                   weft_builder_map(builder, "mode_shell", "mode_shell",
                                    "where(mode_k >= gather(shell_edges, further), further, mode_shell)"),
                   "further", "mode_shell + search_strides[halving]");
    builder->nodes = outside;
}

void weft_cosmo_lower_bins(const cosmo_graph *graph)
{
    weft_builder *builder = graph->builder;
    const cosmo_model *model = graph->model;
    const int64_t side = model->coarse.side;
    weft_array modes = {WEFT_F64, 3, {side, side, model->coarse.depth / 2 + 1}, NULL};
    weft_builder_buffer(builder, "mode_k", modes);
    modes.type = WEFT_I32;
    weft_builder_buffer(builder, "mode_shell", modes);
    json_t *map = weft_builder_map(
        builder, "mode_k", "mode_k",
        TEXT("%s * sqrt(mx * mx + my * my + mz * mz)", NUMBER(2 * M_PI / model->box_length)));
    weft_cosmo_let(graph, map, "mx", TEXT("min(i, %" PRId64 " - i)", side));
    weft_cosmo_let(graph, map, "my", TEXT("min(j, %" PRId64 " - j)", side));
    weft_cosmo_let(graph, map, "mz", TEXT("k / %s", NUMBER(model->aspect)));
    lower_search(graph);

    weft_cosmo_output(graph, sum_in_shells(graph, "shell_modes", "1"), "power/n_modes");
    sum_in_shells(graph, "shell_k_sum", "mode_k");
    weft_builder_map(builder, "shell_k", add_bins(graph, "shell_k"), "shell_k_sum / max(shell_modes, 1)");
    weft_cosmo_output(graph, "shell_k", "power/k");
}

void weft_cosmo_lower_spectra(const cosmo_graph *graph, const cosmo_epochs *epochs)
{
    const cosmo_model *model = graph->model;
    for (int field = 0; field < COSMO_FIELDS; field++) {
        if (!model->outputs.spectra[field])
            continue;
        const char *name = weft_cosmo_field_names[field];
        const char *modes = weft_cosmo_forward(graph, OWN(name), TEXT("%s_modes", name), &model->coarse);
        const char *sums = sum_in_shells(graph, TEXT("%s_in_shells", name),
                                         TEXT("%s.re * %s.re + %s.im * %s.im", modes, modes, modes, modes));
        const char *power = add_bins(graph, TEXT("%s_power", name));
        weft_builder_map(
            graph->builder, power, power,
            TEXT("%s * %s / max(shell_modes, 1)", NUMBER(model->aspect * pow(model->box_length, 3)), sums));
        weft_cosmo_write(graph, power, TEXT("power/%s", name));
    }
}
