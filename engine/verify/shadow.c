/* Conflicting tasks of a kernel run in the program's order, in one work-item or in different launches.
 *
 * The tasks are replayed launch by launch and work-item by work-item against a shadow of each buffer that the
 * kernel writes. A shadow's axes are cut only where some task's write begins or ends, so a patch is usually a
 * row, and the cost is that of rows, not of cells or pairs of tasks. */
#include <string.h>

#include "graph/region.h"
#include "verify/verify.h"

/* A stamp is pass * probes + probe, so stamps rise in the program's order. Work-items count from 1 in the
 * order of the replay, and all zeros is no visit. */
typedef struct {
    int item, stamp;
} visit;

typedef struct {
    visit write;
    visit last_read;  /* in the program's order */
    visit first_read; /* in the latest launch that read it */
    visit other_read; /* the first in that launch from another group or pass than first_read */
} patch;

/* Two buffers that swap share a shadow, and have a layer each. So have the copies of partial results. */
typedef struct {
    int buffer, last_axis, layers;
    bool swaps, holds_partials;
    weft_marks marks[WEFT_MAX_RANK];
    int64_t strides[WEFT_MAX_RANK], layer_size;
    patch *patches;
} shadow;

typedef struct {
    weft_use use;
    shadow *shadow;
    unsigned varying;                    /* a bit for each axis on which its slices depend on the task */
    weft_interval slices[WEFT_MAX_RANK]; /* on the other axes */
    int item;                            /* of a list, that is being replayed */
} probe;

typedef struct {
    weft_verifier *verifier;
    weft_arena *arena;
    const weft_kernel *kernel;
    WEFT_LIST(shadow) shadows;
    WEFT_LIST(probe) probes;
    int *first_probes;          /* by group, and one more for the end */
    int launch_start;           /* the launch's first work-item */
    int first_stamp, end_stamp; /* those of the task's group and pass */
    visit now;
} replay;

static int shadowed_buffer(const replay *play, int buffer)
{
    const weft_node *loop = play->kernel->loop;
    const int at = loop ? weft_ints_find(&loop->swaps, buffer) : -1;
    return at < 0 ? buffer : loop->swaps.items[at & ~1];
}

static shadow *find_shadow(const replay *play, int buffer)
{
    const int wanted = shadowed_buffer(play, buffer);
    WEFT_EACH (n, play->shadows)
        if (play->shadows.items[n].buffer == wanted)
            return &play->shadows.items[n];
    return NULL;
}

static void add_shadow(replay *play, weft_use use)
{
    const int buffer = use.access->buffer;
    const weft_placed *placed = &play->verifier->plan->buffers.items[buffer];
    if (!(use.access->mode & WEFT_WRITE) || placed->in_registers || find_shadow(play, buffer))
        return;
    const bool swaps = play->kernel->loop && weft_ints_find(&play->kernel->loop->swaps, buffer) >= 0;
    WEFT_PUSH(play->arena, play->shadows,
              (shadow){.buffer = shadowed_buffer(play, buffer),
                       .last_axis = placed->buffer.form.rank - 1,
                       .layers = swaps ? 2 : placed->copies,
                       .swaps = swaps,
                       .holds_partials = use.access->is_partial});
}

static void add_probe(replay *play, weft_use use)
{
    shadow *target = find_shadow(play, use.access->buffer);
    if (target)
        WEFT_PUSH(play->arena, play->probes, (probe){.use = use, .shadow = target});
    play->first_probes[use.seat.group + 1] = play->probes.count;
}

static void for_each_use(replay *play, void (*note)(replay *, weft_use))
{
    WEFT_EACH (group, play->kernel->groups) {
        const weft_nodes *nodes = &play->kernel->groups.items[group]->nodes;
        play->first_probes[group + 1] = play->first_probes[group];
        WEFT_EACH (at, *nodes)
            WEFT_EACH (n, nodes->items[at]->accesses) {
                const weft_access *access = &nodes->items[at]->accesses.items[n];
                if (access->mode && !weft_box_is_empty(&nodes->items[at]->box))
                    note(play, weft_use_of(play->verifier->plan, nodes->items[at], access,
                                           (weft_seat){0, group, at}));
            }
    }
}

