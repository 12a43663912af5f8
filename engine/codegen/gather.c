/* Reads at an index that comes from data. A bad index reads entry 0 and raises the node's fault. */
#include "codegen/emit.h"

enum { SEARCH_DEPTH = 6 };

static const weft_array *table_of(const weft_node_code *code, const weft_expr *gather)
{
    return &code->emit->plan->buffers.items[code->accesses[gather->id]->buffer].buffer.form;
}

static bool fits_register(const weft_node_code *code, const weft_expr *gather)
{
    const weft_emitter *emit = code->emit;
    const weft_array *table = table_of(code, gather);
    const int at = weft_ints_find(&emit->group->buffers, code->accesses[gather->id]->buffer);
    return code->is_vector[gather->id] && table->type == WEFT_F32 && emit->lanes >= 8 &&
           table->shape[0] <= emit->lanes && !emit->group->is_written.items[at];
}

void weft_emit_gather_setup(weft_node_code *code)
{
    weft_emitter *emit = code->emit;
    if (code->node->fault && emit->lanes > 1)
        weft_line(emit, "int%d astray%d = 0;", emit->lanes, code->number);
    WEFT_EACH (id, code->node->pool.exprs) {
        const weft_expr *expr = code->node->pool.exprs.items[id];
        if (expr->op != WEFT_OP_GATHER || !code->levels[id] || !fits_register(code, expr))
            continue;
        weft_text entries = {.arena = emit->arena};
        for (int lane = 0; lane < emit->lanes; lane++)
            weft_text_add(&entries, "%s%s[%d]", lane ? ", " : "",
                          weft_buffer_variable(emit, code->accesses[id]->buffer),
                          lane < table_of(code, expr)->shape[0] ? lane : 0);
        weft_line(emit, "const float%d table%d_%d = (float%d)(%s);", emit->lanes, code->number, id,
                  emit->lanes, weft_text_string(&entries));
    }
}

static void emit_fault_test(weft_node_code *code, const weft_expr *gather, const char *is_inside, int lanes)
{
    weft_emitter *emit = code->emit;
    const weft_range range = gather->operands[0]->range;
    const bool is_guarded = code->row_test && code->levels[gather->id] == WEFT_PER_ROW;
    if (range.is_whole && range.lo >= 0 && range.hi < (double)table_of(code, gather)->shape[0])
        return;
    if (lanes == 1) {
        weft_line(emit, "if (%s%s!%s) RAISE(%d);", is_guarded ? code->row_test : "", is_guarded ? " && " : "",
                  is_inside, code->node->fault);
        return;
    }
    const char *outside = weft_code(emit, "~CONVERT(%s, int%d)", is_inside, lanes);
    weft_line(emit, "astray%d |= %s;", code->number,
              weft_blend(code, WEFT_I32, outside, weft_code(emit, "(int%d)(0)", lanes)));
}

/* NaN and infinities fail the test of the range, so they need none of their own. */
static bool has_no_fraction(const weft_expr *expr, int depth)
{
    const bool keeps_wholes = expr->op == WEFT_OP_ADD || expr->op == WEFT_OP_SUBTRACT ||
                              expr->op == WEFT_OP_MIN || expr->op == WEFT_OP_MAX;
    if (expr->is_integer || expr->op == WEFT_OP_FLOOR ||
        (expr->op == WEFT_OP_CONSTANT && expr->range.is_whole))
        return true;
    return keeps_wholes && depth && has_no_fraction(expr->operands[0], depth - 1) &&
           has_no_fraction(expr->operands[1], depth - 1);
}

const char *weft_gather(weft_node_code *code, const weft_expr *gather)
{
    weft_emitter *emit = code->emit;
    const weft_array *table = table_of(code, gather);
    const weft_type type = weft_type_of(code, gather->operands[0]);
    const int lanes = code->is_vector[gather->id] ? emit->lanes : 1;
    const char *given = weft_operand(code, gather->operands[0], type, lanes),
               *vector = weft_c_type(emit->arena, type, lanes);
    const char *is_inside = weft_code(emit, "inside%d_%d", code->number, gather->id);
    const char *index = weft_code(emit, "entry%d_%d", code->number, gather->id);
    const char *buffer = weft_buffer_variable(emit, code->accesses[gather->id]->buffer);
    const char *ints = weft_c_type(emit->arena, WEFT_I32, lanes);
    weft_line(emit, "const %s %s = (%s >= 0) & (%s < (%s)%" PRId64 ")%s;",
              weft_c_type(emit->arena, weft_type_size(type) == 8 ? WEFT_I64 : WEFT_I32, lanes), is_inside,
              given, given, weft_c_type(emit->arena, type, 1), table->shape[0],
              has_no_fraction(gather->operands[0], SEARCH_DEPTH)
                  ? ""
                  : weft_code(emit, " & (%s == FLOOR(%s))", given, given));
    const char *safe = weft_code(emit, "(%s ? %s : (%s)(0))", is_inside, given, vector);
    weft_line(emit, "const %s %s = %s;", ints, index,
              lanes > 1 ? weft_code(emit, "CONVERT(%s, %s)", safe, ints) : weft_code(emit, "(int)%s", safe));
    emit_fault_test(code, gather, is_inside, lanes);
    if (lanes == 1)
        return weft_code(emit, "%s[%s]", buffer, index);
    if (fits_register(code, gather))
        return weft_code(emit, "PICK_float%d(table%d_%d, %s)", lanes, code->number, gather->id, index);
    weft_text entries = {.arena = emit->arena};
    for (int lane = 0; lane < lanes; lane++)
        weft_text_add(&entries, "%s%s", lane ? ", " : "",
                      weft_lanes_on(code) >> lane & 1 ? weft_code(emit, "%s[%s.s%x]", buffer, index, lane)
                                                      : "0");
    return weft_code(emit, "(%s)(%s)", weft_c_type(emit->arena, table->type, lanes),
                     weft_text_string(&entries));
}

void weft_emit_gather_check(weft_node_code *code)
{
    if (code->node->fault && code->emit->lanes > 1)
        weft_line(code->emit, "if (any(astray%d)) RAISE(%d);", code->number, code->node->fault);
}
