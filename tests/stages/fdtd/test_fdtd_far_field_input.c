/* What far-field probes and movies refuse, and what they tell the user. */
#include "fdtd_testing.h"

#define SOURCE "{'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1]}"
#define BOXES(box, metal)                                                                                \
    "'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[5, 5, 4], [5, 5, 6]]]},"            \
    " {'id': 3, 'type': 'cell', 'intervals': [" box "]}, {'id': 4, 'type': 'cell', 'intervals': [" metal \
    "]}]}"
#define BOX(box) BOXES(box, "")
#define USUAL_BOX BOX("[[2, 2, 2], [9, 9, 9]]")
#define BAND(from) \
    "'type': 'frequency', 'initialFrequency': " from ", 'finalFrequency': 2e9, 'numberOfFrequencies': 2"
#define FAR_PROBE(name, phi, domain)                                                \
    "'probes': [{'name': '" name                                                    \
    "', 'type': 'farField', 'elementIds': [3], 'theta': {'initial': 1, 'final': 1," \
    " 'step': 0}, 'phi': {" phi "}, 'domain': {" domain "}}]"
#define USUAL_PHI "'initial': 0, 'final': 3, 'step': 1"
#define FAR(others, phi, domain) "{" others ", 'sources': [" SOURCE "], " FAR_PROBE("p", phi, domain) "}"
#define FAR_IN(others) FAR(others, USUAL_PHI, BAND("1e9"))
#define FAR_AT(phi) FAR(USUAL_BOX, phi, BAND("1e9"))
#define FAR_OVER(domain) FAR(USUAL_BOX, USUAL_PHI, domain)
#define FAR_FROM(sources) "{'sources': [" sources "], " FAR_PROBE("p", USUAL_PHI, BAND("1e9")) "}"
#define MOVIE_PROBE(name, more) "{'name': '" name "', 'type': 'movie', 'elementIds': [3]" more "}"
#define MOVIE(box, more) "{" box ", 'probes': [" MOVIE_PROBE("p", more) "]}"

static const struct input_case {
    const char *name, *changes, *place, *cause;
} refusals[] = {
    {"face on a wall", FAR_IN(BOX("[[2, 0, 2], [9, 9, 9]]")), "probes[0].elementIds",
     "lower y face is at node 0"},
    {"face beyond a wall", FAR_IN(BOX("[[2, 2, 2], [9, 9, 13]]")), "probes[0].elementIds",
     "upper z face is at node 12"},
    {"flat box", FAR_IN(BOX("[[2, 2, 2], [9, 9, 2]]")), "probes[0].elementIds", "volume"},
    {"rod through a face",
     FAR_IN(
         BOXES("[[2, 2, 2], [9, 9, 9]]",
               "[[5, 5, 5], [9, 5, 5]]") ", 'materials': [{'id': 1, 'type': 'pec'}],"
                                         " 'materialAssociations': [{'materialId': 1, 'elementIds': [4]}]"),
     "probes[0]", "PEC crosses the upper x face of the farField box at node (8, 5, 5)"},
    {"no source", FAR_FROM(""), "probes[0]", "exactly one entry in sources, and there are 0"},
    {"two sources", FAR_FROM(SOURCE ", " SOURCE), "probes[0]", "there are 2"},
    {"no step", FAR_AT("'initial': 0, 'final': 3"), "phi.step", "missing"},
    {"negative step", FAR_AT("'initial': 3, 'final': 0, 'step': -1"), "phi.step", "negative"},
    {"falling angles", FAR_AT("'initial': 3, 'final': 0, 'step': 1"), "probes[0].phi", "no angles"},
    {"step lost in rounding", FAR_AT("'initial': 1, 'final': 2, 'step': 1e-9"), "probes[0].phi", "too small"},
    {"far field in time", FAR_OVER(""), "domain.type", "\"frequency\""},
    {"falling frequencies", FAR_OVER(BAND("3e9")), "domain.finalFrequency", "above initialFrequency"},
    {"logarithm of 0", FAR_OVER(BAND("0") ", 'frequencySpacing': 'logarithmic'"), "domain.initialFrequency",
     "above 0"},
    {"transfer function", FAR_OVER(BAND("1e9") ", 'magnitudeFile': 'pulse.exc'"), "domain.magnitudeFile",
     "not supported"},
    {"too many results",
     FAR(USUAL_BOX, "'initial': 0, 'final': 1e6, 'step': 1",
         "'type': 'frequency', 'initialFrequency': 0, 'finalFrequency': 1e9, 'numberOfFrequencies': 1e6"),
     "probes[0]", "GiB"},
    {"origin in a plane", "{'mesh': {'grid': {'origin': [0, 0]}}}", "grid.origin", "three coordinates"},

    {"movie of currents", MOVIE(USUAL_BOX, ", 'field': 'currentDensity'"), "probes[0].field",
     "\"currentDensity\" is not supported"},
    {"movie of a spectrum", MOVIE(USUAL_BOX, ", 'domain': {" BAND("1e9") "}"), "domain.type",
     "frequency domain is not supported"},
    {"unknown component", MOVIE(USUAL_BOX, ", 'component': 'w'"), "probes[0].component", "\"w\""},
    {"movie on an upper wall", MOVIE(BOX("[[2, 10, 2], [9, 10, 9]]"), ""), "probes[0].elementIds",
     "outside the grid"},
    {"movie of two intervals", MOVIE(BOX("[[1, 1, 1], [2, 2, 2]], [[3, 3, 3], [4, 4, 4]]"), ""),
     "elementIds[0]", "one interval"},
    {"one file for two movies", "{'probes': [" MOVIE_PROBE("p", "") ", " MOVIE_PROBE("p", "") "]}",
     "probes[1].name", "case.fdtd_p_ME_2_2_2__8_8_8_time.h5"},
};

