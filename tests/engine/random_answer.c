/* Runs a random graph one node and one cell at a time, in double precision. */
#include <Random123/threefry.h>
#include <math.h>
#include <string.h>

#include "engine/random_graph.h"
#include "support/engine.h"

typedef struct {
    const random_graph *graph;
    random_answer answer;
    double *results[2];
    WEFT_LIST(double) frames;
} machine;

static void position_of(const random_graph *graph, int cell, int *at)
{
    for (int axis = 3; axis >= 0; cell /= graph->shape[axis--])
        at[axis] = cell % graph->shape[axis];
}

static int weighted_position(const int *at)
{
    return at[0] + 3 * at[1] + 5 * at[2] + 7 * at[3];
}

static int material_at(const int *at)
{
    return at[0] % 4 == 0 ? weighted_position(at) % 3 : at[0] % 3;
}

static double read_term(const machine *run, const random_term *term, const int *at)
{
    int cell = 0;
    for (int axis = 0; axis < 4; axis++) {
        const int extent = run->graph->shape[axis], shifted = at[axis] + term->amounts[axis];
        const int choices[] = {[SHIFTED] = shifted,
                               [WRAPPED] = (shifted % extent + extent) % extent,
                               [CLAMPED] = WEFT_MIN(WEFT_MAX(shifted, 0), extent - 1),
                               [FIXED] = term->amounts[axis],
                               [MIRRORED] = extent - 1 - at[axis]};
        cell = cell * extent + choices[term->forms[axis]];
    }
    return term->weight * run->answer.fields[term->field][cell];
}

static double value_at(const machine *run, const random_value *value, const int *at, int pass)
{
    const threefry4x32_ctr_t counter = {{(uint32_t)at[0], (uint32_t)at[1], (uint32_t)at[2], (uint32_t)at[3]}};
    double sum = 0;
    for (int n = 0; n < value->count; n++)
        sum += read_term(run, &value->terms[n], at);
    sum *= value->has_material ? 1 - material_at(at) / 4.0 : 1;
    sum += value->has_scalar ? tanh(run->answer.scalar) / 8 : 0;
    sum += value->has_pulse ? cos(0.3 * pass) / 8 : 0;
    return sum +
           (value->has_noise ? threefry4x32_R(12, counter, (threefry4x32_key_t){{7}}).v[0] * 0x1p-32 / 8 : 0);
}

static bool is_in_box(const random_graph *graph, const random_node *node, const int *at, int pass)
{
    for (int axis = 0; axis < 4; axis++)
        if (at[axis] < node->lo[axis] || at[axis] >= node->hi[axis])
            return false;
    return !node->box_moves || at[0] == pass % graph->shape[0];
}

static void run_cells(machine *run, const random_node *node, int pass)
{
    const random_graph *graph = run->graph;
    double total = node->op == 0 ? 0 : node->op == 1 ? INFINITY : -INFINITY;
    for (int n = 0; n < node->target_count; n++)
        for (int cell = 0, at[4]; cell < graph->cells; cell++) {
            const double old = run->results[n][cell] = run->answer.fields[node->targets[n]][cell];
            position_of(graph, cell, at);
            if (!is_in_box(graph, node, at, pass))
                continue;
            const double value = value_at(run, &node->values[n], at, pass);
            run->results[n][cell] = node->kind == BODY ? (old + value) / 2 : value;
            total = node->op == 0   ? total + value / graph->cells
                    : node->op == 1 ? fmin(total, value)
                                    : fmax(total, value);
        }
    if (node->kind == REDUCE)
        *(node->into_series ? &run->answer.series[pass] : &run->answer.scalar) = total;
    for (int n = 0; n < node->target_count && node->kind != REDUCE; n++)
        memcpy(run->answer.fields[node->targets[n]], run->results[n], (size_t)graph->cells * sizeof(double));
}

static void run_node(machine *run, const random_node *node, int pass)
{
    random_answer *answer = &run->answer;
    const bool runs[] = {[ALWAYS] = true,
                         [EVERY_FOURTH] = pass % 4 == 1,
                         [EARLY] = pass < 6,
                         [BY_COUNTER] = answer->counter % 2 == 0};
    if (!runs[node->when])
        return;
    if (node->kind == MAP || node->kind == BODY || node->kind == REDUCE)
        run_cells(run, node, pass);
    answer->counter += node->kind == COUNT;
    answer->frame_count += node->kind == WRITE;
    for (int cell = 0; node->kind == KERNEL && cell < run->graph->cells; cell += 3)
        answer->fields[node->targets[0]][cell] /= 2;
    for (int cell = 0; node->kind == WRITE && cell < run->graph->cells; cell++)
        WEFT_PUSH(test_arena(), run->frames, answer->fields[1][cell]);
    for (int inner = 0; node->kind == LOOP && inner < node->passes; inner++) {
        answer->counter += node->has_until;
        for (int n = 0; n < node->child_count; n++)
            run_node(run, &node->children[n], inner);
        if (node->has_until && answer->counter % 7 == 0)
            break;
    }
}

random_answer random_graph_answer(const random_graph *graph)
{
    machine run = {graph, {.scalar = 1}, {0}, {0}};
    double **fields = run.answer.fields;
    for (int n = 0; n < FIELDS + 2; n++)
        *(n < FIELDS ? &fields[n] : &run.results[n - FIELDS]) = WEFT_NEW(test_arena(), double, graph->cells);
    run.answer.material = WEFT_NEW(test_arena(), double, graph->cells);
    for (int cell = 0, at[4]; cell < graph->cells; cell++) {
        position_of(graph, cell, at);
        run.answer.material[cell] = material_at(at);
        fields[0][cell] = weighted_position(at) % 17 / 16.0;
        fields[1][cell] = weighted_position(at) % 13 / 8.0 - 1;
        fields[2][cell] = fields[0][cell] * fields[1][cell];
    }
    fields[3][0] = 1;
    run_node(&run, &graph->top, 0);
    run.answer.frames = run.frames.items;
    return run.answer;
}
