/* One time-dependent problem that uses nearly everything. Its materials are alike and its walls reflect, so
 * the flux is uniform and isotropic and follows point kinetics. Each way to run it gives the same bits. */
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "transport_testing.h"

#define CASE "box.transport.json"
#define MEDIUM                                                                                               \
    "{'capture': [0.3], 'scatter': [[0.5]], 'nu_s': [1.2], 'fission': [0.2], 'nu_p': [1], 'nu_d': [[0.5]], " \
    "'decay_rate': [0.8]}"
#define WALL(name, axis, AXIS, at) \
    "'" name "': {'type': 'Plane" AXIS "', '" axis "': " at ", 'boundary_condition': 'reflective'},"

static const char box[] = "{'materials': {'a': " MEDIUM ", 'b': " MEDIUM "}, 'surfaces': {" WALL(
    "x0", "x", "X", "-2") WALL("x1", "x", "X", "2") WALL("y0", "y", "Y", "-2") WALL("y1", "y", "Y", "2")
    WALL("z0", "z", "Z", "-2") WALL(
        "z1", "z", "Z",
        "2") "   'middle': {'type': 'PlaneX'}, 'ball': {'type': 'Sphere', 'radius': 0.7}, 'ring': {'type': "
             "'TorusZ', 'R': 0.6, 'r': 0.3}},"
             " 'cells': {'ball': {'region': '-ball', 'fill': 'a'}, 'ring': {'region': '-ring', 'fill': 'a'}, "
             "'rest': {'fill': 'b'},"
             "   'left': {'region': '+x0 & -middle & +y0 & -y1 & +z0 & -z1', 'fill': 'balls', 'translation': "
             "[-1, 0, 0]},"
             "   'right': {'region': '+middle & -x1 & +y0 & -y1 & +z0 & -z1', 'fill': 'r', 'translation': "
             "[1, 0.5, 0], 'rotation': [30, 40, 50]}},"
             " 'universes': {'u': ['ball', 'rest'], 'r': ['ring', 'rest']}, 'root': ['left', 'right'],"
             " 'lattices': {'balls': {'y': [-2, 2, 2], 'z': [-2, 2, 2], 'universes': [['u', 'u'], ['u', "
             "'u']]}},"
             " 'sources': [{'x': [-2, 2], 'y': [-2, 2], 'z': [-2, 2]}],"
             " 'meshes': {'uneven': {'type': 'MeshStructured', 'x': [-1.5, 0.5, 1], 'y': [-3, -1, 0.5]}, "
             "'halves': {'type': 'MeshUniform', 'y': [-2, 2, 2]}},"
             " 'tallies': {'all': {'scores': ['flux', 'fission'], 'time': [0, 0.5, 1.5, 3]}, 'map': "
             "{'scores': ['flux'], 'mesh': 'uneven', 'mu': [-1, 0.5, 1]},"
             "   'balls': {'scores': ['flux'], 'cell': 'ball'}, 'ring': {'scores': ['capture'], 'cell': "
             "'ring'},"
             "   'into_ring': {'scores': ['current-in', 'current-out'], 'cell': 'ring'},"
             "   'ball_skin': {'scores': ['current-in'], 'surface': 'ball'},"
             "   'from_left': {'scores': ['current-out'], 'cell': 'left', 'surface': 'middle'},"
             "   'middle': {'scores': ['current-in', 'current-out'], 'surface': 'middle', 'mu': [-1, 0, 1]}},"
             " 'settings': {'N_particle': 2000, 'N_batch': 40, 'census_time': [1, 2]},"
             " 'techniques': {'implicit_capture': true, 'population_control': true, 'weight_roulette': "
             "{'weight_threshold': 0.1, 'weight_target': 0.2},"
             "   'weight_windows': {'mesh': 'halves', 'windows': [[[[[0.2, 0.4, 0.7]], [[0.6, 0.9, 2]]]]]}}}";

