/* Checkpoints as a user meets them: signals, kills, a full disk and bad files. A run that is to be disturbed
 * writes its trace into a pipe, so it gets no further than the test lets it. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

#define CHECKPOINT "w.out/checkpoint.weft"
#define FIXTURE WEFT_SOURCE_DIR "/tests/cli/checkpoint_v1/"
#define FIXTURE_2 WEFT_SOURCE_DIR "/tests/cli/checkpoint_v2/"

static const char fixture_graph[] = FIXTURE "graph.weft.json";

static const char wave[] =
    "{'weft': 1, 'params': {'gain': 0.5},"
    " 'buffers': {'u': {'type': 'f32', 'shape': [128, 128]}, 'at': {'type': 'f32', 'shape': []},"
    "             'push': {'type': 'f32', 'shape': [], 'from': 'push.npy'}},"
    " 'nodes': [{'repeat': 8000, 'index': 't', 'nodes': ["
    "   {'stage': 'map', 'set': {'u': 'u[(i + 1) % 128, j] * 0.999 + push * gain * ((t + i + j) % 7)'}},"
    "   {'stage': 'map', 'when': 't % 10 == 0', 'set': {'at': 'u[5, 5]'}},"
    "   {'stage': 'write', 'when': 't % 10 == 0', 'buffers': ['at']}]}],"
    " 'outputs': ['u']}";

static const char cavity[] =
    "{'general': {'numberOfSteps': 4000}, 'boundary': {'all': {'type': 'pec'}},"
    " 'mesh': {'grid': {'numberOfCells': [6, 6, 20], 'steps': {'x': [0.005], 'y': [0.005], 'z': [0.005]}},"
    "   'coordinates': [{'id': 1, 'relativePosition': [4, 4, 9]}],"
    "   'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[2, 2, 4], [2, 2, 6]]]},"
    "     {'id': 2, 'type': 'cell', 'intervals': [[[3, 3, 4], [5, 5, 7]]]},"
    "     {'id': 3, 'type': 'node', 'coordinateIds': [1]}]},"
    " 'materials': [{'id': 1, 'type': 'isotropic', 'relativePermittivity': 4}],"
    " 'materialAssociations': [{'materialId': 1, 'elementIds': [2]}],"
    " 'sources': [{'type': 'nodalSource', 'field': 'current', 'elementIds': [1],"
    "              'magnitudeFile': 'pulse.exc'}],"
    " 'probes': [{'name': 'p', 'type': 'point', 'elementIds': [3], 'directions': ['z']}]}";

static void write_wave(float push)
{
    weft_error err;
    scratch_write_json("w.weft.json", wave);
    assert_ok(weft_array_save_npy("push.npy", &(weft_array){.type = WEFT_F32, .data = &push}, &err), &err);
}

/* Thousands of passes go by during each checkpoint, so a test that waits for several needs more. */
static void write_long_wave(void)
{
    write_wave(1);
    const char *count = strstr(wave, "8000");
    scratch_write_json("w.weft.json",
                       formatted("%.*s48000%s", (int)(count - wave), wave, count + strlen("8000")));
}

typedef struct {
    command weft;
    FILE *trace;
} leashed;

/* Slowly, so that the run does not end while it waits for the disk. */
static void run_until(const leashed *run, const char *text)
{
    char line[1024];
    for (; fgets(line, sizeof line, run->trace); usleep(250))
        if (strstr(line, text))
            return;
    fail_msg("the trace ended without %s", text);
}

/* Returns once launches are under way. */
static leashed start(const char *input, const char *seconds)
{
    unlink("trace");
    assert_int_equal(mkfifo("trace", 0600), 0);
    leashed run = {.weft = command_start(WORDS("run", input, "--resume", "--tuning=depth=1", "--trace=trace",
                                               "--checkpoint-every", seconds),
                                         NULL)};
    run.trace = fopen("trace", "re");
    assert_non_null(run.trace);
    run_until(&run, "\"issue\"");
    return run;
}

