/* Wires and lumped elements against circuit theory, and their map. One run serves every test: small circuits
 * on the floor of a PEC box, switched on so slowly that they hardly disturb one another. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fdtd_testing.h"

enum { STEPS = 3000 };
static const double dt = 1e-11F, rise_time = 4e-9;

static double ramp(double time)
{
    return time < rise_time ? pow(sin(M_PI / 2 * time / rise_time), 2) : 1;
}

/* Wires: one volt behind 50 ohms feeds a junction at (3, 3, 4), from which 100 ohms in a terminal and 300
 * ohms spread along 6 cm lead to the walls; a current generator drives a wire from floor to ceiling. Lumped:
 * three bridges along x at z = 1, each with a source at x = 8 and an element at x = 9. */
static const char circuits[] =
    "{'general': {'numberOfSteps': 3000, 'additionalArguments': '-mapvtk'},"
    " 'mesh': {'grid': {'numberOfCells': [14, 16, 10], 'origin': [1, 2, 3]},"
    "  'coordinates': [{'id': 1, 'relativePosition': [3, 3, 0]}, {'id': 2, 'relativePosition': [3, 3, 4]},"
    "   {'id': 3, 'relativePosition': [0, 3, 4]}, {'id': 4, 'relativePosition': [3, 3, 10]},"
    "   {'id': 5, 'relativePosition': [3, 12, 10]}, {'id': 6, 'relativePosition': [3, 12, 0]},"
    "   {'id': 7, 'relativePosition': [9, 3, 0]}, {'id': 8, 'relativePosition': [9, 8, 0]}],"
    "  'elements': [{'id': 1, 'type': 'polyline', 'coordinateIds': [1, 2]},"
    "   {'id': 2, 'type': 'polyline', 'coordinateIds': [2, 3]},"
    "   {'id': 3, 'type': 'polyline', 'coordinateIds': [4, 2]},"
    "   {'id': 4, 'type': 'polyline', 'coordinateIds': [5, 6]},"
    "   {'id': 11, 'type': 'node', 'coordinateIds': [1]}, {'id': 13, 'type': 'node', 'coordinateIds': [3]},"
    "   {'id': 14, 'type': 'node', 'coordinateIds': [4]}, {'id': 15, 'type': 'node', 'coordinateIds': [5]},"
    "   {'id': 17, 'type': 'node', 'coordinateIds': [7]}, {'id': 18, 'type': 'node', 'coordinateIds': [8]},"
    "   {'id': 20, 'type': 'cell', 'intervals': [[[8, 3, 1], [9, 3, 1]], [[8, 8, 1], [9, 8, 1]],"
    "     [[8, 13, 1], [9, 13, 1]], [[11, 2, 6], [13, 4, 8]]]},"
    "   {'id': 21, 'type': 'cell', 'intervals': [[[8, 3, 0], [8, 3, 1]], [[8, 8, 0], [8, 8, 1]]]},"
    "   {'id': 22, 'type': 'cell', 'intervals': [[[8, 13, 0], [8, 13, 1]]]},"
    "   {'id': 23, 'type': 'cell', 'intervals': [[[9, 3, 1], [9, 3, 0]]]},"
    "   {'id': 24, 'type': 'cell', 'intervals': [[[9, 8, 0], [9, 8, 1]]]},"
    "   {'id': 25, 'type': 'cell', 'intervals': [[[9, 13, 0], [9, 13, 1]]]}]},"
    " 'materials': [{'id': 1, 'type': 'wire', 'radius': 1e-4},"
    "  {'id': 2, 'type': 'wire', 'radius': 2e-4, 'resistancePerMeter': 5000},"
    "  {'id': 3, 'type': 'terminal', 'terminations': [{'type': 'short'}]},"
    "  {'id': 4, 'type': 'terminal', 'terminations': [{'type': 'series', 'resistance': 50}]},"
    "  {'id': 5, 'type': 'terminal', 'terminations': [{'type': 'series', 'resistance': 100}]},"
    "  {'id': 6, 'type': 'pec'},"
    "  {'id': 7, 'type': 'lumped', 'model': 'resistor', 'resistance': 75, 'endTime': 2.9e-8},"
    "  {'id': 8, 'type': 'lumped', 'model': 'capacitor', 'capacitance': 1e-10, 'resistance': 40},"
    "  {'id': 9, 'type': 'lumped', 'model': 'inductor', 'inductance': 2e-6, 'resistance': 500}],"
    " 'materialAssociations': [{'materialId': 1, 'elementIds': [1], 'initialTerminalId': 4, 'endTerminalId': "
    "3},"
    "  {'materialId': 1, 'elementIds': [2], 'initialTerminalId': 3, 'endTerminalId': 5},"
    "  {'materialId': 2, 'elementIds': [3], 'initialTerminalId': 3, 'endTerminalId': 3},"
    "  {'materialId': 1, 'elementIds': [4], 'initialTerminalId': 3, 'endTerminalId': 4},"
    "  {'materialId': 6, 'elementIds': [20]}, {'materialId': 7, 'elementIds': [23]},"
    "  {'materialId': 8, 'elementIds': [24]}, {'materialId': 9, 'elementIds': [25]}],";

