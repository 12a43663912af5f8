/* OpenMC's model.xml: its conventions, its refusals, and the k of an infinite medium. */
#include <hdf5.h>
#include <math.h>

#include "inputs/sketch.h"
#include "transport_testing.h"

#define MATERIALS                                                                                \
    "<model><materials><cross_sections>mgxs.h5</cross_sections>\n"                               \
    "<material id='7'><density units='macro' value='2'/><macroscopic name='fuel'/></material>\n" \
    "<material id='3' name='H2O / cold'><density units='macro' value='1'/><macroscopic "         \
    "name='water'/></material></materials>\n"
#define SETTINGS                                                                                    \
    "<settings><energy_mode>multi-group</energy_mode><run_mode>eigenvalue</run_mode>\n"             \
    "<particles>2000</particles><batches>45</batches><inactive>5</inactive><source strength='3'>\n" \
    "<space type='point' parameters='0 0 0'/><energy type='discrete' parameters='0.5 "              \
    "1'/></source></settings>\n"

static const char medium[] = MATERIALS
    "<geometry><surface id='1' type='sphere' coeffs='0 0 0 2' boundary='reflective'/>\n"
    "<surface id='2' type='sphere'><coeffs>0 0 0 1.0D0</coeffs></surface>\n"
    "<cell id='10' material='7' region='-2'/><cell id='20' material='7' region='+2 "
    "-1'/></geometry>\n" SETTINGS
    "<tallies><filter id='1' type='energy' bins='0.001 1 1e7'/><filter id='2' type='cell' bins='20 10'/>\n"
    "<tally id='4' filters='2 1' scores='flux'/><tally id='5' scores='absorption "
    "nu-fission'/></tallies></model>";

static int enter(void **state)
{
    const int status = scratch_enter(state);
    transport_write_library();
    return status;
}

/* For one fission neutron, removal balances the sources in each group. */
static void an_infinite_medium_has_its_k_and_its_spectrum(void **state)
{
    (void)state;
    scratch_write("model.xml", medium);
    assert_ends(run_weft("run", "model.xml", "--out", "plain"), 0, "");
    const double fast = 0.75 / 0.5, slow = (0.25 + 0.25 * fast) / 1, k = 0.375 * fast + 1.25 * slow;
    const double mean = *transport_read("plain", "k_mean", ""),
                 error = *transport_read("plain", "k_sdev", "");
    assert_true(fabs(mean - k) < 5 * error && error < 0.01);
    const double *cycles = transport_read("plain", "k_cycle", "45");
    double sum = 0, squares = 0;
    for (int n = 5; n < 45; n++) {
        sum += cycles[n];
        squares += pow(cycles[n] - mean, 2);
    }
    assert_close(mean, sum / 40, 1e-13);
    assert_close(error, sqrt(squares / (40 * 39)), 1e-13);
    transport_assert_estimates("plain", "tally_4/flux", "2x2",
                               (double[]){slow * 7 / 8, fast * 7 / 8, slow / 8, fast / 8}, 0.02);
    transport_assert_estimates("plain", "tally_5/absorption", "", &(double){1}, 0.01);
    assert_close(*transport_read("plain", "tallies/tally_5/nu-fission/mean", ""), mean, 1e-12);
    assert_close(*transport_read("plain", "global_tally/neutron/mean", ""), fast + slow, 0.02);

    assert_ends(run_weft("run", "model.xml", "--out", "small", "--set", "bank_capacity=300"), 0, "");
    assert_ends(run_weft("plot", "plain", "k_cycle", "--out", "k.svg"), 0, "");
    assert_file_contains("k.svg", formatted("k = %.5f ± %.5f", mean, error));
    transport_assert_same("small", "plain");
    assert_ends(command_run(WORDS("run", "model.xml", "--out", "alone"),
                            WORDS("POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1")),
                0, "");
    transport_assert_same("alone", "plain");
    assert_ends(run_weft("run", "model.xml", "--out", "empty", "--set", "k_init=1e9"), 1,
                "the fission bank is empty after cycle 1");
}

static const char lattice[] = MATERIALS
    "<geometry><surface id='1' type='plane' coeffs='1 0 0 0.25'/><surface id='2' type='quadric' coeffs='0 0 "
    "0 0 1 0 0 0 0 0'/>\n"
    "<cell id='1' universe='1' material='7'/><cell id='2' universe='2' material='3'/>\n"
    "<cell id='3' universe='3' material='7' region='1 | ~(-2)'/><cell id='4' universe='3' material='void'/>\n"
    "<cell id='5' universe='4' fill='3' rotation='0 0 90'/><cell id='6' fill='9' translation='10 0 0'/>\n"
    "<lattice id='9' dimension='2 2 2' lower_left='0 0 0' pitch='2 2 2' universes='1 2 2 2  2 2 2 "
    "4'/></geometry>\n" SETTINGS "<tallies><mesh id='1' dimension='4 3' lower_left='0 0' upper_right='1 "
    "1'/><filter id='1' type='mesh' bins='1'/>\n"
    "<filter id='2' type='energy' bins='1 1e7'/><tally id='1' filters='1 2' "
    "scores='total'/></tallies></model>";

