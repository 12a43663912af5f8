/* `multilayeredSurface` materials. Each becomes a stack of cells, and a medium, for every normal and
 * direction in which it is used. */
#include <stdlib.h>

#include "stages/fdtd/layers.h"
#include "stages/fdtd/reader.h"

/* In ohms per metre. Unless the first layer has more, semba-fdtd drops the magnetic loss of all of them. */
#define LEAST_MAGNETIC_LOSS 0.01

static weft_status read_layer(fdtd_reader *reader, const weft_json *at, fdtd_layer_cell *layer)
{
    double relative;
    WEFT_TRY(weft_json_object(at, reader->err));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "thickness", FDTD_POSITIVE, NAN, &layer->size));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "relativePermittivity", FDTD_POSITIVE, 1, &relative));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "absolutePermittivity", FDTD_POSITIVE, relative * FDTD_EPS0,
                                   &layer->permittivity));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "relativePermeability", FDTD_POSITIVE, 1, &relative));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "absolutePermeability", FDTD_POSITIVE, relative * FDTD_MU0,
                                   &layer->permeability));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "electricConductivity", FDTD_NOT_NEGATIVE, 0,
                                   &layer->conductivity[FDTD_E]));
    return weft_fdtd_read_number(reader, at, "magneticConductivity", FDTD_NOT_NEGATIVE, 0,
                                 &layer->conductivity[FDTD_H]);
}

/* Appends the cells of one layer. The last layer makes the total even. */
static weft_status divide_layer(fdtd_reader *reader, const weft_json *list, fdtd_layer_cell layer,
                                bool is_last, fdtd_stack *stack)
{
    const double needed = weft_fdtd_layer_cell_count(&layer);
    if (stack->cell_count + needed > FDTD_MOST_LAYER_CELLS)
        return weft_fail_at(
            reader->err, list,
            "layers that need more than %d cells to resolve their skin depth at 1 GHz are not "
            "supported, and these need %.0f or more; use \"pec\" for so opaque a sheet",
            FDTD_MOST_LAYER_CELLS, stack->cell_count + needed);
    const int count = (int)needed + (is_last && (stack->cell_count + (int)needed) % 2);
    layer.size /= count;
    for (int i = 0; i < count; i++) {
        WEFT_TRY(FDTD_MAKE_ROOM(reader, stack->cells, (size_t)stack->cell_count));
        stack->cells[stack->cell_count++] = layer;
    }
    return WEFT_OK;
}

static weft_status read_stack(fdtd_reader *reader, const weft_json *material, fdtd_stack *stack)
{
    const weft_json list = weft_json_key(material, "layers");
    size_t count;
    WEFT_TRY(weft_json_list(&list, &count, reader->err));
    if (count == 0)
        return weft_fail_at(reader->err, &list, "expected at least one layer");
    const weft_json first_listed = weft_json_item(&list, 0);
    fdtd_layer_cell first;
    WEFT_TRY(read_layer(reader, &first_listed, &first));
    stack->has_magnetic_loss = first.conductivity[FDTD_H] > LEAST_MAGNETIC_LOSS;

    for (size_t i = 0; i < count; i++) {
        const weft_json at = weft_json_item(&list, stack->sign > 0 ? i : count - 1 - i);
        fdtd_layer_cell layer;
        WEFT_TRY(read_layer(reader, &at, &layer));
        if (!stack->has_magnetic_loss && layer.conductivity[FDTD_H] > LEAST_MAGNETIC_LOSS)
            weft_fdtd_notify(
                reader, &at,
                "magneticConductivity is ignored, as in semba-fdtd, because the first layer's is "
                "not above %g",
                LEAST_MAGNETIC_LOSS);
        layer.conductivity[FDTD_H] *= stack->has_magnetic_loss;
        WEFT_TRY(divide_layer(reader, &list, layer, i + 1 == count, stack));
    }
    const fdtd_medium medium = {
        .permittivity = first.permittivity,
        .permeability = first.permeability,
        .conductivity[FDTD_H] = stack->has_magnetic_loss ? first.conductivity[FDTD_H] : 0,
        .is_layered = true,
        .stack = (size_t)(stack - reader->model->stacks),
        .material_id = stack->material_id,
    };
    return weft_fdtd_add_medium(reader, medium, &stack->medium);
}

static weft_status add_surface(fdtd_reader *reader, const weft_json *material, const fdtd_interval *surface)
{
    fdtd_model *model = reader->model;
    const int64_t id = weft_fdtd_id_of(material);
    size_t s = 0;
    while (s < model->stack_count &&
           !(model->stacks[s].material_id == id && model->stacks[s].normal == surface->axis &&
             model->stacks[s].sign == surface->sign))
        s++;
    if (s == model->stack_count) {
        WEFT_TRY(FDTD_MAKE_ROOM(reader, model->stacks, model->stack_count));
        model->stacks[model->stack_count++] =
            (fdtd_stack){.material_id = id, .normal = surface->axis, .sign = surface->sign};
        WEFT_TRY(read_stack(reader, material, &model->stacks[s]));
    }
    return weft_fdtd_add_solid(reader, *surface, model->stacks[s].medium, FDTD_PRIORITY_LAYERS);
}

weft_status weft_fdtd_read_layers(fdtd_reader *reader, const weft_json *association,
                                  const weft_json *material)
{
    fdtd_interval *surfaces;
    size_t count;
    WEFT_TRY(weft_fdtd_read_intervals_of(reader, association, 2, "a multilayeredSurface", &surfaces, &count));
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < count && status == WEFT_OK; i++)
        status = add_surface(reader, material, &surfaces[i]);
    free(surfaces);
    return status;
}