/* The integral from 0 of n, where n' = -0.2 n + 0.8 c, c' = 0.1 n - 0.8 c, n(0) = 1 and c(0) = 0. */
static double fluence(double time)
{
    const double slow = -0.5 + sqrt(0.17), fast = -0.5 - sqrt(0.17), share = (-0.2 - fast) / (slow - fast);
    return share * expm1(slow * time) / slow + (1 - share) * expm1(fast * time) / fast;
}

static int run_once(void **state)
{
    scratch_enter(state);
    scratch_write_json(CASE, box);
    assert_ends(run_weft("run", CASE, "--out", "plain"), 0, "");
    return 0;
}

static void the_population_follows_point_kinetics(void **state)
{
    (void)state;
    const double flux[] = {fluence(0.5), fluence(1.5) - fluence(0.5), fluence(3) - fluence(1.5)};
    transport_assert_estimates("plain", "all/flux", "3", flux, 0.01);
    transport_assert_estimates("plain", "all/fission", "3",
                               (double[]){0.2 * flux[0], 0.2 * flux[1], 0.2 * flux[2]}, 0.01);
    assert_true(*transport_read("plain", "lost_particles", "") == 0);
}

static void track_lengths_go_with_volume(void **state)
{
    (void)state;
    const double pi = acos(-1), flux = fluence(3) / 64;
    transport_assert_estimates("plain", "balls/flux", "", &(double){flux * 16 * pi / 3 * pow(0.7, 3)}, 0.02);
    transport_assert_estimates("plain", "ring/capture", "", &(double){0.3 * flux * 2 * pi * pi * 0.6 * 0.09},
                               0.03);
    double map[8];
    for (int n = 0; n < 8; n++)
        map[n] = flux * (n & 4 ? 0.25 : 0.75) * (n & 2 ? 0.5 : 2) * (n & 1 ? 1.5 : 1) * 4;
    transport_assert_estimates("plain", "map/flux", "2x2x2", map, 0.05);
    assert_true(transport_read("plain", "tallies/map/grid/z", "2")[1] == 1e10);
}

static void currents_go_with_area(void **state)
{
    (void)state;
    const double current = fluence(3) / 64 / 4, torus = 4 * pow(acos(-1), 2) * 0.6 * 0.3;
    transport_assert_estimates("plain", "into_ring/current-in", "", &(double){current * torus}, 0.03);
    transport_assert_estimates("plain", "into_ring/current-out", "", &(double){current * torus}, 0.03);
    transport_assert_estimates("plain", "middle/current-in", "2", (double[]){current * 8, current * 8}, 0.03);
    /* The cell around the balls does not name their surface. */
    transport_assert_estimates("plain", "ball_skin/current-in", "", &(double){current * 16 * acos(-1) * 0.49},
                               0.03);
    const double *out = transport_read("plain", "tallies/middle/current-out/mean", "2");
    assert_close(*transport_read("plain", "tallies/from_left/current-out/mean", ""), out[0] + out[1], 1e-12);
}

static void another_seed_gives_other_numbers(void **state)
{
    (void)state;
    assert_ends(run_weft("run", CASE, "--out", "seed", "--set", "rng_seed=2"), 0, "");
    assert_true(*transport_read("seed", "tallies/balls/flux/mean", "") !=
                *transport_read("plain", "tallies/balls/flux/mean", ""));
}

static void small_banks_change_no_bit(void **state)
{
    (void)state;
    assert_ends(run_weft("run", CASE, "--out", "small", "--set", "bank_capacity=200"), 0, "");
    transport_assert_same("small", "plain");
}

/* For --device: the usual one, once for each rank. */
static const char *own_devices(int ranks)
{
    const int index = weft_context_device(trial_context())->index;
    return ranks == 1 ? formatted("%d", index) : formatted("%d,%s", index, own_devices(ranks - 1));
}

