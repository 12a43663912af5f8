#include "prefix/prefix.h"

#include <stdlib.h>

_Static_assert(WEFT_MOMENT_LEVELS > (int)WEFT_MAX_LOOP_DEPTH, "a moment may lie in the deepest loop");

typedef struct {
    weft_prefix prefix;
    weft_arena arena;
} owner;

static bool lies_in(const weft_moment *moment, const weft_document *document)
{
    bool is_inside = moment->depth >= 0 && moment->depth < WEFT_MOMENT_LEVELS;
    for (int level = 0; is_inside && level <= moment->depth; level++) {
        const json_t *nodes = weft_moment_nodes(moment, document, level);
        is_inside = nodes && (size_t)moment->levels[level].done <= json_array_size(nodes) &&
                    moment->levels[level].pass >= 0;
    }
    return is_inside;
}

static bool fill(owner *self, const weft_graph *graph, const weft_moment *moment)
{
    if (setjmp(self->arena.out_of_memory))
        return false;
    weft_prefix_survey(&self->prefix, moment, graph, &self->arena);
    return weft_prefix_cut_nodes(&self->prefix, moment, graph->document, &self->arena);
}

weft_status weft_prefix_create(const weft_graph *graph, const weft_moment *moment, weft_prefix **out,
                               weft_error *err)
{
    if (!lies_in(moment, graph->document))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: has no such moment", graph->path);
    owner *self = calloc(1, sizeof *self);
    if (!self || !fill(self, graph, moment)) {
        weft_prefix_destroy((weft_prefix *)self);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a copy of the graph", graph->path);
    }
    *out = &self->prefix;
    return WEFT_OK;
}

void weft_prefix_destroy(weft_prefix *prefix)
{
    if (!prefix)
        return;
    json_decref(prefix->nodes);
    weft_arena_release(&((owner *)prefix)->arena);
    free(prefix);
}