/* Partial results are shadowed by the rows that they come from, and whoever reads them reads all. */
static weft_interval reach_of(const probe *from, int axis, int piece, const weft_box *positions)
{
    const weft_access *access = from->use.access;
    if (access->items.owner && axis == from->shadow->last_axis) {
        const int item = access->items.links ? access->items.links[from->item] : from->item;
        return (weft_interval){item, item + 1};
    }
    if (!from->shadow->holds_partials)
        return weft_piece_reach(&from->use, axis, piece, positions);
    return from->use.access->is_partial ? (weft_interval){positions->lo[axis], positions->hi[axis]}
                                        : (weft_interval){-WEFT_MAX_EXTENT, WEFT_MAX_EXTENT};
}

static void mark_reach(replay *play, const probe *write, int axis, const weft_box *positions)
{
    for (int piece = 0; piece < weft_piece_count(write->use.access, axis); piece++) {
        const weft_interval cells = reach_of(write, axis, piece, positions);
        if (cells.lo >= cells.hi)
            continue;
        WEFT_PUSH(play->arena, write->shadow->marks[axis], cells.lo);
        WEFT_PUSH(play->arena, write->shadow->marks[axis], cells.hi);
    }
}

static weft_box home_of(const weft_list *list, int item)
{
    weft_box cell = weft_box_of(&(weft_array){0});
    for (int axis = 0; axis < list->rank; axis++) {
        cell.lo[axis] = list->homes[(size_t)item * list->rank + axis];
        cell.hi[axis] = cell.lo[axis] + 1;
    }
    return cell;
}

/* Only the outer axes and the items need cuts: tasks never divide a row. */
static void mark_items(replay *play, probe write)
{
    const weft_list *list = write.use.node->list;
    for (write.item = 0; write.item < list->count; write.item++) {
        const weft_box cell = home_of(list, write.item);
        for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
            if (write.use.access->axes[axis].follows < WEFT_TILE_AXES)
                mark_reach(play, &write, axis, &cell);
    }
}

static void mark_write(replay *play, const probe *write, const weft_task_bounds *bounds)
{
    const weft_box *box = &write->use.node->box;
    const int cut_axes = weft_cut_axes(play->kernel->groups.items[write->use.seat.group]);
    if (write->use.node->list)
        mark_items(play, *write);
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        const int along = write->use.access->is_partial ? axis : write->use.access->axes[axis].follows;
        mark_reach(play, write, axis, box);
        for (int n = 1; along >= 0 && along < cut_axes && n < bounds->axes[along].count; n++) {
            weft_box slice = *box;
            slice.lo[along] = WEFT_MAX(box->lo[along], bounds->axes[along].items[n - 1]);
            slice.hi[along] = WEFT_MIN(box->hi[along], bounds->axes[along].items[n]);
            mark_reach(play, write, axis, &slice);
        }
    }
}

static void make_patches(replay *play, shadow *target)
{
    target->layer_size = 1;
    for (int axis = WEFT_MAX_RANK - 1; axis >= 0; axis--) {
        weft_marks_settle(&target->marks[axis]);
        target->strides[axis] = target->layer_size;
        target->layer_size *= WEFT_MAX(target->marks[axis].count - 1, 0);
    }
    target->patches = WEFT_NEW(play->arena, patch, target->layer_size * target->layers);
}

static void find_fixed_slices(const replay *play, probe *from)
{
    const int cut_axes = weft_cut_axes(play->kernel->groups.items[from->use.seat.group]);
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        const weft_access *access = from->use.access;
        const int along = access->is_partial ? axis : access->axes[axis].follows;
        if ((along >= 0 && along < cut_axes) || weft_piece_count(access, axis) > 1 || access->items.owner)
            from->varying |= 1U << axis;
        else
            from->slices[axis] =
                weft_marks_slices(&from->shadow->marks[axis], reach_of(from, axis, 0, &from->use.node->box));
    }
}

/* Whether, in any task, `other` visits every patch that the read does. */
static bool stands_for(const probe *other, const probe *read)
{
    const weft_box *outer = &other->use.node->box, *inner = &read->use.node->box;
    if (other->use.access->buffer != read->use.access->buffer || other->varying != read->varying ||
        other->use.node->list)
        return false;
    for (int axis = 0; axis < WEFT_TILE_AXES; axis++)
        if (outer->lo[axis] > inner->lo[axis] || outer->hi[axis] < inner->hi[axis])
            return false;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        const weft_footprint *a = &other->use.access->axes[axis], *b = &read->use.access->axes[axis];
        if (read->varying >> axis & 1
                ? a->follows != b->follows || a->runs.count != 1 || b->runs.count != 1 ||
                      a->runs.items[0].offset != b->runs.items[0].offset
                : other->slices[axis].lo > read->slices[axis].lo ||
                      other->slices[axis].hi < read->slices[axis].hi)
            return false;
    }
    return true;
}

