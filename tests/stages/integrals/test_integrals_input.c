/* Input that must be refused, and other spellings of good input. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "integrals_testing.h"

#define STEPS "\"A_file\": \"At.dat\""
#define KEYS(text) INTEGRALS_CASE, STEPS, STEPS ", " text
#define A_LIST(text) INTEGRALS_CASE, STEPS, "\"A\": " text
#define RULE(radial, angular) KEYS("\"quadrature\": {\"radial\": " #radial ", \"angular\": " #angular "}")
#define FIRST_ATOM "1 1.2 0.8"
#define FIRST_PROJECTOR "<PP_BETA.1 angular_momentum=\"1\">"
#define ONE "1.000000000000000e+00"
#define TENTH "1.000000000000000e-01"

/* The message must name the file that was edited, unless the cause starts with another's name. */
static const struct edit {
    const char *name, *file, *old, *replacement, *cause;
} refusals[] = {
    {"unknown key", KEYS("\"output\": [\"H\"]"), "did you mean \"outputs\""},
    {"unknown output", KEYS("\"outputs\": [\"H\", \"S\"]"), "outputs[1]"},
    {"no outputs", KEYS("\"outputs\": []"), "at least one"},
    {"both sources of A", KEYS("\"A\": [[0, 0, 0]]"), "got both"},
    {"no source of A", INTEGRALS_CASE, ", " STEPS, "", "got neither"},
    {"no steps", A_LIST("[]"), "steps, got 0"},
    {"two components", A_LIST("[[0, 0]]"), "A[0]: expected three numbers"},
    {"one flat vector", A_LIST("[0, 0, 0]"), "A[0]"},
    {"text for a component", A_LIST("[[0, \"nan\", 0]]"), "A[0][1]"},
    {"huge component", A_LIST("[[0, 1e300, 0]]"), "larger than"},
    {"one radius", RULE(1, 110), "quadrature.radial"},
    {"too many radii", RULE(1025, 110), "quadrature.radial"},
    {"unknown rule", RULE(140, 146), "quadrature.angular"},
    {"unknown mode", KEYS("\"quadrature\": \"exact\""), "converged"},
    {"too strong to converge", A_LIST("[[0, 30, 0]], \"quadrature\": \"converged\""), "at most 50"},
    {"missing structure", INTEGRALS_CASE, "\"STRU\"", "\"gone\"", "json: stru: gone: cannot open"},
    {"empty name", INTEGRALS_CASE, "\"STRU\"", "\"\"", "stru: expected the name of a file"},
    {"missing folder", KEYS("\"orbital_dir\": \"gone\""), "json: orbital_dir: gone/X.orb: cannot open"},

    {"only comments", "At.dat", "0 0.1", NULL, "no steps"},
    {"short step", "At.dat", " 0.3\n", "\n", "line 2: the line ends too early"},
    {"long step", "At.dat", " 0.3\n", " 0.3 4\n", "more columns"},
    {"infinite step", "At.dat", "0.3", "1e999", "not a finite number"},

    {"missing section", "STRU", "LATTICE_CONSTANT\n1.0\n", "", "LATTICE_CONSTANT is missing"},
    {"misspelt section", "STRU", "ATOMIC_SPECIES", "ATOMIC_SPECIE", "did you mean"},
    {"section twice", "STRU", "LATTICE_VECTORS", "LATTICE_CONSTANT\n2\nLATTICE_VECTORS", "a second"},
    {"lattice parameters", "STRU", "LATTICE_VECTORS", "LATTICE_PARAMETERS", "not supported"},
    {"another mode", "STRU", "Cartesian_au", "Cartesian_angstrom_center_xy", "line 16: the coordinate mode"},
    {"no lattice constant", "STRU", "CONSTANT\n1.0", "CONSTANT\n0", "must be positive"},
    {"singular cell", "STRU", "1.1 -0.7 6.5", "5.2 7 0.1", "singular"},
    {"tiny cell", "STRU", "CONSTANT\n1.0", "CONSTANT\n0.01", "too small"},
    {"labels out of order", "STRU", "Y\n0.0", "Z\n0.0", "expected the label \"Y\""},
    {"too few atoms", "STRU", "Z\n0.0\n1", "Z\n0.0\n2", "expected 2 lines of Z atoms"},
    {"too few coordinates", "STRU", FIRST_ATOM, "1 1.2", "three coordinates"},
    {"no coordinate", "STRU", FIRST_ATOM, "1 NaN 0.8", "not a finite number"},
    {"too few orbital files", "STRU", "Z.orb\n", "", "an orbital file for each species"},
    {"atoms coincide", "STRU", FIRST_ATOM, "3.1 2.9 2.2005", "atom 0 and atom 1"},
    {"images coincide", "STRU", FIRST_ATOM, "2.6 9.1 5.3", "atom 0 and atom 3"},
    {"ghost atoms", "STRU", "Z 1.0", "Z_empty 1.0", "ghost atoms"},
    {"another format", "STRU", "X.upf", "X.upf vwr", "\"vwr\""},

    {"ultrasoft", "X.upf", "is_ultrasoft=\"F\"", "is_ultrasoft=\" .TRUE. \"", "ultrasoft"},
    {"PAW", "X.upf", "is_paw=\"F\"", "is_paw='true'", "PAW"},
    {"semilocal", "X.upf", "\"NC\"", "\"SL\"", "semilocal"},
    {"spin-orbit", "X.upf", "has_so=\"F\"", "has_so=\"t\"", "spin-orbit"},
    {"no truth value", "X.upf", "has_so=\"F\"", "has_so=\"maybe\"", "true or false"},
    {"ultrasoft in version 1", "Y.upf", " NC ", " US ", "ultrasoft"},
    {"spin-orbit in version 1", "Y.upf", "<PP_MESH>", "<PP_ADDINFO>\n</PP_ADDINFO><PP_MESH>", "spin-orbit"},
    {"falling mesh", "X.upf", TENTH, "0.3", "must increase"},
    {"short mesh", "X.upf", TENTH, "", "PP_R ends too early"},
    {"three points", "Y.upf", "Beta L\n 31", "Beta L\n 3", "fewer than 4 points"},
    {"projector with l = 5", "X.upf", "momentum=\"2\"", "momentum=\"5\"", "from 0 to 4"},
    {"the same in version 1", "Y.upf", "1 0 Beta", "1 5 Beta", "from 0 to 4"},
    {"projector missing", "X.upf", "proj=\"4\"", "proj=\"5\"", "<PP_BETA> is missing"},
    {"projector too many", "X.upf", "proj=\"4\"", "proj=\"3\"", "only 3 projectors"},
    {"huge projector", "X.upf", FIRST_PROJECTOR, FIRST_PROJECTOR " 1e200", "size 1e+200"},
    {"skew D", "X.upf", "3 0.7", "3 0.6", "not symmetric"},
    {"D out of range", "Y.upf", "1 1 -6", "1 2 -6", "from 1 to 1"},
    {"NaN in an unused part", "X.upf", "<PP_MESH>", "<PP_LOCAL>1 NaN</PP_LOCAL><PP_MESH>",
     "not a finite number"},

    {"orbital missing", "X.orb", "Type L N\n0 1 0", NULL, "l = 1, zeta = 0 is missing"},
    {"orbital twice", "X.orb", "N\n0 0 1", "N\n0 0 0", "a second orbital"},
    {"orbital with l = 5", "X.orb", "Lmax 1", "Lmax 5", "from 0 to 4"},
    {"no spacing", "X.orb", "dr 0.1", "dr 0", "dr must be positive"},
    {"value missing", "X.orb", ONE, "", "\"Type\" is not a finite number"},
    {"infinite value", "X.orb", ONE, "inf", "not a finite number"},
};

