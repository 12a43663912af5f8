/* The kernel of a step of list nodes.
 *
 * Fused, a work-item claims a chunk of the inputs: the drained list's items, then those of each node before
 * the drain. What it appends to the drained list goes on its own stack, which it empties before it takes the
 * next input. A full stack is spilt to memory, for the next launch.
 *
 * Event by event, a launch runs one body on its queue, and moves each item to the queue of its next body. */
#include "codegen/walk.h"

enum { MOST_IN_A_CHUNK = 1024 };

static const char *record_of(const weft_walk_code *code, const weft_item_list *list)
{
    return weft_code(code->emit, "weft_record_%s", list->record->name);
}

static int most_in_a_chunk(const weft_walk_code *code)
{
    return code->emit->plan->options.shape == WEFT_SHAPE_CPU ? MOST_IN_A_CHUNK : 1;
}

static const char *both(const weft_walk_code *code, const char *a, const char *b)
{
    return weft_code(code->emit, "%s && %s", a, b);
}

/* The host has tested a condition that reads a buffer. */
static const char *when_test(const weft_walk_code *code, const weft_expr *when)
{
    return when && !when->reads ? weft_code(code->emit, "%s != 0", weft_walk_value(code, when)) : "true";
}

static const char *body_test(const weft_walk_code *code, const weft_expr *when, const weft_walk_body *body)
{
    const char *any = "false";
    WEFT_EACH (n, body->choices)
        any = weft_code(code->emit, "%s || weft_item.%s == %" PRId64 "L", any, body->chosen->name,
                        body->choices.items[n]);
    return body->chosen ? both(code, when_test(code, when), weft_code(code->emit, "(%s)", any))
                        : when_test(code, when);
}

static void emit_folding(const weft_walk_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_walk_plan *walk = code->walk;
    if (walk->sum_copies == 1 || !walk->sums.count)
        return;
    weft_open(emit, "if (weft_job == %d) ", WEFT_JOB_FOLD);
    WEFT_EACH (n, walk->sums) {
        const weft_sums *sums = &walk->sums.items[n];
        weft_line(emit, "WEFT_SHARE_OUT(%" PRId64 "L, %d)", sums->cells, most_in_a_chunk(code));
        weft_line(emit, "    weft_fold(weft_all_sums + %" PRId64 " + %d * weft_index, %d, %d, %" PRId64 ");",
                  sums->offset, sums->width, sums->width, walk->sum_copies, walk->sum_words);
    }
    weft_line(emit, "return;");
    weft_close(emit);
}

static void emit_settling(const weft_walk_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_walk_plan *walk = code->walk;
    const int chunk = most_in_a_chunk(code);
    weft_open(emit, "if (weft_job == %d) ", WEFT_JOB_SETTLE);
    WEFT_EACH (n, walk->sums) {
        const weft_sums *sums = &walk->sums.items[n];
        const char *cell = weft_code(emit, "%s[weft_index]", weft_walk_buffer(code, sums->buffer));
        weft_open(emit, "WEFT_SHARE_OUT(%" PRId64 "L, %d) ", sums->cells, chunk);
        if (sums->width == 1)
            weft_line(emit,
                      "weft_settle_integer(&%s, weft_all_sums + %" PRId64 " + weft_index, %d, %" PRId64 ");",
                      cell, sums->offset, walk->sum_copies, walk->sum_words);
        else
            weft_line(emit,
                      "%s += weft_settle_real(weft_all_sums + %" PRId64 " + 2 * weft_index, %d, %" PRId64
                      ", %s);",
                      cell, sums->offset, walk->sum_copies, walk->sum_words, weft_walk_scale(code, sums));
        weft_close(emit);
    }
    weft_line(emit, "return;");
    weft_close(emit);
}

static void declare_worker(const weft_walk_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_walk_plan *walk = code->walk;
    weft_line(emit, "global ulong *const weft_own_sums = weft_all_sums + get_global_id(0) * %" PRId64 ";",
              walk->sum_copies > 1 ? walk->sum_words : 0);
    weft_line(emit, "bool weft_halted[1] = {false};");
    WEFT_EACH (n, walk->sums)
        if (walk->sums.items[n].defers)
            weft_line(emit, "weft_deferred weft_deferred%d[1]; long weft_defers%d[1] = {0};", n, n);
    WEFT_EACH (n, walk->lists) {
        const weft_walked_list *walked = &walk->lists.items[n];
        const int queues = walked->is_drained && walk->by_events ? walk->drain->bodies.count : 1;
        if (!walked->is_appended)
            continue;
        weft_line(emit, "%s weft_held%d[%d];", record_of(code, walked->list), n, queues * walked->held);
        weft_line(emit, "int weft_holds%d[%d] = {0};", n, queues);
        weft_line(emit, "global long *weft_length%d = weft_state + %d;", n,
                  weft_walk_list_word(n, WEFT_LIST_LENGTH));
    }
}

