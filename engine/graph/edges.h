/* Dependencies between nodes, from the regions that they touch, and how far apart the cells involved lie. */
#ifndef WEFT_GRAPH_EDGES_H
#define WEFT_GRAPH_EDGES_H

#include "graph/region.h"

typedef struct {
    const weft_node *node;
    const weft_access *access;
    /* The access's region. For an access in vectors it spans whole rows: a masked store rewrites the lanes
     * that it does not change. */
    weft_box region;
} weft_touch;

/* `rank` is the buffer's. */
weft_touch weft_touch_of(const weft_node *node, const weft_access *access, int rank, bool in_vectors);
/* Whether they share cells, one of them writing. The caller has matched the buffers. */
bool weft_touches_conflict(const weft_touch *a, const weft_touch *b);

/* Over the pairs of cells that touch one place, bounds on (earlier node's position - later node's). */
typedef struct {
    int64_t least, greatest; /* least > greatest if there is no such pair */
} weft_distance;

/* With a period, each distance is taken the short way round a ring of that many cells. */
weft_distance weft_touch_distance(const weft_touch *earlier, const weft_touch *later, int axis,
                                  int64_t period);

bool weft_touches_are_level(const weft_touch *earlier, const weft_touch *later, int axis);

typedef enum {
    WEFT_SAME_CELL,
    WEFT_SAME_ROW, /* the same position along the two outer axes, the last axis aside */
    WEFT_APART,
} weft_nearness;

weft_nearness weft_touch_nearness(const weft_touch *earlier, const weft_touch *later);

typedef struct {
    int from; /* the earlier node's position in the list */
    int buffer;
    weft_mode earlier, later;
    weft_nearness nearness;
    unsigned level_axes; /* a bit for each of the two outer axes on which both cells have one position; a
                            row's axis aside */
} weft_edge;

/* Makes one edge stand for both. */
void weft_edge_merge(weft_edge *edge, const weft_edge *other);

typedef WEFT_LIST(weft_edge) weft_edges;

/* For each node, one edge from each earlier node that it must follow, with their furthest conflict. An edge
 * that a path through a covering write, or through a touch just like the earlier one, implies is left out.
 * `ranks` are the buffers'. */
weft_edges *weft_find_edges(weft_arena *arena, const weft_nodes *nodes, const int *ranks, int buffer_count,
                            bool in_vectors);

#endif
