/* Decides who runs what and who keeps what. The kernel that moves the most data is cut evenly, and its
 * buffers are cut where it is. Each later one follows the homes that it touches most, if its footprints let
 * it. */
#include <math.h>
#include <stdlib.h>

#include "graph/region.h"
#include "plan/shares.h"
#include "plan/tiles.h"

enum { SMALL_BYTES = 256 << 10, WIDE_SCATTER_BYTES = 16 << 20, THINNEST_SLAB = 4 };

/* More than is true, because the plan's seconds of an item are often too few. */
static const double merged_bytes_a_second = 8e9;

typedef struct {
    const weft_group *group;
    const weft_node *node;
    const weft_access *access;
} use;

typedef struct {
    weft_kernel *kernel;
    WEFT_LIST(use) uses; /* of buffers that may have homes, the largest first */
    double bytes;        /* in a whole run */
    int number;
} candidate;

typedef struct {
    weft_plan *plan;
    bool *is_written; /* by buffer */
    WEFT_LIST(candidate) candidates;
} chooser;

static void keep_whole(weft_plan *plan, int buffer, const char *why)
{
    weft_placed *placed = &plan->buffers.items[buffer];
    placed->why_whole = why;
    if (placed->twin >= 0)
        plan->buffers.items[placed->twin].why_whole = why;
}

static void survey_node(chooser *self, const weft_node *node)
{
    weft_plan *plan = self->plan;
    WEFT_EACH (n, node->nodes)
        survey_node(self, node->nodes.items[n]);
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        if (!access->mode || node->kind == WEFT_NODE_LOOP)
            continue;
        self->is_written[access->buffer] |= (access->mode & WEFT_WRITE) != 0;
        plan->buffers.items[access->buffer].holds_partials |= access->is_partial;
        if (node->kind == WEFT_NODE_KERNEL)
            keep_whole(plan, access->buffer,
                       weft_arena_format(&plan->arena, "the footprint of \"%s\" is unknown", node->name));
        else if (node->kind == WEFT_NODE_WALK || access->items.owner)
            keep_whole(plan, access->buffer, "any item of a list may touch it");
        else if (access->read && access->read->op == WEFT_OP_GATHER)
            keep_whole(plan, access->buffer, "it is a table for gather");
    }
}

static bool may_have_home(const weft_placed *placed)
{
    return !placed->why_whole && !placed->is_pooled && !placed->in_registers && !placed->slot_bytes &&
           !placed->buffer.list && placed->buffer.form.rank > 0;
}

static int by_cells(const void *a, const void *b)
{
    const use *first = a, *second = b;
    const double more = weft_box_cells(&second->access->region) - weft_box_cells(&first->access->region);
    if (more != 0)
        return more > 0 ? 1 : -1;
    return first->access->mode != second->access->mode ? (int)second->access->mode - (int)first->access->mode
                                                       : first->access->buffer - second->access->buffer;
}

static void add_candidate(chooser *self, weft_kernel *kernel, double runs)
{
    weft_plan *plan = self->plan;
    candidate added = {kernel, .number = self->candidates.count};
    weft_ints counted = {0};
    WEFT_EACH (number, kernel->groups)
        WEFT_EACH (at, kernel->groups.items[number]->nodes) {
            const weft_node *node = kernel->groups.items[number]->nodes.items[at];
            WEFT_EACH (n, node->accesses)
                if (node->accesses.items[n].mode &&
                    may_have_home(&plan->buffers.items[node->accesses.items[n].buffer]))
                    WEFT_PUSH(&plan->arena, added.uses,
                              (use){kernel->groups.items[number], node, &node->accesses.items[n]});
        }
    if (added.uses.count)
        qsort(added.uses.items, (size_t)added.uses.count, sizeof(use), by_cells);
    WEFT_EACH (n, added.uses) {
        const weft_access *access = added.uses.items[n].access;
        const size_t size = weft_type_size(plan->buffers.items[access->buffer].buffer.form.type);
        for (int mode = WEFT_READ; mode <= WEFT_WRITE; mode++) {
            const int known = counted.count;
            if ((int)access->mode & mode &&
                weft_ints_add(&plan->arena, &counted, 2 * access->buffer + mode) == known)
                added.bytes += runs * weft_box_cells(&access->region) * (double)size;
        }
    }
    WEFT_PUSH(&plan->arena, self->candidates, added);
}

