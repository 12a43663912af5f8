/* Sources and probes against the laws that the Yee grid keeps exactly, and the files that they write. One
 * run, on a grid that is graded along x, serves every test. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "fdtd_testing.h"
#include "support/results.h"

enum { STEPS = 100, STAIRS = 30 };
static const double dt = 1e-11F;

/* Element 1 is a soft source down z at (3, 2), and 2 a hard one on a staircase in the plane y = 5, which the
 * polyline 3 follows. 4 is a closed polyline round the face of Hy(3, 2, 20). */
static void write_case(void)
{
    char *text[3];
    size_t sizes[3];
    FILE *lists[3];
    for (int i = 0; i < 3; i++)
        lists[i] = open_memstream(&text[i], &sizes[i]);
    for (int v = 0; v <= 2 * STAIRS; v++) {
        const int i = 2 + (v + 1) / 2 % 2, k = 2 + v / 2;
        fprintf(lists[0], ", {'id': %d, 'relativePosition': [%d, 5, %d]}", 100 + v, i, k);
        fprintf(lists[1], "%s%d", v ? ", " : "", 100 + v);
        if (v > 0)
            fprintf(lists[2], "%s[[%d, 5, %d], [%d, 5, %d]]", v > 1 ? ", " : "", 2 + v / 2 % 2,
                    2 + (v - 1) / 2, i, k);
    }
    for (int i = 0; i < 3; i++)
        fclose(lists[i]);
    fdtd_write_case(
        "{'mesh': {'grid': {'numberOfCells': [6, 7, 40], 'steps': {'x': [0.01, 0.01, 0.012, 0.016, 0.02, "
        "0.02]}},"
        "  'coordinates': [{'id': 1, 'relativePosition': [3, 2, 20]}, {'id': 2, 'relativePosition': [3, 2, "
        "21]},"
        "   {'id': 3, 'relativePosition': [4, 2, 21]}, {'id': 4, 'relativePosition': [4, 2, 20]}%s],"
        "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[3, 2, 38], [3, 2, 2]]]},"
        "   {'id': 2, 'type': 'cell', 'intervals': [%s]}, {'id': 3, 'type': 'polyline', 'coordinateIds': "
        "[%s]},"
        "   {'id': 4, 'type': 'polyline', 'coordinateIds': [1, 2, 3, 4, 1]},"
        "   {'id': 5, 'type': 'node', 'coordinateIds': [1]}, {'id': 6, 'type': 'node', 'coordinateIds': [4]},"
        "   {'id': 7, 'type': 'cell', 'intervals': [[[3, 2, 20], [5, 3, 20]]]}]},"
        " 'sources': [{'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1]},"
        "  {'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [2], 'hardness': 'hard'}],"
        " 'probes': [{'name': 'e', 'type': 'point', 'elementIds': [5], 'directions': ['z'], 'domain':"
        "   {'type': 'timeFrequency', 'initialFrequency': 1e8, 'finalFrequency': 1e10, "
        "'numberOfFrequencies': 4,"
        "    'frequencySpacing': 'logarithmic'}},"
        "  {'name': 'next * \\\"e\\\" %%s', 'type': 'point', 'elementIds': [6], 'directions': ['z']},"
        "  {'name': 'h', 'type': 'point', 'elementIds': [5], 'field': 'magnetic', 'directions': ['y']},"
        "  {'name': 'window', 'type': 'point', 'elementIds': [5], 'directions': ['z'],"
        "   'domain': {'initialTime': 1.05e-10, 'finalTime': 5e-10, 'samplingPeriod': 4.5e-11}},"
        "  {'name': 'stack', 'type': 'bulkCurrent', 'elementIds': [1]},"
        "  {'name': 'ring', 'type': 'bulkCurrent', 'elementIds': [7]},"
        "  {'name': 'face', 'type': 'line', 'elementIds': [4]},"
        "  {'name': 'stairs', 'type': 'line', 'elementIds': [3], 'domain': {'type': 'frequency',"
        "   'initialFrequency': 0, 'finalFrequency': 4e9, 'numberOfFrequencies': 4, 'magnitudeFile': "
        "'pulse.exc'}}]}",
        text[0], text[2], text[1]);
    for (int i = 0; i < 3; i++)
        free(text[i]);
}

static int run_once(void **state)
{
    const int failed = scratch_enter(state);
    write_case();
    fdtd_run();
    return failed;
}

/* The displacement current through an edge, from the step after n. */
static double displacement_current(const fdtd_dat *e, int n, double area)
{
    return EPS0 * area * (e->at[n + 1][1] - e->at[n][1]) / dt;
}

