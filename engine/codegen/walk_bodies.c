/* A list body as a function, with the macros through which it reaches its ports, and the definitions that all
 * list bodies share. */
#include <math.h>

#include "codegen/walk.h"

extern const char weft_kernels_cl_engine_walk_cl[], weft_kernels_cl_engine_sums_cl[],
    weft_kernels_cl_engine_record_cl[];

enum { SUM_BOUND_EXPONENT = 50 }; /* of WEFT_SUM_BOUND */

static void add_struct(weft_text *to, const weft_record *record)
{
    weft_text_add(to, "\ntypedef struct __attribute__((aligned(8))) {\n");
    WEFT_EACH (n, record->fields) {
        const weft_field *field = &record->fields.items[n];
        weft_text_add(to, "    %s %s", weft_c_type(to->arena, field->form.type, 1), field->name);
        for (int axis = 0; axis < field->form.rank; axis++)
            weft_text_add(to, "[%" PRId64 "]", field->form.shape[axis]);
        weft_text_add(to, ";\n");
    }
    weft_text_add(to, "} %s;\ntypedef %s weft_record_%s;\n", record->name, record->name, record->name);
}

static void add_order(weft_text *to, const weft_record *record)
{
    weft_text_add(to, "static bool NAMED(precedes)(global const RECORD *a, global const RECORD *b)\n{\n");
    WEFT_EACH (n, record->fields) {
        const weft_field *field = &record->fields.items[n];
        weft_text_add(to, "    WEFT_COMPARE(%s, %d, %" PRId64 ")\n",
                      weft_c_type(to->arena, field->form.type, 1), field->offset,
                      weft_array_count(&field->form));
    }
    weft_text_add(to, "    return false;\n}\n");
}

void weft_add_walk_definitions(weft_program *program)
{
    const weft_graph *graph = program->plan->graph;
    weft_text *to = &program->text;
    weft_text_add(to, "\n#line 1 \"engine/walk.cl\"\n%s#line 1 \"engine/sums.cl\"\n%s#line 1 \"records\"\n",
                  weft_kernels_cl_engine_walk_cl, weft_kernels_cl_engine_sums_cl);
    WEFT_EACH (n, graph->records)
        add_struct(to, graph->records.items[n]);
    WEFT_EACH (n, graph->records) {
        const weft_record *record = graph->records.items[n];
        weft_text_add(to, "#define RECORD weft_record_%s\n#define NAMED(function) weft_##function##_%d\n",
                      record->name, record->number);
        add_order(to, record);
        weft_text_add(to, "#line 1 \"engine/record.cl\"\n%s#undef RECORD\n#undef NAMED\n",
                      weft_kernels_cl_engine_record_cl);
    }
    WEFT_EACH (n, graph->walk_files)
        weft_text_add(to, "#line 1 \"%s\"\n%s\n", weft_harmless(to->arena, graph->walk_files.items[n].name),
                      graph->walk_files.items[n].prelude);
    weft_text_add(to, "#line 1 \"generated\"\n");
    program->plan->has_users_body |= graph->walk_files.count > 0;
}

const char *weft_walk_value(const weft_walk_code *code, const weft_expr *expr)
{
    const int word = weft_walk_first_value(code->walk) + code->walk->values.count;
    WEFT_PUSH(code->emit->arena, code->walk->values, expr);
    return weft_code(code->emit, "%s(weft_facts[%d])", expr->is_integer ? "" : "as_double", word);
}

const char *weft_walk_fact(const weft_walk_code *code, int list, int word)
{
    return weft_code(code->emit, "weft_facts[%d]", weft_walk_list_word(list, word));
}

const char *weft_walk_buffer(const weft_walk_code *code, int buffer)
{
    const weft_placed *placed = &code->emit->plan->buffers.items[buffer];
    return weft_code(code->emit, "(weft_buffer%d + %" PRIu64 ")",
                     weft_ints_find(&code->walk->buffers, buffer),
                     placed->offset / weft_type_size(placed->buffer.form.type));
}

/* The number of a view's cell, whose indices on the whole axes are the macro's arguments a, b, c and d. */
typedef struct {
    int buffer, rank;
    const char *first, *cell;
    int64_t strides[WEFT_MAX_RANK];
} view_code;