static command finish(leashed *run)
{
    while (fgetc(run->trace) != EOF)
        continue;
    fclose(run->trace);
    command_wait(&run->weft);
    return run->weft;
}

static void interrupt(const char *input, int signal)
{
    leashed run = start(input, "1e9");
    kill(run.weft.pid, signal);
    assert_ends(finish(&run), 128 + signal, "--resume goes on from " CHECKPOINT);
}

static void resume_and_compare(const char *input)
{
    assert_ends(run_weft("run", input, "--resume"), 0, CHECKPOINT ": resuming");
    assert_ends(run_weft("run", input, "--out", "unbroken"), 0, "");
    assert_same_results("w.out/result.h5", "unbroken/result.h5", 0, input);
    assert_int_equal(scratch_count_entries("w.out"), scratch_count_entries("unbroken"));
}

static void signals_save_and_stop(void **state)
{
    (void)state;
    write_wave(1);
    interrupt("w.weft.json", SIGINT);
    interrupt("w.weft.json", SIGTERM);
    assert_false(scratch_exists("w.out/result.h5"));
    resume_and_compare("w.weft.json");
}

static void a_closed_terminal_saves_unless_nohup_is_set(void **state)
{
    (void)state;
    write_wave(1);
    void (*const inherited)(int) = signal(SIGHUP, SIG_DFL);
    interrupt("w.weft.json", SIGHUP);
    signal(SIGHUP, SIG_IGN);
    leashed run = start("w.weft.json", "1e9");
    signal(SIGHUP, inherited);
    kill(run.weft.pid, SIGHUP);
    assert_ends(finish(&run), 0, "resuming");
}

static void a_checkpoint_is_of_the_data_that_the_run_read(void **state)
{
    (void)state;
    write_wave(1);
    leashed run = start("w.weft.json", "1e9");
    write_wave(2);
    kill(run.weft.pid, SIGINT);
    assert_ends(finish(&run), 130, "");
    assert_ends(run_weft("check", "w.weft.json", "--resume"), 2, "the content of \"push.npy\" differs");
    assert_ends(run_weft("run", "w.weft.json", "--resume"), 2, "the content of \"push.npy\" differs");
    write_wave(1);
    assert_ends(run_weft("run", "w.weft.json", "--resume", "--trace", CHECKPOINT), 2, "give --trace another");
    assert_ends(run_weft("run", "w.weft.json", "--out", "x", "--trace", CHECKPOINT), 2, "is a checkpoint");
    resume_and_compare("w.weft.json");
}

static void a_second_run_is_kept_out_of_the_folder(void **state)
{
    (void)state;
    write_wave(1);
    leashed run = start("w.weft.json", "1e9");
    assert_ends(run_weft("run", "w.weft.json", "--resume"), 2, "w.out: another run is using this folder");
    assert_succeeds(finish(&run));
}

static void frames_that_a_run_starts_from_stay(void **state)
{
    (void)state;
    write_wave(1);
    assert_succeeds(run_weft("run", "w.weft.json"));
    assert_int_equal(rename("w.out/result.h5", "w.out/unfinished-frames.h5"), 0);
    scratch_write_json("w.weft.json",
                       "{'weft': 1, 'params': {'holds': 1}, 'outputs': ['u'], 'buffers': {'u': "
                       "{'type': 'f32', 'shape': [128, 128], 'from': 'w.out/unfinished-frames.h5:/u'}},"
                       " 'nodes': [{'stage': 'write', 'buffers': ['u']}, {'stage': 'assert', 'that': 'holds "
                       "+ 0 * u[0, 0] > 0'}]}");
    assert_ends(run_weft("run", "w.weft.json", "--set", "holds=0"), 1, "");
    assert_succeeds(run_weft("run", "w.weft.json", "--resume"));
    assert_succeeds(run_weft("check", "w.weft.json"));
}

