/* Each mistake in a graph gets one message with the file, the place and the cause. */
#include <stdlib.h>
#include <string.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

#define MAP(expr) "{'name': 'step', 'stage': 'map', 'set': {'temp': '" expr "'}}"
#define BODY(entry, ports) \
    "{'stage': 'body', 'source': 'b.cl', 'entry': '" entry "', 'box': [[1, 7], [1, 8]], 'ports': {" ports "}}"

static const char bodies[] = "/* LOAD(ghost) in a comment is no load. */\n"
                             "WEFT_BODY(wide)\n{\n    STORE(u, LOAD(u, 2, 0));\n}\n"
                             "WEFT_BODY(stray) { STORE(u, LOAD(w)); }\n"
                             "WEFT_BODY(idle) { lanes x = LOAD(u); }\n"
                             "WEFT_BODY(aside) { STORE(u, 1, 0, 1.0f); }\n";

static const struct refusal {
    const char *name, *node, *place, *cause;
} refusals[] = {
    {"a misspelt buffer", MAP("1 + tmep[i, j]"), "nodes[0].set.temp, column 5",
     "unknown buffer \"tmep\" (did you mean \"temp\"?)"},
    {"a misspelt function", MAP("sqr(temp)"), "column 1", "did you mean \"sqrt\""},
    {"a caret", MAP("temp^2"), "column 5", "write pow(a, b)"},
    {"two stars", MAP("temp**2"), "column 5", "write pow(a, b)"},
    {"OpenCL text", MAP("1; barrier(0)"), "column 2", "not OpenCL code"},
    {"an OpenCL call", MAP("get_global_id(0)"), "column 1", "unknown function"},
    {"a slice", MAP("temp[1:3, j]"), "column 7", "no slices"},
    {"one equals sign", MAP("i = 3"), "column 3", "write =="},
    {"a bound from the end", "{'stage': 'map', 'box': [[1, -1], [1, -1]], 'set': {'temp': 1}}", "box[0][1]",
     "does not count from the end"},
    {"a work-item's id in a body",
     "{'stage': 'body', 'source': 'id.cl', 'entry': 'b', 'ports': {'u': {'write': 'line'}}}", "id.cl:1",
     "INDEX(axis)"},
    {"a load in a macro",
     "{'stage': 'body', 'source': 'macro.cl', 'entry': 'b', 'ports': {'u': {'update': 'line'}}}",
     "macro.cl:1", "directly inside"},
    {"a suffix", MAP("0.5f"), "column 1", "malformed number \"0.5f\""},
    {"chained comparisons", MAP("0 < i < 4"), "column 7", "a < b && b < c"},
    {"an open bracket", MAP("(1 + 2"), "column 7", "the expression ends"},
    {"too many arguments", MAP("sin(1, 2)"), "column 1", "sin takes 1 argument, not 2"},
    {"a missing index", MAP("temp[i]"), "column 1", "has 2 axes but 1 index: write temp[i, j]"},
    {"an axis that is not there", MAP("k"), "column 1", "there is no axis k"},
    {"an index past the end", MAP("temp[i + 1, j]"), "column 6",
     "node \"step\" can leave buffer \"temp\" of shape [8, 9]: the index i + 1 on axis 0 is 8 at i = 7"},
    {"an index before the start", MAP("where(j > 0, temp[i, j - 1], 0)"), "column 22", "is -1 at j = 0"},
    {"an index that is not whole", MAP("temp[i / 2, j]"), "column 6", "is 0.5 at i = 1, which is not whole"},
    {"an index that is a real % 0", MAP("line[i % 0.0]"), "column 6", "nan at i = 0"},
    {"an index that wraps", MAP("line[min(i * 4611686018427387904, 4)]"), "column 6", "at i = 2"},
    {"an index from data", MAP("line[count]"), "column 6", "use gather"},
    {"a smaller buffer", MAP("line"), "column 1", "make the shapes match"},
    {"a real seed", MAP("uniform(0.5)"), "column 1", "must be an integer"},
    {"targets of two shapes", "{'stage': 'map', 'set': {'temp': 1, 'line': 2}}", "nodes[0].set.line",
     "do not match"},
    {"a box past the end", "{'stage': 'map', 'box': [[0, 8], [0, 'n + 2']], 'set': {'temp': 1}}", "set.temp",
     "leaves buffer \"temp\""},
    {"a bound that is not whole", "{'stage': 'map', 'box': [[0, 'n / 3'], [0, 1]], 'set': {'temp': 1}}",
     "box[0][1]", "write floor"},
    {"a let that shadows an axis", "{'stage': 'map', 'let': {'i': 1}, 'set': {'temp': 1}}", "let.i",
     "would shadow the position"},
    {"an index that shadows a param", "{'repeat': 2, 'index': 'n', 'nodes': []}", "nodes[0].index",
     "would shadow a param"},
    {"a series that is too short",
     "{'repeat': 6, 'index': 't', 'nodes': [{'stage': 'reduce', 'op': 'sum', 'of': 'temp', 'into': "
     "'line[t]'}]}",
     "nodes[0].nodes[0].into", "is 5 at t = 5"},
    {"a box that moves out",
     "{'repeat': 6, 'index': 't', 'nodes': [{'stage': 'map', 'box': [['t', 't + 1']], 'set': {'line': 1}}]}",
     "set.line", "is 5 at i = 5, t = 5"},
    {"a negative count", "{'repeat': -1, 'nodes': []}", "nodes[0].repeat", "is -1"},
    {"a count from data", "{'repeat': 'count', 'nodes': []}", "nodes[0].repeat", "cannot read the buffer"},
    {"until over an array", "{'repeat': 2, 'until': 'temp < 1', 'nodes': []}", "nodes[0].until",
     "give every index"},
    {"a reduce with no shape", "{'stage': 'reduce', 'op': 'sum', 'of': '1', 'into': 'count'}", "nodes[0].of",
     "give a \"box\""},
    {"the least of nothing",
     "{'stage': 'reduce', 'op': 'min', 'of': 'line', 'box': [[2, 2]], 'into': 'count'}", "nodes[0]", "empty"},
    {"a misspelt key", "{'stage': 'map', 'sett': {}}", "nodes[0]", "did you mean \"set\""},
    {"a misspelt stage", "{'stage': 'redcue'}", "nodes[0].stage", "did you mean \"reduce\""},
    {"an FFT of nothing", "{'stage': 'fft'}", "nodes[0]", "fft needs the key \"in\""},
    {"an output that nothing writes", "{'stage': 'map', 'set': {'line': 1}}", "outputs[0]", "never written"},
    {"a missing source", "{'stage': 'kernel', 'source': 'no.cl', 'entry': 'f', 'global': [1], 'args': []}",
     "nodes[0].source", "no.cl"},
    {"an uneven group",
     "{'stage': 'kernel', 'source': 'b.cl', 'entry': 'f', 'global': [10], 'local': [4], 'args': []}",
     "local[0]", "must divide"},
    {"a load outside the footprint", BODY("wide", "'u': {'update': 'temp', 'footprint': [[-1, 1], [-1, 1]]}"),
     "b.cl:4", "outside the footprint [-1, 1]"},
    {"a load outside the buffer", BODY("wide", "'u': {'update': 'temp', 'footprint': [[-2, 2], [0, 0]]}"),
     "b.cl:4", "can leave buffer \"temp\""},
    {"an undeclared port", BODY("stray", "'u': {'write': 'temp'}"), "b.cl:6", "no port \"w\""},
    {"a load of a write port", BODY("idle", "'u': {'write': 'temp'}"), "b.cl:7", "make it \"update\""},
    {"a port that is never stored", BODY("idle", "'u': {'update': 'temp'}"), "ports.u", "no STORE(u"},
    {"a store to a neighbour", BODY("aside", "'u': {'write': 'temp'}"), "b.cl:8", "only its own cell"},
    {"cells that write one place", BODY("stray", "'u': {'write': 'temp[i, 0]'}, 'w': {'read': 1}"), "ports.u",
     "a place of its own"},
    {"a missing body", BODY("absent", "'u': {'write': 'temp'}"), "nodes[0]", "no WEFT_BODY(absent)"},
};