static view_code view_code_of(const weft_walk_code *code, const weft_node *node, const weft_walk_port *port)
{
    const weft_emitter *emit = code->emit;
    view_code view = {.buffer = node->accesses.items[port->access].buffer, .first = "0", .cell = "0"};
    const weft_placed *placed = &emit->plan->buffers.items[view.buffer];
    for (int axis = 0; axis < placed->buffer.form.rank; axis++) {
        const weft_expr *index = port->indices[axis];
        const int64_t stride = placed->strides[axis];
        if (!index) {
            view.cell = weft_code(emit, "%s + (long)(%c) * %" PRId64, view.cell, 'a' + view.rank, stride);
            view.strides[view.rank++] = stride;
        } else if (index->op == WEFT_OP_CONSTANT) {
            view.first =
                weft_code(emit, "%s + %" PRId64 "L", view.first, (int64_t)index->value.real * stride);
        } else {
            view.first =
                weft_code(emit, "%s + (long)%s * %" PRId64, view.first, weft_walk_value(code, index), stride);
        }
    }
    return view;
}

const char *weft_walk_cell(const weft_walk_code *code, const weft_node *node, const weft_walk_port *port)
{
    const view_code view = view_code_of(code, node, port);
    return weft_code(code->emit, "%s[%s]", weft_walk_buffer(code, view.buffer), view.first);
}

const char *weft_walk_scale(const weft_walk_code *code, const weft_sums *sums)
{
    return weft_code(code->emit, "0x1p%d, weft_fault, %d", SUM_BOUND_EXPONENT - sums->exponent, sums->fault);
}

const char *weft_walk_sums(const weft_walk_code *code, const weft_sums *sums, const char *first)
{
    const int number = (int)(sums - code->walk->sums.items);
    return weft_code(code->emit, "((weft_sums){weft_own_sums + %" PRId64 ", %s, %s, %d, %s})", sums->offset,
                     first, weft_walk_scale(code, sums), code->walk->sum_copies < code->walk->workers,
                     sums->defers
                         ? weft_code(code->emit, "true, weft_deferred%d, weft_defers%d", number, number)
                         : "false");
}

const char *weft_walk_slot(const weft_walk_code *code, int list)
{
    const weft_walked_list *walked = &code->walk->lists.items[list];
    return weft_code(
        code->emit,
        "weft_slot_%d(weft_held%d, weft_holds%d, %d, weft_into%d, weft_length%d, %s, weft_state, "
        "weft_halted)",
        walked->list->record->number, list, list, walked->held, list, list,
        weft_walk_fact(code, list, WEFT_LIST_ROOM));
}

typedef struct {
    const weft_walk_code *code;
    weft_text defines, undo;
} macros;

/* Defines weft_MACRO_name, with `indices` arguments and perhaps a value if that is not negative. */
static void define(macros *set, const char *macro, const char *name, int indices, bool takes_value,
                   const char *meaning)
{
    const char *arguments = weft_code(set->code->emit, "(%.*s%s)", WEFT_MAX(3 * indices - 2, 0), "a, b, c, d",
                                      !takes_value ? ""
                                      : indices    ? ", value"
                                                   : "value");
    weft_text_add(&set->defines, "#define weft_%s_%s%s (%s)\n", macro, name, indices < 0 ? "" : arguments,
                  meaning);
    weft_text_add(&set->undo, "#undef weft_%s_%s\n", macro, name);
}

static void define_sums(macros *set, const weft_node *node, const weft_walk_port *port, const view_code *view)
{
    const weft_walk_code *code = set->code;
    const weft_emitter *emit = code->emit;
    const weft_sums *sums = code->walk->sums.items;
    while (sums->node != node || sums->buffer != view->buffer)
        sums++;
    if (emit->plan->buffers.items[view->buffer].buffer.form.type == WEFT_I64) {
        define(set, "ADD", port->name, view->rank, true,
               weft_code(emit, "weft_add_integer(weft_own_sums + (%" PRId64 " + %s + %s), value, %d)",
                         sums->offset, view->first, view->cell,
                         code->walk->sum_copies < code->walk->workers));
        return;
    }
    const char *handle = weft_walk_sums(code, sums, view->first);
    define(set, "SUMS", port->name, -1, false, handle);
    define(set, "ADD", port->name, view->rank, true,
           weft_code(emit, "weft_add(%s, %s, value)", handle, view->cell));
}

