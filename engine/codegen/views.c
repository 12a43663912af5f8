/* The call of a line or item body, and the macros through which it reaches its views.
 *
 * A line body works on a vector of lines. Where those lie side by side in memory it loads and stores them in
 * place. Any other view is staged: copied to a private array of vectors before the body, and back after it.
 */
#include "codegen/emit.h"

#include "plan/lines.h"

enum { QUAD_BYTES = 16, NEAR_SCRATCH_BYTES = 16 << 10 };

typedef struct {
    int number;
    const weft_access *access;
    weft_view_route route;
    const char *cell, *vector; /* the buffer's type, for one lane and for all */
    weft_type type;
    int rank; /* its whole axes */
    int64_t extents[WEFT_MAX_RANK], strides[WEFT_MAX_RANK], cells;
    int64_t lane_stride;
    bool is_prefetched;
} view_code;

static view_code view_code_of(const weft_emitter *emit, const weft_node *node, int number)
{
    const weft_access *access = &node->accesses.items[node->body->views.items[number].access];
    const weft_placed *placed = &emit->plan->buffers.items[access->buffer];
    const weft_array *form = &placed->buffer.form;
    const int64_t *strides = weft_strides_of(emit, access->buffer);
    view_code view = {.number = number,
                      .access = access,
                      .route = weft_view_route_of(emit->plan, node, access, emit->group->lanes),
                      .cell = weft_c_type(emit->arena, form->type, 1),
                      .vector = weft_c_type(emit->arena, form->type, emit->group->lanes),
                      .type = form->type,
                      .cells = 1};
    for (int axis = 0; axis < form->rank; axis++) {
        if (access->axes[axis].follows == node->body->lane_axis && access->axes[axis].index)
            view.lane_stride += strides[axis];
        if (access->axes[axis].index)
            continue;
        view.extents[view.rank] = form->shape[axis];
        view.strides[view.rank++] = strides[axis];
        view.cells *= form->shape[axis];
    }
    view.is_prefetched = emit->group->lanes > 1 && view.route != WEFT_VIEW_SCALAR &&
                         (!placed->slot_bytes || placed->slot_bytes > NEAR_SCRATCH_BYTES);
    return view;
}

static void define_access(const weft_emitter *emit, weft_text *to, const char *macro, const view_code *view,
                          bool takes_value, const char *meaning)
{
    const int length = WEFT_MAX(3 * view->rank - 2, 0);
    weft_text_add(to, "#define weft_%s_%d(%.*s%s) (%s)\n", macro, view->number, length, "a, b, c, d",
                  !takes_value ? "" : weft_code(emit, "%svalue", length ? ", " : ""), meaning);
}

/* No processor foresees a line's strides, so each access asks for its counterpart in a later vector of lines.
 * A staged view's next lines are one stretch of memory. A function does it, since an index may be n++. */
static const char *with_prefetch(const weft_emitter *emit, const view_code *view, const char *offset,
                                 weft_text *to)
{
    const int lanes = emit->group->lanes;
    const bool is_staged = view->route == WEFT_VIEW_STAGED;
    weft_text_add(
        to,
        "__attribute__((always_inline)) static inline long weft_fetch_%d(global const %s *start, long at)\n"
        "{ PREFETCH(start + %s); return at; }\n",
        view->number, view->cell,
        is_staged ? weft_code(emit, "(at + %" PRId64 ") * %d", view->lane_stride, lanes)
                  : weft_code(emit, "at + %d", 2 * lanes));
    return weft_code(emit, "weft_fetch_%d(weft_%s%d, %s)", view->number, is_staged ? "base" : "view",
                     view->number, offset);
}

/* Past the end of a line comes the start of the next vector of lines. */
static const char *look_ahead(const weft_emitter *emit, const view_code *view, const char *offset)
{
    if (!view->is_prefetched || view->route != WEFT_VIEW_IN_PLACE)
        return "(void)0";
    return weft_code(emit, "PREFETCH(weft_view%d + %s + ((a) < %" PRId64 " ? 0 : %" PRId64 "))", view->number,
                     offset, view->extents[0], emit->group->lanes - view->extents[0] * view->strides[0]);
}

