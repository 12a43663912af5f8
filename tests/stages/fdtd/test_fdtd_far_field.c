/* The far field of three short dipoles against its closed form, and movies of them against point probes. One
 * run serves every test. Its box is long in z, and it has enough directions for several batches. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fdtd_testing.h"
#include "support/engine.h"

enum { FREQUENCIES = 3, THETAS = 19, PHIS = 37, ROWS = FREQUENCIES * THETAS * PHIS };
static const double dt = 1.5e-11F, cell = 0.01, origin[3] = {1, -2, 0.5};
/* The middle of the edge that carries the current along each axis, in cells. */
static const double dipoles[3][3] = {{12.5, 13, 18}, {13, 12.5, 22}, {12, 12, 20.5}};

/* A pulse and its negative, which leave no charge: its static field would be cut off by the end of the run.
 */
static void write_swing(void)
{
    FILE *file = fopen("swing.exc", "w");
    assert_non_null(file);
    for (int row = 0; row < 600; row++)
        fprintf(file, "%.9e %.9e\n", row * 2e-12, fdtd_pulse(row * 2e-12) - fdtd_pulse(row * 2e-12 - 3e-10));
    assert_int_equal(fclose(file), 0);
}

static int run_once(void **state)
{
    const int failed = scratch_enter(state);
    write_swing();
    fdtd_write_case(
        "{'general': {'numberOfSteps': 200, 'timeStep': 1.5e-11}, 'boundary': {'all': {'type': 'pml'}},"
        " 'mesh': {'grid': {'numberOfCells': [25, 25, 40], 'origin': [1, -2, 0.5]},"
        "  'coordinates': [{'id': 1, 'relativePosition': [10, 14, 21]}],"
        "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[12, 13, 18], [13, 13, 18]],"
        "    [[13, 12, 22], [13, 13, 22]], [[12, 12, 20], [12, 12, 21]]]},"
        "   {'id': 2, 'type': 'node', 'coordinateIds': [1]},"
        "   {'id': 3, 'type': 'cell', 'intervals': [[[1, 1, 1], [25, 25, 40]]]},"
        "   {'id': 4, 'type': 'cell', 'intervals': [[[-3, 11, 19], [12, 16, 23]]]}]},"
        " 'sources': [{'type': 'nodalSource', 'magnitudeFile': 'swing.exc', 'elementIds': [1]}],"
        " 'probes': [{'name': 'far', 'type': 'farField', 'elementIds': [3],"
        "   'theta': {'initial': 0, 'final': 180, 'step': 10}, 'phi': {'initial': -180, 'final': 175, "
        "'step': 10},"
        "   'domain': {'type': 'frequency', 'initialFrequency': 1e9, 'finalFrequency': 1.5e9,"
        "    'numberOfFrequencies': 2}},"
        "  {'name': 'a <b> & c', 'type': 'movie', 'elementIds': [4], 'component': 'y',"
        "   'domain': {'initialTime': 4e-10, 'finalTime': 7e-10, 'samplingPeriod': 8e-11}},"
        "  {'name': 'size', 'type': 'movie', 'elementIds': [4], 'field': 'magnetic',"
        "   'domain': {'samplingPeriod': 4.6e-10}},"
        "  {'name': 'late', 'type': 'movie', 'elementIds': [4], 'domain': {'initialTime': 1}},"
        "  {'name': 'e', 'type': 'point', 'elementIds': [2], 'directions': ['y']},"
        "  {'name': 'h', 'type': 'point', 'elementIds': [2], 'field': 'magnetic'}]}");
    assert_succeeds(run_weft("run", "case.fdtd.json", "--out", "out", "--set", "farfield_angles=degrees"));
    return failed;
}

typedef struct {
    double frequency, theta, phi;
    double complex field[2];
    double rcs[2];
} far_row;

/* The caller frees the rows. */
static far_row *read_far_field(void)
{
    char *text = scratch_read("out/case.fdtd_far_FF_1_1_1__24_24_39.dat"), *rest = text;
    assert_contains(strsep(&rest, "\n"),
                    " Theta Phi Etheta_mod Etheta_phase Ephi_mod Ephi_phase RCS(ARIT) RCS(GEOM)");
    far_row *rows = calloc(ROWS, sizeof *rows);
    assert_non_null(rows);
    for (far_row *row = rows; row < rows + ROWS; row++) {
        double at[9];
        for (size_t i = 0; i < WEFT_COUNT(at); i++)
            at[i] = strtod(rest, &rest);
        *row = (far_row){
            at[0], at[1], at[2], {at[3] * cexp(I * at[4]), at[5] * cexp(I * at[6])}, {at[7], at[8]}};
    }
    assert_string_equal(rest, "\n");
    free(text);
    return rows;
}

static double complex swing_spectrum(double omega)
{
    return sqrt(M_PI) * 1e-10 * exp(-pow(omega * 1e-10 / 2, 2)) *
           (cexp(-I * omega * 4e-10) - cexp(-I * omega * 7e-10));
}

