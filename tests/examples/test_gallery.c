/* Each graph of the gallery, at a small size, against a closed form or a conserved quantity. The runs of one
 * graph share a size, so that they can share a compiled program. */
#include <math.h>
#include <string.h>

#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

#define EXAMPLE(name) (WEFT_SOURCE_DIR "/examples/" name ".weft.json")
#define run_example(...) assert_succeeds(run_weft("run", "--out=out", __VA_ARGS__))
#define OUTPUT(name) "out/result.h5:/" name

/* Reads into an array of doubles, such as `double u[N][N]`, whose extents follow. */
#define read_grid(source, grid, ...)                                               \
    read_values((source), (grid),                                                  \
                (weft_array){.type = WEFT_F64,                                     \
                             .rank = WEFT_COUNT(((const int64_t[]){__VA_ARGS__})), \
                             .shape = {__VA_ARGS__}})

enum { N = 48 };
#define SET_N "--set=n=48"

static void read_values(const char *source, void *values, weft_array form)
{
    memcpy(values, kept_dataset(source, form), (size_t)weft_array_count(&form) * sizeof(double));
}

static double read_scalar(const char *source)
{
    return *kept_dataset(source, (weft_array){0});
}

static double square(double x)
{
    return x * x;
}

static double sum_of(double grid[N][N])
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            sum += grid[i][j];
    return sum;
}

static void heat_stays_a_gaussian(void **state)
{
    (void)state;
    run_example(EXAMPLE("heat"), SET_N, "--set=width=3", "--set=alpha=0.2", "--set=steps=20");
    double u[N][N];
    read_grid(OUTPUT("u"), u, N, N);
    const double first_variance = 9, variance = first_variance + 2 * 0.2 * 20;
    const double peak = first_variance / variance;
    /* The scheme is of second order: its error goes as a twelfth of a cell squared over the variance. */
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            assert_near(u[i][j], peak * exp(-(square(i - N / 2.0) + square(j - N / 2.0)) / (2 * variance)),
                        peak / (12 * variance));
    assert_near(read_scalar(OUTPUT("peak")), u[N / 2][N / 2], 0);
    assert_near(read_scalar(OUTPUT("heat")) / (2 * M_PI * first_variance), 1, 1e-5);
}

/* Without a lens each Fourier mode of the pulse rings at the scheme's own frequency. */
static double pulse_after(int steps, int j)
{
    const double speed = 0.5, width = 2;
    double sum = 0;
    for (int p = 0; p < N; p++) {
        const double k = 2 * M_PI * p / N, omega = 2 * asin(speed * sin(k / 2));
        const double of_start = p ? sin(omega * (steps + 1)) / sin(omega) : steps + 1;
        const double of_step_before = p ? sin(omega * steps) / sin(omega) : steps;
        for (int source = 0; source < N; source++) {
            const double x = source - N / 6.0;
            sum += cos(k * (j - source)) *
                   (of_start * exp(-square(x / width)) - of_step_before * exp(-square((x + speed) / width)));
        }
    }
    return sum / N;
}

static void waves_without_a_lens_follow_their_fourier_series(void **state)
{
    (void)state;
    enum { FRAMES = 4, EVERY = 32 };
    run_example(EXAMPLE("waves"), SET_N, "--set=width=2", "--set=refraction=1", "--set=steps=100",
                "--set=every=32");
    double frames[FRAMES][N][N];
    read_grid(OUTPUT("frames/u"), frames, FRAMES, N, N);
    for (int frame = 0; frame < FRAMES; frame++)
        for (int j = 0; j < N; j++) {
            const double expected = pulse_after(frame * EVERY, j);
            for (int i = 0; i < N; i++)
                assert_near(frames[frame][i][j], expected, 2e-5);
        }
}

/* The energy that the leapfrog scheme conserves exactly: it pairs the slopes of two successive steps. */
static double wave_energy(const char *steps)
{
    run_example(EXAMPLE("waves"), SET_N, "--set=width=2", "--set=every=32", steps);
    double u[N][N], rate[N][N], material[N][N], energy = 0;
    read_grid(OUTPUT("u"), u, N, N);
    read_grid(OUTPUT("rate"), rate, N, N);
    read_grid(OUTPUT("material"), material, N, N);
    assert_near(sum_of(material), M_PI * square(N / 5.0), 10);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            const double speed = material[i][j] == 1 ? 0.5 / 1.5 : 0.5;
            const double around =
                u[(i + N - 1) % N][j] + u[(i + 1) % N][j] + u[i][(j + N - 1) % N] + u[i][(j + 1) % N];
            energy += square(rate[i][j] / speed) - (u[i][j] - rate[i][j]) * (around - 4 * u[i][j]);
        }
    return energy;
}

static void waves_keep_their_energy_through_the_lens(void **state)
{
    (void)state;
    assert_near(wave_energy("--set=steps=300") / wave_energy("--set=steps=100"), 1, 1e-5);
}

