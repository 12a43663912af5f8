#include "stages/fdtd/builder.h"

#include <assert.h>
#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

fdtd_text weft_fdtd_text(const char *format, ...)
{
    fdtd_text result;
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    assert(length >= 0 && (size_t)length < sizeof result.text);
    (void)length;
    return result;
}

fdtd_text weft_fdtd_number(double value)
{
    for (int digits = DBL_DIG;; digits++) {
        const fdtd_text number = weft_fdtd_text("%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(number.text, NULL) == value)
            return number;
    }
}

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

fdtd_text weft_fdtd_index(int axis, int offset)
{
    if (offset == 0)
        return weft_fdtd_text("%c", 'i' + axis);
    return weft_fdtd_text("%c %c %d", 'i' + axis, offset < 0 ? '-' : '+', abs(offset));
}

fdtd_text weft_fdtd_view(const char *buffer, const int offsets[3])
{
    if (offsets[0] == 0 && offsets[1] == 0 && offsets[2] == 0)
        return weft_fdtd_text("%s", buffer);
    return weft_fdtd_text("%s[%s, %s, %s]", buffer, weft_fdtd_index(0, offsets[0]).text,
                          weft_fdtd_index(1, offsets[1]).text, weft_fdtd_index(2, offsets[2]).text);
}

fdtd_text weft_fdtd_box_view(const fdtd_builder *builder, const char *buffer, fdtd_box box)
{
    int offsets[3];
    for (int axis = 0; axis < 3; axis++)
        offsets[axis] = builder->stored.lo[axis] - box.lo[axis];
    return weft_fdtd_view(buffer, offsets);
}

weft_array weft_fdtd_box_form(weft_type type, fdtd_box box)
{
    weft_array form = {.type = type, .rank = 3};
    for (int axis = 0; axis < 3; axis++)
        form.shape[axis] = box.hi[axis] - box.lo[axis];
    return form;
}

static bool succeeded(fdtd_builder *builder, bool has_memory)
{
    if (!has_memory && builder->status == WEFT_OK)
        builder->status =
            weft_fail(builder->err, WEFT_NO_MEMORY, "%s: out of memory while building the graph",
                      weft_document_path(builder->document));
    return has_memory;
}

void *weft_fdtd_need(fdtd_builder *builder, void *memory)
{
    succeeded(builder, memory != NULL);
    return memory;
}

void weft_fdtd_set(fdtd_builder *builder, json_t *object, const char *key, json_t *value)
{
    succeeded(builder, json_object_set_new(object, key, value) == 0);
}

static json_t *append(fdtd_builder *builder, json_t *list, json_t *item)
{
    return succeeded(builder, json_array_append_new(list, item) == 0) ? item : NULL;
}

static json_t *section(const fdtd_builder *builder, const char *key)
{
    return json_object_get(weft_document_root(builder->document), key);
}

void weft_fdtd_add_buffer(fdtd_builder *builder, const char *name, weft_array form)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < form.rank; axis++)
        append(builder, shape, json_integer(form.shape[axis]));
    weft_fdtd_set(builder, section(builder, "buffers"), name,
                  json_pack("{ssso}", "type", weft_type_names[form.type], "shape", shape));
}

void weft_fdtd_add_output(fdtd_builder *builder, const char *name)
{
    append(builder, section(builder, "outputs"), json_string(name));
}

weft_array weft_fdtd_add_table(fdtd_builder *builder, const char *name, weft_array form)
{
    const fdtd_text file = weft_fdtd_text("%s.npy", name);
    weft_fdtd_add_buffer(builder, name, form);
    weft_fdtd_set(builder, json_object_get(section(builder, "buffers"), name), "from",
                  json_string(file.text));

    weft_array table = form;
    if (builder->status == WEFT_OK)
        builder->status = weft_array_allocate(&table, builder->err);
    if (builder->status == WEFT_OK)
        builder->status = weft_document_add_table(builder->document, file.text, &table, builder->err);
    return builder->status == WEFT_OK ? *weft_document_table(builder->document, file.text) : form;
}

void weft_fdtd_put(const weft_array *table, int64_t offset, double value)
{
    if (!table->data)
        return;
    if (table->type == WEFT_F32)
        ((float *)table->data)[offset] = (float)value;
    else if (table->type == WEFT_F64)
        ((double *)table->data)[offset] = value;
    else if (table->type == WEFT_U8)
        ((uint8_t *)table->data)[offset] = (uint8_t)value;
    else
        ((int32_t *)table->data)[offset] = (int32_t)value;
}

json_t *weft_fdtd_add_node(fdtd_builder *builder, const char *name, const char *stage, const fdtd_box *box)
{
    json_t *node = append(builder, builder->nodes, json_pack("{ssss}", "name", name, "stage", stage));
    if (box) {
        json_t *ranges = json_array();
        for (int axis = 0; axis < 3; axis++) {
            const int origin = builder->stored.lo[axis];
            append(builder, ranges, json_pack("[ii]", box->lo[axis] - origin, box->hi[axis] - origin));
        }
        weft_fdtd_set(builder, node, "box", ranges);
    }
    return node;
}

json_t *weft_fdtd_add_map(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *target,
                          const char *value)
{
    json_t *node = weft_fdtd_add_node(builder, name, "map", box);
    weft_fdtd_define(builder, node, "set", target, value);
    return node;
}

json_t *weft_fdtd_add_reduce(fdtd_builder *builder, const char *name, const fdtd_box *box, const char *op,
                             const char *of, const char *into)
{
    json_t *node = weft_fdtd_add_node(builder, name, "reduce", box);
    weft_fdtd_set(builder, node, "op", json_string(op));
    weft_fdtd_set(builder, node, "of", json_string(of));
    weft_fdtd_set(builder, node, "into", json_string(into));
    return node;
}

void weft_fdtd_add_range(fdtd_builder *builder, json_t *node, const char *first, const char *end)
{
    if (!json_object_get(node, "box"))
        weft_fdtd_set(builder, node, "box", json_array());
    append(builder, json_object_get(node, "box"), json_pack("[ss]", first, end));
}

void weft_fdtd_define(fdtd_builder *builder, json_t *node, const char *group, const char *key,
                      const char *expression)
{
    if (!json_object_get(node, group))
        weft_fdtd_set(builder, node, group, json_object());
    weft_fdtd_set(builder, json_object_get(node, group), key, json_string(expression));
}

json_t *weft_fdtd_begin_loop(fdtd_builder *builder, const char *name, const char *count, const char *index)
{
    json_t *outer = builder->nodes;
    json_t *loop = json_pack("{sssssss[]}", "name", name, "repeat", count, "index", index, "nodes");
    builder->nodes = json_object_get(append(builder, outer, loop), "nodes");
    return outer;
}
