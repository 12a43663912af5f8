/* Real runs on the device. Nothing here depends on how long they take. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/measure/measure.h"
#include "histories.h"

#define BENCH(...) WORDS("bench", __VA_ARGS__, "--db", "h.db")

static const char GRAPH[] =
    "{'weft': 1, 'params': {'gain': 2, 'limit': 1e9}, 'buffers': {'u': {'type': 'f32', 'shape': [64]}, "
    "'sum': {'type': 'f32', 'shape': []}},"
    " 'nodes': [{'name': 'fill', 'stage': 'map', 'set': {'u': 'gain * i'}}, {'stage': 'reduce', 'op': 'sum', "
    "'of': 'u', 'into': 'sum'},"
    "           {'stage': 'assert', 'that': 'sum < limit', 'message': 'too much'}], 'outputs': ['u', 'sum']}";

static void stores_every_sample_of_both_sides(void **state)
{
    (void)state;
    char commit[65];
    git(WORDS("init"));
    scratch_write_json("ramp.weft.json", GRAPH);
    git(WORDS("add", "ramp.weft.json"));
    git_commit(1700000000, commit);
    json_t *rows = run_for_json(0, BENCH("ramp.weft.json", "--against", WEFT_PROGRAM, "--samples", "3",
                                         "--machine", "runner", "--format", "json"));
    const json_t *row = json_array_get(rows, 0);
    assert_string_equal(weft_text_at(row, "revision"), commit);
    assert_int_equal(strlen(weft_text_at(row, "plan_hash")), 16);
    assert_int_equal(strlen(weft_text_at(row, "kernel_hash")), 16);
    assert_true(weft_number_at(row, "ratio_low") < weft_number_at(row, "ratio") &&
                weft_number_at(row, "ratio") < weft_number_at(row, "ratio_high"));
    assert_true(weft_number_at(row, "execute") < weft_number_at(row, "wall"));
    assert_true(weft_number_at(row, "device_bandwidth") > 0 && weft_number_at(row, "other_peak_bytes") > 1e6);
    json_decref(rows);
    assert_query("SELECT benchmark, machine, unit, count(*) FROM samples", "ramp,runner,s,3");
    assert_query("SELECT count(*) FROM metrics WHERE metric IN ('compile', 'execute', 'throughput', "
                 "'bandwidth', 'peak_bytes', 'other.value', 'other.execute')",
                 "21");
    assert_query("SELECT count(DISTINCT sample) FROM metrics WHERE metric LIKE 'kernel:%fill%'", "3");

    /* Another content is another series, and an edited tree another revision. */
    FILE *file = fopen("ramp.weft.json", "a");
    assert_non_null(file);
    fputc('\n', file);
    fclose(file);
    expect_run(
        0, "ratio",
        BENCH("ramp.weft.json", "--peer", "test -f \"$WEFT_INPUT\"", "--budget", "0", "--machine", "runner"));
    assert_query("SELECT count(*) FROM series", "2");
    assert_query("SELECT count(*) FROM samples WHERE revision LIKE '%-dirty'", "3");
}

static void flags_key_the_series(void **state)
{
    (void)state;
    expect_run(0, "quick (n=40 steps=3 tuning=depth=1 threads=",
               BENCH("quick", "--set", "steps=3", "--set", "n=9", "--set", "n=40", "--tuning", "depth=1",
                     "--against-unfused", "--samples", "1"));
    assert_query("SELECT max(value) FILTER (WHERE metric = 'other.launches') >= max(value) FILTER (WHERE "
                 "metric = 'launches') FROM metrics",
                 "1");
    expect_run(0, "quick (n=40 steps=3 threads=",
               BENCH("quick", "--set", "steps=3", "--set", "n=40", "--precision", "f32", "--samples", "1"));
}

static void f32_keys_the_series_of_an_f64_domain(void **state)
{
    (void)state;
    scratch_write("dns.in",
                  "1 8 1\n1 2\n100\n1.6 0 2\nF 0 0\n0 0\n2 0\n0 0\n0.01 0 0\n1000 -1 1000 F\n0\n1\n");
    expect_run(0, "dns (precision=f32 no-fuse threads=",
               BENCH("dns.in", "--precision", "f32", "--no-fuse", "--samples", "1"));
}

static void a_failure_is_never_a_time(void **state)
{
    (void)state;
    scratch_write_json("ramp.weft.json", GRAPH);
    expect_run(1, "too much", BENCH("ramp.weft.json", "--set", "limit=1"));
    assert_query("SELECT count(*) FROM failures WHERE reason LIKE '%too much%'", "1");
    expect_run(1, "the other side: wrong answer",
               BENCH("ramp.weft.json", "--against-flags=--set gain=2.001"));
    expect_run(1, "the peer: exit status 7: no licence",
               BENCH("ramp.weft.json", "--peer", "echo no licence >&2; exit 7"));
    assert_query("SELECT (SELECT count(*) FROM samples), (SELECT count(*) FROM failures)", "0,1");
}

static void bad_input_is_refused(void **state)
{
    (void)state;
    expect_run(2, "heat3: no such file or benchmark (did you mean \"heat3d\"?)", BENCH("quick", "heat3"));
    expect_run(2, "--budget: expected a number", BENCH("quick", "--budget", "soon"));
    expect_run(2, "give one", BENCH("quick", "--peer", "true", "--against-unfused"));
    expect_run(2, "--out has no meaning here", BENCH("quick", "--out", "kept"));
    assert_false(scratch_exists("h.db"));
    scratch_write_json("ramp.weft.json", GRAPH);
    expect_run(2, "gian", BENCH("ramp.weft.json", "--set", "gian=1"));
    expect_run(2, "./absent: cannot run", BENCH("ramp.weft.json", "--against", "./absent"));
    assert_query("SELECT count(*) FROM results", "0");
}

