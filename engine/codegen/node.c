/* One node's statements, in either shape: which values it needs at which level, its body, stores and
 * reduction. */
#include "codegen/emit.h"

enum { STAGE_CELLS = 512 };

static void need(weft_node_code *code, const weft_expr *expr, weft_level level)
{
    if (expr && code->levels[expr->id] != WEFT_IN_CONDITION)
        code->levels[expr->id] = level;
}

/* A register needs no address, and most indices are written from the footprint. */
static void need_indices(weft_node_code *code, const weft_access *access, weft_level level)
{
    const weft_placed *placed = &code->emit->plan->buffers.items[access->buffer];
    const int count = placed->buffer.form.rank - weft_is_contiguous(code->emit, access);
    for (int axis = 0; axis < count && !placed->in_registers; axis++)
        if (!weft_is_plain_shift(code->emit, &access->axes[axis]))
            need(code, access->axes[axis].index, level);
}

static void mark_needed(weft_node_code *code)
{
    const weft_node *node = code->node;
    need(code, code->number == 0 ? node->when : NULL, WEFT_IN_CONDITION);
    need(code, node->required, WEFT_PER_CELL);
    WEFT_EACH (n, node->stores) {
        need(code, node->stores.items[n].value, WEFT_PER_CELL);
        need_indices(code, &node->accesses.items[node->stores.items[n].access], WEFT_PER_CELL);
    }
    for (int n = 0; node->body && n < node->body->inputs.count; n++)
        need(code, node->body->inputs.items[n], WEFT_PER_CELL);
    for (int n = 0; node->body && n < node->body->views.count; n++)
        need_indices(code, &node->accesses.items[node->body->views.items[n].access], WEFT_PER_CELL);
    for (int n = 0; n < node->lookups.count && code->emit->lanes > 1; n++) {
        need(code, node->lookups.items[n].least, WEFT_PER_CELL);
        need(code, node->lookups.items[n].greatest, WEFT_PER_CELL);
    }
    for (int axis = 0; axis < node->rank && node->box_moves; axis++) {
        need(code, node->lo[axis], WEFT_PER_CELL);
        need(code, node->hi[axis], WEFT_PER_CELL);
    }
    for (int id = node->pool.exprs.count - 1; id >= 0; id--) {
        const weft_expr *expr = node->pool.exprs.items[id];
        if (code->levels[id] && expr->op == WEFT_OP_READ)
            need_indices(code, code->accesses[id], code->levels[id]);
        for (int n = 0; code->levels[id] && expr->op != WEFT_OP_READ && n < expr->count; n++)
            need(code, expr->operands[n], code->levels[id]);
    }
}

static weft_level own_level(const weft_node_code *code, const weft_expr *expr)
{
    const weft_emitter *emit = code->emit;
    const weft_access *access = code->accesses[expr->id];
    const weft_level row = emit->walks_rows ? WEFT_PER_ROW : WEFT_PER_CELL;
    if (expr->op == WEFT_OP_AXIS)
        return expr->which == emit->last ? WEFT_PER_CELL : row;
    if (access && emit->group->is_written.items[weft_ints_find(&emit->group->buffers, access->buffer)])
        return WEFT_PER_CELL;
    /* A box that moves may be empty, and then its indices prove nothing. */
    return access && code->node->box_moves ? row : WEFT_PER_TASK;
}

static void settle_levels(weft_node_code *code)
{
    const weft_emitter *emit = code->emit;
    weft_level *natural = WEFT_NEW(emit->arena, weft_level, code->node->pool.exprs.count);
    code->is_vector = WEFT_NEW(emit->arena, bool, code->node->pool.exprs.count);
    WEFT_EACH (id, code->node->pool.exprs) {
        const weft_expr *expr = code->node->pool.exprs.items[id];
        const bool stands_in = code->stand_ins && code->stand_ins[id];
        natural[id] = stands_in ? WEFT_PER_ROW : own_level(code, expr);
        code->is_vector[id] = expr->op == WEFT_OP_AXIS && expr->which == emit->last && emit->lanes > 1;
        for (int n = 0; n < expr->count && !stands_in; n++) {
            natural[id] = WEFT_MAX(natural[id], natural[expr->operands[n]->id]);
            code->is_vector[id] |= code->is_vector[expr->operands[n]->id];
        }
        if (code->levels[id] > WEFT_IN_CONDITION)
            code->levels[id] = natural[id];
    }
}

void weft_emit_level(weft_node_code *code, weft_level level)
{
    WEFT_EACH (id, code->node->pool.exprs)
        if (code->levels[id] == level)
            weft_emit_value(code, code->node->pool.exprs.items[id]);
}

