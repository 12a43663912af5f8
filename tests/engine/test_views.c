/* Line and item bodies and block fusion: seeded chains against the same steps in C, and what the plans hold.
 */
#include <stdlib.h>

#include "engine/random_graph.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

static const char source[] =
    "#define STEP(n) (GET(in, m++) + LOAD(bias) * GET(weights, n % 3))\n"
    "WEFT_LINE(running) { lanes sum = 0; for (int n = 0, m = 0, put = 0; n < EXTENT(in, 0); n++) PUT(out, "
    "put++, sum = sum * 0.5 "
    "+ STEP(n)); }\n"
    "WEFT_ITEM(mirror) { for (int a = 0; a < EXTENT(in, 0); a++) for (int b = 0; b < EXTENT(in, 1); b++)\n"
    "    AT(out, a, b) = (&AT(in, 0, 0))[(EXTENT(in, 0) - 1 - a) * STRIDE(in, 0) + b] + INDEX(0); }\n"
    "WEFT_ITEM(count) { ADD(bins, LOAD(bin), PARAM(step)); PUT(order, 999 - INDEX(0), LOAD(bin)); }\n";

enum { LINKS = 6, RUNNING = 0, STENCIL = 3, MIRROR = 6, SQUEEZE, KINDS };

typedef struct {
    int shape[3], strides[3], cells;
    int kinds[LINKS];
} chain;

static const char *view(int link, int whole)
{
    return formatted("t%d[%s, %s, %s]", link, whole == 0 ? ":" : "i", whole == 1 ? ":" : "j",
                     whole == 2 ? ":" : "k");
}

static const char *node_text(const chain *made, int link)
{
    const int kind = made->kinds[link], axis = kind % 3;
    const char *indices[] = {"i", "j", "k"};
    if (kind < STENCIL)
        return formatted("{'stage': 'body', 'source': 'views.cl', 'entry': 'running', 'ports': {'in': "
                         "{'read': '%s'}, 'out': {'write': '%s'},"
                         "'weights': {'read': 'weights[:]'}, 'bias': {'read': '(i + 2 * j + 3 * k) / 64'}}}",
                         view(link, axis), view(link + 1, axis));
    if (kind == MIRROR)
        return formatted("{'stage': 'body', 'source': 'views.cl', 'entry': 'mirror', 'ports': {'in': "
                         "{'read': 't%d[i, :, :]'}, 'out': {'write': 't%d[i, :, :]'}}}",
                         link, link + 1);
    if (kind == SQUEEZE)
        return formatted("{'stage': 'map', 'set': {'t%d': 't%d / (1 + abs(t%d)) + t%d'}}", link + 1, link,
                         link, link / 2);
    indices[axis] = formatted("(%s + 1) %% %d", indices[axis], made->shape[axis]);
    return formatted("{'stage': 'map', 'set': {'t%d': 't%d - t%d[%s, %s, %s] / 2'}}", link + 1, link, link,
                     indices[0], indices[1], indices[2]);
}

static const char *graph_of(const chain *made)
{
    const char *buffers = "'weights': {'type': 'f64', 'shape': [3]}", *nodes = "";
    for (int link = 0; link <= LINKS; link++)
        buffers = formatted("%s, 't%d': {'type': 'f64', 'shape': [%d, %d, %d]}", buffers, link,
                            made->shape[0], made->shape[1], made->shape[2]);
    for (int link = 0; link < LINKS; link++)
        nodes = formatted("%s, %s", nodes, node_text(made, link));
    return formatted(
        "{'weft': 1, 'buffers': {%s}, 'nodes': [{'stage': 'map', 'set': {'weights': '1 - i'}},"
        "{'stage': 'map', 'set': {'t0': '(7 * i + 3 * j + k * k) %% 5'}}%s], 'outputs': ['t%d']}",
        buffers, nodes, LINKS);
}

static double value_in_c(const chain *made, int link, double *const *values, int cell)
{
    const int kind = made->kinds[link], axis = kind % 3, stride = made->strides[axis];
    const double *in = values[link];
    int at[3];
    for (int n = 0; n < 3; n++)
        at[n] = cell / made->strides[n] % made->shape[n];
    const int along = at[axis];
    if (kind == MIRROR)
        return in[cell + (made->shape[1] - 1 - 2 * at[1]) * made->strides[1]] + at[0];
    if (kind == SQUEEZE)
        return in[cell] / (1 + (in[cell] < 0 ? -in[cell] : in[cell])) + values[link / 2][cell];
    if (kind >= STENCIL)
        return in[cell] - in[cell + ((along + 1) % made->shape[axis] - along) * stride] / 2;
    at[axis] = 0;
    return (along ? values[link + 1][cell - stride] / 2 : 0) + in[cell] +
           (at[0] + 2 * at[1] + 3 * at[2]) / 64.0 * (1 - along % 3);
}

