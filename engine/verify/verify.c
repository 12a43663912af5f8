/* Walks the program and the plan side by side: finds where each node runs and what the queues put in order,
 * and hands each block to the proofs. */
#include "verify/verify.h"

#include <stdlib.h>

#include "graph/region.h"
#include "plan/walks.h"

typedef struct {
    const weft_node *node;
    weft_seat seat;
    bool is_claimed;
} seating;

typedef WEFT_LIST(seating) seatings;

static int by_node(const void *a, const void *b)
{
    const uintptr_t first = (uintptr_t)((const seating *)a)->node,
                    second = (uintptr_t)((const seating *)b)->node;
    return (first > second) - (first < second);
}

static seatings seat_nodes(weft_verifier *verifier, const weft_block *block)
{
    seatings seats = {.items = WEFT_NEW(&verifier->arena, seating, 1), .capacity = 1};
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        if (!step->kernel) {
            for (int n = 0; n < (step->walk ? step->walk->nodes.count : 1); n++)
                WEFT_PUSH(&verifier->arena, seats,
                          (seating){.node = step->walk ? step->walk->nodes.items[n] : step->node,
                                    .seat = {at, -1, n}});
            continue;
        }
        WEFT_EACH (group, step->kernel->groups) {
            const weft_nodes *nodes = &step->kernel->groups.items[group]->nodes;
            WEFT_EACH (n, *nodes)
                WEFT_PUSH(&verifier->arena, seats,
                          (seating){.node = nodes->items[n], .seat = {at, group, n}});
        }
    }
    qsort(seats.items, (size_t)seats.count, sizeof(seating), by_node);
    return seats;
}

static void add_uses(weft_verifier *verifier, const weft_node *node, weft_seat seat, weft_uses *uses)
{
    const weft_plan *plan = verifier->plan;
    /* A loop's own accesses are the planner's summary of its nodes. */
    for (int n = 0; n < node->accesses.count && node->kind != WEFT_NODE_LOOP; n++)
        if (node->accesses.items[n].mode)
            WEFT_PUSH(&verifier->arena, *uses, weft_use_of(plan, node, &node->accesses.items[n], seat));
    WEFT_EACH (n, node->nodes)
        add_uses(verifier, node->nodes.items[n], seat, uses);
    WEFT_EACH (n, node->swaps) {
        const int buffer = node->swaps.items[n];
        weft_access *swap = WEFT_NEW(&verifier->arena, weft_access, 1);
        *swap = weft_access_whole(buffer, &plan->buffers.items[buffer].buffer.form, WEFT_UPDATE);
        WEFT_PUSH(&verifier->arena, *uses, weft_use_of(plan, node, swap, seat));
    }
}

static weft_status find_uses(weft_verifier *verifier, const weft_nodes *nodes, weft_level_facts *level)
{
    const seatings seats = seat_nodes(verifier, level->block);
    for (int n = 1; n < seats.count; n++)
        if (seats.items[n].node == seats.items[n - 1].node)
            return weft_refute(verifier, "\"%s\" runs twice", seats.items[n].node->name);
    WEFT_EACH (n, *nodes) {
        const weft_node *node = nodes->items[n];
        seating *found =
            bsearch(&(seating){.node = node}, seats.items, (size_t)seats.count, sizeof(seating), by_node);
        if (!found || (node->kind == WEFT_NODE_GRID) != (found->seat.group >= 0) ||
            (node->kind == WEFT_NODE_LOOP) != (level->block->steps.items[found->seat.step].body != NULL))
            return weft_refute(verifier, "\"%s\" never runs", node->name);
        found->is_claimed = true;
        add_uses(verifier, node, found->seat, &level->uses);
    }
    WEFT_EACH (n, seats)
        if (!seats.items[n].is_claimed)
            return weft_refute(verifier, "\"%s\" runs outside its place in the program",
                               seats.items[n].node->name);
    return WEFT_OK;
}

static const char *step_name(const weft_step *step)
{
    return step->kernel ? step->kernel->name : step->node ? step->node->name : "an empty step";
}

