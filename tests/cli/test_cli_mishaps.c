/* Signals, failed runs and damaged caches: earlier results stay, and the next run works. */
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/array.h"

/* With its own params it runs for hours. */
static const char counter[] =
    "{'weft': 1, 'params': {'steps': 1000000000, 'limit': 1e30},"
    " 'buffers': {'u': {'type': 'f32', 'shape': [300, 300]}, 'top': {'type': 'f32', 'shape': []}},"
    " 'nodes': [{'repeat': 'steps', 'nodes': [{'stage': 'map', 'set': {'u': 'u[j, i] + 1'}}]},"
    "           {'stage': 'reduce', 'op': 'max', 'of': 'u', 'into': 'top'},"
    "           {'stage': 'assert', 'that': 'top < limit', 'message': 'too hot'}],"
    " 'outputs': ['u', 'top']}";

enum { POLL_MICROSECONDS = 10000, MOST_POLLS = 12000 };

static void wait_for_file(const command *weft, const char *pattern)
{
    for (int poll = 0; poll < MOST_POLLS; poll++, usleep(POLL_MICROSECONDS)) {
        glob_t found;
        const int missing = glob(pattern, 0, NULL, &found);
        globfree(&found);
        if (!missing)
            return;
    }
    kill(weft->pid, SIGKILL);
    fail_msg("%s never appeared", pattern);
}

static void run_three_steps(const char *const *environment)
{
    command weft = command_run(WORDS("run", "c.weft.json", "--set", "steps=3"), environment);
    assert_exit(&weft, 0);
    assert_string_equal(weft.err, "");
    command_release(&weft);
}

static void assert_result_of_three_steps(void)
{
    weft_error err;
    weft_array top = {.type = WEFT_I32};
    assert_ok(weft_array_load("c.out/result.h5:/top", &top, &err), &err);
    assert_int_equal(*(int32_t *)top.data, 3);
    weft_array_release(&top);
    assert_file_contains("c.out/run.json", "\"steps\": 3,");
    assert_int_equal(scratch_count_entries("c.out"), 2);
}

static void a_signal_leaves_earlier_results(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    run_three_steps(NULL);
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < WEFT_COUNT(signals); i++) {
        command weft = command_start(WORDS("run", "c.weft.json"), NULL);
        wait_for_file(&weft, "c.out/.unfinished-*/result.h5");
        kill(weft.pid, signals[i]);
        command_wait(&weft);
        assert_exit(&weft, 128 + signals[i]);
        unlink("c.out/checkpoint.weft"); /* there is none if the signal came before the first launch */
        assert_result_of_three_steps();
        command_release(&weft);
    }
}

static void a_signal_before_the_run_leaves_nothing(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    command weft = command_start(WORDS("run", "c.weft.json"), WORDS("WEFT_CACHE_DIR=cache"));
    wait_for_file(&weft, "cache/work/*/*");
    kill(weft.pid, SIGTERM);
    command_wait(&weft);
    assert_exit(&weft, 128 + SIGTERM);
    assert_false(scratch_exists("c.out"));
    command_release(&weft);
}

static void a_terminal_shows_progress(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    command weft = command_start_on_terminal(WORDS("run", "c.weft.json"), ptsname(terminal));
    char shown[4096] = "";
    size_t length = 0;
    for (ssize_t count = 1; count > 0 && !strstr(shown, " left"); length += (size_t)count)
        count = read(terminal, shown + length, sizeof shown - length - 1);
    kill(weft.pid, SIGINT);
    command_wait(&weft);
    close(terminal);
    assert_exit(&weft, 128 + SIGINT);
    assert_contains(shown, "cell-updates/s");
    assert_true(scratch_exists("c.out/checkpoint.weft"));
    assert_int_equal(scratch_count_entries("c.out"), 1);
    command_release(&weft);
}

static void a_failed_run_leaves_earlier_results(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    run_three_steps(NULL);
    command weft = run_weft("run", "c.weft.json", "--set", "steps=5", "--set", "limit=4");
    assert_exit(&weft, 1);
    assert_contains(weft.err, "too hot");
    assert_result_of_three_steps();
    command_release(&weft);

    weft = run_weft("run", "c.weft.json", "--set", "steps=3", "--out", "c.weft.json/out");
    assert_exit(&weft, 1);
    assert_contains(weft.err, "c.weft.json/out: cannot make the folder");
    command_release(&weft);
}

