/* Cluster file systems refuse locks. So does a file that another holds, which stands in for them here. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "stages/transport/transport_testing.h"
#include "weft/result.h"

#define RESULT "ramp.out/result.h5"

static int hold(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    assert_true(file >= 0);
    assert_int_equal(flock(file, LOCK_EX), 0);
    return file;
}

static void expect(command weft, const char *printed)
{
    assert_exit(&weft, 0);
    assert_contains(weft.out, printed);
    command_release(&weft);
}

static void a_result_is_read_without_a_lock(void **state)
{
    (void)state;
    scratch_write_json("ramp.weft.json",
                       "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [4]}}, 'outputs': ['u'],"
                       " 'nodes': [{'stage': 'map', 'set': {'u': 'i'}},"
                       "           {'repeat': 2, 'nodes': [{'stage': 'write', 'buffers': ['u']}]}]}");
    expect(run_weft("run", "ramp.weft.json"), "ramp.out");
    const int file = hold(RESULT);

    weft_error err;
    weft_array u = {.type = WEFT_F64, .rank = 1, .shape = {4}};
    assert_ok(weft_array_load(RESULT ":/u", &u, &err), &err);
    assert_memory_equal(u.data, ((double[]){0, 1, 2, 3}), 4 * sizeof(double));
    weft_array_release(&u);
    assert_true(weft_result_file_has_frames(RESULT));
    expect(run_weft("diff", RESULT, RESULT), "2 identical");
    expect(run_weft("plot", "ramp.out", "u"), "u.png");
    close(file);
}

static void a_library_of_cross_sections_is_read_without_a_lock(void **state)
{
    (void)state;
    transport_write_library();
    scratch_write(
        "model.xml",
        "<model><materials><cross_sections>mgxs.h5</cross_sections>"
        "<material id='1'><density units='macro' value='1'/><macroscopic name='fuel'/></material></materials>"
        "<geometry><cell id='1' material='1' region='-1'/>"
        "<surface id='1' type='sphere' coeffs='0 0 0 1' boundary='vacuum'/></geometry>"
        "<settings><run_mode>eigenvalue</run_mode><energy_mode>multi-group</energy_mode>"
        "<particles>10</particles><batches>3</batches><inactive>1</inactive>"
        "<source><space type='point' parameters='0 0 0'/><energy type='discrete' parameters='100 "
        "1'/></source>"
        "</settings></model>");
    const int file = hold("mgxs.h5");
    expect(run_weft("plan", "model.xml", "--format", "graph"), "graph.weft.json");
    close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_result_is_read_without_a_lock),
        scratch_test(a_library_of_cross_sections_is_read_without_a_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
