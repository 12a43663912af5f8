/* Thin wires: each association's polyline becomes segments and nodes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stages/fdtd/read/reader.h"

/* One wire while it is laid. */
typedef struct {
    fdtd_reader *reader;
    fdtd_wires *wires;
    const weft_json *material, *element_id;
    weft_json coordinate_ids;
    double radius, resistance, inductance;
    size_t first_segment, first_vertex;
    size_t ends[2]; /* nodes, in the order of travel */
    size_t length;  /* in segments */
} wire_path;

static weft_status read_wire_material(wire_path *path)
{
    fdtd_reader *reader = path->reader;
    const weft_json *at = path->material;
    const weft_json proper = weft_json_key(at, "inductancePerMeter");
    double misspelt;
    WEFT_TRY(weft_fdtd_read_number(reader, at, "radius", FDTD_POSITIVE, NAN, &path->radius));
    WEFT_TRY(
        weft_fdtd_read_number(reader, at, "resistancePerMeter", FDTD_NOT_NEGATIVE, 0, &path->resistance));
    WEFT_TRY(weft_fdtd_read_number(reader, at, proper.key, FDTD_NOT_NEGATIVE, 0, &path->inductance));
    WEFT_TRY(weft_fdtd_read_number(reader, at, FDTD_MISSPELT_INDUCTANCE, FDTD_NOT_NEGATIVE, 0, &misspelt));
    if (misspelt > 0 && path->inductance > 0 && misspelt != path->inductance)
        weft_fdtd_notify(reader, &proper, "ignored in favour of \"inductancePermeter\", as in semba-fdtd");
    else if (misspelt == 0 && path->inductance > 0)
        weft_fdtd_notify(reader, &proper,
                         "weft applies this, but semba-fdtd reads only \"inductancePermeter\", so their "
                         "results will differ");
    if (misspelt > 0)
        path->inductance = misspelt;
    return WEFT_OK;
}

static weft_status check_leg(const wire_path *path, const fdtd_interval *leg, size_t number)
{
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_axis *along = &path->reader->model->grid.axes[axis];
        if (leg->lo[axis] < 0 || leg->hi[axis] > along->cells)
            return weft_fail_at(path->reader->err, &path->coordinate_ids,
                                "leg %zu of the wire is outside the grid: its %c index is %d, not in 0 to %d",
                                number, 'x' + axis, leg->lo[axis] < 0 ? leg->lo[axis] : leg->hi[axis],
                                along->cells);
        if (leg->dimensions == 1 && axis != leg->axis && weft_fdtd_wall_at(along, leg->lo[axis]))
            return weft_fail_at(path->reader->err, &path->coordinate_ids,
                                "leg %zu lies in the wall %c = %d; a wire in a wall is not supported", number,
                                'x' + axis, leg->lo[axis]);
    }
    return WEFT_OK;
}

static weft_status add_node(wire_path *path, fdtd_wire_node node, size_t *index)
{
    fdtd_wires *wires = path->wires;
    WEFT_TRY(FDTD_MAKE_ROOM(path->reader, wires->nodes, wires->node_count));
    *index = wires->node_count++;
    wires->nodes[*index] = node;
    return WEFT_OK;
}

weft_status weft_fdtd_find_coordinate(fdtd_reader *reader, const weft_json *ids, size_t vertex, size_t *index)
{
    const weft_json id = weft_json_item(ids, vertex);
    weft_json coordinate;
    WEFT_TRY(weft_fdtd_find_id(reader, &reader->coordinates, &id, &coordinate));
    *index = coordinate.index;
    return WEFT_OK;
}