static void bulk_currents_keep_amperes_law(void **state)
{
    (void)state;
    const fdtd_dat e = fdtd_read_dat("e_log__Ez_3_2_20"), next = fdtd_read_dat("next * \"e\" %%s_Ez_4_2_20");
    const fdtd_dat stack = fdtd_read_dat("stack_Jz_3_2_20__3_2_20"),
                   ring = fdtd_read_dat("ring_Jz_3_2_20__4_2_20");
    assert_true(fabs(fdtd_peak(&stack, 1, 0, 1)) > 0.1);
    for (int n = 0; n < STEPS; n++) {
        const double own = displacement_current(&e, n, 0.014 * 0.01) - fdtd_pulse((n + 1) * dt);
        assert_near(stack.at[n][1], own, 1e-5);
        assert_near(ring.at[n][1], own + displacement_current(&next, n, 0.018 * 0.01), 1e-5);
    }
    assert_true(scratch_exists("out/case.fdtd_stack_Jz_3_2_37__3_2_37.dat"));
    assert_false(scratch_exists("out/case.fdtd_stack_Jz_3_2_38__3_2_38.dat"));
    free(e.at);
    free(next.at);
    free(stack.at);
    free(ring.at);
}

static void a_closed_line_keeps_faradays_law(void **state)
{
    (void)state;
    const fdtd_dat face = fdtd_read_dat("face_LI_3_2_20"), h = fdtd_read_dat("h_Hy_3_2_20");
    const double peak = fabs(fdtd_peak(&face, 1, 0, 1));
    assert_true(peak > 1);
    for (int n = 1; n <= STEPS; n++)
        assert_near(face.at[n][1], -MU0 * 0.016 * 0.01 * (h.at[n][1] - h.at[n - 1][1]) / dt, 1e-4 * peak);
    free(face.at);
    free(h.at);
}

static void a_hard_source_sets_the_voltage_along_a_staircase(void **state)
{
    (void)state;
    const double length = STAIRS * (0.012 + 0.01);
    const fdtd_dat stairs = fdtd_read_dat("stairs_LI_2_5_2");
    assert_int_equal(stairs.rows, STEPS + 1);
    for (int n = 0; n <= STEPS; n++)
        assert_near(stairs.at[n][1], length * fdtd_pulse(n * dt), 1e-5);

    const fdtd_dat pulse = fdtd_read_dat("stairs_LI_2_5_2_normalization_df");
    const fdtd_dat transfer = fdtd_read_dat("stairs_LI_2_5_2_tr");
    assert_int_equal(transfer.rows, 6);
    for (int row = 0; row < transfer.rows; row++) {
        const double f = row * 1e9;
        assert_near(pulse.at[row][0], f, 1e3);
        assert_near(pulse.at[row][1], 1e-10 * sqrt(M_PI) * exp(-pow(M_PI * f * 1e-10, 2)), 1e-15);
        assert_near(remainder(pulse.at[row][2] + 2 * M_PI * f * 4e-10, 2 * M_PI), 0, 1e-5);
        assert_near(transfer.at[row][1], 20 * log10(length), 1e-4);
        assert_near(transfer.at[row][2], 0, 1e-5);
    }
    free(stairs.at);
    free(pulse.at);
    free(transfer.at);
}

static void a_spectrum_is_the_fourier_sum_without_the_last_step(void **state)
{
    (void)state;
    const fdtd_dat e = fdtd_read_dat("e_log__Ez_3_2_20"), spectrum = fdtd_read_dat("e_log__Ez_3_2_20_df");
    assert_contains(spectrum.header,
                    " case.fdtd_e_log__Ez_3_2_20.dat_Mod case.fdtd_e_log__Ez_3_2_20.dat_Phase");
    assert_int_equal(spectrum.rows, 6);
    for (int row = 0; row < spectrum.rows; row++) {
        const double f = spectrum.at[row][0];
        assert_near(f / pow(10, 8 + row / 2.0), 1, 1e-5);
        double complex sum = 0;
        for (int n = 0; n < STEPS; n++)
            sum += dt * e.at[n][1] * cexp(-2 * M_PI * I * f * n * dt);
        assert_near(cabs(spectrum.at[row][1] * cexp(I * spectrum.at[row][2]) / sum - 1), 0, 1e-5);
    }
    free(e.at);
    free(spectrum.at);
}

static void a_window_lists_every_fourth_step_between_its_times(void **state)
{
    (void)state;
    const fdtd_dat e = fdtd_read_dat("e_log__Ez_3_2_20"), window = fdtd_read_dat("window_Ez_3_2_20");
    assert_int_equal(window.rows, 10);
    for (int row = 0; row < window.rows; row++)
        assert_memory_equal(window.at[row], e.at[12 + 4 * row], sizeof *window.at);
    free(e.at);
    free(window.at);
}

static void the_exported_graph_gives_the_same_arrays(void **state)
{
    (void)state;
    assert_succeeds(run_weft("plan", "case.fdtd.json", "--format", "graph", "--out", "graph"));
    assert_succeeds(run_weft("run", "graph/graph.weft.json", "--out", "again"));
    assert_same_results("again/result.h5", "out/result.h5", 0, "graph");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bulk_currents_keep_amperes_law),
        cmocka_unit_test(a_closed_line_keeps_faradays_law),
        cmocka_unit_test(a_hard_source_sets_the_voltage_along_a_staircase),
        cmocka_unit_test(a_spectrum_is_the_fourier_sum_without_the_last_step),
        cmocka_unit_test(a_window_lists_every_fourth_step_between_its_times),
        cmocka_unit_test(the_exported_graph_gives_the_same_arrays),
    };
    return cmocka_run_group_tests(tests, run_once, scratch_leave);
}