static void define_view(const weft_emitter *emit, const weft_node *node, const view_code *view, weft_text *to)
{
    const int lanes = emit->group->lanes;
    const char *offset = "0";
    int64_t dense = view->cells;
    for (int axis = 0; axis < view->rank; axis++) {
        dense /= WEFT_MAX(view->extents[axis], 1);
        offset = weft_code(emit, "%s + (long)(%c) * %" PRId64, offset, 'a' + axis,
                           view->route == WEFT_VIEW_STAGED ? dense : view->strides[axis]);
        weft_text_add(to, "#define weft_STRIDE_%d_%d %" PRId64 "\n", view->number, axis, view->strides[axis]);
    }
    if (node->body->looks_ahead)
        define_access(emit, to, "AHEAD", view, false, look_ahead(emit, view, offset));
    else if (view->is_prefetched)
        offset = with_prefetch(emit, view, offset, to);
    const char *place = weft_code(emit, "weft_view%d[%s]", view->number, offset), *value = "(lanes)(value)";
    const char *got = place;
    if (view->route == WEFT_VIEW_IN_PLACE) {
        place = lanes > 1 ? weft_code(emit, "VECTOR_AT(%s, %s)", view->vector, place) : place;
        got = weft_convert(emit, place, view->type, node->real, lanes);
        value = weft_convert(emit, value, node->real, view->type, lanes);
    } else if (view->route == WEFT_VIEW_SCALAR) {
        value = node->body->kind == WEFT_ITEM_BODY ? "(value)"
                                                   : weft_convert(emit, value, node->real, view->type, 1);
    }
    define_access(emit, to, "GET", view, false, got);
    define_access(emit, to, "PUT", view, true, weft_code(emit, "%s = %s", place, value));
    if (node->body->kind == WEFT_ITEM_BODY) {
        define_access(emit, to, "AT", view, false, place);
        define_access(emit, to, "ADD", view, true,
                      view->access->is_private
                          ? weft_code(emit, "(void)(*(global ulong *)&%s += (long)(value))", place)
                          : weft_code(emit, "(void)atom_add(&%s, (long)(value))", place));
    }
}

static weft_type input_type(const weft_node *node, int input)
{
    const bool is_scalar = node->body->is_param.items[input] || node->body->kind == WEFT_ITEM_BODY;
    return is_scalar && node->body->inputs.items[input]->is_integer ? WEFT_I64 : node->real;
}

static const char *constness(const view_code *view)
{
    return view->access->mode & WEFT_WRITE ? "" : "const ";
}

int weft_view_body_function(weft_emitter *emit, const weft_node *node)
{
    const weft_body *body = node->body;
    weft_text parameters = {.arena = emit->arena}, macros = {.arena = emit->arena};
    WEFT_EACH (n, body->inputs)
        weft_text_add(
            &parameters, "const %s weft_in%d, ",
            weft_c_type(emit->arena, input_type(node, n), body->is_param.items[n] ? 1 : emit->group->lanes),
            n);
    WEFT_EACH (n, body->views) {
        const view_code view = view_code_of(emit, node, n);
        const bool is_staged = view.route == WEFT_VIEW_STAGED;
        if (is_staged)
            weft_text_add(&parameters, "global const %s *weft_base%d, ", view.cell, n);
        weft_text_add(&parameters, "%s%s%s *weft_view%d%s", is_staged ? "" : "global ", constness(&view),
                      is_staged ? "lanes" : view.cell, n, n + 1 < body->views.count ? ", " : "");
        define_view(emit, node, &view, &macros);
    }
    return weft_add_body(emit, node, emit->group->lanes, weft_text_string(&parameters),
                         weft_text_string(&macros));
}

static void emit_base(weft_node_code *code, const view_code *view)
{
    const int64_t slice = code->emit->plan->buffers.items[view->access->buffer].strides[0];
    weft_line(code->emit, "global %s%s *const base%d = &%s%s;", constness(view), view->cell, view->number,
              weft_view_start(code, view->access),
              view->access->is_private ? weft_code(code->emit, " + get_global_id(0) * %" PRId64, slice) : "");
}

/* The even or odd elements of each 16 bytes of two vectors: one instruction, and a step of a transposition.
 */
static const char *alternate(const weft_emitter *emit, const view_code *view, const char *a, const char *b,
                             int parity)
{
    const int quad = QUAD_BYTES / (int)weft_type_size(view->type);
    weft_text text = {.arena = emit->arena};
    for (int first = 0; first < emit->group->lanes; first += quad)
        for (int side = 0; side < 2; side++) {
            weft_text_add(&text, "%s%s.s", text.length ? ", " : "", side ? b : a);
            for (int lane = first + parity; lane < first + quad; lane += 2)
                weft_text_add(&text, "%x", lane);
        }
    return weft_code(emit, "(%s)(%s)", view->vector, weft_text_string(&text));
}

