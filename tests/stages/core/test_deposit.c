/* core.deposit against particles added one by one. Seeds and spreads are data, so each graph compiles once.
 */
#include <math.h>
#include <stdlib.h>

#include "stages/core/clouds.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { POINTS = 3000, BINS = 7, CELLS = 5 * 6 * 37, PARTICLES = 10 * 15 * 37 };

static const int cells[] = {5, 6, 37}, particles[] = {10, 15, 37};

/* The lattice is 2, 2.5 and 1 times as fine as the grid, which is no whole number of tiles. */
static const char graph[] =
    "{'weft': 1, 'params': {'seed': 0, 'spread': 0.5, 'size': 0.5}, 'buffers': {"
    "  'x': {'type': 'f32', 'shape': [3000]}, 'y': {'type': 'f32', 'shape': [3000]},"
    "  'z': {'type': 'f32', 'shape': [3000]}, 'w': {'type': 'f32', 'shape': [3000]},"
    "  'dx': {'type': 'f32', 'shape': [5, 6, 37]}, 'dy': {'type': 'f32', 'shape': [5, 6, 37]},"
    "  'dz': {'type': 'f32', 'shape': [5, 6, 37]}, 'mass': {'type': 'f32', 'shape': [10, 15, 37]},"
    "  'points': {'type': 'f32', 'shape': [5, 6, 37]}, 'counts': {'type': 'i64', 'shape': [7]},"
    "  'edges': {'type': 'f32', 'shape': [5, 6, 37]}, 'origins': {'type': 'f32', 'shape': [5, 6, 37]}},"
    " 'nodes': ["
    "  {'stage': 'map', 'set': {'x': '20 * spread * (uniform(seed) - 0.5)', 'y': 'floor(8 * uniform(seed + "
    "1)) / 2',"
    "                           'z': '90 * uniform(seed + 2) - 30', 'w': 'size * (uniform(seed + 3) - "
    "0.2)'}},"
    "  {'stage': 'map', 'set': {'dx': 'spread * (uniform(seed + 4) - 0.5)', 'dy': 'spread * uniform(seed + "
    "5) - 7',"
    "                           'dz': 'floor(4 * spread * uniform(seed + 6)) / 4'}},"
    "  {'stage': 'map', 'set': {'mass': 'size * uniform(seed + 7)'}},"
    "  {'stage': 'core.deposit', 'into': 'points', 'position': ['x', 'y', 'z'], 'weight': 'w'},"
    "  {'stage': 'core.deposit', 'into': 'counts', 'position': ['x + 2'], 'box': [[0, 3000]], 'scheme': "
    "'nearest',"
    "   'outside': 'drop'},"
    "  {'stage': 'core.deposit', 'into': 'edges', 'displacement': ['dx', 'dy', 'dz'], 'weight': 'mass'},"
    "  {'stage': 'core.deposit', 'into': 'origins', 'displacement': ['dx', 'dy', 'dz'], 'weight': 'mass',"
    "   'align': 'origins'}],"
    " 'outputs': ['x', 'y', 'z', 'w', 'dx', 'dy', 'dz', 'mass', 'points', 'counts', 'edges', 'origins']}";

static weft_status run(weft_shape shape, int seed, double spread, double size, weft_error *err)
{
    const char *settings[] = {formatted("seed=%d", 8 * seed), formatted("spread=%e", spread),
                              formatted("size=%e", size), NULL};
    trial self;
    assert_ok(trial_load(&self, graph, settings), &self.err);
    assert_ok(trial_plan(&self, NULL, (weft_plan_options){.shape = shape}), &self.err);
    const weft_status status = trial_run(&self);
    *err = self.err;
    trial_release(&self);
    return status;
}

static void assert_grid(const char *name, const double *expected, double size)
{
    double *got = trial_result(name, CELLS), total = 0, expected_total = 0;
    for (int n = 0; n < CELLS; n++) {
        assert_close(got[n] / size, expected[n] / size, 2e-5);
        total += got[n];
        expected_total += expected[n];
    }
    assert_close(total / size, expected_total / size, 2e-7);
    free(got);
}

static void assert_points(double size)
{
    double *x = trial_result("x", POINTS), *y = trial_result("y", POINTS), *z = trial_result("z", POINTS);
    double *w = trial_result("w", POINTS), *counts = trial_result("counts", BINS), expected[CELLS] = {0};
    for (int n = 0; n < POINTS; n++) {
        const double bin = floor((float)(x[n] + 2) + 0.5);
        cloud_add(expected, cells, (double[]){x[n], y[n], z[n]}, w[n]);
        if (bin >= 0 && bin < BINS)
            counts[(int)bin]--;
    }
    assert_grid("points", expected, size);
    for (int n = 0; n < BINS; n++)
        assert_close(counts[n], 0, 0);
    free(x), free(y), free(z), free(w), free(counts);
}

