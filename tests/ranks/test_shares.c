/* Each way in which ranks share a graph gives the result of one rank, and the plan says which way it is. */
#include <stdlib.h>

#include "plan/shares.h"
#include "stages/case.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

#define GRAPHS WEFT_SOURCE_DIR "/tests/ranks/graphs/"

static trial loaded(const char *path, const char *const *settings)
{
    trial self = {0};
    assert_ok(weft_document_read(path, &self.document, &self.err), &self.err);
    assert_ok(weft_graph_create(self.document, &(weft_graph_options){weft_builtin_stages, settings},
                                &self.graph, &self.err),
              &self.err);
    return self;
}

static weft_status run_on(trial *self, const weft_graph *graph, int ranks, weft_shape shape,
                          const char *result, uint64_t stop_after)
{
    const weft_plan_options options = {.shape = shape, .tuning = {.pieces = 2, .depth = 4}};
    const weft_run_options how = {.result_path = result,
                                  .checkpoint = {.path = "checkpoint", .stop_after_launches = stop_after}};
    weft_plan_destroy(self->plan);
    self->plan = NULL;
    assert_ok(weft_plan_create_shared(graph, weft_context_device(trial_context()), &options, ranks,
                                      &self->plan, &self->err),
              &self->err);
    return weft_run(self->plan, trial_context_for(ranks), &how, &self->report, &self->err);
}

static const struct way {
    const char *name, *graph;
    int ranks;
    weft_shape shape;
    const char *said;
} ways[] = {
    {"time tiles round a ring", "ring", 3, WEFT_SHAPE_CPU, "tiled over 4 passes in 6 x 1 pieces"},
    {"halos in the GPU shape", "ring", 2, WEFT_SHAPE_GPU, "keeps u[48:96, 0:24, 0:20]"},
    {"two axes", "narrow", 4, WEFT_SHAPE_CPU, "split 2 x 2 along axes 0 and 1"},
    {"transpositions", "spectrum", 3, WEFT_SHAPE_CPU, "through frames in 2 rounds"},
    {"sums, scatters and a user's kernel", "scatter", 3, WEFT_SHAPE_CPU, "replicated: the footprint of"},
};

/* In the GPU shape, ranks divide a sum's terms in another way. */
static void ranks_give_the_result_of_one(void **state)
{
    const struct way *row = *state;
    trial self = loaded(formatted(GRAPHS "%s.weft.json", row->graph), NULL);
    assert_ok(run_on(&self, self.graph, 1, row->shape, "alone.h5", 0), &self.err);
    assert_ok(run_on(&self, self.graph, row->ranks, row->shape, "shared.h5", 0), &self.err);
    char *plan = trial_printed(&self, WEFT_PLAN_TEXT);
    assert_contains(plan, row->said);
    assert_same_results("shared.h5", "alone.h5", row->shape == WEFT_SHAPE_GPU ? 1e-6 : 0, row->name);
    free(plan);
    trial_release(&self);
}

static void a_checkpoint_resumes_on_other_ranks(void **state)
{
    (void)state;
    trial self = loaded(GRAPHS "ring.weft.json", NULL);
    int stops = 0;
    assert_ok(run_on(&self, self.graph, 1, WEFT_SHAPE_CPU, "unbroken.h5", 0), &self.err);
    weft_status status = run_on(&self, self.graph, 3, WEFT_SHAPE_CPU, "resumed.h5", 6);
    for (; status == WEFT_INTERRUPTED; stops++) {
        weft_checkpoint *checkpoint = NULL;
        assert_ok(weft_checkpoint_open("checkpoint", self.graph, &checkpoint, &self.err), &self.err);
        status = run_on(&self, weft_checkpoint_remainder(checkpoint), stops == 1 ? 1 : 2, WEFT_SHAPE_CPU,
                        "resumed.h5", stops < 2 ? 3 : 0);
        weft_checkpoint_close(checkpoint);
    }
    assert_ok(status, &self.err);
    assert_int_equal(stops, 3);
    assert_same_results("resumed.h5", "unbroken.h5", 0, "ring");
    trial_release(&self);
}

/* Only the last rank's rows gather from outside the table. */
static void a_fault_on_one_rank_ends_all(void **state)
{
    (void)state;
    trial self;
    assert_ok(
        trial_load(
            &self,
            "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [60, 8]}, 'table': {'type': 'f32', "
            "'shape': [59]}},"
            " 'nodes': [{'stage': 'map', 'set': {'u': 'i'}}, {'repeat': 1000000000, 'nodes': ["
            "   {'name': 'look', 'stage': 'map', 'set': {'u': 'u + gather(table, u)'}}]}], 'outputs': ['u']}",
            NULL),
        &self.err);
    assert_int_equal(run_on(&self, self.graph, 3, WEFT_SHAPE_CPU, "result.h5", 20), WEFT_FAILED);
    assert_contains(self.err.message, "table");
    assert_false(scratch_exists("checkpoint"));
    trial_release(&self);
}

/* The grid would not fit one device. A halo is as deep as the tile. */
static void a_rank_stores_its_share_and_a_halo(void **state)
{
    (void)state;
    const int64_t slices = 1 << 22, ranks = 64;
    trial self = loaded(GRAPHS "ring.weft.json", (const char *const[]){formatted("n=%d", (int)slices), NULL});
    const weft_plan_options options = {.tuning = {.depth = 4, .strip = {1 << 16, 24}}};
    assert_int_equal(trial_plan(&self, &made_up_cpu, options), WEFT_BAD_INPUT);
    self.ranks = (int)ranks;
    assert_ok(trial_plan(&self, &made_up_cpu, options), &self.err);
    const weft_placed *u = trial_buffer(&self, "u");
    int64_t kept = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const weft_box home = weft_home_box(u, rank);
        assert_int_equal(home.lo[0], kept);
        kept = home.hi[0];
    }
    assert_int_equal(kept, slices);
    assert_in_range(u->bytes / sizeof(float) / (uint64_t)u->strides[0], slices / ranks,
                    slices / ranks + 2 * 4 + 2);
    trial_release(&self);
}

static void a_run_needs_its_ranks_and_a_result_path(void **state)
{
    (void)state;
    trial self = loaded(GRAPHS "narrow.weft.json", NULL);
    self.ranks = 2;
    assert_ok(trial_plan(&self, NULL, (weft_plan_options){0}), &self.err);
    assert_int_equal(weft_run(self.plan, trial_context(), &(weft_run_options){.result_path = "result.h5"},
                              &self.report, &self.err),
                     WEFT_BAD_INPUT);
    assert_contains(self.err.message, "the plan is for 2 ranks, but the context has 1");
    assert_int_equal(
        weft_run(self.plan, trial_context_for(2), &(weft_run_options){0}, &self.report, &self.err),
        WEFT_BAD_INPUT);
    assert_contains(self.err.message, "needs a result_path");
    trial_release(&self);
}

int main(void)
{
    enum { OTHERS = 4 };
    struct CMUnitTest tests[OTHERS + WEFT_COUNT(ways)] = {
        scratch_test(a_checkpoint_resumes_on_other_ranks), scratch_test(a_fault_on_one_rank_ends_all),
        scratch_test(a_rank_stores_its_share_and_a_halo),
        scratch_test(a_run_needs_its_ranks_and_a_result_path)};
    for (size_t n = 0; n < WEFT_COUNT(ways); n++)
        tests[OTHERS + n] = scratch_row(ranks_give_the_result_of_one, &ways[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
