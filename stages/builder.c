#include "stages/builder.h"

#include <stdarg.h>

#include "base/number.h"
#include "io/array_source.h"

weft_builder weft_builder_on(json_t *root, weft_error *err)
{
    weft_builder builder = {.root = root, .nodes = json_object_get(root, "nodes"), .err = err};
    builder.texts = weft_builder_need(&builder, json_array());
    return builder;
}

weft_builder weft_builder_begin(const char *path, weft_document **document, weft_error *err)
{
    json_t *root = json_pack("{sis{}s{}s[]s[]}", "weft", 1, "params", "buffers", "nodes", "outputs");
    const weft_status status = root ? weft_document_create(path, root, document, err)
                                    : weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    if (status != WEFT_OK)
        return (weft_builder){.status = status, .err = err};
    weft_builder builder = weft_builder_on(root, err);
    builder.document = *document;
    return builder;
}

weft_status weft_builder_finish(weft_builder *builder)
{
    json_decref(builder->texts);
    builder->texts = NULL;
    return builder->status;
}

void *weft_builder_need(weft_builder *builder, void *memory)
{
    if (!memory && builder->status == WEFT_OK)
        builder->status =
            weft_fail(builder->err, WEFT_NO_MEMORY, "%s: out of memory while building the graph",
                      builder->document ? weft_document_path(builder->document) : "weft");
    return memory;
}

json_t *weft_builder_set(weft_builder *builder, json_t *object, const char *key, json_t *value)
{
    return weft_builder_need(builder, json_object_set_new(object, key, value) == 0 ? value : NULL);
}

json_t *weft_builder_append(weft_builder *builder, json_t *list, json_t *value)
{
    return weft_builder_need(builder, json_array_append_new(list, value) == 0 ? value : NULL);
}

void weft_builder_set_text(weft_builder *builder, json_t *object, const char *key, const char *text)
{
    weft_builder_set(builder, object, key, json_string(text));
}

const char *weft_builder_text(weft_builder *builder, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const json_t *text = weft_builder_append(builder, builder->texts, json_vsprintf(format, values));
    va_end(values);
    return text ? json_string_value(text) : "";
}

const char *weft_builder_number(weft_builder *builder, double value)
{
    char digits[WEFT_NUMBER_SIZE];
    weft_write_number(value, digits);
    return weft_builder_text(builder, "%s", digits);
}

void weft_builder_param(weft_builder *builder, const char *name, json_t *value)
{
    weft_builder_set(builder, json_object_get(builder->root, "params"), name, value);
}

static json_t *add_buffer(weft_builder *builder, const char *name, const char *type, const weft_array *form)
{
    return weft_builder_set(builder, json_object_get(builder->root, "buffers"), name,
                            json_pack("{ssso}", "type", type, "shape", weft_array_shape_json(form)));
}

void weft_builder_buffer(weft_builder *builder, const char *name, weft_array form)
{
    add_buffer(builder, name, weft_type_names[form.type], &form);
}

void weft_builder_complex_buffer(weft_builder *builder, const char *name, weft_array form)
{
    add_buffer(builder, name, form.type == WEFT_F32 ? "c64" : "c128", &form);
}

void weft_builder_output(weft_builder *builder, const char *name)
{
    weft_builder_append(builder, json_object_get(builder->root, "outputs"), json_string(name));
}

json_t *weft_builder_dataset(weft_builder *builder, json_t *list, const char *buffer, const char *dataset)
{
    return weft_builder_append(builder, list, json_pack("{ssss}", "buffer", buffer, "dataset", dataset));
}

void weft_builder_source(weft_builder *builder, const char *name, const char *text)
{
    if (builder->status == WEFT_OK)
        builder->status = weft_document_add_source(builder->document, name, text, builder->err);
}

