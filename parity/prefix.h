/* The start of a run, as a graph of its own. It keeps the loops and all their nodes, and saves only what the
 * rest of the run would read, so its plan stays as close to the real one as it can. */
#ifndef WEFT_PARITY_PREFIX_H
#define WEFT_PARITY_PREFIX_H

#include "graph/graph.h"

/* A moment of a run, in terms of the document. At each level, `done` nodes of a list have run; at all but the
 * last, the next node is a loop whose body is the next level's list. */
typedef struct {
    int depth; /* the last level */
    struct {
        int64_t pass; /* of the loop that the list is in */
        int done;
    } levels[WEFT_MAX_LOOP_DEPTH + 1];
} weft_moment;

/* The list of nodes at a level. */
json_t *weft_moment_nodes(const weft_moment *moment, const weft_document *document, int level);
/* The document's "nodes", changed to end at the moment. NULL when out of memory. */
json_t *weft_prefix_nodes(const weft_moment *moment, const weft_document *document, weft_arena *arena);

/* Its "outputs", from a flag for each buffer. NULL when out of memory. */
json_t *weft_prefix_outputs(const weft_graph *graph, const bool *is_saved, weft_arena *arena);
/* The dataset that holds a saved buffer. It has the buffer's name, unless write nodes may use that. */
const char *weft_prefix_dataset(const weft_graph *graph, int buffer, weft_arena *arena);

/* No fewer than the passes of the loop that the moment's last level is in. */
int64_t weft_prefix_most_passes(const weft_moment *moment, const weft_graph *graph);
/* By buffer of the graph: whether a node before the moment may have written what one after it may read. */
bool *weft_prefix_handed_on(const weft_moment *moment, const weft_graph *graph, weft_arena *arena);
/* The last of the nodes done at the moment's last level that writes the buffer or its other part, or -1. */
int weft_prefix_last_writer(const weft_moment *moment, const weft_graph *graph, int buffer);

#endif