/* A stencil reads each row several times, and most often one that it also writes. */
static void drop_repeated_reads(replay *play)
{
    probe *probes = play->probes.items;
    int kept = 0, next = 0;
    WEFT_EACH (group, play->kernel->groups) {
        const int first = kept, end = play->first_probes[group + 1];
        for (; next < end; next++) {
            const bool reads = probes[next].use.access->mode == WEFT_READ;
            bool repeats = false;
            for (int n = first; reads && !repeats && n < end; n++)
                repeats = (n < kept || n > next) && stands_for(&probes[n], &probes[next]);
            if (!repeats)
                probes[kept++] = probes[next];
        }
        play->first_probes[group + 1] = kept;
    }
    play->probes.count = kept;
}

static inline bool is_beside(const replay *play, visit other)
{
    return other.item >= play->launch_start && other.item != play->now.item;
}

static inline bool is_same_group_and_pass(const replay *play, visit other)
{
    return other.stamp >= play->first_stamp && other.stamp < play->end_stamp;
}

/* Within one group and pass, hazards.c has shown that a read meets a write only at its own cell. What is left
 * is a masked store putting back the values that a reader sees anyway. */
static inline bool races_with(const replay *play, visit other)
{
    return is_beside(play, other) && !is_same_group_and_pass(play, other);
}

/* These return the visit that the present one clashes with, or NULL. */
static inline const visit *read_patch(const replay *play, patch *at)
{
    if (at->write.stamp >= play->end_stamp || races_with(play, at->write))
        return &at->write;
    if (play->now.stamp > at->last_read.stamp)
        at->last_read = play->now;
    if (at->first_read.item < play->launch_start)
        at->first_read = play->now;
    else if (at->other_read.item < play->launch_start && !is_same_group_and_pass(play, at->first_read))
        at->other_read = play->now;
    return NULL;
}

static inline const visit *write_patch(const replay *play, patch *at)
{
    /* The cells of one store are distinct, also where its footprint does not show that. */
    if (at->write.stamp >= play->end_stamp ||
        (is_beside(play, at->write) && at->write.stamp != play->now.stamp))
        return &at->write;
    if (at->last_read.stamp >= play->end_stamp)
        return &at->last_read;
    if (races_with(play, at->first_read))
        return &at->first_read;
    if (races_with(play, at->other_read))
        return &at->other_read;
    at->write = play->now;
    return NULL;
}

static const visit *visit_slices(const replay *play, const probe *from, patch *layer,
                                 const weft_interval *slices)
{
    const int64_t *strides = from->shadow->strides;
    const bool writes = from->use.access->mode & WEFT_WRITE;
    /* A copy that no store to a patch can alias stays in registers. */
    const replay own = *play;
    for (int64_t d = slices[3].lo; d < slices[3].hi; d++)
        for (int64_t c = slices[2].lo; c < slices[2].hi; c++)
            for (int64_t a = slices[0].lo; a < slices[0].hi; a++)
                for (int64_t b = slices[1].lo; b < slices[1].hi; b++) {
                    patch *at = layer + a * strides[0] + b * strides[1] + c * strides[2] + d;
                    const visit *clash = writes ? write_patch(&own, at) : read_patch(&own, at);
                    if (clash)
                        return clash;
                }
    return NULL;
}

/* Goes through every choice of a piece on each axis from `axis` on. */
static const visit *visit_pieces(const replay *play, const probe *from, patch *layer,
                                 const weft_box *positions, weft_interval *slices, int axis)
{
    while (axis < WEFT_MAX_RANK && !(from->varying >> axis & 1))
        axis++;
    if (axis == WEFT_MAX_RANK)
        return visit_slices(play, from, layer, slices);
    const visit *clash = NULL;
    for (int piece = 0; !clash && piece < weft_piece_count(from->use.access, axis); piece++) {
        slices[axis] = weft_marks_slices(&from->shadow->marks[axis], reach_of(from, axis, piece, positions));
        if (slices[axis].lo < slices[axis].hi)
            clash = visit_pieces(play, from, layer, positions, slices, axis + 1);
    }
    return clash;
}