static const struct input_case notices[] = {
    {"angles like degrees", FAR_AT("'initial': -90, 'final': 0, 'step': 45"), "probes[0]",
     "--set farfield_angles=degrees"},
    {"logarithmic by name", "{'sources': [" SOURCE "], " FAR_PROBE("log", USUAL_PHI, BAND("1e9")) "}",
     "probes[0].domain", "logarithmic"},
    {"movie without an end", MOVIE(USUAL_BOX, ""), "domain.finalTime", "ends after one sampling period"},
    {"movie after the run", MOVIE(USUAL_BOX, ", 'domain': {'initialTime': 1}"), "probes[0].domain",
     "no frames"},
    {"colon in a movie's name", "{'probes': [" MOVIE_PROBE("a:b", "") "]}", "probes[0].name", "XDMF readers"},
};

static void is_refused(void **state)
{
    const struct input_case *row = *state;
    fdtd_write_case("%s", row->changes);
    fdtd_expect_refusal(row->place, row->cause);
}

static void gets_a_notice(void **state)
{
    const struct input_case *row = *state;
    fdtd_write_case("%s", row->changes);
    weft_case *lowered = fdtd_lower();
    assert_contains(fdtd_notices, row->place);
    assert_contains(fdtd_notices, row->cause);
    weft_case_destroy(lowered);
}

static void an_unknown_unit_is_refused(void **state)
{
    (void)state;
    fdtd_write_case("{}");
    assert_ends(run_weft("check", "case.fdtd.json", "--set", "farfield_angles=turns"), 2,
                "--set farfield_angles=turns");
}

static void a_box_of_one_plane_gives_a_valid_graph(void **state)
{
    (void)state;
    fdtd_write_case("%s", FAR_IN(BOX("[[2, 2, 2], [9, 3, 9]]")));
    assert_succeeds(run_weft("check", "case.fdtd.json"));
}

int main(void)
{
    struct CMUnitTest tests[2 + WEFT_COUNT(refusals) + WEFT_COUNT(notices)] = {
        scratch_test(an_unknown_unit_is_refused),
        scratch_test(a_box_of_one_plane_gives_a_valid_graph),
    };
    size_t count = 2;
    for (size_t i = 0; i < WEFT_COUNT(refusals); i++)
        tests[count++] = scratch_row(is_refused, &refusals[i]);
    for (size_t i = 0; i < WEFT_COUNT(notices); i++)
        tests[count++] = scratch_row(gets_a_notice, &notices[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