static void waves_refuse_an_unstable_speed(void **state)
{
    (void)state;
    assert_ends(
        run_weft("run", EXAMPLE("waves"), SET_N, "--set=speed=0.8", "--set=steps=100", "--set=every=32"), 1,
        "the scheme is unstable");
}

static void cylinder_keeps_its_mass_and_leaves_a_wake(void **state)
{
    (void)state;
    run_example(EXAMPLE("cylinder"), SET_N, "--set=m=48", "--set=steps=200");
    double density[N][N], ux[N][N];
    read_grid(OUTPUT("density"), density, N, N);
    read_grid(OUTPUT("ux"), ux, N, N);
    assert_near(sum_of(density) / (N * N), 1, 1e-5);
    const int centre = N / 5, radius = N / 12;
    assert_true(ux[N / 2][centre + radius + 3] < 0); /* the flow turns back behind it */
    assert_true(ux[N / 2 + 2 * radius][centre + radius] > 0.1);
}

/* The Navier-Stokes equations carry a shear wave with the stream and damp it by exp(-viscosity k^2 t). */
static void cylinder_of_no_radius_leaves_a_shear_wave_to_decay(void **state)
{
    (void)state;
    run_example(EXAMPLE("cylinder"), SET_N, "--set=m=48", "--set=steps=200", "--set=radius=0",
                "--set=inlet=0", "--set=viscosity=0.16", "--set=speed=0.05");
    double uy[N][N];
    read_grid(OUTPUT("uy"), uy, N, N);
    const double sway = 0.02, k = 2 * M_PI / N, t = 200;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            assert_near(uy[i][j], sway * exp(-0.16 * k * k * t) * sin(k * (j - 0.05 * t)), 0.01 * sway);
}

static void reaction_without_feed_or_kill_only_turns_u_into_v(void **state)
{
    (void)state;
    double u[N][N], v[N][N];
    run_example(EXAMPLE("reaction_diffusion"), SET_N, "--set=seeded=0.25", "--set=feed=0", "--set=kill=0",
                "--set=steps=0");
    read_grid(OUTPUT("u"), u, N, N);
    read_grid(OUTPUT("v"), v, N, N);
    const double first_u = sum_of(u), first_v = sum_of(v);
    run_example(EXAMPLE("reaction_diffusion"), SET_N, "--set=seeded=0.25", "--set=feed=0", "--set=kill=0",
                "--set=steps=50");
    read_grid(OUTPUT("u"), u, N, N);
    read_grid(OUTPUT("v"), v, N, N);
    assert_true(sum_of(v) > 2 * first_v);
    assert_near((sum_of(u) + sum_of(v)) / (first_u + first_v), 1, 1e-6);
}

/* Where nothing changes, u v = feed + kill and u v^2 = feed (1 - u). */
static void reaction_seeded_everywhere_settles_at_its_fixed_point(void **state)
{
    (void)state;
    run_example(EXAMPLE("reaction_diffusion"), SET_N, "--set=seeded=1", "--set=feed=0.04", "--set=kill=0.04",
                "--set=steps=1000");
    double u[N][N], v[N][N];
    read_grid(OUTPUT("u"), u, N, N);
    read_grid(OUTPUT("v"), v, N, N);
    const double feed = 0.04, loss = feed + 0.04, steady_u = (1 - sqrt(1 - 4 * loss * loss / feed)) / 2;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            assert_near(u[i][j], steady_u, 1e-5);
            assert_near(v[i][j], loss / steady_u, 1e-5);
        }
}

/* The modes of a square of N cells a side with walls at zero, and what -laplacian multiplies them by. */
static double mode(int p, int q, int i, int j)
{
    return sin(M_PI * p * i / N) * sin(M_PI * q * j / N);
}

static double mode_stiffness(int p, int q)
{
    return 4 * (square(sin(M_PI * p / (2 * N))) + square(sin(M_PI * q / (2 * N))));
}

static double mode_amplitude(double grid[N + 1][N + 1], int p, int q)
{
    double sum = 0;
    for (int i = 0; i <= N; i++)
        for (int j = 0; j <= N; j++)
            sum += grid[i][j] * mode(p, q, i, j);
    return 4 * sum / (N * N);
}

static void conjugate_gradients_find_the_sine_series(void **state)
{
    (void)state;
    run_example(EXAMPLE("conjugate_gradients"), "--set=n=49");
    double u[N + 1][N + 1], load[N + 1][N + 1], history[3 * (N + 1)];
    read_grid(OUTPUT("u"), u, N + 1, N + 1);
    for (int i = 0; i <= N; i++)
        for (int j = 0; j <= N; j++)
            load[i][j] = 1.0 / (N * N);
    for (int p = 1; p < N; p++)
        for (int q = 1; q < N; q++)
            assert_near(mode_amplitude(u, p, q), mode_amplitude(load, p, q) / mode_stiffness(p, q), 1e-9);

    read_grid(OUTPUT("history"), history, 3 * (N + 1));
    const int passes = (int)read_scalar(OUTPUT("passes"));
    assert_in_range(passes, 2, WEFT_COUNT(history) - 1);
    assert_true(history[passes - 2] >= 1e-8 && history[passes - 1] < 1e-8);
    assert_near(history[passes], 0, 0);
}