weft_array weft_builder_table(weft_builder *builder, const char *name, weft_array form)
{
    const char *file = weft_builder_text(builder, "%s.npy", name);
    weft_builder_set_text(builder, add_buffer(builder, name, weft_type_names[form.type], &form), "from",
                          file);
    weft_array table = form;
    if (builder->status == WEFT_OK)
        builder->status = weft_array_allocate(&table, builder->err);
    if (builder->status == WEFT_OK)
        builder->status = weft_document_add_table(builder->document, file, &table, builder->err);
    return builder->status == WEFT_OK ? *weft_document_table(builder->document, file) : form;
}

void weft_table_put(const weft_array *table, int64_t offset, double value)
{
    if (!table->data)
        return;
    if (table->type == WEFT_F32)
        ((float *)table->data)[offset] = (float)value;
    else if (table->type == WEFT_F64)
        ((double *)table->data)[offset] = value;
    else if (table->type == WEFT_U8)
        ((uint8_t *)table->data)[offset] = (uint8_t)value;
    else if (table->type == WEFT_I32)
        ((int32_t *)table->data)[offset] = (int32_t)value;
    else
        ((int64_t *)table->data)[offset] = (int64_t)value;
}

json_t *weft_builder_node(weft_builder *builder, const char *name, const char *stage)
{
    return weft_builder_append(builder, builder->nodes, json_pack("{ssss}", "name", name, "stage", stage));
}

json_t *weft_builder_map(weft_builder *builder, const char *name, const char *target, const char *value)
{
    json_t *node = weft_builder_node(builder, name, "map");
    weft_builder_define(builder, node, "set", target, value);
    return node;
}

json_t *weft_builder_reduce(weft_builder *builder, const char *name, const char *op, const char *of,
                            const char *into)
{
    json_t *node = weft_builder_node(builder, name, "reduce");
    weft_builder_set_text(builder, node, "op", op);
    weft_builder_set_text(builder, node, "of", of);
    weft_builder_set_text(builder, node, "into", into);
    return node;
}

json_t *weft_builder_assert(weft_builder *builder, const char *name, const char *that, const char *message)
{
    json_t *node = weft_builder_node(builder, name, "assert");
    weft_builder_set_text(builder, node, "that", that);
    weft_builder_set_text(builder, node, "message", message);
    return node;
}

json_t *weft_builder_fft(weft_builder *builder, const char *name, const char *in, const char *out,
                         bool is_forward)
{
    json_t *node = weft_builder_node(builder, name, "fft");
    weft_builder_set_text(builder, node, "in", in);
    weft_builder_set_text(builder, node, "out", out);
    weft_builder_set_text(builder, node, "direction", is_forward ? "forward" : "inverse");
    return node;
}

static void add_axis(weft_builder *builder, json_t *node, json_t *bounds)
{
    if (!json_object_get(node, "box"))
        weft_builder_set(builder, node, "box", json_array());
    weft_builder_append(builder, json_object_get(node, "box"), bounds);
}

void weft_builder_span(weft_builder *builder, json_t *node, int64_t first, int64_t end)
{
    add_axis(builder, node, json_pack("[II]", (json_int_t)first, (json_int_t)end));
}

void weft_builder_range(weft_builder *builder, json_t *node, const char *first, const char *end)
{
    add_axis(builder, node, json_pack("[ss]", first, end));
}

void weft_builder_define(weft_builder *builder, json_t *node, const char *group, const char *key,
                         const char *expression)
{
    if (!json_object_get(node, group))
        weft_builder_set(builder, node, group, json_object());
    weft_builder_set_text(builder, json_object_get(node, group), key, expression);
}

json_t *weft_builder_loop(weft_builder *builder, const char *name, const char *count, const char *index)
{
    json_t *loop =
        weft_builder_append(builder, builder->nodes, json_pack("{ssss}", "name", name, "repeat", count));
    if (index)
        weft_builder_set_text(builder, loop, "index", index);
    builder->nodes = weft_builder_set(builder, loop, "nodes", json_array());
    return loop;
}