/* Transposes each square of 16 bytes a side in w0_0, w0_1 and so on. Gives the number of the last round. */
static int emit_squares(weft_emitter *emit, const view_code *view, int quad)
{
    int round = 0;
    for (; 1 << round < quad; round++)
        for (int n = 0; n < quad; n++)
            weft_line(emit, "const %s w%d_%d = %s;", view->vector, round + 1, n,
                      alternate(emit, view, weft_code(emit, "w%d_%d", round, 2 * n % quad),
                                weft_code(emit, "w%d_%d", round, 2 * n % quad + 1), 2 * n >= quad));
    return round;
}

static const char *quad_of_row(const weft_emitter *emit, const view_code *view, int quad, int lane)
{
    return weft_code(emit, "VECTOR_AT(%s%d, base%d[min(%dL, last_lane) * %" PRId64 " + at])", view->cell,
                     quad, view->number, lane, view->lane_stride);
}

/* Lanes past the box repeat its last line, and are stored before it. */
static void emit_transposed_copy(weft_emitter *emit, const view_code *view, bool loads)
{
    const int lanes = emit->group->lanes, quad = QUAD_BYTES / (int)weft_type_size(view->type);
    weft_line(emit, "#pragma unroll 1");
    weft_open(emit, "for (long next = 0; next < %" PRId64 "; next += %d) ", view->cells, quad);
    weft_line(emit, "const long at = %s;",
              view->cells % quad ? weft_code(emit, "min(next, %" PRId64 "L)", view->cells - quad) : "next");
    for (int n = 0; n < quad; n++) {
        weft_text rows = {.arena = emit->arena};
        for (int lane = n; lane < lanes; lane += quad)
            weft_text_add(&rows, "%s%s", rows.length ? ", " : "", quad_of_row(emit, view, quad, lane));
        weft_line(emit, "const %s w0_%d = %s;", view->vector, n,
                  loads ? weft_code(emit, "(%s)(%s)", view->vector, weft_text_string(&rows))
                        : weft_code(emit, "staged%d[at + %d]", view->number, n));
    }
    const int round = emit_squares(emit, view, quad);
    for (int n = 0; n < quad && loads; n++)
        weft_line(emit, "staged%d[at + %d] = w%d_%d;", view->number, n, round, n);
    for (int lane = lanes - 1; lane >= 0 && !loads; lane--)
        weft_line(emit, "%s = w%d_%d.s%.*s;", quad_of_row(emit, view, quad, lane), round, lane % quad, quad,
                  "0123456789abcdef" + lane / quad * quad);
    weft_close(emit);
}

static void emit_plain_copy(weft_node_code *code, const view_code *view, bool loads)
{
    weft_emitter *emit = code->emit;
    const weft_type real = code->node->real;
    const char *offset = weft_code(emit, "min(lane, last_lane) * %" PRId64, view->lane_stride);
    int64_t dense = view->cells;
    for (int axis = 0; axis < view->rank; axis++) {
        dense /= WEFT_MAX(view->extents[axis], 1);
        offset = weft_code(emit, "%s + at / %" PRId64 " %% %" PRId64 " * %" PRId64, offset,
                           WEFT_MAX(dense, 1), WEFT_MAX(view->extents[axis], 1), view->strides[axis]);
    }
    const char *cell = weft_code(emit, "base%d[%s]", view->number, offset);
    const char *own =
        weft_code(emit, "((%s *)&staged%d[at])[lane]", weft_c_type(emit->arena, real, 1), view->number);
    weft_line(emit, "#pragma unroll 1");
    weft_open(emit, "for (long at = 0; at < %" PRId64 "; at++) ", view->cells);
    weft_line(
        emit, "for (long lane = %d; lane >= 0; lane--) %s = %s;", emit->group->lanes - 1, loads ? own : cell,
        loads ? weft_convert(emit, cell, view->type, real, 1) : weft_convert(emit, own, real, view->type, 1));
    weft_close(emit);
}