static void check_chain(const chain *made, weft_plan_options options)
{
    double *values[LINKS + 1];
    for (int link = 0; link <= LINKS; link++) {
        values[link] = WEFT_NEW(test_arena(), double, made->cells);
        for (int cell = 0; cell < made->cells; cell++) {
            const int k = cell % made->shape[2];
            values[link][cell] = link ? value_in_c(made, link - 1, values, cell)
                                      : (7 * (cell / made->strides[0]) +
                                         3 * (cell / made->strides[1] % made->shape[1]) + k * k) %
                                            5;
        }
    }
    trial self;
    weft_device small_cache = *weft_context_device(trial_context());
    small_cache.core_cache_bytes = 16 << 10;
    small_cache.max_argument_bytes = (size_t)(WEFT_FIXED_ARGS + 6) * 8;
    assert_ok(trial_load(&self, graph_of(made), NULL), &self.err);
    assert_ok(trial_plan(&self, &small_cache, options), &self.err);
    assert_ok(trial_run(&self), &self.err);
    double *result = trial_result(formatted("t%d", LINKS), (size_t)made->cells);
    for (int cell = 0; cell < made->cells; cell++)
        assert_close(result[cell], values[LINKS][cell], 1e-13);
    free(result);
    trial_release(&self);
}

static void seeded_chains_match_c(void **state)
{
    long first = 1, last = 6;
    (void)state;
    random_seeds_chosen(&first, &last);
    scratch_write("views.cl", source);
    for (long seed = first; seed <= last; seed++) {
        uint64_t draws = (uint64_t)seed;
        chain made = {.cells = 1};
        for (int axis = 2; axis >= 0; axis--) {
            made.shape[axis] = 1 + random_below(&draws, 37);
            made.strides[axis] = made.cells;
            made.cells *= made.shape[axis];
        }
        for (int link = 0; link < LINKS; link++)
            made.kinds[link] = random_below(&draws, KINDS);
        check_chain(&made, (weft_plan_options){.no_fuse = seed % 6 == 0,
                                               .shape = seed % 6 == 5 ? WEFT_SHAPE_GPU : WEFT_SHAPE_CPU});
    }
}

static void items_scatter_and_accumulate(void **state)
{
    (void)state;
    scratch_write("views.cl", source);
    trial self = trial_of("{'weft': 1, 'buffers': {'bins': {'type': 'i64', 'shape': [8]}, 'order': {'type': "
                          "'i32', 'shape': [1000]}},"
                          "'nodes': [{'repeat': 3, 'index': 't', 'nodes': [{'stage': 'body', 'source': "
                          "'views.cl', 'entry': 'count', 'box': [[0, 1000]], 'params': {'step': 't + 1'},"
                          "'ports': {'bins': {'accumulate': 'bins[:]'}, 'order': {'scatter': 'order[:]'}, "
                          "'bin': {'read': 'i % 8'}}}]}], 'outputs': ['bins', 'order']}",
                          (weft_plan_options){0});
    double *bins = trial_result("bins", 8), *order = trial_result("order", 1000);
    for (int n = 0; n < 1000; n++) {
        assert_close(bins[n % 8], 125 * 6, 0);
        assert_close(order[999 - n], n % 8, 0);
    }
    free(bins);
    free(order);
    trial_release(&self);
}

/* Its physical fields would be past the device's largest buffer. */
static void transforms_and_their_product_keep_no_volume(void **state)
{
    (void)state;
    trial self = trial_planned(
        "{'weft': 1, 'buffers': {'a': {'type': 'c64', 'shape': [4000, 8, 8]}, 'b': {'type': 'c64', 'shape': "
        "[4000, 8, 8]},"
        "'u': {'type': 'f32', 'shape': [4000, 1024, 1024]}, 'v': {'type': 'f32', 'shape': [4000, 1024, "
        "1024]}, 'uv': {'type': 'f32', 'shape': [4000, 1024, 1024]},"
        "'peak': {'type': 'f32', 'shape': []}}, 'nodes': ["
        "{'stage': 'fft', 'in': 'a', 'out': 'u', 'direction': 'inverse', 'axes': [1, 2], 'pad': true},"
        "{'stage': 'fft', 'in': 'b', 'out': 'v', 'direction': 'inverse', 'axes': [1, 2], 'pad': true},"
        "{'stage': 'map', 'set': {'uv': 'u * v'}}, {'stage': 'reduce', 'op': 'max', 'of': 'uv', 'into': "
        "'peak'},"
        "{'stage': 'fft', 'in': 'uv', 'out': 'a', 'direction': 'forward', 'axes': [1, 2], 'pad': true}], "
        "'outputs': ['a.re', 'peak']}",
        (weft_plan_options){0});
    assert_int_equal(self.plan->kernels.count, 2);
    assert_int_equal(self.plan->kernels.items[0]->groups.count, 7);
    assert_in_range(trial_buffer(&self, "uv")->bytes, 1, 1 << 20);
    trial_release(&self);
}

