#include "stages/fdtd/item_list.h"

static weft_array add_columns(fdtd_builder *builder, const fdtd_item_list *list, const char *what,
                              weft_type type, int rows)
{
    const weft_array form = {.type = type, .rank = 2, .shape = {rows, list->count}};
    return rows ? weft_fdtd_add_table(builder, FDTD_TEXT("%s_%s", list->name.text, what), form) : form;
}

fdtd_item_list weft_fdtd_add_list(fdtd_builder *builder, const char *name, size_t count, int link_rows,
                                  int factor_rows)
{
    fdtd_item_list list = {.name = weft_fdtd_text("%s", name), .count = (int64_t)count};
    list.cells = weft_fdtd_add_table(builder, FDTD_TEXT("%s_cells", name),
                                     (weft_array){.type = WEFT_I32, .rank = 2, .shape = {list.count, 3}});
    list.links = add_columns(builder, &list, "links", WEFT_I32, link_rows);
    list.factors = add_columns(builder, &list, "factors", builder->real, factor_rows);
    return list;
}

int64_t weft_fdtd_list_length(const fdtd_builder *builder, const char *name)
{
    const weft_array *cells = weft_document_table(builder->document, FDTD_TEXT("%s_cells.npy", name));
    return cells ? cells->shape[0] : 0;
}

void weft_fdtd_put_home(const fdtd_builder *builder, const fdtd_item_list *list, size_t item,
                        const int cell[3])
{
    for (int axis = 0; axis < 3; axis++)
        weft_fdtd_put(&list->cells, 3 * (int64_t)item + axis, cell[axis] - builder->stored.lo[axis]);
}

void weft_fdtd_put_link(const fdtd_item_list *list, int row, size_t item, int64_t value)
{
    weft_fdtd_put(&list->links, row * list->count + (int64_t)item, (double)value);
}

void weft_fdtd_put_factor(const fdtd_item_list *list, int row, size_t item, double value)
{
    weft_fdtd_put(&list->factors, row * list->count + (int64_t)item, value);
}

void weft_fdtd_add_item_state(fdtd_builder *builder, const fdtd_item_list *list, const char *name, int rows)
{
    weft_array form = {.type = builder->real, .rank = rows ? 2 : 1, .shape = {rows}};
    form.shape[form.rank - 1] = list->count;
    weft_fdtd_add_buffer(builder, name, form);
}

json_t *weft_fdtd_add_list_map(fdtd_builder *builder, const fdtd_item_list *list, const char *name)
{
    json_t *node = weft_fdtd_add_node(builder, name, "map", NULL);
    weft_fdtd_set(builder, node, "at", json_sprintf("%s_cells", list->name.text));
    return node;
}

fdtd_text weft_fdtd_link(const fdtd_item_list *list, int row)
{
    return weft_fdtd_text("%s_links[%d, item]", list->name.text, row);
}

fdtd_text weft_fdtd_factor(const fdtd_item_list *list, int row)
{
    return weft_fdtd_text("%s_factors[%d, item]", list->name.text, row);
}

void weft_fdtd_set_along_axis(fdtd_builder *builder, json_t *node, fdtd_field field, const char *value)
{
    for (int axis = 0; axis < 3; axis++) {
        const char *name = weft_fdtd_field_name((fdtd_component){field, axis});
        weft_fdtd_define(builder, node, "set", name,
                         FDTD_TEXT("where(axis == %d, %s, %s)", axis, value, name));
    }
}

static fdtd_text read_h(const fdtd_builder *builder, int component, int lowered)
{
    fdtd_text indices[3];
    for (int axis = 0; axis < 3; axis++)
        indices[axis] = weft_fdtd_index(axis, -(axis == lowered));
    /* Nothing is stored below a PEC wall. Only edges along the wall's normal start on it, and they make no
     * use of this read. */
    if (builder->model->grid.axes[lowered].borders[FDTD_LOWER].type == FDTD_PEC)
        indices[lowered] = weft_fdtd_text("max(%s, 0)", indices[lowered].text);
    return weft_fdtd_text("h%c[%s, %s, %s]", 'x' + component, indices[0].text, indices[1].text,
                          indices[2].text);
}

void weft_fdtd_let_h_round_edge(fdtd_builder *builder, json_t *node)
{
    for (int turn = 1; turn <= 2; turn++) {
        fdtd_text own[3], below[3];
        for (int axis = 0; axis < 3; axis++) {
            own[axis] = weft_fdtd_text("h%c", 'x' + (axis + turn) % 3);
            below[axis] = read_h(builder, (axis + turn) % 3, (axis + 3 - turn) % 3);
        }
        for (int is_below = 0; is_below < 2; is_below++) {
            const fdtd_text *by_axis = is_below ? below : own;
            weft_fdtd_define(builder, node, "let",
                             FDTD_TEXT("h_%c%s", 'a' + turn - 1, is_below ? "_below" : ""),
                             FDTD_TEXT("where(axis == 0, %s, where(axis == 1, %s, %s))", by_axis[0].text,
                                       by_axis[1].text, by_axis[2].text));
        }
    }
}
