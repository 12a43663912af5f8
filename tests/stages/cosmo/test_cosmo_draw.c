/* The Gaussian field: its spectrum, and that a seed means one universe. */
#include <math.h>
#include <stdio.h>

#include "stages/cosmo/cosmo_testing.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { CELLS = 9 * 9 * 12, SEEDS = 12 };

static const cosmo_box box = {{9, 9, 12}, 10};
static const char keys[] =
    "'HII_DIM': 3, 'DIM': 9, 'NON_CUBIC_FACTOR': 1.33333333, 'BOX_LEN': 90, 'outputs': ['hires_density']";

/* Each |mode|^2 over its mean is exponential, so its mean is 1 and its mean square 2. */
static void modes_have_the_power_of_the_spectrum(void **state)
{
    enum { INNER, FIRST_PLANE, NYQUIST_PLANE, LONG_WAVES, GROUPS };
    double sums[GROUPS] = {0}, counts[GROUPS] = {0}, squares = 0, correlation = 0;
    const double complex *before = NULL;
    (void)state;
    cosmo_write_case(keys);
    cosmo_model model = cosmo_read_case();
    for (int seed = 0; seed < SEEDS; seed++) {
        /* Seeds that differ in their highest bits alone, or in their lowest. */
        cosmo_run_case(
            WORDS("--set", formatted("random_seed=%lld", seed % 2 + (long long)(seed / 2) * (1LL << 60))),
            NULL);
        const double complex *modes = cosmo_spectrum(&box, trial_kept_result("hires_density", CELLS));
        assert_close(cabs(modes[0]), 0, 1e-7);
        for (int mode = 1; mode < CELLS; mode++) {
            const double k = cosmo_wavevector(&box, mode, (double[3]){0});
            const double mean = weft_cosmo_power_at(&model.power, k) / (90 * 90 * 120),
                         ratio = pow(cabs(modes[mode]), 2) / mean;
            const int group = mode % 12 == 0   ? FIRST_PLANE
                              : mode % 12 == 6 ? NYQUIST_PLANE
                              : k < 0.2        ? LONG_WAVES
                                               : INNER;
            sums[group] += ratio;
            counts[group]++;
            squares += ratio * ratio / (SEEDS * (CELLS - 1));
            correlation += before ? creal(modes[mode] * conj(before[mode])) / mean / (SEEDS * CELLS) : 0;
        }
        before = modes;
    }
    for (int group = 0; group < GROUPS; group++)
        assert_close(sums[group] / counts[group], 1, 4 * sqrt(2 / counts[group]));
    assert_close(squares, 2, 0.12);
    assert_close(correlation, 0, 0.04);
    weft_cosmo_model_release(&model);
}

static void a_seed_is_one_universe_on_any_schedule(void **state)
{
    (void)state;
    cosmo_write_case(keys);
    cosmo_run_case(WORDS("--set", "random_seed=9223372036854775807"), NULL);
    assert_int_equal(rename("result.h5", "first.h5"), 0);
    cosmo_run_case(WORDS("--set", "random_seed=9223372036854775807"), WORDS("POCL_MAX_PTHREAD_COUNT=1"));
    assert_same_results("result.h5", "first.h5", 0, "one thread");
    cosmo_run_case(WORDS("--set", "random_seed=9223372036854775807", "--shape", "gpu", "--no-fuse",
                         "--precision", "f64"),
                   NULL);
    assert_same_results("result.h5", "first.h5", 1e-5, "unfused, in the GPU shape and in f64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(modes_have_the_power_of_the_spectrum),
                                       scratch_test(a_seed_is_one_universe_on_any_schedule)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
