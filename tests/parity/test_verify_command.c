/* `weft verify` on graphs with a planted fault: a body whose value depends on its vector width. */
#include <stdlib.h>
#include <string.h>

#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/device.h"

#define GRAPH(nodes)                                                                                        \
    "{'weft': 1, 'params': {'when': 2}, 'outputs': ['u'], 'buffers': {'u': {'type': 'f32', 'shape': [64]}," \
    " 'width': {'type': 'i32', 'shape': [64]}, 'twice': {'type': 'i32', 'shape': [64]}}, 'nodes': [" nodes  \
    "]}"
#define PLANTED(from)                                                                                \
    "{'name': 'planted', 'stage': 'body', 'source': 'width.cl', 'entry': 'width', 'ports': {'out': " \
    "{'write': 'width'}}, 'params': {'gain': '" from "'}}"
#define USE "{'name': 'use', 'stage': 'map', 'set': {'u': 'u + width'}}"

static void write_graph(const char *graph)
{
    scratch_write("width.cl",
                  "WEFT_BODY(width) { STORE(out, PARAM(gain) * (real)(sizeof(lanes) / sizeof(real))); }\n");
    scratch_write_json("g.weft.json", graph);
}

static command verify(const char *const *arguments, const char *devices)
{
    return command_run(arguments, WORDS("TMPDIR=.", devices));
}

/* The faults need vectors, and wider ones for f32 than for f64. */
static void skip_without_vectors(void)
{
    weft_device device;
    weft_error err;
    assert_ok(weft_device_choose(NULL, true, &device, &err), &err);
    if (!device.is_cpu || device.f64_lanes < 2 || device.f32_lanes <= device.f64_lanes)
        skip();
}

static void the_node_and_its_passes_are_named(void **state)
{
    (void)state;
    skip_without_vectors();
    write_graph(GRAPH("{'stage': 'map', 'set': {'u': 'i'}},"
                      "{'repeat': 1e9, 'index': 't', 'until': 'u[0] > 1000 || t == 8', 'nodes': ["
                      " {'repeat': 3, 'index': 's', 'when': 't > 0', 'nodes': [" PLANTED(
                          "3 * t + s > 3 * when") "," USE "]}]}"));
    command found = verify(WORDS("verify", "g.weft.json", "--shape", "gpu"), NULL);
    assert_exit(&found, 3);
    assert_contains(found.out, "differs is nodes[1].nodes[0].nodes[0] (\"planted\"), in pass t = 2, s = 1.");
    assert_contains(found.out, "[0]: 1 against ");
    assert_int_equal(scratch_count_entries("."), 2);
    command_release(&found);

    found =
        verify(WORDS("verify", "g.weft.json", "--shape", "gpu", "--set", "when=9", "--out", "kept"), NULL);
    assert_exit(&found, 0);
    assert_contains(found.out, "as planned and unfused agree; 1 dataset: 1 identical");
    assert_int_equal(scratch_count_entries("kept"), 2);
    command_release(&found);
}

/* Alone, the body has the lanes of f64. In one kernel with a node in f32, it has more. */
static void a_fault_that_needs_later_nodes_is_traced_back(void **state)
{
    (void)state;
    skip_without_vectors();
    write_graph(GRAPH(PLANTED("when") ", {'stage': 'map', 'set': {'twice': '2 * width'}},"
                                      "{'name': 'use', 'stage': 'map', 'set': {'u': 'twice'}}"));
    command found = verify(WORDS("verify", "g.weft.json", "--sweep", "when=0,1"), NULL);
    assert_exit(&found, 3);
    assert_contains(found.out, "at when=0: the runs as planned and unfused agree");
    assert_contains(found.out, "differs is nodes[0] (\"planted\").");
    assert_contains(found.out, "unless the nodes up to nodes[2] (\"use\") are planned with it");
    command_release(&found);
}

static void a_failure_is_a_difference_unless_both_runs_have_it(void **state)
{
    (void)state;
    skip_without_vectors();
    write_graph(
        GRAPH(PLANTED("1") ", {'stage': 'assert', 'that': 'width[0] < when', 'message': 'too wide'}," USE));
    command found = verify(WORDS("verify", "g.weft.json", "--shape", "gpu", "--set", "when=2"), NULL);
    assert_exit(&found, 3);
    assert_contains(found.out, "Only the run unfused fails: ");
    assert_contains(found.out, "differs is nodes[0] (\"planted\").");
    command_release(&found);

    found = verify(WORDS("verify", "g.weft.json", "--shape", "gpu", "--set", "when=0"), NULL);
    assert_exit(&found, 1);
    assert_contains(found.err, "too wide (both runs fail)");
    command_release(&found);
}

static void lists_transforms_and_streams_can_be_cut(void **state)
{
    (void)state;
    skip_without_vectors();
    write_graph(
        "{'weft': 1, 'records': {'bead': {'mass': 'f64'}}, 'lists': {'beads': {'of': 'bead'}}, 'outputs': "
        "['beads.mass'],"
        " 'buffers': {'width': {'type': 'f64', 'shape': [4]}, 'modes': {'type': 'c128', 'shape': [3]}},"
        " 'nodes': [{'repeat': 2, 'index': 't', 'nodes': [" PLANTED(
            "t") ","
                 "  {'stage': 'fft', 'in': 'width', 'out': 'modes', 'direction': 'forward'},"
                 "  {'stage': 'body', 'source': 'bead.cl', 'entry': 'make', 'over': 3,"
                 "   'ports': {'sum': {'read': 'modes.re[0]'}, 'out': {'append': 'beads'}}},"
                 "  {'stage': 'write', 'buffers': [{'buffer': 'modes', 'dataset': 'width'}]}]}]}");
    scratch_write("bead.cl",
                  "WEFT_LIST(make) { const bead made = {LOAD(sum) + INDEX(0)}; APPEND(out, made); }\n");
    command found = verify(WORDS("verify", "g.weft.json", "--shape", "gpu"), NULL);
    assert_exit(&found, 3);
    assert_contains(found.out, "differs is nodes[0].nodes[0] (\"planted\"), in pass t = 1.");
    assert_contains(found.out, "width (buffer)");
    command_release(&found);
}

static void two_devices_run_the_same_plan(void **state)
{
    (void)state;
    write_graph(GRAPH(PLANTED("when") ", {'stage': 'map', 'set': {'twice': '2 * width'}},"
                                      "{'name': 'use', 'stage': 'map', 'set': {'u': 'twice'}}"));
    command found =
        verify(WORDS("verify", "g.weft.json", "--device", "basic,pthread"), "POCL_DEVICES=basic pthread");
    if (strstr(found.err, "no device matches")) {
        command_release(&found);
        skip();
    }
    assert_exit(&found, 0);
    assert_contains(found.out, "(basic");
    assert_contains(found.out, "(pthread");
    assert_contains(found.out, "agree; 1 dataset: 1 identical");
    command_release(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_node_and_its_passes_are_named),
        scratch_test(a_fault_that_needs_later_nodes_is_traced_back),
        scratch_test(a_failure_is_a_difference_unless_both_runs_have_it),
        scratch_test(lists_transforms_and_streams_can_be_cut),
        scratch_test(two_devices_run_the_same_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
