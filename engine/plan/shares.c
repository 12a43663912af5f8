/* Shares a plan among ranks: finds what each touches, and gives that a place in a window or in a frame. */
#include "plan/shares.h"

#include <math.h>

#include "graph/region.h"
#include "plan/tiles.h"

enum { NEAR_ROWS = 8, ROUND_BYTES_OF_A_CORE = 2 << 20, MOST_PARTS = 1024, MOST_ROUNDS_OF_ROWS = 4 };

static bool is_tiled(const weft_kernel *kernel)
{
    return kernel->share->item_ranks.count > 0;
}

/* The rank that keeps most of what the launch touches, or all of them if it touches no home. */
static int choose_runner(const weft_plan *plan, const weft_reach_set *reach)
{
    int runner = WEFT_EVERY_RANK;
    double most = 0;
    for (int rank = 0; rank < plan->ranks; rank++) {
        double cells = 0;
        for (int n = 0; n < reach->fetched.count + reach->written.count; n++) {
            const weft_reach *own = n < reach->fetched.count
                                        ? &reach->fetched.items[n]
                                        : &reach->written.items[n - reach->fetched.count];
            const weft_placed *placed = &plan->buffers.items[own->buffer];
            const weft_box home = placed->home ? weft_home_box(placed, rank) : (weft_box){0};
            const weft_box kept = weft_box_overlap(&home, &own->box);
            cells += weft_box_cells(&kept);
        }
        runner = cells > most ? rank : runner;
        most = fmax(most, cells);
    }
    return runner;
}

static weft_shared_phase share_phase(weft_plan *plan, const weft_kernel *kernel, weft_phase phase)
{
    const weft_share *share = kernel->share;
    const int end = phase.first_item + phase.items;
    const bool is_split = is_tiled(kernel)
                              ? end <= kernel->phases.items[0].first_item + share->item_ranks.count
                              : share->cuts.parts[0] > 0;
    weft_shared_phase shared = {WEFT_EACH_ITS_SHARE, WEFT_NEW(&plan->arena, weft_reach_set, plan->ranks)};
    for (int rank = 0; rank < (is_split ? weft_cuts_ranks(&share->cuts) : 1); rank++)
        if (is_tiled(kernel))
            weft_reach_of_items(&plan->arena, plan, kernel, phase.first_item, end, rank, &shared.reach[rank]);
        else
            weft_reach_of_rows(&plan->arena, plan, kernel, weft_share_rows(kernel, rank, WEFT_WINDOWS), rank,
                               &shared.reach[rank]);
    if (is_split)
        return shared;
    const weft_reach_set whole = shared.reach[0];
    shared.reach[0] = (weft_reach_set){0};
    shared.runner = choose_runner(plan, &whole);
    if (shared.runner >= 0)
        shared.reach[shared.runner] = whole;
    return shared;
}

static void add_boxes(weft_plan *plan, const weft_reach_set *from, int buffer, weft_reaches *into)
{
    const weft_reaches *const lists[] = {&from->fetched, &from->written};
    for (size_t list = 0; list < WEFT_COUNT(lists); list++)
        WEFT_EACH (n, *lists[list])
            if (lists[list]->items[n].buffer == buffer)
                WEFT_PUSH(&plan->arena, *into, lists[list]->items[n]);
}

static weft_reaches *homes_of(weft_plan *plan, int buffer)
{
    weft_reaches *lists = WEFT_NEW(&plan->arena, weft_reaches, plan->ranks);
    for (int rank = 0; rank < plan->ranks; rank++)
        weft_reaches_add(
            &plan->arena, &lists[rank],
            (weft_reach){.buffer = buffer, .box = weft_home_box(&plan->buffers.items[buffer], rank)});
    return lists;
}

/* Around what each of `count` sets touches of a buffer, and what the lists hold already. */
static weft_window window_for(weft_plan *plan, int buffer, const weft_reach_set *sets, int count,
                              weft_reaches *lists)
{
    lists = lists ? lists : WEFT_NEW(&plan->arena, weft_reaches, count);
    for (int n = 0; n < count && sets; n++)
        add_boxes(plan, &sets[n], buffer, &lists[n]);
    return weft_window_around(&plan->arena, &plan->buffers.items[buffer], lists, count);
}

static bool needs_frame(weft_plan *plan, const weft_reach_set *reach, int buffer)
{
    const weft_placed *placed = &plan->buffers.items[buffer];
    if (!placed->home || placed->home->is_constant)
        return false;
    const weft_window home = window_for(plan, buffer, NULL, plan->ranks, homes_of(plan, buffer));
    const weft_window wider = window_for(plan, buffer, reach, plan->ranks, homes_of(plan, buffer));
    bool is_far = false;
    for (int axis = 0; axis < placed->buffer.form.rank; axis++)
        is_far |= wider.extents[axis] > home.extents[axis] + WEFT_MAX(home.extents[axis] / 4, NEAR_ROWS);
    return is_far && 4 * window_for(plan, buffer, reach, plan->ranks, NULL).bytes < 3 * wider.bytes;
}