static void kernels_reach_past_two_to_the_31(void **state)
{
    (void)state;
    if (weft_context_device(trial_context())->max_buffer_bytes < 2300000000)
        skip();
    scratch_write("views.cl", source);
    for (weft_shape shape = WEFT_SHAPE_CPU; shape <= WEFT_SHAPE_GPU; shape++) {
        trial self = trial_of(
            "{'weft': 1, 'buffers': {'u': {'type': 'u8', 'shape': [2200, 1000, 1000]}, 'weights': {'type': "
            "'f64', 'shape': [3]},"
            "'rows': {'type': 'f64', 'shape': [1, 1000, 1000]}, 'total': {'type': 'i64', 'shape': []}}, "
            "'nodes': ["
            "{'stage': 'map', 'box': [[2140, 2200], [0, 1000], [0, 1000]], 'set': {'u': 'i - 2100 + (j == "
            "999)'}},"
            "{'stage': 'body', 'source': 'views.cl', 'entry': 'running', 'ports': {'in': {'read': 'u[i + "
            "2199, :, k]'},"
            "'out': {'write': 'rows[i, :, k]'}, 'weights': {'read': 'weights[:]'}, 'bias': {'read': 0}}},"
            "{'stage': 'reduce', 'op': 'sum', 'of': 'u', 'box': [[2139, 2200], [0, 1000], [0, 1000]], "
            "'into': 'total'}], 'outputs': ['rows', 'total']}",
            (weft_plan_options){.shape = shape});
        double *rows = trial_result("rows", 1000000), *total = trial_result("total", 1);
        assert_close(rows[999999], 2 * 99 + 1, 1e-15);
        assert_close(*total, 60 * (69.5e6 + 1000), 0);
        free(rows);
        free(total);
        trial_release(&self);
    }
}

static void verification_refutes_a_short_scratch(void **state)
{
    const chain made = {{64, 64, 64}, .kinds = {1, 2, SQUEEZE, 1, 2, 1}};
    (void)state;
    scratch_write("views.cl", source);
    trial self = trial_planned(graph_of(&made), (weft_plan_options){0});
    assert_true(trial_buffer(&self, "t3")->slot_bytes > 0);
    self.plan->kernels.items[self.plan->kernels.count - 1]->block++;
    assert_int_equal(weft_plan_verify(self.plan, &self.err), WEFT_FAILED);
    assert_contains(self.err.message, "scratch");
    trial_release(&self);
}

static const struct refusal {
    const char *name, *body, *ports, *message;
} refusals[] = {
    {"a shared line", "WEFT_LINE(f) { PUT(a, 0, 1); }", "'a': {'write': 'u[0, :]'}",
     "each cell must write a place of its own"},
    {"a neighbour in place", "WEFT_LINE(f) { PUT(a, 0, GET(b, 0)); }",
     "'a': {'write': 'u[i, :]'}, 'b': {'read': 'u[(i + 1) % 4, :]'}", "also touches it from other cells"},
    {"too few indices", "WEFT_ITEM(f) {\nPUT(a, 1); }", "'a': {'write': 'u[i, :]'}",
     "f.cl:2: PUT takes the port \"a\", an index for each of its 1"},
    {"a put to an input", "WEFT_LINE(f) { PUT(b, 0, 1); }",
     "'a': {'write': 'u[i, :]'}, 'b': {'read': 'n[i, :]'}", "not declared to be written"},
    {"nothing put", "WEFT_LINE(f) { }", "'a': {'write': 'u[i, :]'}", "has no PUT(a"},
    {"an address in a line", "WEFT_LINE(f) { AT(a, 0) = 1; }", "'a': {'write': 'u[i, :]'}",
     "a line has no addresses"},
    {"a real sum in any order", "WEFT_ITEM(f) { ADD(a, 0, 0, 1); }", "'a': {'accumulate': 'u[:, :]'}", "i64"},
    {"a get from a sum", "WEFT_ITEM(f) { ADD(a, 0, 0, GET(a, 0, 0)); }", "'a': {'accumulate': 'n[:, :]'}",
     "ADD, and nothing else"},
    {"a scatter from a line", "WEFT_LINE(f) { PUT(a, 0, 0, 1); }", "'a': {'scatter': 'u[:, :]'}",
     "only a WEFT_ITEM"},
    {"a view for a cell", "WEFT_BODY(f) { STORE(a, 1); }", "'a': {'write': 'u[i, :]'}", "column"},
    {"a view outside", "WEFT_LINE(f) { PUT(a, 0, 1); }", "'a': {'write': 'u[i + 1, :]'}", "can leave buffer"},
};

static void refuses(void **state)
{
    const struct refusal *row = *state;
    trial self;
    scratch_write("f.cl", row->body);
    assert_int_equal(trial_load(&self,
                                formatted("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [4, 4]}, "
                                          "'n': {'type': 'i64', 'shape': [4, 4]}},"
                                          "'nodes': [{'stage': 'body', 'source': 'f.cl', 'entry': 'f', "
                                          "'box': [[0, 4], [0, 1]], 'ports': {%s}}], 'outputs': []}",
                                          row->ports),
                                NULL),
                     WEFT_BAD_INPUT);
    assert_contains(self.err.message, row->message);
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(refusals) + 5] = {
        scratch_test(kernels_reach_past_two_to_the_31), scratch_test(seeded_chains_match_c),
        scratch_test(items_scatter_and_accumulate), scratch_test(transforms_and_their_product_keep_no_volume),
        scratch_test(verification_refutes_a_short_scratch)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[n + 5] = scratch_row(refuses, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
