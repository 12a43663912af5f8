/* The two halves of a prefix. */
#ifndef WEFT_PREFIX_PREFIX_H
#define WEFT_PREFIX_PREFIX_H

#include "graph/graph.h"
#include "weft/prefix.h"

/* Sets the prefix's nodes. False when out of memory. */
bool weft_prefix_cut_nodes(weft_prefix *prefix, const weft_moment *moment, const weft_document *document,
                           weft_arena *arena);
/* Sets the rest. */
void weft_prefix_survey(weft_prefix *prefix, const weft_moment *moment, const weft_graph *graph,
                        weft_arena *arena);

#endif
