#include "stages/fdtd/lower/item_list.h"

static weft_array add_columns(fdtd_builder *builder, const fdtd_item_list *list, const char *what,
                              weft_type type, int rows)
{
    const weft_array form = {.type = type, .rank = 2, .shape = {rows, list->count}};
    return rows ? weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_%s", list->name, what), form)
                : form;
}

fdtd_item_list weft_fdtd_add_list(fdtd_builder *builder, const char *name, size_t count, int link_rows,
                                  int factor_rows)
{
    fdtd_item_list list = {.name = FDTD_TEXT(builder, "%s", name), .count = (int64_t)count};
    list.cells = weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_cells", name),
                                    (weft_array){.type = WEFT_I32, .rank = 2, .shape = {list.count, 3}});
    list.links = add_columns(builder, &list, "links", WEFT_I32, link_rows);
    list.factors = add_columns(builder, &list, "factors", builder->real, factor_rows);
    return list;
}

int64_t weft_fdtd_list_length(const fdtd_builder *builder, const char *name)
{
    const weft_array *cells =
        weft_document_table(builder->graph->document, FDTD_TEXT(builder, "%s_cells.npy", name));
    return cells ? cells->shape[0] : 0;
}

void weft_fdtd_put_home(const fdtd_builder *builder, const fdtd_item_list *list, size_t item,
                        const int cell[3])
{
    for (int axis = 0; axis < 3; axis++)
        weft_table_put(&list->cells, 3 * (int64_t)item + axis, cell[axis] - builder->stored.lo[axis]);
}

void weft_fdtd_put_link(const fdtd_item_list *list, int row, size_t item, int64_t value)
{
    weft_table_put(&list->links, row * list->count + (int64_t)item, (double)value);
}

void weft_fdtd_put_factor(const fdtd_item_list *list, int row, size_t item, double value)
{
    weft_table_put(&list->factors, row * list->count + (int64_t)item, value);
}

void weft_fdtd_add_item_state(fdtd_builder *builder, const fdtd_item_list *list, const char *name, int rows)
{
    weft_array form = {.type = builder->real, .rank = rows ? 2 : 1, .shape = {rows}};
    form.shape[form.rank - 1] = list->count;
    weft_builder_buffer(builder->graph, name, form);
}

json_t *weft_fdtd_add_list_map(fdtd_builder *builder, const fdtd_item_list *list, const char *name)
{
    json_t *node = weft_builder_node(builder->graph, name, "map");
    weft_builder_set(builder->graph, node, "at", json_sprintf("%s_cells", list->name));
    return node;
}

const char *weft_fdtd_link(const fdtd_builder *builder, const fdtd_item_list *list, int row)
{
    return FDTD_TEXT(builder, "%s_links[%d, item]", list->name, row);
}

const char *weft_fdtd_factor(const fdtd_builder *builder, const fdtd_item_list *list, int row)
{
    return FDTD_TEXT(builder, "%s_factors[%d, item]", list->name, row);
}

void weft_fdtd_set_along_axis(fdtd_builder *builder, json_t *node, fdtd_field field, const char *value)
{
    for (int axis = 0; axis < 3; axis++) {
        const char *name = weft_fdtd_field_name((fdtd_component){field, axis});
        weft_builder_define(builder->graph, node, "set", name,
                            FDTD_TEXT(builder, "where(axis == %d, %s, %s)", axis, value, name));
    }
}

static const char *read_h(const fdtd_builder *builder, int component, int lowered)
{
    const char *indices[3];
    for (int axis = 0; axis < 3; axis++)
        indices[axis] = weft_fdtd_index(builder, axis, -(axis == lowered));
    /* Nothing is stored below a PEC wall. Only edges along the wall's normal start on it, and they make no
     * use of this read. */
    if (builder->model->grid.axes[lowered].borders[FDTD_LOWER].type == FDTD_PEC)
        indices[lowered] = FDTD_TEXT(builder, "max(%s, 0)", indices[lowered]);
    return FDTD_TEXT(builder, "h%c[%s, %s, %s]", 'x' + component, indices[0], indices[1], indices[2]);
}

void weft_fdtd_let_h_round_edge(fdtd_builder *builder, json_t *node)
{
    for (int turn = 1; turn <= 2; turn++) {
        const char *own[3], *below[3];
        for (int axis = 0; axis < 3; axis++) {
            own[axis] = FDTD_TEXT(builder, "h%c", 'x' + (axis + turn) % 3);
            below[axis] = read_h(builder, (axis + turn) % 3, (axis + 3 - turn) % 3);
        }
        for (int is_below = 0; is_below < 2; is_below++) {
            const char *const *by_axis = is_below ? below : own;
            weft_builder_define(builder->graph, node, "let",
                                FDTD_TEXT(builder, "h_%c%s", 'a' + turn - 1, is_below ? "_below" : ""),
                                FDTD_TEXT(builder, "where(axis == 0, %s, where(axis == 1, %s, %s))",
                                          by_axis[0], by_axis[1], by_axis[2]));
        }
    }
}