static void conjugate_gradients_say_when_they_fall_short(void **state)
{
    (void)state;
    assert_ends(run_weft("run", EXAMPLE("conjugate_gradients"), "--set=n=49", "--set=tolerance=0"), 1,
                "no convergence");
}

/* In a box full of plasma, omega^2 = plasma^2 + (c k)^2, where a step in time makes omega 2 sin(omega / 2).
 * H and J are at rest half a step before the start. */
static void drude_modes_ring_at_the_plasma_dispersion(void **state)
{
    (void)state;
    double first[N + 1][N + 1], last[N + 1][N + 1];
    run_example(EXAMPLE("drude"), SET_N, "--set=radius=100", "--set=collisions=0", "--set=steps=0");
    read_grid(OUTPUT("ex"), first, 1, N + 1, N + 1);
    run_example(EXAMPLE("drude"), SET_N, "--set=radius=100", "--set=collisions=0", "--set=steps=100");
    read_grid(OUTPUT("ex"), last, 1, N + 1, N + 1);
    assert_true(fabs(mode_amplitude(first, 5, 4)) > 0.1);
    for (int p = 1; p < 10; p++)
        for (int q = 1; q < 10; q++) {
            const double omega = 2 * asin(sqrt(square(0.19) + square(0.5) * mode_stiffness(p, q)) / 2);
            assert_near(mode_amplitude(last, p, q),
                        mode_amplitude(first, p, q) * cos(100.5 * omega) / cos(omega / 2), 1e-5);
        }
}

/* With light at a standstill each cell is a damped oscillator, which shrinks by exp(-collisions t / 2). */
static void drude_collisions_damp_the_oscillation(void **state)
{
    (void)state;
    double ex[N + 1][N + 1];
    run_example(EXAMPLE("drude"), SET_N, "--set=radius=100", "--set=courant=0", "--set=collisions=0.01",
                "--set=steps=100");
    read_grid(OUTPUT("ex"), ex, 1, N + 1, N + 1);
    const int i = N / 2, j = 19;
    const double waves = (j - 0.4 * N) / 16, first = cos(2 * M_PI * waves) * exp(-waves * waves / 4);
    const double omega = 2 * asin(sqrt(square(0.19) - square(0.01 / 2)) / 2), t = 100.5;
    const double swing = cos(omega * t) + 0.01 / (2 * omega) * sin(omega * t);
    assert_near(ex[i][j], first * exp(-0.01 * t / 2) * swing, 0.005);
}

/* u depends on s = x + y alone, so it obeys Burgers' equation in s with twice the viscosity. */
static double cole_hopf(double s, double amplitude, double nu, double t)
{
    double moment = 0, weight = 0;
    for (int n = -500; n <= 500; n++) {
        const double away = n * 0.004,
                     kernel = exp(-square(away) / (4 * nu * t) + amplitude * cos(s - away) / (2 * nu));
        moment += away / t * kernel;
        weight += kernel;
    }
    return moment / weight;
}

static void burgers_follows_cole_and_hopf(void **state)
{
    static double u[2][N][N];
    (void)state;
    run_example(EXAMPLE("burgers"), SET_N, "--set=planes=2", "--set=steps=1000", "--set=dt=0.0005");
    read_grid(OUTPUT("u"), u, 2, N, N);
    for (int plane = 0; plane < 2; plane++)
        for (int k = 0; k < N; k++)
            assert_near(u[plane][5][k], cole_hopf(2 * M_PI * (5 + k) / N, (plane + 1) / 2.0, 2 * 0.05, 0.5),
                        1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(heat_stays_a_gaussian),
        scratch_test(waves_without_a_lens_follow_their_fourier_series),
        scratch_test(waves_keep_their_energy_through_the_lens),
        scratch_test(waves_refuse_an_unstable_speed),
        scratch_test(cylinder_keeps_its_mass_and_leaves_a_wake),
        scratch_test(cylinder_of_no_radius_leaves_a_shear_wave_to_decay),
        scratch_test(reaction_without_feed_or_kill_only_turns_u_into_v),
        scratch_test(reaction_seeded_everywhere_settles_at_its_fixed_point),
        scratch_test(conjugate_gradients_find_the_sine_series),
        scratch_test(conjugate_gradients_say_when_they_fall_short),
        scratch_test(drude_modes_ring_at_the_plasma_dispersion),
        scratch_test(drude_collisions_damp_the_oscillation),
        scratch_test(burgers_follows_cole_and_hopf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