static void emit_last_sends(const weft_walk_code *code)
{
    WEFT_EACH (n, code->walk->sums)
        if (code->walk->sums.items[n].defers)
            weft_line(code->emit, "weft_catch_up(%s);",
                      weft_walk_sums(code, &code->walk->sums.items[n], "0"));
    WEFT_EACH (n, code->walk->lists) {
        const weft_walked_list *walked = &code->walk->lists.items[n];
        if (walked->is_appended && !walked->is_drained)
            weft_line(code->emit,
                      "weft_send_%d(weft_held%d, *weft_holds%d, weft_into%d, weft_length%d, %s, weft_state);",
                      walked->list->record->number, n, n, n, n, weft_walk_fact(code, n, WEFT_LIST_ROOM));
    }
}

/* One past the last node that takes its items from node `first`. */
static int end_of_chain(const weft_nodes *nodes, int first)
{
    int end = first + 1;
    while (end < nodes->count && weft_walks_chain(nodes->items[end - 1], nodes->items[end]))
        end++;
    return end;
}

static const char *inputs_of(const weft_walk_code *code, const weft_node *node)
{
    const weft_walk *walk = node->walk;
    if (walk->list)
        return weft_walk_fact(code, weft_walked_list_of(code->walk, walk->list), WEFT_LIST_COUNT);
    const char *count =
        walk->count ? weft_walk_value(code, walk->count) : weft_walk_cell(code, node, &walk->count_cell);
    return weft_code(code->emit, "(%s ? clamp((long)%s, 0L, 1L << 52) : 0)", when_test(code, node->when),
                     count);
}

static void emit_chain(const weft_walk_code *code, int first, int end)
{
    weft_emitter *emit = code->emit;
    const weft_item_list *list = code->walk->nodes.items[first]->walk->list;
    const int number = list ? weft_walked_list_of(code->walk, list) : -1;
    weft_line(emit, "bool weft_has_ended = false;");
    if (list)
        weft_line(emit, "%s weft_item = weft_from%d[weft_index];", record_of(code, list), number);
    for (int n = first; n < end; n++) {
        const weft_node *node = code->walk->nodes.items[n];
        const weft_walk_body *body = node->walk->bodies.items;
        weft_line(emit, "if (!weft_has_ended && %s)", body_test(code, node->when, body));
        weft_line(emit, "    %s;", weft_walk_call(code, node, body));
    }
    if (list && code->walk->lists.items[number].is_filtered)
        weft_line(emit, "if (!weft_has_ended) *%s = weft_item;", weft_walk_slot(code, number));
    else if (list && code->walk->lists.items[number].is_updated)
        weft_line(emit, "weft_into%d[weft_index] = weft_item;", number);
}

static void emit_history(const weft_walk_code *code, int list)
{
    weft_emitter *emit = code->emit;
    const weft_walk *drain = code->walk->drain;
    const weft_node *node = code->walk->nodes.items[code->walk->nodes.count - 1];
    weft_open(emit, "while (*weft_holds%d && !*weft_halted) ", list);
    weft_line(emit, "%s weft_item = weft_held%d[--*weft_holds%d];", record_of(code, drain->list), list, list);
    weft_open(emit, "for (;;) ");
    weft_line(emit, "bool weft_has_ended = false, weft_is_stuck = true;");
    WEFT_EACH (n, drain->bodies) {
        const weft_walk_body *body = &drain->bodies.items[n];
        weft_open(emit, "if (%s) ", body_test(code, body->when, body));
        weft_line(emit, "%s;", weft_walk_call(code, node, body));
        weft_line(emit, "if (weft_has_ended) break;");
        weft_line(emit, "weft_is_stuck = false;");
        weft_close(emit);
    }
    weft_open(emit, "if (weft_is_stuck) ");
    weft_line(emit, "*weft_halted = weft_give_up(weft_state, weft_fault, %d);", drain->stuck);
    weft_line(emit, "break;");
    weft_close(emit);
    weft_close(emit);
    weft_close(emit);
}