/* The second point is stopped, by the pipe that its trace goes into. */
static void stop_a_sweep(void)
{
    weft_error err;
    weft_folder_remove("w.out");
    assert_ok(weft_folder_make("w.out/gain=2", NULL, &err), &err);
    assert_int_equal(mkfifo("w.out/gain=2/trace", 0600), 0);
    leashed run = {
        .weft = command_start(
            WORDS("run", "w.weft.json", "--sweep=gain=1,2", "--tuning=depth=1", "--trace=trace"), NULL)};
    run.trace = fopen("w.out/gain=2/trace", "re");
    assert_non_null(run.trace);
    run_until(&run, "\"issue\"");
    kill(run.weft.pid, SIGTERM);
    assert_ends(finish(&run), 143, "");
}

static void a_sweep_goes_on_after_its_finished_points(void **state)
{
    (void)state;
    write_wave(1);
    stop_a_sweep();
    assert_int_equal(link("w.out/gain=1/result.h5", "first.h5"), 0);
    assert_ends(run_weft("run", "w.weft.json", "--sweep=gain=1,2", "--resume"), 0, "gain=1: finished before");
    assert_true(weft_paths_are_same("w.out/gain=1/result.h5", "first.h5"));
    assert_int_equal(scratch_count_entries("w.out"), 3);

    stop_a_sweep();
    write_wave(3);
    assert_succeeds(run_weft("run", "w.weft.json", "--sweep=gain=1", "--resume"));
    assert_ends(run_weft("diff", "w.out/gain=1/result.h5", "first.h5"), 3, "");
}

static void sigusr1_saves_and_goes_on(void **state)
{
    (void)state;
    write_wave(1);
    leashed run = start("w.weft.json", "1e9");
    kill(run.weft.pid, SIGUSR1);
    run_until(&run, "\"checkpoint\"");
    assert_int_equal(link(CHECKPOINT, "kept"), 0);
    assert_ends(finish(&run), 0, CHECKPOINT ": no checkpoint to resume; starting afresh");
    assert_false(scratch_exists(CHECKPOINT));
    assert_int_equal(rename("w.out/result.h5", "went_on.h5"), 0);
    assert_int_equal(rename("kept", CHECKPOINT), 0);
    resume_and_compare("w.weft.json");
    assert_same_results("went_on.h5", "unbroken/result.h5", 0, "after SIGUSR1");
}

static void a_kill_leaves_a_whole_checkpoint(void **state)
{
    (void)state;
    write_long_wave();
    /* The spans of the writing thread: after a commit, and with the next checkpoint partly written. */
    static const char *const moments[] = {"\"at\"", "\"u\"", "\"push\""};
    for (size_t n = 0; n < WEFT_COUNT(moments); n++) {
        leashed run = start("w.weft.json", "0.001");
        run_until(&run, "\"checkpoint\"");
        run_until(&run, moments[n]);
        kill(run.weft.pid, SIGKILL);
        assert_ends(finish(&run), -SIGKILL, "");
    }
    resume_and_compare("w.weft.json");
}

static void a_full_disk_keeps_the_previous_checkpoint(void **state)
{
    (void)state;
    write_long_wave();
    leashed run = start("w.weft.json", "0.001");
    run_until(&run, "\"checkpoint\"");
    const struct rlimit below_one_grid = {50000, 50000};
    assert_int_equal(prlimit(run.weft.pid, RLIMIT_FSIZE, &below_one_grid, NULL), 0);
    assert_ends(finish(&run), 1, CHECKPOINT ": cannot write the checkpoint: File too large");
    assert_false(scratch_exists(CHECKPOINT ".unfinished"));
    resume_and_compare("w.weft.json");
}

static void an_fdtd_case_resumes_to_the_same_files(void **state)
{
    (void)state;
    static const char pulse[] = "0 0\n1e-9 1\n2e-9 0\n";
    scratch_write("pulse.exc", pulse);
    scratch_write_json("w.fdtd.json", cavity);
    interrupt("w.fdtd.json", SIGTERM);
    assert_ends(run_weft("run", "w.fdtd.json", "--resume", "--precision=f64"), 2, "from another input");
    scratch_write("pulse.exc", "0 0\n1e-9 2\n2e-9 0\n");
    assert_ends(run_weft("run", "w.fdtd.json", "--resume"), 2, "the content of \"pulse.exc\" differs");
    scratch_write("pulse.exc", pulse);
    resume_and_compare("w.fdtd.json");
    char *resumed = scratch_read("w.out/w.fdtd_p_Ez_4_4_9.dat"),
         *unbroken = scratch_read("unbroken/w.fdtd_p_Ez_4_4_9.dat");
    assert_true(strcmp(resumed, unbroken) == 0);
    free(resumed);
    free(unbroken);
}

