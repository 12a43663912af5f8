/* Layered surfaces against transfer matrices and the diffusion equation. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* To the metal, a pulse of this area is an impulse of H = 2 area / Z0 at its front, and H is 0 at its back.
 * The diffusion equation then gives E at the back as a sum over images. */
static double field_behind_plate(double area, double thickness, double sigma, double time)
{
    double sum = 0;
    for (int image = -21; image <= 21; image += 2) {
        const double delay = MU0 * sigma * pow(image * thickness, 2) / (4 * time);
        sum += (delay - 0.5) * exp(-delay);
    }
    return 2 * area / (MU0 * LIGHT_SPEED) * sqrt(MU0 / (M_PI * sigma * time)) / time * sum;
}

/* Two millimetres of aluminium are 1,052 cells. The grid is coarse, so that the run lasts until the pulse has
 * soaked through. */
static void a_pulse_diffuses_through_a_thick_plate(void **state)
{
    (void)state;
    const double dt = 1e-9, width = 20 * dt, middle = 100 * dt;
    FILE *slow = fopen("slow.exc", "w");
    for (int n = 0; n < 200; n++)
        fprintf(slow, "%.9e %.9e\n", n * dt, exp(-pow((n * dt - middle) / width, 2)));
    fclose(slow);
    fdtd_write_case(
        "{'general': {'numberOfSteps': 30000, 'timeStep': 1e-9},"
        " 'boundary': {'all': null, 'xLower': {'type': 'mur'}, 'xUpper': {'type': 'mur'},"
        "  'yLower': {'type': 'pec'}, 'yUpper': {'type': 'pec'}, 'zLower': {'type': 'pmc'}, 'zUpper': "
        "{'type': 'pmc'}},"
        " 'mesh': {'grid': {'numberOfCells': [12, 2, 2], 'steps': {'x': [0.7], 'y': [0.7], 'z': [0.7]}},"
        "  'coordinates': [{'id': 1, 'relativePosition': [8, 1, 1]}],"
        "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[3, 0, 0], [13, 3, 3]]]},"
        "   {'id': 2, 'type': 'node', 'coordinateIds': [1]},"
        "   {'id': 3, 'type': 'cell', 'intervals': [[[6, -1, -1], [6, 3, 3]]]}]},"
        " 'materials': [{'id': 1, 'type': 'multilayeredSurface', 'layers': ["
        "  {'thickness': 2e-3, 'electricConductivity': 3.5e7}]}],"
        " 'materialAssociations': [{'materialId': 1, 'elementIds': [3]}],"
        " 'sources': [{'type': 'planewave', 'magnitudeFile': 'slow.exc', 'elementIds': [1],"
        "  'direction': {'theta': 1.57079633, 'phi': 0}, 'polarization': {'theta': 1.57079633, 'phi': "
        "1.57079633}}],"
        " 'probes': [{'name': 'behind', 'type': 'point', 'elementIds': [2], 'directions': ['y']}]}");
    fdtd_run();
    const fdtd_dat behind = fdtd_read_dat("behind_Ey_8_1_1");
    const double area = sqrt(M_PI) * width, peak = field_behind_plate(area, 2e-3, 3.5e7, 16e-6);
    assert_int_equal(behind.rows, 30001);
    for (int row = 1000; row < behind.rows; row += 1000)
        assert_near(behind.at[row][1], field_behind_plate(area, 2e-3, 3.5e7, behind.at[row][0] - middle),
                    0.005 * peak);
    free(behind.at);
}

static void thick_walls_of_one_metal_share_a_node_in_a_tiled_loop(void **state)
{
    (void)state;
    fdtd_write_case("{'general': {'numberOfSteps': 100}, 'mesh': {'grid': {'numberOfCells': [200, 200, 200]},"
                    "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[2, 2, 5], [8, 8, 5]], [[2, 7, "
                    "4], [2, 3, 1]]]}]},"
                    " 'materials': [{'id': 1, 'type': 'multilayeredSurface', 'layers': ["
                    "  {'thickness': 1, 'electricConductivity': 6e7, 'magneticConductivity': 1}]}],"
                    " 'materialAssociations': [{'materialId': 1, 'elementIds': [1]}]}");
    command plan = run_weft("plan", "case.fdtd.json", "--shape", "cpu", "--tuning", "depth=4");
    assert_exit(&plan, 0);
    assert_contains(plan.out, "thick0 e");
    assert_null(strstr(plan.out, "thick1"));
    assert_contains(plan.out, "tiled over 4 passes");
    command_release(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(two_sheets_pass_what_their_transfer_matrices_do),
        scratch_test(a_pulse_diffuses_through_a_thick_plate),
        scratch_test(thick_walls_of_one_metal_share_a_node_in_a_tiled_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
