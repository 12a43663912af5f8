/* A run that is stopped and resumed, again and again, ends with the bits of an unbroken one.
 * WEFT_SEEDS=FIRST-LAST runs other random graphs than the usual ones. */
#include <stdlib.h>
#include <string.h>

#include "engine/random_graph.h"
#include "io/checkpoint_file.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

static long first_seed = 1, last_seed = 2;

static weft_status run_graph(const weft_graph *graph, weft_plan_options options, const char *result,
                             uint64_t stop_after, weft_run_report *report, weft_error *err)
{
    const weft_run_options how = {.result_path = result,
                                  .checkpoint = {.path = "checkpoint", .stop_after_launches = stop_after}};
    return trial_run_graph(graph, options, &how, report, err);
}

static weft_status resume(const weft_graph *graph, weft_plan_options options, uint64_t stop_after,
                          weft_error *err)
{
    weft_checkpoint *checkpoint = NULL;
    weft_run_report report;
    assert_ok(weft_checkpoint_open("checkpoint", graph, &checkpoint, err), err);
    const weft_status status =
        run_graph(weft_checkpoint_remainder(checkpoint), options, "resumed.h5", stop_after, &report, err);
    weft_checkpoint_close(checkpoint);
    return status;
}

/* Stops after each `parts`th of the launches, with the two plans in turn. Returns how often it stopped. */
static int stop_and_resume(const char *text, const weft_plan_options *plans, int parts, double tolerance)
{
    trial self;
    assert_ok(trial_load(&self, text, NULL), &self.err);
    assert_ok(run_graph(self.graph, plans[0], "unbroken.h5", 0, &self.report, &self.err), &self.err);
    assert_int_equal(self.report.checkpoints, 0);
    const uint64_t stride = WEFT_MAX(self.report.launches / (uint64_t)parts, 1);
    weft_status status = run_graph(self.graph, plans[0], "resumed.h5", stride, &self.report, &self.err);
    int stops = 0;
    while (status == WEFT_INTERRUPTED) {
        stops++;
        status = resume(self.graph, plans[stops % 2], stops < 2 * parts ? stride : 0, &self.err);
    }
    assert_ok(status, &self.err);
    assert_same_results("resumed.h5", "unbroken.h5", tolerance, text);
    trial_release(&self);
    return stops;
}

#define GRID "{'type': 'f32', 'shape': [40, 37]}"
#define SCALAR "{'type': 'f32', 'shape': []}"
#define NOISE(u) "{'stage': 'map', 'set': {'" u "': 'uniform(1)'}}"
#define SMOOTH(u)                                                                         \
    "{'stage': 'map', 'box': [[1, 39], [0, 37]], 'set': {'" u "': '(" u "[i - 1, j] + " u \
    "[i + 1, j]) / 2.1'}}"
#define SUM(u, into) "{'stage': 'reduce', 'op': 'sum', 'of': '" u "', 'into': '" into "'}"

static const char tiled[] =
    "{'weft': 1, 'buffers': {'u': " GRID ", 'sums': {'type': 'f32', 'shape': [31]},"
    "   'material': {'type': 'u8', 'shape': [40, 37]}, 'gains': {'type': 'f32', 'shape': [3]}}, 'nodes': "
    "[" NOISE("u") ", {'stage': 'map', 'set': {'material': '(i > 20) + (i + j > 60)'}},"
                   " {'stage': 'map', 'set': {'gains': '1 + i / 8'}},"
                   " {'repeat': 31, 'index': 't', 'nodes': [" SMOOTH(
                       "u") ","
                            "   {'stage': 'map', 'set': {'u': 'u * gather(gains, material) + t / 64'}}, " SUM(
                                "u", "sums[t]") ","
                                                "   {'stage': 'write', 'when': 't % 7 == 2', 'buffers': "
                                                "['u']}]}], 'outputs': ['u', 'sums', 'material']}";

/* The inner loop pauses with `u` in its twin, `step` between its uses, and the outer `until` decided. */
static const char nested[] =
    "{'weft': 1, 'buffers': {'u': " GRID ", 'v': " GRID ", 'step': " GRID ", 'n': " SCALAR
    "}, 'nodes': [" NOISE(
        "u") ", {'repeat': 9, 'index': 't', 'until': 'n >= 3', 'nodes': [{'stage': 'map', 'set': {'n': 'n + "
             "1'}}, " SMOOTH("u") ", {'stage': 'map', 'set': {'step': 'u * t'}},"
                                  "   {'repeat': 't + 2', 'index': 's', 'when': 'n != 2', 'nodes': [" SMOOTH(
                                      "v") ","
                                           "     {'stage': 'map', 'set': {'v': 'v + u * s'}}]},"
                                           "   {'stage': 'map', 'set': {'u': 'u + v * step[39 - i, j]'}}]}], "
                                           "'outputs': ['u', 'v', 'n']}";

