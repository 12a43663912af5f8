/* The choices that a plan ended up with, in the terms in which they can be asked for. */
#include "plan/tiles.h"

typedef struct {
    const weft_kernel *kernel;
    double seconds;
} heaviest;

static void find_heaviest(const weft_block *block, double runs, heaviest *found)
{
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        const double seconds = step->kernel ? runs * step->share * step->kernel->seconds : 0;
        if (step->body)
            find_heaviest(step->body, runs * step->share * step->node->passes, found);
        else if (seconds > found->seconds)
            *found = (heaviest){step->kernel, seconds};
    }
}

weft_tuning weft_plan_tuning(const weft_plan *plan)
{
    heaviest found = {0};
    find_heaviest(plan->root, 1, &found);
    if (!found.kernel)
        return (weft_tuning){0};
    if (plan->options.shape == WEFT_SHAPE_GPU)
        return (weft_tuning){.group_size = (int)plan->group_size};
    const weft_tiling *tiling = &found.kernel->tiling;
    weft_tuning tuning = {.depth = tiling->depth,
                          .pieces = WEFT_MAX(tiling->pieces[0] * tiling->pieces[1], 1)};
    if (!found.kernel->loop || !tiling->strip_depth)
        return tuning;
    tuning.strip_depth = tiling->strip_depth;
    for (int along = 0; along < WEFT_TILE_AXES; along++) {
        const weft_tile_axis axis = weft_tile_axis_of(found.kernel, along);
        const int64_t extent = axis.hi - axis.lo;
        tuning.tile[along] = extent > 1 ? (int)WEFT_MIN(tiling->tile[along], extent) : 0;
        tuning.strip[along] = extent > 1 ? (int)WEFT_MIN(tiling->strip[along], extent) : 0;
    }
    return tuning;
}
