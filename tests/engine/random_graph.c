#include "engine/random_graph.h"

#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"

typedef struct {
    uint64_t state;
    random_graph graph;
    bool is_local; /* only forms that can be tiled */
    bool wraps[4];
} maker;

int random_below(uint64_t *state, int limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (uint64_t)limit);
}

bool random_seeds_chosen(long *first, long *last)
{
    const char *seeds = getenv("WEFT_SEEDS");
    char *rest;
    if (!seeds)
        return false;
    *first = strtol(seeds, &rest, 10);
    *last = *rest ? strtol(rest + 1, NULL, 10) : *first;
    return true;
}

static int below(maker *make, int limit)
{
    return random_below(&make->state, limit);
}

static bool one_in(maker *make, int count)
{
    return below(make, count) == 0;
}

static void make_box(maker *make, random_node *node, bool in_loop)
{
    const int style = below(make, 8), face = below(make, make->graph.rank);
    for (int axis = 0; axis < 4; axis++) {
        const int extent = make->graph.shape[axis], rim = extent > 4 ? 1 + below(make, 2) : 0;
        node->lo[axis] = style < 2 || make->wraps[axis] ? 0 : rim;
        node->hi[axis] = extent - node->lo[axis];
        if (style == 5 && axis == face) {
            node->lo[axis] = one_in(make, 2) ? 0 : extent - 1;
            node->hi[axis] = node->lo[axis] + 1;
        } else if (style >= 6) {
            node->lo[axis] = below(make, extent);
            node->hi[axis] = node->lo[axis] + 1 + (style == 6 ? below(make, extent - node->lo[axis]) : 0);
        }
    }
    node->box_moves = in_loop && one_in(make, 12);
    if (node->box_moves) {
        node->lo[0] = 0;
        node->hi[0] = make->graph.shape[0];
    }
}

static void make_index(maker *make, const random_node *node, int axis, random_term *term)
{
    const int extent = make->graph.shape[axis],
              amount = one_in(make, 2) ? 0 : below(make, 4) - 2 + below(make, 2);
    const bool fits = node->lo[axis] + amount >= 0 && node->hi[axis] + amount <= extent;
    term->amounts[axis] = amount;
    term->forms[axis] = fits ? SHIFTED : make->wraps[axis] ? WRAPPED : CLAMPED;
    if (!make->is_local && one_in(make, 10)) {
        term->forms[axis] = one_in(make, 2) ? FIXED : MIRRORED;
        term->amounts[axis] = below(make, extent);
    }
}

static random_value make_value(maker *make, const random_node *node, bool in_loop)
{
    random_value value = {.count = 1 + below(make, MOST_TERMS),
                          .has_material = one_in(make, 4),
                          .has_scalar = !make->is_local && one_in(make, 4),
                          .has_pulse = in_loop && one_in(make, 4),
                          .has_noise = one_in(make, 12)};
    const bool is_pointwise = one_in(make, 3);
    for (int n = 0; n < value.count; n++) {
        value.terms[n] =
            (random_term){.field = below(make, FIELDS), .weight = (5 + below(make, 4)) / 8.0 / value.count};
        for (int axis = 0; axis < make->graph.rank && !is_pointwise; axis++)
            make_index(make, node, axis, &value.terms[n]);
    }
    return value;
}

static void make_nodes(maker *make, random_node *loop, int depth);