static const char until[] =
    "{'weft': 1, 'buffers': {'u': " GRID ", 'total': " SCALAR
    "}, 'nodes': [" NOISE("u") ", {'repeat': 1000, 'until': 'total < 300', 'nodes': [" SMOOTH("u") ", " SUM(
        "u", "total") "]}],"
                      " 'outputs': ['u', 'total']}";

/* The last map runs before both loops, and `c` is saved before they end. */
static const char branches[] =
    "{'weft': 1, 'buffers': {'a': " GRID ", 'b': " GRID ", 'c': " GRID
    "}, 'nodes': [" NOISE("a") ", " NOISE("c") ", {'repeat': 11, 'nodes': [" SMOOTH("a") "]}, " NOISE(
        "b") ", {'repeat': 25, 'nodes': [" SMOOTH("b") "]},"
                                                       " {'stage': 'map', 'set': {'c': 'c * 3'}}], "
                                                       "'outputs': ['c', 'a', 'b']}";

/* While the loop runs, the storage that `late` will get still holds `early`. */
static const char shared_storage[] =
    "{'weft': 1, 'buffers': {'early': " GRID ", 'u': " GRID ", 'late': " GRID "}, 'nodes': [" NOISE(
        "early") ", {'repeat': 9, 'nodes': [{'stage': 'map', 'set': {'u': 'u / 2 + early[39 - i, j]'}}]},"
                 " {'stage': 'map', 'box': [[3, 9], [0, 37]], 'set': {'late': 'u'}}], 'outputs': ['late']}";

/* Unfenced, the sum's tail would run before the loop and its fold after it. */
static const char straddling_sum[] =
    "{'weft': 1, 'buffers': {'u': " GRID ", 'c': " GRID ", 'total': " SCALAR
    "}, 'nodes': [" NOISE("u") ", " NOISE("c") ", {'repeat': 9, 'nodes': [" SMOOTH("u") "]}, " SUM(
        "c", "total") ", {'stage': 'map', 'set': {'u': 'u * 2'}}], 'outputs': ['u', 'total']}";

/* Unfenced, the last node would write the twin of `c` while the loop still reads `c`. */
static const char two_versions[] =
    "{'weft': 1, 'buffers': {'u': " GRID ", 'c': " GRID
    "}, 'nodes': [" NOISE("c") ", {'repeat': 9, 'nodes': [{'stage': 'map', 'set': {'u': 'u / 2 + c'}}]},"
                               " {'stage': 'map', 'set': {'c': 'c[39 - i, j]'}}], 'outputs': ['u', 'c']}";

/* The inner loop lets a checkpoint fall between the two transforms. */
static const char transforms[] =
    "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [4, 8, 8]}, 'z': {'type': 'c64', 'shape': [3, 5, "
    "3]}},"
    " 'nodes': [{'stage': 'map', 'set': {'u': 'uniform(1)'}}, {'repeat': 3, 'index': 't', 'nodes': ["
    "  {'stage': 'fft', 'in': 'u', 'out': 'z', 'direction': 'forward', 'pad': true},"
    "  {'repeat': 2, 'nodes': [{'stage': 'map', 'set': {'z': 'z * complex(0.5, t)'}}]},"
    "  {'stage': 'fft', 'in': 'z', 'out': 'u', 'direction': 'inverse', 'pad': true},"
    "  {'stage': 'assert', 'that': 'u[0, 0, 0] < 1e9', 'message': '{}', 'values': ['t']}]}], 'outputs': "
    "['u']}";

#define DEEP(passes, parts)                               \
    {                                                     \
        .tuning = {.depth = (passes), .pieces = (parts) } \
    }

static const struct resume_case {
    const char *name, *graph;
    weft_plan_options plans[2];
    int parts;
    double tolerance;
} cases[] = {
    {"tiles, look-ups, sums and frames, under two tunings", tiled, {DEEP(3, 2), DEEP(4, 3)}, 8, 0},
    {"fused, then unfused in the GPU shape", tiled, {DEEP(3, 2), {true, WEFT_SHAPE_GPU, {0}}}, 3, 1e-5},
    {"nested loops with conditions", nested, {DEEP(1, 0), DEEP(1, 0)}, 12, 0},
    {"until, with several passes in a launch", until, {DEEP(3, 0), DEEP(5, 0)}, 4, 0},
    {"two branches", branches, {DEEP(3, 0), DEEP(2, 0)}, 5, 0},
    {"shared storage", shared_storage, {DEEP(2, 0), DEEP(2, 0)}, 3, 0},
    {"a sum on both sides of a loop", straddling_sum, {DEEP(1, 2), DEEP(1, 2)}, 3, 0},
    {"composite stages", transforms, {DEEP(1, 0), DEEP(1, 0)}, 4, 0},
    {"two live versions of a buffer", two_versions, {DEEP(2, 0), DEEP(2, 0)}, 3, 0},
};

static void resumes_to_the_same_result(void **state)
{
    const struct resume_case *row = *state;
    assert_true(stop_and_resume(row->graph, row->plans, row->parts, row->tolerance) >= 2);
}

