/* `multilayeredSurface` materials. Each becomes a stack of cells, and a medium, for every normal and
 * direction in which it is used. */
#include <stdlib.h>

#include "stages/fdtd/layer_core.h"
#include "stages/fdtd/read/reader.h"

/* In ohms per metre. Unless the first layer has more, semba-fdtd drops the magnetic loss of all of them. */
#define LEAST_MAGNETIC_LOSS 0.01

enum { MOST_PLAIN_CELLS = 32 };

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

/* The cells that resolve the layers so far, and the parts that stand for them in the line. */
typedef struct {
    int cells, parts;
} line_size;

/* A core keeps one plain cell on either side. Gives 0 branches if the layer stays as it is. */
static weft_status add_core(fdtd_reader *reader, const fdtd_layer_cell *cell, int count, fdtd_stack *stack,
                            int *branches)
{
    *branches = 0;
    if (count <= MOST_PLAIN_CELLS || reader->options->first_lowering)
        return WEFT_OK;
    WEFT_TRY(FDTD_MAKE_ROOM(reader, stack->cores, stack->core_count));
    fdtd_layer_core *core = &stack->cores[stack->core_count];
    *core = (fdtd_layer_core){.cell = stack->cell_count + 1, .span = count - 2};
    if (!weft_fdtd_fit_core(cell, reader->model->dt, reader->options->real == WEFT_F32 ? 1e-7 : 1e-11, core))
        return weft_fail(reader->err, WEFT_NO_MEMORY, "%s: out of memory",
                         weft_document_path(reader->lowered->document));
    *branches = 2 * core->branch_count;
    stack->core_count += *branches > 0;
    return WEFT_OK;
}

/* Appends the cells of one layer. The last layer makes the total even. */
static weft_status divide_layer(fdtd_reader *reader, const weft_json *list, fdtd_layer_cell layer,
                                bool is_last, fdtd_stack *stack, line_size *size)
{
    const double needed = weft_fdtd_layer_cell_count(&layer);
    if (!(size->cells + needed <= FDTD_MOST_LAYER_CELLS))
        return weft_fail_at(
            reader->err, list,
            "at most %d cells may resolve the layers' skin depth at 1 GHz, and these need %.3g or more; "
            "is the thickness in metres?",
            FDTD_MOST_LAYER_CELLS, size->cells + needed);
    const int count = (int)needed + (is_last && (size->cells + (int)needed) % 2);
    layer.size /= count;
    int branches;
    WEFT_TRY(add_core(reader, &layer, count, stack, &branches));
    const int kept = branches ? 3 : count;
    size->cells += count;
    size->parts += kept + branches;
    if (size->parts > FDTD_MOST_LINE_PARTS)
        return weft_fail_at(
            reader->err, list,
            "a surface may have %d cells and modes, and these layers need %d or more; use fewer layers, or "
            "an \"isotropic\" volume for one that is many wavelengths thick",
            FDTD_MOST_LINE_PARTS, size->parts);
    for (int i = 0; i < kept; i++) {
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
    stack->has_one_layer = count == 1;

    line_size size = {0};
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
        WEFT_TRY(divide_layer(reader, &list, layer, i + 1 == count, stack, &size));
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
