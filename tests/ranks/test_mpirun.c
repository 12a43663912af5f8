/* The program under mpirun, as a user meets it. */
#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

static const char ring[] = WEFT_SOURCE_DIR "/tests/ranks/graphs/ring.weft.json";

static const char endless[] =
    "{'weft': 1, 'params': {'steps': 2000000000}, 'buffers': {'u': {'type': 'f32', 'shape': [64, 64]}},"
    " 'nodes': [{'repeat': 'steps', 'nodes': [{'stage': 'map', 'set': {'u': 'u[(i + 1) % 64, j] + 1'}}]}],"
    " 'outputs': ['u']}";

static command run_on_ranks(int ranks, const char *const *arguments)
{
    command started = command_start_on_ranks(ranks, arguments);
    command_wait(&started);
    return started;
}

static void assert_said_once(const char *text, const char *part)
{
    assert_contains(text, part);
    assert_null(strstr(strstr(text, part) + 1, part));
}

static void ranks_write_the_files_of_one(void **state)
{
    (void)state;
    command alone = run_weft("run", ring, "--out", "alone", "--tuning", "pieces=2,depth=4");
    command shared = run_on_ranks(3, WORDS("run", ring, "--out", "shared", "--tuning", "pieces=2,depth=4"));
    assert_exit(&alone, 0);
    assert_exit(&shared, 0);
    assert_said_once(shared.out, "on 3 ranks");
    assert_same_results("shared/result.h5", "alone/result.h5", 0, "ring");
    assert_int_equal(scratch_count_entries("shared"), scratch_count_entries("alone"));
    assert_file_contains("shared/run.json", "\"ranks\": 3");
    command_release(&alone);
    command_release(&shared);
}

static void a_sweep_has_one_table(void **state)
{
    (void)state;
    scratch_write_json("g.weft.json", endless);
    command weft =
        run_on_ranks(2, WORDS("run", "g.weft.json", "--sweep", "steps=2,3", "--tuning", "pieces=1,depth=1"));
    assert_exit(&weft, 0);
    assert_said_once(weft.out, "execute_seconds");
    assert_file_contains("g.out/sweep.csv", "3,done");
    command_release(&weft);
}

static const struct refusal {
    const char *name, *arguments[6], *message;
    int status;
} refusals[] = {
    {"bad input", {"run", "g.weft.json", "--set", "stepz=1"}, "did you mean", 2},
    {"a folder that only the first rank tries",
     {"run", "g.weft.json", "--out", "g.weft.json/out", "--tuning=pieces=1,depth=1"},
     "cannot",
     1},
    {"a command that times one process", {"bench", "g.weft.json"}, "without mpirun", 2},
};

static void a_failure_has_one_message(void **state)
{
    const struct refusal *row = *state;
    scratch_write_json("g.weft.json", endless);
    command weft = run_on_ranks(2, row->arguments);
    assert_exit(&weft, row->status);
    assert_said_once(weft.err, row->message);
    assert_false(scratch_exists("g.out/result.h5"));
    command_release(&weft);
}

static const char loaded[] =
    "{'weft': 1, 'params': {'steps': 2, 'gain': 1},"
    " 'buffers': {'u': {'type': 'f32', 'shape': [64, 64], 'from': 'start.h5:/u'}},"
    " 'nodes': [{'repeat': 'steps', 'nodes': [{'stage': 'map', 'set': {'u': 'u[(i + 1) % 64, j] + gain'}}]}],"
    " 'outputs': ['u']}";

static const char filled[] =
    "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [1]}}, 'outputs': ['u'], 'nodes': [{'stage': "
    "'kernel', 'source': 'k.cl', 'entry': 'fill', 'global': [1], 'args': [{'write': 'u'}]}]}";

static const char tiny_cosmos[] =
    "{'HII_DIM': 8, 'DIM': 8, 'BOX_LEN': 16, 'redshifts': [7], 'outputs': ['density']}";

