/* The Yee updates, and the CPML terms that are added to them. */
#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/lower/media_lookup.h"

static const char *inverse_step_table(const fdtd_builder *builder, fdtd_field field, int axis)
{
    return FDTD_TEXT(builder, "inverse_%sd%c", field == FDTD_E ? "dual_" : "", 'x' + axis);
}

static weft_array axis_form(const fdtd_builder *builder, int axis)
{
    const int count = builder->stored.hi[axis] - builder->stored.lo[axis];
    return (weft_array){.type = builder->real, .rank = 1, .shape = {count}};
}

void weft_fdtd_lower_grid(fdtd_builder *builder)
{
    const fdtd_box stored = builder->stored;
    for (fdtd_field field = FDTD_E; field <= FDTD_H; field++)
        for (int axis = 0; axis < 3; axis++)
            weft_builder_buffer(builder->graph, weft_fdtd_field_name((fdtd_component){field, axis}),
                                weft_fdtd_box_form(builder->real, stored));

    for (int axis = 0; axis < 3; axis++) {
        const fdtd_axis *along = &builder->model->grid.axes[axis];
        for (fdtd_field field = FDTD_E; field <= FDTD_H && !along->is_uniform; field++) {
            const weft_array table = weft_builder_table(
                builder->graph, inverse_step_table(builder, field, axis), axis_form(builder, axis));
            for (int i = stored.lo[axis]; i < stored.hi[axis]; i++)
                weft_table_put(
                    &table, i - stored.lo[axis],
                    1 / (field == FDTD_E ? weft_fdtd_dual_step(along, i) : weft_fdtd_step(along, i)));
        }
    }
}

const char *weft_fdtd_inverse_step(const fdtd_builder *builder, fdtd_field field, int axis)
{
    const fdtd_axis *along = &builder->model->grid.axes[axis];
    if (along->is_uniform)
        return weft_builder_number(builder->graph, 1 / along->steps[0]);
    return FDTD_TEXT(builder, "%s[%c]", inverse_step_table(builder, field, axis), 'i' + axis);
}

static void add_update(fdtd_builder *builder, const fdtd_lookup *lookup)
{
    const fdtd_component component = lookup->component;
    const fdtd_box box = weft_fdtd_samples_updated(&builder->model->grid, component);
    if (weft_fdtd_box_count(box) == 0)
        return;
    const char own = "eh"[component.field], other = "he"[component.field];
    json_t *node =
        weft_fdtd_add_node(builder, FDTD_TEXT(builder, "update %s", weft_fdtd_field_name(component)),
                           FDTD_TEXT(builder, "fdtd.update_%c", own), &box);
    weft_builder_define(builder->graph, node, "params", "axis", FDTD_TEXT(builder, "%d", component.axis));
    weft_builder_define(builder->graph, node, "buffers", FDTD_TEXT(builder, "%c", own),
                        weft_fdtd_field_name(component));
    for (int turn = 0; turn < 2; turn++) {
        const int axis = (component.axis + 1 + turn) % 3;
        weft_builder_define(builder->graph, node, "buffers", FDTD_TEXT(builder, "%c_%c", other, 'a' + turn),
                            FDTD_TEXT(builder, "%c%c", other, 'x' + axis));
        weft_builder_define(builder->graph, node, "buffers", FDTD_TEXT(builder, "inverse_%c", 'a' + turn),
                            weft_fdtd_inverse_step(builder, component.field, axis));
    }
    weft_builder_define(builder->graph, node, "buffers", "decay", weft_fdtd_decay_in(builder, lookup, box));
    weft_builder_define(builder->graph, node, "buffers", "gain", weft_fdtd_gain_in(builder, lookup, box));
}

/* In S/m, at a depth in cells. */
static double layer_conductivity(const fdtd_border *border, double wall_step, double depth)
{
    /* semba-fdtd takes the textbook optimum, whatever `reflection` says, for these two thicknesses. */
    const bool is_optimum = border->layers == 5 || border->layers == 10;
    const double strength = is_optimum ? 0.8 : -log(border->reflection) / (2.0 * border->layers);
    return strength * (border->order + 1) / (FDTD_Z0 * wall_step) *
           pow(depth / border->layers, border->order);
}

/* The indices along the normal at which a field's tangential samples lie deeper than the wall. */
static fdtd_box in_layer(fdtd_box box, const fdtd_grid *grid, fdtd_field field, int normal, fdtd_side side)
{
    const fdtd_axis *axis = &grid->axes[normal];
    const int layers = axis->borders[side].layers;
    box.lo[normal] = side == FDTD_LOWER ? -layers : axis->cells + (field == FDTD_E);
    box.hi[normal] = box.lo[normal] + layers;
    return box;
}

