/* What each pass decides, read from plans for a made-up device. The random graphs check the answers. */
#include <stdlib.h>
#include <string.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

#define MAP(set) "{'stage': 'map', 'set': {" set "}}"
#define INNER(set) "{'stage': 'map', 'box': [[1, 'n - 1'], [1, 'n - 1']], 'set': {" set "}}"
#define LOOP(nodes) "{'repeat': 100, 'index': 't', 'nodes': [" nodes "]}"
#define SMOOTH INNER("'a': '(a[i - 1, j] + a[i + 1, j] + a[i, j - 1] + a[i, j + 1]) / 4'")
#define SUM(into) "{'stage': 'reduce', 'op': 'sum', 'of': 'a', 'into': '" into "'}"
#define KERNEL(buffer) \
    "{'stage': 'kernel', 'source': 'k.cl', 'entry': 'k', 'global': [1], 'args': [{'update': '" buffer "'}]}"

static trial planned(const char *nodes, const char *outputs, weft_plan_options options)
{
    scratch_write("k.cl", "");
    return trial_planned(
        formatted("{'weft': 1, 'params': {'n': 1001}, 'buffers': {'a': {'type': 'f32', 'shape': ['n', 'n']},"
                  "'b': {'type': 'f32', 'shape': ['n', 'n']}, 'c': {'type': 'f32', 'shape': ['n', 'n']},"
                  "'kind': {'type': 'u8', 'shape': ['n', 'n']}, 'series': {'type': 'f32', 'shape': [100]},"
                  "'s': {'type': 'f32', 'shape': []}}, 'nodes': [%s], 'outputs': [%s]}",
                  nodes, outputs),
        options);
}

static const struct decision {
    const char *name, *nodes, *outputs;
    size_t kernels;
    const char *says; /* in the plan's text */
} decisions[] = {
    {"a pointwise chain fuses", MAP("'a': 'i'") "," MAP("'b': 'a * 2'") "," MAP("'c': 'b + a'"), "'c'", 1,
     "registers"},
    {"independent nodes share a launch", MAP("'a': 'i'") "," MAP("'series': 'i'"), "'a', 'series'", 1,
     "different numbers of axes"},
    {"a transpose splits a chain", MAP("'a': 'i'") "," MAP("'b': 'a[j, i]'"), "'b'", 2,
     "it reads \"a\", which \"nodes[0]\" writes from other cells"},
    {"an overwrite waits for a stencil", INNER("'b': 'a[i + 1, j]'") "," MAP("'a': '1'"), "'a', 'b'", 2,
     "it writes \"a\", which \"nodes[0]\" reads"},
    {"a border shares its update's rows",
     MAP("'a': 'i + j'") ",{'stage': 'map', 'box': [[0, 'n'], [0, 1]], 'set': {'a': 'a[i, 1]'}}", "'a'", 1,
     "elsewhere in the row"},
    {"disjoint boxes are independent",
     "{'stage': 'map', 'box': [[0, 500], [0, 'n']], 'set': {'a': '1'}},"
     "{'stage': 'map', 'box': [[0, 500], [0, 'n']], 'set': {'b': 'a[i + 500, j]'}}",
     "'a', 'b'", 1, ""},
    {"a reduction is its producer's tail", MAP("'a': 'i'") "," SUM("s"), "'s'", 2, "registers"},
    {"a user's kernel fuses with nothing", MAP("'a': 'i'") "," KERNEL("a") "," MAP("'b': 'a'"), "'b'", 3,
     "footprint is unknown"},
    {"dead nodes are pruned", MAP("'b': 'j'") "," MAP("'c': 'b[j, i]'") "," MAP("'c': '1', 'a': 'b[j, i]'"),
     "'c'", 1, "unused"},
    {"a dead loop is pruned", LOOP(SMOOTH) "," MAP("'b': '1'"), "'b'", 1, "unused"},
    {"a stencil loop is tiled", LOOP(SMOOTH), "'a'", 2, "tiled over 34 passes"},
    {"an in-place stencil swaps", LOOP(SMOOTH), "'a'", 2, "swapping a"},
    {"a periodic stencil is tiled", LOOP(MAP("'a': 'a[(i + 1) % n, (j - 1) % n]'")), "'a'", 1,
     "   tiled over"},
    {"ghost rows are tiled",
     LOOP(SMOOTH ",{'stage': 'map', 'box': [[0, 1], [0, 'n']], 'set': {'a': 'a[n - 2, j]'}}"), "'a'", 2,
     "   tiled over"},
    {"a series of sums is tiled", LOOP(SMOOTH "," SUM("series[t]")), "'series'", 2, "   tiled over"},
    {"a rare frame leaves tiles", LOOP(SMOOTH ",{'stage': 'write', 'buffers': ['a'], 'when': 't % 20 == 0'}"),
     "'a'", 2, "   tiled over"},
    {"a sum that each pass needs", LOOP(SUM("s") "," MAP("'a': 'a / s'")), "'a'", 3,
     "not tiled: each pass needs the whole grid's result"},
    {"a transpose in each pass", LOOP(MAP("'a': 'a[j, i]'")), "'a'", 1,
     "not tiled: pieces would be narrower"},
    {"a user's kernel in each pass", LOOP(KERNEL("a")), "'a'", 1,
     "not tiled: \"nodes[0].nodes[0]\" (kernel) lies inside"},
    {"a small loop stays on one core", LOOP(MAP("'series': 'series[99 - i] + 1'")), "'series'", 1,
     "one core runs 100 passes in a launch"},
    {"look-ups are hoisted", MAP("'kind': 'i > 5'") "," LOOP(MAP("'a': 'a + gather(series, kind)'")), "'a'",
     2, "row min of kind"},
};