/* The textbook's -j w mu0 I l / (4 pi), in semba-fdtd's opposite sign. Probes label E half a step early. */
static double complex dipole_strength(double omega)
{
    return I * omega * MU0 * cell / (4 * M_PI) * swing_spectrum(omega) * cexp(I * omega * dt / 2);
}

static double complex dipole_pattern(const far_row *row, bool is_along_phi)
{
    const double theta = row->theta * M_PI / 180, phi = row->phi * M_PI / 180;
    const double unit[3] = {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)};
    const double across[2][3] = {{cos(theta) * cos(phi), cos(theta) * sin(phi), -sin(theta)},
                                 {-sin(phi), cos(phi), 0}};
    double complex sum = 0;
    for (int dipole = 0; dipole < 3; dipole++) {
        double lead = 0;
        for (int axis = 0; axis < 3; axis++)
            lead += unit[axis] * (origin[axis] + cell * dipoles[dipole][axis]);
        sum += across[is_along_phi][dipole] * cexp(I * 2 * M_PI * row->frequency / LIGHT_SPEED * lead);
    }
    return sum;
}

/* The rim of each face counts in full, which makes the box's 23 cells a 23rd too heavy. The grid's
 * dispersion, at 20 cells to a wavelength, adds half as much. */
static const double pattern_peak = 1.7320508, box_error = 1.5 / 23;

static void dipoles_radiate_their_closed_form(void **state)
{
    (void)state;
    far_row *rows = read_far_field();
    for (const far_row *row = rows; row < rows + ROWS; row++) {
        const double omega = 2 * M_PI * row->frequency;
        const double complex strength = dipole_strength(omega);
        const double complex patterns[2] = {dipole_pattern(row, false), dipole_pattern(row, true)};
        const double rcs_unit = 4 * M_PI * pow(cabs(strength / swing_spectrum(omega)), 2);
        for (int i = 0; i < 2; i++) {
            assert_near(cabs(row->field[i] / strength - patterns[i]), 0, box_error * pattern_peak);
            assert_near(sqrt(row->rcs[i] / rcs_unit), hypot(cabs(patterns[0]), cabs(patterns[1])),
                        box_error * pattern_peak);
        }
    }
    free(rows);
}

static void the_result_file_holds_the_rows_with_angles_in_radians(void **state)
{
    (void)state;
    far_row *rows = read_far_field();
    const double *frequency =
        kept_dataset("out/result.h5:/probe0_far_frequency", (weft_array){.rank = 1, .shape = {FREQUENCIES}});
    const double *theta =
        kept_dataset("out/result.h5:/probe0_far_theta", (weft_array){.rank = 1, .shape = {THETAS}});
    const double *phi =
        kept_dataset("out/result.h5:/probe0_far_phi", (weft_array){.rank = 1, .shape = {PHIS}});
    const double *rcs = kept_dataset("out/result.h5:/probe0_far_rcs",
                                     (weft_array){.rank = 3, .shape = {FREQUENCIES, THETAS, PHIS}});
    for (int row = 0; row < ROWS; row++) {
        const int f = row / (THETAS * PHIS), t = row / PHIS % THETAS, p = row % PHIS;
        assert_near(rows[row].frequency, 1e9 + 2.5e8 * f, 0);
        assert_near(rows[row].theta, 10 * t, 0);
        assert_near(rows[row].phi, fmin(10 * p - 180, 175), 0);
        assert_near(frequency[f], rows[row].frequency, 0);
        assert_near(theta[t], rows[row].theta * M_PI / 180, 1e-14);
        assert_near(phi[p], rows[row].phi * M_PI / 180, 1e-14);
        assert_near(rcs[row], rows[row].rcs[1], 1e-8 * rcs[row]);
    }
    free(rows);
}

#define COMPONENT_MOVIE "out/case.fdtd_a <b> & c_EyC_0_11_19__11_15_22_time"

/* The point probes' node in a frame. */
static double at_probe(const double *frames, int frame)
{
    return frames[((frame * 4 + 21 - 19) * 5 + 14 - 11) * 12 + 10];
}

static void a_movie_shows_what_a_point_probe_records(void **state)
{
    (void)state;
    const fdtd_dat e = fdtd_read_dat("e_Ey_10_14_21");
    const double *frames =
        kept_dataset(COMPONENT_MOVIE ".h5:/data", (weft_array){.rank = 4, .shape = {4, 4, 5, 12}});
    const double *times = kept_dataset(COMPONENT_MOVIE ".h5:/Time", (weft_array){.rank = 1, .shape = {4}});
    for (int frame = 0; frame < 4; frame++) {
        const int step = 30 + 5 * frame;
        assert_true(fabs(e.at[step][1]) > 1);
        assert_near(at_probe(frames, frame), (float)e.at[step][1], 0);
        assert_near(times[frame], (float)(step * dt), 0);
    }
    free(e.at);
}

