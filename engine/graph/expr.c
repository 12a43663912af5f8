#include "graph/expr.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "graph/evaluate.h"

#define REAL WEFT_GIVES_REAL
#define INTEGER WEFT_GIVES_INTEGER
#define LIKE WEFT_GIVES_LIKE_OPERANDS

const weft_op_info weft_ops[WEFT_OP_COUNT] = {
    [WEFT_OP_READ] = {NULL, 0, REAL, 2},
    [WEFT_OP_GATHER] = {"gather", 2, REAL, 3},
    [WEFT_OP_WHOLE] = {NULL, 0, INTEGER, 1},
    [WEFT_OP_NEGATE] = {"-", 0, LIKE, 1},
    [WEFT_OP_NOT] = {"!", 0, INTEGER, 1},
    [WEFT_OP_ADD] = {"+", 0, LIKE, 1},
    [WEFT_OP_SUBTRACT] = {"-", 0, LIKE, 1},
    [WEFT_OP_MULTIPLY] = {"*", 0, LIKE, 1},
    [WEFT_OP_DIVIDE] = {"/", 0, REAL, 10},
    [WEFT_OP_FLOOR_DIVIDE] = {"/", 0, INTEGER, 10},
    [WEFT_OP_MODULO] = {"%", 0, LIKE, 10},
    [WEFT_OP_LESS] = {"<", 0, INTEGER, 1},
    [WEFT_OP_LESS_EQUAL] = {"<=", 0, INTEGER, 1},
    [WEFT_OP_GREATER] = {">", 0, INTEGER, 1},
    [WEFT_OP_GREATER_EQUAL] = {">=", 0, INTEGER, 1},
    [WEFT_OP_EQUAL] = {"==", 0, INTEGER, 1},
    [WEFT_OP_NOT_EQUAL] = {"!=", 0, INTEGER, 1},
    [WEFT_OP_AND] = {"&&", 0, INTEGER, 1},
    [WEFT_OP_OR] = {"||", 0, INTEGER, 1},
    [WEFT_OP_WHERE] = {"where", 3, LIKE, 1},
    [WEFT_OP_MIN] = {"min", 2, LIKE, 2},
    [WEFT_OP_MAX] = {"max", 2, LIKE, 2},
    [WEFT_OP_ABS] = {"abs", 1, LIKE, 1},
    [WEFT_OP_FLOOR] = {"floor", 1, LIKE, 2},
    [WEFT_OP_SQRT] = {"sqrt", 1, REAL, 15},
    [WEFT_OP_EXP] = {"exp", 1, REAL, 40},
    [WEFT_OP_LOG] = {"log", 1, REAL, 50},
    [WEFT_OP_POW] = {"pow", 2, REAL, 400},
    [WEFT_OP_SIN] = {"sin", 1, REAL, 120},
    [WEFT_OP_COS] = {"cos", 1, REAL, 120},
    [WEFT_OP_TAN] = {"tan", 1, REAL, 150},
    [WEFT_OP_TANH] = {"tanh", 1, REAL, 150},
    [WEFT_OP_ATAN2] = {"atan2", 2, REAL, 150},
    [WEFT_OP_ERF] = {"erf", 1, REAL, 150},
    [WEFT_OP_UNIFORM] = {"uniform", 1, REAL, 150},
    [WEFT_OP_NORMAL] = {"normal", 1, REAL, 350},
    [WEFT_OP_COMPLEX] = {"complex", 2, REAL, 0},
    [WEFT_OP_REAL] = {"real", 1, REAL, 0},
    [WEFT_OP_IMAGINARY] = {"imag", 1, REAL, 0},
    [WEFT_OP_CONJUGATE] = {"conj", 1, REAL, 0},
};

/* Powers up to this one are written as products. */
enum { MAX_PRODUCT_POWER = 8 };

weft_value weft_integer(int64_t integer)
{
    return (weft_value){true, integer, (double)integer};
}

weft_value weft_real(double real)
{
    return (weft_value){false, 0, real};
}

/* What makes two expressions the same one. */
typedef struct {
    int64_t words[8 + WEFT_MAX_OPERANDS];
} identity;

static identity identity_of(const weft_expr *expr)
{
    identity key = {{expr->op, expr->which, expr->is_integer + 2 * expr->is_f64, expr->value.integer,
                     (int64_t)expr->origin}};
    memcpy(&key.words[5], &expr->value.real, sizeof(double));
    memcpy(&key.words[6], &expr->range.lo, sizeof(double));
    memcpy(&key.words[7], &expr->range.hi, sizeof(double));
    for (int n = 0; n < expr->count; n++)
        key.words[8 + n] = expr->operands[n]->id + 1;
    return key;
}

