/* Runs that the random graphs do not make: failures, large writes, many inputs, and the trace. */
#include <stdlib.h>
#include <string.h>

#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

static const struct failure {
    const char *name, *nodes;
    weft_status status;
    const char *message;
} failures[] = {
    {"an assert ends a long loop",
     "{'repeat': 1e12, 'nodes': [{'stage': 'map', 'set': {'s': 's + 1'}}, {'stage': 'assert', 'that': 's < "
     "9', 'message': '100%s'}]}",
     WEFT_FAILED, "nodes[1].nodes[1]: assertion failed: 100%s"},
    {"NaN fails an assert",
     "{'stage': 'reduce', 'op': 'max', 'of': 'sqrt(u - 20)', 'into': 's'}, {'stage': 'assert', 'that': 's'}",
     WEFT_FAILED, "assertion failed: s"},
    {"a gather past the end", "{'name': 'look', 'stage': 'map', 'set': {'u': 'gather(u, u + 1)'}}",
     WEFT_FAILED, "node \"look\": gather at an index outside \"u\" (0 to 36)"},
    {"a gather between two entries", "{'stage': 'map', 'set': {'u': 'gather(u, u / 2)'}}", WEFT_FAILED,
     "gather"},
    {"a gather outside the box is no fault",
     "{'stage': 'map', 'box': [[0, 36]], 'set': {'u': 'gather(u, u + 1)'}}", WEFT_OK, ""},
    {"a body that does not compile",
     "{'stage': 'body', 'source': 'bad.cl', 'entry': 'b', 'ports': {'u': {'update': 'u'}}}", WEFT_BAD_INPUT,
     "bad.cl:5"},
    {"a kernel that does not compile",
     "{'stage': 'kernel', 'source': 'bad.cl', 'entry': 'k', 'global': [1], 'args': [{'update': 'u'}]}",
     WEFT_BAD_INPUT, "bad.cl:"},
    {"a kernel that is not there",
     "{'stage': 'kernel', 'source': 'k.cl', 'entry': 'x', 'global': [1], 'args': [{'update': 'u'}]}",
     WEFT_BAD_INPUT, "has no kernel \"x\""},
    {"too few arguments",
     "{'stage': 'kernel', 'source': 'k.cl', 'entry': 'k', 'global': [1], 'args': [{'update': 'u'}]}",
     WEFT_BAD_INPUT, "takes 2 arguments"},
    {"an argument of another type",
     "{'stage': 'kernel', 'source': 'k.cl', 'entry': 'k', 'global': [1], 'args': [{'update': 'u'}, {'f32': "
     "1}]}",
     WEFT_BAD_INPUT, "args[1]: the kernel \"k\" takes int here, but the node gives one f32"},
};

static void ends_as_it_should(void **state)
{
    const struct failure *row = *state;
    trial self;
    scratch_write("k.cl", "kernel void k(global float *u, int n) { u[n] = 0; }");
    scratch_write("bad.cl",
                  "WEFT_BODY(b)\n{\n    lanes x = LOAD(\n        u);\n    STORE(u, x + undeclared);\n}\n");
    assert_ok(trial_load(&self,
                         formatted("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [37]}, 's': "
                                   "{'type': 'f32', 'shape': []}},"
                                   "'nodes': [{'stage': 'map', 'set': {'u': 'i'}}, %s], 'outputs': ['u']}",
                                   row->nodes),
                         NULL),
              &self.err);
    assert_ok(trial_plan(&self, NULL, (weft_plan_options){0}), &self.err);
    assert_int_equal(trial_run(&self), row->status);
    assert_contains(self.err.message, row->message);
    trial_release(&self);
}

static void writes_buffers_that_are_larger_than_a_slab_or_empty(void **state)
{
    enum { CELLS = 2 * 3 * 1001 * 1100 };
    trial self = trial_of("{'weft': 1, 'buffers': {'u': {'type': 'i64', 'shape': [2, 3, 1100, 1001]}, "
                          "'none': {'type': 'f32', 'shape': [0, 3]}},"
                          "'nodes': [{'stage': 'map', 'set': {'u': '((i * 3 + j) * 1100 + k) * 1001 + l'}}, "
                          "{'stage': 'map', 'set': {'none': 1}}],"
                          "'outputs': ['u', 'none']}",
                          (weft_plan_options){0});
    double *u = trial_result("u", CELLS);
    (void)state;
    for (int cell = 0; cell < CELLS; cell++)
        assert_close(u[cell], cell, 0);
    free(u);
    free(trial_result("none", 0));
    trial_release(&self);
}

/* Both as a chain, which splits, and in one node, which cannot. */
static void sums_two_hundred_inputs(void **state)
{
    weft_text buffers = {.arena = test_arena()}, chain = buffers, terms = buffers;
    weft_error err;
    (void)state;
    for (int n = 1; n <= 200; n++) {
        float values[] = {(float)n, 1, 0.5F};
        assert_ok(weft_array_save_npy(formatted("%d.npy", n), &(weft_array){WEFT_F32, 1, {3}, values}, &err),
                  &err);
        weft_text_add(&buffers, ", 'in%d': {'type': 'f32', 'shape': [3], 'from': '%d.npy'}", n, n);
        weft_text_add(&chain, "{'stage': 'map', 'set': {'total': 'total + in%d'}}%s", n, n < 200 ? ", " : "");
        weft_text_add(&terms, " + in%d", n);
    }
    const char *const forms[] = {chain.data,
                                 formatted("{'stage': 'map', 'set': {'total': '0%s'}}", terms.data)};
    for (size_t n = 0; n < WEFT_COUNT(forms); n++) {
        trial self = trial_of(formatted("{'weft': 1, 'buffers': {'total': {'type': 'f32', 'shape': [3]}%s}, "
                                        "'nodes': [%s], 'outputs': ['total']}",
                                        buffers.data, forms[n]),
                              (weft_plan_options){0});
        double *total = trial_result("total", 3);
        assert_true(total[0] == 20100 && total[1] == 200 && total[2] == 100);
        free(total);
        trial_release(&self);
    }
}

