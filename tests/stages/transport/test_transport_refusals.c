/* Bad *.transport.json files, each refused with its place and its cause, files that get a notice, and files
 * at the limits. */
#include "transport_testing.h"

#define CASE "bad.transport.json"

static const char base[] =
    "{'materials': {'m': {'capture': [1, 1]}}, 'surfaces': {'s': {'type': 'Sphere', 'radius': 1, "
    "'boundary_condition': 'vacuum'}},"
    " 'cells': {'c': {'region': '-s', 'fill': 'm'}}, 'sources': [{}], 'meshes': {'g': {'type': "
    "'MeshUniform', 'x': [0, 1, 2]}},"
    " 'tallies': {'t': {'scores': ['flux']}}, 'settings': {'N_particle': 10, 'N_batch': 2}}";

#define MATERIAL(keys) "{'materials': {'m': {" keys "}}}"
#define SURFACE(keys) "{'surfaces': {'p': {" keys "}}}"
#define CELL(keys) "{'cells': {'c': {" keys "}}}"
#define SOURCE(keys) "{'sources': [{" keys "}]}"
#define TALLY(keys) "{'tallies': {'t': {" keys "}}}"
#define SETTINGS(keys) "{'settings': {" keys "}}"
#define WINDOWS(list) "{'techniques': {'weight_windows': {'mesh': 'g', 'windows': " list "}}}"
#define FISSILE "'materials': {'m': {'fission': [1, 1], 'nu_p': [2, 2], 'chi_p': [1, 0]}}"
#define EIGENMODE(settings, more) \
    "{" FISSILE ", 'settings': {'eigenmode': {'N_active': 2}" settings "}" more "}"
#define MOVE "'move': {'velocities': [[1, 0, 0]], 'durations': [1]}"
#define NESTED(more) "{'root': ['top'], 'universes': {'u': ['c']}, " more "}"
#define LATTICE(keys) NESTED("'cells': {'top': {'region': '-s', 'fill': 'l'}}, 'lattices': {'l': {" keys "}}")

