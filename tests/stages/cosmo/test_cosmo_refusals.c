/* Bad cases are refused by key and value, and no case within the ranges breaks the lowering. */
#include <math.h>

#include "engine/random_graph.h"
#include "stages/cosmo/cosmo_testing.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

#define LIGHTCONE "outputs=[\"lightcones/density\"]", "min_redshift=7"
#define HALOS "outputs=[\"halo_masses\"]"

static const char good[] =
    "'HII_DIM': 10, 'DIM': 20, 'BOX_LEN': 50, 'redshifts': [8], 'outputs': ['brightness_temp']";

static const struct refusal {
    const char *name; /* and a part of the message */
    const char *settings[5];
    const char *table; /* for pk.dat */
} refusals[] = {
    {"unknown key \"SIGMA8\" (did you mean \"SIGMA_8\"?)", .settings = {"SIGMA8=0.8"}},
    {"--set DIM: expected KEY=VALUE", .settings = {"DIM"}},
    {"outputs=[\"dencity\"][0]: unknown output \"dencity\" (did you mean \"density\"?)",
     .settings = {"outputs=[\"dencity\"]"}},
    {"\"xH_box\" (it is called \"neutral_fraction\")", .settings = {"outputs=[\"xH_box\"]"}},
    {"outputs=[]: the list is empty", .settings = {"outputs=[]"}},
    {"\"sigma_mass\" needs the key linear_mass", .settings = {"outputs=[\"sigma_mass\"]"}},
    {"\"power/density\" needs the key power_k_edges", .settings = {"outputs=[\"power/density\"]"}},
    {"\"lightcones/density\" needs the key max_redshift", .settings = {LIGHTCONE}},
    {"\"hires_vx\" needs PERTURB_ON_HIGH_RES to be true", .settings = {"outputs=[\"hires_vx\"]"}},
    {"needs PERTURB_ON_HIGH_RES to be false",
     .settings = {"outputs=[\"lowres_vx\"]", "PERTURB_ON_HIGH_RES=true"}},
    {"needs PERTURB_ALGORITHM to be \"2LPT\"",
     .settings = {"outputs=[\"lowres_vx_2LPT\"]", "PERTURB_ALGORITHM=ZELDOVICH"}},
    {"HII_FILTER=gaussian: expected \"sharp-k\" or \"spherical-tophat\"",
     .settings = {"HII_FILTER=gaussian"}},
    {"PERTURB_ON_HIGH_RES=1: expected true or false, got 1", .settings = {"PERTURB_ON_HIGH_RES=1"}},
    {"DIM=20.5: expected a whole number", .settings = {"DIM=20.5"}},
    {"BOX_LEN=NaN: expected a number", .settings = {"BOX_LEN=NaN"}},
    {"redshifts=8: expected a list", .settings = {"redshifts=8"}},
    {"redshifts=[]: expected 1 to 10000 numbers", .settings = {"redshifts=[]"}},
    {"HII_DIM=1: must be at least 2", .settings = {"HII_DIM=1"}},
    {"DIM=9: must be at least HII_DIM = 10", .settings = {"DIM=9"}},
    {"DIM=100000: a fine grid of 100000 x 100000 x 100000 cells needs 3.725e+06 GiB",
     .settings = {"DIM=100000"}},
    {"BOX_LEN=0: must be at least", .settings = {"BOX_LEN=0"}},
    {"NON_CUBIC_FACTOR=0: must be above 0", .settings = {"NON_CUBIC_FACTOR=0"}},
    {"1.25 times HII_DIM = 10 is 12.5", .settings = {"NON_CUBIC_FACTOR=1.25"}},
    {"1.5 times DIM = 25 is 37.5", .settings = {"NON_CUBIC_FACTOR=1.5", "DIM=25"}},
    {"hlittle=0: must be above 0", .settings = {"hlittle=0"}},
    {"SIGMA_8=-1: must be above 0", .settings = {"SIGMA_8=-1"}},
    {"OMm=1: must be below 1", .settings = {"OMm=1"}},
    {"OMb=0.4: must be below OMm", .settings = {"OMb=0.4"}},
    {"redshifts=[1,-1][1]: must be at least 0, got -1", .settings = {"redshifts=[1,-1]"}},
    {"redshifts[0]: must be below INITIAL_REDSHIFT = 8, got 8", .settings = {"INITIAL_REDSHIFT=8"}},
    {"linear_k=[0][0]: must be above 0", .settings = {"linear_k=[0]"}},
    {"linear_mass=[0][0]: must be at least", .settings = {"linear_mass=[0]"}},
    {"random_seed=-1: must be at least 0", .settings = {"random_seed=-1"}},
    {"DENSITY_SMOOTH_RADIUS=-1: must be at least 0", .settings = {"DENSITY_SMOOTH_RADIUS=-1"}},
    {"initial_density=none.h5: none.h5", .settings = {"initial_density=none.h5"}},
    {"has shape [20, 20, 20]", .settings = {"initial_density=density.h5", "DIM=30"}},
    {"the value at [1, 2, 3] is inf", .settings = {"initial_density=density.h5"}},
    {"power_spectrum_file=none.dat: none.dat", .settings = {"power_spectrum_file=none.dat"}},
    {"needs at least two rows, and has 1", {"power_spectrum_file=pk.dat"}, "# k P\n1 1\n"},
    {"pk.dat, line 3: k must increase, but 1 follows 1",
     {"power_spectrum_file=pk.dat"},
     "\r\n1 1\r\n1 2\r\n"},
    {"line 2: k and P must be above 0", {"power_spectrum_file=pk.dat"}, "1 1\n2 0\n"},
    {"line 1: expected k and P", {"power_spectrum_file=pk.dat"}, "0,01 1,5\n10 1\n"},
    {"line 2: expected k and P", {"power_spectrum_file=pk.dat"}, "0.01 1\n10 1,5\n"},
    {"k runs from 0.01 to 2 h/Mpc, but the fine grid needs", {"power_spectrum_file=pk.dat"}, "0.01 1\n2 1\n"},
    {"R_BUBBLE_MAX=17: must be at most BOX_LEN / 3", .settings = {"R_BUBBLE_MAX=17"}},
    {"must exceed 1.1 times the smallest", .settings = {"R_BUBBLE_MAX=3.4"}},
    {"M_TURN=15: 15 makes the lightest source", .settings = {"M_TURN=15"}},
    {"ION_Tvir_MIN=8: 8 makes the lightest source",
     .settings = {"SOURCE_MODEL=CONST-ION-EFF", "ION_Tvir_MIN=8"}},
    {"F_STAR10=0.05: must be at most 0, got 0.05 (the key holds a log10)", .settings = {"F_STAR10=0.05"}},
    {"F_ESC10=0.1: must be at most 0", .settings = {"F_ESC10=0.1"}},
    {"HII_EFF_FACTOR=0: must be above 0", .settings = {"HII_EFF_FACTOR=0"}},
    {"MAX_DVDR=1: must be below 1", .settings = {"MAX_DVDR=1"}},
    {"max_redshift=7: must be above min_redshift = 7", .settings = {LIGHTCONE, "max_redshift=7"}},
    {"299.9 needs a node at z = ", .settings = {LIGHTCONE, "max_redshift=299.9"}},
    {"ZPRIME_STEP_FACTOR=1: must be above 1", .settings = {"ZPRIME_STEP_FACTOR=1"}},
    {"gives more than 10000 nodes",
     .settings = {LIGHTCONE, "max_redshift=8", "ZPRIME_STEP_FACTOR=1.00000001"}},
    {"must increase, but 0.1 follows 0.1", .settings = {"power_k_edges=[0.1,0.1]"}},
    {"a bin needs two edges", .settings = {"power_k_edges=[0.1]"}},
    {"halos are sampled at one redshift, got 2", .settings = {HALOS, "redshifts=[7,8]"}},
    {"needs a PERTURB_ALGORITHM other than \"LINEAR\"", .settings = {HALOS, "PERTURB_ALGORITHM=LINEAR"}},
    {"SAMPLER_MIN_MASS=1e4: must be at least 100000", .settings = {HALOS, "SAMPLER_MIN_MASS=1e4"}},
    {"must be below the mass of a coarse cell", .settings = {HALOS, "SAMPLER_MIN_MASS=1e13"}},
    {"SAMPLER_MIN_MASS: 100000000 gives about", .settings = {HALOS, "BOX_LEN=10000"}},
    {"USE_TS_FLUCT=true: weft does not model spin temperature", .settings = {"USE_TS_FLUCT=true"}},
    {"INHOMO_RECO=true: weft does not model", .settings = {"INHOMO_RECO=true"}},
    {"RECOMB_MODEL=none: weft does not model", .settings = {"RECOMB_MODEL=none"}},
    {"USE_MINI_HALOS=true: weft does not model", .settings = {"USE_MINI_HALOS=true"}},
    {"PHOTON_CONS_TYPE=1: weft does not model", .settings = {"PHOTON_CONS_TYPE=1"}},
    {"USE_RELATIVE_VELOCITIES=true: weft does not model", .settings = {"USE_RELATIVE_VELOCITIES=true"}},
};

