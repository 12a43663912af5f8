/* Writes the lists of tasks that work-items run. Tiles, depth and shifts are thus data, and tuning compiles
 * nothing.
 *
 * An axis is a ring with a cut for each piece. Between two cuts lies a trapezoid, which narrows from pass to
 * pass and needs nothing from its neighbours. The triangles that are left around the cuts run in the next
 * launch. Inside either, tiles and strips are walked in the order of position + ahead. */
#include <math.h>

#include "plan/shares.h"
#include "plan/tiles.h"

/* Strips are widened until a kernel has about this many tasks. */
static const double max_tasks = 1e6;

/* For a trapezoid, its two cuts; for a triangle, its cut twice. */
typedef struct {
    int64_t left, right;
    enum { WHOLE, TRAPEZOID, TRIANGLE } form;
} part;

typedef struct {
    int64_t lo[WEFT_TILE_AXES], hi[WEFT_TILE_AXES];
} rectangle;

typedef struct {
    weft_plan *plan;
    weft_kernel *kernel;
    const weft_tile_axis *axes;
    rectangle *spans; /* by group */
    part parts[WEFT_TILE_AXES];
} walker;

static void end_item(weft_plan *plan, weft_phase *phase)
{
    if (plan->tasks.count > plan->item_starts.items[plan->item_starts.count - 1]) {
        WEFT_PUSH(&plan->arena, plan->item_starts, plan->tasks.count);
        phase->items++;
    }
}

static weft_phase begin_phase(const weft_plan *plan)
{
    return (weft_phase){plan->item_starts.count - 1, 0};
}

static void end_phase(weft_plan *plan, weft_kernel *kernel, weft_phase phase)
{
    if (phase.items)
        WEFT_PUSH(&plan->arena, kernel->phases, phase);
}

static void add_task(weft_plan *plan, const weft_kernel *kernel, int group, int pass, rectangle rows)
{
    const int64_t grain = kernel->groups.items[group]->is_serial ? 1 : kernel->groups.items[group]->grain;
    if (grain > 1) {
        rows.lo[0] = weft_round_up(rows.lo[0], grain);
        rows.hi[0] = weft_round_up(rows.hi[0], grain);
    }
    if (rows.lo[0] < rows.hi[0])
        WEFT_PUSH(&plan->arena, plan->tasks,
                  (weft_task){group, pass, (int32_t)rows.lo[0], (int32_t)rows.hi[0], (int32_t)rows.lo[1],
                              (int32_t)rows.hi[1]});
}

static rectangle span_of(const weft_group *group)
{
    rectangle span;
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++)
        weft_group_span(group, axis, &span.lo[axis], &span.hi[axis]);
    return span;
}

/* The group's positions within a band of skewed positions and the current part: up to two ranges on a ring.
 */
static int ranges_in(const walker *walk, int along, int group, int pass, const rectangle *band,
                     int64_t ranges[][2])
{
    const weft_tile_axis *axis = &walk->axes[along];
    const part *piece = &walk->parts[along];
    const int at = pass * walk->kernel->groups.count + group;
    const int64_t ahead = axis->ahead ? axis->ahead[at] : 0, behind = axis->ahead ? axis->behind[at] : 0;
    const int64_t left = piece->left + (piece->form == TRAPEZOID  ? behind
                                        : piece->form == TRIANGLE ? -ahead
                                                                  : 0);
    const int64_t right = piece->right + (piece->form == TRAPEZOID  ? -ahead
                                          : piece->form == TRIANGLE ? behind
                                                                    : 0);
    const int64_t lo = WEFT_MAX(left, band->lo[along] - ahead), hi = WEFT_MIN(right, band->hi[along] - ahead);
    const int turns = piece->form != WHOLE;
    int count = 0;
    for (int turn = -turns; turn <= turns && lo < hi; turn++) {
        const int64_t moved = turn * (axis->hi - axis->lo);
        ranges[count][0] = WEFT_MAX(lo - moved, walk->spans[group].lo[along]);
        ranges[count][1] = WEFT_MIN(hi - moved, walk->spans[group].hi[along]);
        count += ranges[count][0] < ranges[count][1];
    }
    return count;
}

static void walk_strip(const walker *walk, const rectangle *strip, int first_pass)
{
    const weft_kernel *kernel = walk->kernel;
    const int end_pass = WEFT_MIN(first_pass + kernel->tiling.strip_depth, kernel->tiling.depth);
    for (int pass = first_pass; pass < end_pass; pass++)
        WEFT_EACH (group, kernel->groups) {
            int64_t outer[3][2], inner[3][2];
            const int outers =
                kernel->groups.items[group]->is_deferred ? 0 : ranges_in(walk, 0, group, pass, strip, outer);
            const int inners = outers ? ranges_in(walk, 1, group, pass, strip, inner) : 0;
            for (int a = 0; a < outers; a++)
                for (int b = 0; b < inners; b++)
                    add_task(walk->plan, kernel, group, pass,
                             (rectangle){{outer[a][0], inner[b][0]}, {outer[a][1], inner[b][1]}});
        }
}