static void keep_reaches(const weft_kernel *kernel, weft_reaches *list, bool framed)
{
    int kept = 0;
    WEFT_EACH (n, *list)
        if ((weft_frame_of(kernel, list->items[n].buffer) != NULL) == framed)
            list->items[kept++] = list->items[n];
    list->count = kept;
}

static void keep_in_sets(const weft_kernel *kernel, weft_reach_set *sets, int count, bool framed)
{
    for (int n = 0; n < count; n++) {
        keep_reaches(kernel, &sets[n].fetched, framed);
        keep_reaches(kernel, &sets[n].written, framed);
    }
}

/* Gives the bytes of one round. */
static double size_frames(weft_plan *plan, const weft_kernel *kernel, int rounds)
{
    weft_share *share = kernel->share;
    const int parts = plan->ranks * rounds, runner = share->phases[0].runner;
    double bytes = 0;
    share->rounds = rounds;
    share->framed = WEFT_NEW(&plan->arena, weft_reach_set, parts);
    for (int part = 0; part < parts; part++)
        if (part == runner || part < weft_cuts_ranks(&share->cuts) * rounds)
            weft_reach_of_rows(&plan->arena, plan, kernel,
                               weft_share_rows(kernel, part / rounds, part % rounds), part / rounds,
                               &share->framed[part]);
    keep_in_sets(kernel, share->framed, parts, true);
    WEFT_EACH (n, share->frames) {
        share->frames.items[n].window =
            window_for(plan, share->frames.items[n].buffer, share->framed, parts, NULL);
        bytes += (double)share->frames.items[n].window.bytes;
    }
    return bytes;
}

/* A round should stay in the cache, and still have work for every core. */
static int rounds_for(const weft_plan *plan, const weft_kernel *kernel, double bytes)
{
    const weft_cuts *cuts = &kernel->share->cuts;
    const int cores = plan->device.compute_units, way = cuts->parts[0] == 1;
    if (plan->options.shape == WEFT_SHAPE_GPU || !cuts->parts[0])
        return 1;
    const weft_tile_axis hull = weft_tile_axis_of(kernel, cuts->axes[way]);
    const double units = (double)(hull.hi - hull.lo) / cuts->parts[way] / (double)WEFT_MAX(kernel->block, 1);
    const double wanted =
        fmin(plan->options.tuning.pieces ? plan->options.tuning.pieces
                                         : ceil(bytes / cores / ROUND_BYTES_OF_A_CORE),
             kernel->block ? fmax((double)MOST_PARTS / plan->ranks, 1) : MOST_ROUNDS_OF_ROWS);
    const double in_a_round = fmax(ceil(ceil(units) / wanted / cores), cores > 1 ? 2 : 1) * cores;
    return (int)fmax(ceil(ceil(units) / in_a_round), 1);
}

static void add_frames(weft_plan *plan, const weft_kernel *kernel)
{
    weft_share *share = kernel->share;
    WEFT_EACH (n, kernel->arguments)
        if (needs_frame(plan, share->phases[0].reach, kernel->arguments.items[n]))
            WEFT_PUSH(&plan->arena, share->frames, (weft_frame){.buffer = kernel->arguments.items[n]});
    if (!share->frames.count)
        return;
    const double at_once = size_frames(plan, kernel, 1);
    const int rounds = rounds_for(plan, kernel, at_once);
    /* Some reaches are the same in every round. */
    if (rounds > 1 && size_frames(plan, kernel, rounds) * rounds > 2.5 * at_once)
        size_frames(plan, kernel, 1);
    keep_in_sets(kernel, share->phases[0].reach, plan->ranks, false);
}

static bool meets(const weft_reach *reach, const weft_reaches *others)
{
    WEFT_EACH (n, *others) {
        if (others->items[n].buffer != reach->buffer)
            continue;
        const weft_box common = weft_box_overlap(&reach->box, &others->items[n].box);
        if (!weft_box_is_empty(&common))
            return true;
    }
    return false;
}

static void mark_shared(weft_reach_set *sets, int count)
{
    for (int part = 0; part < count; part++)
        WEFT_EACH (n, sets[part].written) {
            weft_reach *reach = &sets[part].written.items[n];
            for (int other = 0; other < count && !reach->is_exact && !reach->is_shared; other++)
                reach->is_shared = other != part && meets(reach, &sets[other].written);
        }
}

