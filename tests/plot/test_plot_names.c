/* `weft run` takes the ending of an input's name in any letter case, so `weft plot` must too. */
#include "plot/plot_testing.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

static void an_fdtd_input_in_capitals_keeps_its_units(void **state)
{
    (void)state;
    scratch_write("run/CASE.FDTD_p_Ez_1_2_3.dat", "t titles\n0 0\n2e-9 3\n");
    plot_run("p", "--out", "a.svg");
    assert_file_contains("a.svg", "Ez (V/m)");
}

static void a_cosmology_input_in_capitals_keeps_its_units(void **state)
{
    (void)state;
    plot_write_dataset("run/result.h5", "lowres_vx", SHAPE(2, 2, 2), NULL);
    scratch_write_json("run/run.json", "{'input': 'CASE.COSMO.JSON'}");
    scratch_write_json("run/cosmo_parameters.json", "{'BOX_LEN': 10}");
    plot_run("lowres_vx", "--out", "a.svg");
    assert_file_contains("a.svg", "Displacement (Mpc)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(an_fdtd_input_in_capitals_keeps_its_units),
        scratch_test(a_cosmology_input_in_capitals_keeps_its_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