static const char sources_and_probes[] =
    " 'sources': [{'type': 'generator', 'field': 'voltage', 'magnitudeFile': 'ramp.exc', 'elementIds': [11]},"
    "  {'type': 'generator', 'field': 'current', 'magnitudeFile': 'weak.exc', 'elementIds': [15]},"
    "  {'type': 'nodalSource', 'magnitudeFile': 'weak.exc', 'elementIds': [21]},"
    "  {'type': 'nodalSource', 'magnitudeFile': 'ramp.exc', 'elementIds': [22], 'hardness': 'hard'}],"
    " 'probes': [{'name': 'feed', 'type': 'wire', 'field': 'current', 'elementIds': [11]},"
    "  {'name': 'load', 'type': 'wire', 'field': 'current', 'elementIds': [13]},"
    "  {'name': 'lossy', 'type': 'wire', 'field': 'current', 'elementIds': [14]},"
    "  {'name': 'forced', 'type': 'wire', 'field': 'current', 'elementIds': [15]},"
    "  {'name': 'r', 'type': 'point', 'elementIds': [17], 'directions': ['z']},"
    "  {'name': 'rc', 'type': 'point', 'elementIds': [18], 'directions': ['z']},"
    "  {'name': 'rl', 'type': 'bulkCurrent', 'elementIds': [25]}]}";

static const double weak_current = 1e-3;

static void write_ramp(const char *name, double height)
{
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    for (int row = 0; row < STEPS + 9; row++)
        fprintf(file, "%.9e %.9e\n", row * dt, height * ramp(row * dt));
    assert_int_equal(fclose(file), 0);
}

static int run_once(void **state)
{
    const int failed = scratch_enter(state);
    write_ramp("ramp.exc", 1);
    write_ramp("weak.exc", weak_current);
    fdtd_write_case("%s%s", circuits, sources_and_probes);
    fdtd_run();
    return failed;
}

/* The mean of 200 steps round a time, which hides the ringing of the box. */
static double value_near(const char *name, double time)
{
    const fdtd_dat dat = fdtd_read_dat("%s", name);
    assert_int_equal(dat.rows, STEPS + 1);
    double sum = 0;
    for (int row = -100; row < 100; row++)
        sum += dat.at[(int)(time / dt) + row][1];
    free(dat.at);
    return sum / 200;
}

static void a_junction_keeps_kirchhoffs_laws(void **state)
{
    (void)state;
    const double total = 1 / (50 + 1 / (1 / 100.0 + 1 / 300.0));
    assert_near(value_near("feed_Wz_3_3_0_s3", 2.5e-8), total, 2e-5 * total);
    assert_near(value_near("load_Wx_0_3_4_s10", 2.5e-8), 0.75 * total, 2e-5 * total);
    /* This wire runs towards the junction. */
    assert_near(value_near("lossy_Wz_3_3_9_s12", 2.5e-8), -0.25 * total, 2e-5 * total);
}