static void define_view(macros *set, const weft_node *node, const weft_walk_port *port)
{
    const weft_emitter *emit = set->code->emit;
    const view_code view = view_code_of(set->code, node, port);
    const weft_array *form = &emit->plan->buffers.items[view.buffer].buffer.form;
    for (int axis = 0, whole = 0; axis < form->rank; axis++) {
        if (port->indices[axis])
            continue;
        define(set, weft_code(emit, "EXTENT%d", whole), port->name, -1, false,
               weft_code(emit, "%" PRId64, form->shape[axis]));
        define(set, weft_code(emit, "STRIDE%d", whole), port->name, -1, false,
               weft_code(emit, "%" PRId64, view.strides[whole]));
        whole++;
    }
    if (port->use == WEFT_ACCUMULATES) {
        define_sums(set, node, port, &view);
        return;
    }
    const char *cell =
        weft_code(emit, "((global %s%s *)%s)[%s + %s]", port->use == WEFT_READS ? "const " : "",
                  weft_c_type(emit->arena, form->type, 1), weft_walk_buffer(set->code, view.buffer),
                  view.first, view.cell);
    define(set, "AT", port->name, view.rank, false, cell);
    if (!view.rank)
        define(set, "LOAD", port->name, -1, false, cell);
}

static void define_list(macros *set, const weft_walk_port *port)
{
    const weft_walk_code *code = set->code;
    const int list = weft_walked_list_of(code->walk, port->list);
    if (port->use == WEFT_APPENDS) {
        define(set, "APPEND", port->name, -1, false, weft_walk_slot(code, list));
        return;
    }
    define(set, "COUNT", port->name, -1, false, weft_walk_fact(code, list, WEFT_LIST_COUNT));
    define(set, "AT", port->name, 1, false,
           weft_code(code->emit, "((global %sweft_record_%s *)weft_from%d)[a]",
                     port->use == WEFT_READS ? "const " : "", port->list->record->name, list));
}

static void define_param(macros *set, const weft_walk_param *param)
{
    const weft_emitter *emit = set->code->emit;
    const weft_value value = param->value->value;
    define(set, "PARAM", param->name, -1, false, weft_walk_value(set->code, param->value));
    if (!param->is_baked_in)
        return;
    const bool is_whole = param->value->range.is_whole && fabs(value.real) <= INT32_MAX;
    define(set, "CONSTANT", param->name, -1, false,
           value.is_integer ? weft_code(emit, "%" PRId64, value.integer)
           : is_whole       ? weft_code(emit, "%d", (int)value.real)
                            : weft_code(emit, "%a", value.real));
}

static macros macros_of(const weft_walk_code *code, const weft_node *node, const weft_walk_body *body)
{
    weft_arena *arena = code->emit->arena;
    macros set = {code, {.arena = arena}, {.arena = arena}};
    WEFT_EACH (n, body->ports)
        if (body->ports.items[n].list)
            define_list(&set, &body->ports.items[n]);
        else
            define_view(&set, node, &body->ports.items[n]);
    WEFT_EACH (n, body->params)
        define_param(&set, &body->params.items[n]);
    WEFT_EACH (n, body->failures)
        define(&set, "FAIL", body->failures.items[n].name, -1, false,
               weft_code(code->emit, "*weft_halted = weft_give_up(weft_state, weft_fault, %d)",
                         body->failures.items[n].fault));
    if (node->walk->kind == WEFT_FILTER_ITEMS || node->walk->kind == WEFT_DRAIN)
        define(&set, "DROP", "item", -1, false, "*weft_has_ended = true");
    return set;
}

const char *weft_walk_call(const weft_walk_code *code, const weft_node *node, const weft_walk_body *body)
{
    const weft_emitter *emit = code->emit;
    const weft_walk *walk = node->walk;
    const macros set = macros_of(code, node, body);
    const char *item =
        !walk->list ? ""
                    : weft_code(emit, ", %sweft_record_%s *weft_item",
                                walk->kind == WEFT_READ_ITEMS ? "const " : "", walk->list->record->name);
    const bool has_index = walk->kind != WEFT_DRAIN;
    const char *function = weft_code(
        emit, "(%s, bool *weft_has_ended%s%s)\n%s#line %d \"%s\"\n%s\n#line 1 \"generated\"\n%s",
        code->parameters, item, has_index ? ", const long weft_index" : "", weft_text_string(&set.defines),
        body->line, weft_harmless(emit->arena, body->source), body->text, weft_text_string(&set.undo));
    bool is_new;
    const int number = weft_function_number(emit->program, function, &is_new);
    if (is_new)
        weft_text_add(&emit->program->text, "\nWEFT_INLINE void weft_body_%d%s", number, function);
    return weft_code(emit, "weft_body_%d(%s, &weft_has_ended%s%s)", number, code->arguments,
                     walk->list ? ", &weft_item" : "", has_index ? ", weft_index" : "");
}
