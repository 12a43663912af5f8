/* The background and the linear theory, where they have closed forms. */
#include <math.h>

#include "stages/cosmo/collapse.h"
#include "stages/cosmo/cosmo_testing.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

/* P = 100 / k^2 in the table's units, so 100 / (h k^2) in weft's. */
static const char power_law[] = "# k P\n1e-6 1e14\n1e-2 1e6\n1e6 1e-10\n";
static const char from_table[] =
    "'power_spectrum_file': 'pk.dat', 'hlittle': 0.5, 'linear_k': [1], 'outputs': ['linear_power']";

static void matter_alone_grows_as_the_scale_factor(void **state)
{
    const cosmo_universe universe = {.h = 10, .omega_m = 1 - 1e-12, .omega_b = 0.05};
    (void)state;
    for (int z = 0; z < 10; z += 3) {
        assert_close(weft_cosmo_growth(&universe, z) * (1 + z), 1, 3e-4);
        assert_close(weft_cosmo_growth_rate(&universe, z) / weft_cosmo_hubble(&universe, z), 1, 1e-3);
        assert_close(weft_cosmo_distance(&universe, z), 2 * 299.792458 * (1 - 1 / sqrt(1 + z)), 1e-5);
    }
}

/* D is H times the integral of (a H)^-3 over a. */
static void growth_is_near_the_solution_of_its_equation(void **state)
{
    enum { STEPS = 10000 };
    const cosmo_universe universe = {.h = 0.7, .omega_m = 0.3, .omega_b = 0.05};
    double integral = 0, growth[STEPS + 1];
    (void)state;
    for (int n = 1; n <= STEPS; n++) {
        const double middle = (n - 0.5) / STEPS, a = (double)n / STEPS;
        integral += pow(0.3 / middle + 0.7 * middle * middle, -1.5);
        growth[n] = sqrt(0.3 / pow(a, 3) + 0.7) * integral;
    }
    for (int n = STEPS / 10; n <= STEPS; n += STEPS / 10)
        assert_close(weft_cosmo_growth(&universe, (double)STEPS / n - 1) * growth[STEPS] / growth[n], 1,
                     3e-3);
    assert_close(weft_cosmo_mean_density(&universe), 0.3 * 0.49 * 2.775e11, 1e-3);
}

static void a_power_law_has_its_variance(void **state)
{
    (void)state;
    scratch_write("pk.dat", power_law);
    cosmo_write_case(from_table);
    cosmo_model model = cosmo_read_case();
    gsl_spline *spline = weft_cosmo_variance_spline(&model.power, 1e6, 1e14);
    assert_close(weft_cosmo_power_at(&model.power, 0.3), 200 / 0.09, 1e-13);
    assert_close(weft_cosmo_power_at(&model.power, 6e5), 0, 0);
    for (int n = 0; n < 5; n++) {
        const double radius = 0.03 * pow(4, n), mass = weft_cosmo_sphere_mass(&model.universe, radius);
        const double variance = 3 * 200 / (10 * M_PI * radius);
        assert_close(gsl_spline_eval(spline, log(mass), NULL), variance, 1e-4);
        assert_close(gsl_spline_eval_deriv(spline, log(mass), NULL) / variance, -1.0 / 3, 1e-5);
    }
    gsl_spline_free(spline);
    weft_cosmo_model_release(&model);

    cosmo_write_case(formatted("%s, 'SIGMA_8': 0.5", from_table));
    model = cosmo_read_case();
    assert_close(weft_cosmo_power_at(&model.power, 1), 0.25 * 10 * M_PI * 16 / 3, 2e-4);
    weft_cosmo_model_release(&model);
}

