/* Every run of a session must be one more pass over the graph's nodes, as worked out on the host. */
#include <stdlib.h>
#include <string.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/session.h"

enum { ROWS = 5, COLUMNS = 37, CELLS = ROWS * COLUMNS };

/* `u` is swapped with its twin an odd number of times, `doubled` may stay in registers, `total` is no output,
 * and `weights` is set once. */
static const char graph[] =
    "{'weft': 1, 'buffers': {'u': {'type': 'f64', 'shape': [5, 37]}, 'gain': {'type': 'f64', 'shape': []},"
    "  'weights': {'type': 'f64', 'shape': [5, 37]}, 'doubled': {'type': 'f64', 'shape': [5, 37]},"
    "  'total': {'type': 'f64', 'shape': [5, 37]}, 'sum': {'type': 'f64', 'shape': []},"
    "  'z': {'type': 'c64', 'shape': [3]}}, 'nodes': ["
    " {'stage': 'map', 'set': {'weights': 'weights + i + 1'}},"
    " {'name': 'step', 'repeat': 3, 'index': 't', 'nodes': ["
    "   {'stage': 'map', 'box': [[0, 5], [1, 37]], 'set': {'u': 'u[i, j - 1] + gain * t'}}]},"
    " {'stage': 'map', 'set': {'doubled': '2 * u'}}, {'stage': 'map', 'set': {'total': 'total + doubled * "
    "weights'}},"
    " {'stage': 'reduce', 'op': 'sum', 'of': 'total', 'into': 'sum'},"
    " {'stage': 'map', 'set': {'z': 'z * complex(0, 1)'}},"
    " {'stage': 'write', 'buffers': ['u']},"
    " {'stage': 'assert', 'that': 'gain >= 0', 'message': 'the gain is {}', 'values': ['gain']}],"
    " 'outputs': [{'buffer': 'sum', 'dataset': 'a/sum'}]}";

static weft_status open_session(trial *self, weft_plan_options plan, const char *run_from, weft_session **out)
{
    static const char *const buffers[] = {"u", "gain", "z", NULL};
    assert_ok(trial_load(self, graph, NULL), &self->err);
    return weft_session_create(
        self->document, trial_context(),
        &(weft_session_options){.plan = plan, .buffers = buffers, .run_from = run_from}, out, &self->err);
}

static double step_on_host(double *u, double gain)
{
    double sum = 0;
    for (int t = 0; t < 3; t++)
        for (int n = CELLS - 1; n > 0; n--)
            u[n] = n % COLUMNS ? u[n - 1] + gain * t : u[n];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            sum += 2 * u[row * COLUMNS + column] * (row + 1);
    return sum;
}

static const struct plan_case {
    const char *name;
    weft_plan_options plan;
} plans[] = {{"fused and tiled", {.tuning.depth = 2}},
             {"unfused, in the GPU shape", {true, .shape = WEFT_SHAPE_GPU}}};

static void buffers_keep_their_values_between_runs(void **state)
{
    const struct plan_case *row = *state;
    trial self;
    weft_error *err = &self.err;
    weft_session *session = NULL;
    double u[CELLS] = {0}, got[CELLS], sum = 0;
    float z[] = {1, 2, 3, 4, 5, 6};
    assert_ok(open_session(&self, row->plan, "step", &session), err);
    assert_ok(weft_session_write(session, "z", z, sizeof z, err), err);
    for (int run = 0; run < 9; run++) {
        const double gain = run - run % 2;
        for (int n = 0; n < CELLS && run % 3 == 1; n++)
            u[n] = (n * 7 + run) % 13;
        if (run % 3 == 1)
            assert_ok(weft_session_write(session, "u", u, sizeof u, err), err);
        if (run % 2 == 0)
            assert_ok(weft_session_write(session, "gain", &gain, sizeof gain, err), err);
        assert_ok(weft_session_run(session, err), err);
        sum += step_on_host(u, gain);
        assert_ok(weft_session_read(session, "u", got, sizeof got, err), err);
        assert_memory_equal(got, u, sizeof u);
        assert_ok(weft_session_read(session, "sum", got, sizeof got[0], err), err);
        assert_close(got[0], sum, 0);
    }
    assert_ok(weft_session_read(session, "z", z, sizeof z, err), err);
    assert_memory_equal(z, ((float[]){-2, 1, -4, 3, -6, 5}), sizeof z);
    assert_false(scratch_exists("result.h5"));
    weft_session_destroy(session);
    trial_release(&self);
}

