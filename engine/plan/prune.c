/* Copies the graph's nodes into the plan, leaving out every node and assignment that no output, frame or
 * assert depends on. Walks backwards with the set of buffers whose values are still wanted. */
#include "graph/walk.h"
#include "plan/passes.h"

typedef struct {
    weft_plan *plan;
    bool *is_live;
    bool grew;
} pruner;

static void want(pruner *prune, int buffer)
{
    prune->grew |= !prune->is_live[buffer];
    prune->is_live[buffer] = true;
}

static bool has_effect(const pruner *prune, const weft_node *node)
{
    WEFT_EACH (n, node->accesses)
        if (node->accesses.items[n].mode & WEFT_WRITE && prune->is_live[node->accesses.items[n].buffer])
            return true;
    return node->required || (node->walk && node->walk->can_fail) || node->kind == WEFT_NODE_WRITE;
}

static void drop_dead_stores(const pruner *prune, weft_node *node)
{
    int kept = 0;
    WEFT_EACH (n, node->stores) {
        weft_access *access = &node->accesses.items[node->stores.items[n].access];
        if (prune->is_live[access->buffer])
            node->stores.items[kept++] = node->stores.items[n];
        else
            access->mode = 0;
    }
    if (kept < node->stores.count) {
        node->stores.count = kept;
        weft_node_drop_unneeded_reads(&prune->plan->arena, node);
    }
}

/* Outside loops, a write of a whole buffer ends the interest in what it held before. */
static void forget_overwritten(pruner *prune, const weft_node *node)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        const weft_array *form = &prune->plan->buffers.items[access->buffer].buffer.form;
        const weft_box whole = weft_box_of(form);
        if (weft_access_fills_region(node, access, form->rank) && weft_box_contains(&access->region, &whole))
            prune->is_live[access->buffer] = false;
    }
}

static weft_nodes prune_nodes(pruner *prune, const weft_nodes *nodes, bool in_loop);

/* What one pass wants, the pass before must supply, so the outermost loop is walked until nothing is added.
 */
static weft_node *prune_loop(pruner *prune, const weft_node *loop, bool in_loop)
{
    weft_nodes kept;
    do {
        prune->grew &= in_loop;
        kept = prune_nodes(prune, &loop->nodes, true);
        if (kept.count && loop->stop_flag >= 0)
            want(prune, loop->stop_flag);
    } while (!in_loop && prune->grew);
    if (!kept.count)
        return NULL;
    weft_node *copy = weft_node_clone(prune->plan, loop);
    copy->nodes = kept;
    return copy;
}

static weft_nodes prune_nodes(pruner *prune, const weft_nodes *nodes, bool in_loop)
{
    weft_node **kept = WEFT_NEW(&prune->plan->arena, weft_node *, nodes->count);
    int first = nodes->count;
    for (int at = nodes->count - 1; at >= 0; at--) {
        const weft_node *node = nodes->items[at];
        weft_node *copy = node->kind == WEFT_NODE_LOOP ? prune_loop(prune, node, in_loop)
                          : has_effect(prune, node)    ? weft_node_clone(prune->plan, node)
                                                       : NULL;
        if (!copy)
            continue;
        if (!copy->body && !copy->required)
            drop_dead_stores(prune, copy);
        if (!in_loop)
            forget_overwritten(prune, copy);
        WEFT_EACH (n, copy->accesses)
            if (copy->accesses.items[n].mode & WEFT_READ)
                want(prune, copy->accesses.items[n].buffer);
        kept[--first] = copy;
    }
    return (weft_nodes){kept + first, nodes->count - first, nodes->count - first};
}

void weft_prune(weft_plan *plan)
{
    pruner prune = {plan, WEFT_NEW(&plan->arena, bool, plan->buffers.count), false};
    plan->nodes = prune_nodes(&prune, &plan->graph->nodes, false);
}
