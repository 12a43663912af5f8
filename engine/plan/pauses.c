/* For a checkpoint every loop pauses between passes, and each step that waits for no paused loop runs. The
 * state is then that of some of the graph's nodes, and can be saved in the graph's terms, unless a loop
 * separates
 *   - the parts of one node: a tail and its fold, or a stencil and its copy back; or
 *   - two uses of a renamed buffer against their written order, so that both versions are live.
 * That is rare. The plan is then made again, with the loops of that level as fences that no node passes. */
#include "plan/passes.h"
#include "plan/walks.h"

/* By queue, one more than the last loop that a step is or waits for. */
typedef struct {
    int loops[WEFT_BLOCK_QUEUES];
} awaited;

typedef struct {
    const weft_block *block; /* that these are of */
    awaited by_writes, by_any;
} earlier_uses;

static bool includes(const awaited *all, const awaited *some)
{
    for (int queue = 0; queue < WEFT_BLOCK_QUEUES; queue++)
        if (some->loops[queue] > all->loops[queue])
            return false;
    return true;
}

static void widen(awaited *all, const awaited *more)
{
    for (int queue = 0; queue < WEFT_BLOCK_QUEUES; queue++)
        all->loops[queue] = WEFT_MAX(all->loops[queue], more->loops[queue]);
}

static awaited *find_awaited(weft_plan *plan, const weft_block *block)
{
    awaited *by_step = WEFT_NEW(&plan->arena, awaited, block->steps.count);
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        WEFT_EACH (queue, block->queues)
            if (step->finished[queue])
                widen(&by_step[at], &by_step[step->finished[queue] - 1]);
        if (step->body)
            by_step[at].loops[step->queue] = at + 1;
    }
    return by_step;
}

static void number_nodes(const weft_block *block)
{
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        for (int group = 0; step->kernel && group < step->kernel->groups.count; group++)
            WEFT_EACH (n, step->kernel->groups.items[group]->nodes)
                step->kernel->groups.items[group]->nodes.items[n]->step = at;
        for (int n = 0; step->walk && n < step->walk->nodes.count; n++)
            step->walk->nodes.items[n]->step = at;
        if (!step->kernel)
            ((weft_node *)step->node)->step = at;
        if (step->body)
            number_nodes(step->body);
    }
}

static bool keeps_written_order(const weft_plan *plan, const weft_block *block, const weft_node *node,
                                const awaited *own, earlier_uses *by_buffer)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        const weft_placed *placed = &plan->buffers.items[access->buffer];
        earlier_uses *uses = &by_buffer[placed->origin];
        if (!access->mode || placed->twin < 0)
            continue;
        if (uses->block != block)
            *uses = (earlier_uses){.block = block};
        if (!includes(own, access->mode & WEFT_WRITE ? &uses->by_any : &uses->by_writes))
            return false;
        widen(&uses->by_any, own);
        if (access->mode & WEFT_WRITE)
            widen(&uses->by_writes, own);
    }
    return true;
}

static bool is_clean(weft_plan *plan, const weft_block *block, const weft_nodes *nodes,
                     earlier_uses *by_buffer)
{
    const awaited *by_step = find_awaited(plan, block);
    const weft_node *before = NULL;
    WEFT_EACH (at, *nodes) {
        const weft_node *node = nodes->items[at];
        const awaited *own = &by_step[node->step];
        if (!keeps_written_order(plan, block, node, own, by_buffer))
            return false;
        if (node->is_helper)
            continue;
        /* The parts of a resumed loop need only come in their order. */
        if (before && before->place == node->place &&
            !(includes(own, &by_step[before->step]) &&
              (node->kind == WEFT_NODE_LOOP || includes(&by_step[before->step], own))))
            return false;
        before = node;
    }
    return true;
}

static bool is_fenced(const weft_plan *plan, const weft_node *loop)
{
    WEFT_EACH (n, plan->fenced) {
        const weft_node *other = plan->fenced.items[n];
        if (other && loop ? other->place == loop->place && other->part == loop->part : other == loop)
            return true;
    }
    return false;
}

static void check_level(weft_plan *plan, const weft_block *block, const weft_node *loop,
                        earlier_uses *by_buffer)
{
    if (block->tiled_step >= 0)
        return; /* nothing pauses inside it */
    if (!is_clean(plan, block, loop ? &loop->nodes : &plan->nodes, by_buffer) && !is_fenced(plan, loop))
        WEFT_PUSH(&plan->arena, plan->fenced, (weft_node *)loop);
    WEFT_EACH (at, block->steps)
        if (block->steps.items[at].body)
            check_level(plan, block->steps.items[at].body, block->steps.items[at].node, by_buffer);
}

bool weft_find_fences(weft_plan *plan)
{
    const int known = plan->fenced.count;
    number_nodes(plan->root);
    check_level(plan, plan->root, NULL, WEFT_NEW(&plan->arena, earlier_uses, plan->buffers.count));
    return plan->fenced.count > known;
}

void weft_apply_fences(weft_plan *plan, const weft_node *loop, weft_edges *edges)
{
    const weft_nodes *nodes = loop ? &loop->nodes : &plan->nodes;
    int fence = -1;
    if (!is_fenced(plan, loop))
        return;
    WEFT_EACH (at, *nodes) {
        if (fence >= 0)
            WEFT_PUSH(&plan->arena, edges[at], (weft_edge){.from = fence, .nearness = WEFT_APART});
        fence = nodes->items[at]->kind == WEFT_NODE_LOOP ? at : fence;
    }
}