static void misuse_is_refused_and_a_failure_lasts(void **state)
{
    (void)state;
    trial self;
    weft_error *err = &self.err;
    weft_session *session = NULL;
    weft_array form;
    bool is_complex;
    double value = -2.5;
    assert_int_equal(open_session(&self, plans[0].plan, "leap", &session), WEFT_BAD_INPUT);
    assert_contains(err->message, "none is named \"leap\"");
    trial_release(&self);
    assert_ok(open_session(&self, plans[0].plan, "step", &session), err);
    assert_ok(weft_session_form(session, "z", &form, &is_complex, err), err);
    assert_true(is_complex && form.type == WEFT_F32 && form.rank == 1 && form.shape[0] == 3);
    assert_int_equal(weft_session_read(session, "total", &value, sizeof value, err), WEFT_BAD_INPUT);
    assert_contains(err->message, "\"total\" is no output");
    assert_int_equal(weft_session_write(session, "sum", &value, sizeof value, err), WEFT_BAD_INPUT);
    assert_int_equal(weft_session_write(session, "u", &value, sizeof value, err), WEFT_BAD_INPUT);
    assert_contains(err->message, "has 1480 bytes, not 8");
    assert_ok(weft_session_write(session, "gain", &value, sizeof value, err), err);
    assert_int_equal(weft_session_run(session, err), WEFT_FAILED);
    err->message[0] = '\0';
    assert_int_equal(weft_session_read(session, "sum", &value, sizeof value, err), WEFT_FAILED);
    assert_contains(err->message, "nodes[7]: assertion failed: the gain is -2.5");
    weft_session_destroy(session);
    trial_release(&self);
}

/* Each run adds `more` items to those that are there, so the list outgrows its capacity. */
static void a_list_keeps_its_items_between_runs(void **state)
{
    (void)state;
    trial self;
    weft_error *err = &self.err;
    weft_session *session = NULL;
    scratch_write("add.cl", "WEFT_LIST(add) { const bead one = {INDEX(0)}; APPEND(out, one); }");
    assert_ok(trial_load(&self,
                         "{'weft': 1, 'records': {'bead': {'n': 'i64'}}, 'lists': {'beads': {'of': 'bead', "
                         "'capacity': 4}},"
                         " 'buffers': {'more': {'type': 'i64', 'shape': []}}, 'nodes': [{'stage': 'body', "
                         "'source': 'add.cl',"
                         " 'entry': 'add', 'over': 'more', 'ports': {'out': {'append': 'beads'}}}], "
                         "'outputs': ['beads.n']}",
                         NULL),
              err);
    assert_ok(weft_session_create(self.document, trial_context(),
                                  &(weft_session_options){.buffers = (const char *[]){"more", NULL}},
                                  &session, err),
              err);
    for (int64_t more = 10, count = 0, total = 0; more <= 30; more += 10) {
        weft_array form;
        bool is_complex;
        int64_t numbers[60], sum = 0;
        count += more;
        total += more * (more - 1) / 2;
        assert_ok(weft_session_write(session, "more", &more, sizeof more, err), err);
        assert_ok(weft_session_run(session, err), err);
        assert_ok(weft_session_form(session, "beads.n", &form, &is_complex, err), err);
        assert_int_equal(form.shape[0], count);
        assert_ok(weft_session_read(session, "beads.n", numbers, (size_t)count * sizeof numbers[0], err),
                  err);
        for (int64_t n = 0; n < count; n++) {
            sum += numbers[n];
            assert_true(n == 0 || numbers[n - 1] <= numbers[n]);
        }
        assert_int_equal(sum, total);
    }
    weft_session_destroy(session);
    trial_release(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_row(buffers_keep_their_values_between_runs, &plans[0]),
                                       scratch_row(buffers_keep_their_values_between_runs, &plans[1]),
                                       scratch_test(a_list_keeps_its_items_between_runs),
                                       scratch_test(misuse_is_refused_and_a_failure_lasts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
