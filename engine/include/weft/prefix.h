/* The start of a run, as a graph of its own, which is how `weft verify` finds where two runs part. It keeps
 * the loops and all their nodes, so its plan stays as close to the real one as it can. */
#ifndef WEFT_PREFIX_H
#define WEFT_PREFIX_H

#include "weft/weft.h"

WEFT_API_BEGIN

enum { WEFT_MOMENT_LEVELS = 17 };

/* A moment of a run, in terms of the document. At each level, `done` nodes of a list have run; at all but the
 * last, the next node is a loop whose body is the next level's list. */
typedef struct {
    int depth; /* the last level */
    struct {
        int64_t pass; /* of the loop that the list is in */
        int done;
    } levels[WEFT_MOMENT_LEVELS];
} weft_moment;

/* The list of nodes at a level, borrowed. */
json_t *weft_moment_nodes(const weft_moment *moment, const weft_document *document, int level);

typedef struct {
    const char *name;
    const char *dataset; /* to save it as: its name, unless write nodes may use that */
    bool is_handed_on;   /* a node before the moment may have written what one after it may read */
    int last_writer;     /* among the nodes done at the moment's last level, or -1 */
} weft_prefix_buffer;

typedef struct {
    json_t *nodes;                     /* the document's "nodes", changed to end at the moment */
    const weft_prefix_buffer *buffers; /* in the same order at every moment */
    int buffer_count;
    int64_t most_passes; /* no fewer than those of the loop that the moment's last level is in */
} weft_prefix;

weft_status weft_prefix_create(const weft_graph *graph, const weft_moment *moment, weft_prefix **out,
                               weft_error *err);
void weft_prefix_destroy(weft_prefix *prefix);

WEFT_API_END

#endif
