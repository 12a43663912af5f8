/* Expressions as a DAG. Each node of a graph has a pool of its own, in which equal expressions are one
 * object, constants are folded, and operands come before what uses them. */
#ifndef WEFT_GRAPH_EXPR_H
#define WEFT_GRAPH_EXPR_H

#include "base/arena.h"
#include "weft/array.h"

enum {
    WEFT_MAX_LOOP_DEPTH = 16,
    WEFT_MAX_OPERANDS = 1 + WEFT_MAX_RANK,
    WEFT_ITEM_AXIS = WEFT_MAX_RANK, /* on a list, an item's number counts as one more position */
    WEFT_POSITIONS,
};

typedef enum {
    WEFT_OP_CONSTANT,
    WEFT_OP_AXIS,   /* `which` is the axis */
    WEFT_OP_LOOP,   /* `which` is the loop's depth, 0 outermost */
    WEFT_OP_READ,   /* `which` is the buffer as the file named it; the operands are its indices */
    WEFT_OP_GATHER, /* the same, with one index that may come from data */
    WEFT_OP_WHOLE,  /* a real that was proved whole, as an integer */
    WEFT_OP_NEGATE,
    WEFT_OP_NOT,
    WEFT_OP_ADD,
    WEFT_OP_SUBTRACT,
    WEFT_OP_MULTIPLY,
    WEFT_OP_DIVIDE,
    WEFT_OP_FLOOR_DIVIDE, /* floor(a / b) of integers with b > 0 */
    WEFT_OP_MODULO,
    WEFT_OP_LESS,
    WEFT_OP_LESS_EQUAL,
    WEFT_OP_GREATER,
    WEFT_OP_GREATER_EQUAL,
    WEFT_OP_EQUAL,
    WEFT_OP_NOT_EQUAL,
    WEFT_OP_AND,
    WEFT_OP_OR,
    WEFT_OP_WHERE,
    WEFT_OP_MIN,
    WEFT_OP_MAX,
    WEFT_OP_ABS,
    WEFT_OP_FLOOR,
    WEFT_OP_SQRT,
    WEFT_OP_EXP,
    WEFT_OP_LOG,
    WEFT_OP_POW,
    WEFT_OP_SIN,
    WEFT_OP_COS,
    WEFT_OP_TAN,
    WEFT_OP_TANH,
    WEFT_OP_ATAN2,
    WEFT_OP_ERF,
    WEFT_OP_UNIFORM, /* the operands are the seed and the position along four axes */
    WEFT_OP_NORMAL,
    /* These are in no pool; see graph/complex.h. */
    WEFT_OP_COMPLEX,
    WEFT_OP_REAL,
    WEFT_OP_IMAGINARY,
    WEFT_OP_CONJUGATE,
    WEFT_OP_COUNT,
} weft_op;

typedef struct {
    const char *spelling; /* the same in a graph file and in OpenCL C */
    int arguments;        /* 0 unless a graph file calls it as a function */
    enum { WEFT_GIVES_REAL, WEFT_GIVES_INTEGER, WEFT_GIVES_LIKE_OPERANDS } gives;
    int cost; /* in additions, roughly */
} weft_op_info;

extern const weft_op_info weft_ops[WEFT_OP_COUNT];

typedef struct {
    bool is_integer;
    int64_t integer;
    double real; /* set for integers too */
} weft_value;

/* Bounds on the values that an expression can take, both included. */
typedef struct {
    double lo, hi;
    bool is_whole;
} weft_range;

typedef struct weft_expr {
    weft_op op;
    int id; /* its position in the pool */
    int which;
    int count;
    const struct weft_expr *operands[WEFT_MAX_OPERANDS];
    weft_value value;
    /* Of a constant, a hash of the params that it came from, or 0. Kernels take such constants as data. */
    uint64_t origin;
    weft_range range;
    bool is_integer;
    bool is_f64; /* whatever the node's type, because the host evaluates it too and both must agree */
    bool reads;  /* it depends on a buffer or a random number */
    unsigned axes, loops; /* bit masks of the indices that it depends on */
    int depth;
    int size; /* as a tree, up to INT_MAX / 8 */
} weft_expr;

typedef struct {
    weft_arena *arena; /* set this and zero the rest */
    WEFT_LIST(const weft_expr *) exprs;
    const weft_expr **table;
    size_t table_size;
} weft_pool;

weft_value weft_integer(int64_t integer);
weft_value weft_real(double real);

const weft_expr *weft_expr_constant(weft_pool *pool, weft_value value, uint64_t origin);
/* An axis or a loop index that takes the values first to last. */
const weft_expr *weft_expr_index(weft_pool *pool, weft_op op, int which, int64_t first, int64_t last);
const weft_expr *weft_expr_read(weft_pool *pool, weft_op op, int buffer, weft_type type, int count,
                                const weft_expr *const *indices);
const weft_expr *weft_expr_apply(weft_pool *pool, weft_op op, int count, const weft_expr *const *operands);
const weft_expr *weft_expr_binary(weft_pool *pool, weft_op op, const weft_expr *a, const weft_expr *b);

/* The same expression, with its real arithmetic in f64. */
const weft_expr *weft_expr_in_f64(weft_pool *pool, const weft_expr *expr);
/* The same expression as an integer. The caller proves that it is whole. */
const weft_expr *weft_expr_as_integer(weft_pool *pool, const weft_expr *expr);
/* The expression's value at the cell that lies `offsets` away. */
const weft_expr *weft_expr_shift(weft_pool *pool, const weft_expr *expr, const int64_t *offsets);

#endif
