/* The branches of a thick layer against the closed form of its run of equal cells. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "fdtd_testing.h"
#include "stages/fdtd/layer_core.h"

static double between(unsigned *seed, double low, double high)
{
    return low * pow(high / low, rand_r(seed) / (double)RAND_MAX);
}

/* A cell's shunt times its series impedance, for fields that turn by `angle` a step. A good conductor's E has
 * no memory, so it lags the mean of H by half a step. */
static double complex shunt_of(const fdtd_layer_cell *cell, double dt, double angle)
{
    const double complex rate = 2 * I * tan(angle / 2);
    return cell->size * cell->size * cell->conductivity[FDTD_E] * (1 + rate / 2) *
           (cell->conductivity[FDTD_H] + cell->permeability * rate / dt);
}

/* With e = exp(+-g n) along the cells and sinh(g / 2) = sqrt(shunt) / 2, the current into the first cell
 * follows from e = 1 at the near end and +-1 at the far one. */
static double complex admittance_of_cells(double complex shunt, int span, int parity)
{
    const double complex g = 2 * casinh(csqrt(shunt) / 2), ratio = ctanh(g * span / 2);
    return csinh(g) * (parity == FDTD_EVEN ? ratio : 1 / ratio) - shunt / 2;
}

static void branches_have_the_admittances_of_any_number_of_cells(void **state)
{
    (void)state;
    unsigned seed = 11;
    for (int trial = 0; trial < 12; trial++) {
        const double sigma = between(&seed, 1e5, 6e7), dt = between(&seed, 1e-13, 1e-9),
                     tolerance = trial % 2 ? 1e-7 : 1e-10;
        const double mu = MU0 * between(&seed, 1, 1000),
                     magnetic_loss = trial % 3 ? 0 : between(&seed, 1, 100);
        const fdtd_layer_cell cell = {1 / sqrt(2e9 * M_PI * MU0 * sigma), EPS0, mu, {sigma, magnetic_loss}};
        fdtd_layer_core core = {.span = trial ? (int)between(&seed, 200, 1e6) : FDTD_MOST_LAYER_CELLS};
        assert_true(weft_fdtd_fit_core(&cell, dt, tolerance, &core));
        assert_in_range(core.branch_count, 1, core.span / 4);
        for (int tone = 0; tone < 50; tone++) {
            const double complex shunt = shunt_of(&cell, dt, between(&seed, 1e-12, 1.5));
            for (int parity = FDTD_EVEN; parity <= FDTD_ODD; parity++) {
                double complex sum = parity == FDTD_ODD ? 2.0 / core.span : 0;
                for (const fdtd_branch *branch = core.branches[parity];
                     branch < core.branches[parity] + core.branch_count; branch++) {
                    assert_true(branch->weight > 0 && branch->eigenvalue > 0);
                    sum += 2 * branch->weight * shunt / (shunt + branch->eigenvalue);
                }
                const double size = cabs(admittance_of_cells(shunt, core.span, FDTD_ODD));
                /* The closed form cancels where the shunt is large. */
                assert_near(cabs(sum - admittance_of_cells(shunt, core.span, parity)), 0,
                            3 * tolerance * size + 1e-14 * cabs(shunt));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_have_the_admittances_of_any_number_of_cells)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