static const weft_expr **slot_for(const weft_pool *pool, const weft_expr *expr)
{
    const identity key = identity_of(expr);
    for (size_t at = XXH3_64bits(&key, sizeof key);; at++) {
        const weft_expr **slot = &pool->table[at % pool->table_size];
        if (!*slot)
            return slot;
        const identity other = identity_of(*slot);
        if (memcmp(&key, &other, sizeof key) == 0)
            return slot;
    }
}

static const weft_expr *intern(weft_pool *pool, weft_expr expr)
{
    if (2 * (size_t)pool->exprs.count >= pool->table_size) {
        pool->table_size = 4 * (size_t)pool->exprs.count + 16;
        pool->table = WEFT_NEW(pool->arena, const weft_expr *, pool->table_size);
        WEFT_EACH (id, pool->exprs)
            *slot_for(pool, pool->exprs.items[id]) = pool->exprs.items[id];
    }
    const weft_expr **slot = slot_for(pool, &expr);
    if (*slot)
        return *slot;
    expr.id = pool->exprs.count;
    expr.size = 1;
    for (int n = 0; n < expr.count; n++) {
        const weft_expr *operand = expr.operands[n];
        expr.reads |= operand->reads;
        expr.axes |= operand->axes;
        expr.loops |= operand->loops;
        expr.depth = WEFT_MAX(expr.depth, operand->depth + 1);
        expr.size = WEFT_MIN(expr.size + operand->size, INT_MAX / 8);
    }
    *slot = weft_arena_copy(pool->arena, &expr, 1, sizeof expr);
    WEFT_PUSH(pool->arena, pool->exprs, *slot);
    return *slot;
}

const weft_expr *weft_expr_constant(weft_pool *pool, weft_value value, uint64_t origin)
{
    weft_range range = {-INFINITY, INFINITY, false};
    if (isfinite(value.real))
        range = (weft_range){value.real, value.real, value.real == floor(value.real)};
    return intern(pool, (weft_expr){.op = WEFT_OP_CONSTANT,
                                    .value = value,
                                    .origin = origin,
                                    .range = range,
                                    .is_integer = value.is_integer});
}

const weft_expr *weft_expr_index(weft_pool *pool, weft_op op, int which, int64_t first, int64_t last)
{
    return intern(pool, (weft_expr){.op = op,
                                    .which = which,
                                    .range = {(double)first, (double)WEFT_MAX(first, last), true},
                                    .is_integer = true,
                                    .axes = op == WEFT_OP_AXIS ? 1U << which : 0,
                                    .loops = op == WEFT_OP_LOOP ? 1U << which : 0});
}

const weft_expr *weft_expr_read(weft_pool *pool, weft_op op, int buffer, weft_type type, int count,
                                const weft_expr *const *indices)
{
    weft_expr expr = {.op = op, .which = buffer, .count = count, .reads = true};
    expr.is_integer = weft_type_is_integer(type);
    expr.range = type == WEFT_U8    ? (weft_range){0, UINT8_MAX, true}
                 : type == WEFT_I32 ? (weft_range){INT32_MIN, INT32_MAX, true}
                 : type == WEFT_I64 ? weft_any_i64
                                    : (weft_range){-INFINITY, INFINITY, false};
    for (int n = 0; n < count; n++)
        expr.operands[n] = indices[n];
    return intern(pool, expr);
}

/* Doubles cannot tell 2^63 from the integers next to it, but a result that has wrapped has the other sign. */
static bool constant_overflows(const weft_expr *expr)
{
    if (!expr->is_integer || !weft_op_may_wrap(expr->op, expr->range))
        return false;
    const int64_t wrapped = weft_expr_value(expr, &(weft_point){0}).integer;
    return (wrapped < 0) != (expr->range.lo < 0);
}

static const weft_expr *fold(weft_pool *pool, const weft_expr *expr, bool overflows)
{
    weft_value values[3] = {weft_integer(0), weft_integer(0), weft_integer(0)};
    uint64_t origins[4] = {0};
    for (int n = 0; n < expr->count; n++) {
        const weft_value value = expr->operands[n]->value;
        values[n] = overflows ? weft_real(value.real) : value;
        origins[n] = expr->operands[n]->origin;
    }
    const bool from_params = origins[0] || origins[1] || origins[2];
    origins[3] = expr->op;
    return weft_expr_constant(pool, weft_op_value(expr->op, values),
                              from_params ? XXH3_64bits(origins, sizeof origins) : 0);
}

