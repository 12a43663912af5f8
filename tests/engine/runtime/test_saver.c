/* What a checkpoint costs, and what it holds so that a later release can resume it. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/checkpoint_file.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { FRAME_BYTES = 5 << 20 };

static void append_text(weft_checkpoint_writer *writer, const char *text, size_t bytes)
{
    weft_error err;
    char *block = calloc(bytes, 1);
    assert_non_null(block);
    memcpy(block, text, strlen(text) + 1);
    assert_ok(weft_checkpoint_writer_append(writer, block, bytes, &err), &err);
    free(block);
}

static void assert_has_frames(const char *path, int frames)
{
    weft_error err;
    weft_checkpoint_reader *reader = NULL;
    assert_ok(weft_checkpoint_reader_create(path, &reader, &err), &err);
    assert_int_equal(reader->journal_end, sizeof(weft_checkpoint_header) + (uint64_t)frames * FRAME_BYTES);
    for (int frame = 0; frame < frames; frame++) {
        char text[16];
        const uint64_t offset = sizeof(weft_checkpoint_header) + (uint64_t)frame * FRAME_BYTES;
        assert_ok(weft_checkpoint_reader_read(reader, offset, text, sizeof text, &err), &err);
        assert_string_equal(text, formatted("frame %d", frame));
    }
    weft_checkpoint_reader_destroy(reader);
}

/* Checkpoint n holds n frames. The third is kept by a second name, so the fifth must not go on from it. */
static void a_checkpoint_goes_on_from_the_one_before_the_last(void **state)
{
    (void)state;
    weft_error err;
    weft_checkpoint_writer *writer = NULL;
    json_t *facts = json_object();
    assert_ok(weft_checkpoint_writer_create("c", &writer, &err), &err);
    for (int frames = 1; frames <= 6; frames++) {
        bool has_journal;
        assert_ok(weft_checkpoint_writer_start(writer, &has_journal, &err), &err);
        assert_int_equal(has_journal, frames > 2 && frames != 5);
        for (int frame = has_journal ? frames - 2 : 0; frame < frames; frame++)
            append_text(writer, formatted("frame %d", frame), FRAME_BYTES);
        assert_ok(weft_checkpoint_writer_end_journal(writer, &err), &err);
        append_text(writer, "the state", 100);
        if (frames > 1)
            assert_has_frames("c", frames - 1);
        if (frames < 6)
            assert_ok(weft_checkpoint_writer_commit(writer, facts, &err), &err);
        if (frames == 3)
            assert_int_equal(link("c", "kept"), 0);
    }
    weft_checkpoint_writer_destroy(writer);
    json_decref(facts);
    assert_has_frames("c", 5);
    assert_has_frames("kept", 3);
    assert_int_equal(scratch_count_entries("."), 2);
}

static weft_status run_plan_of(const weft_graph *graph, const weft_run_options *options,
                               weft_run_report *report, weft_error *err)
{
    return trial_run_graph(graph, (weft_plan_options){.tuning.depth = 1}, options, report, err);
}

/* A large frame, and then a row a step until something stops the run. `u` is more than usually waits for the
 * disk. */
static const char endless[] =
    "{'weft': 1, 'params': {'planes': 2}, 'buffers': {'u': {'type': 'f32', 'shape': ['planes', 1024, 1024]},"
    "  'n': {'type': 'f64', 'shape': []}}, 'nodes': [{'stage': 'map', 'set': {'u': 'j + k'}},"
    " {'stage': 'write', 'buffers': [{'buffer': 'u', 'rows': 2}]},"
    " {'repeat': 1e9, 'index': 't', 'until': 'n < 0', 'nodes': [{'stage': 'map', 'set': {'n': 't + u[1, 0, "
    "0]'}},"
    "  {'stage': 'write', 'sink': 'step', 'buffers': [{'buffer': 'n', 'dataset': 'steps'}]}]}]}";

typedef struct {
    int64_t steps, wrong;
    int checkpoints, pipe;
    off_t size;
} watcher;

