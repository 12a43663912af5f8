/* Whichever allocation, OpenCL call or write fails in a run, the run says so or ends as ever, and holds on to
 * nothing. What was on the disk before stays whole. */
#include <stdlib.h>
#include <string.h>

#include "faults/faults.h"
#include "stages/case.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

/* It has loops, a list that grows, frames and an assertion. */
static const char input[] = WEFT_SOURCE_DIR "/tests/cli/checkpoint_v2/graph.weft.json";

enum { MOST_TURNS = 50, LAUNCHES_BEFORE_STOP = 6 };

static const struct fault_case {
    const char *name;
    fault_kind kind;
    uint64_t stop_after_launches;
    const char *cause; /* in the message */
    bool resumes;
} cases[] = {
    {"memory in a run", FAULT_OF_MEMORY, 0, .cause = ""},
    {"device in a run", FAULT_OF_DEVICE, 0, .cause = "CL_OUT_OF_RESOURCES"},
    {"disk in a run", FAULT_OF_DISK, 0, .cause = "No space left"},
    {"memory at a checkpoint", FAULT_OF_MEMORY, LAUNCHES_BEFORE_STOP, .cause = ""},
    {"JSON's memory at a checkpoint", FAULT_OF_JSON_MEMORY, LAUNCHES_BEFORE_STOP, .cause = ""},
    {"device at a checkpoint", FAULT_OF_DEVICE, LAUNCHES_BEFORE_STOP, .cause = "CL_OUT_OF_RESOURCES"},
    {"disk at a checkpoint", FAULT_OF_DISK, LAUNCHES_BEFORE_STOP, .cause = "No space left"},
    {"memory in a resumed run", FAULT_OF_MEMORY, 0, "", .resumes = true},
    {"device in a resumed run", FAULT_OF_DEVICE, 0, "CL_OUT_OF_RESOURCES", .resumes = true},
    {"disk in a resumed run", FAULT_OF_DISK, 0, "No space left", .resumes = true},
};

static const weft_origin origin = {.files = (const char *const[]){input, NULL}};

static weft_status run_into(const weft_plan *plan, const char *folder, uint64_t stop_after, weft_error *err)
{
    weft_output *output = NULL;
    weft_run_report report;
    weft_run_options options = {.checkpoint = {.path = stop_after ? "out.checkpoint" : NULL,
                                               .stop_after_launches = stop_after,
                                               .origin = &origin}};
    WEFT_TRY(weft_output_create(folder, &output, err));
    weft_status status = weft_output_stage(output, "result.h5", &options.result_path, err);
    if (status == WEFT_OK)
        status = weft_run(plan, trial_context(), &options, &report, err);
    if (status == WEFT_OK)
        status = weft_output_commit(output, err);
    weft_output_destroy(output);
    return status;
}

/* Beside another graph of the same origin, the checkpoint goes on with the one that it has stored. */
static void assert_checkpoint_resumes(trial *self, const weft_graph *graph, const char *context)
{
    weft_checkpoint *checkpoint = NULL;
    weft_plan *plan = NULL;
    if (weft_checkpoint_open_case("out.checkpoint", graph, &origin, NULL, &checkpoint, &self->err) !=
            WEFT_OK ||
        weft_plan_create(weft_checkpoint_remainder(checkpoint), weft_context_device(trial_context()),
                         &(weft_plan_options){0}, &plan, &self->err) != WEFT_OK ||
        run_into(plan, "resumed", 0, &self->err) != WEFT_OK)
        fail_msg("%s: %s", context, self->err.message);
    assert_same_results("resumed/result.h5", "expected/result.h5", 0, context);
    weft_plan_destroy(plan);
    weft_checkpoint_close(checkpoint);
}

/* With a table, as a front end's graph has. */
static trial load(const char *table_name)
{
    trial self = {0};
    weft_array table = {WEFT_U8, 1, {4}, NULL};
    assert_ok(weft_document_read(input, &self.document, &self.err), &self.err);
    assert_ok(weft_array_allocate(&table, &self.err), &self.err);
    assert_ok(weft_document_add_table(self.document, table_name, &table, &self.err), &self.err);
    json_t *buffers = json_object_get(weft_document_root(self.document), "buffers");
    json_object_set_new(json_object_get(buffers, "early"), "from", json_string(table_name));
    assert_ok(weft_graph_create(self.document, &(weft_graph_options){0}, &self.graph, &self.err), &self.err);
    return self;
}

/* Makes the plan that of what is left after a checkpoint, which the caller closes after the plan. */
static weft_checkpoint *plan_remainder(trial *self)
{
    weft_checkpoint *checkpoint = NULL;
    assert_int_equal(run_into(self->plan, "out", LAUNCHES_BEFORE_STOP, &self->err), WEFT_INTERRUPTED);
    assert_ok(weft_checkpoint_open("out.checkpoint", self->graph, &checkpoint, &self->err), &self->err);
    weft_plan_destroy(self->plan);
    assert_ok(weft_plan_create(weft_checkpoint_remainder(checkpoint), weft_context_device(trial_context()),
                               &(weft_plan_options){0}, &self->plan, &self->err),
              &self->err);
    return checkpoint;
}

static void each_fault_is_reported_and_damages_nothing(void **state)
{
    const struct fault_case *row = *state;
    const weft_status usual = row->stop_after_launches ? WEFT_INTERRUPTED : WEFT_OK;
    trial self = load("early.npy"), other = load("other.npy");
    assert_ok(trial_plan(&self, NULL, (weft_plan_options){0}), &self.err);
    assert_ok(run_into(self.plan, "expected", 0, &self.err), &self.err);
    weft_checkpoint *resumed = row->resumes ? plan_remainder(&self) : NULL;
    assert_ok(run_into(self.plan, "out", 0, &self.err), &self.err);
    fault_arm(row->kind, 0);
    assert_int_equal(run_into(self.plan, "out", row->stop_after_launches, &self.err), usual);
    const long calls = fault_disarm().calls;

    int failures = 0;
    for (long turn = 1; turn <= calls; turn += fault_stride(calls, MOST_TURNS)) {
        const long handles = fault_device_handles();
        self.err.message[0] = '\0';
        fault_arm(row->kind, turn);
        const weft_status status = run_into(self.plan, "out", row->stop_after_launches, &self.err);
        const char *failed = fault_disarm().function;
        const char *context = formatted("%s fails, as call %ld of %ld: status %d: %s",
                                        failed ? failed : "nothing", turn, calls, status, self.err.message);
        if (status != usual) {
            failures++;
            if (!failed || !self.err.message[0] || !strstr(self.err.message, row->cause) ||
                (status != WEFT_FAILED && status != WEFT_NO_MEMORY))
                fail_msg("%s", context);
        }
        if (fault_device_handles() != handles || scratch_count_entries("out") != 1)
            fail_msg("something is left behind: %s", context);
        assert_same_results("out/result.h5", "expected/result.h5", 0, context);
        if (row->stop_after_launches)
            assert_checkpoint_resumes(&self, other.graph, context);
    }
    assert_true(failures > 0);
    weft_plan_destroy(self.plan);
    self.plan = NULL;
    weft_checkpoint_close(resumed);
    trial_release(&self);
    trial_release(&other);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(cases)];
    for (size_t n = 0; n < WEFT_COUNT(cases); n++)
        tests[n] = scratch_row(each_fault_is_reported_and_damages_nothing, &cases[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
