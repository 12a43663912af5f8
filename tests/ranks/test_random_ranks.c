/* Random graphs on 2 to 4 ranks, which are threads on two pocl devices, or the processes of mpirun if that
 * has started this program. WEFT_SEEDS=FIRST-LAST runs other graphs than the usual ones. */
#include <stdlib.h>

#include "engine/random_trial.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { PLANS_A_RUN = 40 };

static long first_seed = 1, last_seed = 4;

/* Asking for pieces makes the planner share out even these small grids. */
static void ranks_give_the_answer(void **state)
{
    (void)state;
    for (long seed = first_seed; seed <= last_seed; seed++) {
        const random_graph graph = random_graph_of((uint64_t)seed);
        const random_answer answer = random_graph_answer(&graph);
        const char *text = random_graph_text(&graph);
        const int ranks = trial_team ? weft_team_size(trial_team) : 2 + (int)(seed % 3);
        const char *context = formatted("seed %ld on %d ranks of %s", seed, ranks, text);
        uint64_t draws = (uint64_t)seed;
        weft_plan_options fused = {.shape = WEFT_SHAPE_CPU, .tuning = awkward_tuning(&draws, &graph)};
        const weft_plan_options other = {.no_fuse = seed % 4 > 0,
                                         .shape = seed % 4 < 2 ? WEFT_SHAPE_GPU : WEFT_SHAPE_CPU,
                                         .tuning.pieces = 1 + random_below(&draws, 3)};
        trial self;
        assert_ok(trial_load(&self, text, NULL), &self.err);
        const numbers alone = run_and_compare(&self, &graph, &answer, fused, text);
        self.ranks = ranks;
        fused.tuning.pieces = 1 + random_below(&draws, 3);
        assert_same_numbers(run_and_compare(&self, &graph, &answer, fused, context), alone, context);
        run_and_compare(&self, &graph, &answer, other, formatted("another plan for %s", context));
        trial_release(&self);
        weft_arena_release(test_arena());
    }
}

static void any_number_of_ranks_has_a_plan(void **state)
{
    (void)state;
    for (long seed = first_seed * PLANS_A_RUN; seed < (last_seed + 1) * PLANS_A_RUN; seed++) {
        const random_graph graph = random_graph_of((uint64_t)seed);
        const char *text = random_graph_text(&graph);
        uint64_t draws = (uint64_t)seed;
        const weft_plan_options options = {.shape = seed % 3 ? WEFT_SHAPE_CPU : WEFT_SHAPE_GPU,
                                           .tuning.pieces = random_below(&draws, 3)};
        trial self;
        assert_ok(trial_load(&self, text, NULL), &self.err);
        self.ranks = 2 + random_below(&draws, 40);
        if (trial_plan(&self, &made_up_cpu, options) != WEFT_OK)
            fail_msg("seed %ld on %d ranks: %s in %s", seed, self.ranks, self.err.message, text);
        char *printed = trial_printed(&self, WEFT_PLAN_TEXT);
        assert_contains(printed, formatted("rank %d: memory", self.ranks - 1));
        free(printed);
        trial_release(&self);
        weft_arena_release(test_arena());
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(any_number_of_ranks_has_a_plan),
                                       scratch_test(ranks_give_the_answer)};
    weft_error err;
    random_seeds_chosen(&first_seed, &last_seed);
    if (weft_team_join(&trial_team, &err) != WEFT_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    if (!trial_team)
        setenv("POCL_DEVICES", "pthread pthread", false);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    weft_team_leave(trial_team);
    return failures;
}