static void two_and_three_ranks_change_no_bit(void **state)
{
    (void)state;
    assert_ends(run_weft("run", CASE, "--out", "two", "--device", own_devices(2)), 0, "");
    transport_assert_same("two", "plain");
    assert_ends(
        run_weft("run", CASE, "--out", "three", "--device", own_devices(3), "--set", "bank_capacity=20"), 0,
        "");
    transport_assert_same("three", "plain");
    command plan = run_weft("plan", CASE, "--ranks", "3");
    assert_contains(plan.out, "split by item; the ranks exchange");
    assert_ends(plan, 0, "");
}

/* Each further program takes seconds to compile, so this varies several things at once. */
static void single_events_in_the_gpu_shape_change_no_bit(void **state)
{
    (void)state;
    assert_ends(command_run(WORDS("run", CASE, "--out", "events", "--no-fuse", "--shape", "gpu", "--set",
                                  "bank_capacity=700"),
                            WORDS("POCL_MAX_PTHREAD_COUNT=3", "POCL_CPU_MAX_CU_COUNT=3")),
                0, "");
    transport_assert_same("events", "plain");
}

static void the_exported_graph_gives_the_same_bits(void **state)
{
    (void)state;
    assert_ends(run_weft("plan", CASE, "--format", "graph", "--out", "graph"), 0, "");
    assert_ends(run_weft("run", "graph/graph.weft.json", "--out", "exported"), 0, "");
    transport_assert_same("exported", "plain");
}

/* The run writes its trace into a pipe, so it cannot end before the test has read that. */
static void a_killed_run_resumes_to_the_same_bits(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("trace", 0600), 0);
    command weft = command_start(
        WORDS("run", CASE, "--out", "killed", "--trace=trace", "--checkpoint-every", "1e-3"), NULL);
    FILE *trace = fopen("trace", "re");
    assert_non_null(trace);
    char line[1024];
    for (int lines = 0; lines < 100 || !scratch_exists("killed/checkpoint.weft"); lines++, usleep(1000))
        assert_non_null(fgets(line, sizeof line, trace));
    kill(weft.pid, SIGKILL);
    command_wait(&weft);
    fclose(trace);
    assert_ends(weft, -SIGKILL, "");
    assert_false(scratch_exists("killed/result.h5"));
    assert_int_equal(mkdir("moved", 0700), 0);
    assert_int_equal(link("killed/checkpoint.weft", "moved/checkpoint.weft"), 0);
    assert_ends(run_weft("run", CASE, "--out", "killed", "--resume"), 0, "resuming");
    transport_assert_same("killed", "plain");
    assert_ends(run_weft("run", CASE, "--out", "moved", "--resume", "--device", own_devices(2)), 0,
                "resuming");
    transport_assert_same("moved", "plain");
}

static void tallies_and_the_geometry_are_drawn(void **state)
{
    (void)state;
    assert_ends(run_weft("plot", "plain", "tallies/all/flux", "--out", "flux.svg"), 0, "");
    assert_file_contains("flux.svg", "time");
    assert_ends(run_weft("plot", "plain", "geometry", "--out", "geometry.svg"), 0, "");
    assert_file_contains("geometry.svg", ">b<");
    assert_ends(run_weft("plot", "plain"), 0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_population_follows_point_kinetics),
        cmocka_unit_test(track_lengths_go_with_volume),
        cmocka_unit_test(currents_go_with_area),
        cmocka_unit_test(tallies_and_the_geometry_are_drawn),
        cmocka_unit_test(another_seed_gives_other_numbers),
        cmocka_unit_test(small_banks_change_no_bit),
        cmocka_unit_test(two_and_three_ranks_change_no_bit),
        cmocka_unit_test(single_events_in_the_gpu_shape_change_no_bit),
        cmocka_unit_test(the_exported_graph_gives_the_same_bits),
        cmocka_unit_test(a_killed_run_resumes_to_the_same_bits),
    };
    return cmocka_run_group_tests(tests, run_once, scratch_leave);
}