static const struct refusal {
    const char *change, *name, *setting;
} refusals[] = {
#define ROW(change, message)  \
    {                         \
        change, message, NULL \
    }
    ROW("{'tallys': {}}", "unknown key \"tallys\" (did you mean \"tallies\"?)"),
    ROW("{'materials': []}", "materials: expected an object"),
    ROW("{'materials': {'m': 3}}", "materials.m: expected an object"),
    ROW("{'tallies': {'a/b': {'scores': ['flux']}}}", "the name \"a/b\""),
    ROW("{'universes': {'m': []}}", "universes.m: duplicate name"),
    ROW("{'materials': {'n': {'capture': [1]}}}", "materials.n.capture: has 1 groups"),
    ROW(MATERIAL("'scatter': [[1, 0], [1]]"), "materials.m.scatter[1]: expected 2 numbers, got 1"),
    ROW(MATERIAL("'capture': [1, -1]"), "materials.m.capture[1]: may not be negative"),
    ROW(MATERIAL("'capture': [1, 1e300]"), "capture[1]: 1e+300 is too large"),
    ROW(MATERIAL("'speed': [1, 0]"), "speed[1]: must be positive"),
    ROW(MATERIAL("'fission': [1, 0]"), "materials.m: there is fission but no nu"),
    ROW(MATERIAL("'fission': [1, 0], 'nu_p': [2, 2]"), "group 0 needs a prompt spectrum"),
    ROW(MATERIAL("'fission': [1, 1], 'nu_p': [2, 2], 'chi_p': [[1, 0], [1, 0]]"),
        "group 1 needs a prompt spectrum"),
    ROW(MATERIAL("'fission': [1, 0], 'nu_d': [[1, 1]]"), "family 0 needs a spectrum"),
    ROW(MATERIAL("'nu_d': [[1, 1]], 'decay_rate': [1, 2]"), "decay_rate: expected 1 numbers, got 2"),
    ROW(MATERIAL("'decay_rate': [1]"), "decay_rate: needs nu_d"),
    ROW(SURFACE("'type': 'Cube'"), "surfaces.p.type: expected"),
    ROW(SURFACE("'type': 'PlaneX', 'y': 1"), "surfaces.p: unknown key \"y\""),
    ROW(SURFACE("'type': 'Plane', 'D': 1"), "surfaces.p: a plane's normal may not be zero"),
    ROW(SURFACE("'type': 'CylinderZ', 'radius': 0"), "surfaces.p.radius: must be positive"),
    ROW(SURFACE("'type': 'Cylinder', 'radius': 1, 'axis': [0, 0, 0]"), "the axis may not be zero"),
    ROW(SURFACE("'type': 'TorusZ', 'R': 1, 'r': 1"), "a torus needs R > r > 0"),
    ROW(SURFACE("'type': 'Quadric', 'J': 1"), "a quadric needs a term"),
    ROW(SURFACE("'type': 'PlaneX', 'boundary_condition': 'periodic'"), "boundary_condition: expected"),
    ROW(SURFACE("'type': 'PlaneX', 'boundary_condition': 'reflective', " MOVE),
        "a reflective surface cannot move"),
    ROW(SURFACE("'type': 'PlaneX', 'move': {'velocities': [[1, 0, 0]], 'durations': [1, 2]}"),
        "move.durations: expected 1 durations"),
    ROW(SURFACE("'type': 'PlaneX', 'move': {'velocities': [[1, 0, 0]], 'durations': [0]}"),
        "durations[0]: must be positive"),
    ROW(CELL("'region': 's'"), "cells.c.region: expected +surface, -surface, ~ or ( at column 1"),
    ROW(CELL("'region': '-s &'"), "at column 5"),
    ROW(CELL("'region': '-s -s'"), "expected &, | or the end"),
    ROW(CELL("'region': '(-s'"), "expected )"),
    ROW(CELL("'region': '-S'"), "unknown surface \"S\""),
    ROW(CELL("'fill': 'x'"), "cells.c.fill: unknown material, universe or lattice \"x\""),
    ROW(CELL("'rotation': [0, 0, 0]"), "cells.c: a translation or rotation needs"),
    ROW("{'cells': {'c': {'fill': 'u'}}, 'universes': {'u': ['c']}}",
        "universes.u: the universe contains itself"),
    ROW("{'root': []}", "root: the geometry has no cell"),
    ROW("{'root': ['c', 'c']}", "root[1]: duplicate cell"),
    ROW(NESTED("'cells': {'top': {'fill': 'u'}}"), "surfaces.s: a boundary condition needs"),
    ROW(LATTICE("'x': [0, 1, 2], 'y': [0, 1, 1], 'universes': [['u'], ['u']]"),
        "l.universes: expected 1 entries along y, got 2"),
    ROW(LATTICE("'x': [0, 1, 1], 'universes': ['m']"), "unknown universe \"m\""),
    ROW(LATTICE("'x': [0, 0, 1], 'universes': ['u']"), "lattices.l.x[1]: must be positive"),
    ROW("{'sources': []}", "sources: there is no source"),
    ROW(SOURCE("'probability': 0"), "sources: the odds of the sources sum to 0"),
    ROW(SOURCE("'energy_group': 2"), "sources[0].energy_group: 2 is out of range"),
    ROW(SOURCE("'energy_group': [[0, 1], [0, 0]]"), "energy_group: the odds sum to 0"),
    ROW(SOURCE("'position': [0, 0, 0], 'z': [0, 1]"), "give a position or a box"),
    ROW(SOURCE("'x': [1, 0]"), "sources[0].x: expected [low, high]"),
    ROW(SOURCE("'direction': [0, 0, 0]"), "sources[0].direction: a direction may not be zero"),
    ROW(SOURCE("'direction': [1, 0, 0], 'isotropic': true"), "give one of"),
    ROW(SOURCE("'azimuthal': [0, 1]"), "need a direction"),
    ROW(SOURCE("'direction': [1, 0, 0], 'polar_cosine': [0, 2]"), "a cosine lies between"),
    ROW(TALLY("'scores': ['heat']"), "tallies.t.scores[0]: expected"),
    ROW(TALLY("'scores': []"), "tallies.t: a tally needs"),
    ROW(TALLY("'scores': ['flux', 'flux']"), "listed twice"),
    ROW(TALLY("'scores': ['flux', 'current-in']"), "cannot mix track and crossing scores"),
    ROW(TALLY("'surface': 's'"), "a surface goes with crossing scores only"),
    ROW(TALLY("'scores': ['current-in'], 'cell': 'c', 'mesh': 'g'"), "a mesh goes with track scores only"),
    ROW(TALLY("'scores': ['current-in']"), "need a surface or a cell"),
    ROW(TALLY("'mu': [0, 1, 1]"), "tallies.t.mu: a grid must rise"),
    ROW(TALLY("'time': {'linspace': [1, 0, 3]}"), "tallies.t.time: a grid must rise"),
    ROW(TALLY("'mu': {'linspace': [0, 1, 20000]}, 'azi': {'linspace': [0, 1, 20000]}"),
        "more than 100000000 bins"),
    ROW(SETTINGS("'N_particle': 0"), "settings.N_particle: N_particle must be from 1"),
    ROW(SETTINGS("'N_particle': 2.5"), "expected a whole number"),
    ROW(SETTINGS("'N_particle': null"), "settings: N_particle is missing"),
    ROW(SETTINGS("'census_time': [0, 1]"), "census_time: expected one or more times after 0"),
    ROW(SETTINGS("'census_time': [1], 'N_batch': 1"), "a census needs an N_batch of at least 2"),
    ROW(SETTINGS("'eigenmode': {'N_active': 1}"), "eigenmode.N_active: N_active must be from 2"),
    ROW(SETTINGS("'eigenmode': {'N_active': 2}"), "no cell holds a fissile material"),
    ROW(EIGENMODE(", 'census_time': [1]", ""), "has no census"),
    ROW(EIGENMODE("", ", 'tallies': {'t': {'time': [0, 1]}}"), "has no time bins"),
    ROW(EIGENMODE("", ", 'sources': [{" MOVE "}]"), "sources[0]: nothing can move"),
    ROW(EIGENMODE("", ", 'surfaces': {'s': {" MOVE "}}"), "surfaces.s: nothing can move"),
    ROW("{'techniques': {'implicit_capture': 1}}", "expected true or false"),
    ROW("{'techniques': {'weight_roulette': {'weight_threshold': 2, 'weight_target': 1}}}",
        "is above weight_target"),
    ROW(WINDOWS("[[[[[1, 2, 3]]]]]"), "windows[0]: expected 2 lists, got 1"),
    ROW(WINDOWS("[[[[[1, 2, 3]]], [[[2, 1, 3]]]]]"),
        "windows[0][1][0][0]: expected 0 < lower <= target <= upper"),
    {"{}", "unknown setting (did you mean \"N_particle\"?)", "N_particles=5"},
    {"{}", "--set N_batch=0: N_batch must be from 1", "N_batch=0"},
    {"{}", "belongs to an eigenvalue run", "N_active=5"},
};

