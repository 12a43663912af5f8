/* A node on a list, in either shape. Its items are sorted by home cell, so a task's rows, or a work-item's
 * cell, are one stretch of them, and items that share a cell run in order. */
#include "codegen/emit.h"

static void open_rows(weft_emitter *emit, const weft_list *list)
{
    const char *starts = weft_buffer_variable(emit, list->row_starts);
    const weft_box *box = &list->box;
    weft_open(emit, "for (long outer = max(lo0, %" PRId64 "); outer < min(hi0, %" PRId64 "); outer++) ",
              box->lo[0], box->hi[0]);
    weft_line(emit, "const long row = (outer - %" PRId64 ") * %" PRId64 ";", box->lo[0],
              weft_list_row(list, box->lo[0] + 1, box->lo[1]));
    if (list->rank > 2)
        weft_line(emit, "const long first = %s[row + lo1 - %" PRId64 "], end = %s[row + hi1 - %" PRId64 "];",
                  starts, box->lo[1], starts, box->lo[1]);
    else
        weft_line(emit, "const long first = %s[row], end = %s[row + 1];", starts, starts);
}

/* In the GPU shape every rank has a work-item for each cell, and skips those of other ranks. */
static const char *row_test(const weft_emitter *emit)
{
    if (emit->plan->options.shape == WEFT_SHAPE_CPU || emit->plan->ranks == 1)
        return NULL;
    return emit->group->rank > 2 ? "i >= task[2] && i < task[3] && j >= task[4] && j < task[5]"
                                 : "i >= task[2] && i < task[3]";
}

void weft_emit_list_group(weft_emitter *emit)
{
    weft_node_code *code = weft_begin_nodes(emit);
    const weft_list *list = code->node->list;
    const char *cells = weft_buffer_variable(emit, list->cell_starts);
    if (emit->plan->options.shape == WEFT_SHAPE_CPU) {
        open_rows(emit, list);
    } else {
        weft_open(emit, "%s", "");
        weft_line(emit, "const long first = %s[item], end = %s[item + 1];", cells, cells);
    }
    weft_line(emit, "#pragma unroll 1");
    weft_open(emit, "for (long entry = first; entry < end; entry++) ");
    for (int axis = 0; axis < WEFT_LIST_ENTRY; axis++)
        if (axis < list->rank || axis == WEFT_ITEM_AXIS)
            weft_line(emit, "const int %c = %s[%d * entry + %d];", weft_axis_variable(axis),
                      weft_buffer_variable(emit, list->entries), WEFT_LIST_ENTRY, axis);
    weft_emit_cells(code, row_test(emit));
    weft_close(emit);
    weft_close(emit);
    weft_end_nodes(emit, code);
}