static void emit_fused(const weft_walk_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_walk_plan *walk = code->walk;
    const int feeders = walk->nodes.count - (walk->drain != NULL);
    const int drained = walk->drain ? weft_walked_list_of(walk, walk->drain->list) : -1;
    weft_line(emit, "const long weft_first0 = %s;",
              walk->drain ? weft_walk_fact(code, drained, WEFT_LIST_COUNT) : "0");
    for (int n = 0; n < feeders; n = end_of_chain(&walk->nodes, n))
        weft_line(emit, "const long weft_first%d = weft_first%d + %s;", end_of_chain(&walk->nodes, n), n,
                  inputs_of(code, walk->nodes.items[n]));
    weft_line(emit, "const long weft_total = WEFT_OWN_COUNT(weft_first%d);", feeders);
    weft_line(emit, "if (!get_global_id(0)) weft_state[WEFT_TOTAL] = weft_total;");
    weft_open(emit, "WEFT_CLAIM_INPUTS(weft_total, %d) ", most_in_a_chunk(code));
    weft_line(emit, "const long weft_input = WEFT_OWN_INPUT(weft_own);");
    if (walk->drain)
        weft_line(emit,
                  "if (weft_input < weft_first0) weft_held%d[(*weft_holds%d)++] = weft_from%d[weft_input];",
                  drained, drained, drained);
    for (int n = 0; n < feeders; n = end_of_chain(&walk->nodes, n)) {
        const int end = end_of_chain(&walk->nodes, n);
        weft_open(emit, "%sif (weft_input < weft_first%d) ", n || walk->drain ? "else " : "", end);
        weft_line(emit, "const long weft_index = weft_input - weft_first%d;", n);
        emit_chain(code, n, end);
        weft_close(emit);
    }
    if (walk->drain)
        emit_history(code, drained);
    weft_close(emit);
}

/* The arguments that send the items held for a body to its next queue: this round's if it comes later. */
static const char *queue_of(const weft_walk_code *code, const char *body)
{
    const char *queue =
        weft_code(code->emit, "(2 * %s + (%s > weft_body ? weft_round : !weft_round))", body, body);
    return weft_code(code->emit, "weft_queues + %s * weft_room, weft_lengths + %s, weft_room, weft_state",
                     queue, queue);
}

static void emit_event(const weft_walk_code *code, int list)
{
    weft_emitter *emit = code->emit;
    const weft_walk *drain = code->walk->drain;
    const int held = code->walk->lists.items[list].held;
    const char *takers = "0";
    weft_line(emit,
              "%s weft_item = weft_index < weft_queued ? weft_queues[weft_job * weft_room + weft_index]",
              record_of(code, drain->list));
    weft_line(emit, "    : weft_from%d[WEFT_OWN_INPUT(weft_state[WEFT_NEXT] - weft_total + weft_index)];",
              list);
    weft_line(emit, "bool weft_has_ended = false;");
    WEFT_EACH (n, drain->bodies) {
        const weft_walk_body *body = &drain->bodies.items[n];
        const char *test = body_test(code, body->when, body);
        weft_line(emit, "if (weft_body == %d && %s)", n, test);
        weft_line(emit, "    %s;", weft_walk_call(code, code->walk->nodes.items[0], body));
        takers = weft_code(emit, "%s | (ulong)(%s) << %d", takers, test, n);
    }
    weft_line(emit, "if (weft_has_ended) continue;");
    weft_line(emit, "const ulong weft_takers = %s;", takers);
    weft_line(emit, "const int weft_to = weft_next_body(weft_takers, weft_body);");
    weft_line(emit, "if (!weft_takers) weft_give_up(weft_state, weft_fault, %d);", drain->stuck);
    weft_line(emit,
              "else *weft_slot_%d(weft_held%d + weft_to * %d, weft_holds%d + weft_to, %d, %s, weft_halted) = "
              "weft_item;",
              drain->list->record->number, list, held, list, held, queue_of(code, "weft_to"));
}

static void emit_by_events(const weft_walk_code *code)
{
    weft_emitter *emit = code->emit;
    const weft_walk *drain = code->walk->drain;
    const int list = weft_walked_list_of(code->walk, drain->list), bodies = drain->bodies.count;
    weft_line(emit, "const int weft_body = weft_job >> 1, weft_round = weft_job & 1;");
    weft_line(emit, "global long *const weft_lengths = weft_state + %d;",
              weft_walk_list_word(code->walk->lists.count, 0));
    weft_line(emit,
              "if (weft_job < 0 && !get_global_id(0)) weft_admit(weft_state, weft_lengths, %d, weft_round);",
              bodies);
    weft_line(emit, "if (weft_job < 0 || weft_is_halted(weft_state)) return;");
    weft_line(emit, "const long weft_room = %s, weft_queued = weft_lengths[weft_job];",
              weft_walk_fact(code, list, WEFT_LIST_ROOM));
    weft_line(emit, "const long weft_total = weft_queued + (weft_body ? 0 : weft_state[WEFT_ADMITTED]);");
    weft_line(emit, "global %s *const weft_queues = weft_into%d;", record_of(code, drain->list), list);
    /* New items start at the first body, in the next round. */
    weft_line(emit, "weft_into%d += !weft_round * weft_room;", list);
    weft_line(emit, "weft_length%d = weft_lengths + !weft_round;", list);
    weft_open(emit, "WEFT_SHARE_OUT(weft_total, %d) ", most_in_a_chunk(code) > 1 ? 64 : 1);
    emit_event(code, list);
    weft_close(emit);
    weft_line(emit, "for (int weft_to = 0; weft_to < %d; weft_to++)", bodies);
    weft_line(emit, "    weft_send_%d(weft_held%d + weft_to * %d, weft_holds%d[weft_to], %s);",
              drain->list->record->number, list, code->walk->lists.items[list].held, list,
              queue_of(code, "weft_to"));
}

