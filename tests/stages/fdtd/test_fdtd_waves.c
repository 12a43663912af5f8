/* Whole runs against closed forms. */
#include <math.h>
#include <stdlib.h>

#include "fdtd_testing.h"

/* A wave along z with E along x, launched at node 20 of a column of 2 x 2 x 300 cells of 2 mm. Element 2 is
 * its upper half. The probes are behind the source and at node 200. */
static void write_column(const char *x_walls, const char *y_walls, const char *lower, const char *upper,
                         const char *materials)
{
    fdtd_write_case(
        "{'general': {'numberOfSteps': 2000, 'timeStep': 3e-12},"
        " 'boundary': {'all': null, 'xLower': {'type': '%s'}, 'xUpper': {'type': '%s'},"
        "  'yLower': {'type': '%s'}, 'yUpper': {'type': '%s'}, 'zLower': {%s}, 'zUpper': {%s}},"
        " 'mesh': {'grid': {'numberOfCells': [2, 2, 300], 'steps': {'x': [0.002], 'y': [0.002], 'z': "
        "[0.002]}},"
        "  'coordinates': [{'id': 1, 'relativePosition': [1, 1, 10]}, {'id': 2, 'relativePosition': [0, 2, "
        "200]}],"
        "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[0, 0, 20], [3, 3, 301]]]},"
        "   {'id': 2, 'type': 'cell', 'intervals': [[[0, 0, 150], [2, 2, 300]]]},"
        "   {'id': 3, 'type': 'node', 'coordinateIds': [1]}, {'id': 4, 'type': 'node', 'coordinateIds': "
        "[2]}]},"
        " 'sources': [{'type': 'planewave', 'magnitudeFile': 'pulse.exc', 'elementIds': [1],"
        "  'direction': {'theta': 0, 'phi': 0}, 'polarization': {'theta': 1.57079633, 'phi': 0}}],"
        " 'probes': [{'name': 'behind', 'type': 'point', 'elementIds': [3], 'directions': ['x']},"
        "  {'name': 'ahead', 'type': 'point', 'elementIds': [4], 'directions': ['x']}]%s}",
        x_walls, x_walls, y_walls, y_walls, lower, upper, materials);
}

static void a_half_space_reflects_as_fresnel_says_and_mur_absorbs_in_it(void **state)
{
    (void)state;
    write_column("periodic", "periodic", "'type': 'mur'", "'type': 'mur'",
                 ", 'materials': [{'id': 1, 'type': 'isotropic', 'relativePermittivity': 2.25}],"
                 " 'materialAssociations': [{'materialId': 1, 'elementIds': [2]}]");
    fdtd_run();
    const fdtd_dat behind = fdtd_read_dat("behind_Ex_1_1_10"), ahead = fdtd_read_dat("ahead_Ex_0_2_200");
    const double index = 1.5;
    assert_near(fdtd_peak(&behind, 1, 0, 1), (1 - index) / (1 + index), 0.002);
    assert_near(fdtd_peak(&ahead, 1, 0, 1), 2 / (1 + index), 0.002);
    assert_near(fdtd_peak(&ahead, 1, 2.5e-9, 1), 0, 0.002);
    free(behind.at);
    free(ahead.at);
}

static void a_thick_pml_returns_its_design_reflection(void **state)
{
    (void)state;
    write_column("pec", "pmc", "'type': 'pml', 'layers': 10, 'order': 3",
                 "'type': 'pml', 'layers': 100, 'reflection': 0.05", "");
    fdtd_run();
    const fdtd_dat ahead = fdtd_read_dat("ahead_Ex_0_2_200");
    assert_near(fdtd_peak(&ahead, 1, 0, 3e-9), 1, 0.002);
    /* On the grid the layer is a little stronger than designed. It ends half a cell late, at full strength,
     * and its recursion turns each x = sigma dt / eps0 into exp(x) - 1. */
    const double layers = 100, order = 2, courant = LIGHT_SPEED * 3e-12 / 0.002;
    const double half_cell = (order + 1) / (2 * layers), largest_x = -log(0.05) * half_cell * courant;
    const double recursion = largest_x * (order + 1) / (2 * (2 * order + 1));
    assert_near(fdtd_peak(&ahead, 1, 3e-9, 1), pow(0.05, 1 + half_cell + recursion), 5e-4);
    free(ahead.at);
}

/* The exact frequency of a mode on the Yee grid, in a box of 12 x 9 x 8 cells of 1 cm. */
static double mode_frequency(const int mode[3], double dt)
{
    const int cells[3] = {12, 9, 8};
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += pow(sin(M_PI * mode[axis] / (2 * cells[axis])) / 0.01, 2);
    return asin(LIGHT_SPEED * dt * sqrt(sum)) / (M_PI * dt);
}