static void decides(void **state)
{
    const struct decision *row = *state;
    trial self = planned(row->nodes, row->outputs, (weft_plan_options){0});
    char *text = trial_printed(&self, WEFT_PLAN_TEXT);
    assert_contains(text, row->says);
    assert_int_equal(self.plan->summary.kernels, row->kernels);
    free(text);
    trial_release(&self);
}

static void no_fuse_gives_each_node_a_kernel_and_still_swaps(void **state)
{
    trial self = planned(LOOP(SMOOTH "," MAP("'b': 'a'") "," MAP("'c': 'b + c'")), "'c'",
                         (weft_plan_options){.no_fuse = true});
    const weft_step *loop = self.plan->root->steps.items;
    (void)state;
    while (!loop->body)
        loop++;
    assert_int_equal(loop->body->steps.count, 3);
    assert_int_equal(loop->node->swaps.count, 2);
    assert_false(trial_buffer(&self, "b")->in_registers);
    trial_release(&self);
}

static void pads_rows_unless_a_users_kernel_sees_them(void **state)
{
    trial self = planned(MAP("'a': 'i', 'b': 'j'") "," KERNEL("b"), "'a', 'b'", (weft_plan_options){0});
    (void)state;
    assert_int_equal(trial_buffer(&self, "a")->pitch, 1008);
    assert_int_equal(trial_buffer(&self, "b")->pitch, 1001);
    trial_release(&self);
}

static void branches_get_queues_and_one_event_to_join(void **state)
{
    trial self = planned(KERNEL("a") "," KERNEL("b") "," KERNEL("a") "," KERNEL("b") "," MAP("'c': 'a + b'"),
                         "'c'", (weft_plan_options){0});
    const weft_step *steps = self.plan->root->steps.items;
    int waits = 0;
    (void)state;
    assert_true(steps[0].queue != steps[1].queue && steps[0].queue == steps[2].queue &&
                steps[1].queue == steps[3].queue);
    WEFT_EACH (n, self.plan->root->steps)
        waits += steps[n].waits.count;
    assert_int_equal(waits, 1);
    trial_release(&self);
}

/* Each link reads the one before, with `formula` after its name; with none, it adds an input of its own. */
static const char *chain_of(int length, const char *shape, const char *formula)
{
    weft_text buffers = {.arena = test_arena()}, nodes = buffers;
    for (int n = 1; n <= length; n++) {
        weft_text_add(&buffers, ", 't%d': {'type': 'f32', 'shape': %s}, 'in%d': {'type': 'f32', 'shape': %s}",
                      n, shape, n, shape);
        weft_text_add(&nodes, ", {'stage': 'map', 'set': {'t%d': 't%d%s'}}", n, n - 1,
                      formula[0] ? formula : formatted(" + in%d", n));
    }
    return formatted("{'weft': 1, 'buffers': {'t0': {'type': 'f32', 'shape': %s}%s},"
                     "'nodes': [{'stage': 'map', 'set': {'t0': 'i'}}%s], 'outputs': ['t%d']}",
                     shape, buffers.data, nodes.data, length);
}

static void temporaries_share_storage(void **state)
{
    trial self = trial_planned(chain_of(20, "[1000, 1000]", "[j, i]"), (weft_plan_options){0});
    (void)state;
    assert_in_range(self.plan->summary.device_bytes, 8000000, 8100000);
    trial_release(&self);
    self = trial_planned(chain_of(20, "[120, 120]", "[j, i]"), (weft_plan_options){0});
    assert_in_range(self.plan->summary.device_bytes, 2 * 57600, 3 * 57600);
    trial_release(&self);
}

static void temporaries_of_different_loops_share_storage(void **state)
{
    static const char grid[] = "{'type': 'f32', 'shape': [1000, 1000]}";
    static const char loop[] = "{'repeat': 3, 'nodes': [{'stage': 'map', 'set': {'%s': 'u[j, i] + 1'}},"
                               " {'stage': 'map', 'set': {'u': '%s[j, i]'}}]}";
    (void)state;
    trial self = trial_planned(
        formatted(
            "{'weft': 1, 'buffers': {'u': %s, 'a': %s, 'b': %s, 'c': %s}, 'outputs': ['u'], 'nodes': ["
            "{'stage': 'map', 'set': {'a': 'i * j'}}, {'stage': 'map', 'set': {'u': 'a[j, i]'}}, %s, %s]}",
            grid, grid, grid, grid, formatted(loop, "b", "b"), formatted(loop, "c", "c")),
        (weft_plan_options){0});
    assert_in_range(self.plan->summary.device_bytes, 8000000, 8100000);
    trial_release(&self);
}

