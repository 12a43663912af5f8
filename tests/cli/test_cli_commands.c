/* What each command prints and writes when all is well. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stages/case.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/weft.h"

/* total = scale * n * (n - 1) / 2 + n */
static const char ramp[] =
    "{'weft': 1, 'params': {'n': 10, 'scale': 2},"
    " 'buffers': {'a': {'type': 'f32', 'shape': ['n']}, 'b': {'type': 'f32', 'shape': ['n']},"
    "             'total': {'type': 'f32', 'shape': []}},"
    " 'nodes': [{'name': 'ramp', 'stage': 'map', 'set': {'a': 'scale * i'}},"
    "           {'name': 'lift', 'stage': 'map', 'set': {'b': 'a + 1'}},"
    "           {'stage': 'assert', 'that': 'scale != 13', 'message': 'unlucky'},"
    "           {'stage': 'reduce', 'op': 'sum', 'of': 'b', 'into': 'total'}],"
    " 'outputs': ['b', 'total']}";

/* Asserts exit status 0, a silent stderr, and a part of stdout. */
static void succeed(const char *const *arguments, const char *printed)
{
    command weft = command_run(arguments, NULL);
    assert_exit(&weft, 0);
    assert_string_equal(weft.err, "");
    if (printed)
        assert_contains(weft.out, printed);
    else
        assert_string_equal(weft.out, "");
    command_release(&weft);
}

static double read_scalar(const char *source)
{
    weft_error err;
    weft_array scalar = {.type = WEFT_F64};
    assert_ok(weft_array_load(source, &scalar, &err), &err);
    const double value = *(double *)scalar.data;
    weft_array_release(&scalar);
    return value;
}

static json_t *read_json(const char *path)
{
    weft_error err;
    json_t *root = NULL;
    assert_ok(weft_json_load(path, 0, &root, &err), &err);
    return root;
}

static void every_command_has_help(void **state)
{
    (void)state;
    succeed(WORDS("--version"), "weft " WEFT_VERSION "\n");
    static const char *const commands[] = {"run", "plan", "check", "devices", "stages"};
    for (size_t i = 0; i < WEFT_COUNT(commands); i++) {
        char usage[64];
        snprintf(usage, sizeof usage, "Usage: weft %s", commands[i]);
        succeed(WORDS("--help"), commands[i]);
        succeed(WORDS(commands[i], "--help"), usage);
        succeed(WORDS("help", commands[i]), usage);
    }
}

static void lists_devices_and_every_stage(void **state)
{
    (void)state;
    succeed(WORDS("devices"), "(default)");
    succeed(WORDS("stages", "reduce"), "\"into\"");
    for (const weft_stage *const *stage = weft_builtin_stages; *stage; stage++) {
        succeed(WORDS("stages"), (*stage)->name);
        succeed(WORDS("stages", (*stage)->name), (*stage)->ports[0].summary);
    }
}

/* Each step adds 2 alpha to the Gaussian's variance, and the edges are too far to take any heat. */
static void the_heat_example_spreads_as_a_gaussian(void **state)
{
    (void)state;
    succeed(WORDS("run", (WEFT_SOURCE_DIR "/examples/heat.weft.json")), "heat.out: 4 nodes");
    const double variance = 8 * 8, spread = 2 * 0.2 * 500;
    assert_true(fabs(read_scalar("heat.out/result.h5:/heat") / (2 * M_PI * variance) - 1) < 1e-4);
    assert_true(fabs(read_scalar("heat.out/result.h5:/peak") / (variance / (variance + spread)) - 1) < 1e-3);
    assert_int_equal(scratch_count_entries("heat.out"), 2);
}