static void a_cavity_rings_at_its_modes(void **state)
{
    (void)state;
    fdtd_write_case(
        "{'general': {'numberOfSteps': 8000, 'timeStep': 1.5e-11},"
        " 'mesh': {'grid': {'numberOfCells': [12, 9, 8]},"
        "  'coordinates': [{'id': 1, 'relativePosition': [9, 6, 5]}, {'id': 2, 'relativePosition': [9, 6, "
        "6]}],"
        "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[4, 3, 1], [4, 3, 2]]]},"
        "   {'id': 2, 'type': 'node', 'coordinateIds': [1]}]},"
        " 'sources': [{'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1]}],"
        " 'probes': [{'name': 'p', 'type': 'point', 'elementIds': [2], 'directions': ['z'], 'domain':"
        "  {'type': 'frequency', 'initialFrequency': 2e9, 'finalFrequency': 3.2e9, 'numberOfFrequencies': "
        "1200}}]}");
    fdtd_run();
    const fdtd_dat spectrum = fdtd_read_dat("p_Ez_9_6_5_df");
    const int modes[][3] = {{1, 1, 0}, {1, 1, 1}, {2, 1, 0}};
    for (size_t m = 0; m < WEFT_COUNT(modes); m++) {
        const double exact = mode_frequency(modes[m], 1.5e-11);
        assert_near(fdtd_peak(&spectrum, 1, exact - 1.5e6, exact + 1.5e6),
                    fdtd_peak(&spectrum, 1, exact - 1e7, exact + 1e7), 0);
        assert_true(fdtd_peak(&spectrum, 1, exact - 1e6, exact + 1e6) >
                    10 * fdtd_peak(&spectrum, 1, 2.4e9, 2.6e9));
    }
    free(spectrum.at);
}

static void an_oblique_wave_fills_its_box_and_stays_in_it(void **state)
{
    (void)state;
    const double theta = 2.2, phi = 4, step = 0.002, dt = 3e-12;
    fdtd_write_case("{'general': {'numberOfSteps': 300, 'timeStep': %g},"
                    " 'mesh': {'grid': {'steps': {'x': [%g], 'y': [%g], 'z': [%g]}},"
                    "  'coordinates': [{'id': 1, 'relativePosition': [4, 5, 6]}, {'id': 2, "
                    "'relativePosition': [1, 5, 6]}],"
                    "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[2, 2, 2], [9, 9, 9]]]},"
                    "   {'id': 2, 'type': 'node', 'coordinateIds': [1]}, {'id': 3, 'type': 'node', "
                    "'coordinateIds': [2]}]},"
                    " 'sources': [{'type': 'planewave', 'magnitudeFile': 'pulse.exc', 'elementIds': [1],"
                    "  'direction': {'theta': %g, 'phi': %g}, 'polarization': {'theta': %.17g, 'phi': %g}}],"
                    " 'probes': [{'name': 'in', 'type': 'point', 'elementIds': [2], 'directions': ['z']},"
                    "  {'name': 'out', 'type': 'point', 'elementIds': [3], 'directions': ['z']}]}",
                    dt, step, step, step, theta, phi, theta - M_PI / 2, phi);
    fdtd_run();
    const fdtd_dat in = fdtd_read_dat("in_Ez_4_5_6"), out = fdtd_read_dat("out_Ez_1_5_6");
    assert_string_equal(in.header, "t case.fdtd_in_Ez_4_5_6.dat incid");
    /* The wave runs down all three axes, from node (9, 9, 9). */
    const double delay =
        step * ((4 - 9) * sin(theta) * cos(phi) + (5 - 9) * sin(theta) * sin(phi) + (6.5 - 9) * cos(theta)) /
        LIGHT_SPEED;
    assert_int_equal(in.rows, 301);
    for (int n = 0; n < in.rows; n++) {
        assert_near(in.at[n][2], sin(theta) * fdtd_pulse(n * dt - delay), 2e-4);
        assert_near(in.at[n][1], sin(theta) * fdtd_pulse((n + 0.5) * dt - delay), 2e-3);
        assert_near(out.at[n][1], 0, 1e-4);
    }
    free(in.at);
    free(out.at);
}

static void fields_that_blow_up_fail_the_run(void **state)
{
    (void)state;
    fdtd_write_case(
        "{'materials': [{'id': 1, 'type': 'isotropic', 'relativePermittivity': 0.01}],"
        " 'materialAssociations': [{'materialId': 1, 'elementIds': [3]}],"
        " 'sources': [{'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1]}]}");
    command run = run_weft("run", "case.fdtd.json", "--out", "out");
    assert_exit(&run, 1);
    assert_contains(run.err, "no longer finite");
    assert_int_equal(scratch_count_entries("out"), 0);
    command_release(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_half_space_reflects_as_fresnel_says_and_mur_absorbs_in_it),
        scratch_test(a_thick_pml_returns_its_design_reflection),
        scratch_test(a_cavity_rings_at_its_modes),
        scratch_test(an_oblique_wave_fills_its_box_and_stays_in_it),
        scratch_test(fields_that_blow_up_fail_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
