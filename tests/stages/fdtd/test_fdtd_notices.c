/* Input that runs as semba-fdtd runs it, but hardly as its author meant. Nothing is compiled or run. */
#include <stdlib.h>

#include "fdtd_testing.h"

#define SOURCE(file) "[{'type': 'nodalSource', 'magnitudeFile': '" file "', 'elementIds': [1]}]"
#define SOURCES "'sources': " SOURCE("pulse.exc")
#define INTERVALS(list) "'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [" list "]}]}"
#define MATERIAL(keys, element)     \
    "'materials': [{'id': 1, " keys \
    "}], 'materialAssociations': [{'materialId': 1, 'elementIds': [" #element "]}]"
#define MEDIUM(keys) MATERIAL("'type': 'isotropic', " keys, 3)
#define WINDOW(keys) "'probes': [{'name': 'p', 'type': 'point', 'elementIds': [2], 'domain': {" keys "}}]"

/* In vacuum, the Courant limit of the cells is 1.926e-11 s. The run ends at 1e-9 s. */
static const struct notice {
    const char *name, *changes, *text;
} notices[] = {
    {"fast medium", MEDIUM("'relativePermittivity': 0.25"), "; 9.53e-12 s is stable"},
    {"fast medium at that step", MEDIUM("'relativePermittivity': 0.25") ", 'general': {'timeStep': 9.53e-12}",
     NULL},
    {"fast background", "'background': {'absolutePermeability': 1e-7}",
     "general.timeStep: the fields may diverge"},
    {"absolute permittivity", MEDIUM("'absolutePermittivity': 3e-11"),
     "materials[0].absolutePermittivity: ignored"},
    {"relative background", "'background': {'relativePermittivity': 4}",
     "background.relativePermittivity: ignored"},
    {"medium outside", INTERVALS("[[20, 2, 2], [30, 5, 5]]") "," MATERIAL("'type': 'pec'", 1),
     "materialAssociations[0]: its intervals"},
    {"late resistor",
     MATERIAL("'type': 'lumped', 'model': 'resistor', 'resistance': 1, 'startingTime': 0.5", 1),
     "startingTime: is after"},
    {"source outside", INTERVALS("[[60, 5, 2], [60, 5, 3]]") "," SOURCES,
     "case.fdtd.json: sources[0]: every edge"},
    {"source in a wall", INTERVALS("[[0, 5, 2], [0, 5, 3]]") "," SOURCES, "the source does nothing"},
    {"source in PEC", MATERIAL("'type': 'pec'", 3) "," SOURCES, "the source does nothing"},
    {"source in a PMC wall",
     INTERVALS("[[0, 5, 2], [0, 5, 3]]") ", 'boundary': {'all': {'type': 'pmc'}}," SOURCES, NULL},
    {"source partly outside", INTERVALS("[[5, 5, 8], [5, 5, 30]]") "," SOURCES, NULL},
    {"silent source", "'sources': " SOURCE("zero.exc"), "every value of zero.exc is 0"},
    {"singular key", "'source': " SOURCE("pulse.exc"), "source: ignored (did you mean \"sources\"?)"},
    {"plural key", "'boundaries': {}", "did you mean \"boundary\""},
    {"dropped letter", MEDIUM("'relativePermitivity': 2"), "did you mean \"relativePermittivity\""},
    {"late window", WINDOW("'initialTime': 1, 'finalTime': 2, 'samplingPeriod': 1e-10"),
     "probes[0].domain: the run ends at 1e-09 s"},
    {"window past the end", WINDOW("'initialTime': 5e-10, 'finalTime': 2, 'samplingPeriod': 1e-10"), NULL},
    {"half a window", WINDOW("'finalTime': 5e-10"), "needs both finalTime and samplingPeriod"},
};

static void gives_its_notice(void **state)
{
    const struct notice *row = *state;
    scratch_write("zero.exc", "0 0\n1e-10 0\n");
    fdtd_write_case("{%s}", row->changes);
    weft_case_destroy(fdtd_lower());
    if (row->text)
        assert_contains(fdtd_notices, row->text);
    else
        assert_string_equal(fdtd_notices, "");
}

static void an_overflow_is_laid_to_a_huge_source(void **state)
{
    (void)state;
    scratch_write("huge.exc", "0 0\n1e-10 -3e38\n2e-10 0\n");
    fdtd_write_case("{'sources': " SOURCE("huge.exc") "}");
    weft_case *lowered = fdtd_lower();
    char *graph = json_dumps(weft_document_root(lowered->document), 0);
    assert_contains(graph, "no longer finite; a source's magnitudeFile reaches 3e+38");
    free(graph);
    weft_case_destroy(lowered);
}

int main(void)
{
    struct CMUnitTest tests[1 + WEFT_COUNT(notices)] = {scratch_test(an_overflow_is_laid_to_a_huge_source)};
    for (size_t i = 0; i < WEFT_COUNT(notices); i++)
        tests[1 + i] = scratch_row(gives_its_notice, &notices[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