static void is_refused(void **state)
{
    const struct refusal *row = *state;
    double *density = WEFT_NEW(test_arena(), double, 20 * 20 * 20);
    weft_case *lowered;
    weft_error err;
    density[(1 * 20 + 2) * 20 + 3] = INFINITY;
    cosmo_write_density(&(cosmo_box){{20, 20, 20}, 1}, density);
    cosmo_write_case(good);
    scratch_write("pk.dat", row->table ? row->table : "");
    assert_int_equal(weft_case_create(COSMO_CASE,
                                      &(weft_case_options){.real = WEFT_F32, .settings = row->settings},
                                      &lowered, &err),
                     WEFT_BAD_INPUT);
    assert_contains(err.message, row->name);
}

static void a_grid_too_large_for_the_device_names_its_keys(void **state)
{
    (void)state;
    cosmo_write_case("'HII_DIM': 5000, 'BOX_LEN': 5000, 'redshifts': [8], 'outputs': ['density']");
    command weft = run_weft("run", COSMO_CASE, "--out", "out");
    assert_exit(&weft, 2);
    assert_contains(weft.err, "TiB");
    assert_contains(weft.err, "DIM = 15000, HII_DIM = 5000");
    assert_false(scratch_exists("out/result.h5"));
    command_release(&weft);
}

