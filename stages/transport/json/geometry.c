/* Cells, universes and lattices. */
#include <string.h>

#include "stages/transport/json/reader.h"
#include "stages/transport/shapes.h"

static const char *const fill_tables[] = {"materials", "universes", "lattices"};

static void check_name_is_new(transport_reader *reader, const weft_json *entry, transport_fill kind)
{
    transport_model *model = reader->model;
    for (transport_fill other = TRANSPORT_MATERIAL; other < kind; other++)
        if (weft_names_find(&reader->fills[other], entry->key) >= 0)
            TRANSPORT_REFUSE(entry, "duplicate name: it is also one of the %s", fill_tables[other]);
}

static void read_fill(transport_reader *reader, const weft_json *entry, transport_cell *cell)
{
    transport_model *model = reader->model;
    const weft_json fill = weft_json_key(entry, "fill");
    const char *name = weft_transport_string(model, &fill);
    while (cell->fill_kind < TRANSPORT_LATTICE && weft_names_find(&reader->fills[cell->fill_kind], name) < 0)
        cell->fill_kind++;
    cell->fill =
        weft_transport_find(model, &fill, &reader->fills[cell->fill_kind], "material, universe or lattice");
    if (cell->fill_kind == TRANSPORT_MATERIAL &&
        (json_object_get(entry->value, "translation") || json_object_get(entry->value, "rotation")))
        TRANSPORT_REFUSE(entry, "a translation or rotation needs a universe or a lattice as the fill");
    memcpy(cell->frame.origin, weft_transport_vector(model, entry, "translation", 3, false),
           sizeof cell->frame.origin);
    weft_transport_rotation(weft_transport_vector(model, entry, "rotation", 3, false), cell->frame.matrix);
}

static void read_cell(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    weft_transport_keys(model, entry, TRANSPORT_WORDS("region", "fill", "translation", "rotation"));
    transport_cell cell = {.place = weft_transport_place(model, entry)};
    const weft_json region = weft_json_key(entry, "region");
    if (region.value)
        weft_transport_read_region(model, weft_transport_place(model, &region),
                                   weft_transport_string(model, &region), &reader->surfaces, false, &cell);
    read_fill(reader, entry, &cell);
    TRANSPORT_PUSH(model->cells, cell);
}

static void add_universe(transport_reader *reader, const weft_json *list)
{
    transport_model *model = reader->model;
    transport_universe universe = {.place = weft_transport_place(model, list)};
    weft_names listed = {0};
    for (size_t n = 0; n < weft_transport_length(model, list); n++) {
        const weft_json item = weft_json_item(list, n);
        const int cell = weft_transport_find(model, &item, &reader->cells, "cell");
        if (weft_names_find(&listed, json_string_value(item.value)) >= 0)
            TRANSPORT_REFUSE(&item, "duplicate cell \"%s\"", json_string_value(item.value));
        weft_names_add(&model->arena, &listed, json_string_value(item.value), cell);
        TRANSPORT_PUSH(universe.cells, cell);
    }
    TRANSPORT_PUSH(model->universes, universe);
}

static void read_universe(transport_reader *reader, const weft_json *entry)
{
    check_name_is_new(reader, entry, TRANSPORT_UNIVERSE);
    add_universe(reader, entry);
}

/* Along z and y the lists run from high to low. The names come out with every axis rising. */
static void read_elements(transport_reader *reader, const weft_json *at, const transport_lattice *lattice,
                          int axis, weft_ints *out)
{
    transport_model *model = reader->model;
    while (axis >= 0 && lattice->pitch[axis] == 0)
        axis--;
    if (axis < 0) {
        const int universe = weft_transport_find(model, at, &reader->fills[TRANSPORT_UNIVERSE], "universe");
        TRANSPORT_PUSH(*out, universe);
        return;
    }
    const size_t count = (size_t)lattice->count[axis];
    weft_transport_expect_length(
        model, at, count, (const char *[]){"entries along x", "entries along y", "entries along z"}[axis]);
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(at, axis == 0 ? n : count - 1 - n);
        read_elements(reader, &item, lattice, axis - 1, out);
    }
}

static void read_lattice(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    check_name_is_new(reader, entry, TRANSPORT_LATTICE);
    weft_transport_keys(model, entry, TRANSPORT_WORDS("x", "y", "z", "universes"));
    transport_lattice lattice = {.place = weft_transport_place(model, entry), .count = {1, 1, 1}};
    for (int a = 0; a < 3; a++) {
        const weft_json axis = weft_json_key(entry, weft_transport_axis_keys[a]);
        if (axis.value)
            weft_transport_read_steps(model, &axis, &lattice.low[a], &lattice.pitch[a], &lattice.count[a]);
    }
    const weft_json universes = weft_json_key(entry, "universes");
    weft_ints elements = {0};
    read_elements(reader, &universes, &lattice, 2, &elements);
    lattice.universes = elements.items;
    TRANSPORT_PUSH(model->lattices, lattice);
}

static void read_root(transport_reader *reader)
{
    transport_model *model = reader->model;
    const weft_json root = weft_json_key(&reader->root, "root"),
                    cells = weft_json_key(&reader->root, "cells");
    model->root = model->universes.count;
    if (root.value) {
        add_universe(reader, &root);
        return;
    }
    transport_universe all = {.place = weft_transport_place(model, &cells)};
    WEFT_EACH (n, model->cells)
        TRANSPORT_PUSH(all.cells, n);
    TRANSPORT_PUSH(model->universes, all);
}

void weft_transport_read_geometry(transport_reader *reader)
{
    for (size_t kind = 0; kind < WEFT_COUNT(fill_tables); kind++)
        weft_transport_name_entries(reader, fill_tables[kind], &reader->fills[kind]);
    weft_transport_name_entries(reader, "surfaces", &reader->surfaces);
    weft_transport_name_entries(reader, "cells", &reader->cells);
    weft_transport_read_entries(reader, "surfaces", weft_transport_read_surface);
    weft_transport_read_entries(reader, "universes", read_universe);
    weft_transport_read_entries(reader, "lattices", read_lattice);
    weft_transport_read_entries(reader, "cells", read_cell);
    read_root(reader);
}
