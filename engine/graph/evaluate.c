#include "graph/evaluate.h"

#include <math.h>

int64_t weft_floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static int64_t integer_modulo(int64_t a, int64_t b)
{
    if (b == 0 || b == -1)
        return 0;
    const int64_t rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double real_modulo(double a, double b)
{
    const double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Unsigned, so that overflow wraps. */
static int64_t integer_result(weft_op op, int64_t a, int64_t b)
{
    switch (op) {
    case WEFT_OP_NEGATE:
        return (int64_t)(0 - (uint64_t)a);
    case WEFT_OP_ABS:
        return a < 0 ? (int64_t)(0 - (uint64_t)a) : a;
    case WEFT_OP_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case WEFT_OP_SUBTRACT:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case WEFT_OP_MULTIPLY:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case WEFT_OP_FLOOR_DIVIDE:
        return b > 0 ? weft_floor_divide(a, b) : 0;
    case WEFT_OP_MODULO:
        return integer_modulo(a, b);
    case WEFT_OP_MIN:
        return WEFT_MIN(a, b);
    case WEFT_OP_MAX:
        return WEFT_MAX(a, b);
    default:
        return a;
    }
}

static double real_result(weft_op op, double a, double b)
{
    static double (*const unary[WEFT_OP_COUNT])(double) = {
        [WEFT_OP_ABS] = fabs,  [WEFT_OP_FLOOR] = floor, [WEFT_OP_SQRT] = sqrt, [WEFT_OP_EXP] = exp,
        [WEFT_OP_LOG] = log,   [WEFT_OP_SIN] = sin,     [WEFT_OP_COS] = cos,   [WEFT_OP_TAN] = tan,
        [WEFT_OP_TANH] = tanh, [WEFT_OP_ERF] = erf,
    };
    switch (op) {
    case WEFT_OP_NEGATE:
        return -a;
    case WEFT_OP_ADD:
        return a + b;
    case WEFT_OP_SUBTRACT:
        return a - b;
    case WEFT_OP_MULTIPLY:
        return a * b;
    case WEFT_OP_DIVIDE:
        return a / b;
    case WEFT_OP_MODULO:
        return real_modulo(a, b);
    case WEFT_OP_MIN:
        return a < b || isnan(a) ? a : b;
    case WEFT_OP_MAX:
        return a > b || isnan(a) ? a : b;
    case WEFT_OP_POW:
        return pow(a, b);
    case WEFT_OP_ATAN2:
        return atan2(a, b);
    default:
        return unary[op] ? unary[op](a) : a;
    }
}

static bool comparison(weft_op op, weft_value a, weft_value b)
{
    const bool exact = a.is_integer && b.is_integer;
    const bool less = exact ? a.integer < b.integer : a.real < b.real;
    const bool equal = exact ? a.integer == b.integer : a.real == b.real;
    const bool greater = exact ? a.integer > b.integer : a.real > b.real;
    switch (op) {
    case WEFT_OP_LESS:
        return less;
    case WEFT_OP_LESS_EQUAL:
        return less || equal;
    case WEFT_OP_GREATER:
        return greater;
    case WEFT_OP_GREATER_EQUAL:
        return greater || equal;
    case WEFT_OP_EQUAL:
        return equal;
    default:
        return !equal;
    }
}

/* `operands` has three entries; those that the operation lacks are integer zeros. */
weft_value weft_op_value(weft_op op, const weft_value *operands)
{
    const weft_value a = operands[0], b = operands[1];
    switch (op) {
    case WEFT_OP_WHOLE:
        return weft_integer(fabs(a.real) < 0x1p63 ? llrint(a.real) : INT64_MIN);
    case WEFT_OP_NOT:
        return weft_integer(a.real == 0);
    case WEFT_OP_AND:
        return weft_integer(a.real != 0 && b.real != 0);
    case WEFT_OP_OR:
        return weft_integer(a.real != 0 || b.real != 0);
    case WEFT_OP_WHERE: {
        const weft_value chosen = a.real != 0 ? b : operands[2];
        return b.is_integer && operands[2].is_integer ? chosen : weft_real(chosen.real);
    }
    default:
        break;
    }
    if (op >= WEFT_OP_LESS && op <= WEFT_OP_NOT_EQUAL)
        return weft_integer(comparison(op, a, b));
    if (weft_ops[op].gives != WEFT_GIVES_REAL && a.is_integer && b.is_integer)
        return weft_integer(integer_result(op, a.integer, b.integer));
    return weft_real(real_result(op, a.real, b.real));
}

weft_value weft_expr_value(const weft_expr *expr, const weft_point *at)
{
    if (expr->op == WEFT_OP_CONSTANT)
        return expr->value;
    if (expr->op == WEFT_OP_AXIS)
        return weft_integer(at->axes[expr->which]);
    if (expr->op == WEFT_OP_LOOP)
        return weft_integer(at->loops[expr->which]);
    weft_value operands[3];
    for (int n = 0; n < 3; n++)
        operands[n] = n < expr->count ? weft_expr_value(expr->operands[n], at) : weft_integer(0);
    return weft_op_value(expr->op, operands);
}

static const weft_range anything = {-INFINITY, INFINITY, false};
const weft_range weft_any_i64 = {-0x1p63, 0x1p63, true};

bool weft_op_may_wrap(weft_op op, weft_range result)
{
    const bool can_grow = op == WEFT_OP_ADD || op == WEFT_OP_SUBTRACT || op == WEFT_OP_MULTIPLY ||
                          op == WEFT_OP_NEGATE || op == WEFT_OP_ABS;
    return can_grow && !(result.lo > weft_any_i64.lo && result.hi < weft_any_i64.hi);
}

static bool is_bounded(weft_range range)
{
    return isfinite(range.lo) && isfinite(range.hi);
}

static weft_range corners(weft_op op, weft_range a, weft_range b, bool is_whole)
{
    const double values[] = {real_result(op, a.lo, b.lo), real_result(op, a.lo, b.hi),
                             real_result(op, a.hi, b.lo), real_result(op, a.hi, b.hi)};
    weft_range range = {values[0], values[0], is_whole};
    for (size_t n = 0; n < WEFT_COUNT(values); n++) {
        if (!isfinite(values[n]))
            return anything;
        range.lo = fmin(range.lo, values[n]);
        range.hi = fmax(range.hi, values[n]);
    }
    return range;
}

static weft_range truth_range(bool always, bool never)
{
    return (weft_range){always, !never, true};
}

static bool is_zero(weft_range range)
{
    return range.lo == 0 && range.hi == 0;
}

static bool is_nonzero(weft_range range)
{
    return range.lo > 0 || range.hi < 0;
}

static weft_range logic_range(weft_op op, weft_range a, weft_range b)
{
    const bool apart = a.hi < b.lo || b.hi < a.lo, same = a.lo == b.hi && a.hi == b.lo;
    switch (op) {
    case WEFT_OP_NOT:
        return truth_range(is_zero(a), is_nonzero(a));
    case WEFT_OP_AND:
        return truth_range(is_nonzero(a) && is_nonzero(b), is_zero(a) || is_zero(b));
    case WEFT_OP_OR:
        return truth_range(is_nonzero(a) || is_nonzero(b), is_zero(a) && is_zero(b));
    case WEFT_OP_LESS:
        return truth_range(a.hi < b.lo, a.lo >= b.hi);
    case WEFT_OP_LESS_EQUAL:
        return truth_range(a.hi <= b.lo, a.lo > b.hi);
    case WEFT_OP_GREATER:
        return truth_range(a.lo > b.hi, a.hi <= b.lo);
    case WEFT_OP_GREATER_EQUAL:
        return truth_range(a.lo >= b.hi, a.hi < b.lo);
    case WEFT_OP_EQUAL:
        return truth_range(same, apart);
    default:
        return truth_range(apart, same);
    }
}

static weft_range modulo_range(weft_range a, weft_range b, bool is_integer)
{
    if (!is_integer && !is_nonzero(b))
        return anything;
    if (!a.is_whole || !b.is_whole)
        return (weft_range){fmin(b.lo, 0), fmax(b.hi, 0), false};
    const bool is_exact = fabs(a.lo) < 0x1p52 && fabs(a.hi) < 0x1p52;
    if (is_exact && b.lo == b.hi && b.lo > 0 && floor(a.lo / b.lo) == floor(a.hi / b.lo))
        return (weft_range){real_modulo(a.lo, b.lo), real_modulo(a.hi, b.lo), true};
    return (weft_range){fmin(b.lo + 1, 0), fmax(b.hi - 1, 0), true};
}

static weft_range where_range(weft_range condition, weft_range a, weft_range b)
{
    if (is_nonzero(condition))
        return a;
    if (is_zero(condition))
        return b;
    return (weft_range){fmin(a.lo, b.lo), fmax(a.hi, b.hi), a.is_whole && b.is_whole};
}

/* An unbounded range also stands for NaN, so nothing but 0 or 1 is concluded from one. */
weft_range weft_operation_range(const weft_expr *expr, const weft_range *operands)
{
    const weft_op op = expr->op;
    const weft_range a = operands[0], b = operands[1];
    const bool bounded = is_bounded(a) && is_bounded(b), whole = a.is_whole && b.is_whole;
    if (op == WEFT_OP_NOT || (op >= WEFT_OP_LESS && op <= WEFT_OP_OR))
        return bounded ? logic_range(op, a, b) : truth_range(false, false);
    if (op == WEFT_OP_WHERE)
        return where_range(a, b, operands[2]);
    if (!bounded)
        return anything;
    switch (op) {
    case WEFT_OP_WHOLE:
        return (weft_range){floor(a.lo), ceil(a.hi), true};
    case WEFT_OP_NEGATE:
    case WEFT_OP_ADD:
    case WEFT_OP_SUBTRACT:
    case WEFT_OP_MULTIPLY:
    case WEFT_OP_MIN:
    case WEFT_OP_MAX:
        return corners(op, a, b, whole);
    case WEFT_OP_DIVIDE:
        return is_nonzero(b) ? corners(op, a, b, false) : anything;
    case WEFT_OP_FLOOR_DIVIDE: {
        const weft_range quotient = b.lo > 0 ? corners(WEFT_OP_DIVIDE, a, b, false) : anything;
        return (weft_range){floor(quotient.lo), floor(quotient.hi), is_bounded(quotient)};
    }
    case WEFT_OP_MODULO:
        return modulo_range(a, b, expr->is_integer);
    case WEFT_OP_ABS:
        return (weft_range){fmax(fmax(a.lo, -a.hi), 0), fmax(-a.lo, a.hi), a.is_whole};
    case WEFT_OP_FLOOR:
        return corners(op, a, b, true);
    case WEFT_OP_SQRT:
    case WEFT_OP_EXP:
    case WEFT_OP_LOG:
    case WEFT_OP_TANH:
    case WEFT_OP_ERF:
        return corners(op, a, b, false);
    case WEFT_OP_SIN:
    case WEFT_OP_COS:
        return (weft_range){-1, 1, false};
    default:
        return anything;
    }
}

static bool is_fixed(const weft_expr *expr, const weft_point *first, const weft_point *last)
{
    for (int axis = 0; expr->axes >> axis; axis++)
        if (expr->axes >> axis & 1 && first->axes[axis] != last->axes[axis])
            return false;
    for (int loop = 0; expr->loops >> loop; loop++)
        if (expr->loops >> loop & 1 && first->loops[loop] != last->loops[loop])
            return false;
    return true;
}

weft_range weft_expr_range(const weft_expr *expr, const weft_point *first, const weft_point *last)
{
    if (is_fixed(expr, first, last)) {
        const double value = weft_expr_value(expr, first).real;
        return isfinite(value) ? (weft_range){value, value, value == floor(value)} : anything;
    }
    if (expr->op == WEFT_OP_AXIS || expr->op == WEFT_OP_LOOP)
        return (weft_range){weft_expr_value(expr, first).real, weft_expr_value(expr, last).real, true};
    weft_range operands[3];
    for (int n = 0; n < 3; n++)
        operands[n] =
            n < expr->count ? weft_expr_range(expr->operands[n], first, last) : (weft_range){0, 0, true};
    const weft_range range = weft_operation_range(expr, operands);
    return expr->is_integer && weft_op_may_wrap(expr->op, range) ? weft_any_i64 : range;
}
