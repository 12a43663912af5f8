/* Bad usage and bad input: exit status 2, one line that names the place and the cause, and nothing written.
 */
#include <string.h>

#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

#define GRAPH(shape, node)                                                                      \
    "{'weft': 1, 'params': {'n': 8}, 'buffers': {'temp': {'type': 'f32', 'shape': " shape "}}," \
    " 'nodes': [" node "], 'outputs': ['temp']}"
#define SET(expression) "{'name': 'step', 'stage': 'map', 'set': {'temp': '" expression "'}}"

static const struct bad_usage {
    const char *name, *arguments[6], *message;
} bad_usages[] = {
    {"unknown command", {"rnu"}, "unknown command \"rnu\" (did you mean \"run\"?)"},
    {"no input", {"run"}, "weft run: an argument is missing"},
    {"two inputs", {"run", "g.weft.json", "h.weft.json"}, "unexpected argument \"h.weft.json\""},
    {"unknown option", {"run", "g.weft.json", "--nofuse"}, "(did you mean \"--no-fuse\"?)"},
    {"no value", {"run", "g.weft.json", "--out", "--quiet"}, "--out needs a value"},
    {"value of a switch", {"run", "g.weft.json", "--no-fuse=0"}, "--no-fuse takes no value"},
    {"unknown shape", {"run", "g.weft.json", "--shape=tpu"}, "--shape: expected cpu or gpu, got \"tpu\""},
    {"unknown precision", {"check", "g.weft.json", "--precision", "f16"}, "expected f32 or f64"},
    {"unknown format", {"plan", "g.weft.json", "--format", "svg"}, "expected text, json, dot, cl or graph"},
    {"setting without a value", {"run", "g.weft.json", "--set", "n"}, "expected NAME=VALUE"},
    {"unknown param", {"run", "g.weft.json", "--set", "m=1"}, "unknown param \"m\""},
    {"tile with one count", {"run", "g.weft.json", "--tuning", "depth=2,tile=8"}, "expected tile=NxN"},
    {"unknown tuning", {"run", "g.weft.json", "--tuning", "width=8"}, "got \"width=8\""},
    {"unknown device", {"run", "g.weft.json", "--device", "abacus"}, "no device matches \"abacus\""},
    {"several devices", {"run", "g.weft.json", "--device", "0,,1"}, "expected up to 64 indices"},
    {"three devices", {"verify", "g.weft.json", "--device", "0,0,0"}, "one device, or two as A,B"},
    {"unknown second device",
     {"verify", "g.weft.json", "--device", "0,abacus"},
     "no device matches \"abacus\""},
    {"negative tolerance", {"verify", "g.weft.json", "--tolerance=-1"}, "expected a number of 0 or more"},
    {"one result", {"diff", "."}, "weft diff: an argument is missing"},
    {"folder without a result", {"diff", ".", "."}, "./result.h5: cannot open: No such file"},
    {"result of another kind", {"diff", "g.weft.json", "g.weft.json"}, "cannot open the file as HDF5"},
    {"unknown FFT", {"run", "g.weft.json", "--fft", "fftw"}, "--fft: expected native, vkfft or clfft"},
    {"--checkpoint-every", {"run", "g.weft.json", "--checkpoint-every=0"}, "a positive number of seconds"},
    {"--ranks", {"plan", "g.weft.json", "--ranks", "0"}, "--ranks: expected a number from 1 to 4096"},
    {"empty point", {"run", "g.weft.json", "--sweep", "n=4,"}, "value 2 is empty"},
    {"repeated point", {"run", "g.weft.json", "--sweep", "n=4,4"}, "n=4 comes twice"},
    {"bad last point", {"run", "g.weft.json", "--sweep", "n=4,2.5"}, "(at n=2.5)"},
    {"list for a param", {"run", "g.weft.json", "--sweep", "n=[4,5],6"}, "(at n=[4,5])"},
    {"part of a sample", {"bench", "g.weft.json", "--samples", "2.5"}, "--samples: expected a whole number"},
    {"trace over the input", {"run", "g.weft.json", "--trace", "./g.weft.json"}, "is the input"},
    {"unknown stage", {"stages", "redcue"}, "(did you mean \"reduce\"?)"},
    {"missing file", {"run", "h.weft.json"}, "h.weft.json: cannot open: No such file"},
    {"unknown kind of input", {"run", "g.json"}, "expected *.weft.json"},
};