static void find_candidates(chooser *self, const weft_block *block, double runs)
{
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        if (step->kernel)
            add_candidate(self, step->kernel, runs * step->share);
        else if (step->body)
            find_candidates(self, step->body, runs * step->share * step->node->passes);
    }
}

/* A tiled kernel has its cuts already. */
static int in_order_of_choice(const void *a, const void *b)
{
    const candidate *first = a, *second = b;
    if (!first->kernel->share != !second->kernel->share)
        return first->kernel->share ? -1 : 1;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return first->number - second->number;
}

/* That of the longest run. */
static int64_t usual_offset(const weft_node *node, const weft_footprint *footprint)
{
    int64_t offset = 0, longest = 0;
    WEFT_EACH (run, footprint->runs) {
        const int64_t length = weft_run_end(node, footprint, run) - footprint->runs.items[run].first;
        offset = length > longest ? footprint->runs.items[run].offset : offset;
        longest = WEFT_MAX(longest, length);
    }
    return offset;
}

static int64_t *moved_cuts(weft_plan *plan, const int64_t *at, int parts, int64_t offset, int64_t unit)
{
    int64_t *moved = weft_arena_copy(&plan->arena, at, (size_t)parts + 1, sizeof *at);
    for (int part = 1; part < parts; part++)
        moved[part] = weft_round_down(at[part] + offset + unit / 2, unit);
    return moved;
}

static bool may_cut(const weft_plan *plan, const weft_kernel *kernel, const weft_group *group, int axis)
{
    return axis >= 0 && axis < WEFT_TILE_AXES && weft_group_is_shared_along(plan, group, axis) &&
           (!kernel->block || axis == kernel->block_axis);
}

static bool follow_home(weft_plan *plan, weft_kernel *kernel, const use *used)
{
    weft_cuts cuts = plan->buffers.items[used->access->buffer].home->cuts;
    for (int way = 0; way < 2; way++) {
        if (cuts.parts[way] == 1)
            continue;
        const weft_footprint *footprint = &used->access->axes[cuts.axes[way]];
        if (!may_cut(plan, kernel, used->group, footprint->follows) ||
            (way && cuts.parts[0] > 1 && cuts.axes[0] == footprint->follows))
            return false;
        cuts.axes[way] = footprint->follows;
        cuts.at[way] = moved_cuts(plan, cuts.at[way], cuts.parts[way], -usual_offset(used->node, footprint),
                                  WEFT_MAX(kernel->block, 1));
    }
    kernel->share->cuts = cuts;
    return true;
}

static void cut_evenly(weft_plan *plan, weft_kernel *kernel, int ranks)
{
    const weft_group *heaviest = kernel->groups.items[0];
    WEFT_EACH (n, kernel->groups)
        heaviest = kernel->groups.items[n]->seconds > heaviest->seconds ? kernel->groups.items[n] : heaviest;
    int64_t lengths[WEFT_TILE_AXES];
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++)
        lengths[axis] =
            may_cut(plan, kernel, heaviest, axis) ? heaviest->box.hi[axis] - heaviest->box.lo[axis] : 0;
    if (ranks < 2 || (lengths[0] < 2 && lengths[1] < 2))
        return;
    int outer = 1;
    for (int parts = 2; parts <= ranks; parts++)
        if (ranks % parts == 0 && lengths[0] >= (int64_t)THINNEST_SLAB * parts)
            outer = parts;
    if (lengths[1] * outer < lengths[0])
        outer = ranks;
    kernel->share->cuts = (weft_cuts){{outer, ranks / outer}, {0, 1}, {0}};
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++) {
        const int parts = kernel->share->cuts.parts[axis];
        int64_t *at = WEFT_NEW(&plan->arena, int64_t, parts + 1);
        at[0] = weft_all_rows.lo[axis];
        at[parts] = weft_all_rows.hi[axis];
        for (int part = 1; part < parts; part++)
            at[part] = heaviest->box.lo[axis] + lengths[axis] * part / parts;
        kernel->share->cuts.at[axis] = moved_cuts(
            plan, at, parts, 0, axis ? WEFT_MAX(kernel->block, 1) : WEFT_MAX(kernel->block, heaviest->grain));
    }
}

