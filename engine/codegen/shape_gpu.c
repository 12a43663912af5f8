/* The GPU shape. A work-item takes a cell, and its neighbour the next one in memory. Each group of a kernel
 * has its own range of whole work-groups. A reduction's work-items stride through the box and keep a partial
 * result each, so no kernel has a barrier. Among ranks, a group's work-items and rows come from a task. */
#include "codegen/emit.h"

/* The first position along an axis, or the one past the last. */
static const char *bound(const weft_emitter *emit, const weft_node_code *first, int axis, bool is_upper)
{
    const weft_box *box = &emit->group->box;
    const char *own = first->node->box_moves
                          ? weft_box_bound(first, axis, is_upper)
                          : weft_code(emit, "%" PRId64 "L", is_upper ? box->hi[axis] : box->lo[axis]);
    if (emit->plan->ranks == 1 || axis >= WEFT_TILE_AXES ||
        !weft_group_is_shared_along(emit->plan, emit->group, axis))
        return own;
    return weft_code(emit, "%s(%s, (long)task[%d])", is_upper ? "min" : "max", own, 2 + 2 * axis + is_upper);
}

/* Positions from a cell's number. Constant divisors are cheap, and cheaper still in 32 bits. */
static void emit_position(weft_emitter *emit, const weft_node_code *first)
{
    const weft_group *group = emit->group;
    const char *type = weft_box_cells(&group->box) < INT32_MAX ? "uint" : "ulong";
    weft_line(emit, "%s rest = (%s)cell;", type, type);
    for (int axis = emit->last; axis >= 0; axis--) {
        const char *lo = bound(emit, first, axis, false);
        if (axis)
            weft_line(emit, "const int %c = (int)(%s + rest %% (%s)extent%d); rest /= (%s)extent%d;",
                      weft_axis_variable(axis), lo, type, axis, type, axis);
        else
            weft_line(emit, "const int i = (int)(%s + rest);", lo);
    }
}

void weft_emit_gpu_group(weft_emitter *emit)
{
    const weft_group *group = emit->group;
    weft_node_code *codes = weft_begin_nodes(emit);
    const bool moves = codes[0].node->box_moves, is_shared = emit->plan->ranks > 1;
    const char *cells = "1L";
    for (int axis = 0; axis <= emit->last; axis++) {
        if (moves || is_shared)
            weft_line(emit, "const long extent%d = max(%s - %s, 0L);", axis, bound(emit, codes, axis, true),
                      bound(emit, codes, axis, false));
        else
            weft_line(emit, "const long extent%d = %" PRId64 ";", axis,
                      group->box.hi[axis] - group->box.lo[axis]);
        cells = weft_code(emit, "%s * extent%d", cells, axis);
    }
    WEFT_EACH (at, group->nodes)
        weft_begin_reduction(&codes[at]);
    if (is_shared) {
        weft_open(emit, "for (long cell = item; cell < %s; cell += task[1]) ", cells);
    } else if (!moves && (double)group->items == weft_box_cells(&group->box)) {
        weft_open(emit, "%s", "");
        weft_line(emit, "const long cell = item;");
    } else {
        weft_open(emit, "for (long cell = item; cell < %s; cell += %" PRId64 ") ", cells, group->items);
    }
    emit_position(emit, codes);
    weft_declare_registers(emit);
    WEFT_EACH (at, group->nodes)
        weft_emit_cells(&codes[at], moves ? NULL : weft_box_test(&codes[at], group->rank));
    weft_close(emit);
    WEFT_EACH (at, group->nodes)
        if (codes[at].node->reduction)
            weft_end_reduction(&codes[at], is_shared ? "task[0] + item" : "item");
    weft_end_nodes(emit, codes);
}

/* Each group has one task: its first partial result, its work-items, and its rows. */
static void emit_shared_kernel(weft_emitter *emit, const weft_kernel_code *code)
{
    const size_t size = code->kernel->group_size;
    weft_line(emit, "long item = get_global_id(0);");
    weft_line(emit, "global const int *task = tasks + 6L * item_starts[first_item];");
    WEFT_EACH (n, code->kernel->groups) {
        weft_line(emit, "if (item >= 0 && item < task[1]) %sitem, task);", code->calls[n]);
        weft_line(emit, "item -= (task[1] + %zuL) / %zu * %zu, task += 6;", size - 1, size, size);
    }
}

void weft_emit_gpu_kernel(weft_emitter *emit, const weft_kernel_code *code)
{
    const int64_t size = (int64_t)code->kernel->group_size;
    int64_t first = 0;
    if (emit->plan->ranks > 1) {
        emit_shared_kernel(emit, code);
        return;
    }
    weft_line(emit, "const long item = get_global_id(0);");
    WEFT_EACH (n, code->kernel->groups) {
        const int64_t items = code->kernel->groups.items[n]->items;
        weft_line(emit, "%sif (item >= %" PRId64 " && item < %" PRId64 ") %sitem - %" PRId64 ");",
                  n ? "else " : "", first, first + items, code->calls[n], first);
        first += (items + size - 1) / size * size;
    }
}