static const char *graph_with(const char *node)
{
    return formatted(
        "{'weft': 1, 'params': {'n': 8}, 'buffers': {'temp': {'type': 'f32', 'shape': ['n', 'n + 1']},"
        "'line': {'type': 'f32', 'shape': [5]}, 'count': {'type': 'i32', 'shape': []}},"
        "'nodes': [%s], 'outputs': ['temp']}",
        node);
}

static void check_refusal(const char *graph, const char *const *settings, const char *place,
                          const char *cause)
{
    trial self;
    assert_int_equal(trial_load(&self, graph, settings), WEFT_BAD_INPUT);
    assert_contains(self.err.message, "trial.weft.json: ");
    assert_contains(self.err.message, place);
    assert_contains(self.err.message, cause);
    trial_release(&self);
}

static void refuses(void **state)
{
    const struct refusal *row = *state;
    scratch_write("b.cl", bodies);
    scratch_write("id.cl", "WEFT_BODY(b) { STORE(u, get_global_id(0)); }");
    scratch_write("macro.cl", "#define U LOAD(u)\nWEFT_BODY(b) { STORE(u, U); }");
    check_refusal(graph_with(row->node), NULL, row->place, row->cause);
}

static const char *repeated(const char *part, int times)
{
    weft_text text = {.arena = test_arena()};
    while (times--)
        weft_text_add(&text, "%s", part);
    return text.data;
}

