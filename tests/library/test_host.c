/* libweft as a guest in another program: threads, cancelling, progress, its locale, and stages from outside.
 */
#include <glob.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/case.h"
#include "weft/library.h"
#include "weft/session.h"

enum { THREADS = 4, RUNS = 20, STEPS = 5 };

/* Each step multiplies the longest wave by cos(pi / n)^2. */
static const char ring[] =
    "{\"weft\": 1, \"params\": {\"n\": 64, \"steps\": 5},"
    " \"buffers\": {\"u\": {\"type\": \"f64\", \"shape\": [\"n\"]}}, \"outputs\": [\"u\"],"
    " \"nodes\": [{\"stage\": \"map\", \"set\": {\"u\": \"cos(2*pi * i / n)\"}},"
    "  {\"name\": \"loop\", \"repeat\": \"steps\", \"nodes\": ["
    "   {\"stage\": \"map\", \"set\": {\"u\": \"0.25 * u[(i-1) % n] + 0.5 * u + 0.25 * u[(i+1) % n]\"}}]}]}";

static double height_after(int cells, int steps)
{
    return pow(cos(M_PI / cells), 2 * steps);
}

typedef struct {
    int number, cells;
    pthread_barrier_t *start;
    double heights[RUNS], saved_height;
    weft_status status;
    weft_error err;
} worker;

static weft_status run_once(const weft_document *document, const weft_graph_options *loading,
                            weft_context *context, const weft_run_options *options, weft_run_report *report,
                            weft_error *err)
{
    weft_graph *graph = NULL;
    weft_plan *plan = NULL;
    weft_status status = weft_graph_create(document, loading, &graph, err);
    if (status == WEFT_OK)
        status = weft_plan_create(graph, weft_context_device(context), &(weft_plan_options){0}, &plan, err);
    if (status == WEFT_OK)
        status = weft_run(plan, context, options, report, err);
    weft_plan_destroy(plan);
    weft_graph_destroy(graph);
    return status;
}

static weft_status use_context(worker *self, const weft_document *document, weft_context *context)
{
    char setting[32], path[32], source[64];
    snprintf(setting, sizeof setting, "n=%d", self->cells);
    snprintf(path, sizeof path, "%d.h5", self->number);
    snprintf(source, sizeof source, "%s:/u", path);
    const weft_session_options options = {.graph.settings = (const char *[]){setting, NULL},
                                          .run_from = "loop"};
    weft_array u = {WEFT_F64, 1, {self->cells}, NULL};
    WEFT_TRY(run_once(document, &options.graph, context, &(weft_run_options){.result_path = path},
                      &(weft_run_report){0}, &self->err));
    WEFT_TRY(weft_array_load(source, &u, &self->err));
    self->saved_height = *(double *)u.data;
    weft_session *session = NULL;
    weft_status status = weft_session_create(document, context, &options, &session, &self->err);
    for (int run = 0; run < RUNS && status == WEFT_OK; run++) {
        status = weft_session_run(session, &self->err);
        if (status == WEFT_OK)
            status = weft_session_read(session, "u", u.data, self->cells * sizeof(double), &self->err);
        self->heights[run] = *(double *)u.data;
    }
    weft_session_destroy(session);
    weft_array_release(&u);
    return status;
}

static void *work(void *state)
{
    worker *self = state;
    weft_device device;
    weft_document *document = NULL;
    weft_context *context = NULL;
    pthread_barrier_wait(self->start);
    weft_status status = weft_device_choose(NULL, true, &device, &self->err);
    status = status ? status : weft_context_create(&device, &context, &self->err);
    status = status ? status : weft_document_parse("ring", ring, &document, &self->err);
    self->status = status ? status : use_context(self, document, context);
    weft_document_destroy(document);
    weft_context_destroy(context);
    return NULL;
}

/* The first test, so that the threads also start the driver. Two graphs run, each in two threads. */
static void graphs_run_side_by_side_in_threads(void **state)
{
    (void)state;
    static worker workers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int n = 0; n < THREADS; n++) {
        workers[n] = (worker){.number = n, .cells = 32 << n % 2, .start = &start};
        assert_int_equal(pthread_create(&threads[n], NULL, work, &workers[n]), 0);
    }
    for (int n = 0; n < THREADS; n++)
        pthread_join(threads[n], NULL);
    pthread_barrier_destroy(&start);
    for (const worker *done = workers; done < workers + THREADS; done++) {
        assert_ok(done->status, &done->err);
        assert_close(done->saved_height, height_after(done->cells, STEPS), 1e-13);
        for (int run = 0; run < RUNS; run++)
            assert_close(done->heights[run], height_after(done->cells, (run + 1) * STEPS), 1e-13);
    }
}