/* What stays at home needs no exchange, and the rest needs room. */
static void store_reaches(weft_plan *plan, weft_reaches *list, int rank)
{
    int kept = 0;
    WEFT_EACH (n, *list) {
        const weft_reach reach = list->items[n];
        weft_placed *placed = &plan->buffers.items[reach.buffer];
        placed->stays_equal |= reach.is_shared && !placed->home && placed->is_temporary;
        const weft_box home = placed->home ? weft_home_box(placed, rank) : (weft_box){0};
        if (placed->home && weft_box_contains(&home, &reach.box))
            continue;
        if (placed->home)
            WEFT_PUSH(&plan->arena, placed->home->stored[rank], reach);
        if (!placed->home || !placed->home->is_constant)
            list->items[kept++] = reach;
    }
    list->count = kept;
}

static void find_moving(weft_plan *plan, const weft_kernel *kernel, const weft_node *node)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        const weft_placed *placed = &plan->buffers.items[access->buffer];
        bool moves = node->box_moves;
        for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
            moves |= access->axes[axis].index && access->axes[axis].index->loops;
        if (moves && access->mode && !placed->is_swapped && !placed->holds_partials &&
            (placed->home || access->mode & WEFT_WRITE))
            weft_ints_add(&plan->arena, &kernel->share->moving, access->buffer);
    }
}

static void share_kernel(weft_plan *plan, const weft_kernel *kernel)
{
    weft_share *share = kernel->share;
    share->rounds = 1;
    share->phases = WEFT_NEW(&plan->arena, weft_shared_phase, kernel->phases.count);
    WEFT_EACH (n, kernel->phases)
        share->phases[n] = share_phase(plan, kernel, kernel->phases.items[n]);
    if (!is_tiled(kernel) && kernel->phases.count == 1)
        add_frames(plan, kernel);
    if (share->frames.count)
        mark_shared(share->framed, plan->ranks * share->rounds);
    WEFT_EACH (n, kernel->phases) {
        mark_shared(share->phases[n].reach, plan->ranks);
        for (int rank = 0; rank < plan->ranks; rank++) {
            store_reaches(plan, &share->phases[n].reach[rank].fetched, rank);
            store_reaches(plan, &share->phases[n].reach[rank].written, rank);
        }
    }
    WEFT_EACH (group, kernel->groups)
        WEFT_EACH (n, kernel->groups.items[group]->nodes)
            find_moving(plan, kernel, kernel->groups.items[group]->nodes.items[n]);
}

void weft_share_out(weft_plan *plan)
{
    if (plan->ranks == 1)
        return;
    weft_choose_homes(plan);
    WEFT_EACH (n, plan->buffers)
        if (plan->buffers.items[n].home)
            plan->buffers.items[n].home->stored = homes_of(plan, n);
    WEFT_EACH (n, plan->kernels)
        share_kernel(plan, plan->kernels.items[n]);
    WEFT_EACH (n, plan->buffers) {
        weft_placed *placed = &plan->buffers.items[n];
        if (!placed->home)
            continue;
        placed->home->window = weft_window_around(&plan->arena, placed, placed->home->stored, plan->ranks);
        placed->bytes = placed->home->window.bytes;
    }
}

/* Kernels run one after another, so the nth frames of all share a storage. */
void weft_place_frames(weft_plan *plan)
{
    const int first = plan->storages.count;
    WEFT_EACH (at, plan->kernels) {
        weft_share *share = plan->kernels.items[at]->share;
        for (int n = 0; share && n < share->frames.count; n++) {
            if (first + n == plan->storages.count)
                WEFT_PUSH(&plan->arena, plan->storages, (weft_storage){0, false});
            weft_storage *storage = &plan->storages.items[first + n];
            share->frames.items[n].storage = first + n;
            storage->bytes =
                WEFT_MAX(storage->bytes, share->frames.items[n].window.bytes * (share->rounds > 1 ? 2 : 1));
        }
    }
}

void weft_each_transfer(const weft_plan *plan, weft_exchange exchange, int rank,
                        void (*visit)(void *state, const weft_transfer *transfer), void *state)
{
    const weft_share *share = exchange.kernel->share;
    for (int user = 0; user < plan->ranks; user++) {
        const weft_reach_set *set = exchange.round == WEFT_WINDOWS
                                        ? &share->phases[exchange.phase].reach[user]
                                        : &share->framed[user * share->rounds + exchange.round];
        const weft_reaches *list = exchange.hands_back ? &set->written : &set->fetched;
        WEFT_EACH (n, *list) {
            const weft_placed *placed = &plan->buffers.items[list->items[n].buffer];
            for (int owner = user == rank ? 0 : rank; owner < (user == rank ? plan->ranks : rank + 1);
                 owner++) {
                weft_transfer transfer = {list->items[n], user, owner};
                const weft_box kept = placed->home ? weft_home_box(placed, owner) : transfer.reach.box;
                transfer.reach.box = weft_box_overlap(&kept, &transfer.reach.box);
                if ((owner != user || exchange.round != WEFT_WINDOWS) &&
                    !weft_box_is_empty(&transfer.reach.box))
                    visit(state, &transfer);
            }
        }
    }
}