/* Two folders get the same inputs if they get the same `value`. */
static void write_inputs(const char *folder, int value)
{
    scratch_write_json(formatted("%s/g.weft.json", folder), loaded);
    scratch_write_json(formatted("%s/k.weft.json", folder), filled);
    scratch_write_json(formatted("%s/c.cosmo.json", folder), tiny_cosmos);
    scratch_write(formatted("%s/k.cl", folder),
                  formatted("kernel void fill(global float *u) { u[0] = %d; }\n", value));
    const hid_t file = H5Fcreate(formatted("%s/start.h5", folder), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(2, (hsize_t[]){64, 64}, NULL), form = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(form, false);
    H5Pset_fill_value(form, H5T_NATIVE_INT, &value);
    assert_true(H5Dclose(H5Dcreate2(file, "u", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, form, H5P_DEFAULT)) >=
                0);
    H5Pclose(form);
    H5Sclose(space);
    H5Fclose(file);
}

#define GRAPH "run", "a/g.weft.json"
#define COSMOS "run", "a/c.cosmo.json"
/* The words that follow are those of one more rank. */
#define AND ":", "-n", "1", WEFT_PROGRAM

static const struct difference {
    const char *name, *arguments[14], *message;
} differences[] = {
    {"a param", {GRAPH, AND, GRAPH, "--set=gain=2"}, "--set: rank 0 has none, and rank 1 has gain=2"},
    {"a front end's setting", {COSMOS, "--set=hlittle=0.7", AND, COSMOS, "--set=hlittle=0.6"}, "in --set"},
    {"the precision", {COSMOS, AND, COSMOS, "--precision=f64"}, "rank 0 has f32, and rank 1 has f64"},
    {"the tuning", {GRAPH, "--tuning=depth=1", AND, GRAPH}, "in --tuning: rank 0 has depth=1"},
    {"a sweep", {GRAPH, "--sweep=gain=1,2", AND, GRAPH, "--sweep=gain=1"}, "in --sweep"},
    {"resuming", {GRAPH, AND, GRAPH, "--resume"}, "in --resume"},
    {"the checkpoint",
     {GRAPH, "--resume", AND, GRAPH, "--resume", "--out=b"},
     "rank 0 has no such file, and rank 1 has b/checkpoint.weft"},
    {"the input", {GRAPH, AND, COSMOS}, "rank 0 has a/g.weft.json, and rank 1 has a/c.cosmo.json"},
    {"a data file", {GRAPH, AND, "run", "b/g.weft.json"}, "rank 0 has a/start.h5, and rank 1 has b/start.h5"},
    {"a source", {"run", "a/k.weft.json", AND, "run", "b/k.weft.json"}, "rank 1 has b/k.cl"},
    {"a misspelt option", {GRAPH, AND, GRAPH, "--nofuse"}, "\"--no-fuse\"?) (on rank 1)"},
    {"the command", {GRAPH, AND, "check", "a/g.weft.json"}, "rank 0 has run, and rank 1 has check"},
};

static void ranks_that_differ_are_refused(void **state)
{
    const struct difference *row = *state;
    write_inputs("a", 1);
    write_inputs("b", 2);
    scratch_write("b/checkpoint.weft", "another");
    /* After a failure, mpirun would wait for seconds to kill ranks that have already ended. */
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", true);
    command weft = run_on_ranks(1, row->arguments);
    unsetenv("OMPI_MCA_odls_base_sigkill_timeout");
    assert_exit(&weft, 2);
    assert_said_once(weft.err, row->message);
    assert_int_equal(scratch_count_entries("."), 2);
    command_release(&weft);
}

static void ranks_may_differ_in_what_changes_no_result(void **state)
{
    (void)state;
    write_inputs("a", 1);
    write_inputs("b", 1);
    command weft =
        run_on_ranks(1, WORDS(GRAPH, "--set=gain=4", "--set=steps=2", "--time-kernels", "--out=first", AND,
                              "run", "b/g.weft.json", "--set=gain=2*2", "--device=0", "--quiet"));
    assert_exit(&weft, 0);
    assert_file_contains("first/run.json", "\"ranks\": 2");
    command_release(&weft);
}

/* Starts a run that never ends, and gives the process of its last rank once a checkpoint is there. */
static pid_t start_endless(command *weft)
{
    scratch_write_json("g.weft.json", endless);
    *weft = command_start_on_ranks(
        2, WORDS("run", "g.weft.json", "--tuning", "pieces=1,depth=1", "--checkpoint-every", "0.05"));
    while (!scratch_exists("g.out/checkpoint.weft"))
        usleep(10000);
    char children[256] = "";
    FILE *list = fopen(formatted("/proc/%d/task/%d/children", weft->pid, weft->pid), "re");
    assert_true(list && fgets(children, sizeof children, list));
    fclose(list);
    char *second = NULL;
    assert_true(strtol(children, &second, 10) > 0);
    const pid_t last = (pid_t)strtol(second, NULL, 10);
    assert_true(last > 0);
    return last;
}

static void a_killed_rank_ends_all(void **state)
{
    (void)state;
    command weft;
    kill(start_endless(&weft), SIGKILL);
    command_wait(&weft);
    assert_exit(&weft, 128 + SIGKILL);
    assert_false(scratch_exists("g.out/result.h5"));
    assert_true(weft_checkpoint_format("g.out/checkpoint.weft") > 0);
    command_release(&weft);
}

static void a_signal_to_any_rank_saves_and_stops(void **state)
{
    (void)state;
    command weft;
    kill(start_endless(&weft), SIGTERM);
    command_wait(&weft);
    assert_exit(&weft, 128 + SIGTERM);
    assert_said_once(weft.err, "interrupted by SIGTERM; --resume goes on from");
    command_release(&weft);
}

int main(void)
{
    enum { OTHERS = 5 };
    struct CMUnitTest tests[OTHERS + WEFT_COUNT(refusals) + WEFT_COUNT(differences)] = {
        scratch_test(ranks_write_the_files_of_one), scratch_test(a_sweep_has_one_table),
        scratch_test(a_killed_rank_ends_all), scratch_test(a_signal_to_any_rank_saves_and_stops),
        scratch_test(ranks_may_differ_in_what_changes_no_result)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[OTHERS + n] = scratch_row(a_failure_has_one_message, &refusals[n]);
    for (size_t n = 0; n < WEFT_COUNT(differences); n++)
        tests[OTHERS + WEFT_COUNT(refusals) + n] =
            scratch_row(ranks_that_differ_are_refused, &differences[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
