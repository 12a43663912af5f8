/* What a moment hands on to the rest of the run, from the accesses of the loaded graph. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "graph/region.h"
#include "prefix/prefix.h"

typedef struct {
    weft_arena *arena;
    const weft_graph *graph;
    bool *is_read;
} survey;

/* The node of the document that a node stems from, counted in its list. What ends a pass or the run is last.
 */
static int position_of(const weft_graph *graph, const weft_node *node, int level)
{
    static const char key[] = "nodes[";
    const char *at = node->place + WEFT_MIN(strlen(node->place), strlen(graph->path));
    for (int outer = 0; outer <= level; outer++) {
        at = strstr(at, key);
        if (!at)
            return INT_MAX;
        at += strlen(key);
    }
    return (int)strtol(at, NULL, 10);
}

static const weft_nodes *nodes_at(const weft_moment *moment, const weft_graph *graph, int level);

/* NULL if the graph has left it out, because it never runs. */
static const weft_node *loop_around(const weft_moment *moment, const weft_graph *graph, int level)
{
    const weft_nodes *outer = nodes_at(moment, graph, level - 1);
    WEFT_EACH (n, *outer)
        if (outer->items[n]->kind == WEFT_NODE_LOOP &&
            position_of(graph, outer->items[n], level - 1) == moment->levels[level - 1].done)
            return outer->items[n];
    return NULL;
}

static const weft_nodes *nodes_at(const weft_moment *moment, const weft_graph *graph, int level)
{
    static const weft_nodes none = {0};
    const weft_node *loop = level ? loop_around(moment, graph, level) : NULL;
    return loop ? &loop->nodes : level ? &none : &graph->nodes;
}

static void follow_aside(const survey *ahead, const weft_nodes *nodes, const weft_box *replaced);

/* `replaced` has, by buffer, a box that has surely been written since the moment. */
static void follow(const survey *ahead, const weft_node *node, weft_box *replaced)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        if (access->mode & WEFT_READ && !weft_box_contains(&replaced[access->buffer], &access->region))
            ahead->is_read[access->buffer] = true;
    }
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        if (weft_access_fills_region(node, access, ahead->graph->buffers.items[access->buffer].form.rank) &&
            weft_box_cells(&access->region) >= weft_box_cells(&replaced[access->buffer]))
            replaced[access->buffer] = access->region;
    }
    if (node->kind == WEFT_NODE_LOOP)
        follow_aside(ahead, &node->nodes, replaced);
}

/* A pass that may not take place, so what it writes counts within it alone. */
static void follow_aside(const survey *ahead, const weft_nodes *nodes, const weft_box *replaced)
{
    weft_box *own =
        weft_arena_copy(ahead->arena, replaced, (size_t)ahead->graph->buffers.count, sizeof *replaced);
    WEFT_EACH (n, *nodes)
        follow(ahead, nodes->items[n], own);
}

static bool writes(const weft_node *node, int buffer)
{
    WEFT_EACH (n, node->accesses)
        if (node->accesses.items[n].buffer == buffer && node->accesses.items[n].mode & WEFT_WRITE)
            return true;
    WEFT_EACH (n, node->nodes)
        if (writes(node->nodes.items[n], buffer))
            return true;
    return false;
}

/* Of the buffer or its other part. */
static int last_writer(const weft_moment *moment, const weft_graph *graph, int buffer)
{
    const weft_nodes *nodes = nodes_at(moment, graph, moment->depth);
    const weft_part part = graph->buffers.items[buffer].part;
    const int other_part = buffer + (part == WEFT_REAL_PART) - (part == WEFT_IMAGINARY_PART);
    for (int n = nodes->count - 1; n >= 0; n--) {
        const int position = position_of(graph, nodes->items[n], moment->depth);
        if (position < moment->levels[moment->depth].done &&
            (writes(nodes->items[n], buffer) || writes(nodes->items[n], other_part)))
            return position;
    }
    return -1;
}

static const bool *handed_on(const weft_moment *moment, const weft_graph *graph, weft_arena *arena)
{
    const survey ahead = {arena, graph, WEFT_NEW(arena, bool, graph->buffers.count)};
    weft_box *replaced = WEFT_NEW(arena, weft_box, graph->buffers.count);
    for (int level = moment->depth; level >= 0; level--) {
        const weft_nodes *nodes = nodes_at(moment, graph, level);
        WEFT_EACH (n, *nodes)
            if (position_of(graph, nodes->items[n], level) >=
                moment->levels[level].done + (level < moment->depth))
                follow(&ahead, nodes->items[n], replaced);
        if (level > 0)
            follow_aside(&ahead, nodes, replaced);
    }
    const weft_moment begun = {.levels[0].done = moment->levels[0].done + (moment->depth > 0)};
    WEFT_EACH (n, graph->buffers)
        ahead.is_read[n] = ahead.is_read[n] && last_writer(&begun, graph, n) >= 0;
    return ahead.is_read;
}

/* A part of a complex buffer is saved with the other. */
static const char *whole_name(const weft_buffer *buffer, weft_arena *arena)
{
    if (buffer->part == WEFT_NOT_COMPLEX)
        return buffer->name;
    return weft_arena_format(arena, "%.*s", (int)(strrchr(buffer->name, '.') - buffer->name), buffer->name);
}

static const char *dataset_of(const weft_graph *graph, const char *name, weft_arena *arena)
{
    const int known = weft_names_find(&graph->outputs.names, name);
    const bool is_group = known >= graph->outputs.results.count || strcmp(name, "frames") == 0;
    if (is_group || (known >= 0 && graph->outputs.results.items[known].dataset.grows))
        return weft_arena_format(arena, "%s (buffer)", name);
    return name;
}

void weft_prefix_survey(weft_prefix *prefix, const weft_moment *moment, const weft_graph *graph,
                        weft_arena *arena)
{
    const weft_node *loop = moment->depth ? loop_around(moment, graph, moment->depth) : NULL;
    const bool *is_handed_on = handed_on(moment, graph, arena);
    weft_prefix_buffer *buffers = WEFT_NEW(arena, weft_prefix_buffer, graph->buffers.count);
    WEFT_EACH (n, graph->buffers) {
        const weft_buffer *buffer = &graph->buffers.items[n];
        if (buffer->is_internal || buffer->part == WEFT_IMAGINARY_PART)
            continue;
        const char *name = whole_name(buffer, arena);
        buffers[prefix->buffer_count++] =
            (weft_prefix_buffer){name, dataset_of(graph, name, arena),
                                 is_handed_on[n] || (buffer->part == WEFT_REAL_PART && is_handed_on[n + 1]),
                                 last_writer(moment, graph, n)};
    }
    prefix->buffers = buffers;
    prefix->most_passes = loop ? (int64_t)WEFT_MIN(loop->count->range.hi, 1e15) : 0;
}
