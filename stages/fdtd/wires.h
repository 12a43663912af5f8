/* Thin wires (Holland and Simpson 1981): segments that carry a current along edges of the grid, and the nodes
 * between them, which carry a charge. */
#ifndef WEFT_FDTD_WIRES_H
#define WEFT_FDTD_WIRES_H

#include <stddef.h>

#include "stages/fdtd/grid.h"

typedef struct {
    int position[3];
    int ends; /* of wires; 0 in the middle of one */
    bool is_grounded, is_absorbing;
} fdtd_wire_node;

typedef struct {
    int axis, cell[3];
    size_t nodes[2];               /* by fdtd_side */
    double length, area;           /* of its edge, and of the dual face that the edge pierces */
    double inductance, resistance; /* per metre, terminals included */
    int generator_sign, probe_sign;
    bool is_shielded; /* its edge is a conductor, so it neither sees the field nor drives it */
    size_t number;    /* in the names of probe files */
    int64_t material_id;
} fdtd_wire_segment;

/* Where a generator or a probe may sit: a coordinate of a wire's polyline, once for each wire. */
typedef struct {
    size_t coordinate; /* in the input's list */
    size_t segment;
    size_t next; /* with this coordinate, counted from 1; or 0 */
} fdtd_wire_vertex;

/* A wire whose polyline ends on the coordinate that it starts from. */
typedef struct {
    size_t association; /* in the input's list */
    size_t last_segment, node;
} fdtd_wire_ring;

typedef struct {
    size_t segment, magnitude;
    bool is_current;
} fdtd_generator;

typedef struct {
    fdtd_wire_node *nodes;
    fdtd_wire_segment *segments;
    fdtd_wire_vertex *vertices;
    fdtd_wire_ring *rings;
    fdtd_generator *generators;
    size_t node_count, segment_count, vertex_count, ring_count, generator_count;
} fdtd_wires;

#endif
