/* Layered surfaces against transfer matrices. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "fdtd_testing.h"

typedef struct {
    double thickness, permittivity, permeability, conductivity, magnetic_conductivity;
} slab;

/* The size of the wave that passes through slabs in vacuum, for an incident wave of 1. */
static double transmission(const slab *slabs, size_t count, double frequency)
{
    const double omega = 2 * M_PI * frequency, vacuum = MU0 * LIGHT_SPEED;
    double complex e = 1, h = 1 / vacuum;
    for (const slab *at = slabs + count; at-- > slabs;) {
        const double complex series = at->magnetic_conductivity + I * omega * MU0 * at->permeability;
        const double complex shunt = at->conductivity + I * omega * EPS0 * at->permittivity;
        const double complex impedance = csqrt(series / shunt), phase = impedance * shunt * at->thickness;
        const double complex before = ccosh(phase) * e + impedance * csinh(phase) * h;
        h = csinh(phase) / impedance * e + ccosh(phase) * h;
        e = before;
    }
    return 2 / cabs(e + vacuum * h);
}

/* The first sheet is turned over. Its magnetic loss is in the middle, because the model is not true to one at
 * a face. The second sheet has fewer cells, so its line is padded. */
static void two_sheets_pass_what_their_transfer_matrices_do(void **state)
{
    (void)state;
    fdtd_write_case(
        "{'general': {'numberOfSteps': 4000, 'timeStep': 5e-12},"
        " 'boundary': {'all': null, 'xLower': {'type': 'pml', 'layers': 10}, 'xUpper': {'type': 'pml', "
        "'layers': 10},"
        "  'yLower': {'type': 'pec'}, 'yUpper': {'type': 'pec'}, 'zLower': {'type': 'pmc'}, 'zUpper': "
        "{'type': 'pmc'}},"
        " 'mesh': {'grid': {'numberOfCells': [40, 2, 2], 'steps': {'x': [0.005]}},"
        "  'coordinates': [{'id': 1, 'relativePosition': [32, 1, 1]}],"
        "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[5, 0, 0], [41, 3, 3]]]},"
        "   {'id': 2, 'type': 'node', 'coordinateIds': [1]},"
        "   {'id': 3, 'type': 'cell', 'intervals': [[[15, 3, 3], [15, -1, -1]]]},"
        "   {'id': 4, 'type': 'cell', 'intervals': [[[25, -1, -1], [25, 3, 3]]]}]},"
        " 'materials': [{'id': 1, 'type': 'multilayeredSurface', 'layers': ["
        "   {'thickness': 1e-4, 'electricConductivity': 200, 'magneticConductivity': 1},"
        "   {'thickness': 2e-4, 'magneticConductivity': 1e5, 'absolutePermittivity': 2e-11},"
        "   {'thickness': 2e-4, 'electricConductivity': 2000}]},"
        "  {'id': 2, 'type': 'multilayeredSurface', 'layers': [{'thickness': 1e-4, 'electricConductivity': "
        "50}]}],"
        " 'materialAssociations': [{'materialId': 1, 'elementIds': [3]}, {'materialId': 2, 'elementIds': "
        "[4]}],"
        " 'sources': [{'type': 'planewave', 'magnitudeFile': 'pulse.exc', 'elementIds': [1],"
        "  'direction': {'theta': 1.57079633, 'phi': 0}, 'polarization': {'theta': 1.57079633, 'phi': "
        "1.57079633}}],"
        " 'probes': [{'name': 'behind', 'type': 'point', 'elementIds': [2], 'directions': ['y'], 'domain':"
        "  {'type': 'frequency', 'initialFrequency': 2e8, 'finalFrequency': 1.8e9, 'numberOfFrequencies': "
        "8}}]}");
    fdtd_run();

    static const slab slabs[] = {{2e-4, 1, 1, 2000, 0},
                                 {2e-4, 2e-11 / EPS0, 1, 0, 1e5},
                                 {1e-4, 1, 1, 200, 1},
                                 {0.05, 1, 1, 0, 0},
                                 {1e-4, 1, 1, 50, 0}};
    const fdtd_dat spectrum = fdtd_read_dat("behind_Ey_32_1_1_df");
    assert_int_equal(spectrum.rows, 10);
    for (int row = 0; row < spectrum.rows; row++) {
        const double wanted = transmission(slabs, WEFT_COUNT(slabs), spectrum.at[row][0]);
        assert_near(spectrum.at[row][1] / spectrum.at[row][3], wanted, 0.02 * wanted);
    }
    free(spectrum.at);
}

static void the_longest_line_that_is_accepted_fits_in_a_node(void **state)
{
    (void)state;
    fdtd_write_case(
        "{'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[2, 2, 5], [8, 8, 5]]]}]},"
        " 'materials': [{'id': 1, 'type': 'multilayeredSurface', 'layers': ["
        "  {'thickness': 1.947e-3, 'electricConductivity': 3.5e7, 'magneticConductivity': 1}]}],"
        " 'materialAssociations': [{'materialId': 1, 'elementIds': [1]}]}");
    command plan = run_weft("plan", "case.fdtd.json");
    assert_exit(&plan, 0);
    assert_contains(plan.out, "layers1024 e");
    command_release(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(two_sheets_pass_what_their_transfer_matrices_do),
        scratch_test(the_longest_line_that_is_accepted_fits_in_a_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