weft_node_code *weft_begin_nodes(weft_emitter *emit)
{
    weft_node_code *codes = WEFT_NEW(emit->arena, weft_node_code, emit->group->nodes.count);
    WEFT_EACH (at, emit->group->nodes) {
        const weft_node *node = emit->group->nodes.items[at];
        weft_node_code *code = &codes[at];
        *code = (weft_node_code){.emit = emit, .node = node, .number = at};
        code->levels = WEFT_NEW(emit->arena, weft_level, node->pool.exprs.count);
        code->accesses = WEFT_NEW(emit->arena, const weft_access *, node->pool.exprs.count);
        WEFT_EACH (n, node->accesses)
            if (node->accesses.items[n].mode && node->accesses.items[n].read)
                code->accesses[node->accesses.items[n].read->id] = &node->accesses.items[n];
        code->body = node->body ? weft_body_function(emit, node) : -1;
        mark_needed(code);
        settle_levels(code);
        if (at == 0 && node->when) {
            weft_emit_level(code, WEFT_IN_CONDITION);
            weft_line(emit, "if (%s == 0) return;",
                      weft_operand(code, node->when, weft_type_of(code, node->when), 1));
        }
        weft_emit_gather_setup(code);
        weft_emit_level(code, WEFT_PER_TASK);
    }
    return codes;
}

void weft_end_nodes(weft_emitter *emit, weft_node_code *codes)
{
    WEFT_EACH (at, emit->group->nodes)
        weft_emit_gather_check(&codes[at]);
}

bool weft_covers_most_rows(const weft_node_code *code)
{
    const weft_box *own = &code->node->box, *hull = &code->emit->group->box;
    double share = 1;
    for (int axis = 0; axis < code->emit->last; axis++)
        share *= (double)(own->hi[axis] - own->lo[axis]) / (double)(hull->hi[axis] - hull->lo[axis]);
    return share >= 0.9 && !code->node->box_moves;
}

weft_node_code weft_assume_plain_row(const weft_node_code *code)
{
    const weft_node *node = code->node;
    const size_t count = (size_t)node->pool.exprs.count;
    weft_node_code uniform = *code;
    if (weft_covers_most_rows(code))
        uniform.row_test = NULL;
    if (!node->lookups.count)
        return uniform;
    uniform.levels = weft_arena_copy(code->emit->arena, code->levels, count, sizeof(weft_level));
    uniform.stand_ins = WEFT_NEW(code->emit->arena, const weft_expr *, count);
    WEFT_EACH (n, node->lookups)
        uniform.stand_ins[node->lookups.items[n].index->id] = node->lookups.items[n].least;
    settle_levels(&uniform);
    WEFT_EACH (id, node->pool.exprs)
        if (uniform.levels[id] != code->levels[id])
            weft_emit_value(&uniform, node->pool.exprs.items[id]);
    return uniform;
}

void weft_declare_registers(weft_emitter *emit)
{
    WEFT_EACH (n, emit->group->buffers) {
        const weft_placed *placed = &emit->plan->buffers.items[emit->group->buffers.items[n]];
        if (placed->in_registers)
            weft_line(emit, "%s r%d = 0;", weft_c_type(emit->arena, placed->buffer.form.type, emit->lanes),
                      n);
    }
}

static const weft_access *target_of(const weft_node_code *code, int store)
{
    return &code->node->accesses.items[code->node->stores.items[store].access];
}

static weft_type target_type(const weft_node_code *code, int store)
{
    return code->emit->plan->buffers.items[target_of(code, store)->buffer].buffer.form.type;
}

static void emit_body_call(weft_node_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_node *node = code->node;
    const weft_body *body = node->body;
    weft_text arguments = {.arena = emit->arena};
    WEFT_EACH (n, body->inputs)
        weft_text_add(
            &arguments, "%s, ",
            weft_operand(code, body->inputs.items[n], node->real, body->is_param.items[n] ? 1 : emit->lanes));
    WEFT_EACH (n, node->stores) {
        const int initial = body->initial.items[n];
        weft_line(emit, "%s out%d = %s;", weft_c_type(emit->arena, node->real, emit->lanes), n,
                  initial < 0 ? "0"
                              : weft_operand(code, body->inputs.items[initial], node->real, emit->lanes));
        weft_text_add(&arguments, "&out%d%s", n, n + 1 < node->stores.count ? ", " : "");
    }
    weft_line(emit, "weft_body_%d(%s);", code->body, weft_text_string(&arguments));
}

static const char *combined(const weft_node_code *code, const char *a, const char *b)
{
    if (code->node->reduction == WEFT_SUM)
        return weft_code(code->emit, "(%s + %s)", a, b);
    return weft_extreme(code->emit, code->node->reduction == WEFT_LEAST, target_type(code, 0), a, b);
}

/* A long real sum is carried over now and then, so that small terms are not added to a large total. */
static bool sums_in_stages(const weft_node_code *code)
{
    const weft_node *node = code->node;
    return node->reduction == WEFT_SUM && code->emit->walks_rows &&
           !weft_type_is_integer(target_type(code, 0)) && (node->rank > 1 || node->is_serial) &&
           node->box.hi[node->rank - 1] - node->box.lo[node->rank - 1] > 2L * STAGE_CELLS;
}