static const char *const extremes[][5] = {
    {"hlittle", "1e-300", "1e-9", "0.1", "10"},
    {"OMm", "1e-9", "0.05", "0.5", "0.9999999"},
    {"OMb", "1e-300", "1e-10", "0.01", "0.3"},
    {"SIGMA_8", "1e-200", "1e-9", "3", "1000"},
    {"POWER_INDEX", "-10", "-3", "4", "10"},
    {"BOX_LEN", "1e-3", "5", "3000", "1e6"},
    {"DIM", "10", "11", "70", "170"},
    {"NON_CUBIC_FACTOR", "0.1", "0.3", "2", "10"},
    {"redshifts", "[0]", "[30]", "[299]", "[1e-300]"},
    {"M_TURN", "0", "3", "11", "16"},
    {"ALPHA_STAR", "-10", "0", "1", "10"},
    {"F_ESC10", "-30", "-5", "-1", "0"},
    {"ION_Tvir_MIN", "0", "3", "6", "9"},
    {"HII_EFF_FACTOR", "1e-300", "1", "1e6", "1e12"},
    {"R_BUBBLE_MAX", "1", "4", "16", "1e300"},
    {"SOURCE_MODEL", "CONST-ION-EFF", "CONST-ION-EFF", "CONST-ION-EFF", "E-INTEGRAL"},
    {"HII_FILTER", "spherical-tophat", "spherical-tophat", "spherical-tophat", "sharp-k"},
    {"PERTURB_ALGORITHM", "LINEAR", "LINEAR", "ZELDOVICH", "ZELDOVICH"},
    {"PERTURB_ON_HIGH_RES", "true", "true", "true", "false"},
    {"SMOOTH_EVOLVED_DENSITY_FIELD", "true", "true", "true", "false"},
};

static const char *const outputs[] = {"velocity_z",
                                      "brightness_temp",
                                      "perturbed_halo_coords",
                                      "power/neutral_fraction",
                                      "lightcones/velocity_z",
                                      "lowres_density",
                                      "lightcones/brightness_temp"};

static void extreme_cases_give_a_graph_or_a_refusal(void **state)
{
    long first = 0, last = 59, graphs = 0;
    (void)state;
    random_seeds_chosen(&first, &last);
    cosmo_write_case(
        formatted("%s, 'power_k_edges': [0, 1e300], 'min_redshift': 6, 'max_redshift': 6.1", good));
    for (long seed = first; seed <= last; seed++) {
        uint64_t draws = (uint64_t)seed;
        const char *settings[6] = {
            formatted("outputs=[\"%s\", \"%s\"]", outputs[seed % 7], outputs[random_below(&draws, 7)])};
        for (int n = 1; n < 5; n++) {
            const char *const *key = extremes[random_below(&draws, WEFT_COUNT(extremes))];
            settings[n] = formatted("%s=%s", key[0], key[1 + random_below(&draws, 4)]);
        }
        weft_case *lowered = NULL;
        weft_graph *graph = NULL;
        weft_error err;
        const weft_status status = weft_case_create(
            COSMO_CASE, &(weft_case_options){.real = WEFT_F32, .settings = settings}, &lowered, &err);
        if (status == WEFT_BAD_INPUT)
            continue;
        assert_ok(status, &err);
        assert_ok(weft_graph_create(lowered->document, &(weft_graph_options){.stages = weft_builtin_stages},
                                    &graph, &err),
                  &err);
        weft_graph_destroy(graph);
        weft_case_destroy(lowered);
        graphs++;
    }
    assert_true(4 * graphs > last - first);
}

int main(void)
{
    struct CMUnitTest tests[2 + WEFT_COUNT(refusals)] = {
        scratch_test(a_grid_too_large_for_the_device_names_its_keys),
        scratch_test(extreme_cases_give_a_graph_or_a_refusal)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[2 + n] = scratch_row(is_refused, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