static void a_small_loop_takes_few_launches_and_stops_at_until(void **state)
{
    trial self = trial_of("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [7]}}, 'nodes': ["
                          "{'repeat': 1e9, 'until': 'u[0] >= 100001', 'nodes': [{'stage': 'map', 'set': "
                          "{'u': 'u[(i + 1) % 7] + 1'}}]}],"
                          "'outputs': ['u']}",
                          (weft_plan_options){.shape = WEFT_SHAPE_CPU});
    double *u = trial_result("u", 7);
    (void)state;
    assert_close(u[3], 100001, 0);
    assert_in_range(self.report.launches, 1, 100);
    free(u);
    trial_release(&self);
}

static void the_trace_has_every_launch_on_its_queues_track(void **state)
{
    trial self;
    size_t n, launches[2] = {0};
    json_t *event;
    (void)state;
    scratch_write("k.cl", "kernel void k(global int *u, long t) { *u += t; }");
    assert_ok(trial_load(&self,
                         "{'weft': 1, 'buffers': {'a': {'type': 'i32', 'shape': []}, 'b': {'type': 'i32', "
                         "'shape': []}}, 'nodes': ["
                         "{'repeat': 1000, 'index': 't', 'nodes': [{'stage': 'kernel', 'source': 'k.cl', "
                         "'entry': 'k', 'global': [1], 'args': [{'update': 'a'}, {'i64': 't'}]}]},"
                         "{'repeat': 300, 'index': 't', 'nodes': [{'stage': 'kernel', 'source': 'k.cl', "
                         "'entry': 'k', 'global': [1], 'args': [{'update': 'b'}, {'i64': 2}]}]},"
                         "{'stage': 'kernel', 'source': 'k.cl', 'entry': 'k', 'global': [0], 'args': "
                         "[{'update': 'b'}, {'i64': 2}]}],"
                         "'outputs': ['a', 'b']}",
                         NULL),
              &self.err);
    assert_ok(trial_plan(&self, NULL, (weft_plan_options){0}), &self.err);
    assert_ok(weft_run(self.plan, trial_context(),
                       &(weft_run_options){"result.h5", .trace_path = "trace.json"}, &self.report, &self.err),
              &self.err);
    json_t *trace = json_load_file("trace.json", 0, NULL);
    json_array_foreach (json_object_get(trace, "traceEvents"), n, event) {
        const char *category = json_string_value(json_object_get(event, "cat"));
        if (category && strcmp(category, "kernel") == 0)
            launches[json_integer_value(json_object_get(event, "tid")) % 2]++;
    }
    double *a = trial_result("a", 1), *b = trial_result("b", 1);
    assert_true(*a == 499500 && *b == 600);
    assert_true(launches[1] == 1000 && launches[0] == 300 && self.report.kernels[0].launches == 1000);
    free(a);
    free(b);
    free(self.report.kernels);
    json_decref(trace);
    trial_release(&self);
}

static const char *counting_loop(int passes, const char *width, const char *buffer, int times)
{
    return formatted(
        "{'repeat': %d, 'index': 't', 'nodes': [{'stage': 'kernel', 'source': 'count.cl', 'entry': 'count',"
        " 'global': ['%s'], 'local': [1], 'args': [{'update': '%s'}, {'i32': %d}]}]}",
        passes, width, buffer, times);
}

/* pocl aborts if a kernel's widest launch so far runs beside two others of it, which takes three threads. */
static void one_kernel_runs_at_growing_widths_on_three_queues(void **state)
{
    (void)state;
    scratch_write("count.cl", "kernel void count(global int *n, int times) { if (!get_global_id(0)) while "
                              "(times--) atomic_inc(n); }");
    scratch_write_json(
        "g.weft.json",
        formatted(
            "{'weft': 1, 'buffers': {'a': {'type': 'i32', 'shape': []}, 'b': {'type': 'i32', 'shape': []},"
            " 'c': {'type': 'i32', 'shape': []}}, 'nodes': [%s, %s, %s], 'outputs': ['a', 'b', 'c']}",
            counting_loop(1, "1", "a", 20000000), counting_loop(1, "1", "b", 20000000),
            counting_loop(20, "t + 1", "c", 1000)));
    command weft = command_run(WORDS("run", "g.weft.json", "--out", "."), WORDS("POCL_MAX_PTHREAD_COUNT=4"));
    assert_exit(&weft, 0);
    double *b = trial_result("b", 1), *c = trial_result("c", 1);
    assert_close(*b, 20000000, 0);
    assert_close(*c, 20 * 1000, 0);
    free(b);
    free(c);
    command_release(&weft);
}

int main(void)
{
    enum { OTHERS = 5 };
    struct CMUnitTest tests[WEFT_COUNT(failures) + OTHERS] = {
        scratch_test(writes_buffers_that_are_larger_than_a_slab_or_empty),
        scratch_test(sums_two_hundred_inputs),
        scratch_test(one_kernel_runs_at_growing_widths_on_three_queues),
        scratch_test(a_small_loop_takes_few_launches_and_stops_at_until),
        scratch_test(the_trace_has_every_launch_on_its_queues_track)};
    for (size_t n = 0; n < WEFT_COUNT(failures); n++)
        tests[n + OTHERS] = scratch_row(ends_as_it_should, &failures[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
