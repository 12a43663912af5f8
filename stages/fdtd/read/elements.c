/* Lists with ids, and the mesh's coordinates and elements. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "stages/fdtd/read/reader.h"

static const char *const element_types[] = {"node", "polyline", "cell", NULL};

typedef char id_text[24];

static weft_status read_id(fdtd_reader *reader, const weft_json *at, id_text text)
{
    int64_t id;
    WEFT_TRY(weft_json_integer(at, &id, reader->err));
    snprintf(text, sizeof(id_text), "%" PRId64, id);
    return WEFT_OK;
}

weft_status weft_fdtd_read_catalogue(fdtd_reader *reader, weft_json list, const char *noun,
                                     fdtd_catalogue *catalogue)
{
    *catalogue = (fdtd_catalogue){.list = list, .noun = noun, .positions = json_object()};
    size_t count;
    WEFT_TRY(weft_fdtd_read_optional_list(reader, &list, &count));
    for (size_t i = 0; i < count; i++) {
        const weft_json item = weft_json_item(&list, i);
        WEFT_TRY(weft_json_object(&item, reader->err));
        const weft_json at = weft_json_key(&item, "id");
        id_text id;
        WEFT_TRY(read_id(reader, &at, id));
        const json_t *earlier = json_object_get(catalogue->positions, id);
        if (earlier)
            return weft_fail_at(reader->err, &at, "duplicate id %s, which %s[%lld] has too", id, list.key,
                                json_integer_value(earlier));
        if (json_object_set_new(catalogue->positions, id, json_integer((json_int_t)i)))
            return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
    }
    return WEFT_OK;
}

weft_status weft_fdtd_find_id(fdtd_reader *reader, const fdtd_catalogue *catalogue, const weft_json *id,
                              weft_json *item)
{
    id_text text;
    WEFT_TRY(read_id(reader, id, text));
    const json_t *position = json_object_get(catalogue->positions, text);
    if (!position)
        return weft_fail_at(reader->err, id, "no %s has the id %s", catalogue->noun, text);
    *item = weft_json_item(&catalogue->list, (size_t)json_integer_value(position));
    return WEFT_OK;
}

int64_t weft_fdtd_id_of(const weft_json *item)
{
    const json_t *id = json_object_get(item->value, "id");
    return json_is_integer(id) ? json_integer_value(id) : (int64_t)json_real_value(id);
}

/* A position in cells, truncated to a node. */
static weft_status read_node(fdtd_reader *reader, const weft_json *at, int node[3])
{
    WEFT_TRY(weft_fdtd_read_list_of(reader, at, 3, "three indices"));
    for (int axis = 0; axis < 3; axis++) {
        const weft_json item = weft_json_item(at, (size_t)axis);
        double index;
        WEFT_TRY(weft_json_number(&item, &index, reader->err));
        if (fabs(index) > FDTD_LARGEST_INDEX)
            return weft_fail_at(reader->err, &item, "the index %g is far outside the grid", index);
        node[axis] = (int)index;
    }
    return WEFT_OK;
}

static weft_status read_vertex(fdtd_reader *reader, const weft_json *ids, size_t position, int node[3])
{
    const weft_json id = weft_json_item(ids, position);
    weft_json coordinate;
    WEFT_TRY(weft_fdtd_find_id(reader, &reader->coordinates, &id, &coordinate));
    const weft_json at = weft_json_key(&coordinate, "relativePosition");
    return read_node(reader, &at, node);
}

static weft_status read_interval(fdtd_reader *reader, const weft_json *at, fdtd_interval *interval)
{
    WEFT_TRY(weft_fdtd_read_list_of(reader, at, 2, "two nodes"));
    int ends[2][3];
    for (size_t end = 0; end < 2; end++) {
        const weft_json node = weft_json_item(at, end);
        WEFT_TRY(read_node(reader, &node, ends[end]));
        for (size_t axis = 0; axis < 3; axis++) {
            const weft_json index = weft_json_item(&node, axis);
            int64_t whole;
            WEFT_TRY(weft_json_integer(&index, &whole, reader->err));
        }
    }
    *interval = weft_fdtd_interval(ends[0], ends[1]);
    return WEFT_OK;
}

/* Finds the list that an element's intervals come from, and counts them. */
static weft_status open_element(fdtd_reader *reader, const weft_json *element, int *type, weft_json *list,
                                size_t *count)
{
    WEFT_TRY(weft_fdtd_read_choice(reader, element, "type", element_types, -1, type));
    *list = weft_json_key(element, *type == FDTD_CELL ? "intervals" : "coordinateIds");
    WEFT_TRY(weft_json_list(list, count, reader->err));
    if (*type == FDTD_NODE && *count != 1)
        return weft_fail_at(reader->err, list, "a node has one coordinate, got %zu", *count);
    if (*type == FDTD_POLYLINE && *count < 2)
        return weft_fail_at(reader->err, list, "a polyline has two or more coordinates, got %zu", *count);
    *count -= *type == FDTD_POLYLINE;
    return WEFT_OK;
}

