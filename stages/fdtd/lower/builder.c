#include "stages/fdtd/lower/builder.h"

#include <stdlib.h>

const char *weft_fdtd_field_name(fdtd_component component)
{
    static const char *const names[2][3] = {{"ex", "ey", "ez"}, {"hx", "hy", "hz"}};
    return names[component.field][component.axis];
}

const char *weft_fdtd_wall_name(int axis, fdtd_side side)
{
    static const char *const names[3][2] = {
        {"x_lower", "x_upper"}, {"y_lower", "y_upper"}, {"z_lower", "z_upper"}};
    return names[axis][side];
}

const char *weft_fdtd_index(const fdtd_builder *builder, int axis, int offset)
{
    if (offset == 0)
        return FDTD_TEXT(builder, "%c", 'i' + axis);
    return FDTD_TEXT(builder, "%c %c %d", 'i' + axis, offset < 0 ? '-' : '+', abs(offset));
}

const char *weft_fdtd_view(const fdtd_builder *builder, const char *buffer, const int offsets[3])
{
    if (offsets[0] == 0 && offsets[1] == 0 && offsets[2] == 0)
        return buffer;
    return FDTD_TEXT(builder, "%s[%s, %s, %s]", buffer, weft_fdtd_index(builder, 0, offsets[0]),
                     weft_fdtd_index(builder, 1, offsets[1]), weft_fdtd_index(builder, 2, offsets[2]));
}

const char *weft_fdtd_box_view(const fdtd_builder *builder, const char *buffer, fdtd_box box)
{
    int offsets[3];
    for (int axis = 0; axis < 3; axis++)
        offsets[axis] = builder->stored.lo[axis] - box.lo[axis];
    return weft_fdtd_view(builder, buffer, offsets);
}

weft_array weft_fdtd_box_form(weft_type type, fdtd_box box)
{
    weft_array form = {.type = type, .rank = 3};
    for (int axis = 0; axis < 3; axis++)
        form.shape[axis] = box.hi[axis] - box.lo[axis];
    return form;
}

json_t *weft_fdtd_add_node(fdtd_builder *builder, const char *name, const char *stage, const fdtd_box *box)
{
    json_t *node = weft_builder_node(builder->graph, name, stage);
    for (int axis = 0; box && axis < 3; axis++)
        weft_builder_span(builder->graph, node, box->lo[axis] - builder->stored.lo[axis],
                          box->hi[axis] - builder->stored.lo[axis]);
    return node;
}

json_t *weft_fdtd_add_map(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *target,
                          const char *value)
{
    json_t *node = weft_fdtd_add_node(builder, name, "map", box);
    weft_builder_define(builder->graph, node, "set", target, value);
    return node;
}

/* Unlike weft_builder_reduce's, its keys are in the order that the first lowering has. */
json_t *weft_fdtd_add_reduce(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *op,
                             const char *of, const char *into)
{
    json_t *node = weft_fdtd_add_node(builder, name, "reduce", box);
    weft_builder_set_text(builder->graph, node, "op", op);
    weft_builder_set_text(builder->graph, node, "of", of);
    weft_builder_set_text(builder->graph, node, "into", into);
    return node;
}
