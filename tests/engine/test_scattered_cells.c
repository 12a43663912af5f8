/* Maps with "at": a chain of items that wanders through a diffusing grid, against the same steps in C. */
#include <stdlib.h>
#include <string.h>

#include "engine/random_graph.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { ITEMS = 150, PASSES = 19 };

static const struct grid {
    const char *name;
    int rank, side, cells;
    const char *shape, *neighbour;
} grids[] = {
    {"one axis", 1, 9000, 9000, "9000", "u[(i + 1) % 9000]"},
    {"two axes", 2, 60, 3600, "60, 60", "u[(i + 1) % 60, j]"},
    {"three axes", 3, 24, 13824, "24, 24, 24", "u[(i + 1) % 24, j, k]"},
};

typedef struct {
    int32_t homes[ITEMS * 3], next[ITEMS];
    int cells[ITEMS];
} chain;

/* Steps of one cell or none, so that some items share a home. */
static chain save_chain(const struct grid *grid)
{
    chain walk = {0};
    uint64_t draws = 5;
    weft_error err;
    for (int item = 0; item < ITEMS; item++) {
        for (int axis = 0; axis < grid->rank; axis++) {
            const int from = item ? walk.homes[(item - 1) * grid->rank + axis] : grid->side / 4;
            const int to = from + random_below(&draws, 3) - 1;
            walk.homes[item * grid->rank + axis] = to < 0 || to >= grid->side ? from : to;
            walk.cells[item] = walk.cells[item] * grid->side + walk.homes[item * grid->rank + axis];
        }
        walk.next[item] = WEFT_MIN(item + 1, ITEMS - 1);
    }
    assert_ok(
        weft_array_save_npy("cells.npy", &(weft_array){WEFT_I32, 2, {ITEMS, grid->rank}, walk.homes}, &err),
        &err);
    assert_ok(weft_array_save_npy("next.npy", &(weft_array){WEFT_I32, 1, {ITEMS}, walk.next}, &err), &err);
    return walk;
}

static const char *graph_with(const struct grid *grid, const char *nodes)
{
    return formatted(
        "{'weft': 1, 'buffers': {'u': {'type': 'f64', 'shape': [%s]}, 'flow': {'type': 'f64', 'shape': [%d]},"
        "'level': {'type': 'f64', 'shape': [%d]}, 'next': {'type': 'i32', 'shape': [%d], 'from': 'next.npy'},"
        "'cells': {'type': 'i32', 'shape': [%d, %d], 'from': 'cells.npy'}}, 'nodes': [%s], 'outputs': ['u', "
        "'flow']}",
        grid->shape, ITEMS, ITEMS, ITEMS, ITEMS, grid->rank, nodes);
}

static void step_in_c(const struct grid *grid, const chain *walk, double *u, double *flow)
{
    double *old = WEFT_NEW(test_arena(), double, grid->cells), level[ITEMS];
    for (int pass = 0; pass < PASSES; pass++) {
        memcpy(old, u, (size_t)grid->cells * sizeof *u);
        for (int cell = 0; cell < grid->cells; cell++)
            u[cell] = (old[cell] + old[(cell + grid->cells / grid->side) % grid->cells]) / 2;
        for (int item = 0; item < ITEMS; item++)
            level[item] = flow[item] / 2 + item % 3 - u[walk->cells[item]] / 64;
        for (int item = 0; item < ITEMS; item++) {
            flow[item] = level[walk->next[item]] - level[item] / 4 + flow[item] / 8;
            u[walk->cells[item]] = u[walk->cells[item]] * 0.75 + flow[item];
        }
    }
}