/* These are read as ABACUS reads them. Without a cause there must be no notice. */
static const struct edit notices[] = {
    {"longer mesh", "X.upf", "</PP_R>", "9 10</PP_R>", "PP_R has"},
    {"stray value", "X.upf", FIRST_PROJECTOR, FIRST_PROJECTOR " 0", "PP_BETA has"},
    {"stray value in version 1", "Y.upf", "L\n 31\n", "L\n 31\n0 ", "PP_BETA has 32 values where 31"},
    {"radii after a projector", "Y.upf", " 2S a label", " 1.2 1.4\n 2S", NULL},
    {"projectors out of order", "X.upf", "<PP_BETA.1", "<PP_BETA.2", "numbered 2 takes row 1 of D"},
    {"out of order in version 1", "Y.upf", "1 0 Beta", "2 0 Beta", "numbered 2 takes row 1 of D"},
    {"no projectors announced", "X.upf", "proj=\"4\"", "proj=\"0\"", "announces 0 projectors"},
    {"none announced in version 1", "Y.upf", "0 1 counts", "0 0 counts", "announces 0 projectors"},
    {"an empty projector", "Z.upf", "<PP_DIJ>", "<PP_BETA.1>0 0 0</PP_BETA.1><PP_DIJ>", NULL},
    {"longer D", "Y.upf", " 1 entries", " 0 entries", "more entries than the 0 announced"},
    {"huge D", "Y.upf", "1 1 -6", "1 1 -6e300", "H may overflow"},
    {"uncounted orbital", "X.orb", "Lmax 1", "Lmax 0", "this orbital is not used"},
    {"unit after the mode", "STRU", "Cartesian_au", "Cartesian angstrom", "line 16: \"angstrom\" is ignored"},
    {"unit after the constant", "STRU", "CONSTANT\n1.0", "CONSTANT\n1.0 Angstrom", "in bohr"},
    {"unit after a keyword", "STRU", "LATTICE_VECTORS", "LATTICE_VECTORS angstrom", "stands alone"},
    {"unit after a vector", "STRU", "-0.7 6.5", "-0.7 6.5 angstrom", "three numbers"},
    {"numbered atom", "STRU", FIRST_ATOM, "1 " FIRST_ATOM, "\"0.8\" is ignored"},
    {"flags after an atom", "STRU", FIRST_ATOM, FIRST_ATOM " 1 0 1 mag 0.5", NULL},
};