static void lattices_rotations_and_meshes_are_read_as_openmc_means_them(void **state)
{
    (void)state;
    enum { FUEL, WATER, VOID };
    /* Turned by 90 degrees about z, the contents' x is the lattice's y, and their y its -x. */
    static const struct {
        double x[3];
        int material;
    } points[] = {{{11, 3, 1}, FUEL},       {{11, 1, 1}, WATER},      {{11, 3, 3}, WATER},
                  {{13.5, 1.3, 3.5}, FUEL}, {{13.5, 1.2, 3.5}, VOID}, {{12.5, 1.2, 3.5}, FUEL},
                  {{12.5, 1.2, 2.5}, VOID}};
    scratch_write("model.xml", lattice);
    const transport_tables *tables = transport_compile("model.xml");
    for (size_t n = 0; n < WEFT_COUNT(points); n++)
        assert_int_equal(transport_zone_at(tables, points[n].x, NULL)->material, points[n].material);
    assert_null(transport_zone_at(tables, (double[]){9, 1, 1}, NULL));
    const transport_tally *tally = tables->model->tallies.items;
    assert_memory_equal(tally->shape.items, ((int[]){12, 1}), 2 * sizeof(int));
    assert_memory_equal(tally->strides, ((int[]){1, 4}), 2 * sizeof(int));
    assert_memory_equal(tally->group_bins, ((int[]){0, -1}), 2 * sizeof(int));
    assert_true(tables->model->sources.items[0].group_odds[1] == 1);
    assert_true(tables->model->materials.items[WATER].transfer[2] == 0.25);
    assert_string_equal(tables->model->materials.items[WATER].name, "3_H2O___cold");
    transport_release(tables);
}

static void strengths_scale_a_fixed_source(void **state)
{
    (void)state;
    scratch_write("model.xml", transport_replaced(medium, "eigenvalue", "fixed source"));
    const transport_tables *tables = transport_compile("model.xml");
    assert_true(tables->model->strength == 3);
    assert_int_equal(tables->model->settings[TRANSPORT_BATCHES].whole, 45);
    transport_release(tables);
}

static const struct refusal {
    const char *model, *old, *replacement, *name;
} refusals[] = {
    {medium, "</model>", "", "model.xml: line 11: "},
    {medium, "<model>", "<!DOCTYPE model [<!ENTITY a 'b'>]><model>", "DOCTYPE"},
    {medium, "multi-group", "continuous-energy", "energy_mode \"continuous-energy\" is not supported"},
    {medium, "<energy_mode>multi-group</energy_mode>", "", "\"continuous-energy\" is not supported"},
    {medium, "mgxs.h5", "none.h5", "cross_sections: none.h5"},
    {medium, "mgxs.h5", "model.xml", "is not an HDF5 file"},
    {medium, "name='fuel'", "name='fule'", "line 2: <material id=\"7\">: mgxs.h5 has no entry \"fule\""},
    {medium, "units='macro'", "units='g/cm3'", "units \"g/cm3\""},
    {medium, "<macroscopic name='fuel'/>", "<nuclide name='U235'/>",
     "\"nuclide\" is unknown or not supported"},
    {medium, "'reflective'", "'periodic'", "<surface id=\"1\">: boundary \"periodic\""},
    {medium, "'0 0 0 2'", "'0 0 2'", "expected 4 numbers in coeffs, got 3"},
    {medium, "'0 0 0 2'", "'0 0 nan 2'", "expected a finite number in coeffs"},
    {medium, "'0 0 0 2'", "'0 0 0 -2'", "the radius must be positive"},
    {medium, "'sphere' coeffs='0 0 0 2'", "'z-torus' coeffs='0 0 0 3 1 2'", "elliptic section"},
    {medium, "<surface id='2'", "<surface id='01'", "duplicate id"},
    {medium, "<surface id='2'", "<surface coeffs='1' id='2'", "coeffs is given twice"},
    {medium, "value='2'/>", ">2</density>", "line 2: <density>: the text \"2\" is in no attribute"},
    {medium, "<particles>", "<particles per='rank'>", "<particles>: the attribute \"per\" is unknown"},
    {medium, "strength='3'", "angle='monodirectional'", "<source>: angle must be an element"},
    {medium, "<geometry>", "<geometry lattice='4'>", "<geometry>: lattice must be an element"},
    {medium, "'+2 -1'", "'+2 -3'", "unknown surface \"3\""},
    {medium, "'+2 -1'", "'2 (-1'", "expected )"},
    {medium, "material='7' region='-2'", "material='7' translation='1 0 0'",
     "a translation or rotation needs"},
    {medium, "material='7' region='-2'", "fill='0'", "contains itself"},
    {medium, "material='7' region='-2'", "material='7' universe='5'", "a second universe that fills nothing"},
    {medium, "</geometry>", "<hex_lattice id='4'/></geometry>", "\"hex_lattice\""},
    {medium, "<batches>45", "<batches>6", "batches less inactive: N_active must be from 2"},
    {medium, "<particles>2000", "<particles>many", "particles: expected a number"},
    {medium, "<inactive>", "<ptables>true</ptables><inactive>", "\"ptables\""},
    {medium, "type='point'", "type='spherical'", "type \"spherical\""},
    {medium, "type='discrete'", "type='watt'", "type \"watt\""},
    {medium, "'0.5 1'", "'2e7 1'", "2e+07 eV is in no group"},
    {medium, "strength='3'", "particle='photon'", "particle \"photon\""},
    {medium, "strength='3'", "strength='0'", "sum to 0"},
    {medium, "'0.001 1 1e7'", "'0.001 2 1e7'", "2 eV is not an edge"},
    {medium, "type='cell'", "type='material'", "type \"material\""},
    {medium, "filters='2 1'", "filters='1 1'", "two filters of one type"},
    {medium, "scores='flux'", "scores='heating'", "the score \"heating\""},
    {lattice, "pitch='2 2 2'", "pitch='2 2 2' outer='1'", "\"outer\""},
    {lattice, "2 2 2 4", "2 2 4", "calls for 8 universes, got 7"},
    {lattice, "rotation='0 0 90'", "rotation='1 0 0 0 1 0 0 0 1'", "expected 3 numbers in rotation"},
};

