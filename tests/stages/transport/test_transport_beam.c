/* A beam through a void into an absorber whose face recedes, with each history a sample. */
#include <math.h>
#include <string.h>

#include "transport_testing.h"

#define CASE "beam.transport.json"
#define BEAM "{'position': [0, 0, 0], 'direction': [5, 0, 0]}"

/* The face is at 0.7 after 0.2 s. It then moves at 1, and the beam, of speed 2, meets it at x = 1. */
static const char beam[] =
    "{'materials': {'void': {'speed': [2]}, 'absorber': {'capture': [0.8], 'speed': [4]}},"
    " 'surfaces': {'back': {'type': 'PlaneX', 'x': 0, 'boundary_condition': 'vacuum'}, 'end': {'type': "
    "'PlaneX', 'x': 3, 'boundary_condition': 'vacuum'},"
    "   'face': {'type': 'PlaneX', 'x': 0.65, 'move': {'velocities': [[0.25, 0, 0], [1, 7, 0]], 'durations': "
    "[0.2, 0.35]}}},"
    " 'cells': {'gap': {'region': '+back & -face', 'fill': 'void'}, 'slab': {'region': '+face & -end', "
    "'fill': 'absorber'}},"
    " 'sources': [" BEAM "], 'meshes': {'x': {'type': 'MeshUniform', 'x': [0.5, 0.5, 4]}},"
    " 'tallies': {'depth': {'scores': ['flux', 'density'], 'mesh': 'x'}, 'exit': {'scores': ['current-net'], "
    "'surface': 'end'}},"
    " 'settings': {'N_particle': 100001}}";

static void the_beam_is_attenuated_from_where_it_meets_the_face(void **state)
{
    (void)state;
    scratch_write_json(CASE, beam);
    assert_ends(run_weft("run", CASE), 0, "");
    double flux[4] = {0.5}, density[4] = {0.25};
    for (int n = 1; n < 4; n++) {
        flux[n] = (exp(-0.4 * (n - 1)) - exp(-0.4 * n)) / 0.8;
        density[n] = flux[n] / 4;
    }
    transport_assert_estimates("beam.out", "depth/flux", "4", flux, 0.01);
    transport_assert_estimates("beam.out", "depth/density", "4", density, 0.01);
    transport_assert_estimates("beam.out", "exit/current-net", "", &(double){exp(-1.6)}, 0.01);

    /* Each history scores 0 or 1, so the mean fixes the error. */
    const double share = *transport_read("beam.out", "tallies/exit/current-net/mean", "");
    assert_close(share * 100001, round(share * 100001), 1e-12);
    assert_close(*transport_read("beam.out", "tallies/exit/current-net/sdev", ""),
                 sqrt(share * (1 - share) / 100000), 1e-14);
    assert_true(*transport_read("beam.out", "runtime/total", "1") > 0);
}

/* The beam has mu = 0 and azimuth 0, and meets the planes at 0.25 and 1 s. Neither 0.1 nor 0.2 divided by
 * the width of these bins rounds to a whole number. */
static void a_bin_holds_its_lower_edge(void **state)
{
    (void)state;
    scratch_write_json(
        CASE,
        "{'materials': {'void': {}}, 'sources': [" BEAM "], 'settings': {'N_particle': 4, 'N_batch': 2},"
        " 'surfaces': {'a': {'type': 'PlaneX', 'x': 0.25}, 'b': {'type': 'PlaneX', 'x': 1}},"
        " 'cells': {'near': {'region': '-a', 'fill': 'void'}, 'far': {'region': '-b | +b', 'fill': 'void'}},"
        " 'tallies': {'mu': {'scores': ['flux'], 'mu': [-0.1, 0, 0.1, 0.2]},"
        "   'azi': {'scores': ['flux'], 'azi': [-0.2, -0.1, 0, 0.1]},"
        "   'a': {'scores': ['current-out'], 'surface': 'a', 'time': [0, 0.25, 0.5, 0.75, 1]},"
        "   'b': {'scores': ['current-out'], 'surface': 'b', 'time': [0, 0.5, 1]}}}");
    assert_ends(run_weft("run", CASE), 0, "");
    transport_assert_estimates("beam.out", "mu/flux", "3", (double[]){0, 1, 0}, 0);
    transport_assert_estimates("beam.out", "azi/flux", "3", (double[]){0, 0, 1}, 0);
    transport_assert_estimates("beam.out", "a/current-out", "4", (double[]){0, 1, 0, 0}, 0);
    transport_assert_estimates("beam.out", "b/current-out", "2", (double[]){0, 0}, 0);
}

static int count_lines(const char *text, const char *start)
{
    int count = 0;
    for (; (text = strstr(text, start)); text++)
        count++;
    return count;
}

static void a_few_lost_particles_are_counted_and_named(void **state)
{
    (void)state;
    write_merged_json(CASE, beam, "{'sources': [" BEAM ", {'position': [-7, 0, 0], 'probability': 5e-5}]}");
    command weft = run_weft("run", CASE);
    const double lost = *transport_read("beam.out", "lost_particles", "");
    assert_in_range(lost, 1, 10);
    assert_int_equal(count_lines(weft.err, "lost particle: batch 0, history "), lost);
    assert_ends(weft, 0, "at (-7, 0, 0)");
}

static void many_that_would_fly_for_ever_end_the_run(void **state)
{
    (void)state;
    write_merged_json(CASE, beam, "{'sources': [{'position': [0.25, 0, 0], 'direction': [0, 0, 1]}]}");
    command weft = run_weft("run", CASE);
    assert_int_equal(count_lines(weft.err, "lost particle: "), 10);
    assert_contains(weft.err, "history 9, at (0.25, 0, 0), direction (0.000000, 0.000000, 1.000000)");
    assert_ends(weft, 1, "particles are lost, and at most 10 may be");
    assert_false(scratch_exists("beam.out/result.h5"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_beam_is_attenuated_from_where_it_meets_the_face),
        scratch_test(a_bin_holds_its_lower_edge),
        scratch_test(a_few_lost_particles_are_counted_and_named),
        scratch_test(many_that_would_fly_for_ever_end_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
