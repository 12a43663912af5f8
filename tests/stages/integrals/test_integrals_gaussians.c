/* The converged mode against the closed form for Gaussians, for every l of orbitals and projectors. */
#include <math.h>

#include "integrals_reference.h"

static const weft_gaussian_atom rich = {
    .orbitals = {{0, 0.7}, {1, 0.8}, {2, 0.9}, {3, 1}, {4, 1.1}},
    .projectors = {{2, 1.9}, {0, 1.5}, {4, 2.1}, {1, 1.7}, {3, 2}, {0, 2.4}},
    .strengths =
        {{3}, {0, 5, 0, 0, 0, -1.5}, {0, 0, -4}, {0, 0, 0, 2}, {0, 0, 0, 0, 6}, {0, -1.5, 0, 0, 0, 1}},
    .orbital_points = 1200,
    .projector_points = 1000,
    .spacing = 0.005,
};

static const weft_gaussian_atom plain = {
    .orbitals = {{0, 1.2}, {1, 1}, {2, 1.3}, {3, 1.2}, {4, 1.4}},
    .projectors = {{1, 2.5}, {0, 3}},
    .strengths = {{-7}, {0, 4}},
    .orbital_points = 1001,
    .projector_points = 901,
    .spacing = 0.004,
};

static const integrals_system molecule = {
    .cell = {{30}, {0, 30}, {0, 0, 30}},
    .sites = {{&rich, {3, 4, 5}}, {&plain, {4.1, 3.2, 6.3}}, {&plain, {1.6, 5.1, 4.4}}},
    .growth = 1.01,
};

/* The product of the Gaussians and the phase is one Gaussian with a complex centre. What is left is a
 * polynomial of degree 9 at most, for which five Gauss-Hermite points on each axis are exact. */
static void closed_form(const integrals_function *orbital, const integrals_function *projector,
                        const double a[3], double complex out[4])
{
    const double inner = sqrt((5 - sqrt(10)) / 2), outer = sqrt((5 + sqrt(10)) / 2);
    const double nodes[] = {-outer, -inner, 0, inner, outer};
    const double near = (7 + 2 * sqrt(10)) / 60, far = (7 - 2 * sqrt(10)) / 60;
    const double shares[] = {far, near, 8.0 / 15, near, far};
    const double alpha = orbital->radial.exponent, beta = projector->radial.exponent, sum = alpha + beta;
    double complex centre[3], scale = weft_gaussian_norm(orbital->radial) * pow(M_PI / sum, 1.5);
    for (int c = 0; c < 3; c++) {
        const double mean = (alpha * orbital->centre[c] + beta * projector->centre[c]) / sum;
        const double apart = orbital->centre[c] - projector->centre[c];
        centre[c] = mean - I * a[c] / (2 * sum);
        scale *= cexp(-(alpha * beta * apart * apart + a[c] * a[c] / 4) / sum - I * a[c] * mean);
    }
    for (int point = 0; point < 125; point++) {
        double complex r[3], from_orbital[3], from_projector[3], term = scale;
        for (int c = 0, rest = point; c < 3; c++, rest /= 5) {
            r[c] = centre[c] + nodes[rest % 5] / sqrt(sum);
            from_orbital[c] = r[c] - orbital->centre[c];
            from_projector[c] = r[c] - projector->centre[c];
            term *= shares[rest % 5];
        }
        term *= integrals_solid_harmonic(orbital->radial.l, orbital->m, from_orbital) *
                integrals_solid_harmonic(projector->radial.l, projector->m, from_projector);
        for (int part = 0; part < 4; part++)
            out[part] += part ? r[part - 1] * term : term;
    }
}

static void converged_overlaps_meet_the_closed_form(void **state)
{
    (void)state;
    integrals_write_system(&molecule);
    integrals_write_case(
        "'A': [[0.5, -0.8, 0.3]], 'quadrature': 'converged', 'outputs': ['P', 'Pr', 'H', 'J']");
    integrals_run("out", NULL, NULL);
    assert_int_equal(integrals_result_of("out", "P").count, 9);
    integrals_check_pairs("out", &molecule, 0, 1, closed_form, 1e-7);
    integrals_check_blocks("out", &molecule, 0);
}

static void the_reference_harmonics_have_the_stated_signs(void **state)
{
    (void)state;
    const double complex x[] = {2, 3, 5};
    const double expected[] = {5, -2, -3, (2 * 25 - 4 - 9) / sqrt(12), -10, -15, (4 - 9) / 2.0, 6};
    for (int n = 0; n < 8; n++)
        assert_complex(n < 3 ? integrals_solid_harmonic(1, n, x) : integrals_solid_harmonic(2, n - 3, x),
                       expected[n] * sqrt((n < 3 ? 3 : 15) / (4 * M_PI)), 1e-13);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_harmonics_have_the_stated_signs),
        scratch_test(converged_overlaps_meet_the_closed_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