static void emit_copy(weft_node_code *code, const view_code *view, weft_mode mode)
{
    const int quad = QUAD_BYTES / (int)weft_type_size(view->type);
    if (view->route != WEFT_VIEW_STAGED || !(view->access->mode & mode))
        return;
    if (view->rank == 1 && view->strides[0] == 1 && view->type == code->node->real && view->cells >= quad &&
        code->emit->group->lanes >= quad)
        emit_transposed_copy(code->emit, view, mode == WEFT_READ);
    else
        emit_plain_copy(code, view, mode == WEFT_READ);
}

/* Values of a line are worked out lane by lane, which costs little beside the line itself. */
static void emit_lane_inputs(weft_node_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_node *node = code->node;
    const weft_body *body = node->body;
    const char *real = weft_c_type(emit->arena, node->real, 1);
    const char position = weft_axis_variable(body->lane_axis);
    WEFT_EACH (n, body->inputs)
        if (!body->is_param.items[n])
            weft_line(emit, "%s input%d;", weft_c_type(emit->arena, node->real, emit->group->lanes), n);
    weft_open(emit, "for (long lane = 0, first = %c; lane < %d; lane++) ", position, emit->group->lanes);
    weft_line(emit, "const long %c = first + min(lane, last_lane);", position);
    weft_emit_level(code, WEFT_PER_CELL);
    WEFT_EACH (n, body->inputs)
        if (!body->is_param.items[n])
            weft_line(emit, "((%s *)&input%d)[lane] = %s;", real, n,
                      weft_operand(code, body->inputs.items[n], node->real, 1));
    weft_close(emit);
}

void weft_emit_view_call(weft_node_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_node *node = code->node;
    const weft_body *body = node->body;
    const int lanes = emit->group->lanes;
    view_code *views = WEFT_NEW(emit->arena, view_code, body->views.count);
    weft_text arguments = {.arena = emit->arena};
    if (lanes > 1)
        emit_lane_inputs(code);
    else
        weft_emit_level(code, WEFT_PER_CELL);
    WEFT_EACH (n, body->inputs)
        weft_text_add(&arguments, "%s, ",
                      lanes > 1 && !body->is_param.items[n]
                          ? weft_code(emit, "input%d", n)
                          : weft_operand(code, body->inputs.items[n], input_type(node, n), 1));
    WEFT_EACH (n, body->views) {
        views[n] = view_code_of(emit, node, n);
        const bool is_staged = views[n].route == WEFT_VIEW_STAGED;
        emit_base(code, &views[n]);
        if (is_staged)
            weft_line(emit, "%s staged%d[%" PRId64 "];", weft_c_type(emit->arena, node->real, lanes), n,
                      WEFT_MAX(views[n].cells, 1));
        emit_copy(code, &views[n], WEFT_READ);
        weft_text_add(&arguments, "base%d%s%s", n, is_staged ? weft_code(emit, ", staged%d", n) : "",
                      n + 1 < body->views.count ? ", " : "");
    }
    weft_line(emit, "weft_body_%d(%s);", code->body, weft_text_string(&arguments));
    WEFT_EACH (n, body->views)
        emit_copy(code, &views[n], WEFT_WRITE);
}

void weft_emit_cpu_view_group(weft_emitter *emit)
{
    const weft_group *group = emit->group;
    const int indent = emit->indent;
    weft_node_code *code = weft_begin_nodes(emit);
    for (int axis = 0; axis < group->rank; axis++) {
        const char position = weft_axis_variable(axis);
        const int step = axis == code->node->body->lane_axis ? group->lanes : 1;
        const bool is_cut = axis < WEFT_TILE_AXES;
        weft_line(emit, "#pragma unroll 1");
        weft_open(
            emit, "for (long %c = %s; %c < %s; %c += %d) ", position,
            is_cut ? weft_code(emit, "lo%d", axis) : weft_code(emit, "%" PRId64 "L", group->box.lo[axis]),
            position,
            is_cut ? weft_code(emit, "hi%d", axis) : weft_code(emit, "%" PRId64 "L", group->box.hi[axis]),
            position, step);
        if (step > 1 && (group->box.hi[axis] - group->box.lo[axis]) % step == 0)
            weft_line(emit, "const long last_lane = %d;", step - 1);
        else if (step > 1)
            weft_line(emit, "const long last_lane = %" PRId64 "L - %c;", group->box.hi[axis] - 1, position);
    }
    weft_emit_cells(code, weft_box_test(code, group->rank));
    while (emit->indent > indent)
        weft_close(emit);
    weft_end_nodes(emit, code);
}
