/* Chooses how a loop runs in the CPU shape: whole on one core, in tiles over several passes, or pass by pass.
 */
#include <inttypes.h>
#include <math.h>

#include "plan/shares.h"
#include "plan/tiles.h"

enum {
    BANDED_DEPTH = 25, /* deeper blocks gain nothing, on grids of three or four axes */
    FLAT_DEPTH = 34,   /* and of one or two */
    MIN_DEPTH = 4,
    MIN_BAND = 8,
    MAX_CACHE_SHARE = 16 << 20,
    LONG_RUN = 10000, /* cells of one array in a row of memory */
    MAX_DEPTH = 256,
    MAX_SERIAL_TASKS = 8192,
};

/* A launch stays about this short, so that a signal is soon answered. */
static const double serial_launch_seconds = 5e-3;

typedef struct {
    int depth;
    int pieces[WEFT_TILE_AXES];
} split;

/* The memory that a pass touches. */
static double working_set(weft_plan *plan, const weft_kernel *kernel)
{
    weft_ints buffers = {0};
    WEFT_EACH (group, kernel->groups)
        WEFT_EACH (n, kernel->groups.items[group]->buffers)
            weft_ints_add(&plan->arena, &buffers, kernel->groups.items[group]->buffers.items[n]);
    double *largest = WEFT_NEW(&plan->arena, double, buffers.count), bytes = 0;
    WEFT_EACH (group, kernel->groups)
        WEFT_EACH (at, kernel->groups.items[group]->nodes) {
            const weft_node *node = kernel->groups.items[group]->nodes.items[at];
            WEFT_EACH (n, node->accesses) {
                const weft_access *access = &node->accesses.items[n];
                const weft_placed *placed = &plan->buffers.items[access->buffer];
                const double touched = fmin(weft_box_cells(&access->region), node->cells);
                if (!access->mode || placed->in_registers)
                    continue;
                double *cells = &largest[weft_ints_find(&buffers, access->buffer)];
                bytes += fmax(touched - *cells, 0) * (double)weft_type_size(placed->buffer.form.type);
                *cells = fmax(*cells, touched);
            }
        }
    return bytes;
}

static int64_t extent_of(const weft_tile_axis *axis)
{
    return axis->hi - axis->lo;
}

static int deepest_fit(const weft_tile_axis *axis, int groups, int pieces, int depth)
{
    while (depth > 0 && WEFT_MAX(weft_spread(axis, groups, depth), 1) > extent_of(axis) / pieces)
        depth--;
    return depth;
}

/* Cuts on one axis cost two launches a block, on both three; so one axis wins unless it halves the depth. */
static split best_split(const weft_shifts *shifts, int groups, int pieces, int wanted_depth)
{
    split best = {0};
    int best_merit = 0;
    for (int inner = 1; inner <= pieces; inner++) {
        split option = {wanted_depth, {pieces / inner, inner}};
        if (pieces % inner)
            continue;
        for (int axis = 0; axis < WEFT_TILE_AXES; axis++)
            if (option.pieces[axis] > 1)
                option.depth = deepest_fit(&shifts->ring[axis], groups, option.pieces[axis], option.depth);
        const int merit = option.depth * (inner == 1 ? 4 : inner == pieces ? 3 : 2);
        if (merit > best_merit) {
            best = option;
            best_merit = merit;
        }
    }
    return best;
}

/* Equal blocks: 20 passes run as 10 and 10, not 16 and 4. */
static int even_depth(const weft_node *loop, int depth)
{
    if (loop->count->op != WEFT_OP_CONSTANT)
        return depth;
    return (int)ceil(loop->passes / ceil(loop->passes / depth));
}

static int64_t tuned(int chosen, double fallback)
{
    return chosen > 0 ? chosen : (int64_t)fmin(fmax(fallback, 1), INT32_MAX);
}

/* How many rows of all the loop's buffers a core may keep in its own cache, and in its share of the common
 * one. */
typedef struct {
    double near, far;
} cached_rows;

static cached_rows rows_in_cache(const weft_plan *plan, const weft_kernel *kernel, double bytes)
{
    const weft_tile_axis outer = weft_tile_axis_of(kernel, 0), inner = weft_tile_axis_of(kernel, 1);
    const double row_bytes = fmax(bytes / (double)extent_of(&outer) / (double)extent_of(&inner), 1);
    const double near = 0.75 * (double)plan->device.core_cache_bytes / row_bytes;
    /* A virtual machine may report its whole host's cache. */
    const double share =
        fmin((double)plan->device.shared_cache_bytes / plan->device.compute_units, MAX_CACHE_SHARE);
    return (cached_rows){near, fmax(0.25 * share / row_bytes, near)};
}