void weft_emit_cells(weft_node_code *code, const char *test)
{
    weft_emitter *emit = code->emit;
    const weft_node *node = code->node;
    weft_open(emit, "%s", test ? weft_code(emit, "if (%s) ", test) : "");
    if (weft_node_has_views(node)) {
        weft_emit_view_call(code);
        weft_close(emit);
        return;
    }
    weft_emit_level(code, WEFT_PER_CELL);
    if (node->required) {
        const char *value = weft_operand(code, node->required, weft_type_of(code, node->required), 1);
        weft_line(emit, "if (!(%s < 0 || %s > 0)) RAISE(%d);", value, value, node->unmet);
    }
    if (node->body)
        emit_body_call(code);
    WEFT_EACH (n, node->stores) {
        const weft_expr *value = node->stores.items[n].value;
        const weft_type type = target_type(code, n);
        const char *variable = weft_code(emit, "result%d", n),
                   *total = weft_code(emit, "total%d", code->number);
        weft_line(emit, "const %s %s = %s;", weft_c_type(emit->arena, type, emit->lanes), variable,
                  value ? weft_operand(code, value, type, emit->lanes)
                        : weft_convert(emit, weft_code(emit, "out%d", n), node->real, type, emit->lanes));
        if (node->reduction)
            weft_line(emit, "%s = %s;", total,
                      weft_blend(code, type, combined(code, total, variable), total));
        else
            weft_emit_store(code, target_of(code, n), variable, emit->lanes);
    }
    if (sums_in_stages(code))
        weft_line(emit, "if (%c %% %d == 0) { carried%d += total%d; total%d = 0; }",
                  weft_axis_variable(emit->last), STAGE_CELLS, code->number, code->number, code->number);
    weft_close(emit);
}

void weft_begin_reduction(weft_node_code *code)
{
    static const char *const limits[][2] = {[WEFT_F32] = {"INFINITY", "-INFINITY"},
                                            [WEFT_F64] = {"INFINITY", "-INFINITY"},
                                            [WEFT_U8] = {"UCHAR_MAX", "0"},
                                            [WEFT_I32] = {"INT_MAX", "INT_MIN"},
                                            [WEFT_I64] = {"LONG_MAX", "LONG_MIN"}};
    weft_emitter *emit = code->emit;
    const weft_reduction reduction = code->node->reduction;
    if (!reduction)
        return;
    const weft_type type = target_type(code, 0);
    weft_line(emit, "%s total%d = (%s)%s;", weft_c_type(emit->arena, type, emit->lanes), code->number,
              weft_c_type(emit->arena, type, 1),
              reduction == WEFT_SUM ? "0" : limits[type][reduction == WEFT_GREATEST]);
    if (sums_in_stages(code))
        weft_line(emit, "%s carried%d = 0;", weft_c_type(emit->arena, type, emit->lanes), code->number);
}

void weft_end_reduction(weft_node_code *code, const char *slot)
{
    weft_emitter *emit = code->emit;
    const weft_access *target = target_of(code, 0);
    const char *total = weft_code(emit, "total%d", code->number);
    if (sums_in_stages(code))
        weft_line(emit, "%s += carried%d;", total, code->number);
    for (int lanes = emit->lanes / 2; lanes >= 1; lanes /= 2) {
        const char *half = weft_code(emit, "half%d_%d", code->number, lanes);
        weft_line(emit, "const %s %s = %s;", weft_c_type(emit->arena, target_type(code, 0), lanes), half,
                  combined(code, weft_code(emit, "%s.lo", total), weft_code(emit, "%s.hi", total)));
        total = half;
    }
    if (target->is_partial)
        weft_line(emit, "%s[%s] = %s;", weft_buffer_variable(emit, target->buffer), slot, total);
    else
        weft_emit_store(code, target, total, 1);
}

const char *weft_box_bound(const weft_node_code *code, int axis, bool is_upper)
{
    const weft_node *node = code->node;
    if (node->box_moves)
        return weft_operand(code, is_upper ? node->hi[axis] : node->lo[axis], WEFT_I64, 1);
    return weft_code(code->emit, "%" PRId64 "L", is_upper ? node->box.hi[axis] : node->box.lo[axis]);
}

const char *weft_box_test(const weft_node_code *code, int axes)
{
    const weft_node *node = code->node;
    const weft_box *hull = &code->emit->group->box;
    weft_text test = {.arena = code->emit->arena};
    for (int axis = 0; axis < axes; axis++) {
        if (node->box_moves || node->box.lo[axis] > hull->lo[axis])
            weft_text_add(&test, "%s%c >= %s", test.length ? " && " : "", weft_axis_variable(axis),
                          weft_box_bound(code, axis, false));
        if (node->box_moves || node->box.hi[axis] < hull->hi[axis])
            weft_text_add(&test, "%s%c < %s", test.length ? " && " : "", weft_axis_variable(axis),
                          weft_box_bound(code, axis, true));
    }
    return test.data;
}