static void a_current_generator_forces_its_waveform_along_the_axis(void **state)
{
    (void)state;
    const fdtd_dat dat = fdtd_read_dat("forced_Wz_3_12_9_s20");
    assert_contains(dat.header, ".dat -E*dl Vplus Vminus Vplus-Vminus");
    for (int n = 0; n < STEPS; n++)
        assert_near((dat.at[n][1] + dat.at[n + 1][1]) / 2, -weak_current * ramp(n * dt), 1e-5 * weak_current);
    free(dat.at);
}

static void a_resistor_keeps_ohms_law_until_it_opens(void **state)
{
    (void)state;
    const double field = -75 * weak_current / 0.01;
    assert_near(value_near("r_Ez_9_3_0", 2.5e-8), field, 2e-5 * -field);
    const fdtd_dat dat = fdtd_read_dat("r_Ez_9_3_0");
    assert_near(dat.at[2899][1], field, 2e-4 * -field);
    /* Then the source charges the bridge's own capacitance, which is well below 1 pF. */
    assert_true(dat.at[STEPS][1] * 0.01 < -weak_current * 1e-9 / 1e-12);
    free(dat.at);
}

static void assert_settles(const char *name, double final, double time_constant)
{
    const double early = value_near(name, 6e-9) - final, late = value_near(name, 1e-8) - final;
    assert_near(4e-9 / log(early / late), time_constant, 0.02 * time_constant);
    assert_near(value_near(name, 2.8e-8), final, 3e-3 * fabs(final));
}

static void a_capacitor_charges_in_r_times_c(void **state)
{
    (void)state;
    assert_settles("rc_Ez_9_8_0", -40 * weak_current / 0.01, 40 * 1e-10);
}

static void an_inductors_current_rises_in_l_over_r(void **state)
{
    (void)state;
    assert_settles("rl_Jz_9_13_0__9_13_0", 0.01 / 500, 2e-6 / 500);
}

static void the_map_shows_each_edge_and_face_but_no_inside(void **state)
{
    (void)state;
    char *map = scratch_read("out/case_map.vtk");
    /* The first bridge, in metres; a face of the PEC cube. */
    assert_contains(map, "\n1.08 2.03 3.01\n1.09 2.03 3.01\n");
    assert_contains(map, "\n1.11 2.02 3.06\n1.11 2.03 3.06\n1.11 2.03 3.07\n1.11 2.02 3.07\n");

    assert_contains(map, "LOOKUP_TABLE default\n");
    char *next = strstr(map, "LOOKUP_TABLE default\n") + strlen("LOOKUP_TABLE default\n");
    int counts[8] = {0};
    for (long kind; (kind = strtol(next, &next, 10)) != 0; counts[kind]++)
        assert_in_range(kind, 1, 7);
    /* The skin of a cube of 2 x 2 x 2 cells has 48 edges and 24 faces. */
    const int wanted[8] = {[1] = 3 + 48 + 24, [5] = 3, [6] = 3, [7] = 4 + 3 + 6 + 10};
    assert_memory_equal(counts, wanted, sizeof wanted);
    assert_contains(map, "CELL_DATA 104\n");
    free(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_junction_keeps_kirchhoffs_laws),
        cmocka_unit_test(a_current_generator_forces_its_waveform_along_the_axis),
        cmocka_unit_test(a_resistor_keeps_ohms_law_until_it_opens),
        cmocka_unit_test(a_capacitor_charges_in_r_times_c),
        cmocka_unit_test(an_inductors_current_rises_in_l_over_r),
        cmocka_unit_test(the_map_shows_each_edge_and_face_but_no_inside),
    };
    return cmocka_run_group_tests(tests, run_once, scratch_leave);
}
