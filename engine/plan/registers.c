/* A buffer never exists in memory if every read of it is of a cell that its own group has just written. */
#include <math.h>

#include "plan/passes.h"

static bool is_written_before(const weft_group *group, int reader, const weft_access *read)
{
    for (int at = reader - 1; at >= 0; at--) {
        const weft_node *node = group->nodes.items[at];
        WEFT_EACH (n, node->stores) {
            const weft_access *write = &node->accesses.items[node->stores.items[n].access];
            if (write->buffer == read->buffer && weft_box_contains(&write->region, &read->region))
                return true;
        }
    }
    return false;
}

static void find_escapes(weft_plan *plan, weft_group *group)
{
    WEFT_EACH (at, group->nodes) {
        const weft_node *node = group->nodes.items[at];
        WEFT_EACH (n, node->accesses) {
            const weft_access *access = &node->accesses.items[n];
            weft_placed *placed = &plan->buffers.items[access->buffer];
            if (access->mode == WEFT_READ && placed->in_registers)
                placed->in_registers = is_written_before(group, at, access);
        }
    }
}

/* Each buffer in memory counts once for reading and once for writing, by its largest access. */
static void count_traffic(weft_plan *plan, weft_group *group)
{
    double *cells = WEFT_NEW(&plan->arena, double, 2 * group->buffers.count);
    WEFT_EACH (at, group->nodes) {
        const weft_node *node = group->nodes.items[at];
        WEFT_EACH (n, node->accesses) {
            const weft_access *access = &node->accesses.items[n];
            if (!access->mode)
                continue;
            double *most =
                &cells[2 * weft_ints_find(&group->buffers, access->buffer) + (access->mode == WEFT_WRITE)];
            *most = fmax(*most, fmin(weft_box_cells(&access->region),
                                     weft_node_has_views(node) ? INFINITY : node->cells));
        }
    }
    WEFT_EACH (n, group->buffers) {
        const weft_placed *placed = &plan->buffers.items[group->buffers.items[n]];
        const double *pair = cells + 2 * (size_t)n;
        if (!placed->in_registers)
            group->bytes += (pair[0] + pair[1]) * (double)weft_type_size(placed->buffer.form.type);
    }
}

static void visit_groups(weft_plan *plan, const weft_units *units, void (*visit)(weft_plan *, weft_group *))
{
    WEFT_EACH (n, *units) {
        if (units->items[n].group)
            visit(plan, units->items[n].group);
        if (units->items[n].body)
            visit_groups(plan, units->items[n].body, visit);
    }
}

void weft_keep_in_registers(weft_plan *plan, const weft_units *root)
{
    WEFT_EACH (n, plan->buffers)
        plan->buffers.items[n].in_registers = plan->buffers.items[n].is_cellwise && !plan->options.no_fuse;
    visit_groups(plan, root, find_escapes);
    visit_groups(plan, root, count_traffic);
}