static void every_plan_gives_the_answer(void **state)
{
    static const weft_plan_options ways[] = {
        {.shape = WEFT_SHAPE_GPU},
        {.shape = WEFT_SHAPE_CPU, .tuning = {.depth = 2, .pieces = 1, .strip = {1, 1}}},
        {.shape = WEFT_SHAPE_CPU,
         .tuning = {.depth = 3, .pieces = 2, .tile = {7, 5}, .strip = {2, 3}, .strip_depth = 2}},
    };
    const struct grid *grid = *state;
    const chain walk = save_chain(grid);
    double *u = WEFT_NEW(test_arena(), double, grid->cells), flow[ITEMS] = {0};
    trial self;
    step_in_c(grid, &walk, u, flow);
    assert_ok(
        trial_load(
            &self,
            graph_with(grid,
                       formatted("{'repeat': %d, 'nodes': [{'stage': 'map', 'set': {'u': '(u + %s) / 2'}},"
                                 "{'stage': 'map', 'at': 'cells', 'set': {'level[item]': 'flow[item] / 2 + "
                                 "item %% 3 - u / 64'}},"
                                 "{'stage': 'map', 'at': 'cells', 'let': {'f': 'gather(level, next[item]) - "
                                 "level[item] / 4 + flow[item] / 8'},"
                                 " 'set': {'flow[item]': 'f', 'u': 'u * 0.75 + f'}}]}",
                                 PASSES, grid->neighbour)),
            NULL),
        &self.err);
    for (size_t way = 0; way < WEFT_COUNT(ways); way++) {
        assert_ok(trial_plan(&self, NULL, ways[way]), &self.err);
        assert_contains(self.plan->root->steps.items[0].body->tiling, way ? "tiled over" : "GPU");
        assert_ok(trial_run(&self), &self.err);
        double *got_u = trial_result("u", (size_t)grid->cells), *got_flow = trial_result("flow", ITEMS);
        for (int cell = 0; cell < grid->cells; cell++)
            assert_close(got_u[cell], u[cell], 1e-13);
        for (int item = 0; item < ITEMS; item++)
            assert_close(got_flow[item], flow[item], 1e-13);
        free(got_u);
        free(got_flow);
    }
    trial_release(&self);
}

static void refuses_items_that_could_race_or_move(void **state)
{
    static const char *const mistakes[][2] = {
        {"{'stage': 'map', 'at': 'cells', 'set': {'flow[item]': 'gather(flow, next[item])'}}",
         "use two nodes"},
        {"{'stage': 'map', 'at': 'cells', 'set': {'u': 'u[i + 1, j]'}}", "use two nodes"},
        {"{'stage': 'map', 'at': 'cells', 'set': {'flow[0]': 1}}", "a place of its own"},
        {"{'stage': 'map', 'at': 'cells', 'set': {'u': 'flow[item + 1]'}}", "is 150 at item = 149"},
        {"{'stage': 'map', 'at': 'flow', 'set': {'u': 1}}", "must be an i32 buffer"},
        {"{'stage': 'map', 'at': 'cells', 'set': {'u': 1}}, {'stage': 'map', 'set': {'cells': 0}}",
         "items cannot move"},
    };
    (void)state;
    save_chain(&grids[1]);
    for (size_t n = 0; n < WEFT_COUNT(mistakes); n++) {
        trial self;
        assert_int_equal(trial_load(&self, graph_with(&grids[1], mistakes[n][0]), NULL), WEFT_BAD_INPUT);
        assert_contains(self.err.message, mistakes[n][1]);
        trial_release(&self);
    }
}

static void follows_no_links_outside_their_table(void **state)
{
    static const char nodes[] =
        "{'stage': 'map', 'at': 'cells', 'set': {'flow[item]': 1}}, {'repeat': 3, 'index': 's', 'nodes': ["
        "{'stage': 'map', 'at': 'cells', 'when': 's == 1 && s == 2',"
        " 'set': {'u': 'gather(flow, cells[1000000000, item])'}}]}";
    trial self;
    (void)state;
    save_chain(&grids[1]);
    assert_ok(trial_load(&self, graph_with(&grids[1], nodes), NULL), &self.err);
    trial_release(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(refuses_items_that_could_race_or_move),
                                       scratch_test(follows_no_links_outside_their_table),
                                       scratch_row(every_plan_gives_the_answer, &grids[0]),
                                       scratch_row(every_plan_gives_the_answer, &grids[1]),
                                       scratch_row(every_plan_gives_the_answer, &grids[2])};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
