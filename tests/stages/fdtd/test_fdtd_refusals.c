/* Features that weft lacks, and bad inputs: each is refused with its file, its place and its cause. */
#include "fdtd_testing.h"

#define USING(material)                                                                                  \
    "{'materials': [{'id': 7, " material "}], 'materialAssociations': [{'materialId': 7, 'elementIds': " \
    "[3]}]}"
#define ELEMENT(element) "'mesh': {'elements': [{'id': 1, " element "}]}"
#define CELL(interval) ELEMENT("'type': 'cell', 'intervals': [" interval "]")
#define MOVED(first, second)                                        \
    "'mesh': {'coordinates': [{'id': 1, 'relativePosition': " first \
    "}, {'id': 2, 'relativePosition': " second "}]}"
#define PROBE(probe) "'probes': [{'name': 'p', " probe "}]"
#define POINT(more) "{" PROBE("'type': 'point', 'elementIds': [2], " more) "}"
#define NAMED(name) "{'probes': [{'name': " name ", 'type': 'point', 'elementIds': [2]}]}"
#define SPECTRUM(from, to, count)                                                               \
    POINT("'domain': {'type': 'frequency', 'initialFrequency': " from ", 'finalFrequency': " to \
          ", 'numberOfFrequencies': " count "}")
#define NODAL(file, more) "'sources': [{'type': 'nodalSource', 'magnitudeFile': '" file "', " more "}]"
#define WAVE(element, theta)                                                                       \
    "'sources': [{'type': 'planewave', 'magnitudeFile': 'pulse.exc', 'elementIds': [" element "]," \
    " 'direction': {'theta': 0, 'phi': 0}, 'polarization': {'theta': " theta ", 'phi': 0}}]"
#define WAVE_AND_PEC(interval)                                                                            \
    "{'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[2, 2, 2], [9, 9, 9]]]},"            \
    " {'id': 2, 'type': 'cell', 'intervals': [" interval "]}]}, 'materials': [{'id': 1, 'type': 'pec'}]," \
    " 'materialAssociations': [{'materialId': 1, 'elementIds': [2]}], " WAVE("1", "1.5707963") "}"
#define WIRE(radius, termination)                                                                 \
    "'materials': [{'id': 1, 'type': 'wire', 'radius': " radius "},"                              \
    " {'id': 2, 'type': 'terminal', 'terminations': [" termination "]}], 'materialAssociations':" \
    " [{'materialId': 1, 'elementIds': [4], 'initialTerminalId': 2, 'endTerminalId': 2}]"
#define OPEN_WIRE WIRE("1e-4", "{'type': 'open'}")
#define ENDED(termination) "{" WIRE("1e-4", termination) "}"
#define GENERATOR(more) \
    "'sources': [{'type': 'generator', 'magnitudeFile': 'pulse.exc', 'elementIds': [2]" more "}]"
#define SHEET(layers)                                                                                   \
    "{" CELL(                                                                                           \
        "[[2, 2, 5], [8, 8, 5]]") ", 'materials': [{'id': 1, 'type': 'multilayeredSurface', 'layers': " \
                                  "[" layers                                                            \
                                  "]}], 'materialAssociations': [{'materialId': 1, 'elementIds': [1]}]}"
#define FIFTY_LETTERS "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwx"