static void make_node(maker *make, random_node *node, int depth, bool is_loop)
{
    const int draw = below(make, 24);
    node->kind = is_loop                        ? LOOP
                 : draw < 4                     ? REDUCE
                 : draw < 6                     ? BODY
                 : draw == 6                    ? COUNT
                 : draw == 7                    ? WRITE
                 : draw == 8 && !make->is_local ? KERNEL
                                                : MAP;
    node->when = depth && one_in(make, 7) ? EVERY_FOURTH + below(make, make->is_local ? 2 : 3) : ALWAYS;
    node->when = depth && node->kind == WRITE && make->is_local ? EVERY_FOURTH : node->when;
    make_box(make, node, depth > 0);
    node->target_count = node->kind == MAP && one_in(make, 4) ? 2 : 1;
    node->targets[0] = below(make, FIELDS);
    node->targets[1] = (node->targets[0] + 1 + below(make, FIELDS - 1)) % FIELDS;
    for (int n = 0; n < node->target_count; n++)
        node->values[n] = make_value(make, node, depth > 0);
    node->op = below(make, 3);
    node->into_series = depth && !one_in(make, 4);
    if (is_loop) {
        node->passes = 1 + below(make, depth ? 4 : MOST_PASSES);
        node->has_until = !make->is_local && one_in(make, 3);
        make_nodes(make, node, depth + 1);
    }
}

static void make_nodes(maker *make, random_node *loop, int depth)
{
    loop->child_count = 1 + below(make, make->graph.is_small ? (depth == 1 ? 3 : 1) : depth ? 6 : 4);
    loop->children = WEFT_NEW(test_arena(), random_node, loop->child_count);
    const int inner_loop =
        depth == 0 || (depth == 1 && one_in(make, 6)) ? below(make, loop->child_count) : -1;
    for (int n = 0; n < loop->child_count; n++)
        make_node(make, &loop->children[n], depth, n == inner_loop || (depth == 0 && one_in(make, 8)));
}

static random_graph make_graph(uint64_t seed, bool is_small)
{
    static const int largest[4][4] = {{12000}, {70, 45}, {30, 26, 37}, {16, 14, 4, 19}};
    maker make = {.state = seed * 0x9E3779B97F4A7C15U, .graph.is_small = is_small};
    random_graph *graph = &make.graph;
    graph->rank = 1 + below(&make, 4);
    graph->cells = 1;
    make.is_local = !one_in(&make, 3);
    for (int axis = 0; axis < 4; axis++) {
        const int most = largest[graph->rank - 1][axis];
        graph->shape[axis] = !most              ? 1
                             : one_in(&make, 8) ? 1 + below(&make, 4)
                                                : most - below(&make, most / 2);
        graph->cells *= graph->shape[axis];
        make.wraps[axis] = one_in(&make, 3);
    }
    const int precision = below(&make, 4);
    for (int field = 0; field < FIELDS; field++) {
        graph->is_f64[field] = precision == 0 || (precision == 1 && one_in(&make, 2));
        graph->is_output[field] = field == 0 || one_in(&make, 2) || (is_small && one_in(&make, 2));
    }
    graph->top = (random_node){.kind = LOOP, .passes = 1};
    make_nodes(&make, &graph->top, 0);
    return *graph;
}

random_graph random_graph_of(uint64_t seed)
{
    return make_graph(seed, false);
}

random_graph small_random_graph_of(uint64_t seed)
{
    return make_graph(seed, true);
}

static void write_read(weft_text *text, const random_graph *graph, const random_term *term)
{
    weft_text_add(text, "f%d[", term->field);
    for (int axis = 0; axis < graph->rank; axis++) {
        const char name = "ijkl"[axis];
        const int amount = term->amounts[axis], extent = graph->shape[axis];
        weft_text_add(text, "%s%s", axis ? ", " : "",
                      term->forms[axis] == SHIFTED   ? formatted("%c + %d", name, amount)
                      : term->forms[axis] == WRAPPED ? formatted("(%c + %d) %% %d", name, amount, extent)
                      : term->forms[axis] == CLAMPED
                          ? formatted("min(max(%c + %d, 0), %d)", name, amount, extent - 1)
                      : term->forms[axis] == FIXED ? formatted("%d", amount)
                                                   : formatted("%d - %c", extent - 1, name));
    }
    weft_text_add(text, "]");
}

