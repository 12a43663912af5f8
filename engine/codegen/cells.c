/* Loads and stores. Inside a row they are whole vectors. At a row's ends, and where an index wraps, every
 * lane's place is known now, so a vector inside the row is loaded and its lanes are rearranged: nothing
 * outside a buffer's row is ever touched. */
#include <stdlib.h>

#include "codegen/emit.h"

static const weft_placed *placed_of(const weft_node_code *code, const weft_access *access)
{
    return &code->emit->plan->buffers.items[access->buffer];
}

static unsigned all_lanes(const weft_emitter *emit)
{
    return (1U << emit->lanes) - 1;
}

unsigned weft_lanes_on(const weft_node_code *code)
{
    const weft_emitter *emit = code->emit;
    const weft_box *box = &code->node->box;
    if (emit->lanes == 1)
        return !emit->walks_rows || (emit->at >= box->lo[emit->last] && emit->at < box->hi[emit->last]);
    unsigned on = 0;
    for (int lane = 0; lane < emit->lanes; lane++)
        on |= (unsigned)(emit->at + lane >= box->lo[emit->last] && emit->at + lane < box->hi[emit->last])
              << lane;
    return on;
}

bool weft_is_contiguous(const weft_emitter *emit, const weft_access *access)
{
    const int rank = emit->plan->buffers.items[access->buffer].buffer.form.rank;
    if (emit->lanes == 1 || rank == 0 || access->axes[rank - 1].follows != emit->last)
        return false;
    for (int axis = 0; axis < rank - 1; axis++)
        if (access->axes[axis].index->axes >> emit->last & 1)
            return false;
    return true;
}

const char *weft_buffer_variable(const weft_emitter *emit, int buffer)
{
    return weft_code(emit, "%c%d", emit->plan->buffers.items[buffer].in_registers ? 'r' : 'b',
                     weft_ints_find(&emit->group->buffers, buffer));
}

const int64_t *weft_strides_of(const weft_emitter *emit, int buffer)
{
    const weft_window *window = weft_window_in(emit->plan, emit->kernel, buffer);
    return window ? window->strides : emit->plan->buffers.items[buffer].strides;
}

/* An index that the device rounds from a real may differ from the host's, so it is kept inside the buffer. */
static bool is_rounded(const weft_expr *index)
{
    return index->op == WEFT_OP_WHOLE || index->is_f64 || (index->count && is_rounded(index->operands[0])) ||
           (index->count > 1 && is_rounded(index->operands[1])) ||
           (index->count > 2 && is_rounded(index->operands[2]));
}

bool weft_is_plain_shift(const weft_emitter *emit, const weft_footprint *footprint)
{
    return footprint->runs.count == 1 && (footprint->follows != emit->last || emit->lanes == 1);
}

/* A shift is written in 64 bits from the loop's own variable, so that the compiler sees neighbours at
 * constant distances from one address. */
static const char *index_text(const weft_node_code *code, const weft_access *access, int axis, int lane)
{
    const weft_emitter *emit = code->emit;
    const weft_footprint *footprint = &access->axes[axis];
    const weft_expr *index = footprint->index;
    if (!index)
        return "0";
    if (weft_is_plain_shift(emit, footprint))
        return weft_code(emit, "(%c + %" PRId64 "L)", weft_axis_variable(footprint->follows),
                         footprint->runs.items[0].offset);
    const char *value = weft_operand(code, index, weft_type_of(code, index), 1);
    value = code->is_vector[index->id] ? weft_code(emit, "%s.s%x", value, lane) : value;
    return is_rounded(index) ? weft_code(emit, "clamp((long)%s, 0L, %" PRId64 "L)", value,
                                         placed_of(code, access)->buffer.form.shape[axis] - 1)
                             : value;
}