static const struct refusal {
    const char *name, *changes, *place, *cause;
} refusals[] = {
    {"shielded", USING("'type': 'shieldedMultiwire'"), "materials[0].type", "\"shieldedMultiwire\" is not"},
    {"unshielded", USING("'type': 'unshieldedMultiwire'"), "materials[0].type",
     "\"unshieldedMultiwire\" is not"},
    {"connector", USING("'type': 'connector'"), "materials[0].type", "\"connector\" is not supported"},
    {"conformal", USING("'type': 'conformalPec'"), "materials[0].type", "\"conformalPec\" is not supported"},
    {"slot", USING("'type': 'thinSlot'"), "materials[0].type", "\"thinSlot\" is not supported"},
    {"mtln", "{'general': {'mtlnProblem': true}}", "general.mtlnProblem", "not supported"},
    {"triangles", "{" ELEMENT("'type': 'cell', 'triangles': [[1, 2, 1]]") "}", "elements[0].triangles",
     "not supported"},
    {"switch", "{'general': {'additionalArguments': '-sgbc -stoch'}}", "additionalArguments",
     "\"-stoch\" is not"},

    {"SPICE circuit", ENDED("{'type': 'circuit'}"), "terminations[0].type", "\"circuit\" is not supported"},
    {"parallel termination", ENDED("{'type': 'RLsCp'}"), "terminations[0].type",
     "\"RLsCp\" is not supported"},
    {"series capacitor", ENDED("{'type': 'series', 'capacitance': 1e-9}"), "capacitance", "not supported"},
    {"two terminations", ENDED("{'type': 'open'}, {'type': 'open'}"), "materials[1].terminations", "several"},
    {"terminal as a filling", USING("'type': 'terminal'"), "materialId", "initialTerminalId"},
    {"wire on a cell", USING("'type': 'wire', 'radius': 1e-4"), "elementIds[0]", "\"polyline\""},
    {"slanted wire", "{" MOVED("[4, 4, 4]", "[4, 5, 6]") ", " OPEN_WIRE "}", "coordinateIds", "slanted"},
    {"wire in a wall", "{" MOVED("[0, 4, 4]", "[0, 4, 6]") ", " OPEN_WIRE "}", "coordinateIds", "wall x = 0"},
    {"wire outside", "{" MOVED("[4, 4, 4]", "[4, 4, 11]") ", " OPEN_WIRE "}", "coordinateIds",
     "outside the grid"},
    {"wire of no length", "{" MOVED("[4, 4, 4]", "[4, 4, 4]") ", " OPEN_WIRE "}", "elementIds[0]",
     "no length"},
    {"wire that ends on a pmc wall",
     "{'boundary': {'all': {'type': 'pmc'}}, " MOVED("[4, 4, 4]", "[4, 4, 10]") ", " OPEN_WIRE "}",
     "coordinateIds", "\"pmc\" wall"},
    {"wire as thick as its cell", "{" WIRE("0.006", "{'type': 'open'}") "}", "radius", "too thick"},
    {"unstable wire", "{" WIRE("0.0027", "{'type': 'open'}") "}", "radius", "timeStep may be at most 3.51"},
    {"generator without a field", "{" OPEN_WIRE ", " GENERATOR("") "}", "sources[0].field", "missing"},
    {"generator on no wire", "{" GENERATOR(", 'field': 'voltage'") "}", "sources[0].elementIds[0]",
     "no wire"},
    {"probe on no wire", "{" PROBE("'type': 'wire', 'field': 'current', 'elementIds': [2]") "}",
     "probes[0].elementIds[0]", "no wire"},
    {"wire voltage", "{" OPEN_WIRE ", " PROBE("'type': 'wire', 'elementIds': [2]") "}", "probes[0].field",
     "\"voltage\", the default"},
    {"wire charge", "{" OPEN_WIRE ", " PROBE("'type': 'wire', 'field': 'charge'") "}", "probes[0].field",
     "\"charge\" is not supported"},
    {"unknown element model", USING("'type': 'lumped', 'model': 'diode'"), "materials[0].model", "diode"},
    {"resistor of no ohms", USING("'type': 'lumped', 'model': 'resistor', 'resistance': 0"), "resistance",
     "positive"},
    {"lumped volume", USING("'type': 'lumped', 'model': 'resistor', 'resistance': 1"), "elementIds",
     "lies on lines"},
    {"layered volume", USING("'type': 'multilayeredSurface'"), "elementIds", "lies on surfaces"},
    {"no layers", SHEET(""), "materials[0].layers", "at least one"},
    {"layer without a thickness", SHEET("{}"), "layers[0].thickness", "missing"},
    {"a kilometre of copper", SHEET("{'thickness': 1e3, 'electricConductivity': 6e7}"), "materials[0].layers",
     "is the thickness in metres?"},
    {"a dielectric of many wavelengths", SHEET("{'thickness': 100, 'relativePermittivity': 4}"),
     "materials[0].layers", "1024 cells and modes"},

    {"no general", "{'general': null}", "general", "missing"},
    {"no mesh", "{'mesh': null}", "mesh", "missing"},
    {"no step count", "{'general': {'numberOfSteps': null}}", "numberOfSteps", "missing"},
    {"zero steps", "{'general': {'numberOfSteps': 0}}", "general.numberOfSteps", "got 0"},
    {"half a step", "{'general': {'numberOfSteps': 2.5}}", "general.numberOfSteps", "2.5"},
    {"negative time step", "{'general': {'timeStep': -1e-12}}", "general.timeStep", "negative"},
    {"time step in the wrong unit", "{'general': {'timeStep': 10}}", "general.timeStep", "stable limit"},
    {"too few cell sizes", "{'mesh': {'grid': {'steps': {'y': [1, 1]}}}}", "steps.y", "10 cells, got 2"},
    {"empty cell", "{'mesh': {'grid': {'steps': {'z': [0]}}}}", "steps.z[0]", "positive"},
    {"distant origin", "{'mesh': {'grid': {'origin': [0, 1e308, 0]}}}", "origin[1]", "range of f32"},
    {"two axes", "{'mesh': {'grid': {'numberOfCells': [4, 4]}}}", "numberOfCells", "three counts"},
    {"huge grid", "{'mesh': {'grid': {'numberOfCells': [1e8, 1e8, 1e8]}}}", "numberOfCells", "GiB"},
    {"huge layers", "{'boundary': {'all': {'type': 'pml', 'layers': 1e6}}}", "numberOfCells", "PML layers"},
    {"unknown border", "{'boundary': {'all': {'type': 'open'}}}", "boundary.all.type", "open"},
    {"missing wall", "{'boundary': {'all': null, 'xLower': {'type': 'pec'}}}", "xUpper", "missing"},
    {"amplifying layers", "{'boundary': {'all': {'type': 'pml', 'reflection': 2}}}", "reflection",
     "at most 1"},
    {"periodic on one side",
     "{'boundary': {'all': null, 'xLower': {'type': 'pec'}, 'xUpper': {'type': 'periodic'}}}",
     "boundary.xUpper", "xLower must be periodic"},

    {"unknown material", USING("'type': 'copper'"), "materials[0].type", "copper"},
    {"negative conductivity", USING("'type': 'isotropic', 'electricConductivity': -1"),
     "electricConductivity", "negative"},
    {"zero permittivity", USING("'type': 'isotropic', 'relativePermittivity': 0"), "relativePermittivity",
     "positive"},
    {"duplicate material", "{'materials': [{'id': 1}, {'id': 1.0}]}", "materials[1].id", "duplicate id 1"},
    {"duplicate coordinate", "{'mesh': {'coordinates': [{'id': 5}, {'id': 5}]}}", "coordinates[1].id",
     "duplicate id 5"},
    {"duplicate element", "{'mesh': {'elements': [{'id': 5}, {'id': 5}]}}", "elements[1].id",
     "duplicate id 5"},
    {"dangling material", "{'materialAssociations': [{'materialId': 9}]}", "materialId",
     "no material has the id 9"},
    {"dangling coordinate", "{" ELEMENT("'type': 'node', 'coordinateIds': [9]") "}", "coordinateIds[0]",
     "no coordinate has the id 9"},
    {"dangling element", "{" NODAL("pulse.exc", "'elementIds': [9]") "}", "elementIds[0]",
     "no element has the id 9"},
    {"unknown element", "{" ELEMENT("'type': 'ball'") "}", "elements[0].type", "ball"},
    {"interval between nodes", "{" CELL("[[1, 1, 1.5], [1, 1, 3]]") "}", "intervals[0][0][2]", "1.5"},

    {"unknown source", "{'sources': [{'type': 'laser'}]}", "sources[0].type", "laser"},
    {"source on a node", "{" NODAL("pulse.exc", "'elementIds': [2]") "}", "elementIds[0]",
     "expected a \"cell\" element"},
    {"source on a volume", "{" NODAL("pulse.exc", "'elementIds': [3]") "}", "sources[0].elementIds",
     "acts on lines"},
    {"voltage source", "{" NODAL("pulse.exc", "'elementIds': [1], 'field': 'voltage'") "}",
     "sources[0].field", "voltage"},
    {"missing magnitudes", "{" NODAL("absent.exc", "'elementIds': [1]") "}", "sources[0].magnitudeFile",
     "absent.exc"},
    {"short magnitudes", "{" NODAL("short.exc", "'elementIds': [1]") "}", "sources[0].magnitudeFile",
     "short.exc: too short"},
    {"uneven magnitudes", "{" NODAL("uneven.exc", "'elementIds': [1]") "}", "sources[0].magnitudeFile",
     "uneven.exc, line 3"},
    {"longitudinal wave", "{" WAVE("3", "1.57") "}", "sources[0].polarization", "perpendicular"},
    {"wave on a line", "{" WAVE("1", "1.5707963") "}", "sources[0].elementIds", "volume"},
    {"wave without faces", "{" CELL("[[0, 0, 0], [11, 11, 11]]") ", " WAVE("1", "1.5707963") "}",
     "sources[0].elementIds", "no face"},
    {"plate through a face", WAVE_AND_PEC("[[5, 4, 1], [5, 6, 5]]"), "sources[0]",
     "PEC crosses the lower z face"},
    {"rod through a face", WAVE_AND_PEC("[[5, 5, 5], [9, 5, 5]]"), "sources[0]",
     "upper x face of the planewave box at node (8, 5, 5)"},

    {"unknown probe", "{" PROBE("'type': 'camera'") "}", "probes[0].type", "camera"},
    {"point on a cell", "{" PROBE("'type': 'point', 'elementIds': [1]") "}", "elementIds[0]",
     "expected a \"node\""},
    {"two elements", "{" PROBE("'type': 'point', 'elementIds': [2, 2]") "}", "probes[0].elementIds",
     "one element"},
    {"point outside",
     "{" MOVED("[4, 11, 4]", "[4, 4, 4]") ", " PROBE("'type': 'point', 'elementIds': [2]") "}", "probes[0]",
     "outside the grid"},
    {"line outside", "{" MOVED("[4, 4, 4]", "[4, 4, -1]") ", " PROBE("'type': 'line', 'elementIds': [4]") "}",
     "probes[0]", "outside the grid"},
    {"loop outside",
     "{" CELL("[[12, 1, 1], [12, 3, 3]]") ", " PROBE("'type': 'bulkCurrent', 'elementIds': [1]") "}",
     "probes[0]", "outside the grid"},
    {"slanted line", "{" MOVED("[4, 4, 4]", "[4, 5, 6]") ", " PROBE("'type': 'line', 'elementIds': [4]") "}",
     "coordinateIds", "slanted"},
    {"volume without a direction", "{" PROBE("'type': 'bulkCurrent', 'elementIds': [3]") "}", "direction",
     "missing"},
    {"unknown direction", POINT("'directions': ['w']"), "directions[0]", "\"w\""},
    {"one file for two probes",
     "{'probes': [{'name': 'p', 'type': 'point', 'elementIds': [2]}, {'name': ' p ', 'type': 'point', "
     "'elementIds': [2], 'directions': ['z']}]}",
     "probes[1].name", "case.fdtd_p_Ez_4_4_4.dat"},
    {"slash in a name", NAMED("'../up'"), "probes[0].name", "\"/\""},
    {"line break in a name", NAMED("'a\\nb'"), "probes[0].name", "control character"},
    {"long name", NAMED("'" FIFTY_LETTERS FIFTY_LETTERS FIFTY_LETTERS FIFTY_LETTERS FIFTY_LETTERS "'"),
     "probes[0].name", "too long"},
    {"negative time", POINT("'domain': {'initialTime': -1}"), "domain.initialTime", "negative"},
    {"unknown domain", POINT("'domain': {'type': 'space'}"), "domain.type", "space"},
    {"falling frequencies", SPECTRUM("2e9", "1e9", "4"), "domain.finalFrequency", "above initialFrequency"},
    {"equal frequencies", SPECTRUM("1e9", "1e9", "4"), "domain.finalFrequency", "above initialFrequency"},
    {"no frequencies", SPECTRUM("1e9", "2e9", "0"), "domain.numberOfFrequencies", "got 0"},
    {"an infinite last frequency", SPECTRUM("0", "3e38", "1"), "domain.finalFrequency", "range of f32"},
};