static weft_status stop_after_checkpoints(void *state, const weft_sink_slab *slab, weft_error *err)
{
    watcher *seen = state;
    struct stat facts;
    (void)err;
    for (int64_t n = 0; n < slab->count; n++)
        seen->wrong += ((const double *)slab->data)[n] != (double)seen->steps++;
    if (seen->checkpoints < 4 && stat("checkpoint", &facts) == 0 && facts.st_size != seen->size) {
        seen->size = facts.st_size;
        if (++seen->checkpoints == 4)
            raise(SIGTERM);
    }
    return WEFT_OK;
}

static void each_row_is_once_in_the_last_of_many_checkpoints(void **state)
{
    (void)state;
    trial self;
    watcher first = {0}, second = {.checkpoints = 4};
    weft_checkpoint *checkpoint = NULL;
    weft_run_options options = {"result.h5", .stop_on_signals = true,
                                .sink = {&first, stop_after_checkpoints},
                                .checkpoint = {"checkpoint", 1e-3, .most_copied_bytes = 1}};
    assert_ok(trial_load(&self, endless, NULL), &self.err);
    assert_int_equal(run_plan_of(self.graph, &options, &self.report, &self.err), WEFT_INTERRUPTED);
    assert_true(self.report.checkpoints >= 5);
    assert_false(scratch_exists("checkpoint.spare"));

    assert_ok(weft_checkpoint_open("checkpoint", self.graph, &checkpoint, &self.err), &self.err);
    options.sink.state = &second;
    options.checkpoint.stop_after_launches = 1;
    assert_int_equal(run_plan_of(weft_checkpoint_remainder(checkpoint), &options, &self.report, &self.err),
                     WEFT_INTERRUPTED);
    assert_int_equal(first.wrong + second.wrong, 0);
    assert_true(second.steps > first.steps);
    double *frame = trial_result("frames/u", 2 << 20);
    assert_close(frame[(2 << 20) - 1], 2046, 0);
    free(frame);
    weft_checkpoint_close(checkpoint);
    trial_release(&self);
}

/* A step that comes once the state has begun to be written is from after the checkpoint. */
static weft_status hang_up_once_the_run_goes_on(void *state, const weft_sink_slab *slab, weft_error *err)
{
    watcher *seen = state;
    int bytes = 0;
    (void)slab, (void)err;
    if (seen->pipe >= 0 && ioctl(seen->pipe, FIONREAD, &bytes) == 0 && bytes > 4096) {
        close(seen->pipe);
        seen->pipe = -1;
    }
    return WEFT_OK;
}

