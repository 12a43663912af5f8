/* Vertical and horizontal fusion. In the order written, each node joins the earliest group that it may: one
 * that comes after everything that it depends on, or that it depends on at its own cell only. */
#include "plan/passes.h"
#include "plan/walks.h"

/* How far back a node looks for an unrelated group. It keeps planning linear. */
enum { WINDOW = 48 };

typedef struct {
    weft_plan *plan;
    const int *ranks;
} fuser;

static const char *describe_edge(weft_plan *plan, const weft_edge *edge, const weft_node *earlier)
{
    const weft_buffer *buffer = &plan->buffers.items[edge->buffer].buffer;
    if (buffer->is_internal && earlier->reduction)
        return weft_arena_format(&plan->arena, "it needs all the partial results of \"%s\"", earlier->name);
    const char *how = !(edge->later & WEFT_WRITE) ? "reads" : "writes";
    return weft_arena_format(&plan->arena, "it %s \"%s\", which \"%s\" %s %s", how, buffer->name,
                             earlier->name, edge->earlier & WEFT_WRITE ? "writes" : "reads",
                             edge->nearness == WEFT_SAME_ROW ? "elsewhere in the row" : "from other cells");
}

static const char *kind_refusal(const weft_node *node)
{
    static const char *const reasons[] = {
        [WEFT_NODE_KERNEL] = "the footprint of a user's kernel is unknown",
        [WEFT_NODE_WRITE] = "a write runs on the host",
        [WEFT_NODE_LOOP] = "a loop lies between them",
        [WEFT_NODE_WALK] = "only one of the two is a list node",
    };
    return reasons[node->kind];
}

static const char *walk_refusal(weft_plan *plan, const weft_unit *unit, int candidate,
                                const weft_nodes *nodes, int position, const weft_edges *edges,
                                const int *unit_of)
{
    WEFT_EACH (n, *edges)
        if (unit_of[edges->items[n].from] > candidate)
            return weft_arena_format(&plan->arena, "it must follow \"%s\"",
                                     nodes->items[edges->items[n].from]->name);
    return weft_walks_refusal(plan, unit->node, nodes->items[position]);
}

/* NULL if the node may join the unit. */
static const char *refusal(weft_plan *plan, const weft_units *units, int candidate, const weft_nodes *nodes,
                           int position, const weft_edges *edges, const int *unit_of, bool explains)
{
    const weft_node *node = nodes->items[position];
    const weft_unit *unit = &units->items[candidate];
    if (node->walk && unit->node->walk)
        return walk_refusal(plan, unit, candidate, nodes, position, edges, unit_of);
    if (node->kind != WEFT_NODE_GRID || !unit->group)
        return kind_refusal(node->kind != WEFT_NODE_GRID ? node : unit->node);
    if (plan->options.no_fuse)
        return "fusion is turned off";
    if (weft_node_has_views(node) || weft_node_has_views(unit->node))
        return "a line or an item has a loop of its own";
    WEFT_EACH (n, *edges) {
        const weft_edge *edge = &edges->items[n];
        const weft_node *earlier = nodes->items[edge->from];
        if (unit_of[edge->from] > candidate)
            return explains ? weft_arena_format(&plan->arena, "it must follow \"%s\"", earlier->name) : "";
        if (unit_of[edge->from] == candidate && edge->nearness != WEFT_SAME_CELL)
            return explains ? describe_edge(plan, edge, earlier) : "";
    }
    return weft_group_refusal(plan, unit->group, node);
}

static void add_edges(weft_plan *plan, weft_unit *unit, int own, const weft_edges *edges, const int *unit_of)
{
    WEFT_EACH (n, *edges) {
        weft_edge edge = edges->items[n];
        edge.from = unit_of[edge.from];
        weft_edge *last = unit->edges.count ? &unit->edges.items[unit->edges.count - 1] : NULL;
        if (last && last->from == edge.from)
            weft_edge_merge(last, &edge);
        else if (edge.from != own)
            WEFT_PUSH(&plan->arena, unit->edges, edge);
    }
}

static weft_units *fuse_nodes(const fuser *fuse, const weft_node *loop)
{
    weft_plan *plan = fuse->plan;
    const weft_nodes *nodes = loop ? &loop->nodes : &plan->nodes;
    weft_edges *edges = weft_find_edges(&plan->arena, nodes, fuse->ranks, plan->buffers.count,
                                        plan->options.shape == WEFT_SHAPE_CPU);
    weft_apply_fences(plan, loop, edges);
    weft_units *units = WEFT_NEW(&plan->arena, weft_units, 1);
    int *unit_of = WEFT_NEW(&plan->arena, int, nodes->count);
    int floor = 0; /* nothing passes a line or an item, or its results would all be in memory at once */
    WEFT_EACH (position, *nodes) {
        weft_node *node = nodes->items[position];
        int chosen = floor;
        WEFT_EACH (n, edges[position])
            chosen = WEFT_MAX(chosen, unit_of[edges[position].items[n].from]);
        while (chosen < units->count &&
               refusal(plan, units, chosen, nodes, position, &edges[position], unit_of, false))
            chosen = WEFT_MAX(chosen + 1, units->count - WINDOW);
        /* The node that sets a list node's condition is not what it might have fused with. */
        const int before = position - 1 - (node->walk && node->when && node->when->reads);
        if (before >= 0 && chosen != unit_of[before]) {
            node->why_apart =
                refusal(plan, units, unit_of[before], nodes, position, &edges[position], unit_of, true);
            node->why_apart = node->why_apart ? node->why_apart : "it fits an earlier loop";
        }
        if (chosen < units->count && node->walk)
            units->items[chosen].node = weft_walks_join(plan, units->items[chosen].node, node);
        else if (chosen < units->count)
            weft_group_add(plan, units->items[chosen].group, node);
        else
            WEFT_PUSH(
                &plan->arena, *units,
                (weft_unit){.group = node->kind == WEFT_NODE_GRID ? weft_group_create(plan, node) : NULL,
                            .node = node,
                            .body = node->kind == WEFT_NODE_LOOP ? fuse_nodes(fuse, node) : NULL});
        unit_of[position] = chosen;
        floor = weft_node_has_views(node) ? chosen : floor;
        add_edges(plan, &units->items[chosen], chosen, &edges[position], unit_of);
    }
    return units;
}

weft_units *weft_fuse(weft_plan *plan)
{
    int *ranks = WEFT_NEW(&plan->arena, int, plan->buffers.count);
    WEFT_EACH (n, plan->buffers)
        ranks[n] = plan->buffers.items[n].buffer.form.rank;
    return fuse_nodes(&(fuser){plan, ranks}, NULL);
}