static void assert_lattices(double size)
{
    double *moves[] = {trial_result("dx", CELLS), trial_result("dy", CELLS), trial_result("dz", CELLS)};
    double *mass = trial_result("mass", PARTICLES);
    for (int origins = 0; origins < 2; origins++) {
        double expected[CELLS] = {0};
        cloud_add_lattice(expected, cells, mass, particles, moves, origins);
        assert_grid(origins ? "origins" : "edges", expected, size);
    }
    free(moves[0]), free(moves[1]), free(moves[2]), free(mass);
}

static void sums_are_those_of_single_particles(void **state)
{
    static const double spreads[] = {0.3, 2, 6, 40}, sizes[] = {1, 1e-25, 1e25};
    (void)state;
    for (int seed = 0; seed < 12; seed++) {
        weft_error err;
        assert_ok(run(WEFT_SHAPE_CPU, seed, spreads[seed % 4], sizes[seed % 3], &err), &err);
        assert_points(sizes[seed % 3]);
        assert_lattices(sizes[seed % 3]);
    }
}

static void shapes_give_the_same_bits(void **state)
{
    static const char *const grids[] = {"points", "edges", "origins"};
    double *first[WEFT_COUNT(grids)];
    weft_error err;
    (void)state;
    assert_ok(run(WEFT_SHAPE_CPU, 1, 4, 1, &err), &err);
    for (size_t n = 0; n < WEFT_COUNT(grids); n++)
        first[n] = trial_result(grids[n], CELLS);
    assert_ok(run(WEFT_SHAPE_GPU, 1, 4, 1, &err), &err);
    for (size_t n = 0; n < WEFT_COUNT(grids); n++) {
        double *second = trial_result(grids[n], CELLS);
        assert_memory_equal(second, first[n], CELLS * sizeof *second);
        free(second);
        free(first[n]);
    }
}

static void values_out_of_range_end_the_run(void **state)
{
    weft_error err;
    (void)state;
    assert_int_equal(run(WEFT_SHAPE_CPU, 0, 1e30, 1, &err), WEFT_FAILED);
    assert_contains(err.message, "too large to deposit");
    assert_int_equal(run(WEFT_SHAPE_CPU, 0, 1, 1e39, &err), WEFT_FAILED);
    assert_contains(err.message, "not finite");
}

static const struct refusal {
    const char *name, *keys, *message;
} refusals[] = {
    {"no particles", "'into': 'g'", "needs the key \"position\" or \"displacement\""},
    {"too few positions", "'into': 'g', 'position': ['x']", "position: expected one for each of the 3 axes"},
    {"a scalar grid", "'into': 's', 'position': []", "into: \"s\" must be real, with one to three axes"},
    {"no box", "'into': 'x', 'position': ['2 * x']", "position[0]: this is no buffer's name"},
    {"an unknown scheme", "'into': 'x', 'position': ['x'], 'scheme': 'cubic'",
     "scheme: expected \"linear\" or"},
    {"an unknown name", "'into': 'x', 'position': ['x'], 'weight': 'm'", "\"m\""},
    {"a box for a lattice", "'into': 'g', 'displacement': ['g', 'g', 'g'], 'weight': 'g', 'box': [[0, 1]]",
     "box: does not go with \"displacement\""},
    {"a coarse lattice", "'into': 'g', 'displacement': ['g', 'g', 'g'], 'weight': 'h'",
     "weight: \"h\" must be real, and have at least as many cells"},
    {"a displacement of another shape", "'into': 'g', 'displacement': ['g', 'h', 'g'], 'weight': 'g'",
     "displacement[1]: \"h\" must be real, and have as many cells"},
};

static void is_refused(void **state)
{
    const struct refusal *row = *state;
    trial self;
    const char *text =
        formatted("{'weft': 1, 'outputs': ['g'], 'nodes': [{'stage': 'core.deposit', %s}], 'buffers': {"
                  " 'g': {'type': 'f32', 'shape': [4, 4, 4]}, 'h': {'type': 'f32', 'shape': [4, 3, 4]},"
                  " 'x': {'type': 'f32', 'shape': [9]}, 's': {'type': 'f32', 'shape': []}}}",
                  row->keys);
    assert_int_equal(trial_load(&self, text, NULL), WEFT_BAD_INPUT);
    assert_contains(self.err.message, row->message);
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[3 + WEFT_COUNT(refusals)] = {scratch_test(sums_are_those_of_single_particles),
                                                         scratch_test(shapes_give_the_same_bits),
                                                         scratch_test(values_out_of_range_end_the_run)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[3 + n] = scratch_row(is_refused, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
