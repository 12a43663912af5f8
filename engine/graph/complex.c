#include "graph/complex.h"

#include <math.h>

#define BINARY(op, a, b) weft_expr_binary(pool, WEFT_OP_##op, (a), (b))
#define UNARY(op, a) weft_expr_apply(pool, WEFT_OP_##op, 1, (const weft_expr *[]){(a)})

typedef struct {
    const weft_expr *re, *im;
} parts;

static const weft_expr *whole(weft_pool *pool, int64_t value)
{
    return weft_expr_constant(pool, weft_integer(value), 0);
}

const weft_expr *weft_complex(weft_pool *pool, const weft_expr *real, const weft_expr *imaginary)
{
    const weft_expr pair = {.op = WEFT_OP_COMPLEX,
                            .count = 2,
                            .operands = {real, imaginary},
                            .depth = WEFT_MAX(real->depth, imaginary->depth)};
    return weft_arena_copy(pool->arena, &pair, 1, sizeof pair);
}

const weft_expr *weft_real_part(const weft_expr *expr)
{
    return weft_is_complex(expr) ? expr->operands[0] : expr;
}

const weft_expr *weft_imaginary_part(weft_pool *pool, const weft_expr *expr)
{
    return weft_is_complex(expr) ? expr->operands[1] : whole(pool, 0);
}

static parts parts_of(weft_pool *pool, const weft_expr *expr)
{
    return (parts){weft_real_part(expr), weft_imaginary_part(pool, expr)};
}

/* The 0 in complex(0, k) or in a real operand stands for no part, and costs nothing. */
static bool is_absent(const weft_expr *part)
{
    return part->op == WEFT_OP_CONSTANT && !part->origin && part->is_integer && part->value.integer == 0;
}

static const weft_expr *times(weft_pool *pool, const weft_expr *a, const weft_expr *b)
{
    return is_absent(a) ? a : is_absent(b) ? b : BINARY(MULTIPLY, a, b);
}

static const weft_expr *plus(weft_pool *pool, const weft_expr *a, const weft_expr *b)
{
    return is_absent(a) ? b : is_absent(b) ? a : BINARY(ADD, a, b);
}

static const weft_expr *minus(weft_pool *pool, const weft_expr *a, const weft_expr *b)
{
    return is_absent(b) ? a : is_absent(a) ? UNARY(NEGATE, b) : BINARY(SUBTRACT, a, b);
}

static const weft_expr *choice(weft_pool *pool, const weft_expr *test, const weft_expr *a, const weft_expr *b)
{
    return weft_expr_apply(pool, WEFT_OP_WHERE, 3, (const weft_expr *[]){test, a, b});
}

static parts product(weft_pool *pool, parts a, parts b)
{
    return (parts){minus(pool, times(pool, a.re, b.re), times(pool, a.im, b.im)),
                   plus(pool, times(pool, a.re, b.im), times(pool, a.im, b.re))};
}

static const weft_expr *over(weft_pool *pool, parts a, const weft_expr *divisor)
{
    return weft_complex(pool, BINARY(DIVIDE, a.re, divisor), BINARY(DIVIDE, a.im, divisor));
}

/* Scaled, so that no square overflows. */
static const weft_expr *quotient(weft_pool *pool, parts a, parts b)
{
    if (is_absent(b.im))
        return over(pool, a, b.re);
    const weft_expr *scale = BINARY(MAX, UNARY(ABS, b.re), UNARY(ABS, b.im));
    const parts conjugate = {BINARY(DIVIDE, b.re, scale), UNARY(NEGATE, BINARY(DIVIDE, b.im, scale))};
    return over(pool, product(pool, a, conjugate), product(pool, b, conjugate).re);
}

static const weft_expr *magnitude(weft_pool *pool, parts a)
{
    const weft_expr *larger = BINARY(MAX, UNARY(ABS, a.re), UNARY(ABS, a.im));
    const weft_expr *ratio = BINARY(DIVIDE, BINARY(MIN, UNARY(ABS, a.re), UNARY(ABS, a.im)), larger);
    const weft_expr *scaled =
        BINARY(MULTIPLY, larger, UNARY(SQRT, BINARY(ADD, whole(pool, 1), BINARY(MULTIPLY, ratio, ratio))));
    /* The ratio is NaN for two zeros or two infinities. */
    return choice(pool, BINARY(LESS_EQUAL, ratio, whole(pool, 1)), scaled, larger);
}

static const weft_expr *joined(weft_pool *pool, parts a)
{
    return weft_complex(pool, a.re, a.im);
}

static const weft_expr *apply_to_one(weft_pool *pool, weft_op op, parts a)
{
    switch (op) {
    case WEFT_OP_REAL:
        return a.re;
    case WEFT_OP_IMAGINARY:
        return a.im;
    case WEFT_OP_CONJUGATE:
        return is_absent(a.im) ? a.re : weft_complex(pool, a.re, UNARY(NEGATE, a.im));
    case WEFT_OP_NEGATE:
        return weft_complex(pool, UNARY(NEGATE, a.re), UNARY(NEGATE, a.im));
    case WEFT_OP_ABS:
        return magnitude(pool, a);
    case WEFT_OP_EXP:
        return joined(pool, product(pool, (parts){UNARY(EXP, a.re), whole(pool, 0)},
                                    (parts){UNARY(COS, a.im), UNARY(SIN, a.im)}));
    default:
        return NULL;
    }
}

static const weft_expr *apply_to_two(weft_pool *pool, weft_op op, parts a, parts b)
{
    switch (op) {
    case WEFT_OP_ADD:
        return weft_complex(pool, plus(pool, a.re, b.re), plus(pool, a.im, b.im));
    case WEFT_OP_SUBTRACT:
        return weft_complex(pool, minus(pool, a.re, b.re), minus(pool, a.im, b.im));
    case WEFT_OP_MULTIPLY:
        return joined(pool, product(pool, a, b));
    case WEFT_OP_DIVIDE:
        return quotient(pool, a, b);
    case WEFT_OP_EQUAL:
        return BINARY(AND, BINARY(EQUAL, a.re, b.re), BINARY(EQUAL, a.im, b.im));
    case WEFT_OP_NOT_EQUAL:
        return BINARY(OR, BINARY(NOT_EQUAL, a.re, b.re), BINARY(NOT_EQUAL, a.im, b.im));
    default:
        return NULL;
    }
}

const weft_expr *weft_complex_apply(weft_pool *pool, weft_op op, int count, const weft_expr *const *operands)
{
    bool has_complex = false;
    for (int n = 0; n < count; n++)
        has_complex |= weft_is_complex(operands[n]);
    if (!has_complex && op < WEFT_OP_COMPLEX)
        return weft_expr_apply(pool, op, count, operands);
    if (op == WEFT_OP_COMPLEX)
        return has_complex ? NULL : weft_complex(pool, operands[0], operands[1]);
    if (count == 1)
        return apply_to_one(pool, op, parts_of(pool, operands[0]));
    const parts a = parts_of(pool, operands[count - 2]), b = parts_of(pool, operands[count - 1]);
    if (op != WEFT_OP_WHERE)
        return apply_to_two(pool, op, a, b);
    if (weft_is_complex(operands[0]))
        return NULL;
    return weft_complex(pool, choice(pool, operands[0], a.re, b.re), choice(pool, operands[0], a.im, b.im));
}