static const char *value_text(const random_graph *graph, const random_value *value, int depth)
{
    weft_text text = {.arena = test_arena()};
    for (int n = 0; n < value->count; n++) {
        weft_text_add(&text, "%s%.17g * ", n ? " + " : "(", value->terms[n].weight);
        write_read(&text, graph, &value->terms[n]);
    }
    weft_text_add(&text, ")%s%s%s%s", value->has_material ? " * gather(factors, material)" : "",
                  value->has_scalar ? " + tanh(scalar) / 8" : "",
                  value->has_pulse ? formatted(" + cos(gain * t%d) / 8", depth) : "",
                  value->has_noise ? " + uniform(7) / 8" : "");
    return text.data;
}

static void write_box(weft_text *text, const random_graph *graph, const random_node *node, int depth)
{
    weft_text_add(text, "'box': [");
    for (int axis = 0; axis < graph->rank; axis++)
        if (axis == 0 && node->box_moves)
            weft_text_add(text, "['t%d %% %d', 't%d %% %d + 1']", depth, graph->shape[0], depth,
                          graph->shape[0]);
        else
            weft_text_add(text, "%s[%d, %d]", axis ? ", " : "", node->lo[axis], node->hi[axis]);
    weft_text_add(text, "], ");
}

static void write_node(weft_text *text, const random_graph *graph, const random_node *node, int depth)
{
    const char *value = value_text(graph, &node->values[0], depth);
    const int target = node->targets[0];
    weft_text_add(text, ",\n{%s",
                  node->when == EVERY_FOURTH ? formatted("'when': 't%d %% 4 == 1', ", depth)
                  : node->when == EARLY      ? formatted("'when': 't%d < 6', ", depth)
                  : node->when == BY_COUNTER ? "'when': 'counter % 2 == 0', "
                                             : "");
    if (node->kind == MAP || node->kind == BODY || node->kind == REDUCE)
        write_box(text, graph, node, depth);
    switch (node->kind) {
    case MAP:
        weft_text_add(text, "'stage': 'map', 'let': {'first': '%s'}, 'set': {'f%d': 'first'%s}", value,
                      target,
                      node->target_count == 1 ? ""
                                              : formatted(", 'f%d': '%s'", node->targets[1],
                                                          value_text(graph, &node->values[1], depth)));
        break;
    case BODY:
        weft_text_add(text,
                      "'stage': 'body', 'source': 'mean.cl', 'entry': 'mean', 'ports': {'own': {'update': "
                      "'f%d'}, 'other': {'read': '%s'}}",
                      target, value);
        break;
    case KERNEL:
        weft_text_add(text,
                      "'stage': 'kernel', 'source': 'fade.cl', 'entry': 'fade%d', 'global': [%d], 'args': "
                      "[{'update': 'f%d'}]",
                      graph->is_f64[target] ? 64 : 32, graph->cells, target);
        break;
    case REDUCE:
        weft_text_add(text, "'stage': 'reduce', 'op': '%s', 'of': '(%s) / %d', 'into': '%s'",
                      (const char *[]){"sum", "min", "max"}[node->op], value, node->op ? 1 : graph->cells,
                      node->into_series ? formatted("series[t%d]", depth) : "scalar");
        break;
    case COUNT:
        weft_text_add(text, "'stage': 'map', 'set': {'counter': 'counter + 1'}");
        break;
    case WRITE:
        weft_text_add(text, "'stage': 'write', 'buffers': ['f1']");
        break;
    case LOOP:
        weft_text_add(text, "'repeat': %d, 'index': 't%d', %s'nodes': [%s", node->passes, depth + 1,
                      node->has_until ? "'until': 'counter % 7 == 0', " : "",
                      node->has_until ? "{'stage': 'map', 'set': {'counter': 'counter + 1'}}"
                                      : "{'repeat': 0, 'nodes': []}");
        for (int n = 0; n < node->child_count; n++)
            write_node(text, graph, &node->children[n], depth + 1);
        weft_text_add(text, "]");
    }
    weft_text_add(text, "}");
}

static const char *origin_of(const random_graph *graph, const char *buffer)
{
    return graph->is_small ? formatted(", 'from': 'start.h5:/%s'", buffer) : "";
}

