/* Free flights of 10 s through a void, at speed 1. Each of five equally likely sources has a group of its
 * own. */
#include "transport_testing.h"

#define CASE "flights.transport.json"

static const char flights[] =
    "{'materials': {'void': {'speed': [1, 1, 1, 1, 1]}},"
    " 'surfaces': {"
    "   'ball': {'type': 'Sphere', 'radius': 1, 'move': {'velocities': [[0, -1, 0]], 'durations': [99]}},"
    "   'ring': {'type': 'TorusZ', 'B': 200, 'R': 2, 'r': 0.5,"
    "     'move': {'velocities': [[0.5, 0, 0]], 'durations': [9.5]}}},"
    " 'cells': {'ring': {'region': '-ring', 'fill': 'void'}, 'ball': {'region': '-ball', 'fill': 'void'},"
    "   'gap': {'region': '+ball', 'fill': 'void'},"
    "   'rest': {'region': '+ring', 'fill': 'turned', 'translation': [0, 100, 0], 'rotation': [0, 0, 90]}},"
    " 'universes': {'turned': ['ball', 'gap']}, 'root': ['ring', 'rest'],"
    " 'sources': [{'position': [0, 0, 0], 'white_direction': [0, 0, 2]},"
    "   {'direction': [3, 0, 0], 'polar_cosine': [0, 1], 'azimuthal': [1.5707963267949, 3.1415926535898],"
    "     'energy_group': 1},"
    "   {'direction': [0, 0, 1], 'time': [0, 2], 'move': {'velocities': [[0, 1, 0]], 'durations': [1]},"
    "     'energy_group': 2},"
    "   {'position': [-5, 100, 0], 'direction': [1, 0, 0], 'energy_group': 3},"
    "   {'position': [-3, 200, 0], 'direction': [1, 0, 0], 'energy_group': 4}],"
    " 'meshes': {'y': {'type': 'MeshUniform', 'y': [0, 0.5, 3]}},"
    " 'tallies': {'white': {'scores': ['flux'], 'energy': [0, 1], 'mu': [-1, 0, 0.5, 1]},"
    "   'fan': {'scores': ['flux'], 'energy': [1, 2], 'mu': [0, 0.5, 1], 'azi': [-1.5707963267949, 0, 3]},"
    "   'trail': {'scores': ['flux'], 'energy': [2, 3], 'mesh': 'y'},"
    "   'ball': {'scores': ['flux'], 'cell': 'ball'}, 'ring': {'scores': ['flux'], 'cell': 'ring'},"
    "   'beams': {'scores': ['flux'], 'energy': [3, 4, 5]}},"
    " 'settings': {'N_particle': 5000, 'N_batch': 40, 'time_boundary': 10}}";

static int run_once(void **state)
{
    scratch_enter(state);
    scratch_write_json(CASE, flights);
    assert_ends(run_weft("run", CASE, "--out", "out"), 0, "");
    return 0;
}

static void a_white_source_follows_the_cosine_law(void **state)
{
    (void)state;
    transport_assert_estimates("out", "white/flux", "3", (double[]){0, 0.5, 1.5}, 0.02);
}

/* About x, the azimuth runs from y through z to -y. So the source fills one octant evenly. */
static void angles_count_from_the_direction(void **state)
{
    (void)state;
    transport_assert_estimates("out", "fan/flux", "2x2", (double[]){1, 0, 1, 0}, 0.02);
}

/* Half the births come after the source has stopped, on the edge at y = 1. */
static void a_moving_source_leaves_a_trail(void **state)
{
    (void)state;
    transport_assert_estimates("out", "trail/flux", "3", (double[]){9.75 / 20, 9.25 / 20, 8.5 / 10}, 0.02);
}

/* The ball moves along -y of its turned universe, which is against the beam. The ring flees at half the
 * beam's speed, so the beam is inside from 1 to 3 s, and from 9 s on. */
static void time_inside_a_moving_body_goes_with_the_relative_speed(void **state)
{
    (void)state;
    const double *beams = transport_read("out", "tallies/beams/flux/mean", "2");
    assert_close(*transport_read("out", "tallies/ball/flux/mean", "") / beams[0], 0.1, 1e-8);
    assert_close(*transport_read("out", "tallies/ring/flux/mean", "") / beams[1], 0.3, 1e-8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_white_source_follows_the_cosine_law),
        cmocka_unit_test(angles_count_from_the_direction),
        cmocka_unit_test(a_moving_source_leaves_a_trail),
        cmocka_unit_test(time_inside_a_moving_body_goes_with_the_relative_speed),
    };
    return cmocka_run_group_tests(tests, run_once, scratch_leave);
}