static void is_refused(void **state)
{
    const struct refusal *row = *state;
    write_merged_json(CASE, base, row->change);
    transport_assert_refused(CASE, row->setting, row->name);
}

static const struct notice {
    const char *name, *change, *text;
} notices[] = {
    {"azimuth from 0", TALLY("'azi': [0, 6.2832]"), "tallies.t.azi: the grid runs from 0 to 6.2832"},
    {"azimuth with a margin", TALLY("'azi': [-3.2, 0, 3.2]"), NULL},
    {"half the azimuths", TALLY("'azi': [0, 3.1416]"), NULL},
    {"mu in degrees", TALLY("'mu': [0, 90, 180]"), "mu is a cosine"},
    {"mu beyond both ends", TALLY("'mu': {'linspace': [-2, 2, 9]}"), "mu is a cosine"},
    {"energies", TALLY("'energy': [1e3, 1e6, 2e7]"), "tallies.t.energy: a bin holds no group"},
    {"energies from 0", TALLY("'energy': [0, 0.625, 2e7]"), "are not energies"},
    {"groups", TALLY("'energy': [0, 1, 2]"), NULL},
    {"energies of windows", WINDOWS("[[[[[1, 2, 3]]], [[[1, 2, 3]]]]], 'energy': [1e3, 1e6]"),
     "weight_windows.energy: a bin holds no group"},
    {"unused cell", "{'root': ['c'], 'cells': {'u': {'fill': 'm'}}, 'tallies': {'t': {'cell': 'u'}}}",
     "tallies.t: can never score in a cell"},
    {"cell in a lattice",
     NESTED("'cells': {'top': {'region': '-s', 'fill': 'l'}}, 'tallies': {'t': {'cell': 'c'}}, "
            "'lattices': {'l': {'x': [-1, 1, 2], 'universes': ['u', 'u']}}"),
     NULL},
    {"unused surface",
     "{'surfaces': {'p': {'type': 'PlaneX', 'x': 0}}, 'tallies': {'t': {'scores': ['current-out'], "
     "'surface': 'p'}}}",
     "names its surface"},
    {"used surface", TALLY("'scores': ['current-out'], 'surface': 's'"), NULL},
    {"late time bin", "{'settings': {'time_boundary': 1}, 'tallies': {'t': {'time': [0, 1, 2]}}}",
     "can never score after 1 s"},
};

