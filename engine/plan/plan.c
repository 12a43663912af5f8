/* Runs the passes. */
#include <stdlib.h>

#include "base/c_locale.h"
#include "codegen/codegen.h"
#include "mpi/team.h"
#include "plan/shares.h"

enum { GPU_GROUP_SIZE = 256, MAX_PIECES = 65536 };

static weft_status settle_options(weft_plan *plan, weft_error *err)
{
    weft_plan_options *options = &plan->options;
    const weft_device *device = &plan->device;
    if (options->shape == WEFT_SHAPE_AUTO)
        options->shape = device->is_cpu ? WEFT_SHAPE_CPU : WEFT_SHAPE_GPU;
    if (!device->has_f64 && weft_graph_needs_f64(plan->graph))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: the graph needs f64, which %s lacks", plan->graph->path,
                         device->name);
    if (options->tuning.pieces < 0 || options->tuning.pieces > MAX_PIECES)
        return weft_fail(err, WEFT_BAD_INPUT, "tuning: pieces must be from 1 to %d", MAX_PIECES);
    if (options->tuning.group_size < 0 || (size_t)options->tuning.group_size > device->max_group_size)
        return weft_fail(err, WEFT_BAD_INPUT, "tuning: group_size must be from 1 to %zu on %s",
                         device->max_group_size, device->name);
    plan->group_size = options->shape == WEFT_SHAPE_CPU ? 1
                       : options->tuning.group_size
                           ? (size_t)options->tuning.group_size
                           : WEFT_MIN(device->max_group_size, (size_t)GPU_GROUP_SIZE);
    return WEFT_OK;
}

static weft_status run_passes(weft_plan *plan, weft_error *err)
{
    if (setjmp(plan->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory while planning", plan->graph->path);
    WEFT_TRY(settle_options(plan, err));
    WEFT_EACH (n, plan->graph->buffers)
        WEFT_PUSH(&plan->arena, plan->buffers,
                  (weft_placed){.buffer = plan->graph->buffers.items[n],
                                .origin = n,
                                .twin = -1,
                                .copies = 1,
                                .storage = -1});
    weft_prune(plan);
    weft_rename(plan);
    weft_hoist_lookups(plan);
    weft_split_reductions(plan);
    weft_make_sums_private(plan);
    weft_find_uses(plan);
    WEFT_TRY(weft_lay_out(plan, err));
    const weft_units *units = weft_fuse(plan);
    weft_keep_in_registers(plan, units);
    WEFT_TRY(weft_check_buffer_sizes(plan, false, err));
    weft_make_steps(plan, units);
    weft_shrink_to_scratch(plan);
    weft_share_out(plan);
    WEFT_TRY(weft_check_buffer_sizes(plan, true, err));
    weft_assign_queues(plan);
    if (weft_find_fences(plan)) {
        *plan = (weft_plan){plan->arena,           plan->graph, plan->device,
                            plan->options,         plan->ranks, .is_preview = plan->is_preview,
                            .fenced = plan->fenced};
        return run_passes(plan, err);
    }
    WEFT_TRY(weft_place_in_memory(plan, err));
    weft_generate(plan);
    weft_sum_up(plan);
    return WEFT_OK;
}

static weft_status create(const weft_graph *graph, const weft_device *device,
                          const weft_plan_options *options, int ranks, bool is_preview, weft_plan **out,
                          weft_error *err)
{
    WEFT_IN_C_LOCALE;
    if (ranks < 1 || ranks > WEFT_MAX_RANKS)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: a plan is for 1 to %d ranks, not %d", graph->path,
                         WEFT_MAX_RANKS, ranks);
    weft_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the plan");
    plan->graph = graph;
    plan->device = *device;
    plan->options = *options;
    plan->ranks = ranks;
    plan->is_preview = is_preview;
    weft_status status = run_passes(plan, err);
    if (status == WEFT_OK && getenv("WEFT_VERIFY_PLANS"))
        status = weft_plan_verify(plan, err);
    if (status != WEFT_OK) {
        weft_plan_destroy(plan);
        return status;
    }
    *out = plan;
    return WEFT_OK;
}

weft_status weft_plan_create(const weft_graph *graph, const weft_device *device,
                             const weft_plan_options *options, weft_plan **out, weft_error *err)
{
    return create(graph, device, options, 1, false, out, err);
}

weft_status weft_plan_preview(const weft_graph *graph, const weft_device *device,
                              const weft_plan_options *options, weft_plan **out, weft_error *err)
{
    return create(graph, device, options, 1, true, out, err);
}

weft_status weft_plan_create_shared(const weft_graph *graph, const weft_device *device,
                                    const weft_plan_options *options, int ranks, weft_plan **out,
                                    weft_error *err)
{
    return create(graph, device, options, ranks, false, out, err);
}

weft_status weft_plan_preview_shared(const weft_graph *graph, const weft_device *device,
                                     const weft_plan_options *options, int ranks, weft_plan **out,
                                     weft_error *err)
{
    return create(graph, device, options, ranks, true, out, err);
}

void weft_plan_destroy(weft_plan *plan)
{
    if (plan)
        weft_arena_release(&plan->arena);
    free(plan);
}
