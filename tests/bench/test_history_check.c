#include <stdlib.h>
#include <string.h>

#include "bench/store/store.h"
#include "histories.h"

typedef struct {
    const char *name;
    double levels[16]; /* ended by 0; the last is the candidate's */
    int samples;
    double noise;
    int status;
    const char *verdict;
} gate_case;

static const gate_case gate_cases[] = {
    {"unchanged", {100, 100}, 10, 0.02, 0, "unchanged"},
    {"slower", {100, 115}, 10, 0.02, 3, "slower"},
    {"faster", {100, 80}, 10, 0.02, 0, "faster"},
    {"significant but small", {100, 103}, 200, 0.005, 0, "unchanged"},
    {"large but within the samples' noise", {100, 112}, 5, 0.3, 0, NULL},
    {"one sample a side", {100, 150}, 1, 0, 0, "inconclusive"},
    {"three samples a side", {100, 150}, 3, 0.02, 3, "slower"},
    {"one sample after a quiet history", {100, 100, 100, 100, 100, 100, 100, 115}, 1, 0.01, 3, "slower"},
    {"within the drift between revisions",
     {100, 118, 90, 112, 95, 120, 88, 104, 119},
     20,
     0.005,
     0,
     "inconclusive"},
    {"beyond the drift between revisions",
     {100, 118, 90, 112, 95, 120, 88, 104, 190},
     20,
     0.005,
     3,
     "slower"},
    {"a spike in the baseline hides nothing",
     {100, 100, 100, 100, 100, 100, 300, 115},
     10,
     0.01,
     3,
     "slower"},
    {"a slowdown keeps failing", {100, 100, 100, 100, 100, 100, 120, 120, 120}, 10, 0.01, 3, "slower"},
    {"a gain raises the bar",
     {130, 130, 130, 130, 130, 130, 130, 130, 100, 100, 100, 125},
     10,
     0.01,
     3,
     "slower"},
    {"no baseline", {100}, 10, 0.01, 0, "no baseline"},
};

static void gives_its_verdict(void **state)
{
    const gate_case *row = *state;
    int count = 0;
    while (row->levels[count] > 0)
        count++;
    import_levels("a", 0, row->levels, count, row->samples, row->noise);
    json_t *rows = history_json(row->status, "check");
    assert_int_equal(json_array_size(rows), 1);
    if (row->verdict)
        assert_string_equal(weft_text_at(json_array_get(rows, 0), "verdict"), row->verdict);
    json_decref(rows);
}

static void says_when_there_is_no_baseline(void **state)
{
    (void)state;
    expect_history(0, "no baseline", "check");
    expect_history(2, "--require-baseline", "check", "--require-baseline");
    import_levels("a", 0, (double[]){100, 200}, 2, 10, 0.01);
    expect_history(0, "no baseline at \"r7\"", "check", "--baseline", "r7");
    expect_history(2, "--require-baseline", "check", "--baseline", "r7", "--require-baseline");
    expect_history(3, "slower", "check", "--baseline", "r0", "--require-baseline");
    expect_history(0, "No slowdown", "check", "--threshold", "150%");
    expect_history(2, "no results at the revision \"r7\"", "compare", "r0", "r7");
    expect_history(2, "unknown benchmark \"b\"", "check", "b");
}

static void an_accepted_shift_stops_failing(void **state)
{
    (void)state;
    import_levels("a", 0, (double[]){100, 100, 100, 100, 100, 130}, 6, 10, 0.01);
    expect_history(3, "slower", "check");
    expect_history(3, "1 of 1 series got slower", "check", "a", "a");
    expect_history(0, "r5", "accept", "a");
    expect_history(0, "accepted", "check");
    import_levels("a", 6, (double[]){130}, 1, 10, 0.01);
    expect_history(0, "unchanged", "check");
    expect_history(0, "unchanged", "check", "--baseline", "r0");
    expect_history(0, "slower", "compare", "r0", "r6");
    import_levels("a", 7, (double[]){160}, 1, 10, 0.01);
    expect_history(3, "slower", "check");
}