static void refuses_past_its_limits(void **state)
{
    (void)state;
    check_refusal(graph_with(formatted(MAP("%s1"), repeated("(", 100000))), NULL, "column 201",
                  "nested more than 200 deep");
    check_refusal(graph_with(formatted(MAP("%s1"), repeated("temp + ", 6000))), NULL, "set.temp",
                  "split this one");
    check_refusal(graph_with(formatted("%s%s", repeated("{'repeat': 1, 'nodes': [", 17), repeated("]}", 17))),
                  NULL, "nodes[0]", "at most 16 deep");
    check_refusal(graph_with(MAP("1")), (const char *[]){"n=1e9", NULL}, "buffers.temp", "too large");
    check_refusal(graph_with(MAP("1")), (const char *[]){"n=1/0", NULL}, "--set n=1/0", "inf");
    check_refusal(graph_with(MAP("1")), (const char *[]){"m=1", NULL}, "--set m=1", "unknown param");
}

/* Interval arithmetic alone would refuse each of these. */
static void accepts_every_index_that_stays_inside(void **state)
{
    static const char *const nodes[] = {
        MAP("temp[where(i > 0, i - 1, 0), 2 * j - j]"),
        MAP("line[(i * 6364136223846793005 + j) % 5]"),
        MAP("temp[(2 * i) / 2, floor(j * j / 8)]"),
        "{'repeat': 4, 'index': 't', 'nodes': [{'stage': 'map', 'box': [['t', 't + 5'], [0, 1]], 'set': "
        "{'temp': 'line[i - t]'}}]}",
        "{'repeat': 50, 'index': 't', 'nodes': [{'stage': 'map', 'when': 't % 10 == 0', 'set': {'temp': "
        "'line[t / 10]'}}]}",
        "{'repeat': 5, 'index': 't', 'nodes': [{'repeat': 't + 1', 'index': 's', 'nodes': [" MAP(
            "line[t - s]") "]}]}",
        "{'stage': 'map', 'box': [[3, 3], [0, 9]], 'set': {'temp': 'temp[i + 100, j]'}}",
    };
    (void)state;
    for (size_t n = 0; n < WEFT_COUNT(nodes); n++) {
        trial self;
        assert_ok(trial_load(&self, graph_with(nodes[n]), NULL), &self.err);
        trial_release(&self);
    }
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(refusals) + 2] = {scratch_test(refuses_past_its_limits),
                                                         scratch_test(accepts_every_index_that_stays_inside)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[n + 2] = scratch_row(refuses, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