static void an_interruption_leaves_no_files(void **state)
{
    (void)state;
    scratch_write_json("ramp.weft.json", GRAPH);
    assert_int_equal(mkdir("temporary", 0777), 0);
    command run =
        command_run(BENCH("ramp.weft.json", "--peer", "kill -TERM $PPID"), WORDS("TMPDIR=temporary"));
    assert_exit(&run, 128 + SIGTERM);
    command_release(&run);
    assert_int_equal(scratch_count_entries("temporary"), 0);
    assert_query("SELECT count(*) FROM results", "0");
}

/* A named benchmark at a small size, and the same with one piece of its text changed, which it must notice.
 */
static const struct suite_case {
    const char *name;
    const char *flags[5];
    const char *right, *wrong;
} suite_cases[] = {
    {"chain", {"--set", "n=5000"}, "2*d + 1", "2*d + 1.001"},
    {"heat3d", {"--set", "n=40", "--set", "steps=9"}, "\"repeat\": \"steps\"", "\"repeat\": \"steps - 1\""},
    {"wave2d", {"--set", "n=100", "--set", "steps=21"}, "\"repeat\": \"steps\"", "\"repeat\": \"steps - 1\""},
    {"lattice_boltzmann", {"--set", "n=127"}, "1 / tau", "1.02 / tau"},
    {"branches", {"--set", "n=2", "--set", "steps=2"}, "\"b\": 1", "\"b\": 2"},
    {"many_steps", {"--set", "steps=50"}, "u[(i + 1) % n, j]", "u[(i + 2) % n, j]"},
};

static void a_named_benchmark_checks_itself(void **state)
{
    const struct suite_case *row = *state;
    const weft_side side = {WEFT_PROGRAM, {row->flags}, NULL};
    weft_benchmark benchmark = *weft_suite_find(row->name);
    const char *place = strstr(benchmark.text, row->right);
    assert_non_null(place);
    char *spoilt = NULL;
    assert_true(asprintf(&spoilt, "%.*s%s%s", (int)(place - benchmark.text), benchmark.text, row->wrong,
                         place + strlen(row->right)) > 0);
    for (int is_spoilt = 0; is_spoilt < 2; is_spoilt++, benchmark.text = spoilt) {
        char *input = NULL;
        weft_error err;
        weft_side_run run;
        assert_ok(weft_suite_unpack(&benchmark, ".", &input, &err), &err);
        const weft_status status = weft_side_execute(&side, input, "out", &run, &err);
        if (is_spoilt)
            assert_int_equal(status, WEFT_FAILED);
        else
            assert_ok(status, &err);
        json_decref(run.record);
        free(input);
    }
    free(spoilt);
}

static void dipoles_match_their_closed_forms(void **state)
{
    (void)state;
    const weft_benchmark *benchmark = weft_suite_find("fdtd_small");
    char *input = NULL;
    weft_error err;
    assert_ok(weft_suite_unpack(benchmark, ".", &input, &err), &err);
    /* The same source in a smaller, open vacuum, with an H probe. */
    json_t *root = json_loads(benchmark->text, 0, NULL), *mesh = json_object_get(root, "mesh");
    json_object_del(root, "materialAssociations");
    json_object_set_new(root, "boundary", json_pack("{s{ss}}", "all", "type", "pml"));
    json_object_set_new(json_object_get(root, "general"), "numberOfSteps", json_integer(160));
    json_object_set_new(json_object_get(mesh, "grid"), "numberOfCells", json_pack("[iii]", 60, 64, 44));
    json_array_append_new(json_object_get(mesh, "coordinates"),
                          json_pack("{si,s[iii]}", "id", 9, "relativePosition", 30, 52, 32));
    json_array_append_new(json_object_get(mesh, "elements"),
                          json_pack("{si,ss,s[i]}", "id", 9, "type", "node", "coordinateIds", 9));
    json_array_append_new(json_object_get(root, "probes"),
                          json_pack("{ss,ss,ss,s[s],s[i]}", "name", "far", "type", "point", "field",
                                    "magnetic", "directions", "y", "elementIds", 9));
    assert_int_equal(json_dump_file(root, input, 0), 0);
    expect_run(0, "", WORDS("run", input, "--out", "out"));
    assert_ok(benchmark->check(input, "out", &err), &err);

    json_object_set_new(json_object_get(root, "general"), "timeStep", json_real(1.47e-12));
    assert_int_equal(json_dump_file(root, input, 0), 0);
    assert_int_equal(benchmark->check(input, "out", &err), WEFT_FAILED);
    assert_contains(err.message, "far_Hy_30_52_32.dat is");
    json_decref(root);
    free(input);
}

int main(void)
{
    struct CMUnitTest tests[7 + WEFT_COUNT(suite_cases)] = {
        scratch_test(stores_every_sample_of_both_sides),
        scratch_test(flags_key_the_series),
        scratch_test(f32_keys_the_series_of_an_f64_domain),
        scratch_test(a_failure_is_never_a_time),
        scratch_test(bad_input_is_refused),
        scratch_test(an_interruption_leaves_no_files),
        scratch_test(dipoles_match_their_closed_forms)};
    for (size_t i = 0; i < WEFT_COUNT(suite_cases); i++)
        tests[7 + i] = scratch_row(a_named_benchmark_checks_itself, &suite_cases[i]);
    return cmocka_run_group_tests(tests, hide_outer_repository, NULL);
}