static weft_status read_part(fdtd_reader *reader, int type, const weft_json *list, size_t position,
                             fdtd_interval *interval)
{
    if (type == FDTD_CELL) {
        const weft_json at = weft_json_item(list, position);
        return read_interval(reader, &at, interval);
    }
    int from[3], to[3];
    WEFT_TRY(read_vertex(reader, list, position, from));
    WEFT_TRY(read_vertex(reader, list, position + (type == FDTD_POLYLINE), to));
    *interval = weft_fdtd_interval(from, to);
    return WEFT_OK;
}

static weft_status check_element(fdtd_reader *reader, const weft_json *element)
{
    const weft_json triangles = weft_json_key(element, "triangles");
    size_t count;
    WEFT_TRY(weft_fdtd_read_optional_list(reader, &triangles, &count));
    if (count > 0)
        return weft_fail_at(reader->err, &triangles, "conformal meshes are not supported");

    int type;
    weft_json list;
    WEFT_TRY(open_element(reader, element, &type, &list, &count));
    fdtd_element_size *size = &reader->element_sizes[element->index];
    size->intervals = count;
    for (size_t i = 0; i < count; i++) {
        fdtd_interval interval;
        WEFT_TRY(read_part(reader, type, &list, i, &interval));
        if (type == FDTD_POLYLINE && interval.dimensions == 1)
            size->edges += (size_t)(interval.hi[interval.axis] - interval.lo[interval.axis]);
    }
    return WEFT_OK;
}

weft_status weft_fdtd_read_elements(fdtd_reader *reader)
{
    WEFT_TRY(weft_fdtd_read_catalogue(reader, weft_json_key(&reader->mesh, "coordinates"), "coordinate",
                                      &reader->coordinates));
    WEFT_TRY(weft_fdtd_read_catalogue(reader, weft_json_key(&reader->mesh, "elements"), "element",
                                      &reader->elements));
    const size_t count = json_array_size(reader->elements.list.value);
    reader->element_sizes = weft_fdtd_allocate(reader, count, sizeof *reader->element_sizes);
    reader->vertices_at = weft_fdtd_allocate(reader, json_array_size(reader->coordinates.list.value),
                                             sizeof *reader->vertices_at);
    if (!reader->element_sizes || !reader->vertices_at)
        return WEFT_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const weft_json element = weft_json_item(&reader->elements.list, i);
        WEFT_TRY(check_element(reader, &element));
    }
    return WEFT_OK;
}

weft_status weft_fdtd_read_intervals(fdtd_reader *reader, const weft_json *id, fdtd_element_type type,
                                     fdtd_interval **intervals, size_t *count)
{
    weft_json element, list;
    int found;
    size_t added;
    WEFT_TRY(weft_fdtd_find_id(reader, &reader->elements, id, &element));
    WEFT_TRY(open_element(reader, &element, &found, &list, &added));
    if (found != (int)type)
        return weft_fail_at(reader->err, id, "expected a \"%s\" element, but element %.0f is a \"%s\"",
                            element_types[type], json_number_value(id->value), element_types[found]);

    fdtd_interval *grown = reallocarray(*intervals, *count + added + 1, sizeof *grown);
    if (!grown)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
    *intervals = grown;
    for (size_t i = 0; i < added; i++) {
        fdtd_interval *interval = &grown[(*count)++];
        WEFT_TRY(read_part(reader, found, &list, i, interval));
        if (type == FDTD_POLYLINE && interval->dimensions > 1)
            return weft_fail_at(reader->err, &list,
                                "leg %zu is slanted; only legs parallel to an axis are supported", i + 1);
    }
    return WEFT_OK;
}

weft_status weft_fdtd_read_only_element(fdtd_reader *reader, const weft_json *owner, fdtd_element_type type,
                                        fdtd_interval **intervals, size_t *count)
{
    const weft_json ids = weft_json_key(owner, "elementIds");
    WEFT_TRY(weft_fdtd_read_list_of(reader, &ids, 1, "one element"));
    const weft_json id = weft_json_item(&ids, 0);
    WEFT_TRY(weft_fdtd_read_intervals(reader, &id, type, intervals, count));
    if (type == FDTD_CELL && *count != 1)
        return weft_fail_at(reader->err, &id, "expected an element with one interval, got %zu", *count);
    return WEFT_OK;
}

weft_status weft_fdtd_read_only_interval(fdtd_reader *reader, const weft_json *owner, fdtd_interval *interval)
{
    fdtd_interval *intervals = NULL;
    size_t count = 0;
    const weft_status status = weft_fdtd_read_only_element(reader, owner, FDTD_CELL, &intervals, &count);
    if (status == WEFT_OK && intervals)
        *interval = intervals[0];
    free(intervals);
    return status;
}