static void another_input_is_refused(void **state)
{
    (void)state;
    write_wave(1);
    interrupt("w.weft.json", SIGINT);
    assert_ends(
        run_weft("run", "w.weft.json", "--resume", "--set", "gain=0.25"), 2,
        CHECKPOINT
        ": the checkpoint is from another input than w.weft.json: its param \"gain\" is 0.5, not 0.25");
    write_wave(2);
    assert_ends(run_weft("run", "w.weft.json", "--resume"), 2, "the content of \"push.npy\" differs");
    assert_ends(run_weft("run", fixture_graph, "--resume", "--out", "w.out"), 2,
                "nodes, outputs or precision differ");

    assert_ends(run_weft("run", "w.weft.json"), 0, "the checkpoint is kept as " CHECKPOINT ".old");
    assert_int_equal(rename(CHECKPOINT ".old", CHECKPOINT), 0);
    write_wave(1);
    resume_and_compare("w.weft.json");
}

static char *read_fixture(size_t *size)
{
    weft_error err;
    char *bytes = NULL;
    assert_ok(weft_file_read(FIXTURE "checkpoint.weft", 1 << 20, &bytes, size, &err), &err);
    return bytes;
}

static command resume_from(const char *bytes, size_t size)
{
    scratch_write_bytes(CHECKPOINT, bytes, size);
    return run_weft("run", fixture_graph, "--resume", "--out", "w.out");
}

static void a_bad_file_is_refused(void **state)
{
    (void)state;
    static const char damaged[] = CHECKPOINT ": the checkpoint is damaged";
    size_t size = 0;
    char *bytes = read_fixture(&size);
    const size_t places[] = {0, 20, size / 2, size - 12, size - 1}, lengths[] = {0, 24, size - 1};
    for (size_t n = 0; n < WEFT_COUNT(places); n++) {
        bytes[places[n]] ^= 1;
        assert_ends(resume_from(bytes, size), 2, damaged);
        bytes[places[n]] ^= 1;
    }
    for (size_t n = 0; n < WEFT_COUNT(lengths); n++)
        assert_ends(resume_from(bytes, lengths[n]), 2, damaged);
    bytes[8] = 99;
    assert_ends(resume_from(bytes, size), 2, CHECKPOINT ": the checkpoint has format version 99");
    assert_int_equal(scratch_count_entries("w.out"), 1);
    free(bytes);
}

/* Round t turns each row by four cells, and adds 2 t + 1. */
static void version_1_resumes(void **state)
{
    (void)state;
    size_t size = 0;
    char *bytes = read_fixture(&size);
    assert_ends(resume_from(bytes, size), 0, "resuming");
    free(bytes);
    assert_int_equal(chdir("w.out"), 0);
    double *frames = trial_result("frames/u", 18), *u = trial_result("u", 6);
    double *early = trial_result("early", 3), *rounds = trial_result("n", 1);
    assert_int_equal(chdir(".."), 0);
    for (int n = 0; n < 18; n++) {
        const int done = n / 6 + 1, row = n / 3 % 2;
        assert_close(frames[n], 10 * (3 * row + (n + done) % 3) + done * done, 0);
    }
    assert_memory_equal(u, frames + 12, 6 * sizeof *u);
    assert_memory_equal(early, ((double[]){7, 8, 9}), 3 * sizeof *early);
    assert_close(*rounds, 3, 0);
    free(frames);
    free(u);
    free(early);
    free(rounds);
}

static void copy_checkpoint(const char *from)
{
    weft_error err;
    assert_ok(weft_folder_make("w.out", NULL, &err), &err);
    assert_ok(weft_file_copy(from, CHECKPOINT, &err), &err);
}

