/* What a running graph shows: its own lines, and the progress line on a terminal. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

static const char counter[] =
    "{'weft': 1, 'params': {'shows': 0, 'limit': 1e15}, 'buffers': {'n': {'type': 'f64', 'shape': []}},"
    " 'nodes': [{'repeat': 1e12, 'index': 't', 'until': 'n < 0', 'nodes': [{'stage': 'map', 'set': {'n': 'n "
    "+ 1'}},"
    "  {'stage': 'print', 'when': 't == 1', 'message': 'n is {:.1f}', 'values': ['n']},"
    "  {'stage': 'progress', 'when': 'shows', 'message': 'k =\\t{}', 'values': ['min(n, 1) / 4'], 'share': "
    "0.5},"
    "  {'stage': 'assert', 'that': 'n < limit', 'message': 'over in step {}', 'values': ['t']}]}], "
    "'outputs': ['n']}";

static void lines_are_printed_before_a_failure_unless_quiet(void **state)
{
    (void)state;
    scratch_write_json("c.weft.json", counter);
    for (int quiet = 0; quiet < 2; quiet++) {
        command weft = run_weft("run", "c.weft.json", "--set", "limit=3", quiet ? "--quiet" : NULL);
        assert_exit(&weft, 1);
        assert_int_equal(strncmp(weft.err, "n is 2.0\n", strlen("n is 2.0\n")) == 0, !quiet);
        assert_contains(weft.err, "assertion failed: over in step 2\n");
        command_release(&weft);
    }
}

static const struct progress_case {
    const char *name, *setting, *shown;
} cases[] = {{"a loop that may end at any pass gives no time left", "shows=0", " s so far"},
             {"a progress node gives its text and its share", "shows=1", "[####    ]  50%  k = 0.25  "}};

static void the_progress_line_shows(void **state)
{
    const struct progress_case *row = *state;
    scratch_write_json("c.weft.json", counter);
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    command weft =
        command_start_on_terminal(WORDS("run", "c.weft.json", "--set", row->setting), ptsname(terminal));
    char shown[4096] = "";
    size_t length = 0;
    for (ssize_t count = 1; count > 0 && !strstr(shown, row->shown); length += (size_t)count)
        count = read(terminal, shown + length, sizeof shown - length - 1);
    kill(weft.pid, SIGKILL);
    command_wait(&weft);
    close(terminal);
    assert_contains(shown, row->shown);
    command_release(&weft);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(lines_are_printed_before_a_failure_unless_quiet),
                                       scratch_row(the_progress_line_shows, &cases[0]),
                                       scratch_row(the_progress_line_shows, &cases[1])};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
