/* The CPU shape. A work-item runs a list of tasks; a task walks some rows of one group. A row is cut into
 * stretches in which the same nodes are on and no index wraps, so the loops have no masks: a vector that
 * holds a cut is written out on its own, with constant masks. */
#include <stdlib.h>

#include "codegen/emit.h"

/* Unrolling a longer loop costs time to compile and gains nothing. */
enum { SHORT_BODY = 64 };

typedef WEFT_LIST(int64_t) cuts;

static bool repays_more_code(const weft_emitter *emit)
{
    return weft_box_cells(&emit->group->box) * sizeof(float) >= (double)emit->plan->device.core_cache_bytes;
}

static int ascending(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static cuts cuts_of(const weft_emitter *emit)
{
    cuts found = {0};
    WEFT_EACH (at, emit->group->nodes) {
        const weft_node *node = emit->group->nodes.items[at];
        WEFT_PUSH(emit->arena, found, node->box.lo[emit->last]);
        WEFT_PUSH(emit->arena, found, node->box.hi[emit->last]);
        WEFT_EACH (n, node->accesses) {
            const weft_access *access = &node->accesses.items[n];
            const int rank = emit->plan->buffers.items[access->buffer].buffer.form.rank;
            if (access->mode && weft_is_contiguous(emit, access))
                WEFT_EACH (run, access->axes[rank - 1].runs)
                    WEFT_PUSH(emit->arena, found, access->axes[rank - 1].runs.items[run].first);
        }
    }
    if (found.count)
        qsort(found.items, (size_t)found.count, sizeof(int64_t), ascending);
    return found;
}

/* A grid of one axis is shared out along its row, from `row` to `row_end`. */
static bool is_cut_along_row(const weft_emitter *emit)
{
    return emit->last == 0 && !emit->group->is_serial;
}

static void emit_stretch(weft_emitter *emit, weft_node_code *codes, int64_t first, int64_t end)
{
    const char k = weft_axis_variable(emit->last);
    bool is_used = false;
    emit->at = first;
    emit->is_single = emit->lanes > 1 && end - first == emit->lanes;
    WEFT_EACH (at, emit->group->nodes)
        is_used |= weft_lanes_on(&codes[at]) != 0;
    if (!is_used)
        return;
    const bool moves = emit->lanes == 1 && codes[0].node->box_moves;
    const char *lo =
        moves ? weft_box_bound(codes, emit->last, false) : weft_code(emit, "%" PRId64 "L", first);
    const char *hi = moves ? weft_box_bound(codes, emit->last, true) : weft_code(emit, "%" PRId64 "L", end);
    if (is_cut_along_row(emit)) {
        lo = weft_code(emit, "max(%s, row)", lo);
        hi = weft_code(emit, "min(%s, row_end)", hi);
    }
    if (emit->is_single && !is_cut_along_row(emit)) {
        weft_open(emit, "%s", "");
        weft_line(emit, "const long %c = %s;", k, lo);
    } else {
        weft_line(
            emit, "#pragma unroll %d",
            emit->slices == 1 && emit->group->weight < SHORT_BODY && end - first > 8L * emit->lanes ? 2 : 1);
        weft_open(emit, "for (long %c = %s; %c < %s; %c += %d) ", k, lo, k, hi, k, emit->lanes);
    }
    for (int slice = 0; slice < emit->slices; slice++) {
        if (emit->slices > 1) {
            weft_open(emit, "%s", "");
            weft_line(emit, "const long i = slice + %d;", slice);
        }
        weft_declare_registers(emit);
        WEFT_EACH (at, emit->group->nodes)
            if (weft_lanes_on(&codes[at]))
                weft_emit_cells(&codes[at], codes[at].row_test);
        if (emit->slices > 1)
            weft_close(emit);
    }
    weft_close(emit);
}

static void emit_stretches(weft_emitter *emit, weft_node_code *codes)
{
    const cuts along = cuts_of(emit);
    int64_t done = INT64_MIN;
    WEFT_EACH (n, along) {
        const int64_t start = weft_floor_divide(along.items[n], emit->lanes) * emit->lanes;
        if (done != INT64_MIN && done < start)
            emit_stretch(emit, codes, done, start);
        done = WEFT_MAX(done, start);
        if (done < along.items[n]) {
            emit_stretch(emit, codes, start, start + emit->lanes);
            done = start + emit->lanes;
        }
    }
}

/* Most rows are plain: every look-up index is uniform, and every node that covers nearly all rows is on. They
 * get code of their own, without gathers or tests. NULL if that would not repay the code. */
static const char *plain_row_test(const weft_emitter *emit, const weft_node_code *codes)
{
    weft_text test = {.arena = emit->arena};
    bool pays = repays_more_code(emit);
    for (int at = 0; at < emit->group->nodes.count && emit->lanes > 1; at++) {
        if (codes[at].row_test && weft_covers_most_rows(&codes[at]))
            weft_text_add(&test, "%s%s", test.length ? " & " : "", codes[at].row_test);
        WEFT_EACH (n, codes[at].node->lookups) {
            /* On a row that the node does not cover, both extremes are 0. */
            const weft_lookup *lookup = &codes[at].node->lookups.items[n];
            const weft_type type = weft_type_of(&codes[at], lookup->least);
            weft_text_add(&test, "%s(%s == %s)", test.length ? " & " : "",
                          weft_operand(&codes[at], lookup->least, type, 1),
                          weft_operand(&codes[at], lookup->greatest, type, 1));
            pays = true;
        }
    }
    return pays ? test.data : NULL;
}

static void begin_row(weft_node_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_node *node = code->node;
    const char *test = weft_box_test(code, emit->last);
    if (node->box_moves)
        test = weft_code(emit, "%s && %s < %s", test ? test : "true", weft_box_bound(code, emit->last, false),
                         weft_box_bound(code, emit->last, true));
    if (test) {
        code->row_test = weft_code(emit, "covers%d", code->number);
        weft_line(emit, "const bool %s = %s;", code->row_test, test);
    }
    weft_emit_level(code, WEFT_PER_ROW);
    weft_begin_reduction(code);
}

/* A box that moves still owes a partial result for each row of its hull. */
static void end_row(weft_node_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_box *box = &code->node->box;
    const char *test = code->node->box_moves ? NULL : code->row_test, *slot = "0L";
    for (int axis = 0; axis < emit->last; axis++)
        slot = weft_code(emit, "(%s) * %" PRId64 " + %c - (%" PRId64 ")", slot, box->hi[axis] - box->lo[axis],
                         weft_axis_variable(axis), box->lo[axis]);
    if (is_cut_along_row(emit)) {
        const int64_t first = weft_floor_divide(box->lo[0], WEFT_ROW_OF_ONE_AXIS) * WEFT_ROW_OF_ONE_AXIS;
        test = weft_code(emit, "row >= %" PRId64 "L && row < %" PRId64 "L", first, box->hi[0]);
        slot = weft_code(emit, "(row - (%" PRId64 "L)) / %d", first, WEFT_ROW_OF_ONE_AXIS);
    }
    weft_open(emit, "%s", test ? weft_code(emit, "if (%s) ", test) : "");
    weft_end_reduction(code, slot);
    weft_close(emit);
}

static void emit_row(weft_emitter *emit, weft_node_code *codes)
{
    WEFT_EACH (at, emit->group->nodes)
        begin_row(&codes[at]);
    const char *is_plain = plain_row_test(emit, codes);
    if (is_plain) {
        weft_node_code *plain = WEFT_NEW(emit->arena, weft_node_code, emit->group->nodes.count);
        weft_open(emit, "if (%s) ", is_plain);
        WEFT_EACH (at, emit->group->nodes)
            plain[at] = weft_assume_plain_row(&codes[at]);
        emit_stretches(emit, plain);
        weft_close(emit);
        weft_open(emit, "else ");
    }
    emit_stretches(emit, codes);
    if (is_plain)
        weft_close(emit);
    WEFT_EACH (at, emit->group->nodes)
        if (codes[at].node->reduction)
            end_row(&codes[at]);
}

static void open_rows(weft_emitter *emit, const weft_node_code *first)
{
    const weft_group *group = emit->group;
    if (is_cut_along_row(emit) && group->items)
        weft_open(emit, "for (long row = lo0, row_end = row + %d; row < hi0; row = row_end, row_end += %d) ",
                  WEFT_ROW_OF_ONE_AXIS, WEFT_ROW_OF_ONE_AXIS);
    else if (is_cut_along_row(emit))
        weft_line(emit, "const long row = lo0, row_end = hi0;");
    for (int axis = 0; axis < emit->last; axis++) {
        const char position = weft_axis_variable(axis);
        const char *lo = axis < WEFT_TILE_AXES ? weft_code(emit, "(long)lo%d", axis)
                                               : weft_code(emit, "%" PRId64 "L", group->box.lo[axis]);
        const char *hi = axis < WEFT_TILE_AXES ? weft_code(emit, "(long)hi%d", axis)
                                               : weft_code(emit, "%" PRId64 "L", group->box.hi[axis]);
        if (first->node->box_moves && !first->node->reduction) {
            lo = weft_code(emit, "max(%s, %s)", lo, weft_box_bound(first, axis, false));
            hi = weft_code(emit, "min(%s, %s)", hi, weft_box_bound(first, axis, true));
        }
        weft_line(emit, "#pragma unroll 1");
        weft_open(emit, "for (long %c = %s; %c < %s; %c++) ", position, lo, position, hi, position);
    }
}

/* A light stencil is bound by its loads. Two neighbouring slices along axis 0 share many, so they are walked
 * together if nothing is worked out for each row. */
static bool walks_in_pairs(const weft_emitter *emit, const weft_node_code *codes)
{
    const weft_group *group = emit->group;
    bool reads_neighbours = false;
    WEFT_EACH (at, group->nodes) {
        const weft_node *node = group->nodes.items[at];
        if (node->reduction || weft_box_test(&codes[at], emit->last))
            return false;
        WEFT_EACH (id, node->pool.exprs)
            if (codes[at].levels[id] == WEFT_PER_ROW)
                return false;
        WEFT_EACH (n, node->accesses) {
            const weft_footprint *outer = node->accesses.items[n].axes;
            reads_neighbours |= outer->follows == 0 && outer->runs.items[0].offset != 0;
        }
    }
    return reads_neighbours && (group->rank == 2 || group->rank == 3) && emit->lanes > 1 &&
           group->weight < SHORT_BODY && repays_more_code(emit);
}

/* Leaves lo0 at the odd slice that remains, if one does. */
static void emit_pairs(weft_emitter *emit, weft_node_code *codes)
{
    weft_line(emit, "#pragma unroll 1");
    weft_open(emit, "for (long slice = lo0; slice + 1 < hi0; slice += 2, lo0 += 2) ");
    weft_open(emit, "%s", emit->last > 1 ? "for (long j = lo1; j < hi1; j++) " : "");
    emit->slices = 2;
    emit_stretches(emit, codes);
    emit->slices = 1;
    weft_close(emit);
    weft_close(emit);
}

void weft_emit_cpu_group(weft_emitter *emit)
{
    const int indent = emit->indent;
    emit->walks_rows = emit->last >= 0;
    weft_node_code *codes = weft_begin_nodes(emit);
    if (emit->walks_rows) {
        if (walks_in_pairs(emit, codes))
            emit_pairs(emit, codes);
        open_rows(emit, codes);
        emit_row(emit, codes);
    } else {
        weft_declare_registers(emit);
        WEFT_EACH (at, emit->group->nodes)
            weft_emit_cells(&codes[at], NULL);
    }
    while (emit->indent > indent)
        weft_close(emit);
    weft_end_nodes(emit, codes);
}

/* Each work-item stops at its first ticket past the lists, so the last ticket is known, and resets the count.
 */
static void open_tickets(weft_emitter *emit, const weft_kernel *kernel)
{
    weft_plan *plan = emit->plan;
    const int slot = plan->constants.count - kernel->first_constant;
    WEFT_PUSH(emit->arena, plan->constants,
              (weft_constant){.i64 = (int64_t)plan->buffers.items[kernel->tickets].offset});
    WEFT_PUSH(emit->arena, plan->constants, (weft_constant){.i64 = kernel->phases.items[0].items});
    weft_line(emit, "volatile global int *tickets = (global int *)(pool + constants[first_constant + %d]);",
              slot);
    weft_line(emit, "const int lists = (int)constants[first_constant + %d];", slot + 1);
    weft_open(emit, "for (;;) ");
    weft_line(emit, "const int ticket = atomic_inc(tickets), item = first_item + ticket;");
    weft_line(emit, "if (ticket == lists + (int)get_global_size(0) - 1) atomic_xchg(tickets, 0);");
    weft_line(emit, "if (ticket >= lists) return;");
}

void weft_emit_cpu_kernel(weft_emitter *emit, const weft_kernel_code *code)
{
    const weft_node *loop = code->kernel->loop;
    const bool may_stop = loop && loop->stop_flag >= 0;
    if (code->kernel->block)
        open_tickets(emit, code->kernel);
    else
        weft_line(emit, "const int item = first_item + (int)get_global_id(0);");
    weft_open(emit, "for (int n = item_starts[item]; n < item_starts[item + 1]; n++) ");
    weft_line(emit, "global const int *task = tasks + 6L * n;");
    weft_line(emit, "const int pass = task[1];");
    weft_line(emit, "if (pass >= passes) continue;");
    if (may_stop)
        weft_line(emit, "if (pass && !task[0] && *(global const long *)(pool + %" PRIu64 ")) return;",
                  emit->plan->buffers.items[loop->stop_flag].offset);
    weft_open(emit, "switch (task[0]) ");
    WEFT_EACH (n, code->kernel->groups)
        weft_line(emit, "case %d: %stask[2], task[3], task[4], task[5]); break;", n, code->calls[n]);
    while (emit->indent > 1)
        weft_close(emit);
}
