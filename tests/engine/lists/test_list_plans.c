/* What the loader refuses about lists, what the planner fuses, and what the verifier catches. Nothing is
 * compiled. */
#include <stdlib.h>
#include <string.h>

#include "plan/walks.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

#define BODY(name, entry, rest) \
    "{'name': '" name "', 'stage': 'body', 'source': 'b.cl', 'entry': '" entry "'" rest "}"
#define OVER(name, over, ports) BODY(name, "idle", ", 'over': '" over "', 'ports': {" ports "}")
#define DRAIN(ports, rest) \
    "{'name': 'drain', 'drain': 'a', 'nodes': [" BODY("step", "end", ", 'ports': {" ports "}") "]" rest "}"
#define TO_A "'to': {'append': 'a'}"
#define TO_B "'to': {'append': 'b'}"
#define SUM "'sum': {'accumulate': 's'}"
#define FEED OVER("feed", "9", TO_A)

static const char bodies[] = "WEFT_LIST(idle) { }\n"
                             "WEFT_LIST(end) { DROP(); }\n"
                             "WEFT_LIST(count) { ITEM.x = INDEX(0); }\n"
                             "WEFT_LIST(look) { AT(t, 1, 2); }\n"
                             "WEFT_LIST(give_up) { FAIL(lost); }\n"
                             "WEFT_LIST(bake) { CONSTANT(p); }\n"
                             "WEFT_ITEM(other) { }\n";

static const char *graph_with(const char *fields, const char *nodes)
{
    scratch_write("b.cl", bodies);
    return formatted(
        "{'weft': 1, 'records': {'dot': {'x': 'f64', 'event': 'i32'%s}},"
        " 'lists': {'a': {'of': 'dot'}, 'b': {'of': 'dot'}}, 'buffers': {'s': {'type': 'f64', 'shape': []},"
        " 'n': {'type': 'i32', 'shape': []}, 'table': {'type': 'f64', 'shape': [4]}},"
        " 'nodes': [{'stage': 'map', 'set': {'s': 1}}, %s], 'outputs': ['s', 'a.count', 'b.x']}",
        fields, nodes);
}

