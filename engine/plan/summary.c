/* What a finished plan says of itself: its work, its traffic and its hashes. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "plan/passes.h"

static double cell_updates(const weft_nodes *nodes, bool in_loop)
{
    double largest = 0, in_loops = 0;
    WEFT_EACH (n, *nodes) {
        const weft_node *node = nodes->items[n];
        if (node->kind == WEFT_NODE_LOOP)
            in_loops += node->passes * cell_updates(&node->nodes, true);
        else if (!node->is_internal)
            largest = fmax(largest, node->cells);
    }
    return in_loops + (in_loop || in_loops == 0 ? largest : 0);
}

static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, hash);
}

static void sum_up_block(weft_plan *plan, const weft_block *block, double runs, uint64_t *source,
                         uint64_t *order)
{
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        const int facts[] = {step->queue, step->waits.count, step->kernel ? step->kernel->entry : -1,
                             step->kernel ? step->kernel->tiling.depth : 0};
        *order = mix(*order, facts, sizeof facts);
        if (step->kernel)
            plan->summary.bytes_moved += runs * step->share * step->kernel->bytes;
        else if (step->body)
            sum_up_block(plan, step->body, runs * step->share * step->node->passes, source, order);
        else if (step->node->kernel)
            *source = mix(*source, step->node->kernel->text, strlen(step->node->kernel->text));
    }
}

void weft_sum_up(weft_plan *plan)
{
    weft_plan_summary *summary = &plan->summary;
    uint64_t source = mix(0, plan->source, strlen(plan->source));
    uint64_t order = mix(0, plan->tasks.items, (size_t)plan->tasks.count * sizeof(weft_task));
    sum_up_block(plan, plan->root, 1, &source, &order);
    summary->nodes = plan->graph->node_count;
    summary->kernels = (size_t)plan->timers.count;
    summary->shape = plan->options.shape;
    summary->cell_updates = cell_updates(&plan->nodes, false);
    WEFT_EACH (n, plan->buffers) {
        const weft_placed *placed = &plan->buffers.items[n];
        summary->has_f32 |= placed->is_used && placed->buffer.form.type == WEFT_F32;
    }
    summary->has_f64 = weft_graph_needs_f64(plan->graph);
    snprintf(summary->kernel_hash, sizeof summary->kernel_hash, "%016" PRIx64, source);
    snprintf(summary->plan_hash, sizeof summary->plan_hash, "%016" PRIx64,
             mix(order, &source, sizeof source));
}

weft_plan_summary weft_plan_summarise(const weft_plan *plan)
{
    return plan->summary;
}
