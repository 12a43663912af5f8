/* A buffer that has shrunk to scratch behaves as the whole one would: each task stays inside one window of
 * it, reads only what its kernel wrote, and no work-item returns to a window that it has left. */
#include "graph/region.h"
#include "verify/verify.h"

static int64_t window_size(const weft_kernel *kernel, const weft_group *group, int along)
{
    return along == kernel->block_axis ? kernel->block : group->strip;
}

static bool fits_window(const weft_placed *placed, const weft_kernel *kernel, const weft_group *group,
                        const weft_access *access)
{
    const weft_array *form = &placed->buffer.form;
    const int64_t slot = (int64_t)(placed->slot_bytes / weft_type_size(form->type));
    for (int axis = 0; axis < form->rank; axis++) {
        const weft_footprint *footprint = &access->axes[axis];
        const int along = placed->scratch_axes[axis];
        const int64_t size =
            along < 0 ? form->shape[axis] : WEFT_MIN(window_size(kernel, group, along), form->shape[axis]);
        if (size < 1 || size * placed->strides[axis] > (axis ? placed->strides[axis - 1] : slot) ||
            (along >= 0 &&
             (footprint->follows != along || footprint->runs.count != 1 || footprint->runs.items[0].offset)))
            return false;
    }
    return kernel->block && placed->slot_bytes * (uint64_t)kernel->global_size <= placed->bytes;
}

static bool is_written_earlier(const weft_kernel *kernel, const weft_node *reader, const weft_access *read)
{
    WEFT_EACH (group, kernel->groups)
        WEFT_EACH (at, kernel->groups.items[group]->nodes) {
            const weft_node *node = kernel->groups.items[group]->nodes.items[at];
            if (node == reader)
                return false;
            WEFT_EACH (n, node->accesses) {
                const weft_access *write = &node->accesses.items[n];
                if (write->mode == WEFT_WRITE && write->buffer == read->buffer && !node->box_moves &&
                    weft_box_contains(&write->region, &read->region))
                    return true;
            }
        }
    return false;
}

/* Windows are numbered so that they rise in a work-item's list. False if the task spans two. */
static bool find_window(const weft_placed *placed, const weft_kernel *kernel, const weft_task *task,
                        int64_t *out)
{
    const int64_t lo[] = {task->lo0, task->lo1}, hi[] = {task->hi0, task->hi1};
    int64_t numbers[WEFT_TILE_AXES] = {0};
    for (int axis = 0; axis < placed->buffer.form.rank; axis++) {
        const int along = placed->scratch_axes[axis];
        if (along < 0)
            continue;
        const int64_t size = window_size(kernel, kernel->groups.items[task->group], along);
        numbers[along] = lo[along] / size;
        if (lo[along] < 0 || numbers[along] != (hi[along] - 1) / size)
            return false;
    }
    *out = numbers[0] * WEFT_MAX_EXTENT + numbers[1];
    return true;
}

static weft_status verify_windows(weft_verifier *verifier, const weft_kernel *kernel, int buffer)
{
    const weft_plan *plan = verifier->plan;
    const weft_phase phase = kernel->phases.items[0];
    int64_t latest = 0;
    for (int n = plan->item_starts.items[phase.first_item];
         n < plan->item_starts.items[phase.first_item + phase.items]; n++) {
        const weft_task *task = &plan->tasks.items[n];
        int64_t window = latest;
        if (weft_ints_find(&kernel->groups.items[task->group]->buffers, buffer) >= 0 &&
            (!find_window(&plan->buffers.items[buffer], kernel, task, &window) || window < latest))
            return weft_refute(verifier, "the tasks of \"%s\" do not take the windows of \"%s\" in turn",
                               kernel->name, plan->buffers.items[buffer].buffer.name);
        latest = window;
    }
    return WEFT_OK;
}

static weft_status verify_node(weft_verifier *verifier, const weft_kernel *kernel, const weft_group *group,
                               const weft_node *node)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        const weft_placed *placed = &verifier->plan->buffers.items[access->buffer];
        if (access->mode && access->is_private &&
            (!kernel->block || kernel->global_size > placed->buffer.form.shape[0]))
            return weft_refute(verifier, "\"%s\" has more work-items than \"%s\" has slices", node->name,
                               placed->buffer.name);
        if (!access->mode || !placed->slot_bytes)
            continue;
        if (!fits_window(placed, kernel, group, access))
            return weft_refute(verifier, "\"%s\" leaves the scratch of \"%s\"", node->name,
                               placed->buffer.name);
        if (access->mode & WEFT_READ && !is_written_earlier(kernel, node, access))
            return weft_refute(verifier, "\"%s\" reads \"%s\", which is scratch that its kernel has not set",
                               node->name, placed->buffer.name);
    }
    return WEFT_OK;
}

weft_status weft_verify_scratch(weft_verifier *verifier, const weft_kernel *kernel)
{
    WEFT_EACH (group, kernel->groups)
        WEFT_EACH (n, kernel->groups.items[group]->nodes)
            WEFT_TRY(verify_node(verifier, kernel, kernel->groups.items[group],
                                 kernel->groups.items[group]->nodes.items[n]));
    WEFT_EACH (group, kernel->groups) {
        const weft_group *own = kernel->groups.items[group];
        WEFT_EACH (n, own->buffers)
            if (own->is_written.items[n] && verifier->plan->buffers.items[own->buffers.items[n]].slot_bytes)
                WEFT_TRY(verify_windows(verifier, kernel, own->buffers.items[n]));
    }
    return WEFT_OK;
}
