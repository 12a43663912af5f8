/* Whichever call fails on whichever rank, all ranks end, and the run gives the cause. The ranks are threads.
 */
#include <stdlib.h>

#include "faults/turns.h"
#include "stages/case.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { RANKS = 3, MOST_TURNS = 16 };

static const struct way {
    const char *name, *graph;
    uint64_t stop_after_launches;
} ways[] = {
    {"halos, with a checkpoint and its resumption", "ring", 6},
    {"transpositions", "spectrum", 0},
    {"sums, scatters and a user's kernel", "scatter", 0},
};

typedef struct {
    const weft_graph *graph;
    uint64_t stop_after_launches;
} shared_job;

static weft_status run_shared(const weft_graph *graph, uint64_t stop_after, weft_error *err)
{
    const weft_plan_options plan_options = {.shape = WEFT_SHAPE_CPU, .tuning = {.pieces = 2, .depth = 4}};
    weft_run_options options = {.checkpoint = {.path = "checkpoint", .stop_after_launches = stop_after}};
    weft_plan *plan = NULL;
    weft_output *output = NULL;
    weft_run_report report;
    WEFT_TRY(weft_plan_create_shared(graph, weft_context_device(trial_context()), &plan_options, RANKS, &plan,
                                     err));
    weft_status status = weft_output_create("out", &output, err);
    if (status == WEFT_OK)
        status = weft_output_stage(output, "result.h5", &options.result_path, err);
    if (status == WEFT_OK)
        status = weft_run(plan, trial_context_for(RANKS), &options, &report, err);
    if (status == WEFT_OK)
        status = weft_output_commit(output, err);
    weft_output_destroy(output);
    weft_plan_destroy(plan);
    return status;
}

static weft_status run_to_the_end(const void *state, weft_error *err)
{
    const shared_job *job = state;
    weft_checkpoint *checkpoint = NULL;
    weft_status status = run_shared(job->graph, job->stop_after_launches, err);
    if (status != WEFT_INTERRUPTED)
        return status;
    WEFT_TRY(weft_checkpoint_open("checkpoint", job->graph, &checkpoint, err));
    status = run_shared(weft_checkpoint_remainder(checkpoint), 0, err);
    weft_checkpoint_close(checkpoint);
    return status;
}

static void a_fault_on_one_rank_is_reported(void **state)
{
    const struct way *row = *state;
    trial self = {0};
    const char *path = formatted(WEFT_SOURCE_DIR "/tests/ranks/graphs/%s.weft.json", row->graph);
    assert_ok(weft_document_read(path, &self.document, &self.err), &self.err);
    assert_ok(weft_graph_create(self.document, &(weft_graph_options){weft_builtin_stages, NULL}, &self.graph,
                                &self.err),
              &self.err);
    const fault_job job = {run_to_the_end, &(shared_job){self.graph, row->stop_after_launches},
                           .most_turns = MOST_TURNS};
    assert_true(fault_take_turns(&job, FAULT_OF_MEMORY) > 0);
    assert_true(fault_take_turns(&job, FAULT_OF_DEVICE) > 0);
    assert_true(fault_take_turns(&job, FAULT_OF_DISK) > 0);
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(ways)];
    for (size_t n = 0; n < WEFT_COUNT(ways); n++)
        tests[n] = scratch_row(a_fault_on_one_rank_is_reported, &ways[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
