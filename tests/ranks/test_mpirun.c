/* The program under mpirun, as a user meets it. */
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
    enum { OTHERS = 4 };
    struct CMUnitTest tests[OTHERS + WEFT_COUNT(refusals)] = {
        scratch_test(ranks_write_the_files_of_one), scratch_test(a_sweep_has_one_table),
        scratch_test(a_killed_rank_ends_all), scratch_test(a_signal_to_any_rank_saves_and_stops)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[OTHERS + n] = scratch_row(a_failure_has_one_message, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