/* Steps `cell` through `whole` in pieces of `size`, axis 0 fastest. Start with an empty cell. */
static bool next_rectangle(rectangle *cell, const rectangle *whole, const int64_t *size)
{
    const bool is_first = cell->lo[0] == cell->hi[0], wraps = is_first || cell->hi[0] == whole->hi[0];
    cell->lo[1] = is_first ? whole->lo[1] : wraps ? cell->hi[1] : cell->lo[1];
    cell->lo[0] = wraps ? whole->lo[0] : cell->hi[0];
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++)
        cell->hi[axis] = WEFT_MIN(cell->lo[axis] + size[axis], whole->hi[axis]);
    return cell->lo[0] < cell->hi[0] && cell->lo[1] < cell->hi[1];
}

static void walk_piece(const walker *walk)
{
    const weft_tiling *tiling = &walk->kernel->tiling;
    rectangle skewed, tile = {0};
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        const part *piece = &walk->parts[axis];
        skewed.lo[axis] = piece->left;
        skewed.hi[axis] = piece->right;
        if (piece->form != TRAPEZOID)
            skewed.hi[axis] += weft_spread(&walk->axes[axis], walk->kernel->groups.count, tiling->depth);
    }
    while (next_rectangle(&tile, &skewed, tiling->tile))
        for (int pass = 0; pass < tiling->depth; pass += tiling->strip_depth)
            for (rectangle strip = {0}; next_rectangle(&strip, &tile, tiling->strip);)
                walk_strip(walk, &strip, pass);
}

static double work_below(const walker *walk, int axis, int64_t position)
{
    double seconds = 0;
    WEFT_EACH (group, walk->kernel->groups) {
        const int64_t lo = walk->spans[group].lo[axis], hi = walk->spans[group].hi[axis];
        const double share = fmin(fmax((double)(position - lo) / (double)(hi - lo), 0), 1);
        if (!walk->kernel->groups.items[group]->is_deferred)
            seconds += share * walk->kernel->groups.items[group]->seconds;
    }
    return seconds;
}

static bool is_dealt_to_ranks(const walker *walk)
{
    return walk->kernel->loop && weft_ranks_for(walk->plan, walk->kernel->seconds) > 1;
}

/* Cuts with equal work between them, or equally spaced ones if a piece would be too narrow. With shifts, none
 * lies at an end, so that every triangle is as large as the others; but a rank's pieces must make one box.
 * The last is the first, once round. */
static int64_t *place_cuts(const walker *walk, int along)
{
    const weft_tile_axis *axis = &walk->axes[along];
    const weft_tiling *tiling = &walk->kernel->tiling;
    const int pieces = tiling->pieces[along];
    const int64_t spread = weft_spread(axis, walk->kernel->groups.count, tiling->depth),
                  period = axis->hi - axis->lo;
    const bool starts_inside = !is_dealt_to_ranks(walk);
    int64_t *cuts = WEFT_NEW(&walk->plan->arena, int64_t, pieces + 1);
    for (int n = 0; n < pieces; n++) {
        const double wanted =
            work_below(walk, along, axis->hi) * (n + (spread && starts_inside ? 0.5 : 0)) / pieces;
        int64_t lo = axis->lo, hi = axis->hi - 1;
        while (lo < hi) {
            const int64_t middle = lo + (hi - lo) / 2;
            if (work_below(walk, along, middle) < wanted)
                lo = middle + 1;
            else
                hi = middle;
        }
        cuts[n] = lo;
    }
    cuts[pieces] = cuts[0] + period;
    bool fits = true;
    for (int n = 0; n < pieces; n++)
        fits &= cuts[n + 1] - cuts[n] >= spread;
    for (int n = 0; n <= pieces && !fits; n++)
        cuts[n] = axis->lo + (starts_inside ? period / pieces / 2 : 0) + n * period / pieces;
    return cuts;
}

static void limit_tasks(weft_kernel *kernel, const weft_tile_axis *axes)
{
    weft_tiling *tiling = &kernel->tiling;
    for (;;) {
        double strips[WEFT_TILE_AXES];
        for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
            tiling->tile[axis] = WEFT_MAX(tiling->tile[axis], tiling->strip[axis]);
            strips[axis] = ceil((double)(axes[axis].hi - axes[axis].lo) / (double)tiling->strip[axis]);
        }
        if (strips[0] * strips[1] < 2 ||
            strips[0] * strips[1] * tiling->depth * sqrt(kernel->groups.count) <= max_tasks)
            return;
        tiling->strip[strips[1] > strips[0]] *= 2;
    }
}