static double longest_row(const weft_kernel *kernel)
{
    int64_t longest = 1;
    WEFT_EACH (n, kernel->groups) {
        const weft_group *group = kernel->groups.items[n];
        if (group->rank > 2)
            longest = WEFT_MAX(longest, group->box.hi[group->rank - 1] - group->box.lo[group->rank - 1]);
    }
    return (double)longest;
}

/* What is live is the wavefront: a band along axis 1, times the skew along axis 0. Bands as wide as the
 * shared cache allows beat narrow ones that fit the core's own, because long runs of memory are prefetched.
 */
static void size_tiles(const weft_plan *plan, weft_kernel *kernel, const weft_shifts *shifts,
                       cached_rows rows)
{
    const weft_tuning *tuning = &plan->options.tuning;
    weft_tiling *tiling = &kernel->tiling;
    const double inner = (double)extent_of(&shifts->ring[1]);
    const double skew = (double)weft_spread(&shifts->ring[0], kernel->groups.count, tiling->depth) / 2;
    /* With long rows, a band can be narrow enough for four slices to stay in the core's own cache. */
    const double narrow = rows.near / 4 * longest_row(kernel) >= LONG_RUN ? rows.near / 4 : INFINITY;
    const double bands = ceil(inner / fmax(fmin(rows.far / (skew + 2), narrow), MIN_BAND));
    tiling->strip_depth = (int)WEFT_MIN(tuned(tuning->strip_depth, tiling->depth), tiling->depth);
    tiling->strip[1] = tuned(tuning->strip[1], ceil(inner / bands));
    tiling->strip[0] = tuned(tuning->strip[0], inner > 1 ? rows.near / fmin((double)tiling->strip[1], inner)
                                                         : fmax(rows.near, rows.far / 4));
    /* Light stencils are walked two slices at a time. */
    tiling->strip[0] -= !tuning->strip[0] && tiling->strip[0] > 2 ? tiling->strip[0] % 2 : 0;
    tiling->tile[1] = tuned(tuning->tile[1], (double)tiling->strip[1]);
    tiling->tile[0] = tuned(tuning->tile[0], (double)tiling->strip[0]);
}

/* An axis without pieces still needs one cut if it wraps round, and stays whole if even that does not fit. */
static weft_tile_axis choose_axis(weft_kernel *kernel, const weft_shifts *shifts, int along)
{
    weft_tiling *tiling = &kernel->tiling;
    const weft_tile_axis *ring = &shifts->ring[along], *straight = &shifts->straight[along];
    const int64_t spread = weft_spread(ring, kernel->groups.count, tiling->depth);
    if (tiling->pieces[along] > 1)
        return *ring;
    if (tiling->strip[along] < extent_of(ring)) {
        if (weft_spread(straight, kernel->groups.count, tiling->depth) <= spread + spread / 2)
            return *straight;
        if (spread <= extent_of(ring))
            return *ring;
    }
    tiling->tile[along] = tiling->strip[along] = INT32_MAX;
    return weft_tile_axis_of(kernel, along);
}

/* Beside grids of more axes, a list of cells goes cell by cell with their rows. */
static void match_grains(const weft_kernel *kernel, weft_group *saved)
{
    bool has_rows = false;
    WEFT_EACH (n, kernel->groups) {
        saved[n] = *kernel->groups.items[n];
        has_rows |= saved[n].rank > 1;
    }
    for (int n = 0; n < kernel->groups.count && has_rows; n++) {
        weft_group *group = kernel->groups.items[n];
        if (group->rank == 1 && !group->items) {
            group->grain = 1;
            group->lanes = 1;
        }
    }
}

/* A fold that waits until after the tiles needs the partial results of every pass. */
static void give_each_pass_partials(weft_plan *plan, const weft_kernel *kernel)
{
    WEFT_EACH (group, kernel->groups)
        WEFT_EACH (at, kernel->groups.items[group]->nodes) {
            const weft_node *node = kernel->groups.items[group]->nodes.items[at];
            const weft_access *store =
                node->reduction ? &node->accesses.items[node->stores.items[0].access] : NULL;
            for (int fold = group + 1; store && store->is_partial && fold < kernel->groups.count; fold++)
                if (weft_ints_find(&kernel->groups.items[fold]->buffers, store->buffer) >= 0)
                    plan->buffers.items[store->buffer].copies = kernel->tiling.depth;
        }
}

static const char *rows_text(weft_plan *plan, const int64_t *rows, const weft_tile_axis *axes)
{
    weft_text text = {.arena = &plan->arena};
    for (int axis = 0; axis < WEFT_TILE_AXES && (!axis || extent_of(&axes[axis]) > 1); axis++)
        weft_text_add(&text, "%s%" PRId64, axis ? " x " : "", WEFT_MIN(rows[axis], extent_of(&axes[axis])));
    return weft_text_string(&text);
}