static void a_falling_rate_is_a_slowdown_and_a_failure_no_time(void **state)
{
    (void)state;
    import_text(CSV_HEADER "a,r1,2024-01-01,100,MB/s\na,r1,2024-01-01,101,MB/s\na,r1,2024-01-01,99,MB/s\n"
                           "a,r2,2024-01-02,70,MB/s\na,r2,2024-01-02,71,MB/s\na,r2,2024-01-02,69,MB/s\n");
    expect_history(3, "slower", "check");
    scratch_write_json("good.json", "{'results': [{'command': 'c', 'times': [1, 1], 'exit_codes': [0, 0]}]}");
    scratch_write_json("bad.json",
                       "{'results': [{'command': 'c', 'times': [0.1, 0.1], 'exit_codes': [1, 1]}]}");
    expect_history(0, "added", "import", "good.json");
    expect_history(0, "added", "import", "bad.json");
    expect_history(1, "failed, and did not before", "check", "c");
}

static void changes_and_the_report_name_the_revision(void **state)
{
    (void)state;
    double levels[30];
    for (int i = 0; i < 30; i++)
        levels[i] = i == 6 ? 400 : i < 18 ? 100 : 120;
    import_levels("a", 0, levels, 30, 5, 0.01);
    json_t *rows = history_json(0, "changes", "a");
    assert_int_equal(json_array_size(rows), 1);
    assert_string_equal(weft_text_at(json_array_get(rows, 0), "revision"), "r18");
    assert_near(weft_number_at(json_array_get(rows, 0), "before"), 100, 1);
    assert_near(weft_number_at(json_array_get(rows, 0), "after"), 120, 1);
    json_decref(rows);
    expect_history(0, "\u2581\u2588\u2581", "show", "a");
    expect_history(2, "--last: expected a whole number, got \"2.5\"", "show", "a", "--last", "2.5");
    rows = history_json(0, "show", "a", "--last", "1.0e1");
    assert_int_equal(json_array_size(rows), 10);
    json_decref(rows);
    expect_history(0, "weft-history.html", "report");
    char *page = scratch_read("weft-history.html");
    assert_contains(page, "slower since r18");
    assert_contains(page, "<polygon class=spread");
    free(page);
}

static void import_at(const char *revision, int day, double level)
{
    char csv[1024] = CSV_HEADER;
    for (int i = 0; i < 6; i++)
        snprintf(csv + strlen(csv), sizeof csv - strlen(csv), "a,%s,2024-01-%02d,%g,s\n", revision, day,
                 level + 0.1 * i);
    import_text(csv);
}

static void revisions_go_by_ancestry(void **state)
{
    (void)state;
    char first[65], second[65], side[65], third[65];
    git(WORDS("init"));
    git_commit(1700000900, first);
    git_commit(1700000100, second); /* by a clock that was behind */
    git(WORDS("checkout", "-b", "side", first));
    git_commit(1700001000, side);
    git(WORDS("checkout", second));
    git_commit(1700002000, third);
    git(WORDS("tag", "v1", first));
    import_at(third, 1, 100);
    import_at(side, 2, 10);
    import_at(second, 3, 100);
    import_at("v1", 4, 100);

    json_t *rows = history_json(0, "show", "a");
    const char *const order[] = {"v1", second, side, third};
    for (size_t i = 0; i < WEFT_COUNT(order); i++)
        assert_string_equal(weft_text_at(json_array_get(rows, i), "revision"), order[i]);
    json_decref(rows);

    rows = history_json(0, "check");
    assert_contains(weft_text_at(json_array_get(rows, 0), "baseline"), second);
    assert_near(weft_number_at(json_array_get(rows, 0), "ratio"), 1, 1e-9);
    json_decref(rows);
    expect_history(3, "slower", "check", "--baseline", "side");
    expect_history(0, "unchanged", "compare", "HEAD~2", "HEAD");
    git(WORDS("checkout", "side"));
    expect_history(0, "faster", "check");
}

typedef struct {
    const char *revision;
    double machine;       /* how slow it is */
    double stencil;       /* seconds of one kernel, beside 1 of another and 8 of start-up */
    double other_stencil; /* the same for another build, or 0 */
} timed_run;