static const char *layer_decay_table(const fdtd_builder *builder, fdtd_field field, int normal)
{
    return FDTD_TEXT(builder, "cpml_%c_decay_%c", "eh"[field], 'x' + normal);
}

static void add_layer_decays(fdtd_builder *builder, fdtd_field field, int normal)
{
    const fdtd_grid *grid = &builder->model->grid;
    const fdtd_axis *axis = &grid->axes[normal];
    const weft_array table = weft_builder_table(builder->graph, layer_decay_table(builder, field, normal),
                                                axis_form(builder, normal));
    for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++) {
        const fdtd_box slab = in_layer(builder->stored, grid, field, normal, side);
        for (int i = slab.lo[normal]; i < slab.hi[normal]; i++) {
            const double position = i + (field == FDTD_H ? 0.5 : 0);
            const double depth = side == FDTD_LOWER ? -position : position - axis->cells;
            const double sigma = layer_conductivity(&axis->borders[side], weft_fdtd_step(axis, i), depth);
            weft_table_put(&table, i - builder->stored.lo[normal],
                           exp(-sigma * builder->model->dt / FDTD_EPS0));
        }
    }
}

static void add_layer(fdtd_builder *builder, const fdtd_lookup *lookup, int normal, fdtd_side side)
{
    const fdtd_grid *grid = &builder->model->grid;
    const fdtd_component component = lookup->component;
    const fdtd_field field = component.field;
    const fdtd_box box = in_layer(weft_fdtd_samples_updated(grid, component), grid, field, normal, side);
    if (weft_fdtd_box_count(box) == 0)
        return;

    const char *name = weft_fdtd_field_name(component), *wall = weft_fdtd_wall_name(normal, side);
    const char *psi = FDTD_TEXT(builder, "psi_%s_%s", name, wall);
    const fdtd_box slab = in_layer(builder->stored, grid, field, normal, side);
    weft_builder_buffer(builder->graph, psi, weft_fdtd_box_form(builder->real, slab));

    const char own = "eh"[field], other = "he"[field];
    json_t *node = weft_fdtd_add_node(builder, FDTD_TEXT(builder, "cpml %s %s", name, wall),
                                      FDTD_TEXT(builder, "fdtd.cpml_%c", own), &box);
    weft_builder_define(builder->graph, node, "params", "axis", FDTD_TEXT(builder, "%d", normal));
    weft_builder_define(builder->graph, node, "params", "sign",
                        normal == (component.axis + 1) % 3 ? "1" : "-1");
    weft_builder_define(builder->graph, node, "buffers", FDTD_TEXT(builder, "%c", own), name);
    weft_builder_define(builder->graph, node, "buffers", "psi", weft_fdtd_box_view(builder, psi, slab));
    weft_builder_define(builder->graph, node, "buffers", FDTD_TEXT(builder, "%c", other),
                        FDTD_TEXT(builder, "%c%c", other, 'x' + 3 - normal - component.axis));
    weft_builder_define(
        builder->graph, node, "buffers", "decay",
        FDTD_TEXT(builder, "%s[%c]", layer_decay_table(builder, field, normal), 'i' + normal));
    weft_builder_define(builder->graph, node, "buffers", "gain", weft_fdtd_gain_in(builder, lookup, box));
    weft_builder_define(builder->graph, node, "buffers", "inverse_step",
                        weft_fdtd_inverse_step(builder, field, normal));
}

void weft_fdtd_lower_updates(fdtd_builder *builder, fdtd_field field)
{
    fdtd_lookup lookups[3];
    for (int axis = 0; axis < 3; axis++) {
        lookups[axis] = weft_fdtd_add_lookup(builder, (fdtd_component){field, axis});
        add_update(builder, &lookups[axis]);
    }
    /* z first: its layers lie in the rows that the updates have just walked. */
    for (int normal = 2; normal >= 0; normal--) {
        const fdtd_border *borders = builder->model->grid.axes[normal].borders;
        if (borders[FDTD_LOWER].layers + borders[FDTD_UPPER].layers > 0)
            add_layer_decays(builder, field, normal);
        for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++)
            for (int axis = 0; axis < 3; axis++)
                if (axis != normal)
                    add_layer(builder, &lookups[axis], normal, side);
    }
}