static void is_refused(void **state)
{
    const struct refusal *row = *state;
    fdtd_write_case("%s", row->changes);
    scratch_write("short.exc", "0 1\n");
    scratch_write("uneven.exc", "0 0\n1e-11 1\n2.2e-11 0\n");
    fdtd_expect_refusal(row->place, row->cause);
}

static void cut_off_input_exits_2_and_writes_nothing(void **state)
{
    (void)state;
    scratch_write("case.fdtd.json", "{\"general\": {\n\"numberOfSteps\": 10");
    command run = run_weft("run", "case.fdtd.json", "--out", "out");
    assert_exit(&run, 2);
    assert_contains(run.err, "case.fdtd.json");
    assert_int_equal(scratch_count_entries("out"), 0);
    command_release(&run);
}

static void settings_are_refused(void **state)
{
    (void)state;
    fdtd_write_case("{}");
    assert_ends(run_weft("check", "case.fdtd.json", "--set", "steps=5"), 2, "--set steps");
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(refusals) + 2] = {
        scratch_test(cut_off_input_exits_2_and_writes_nothing),
        scratch_test(settings_are_refused),
    };
    for (size_t i = 0; i < WEFT_COUNT(refusals); i++)
        tests[i + 2] = scratch_row(is_refused, &refusals[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