static void store_run(timed_run run)
{
    static uint64_t seed = 3;
    weft_error err;
    weft_batch_entry result = {.key = {"a", "hash", "", "m", "d", "s"},
                               .revision = run.revision,
                               .source = "weft",
                               .measured_at = 1e9 + run.revision[1],
                               .metrics = json_object()};
    const double stencil = run.stencil, other = run.other_stencil;
    const struct {
        const char *name;
        double seconds;
    } parts[] = {{"yardstick", 0.02},
                 {"value", 9 + stencil},
                 {"execute", 1 + stencil},
                 {"kernel:stencil", stencil},
                 {"kernel:sum", 1},
                 {"other.value", 9 + other},
                 {"other.execute", 1 + other},
                 {"other.kernel:stencil", other},
                 {"other.kernel:sum", 1}};
    for (int i = 0; i < 12; i++)
        for (size_t k = 0; k < (other > 0 ? WEFT_COUNT(parts) : 5); k++)
            assert_ok(weft_metrics_append(result.metrics, parts[k].name,
                                          parts[k].seconds * run.machine * (1 + 0.01 * next_normal(&seed)),
                                          &err),
                      &err);
    if (other > 0)
        result.details = json_pack("{s{ss,ss}}", "other", "kind", "build", "label", "base/weft");
    weft_batch *batch = NULL;
    weft_store *store = NULL;
    weft_added added;
    assert_ok(weft_batch_create(&batch, &err), &err);
    assert_ok(weft_batch_add(batch, &result, &err), &err);
    assert_ok(weft_store_open("h.db", WEFT_STORE_WRITE, &store, &err), &err);
    assert_ok(weft_store_add(store, batch, &added, &err), &err);
    weft_store_close(store);
    weft_batch_destroy(batch);
    json_decref(result.metrics);
    json_decref(result.details);
}

static void expect_slower_stencil(json_t *rows, const char *method)
{
    const json_t *row = json_array_get(rows, 0), *kernels = json_object_get(row, "kernels");
    assert_string_equal(weft_text_at(row, "verdict"), "slower");
    assert_string_equal(weft_text_at(row, "metric"), "execute");
    assert_string_equal(weft_text_at(row, "method"), method);
    assert_int_equal(json_array_size(kernels), 1);
    assert_string_equal(weft_text_at(json_array_get(kernels, 0), "name"), "stencil");
    assert_near(weft_number_at(json_array_get(kernels, 0), "ratio"), 1.3, 0.03);
    json_decref(rows);
}

static void drift_of_the_machine_is_no_slowdown_and_hides_none(void **state)
{
    (void)state;
    store_run((timed_run){"r1", 1, 1, 0});
    store_run((timed_run){"r2", 1.3, 1, 0});
    expect_history(0, "unchanged", "check");
    store_run((timed_run){"r3", 0.8, 1.3, 0});
    expect_slower_stencil(history_json(3, "check"), "yardstick");
    expect_slower_stencil(history_json(0, "compare", "r2", "r3"), "yardstick");
    expect_history(0, "stencil (faster, x0.7", "compare", "r3", "r1");
}

static void an_interleaved_build_is_the_baseline(void **state)
{
    (void)state;
    store_run((timed_run){"r1", 1, 1, 1});
    expect_history(0, "base/weft", "check", "--require-baseline");
    store_run((timed_run){"r2", 1, 1.3, 1});
    expect_slower_stencil(history_json(3, "check"), "interleaved");
}

int main(void)
{
    struct CMUnitTest tests[7 + WEFT_COUNT(gate_cases)] = {
        scratch_test(says_when_there_is_no_baseline),
        scratch_test(an_accepted_shift_stops_failing),
        scratch_test(a_falling_rate_is_a_slowdown_and_a_failure_no_time),
        scratch_test(changes_and_the_report_name_the_revision),
        scratch_test(revisions_go_by_ancestry),
        scratch_test(drift_of_the_machine_is_no_slowdown_and_hides_none),
        scratch_test(an_interleaved_build_is_the_baseline)};
    for (size_t i = 0; i < WEFT_COUNT(gate_cases); i++)
        tests[7 + i] = scratch_row(gives_its_verdict, &gate_cases[i]);
    return cmocka_run_group_tests(tests, hide_outer_repository, NULL);
}