static void write_files(void)
{
    integrals_write_system(&integrals_crystal);
    integrals_write_case("'A_file': 'At.dat'");
    scratch_write("At.dat", "# step\n0 0.1 0.2 0.3\n");
}

static weft_status lower(weft_case **lowered, weft_error *err)
{
    return weft_case_create(INTEGRALS_CASE, &(weft_case_options){.real = WEFT_F64}, lowered, err);
}

static void expect_refusal(const char *file, const char *cause)
{
    weft_case *lowered = NULL;
    weft_error err;
    assert_int_equal(lower(&lowered, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, strncmp(cause, "gone", 4) == 0 ? cause : formatted("%s: ", file));
    assert_contains(err.message, cause);
}

static void is_refused(void **state)
{
    const struct edit *row = *state;
    write_files();
    integrals_edit(row->file, row->old, row->replacement);
    expect_refusal(row->file, row->cause);
}

static void keep_notice(void *kept, const char *message)
{
    *(const char **)kept = formatted("%s%s\n", *(const char **)kept, message);
}

static void gives_its_notice(void **state)
{
    const struct edit *row = *state;
    write_files();
    integrals_edit(row->file, row->old, row->replacement);
    const char *given = "";
    const weft_case_options options = {.real = WEFT_F64, .notify = keep_notice, .listener = (void *)&given};
    weft_case *lowered = NULL;
    weft_error err;
    assert_ok(weft_case_create(INTEGRALS_CASE, &options, &lowered, &err), &err);
    weft_case_destroy(lowered);
    if (row->cause)
        assert_contains(given, row->cause);
    else
        assert_string_equal(given, "");
}

static void half_a_rule_takes_the_default(void **state)
{
    (void)state;
    write_files();
    integrals_write_case("'A_file': 'At.dat', 'quadrature': {'radial': 80}");
    assert_int_equal(integrals_method_of(INTEGRALS_NEVER).rays, 110);
    integrals_write_case("'A_file': 'At.dat', 'quadrature': {'angular': 194}");
    assert_int_equal(integrals_method_of(INTEGRALS_NEVER).radii, 140);
}

static void empty_things_are_refused(void **state)
{
    (void)state;
    write_files();
    scratch_write("X.orb", "Lmax 0 Number of Sorbital--> 1 Mesh 5 dr 0.1 Type L N 0 0 0 0 0 0 0 0");
    expect_refusal("X.orb", "is zero");
    integrals_edit("STRU", "X\n0.0\n2", "X\n0\n0\nY\n0\n0\nZ\n0\n0\nrest");
    expect_refusal("STRU", "no atoms");
}

static void a_file_cut_off_at_any_line_is_refused(void **state)
{
    static const char *const files[] = {"STRU", "X.upf", "Y.upf", "X.orb"};
    (void)state;
    write_files();
    for (size_t i = 0; i < WEFT_COUNT(files); i++) {
        char *text = scratch_read(files[i]);
        for (const char *at = text; at[strcspn(at, "\n")]; at += strcspn(at, "\n") + 1) {
            scratch_write_bytes(files[i], text, (size_t)(at - text));
            expect_refusal(files[i], "");
        }
        scratch_write(files[i], text);
        free(text);
    }
}

static void damaged_files_never_crash(void **state)
{
    static const char *const files[] = {"STRU", "X.upf", "Y.upf", "X.orb", "At.dat"};
    static const char noise[] = "<>/=\"'\n 09-.e#\xff";
    unsigned short seed[3] = {4, 5, 6};
    int refused = 0;
    (void)state;
    write_files();
    for (int trial = 0; trial < 400; trial++) {
        const char *file = files[trial % WEFT_COUNT(files)];
        char *text = scratch_read(file), *damaged = formatted("%s", text);
        damaged[(size_t)(pow(erand48(seed), 3) * (double)strlen(text))] =
            noise[nrand48(seed) % (sizeof noise - 1)];
        scratch_write(file, damaged);
        weft_case *lowered = NULL;
        weft_error err;
        const weft_status status = lower(&lowered, &err);
        assert_true(status == WEFT_OK || status == WEFT_BAD_INPUT);
        refused += status == WEFT_BAD_INPUT;
        weft_case_destroy(lowered);
        scratch_write(file, text);
        free(text);
    }
    assert_in_range(refused, 100, 399);
}

/* A BOM, CRLF, blank lines, tabs, Fortran's exponents and, if asked, small letters. */
static void save_untidily(const char *path, bool is_lowered)
{
    char *text = scratch_read(path);
    FILE *file = fopen(path, "w");
    fputs("\xef\xbb\xbf", file);
    for (const char *at = text; *at; at++)
        if (*at == '\n' || *at == ' ')
            fputs(*at == ' ' ? " \t" : " \r\n\r\n", file);
        else
            fputc(*at == 'e' && strchr("+-", at[1]) ? 'D' : is_lowered ? tolower(*at) : *at, file);
    assert_int_equal(fclose(file), 0);
    free(text);
}

static void assert_same_tables(const weft_document *got, const weft_document *expected)
{
    const char *name;
    json_t *buffer;
    int tables = 0;
    assert_true(json_equal(weft_document_root(got), weft_document_root(expected)));
    json_object_foreach (json_object_get(weft_document_root(got), "buffers"), name, buffer) {
        const char *file = json_string_value(json_object_get(buffer, "from"));
        if (!file)
            continue;
        const weft_array *table = weft_document_table(got, file);
        assert_memory_equal(table->data, weft_document_table(expected, file)->data,
                            (size_t)weft_array_count(table) * weft_type_size(table->type));
        tables++;
    }
    assert_true(tables > 0);
}

static void untidy_files_give_the_same_graph(void **state)
{
    weft_case *clean = NULL, *untidy = NULL;
    weft_error err;
    (void)state;
    write_files();
    assert_ok(lower(&clean, &err), &err);
    integrals_edit("STRU", FIRST_ATOM, "+1. 12e-1 .8 m 1 1 0 v 0 0 0 // the first");
    integrals_edit("STRU", "LATTICE_CONSTANT",
                   "ABFS_ORBITAL\nX.abfs\n# ATOMIC_SPECIES\nlattice_constant # bohr");
    integrals_edit("STRU", "Y.upf", "Y.upf auto");
    integrals_edit("X.upf", "<PP_MESH>", "<!-- <PP_R> -->\n<PP_MESH note = \"a mesh_size='3'\">");
    integrals_edit("X.orb", "Type L N",
                   "Type L N\n0 3 0\n"
                   "1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1\nType L N");
    integrals_edit("At.dat", "step\n", "step\r");
    save_untidily("STRU", false);
    for (const char *const *file = WORDS("X.upf", "Y.upf", "X.orb", "At.dat"); *file; file++)
        save_untidily(*file, true);
    assert_ok(lower(&untidy, &err), &err);
    assert_same_tables(untidy->document, clean->document);
    weft_case_destroy(clean);
    weft_case_destroy(untidy);
}

static void a_refusal_exits_2_and_writes_nothing(void **state)
{
    (void)state;
    write_files();
    command run = run_weft("run", INTEGRALS_CASE, "--out", "out", "--set", "steps=4");
    assert_exit(&run, 2);
    assert_contains(run.err, "series=auto");
    assert_int_equal(scratch_count_entries("out"), 0);
    command_release(&run);
}

static void surplus_atoms_are_left_out_with_a_notice(void **state)
{
    (void)state;
    write_files();
    integrals_edit("STRU", "2.2 4 5\n", "2.2 4 5\n1 1 1\n");
    assert_ends(run_weft("plan", INTEGRALS_CASE), 0, "STRU: line 30: ATOMIC_POSITIONS has more lines");
}

static void atoms_without_projectors_give_empty_matrices(void **state)
{
    (void)state;
    integrals_write_system(
        &(integrals_system){.cell = {{9}, {0, 9}, {0, 0, 9}}, .sites = {integrals_crystal.sites[3]}});
    for (int steps = 1; steps <= 2; steps++) {
        integrals_write_case("'A': [[0, 0, 1]%s], 'outputs': ['P', 'J', 'csr']",
                             steps > 1 ? ", [0, 1, 0]" : "");
        integrals_run("out", NULL, NULL);
        assert_int_equal(integrals_result_of("out", "P").count, 0);
        assert_int_equal(integrals_result_of("out", "J").count, 0);
        assert_file_contains("out/data-HR-sparse_SPIN0.csr", "H(R): 5\nMatrix number of H(R): 0\n");
    }
}

int main(void)
{
    enum { OTHERS = 8 };
    struct CMUnitTest tests[OTHERS + WEFT_COUNT(refusals) + WEFT_COUNT(notices)] = {
        scratch_test(half_a_rule_takes_the_default),
        scratch_test(empty_things_are_refused),
        scratch_test(a_file_cut_off_at_any_line_is_refused),
        scratch_test(damaged_files_never_crash),
        scratch_test(untidy_files_give_the_same_graph),
        scratch_test(a_refusal_exits_2_and_writes_nothing),
        scratch_test(surplus_atoms_are_left_out_with_a_notice),
        scratch_test(atoms_without_projectors_give_empty_matrices),
    };
    for (size_t i = 0; i < WEFT_COUNT(refusals); i++)
        tests[OTHERS + i] = scratch_row(is_refused, &refusals[i]);
    for (size_t i = 0; i < WEFT_COUNT(notices); i++)
        tests[OTHERS + WEFT_COUNT(refusals) + i] = scratch_row(gives_its_notice, &notices[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