static void write_buffers(weft_text *text, const random_graph *graph)
{
    weft_text shape = {.arena = test_arena()};
    for (int axis = 0; axis < graph->rank; axis++)
        weft_text_add(&shape, "%s%d", axis ? ", " : "", graph->shape[axis]);
    for (int field = 0; field < FIELDS; field++)
        weft_text_add(text, "'f%d': {'type': 'f%d', 'shape': [%s]%s},\n", field,
                      graph->is_f64[field] ? 64 : 32, shape.data, origin_of(graph, formatted("f%d", field)));
    weft_text_add(text,
                  "'material': {'type': 'u8', 'shape': [%s]%s}, 'factors': {'type': 'f32', 'shape': [3]%s},\n"
                  "'scalar': {'type': 'f64', 'shape': []%s}, 'series': {'type': 'f32', 'shape': [%d]%s},\n"
                  "'counter': {'type': 'i32', 'shape': []%s}",
                  shape.data, origin_of(graph, "material"), origin_of(graph, "factors"),
                  origin_of(graph, "scalar"), MOST_PASSES, origin_of(graph, "series"),
                  origin_of(graph, "counter"));
}

static void write_starting_nodes(weft_text *text, const random_graph *graph)
{
    weft_text position = {.arena = test_arena()};
    for (int axis = 0; axis < graph->rank; axis++)
        weft_text_add(&position, " + %d * %c", 2 * axis + 1, "ijkl"[axis]);
    weft_text_add(
        text,
        "{'stage': 'map', 'set': {'factors': '1 - i / 4'}},\n"
        "{'stage': 'map', 'set': {'material': 'where(i %% 4 == 0, (0%s) %% 3, i %% 3)'}},\n"
        "{'stage': 'map', 'set': {'f0': '((0%s) %% 17) / 16', 'f1': '((0%s) %% 13) / 8 - 1'}},\n"
        "{'stage': 'map', 'set': {'f2': 'f0 * f1'}},\n"
        "{'stage': 'map', 'box': [%s], 'set': {'f3': '1'}},\n"
        "{'stage': 'map', 'set': {'scalar': '1', 'counter': '0'}}, {'stage': 'map', 'set': {'series': '0'}}",
        position.data, position.data, position.data,
        formatted("%.*s", 8 * graph->rank - 2, "[0, 1], [0, 1], [0, 1], [0, 1]"));
}

const char *random_graph_text(const random_graph *graph)
{
    weft_text text = {.arena = test_arena()};
    scratch_write("mean.cl", "#define TEN 1e+1\nconstant real fifth = .2;\nstatic lanes halved(lanes x) { "
                             "return x * (0x1p-2 * TEN * fifth * M_PI / M_PI); }\n"
                             "WEFT_BODY(mean) { STORE(own, halved(LOAD(own) + LOAD(other))); }\n");
    scratch_write("fade.cl", "#define FADE(name, type) kernel void name(global type *u) \\\n"
                             "    { u[get_global_id(0)] *= get_global_id(0) % 3 ? 1.0f : 0.5f; }\n"
                             "FADE(fade32, float) FADE(fade64, double)\n");
    weft_text_add(&text, "{'weft': 1, 'params': {'gain': 0.3}, 'buffers': {\n");
    write_buffers(&text, graph);
    weft_text_add(&text, "}, 'nodes': [\n");
    if (graph->is_small) {
        random_graph_write_start(graph);
        weft_text_add(&text, "{'repeat': 0, 'nodes': []}");
    } else {
        write_starting_nodes(&text, graph);
    }
    for (int n = 0; n < graph->top.child_count; n++)
        write_node(&text, graph, &graph->top.children[n], 0);
    weft_text_add(&text, "],\n'outputs': ['scalar', 'series', 'counter'");
    for (int field = 0; field < FIELDS; field++)
        weft_text_add(&text, "%s", graph->is_output[field] ? formatted(", 'f%d'", field) : "");
    weft_text_add(&text, "]}\n");
    return text.data;
}