/* The disk is a pipe that nobody empties. */
static void the_device_runs_on_while_a_large_state_waits_for_the_disk(void **state)
{
    (void)state;
    trial self;
    char *text = formatted("%s", endless);
    strstr(text, "'rows': 2")[strlen("'rows': ")] = '0';
    assert_ok(trial_load(&self, text, (const char *[]){"planes=24", NULL}), &self.err);
    assert_int_equal(mkfifo("checkpoint.unfinished", 0600), 0);
    watcher seen = {.pipe = open("checkpoint.unfinished", O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    const weft_run_options options = {"result.h5", .sink = {&seen, hang_up_once_the_run_goes_on},
                                      .checkpoint = {"checkpoint", .every_seconds = 1e-3}};
    signal(SIGPIPE, SIG_IGN);
    alarm(300);
    assert_int_equal(run_plan_of(self.graph, &options, &self.report, &self.err), WEFT_FAILED);
    alarm(0);
    assert_contains(self.err.message, "cannot write the checkpoint: Broken pipe");
    trial_release(&self);
}

enum { CELLS = 1 << 19 };

/* Two lowerings of one case. The large table of `u` is left out of a checkpoint, and that of `gain` is not.
 */
static void lower(trial *self, int passes)
{
    weft_array start = {WEFT_F32, 1, {CELLS}, NULL}, gain = start;
    *self = (trial){0};
    scratch_write_json(
        "case.json",
        formatted("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [%d], 'from': 'u.npy'},"
                  " 'gain': {'type': 'f32', 'shape': [%d], 'from': 'gain.npy'}}, 'nodes': [{'repeat': %d,"
                  " 'nodes': [{'stage': 'body', 'source': 'add.cl', 'entry': 'add',"
                  " 'ports': {'u': {'update': 'u'}, 'gain': {'read': 'gain'}}}]}], 'outputs': ['u']}",
                  CELLS, CELLS, passes));
    assert_ok(weft_document_read("case.json", &self->document, &self->err), &self->err);
    assert_ok(weft_array_allocate(&start, &self->err), &self->err);
    assert_ok(weft_array_allocate(&gain, &self->err), &self->err);
    ((float *)start.data)[7] = 100;
    ((float *)gain.data)[7] = (float)passes;
    assert_ok(weft_document_add_table(self->document, "u.npy", &start, &self->err), &self->err);
    assert_ok(weft_document_add_table(self->document, "gain.npy", &gain, &self->err), &self->err);
    assert_ok(weft_document_add_source(
                  self->document, "add.cl",
                  formatted("/* %d */ WEFT_BODY(add) { STORE(u, LOAD(u, 0) + LOAD(gain, 0)); }", passes),
                  &self->err),
              &self->err);
    assert_ok(weft_graph_create(self->document, &(weft_graph_options){0}, &self->graph, &self->err),
              &self->err);
}

static void assert_refused(trial *self, const weft_origin *origin, const char *message)
{
    weft_checkpoint *checkpoint = NULL;
    assert_int_equal(
        weft_checkpoint_open_case("checkpoint", self->graph, origin, NULL, &checkpoint, &self->err),
        WEFT_BAD_INPUT);
    assert_contains(self->err.message, message);
}

static void a_case_resumes_with_the_graph_that_it_began_with(void **state)
{
    (void)state;
    trial self;
    struct stat facts;
    const char *files[] = {"in/main", "in/data", NULL}, *settings[] = {"n=3", NULL};
    const weft_origin origin = {files, settings};
    weft_run_options options = {"result.h5",
                                .checkpoint = {"checkpoint", .stop_after_launches = 1, .origin = &origin}};
    scratch_write("in/main", "main");
    scratch_write("in/data", "data");
    lower(&self, 9);
    weft_status status = run_plan_of(self.graph, &options, &self.report, &self.err);
    assert_int_equal(status, WEFT_INTERRUPTED);
    assert_true(stat("checkpoint", &facts) == 0 && facts.st_size < 2L * CELLS * (off_t)sizeof(float) + 4096);
    trial_release(&self);

    lower(&self, 10);
    assert_refused(&self, NULL, "its buffers, nodes, outputs or precision differ");
    assert_refused(&self, &(weft_origin){files, NULL}, "it was made with n=3");
    scratch_write("in/data", "other");
    assert_refused(&self, &origin, "the content of \"data\" differs");
    scratch_write("moved/main", "main");
    scratch_write("moved/data", "data");
    files[0] = "moved/main";
    files[1] = "moved/data";
    while (status == WEFT_INTERRUPTED) {
        weft_checkpoint *checkpoint = NULL;
        assert_ok(weft_checkpoint_open_case("checkpoint", self.graph, &origin, NULL, &checkpoint, &self.err),
                  &self.err);
        status = run_plan_of(weft_checkpoint_remainder(checkpoint), &options, &self.report, &self.err);
        weft_checkpoint_close(checkpoint);
    }
    assert_ok(status, &self.err);
    double *u = trial_result("u", CELLS);
    assert_close(u[7], 100 + 9 * 9, 0);
    free(u);
    trial_release(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_checkpoint_goes_on_from_the_one_before_the_last),
        scratch_test(each_row_is_once_in_the_last_of_many_checkpoints),
        scratch_test(the_device_runs_on_while_a_large_state_waits_for_the_disk),
        scratch_test(a_case_resumes_with_the_graph_that_it_began_with)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
