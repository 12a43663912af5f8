/* Buffers, tables and nodes that every part of a cosmology graph uses. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "stages/cosmo/lower/lower.h"

static void refuse_extreme(const cosmo_graph *graph, double value)
{
    weft_builder *builder = graph->builder;
    if (builder->status == WEFT_OK)
        builder->status =
            weft_fail(builder->err, WEFT_BAD_INPUT,
                      "%s: hlittle, OMm, OMb, BOX_LEN or the power spectrum is too extreme for %s: a "
                      "factor comes to %g",
                      weft_document_path(builder->document), weft_type_names[graph->real], value);
}

const char *weft_cosmo_real(const cosmo_graph *graph, double value)
{
    if (!isfinite(value))
        refuse_extreme(graph, value);
    const char *digits = weft_builder_number(graph->builder, value);
    return strpbrk(digits, ".e") ? digits : TEXT("%s.0", digits);
}

const char *weft_cosmo_field(const cosmo_graph *graph, const char *name, const cosmo_grid *grid)
{
    weft_builder_buffer(graph->builder, name,
                        (weft_array){graph->real, 3, {grid->side, grid->side, grid->depth}, NULL});
    return name;
}

const char *weft_cosmo_spectrum(const cosmo_graph *graph, const char *name, const cosmo_grid *grid)
{
    weft_builder_complex_buffer(
        graph->builder, name,
        (weft_array){graph->real, 3, {grid->side, grid->side, grid->depth / 2 + 1}, NULL});
    return name;
}

const char *weft_cosmo_scalar(const cosmo_graph *graph, const char *name, weft_type type)
{
    weft_builder_buffer(graph->builder, name, (weft_array){.type = type});
    return name;
}

weft_array weft_cosmo_table(const cosmo_graph *graph, const char *name, weft_type type, size_t count)
{
    return weft_builder_table(graph->builder, name, (weft_array){type, 1, {(int64_t)count}, NULL});
}

void weft_cosmo_put(const cosmo_graph *graph, const weft_array *table, size_t offset, double value)
{
    if (fabs(value) <= (table->type == WEFT_F32 ? FLT_MAX : DBL_MAX))
        weft_table_put(table, (int64_t)offset, value);
    else
        refuse_extreme(graph, value);
}

const char *weft_cosmo_by_epoch(const cosmo_graph *graph, const cosmo_epochs *epochs, const char *name,
                                double (*value)(const cosmo_model *model, double z))
{
    const weft_array table = weft_cosmo_table(graph, OWN(name), graph->real, epochs->redshifts->count);
    for (size_t n = 0; n < epochs->redshifts->count; n++)
        weft_cosmo_put(graph, &table, n, value(graph->model, epochs->redshifts->values[n]));
    return TEXT("%s[%s]", OWN(name), epochs->index);
}

json_t *weft_cosmo_new_field(const cosmo_graph *graph, const char *name, const cosmo_grid *grid,
                             const char *value)
{
    return weft_builder_map(graph->builder, name, weft_cosmo_field(graph, name, grid), value);
}

void weft_cosmo_let(const cosmo_graph *graph, json_t *map, const char *name, const char *value)
{
    weft_builder_define(graph->builder, map, "let", name, value);
}

json_t *weft_cosmo_stage(const cosmo_graph *graph, const char *name, const char *stage,
                         const char *const *bindings)
{
    json_t *node = weft_builder_node(graph->builder, name, stage);
    for (; *bindings; bindings += 2)
        weft_builder_define(graph->builder, node, "buffers", bindings[0], bindings[1]);
    return node;
}

void weft_cosmo_output(const cosmo_graph *graph, const char *buffer, const char *dataset)
{
    weft_builder_dataset(graph->builder, json_object_get(graph->builder->root, "outputs"), buffer, dataset);
}

json_t *weft_cosmo_write(const cosmo_graph *graph, const char *buffer, const char *dataset)
{
    json_t *node = weft_builder_node(graph->builder, TEXT("write %s", dataset), "write");
    return weft_builder_dataset(
        graph->builder, weft_builder_set(graph->builder, node, "buffers", json_array()), buffer, dataset);
}
