/* How each buffer is used, which decides what may stay in registers, share storage or go without padding.
 * Also gives each loop one access for each buffer inside it, so that it takes part in its level's
 * dependencies. */
#include <string.h>

#include "plan/passes.h"

/* The largest region that a list of nodes has written so far. */
typedef struct {
    const weft_nodes *nodes;
    const char *when_key;
    weft_box region;
} cover;

static bool is_covered(const cover *written, const weft_nodes *nodes, const weft_node *reader,
                       const weft_access *access)
{
    return written->nodes == nodes && weft_box_contains(&written->region, &access->region) &&
           (!written->when_key[0] || strcmp(written->when_key, reader->when_key) == 0);
}

static void note_write(cover *written, const weft_nodes *nodes, const weft_node *node,
                       const weft_access *access, int rank)
{
    weft_node always = *node;
    always.when = NULL;
    if (weft_access_fills_region(&always, access, rank) &&
        (written->nodes != nodes || (weft_box_cells(&access->region) >= weft_box_cells(&written->region) &&
                                     (!node->when || written->when_key[0]))))
        *written = (cover){nodes, node->when_key, access->region};
}

static void classify(weft_plan *plan, const weft_nodes *nodes, cover *covers)
{
    WEFT_EACH (at, *nodes) {
        const weft_node *node = nodes->items[at];
        WEFT_EACH (n, node->accesses) {
            const weft_access *access = &node->accesses.items[n];
            weft_placed *placed = &plan->buffers.items[access->buffer];
            if (!access->mode)
                continue;
            placed->is_used = true;
            placed->is_dense |= node->kind == WEFT_NODE_KERNEL;
            placed->is_cellwise &= !node->reduction || access->mode == WEFT_READ;
            placed->is_cellwise &= weft_access_is_own_cell(node, access, placed->buffer.form.rank);
            if (access->mode & WEFT_READ)
                placed->is_temporary &= is_covered(&covers[access->buffer], nodes, node, access);
        }
        WEFT_EACH (n, node->stores) {
            const weft_access *access = &node->accesses.items[node->stores.items[n].access];
            note_write(&covers[access->buffer], nodes, node, access,
                       plan->buffers.items[access->buffer].buffer.form.rank);
        }
        classify(plan, &node->nodes, covers);
    }
}

static void include_access(weft_plan *plan, weft_node *loop, int buffer, weft_mode mode, int *position)
{
    if (position[buffer] >= loop->accesses.count || loop->accesses.items[position[buffer]].buffer != buffer) {
        position[buffer] = loop->accesses.count;
        WEFT_PUSH(&plan->arena, loop->accesses,
                  weft_access_whole(buffer, &plan->buffers.items[buffer].buffer.form, 0));
    }
    loop->accesses.items[position[buffer]].mode |= mode;
}

static void summarise_loops(weft_plan *plan, const weft_nodes *nodes, int *position)
{
    WEFT_EACH (at, *nodes) {
        weft_node *loop = nodes->items[at];
        summarise_loops(plan, &loop->nodes, position);
        WEFT_EACH (n, loop->swaps)
            include_access(plan, loop, loop->swaps.items[n], WEFT_UPDATE, position);
        WEFT_EACH (inner, loop->nodes) {
            const weft_node *node = loop->nodes.items[inner];
            WEFT_EACH (n, node->accesses)
                if (node->accesses.items[n].mode)
                    include_access(plan, loop, node->accesses.items[n].buffer, node->accesses.items[n].mode,
                                   position);
        }
    }
}

void weft_find_uses(weft_plan *plan)
{
    WEFT_EACH (n, plan->buffers) {
        weft_placed *placed = &plan->buffers.items[n];
        placed->is_temporary = placed->is_cellwise = !placed->is_swapped && !placed->buffer.is_internal;
    }
    classify(plan, &plan->nodes, WEFT_NEW(&plan->arena, cover, plan->buffers.count));
    WEFT_EACH (n, plan->buffers)
        plan->buffers.items[n].is_cellwise &= plan->buffers.items[n].is_temporary;
    summarise_loops(plan, &plan->nodes, WEFT_NEW(&plan->arena, int, plan->buffers.count));
}