static void refuses_mistakes(void **state)
{
    static const char *const mistakes[][3] = {
        {", 'count': 'i32'", FEED, "records.dot.count: \"count\" is a list's number"},
        {", 'v': ['f64', 0]", FEED, "records.dot.v[1]"},
        {", 'v': ['f64', 600]", FEED, "at most 4096 bytes"},
        {", 'v': 'c64'", FEED, "records.dot.v"},
        {", 'a b': 'f32'", FEED, "cannot be a name"},
        {"", OVER("n", "9", "'to': {'append': 'aa'}"), "unknown list \"aa\""},
        {"", OVER("n", "9", "'to': {'append': 'a', 'largest': 1}"), "has one of the keys"},
        {"", OVER("n", "9", "'to': {'accumulate': 'n'}"), "needs a buffer of f64, f32 or i64"},
        {"", OVER("n", "9", "'to': {'accumulate': 's', 'largest': 0}"), "expected a constant from"},
        {"", OVER("n", "9", "'to': {'accumulate': 'a.count'}"), "bind the port to the whole list"},
        {"", OVER("n", "9", "'t': {'read': 'table[4]'}"), "can leave"},
        {"", OVER("n", "9", "'t': {'read': 'table[:]'}, 'u': {'scatter': 'table[:]'}"), "any other way"},
        {"", OVER("n", "a", "'t': {'read': 'a'}"), "no port can read them"},
        {"", OVER("n", "s", ""), "one cell of an i32 or i64 buffer"},
        {"", BODY("n", "end", ", 'over': 'a'"), "b.cl:2: DROP()"},
        {"", BODY("n", "count", ", 'over': 3"), "b.cl:3: a body over a count has no ITEM"},
        {"", BODY("n", "look", ", 'over': 3, 'ports': {'t': {'read': 'table[:]'}}"), "b.cl:4: AT takes"},
        {"", BODY("n", "give_up", ", 'over': 3"), "have no \"lost\""},
        {"", BODY("n", "other", ", 'over': 3"), "has no WEFT_LIST(other)"},
        {"", BODY("n", "idle", ", 'ports': {}"), "needs \"over\""},
        {"", BODY("n", "idle", ", 'over': 'a', 'where': {'x': 1}"), "must be one integer"},
        {"", BODY("n", "idle", ", 'over': 'a', 'where': {'evnt': 1}"), "did you mean \"event\""},
        {"",
         "{'repeat': 2, 'index': 't', 'nodes': [" BODY("n", "bake", ", 'over': 3, 'params': {'p': 't'}") "]}",
         "use PARAM"},
        {"", "{'drain': 'a', 'nodes': [" BODY("n", "count", "") "]}", "not in a drain"},
        {"", "{'drain': 'a', 'nodes': [" BODY("n", "end", ", 'when': 's'") "]}", "cannot read the buffer"},
        {"", "{'drain': 'a', 'nodes': [{'stage': 'map'}]}", "a drain holds only"},
        {"", "{'drain': 'a', 'nodes': []}", "1 to 64 bodies"},
        {"", "{'stage': 'map', 'set': {'a.count': 3}}", "only a list node can change \"a.count\""},
        {"", "{'stage': 'map', 'set': {'s': 'a.x[0]'}}", "only a list node can touch \"a.x\""},
        {"", "{'stage': 'reduce', 'op': 'sum', 'of': 'a.x', 'into': 's'}",
         "only a list node can touch \"a.x\""},
        {"", "{'stage': 'write', 'buffers': ['a']}", "\"a\" is a list: name a field"},
    };
    (void)state;
    for (size_t n = 0; n < WEFT_COUNT(mistakes); n++) {
        trial self;
        const weft_status status = trial_load(&self, graph_with(mistakes[n][0], mistakes[n][1]), NULL);
        assert_contains(self.err.message, mistakes[n][2]);
        assert_int_equal(status, WEFT_BAD_INPUT);
        trial_release(&self);
    }
}

static const struct fusion {
    const char *name, *nodes;
    int together; /* in the first step of list nodes */
    const char *plan_says;
} fusions[] = {
    {"a source feeds the stack", FEED "," DRAIN(SUM, ""), 2, "persistent"},
    {"the drain refills what was filtered",
     BODY("pick", "end", ", 'over': 'b', 'items': 'filter', 'ports': {" TO_A "}") "," DRAIN(TO_B, ""), 2,
     "filters b"},
    {"two nodes share each item", OVER("one", "b", SUM) "," OVER("two", "b", SUM), 2,
     "private to each work-item"},
    {"a sum is needed", OVER("feed", "9", TO_A "," SUM) "," DRAIN(TO_B ", 's': {'read': 's'}", ""), 1,
     "it reads \"s\", which \"feed\" accumulates into"},
    {"a count is needed", FEED "," DRAIN(TO_B ", 'n': {'read': 'a.count'}", ""), 1,
     "it reads \"a.count\", which \"feed\" appends to"},
    {"appended items are walked", OVER("one", "b", TO_B) "," OVER("two", "b", ""), 1,
     "it walks \"b\", which \"one\" appends to"},
    {"the drain may not run", FEED ", {'repeat': 2, 'nodes': [" DRAIN(SUM, "") "]}", 1,
     "not tiled: \"drain\""},
    {"a condition on data", FEED "," DRAIN(SUM, ", 'when': 'n'"), 1, "a condition reads a buffer"},
    {"a saved list is sorted", OVER("one", "9", TO_B), 1, "sorts b"},
};

