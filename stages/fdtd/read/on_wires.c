/* Generators and probes on wires, which find their segment by a coordinate of the wire's polyline. */
#include <stdlib.h>

#include "stages/fdtd/read/reader.h"

/* The first vertex of a wire at the node element that `owner` names. */
static weft_status find_vertex(fdtd_reader *reader, const weft_json *owner, const char *noun, size_t *vertex)
{
    fdtd_interval *place = NULL;
    size_t count = 0, coordinate;
    const weft_status status = weft_fdtd_read_only_element(reader, owner, FDTD_NODE, &place, &count);
    free(place);
    WEFT_TRY(status);
    const weft_json ids = weft_json_key(owner, "elementIds"), id = weft_json_item(&ids, 0);
    weft_json element;
    WEFT_TRY(weft_fdtd_find_id(reader, &reader->elements, &id, &element));
    const weft_json coordinate_ids = weft_json_key(&element, "coordinateIds");
    WEFT_TRY(weft_fdtd_find_coordinate(reader, &coordinate_ids, 0, &coordinate));

    if (reader->vertices_at[coordinate].first) {
        *vertex = reader->vertices_at[coordinate].first - 1;
        return WEFT_OK;
    }
    return weft_fail_at(reader->err, &id,
                        "the %s is on no wire: no wire's polyline lists the coordinate %.0f", noun,
                        json_number_value(json_array_get(coordinate_ids.value, 0)));
}

weft_status weft_fdtd_read_generator(fdtd_reader *reader, const weft_json *at)
{
    fdtd_wires *wires = &reader->model->wires;
    int is_current;
    size_t first, magnitude;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "field", (const char *[]){"voltage", "current", NULL}, -1,
                                   &is_current));
    WEFT_TRY(find_vertex(reader, at, "generator", &first));
    WEFT_TRY(weft_fdtd_read_waveform(reader, at, &magnitude));
    const weft_json resistance = weft_json_key(at, "resistance");
    if (json_number_value(resistance.value) != 0)
        weft_fdtd_notify(reader, &resistance, "ignored, as in semba-fdtd; a \"series\" terminal can hold it");

    const size_t earlier = wires->generator_count;
    for (size_t v = first + 1; v; v = wires->vertices[v - 1].next) {
        WEFT_TRY(FDTD_MAKE_ROOM(reader, wires->generators, wires->generator_count));
        wires->generators[wires->generator_count++] =
            (fdtd_generator){wires->vertices[v - 1].segment, magnitude, is_current};
    }
    const weft_json line = weft_json_key(at, "attachedToLineId");
    if (line.value && wires->generator_count > earlier + 1)
        weft_fdtd_notify(reader, &line, "ignored, as in semba-fdtd: all %zu wires at the node are driven",
                         wires->generator_count - earlier);
    return WEFT_OK;
}

weft_status weft_fdtd_read_wire_probe(fdtd_reader *reader, const weft_json *at, fdtd_probe *probe)
{
    enum { VOLTAGE, CHARGE, CURRENT };
    static const char *const fields[] = {"voltage", "charge", "current", NULL};
    const weft_json key = weft_json_key(at, "field");
    int field;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, key.key, fields, VOLTAGE, &field));
    if (field != CURRENT)
        return weft_fail_at(reader->err, &key,
                            "\"%s\"%s is not supported; a \"current\" probe lists the wire's voltages too",
                            fields[field], key.value ? "" : ", the default for a wire probe,");
    size_t vertex;
    WEFT_TRY(find_vertex(reader, at, "probe", &vertex));
    probe->segment = reader->model->wires.vertices[vertex].segment;
    probe->traces = weft_fdtd_allocate(reader, 1, sizeof *probe->traces);
    probe->trace_count = probe->traces != NULL;
    return probe->traces ? WEFT_OK : WEFT_NO_MEMORY;
}