static const weft_expr *make(weft_pool *pool, weft_expr expr)
{
    const bool is_random = expr.op == WEFT_OP_UNIFORM || expr.op == WEFT_OP_NORMAL;
    weft_range ranges[WEFT_MAX_OPERANDS] = {{0, 0, true}, {0, 0, true}, {0, 0, true}};
    bool is_constant = !is_random, on_integers = true;
    for (int n = 0; n < expr.count; n++) {
        ranges[n] = expr.operands[n]->range;
        is_constant &= expr.operands[n]->op == WEFT_OP_CONSTANT;
        on_integers &= expr.operands[n]->is_integer || (expr.op == WEFT_OP_WHERE && n == 0);
    }
    expr.reads = is_random;
    expr.is_integer = weft_ops[expr.op].gives == INTEGER || (weft_ops[expr.op].gives == LIKE && on_integers);
    expr.range = weft_operation_range(&expr, ranges);
    const bool overflows =
        expr.is_integer && !(expr.range.lo >= weft_any_i64.lo && expr.range.hi <= weft_any_i64.hi);
    if (is_constant)
        return fold(pool, &expr, overflows || constant_overflows(&expr));
    if (overflows)
        expr.range = weft_any_i64;
    return intern(pool, expr);
}

static bool is_literal(const weft_expr *expr, int64_t integer)
{
    return expr->op == WEFT_OP_CONSTANT && !expr->origin && expr->is_integer &&
           expr->value.integer == integer;
}

static const weft_expr *as_product(weft_pool *pool, const weft_expr *base, int power)
{
    if (power == 1)
        return base;
    const weft_expr *root = as_product(pool, base, power / 2);
    const weft_expr *square = weft_expr_binary(pool, WEFT_OP_MULTIPLY, root, root);
    return power % 2 ? weft_expr_binary(pool, WEFT_OP_MULTIPLY, square, base) : square;
}

/* NULL unless a product gives the same value. */
static const weft_expr *simpler_power(weft_pool *pool, const weft_expr *base, const weft_expr *exponent)
{
    const double power = exponent->value.real;
    if (exponent->op != WEFT_OP_CONSTANT || !exponent->range.is_whole || power < 1)
        return NULL;
    const bool fits = pow(fmax(-base->range.lo, base->range.hi), power) < 0x1p63;
    if (base->is_integer && base->op == WEFT_OP_CONSTANT)
        return fits && power < 64 ? as_product(pool, base, (int)power) : NULL;
    if (exponent->origin || power > MAX_PRODUCT_POWER || (base->is_integer && !fits))
        return NULL;
    return as_product(pool, base, (int)power);
}

/* NULL if there is nothing simpler. Reals keep their rounding, signs of zero aside. */
static const weft_expr *simpler(weft_pool *pool, weft_op op, const weft_expr *a, const weft_expr *b)
{
    switch (op) {
    case WEFT_OP_ADD:
        return is_literal(a, 0) ? b : is_literal(b, 0) ? a : NULL;
    case WEFT_OP_SUBTRACT:
        return is_literal(b, 0) ? a : NULL;
    case WEFT_OP_MULTIPLY:
        return is_literal(a, 1) ? b : is_literal(b, 1) ? a : NULL;
    case WEFT_OP_POW:
        return simpler_power(pool, a, b);
    case WEFT_OP_FLOOR:
        if (a->op == WEFT_OP_DIVIDE && a->operands[0]->is_integer && a->operands[1]->is_integer &&
            a->operands[1]->range.lo > 0)
            return weft_expr_apply(pool, WEFT_OP_FLOOR_DIVIDE, 2, a->operands);
        if (a->op == WEFT_OP_CONSTANT && !a->is_integer && fabs(a->value.real) < 0x1p53)
            return weft_expr_constant(pool, weft_integer((int64_t)floor(a->value.real)), a->origin);
        return a->is_integer ? a : NULL;
    default:
        return NULL;
    }
}