static void only_plans_that_need_fences_get_them(void **state)
{
    (void)state;
    const char *graphs[] = {straddling_sum, two_versions, branches, tiled};
    for (size_t n = 0; n < WEFT_COUNT(graphs); n++) {
        trial self =
            trial_planned(graphs[n], (weft_plan_options)DEEP(1, graphs[n] == straddling_sum ? 2 : 0));
        if (self.plan->fenced.count != (n < 2))
            fail_msg("%d fenced levels in %s", self.plan->fenced.count, trial_printed(&self, WEFT_PLAN_TEXT));
        trial_release(&self);
    }
}

static void random_graphs_resume_to_the_same_bits(void **state)
{
    (void)state;
    for (long seed = first_seed; seed <= last_seed; seed++) {
        const random_graph graph = random_graph_of((uint64_t)seed);
        const weft_shape shape = seed % 4 ? WEFT_SHAPE_CPU : WEFT_SHAPE_GPU;
        const weft_plan_options plans[] = {{seed % 5 == 0, shape, {.depth = 2, .pieces = (int)(seed % 3)}},
                                           {seed % 5 == 0, shape, {.depth = 3, .pieces = 2}}};
        assert_true(stop_and_resume(random_graph_text(&graph), plans, 3, 0) > 0);
        weft_arena_release(test_arena());
    }
}

static json_t *read_index(void)
{
    weft_error err;
    weft_checkpoint_reader *reader = NULL;
    assert_ok(weft_checkpoint_reader_create("checkpoint", &reader, &err), &err);
    json_t *index = json_incref(weft_checkpoint_reader_index(reader));
    weft_checkpoint_reader_destroy(reader);
    return index;
}

static void only_live_buffers_of_the_graph_are_saved(void **state)
{
    (void)state;
    trial self;
    assert_ok(trial_load(&self, shared_storage, NULL), &self.err);
    assert_int_equal(run_graph(self.graph, (weft_plan_options)DEEP(2, 0), "r.h5", 3, &self.report, &self.err),
                     WEFT_INTERRUPTED);
    json_t *index = read_index();
    assert_int_equal(json_unpack(index, "{s{s{}s{}!}}", "buffers", "early", "u"), 0);
    char *position = json_dumps(json_object_get(index, "position"), JSON_COMPACT);
    assert_string_equal(position, "{\"to_run\":[\"nodes[2]\",\"outputs[0]\"],"
                                  "\"loops\":{\"nodes[1]\":{\"pass\":4,\"begun\":false}}}");
    free(position);
    json_decref(index);
    trial_release(&self);
}

/* More than the writer stages at once, with padded rows. */
static void a_large_buffer_goes_in_slabs(void **state)
{
    (void)state;
    static const char large[] =
        "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [3, 3000, 3001]},"
        " 'total': {'type': 'f64', 'shape': []}}, 'nodes': [{'repeat': 2, 'index': 't', 'nodes': ["
        " {'stage': 'map', 'set': {'u': 'u * 2 + i + j * 3 + k + t'}}]},"
        " {'stage': 'reduce', 'op': 'sum', 'of': 'u * (j + i)', 'into': 'total'}], 'outputs': ['total']}";
    const weft_plan_options plans[] = {DEEP(1, 0), DEEP(1, 0)};
    assert_true(stop_and_resume(large, plans, 2, 0) > 0);
}

static void a_failed_assert_is_never_saved(void **state)
{
    (void)state;
    const weft_plan_options options = DEEP(2, 0);
    trial self;
    assert_ok(trial_load(&self,
                         "{'weft': 1, 'buffers': {'n': " SCALAR "}, 'nodes': [{'repeat': 9, 'nodes': ["
                         " {'stage': 'map', 'set': {'n': 'n + 1'}},"
                         " {'stage': 'assert', 'that': 'n != 3', 'message': 'three'}]}], 'outputs': ['n']}",
                         NULL),
              &self.err);
    assert_int_equal(run_graph(self.graph, options, "r.h5", 1, &self.report, &self.err), WEFT_INTERRUPTED);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_int_equal(resume(self.graph, options, 1, &self.err), WEFT_FAILED);
        assert_contains(self.err.message, "three");
    }
    trial_release(&self);
}

int main(void)
{
    if (random_seeds_chosen(&first_seed, &last_seed))
        cmocka_set_test_filter("random_*");
    enum { PLAIN_TESTS = 5 };
    struct CMUnitTest tests[PLAIN_TESTS + WEFT_COUNT(cases)] = {
        scratch_test(only_plans_that_need_fences_get_them),
        scratch_test(only_live_buffers_of_the_graph_are_saved), scratch_test(a_large_buffer_goes_in_slabs),
        scratch_test(a_failed_assert_is_never_saved), scratch_test(random_graphs_resume_to_the_same_bits)};
    for (size_t n = 0; n < WEFT_COUNT(cases); n++)
        tests[PLAIN_TESTS + n] = scratch_row(resumes_to_the_same_result, &cases[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