static void follow(weft_level_facts *level, int step, int earlier)
{
    int *finished = level->clocks[step].steps;
    const int own = level->block->steps.items[earlier].queue;
    for (int queue = 0; queue < WEFT_BLOCK_QUEUES; queue++)
        finished[queue] = WEFT_MAX(finished[queue], level->clocks[earlier].steps[queue]);
    finished[own] = WEFT_MAX(finished[own], earlier + 1);
}

/* A pass joins its queues when it ends, so a loop is one step to the block around it. */
static weft_status find_clocks(weft_verifier *verifier, weft_level_facts *level)
{
    const weft_block *block = level->block;
    weft_clock issued = {{0}};
    level->clocks = WEFT_NEW(&verifier->arena, weft_clock, block->steps.count);
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        if (step->queue < 0 || step->queue >= WEFT_MIN(block->queues.count, WEFT_BLOCK_QUEUES) ||
            (step->body && step->body->queues.items[0] != block->queues.items[step->queue]))
            return weft_refute(verifier, "\"%s\" is not on one of its block's queues", step_name(step));
        if (issued.steps[step->queue])
            follow(level, at, issued.steps[step->queue] - 1);
        issued.steps[step->queue] = at + 1;
        WEFT_EACH (n, step->waits) {
            const int awaited = step->waits.items[n];
            if (awaited < 0 || awaited >= at || !block->steps.items[awaited].signals)
                return weft_refute(verifier, "\"%s\" waits for a signal that no earlier step gives",
                                   step_name(step));
            follow(level, at, awaited);
        }
    }
    return WEFT_OK;
}

/* The host swaps buffers when it issues the tiled step, and ends that step at a pass in which another is due.
 */
static weft_status verify_tiled_block(weft_verifier *verifier, const weft_level_facts *level)
{
    const weft_block *block = level->block;
    const weft_step *tiled = &block->steps.items[block->tiled_step];
    if (!level->loop || !tiled->kernel || tiled->node)
        return weft_refute(verifier, "\"%s\" cannot run several passes at once", step_name(tiled));
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        const weft_expr *when = step->node ? step->node->when : NULL;
        if (step != tiled &&
            (!when || when->reads || step->queue != tiled->queue || level->loop->stop_flag >= 0))
            return weft_refute(verifier, "\"%s\" cannot run between the tiled passes of \"%s\"",
                               step_name(step), step_name(tiled));
    }
    return WEFT_OK;
}

static weft_status verify_block(weft_verifier *verifier, const weft_block *block, const weft_node *loop)
{
    weft_level_facts level = {.block = block, .loop = loop};
    WEFT_TRY(find_uses(verifier, loop ? &loop->nodes : &verifier->plan->nodes, &level));
    WEFT_TRY(find_clocks(verifier, &level));
    if (block->tiled_step >= 0)
        WEFT_TRY(verify_tiled_block(verifier, &level));
    WEFT_TRY(weft_verify_hazards(verifier, &level));
    WEFT_TRY(weft_verify_sharing(verifier, &level));
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        if (step->kernel)
            WEFT_TRY(weft_verify_kernel(verifier, &level, at));
        else if (step->walk)
            WEFT_TRY(weft_verify_walk(verifier, &level, at));
        else if (step->body)
            WEFT_TRY(verify_block(verifier, step->body, step->node));
    }
    return WEFT_OK;
}

static weft_status verify_plan(weft_verifier *verifier)
{
    if (setjmp(verifier->arena.out_of_memory))
        return weft_fail(verifier->err, WEFT_NO_MEMORY, "out of memory");
    WEFT_TRY(weft_verify_placement(verifier));
    return verify_block(verifier, verifier->plan->root, NULL);
}

weft_status weft_plan_verify(const weft_plan *plan, weft_error *err)
{
    weft_verifier verifier = {.plan = plan, .err = err};
    const weft_status status = verify_plan(&verifier);
    weft_arena_release(&verifier.arena);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: the plan fails verification: ", plan->graph->path);
    return status;
}
