/* A temporary that only block kernels touch, each reading just what it wrote in the same block, shrinks to
 * one block, or one strip, for each work-item. */
#include "plan/passes.h"

enum { SLOT_ALIGNMENT = 128, UNSEEN = -2 };

typedef struct {
    bool is_whole;
    int cut_by[WEFT_MAX_RANK]; /* by its axis: the tasks' axis that it follows, -1 for none, or UNSEEN */
    int64_t extents[WEFT_MAX_RANK];
    int64_t slots;
    /* In the kernel at hand: */
    const weft_kernel *kernel;
    int turn;
    weft_box written;
} need;

static bool is_own_position(const weft_footprint *footprint)
{
    return footprint->runs.count == 1 && footprint->runs.items[0].offset == 0;
}

static void note_axes(need *wanted, const weft_kernel *kernel, const weft_group *group,
                      const weft_access *access, int rank)
{
    for (int axis = 0; axis < rank; axis++) {
        const int along = access->axes[axis].follows;
        const int64_t size = along == kernel->block_axis                 ? kernel->block
                             : along == 1 && group->turn == wanted->turn ? group->strip
                                                                         : 0;
        const bool is_cut = size && axis < rank - 1 && is_own_position(&access->axes[axis]) &&
                            group->box.lo[along] >= 0 &&
                            (wanted->cut_by[axis] == UNSEEN || wanted->cut_by[axis] == along);
        wanted->cut_by[axis] = is_cut ? along : -1;
        wanted->extents[axis] = WEFT_MAX(wanted->extents[axis], size);
    }
}

static void note_node(const weft_plan *plan, need *needs, const weft_kernel *kernel, const weft_group *group,
                      const weft_node *node)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        need *wanted = &needs[access->buffer];
        if (!access->mode)
            continue;
        if (wanted->kernel != kernel) {
            wanted->kernel = kernel;
            wanted->turn = group->turn;
            wanted->written = (weft_box){0};
        }
        wanted->slots = WEFT_MAX(wanted->slots, kernel->global_size);
        wanted->is_whole |= access->mode & WEFT_READ && !weft_box_contains(&wanted->written, &access->region);
        note_axes(wanted, kernel, group, access, plan->buffers.items[access->buffer].buffer.form.rank);
    }
    /* The kernel's nodes share their condition. */
    weft_node always = *node;
    always.when = NULL;
    WEFT_EACH (n, node->stores) {
        const weft_access *store = &node->accesses.items[node->stores.items[n].access];
        if (weft_access_fills_region(&always, store, plan->buffers.items[store->buffer].buffer.form.rank) &&
            weft_box_cells(&store->region) >= weft_box_cells(&needs[store->buffer].written))
            needs[store->buffer].written = store->region;
    }
}

static bool is_cut_by(const need *wanted, int rank, int along)
{
    for (int axis = 0; axis < rank; axis++)
        if (wanted->cut_by[axis] == along)
            return true;
    return false;
}

static void note_block(const weft_plan *plan, need *needs, const weft_block *block)
{
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        const weft_kernel *kernel = step->kernel;
        if (step->body)
            note_block(plan, needs, step->body);
        for (int n = 0; n < step->buffers.count && !step->body; n++)
            needs[step->buffers.items[n]].is_whole |= !kernel || !kernel->block;
        for (int n = 0; kernel && kernel->block && n < kernel->groups.count; n++)
            WEFT_EACH (member, kernel->groups.items[n]->nodes)
                note_node(plan, needs, kernel, kernel->groups.items[n],
                          kernel->groups.items[n]->nodes.items[member]);
    }
}

static void shrink(const weft_plan *plan, weft_placed *placed, const need *wanted)
{
    weft_placed small = *placed;
    weft_array form = placed->buffer.form;
    for (int axis = 0; axis < form.rank; axis++) {
        small.scratch_axes[axis] = wanted->cut_by[axis];
        if (wanted->cut_by[axis] >= 0)
            form.shape[axis] = WEFT_MIN(form.shape[axis], wanted->extents[axis]);
    }
    small.slot_bytes = placed->bytes; /* marks it as scratch */
    weft_set_strides(plan, &small, &form);
    small.slot_bytes = (small.bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
    small.bytes = small.slot_bytes * (uint64_t)wanted->slots;
    if (small.bytes && small.bytes < placed->bytes)
        *placed = small;
}

void weft_shrink_to_scratch(weft_plan *plan)
{
    need *needs = WEFT_NEW(&plan->arena, need, plan->buffers.count);
    WEFT_EACH (n, plan->buffers)
        needs[n] = (need){.cut_by = {UNSEEN, UNSEEN, UNSEEN, UNSEEN}};
    note_block(plan, needs, plan->root);
    WEFT_EACH (n, plan->buffers) {
        weft_placed *placed = &plan->buffers.items[n];
        const need *wanted = &needs[n];
        if (!plan->options.no_fuse && placed->is_temporary && !placed->in_registers && placed->twin < 0 &&
            wanted->kernel && !wanted->is_whole &&
            is_cut_by(wanted, placed->buffer.form.rank, wanted->kernel->block_axis))
            shrink(plan, placed, wanted);
    }
}