static void kernels_respect_the_limit_on_arguments(void **state)
{
    (void)state;
    for (weft_shape shape = WEFT_SHAPE_CPU; shape <= WEFT_SHAPE_GPU; shape++) {
        trial self = trial_planned(chain_of(200, "[100]", ""), (weft_plan_options){.shape = shape});
        assert_in_range(self.plan->summary.kernels, 2, 6);
        WEFT_EACH (n, self.plan->kernels)
            assert_true(8 * (size_t)(WEFT_FIXED_ARGS + self.plan->kernels.items[n]->arguments.count) <=
                        made_up_cpu.max_argument_bytes);
        trial_release(&self);
    }
}

static void equal_nodes_share_their_code(void **state)
{
    trial self = trial_planned(chain_of(10000, "[500, 500]", "[j, i]"), (weft_plan_options){0});
    (void)state;
    assert_int_equal(self.plan->summary.kernels, 10001);
    assert_in_range(strlen(self.plan->source), 1, 20000);
    trial_release(&self);
}

static void refuses_what_the_device_cannot_do(void **state)
{
    weft_device small = made_up_cpu;
    trial self = planned(MAP("'a': 'i', 'b': 'j', 'c': '1'"), "'a', 'b', 'c'", (weft_plan_options){0});
    (void)state;
    small.has_f64 = false;
    assert_ok(trial_plan(&self, &small, (weft_plan_options){0}), &self.err);
    assert_null(strstr(strstr(self.plan->source, "weft_group"), "double"));
    small.memory_bytes = 10000000;
    assert_int_equal(trial_plan(&self, &small, (weft_plan_options){0}), WEFT_BAD_INPUT);
    assert_contains(self.err.message, "it needs 11.5 MiB");
    small.max_buffer_bytes = 1000000;
    assert_int_equal(trial_plan(&self, &small, (weft_plan_options){0}), WEFT_BAD_INPUT);
    assert_contains(self.err.message, "buffer \"a\" is too large for the device: it needs 3.8 MiB");
    trial_release(&self);
    self = planned(MAP("'kind': 'i / 3'"), "'kind'", (weft_plan_options){0});
    assert_int_equal(trial_plan(&self, &small, (weft_plan_options){0}), WEFT_BAD_INPUT);
    assert_contains(self.err.message, "needs f64");
    trial_release(&self);
}

static void a_name_stays_text_in_every_format(void **state)
{
    trial self = planned("{'name': 'x*/ \\' y\\n#error', 'stage': 'map', 'set': {'a': 1}}", "'a'",
                         (weft_plan_options){0});
    char *dot = trial_printed(&self, WEFT_PLAN_DOT), *json = trial_printed(&self, WEFT_PLAN_JSON);
    (void)state;
    assert_contains(dot, "label=\"x*/ \\\" y #error\"");
    assert_contains(json, "\"x*/ \\\" y\\n#error\"");
    assert_contains(self.plan->source, "/* x_/ _ y_#error */");
    free(dot);
    free(json);
    trial_release(&self);
}

static void only_the_gpu_shape_is_left_to_the_compilers_vectoriser(void **state)
{
    trial self = planned(MAP("'a': 'i'"), "'a'", (weft_plan_options){.shape = WEFT_SHAPE_CPU});
    (void)state;
    assert_contains(self.plan->source, "vec_type_hint");
    assert_ok(trial_plan(&self, &made_up_cpu, (weft_plan_options){.shape = WEFT_SHAPE_GPU}), &self.err);
    assert_null(strstr(self.plan->source, "vec_type_hint"));
    trial_release(&self);
}

int main(void)
{
    enum { OTHERS = 10 };
    struct CMUnitTest tests[WEFT_COUNT(decisions) + OTHERS] = {
        scratch_test(no_fuse_gives_each_node_a_kernel_and_still_swaps),
        scratch_test(pads_rows_unless_a_users_kernel_sees_them),
        scratch_test(branches_get_queues_and_one_event_to_join),
        scratch_test(temporaries_share_storage),
        scratch_test(temporaries_of_different_loops_share_storage),
        scratch_test(kernels_respect_the_limit_on_arguments),
        scratch_test(equal_nodes_share_their_code),
        scratch_test(refuses_what_the_device_cannot_do),
        scratch_test(a_name_stays_text_in_every_format),
        scratch_test(only_the_gpu_shape_is_left_to_the_compilers_vectoriser),
    };
    for (size_t n = 0; n < WEFT_COUNT(decisions); n++)
        tests[n + OTHERS] = scratch_row(decides, &decisions[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