static void a_result_never_replaces_an_input(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    run_three_steps(NULL);
    scratch_write_json(
        "next.weft.json",
        "{'weft': 1, 'buffers': {'top': {'type': 'f32', 'shape': [], 'from': 'c.out/result.h5:/top'}},"
        " 'nodes': [{'stage': 'map', 'set': {'top': 'top + 1'}}], 'outputs': ['top']}");
    assert_ends(run_weft("check", "next.weft.json", "--out", "c.out"), 2, "c.out/result.h5: is an input");
    assert_ends(run_weft("run", "c.weft.json", "--out", "x", "--trace", "c.out/result.h5"), 2,
                "is an HDF5 file");
    command weft = run_weft("run", "next.weft.json", "--out", "c.out");
    assert_exit(&weft, 2);
    assert_contains(weft.err, "c.out/result.h5: is an input");
    assert_result_of_three_steps();
    command_release(&weft);
}

static void a_trace_never_replaces_an_input(void **state)
{
    (void)state;
    scratch_write("one.cl", "WEFT_BODY(one) { STORE(u, 1); }");
    scratch_write_json(
        "b.weft.json",
        "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [4]}}, 'outputs': ['u'],"
        " 'nodes': [{'stage': 'body', 'source': 'one.cl', 'entry': 'one', 'ports': {'u': {'write': 'u'}}}]}");
    assert_ends(run_weft("run", "b.weft.json", "--trace", "./one.cl"), 2, "one.cl: is an input, and --trace");
    scratch_write("power.txt", "1e-5 1\n1e4 1\n");
    scratch_write_json("b.cosmo.json", "{'outputs': ['lowres_density'], 'HII_DIM': 8, 'DIM': 8, 'BOX_LEN': "
                                       "16, 'power_spectrum_file': 'power.txt'}");
    assert_ends(run_weft("run", "b.cosmo.json", "--trace", "power.txt"), 2,
                "power.txt: is an input, and --trace");
}

static void frames_outlive_a_failed_run(void **state)
{
    (void)state;
    scratch_write_json("f.weft.json",
                       "{'weft': 1, 'buffers': {'s': {'type': 'i32', 'shape': []}},"
                       " 'nodes': [{'repeat': 2, 'nodes': [{'stage': 'map', 'set': {'s': 's + 1'}},"
                       "                                   {'stage': 'write', 'buffers': ['s']}]},"
                       "           {'stage': 'assert', 'that': 's < 2', 'message': 'too many'}],"
                       " 'outputs': ['s']}");
    command weft = run_weft("run", "f.weft.json");
    assert_exit(&weft, 1);
    assert_contains(weft.err, "f.out/unfinished-frames.h5");
    assert_int_equal(scratch_count_entries("f.out"), 1);
    command_release(&weft);
    weft_error err;
    weft_array frames = {WEFT_I32, 1, {2}, NULL};
    assert_ok(weft_array_load("f.out/unfinished-frames.h5:/frames/s", &frames, &err), &err);
    assert_memory_equal(frames.data, ((int32_t[]){1, 2}), 2 * sizeof(int32_t));
    weft_array_release(&frames);
}

static int cut_in_half(const char *path, const struct stat *facts, int kind)
{
    return kind == FTW_F ? truncate(path, facts->st_size / 2) : 0;
}

static void a_damaged_cache_is_rebuilt(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    const char *const *environment =
        WORDS("WEFT_CACHE_DIR", "XDG_CACHE_HOME=cache", "POCL_CACHE_DIR=cache/pocl");
    run_three_steps(environment);
    assert_true(scratch_count_entries("cache/weft/programs") > 0);
    assert_int_equal(ftw("cache", cut_in_half, 8), 0);
    run_three_steps(environment);
    assert_result_of_three_steps();
}

static void a_cache_that_cannot_be_made_only_costs_time(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    run_three_steps(WORDS("WEFT_CACHE_DIR", "XDG_CACHE_HOME", "HOME=c.weft.json", "TMPDIR=."));
    assert_result_of_three_steps();
    assert_int_equal(scratch_count_entries("."), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_signal_leaves_earlier_results),
        scratch_test(a_signal_before_the_run_leaves_nothing),
        scratch_test(a_terminal_shows_progress),
        scratch_test(a_failed_run_leaves_earlier_results),
        scratch_test(a_result_never_replaces_an_input),
        scratch_test(a_trace_never_replaces_an_input),
        scratch_test(frames_outlive_a_failed_run),
        scratch_test(a_damaged_cache_is_rebuilt),
        scratch_test(a_cache_that_cannot_be_made_only_costs_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