/* Near neighbours lie on the same side of a window's seam as the cell itself, and so share its test. */
static const char *stored_index(const weft_node_code *code, const weft_access *access, int axis, int lane)
{
    const weft_emitter *emit = code->emit;
    const weft_footprint *footprint = &access->axes[axis];
    const weft_window *window = weft_window_in(emit->plan, emit->kernel, access->buffer);
    const char *index = index_text(code, access, axis, lane), *tested = index;
    if (!window || !window->wraps[axis])
        return index;
    if (weft_is_plain_shift(emit, footprint) && llabs(footprint->runs.items[0].offset) <= WEFT_NEAR_SHIFT)
        tested = weft_code(emit, "%c", weft_axis_variable(footprint->follows));
    return weft_code(emit, "(%s - (%s >= seam%d_%d ? %" PRId64 "L : 0L))", index, tested,
                     weft_ints_find(&emit->group->buffers, access->buffer), axis,
                     placed_of(code, access)->buffer.form.shape[axis]);
}

/* The cell of one lane. `last_index` replaces the index on the buffer's last axis unless it is NULL. */
static const char *cell(const weft_node_code *code, const weft_access *access, int lane,
                        const char *last_index)
{
    const weft_placed *placed = placed_of(code, access);
    const int last = placed->buffer.form.rank - 1;
    weft_text text = {.arena = code->emit->arena};
    weft_text_add(&text, "%s[", weft_buffer_variable(code->emit, access->buffer));
    for (int axis = 0; axis < last; axis++)
        weft_text_add(&text, "%s * %" PRId64 "L + ", stored_index(code, access, axis, lane),
                      weft_strides_of(code->emit, access->buffer)[axis]);
    weft_text_add(&text, "%s]",
                  last_index ? last_index
                  : last < 0 ? "0"
                             : index_text(code, access, last, lane));
    return weft_text_string(&text);
}

const char *weft_view_start(const weft_node_code *code, const weft_access *view)
{
    return cell(code, view, 0, NULL);
}

static int64_t index_of_lane(const weft_node_code *code, const weft_access *access, int lane)
{
    return weft_footprint_index(&access->axes[placed_of(code, access)->buffer.form.rank - 1],
                                code->emit->at + lane);
}

static const char *lane_cell(const weft_node_code *code, const weft_access *access, int lane)
{
    const bool is_known = weft_is_contiguous(code->emit, access);
    return cell(code, access, lane,
                is_known ? weft_code(code->emit, "%" PRId64, index_of_lane(code, access, lane)) : NULL);
}

static const char *lane_load(const weft_node_code *code, const weft_access *access, int lane)
{
    const weft_emitter *emit = code->emit;
    const char *loaded = lane_cell(code, access, lane);
    if (!weft_is_contiguous(emit, access))
        return loaded;
    return weft_code(code->emit, "WEFT_LONE(%s, %s)",
                     weft_c_type(emit->arena, placed_of(code, access)->buffer.form.type, 1), loaded);
}

static const char *vector_at(const weft_node_code *code, const weft_access *access, int64_t index)
{
    const weft_emitter *emit = code->emit;
    const char *along =
        emit->is_single ? weft_code(emit, "%" PRId64, index)
                        : weft_code(emit, "%c + %" PRId64, weft_axis_variable(emit->last), index - emit->at);
    return weft_code(emit, "VECTOR_AT(%s, %s)",
                     weft_c_type(emit->arena, placed_of(code, access)->buffer.form.type, emit->lanes),
                     cell(code, access, 0, along));
}

/* A grid of one axis is cut along its row, so there a vector may touch no cell but its own. */
static bool may_overreach(const weft_node_code *code, const weft_access *access)
{
    return code->node->rank > 1 && placed_of(code, access)->pitch >= code->emit->lanes;
}

/* Where lane 0 would lie if the lanes that are on were in line with the one in their middle. Says in *in_line
 * whether they are, with the whole vector inside the row. */
