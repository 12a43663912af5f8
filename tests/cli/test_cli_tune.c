/* weft tune on the device, and what the other commands make of a stored tuning. Which variant wins depends on
 * the machine, so these tests store their own. */
#include <string.h>

#include "bench/measure/agreement.h"
#include "bench/store/tuning.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/weft.h"

static const char heat[] =
    "{'weft': 1, 'params': {'n': 96}, 'buffers': {'u': {'type': 'f32', 'shape': ['n', 'n']}},"
    " 'nodes': [{'stage': 'map', 'set': {'u': 'i * j % 7'}},"
    "           {'repeat': 12, 'nodes': [{'stage': 'map', 'box': [[1, 'n - 1'], [1, 'n - 1']],"
    "             'set': {'u': '(u[i-1,j] + u[i+1,j] + u[i,j-1] + u[i,j+1]) / 4'}}]}],"
    " 'outputs': ['u']}";

static void expect(const char *const *arguments, int status, const char *printed, const char *message)
{
    command weft = command_run(arguments, WORDS("WEFT_DB=default.db"));
    assert_exit(&weft, status);
    assert_contains(weft.out, printed);
    if (message)
        assert_contains(weft.err, message);
    else
        assert_string_equal(weft.err, "");
    command_release(&weft);
}

static json_t *read_record(const char *path)
{
    weft_error err;
    json_t *record = NULL;
    assert_ok(weft_json_load(path, 0, &record, &err), &err);
    return record;
}

static const char *text_at(const json_t *record, const char *key)
{
    return json_string_value(json_object_get(record, key));
}

static void assert_ran_with(const char *tuning, const char *source)
{
    json_t *record = read_record("h.out/run.json");
    assert_string_equal(text_at(record, "tuning"), tuning);
    assert_string_equal(text_at(record, "tuning_source"), source);
    json_decref(record);
}

/* Leaves the default plan's results in the folder "default". */
static void store(const char *db, const char *tuning)
{
    weft_error err;
    scratch_write_json("h.weft.json", heat);
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--out=default", "--tuning=depth=0"), 0, "", NULL);
    json_t *record = read_record("default/run.json");
    const weft_tuning_key key = {text_at(record, "kernel_hash"), text_at(record, "plan_hash"),
                                 text_at(record, "device")};
    assert_ok(weft_tuning_save(db, &key, tuning, 1, &err), &err);
    json_decref(record);
}

static void run_and_plan_use_a_stored_tuning(void **state)
{
    (void)state;
    weft_error err;
    store("default.db", "depth=3,pieces=2");
    expect(WORDS("plan", "h.weft.json", "--shape=cpu"), 0, "tiled over 3 passes", "stored tuning depth=3");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--quiet"), 0, "", NULL);
    assert_ran_with("depth=3,pieces=2", "stored");
    assert_ok(weft_results_agree("default/result.h5", "h.out/result.h5", 0, &err), &err);
}

static void flags_and_other_plans_pass_it_by(void **state)
{
    (void)state;
    store("default.db", "depth=3,pieces=2");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--tuning=depth=2"), 0, "", NULL);
    assert_ran_with("depth=2", "flag");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--tuning=depth=0"), 0, "", NULL);
    assert_ran_with("", "flag");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--set=n=80"), 0, "", NULL);
    assert_ran_with("", "planner");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--db=deep/other.db"), 0, "", NULL);
    assert_ran_with("", "planner");
    assert_false(scratch_exists("deep"));
    store("default.db", "depth=0"); /* as a withdrawal leaves it */
    expect(WORDS("run", "h.weft.json", "--shape=cpu"), 0, "", NULL);
    assert_ran_with("", "planner");
}

static void a_bad_history_never_stops_a_run(void **state)
{
    (void)state;
    store("unknown.db", "colour=3");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--db=unknown.db"), 0, "", NULL);
    assert_ran_with("", "planner");
    store("impossible.db", "pieces=1000000");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--db=impossible.db"), 0, "",
           "without a stored tuning");
    assert_ran_with("", "planner");
    scratch_write("default.db", "a shopping list");
    expect(WORDS("run", "h.weft.json", "--shape=cpu"), 0, "", NULL);
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--db=default.db"), 0, "", "not a weft history");
    assert_file_contains("default.db", "a shopping list");
}

/* No variant is rejected, and the run that follows agrees with the verdict, whichever it is. */
static void tunes_and_leaves_no_results(void **state)
{
    const char *shape = *state;
    const bool is_gpu = strstr(shape, "gpu") != NULL;
    scratch_write_json("h.weft.json", heat);
    command weft = run_weft("tune", "h.weft.json", shape, "--budget=600", "--db=t.db", "--tuning",
                            is_gpu ? "group_size=96" : "depth=5");
    assert_exit(&weft, 0);
    assert_string_equal(weft.err, "");
    assert_contains(weft.out, "default (");
    /* Which variants follow the one that was asked for depends on their times. */
    assert_contains(weft.out, is_gpu ? "  group_size=96\n" : "  depth=5\n");
    assert_contains(weft.out, " variants tried\n");
    assert_false(scratch_exists("h.out"));

    char winner[160] = "";
    const char *verdict = strstr(weft.out, "h.weft.json: stored ");
    if (verdict)
        assert_int_equal(sscanf(verdict, "h.weft.json: stored %159[^;]", winner), 1);
    assert_int_equal(scratch_exists("t.db"), verdict != NULL);
    expect(WORDS("run", "h.weft.json", shape, "--db=t.db", "--quiet"), 0, "", NULL);
    assert_ran_with(winner, verdict ? "stored" : "planner");
    command_release(&weft);
}

static void without_time_an_earlier_winner_stays(void **state)
{
    (void)state;
    store("default.db", "depth=3");
    expect(WORDS("tune", "h.weft.json", "--shape=cpu", "--budget=0"), 0, "0 variants tried before", NULL);
    expect(WORDS("tune", "h.weft.json", "--shape=cpu", "--budget=0", "--resume"), 0,
           "0 variants tried before", "--resume have no effect");
    expect(WORDS("run", "h.weft.json", "--shape=cpu", "--quiet"), 0, "", NULL);
    assert_ran_with("depth=3", "stored");
}

static void refuses_bad_input(void **state)
{
    (void)state;
    scratch_write_json("h.weft.json", heat);
    scratch_write("notes.txt", "a shopping list");
    expect(WORDS("tune"), 2, "", "an argument is missing");
    expect(WORDS("tune", "none.weft.json"), 2, "", "none.weft.json: cannot open");
    expect(WORDS("tune", "h.weft.json", "--budget=soon"), 2, "", "weft tune: --budget");
    expect(WORDS("tune", "h.weft.json", "--sweep=n=8,9"), 2, "", "--sweep has no meaning here");
    expect(WORDS("tune", "h.weft.json", "--db=notes.txt"), 2, "", "notes.txt: not a weft history");
    assert_int_equal(scratch_count_entries("."), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(run_and_plan_use_a_stored_tuning),
        scratch_test(flags_and_other_plans_pass_it_by),
        scratch_test(a_bad_history_never_stops_a_run),
        {"tunes the CPU shape", tunes_and_leaves_no_results, scratch_enter, scratch_leave, "--shape=cpu"},
        {"tunes the GPU shape", tunes_and_leaves_no_results, scratch_enter, scratch_leave, "--shape=gpu"},
        scratch_test(without_time_an_earlier_winner_stays),
        scratch_test(refuses_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
