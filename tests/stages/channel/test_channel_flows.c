/* Flows with a closed form, a published growth rate or a conserved quantity. */
#include <math.h>

#include "stages/channel/channel_testing.h"

/* Every run samples, so that all have one program. */
#define run_sampled(...) channel_run("stats_start=0", __VA_ARGS__)

static void set_mean(channel_field *field, int which, double lower, double upper, double bulge)
{
    for (int p = 0; p < POINTS; p++)
        field->at[which][0][NZ][p] =
            lower + (upper - lower) * channel_y(p) / 2 + bulge * channel_y(p) * (2 - channel_y(p));
}

static void assert_same_fields(const channel_field *got, const channel_field *wanted, double tolerance)
{
    for (int which = 0; which < FIELDS; which++)
        for (int m = 0; m <= NX; m++)
            for (int n = 0; n <= 2 * NZ; n++)
                for (int p = 0; p < POINTS; p++)
                    assert_close(cabs(got->at[which][m][n][p] - wanted->at[which][m][n][p]), 0, tolerance);
}

static void assert_last_row(const char *path, int columns, const double *wanted, double tolerance)
{
    const channel_table table = channel_read_table(path, columns);
    for (int column = 0; column < columns; column++)
        if (!isnan(wanted[column]))
            assert_close(table.at[table.count - 1][column], wanted[column], tolerance);
}

/* The forcing that a flow rate needs is reported doubled: 6 nu where -dp/dx is 3 nu. */
static void disturbed_flow_becomes_laminar_at_its_flow_rates(void **state)
{
    (void)state;
    channel_field *start = channel_field_at_rest(1), *laminar = channel_field_at_rest(1);
    set_mean(start, U, 0, 0, 1.5);
    set_mean(start, W, 0, 0, -0.375);
    set_mean(start, PHI, 0, 0, 0.75);
    *laminar = *start;
    channel_add_waves(start, 0.01, 1);
    channel_write_case(start);
    run_sampled("meanflowx=2", "meanflowz=-0.5", "meantb=1", "Pr=0.5", "nstep=450");
    assert_same_fields(channel_read_field("out/Dati.cart.out", FIELDS), laminar, 1e-6);
    assert_last_row("out/Runtimedata", 11, (double[]){4.5, 3, 3, -0.75, -0.75, 2, 6, -0.5, -1.5, NAN, 0.01},
                    1e-6);
    assert_last_row("out/Runtimedata.phi", 5, (double[]){4.5, 1.5, -1.5, 1, 6}, 1e-6);
    const channel_table rows = channel_read_table("out/Runtimedata", 11);
    for (int row = 0; row < rows.count; row++)
        assert_close(rows.at[row][5], 2, 1e-13);
}

static void laminar_flow_between_moving_walls_is_steady_under_its_gradient(void **state)
{
    (void)state;
    channel_field *laminar = channel_field_at_rest(10);
    set_mean(laminar, U, -0.5, 1, 2);
    set_mean(laminar, W, 0, 0, -0.5);
    set_mean(laminar, PHI, 3, 1, 0);
    channel_write_case(laminar);
    run_sampled("ni=10", "meanpx=0.4", "meanpz=-0.1", "u0=-0.5", "uN=1", "t0=3", "tN=1", "cflmax=0.8",
                "nstep=20");
    assert_same_fields(channel_read_field("out/Dati.cart.out", FIELDS), laminar, 1e-11);
    double rate = 0; /* on 8 points along x and 6 along z */
    for (int p = LOWER_WALL + 1; p < UPPER_WALL; p++)
        rate = fmax(
            rate, (cabs(laminar->at[U][0][NZ][p]) * ALFA0 * 8 + cabs(laminar->at[W][0][NZ][p]) * BETA0 * 6) /
                      (2 * (double)(float)M_PI));
    assert_last_row(
        "out/Runtimedata", 11,
        (double[]){20 * 0.8 / rate, 4.75, 3.25, -1, -1, 0.5 + 8.0 / 3, 0.4, -2.0 / 3, -0.1, 0.8, 0.8 / rate},
        1e-10);
}

/* c = 0.24989154 + 0.00223497 i at Re = 7500 and alpha = 1: Canuto, Hussaini, Quarteroni and Zang, Spectral
 * Methods in Fluid Dynamics (1988). Any small wave becomes this one, since all others decay. */
