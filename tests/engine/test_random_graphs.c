/* Every plan of a random graph gives the interpreter's answer, and tiles change no bit of it.
 * WEFT_SEEDS=FIRST-LAST runs other graphs than the usual ones. With --bulk, only small graphs are run, with
 * one plan each, and each that agrees is printed. */
#include <stdlib.h>
#include <string.h>

#include "engine/random_trial.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { USUAL_RUNS = 16, PLANS_A_RUN = 40, TILINGS = 5 };

static long first_seed = 1, last_seed = USUAL_RUNS;
static bool is_bulk;

static void every_plan_gives_the_answer(void **state)
{
    (void)state;
    for (long seed = first_seed; seed <= last_seed; seed++) {
        const random_graph graph = random_graph_of((uint64_t)seed);
        const random_answer answer = random_graph_answer(&graph);
        const char *text = random_graph_text(&graph);
        uint64_t draws = (uint64_t)seed;
        trial self;
        assert_ok(trial_load(&self, text, NULL), &self.err);
        run_and_compare(&self, &graph, &answer,
                        (weft_plan_options){.no_fuse = seed % 2, .shape = WEFT_SHAPE_GPU},
                        formatted("GPU shape of %s", text));
        run_and_compare(&self, &graph, &answer, (weft_plan_options){.no_fuse = true, .shape = WEFT_SHAPE_CPU},
                        formatted("unfused %s", text));
        const numbers plain =
            run_and_compare(&self, &graph, &answer, (weft_plan_options){.shape = WEFT_SHAPE_CPU}, text);
        for (int n = 0; n < TILINGS; n++) {
            const weft_plan_options options = {.shape = WEFT_SHAPE_CPU,
                                               .tuning = awkward_tuning(&draws, &graph)};
            const char *context = formatted("seed %ld, tiling %d of %s", seed, n, text);
            assert_same_numbers(run_and_compare(&self, &graph, &answer, options, context), plain, context);
        }
        trial_release(&self);
        weft_arena_release(test_arena());
    }
}

static void small_graphs_give_the_answer(void **state)
{
    (void)state;
    for (long seed = first_seed; seed <= last_seed; seed++) {
        const random_graph graph = small_random_graph_of((uint64_t)seed);
        const random_answer answer = random_graph_answer(&graph);
        const char *text = random_graph_text(&graph);
        uint64_t draws = (uint64_t)seed;
        const struct {
            const char *name;
            weft_plan_options options;
        } ways[] = {
            {"fused", {.shape = WEFT_SHAPE_CPU}},
            {"with awkward tiles", {.shape = WEFT_SHAPE_CPU, .tuning = awkward_tuning(&draws, &graph)}},
            {"unfused", {.no_fuse = true, .shape = WEFT_SHAPE_CPU}},
            {"in the GPU shape", {.no_fuse = random_below(&draws, 2), .shape = WEFT_SHAPE_GPU}}};
        const size_t way = (size_t)seed % WEFT_COUNT(ways);
        trial self;
        assert_ok(trial_load(&self, text, NULL), &self.err);
        run_and_compare(&self, &graph, &answer, ways[way].options,
                        formatted("seed %ld, %s, of %s", seed, ways[way].name, text));
        /* A graph whose nodes are all pruned says nothing about the device. */
        if (is_bulk && self.report.launches > 0)
            print_message("seed %ld agrees, %s\n", seed, ways[way].name);
        trial_release(&self);
        weft_arena_release(test_arena());
    }
}

static bool is_tiled(const weft_block *block)
{
    WEFT_EACH (n, block->steps)
        if (block->steps.items[n].body && is_tiled(block->steps.items[n].body))
            return true;
    return block->tiling && strncmp(block->tiling, "tiled", strlen("tiled")) == 0;
}

/* Planning needs no device, so many more graphs and kinds of machine can be tried. */
static void every_plan_orders_every_hazard(void **state)
{
    long tiled = 0;
    (void)state;
    setenv("WEFT_VERIFY_PLANS", "1", true); /* the check itself, so also outside ctest */
    for (long seed = first_seed * PLANS_A_RUN; seed < (last_seed + 1) * PLANS_A_RUN; seed++) {
        const random_graph graph = random_graph_of((uint64_t)seed);
        const char *text = random_graph_text(&graph);
        uint64_t draws = (uint64_t)seed;
        weft_device device = made_up_cpu;
        trial self;
        device.compute_units = 1 + random_below(&draws, 12);
        device.f32_lanes = 2 << random_below(&draws, 4);
        device.f64_lanes = device.f32_lanes / 2;
        assert_ok(trial_load(&self, text, NULL), &self.err);
        const weft_plan_options ways[] = {
            {.shape = WEFT_SHAPE_GPU}, {.no_fuse = true}, {0}, {.tuning = awkward_tuning(&draws, &graph)}};
        for (size_t n = 0; n < WEFT_COUNT(ways); n++)
            if (trial_plan(&self, &device, ways[n]) != WEFT_OK)
                fail_msg("seed %ld, way %zu: %s in %s", seed, n, self.err.message, text);
        tiled += is_tiled(self.plan->root);
        trial_release(&self);
        weft_arena_release(test_arena());
    }
    assert_true(tiled > (last_seed - first_seed + 1) * PLANS_A_RUN / 8);
}

int main(int count, char **words)
{
    is_bulk = count > 1 && strcmp(words[1], "--bulk") == 0;
    if (is_bulk)
        cmocka_set_test_filter("small_*");
    random_seeds_chosen(&first_seed, &last_seed);
    const struct CMUnitTest tests[] = {scratch_test(every_plan_orders_every_hazard),
                                       scratch_test(every_plan_gives_the_answer),
                                       scratch_test(small_graphs_give_the_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