static void is_refused(void **state)
{
    const struct refusal *row = *state;
    transport_write_library();
    scratch_write("model.xml", transport_replaced(row->model, row->old, row->replacement));
    transport_assert_refused("model.xml", NULL, row->name);
}

static void multiplicities_in_the_library_are_refused(void **state)
{
    (void)state;
    scratch_write("model.xml", medium);
    const hid_t file = H5Fopen("mgxs.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    H5Lcreate_hard(file, "water/294K/total", file, "water/294K/scatter_data/multiplicity_matrix", H5P_DEFAULT,
                   H5P_DEFAULT);
    H5Fclose(file);
    transport_assert_refused("model.xml", NULL,
                             "/water/294K: scatter_data/multiplicity_matrix is not supported");
}

static void bad_numbers_in_the_library_are_refused(void **state)
{
    (void)state;
    static const char *const rows[][3] = {
        {"fuel@order i64 = 0", "fuel@order f64 = 0.5", "/fuel: the attribute \"order\" is 0.5"},
        {"/@energy_groups i64 = 2", "/@energy_groups f32 = 2.5", "the attribute \"energy_groups\" is 2.5"},
        {"g_min i64 2 = 1 2", "g_min f64 2 = 1.5 2", "/fuel/294K: scatter_data needs whole numbers"},
        {"chi f64 2 = 0.75 0.25", "chi f64 1 = 1",
         "chi: has shape [1]; expected [2], a value for each of the energy_groups"},
    };
    char *sketch = scratch_read(WEFT_SOURCE_DIR "/tests/inputs/samples/mgxs.sketch");
    scratch_write("model.xml", medium);
    for (size_t n = 0; n < WEFT_COUNT(rows); n++) {
        scratch_write("mgxs.sketch", transport_replaced(sketch, rows[n][0], rows[n][1]));
        sketch_build("mgxs.sketch", "mgxs.h5");
        transport_assert_refused("model.xml", NULL, rows[n][2]);
    }
    free(sketch);
}

#define with_library(function) cmocka_unit_test_setup_teardown(function, enter, scratch_leave)

int main(void)
{
    enum { OTHERS = 5 };
    struct CMUnitTest tests[OTHERS + WEFT_COUNT(refusals)] = {
        with_library(an_infinite_medium_has_its_k_and_its_spectrum),
        with_library(lattices_rotations_and_meshes_are_read_as_openmc_means_them),
        with_library(strengths_scale_a_fixed_source),
        with_library(multiplicities_in_the_library_are_refused),
        scratch_test(bad_numbers_in_the_library_are_refused),
    };
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[OTHERS + n] = scratch_row(is_refused, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