static void run_json_describes_the_run(void **state)
{
    (void)state;
    scratch_write_json("my caf\xC3\xA9/r.weft.json", ramp);
    succeed(WORDS("run", "--out=not", "--set", "n=4", "my caf\xC3\xA9/r.weft.json", "--out", "a/b",
                  "--set=n=5", "--no-fuse", "--shape", "cpu", "--shape=gpu", "--time-kernels", "--quiet"),
            NULL);
    assert_false(scratch_exists("not"));
    assert_true(read_scalar("a/b/result.h5:/total") == 25);

    json_t *record = read_json("a/b/run.json"), *times = NULL;
    const char *input = NULL, *shape = NULL, *precision = NULL, *unit = NULL, *text = NULL;
    int fused = 1, n = 0, nodes = 0, kernels = 0, launches = 0, bytes = 0;
    double total = 0, compile = 0, execute = 0, work = 0;
    assert_int_equal(
        json_unpack(record, "{ss ss ss ss sb ss ss s{si} si si si si s{sF sF sF} s{sF ss} so ss}", "weft",
                    &text, "device", &text, "plan_hash", &text, "input", &input, "fused", &fused, "shape",
                    &shape, "precision", &precision, "params", "n", &n, "nodes", &nodes, "kernels", &kernels,
                    "launches", &launches, "peak_device_bytes", &bytes, "seconds", "total", &total, "compile",
                    &compile, "execute", &execute, "work", "amount", &work, "unit", &unit, "kernel_times",
                    &times, "kernel_hash", &text),
        0);
    assert_string_equal(input, "my caf\xC3\xA9/r.weft.json");
    assert_false(fused);
    assert_string_equal(shape, "gpu");
    assert_string_equal(precision, "f32");
    assert_string_equal(unit, "cell-updates");
    assert_int_equal(n, 5);
    assert_int_equal(nodes, 4);
    assert_true(kernels >= 3 && launches >= 3 && bytes >= 2 * 5 * 4 && work >= 5);
    assert_true(execute > 0 && compile + execute < total);
    for (size_t i = 0; i < json_array_size(times); i++)
        launches -= (int)json_integer_value(json_object_get(json_array_get(times, i), "launches"));
    assert_int_equal(launches, 0);
    json_decref(record);
}

static void a_trace_is_json_and_comes_with_a_table(void **state)
{
    (void)state;
    scratch_write_json("r.weft.json", ramp);
    succeed(WORDS("run", "r.weft.json", "--trace", "trace.json"), "bytes/s  kernel\n");
    json_decref(read_json("trace.json"));
    assert_file_contains("trace.json", "ramp");
}

static void check_and_plan_compile_and_write_nothing(void **state)
{
    (void)state;
    scratch_write_json("r.weft.json", ramp);
    command weft = command_run(WORDS("check", "r.weft.json"), WORDS("WEFT_CACHE_DIR=cache"));
    assert_exit(&weft, 0);
    assert_contains(weft.out, "r.weft.json: ok");
    assert_int_equal(scratch_count_entries("cache/programs"), 0);
    command_release(&weft);
    succeed(WORDS("check", "r.weft.json", "--sweep", "n=1,2"), "ok at each point");
    succeed(WORDS("plan", "r.weft.json"), "lift");
    succeed(WORDS("plan", "r.weft.json", "--format=dot"), "digraph");
    succeed(WORDS("plan", "r.weft.json", "--format=cl"), "kernel");
    assert_false(scratch_exists("r.out"));
    succeed(WORDS("plan", "r.weft.json", "--format=json", "--out", "p"), "lift");
    json_decref(read_json("p/plan.json"));
}

static void an_exported_graph_keeps_its_settings(void **state)
{
    (void)state;
    scratch_write_json("r.WEFT.JSON", ramp);
    succeed(WORDS("plan", "r.WEFT.JSON", "--format", "graph", "--set", "scale=n/20"),
            "r.out/graph.weft.json");
    succeed(WORDS("run", "r.out/graph.weft.json", "--quiet"), NULL);
    assert_true(read_scalar("graph.out/result.h5:/total") == 32.5);
}