typedef struct {
    int calls;
    double share;
    bool has_fallen;
} follower;

static void *cancel(void *context)
{
    weft_context_set_cancelled(context, true);
    return NULL;
}

static void cancel_from_a_thread_once_under_way(void *listener, double share, double seconds)
{
    follower *self = listener;
    pthread_t thread;
    self->has_fallen |= share < self->share || seconds <= 0;
    self->share = share;
    if (++self->calls >= 2 && share > 0 && pthread_create(&thread, NULL, cancel, trial_context()) == 0)
        pthread_join(thread, NULL);
}

static const char *const endless[] = {"steps=1000000000000", NULL};

static void check_stopped_early(weft_status status, const follower *seen)
{
    weft_context_set_cancelled(trial_context(), false);
    assert_int_equal(status, WEFT_INTERRUPTED);
    assert_true(seen->calls >= 2 && !seen->has_fallen && seen->share > 0 && seen->share < 0.5);
}

static void a_cancelled_run_leaves_a_checkpoint_and_a_usable_context(void **state)
{
    (void)state;
    weft_error err;
    weft_document *document = NULL;
    weft_run_report report = {0};
    follower seen = {0};
    assert_ok(weft_document_parse("ring", ring, &document, &err), &err);
    const weft_run_options options = {"long.h5", .on_progress = cancel_from_a_thread_once_under_way,
                                      .listener = &seen, .checkpoint.path = "saved"};
    check_stopped_early(run_once(document, &(weft_graph_options){.settings = endless}, trial_context(),
                                 &options, &report, &err),
                        &seen);
    assert_int_equal(report.checkpoints, 1);
    assert_true(weft_checkpoint_format("saved") > 0);
    assert_ok(run_once(document, &(weft_graph_options){0}, trial_context(),
                       &(weft_run_options){.result_path = "short.h5"}, &report, &err),
              &err);
    weft_document_destroy(document);
}

static void a_session_is_spoilt_only_by_a_run_that_has_begun(void **state)
{
    (void)state;
    weft_error err;
    weft_document *document = NULL;
    weft_session *session = NULL;
    follower seen = {0};
    double u[64];
    assert_ok(weft_document_parse("ring", ring, &document, &err), &err);
    const weft_session_options options = {.graph.settings = endless, .run_from = "loop"};
    assert_ok(weft_session_create(document, trial_context(), &options, &session, &err), &err);
    weft_context_set_cancelled(trial_context(), true);
    assert_int_equal(weft_session_run(session, &err), WEFT_INTERRUPTED);
    weft_context_set_cancelled(trial_context(), false);
    assert_ok(weft_session_read(session, "u", u, sizeof u, &err), &err);
    assert_close(u[0], 1, 1e-15);

    weft_session_follow(session, cancel_from_a_thread_once_under_way, &seen);
    check_stopped_early(weft_session_run(session, &err), &seen);
    assert_int_equal(weft_session_read(session, "u", u, sizeof u, &err), WEFT_INTERRUPTED);
    weft_session_destroy(session);
    weft_document_destroy(document);
}

