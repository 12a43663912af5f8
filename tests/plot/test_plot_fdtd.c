/* Pictures of an FDTD run's own files. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plot/plot_testing.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

static const struct trace_case {
    const char *name; /* of the file, after its stem */
    const char *rows, *labels[3];
} trace_cases[] = {
    {"a b_Ez_1_2_3.dat", "0 0 0\n2e-9 .3E+001 1\n", {"Time (ns)", "Ez (V/m)", "incident"}},
    {"Ex_1_Hy_1_2_3.dat", "0 0\n2e-6 4e-3\n", {"Time (µs)", "Hy (mA/m)", "Ex_1_Hy_1_2_3"}},
    {"loop_Jx_1_2_3__1_5_6.dat", "0 0\n2 4\n", {"Time (s)", "Current along x (A)", "4.0"}},
    {"gap_LI_1_2_3.dat", "0 0\n2 4e3\n", {"Time (s)", "Voltage (kV)", "4.0"}},
    {"feed_Wz_1_2_3_s8.dat", "0 0 0 0 0 0\n1 2 3 4 5 6\n", {"Current (A)", "Voltage (V)", "V+ - V-"}},
    {"p_Ez_1_2_3_df.dat", "1e8 1e-9 0\n5e8 1e-12 3\n", {"Frequency (MHz)", "1e-11", "Phase (degrees)"}},
    {"p_log__Ez_1_2_3_tr.dat", "1e6 -20 0\n1e9 3 1\n", {"Frequency (Hz)", "1e7", "Ez / source (dB)"}},
    {"one_FF_1_1_1__5_5_5.dat",
     "1e9 0 0 1 0 0 0 1 1\n2e9 0 0 1 0 0 0 1 100\n",
     {"Frequency (GHz)", "RCS (dBsm)", "20"}},
};

static void has_units(void **state)
{
    const struct trace_case *row = *state;
    char path[128], text[256];
    snprintf(path, sizeof path, "run/case.fdtd_%s", row->name);
    snprintf(text, sizeof text, "t titles\n%s", row->rows);
    scratch_write(path, text);
    plot_run(path + strlen("run/"), "--out", "a.svg");
    for (size_t i = 0; i < WEFT_COUNT(row->labels); i++)
        assert_true(plot_label_place("a.svg", row->labels[i], 'x') > 0);
}

/* One lobe, at theta = 90 degrees and phi = 180. */
static void write_lobe(double unit)
{
    FILE *file = fopen("run/case.fdtd_far_FF_1_1_1__5_5_5.dat", "w");
    assert_non_null(file);
    fputs("titles\n", file);
    for (int theta = 0; theta <= 180; theta += 10)
        for (int phi = 0; phi < 360; phi += 90)
            fprintf(file, "3e8 %.9g %.9g %d 0 0 0 1 %d\n", theta * unit, phi * unit,
                    theta == 90 && phi == 180, theta == 90 && phi == 180);
    fclose(file);
}

static void a_lobe_points_its_way_in_either_unit(void **state)
{
    (void)state;
    for (int in_degrees = 0; in_degrees < 2; in_degrees++) {
        scratch_write_json("run/run.json", in_degrees ? "{'params': {'farfield_angles': 'degrees'}}" : "{}");
        write_lobe(in_degrees ? 1 : M_PI / 180);
        plot_run("far", "--out", "a.svg");
        plot_run("far", "--out", "a.png");
        const double centre = plot_label_place("a.svg", "0°", 'x');
        const plot_patch lobe = plot_find_colour("a.png", 0x0072b2, plot_label_place("a.svg", "90°", 'x'));
        assert_near(lobe.top, plot_label_place("a.svg", "-90°", 'y'), 3);
        assert_near(lobe.left, plot_label_place("a.svg", "-90°", 'x'), 25);
        assert_near(lobe.right, centre, 3);
        assert_file_contains("a.svg", ">300 MHz<");
    }
}

