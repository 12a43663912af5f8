/* What the code generator takes for granted of a kernel: its arguments, and its groups' boxes, conditions and
 * registers. */
#include <string.h>

#include "graph/region.h"
#include "verify/verify.h"

enum { ARGUMENT_BYTES = 8 };

static bool is_set_earlier(const weft_group *group, int reader, const weft_access *read)
{
    for (int at = reader - 1; at >= 0; at--)
        WEFT_EACH (n, group->nodes.items[at]->accesses) {
            const weft_access *write = &group->nodes.items[at]->accesses.items[n];
            if (write->mode & WEFT_WRITE && write->buffer == read->buffer &&
                weft_box_contains(&write->region, &read->region))
                return true;
        }
    return false;
}

/* NULL if the generated code can reach the buffer. */
static const char *flaw_in_access(const weft_plan *plan, const weft_kernel *kernel, const weft_group *group,
                                  int member, const weft_access *access)
{
    const weft_placed *placed = &plan->buffers.items[access->buffer];
    if (placed->in_registers) {
        if (!weft_access_is_own_cell(group->nodes.items[member], access, placed->buffer.form.rank))
            return "is a register, at another cell";
        return access->mode & WEFT_READ && !is_set_earlier(group, member, access)
                   ? "is a register that its group has not set"
                   : NULL;
    }
    if (placed->copies > 1 && (!placed->is_pooled || placed->copies < kernel->tiling.depth))
        return "lacks a copy for some pass";
    const bool swaps = kernel->loop && weft_ints_find(&kernel->loop->swaps, access->buffer) >= 0;
    if (!placed->is_pooled && (weft_ints_find(&kernel->arguments, access->buffer) < 0 ||
                               (swaps && weft_ints_find(&kernel->arguments, placed->twin) < 0)))
        return "is not among its kernel's arguments";
    return NULL;
}

static weft_status verify_group(weft_verifier *verifier, const weft_step *step, const weft_group *group)
{
    const weft_node *first = group->nodes.items[0];
    /* The host tests a step's condition, and the device that of a group's first node. */
    if (step->node && step->node->when && strcmp(step->node->when_key, first->when_key) != 0)
        return weft_refute(verifier, "\"%s\" runs under the condition of \"%s\"", first->name,
                           step->node->name);
    WEFT_EACH (at, group->nodes) {
        const weft_node *node = group->nodes.items[at];
        if (strcmp(node->when_key, first->when_key) != 0)
            return weft_refute(verifier, "\"%s\" runs under the condition of \"%s\"", node->name,
                               first->name);
        if (node->rank != group->rank ||
            ((node->box_moves || node->list || weft_node_has_views(node)) && group->nodes.count > 1) ||
            (!weft_box_is_empty(&node->box) && !weft_box_contains(&group->box, &node->box)))
            return weft_refute(verifier, "the group of \"%s\" does not walk its box", node->name);
        if (node->reduction && verifier->plan->options.shape == WEFT_SHAPE_GPU && node->items != group->items)
            return weft_refute(verifier, "\"%s\" has not one work-item for each partial result", node->name);
        WEFT_EACH (n, node->accesses) {
            const weft_use use = {.node = node, .access = &node->accesses.items[n]};
            const char *flaw =
                use.access->mode ? flaw_in_access(verifier->plan, step->kernel, group, at, use.access) : NULL;
            if (flaw)
                return weft_refute(verifier, "\"%s\" %s \"%s\", which %s", node->name, weft_use_verb(&use),
                                   weft_used_name(verifier, &use), flaw);
        }
    }
    return WEFT_OK;
}

static weft_status verify_gpu_launch(weft_verifier *verifier, const weft_kernel *kernel)
{
    const int64_t size = (int64_t)kernel->group_size;
    int64_t first = 0;
    if (kernel->phases.count != 1 || kernel->tiling.depth != 1)
        return weft_refute(verifier, "\"%s\" is not launched once a pass", kernel->name);
    WEFT_EACH (n, kernel->groups) {
        const weft_group *group = kernel->groups.items[n];
        if ((group->items < 1 && !weft_box_is_empty(&group->box)) ||
            first + group->items > kernel->global_size)
            return weft_refute(verifier, "\"%s\" has too few work-items", group->nodes.items[0]->name);
        first += (group->items + size - 1) / size * size;
    }
    return WEFT_OK;
}

weft_status weft_verify_kernel(weft_verifier *verifier, const weft_level_facts *level, int step)
{
    const weft_plan *plan = verifier->plan;
    const weft_step *own = &level->block->steps.items[step];
    const weft_kernel *kernel = own->kernel;
    const int arguments = WEFT_FIXED_ARGS + kernel->loop_depth + kernel->arguments.count;
    if ((size_t)arguments * ARGUMENT_BYTES > plan->device.max_argument_bytes)
        return weft_refute(verifier, "\"%s\" has %d arguments, and %s takes %zu", kernel->name, arguments,
                           plan->device.name, plan->device.max_argument_bytes / ARGUMENT_BYTES);
    if (step == level->block->tiled_step ? kernel->loop != level->loop || kernel->tiling.depth < 1
                                         : kernel->loop || kernel->tiling.depth != 1)
        return weft_refute(verifier, "\"%s\" and its block disagree on the passes in a launch", kernel->name);
    WEFT_EACH (n, kernel->groups)
        WEFT_TRY(verify_group(verifier, own, kernel->groups.items[n]));
    WEFT_TRY(weft_verify_scratch(verifier, kernel));
    return plan->options.shape == WEFT_SHAPE_GPU ? verify_gpu_launch(verifier, kernel)
                                                 : weft_verify_tasks(verifier, kernel);
}
