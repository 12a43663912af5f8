/* The parts into which ranks cut a kernel's rows or a buffer. */
#include <math.h>

#include "graph/region.h"
#include "plan/shares.h"
#include "plan/tiles.h"

/* A rank's part of a launch should outlast an exchange. */
static const double least_seconds_of_a_rank = 50e-6;

const weft_rows weft_all_rows = {{INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX}};

int weft_ranks_for(const weft_plan *plan, double seconds)
{
    if (plan->options.tuning.pieces)
        return plan->ranks;
    return (int)fmin(fmax(seconds / least_seconds_of_a_rank, 1), plan->ranks);
}

int weft_cuts_ranks(const weft_cuts *cuts)
{
    return cuts->parts[0] * cuts->parts[1];
}

static void clip_to_part(const weft_cuts *cuts, int rank, int64_t *lo, int64_t *hi)
{
    const int part[] = {rank / cuts->parts[1], rank % cuts->parts[1]};
    if (rank >= weft_cuts_ranks(cuts)) {
        hi[0] = lo[0];
        return;
    }
    for (int way = 0; way < 2; way++) {
        if (cuts->parts[way] == 1)
            continue;
        lo[cuts->axes[way]] = WEFT_MAX(lo[cuts->axes[way]], cuts->at[way][part[way]]);
        hi[cuts->axes[way]] = WEFT_MIN(hi[cuts->axes[way]], cuts->at[way][part[way] + 1]);
    }
}

weft_box weft_home_box(const weft_placed *placed, int rank)
{
    weft_box box = weft_box_of(&placed->buffer.form);
    clip_to_part(&placed->home->cuts, rank, box.lo, box.hi);
    return box;
}

weft_rows weft_share_rows(const weft_kernel *kernel, int rank, int round)
{
    const weft_share *share = kernel->share;
    weft_rows rows = weft_all_rows;
    if (!share->cuts.parts[0])
        return rows;
    clip_to_part(&share->cuts, rank, rows.lo, rows.hi);
    if (round == WEFT_WINDOWS || share->rounds == 1)
        return rows;
    const int axis = share->cuts.axes[share->cuts.parts[0] == 1];
    const weft_tile_axis hull = weft_tile_axis_of(kernel, axis);
    const int64_t unit = WEFT_MAX(kernel->block, 1);
    const int64_t first = weft_floor_divide(WEFT_MAX(rows.lo[axis], hull.lo), unit);
    const int64_t units =
        WEFT_MAX(weft_floor_divide(WEFT_MIN(rows.hi[axis], hull.hi) + unit - 1, unit) - first, 0);
    /* Ranks wait for each other in every round, so all rounds but the last are equal. */
    const int64_t each = (units + share->rounds - 1) / share->rounds;
    rows.lo[axis] = (first + WEFT_MIN(each * round, units)) * unit;
    rows.hi[axis] = (first + WEFT_MIN(each * (round + 1), units)) * unit;
    return rows;
}

static int common_divisor(int a, int b)
{
    return b ? common_divisor(b, a % b) : a;
}

void weft_share_pieces(weft_plan *plan, weft_kernel *kernel, const int64_t *const *cuts,
                       const weft_ints *item_pieces)
{
    const int *pieces = kernel->tiling.pieces, ranks = weft_ranks_for(plan, kernel->seconds);
    weft_share *share = kernel->share = WEFT_NEW(&plan->arena, weft_share, 1);
    const int outer = common_divisor(pieces[0], ranks), parts[] = {outer, WEFT_MAX(ranks / outer, 1)};
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        int64_t *at = WEFT_NEW(&plan->arena, int64_t, parts[axis] + 1);
        at[0] = weft_all_rows.lo[axis];
        at[parts[axis]] = weft_all_rows.hi[axis];
        for (int part = 1; part < parts[axis]; part++)
            at[part] = cuts[axis][part * (pieces[axis] / parts[axis])];
        share->cuts.parts[axis] = parts[axis];
        share->cuts.axes[axis] = axis;
        share->cuts.at[axis] = at;
    }
    WEFT_EACH (n, *item_pieces) {
        const int piece[] = {item_pieces->items[n] / pieces[1], item_pieces->items[n] % pieces[1]};
        WEFT_PUSH(&plan->arena, share->item_ranks,
                  (int)((int64_t)piece[0] * parts[0] / pieces[0] * parts[1] +
                        (int64_t)piece[1] * parts[1] / pieces[1]));
    }
}