const weft_expr *weft_expr_apply(weft_pool *pool, weft_op op, int count, const weft_expr *const *operands)
{
    const weft_expr *simple = simpler(pool, op, operands[0], operands[count - 1]);
    if (simple)
        return simple;
    weft_expr expr = {.op = op, .count = count};
    for (int n = 0; n < count; n++)
        expr.operands[n] = operands[n];
    return make(pool, expr);
}

const weft_expr *weft_expr_binary(weft_pool *pool, weft_op op, const weft_expr *a, const weft_expr *b)
{
    return weft_expr_apply(pool, op, 2, (const weft_expr *[]){a, b});
}

typedef struct {
    weft_pool *pool;
    const int64_t *offsets; /* NULL to leave the axes as they are */
    bool to_f64;
    const weft_expr **done; /* by id */
} rewriting;

static const weft_expr *rewrite(const rewriting *how, const weft_expr *old)
{
    if (old->op == WEFT_OP_AXIS && how->offsets)
        return weft_expr_binary(how->pool, WEFT_OP_ADD, old,
                                weft_expr_constant(how->pool, weft_integer(how->offsets[old->which]), 0));
    if (!old->count)
        return old;
    if (!how->done[old->id]) {
        weft_expr expr = {.op = old->op, .which = old->which, .count = old->count, .is_f64 = old->is_f64};
        for (int n = 0; n < old->count; n++) {
            expr.operands[n] = rewrite(how, old->operands[n]);
            expr.is_f64 |= how->to_f64 && !(old->is_integer && old->operands[n]->is_integer);
        }
        const bool is_read = old->op == WEFT_OP_READ || old->op == WEFT_OP_GATHER;
        expr.reads = is_read;
        expr.is_integer = old->is_integer;
        expr.range = old->range;
        how->done[old->id] = is_read ? intern(how->pool, expr) : make(how->pool, expr);
    }
    return how->done[old->id];
}

const weft_expr *weft_expr_in_f64(weft_pool *pool, const weft_expr *expr)
{
    const weft_expr **done = WEFT_NEW(pool->arena, const weft_expr *, expr->id + 1);
    return rewrite(&(rewriting){pool, NULL, true, done}, expr);
}

static bool is_integer_throughout(const weft_expr *expr)
{
    for (int n = 0; n < expr->count; n++)
        if (!is_integer_throughout(expr->operands[n]))
            return false;
    return expr->is_integer;
}

/* Whole constants that were written as reals, such as n/2, need not make a sum real. NULL if others do, or if
 * integers could wrap where the reals do not. */
static const weft_expr *on_integers(weft_pool *pool, const weft_expr *expr)
{
    if (is_integer_throughout(expr))
        return expr;
    if (expr->op == WEFT_OP_CONSTANT)
        return expr->range.is_whole && fabs(expr->value.real) < 0x1p53
                   ? weft_expr_constant(pool, weft_integer((int64_t)expr->value.real), expr->origin)
                   : NULL;
    const bool is_quotient = expr->op == WEFT_OP_FLOOR && expr->operands[0]->op == WEFT_OP_DIVIDE;
    const weft_expr *step = is_quotient ? expr->operands[0] : expr, *operands[WEFT_MAX_OPERANDS] = {0};
    if (weft_ops[expr->op].gives == REAL || expr->op == WEFT_OP_WHOLE || step->count < 1 ||
        weft_op_may_wrap(expr->op, expr->range))
        return NULL;
    for (int n = 0; n < step->count; n++) {
        operands[n] = on_integers(pool, step->operands[n]);
        if (!operands[n])
            return NULL;
    }
    if (is_quotient && !(step->operands[1]->range.lo > 0))
        return NULL;
    return weft_expr_apply(pool, is_quotient ? WEFT_OP_FLOOR_DIVIDE : expr->op, step->count, operands);
}

const weft_expr *weft_expr_as_integer(weft_pool *pool, const weft_expr *expr)
{
    const weft_expr *exact = on_integers(pool, expr);
    if (exact)
        return exact;
    expr = weft_expr_in_f64(pool, expr);
    if (expr->is_integer)
        return expr;
    return make(pool, (weft_expr){.op = WEFT_OP_WHOLE, .count = 1, .operands = {expr}, .is_f64 = true});
}

const weft_expr *weft_expr_shift(weft_pool *pool, const weft_expr *expr, const int64_t *offsets)
{
    const weft_expr **done = WEFT_NEW(pool->arena, const weft_expr *, expr->id + 1);
    return rewrite(&(rewriting){pool, offsets, false, done}, expr);
}
