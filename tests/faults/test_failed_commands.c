/* Whichever allocation, OpenCL call or write fails in a command, it exits with 1 and the cause, or ends as
 * ever. */
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "faults/turns.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

#define SAMPLES WEFT_SOURCE_DIR "/tests/inputs/samples/"
#define RUN "run", "wärme.weft.json", "--quiet", "--out"
#define IMPORT WORDS("history", "import", SAMPLES "timings.csv", SAMPLES "gbench.json", "--db", "history.db")

enum { MOST_TURNS = 4, MOST_WORDS = 16 };
enum {
    HOST = 1 << FAULT_OF_MEMORY | 1 << FAULT_OF_JSON_MEMORY,
    DEVICE = 1 << FAULT_OF_DEVICE,
    DISK = 1 << FAULT_OF_DISK
};

static const char lists[] = WEFT_SOURCE_DIR "/tests/cli/checkpoint_v2/graph.weft.json";
static const char graph[] =
    "{'weft': 1, 'params': {'steps': 2}, 'buffers': {'u': {'type': 'f32', 'shape': [2, 3]},"
    "  'total': {'type': 'f32', 'shape': []}}, 'nodes': [{'repeat': 'steps', 'nodes': ["
    "  {'stage': 'map', 'set': {'u': 'u + i + j'}}, {'stage': 'map', 'set': {'total': 'total + 1'}},"
    "  {'stage': 'write', 'buffers': ['u']}]}],"
    " 'outputs': ['u', 'total']}";

static const struct command_case {
    const char *name;
    unsigned kinds;
    const char *const *words, *const *before;
    bool numbers_vary;
} cases[] = {
    {"run", HOST | DEVICE | DISK, WORDS(RUN, "out", "--trace", "trace.json"), .numbers_vary = true},
    {"run of a case", HOST | DISK,
     WORDS("run", "growth.cosmo.json", "--quiet", "--out", "out", "--set", "redshifts=[7,8]"),
     .numbers_vary = true},
    {"sweep", HOST | DISK, WORDS(RUN, "out", "--sweep", "steps=1,2"), .numbers_vary = true},
    {"plan", HOST | DISK, .words = WORDS("plan", "wärme.weft.json", "--out", "out")},
    {"plan as a graph", HOST | DISK, .words = WORDS("plan", lists, "--format", "graph", "--out", "out")},
    {"plot", HOST | DISK, WORDS("plot", "first", "--out", "out"), .before = WORDS(RUN, "first"),
     .numbers_vary = true},
    {"plot of one", 1 << FAULT_OF_MEMORY | DISK, WORDS("plot", "first", "u", "--out", "out"),
     .before = WORDS(RUN, "first")},
    {"diff", 1 << FAULT_OF_MEMORY, WORDS("diff", "first", "first"), .before = WORDS(RUN, "first")},
    {"history list", HOST, WORDS("history", "list", "--db", "history.db", "--format", "json"),
     .before = IMPORT},
    {"history export", HOST | DISK, WORDS("history", "export", "out/all.json", "--db", "history.db"),
     .before = IMPORT},
};

int __real_main(int argc, char **argv);
int __wrap_main(void);

/* Returns the descriptor that the stream had. */
static int redirect(FILE *stream, const char *path)
{
    fflush(stream);
    const int saved = dup(fileno(stream)), file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    dup2(file, fileno(stream));
    close(file);
    return saved;
}

static void restore(FILE *stream, int saved)
{
    dup2(saved, fileno(stream));
    close(saved);
}

static weft_status run_command(const void *words, weft_error *err)
{
    char *argv[MOST_WORDS] = {"weft"};
    int argc = 1;
    for (char *const *word = words; *word; word++)
        argv[argc++] = *word;
    const int saved[] = {redirect(stdout, FAULT_PRINTED), redirect(stderr, "complaints")};
    const int status = __real_main(argc, argv);
    restore(stdout, saved[0]);
    restore(stderr, saved[1]);
    const int complaints = open("complaints", O_RDONLY);
    const ssize_t length = read(complaints, err->message, sizeof err->message - 1);
    close(complaints);
    err->message[length > 0 ? length : 0] = '\0';
    return status == WEFT_EXIT_DONE ? WEFT_OK : status == WEFT_EXIT_FAILED ? WEFT_FAILED : WEFT_BAD_INPUT;
}

/* A trace has other events each time, and the speeds that are printed with it have other units. */
static weft_status run_and_read_trace(const void *words, weft_error *err)
{
    WEFT_TRY(run_command(words, err));
    const fault_report report = fault_disarm();
    json_t *trace = json_load_file("trace.json", 0, NULL);
    if (!trace && scratch_exists("trace.json"))
        fail_msg("%s fails, and the trace is damaged", report.function);
    if (trace)
        scratch_write(FAULT_PRINTED, "");
    json_decref(trace);
    return WEFT_OK;
}

static void each_fault_is_reported_and_damages_nothing(void **state)
{
    const struct command_case *row = *state;
    weft_error err;
    scratch_write_json("wärme.weft.json", graph);
    scratch_write_json("growth.cosmo.json", "{'redshifts': [8], 'outputs': ['growth_factor']}");
    if (row->before)
        assert_ok(run_command(row->before, &err), &err);
    const fault_job job = {run_and_read_trace, row->words, MOST_TURNS, row->numbers_vary,
                           .report = "out/sweep.csv"};
    int failures = 0;
    for (fault_kind kind = FAULT_OF_MEMORY; kind <= FAULT_OF_DISK; kind++)
        if (row->kinds >> kind & 1)
            failures += fault_take_turns(&job, kind);
    assert_true(failures > 0);
}

int __wrap_main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(cases)];
    cmocka_set_test_filter(getenv("WEFT_SAMPLE"));
    for (size_t n = 0; n < WEFT_COUNT(cases); n++)
        tests[n] = scratch_row(each_fault_is_reported_and_damages_nothing, &cases[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
