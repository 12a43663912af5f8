/* The GPU shape. A work-item takes a cell, and its neighbour the next one in memory. Each group of a kernel
 * has its own range of whole work-groups. A reduction's work-items stride through the box and keep a partial
 * result each, so no kernel has a barrier. */
#include "codegen/emit.h"

/* Positions from a cell's number. Constant divisors are cheap, and cheaper still in 32 bits. */
static void emit_position(weft_emitter *emit, const weft_node_code *first)
{
    const weft_group *group = emit->group;
    const bool moves = first->node->box_moves;
    const char *type = weft_box_cells(&group->box) < INT32_MAX ? "uint" : "ulong";
    weft_line(emit, "%s rest = (%s)cell;", type, type);
    for (int axis = emit->last; axis >= 0; axis--) {
        const char *lo =
            moves ? weft_box_bound(first, axis, false) : weft_code(emit, "%" PRId64 "L", group->box.lo[axis]);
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
    const bool moves = codes[0].node->box_moves;
    const char *cells = "1L";
    for (int axis = 0; axis <= emit->last; axis++) {
        if (moves)
            weft_line(emit, "const long extent%d = max(%s - %s, 0L);", axis,
                      weft_box_bound(codes, axis, true), weft_box_bound(codes, axis, false));
        else
            weft_line(emit, "const long extent%d = %" PRId64 ";", axis,
                      group->box.hi[axis] - group->box.lo[axis]);
        cells = weft_code(emit, "%s * extent%d", cells, axis);
    }
    WEFT_EACH (at, group->nodes)
        weft_begin_reduction(&codes[at]);
    if (!moves && (double)group->items == weft_box_cells(&group->box)) {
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
            weft_end_reduction(&codes[at], "item");
    weft_end_nodes(emit, codes);
}

void weft_emit_gpu_kernel(weft_emitter *emit, const weft_kernel_code *code)
{
    const int64_t size = (int64_t)code->kernel->group_size;
    int64_t first = 0;
    weft_line(emit, "const long item = get_global_id(0);");
    WEFT_EACH (n, code->kernel->groups) {
        const int64_t items = code->kernel->groups.items[n]->items;
        weft_line(emit, "%sif (item >= %" PRId64 " && item < %" PRId64 ") %sitem - %" PRId64 ");",
                  n ? "else " : "", first, first + items, code->calls[n], first);
        first += (items + size - 1) / size * size;
    }
}