static void assert_holds(const char *source, weft_part part, weft_array array, const double *expected)
{
    weft_error err;
    assert_ok(weft_array_load_part(source, part, &array, &err), &err);
    for (int64_t n = 0; n < weft_array_count(&array); n++)
        assert_close(((double *)array.data)[n], expected[n], 0);
    weft_array_release(&array);
}

/* Round t threads t + 1 beads, turns z by -90 degrees, and appends its first t + 1 columns. */
static void version_2_resumes(void **state)
{
    (void)state;
    static const char graph[] = FIXTURE_2 "graph.weft.json";
    copy_checkpoint(FIXTURE_2 "checkpoint.weft");
    assert_ends(run_weft("run", graph, "--resume", "--out", "w.out"), 0, "resuming");
    const weft_array turns = {WEFT_F64, 2, {2, 6}, NULL};
    assert_holds("w.out/result.h5:/turns/z", WEFT_REAL_PART, turns,
                 (double[]){0, 0, -1, 0, 0, 0, 0, -3, -4, 0, 0, 0});
    assert_holds("w.out/result.h5:/turns/z", WEFT_IMAGINARY_PART, turns,
                 (double[]){0, 0, 0, 0, 1, 2, -3, 0, 0, 3, 4, 5});
    assert_holds("w.out/result.h5:/turns/early", WEFT_NOT_COMPLEX, (weft_array){WEFT_F64, 2, {2, 2}, NULL},
                 (double[]){7, 8, 9, 10});
    assert_holds("w.out/result.h5:/beads.place", WEFT_NOT_COMPLEX, (weft_array){WEFT_F64, 2, {6, 2}, NULL},
                 (double[]){0, 0.5, 0, 0.5, 1, 0.5, 0, 0.5, 1, 0.5, 2, 0.5});
}

/* Both are of the first release's lowering of a thick plate, which is not today's. The pulse has long passed,
 * so the field is what has soaked into the plate before the checkpoint. The values are that release's. */
static void a_case_resumes_from_both_versions(void **state)
{
    (void)state;
    static const char input[] = FIXTURE "plate/plate.fdtd.json";
    static const char *const checkpoints[] = {FIXTURE "plate/checkpoint.weft", FIXTURE_2 "plate.weft"};
    static const struct {
        const char *time;
        double field;
    } rows[] = {{"9.989999717464e-07", 2.30433539e-09}, {"2.998999915182e-06", 1.56846810e-11}};
    for (size_t n = 0; n < WEFT_COUNT(checkpoints); n++) {
        copy_checkpoint(checkpoints[n]);
        assert_ends(run_weft("run", input, "--resume", "--out", "w.out"), 0, "resuming");
        char *text = scratch_read("w.out/plate.fdtd_behind_Ey_8_1_1.dat");
        for (size_t row = 0; row < WEFT_COUNT(rows); row++) {
            assert_contains(text, rows[row].time);
            assert_close(strtod(strstr(text, rows[row].time) + strlen(rows[row].time), NULL) /
                             rows[row].field,
                         1, 1e-4);
        }
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(signals_save_and_stop),
        scratch_test(a_closed_terminal_saves_unless_nohup_is_set),
        scratch_test(a_checkpoint_is_of_the_data_that_the_run_read),
        scratch_test(a_second_run_is_kept_out_of_the_folder),
        scratch_test(frames_that_a_run_starts_from_stay),
        scratch_test(a_sweep_goes_on_after_its_finished_points),
        scratch_test(sigusr1_saves_and_goes_on),
        scratch_test(a_kill_leaves_a_whole_checkpoint),
        scratch_test(a_full_disk_keeps_the_previous_checkpoint),
        scratch_test(an_fdtd_case_resumes_to_the_same_files),
        scratch_test(another_input_is_refused),
        scratch_test(a_bad_file_is_refused),
        scratch_test(version_1_resumes),
        scratch_test(version_2_resumes),
        scratch_test(a_case_resumes_from_both_versions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
