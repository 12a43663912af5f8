/* Puts independent branches on queues of their own, with an event for each dependency that the queues' own
 * order does not already imply. Kernels that fill the device gain nothing from overlapping and stay on one
 * queue. */
#include "plan/tiles.h"

static bool leaves_room(const weft_plan *plan, const weft_step *step);

static bool block_leaves_room(const weft_plan *plan, const weft_block *block)
{
    WEFT_EACH (n, block->steps)
        if (block->steps.items[n].seconds >= block->seconds / 4 && leaves_room(plan, &block->steps.items[n]))
            return true;
    return false;
}

/* Whether other work could run beside the step for long enough to repay an event. */
static bool leaves_room(const weft_plan *plan, const weft_step *step)
{
    if (step->body)
        return block_leaves_room(plan, step->body);
    if (!step->kernel)
        return !step->walk;
    if (plan->options.shape == WEFT_SHAPE_GPU)
        return step->kernel->global_size < plan->device.compute_units * (int64_t)plan->group_size &&
               step->kernel->seconds > 1e-3;
    return step->kernel->phases.items[0].items < plan->device.compute_units &&
           (step->kernel->loop || step->kernel->seconds > 10 * WEFT_LAUNCH_SECONDS);
}

static void learn_from(weft_step *step, const weft_block *block, int earlier)
{
    const weft_step *known = &block->steps.items[earlier];
    for (int queue = 0; queue < WEFT_BLOCK_QUEUES; queue++)
        step->finished[queue] = WEFT_MAX(step->finished[queue], known->finished[queue]);
    step->finished[known->queue] = WEFT_MAX(step->finished[known->queue], earlier + 1);
}

/* Best is a queue whose last step must come first anyway. */
static int choose_queue(weft_plan *plan, weft_block *block, const weft_step *step, const int *tails)
{
    weft_step needs = {0};
    WEFT_EACH (n, step->after)
        learn_from(&needs, block, step->after.items[n]);
    int chosen = -1;
    WEFT_EACH (queue, block->queues)
        if (needs.finished[queue] > tails[queue] && (chosen < 0 || tails[queue] > tails[chosen]))
            chosen = queue;
    if (chosen >= 0 || block->tiled_step >= 0 || plan->ranks > 1)
        return WEFT_MAX(chosen, 0);
    int oldest = 0, crowded = -1;
    WEFT_EACH (queue, block->queues) {
        oldest = tails[queue] < tails[oldest] ? queue : oldest;
        crowded = leaves_room(plan, &block->steps.items[tails[queue]]) ? crowded : queue;
    }
    if (crowded >= 0 && !leaves_room(plan, step))
        return crowded;
    if (block->queues.count == WEFT_BLOCK_QUEUES || plan->queue_count == WEFT_MAX_QUEUES)
        return oldest;
    WEFT_PUSH(&plan->arena, block->queues, plan->queue_count++);
    return block->queues.count - 1;
}

/* Latest first: waiting for a late step often covers the earlier ones. */
static void add_waits(weft_plan *plan, weft_block *block, weft_step *step)
{
    for (;;) {
        int latest = -1;
        WEFT_EACH (n, step->after) {
            const int earlier = step->after.items[n];
            if (earlier >= step->finished[block->steps.items[earlier].queue])
                latest = WEFT_MAX(latest, earlier);
        }
        if (latest < 0)
            return;
        WEFT_PUSH(&plan->arena, step->waits, latest);
        block->steps.items[latest].signals = true;
        learn_from(step, block, latest);
    }
}

static void assign(weft_plan *plan, weft_block *block, int first_queue)
{
    int tails[WEFT_BLOCK_QUEUES] = {-1, -1, -1, -1};
    WEFT_PUSH(&plan->arena, block->queues, first_queue);
    WEFT_EACH (at, block->steps) {
        weft_step *step = &block->steps.items[at];
        step->queue = choose_queue(plan, block, step, tails);
        if (tails[step->queue] >= 0)
            learn_from(step, block, tails[step->queue]);
        tails[step->queue] = at;
        add_waits(plan, block, step);
    }
    WEFT_EACH (at, block->steps)
        if (block->steps.items[at].body)
            assign(plan, block->steps.items[at].body, block->queues.items[block->steps.items[at].queue]);
}

/* Ranks take their steps in one order. Their second queue is for what waits on an exchange. */
void weft_assign_queues(weft_plan *plan)
{
    plan->queue_count = plan->ranks > 1 ? 2 : 1;
    assign(plan, plan->root, 0);
}
