/* One expression as one statement, on scalars or on vectors. Integers are 32 bits wide where their range
 * allows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/emit.h"

static weft_type real_type(const weft_node_code *code, const weft_expr *expr)
{
    return expr->is_f64 ? WEFT_F64 : code->node->real;
}

weft_type weft_type_of(const weft_node_code *code, const weft_expr *expr)
{
    if (expr->is_integer)
        return expr->range.lo >= INT32_MIN && expr->range.hi <= INT32_MAX ? WEFT_I32 : WEFT_I64;
    const weft_access *access = code->accesses[expr->id];
    return access ? code->emit->plan->buffers.items[access->buffer].buffer.form.type : real_type(code, expr);
}

/* The type in which an operation works on its operands from `first` on. */
static weft_type working_type(const weft_node_code *code, const weft_expr *expr, int first)
{
    weft_type type = expr->is_integer ? weft_type_of(code, expr) : real_type(code, expr);
    for (int n = first; n < expr->count && expr->is_integer; n++) {
        if (!expr->operands[n]->is_integer)
            return real_type(code, expr);
        type = weft_type_of(code, expr->operands[n]) == WEFT_I64 ? WEFT_I64 : type;
    }
    return type;
}

static const char *literal(const weft_emitter *emit, weft_value value, weft_type type)
{
    if (weft_type_is_integer(type))
        return value.integer == INT64_MIN
                   ? "LONG_MIN"
                   : weft_code(emit, value.integer < 0 ? "((%s)%" PRId64 "L)" : "(%s)%" PRId64,
                               weft_c_type(emit->arena, type, 1), value.integer);
    const double real = type == WEFT_F32 ? (float)value.real : value.real;
    if (!isfinite(real))
        return weft_code(emit, "((%s)%s)", weft_c_type(emit->arena, type, 1),
                         isnan(real) ? "NAN"
                         : real > 0  ? "INFINITY"
                                     : "-INFINITY");
    char digits[40];
    snprintf(digits, sizeof digits, "%.*g", type == WEFT_F32 ? 9 : 17, real);
    return weft_code(emit, signbit(real) ? "(%s%s%s)" : "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                     type == WEFT_F32 ? "f" : "");
}

static const char *constant(weft_emitter *emit, const weft_expr *expr, weft_type type)
{
    if (!expr->origin)
        return literal(emit, expr->value, type);
    int slot = 0;
    while (slot < emit->constants.count &&
           (emit->constants.items[slot].expr != expr || emit->constants.items[slot].type != type))
        slot++;
    if (slot == emit->constants.count)
        WEFT_PUSH(emit->arena, emit->constants, (weft_used_constant){expr, type});
    return weft_code(emit, "c%d", slot);
}

static int lanes_of(const weft_node_code *code, const weft_expr *expr)
{
    return code->is_vector[expr->id] ? code->emit->lanes : 1;
}

const char *weft_operand(const weft_node_code *code, const weft_expr *expr, weft_type type, int lanes)
{
    weft_emitter *emit = code->emit;
    const bool is_direct =
        expr->op == WEFT_OP_CONSTANT && type != WEFT_U8 && (expr->is_integer || !weft_type_is_integer(type));
    const weft_type own = is_direct ? type : weft_type_of(code, expr);
    const char *text = expr->op == WEFT_OP_CONSTANT ? constant(emit, expr, own)
                                                    : weft_code(emit, "v%d_%d", code->number, expr->id);
    text = weft_convert(emit, text, own, type, lanes_of(code, expr));
    return lanes > lanes_of(code, expr)
               ? weft_code(emit, "(%s)(%s)", weft_c_type(emit->arena, type, lanes), text)
               : text;
}

/* A test that suits ?: on values of this type. */
static const char *is_true(const weft_node_code *code, const weft_expr *expr, weft_type type, int lanes)
{
    const weft_type own = weft_type_of(code, expr);
    const char *test = weft_code(code->emit, "(%s != 0)", weft_operand(code, expr, own, lanes));
    if (lanes == 1)
        return test;
    return weft_convert(code->emit, test, weft_type_size(own) == 8 ? WEFT_I64 : WEFT_I32,
                        weft_type_size(type) == 8 ? WEFT_I64 : WEFT_I32, lanes);
}

/* A true vector test is -1 in each lane. */
static const char *one_or_zero(const weft_emitter *emit, const char *test, weft_type tested, int lanes)
{
    if (lanes == 1)
        return test;
    return weft_code(
        emit, "-%s",
        weft_convert(emit, test, weft_type_size(tested) == 8 ? WEFT_I64 : WEFT_I32, WEFT_I32, lanes));
}

const char *weft_extreme(const weft_emitter *emit, bool is_least, weft_type type, const char *a,
                         const char *b)
{
    const char sign = is_least ? '<' : '>';
    if (weft_type_is_integer(type))
        return weft_code(emit, "(%s %c %s ? %s : %s)", a, sign, b, a, b);
    return weft_code(emit, "(((%s %c %s) | (%s != %s)) ? %s : %s)", a, sign, b, a, a, a, b);
}

/* A divisor is written out for vectors, which divide quickly only by a known number. A divisor of 0 gives 0.
 */
static const char *divisor(const weft_node_code *code, const weft_expr *expr, weft_type type, int lanes)
{
    weft_emitter *emit = code->emit;
    const char *vector = weft_c_type(emit->arena, type, lanes);
    if (expr->op == WEFT_OP_CONSTANT && expr->value.integer > 0 &&
        (lanes > 1 || !expr->origin || !emit->walks_rows))
        return weft_code(emit, "(%s)(%s)", vector, literal(emit, expr->value, type));
    const char *b = weft_operand(code, expr, type, lanes);
    return weft_code(emit, "(((%s == 0) | (%s == -1)) ? (%s)(1) : %s)", b, b, vector, b);
}

static const char *division(weft_node_code *code, const weft_expr *expr, weft_type type, int lanes)
{
    weft_emitter *emit = code->emit;
    const char *vector = weft_c_type(emit->arena, type, lanes),
               *a = weft_operand(code, expr->operands[0], type, lanes);
    const char *b = expr->is_integer ? divisor(code, expr->operands[1], type, lanes)
                                     : weft_operand(code, expr->operands[1], type, lanes);
    const char *rest = weft_code(emit, "rest%d_%d", code->number, expr->id);
    if (expr->is_integer && expr->operands[0]->range.lo >= 0 && expr->operands[1]->range.lo > 0)
        return weft_code(emit, "as_%s(as_u%s(%s) %s as_u%s(%s))", vector, vector, a,
                         weft_ops[expr->op].spelling, vector, b);
    weft_line(emit, expr->is_integer ? "const %s %s = %s %% %s;" : "const %s %s = fmod(%s, %s);", vector,
              rest, a, b);
    if (expr->op == WEFT_OP_FLOOR_DIVIDE)
        return weft_code(emit, "(%s / %s - (%s < 0 ? (%s)(1) : (%s)(0)))", a, b, rest, vector, vector);
    return weft_code(emit, "(((%s != 0) & ((%s < 0) != (%s < 0))) ? %s + %s : %s)", rest, rest, b, rest, b,
                     rest);
}

/* A product in the statement of its sum may become one fused multiply-add. The rule looks at the expression
 * alone, so every shape and row rounds alike; a difference of two products is left, so that equal ones
 * cancel. */
static const char *term(const weft_node_code *code, const weft_expr *sum, int which, weft_type type,
                        int lanes)
{
    const weft_expr *expr = sum->operands[which], *other = sum->operands[1 - which];
    if (sum->is_f64 || expr->op != WEFT_OP_MULTIPLY || expr->is_integer || expr == other || !expr->reads ||
        (which == 0 && other->op == WEFT_OP_MULTIPLY && !other->is_integer && other->reads) ||
        (other->op == WEFT_OP_MULTIPLY && sum->op == WEFT_OP_SUBTRACT))
        return weft_operand(code, expr, type, lanes);
    return weft_code(code->emit, "%s * %s", weft_operand(code, expr->operands[0], type, lanes),
                     weft_operand(code, expr->operands[1], type, lanes));
}

static const char *call(const weft_node_code *code, const weft_expr *expr, weft_type type, int lanes)
{
    const bool is_random = expr->op == WEFT_OP_UNIFORM || expr->op == WEFT_OP_NORMAL;
    weft_text text = {.arena = code->emit->arena};
    weft_text_add(&text, "%s(", weft_function_for(code->emit, expr->op, type, lanes));
    for (int n = 0; n < expr->count; n++)
        weft_text_add(&text, "%s%s",
                      weft_operand(code, expr->operands[n],
                                   !is_random ? type
                                   : n        ? WEFT_I32
                                              : WEFT_I64,
                                   lanes),
                      n + 1 < expr->count ? ", " : ")");
    return weft_text_string(&text);
}

static const char *logic(const weft_node_code *code, const weft_expr *expr, int lanes)
{
    const weft_emitter *emit = code->emit;
    const weft_expr *const *operands = expr->operands;
    const char *spelling = weft_ops[expr->op].spelling;
    if (expr->op == WEFT_OP_NOT)
        return one_or_zero(emit, weft_code(emit, "!%s", is_true(code, operands[0], WEFT_I32, lanes)),
                           WEFT_I32, lanes);
    if (expr->op == WEFT_OP_AND || expr->op == WEFT_OP_OR)
        return one_or_zero(emit,
                           weft_code(emit, "(%s %c %s)", is_true(code, operands[0], WEFT_I32, lanes),
                                     spelling[0], is_true(code, operands[1], WEFT_I32, lanes)),
                           WEFT_I32, lanes);
    const weft_type type = working_type(code, expr, 0);
    return one_or_zero(emit,
                       weft_code(emit, "(%s %s %s)", weft_operand(code, operands[0], type, lanes), spelling,
                                 weft_operand(code, operands[1], type, lanes)),
                       type, lanes);
}

static const char *arithmetic(weft_node_code *code, const weft_expr *expr, weft_type type, int lanes)
{
    const weft_emitter *emit = code->emit;
    const weft_expr *const *operands = expr->operands;
    switch (expr->op) {
    case WEFT_OP_ADD:
    case WEFT_OP_SUBTRACT:
        return weft_code(emit, "(%s %s %s)", term(code, expr, 0, type, lanes), weft_ops[expr->op].spelling,
                         term(code, expr, 1, type, lanes));
    case WEFT_OP_MODULO:
    case WEFT_OP_FLOOR_DIVIDE:
        return division(code, expr, type, lanes);
    case WEFT_OP_WHERE:
        return weft_code(
            emit, "(%s ? %s : %s)", is_true(code, operands[0], type, lanes_of(code, operands[0])),
            weft_operand(code, operands[1], type, lanes), weft_operand(code, operands[2], type, lanes));
    default:
        break;
    }
    if (weft_ops[expr->op].arguments &&
        (weft_ops[expr->op].gives == WEFT_GIVES_REAL || expr->op == WEFT_OP_FLOOR))
        return call(code, expr, type, lanes);
    const char *a = weft_operand(code, operands[0], type, lanes);
    if (expr->op == WEFT_OP_WHOLE)
        return a;
    if (expr->op == WEFT_OP_NEGATE)
        return weft_code(emit, "(-%s)", a);
    if (expr->op == WEFT_OP_ABS)
        return expr->is_integer ? weft_code(emit, "(%s < 0 ? -%s : %s)", a, a, a)
                                : weft_code(emit, "fabs(%s)", a);
    const char *b = weft_operand(code, operands[1], type, lanes);
    if (expr->op == WEFT_OP_MIN || expr->op == WEFT_OP_MAX)
        return weft_extreme(emit, expr->op == WEFT_OP_MIN, type, a, b);
    return weft_code(emit, "(%s %s %s)", a, weft_ops[expr->op].spelling, b);
}

static const char *position(const weft_emitter *emit, int axis, int lanes)
{
    weft_text text = {.arena = emit->arena};
    weft_text_add(&text, "(int)%c", weft_axis_variable(axis));
    if (lanes > 1)
        weft_text_add(&text, " + (int%d)(0", lanes);
    for (int lane = 1; lane < lanes; lane++)
        weft_text_add(&text, ", %d%s", lane, lane + 1 < lanes ? "" : ")");
    return weft_text_string(&text);
}

static const char *formula(weft_node_code *code, const weft_expr *expr, int lanes)
{
    weft_emitter *emit = code->emit;
    const weft_type type = weft_type_of(code, expr);
    if (code->stand_ins && code->stand_ins[expr->id])
        return weft_operand(code, code->stand_ins[expr->id], type, 1);
    if (expr->op == WEFT_OP_AXIS)
        return position(emit, expr->which, lanes);
    if (expr->op == WEFT_OP_LOOP)
        return weft_convert(emit, weft_code(emit, "t%d", expr->which), WEFT_I64, type, 1);
    if (code->accesses[expr->id]) {
        const char *value = expr->op == WEFT_OP_READ ? weft_load(code, expr) : weft_gather(code, expr);
        const weft_type stored = emit->plan->buffers.items[code->accesses[expr->id]->buffer].buffer.form.type;
        value = weft_convert(emit, value, stored, type, lanes);
        const bool may_be_outside = code->row_test && code->levels[expr->id] == WEFT_PER_ROW;
        return may_be_outside ? weft_code(emit, "%s ? %s : 0", code->row_test, value) : value;
    }
    if (expr->op == WEFT_OP_NOT || (expr->op >= WEFT_OP_LESS && expr->op <= WEFT_OP_OR))
        return logic(code, expr, lanes);
    const weft_type working = working_type(code, expr, expr->op == WEFT_OP_WHERE);
    return weft_convert(emit, arithmetic(code, expr, working, lanes), working, type, lanes);
}

void weft_emit_value(weft_node_code *code, const weft_expr *expr)
{
    weft_emitter *emit = code->emit;
    if (expr->op == WEFT_OP_CONSTANT)
        return;
    const int lanes = lanes_of(code, expr);
    const char *value = formula(code, expr, lanes);
    weft_line(emit, "const %s v%d_%d = %s;", weft_c_type(emit->arena, weft_type_of(code, expr), lanes),
              code->number, expr->id, value);
}