static void schedule_whole(weft_plan *plan, weft_kernel *kernel, bool only_deferred)
{
    weft_phase phase = begin_phase(plan);
    for (int pass = 0; pass < kernel->tiling.depth; pass++)
        WEFT_EACH (group, kernel->groups)
            if (!only_deferred || kernel->groups.items[group]->is_deferred)
                add_task(plan, kernel, group, pass, span_of(kernel->groups.items[group]));
    end_item(plan, &phase);
    end_phase(plan, kernel, phase);
}

static part part_of(const walker *walk, int along, const int64_t *cuts, int piece, bool is_triangle)
{
    if (!cuts)
        return (part){walk->axes[along].lo, walk->axes[along].hi, WHOLE};
    return (part){cuts[piece], cuts[piece + !is_triangle], is_triangle ? TRIANGLE : TRAPEZOID};
}

void weft_schedule_tiles(weft_plan *plan, weft_kernel *kernel, const weft_tile_axis *axes)
{
    walker walk = {plan, kernel, axes, WEFT_NEW(&plan->arena, rectangle, kernel->groups.count), {{0}}};
    const int *pieces = kernel->tiling.pieces;
    const int64_t *cuts[WEFT_TILE_AXES];
    weft_ints item_pieces = {0};
    WEFT_EACH (group, kernel->groups)
        walk.spans[group] = span_of(kernel->groups.items[group]);
    limit_tasks(kernel, axes);
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++)
        cuts[axis] = axes[axis].is_ring || pieces[axis] > 1 ? place_cuts(&walk, axis) : NULL;

    for (int triangles = 0; triangles <= WEFT_TILE_AXES; triangles++) {
        weft_phase phase = begin_phase(plan);
        for (int forms = 0; forms < 1 << WEFT_TILE_AXES; forms++) {
            if (__builtin_popcount((unsigned)forms) != triangles || (forms & 1 && !cuts[0]) ||
                (forms & 2 && !cuts[1]))
                continue;
            for (int piece = 0; piece < pieces[0] * pieces[1]; piece++) {
                walk.parts[0] = part_of(&walk, 0, cuts[0], piece / pieces[1], forms & 1);
                walk.parts[1] = part_of(&walk, 1, cuts[1], piece % pieces[1], forms & 2);
                const int items = phase.items;
                walk_piece(&walk);
                end_item(plan, &phase);
                if (phase.items > items)
                    WEFT_PUSH(&plan->arena, item_pieces, piece);
            }
        }
        end_phase(plan, kernel, phase);
    }
    schedule_whole(plan, kernel, true);
    if (is_dealt_to_ranks(&walk) && item_pieces.count)
        weft_share_pieces(plan, kernel, cuts, &item_pieces);
}

void weft_schedule_serial(weft_plan *plan, weft_kernel *kernel)
{
    schedule_whole(plan, kernel, false);
}

void weft_schedule_rows(weft_plan *plan, weft_kernel *kernel)
{
    const weft_tile_axis axes[] = {weft_tile_axis_of(kernel, 0), weft_tile_axis_of(kernel, 1)};
    const int64_t outer = axes[0].hi - axes[0].lo, inner = axes[1].hi - axes[1].lo;
    const int ranks = weft_ranks_for(plan, kernel->seconds), cores = plan->device.compute_units * ranks;
    /* Several pieces for each core even out a core that is slow or busy. */
    const int pieces = plan->options.tuning.pieces ? plan->options.tuning.pieces * ranks
                                                   : cores * (kernel->seconds > cores * 1e-3 ? 8 : 1);
    weft_tiling *tiling = &kernel->tiling;
    *tiling = (weft_tiling){1, 1, {INT32_MAX, INT32_MAX}, {INT32_MAX, INT32_MAX}, {pieces, 1}};
    if (outer < 4 * (int64_t)pieces && inner > outer) {
        tiling->pieces[0] = 1;
        tiling->pieces[1] = pieces;
    }
    if (kernel->groups.count > 1) {
        /* Each group finds the strip's rows where the one before left them, in the core's own cache. */
        const double row_bytes = fmax(kernel->bytes / (double)outer / (double)inner, 1);
        const int64_t rows = (int64_t)fmax((double)plan->device.core_cache_bytes / 2 / row_bytes, 1);
        tiling->strip[0] = WEFT_MAX(rows / inner, 1);
        tiling->strip[1] = rows;
    }
    weft_schedule_tiles(plan, kernel, axes);
}