static void a_movie_counts_in_the_grids_indices(void **state)
{
    (void)state;
    const char *path = "run/case.fdtd_film_MH_10_20_30__12_21_31_time.h5";
    double values[2][2][2][3] = {0};
    values[1][0][1][2] = 5e-3;
    plot_write_dataset(path, "data", SHAPE(2, 2, 2, 3), values[0][0][0]);
    plot_write_dataset(path, "Time", SHAPE(2), (double[]){0, 1.5e-9});
    plot_run("film", "--index", "30", "--out", "a.svg");
    plot_run("film", "--index", "30", "--out", "a.png");
    assert_int_equal(
        plot_colour_at("a.png", plot_label_place("a.svg", "12", 'x'), plot_label_place("a.svg", "21", 'y')),
        0xfde725);
    assert_file_contains("a.svg", "z = 30, frame 1 of 0 to 1, t = 1.5 ns<");
    assert_file_contains("a.svg", ">|H| (mA/m)<");
}

static void zero_is_white_in_a_component_of_one_sign(void **state)
{
    (void)state;
    plot_write_dataset("run/case.fdtd_film_ExC_0_0_0__2_1_0_time.h5", "data", SHAPE(1, 1, 2, 3),
                       (double[]){-1, 0, 0, 0, 0, 0});
    plot_run("film", "--out", "a.png");
    assert_int_equal(plot_colour_at("a.png", 400, 150), 0xf7f7f7);
}

static void a_probe_selects_its_files_and_not_their_repeats(void **state)
{
    (void)state;
    scratch_write("run/case.fdtd_p_Ex_1_1_1.dat", "t\n0 1\n");
    scratch_write("run/case.fdtd_p_Ex_1_1_1_df.dat", "f\n1 1 1\n");
    scratch_write("run/case.fdtd_p2_Ex_1_1_1.dat", "t\n0 1\n");
    plot_write_dataset("run/result.h5", "probe0_p", SHAPE(1, 2), NULL);
    command finished = run_weft("plot", "run", "p", "--format", "svg", "--out", "p");
    assert_exit(&finished, 0);
    assert_string_equal(finished.out, "p/p_Ex_1_1_1.svg\np/p_Ex_1_1_1_df.svg\n");
    command_release(&finished);
    plot_run("--format", "svg");
    assert_int_equal(scratch_count_entries("run/plots"), 3);
}

/* Otherwise one picture is clipped by the box of another. */
static void the_pictures_of_a_page_share_no_id(void **state)
{
    (void)state;
    scratch_write("run/case.fdtd_a_Ex_1_1_1_df.dat", "f\n1 1 9\n2 1 -9\n");
    scratch_write("run/case.fdtd_b_Ex_1_1_1_df.dat", "f\n1 1 9\n2 1 -9\n");
    plot_run("--out", "a.html");
    char *page = scratch_read("a.html"), id[64], definition[80];
    int count = 0;
    for (const char *use = strstr(page, "url(#"); use; use = strstr(use + 1, "url(#"), count++) {
        assert_int_equal(sscanf(use, "url(#%63[^)]", id), 1);
        snprintf(definition, sizeof definition, " id=\"%s\"", id);
        assert_contains(page, definition);
        assert_null(strstr(strstr(page, definition) + 1, definition));
    }
    assert_true(count >= 2);
    free(page);
}

int main(void)
{
    const struct CMUnitTest pictures[] = {
        scratch_test(a_lobe_points_its_way_in_either_unit),
        scratch_test(a_movie_counts_in_the_grids_indices),
        scratch_test(zero_is_white_in_a_component_of_one_sign),
        scratch_test(a_probe_selects_its_files_and_not_their_repeats),
        scratch_test(the_pictures_of_a_page_share_no_id),
    };
    struct CMUnitTest traces[WEFT_COUNT(trace_cases)];
    for (size_t i = 0; i < WEFT_COUNT(trace_cases); i++)
        traces[i] = scratch_row(has_units, &trace_cases[i]);
    return cmocka_run_group_tests(pictures, NULL, NULL) + cmocka_run_group_tests(traces, NULL, NULL);
}