static void a_table_may_be_saved_in_any_way(void **state)
{
    static const char *const texts[] = {
        "\xef\xbb\xbf# k P\r\n1e-6 1e14\r\n\r\n1e-2 1e6\r\n1e6 1e-10\r\n",
        "  1.0D-6\t1.0D+14\t7\r\t0.01\t1000000\t8 # a note\r1.0E+06\t1.0E-10\t9",
    };
    (void)state;
    cosmo_write_case(from_table);
    for (size_t n = 0; n < WEFT_COUNT(texts); n++) {
        scratch_write("pk.dat", texts[n]);
        cosmo_model model = cosmo_read_case();
        assert_int_equal(model.power.rows, 3);
        assert_close(weft_cosmo_power_at(&model.power, 2), 50, 1e-13);
        weft_cosmo_model_release(&model);
    }
}

/* The three values are 21cmFAST 3.3.1's for its default cosmology. */
static void the_fit_is_normalised_and_reaches_the_file(void **state)
{
    (void)state;
    const cosmo_universe planck = {0.6766, 0.14175 / 0.6766 / 0.6766, 0.02242 / 0.6766 / 0.6766};
    cosmo_write_case(
        formatted("'linear_k': [0.1, 1e-7, 1e-8], 'linear_mass': [1e10, %.17g], 'redshifts': [8],"
                  " 'outputs': ['linear_power', 'sigma_mass', 'growth_factor']",
                  weft_cosmo_sphere_mass(&planck, 8 / 0.6766)));
    cosmo_run_case(NULL, NULL);
    const double *power = trial_kept_result("linear_power", 3), *sigma = trial_kept_result("sigma_mass", 2);
    assert_close(log10(power[1] / power[2]), 0.9665, 1e-5);
    assert_close(sigma[1], 0.8102, 1e-12);
    assert_close(power[0], 10260.6, 2e-5);
    assert_close(sigma[0], 3.84182, 2e-5);
    assert_close(*trial_kept_result("growth_factor", 1), 0.14161485, 1e-8);
}

/* With every halo a source, the mean is the integral of Sheth and Tormen's f(nu) from the lightest one's nu.
 */
static void the_mean_fraction_is_a_tail_of_the_mass_function(void **state)
{
    (void)state;
    cosmo_write_case("'HII_DIM': 16, 'BOX_LEN': 60, 'SOURCE_MODEL': 'CONST-ION-EFF', 'redshifts': [6, 15],"
                     " 'outputs': ['neutral_fraction']");
    cosmo_model model = cosmo_read_case();
    gsl_spline *spline = weft_cosmo_source_variance(&model, &model.redshifts);
    for (int n = 0; n < 2; n++) {
        const double z = model.redshifts.values[n];
        double variance = weft_cosmo_lightest_source(&model, z), tail = 0;
        weft_cosmo_variances(&model.power, &variance, 1);
        for (int step = 0; step < 10000; step++) {
            const double nu =
                sqrt(0.73 / variance) * 1.68 / weft_cosmo_growth(&model.universe, z) + (step + 0.5) * 1e-3;
            tail += 0.353 * sqrt(2 / M_PI) * (1 + pow(nu, -0.35)) * exp(-nu * nu / 2) * 1e-3;
        }
        assert_close(weft_cosmo_mean_fraction(&model, spline, z) / tail, 1, 1e-5);
    }
    gsl_spline_free(spline);
    weft_cosmo_model_release(&model);
}

static void radii_are_a_tenth_apart_but_for_the_ends(void **state)
{
    double radii[COSMO_MOST_RADII];
    const cosmo_model model = {.coarse.side = 100, .box_length = 50, .sources.largest_bubble = 1};
    (void)state;
    assert_int_equal(weft_cosmo_radii(&model, radii), 6);
    assert_close(radii[0], 1, 0);
    for (int n = 1; n < 6; n++)
        assert_close(radii[n], cbrt(3 / (4 * M_PI)) * pow(1.1, n < 5 ? 6 - n : 0), 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matter_alone_grows_as_the_scale_factor),
        cmocka_unit_test(growth_is_near_the_solution_of_its_equation),
        scratch_test(a_power_law_has_its_variance),
        scratch_test(a_table_may_be_saved_in_any_way),
        scratch_test(the_fit_is_normalised_and_reaches_the_file),
        scratch_test(the_mean_fraction_is_a_tail_of_the_mass_function),
        cmocka_unit_test(radii_are_a_tenth_apart_but_for_the_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
