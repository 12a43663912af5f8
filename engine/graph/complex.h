/* Complex values. They exist only while a node is read: as pairs of real expressions, so the planner and the
 * code generator know none. */
#ifndef WEFT_GRAPH_COMPLEX_H
#define WEFT_GRAPH_COMPLEX_H

#include "graph/expr.h"

static inline bool weft_is_complex(const weft_expr *expr)
{
    return expr->op == WEFT_OP_COMPLEX;
}

const weft_expr *weft_complex(weft_pool *pool, const weft_expr *real, const weft_expr *imaginary);
/* These take real values too. */
const weft_expr *weft_real_part(const weft_expr *expr);
const weft_expr *weft_imaginary_part(weft_pool *pool, const weft_expr *expr);
/* weft_expr_apply for operands that may be complex. NULL if the operation takes no such operand. */
const weft_expr *weft_complex_apply(weft_pool *pool, weft_op op, int count, const weft_expr *const *operands);

#endif