/* Wires that end on the same coordinate share its node. */
static weft_status find_end(wire_path *path, size_t vertex, const int position[3], size_t *index)
{
    fdtd_reader *reader = path->reader;
    size_t coordinate;
    WEFT_TRY(weft_fdtd_find_coordinate(reader, &path->coordinate_ids, vertex, &coordinate));
    char key[24];
    snprintf(key, sizeof key, "%zu", coordinate);
    const json_t *known = json_object_get(reader->wire_ends, key);
    if (known) {
        *index = (size_t)json_integer_value(known);
        path->wires->nodes[*index].ends++;
        return WEFT_OK;
    }

    fdtd_wire_node node = {.position = {position[0], position[1], position[2]}, .ends = 1};
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_border *wall = weft_fdtd_wall_at(&reader->model->grid.axes[axis], position[axis]);
        if (wall && (wall->type == FDTD_PMC || wall->type == FDTD_PERIODIC))
            return weft_fail_at(reader->err, &path->coordinate_ids,
                                "a wire that ends on a \"%s\" wall, here at %c = %d, is not supported",
                                wall->type == FDTD_PMC ? "pmc" : "periodic", 'x' + axis, position[axis]);
        node.is_absorbing |= wall && wall->type != FDTD_PEC;
    }
    WEFT_TRY(add_node(path, node, index));
    if (json_object_set_new(reader->wire_ends, key, json_integer((json_int_t)*index)))
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
    return WEFT_OK;
}

/* 4 pi / mu times the inductance per metre of the field between the wire and the sides p and q of its cell.
 */
static double in_cell_inductance(double radius, double p, double q)
{
    const double filled = M_PI * radius * radius / (p * q);
    double factor =
        log((p * p + q * q) / (4 * radius * radius)) + p / q * atan(q / p) + q / p * atan(p / q) + filled - 3;
    if (radius < 0.3 * fmax(p, q))
        factor -= 0.57;
    return radius > 0.3 * fmin(p, q) ? factor / (1 - filled) : factor;
}

static weft_status measure_segment(const wire_path *path, fdtd_wire_segment *segment)
{
    const fdtd_model *model = path->reader->model;
    const int *cell = segment->cell, a = (segment->axis + 1) % 3, b = (segment->axis + 2) % 3;
    const double p = weft_fdtd_dual_step(&model->grid.axes[a], cell[a]);
    const double q = weft_fdtd_dual_step(&model->grid.axes[b], cell[b]);
    const double own =
        model->media[FDTD_BACKGROUND].permeability * in_cell_inductance(path->radius, p, q) / (4 * M_PI);
    const weft_json radius = weft_json_key(path->material, "radius");
    if (!(own > 0 && isfinite(own)))
        return weft_fail_at(path->reader->err, &radius,
                            "%g m is too thick for the cell of %g m by %g m at node (%d, %d, %d)",
                            path->radius, p, q, cell[0], cell[1], cell[2]);
    const double longest_step = sqrt(0.9 * FDTD_EPS0 * p * q * own);
    if (model->dt > longest_step)
        return weft_fail_at(path->reader->err, &radius,
                            "a wire of %g m is unstable at node (%d, %d, %d) with a time step of %g s; "
                            "general.timeStep may be at most %.4g s there",
                            path->radius, cell[0], cell[1], cell[2], model->dt,
                            0.9995 * longest_step); /* so that the printed digits never round up */
    segment->length = weft_fdtd_step(&model->grid.axes[segment->axis], cell[segment->axis]);
    segment->area = p * q;
    segment->inductance = own + path->inductance;
    segment->resistance = path->resistance;
    return WEFT_OK;
}

/* `node` is where the leg starts, and becomes where it ends. */
static weft_status lay_leg(wire_path *path, const fdtd_interval *leg, size_t *node)
{
    fdtd_wires *wires = path->wires;
    const int axis = leg->axis, forwards = leg->sign > 0;
    for (int edge = 0; edge < leg->hi[axis] - leg->lo[axis]; edge++) {
        const bool is_last = wires->segment_count + 1 == path->first_segment + path->length;
        fdtd_wire_segment segment = {
            .axis = axis,
            .generator_sign = is_last && path->length > 1 ? -leg->sign : leg->sign,
            .probe_sign = path->length > 1 ? leg->sign : 1,
            .number = json_object_size(path->reader->wire_ends) + wires->segment_count + 1,
            .material_id = weft_fdtd_id_of(path->material),
        };
        memcpy(segment.cell, leg->lo, sizeof segment.cell);
        segment.cell[axis] = forwards ? leg->lo[axis] + edge : leg->hi[axis] - 1 - edge;
        WEFT_TRY(measure_segment(path, &segment));

        segment.nodes[!forwards] = *node;
        *node = path->ends[1];
        if (!is_last) {
            fdtd_wire_node next = {.position = {segment.cell[0], segment.cell[1], segment.cell[2]}};
            next.position[axis] += forwards;
            WEFT_TRY(add_node(path, next, node));
        }
        segment.nodes[forwards] = *node;
        WEFT_TRY(FDTD_MAKE_ROOM(path->reader, wires->segments, wires->segment_count));
        wires->segments[wires->segment_count++] = segment;
    }
    return WEFT_OK;
}