static void add_shared(weft_text *parameters, weft_text *arguments, const char *type, const char *name,
                       int number)
{
    const char *numbered = number < 0 ? name : weft_arena_format(arguments->arena, "%s%d", name, number);
    weft_text_add(parameters, "%s%s%s", parameters->length ? ", " : "", type, numbered);
    weft_text_add(arguments, "%s%s", arguments->length ? ", " : "", numbered);
}

/* Gives the kernel's own parameters. Bodies take those too, and the work-item's variables. */
static const char *settle_parameters(weft_walk_code *code)
{
    const weft_emitter *emit = code->emit;
    const weft_walk_plan *walk = code->walk;
    weft_text declared = {.arena = emit->arena}, passed = {.arena = emit->arena};
    add_shared(&declared, &passed, "global long *", "weft_state", -1);
    add_shared(&declared, &passed, "global const long *restrict ", "weft_facts", -1);
    add_shared(&declared, &passed, "global int *", "weft_fault", -1);
    WEFT_EACH (n, walk->lists) {
        const char *type = weft_code(emit, "\n    global %s *", record_of(code, walk->lists.items[n].list));
        add_shared(&declared, &passed, type, "weft_from", n);
        add_shared(&declared, &passed, type, "weft_into", n);
    }
    WEFT_EACH (n, walk->buffers) {
        const weft_type type = emit->plan->buffers.items[walk->buffers.items[n]].buffer.form.type;
        add_shared(&declared, &passed,
                   weft_code(emit, "\n    global %s *restrict ", weft_c_type(emit->arena, type, 1)),
                   "weft_buffer", n);
    }
    const char *own =
        weft_code(emit, "const int weft_job, global ulong *restrict weft_all_sums, %s", declared.data);
    add_shared(&declared, &passed, "\n    global ulong *", "weft_own_sums", -1);
    add_shared(&declared, &passed, "bool *", "weft_halted", -1);
    WEFT_EACH (n, walk->sums) {
        if (!walk->sums.items[n].defers)
            continue;
        add_shared(&declared, &passed, "weft_deferred *", "weft_deferred", n);
        add_shared(&declared, &passed, "long *", "weft_defers", n);
    }
    WEFT_EACH (n, walk->lists) {
        if (!walk->lists.items[n].is_appended)
            continue;
        add_shared(&declared, &passed, weft_code(emit, "%s *", record_of(code, walk->lists.items[n].list)),
                   "weft_held", n);
        add_shared(&declared, &passed, "int *", "weft_holds", n);
        add_shared(&declared, &passed, "global long *", "weft_length", n);
    }
    code->parameters = declared.data;
    code->arguments = passed.data;
    return own;
}

static void generate_walk(weft_program *program, weft_walk_plan *walk)
{
    weft_plan *plan = program->plan;
    weft_emitter emit = {program, plan, &plan->arena, .text.arena = &plan->arena, .indent = 1};
    weft_walk_code code = {.emit = &emit, .walk = walk};
    const weft_walk *first = walk->nodes.items[0]->walk;
    const char *parameters = settle_parameters(&code);
    if (first->kind == WEFT_SORT) {
        weft_line(&emit, "weft_merge_%d(weft_from0, weft_into0, %s, 1L << weft_job);",
                  first->list->record->number, weft_walk_fact(&code, 0, WEFT_LIST_COUNT));
    } else {
        emit_folding(&code);
        emit_settling(&code);
        declare_worker(&code);
        (walk->by_events ? emit_by_events : emit_fused)(&code);
        emit_last_sends(&code);
    }
    const char *text = weft_code(&emit, "(%s)\n{\n%s}\n", parameters, weft_text_string(&emit.text));
    walk->entry = weft_add_kernel(program, walk->name, plan->group_size, text);
}

void weft_generate_walks(weft_program *program)
{
    if (program->plan->walks.count)
        weft_add_walk_definitions(program);
    WEFT_EACH (n, program->plan->walks)
        if (weft_walk_has_kernel(program->plan->walks.items[n]))
            generate_walk(program, program->plan->walks.items[n]);
}