static void a_small_wave_grows_at_the_orr_sommerfeld_rate(void **state)
{
    (void)state;
    channel_field *start = channel_field_at_rest(7500);
    set_mean(start, U, 0, 0, 1);
    channel_add_waves(start, 1e-9, 2);
    channel_write_case(start);
    run_sampled("ni=7500", formatted("meanpx=%.17g", 2.0 / 7500), "deltat=0.2", "dt_field=290", "t_max=300",
                "nstep=9999");
    const channel_field *before = channel_read_field("out/Dati.cart.1.out", FIELDS);
    const channel_field *after = channel_read_field("out/Dati.cart.out", FIELDS);
    assert_close(after->time - before->time, 10, 1e-9);
    const double complex speed =
        I * clog(after->at[V][1][NZ][POINTS / 2] / before->at[V][1][NZ][POINTS / 2]) / 10;
    assert_close(creal(speed), 0.24989154, 1e-5);
    assert_close(cimag(speed), 0.00223497, 1e-5);
}

/* The fluid slides along with both walls. */
static void a_scalar_drifts_and_diffuses_with_its_own_prandtl_number(void **state)
{
    (void)state;
    channel_field *start = channel_field_at_rest(50), *wanted = channel_field_at_rest(50);
    set_mean(start, U, 0.7, 0.7, 0);
    *wanted = *start;
    const double k2 = 4 * ALFA0 * ALFA0 + BETA0 * BETA0 + M_PI * M_PI;
    for (int p = 0; p < POINTS; p++) {
        start->at[PHI][2][NZ - 1][p] = sin(M_PI * channel_y(p));
        wanted->at[PHI][2][NZ - 1][p] = sin(M_PI * channel_y(p)) * cexp(-2 * ALFA0 * 0.7 * I - k2 / 50 / 0.6);
    }
    channel_write_case(start);
    run_sampled("ni=50", "Pr=0.6", "u0=0.7", "uN=0.7", "deltat=0.004", "nstep=250");
    assert_same_fields(channel_read_field("out/Dati.cart.out", FIELDS), wanted, 1e-6);
}

/* The plane average of f g. */
static double product(const channel_field *field, int f, int g, int point)
{
    double sum = 0;
    for (int m = 0; m <= NX; m++)
        for (int n = 0; n <= 2 * NZ; n++)
            sum += (m ? 2 : 1) * creal(field->at[f][m][n][point] * conj(field->at[g][m][n][point]));
    return sum;
}

/* By the trapezoidal rule in the even coordinate, which is of high order for what vanishes at the walls. */
static double energy(const channel_field *field, int first, int last)
{
    double sum = 0;
    for (int which = first; which <= last; which++)
        for (int p = LOWER_WALL; p <= UPPER_WALL; p++)
            sum += product(field, which, which, p) / pow(cosh(STRETCHING * (2.0 * (p - 1) / NY - 1)), 2);
    return sum;
}

static void without_viscosity_waves_trade_energy_and_keep_its_sum(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 3; seed++) {
        channel_field *start = channel_field_at_rest(1e12);
        channel_add_waves(start, 0.1, seed);
        channel_write_case(start);
        run_sampled("ni=1e12", "nstep=15");
        const channel_field *end = channel_read_field("out/Dati.cart.out", FIELDS);
        assert_close(energy(end, U, W) / energy(start, U, W), 1, 1e-5);
        assert_close(energy(end, PHI, PHI) / energy(start, PHI, PHI), 1, 1e-5);
        assert_true(fabs(energy(end, V, V) / energy(start, V, V) - 1) > 1e-3);
        assert_true(cabs(end->at[PHI][2][NZ][POINTS / 2]) > 1e-4);
    }
}