static void a_movie_without_component_or_end_is_two_frames_of_the_magnitude(void **state)
{
    (void)state;
    const double *frames = kept_dataset("out/case.fdtd_size_MH_0_11_19__11_15_22_time.h5:/data",
                                        (weft_array){.rank = 4, .shape = {2, 4, 5, 12}});
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_dat h = fdtd_read_dat("h_H%c_10_14_21", 'x' + axis);
        size = hypot(size, h.at[30][1]);
        free(h.at);
    }
    assert_true(size > 0.01);
    assert_near(at_probe(frames, 0), 0, 0);
    assert_near(at_probe(frames, 1), size, 1e-6 * size);
}

static void a_movie_after_the_run_has_no_frames(void **state)
{
    (void)state;
    weft_error err;
    const weft_array form = {.type = WEFT_F32, .rank = 4, .shape = {0, 4, 5, 12}};
    assert_ok(weft_array_check("out/case.fdtd_late_ME_0_11_19__11_15_22_time.h5:/data", &form, &err), &err);
}

static void the_description_places_each_frame_and_escapes_the_name(void **state)
{
    (void)state;
    char *text = scratch_read(COMPONENT_MOVIE ".xdmf");
    assert_contains(text, "\"3DCoRectMesh\" Dimensions=\"4 5 12\"");
    assert_contains(text, ">0.69 -1.89 1<");
    assert_contains(text, ">3 0 0 0 1 1 1 1 1 4 5 12<");
    assert_contains(text, ">case.fdtd_a &lt;b&gt; &amp; c_EyC_0_11_19__11_15_22_time.h5:/data<");
    int frames = 0;
    for (char *at = text; (at = strstr(at, "<Time Value=\"")); frames++)
        assert_near(strtod(at + strlen("<Time Value=\""), &at), (30 + 5 * frames) * dt, 1e-20);
    assert_int_equal(frames, 4);
    free(text);
}

static void the_steps_stay_tiled(void **state)
{
    (void)state;
    command plan = run_weft("plan", "case.fdtd.json", "--shape", "cpu");
    assert_exit(&plan, 0);
    assert_contains(plan.out, "loop \"time steps\", 201 passes\n   tiled over");
    command_release(&plan);
}

/* Round the whole circle, so also where the two lie on either side of the cut. */
static void the_geometric_mean_halves_the_angle_between_tiny_numbers(void **state)
{
    (void)state;
    scratch_write_json(
        "mean.weft.json",
        "{'weft': 1, 'buffers': {'re': {'type': 'f32', 'shape': [17, 16]}, 'im': {'type': 'f32', 'shape': "
        "[17, 16]}},"
        " 'nodes': [{'stage': 'fdtd.geometric_mean', 'buffers': {'mean_re': 're', 'mean_im': 'im',"
        "  'a_re': '4e-30 * (i < 16) * cos((i - 7.5) * pi / 8)', 'a_im': '4e-30 * (i < 16) * sin((i - 7.5) * "
        "pi / 8)',"
        "  'b_re': '1e-30 * cos((j - 7.5) * pi / 8)', 'b_im': '1e-30 * sin((j - 7.5) * pi / 8)'}}],"
        " 'outputs': ['re', 'im']}");
    assert_succeeds(run_weft("run", "mean.weft.json", "--out", "mean"));
    const weft_array form = {.rank = 2, .shape = {17, 16}};
    const double *re = kept_dataset("mean/result.h5:/re", form),
                 *im = kept_dataset("mean/result.h5:/im", form);
    for (int i = 0; i < 17; i++)
        for (int j = 0; j < 16; j++) {
            const double a = (i - 7.5) * M_PI / 8, b = (j - 7.5) * M_PI / 8;
            const double sign = fmin(a, b) < -M_PI / 2 && fmax(a, b) > M_PI / 2 ? -1 : 1;
            const double complex wanted = i < 16 ? sign * 2e-30 * cexp(I * (a + b) / 2) : 0;
            assert_near(re[16 * i + j], creal(wanted), 2e-36);
            assert_near(im[16 * i + j], cimag(wanted), 2e-36);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dipoles_radiate_their_closed_form),
        cmocka_unit_test(the_result_file_holds_the_rows_with_angles_in_radians),
        cmocka_unit_test(a_movie_shows_what_a_point_probe_records),
        cmocka_unit_test(a_movie_without_component_or_end_is_two_frames_of_the_magnitude),
        cmocka_unit_test(a_movie_after_the_run_has_no_frames),
        cmocka_unit_test(the_description_places_each_frame_and_escapes_the_name),
        cmocka_unit_test(the_steps_stay_tiled),
        cmocka_unit_test(the_geometric_mean_halves_the_angle_between_tiny_numbers),
    };
    return cmocka_run_group_tests(tests, run_once, scratch_leave);
}