static const visit *visit_positions(const replay *play, probe from, patch *layer, const weft_box *positions)
{
    const weft_list *list = from.use.node->list;
    weft_interval slices[WEFT_MAX_RANK];
    memcpy(slices, from.slices, sizeof slices);
    if (!list)
        return visit_pieces(play, &from, layer, positions, slices, 0);
    const weft_placed *buffers = play->verifier->plan->buffers.items;
    const int32_t *entries = buffers[list->entries].buffer.table->data,
                  *starts = buffers[list->row_starts].buffer.table->data;
    const visit *clash = NULL;
    for (int64_t i = positions->lo[0]; i < positions->hi[0]; i++) {
        const int64_t end = starts[weft_list_row(list, i, positions->hi[1] - 1) + 1];
        for (int64_t entry = starts[weft_list_row(list, i, positions->lo[1])]; entry < end && !clash;
             entry++) {
            from.item = entries[entry * WEFT_LIST_ENTRY + WEFT_ITEM_AXIS];
            const weft_box cell = home_of(list, from.item);
            clash = visit_pieces(play, &from, layer, &cell, slices, 0);
        }
    }
    return clash;
}

static weft_status refute_clash(const replay *play, visit other)
{
    const int count = WEFT_MAX(play->probes.count, 1);
    const int earlier = WEFT_MIN(other.stamp, play->now.stamp),
              later = WEFT_MAX(other.stamp, play->now.stamp);
    const weft_use *a = &play->probes.items[earlier % count].use, *b = &play->probes.items[later % count].use;
    return weft_refute(
        play->verifier,
        "\"%s\" %s rows of \"%s\" in pass %d before \"%s\" %s them in pass %d, but their tasks %s",
        a->node->name, weft_use_verb(a), weft_used_name(play->verifier, a), earlier / count, b->node->name,
        weft_use_verb(b), later / count,
        is_beside(play, other) ? "run side by side in one launch" : "run the other way round");
}

static weft_status replay_task(replay *play, const weft_task *task)
{
    const weft_group *group = play->kernel->groups.items[task->group];
    const int first = play->first_probes[task->group], end = play->first_probes[task->group + 1];
    const int pass_start = task->pass * play->probes.count;
    play->first_stamp = pass_start + first;
    play->end_stamp = pass_start + end;
    weft_box positions = {0};
    bool is_idle = true;
    for (int n = first; n < end; n++) {
        const probe *from = &play->probes.items[n];
        const shadow *target = from->shadow;
        if (n == first || from->use.node != from[-1].use.node) {
            positions = weft_task_positions(group, task, &from->use.node->box);
            is_idle = weft_box_is_empty(&positions);
        }
        if (is_idle)
            continue;
        const int layer = target->swaps ? (task->pass + (from->use.access->buffer != target->buffer)) & 1
                          : target->layers > 1 ? task->pass
                                               : 0;
        play->now.stamp = pass_start + n;
        const visit *clash =
            visit_positions(play, *from, target->patches + layer * target->layer_size, &positions);
        if (clash)
            return refute_clash(play, *clash);
    }
    return WEFT_OK;
}

weft_status weft_verify_task_order(weft_verifier *verifier, weft_arena *scratch, const weft_kernel *kernel,
                                   const weft_task_bounds *bounds)
{
    const weft_plan *plan = verifier->plan;
    replay play = {.verifier = verifier,
                   .arena = scratch,
                   .kernel = kernel,
                   .first_probes = WEFT_NEW(scratch, int, kernel->groups.count + 1)};
    for_each_use(&play, add_shadow);
    for_each_use(&play, add_probe);
    if (!play.probes.count)
        return WEFT_OK; /* it writes only registers, or nothing */
    WEFT_EACH (n, play.probes)
        if (play.probes.items[n].use.access->mode & WEFT_WRITE)
            mark_write(&play, &play.probes.items[n], &bounds[play.probes.items[n].use.seat.group]);
    WEFT_EACH (n, play.shadows)
        make_patches(&play, &play.shadows.items[n]);

    WEFT_EACH (n, play.probes)
        find_fixed_slices(&play, &play.probes.items[n]);
    drop_repeated_reads(&play);
    WEFT_EACH (at, kernel->phases) {
        const int *starts = plan->item_starts.items + kernel->phases.items[at].first_item;
        play.launch_start = play.now.item + 1;
        for (int item = 0; item < kernel->phases.items[at].items; item++) {
            play.now.item++;
            for (int n = starts[item]; n < starts[item + 1]; n++)
                WEFT_TRY(replay_task(&play, &plan->tasks.items[n]));
        }
    }
    return WEFT_OK;
}