static int64_t vector_start(const weft_node_code *code, const weft_access *access, bool *in_line)
{
    const weft_emitter *emit = code->emit;
    const unsigned on = weft_lanes_on(code);
    const int middle = __builtin_ctz(on) + __builtin_popcount(on) / 2;
    const int64_t start = index_of_lane(code, access, middle) - middle;
    *in_line = on == all_lanes(emit) || (may_overreach(code, access) && start >= 0 &&
                                         start + emit->lanes <= placed_of(code, access)->pitch);
    for (int lane = 0; lane < emit->lanes; lane++)
        *in_line &= !(on >> lane & 1) || index_of_lane(code, access, lane) == start + lane;
    return start;
}

const char *weft_load(weft_node_code *code, const weft_expr *read)
{
    weft_emitter *emit = code->emit;
    const weft_access *access = code->accesses[read->id];
    const weft_placed *placed = placed_of(code, access);
    if (placed->in_registers)
        return weft_buffer_variable(emit, access->buffer);
    if (!code->is_vector[read->id])
        return cell(code, access, 0, NULL);

    const char *type = weft_c_type(emit->arena, placed->buffer.form.type, emit->lanes), *near = NULL;
    int64_t start = 0;
    if (weft_is_contiguous(emit, access)) {
        bool in_line;
        start = vector_start(code, access, &in_line);
        if (in_line)
            return vector_at(code, access, start);
        if (may_overreach(code, access)) {
            start = WEFT_MIN(WEFT_MAX(start, 0), placed->pitch - emit->lanes);
            near = weft_code(emit, "near%d_%d", code->number, read->id);
            weft_line(emit, "const %s %s = %s;", type, near, vector_at(code, access, start));
        }
    }
    weft_text text = {.arena = emit->arena};
    for (int lane = 0; lane < emit->lanes; lane++) {
        const bool is_on = weft_lanes_on(code) >> lane & 1;
        const int64_t from = near && is_on ? index_of_lane(code, access, lane) - start : lane;
        weft_text_add(&text, "%s%s", lane ? ", " : "",
                      near && from >= 0 && from < emit->lanes ? weft_code(emit, "%s.s%x", near, (int)from)
                      : is_on                                 ? lane_load(code, access, lane)
                                                              : "0");
    }
    return weft_code(emit, "(%s)(%s)", type, weft_text_string(&text));
}

const char *weft_blend(const weft_node_code *code, weft_type type, const char *fresh, const char *old)
{
    const weft_emitter *emit = code->emit;
    const unsigned on = weft_lanes_on(code);
    if (on == all_lanes(emit))
        return fresh;
    const size_t size = weft_type_size(type);
    weft_text mask = {.arena = emit->arena};
    for (int lane = 0; lane < emit->lanes; lane++)
        weft_text_add(&mask, "%s%d", lane ? ", " : "", -(int)(on >> lane & 1));
    return weft_code(emit, "((%s%d)(%s) ? %s : %s)",
                     size == 1   ? "char"
                     : size == 4 ? "int"
                                 : "long",
                     emit->lanes, weft_text_string(&mask), fresh, old);
}

void weft_emit_store(weft_node_code *code, const weft_access *access, const char *variable, int lanes)
{
    weft_emitter *emit = code->emit;
    const weft_placed *placed = placed_of(code, access);
    const char *target = placed->in_registers ? weft_buffer_variable(emit, access->buffer) : NULL;
    if (lanes == 1) {
        weft_line(emit, "%s = %s;", target ? target : cell(code, access, 0, NULL), variable);
        return;
    }
    if (!target && weft_is_contiguous(emit, access)) {
        bool in_line;
        const int64_t start = vector_start(code, access, &in_line);
        target = in_line ? vector_at(code, access, start) : NULL;
    }
    if (target)
        weft_line(emit, "%s = %s;", target, weft_blend(code, placed->buffer.form.type, variable, target));
    for (int lane = 0; lane < lanes && !target; lane++)
        if (weft_lanes_on(code) >> lane & 1)
            weft_line(emit, "%s = %s.s%x;", lane_cell(code, access, lane), variable, lane);
}
