/* Copies the graph's nodes into the plan, leaving out every node and assignment that no output, frame or
 * assert depends on. Walks backwards with the set of buffers whose values are still wanted. */
#include "graph/walk.h"
#include "plan/passes.h"

typedef struct {
    weft_plan *plan;
    bool *is_live;
    weft_ints fresh;    /* buffers that have become live, and whose writers have not been visited since */
    weft_ints *writers; /* by buffer: places in `in_loop` */
    weft_nodes in_loop; /* the nodes of the outermost loop that is being walked, at any depth */
} pruner;

static void want(pruner *prune, int buffer)
{
    if (!prune->is_live[buffer])
        WEFT_PUSH(&prune->plan->arena, prune->fresh, buffer);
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

static void list_writers(pruner *prune, const weft_nodes *nodes)
{
    weft_arena *arena = &prune->plan->arena;
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        list_writers(prune, &node->nodes);
        WEFT_EACH (n, node->accesses)
            if (node->accesses.items[n].mode & WEFT_WRITE)
                WEFT_PUSH(arena, prune->writers[node->accesses.items[n].buffer], prune->in_loop.count);
        WEFT_PUSH(arena, prune->in_loop, node);
    }
}

/* Follows a chain of values from pass to pass, which would take a walk of the whole loop for each link. */
static void visit_fresh_writers(pruner *prune, const weft_node *loop)
{
    weft_arena *arena = &prune->plan->arena;
    list_writers(prune, &loop->nodes);
    int *visited_in = WEFT_NEW(arena, int, prune->in_loop.count);
    for (int round = 1; prune->fresh.count; round++) {
        weft_nodes writers = {0};
        WEFT_EACH (at, prune->fresh) {
            const weft_ints *places = &prune->writers[prune->fresh.items[at]];
            WEFT_EACH (n, *places) {
                if (visited_in[places->items[n]] != round)
                    WEFT_PUSH(arena, writers, prune->in_loop.items[places->items[n]]);
                visited_in[places->items[n]] = round;
            }
        }
        prune->fresh.count = 0;
        prune_nodes(prune, &writers, true);
    }
    WEFT_EACH (at, prune->in_loop)
        WEFT_EACH (n, prune->in_loop.items[at]->accesses)
            prune->writers[prune->in_loop.items[at]->accesses.items[n].buffer].count = 0;
    prune->in_loop.count = 0;
}

/* What one pass wants, the pass before must supply, so the outermost loop is walked until nothing is added.
 */
static weft_node *prune_loop(pruner *prune, const weft_node *loop, bool in_loop)
{
    weft_nodes kept;
    for (int walk = 0;; walk++) {
        prune->fresh.count = in_loop ? prune->fresh.count : 0;
        kept = prune_nodes(prune, &loop->nodes, true);
        if (kept.count && loop->stop_flag >= 0)
            want(prune, loop->stop_flag);
        if (in_loop || !prune->fresh.count)
            break;
        if (walk > 0)
            visit_fresh_writers(prune, loop);
    }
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
    pruner prune = {plan, WEFT_NEW(&plan->arena, bool, plan->buffers.count),
                    .writers = WEFT_NEW(&plan->arena, weft_ints, plan->buffers.count)};
    plan->nodes = prune_nodes(&prune, &plan->graph->nodes, false);
}