static const struct bad_graph {
    const char *name, *graph, *place, *cause;
} bad_graphs[] = {
    {"cut-off JSON", "{'weft': 1,\n'buffers': {", "line 2, column 12", "cut off"},
    {"misspelt buffer", GRAPH("['n']", SET("2 * tmep")), "nodes[0].set.temp, column 5",
     "(did you mean \"temp\"?)"},
    {"index that leaves its buffer", GRAPH("['n']", SET("temp[i + 1]")), "nodes[0]", "\"temp\""},
    {"OpenCL in an expression", GRAPH("['n']", SET("1; barrier(0)")), "nodes[0].set.temp", "column 2"},
    {"buffer too large for the device", GRAPH("[65536, 65536, 256]", SET("1")), "\"temp\"", "TiB"},
    {"missing table", GRAPH("['n'], 'from': 'start.npy'", ""), "buffers.temp.from", "start.npy: cannot open"},
};

static void assert_refused(const command *weft, size_t files_before)
{
    assert_exit(weft, 2);
    assert_string_equal(weft->out, "");
    assert_string_equal(weft->err + strcspn(weft->err, "\n"), "\n");
    assert_int_equal(scratch_count_entries("."), files_before);
}

static void refuses_usage(void **state)
{
    const struct bad_usage *row = *state;
    scratch_write_json("g.weft.json", GRAPH("['n']", SET("i")));
    command weft = command_run(row->arguments, NULL);
    assert_refused(&weft, 1);
    assert_contains(weft.err, row->message);
    command_release(&weft);
}

static void refuses_graph(void **state)
{
    const struct bad_graph *row = *state;
    scratch_write_json("g.weft.json", row->graph);
    static const char *const commands[] = {"run", "check", "plan", "verify"};
    for (size_t i = 0; i < WEFT_COUNT(commands); i++) {
        command weft = run_weft(commands[i], "g.weft.json", "--out", "new/folder");
        assert_refused(&weft, 1);
        assert_contains(weft.err, "g.weft.json: ");
        assert_contains(weft.err, row->place);
        assert_contains(weft.err, row->cause);
        command_release(&weft);
    }
}

static void a_fault_in_the_users_kernel_is_found_by_check_too(void **state)
{
    (void)state;
    scratch_write("k.cl", "kernel void fill(global float *u)\n{\n    u[0] = missing;\n}\n");
    scratch_write_json("g.weft.json", GRAPH("['n']", "{'stage': 'kernel', 'source': 'k.cl', 'entry': 'fill',"
                                                     " 'global': [1], 'args': [{'write': 'temp'}]}"));
    static const char *const commands[] = {"run", "check"};
    for (size_t i = 0; i < WEFT_COUNT(commands); i++) {
        command weft = run_weft(commands[i], "g.weft.json");
        assert_exit(&weft, 2);
        assert_contains(weft.err, "k.cl:3:");
        assert_null(strstr(weft.err, "error generated"));
        assert_false(scratch_exists("g.out"));
        command_release(&weft);
    }
}

static void without_a_platform_the_message_says_what_to_install(void **state)
{
    (void)state;
    scratch_write_json("g.weft.json", GRAPH("['n']", SET("i")));
    const char *const *const commands[] = {WORDS("devices"), WORDS("run", "g.weft.json")};
    for (size_t i = 0; i < WEFT_COUNT(commands); i++) {
        command weft = command_run(commands[i], WORDS("OCL_ICD_VENDORS=.", "OCL_ICD_FILENAMES"));
        assert_exit(&weft, 1);
        assert_contains(weft.err, "pocl-opencl-icd");
        assert_false(scratch_exists("g.out"));
        command_release(&weft);
    }
}

static void a_plan_past_the_device_is_shown_on_request(void **state)
{
    (void)state;
    scratch_write_json("big.weft.json",
                       "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [1024, 1024, 1024]}},"
                       "'nodes': [{'stage': 'map', 'set': {'u': 'i'}}], 'outputs': ['u']}");
    command weft = command_run(WORDS("plan", "big.weft.json", "--oversize"), WORDS("POCL_MEMORY_LIMIT=1"));
    assert_exit(&weft, 0);
    assert_contains(weft.out, "memory: 4.");
    assert_contains(weft.out, "of the device's 1.0 GiB");
    command_release(&weft);
}

int main(void)
{
    struct CMUnitTest tests[3 + WEFT_COUNT(bad_usages) + WEFT_COUNT(bad_graphs)] = {
        scratch_test(a_plan_past_the_device_is_shown_on_request),
        scratch_test(a_fault_in_the_users_kernel_is_found_by_check_too),
        scratch_test(without_a_platform_the_message_says_what_to_install)};
    size_t count = 3;
    for (size_t i = 0; i < WEFT_COUNT(bad_usages); i++)
        tests[count++] = scratch_row(refuses_usage, &bad_usages[i]);
    for (size_t i = 0; i < WEFT_COUNT(bad_graphs); i++)
        tests[count++] = scratch_row(refuses_graph, &bad_graphs[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
