/* A plan as JSON, and the choice among its formats. A part that is absent is null until the end. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/json_build.h"
#include "plan/print.h"

static json_t *numbers_json(const weft_ints *numbers)
{
    json_t *list = json_array();
    WEFT_EACH (n, *numbers)
        list = weft_json_appended(list, json_integer(numbers->items[n]));
    return list;
}

static json_t *node_json(const weft_node *node)
{
    json_t *box = json_array();
    for (int axis = 0; axis < node->rank; axis++)
        box = weft_json_appended(
            box, json_pack("[II]", (json_int_t)node->box.lo[axis], (json_int_t)node->box.hi[axis]));
    return json_pack("{ss ss so sb ss?}", "name", node->name, "stage", node->stage, "box", box, "added",
                     node->is_internal, "why_not_fused", node->why_apart);
}

static json_t *kernel_json(const weft_kernel *kernel)
{
    json_t *groups = json_array();
    WEFT_EACH (n, kernel->groups) {
        const weft_group *group = kernel->groups.items[n];
        json_t *nodes = json_array();
        WEFT_EACH (at, group->nodes)
            nodes = weft_json_appended(nodes, node_json(group->nodes.items[at]));
        groups =
            weft_json_appended(groups, json_pack("{si so so}", "lanes", group->lanes, "nodes", nodes, "strip",
                                                 group->strip ? json_integer(group->strip) : json_null()));
    }
    json_t *blocks = kernel->block
                         ? json_pack("{si sI}", "axis", kernel->block_axis, "size", (json_int_t)kernel->block)
                         : json_null();
    return json_pack("{ss ss so si si si so so}", "kind", "kernel", "name", kernel->name, "entry",
                     json_sprintf("weft_kernel_%d", kernel->entry), "arguments",
                     WEFT_FIXED_ARGS + kernel->loop_depth + kernel->arguments.count, "launches",
                     kernel->phases.count, "passes", kernel->tiling.depth, "groups", groups, "blocks",
                     blocks);
}

static json_t *steps_json(const weft_plan *plan, const weft_block *block);

static json_t *loop_json(const weft_plan *plan, const weft_step *step)
{
    const weft_node *loop = step->node;
    json_t *swaps = json_array();
    for (int n = 0; n < loop->swaps.count; n += 2)
        swaps = weft_json_appended(swaps, json_string(plan->buffers.items[loop->swaps.items[n]].buffer.name));
    return json_pack("{ss ss sI sb ss so so}", "kind", "loop", "name", loop->name, "most_passes",
                     (json_int_t)loop->count->range.hi, "until", loop->stop_flag >= 0, "tiling",
                     step->body->tiling, "swaps", swaps, "steps", steps_json(plan, step->body));
}

static json_t *steps_json(const weft_plan *plan, const weft_block *block)
{
    json_t *steps = json_array();
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        const weft_node *node = step->node;
        json_t *json = step->kernel ? kernel_json(step->kernel)
                       : step->walk ? weft_walk_json(plan, step->walk)
                       : step->body ? loop_json(plan, step)
                                    : json_pack("{ss ss ss?}", "kind",
                                                !node->kernel           ? "write"
                                                : node->kernel->library ? "library call"
                                                                        : "user kernel",
                                                "name", node->name, "why_not_fused",
                                                node->kernel ? "its footprint is unknown" : NULL);
        if (plan->ranks > 1 && !step->body && !step->walk)
            json = weft_json_with(json, "share",
                                  step->kernel
                                      ? weft_kernel_share_json(plan, step->kernel)
                                      : json_pack("{ss}", "runs",
                                                  node->kernel ? "replicated on every rank"
                                                               : "gathered by rank 0, a slab at a time"));
        if (node && node->when)
            json = weft_json_with(json, "when", json_string(node->when_key));
        json = weft_json_with(json, "queue", json_integer(block->queues.items[step->queue]));
        json = weft_json_with(json, "after", numbers_json(&step->after));
        json = weft_json_with(json, "waits", numbers_json(&step->waits));
        steps = weft_json_appended(steps, json);
    }
    return steps;
}

static json_t *buffers_json(const weft_plan *plan)
{
    json_t *buffers = json_array();
    WEFT_EACH (n, plan->buffers) {
        const weft_placed *placed = &plan->buffers.items[n];
        const char *home = !placed->is_used       ? "unused"
                           : placed->buffer.field ? "its list"
                           : placed->in_registers ? "registers"
                           : placed->slot_bytes   ? "scratch"
                                                  : "memory";
        const uint64_t bytes = placed->storage < 0 ? 0 : placed->bytes * (uint64_t)placed->copies;
        buffers = weft_json_appended(
            buffers, json_pack("{ss ss ss sI si sb so}", "name", placed->buffer.name, "type",
                               weft_type_names[placed->buffer.form.type], "kept_in", home, "bytes",
                               (json_int_t)bytes, "storage", placed->buffer.field ? -1 : placed->storage,
                               "added", placed->buffer.is_internal, "share", weft_home_json(plan, placed)));
    }
    return buffers;
}

static json_t *plan_json(const weft_plan *plan)
{
    return json_pack("{ss ss sb sI sI sI ss ss so so so}", "device", plan->device.name, "shape",
                     plan->options.shape == WEFT_SHAPE_CPU ? "cpu" : "gpu", "fused", !plan->options.no_fuse,
                     "nodes", (json_int_t)plan->summary.nodes, "kernels", (json_int_t)plan->summary.kernels,
                     "peak_device_bytes", (json_int_t)plan->summary.device_bytes, "plan_hash",
                     plan->summary.plan_hash, "kernel_hash", plan->summary.kernel_hash, "steps",
                     steps_json(plan, plan->root), "buffers", buffers_json(plan), "ranks",
                     weft_ranks_json(plan));
}

/* False when out of memory. */
static bool print_as(weft_arena *arena, const weft_plan *plan, const json_t *json, weft_plan_format format,
                     FILE *to)
{
    if (setjmp(arena->out_of_memory))
        return false;
    if (format == WEFT_PLAN_TEXT)
        weft_print_text(arena, plan, json, to);
    else if (format == WEFT_PLAN_DOT)
        weft_print_dot(arena, plan, to);
    else if (format == WEFT_PLAN_CL)
        fputs(plan->source, to);
    else if (json_dumpf(json, to, JSON_INDENT(2)) == 0)
        fputc('\n', to);
    else
        return ferror(to);
    return true;
}

weft_status weft_plan_print(const weft_plan *plan, weft_plan_format format, FILE *to, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    weft_arena arena = {0};
    json_t *json = weft_json_without_nulls(plan_json(plan));
    const bool printed = json && print_as(&arena, plan, json, format, to);
    json_decref(json);
    weft_arena_release(&arena);
    if (!printed)
        return weft_fail(err, WEFT_NO_MEMORY, "out of memory while printing the plan");
    if (fflush(to) != 0 || ferror(to))
        return weft_fail(err, WEFT_FAILED, "cannot print the plan: %s", strerror(errno));
    return WEFT_OK;
}