static void keep_notice(void *kept, const char *message)
{
    *(const char **)kept = formatted("%s%s\n", *(const char **)kept, message);
}

static void gives_its_notice(void **state)
{
    const struct notice *row = *state;
    write_merged_json(CASE, base, row->change);
    const char *given = "";
    const weft_case_options options = {.real = WEFT_F64, .notify = keep_notice, .listener = (void *)&given};
    weft_case *lowered = NULL;
    weft_error err;
    assert_ok(weft_case_create(CASE, &options, &lowered, &err), &err);
    weft_case_destroy(lowered);
    if (row->text)
        assert_contains(given, row->text);
    else
        assert_string_equal(given, "");
}

/* Each universe holds the one before it `copies` times. */
static void write_tower(int levels, int copies)
{
    const char *cells = "", *universes = "'u0': ['c']";
    for (int n = 1; n <= levels; n++) {
        cells = formatted("%s'a%d': {'region': '-s', 'fill': 'u%d'}, 'b%d': {'fill': 'u%d'},", cells, n,
                          n - 1, n, n - 1);
        universes =
            formatted("%s, 'u%d': ['a%d'%s]", universes, n, n, copies > 1 ? formatted(", 'b%d'", n) : "");
    }
    write_merged_json(
        CASE, base,
        formatted("{'cells': {%s 'c': {}}, 'universes': {%s}, 'root': ['a%d']}", cells, universes, levels));
}

static void what_is_too_deep_or_too_large_is_refused(void **state)
{
    (void)state;
    write_tower(70, 1);
    transport_assert_refused(CASE, NULL, "more than 64 universes inside one another");
    write_tower(50, 2);
    transport_assert_refused(CASE, NULL, "the most is 5000000");
    const char *region = "-s";
    for (int n = 0; n < 201; n++)
        region = formatted("(%s)", region);
    write_merged_json(CASE, base, formatted(CELL("'region': '%s'"), region));
    transport_assert_refused(CASE, NULL, "more than 200 brackets");
}

static void one_batch_over_many_bins_still_samples_histories(void **state)
{
    (void)state;
    write_merged_json(CASE, base,
                      "{'meshes': {'g': {'x': [0, 1, 10000], 'y': [0, 1, 2500]}}, 'settings': {'N_batch': 1},"
                      " 'tallies': {'t': {'mesh': 'g', 'scores': ['flux', 'collision']}}}");
    const transport_tables *tables = transport_compile(CASE);
    assert_true(tables->copies > 1);
    transport_release(tables);
}

int main(void)
{
    struct CMUnitTest tests[2 + WEFT_COUNT(refusals) + WEFT_COUNT(notices)] = {
        scratch_test(what_is_too_deep_or_too_large_is_refused),
        scratch_test(one_batch_over_many_bins_still_samples_histories)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[2 + n] = scratch_row(is_refused, &refusals[n]);
    for (size_t n = 0; n < WEFT_COUNT(notices); n++)
        tests[2 + WEFT_COUNT(refusals) + n] = scratch_row(gives_its_notice, &notices[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