static void fuses_what_it_may(void **state)
{
    const struct fusion *row = *state;
    trial self = trial_planned(graph_with("", row->nodes), (weft_plan_options){0});
    char *text = trial_printed(&self, WEFT_PLAN_TEXT);
    assert_int_equal(self.plan->walks.items[0]->nodes.count, row->together);
    assert_contains(text, row->plan_says);
    assert_ok(weft_plan_verify(self.plan, &self.err), &self.err);
    free(text);
    assert_ok(trial_plan(&self, &made_up_cpu, (weft_plan_options){.no_fuse = true}), &self.err);
    WEFT_EACH (n, self.plan->walks) {
        const weft_walk_plan *walk = self.plan->walks.items[n];
        assert_int_equal(walk->nodes.count, 1);
        assert_int_equal(walk->by_events, walk->drain != NULL);
    }
    trial_release(&self);
}

static void damage(weft_walk_plan *walk, size_t how)
{
    weft_node **nodes = walk->nodes.items, *first = nodes[0];
    if (how == 0) {
        nodes[0] = nodes[1];
        nodes[1] = first;
    }
    walk->lists.items[0].is_rebuilt &= how != 1;
    walk->sums.items[1].node = how == 2 ? first : walk->sums.items[1].node;
    walk->sum_copies += how == 3;
    WEFT_EACH (n, nodes[1]->accesses) {
        int *use = &nodes[1]->walk->uses.items[n];
        *use = how == 4 && *use == WEFT_ACCUMULATES ? WEFT_READS : *use;
    }
}

static void the_verifier_names_the_damage(void **state)
{
    static const char *const findings[] = {"out of order", "overwrites items that are still needed",
                                           "no room of its own", "no room of its own",
                                           "the second would not see what the first does"};
    (void)state;
    for (size_t how = 0; how < WEFT_COUNT(findings); how++) {
        trial self = trial_planned(graph_with("", OVER("feed", "b", TO_A "," SUM) "," DRAIN(SUM, "")),
                                   (weft_plan_options){0});
        damage(self.plan->walks.items[0], how);
        assert_int_equal(weft_plan_verify(self.plan, &self.err), WEFT_FAILED);
        assert_contains(self.err.message, findings[how]);
        trial_release(&self);
    }
}

static void exports_sources_that_are_in_memory(void **state)
{
    static const char nodes[] = "{'stage': 'body', 'source': 'made/up.cl', 'include': ['b.cl', 'shared.cl'], "
                                "'entry': 'up', 'over': 3}";
    weft_output *output = NULL;
    weft_document *exported = NULL;
    weft_graph *graph = NULL;
    trial self;
    (void)state;
    assert_int_equal(trial_load(&self, graph_with("", nodes), NULL), WEFT_BAD_INPUT);
    assert_ok(weft_document_add_source(self.document, "made/up.cl", "WEFT_LIST(up) { }", &self.err),
              &self.err);
    assert_ok(weft_document_add_source(self.document, "shared.cl", "#define TWO 2", &self.err), &self.err);
    assert_ok(weft_graph_create(self.document, &(weft_graph_options){0}, &self.graph, &self.err), &self.err);
    assert_ok(weft_output_create("out", &output, &self.err), &self.err);
    assert_ok(weft_document_export(self.document, output, &self.err), &self.err);
    assert_ok(weft_output_commit(output, &self.err), &self.err);
    assert_file_contains("out/shared.cl", "#define TWO 2");
    assert_ok(weft_document_read("out/graph.weft.json", &exported, &self.err), &self.err);
    assert_ok(weft_graph_create(exported, &(weft_graph_options){0}, &graph, &self.err), &self.err);
    assert_int_equal(graph->walk_files.count, 3);
    weft_graph_destroy(graph);
    weft_document_destroy(exported);
    weft_output_destroy(output);
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(fusions) + 3] = {scratch_test(refuses_mistakes),
                                                        scratch_test(the_verifier_names_the_damage),
                                                        scratch_test(exports_sources_that_are_in_memory)};
    for (size_t n = 0; n < WEFT_COUNT(fusions); n++)
        tests[n + 3] = scratch_row(fuses_what_it_may, &fusions[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