static const char *schedule_tiled(weft_plan *plan, weft_kernel *kernel, const weft_shifts *shifts,
                                  split chosen, cached_rows rows)
{
    weft_tiling *tiling = &kernel->tiling;
    *tiling = (weft_tiling){.depth = chosen.depth, .pieces = {chosen.pieces[0], chosen.pieces[1]}};
    size_tiles(plan, kernel, shifts, rows);
    const weft_tile_axis axes[] = {choose_axis(kernel, shifts, 0), choose_axis(kernel, shifts, 1)};
    weft_schedule_tiles(plan, kernel, axes);
    give_each_pass_partials(plan, kernel);
    return weft_arena_format(
        &plan->arena,
        "tiled over %d passes in %d x %d pieces: tiles of %s rows, walked in strips of %s rows "
        "over %d passes",
        tiling->depth, tiling->pieces[0], tiling->pieces[1], rows_text(plan, tiling->tile, axes),
        rows_text(plan, tiling->strip, axes), tiling->strip_depth);
}

static const char *schedule_serial(weft_plan *plan, weft_kernel *kernel)
{
    const double passes = fmin(fmin(serial_launch_seconds / kernel->seconds, kernel->loop->count->range.hi),
                               (double)MAX_SERIAL_TASKS / kernel->groups.count);
    kernel->tiling =
        (weft_tiling){.depth = (int)tuned(WEFT_MIN(plan->options.tuning.depth, MAX_SERIAL_TASKS), passes)};
    weft_schedule_serial(plan, kernel);
    return weft_arena_format(
        &plan->arena,
        "not tiled: the grid fits in cache and a pass costs less than sharing it out, so one "
        "core runs %d passes in a launch",
        kernel->tiling.depth);
}

/* Returns NULL, or why the loop has no tiles. */
static const char *find_split(weft_plan *plan, weft_kernel *kernel, int depth, weft_shifts *shifts,
                              split *out)
{
    const weft_tuning *tuning = &plan->options.tuning;
    if (kernel->loop->stop_flag >= 0)
        return "\"until\" is tested after every pass";
    const char *why = weft_find_shifts(plan, kernel, depth, shifts);
    if (why)
        return why;
    *out = best_split(shifts, kernel->groups.count,
                      (tuning->pieces ? tuning->pieces : plan->device.compute_units) *
                          weft_ranks_for(plan, kernel->seconds),
                      depth);
    if (out->depth < 2)
        return weft_arena_format(&plan->arena, "pieces would be narrower than two passes reach: %s",
                                 shifts->furthest);
    out->depth = tuning->depth ? out->depth : even_depth(kernel->loop, out->depth);
    return NULL;
}

bool weft_tile_loop(weft_plan *plan, weft_kernel *kernel, int untiled_launches, const char **note)
{
    const weft_tuning *tuning = &plan->options.tuning;
    const double bytes = working_set(plan, kernel), shared = kernel->seconds / plan->device.compute_units /
                                                             weft_ranks_for(plan, kernel->seconds);
    const cached_rows rows = rows_in_cache(plan, kernel, bytes);
    const weft_tile_axis inner = weft_tile_axis_of(kernel, 1);
    /* The wavefront should fit the cache, and be no deeper than it is wide. A light pass goes deeper, until
     * launches are a small part of a block. */
    const double fitting =
        fmax(extent_of(&inner) > 1 ? fmin(0.75 * sqrt(rows.far), BANDED_DEPTH) : fmin(rows.far, FLAT_DEPTH),
             MIN_DEPTH);
    const double depth =
        fmin(fmax(fitting, 100 * WEFT_LAUNCH_SECONDS / shared), kernel->loop->count->range.hi);
    weft_group *saved = WEFT_NEW(&plan->arena, weft_group, kernel->groups.count);
    weft_shifts shifts;
    split chosen = {0};
    match_grains(kernel, saved);
    const char *why =
        find_split(plan, kernel, (int)WEFT_MIN(tuned(tuning->depth, depth), MAX_DEPTH), &shifts, &chosen);

    const double untiled = shared + untiled_launches * WEFT_LAUNCH_SECONDS;
    const double tiled = why ? INFINITY : shared + 2 * WEFT_LAUNCH_SECONDS / chosen.depth;
    const bool is_small = bytes <= 4.0 * (double)plan->device.core_cache_bytes && kernel->seconds < 1e-3;
    const bool is_serial = is_small && !tuning->pieces && kernel->seconds < fmin(untiled, 1.3 * tiled);
    if (!why && !is_serial) {
        *note = schedule_tiled(plan, kernel, &shifts, chosen, rows);
        return true;
    }
    WEFT_EACH (n, kernel->groups)
        *kernel->groups.items[n] = saved[n];
    *note = is_serial ? schedule_serial(plan, kernel) : weft_arena_format(&plan->arena, "not tiled: %s", why);
    return is_serial;
}
