/* What an fft node refuses, and what happens when a library fails. */
#include <stdlib.h>

#include "stages/fft/fft.h"
#include "stages/fft/libraries.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

static const char *graph_with(const char *keys)
{
    return formatted(
        "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [4, 6]}, 'n': {'type': 'i32', 'shape': [4, "
        "6]},"
        "'half': {'type': 'c64', 'shape': [4, 4]}, 'line': {'type': 'c64', 'shape': [4]}, 'z': {'type': "
        "'c64', 'shape': [4, 6]}},"
        "'nodes': [{'stage': 'map', 'set': {'u': 1}}, {'stage': 'fft', %s}], 'outputs': ['half.re']}",
        keys);
}

static const char right_keys[] = "'in': 'u', 'out': 'half', 'direction': 'forward'";

static const struct refusal {
    const char *name, *keys, *message;
} refusals[] = {
    {"no direction", "'in': 'u', 'out': 'half'", "nodes[1]: fft needs the key \"direction\""},
    {"unknown key", "'in': 'u', 'out': 'half', 'direction': 'forward', 'axis': 0", "did you mean \"axes\""},
    {"whole spectrum of a real field", "'in': 'u', 'out': 'z', 'direction': 'forward'",
     "\"z\" needs 4 (floor(n / 2) + 1), not 6"},
    {"short spectrum", "'in': 'z', 'out': 'half', 'direction': 'forward'", "\"half\" needs 6, not 4"},
    {"real spectrum", "'in': 'u', 'out': 'half', 'direction': 'inverse'", "nodes[1].in: \"u\" is f32"},
    {"integers", "'in': 'n', 'out': 'half', 'direction': 'forward'", "\"n\" is i32"},
    {"other rank", "'in': 'u', 'out': 'line', 'direction': 'forward'", "\"line\" has 1 axes"},
    {"axis twice", "'in': 'z', 'out': 'z', 'direction': 'forward', 'axes': [1, 1]",
     "nodes[1].axes[1]: expected an axis from 0 to 1"},
    {"no axes", "'in': 'z', 'out': 'z', 'direction': 'forward', 'axes': []", "at least one axis"},
    {"scale from data", "'in': 'z', 'out': 'z', 'direction': 'forward', 'scale': 'u[0, 0]'",
     "cannot read the buffer"},
};

static void refuses(void **state)
{
    const struct refusal *row = *state;
    trial self;
    assert_int_equal(trial_load(&self, graph_with(row->keys), NULL), WEFT_BAD_INPUT);
    assert_contains(self.err.message, row->message);
    trial_release(&self);
}

static weft_status leave_unchanged(void *state, cl_command_queue queue, cl_mem *buffers, weft_error *err)
{
    (void)state, (void)queue, (void)buffers, (void)err;
    return WEFT_OK;
}

static const weft_library idle_library;

static weft_status create_idle(const weft_library_site *site, void **state, weft_error *err)
{
    weft_fft_problem problem;
    WEFT_TRY(weft_fft_problem_of(&site->use, &problem, err));
    return weft_fft_check_plan("Idle", &idle_library, *state, site, &problem, err);
}

static const weft_library idle_library = {create_idle, leave_unchanged, free};

static void a_wrong_library_is_caught_before_use(void **state)
{
    weft_stage idle = weft_stage_fft_vkfft;
    trial self = {0};
    (void)state;
    idle.library = &idle_library;
    scratch_write_json("a.weft.json", graph_with(right_keys));
    assert_ok(weft_document_read("a.weft.json", &self.document, &self.err), &self.err);
    const weft_stage *const stages[] = {&weft_stage_fft_by_vkfft, &idle, NULL};
    assert_ok(
        weft_graph_create(self.document, &(weft_graph_options){.stages = stages}, &self.graph, &self.err),
        &self.err);
    assert_ok(trial_plan(&self, NULL, (weft_plan_options){0}), &self.err);
    assert_int_equal(trial_run(&self), WEFT_FAILED);
    assert_contains(self.err.message, "nodes[1]: Idle gives a wrong answer on this device");
    assert_int_equal(self.report.launches, 0);
    trial_release(&self);
}

static void a_default_falls_back_and_a_choice_fails(void **state)
{
    (void)state;
    scratch_write_json("a.weft.json", graph_with(right_keys));
    scratch_write("broken/libclFFT.so.2", "not a library");
    command chosen =
        command_run(WORDS("run", "a.weft.json", "--fft", "clfft"), WORDS("LD_LIBRARY_PATH=broken"));
    assert_exit(&chosen, 1);
    assert_contains(chosen.err, "clFFT is not installed");
    assert_false(scratch_exists("a.out/result.h5"));
    command_release(&chosen);

    command usual = command_run(WORDS("run", "a.weft.json", "--out", "."),
                                WORDS("LD_LIBRARY_PATH=broken", "WEFT_FFT=clfft"));
    assert_exit(&usual, 0);
    assert_contains(usual.err, "the native FFT takes its place");
    assert_file_contains("run.json", "\"fft\": \"native\"");
    double *modes = trial_result("half.re", 16);
    assert_close(modes[0], 24, 0);
    free(modes);
    command_release(&usual);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(refusals) + 2] = {
        scratch_test(a_wrong_library_is_caught_before_use),
        scratch_test(a_default_falls_back_and_a_choice_fails)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[n + 2] = scratch_row(refuses, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