static void profiles_average_the_steps_after_their_start_by_length(void **state)
{
    (void)state;
    channel_field *start = channel_field_at_rest(100);
    set_mean(start, U, 0, 0, 1.5);
    channel_add_waves(start, 0.1, 5);
    channel_write_case(start);
    run_sampled("ni=100", "cflmax=0.5", "nstep=2");
    const channel_field *second = channel_read_field("out/Dati.cart.out", FIELDS);
    const double first_end = channel_read_table("out/Runtimedata", 11).at[1][0];
    channel_run("ni=100", "cflmax=0.5", "nstep=3", formatted("stats_start=%.17g", first_end));
    const channel_field *third = channel_read_field("out/Dati.cart.out", FIELDS);
    const double share = (second->time - first_end) / (third->time - first_end);
    const double *mean = channel_read_dataset("profiles/mean", FIELDS, NY + 1);
    const double *rms = channel_read_dataset("profiles/rms", FIELDS, NY + 1);
    const double *uv = channel_read_dataset("profiles/uv", 0, NY + 1);
    for (int j = 0, p = LOWER_WALL; j <= NY; j++, p++) {
        for (int f = 0, at = j; f < FIELDS; f++, at += NY + 1) {
            assert_close(mean[at],
                         creal(share * second->at[f][0][NZ][p] + (1 - share) * third->at[f][0][NZ][p]),
                         1e-13);
            assert_close(rms[at] * rms[at] + mean[at] * mean[at],
                         share * product(second, f, f, p) + (1 - share) * product(third, f, f, p), 1e-13);
        }
        assert_close(uv[j] + mean[j] * mean[NY + 1 + j],
                     share * product(second, U, V, p) + (1 - share) * product(third, U, V, p), 1e-13);
    }
}

static void assert_generated_wave(const channel_field *field, int m, int n)
{
    const int sign = m == 0 && n < 0 ? -1 : 1, phase = sign * (m * m + 3 * n * n + m * n + sign * n);
    const double size = 0.1 / (1 + m * m + n * n), alpha = m * ALFA0, beta = n * BETA0;
    const double complex e = cexp(I * phase);
    for (int p = 0; p < POINTS; p++) {
        const double s = channel_y(p) - 1, b = 1 - s * s;
        const double complex u = field->at[U][m][NZ + n][p], w = field->at[W][m][NZ + n][p];
        const double complex slope = size * (b * b * e * e - 4 * s * b * (e + s * e * e));
        assert_close(cabs(field->at[V][m][NZ + n][p] - size * b * b * (e + s * e * e)), 0, 1e-14);
        assert_close(cabs(I * (beta * u - alpha * w) - size * b * e * e * e * (1 + s * e)), 0, 1e-14);
        assert_close(cabs(I * (alpha * u + beta * w) + slope), 0, 1e-6);
    }
}

static void a_generated_start_is_a_parabola_with_the_documented_waves(void **state)
{
    (void)state;
    scratch_write("in/dns.in", channel_master_input);
    channel_run("perturb=0.1", "time=7", "nstep=0");
    const channel_field *field = channel_read_field("out/Dati.cart.out", PHI);
    assert_true(field->time == 7);
    assert_int_equal(channel_read_table("out/Runtimedata", 11).count, 1);
    for (int p = 0; p < POINTS; p++)
        assert_close(cabs(field->at[U][0][NZ][p] - 1.5 * channel_y(p) * (2 - channel_y(p))), 0, 1e-14);
    for (int m = 0; m <= NX; m++)
        for (int n = -NZ; n <= NZ; n++)
            if (m || n)
                assert_generated_wave(field, m, n);
}

/* Laminar flow has -dp/dx = 1.5 nu Q, so type 0 settles at Q = 2 sqrt(1 - gamma). With gamma = 1, type 1
 * gives that gradient to any Q. */
static void constant_power_sets_the_gradient_from_the_flow_rate(void **state)
{
    (void)state;
    scratch_write("in/dns.in", channel_master_input);
    channel_run("perturb=1e-6", "CPI=T", "gamma=0.36", "meanflowx=5", "nstep=400");
    assert_last_row("out/Runtimedata", 11, (double[]){4, 2.4, 2.4, 0, 0, 1.6, 2.4, 0, 0, NAN, 0.01}, 1e-7);
    channel_run("perturb=1e-6", "CPI=T", "CPI_type=1", "gamma=1", "nstep=10");
    assert_last_row("out/Runtimedata", 11, (double[]){0.1, 3, 3, 0, 0, 2, 3, 0, 0, NAN, 0.01}, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(disturbed_flow_becomes_laminar_at_its_flow_rates),
        scratch_test(laminar_flow_between_moving_walls_is_steady_under_its_gradient),
        scratch_test(a_small_wave_grows_at_the_orr_sommerfeld_rate),
        scratch_test(a_scalar_drifts_and_diffuses_with_its_own_prandtl_number),
        scratch_test(without_viscosity_waves_trade_energy_and_keep_its_sum),
        scratch_test(profiles_average_the_steps_after_their_start_by_length),
        scratch_test(a_generated_start_is_a_parabola_with_the_documented_waves),
        scratch_test(constant_power_sets_the_gradient_from_the_flow_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
