/* What the parts of the code generator share. A group becomes one function. Each of a node's expressions
 * becomes one statement, at the outermost level where its value is fixed, so fusion never changes a rounding.
 */
#ifndef WEFT_CODEGEN_EMIT_H
#define WEFT_CODEGEN_EMIT_H

#include <inttypes.h>

#include "plan/shares.h"

typedef enum { WEFT_UNUSED, WEFT_IN_CONDITION, WEFT_PER_TASK, WEFT_PER_ROW, WEFT_PER_CELL } weft_level;

typedef struct {
    weft_plan *plan;
    weft_text text;
    weft_names functions; /* by their text, so that equal ones are compiled once */
} weft_program;

typedef struct {
    const weft_expr *expr;
    weft_type type;
} weft_used_constant;

typedef struct {
    weft_program *program;
    weft_plan *plan;
    weft_arena *arena;
    const weft_kernel *kernel;
    const weft_group *group;
    int lanes;
    int last;        /* the axis along the row; -1 for a group without axes */
    int slices;      /* along axis 0, that one turn of the innermost loop works on */
    bool walks_rows; /* else there is no level for rows */
    weft_text text;
    int indent;
    WEFT_LIST(weft_used_constant) constants;
    /* The cells at hand: a vector that starts at `at` if is_single, else any from `at` on, with every lane
     * on. */
    int64_t at;
    bool is_single;
} weft_emitter;

typedef struct {
    weft_emitter *emit;
    const weft_node *node;
    int number; /* in its group */
    const char
        *row_test; /* the variable that says whether the node covers this row; NULL if it always does */
    /* By expression: */
    weft_level *levels;
    bool *is_vector;
    const weft_access **accesses;
    const weft_expr **stand_ins; /* for look-up indices on uniform rows */
    int body;                    /* the number of its body's function */
} weft_node_code;

/* emit.c */

void weft_line(weft_emitter *emit, const char *format, ...) WEFT_PRINTF(2, 3);
/* A line that ends in "{", and its end. */
void weft_open(weft_emitter *emit, const char *format, ...) WEFT_PRINTF(2, 3);
void weft_close(weft_emitter *emit);
#define weft_code(emit, ...) ((const char *)weft_arena_format((emit)->arena, __VA_ARGS__))
const char *weft_c_type(weft_arena *arena, weft_type type, int lanes);
/* `text` as another type. Reals go to the nearest integer, and saturate. */
const char *weft_convert(const weft_emitter *emit, const char *text, weft_type from, weft_type to, int lanes);
/* Only characters that are harmless in a comment or a string. */
const char *weft_harmless(weft_arena *arena, const char *text);
/* The number of the function with this text. *is_new says that the caller must write it out. */
int weft_function_number(weft_program *program, const char *text, bool *is_new);
/* Writes out a kernel, from its parameters on, unless the program has it already. Gives its number. */
int weft_add_kernel(weft_program *program, const char *name, size_t group_size, const char *text);
/* The variable that holds the position along an axis. */
char weft_axis_variable(int axis);

/* values.c */

weft_type weft_type_of(const weft_node_code *code, const weft_expr *expr);
/* An expression that has been emitted, or a constant, as this type; widened to a vector if lanes > 1. */
const char *weft_operand(const weft_node_code *code, const weft_expr *expr, weft_type type, int lanes);
void weft_emit_value(weft_node_code *code, const weft_expr *expr);
/* The lesser or greater of two variables; NaN if either is. */
const char *weft_extreme(const weft_emitter *emit, bool is_least, weft_type type, const char *a,
                         const char *b);

/* cells.c */

/* The lanes that lie in the node's box, as bits. */
unsigned weft_lanes_on(const weft_node_code *code);
/* Whether neighbouring lanes touch neighbouring cells, runs aside. */
bool weft_is_contiguous(const weft_emitter *emit, const weft_access *access);
/* Whether an index is a position plus a constant, and the same for all lanes. */
bool weft_is_plain_shift(const weft_emitter *emit, const weft_footprint *footprint);
const char *weft_buffer_variable(const weft_emitter *emit, int buffer);
/* As the kernel at hand sees the buffer, which may be through a window. */
const int64_t *weft_strides_of(const weft_emitter *emit, int buffer);
/* The value of a read, in the buffer's type. */
const char *weft_load(weft_node_code *code, const weft_expr *read);
/* A view's first cell. */
const char *weft_view_start(const weft_node_code *code, const weft_access *view);
void weft_emit_store(weft_node_code *code, const weft_access *access, const char *variable, int lanes);
/* `fresh` in the lanes that are on, `old` in the rest. Both are variables. */
const char *weft_blend(const weft_node_code *code, weft_type type, const char *fresh, const char *old);

/* gather.c */

void weft_emit_gather_setup(weft_node_code *code);
const char *weft_gather(weft_node_code *code, const weft_expr *gather);
void weft_emit_gather_check(weft_node_code *code);

/* bodies.c */

/* Adds a body to the program as weft_body_N, unless it is there, and gives N. `macros` hold for it alone. */
int weft_add_body(weft_emitter *emit, const weft_node *node, int lanes, const char *parameters,
                  const char *macros);
int weft_body_function(weft_emitter *emit, const weft_node *node);
/* The function to call for an operation. If it is the engine's own, its code is added to the program. */
const char *weft_function_for(weft_emitter *emit, weft_op op, weft_type type, int lanes);

/* views.c */

int weft_view_body_function(weft_emitter *emit, const weft_node *node);
void weft_emit_view_call(weft_node_code *code);
void weft_emit_cpu_view_group(weft_emitter *emit);

/* walks.c */

/* Their code comes last, because the user's files are not private to a body. */
void weft_generate_walks(weft_program *program);

/* node.c */

/* Starts a group's function: its condition, and all that is fixed for a task. */
weft_node_code *weft_begin_nodes(weft_emitter *emit);
void weft_end_nodes(weft_emitter *emit, weft_node_code *codes);
bool weft_covers_most_rows(const weft_node_code *code);
/* The node's code for rows on which its look-up indices are uniform, and which it covers if it covers most.
 * Emits what that lets it hoist. */
weft_node_code weft_assume_plain_row(const weft_node_code *code);
void weft_emit_level(weft_node_code *code, weft_level level);
void weft_declare_registers(weft_emitter *emit);
/* The node's work on the cells at hand, if `test` holds. `test` may be NULL. */
void weft_emit_cells(weft_node_code *code, const char *test);
void weft_begin_reduction(weft_node_code *code);
/* Stores the accumulated value: in the node's target, or as partial result number `slot`. */
void weft_end_reduction(weft_node_code *code, const char *slot);
/* "i >= 1 && i < 9" for the axes below `axes` on which the node covers less than its group; NULL for none. */
const char *weft_box_test(const weft_node_code *code, int axes);
const char *weft_box_bound(const weft_node_code *code, int axis, bool is_upper);

/* shape_*.c: the statements of a group's function, and of a kernel that makes these calls.
 */

typedef struct {
    const weft_kernel *kernel;
    const char **calls; /* by group: the call up to the shape's own arguments */
} weft_kernel_code;

void weft_emit_list_group(weft_emitter *emit);
void weft_emit_cpu_group(weft_emitter *emit);
void weft_emit_cpu_kernel(weft_emitter *emit, const weft_kernel_code *code);
void weft_emit_gpu_group(weft_emitter *emit);
void weft_emit_gpu_kernel(weft_emitter *emit, const weft_kernel_code *code);

#endif
