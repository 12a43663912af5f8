/* Values and bounds of expressions on the host: for constants, loop counts and the proof of indices. */
#ifndef WEFT_GRAPH_EVALUATE_H
#define WEFT_GRAPH_EVALUATE_H

#include "graph/expr.h"

typedef struct {
    int64_t axes[WEFT_POSITIONS];
    int64_t loops[WEFT_MAX_LOOP_DEPTH];
} weft_point;

/* The range of an integer that may have wrapped. */
extern const weft_range weft_any_i64;
/* Whether the operation, on integers, may wrap. `result` bounds its true values. */
bool weft_op_may_wrap(weft_op op, weft_range result);

/* One operation on known operands. */
weft_value weft_op_value(weft_op op, const weft_value *operands);
/* One operation on bounded operands. */
weft_range weft_operation_range(const weft_expr *expr, const weft_range *operands);

/* These two take an expression that reads nothing. Their cost is its size as a tree. */
weft_value weft_expr_value(const weft_expr *expr, const weft_point *at);
weft_range weft_expr_range(const weft_expr *expr, const weft_point *first, const weft_point *last);

int64_t weft_floor_divide(int64_t a, int64_t b);

#endif
