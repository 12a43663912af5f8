/* A thin wire as a transmission line, and what the front end says about wires. */
#include <math.h>
#include <stdlib.h>

#include "fdtd_testing.h"

#define WIRE_MATERIALS(more)                                            \
    " 'materials': [{'id': 1, 'type': 'wire', 'radius': 1e-5" more "}," \
    "  {'id': 2, 'type': 'terminal', 'terminations': [{'type': 'open'}]}],"
#define WIRE_ON(element)                                                  \
    " 'materialAssociations': [{'materialId': 1, 'elementIds': [" element \
    "], 'initialTerminalId': 2, 'endTerminalId': 2}]"

/* It runs from wall to wall along the axis of a square PEC tube, 3 cm wide. */
static void a_coaxial_line_has_its_impedance_and_delay_and_no_echo(void **state)
{
    (void)state;
    fdtd_write_case(
        "{'general': {'numberOfSteps': 1200, 'timeStep': 5e-12},"
        " 'boundary': {'all': null, 'xLower': {'type': 'mur'}, 'xUpper': {'type': 'mur'},"
        "  'yLower': {'type': 'pec'}, 'yUpper': {'type': 'pec'}, 'zLower': {'type': 'pec'}, 'zUpper': "
        "{'type': 'pec'}},"
        " 'mesh': {'grid': {'numberOfCells': [200, 6, 6], 'steps': {'x': [0.0025], 'y': [0.005], 'z': "
        "[0.005]}},"
        "  'coordinates': [{'id': 1, 'relativePosition': [0, 3, 3]}, {'id': 2, 'relativePosition': [40, 3, "
        "3]},"
        "   {'id': 3, 'relativePosition': [160, 3, 3]}, {'id': 4, 'relativePosition': [200, 3, 3]}],"
        "  'elements': [{'id': 1, 'type': 'polyline', 'coordinateIds': [1, 2, 3, 4]},"
        "   {'id': 2, 'type': 'node', 'coordinateIds': [2]}, {'id': 3, 'type': 'node', 'coordinateIds': "
        "[3]}]},"
        " 'sources': [{'type': 'generator', 'field': 'voltage', 'magnitudeFile': 'pulse.exc', 'elementIds': "
        "[2]}],"
        " 'probes': [{'name': 'far', 'type': 'wire', 'field': 'current', 'elementIds': [3], 'domain':"
        "  {'type': 'timeFrequency', 'initialFrequency': 1e8, 'finalFrequency': 1e9, 'numberOfFrequencies': "
        "2}}],"
        "%s%s}",
        WIRE_MATERIALS(""), WIRE_ON("1"));
    fdtd_run();

    const fdtd_dat far = fdtd_read_dat("far_Wx_160_3_3_s163");
    double charge = 0, moment = 0;
    for (int row = 0; row < far.rows; row++) {
        charge += far.at[row][1] * 5e-12;
        moment += far.at[row][1] * 5e-12 * far.at[row][0];
    }
    /* The generator sees the line twice. The model's own inductance within the cell is that of a wire about a
     * quarter thinner, which adds 4% here. */
    const double impedance = MU0 * LIGHT_SPEED / (2 * M_PI) * log(1.0787 * 0.03 / (2 * 1e-5));
    const double pulse_area = sqrt(M_PI) * 1e-10;
    assert_near(pulse_area / (2 * charge), impedance, 0.05 * impedance);
    /* A row holds the current of half a step earlier. */
    assert_near(moment / charge - 2.5e-12, 4e-10 + 0.3 / LIGHT_SPEED, 1e-11);
    assert_near(fdtd_peak(&far, 1, 1.9e-9, 1), 0, 0.01 * fdtd_peak(&far, 1, 0, 1));
    free(far.at);
    assert_file_contains("out/case.fdtd_far_Wx_160_3_3_s163_df.dat", "Vplus-Vminus_Mod Vplus-Vminus_Phase\n");
}

static const struct notice {
    const char *name, *changes, *text;
} notices[] = {
    {"inductance that semba-fdtd would miss",
     "{" WIRE_MATERIALS(", 'inductancePerMeter': 1e-7") WIRE_ON("4") "}",
     "materials[0].inductancePerMeter: weft applies this"},
    {"both spellings",
     "{" WIRE_MATERIALS(", 'inductancePerMeter': 1e-7, 'inductancePermeter': 1e-7") WIRE_ON("4") "}", NULL},
    {"wire that ends on its own start",
     "{'mesh': {'elements': [{'id': 4, 'type': 'polyline', 'coordinateIds': [1, 2, 1]}]}," WIRE_MATERIALS("")
         WIRE_ON("4") "}",
     "two ends are not joined"},
};

static void gives_its_notice(void **state)
{
    const struct notice *row = *state;
    fdtd_write_case("%s", row->changes);
    weft_case *lowered = fdtd_lower();
    if (row->text)
        assert_contains(fdtd_notices, row->text);
    else
        assert_string_equal(fdtd_notices, "");
    weft_case_destroy(lowered);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(notices) + 1] = {
        scratch_test(a_coaxial_line_has_its_impedance_and_delay_and_no_echo),
    };
    for (size_t i = 0; i < WEFT_COUNT(notices); i++)
        tests[i + 1] = scratch_row(gives_its_notice, &notices[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