/* In the GPU shape each rank needs some of a reduction's work-items. */
static bool may_split(const weft_plan *plan, const weft_kernel *kernel)
{
    for (int n = 0; n < kernel->groups.count && plan->options.shape == WEFT_SHAPE_GPU; n++) {
        const weft_group *group = kernel->groups.items[n];
        if (weft_group_reduces(group) && group->items > 1 && group->items < plan->ranks)
            return false;
    }
    return kernel->is_divisible;
}

/* Whether every rank might write anywhere in so much memory that merging it would outlast the work. */
static bool scatters_widely(const weft_plan *plan, const candidate *chosen)
{
    double bytes = 0;
    WEFT_EACH (n, chosen->uses) {
        const weft_access *access = chosen->uses.items[n].access;
        bool is_anywhere = access->mode & WEFT_WRITE;
        for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
            is_anywhere &=
                access->axes[axis].follows < 0 ||
                !may_cut(plan, chosen->kernel, chosen->uses.items[n].group, access->axes[axis].follows);
        bytes += is_anywhere
                     ? weft_box_cells(&access->region) *
                           (double)weft_type_size(plan->buffers.items[access->buffer].buffer.form.type)
                     : 0;
    }
    return bytes > WIDE_SCATTER_BYTES && bytes > merged_bytes_a_second * chosen->kernel->seconds &&
           !plan->options.tuning.pieces;
}

static void choose_cuts(weft_plan *plan, const candidate *chosen)
{
    weft_kernel *kernel = chosen->kernel;
    kernel->share = WEFT_NEW(&plan->arena, weft_share, 1);
    if (!may_split(plan, kernel) || scatters_widely(plan, chosen))
        return;
    WEFT_EACH (n, chosen->uses)
        if (plan->buffers.items[chosen->uses.items[n].access->buffer].home &&
            follow_home(plan, kernel, &chosen->uses.items[n]))
            return;
    cut_evenly(plan, kernel, weft_ranks_for(plan, kernel->seconds));
}

/* A small buffer costs less to keep whole than to fetch from, unless the kernel's cells write it. */
static bool is_worth_a_home(const weft_plan *plan, const use *used)
{
    const weft_placed *placed = &plan->buffers.items[used->access->buffer];
    return placed->bytes >= SMALL_BYTES || plan->options.tuning.pieces ||
           (used->access->mode & WEFT_WRITE && placed->buffer.form.rank >= used->node->rank);
}

static void give_home(chooser *self, const weft_kernel *kernel, const use *used)
{
    weft_plan *plan = self->plan;
    weft_placed *placed = &plan->buffers.items[used->access->buffer];
    weft_cuts cuts = kernel->share->cuts;
    for (int way = 0; way < 2; way++) {
        if (cuts.parts[way] == 1)
            continue;
        int axis = 0;
        while (axis < placed->buffer.form.rank && used->access->axes[axis].follows != cuts.axes[way])
            axis++;
        if (axis == placed->buffer.form.rank ||
            !weft_group_is_shared_along(plan, used->group, cuts.axes[way]))
            return;
        cuts.axes[way] = axis;
        cuts.at[way] = moved_cuts(plan, cuts.at[way], cuts.parts[way],
                                  usual_offset(used->node, &used->access->axes[axis]), 1);
    }
    placed->home = WEFT_NEW(&plan->arena, weft_home, 1);
    placed->home->cuts = cuts;
    placed->home->is_constant = !self->is_written[used->access->buffer] && placed->twin < 0;
    if (placed->twin >= 0 && may_have_home(&plan->buffers.items[placed->twin]))
        plan->buffers.items[placed->twin].home = placed->home;
}

void weft_choose_homes(weft_plan *plan)
{
    chooser self = {plan, WEFT_NEW(&plan->arena, bool, plan->buffers.count), {0}};
    WEFT_EACH (n, plan->nodes)
        survey_node(&self, plan->nodes.items[n]);
    find_candidates(&self, plan->root, 1);
    if (self.candidates.count)
        qsort(self.candidates.items, (size_t)self.candidates.count, sizeof(candidate), in_order_of_choice);
    WEFT_EACH (at, self.candidates) {
        const candidate *next = &self.candidates.items[at];
        if (!next->kernel->share)
            choose_cuts(plan, next);
        for (int n = 0; n < next->uses.count && next->kernel->share->cuts.parts[0]; n++)
            if (!plan->buffers.items[next->uses.items[n].access->buffer].home &&
                is_worth_a_home(plan, &next->uses.items[n]))
                give_home(&self, next->kernel, &next->uses.items[n]);
    }
}