static void a_sweep_gives_a_folder_each_and_a_table(void **state)
{
    (void)state;
    scratch_write_json("r.weft.json", ramp);
    succeed(WORDS("run", "r.weft.json", "--set", "scale=7", "--sweep", "scale=-1,-1/2,max(1,2)"), "-12.5\n");
    assert_true(read_scalar("r.out/scale=-1/result.h5:/total") == -35);
    assert_true(read_scalar("r.out/scale=-1%2F2/result.h5:/total") == -12.5);
    assert_true(scratch_exists("r.out/scale=max(1,2)/run.json"));
    assert_file_contains("r.out/sweep.csv", "scale,status,execute_seconds,total\n-1,done,");
    assert_file_contains("r.out/sweep.csv", ",-35\n'-1/2,done,");
    assert_file_contains("r.out/sweep.csv", ",-12.5\n\"max(1,2)\",done,");
}

static void a_sweep_takes_every_kind_of_output(void **state)
{
    (void)state;
    scratch_write_json(
        "k.weft.json",
        "{'weft': 1, 'params': {'a': 1}, 'records': {'bit': {'at': 'i32'}}, 'lists': {'bits': {'of': 'bit'}},"
        " 'buffers': {'x': {'type': 'f64', 'shape': []}, 'z': {'type': 'c128', 'shape': []},"
        "             'v': {'type': 'i32', 'shape': [4]}},"
        " 'nodes': [{'stage': 'map', 'set': {'x': 'a / 2', 'z': 'complex(a, -3)'}},"
        "           {'stage': 'map', 'set': {'v': 'a * i'}}, {'stage': 'resize', 'list': 'bits', 'count': '5 "
        "* a'}],"
        " 'outputs': [{'buffer': 'x', 'dataset': '/half/x'}, {'buffer': 'v'}, 'z', 'bits.at', 'bits.count',"
        "             {'buffer': 'x', 'dataset': 'late', 'when': 'a > 1'},"
        "             {'buffer': 'z.im', 'dataset': 'part'}, {'buffer': 'x', 'dataset': 'row', 'shape': [1]},"
        "             {'buffer': 'v', 'dataset': 'last', 'start': 3, 'shape': []}]}");
    succeed(WORDS("run", "k.weft.json", "--sweep", "a=1,2"), "half/x");
    assert_file_contains("k.out/sweep.csv",
                         "a,status,execute_seconds,half/x,z.re,z.im,bits.count,late,part,last\n");
    assert_file_contains("k.out/sweep.csv", ",0.5,1,-3,5,,-3,3\n2,done,");
    assert_file_contains("k.out/sweep.csv", ",1,2,-3,10,1,-3,6\n");
}

static void a_sweep_takes_lists(void **state)
{
    (void)state;
    scratch_write_json("c.cosmo.json",
                       "{'HII_DIM': 8, 'DIM': 8, 'BOX_LEN': 16, 'outputs': ['growth_factor']}");
    succeed(WORDS("run", "c.cosmo.json", "--sweep", "redshifts=[6,8], [7, 9],[5]"), "[7, 9]");
    assert_file_contains("c.out/redshifts=[6,8]/run.json", "\"redshifts\": [6, 8]");
    assert_file_contains("c.out/sweep.csv", "\n\"[7, 9]\",done,");
    assert_file_contains("c.out/sweep.csv", "\n[5],done,");
}

static void a_failed_point_does_not_stop_a_sweep(void **state)
{
    (void)state;
    scratch_write_json("r.weft.json", ramp);
    command weft = run_weft("run", "r.weft.json", "--sweep", "scale=13,2");
    assert_exit(&weft, 1);
    assert_contains(weft.err, "unlucky");
    assert_false(scratch_exists("r.out/scale=13"));
    assert_file_contains("r.out/sweep.csv", "\n13,failed,,\n2,done,");
    command_release(&weft);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_command_has_help),
        scratch_test(lists_devices_and_every_stage),
        scratch_test(the_heat_example_spreads_as_a_gaussian),
        scratch_test(run_json_describes_the_run),
        scratch_test(a_trace_is_json_and_comes_with_a_table),
        scratch_test(check_and_plan_compile_and_write_nothing),
        scratch_test(an_exported_graph_keeps_its_settings),
        scratch_test(a_sweep_gives_a_folder_each_and_a_table),
        scratch_test(a_sweep_takes_every_kind_of_output),
        scratch_test(a_sweep_takes_lists),
        scratch_test(a_failed_point_does_not_stop_a_sweep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
