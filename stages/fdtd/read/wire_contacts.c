/* What each wire touches, which is known once every wire and medium has been read. */
#include "stages/fdtd/edge_media.h"
#include "stages/fdtd/read/reader.h"

static bool conducts(const fdtd_edge_media *edges, int axis, const int cell[3])
{
    const fdtd_medium *medium = weft_fdtd_edge_medium(edges, axis, cell);
    return medium->is_pec || medium->is_lumped || medium->is_layered || medium->conductivity[FDTD_E] > 0;
}

static bool touches_conductor(const fdtd_edge_media *edges, const int node[3])
{
    for (int axis = 0; axis < 3; axis++) {
        int below[3] = {node[0], node[1], node[2]};
        below[axis]--;
        if (conducts(edges, axis, node) || conducts(edges, axis, below))
            return true;
    }
    return false;
}

/* semba-fdtd joins a wire to other wires, but never to itself alone. */
static weft_status open_ring(fdtd_reader *reader, const fdtd_wire_ring *ring)
{
    fdtd_wires *wires = &reader->model->wires;
    const fdtd_wire_node *shared = &wires->nodes[ring->node];
    if (shared->ends > 2 || shared->is_grounded)
        return WEFT_OK;
    WEFT_TRY(FDTD_MAKE_ROOM(reader, wires->nodes, wires->node_count));
    wires->nodes[ring->node].ends = 1;
    wires->nodes[wires->node_count] = wires->nodes[ring->node];
    size_t *nodes = wires->segments[ring->last_segment].nodes;
    nodes[nodes[FDTD_UPPER] == ring->node ? FDTD_UPPER : FDTD_LOWER] = wires->node_count++;

    const weft_json list = weft_json_key(&reader->root, "materialAssociations");
    const weft_json at = weft_json_item(&list, ring->association);
    weft_fdtd_notify(
        reader, &at,
        "as in semba-fdtd, the wire's two ends are not joined; to close the loop, make it of two wires");
    return WEFT_OK;
}

weft_status weft_fdtd_find_wire_contacts(fdtd_reader *reader)
{
    fdtd_wires *wires = &reader->model->wires;
    fdtd_box box = {0};
    for (size_t i = 0; i < wires->node_count; i++)
        weft_fdtd_cover_nodes(&box, wires->nodes[i].position, wires->nodes[i].position);
    fdtd_edge_media edges;
    const bool is_painted = weft_fdtd_edge_media_paint(reader->model, box, &edges);
    for (size_t i = 0; is_painted && i < wires->node_count; i++)
        wires->nodes[i].is_grounded =
            wires->nodes[i].ends > 0 && touches_conductor(&edges, wires->nodes[i].position);
    for (size_t i = 0; is_painted && i < wires->segment_count; i++)
        wires->segments[i].is_shielded = conducts(&edges, wires->segments[i].axis, wires->segments[i].cell);
    weft_fdtd_edge_media_release(&edges);
    if (!is_painted)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");

    for (size_t i = 0; i < wires->ring_count; i++)
        WEFT_TRY(open_ring(reader, &wires->rings[i]));
    return WEFT_OK;
}