static void set_decimal_comma(void)
{
    scratch_write("numbers",
                  "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    scratch_write("signs", "<escape_char> /\nCHARMAP\n<U002C> /x2c\n<U002E> /x2e\nEND CHARMAP\n");
    char *words[] = {"localedef", "--force", "--quiet", "-i", "./numbers", "-f", "./signs", "./comma", NULL};
    pid_t maker;
    assert_int_equal(posix_spawnp(&maker, words[0], NULL, NULL, words, environ), 0);
    waitpid(maker, NULL, 0);
    setenv("LOCPATH", ".", true);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    unsetenv("LOCPATH");
}

/* The plan's source and figures. The caller frees them. */
static char *describe_plan(const char *path)
{
    weft_case *lowered = NULL;
    trial subject = {0};
    char *text = NULL;
    assert_ok(weft_case_create(path, &(weft_case_options){.uses_default_real = true}, &lowered, &subject.err),
              &subject.err);
    assert_ok(weft_graph_create(lowered->document, &(weft_graph_options){.stages = weft_builtin_stages},
                                &subject.graph, &subject.err),
              &subject.err);
    assert_ok(trial_plan(&subject, &made_up_cpu, (weft_plan_options){0}), &subject.err);
    char *source = trial_printed(&subject, WEFT_PLAN_CL), *figures = trial_printed(&subject, WEFT_PLAN_TEXT);
    assert_true(asprintf(&text, "%s%s", source, figures) > 0);
    free(figures);
    free(source);
    trial_release(&subject);
    weft_case_destroy(lowered);
    return text;
}

static void keep_line(void *listener, const char *line)
{
    *(char **)listener = strdup(line);
}

static void a_decimal_comma_changes_nothing(void **state)
{
    (void)state;
    glob_t inputs;
    char *plain[64] = {0}, *line = NULL;
    assert_int_equal(
        glob(WEFT_SOURCE_DIR "/tests/oclgrind/{,*/}{*.*.json,dns.in}", GLOB_BRACE, NULL, &inputs), 0);
    assert_true(inputs.gl_pathc <= WEFT_COUNT(plain));
    for (size_t n = 0; n < inputs.gl_pathc; n++)
        plain[n] = describe_plan(inputs.gl_pathv[n]);
    set_decimal_comma();
    for (size_t n = 0; n < inputs.gl_pathc; n++) {
        char *again = describe_plan(inputs.gl_pathv[n]);
        if (strcmp(again, plain[n]) != 0)
            fail_msg("%s has another plan", inputs.gl_pathv[n]);
        free(again);
        free(plain[n]);
    }
    globfree(&inputs);

    weft_error err;
    weft_document *document = NULL;
    scratch_write_json(
        "g.weft.json",
        "{'weft': 1, 'buffers': {'x': {'type': 'f32', 'shape': []}}, 'outputs': ['x'], 'nodes': ["
        " {'stage': 'map', 'set': {'x': '1.5'}}, {'stage': 'print', 'message': '{:.2f}', 'values': ['x']}]}");
    assert_ok(weft_document_read("g.weft.json", &document, &err), &err);
    assert_ok(run_once(document, &(weft_graph_options){0}, trial_context(),
                       &(weft_run_options){"x.h5", .on_print = keep_line, .listener = &line},
                       &(weft_run_report){0}, &err),
              &err);
    assert_string_equal(line, "1.50");
    assert_string_equal(formatted("%.1f", 0.5), "0,5");
    setlocale(LC_NUMERIC, "C");
    free(line);
    weft_document_destroy(document);
}

static void a_faulty_descriptor_is_refused(void **state)
{
    (void)state;
    const weft_port ports[] = {{0}};
    weft_port seventeen[18] = {0};
    for (size_t n = 0; n + 1 < WEFT_COUNT(seventeen); n++)
        seventeen[n].name = "port";
    const struct {
        weft_stage stage;
        const char *message;
    } rows[] = {
        {{.ports = ports}, "a stage has no name"},
        {{.name = "FFT"}, "stage \"FFT\": the name is taken"},
        {{.name = "map"}, "stage \"map\": the name is taken"},
        {{.name = "mine"}, "lacks its ports"},
        {{.name = "mine", .ports = ports, .source = "", .entry = ""}, "lacks its text"},
        {{.name = "mine", .ports = ports, .source = "", .text = ""}, "lacks its entry"},
        {{.name = "mine", .ports = seventeen, .library = &(weft_library){0}}, "at most 16 ports"},
    };
    for (size_t n = 0; n < WEFT_COUNT(rows); n++) {
        weft_error err;
        const weft_stage **joined = NULL;
        assert_int_equal(weft_stages_join(weft_builtin_stages, (const weft_stage *[]){&rows[n].stage, NULL},
                                          &joined, &err),
                         WEFT_BAD_INPUT);
        assert_contains(err.message, rows[n].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(graphs_run_side_by_side_in_threads),
        scratch_test(a_cancelled_run_leaves_a_checkpoint_and_a_usable_context),
        cmocka_unit_test(a_session_is_spoilt_only_by_a_run_that_has_begun),
        cmocka_unit_test(a_faulty_descriptor_is_refused),
        scratch_test(a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