/* A vertex has the segment that is laid next, or the wire's last one. */
static weft_status add_vertex(wire_path *path, size_t number)
{
    fdtd_wires *wires = path->wires;
    fdtd_wire_vertex vertex = {.segment = wires->segment_count};
    vertex.segment -= vertex.segment == path->first_segment + path->length;
    WEFT_TRY(weft_fdtd_find_coordinate(path->reader, &path->coordinate_ids, number, &vertex.coordinate));
    fdtd_vertex_chain *chain = &path->reader->vertices_at[vertex.coordinate];
    if (chain->last > path->first_vertex)
        return WEFT_OK;
    WEFT_TRY(FDTD_MAKE_ROOM(path->reader, wires->vertices, wires->vertex_count));
    wires->vertices[wires->vertex_count++] = vertex;
    *(chain->last ? &wires->vertices[chain->last - 1].next : &chain->first) = wires->vertex_count;
    chain->last = wires->vertex_count;
    return WEFT_OK;
}

static weft_status lay_wire(wire_path *path, const fdtd_interval *legs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        WEFT_TRY(check_leg(path, &legs[i], i + 1));
        path->length += (size_t)(legs[i].hi[legs[i].axis] - legs[i].lo[legs[i].axis]);
    }
    if (path->length == 0)
        return weft_fail_at(path->reader->err, path->element_id, "the wire's polyline has no length");
    const fdtd_interval *last = &legs[count - 1];
    WEFT_TRY(find_end(path, 0, legs->sign > 0 ? legs->lo : legs->hi, &path->ends[0]));
    WEFT_TRY(find_end(path, count, last->sign > 0 ? last->hi : last->lo, &path->ends[1]));

    size_t node = path->ends[0];
    for (size_t i = 0; i < count; i++) {
        WEFT_TRY(add_vertex(path, i));
        WEFT_TRY(lay_leg(path, &legs[i], &node));
    }
    return add_vertex(path, count);
}

weft_status weft_fdtd_read_wire(fdtd_reader *reader, const fdtd_catalogue *materials,
                                const weft_json *association, const weft_json *material)
{
    for (int end = 0; end < 2; end++) {
        const weft_json connector = weft_json_key(association, end ? "endConnectorId" : "initialConnectorId");
        if (connector.value)
            return weft_fail_at(reader->err, &connector, "a \"connector\" is not supported");
    }
    const weft_json ids = weft_json_key(association, "elementIds");
    WEFT_TRY(weft_fdtd_read_list_of(reader, &ids, 1, "one polyline for a wire"));
    const weft_json id = weft_json_item(&ids, 0);
    weft_json element;
    WEFT_TRY(weft_fdtd_find_id(reader, &reader->elements, &id, &element));

    fdtd_wires *wires = &reader->model->wires;
    wire_path path = {
        .reader = reader,
        .wires = wires,
        .material = material,
        .element_id = &id,
        .coordinate_ids = weft_json_key(&element, "coordinateIds"),
        .first_segment = wires->segment_count,
        .first_vertex = wires->vertex_count,
    };
    WEFT_TRY(read_wire_material(&path));
    fdtd_interval *legs = NULL;
    size_t count = 0;
    weft_status status = weft_fdtd_read_intervals(reader, &id, FDTD_POLYLINE, &legs, &count);
    if (status == WEFT_OK)
        status = lay_wire(&path, legs, count);
    free(legs);
    WEFT_TRY(status);
    if (path.ends[0] == path.ends[1]) {
        WEFT_TRY(FDTD_MAKE_ROOM(reader, wires->rings, wires->ring_count));
        wires->rings[wires->ring_count++] =
            (fdtd_wire_ring){association->index, wires->segment_count - 1, path.ends[1]};
    }
    WEFT_TRY(weft_fdtd_read_terminal(reader, materials, association, "initialTerminalId",
                                     &wires->segments[path.first_segment]));
    return weft_fdtd_read_terminal(reader, materials, association, "endTerminalId",
                                   &wires->segments[wires->segment_count - 1]);
}
