/* The other branch of every option, in one f64 run: grids in no whole ratio, Zel'dovich on the fine grid,
 * smoothing, a constant efficiency and the top hat, at redshifts in no order. */
#include <math.h>
#include <string.h>

#include "stages/core/clouds.h"
#include "stages/cosmo/excursion.h"
#include "stages/cosmo/waves.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { CELLS = 6 * 6 * 6, PARTICLES = 9 * 9 * 9, REDSHIFTS = 3, DARK = 1 };

static const cosmo_box fine = {{9, 9, 9}, 2}, coarse = {{6, 6, 6}, 3};
static const double cell_radius = 0.620350491 * 3;

static const char keys[] =
    "'initial_density': 'density.h5', 'HII_DIM': 6, 'DIM': 9, 'BOX_LEN': 18, 'redshifts': [9.5, 60, 8.5],"
    " 'PERTURB_ALGORITHM': 'zeldovich', 'PERTURB_ON_HIGH_RES': true, 'mass_mapping': 'v4',"
    " 'SMOOTH_EVOLVED_DENSITY_FIELD': true, 'DENSITY_SMOOTH_RADIUS': 0.3, 'SOURCE_MODEL': 'CONST-ION-EFF',"
    " 'HII_FILTER': 'spherical-tophat', 'outputs': ['lowres_density', 'hires_vy', 'density', "
    "'neutral_fraction']";

static double *fine_density(const cosmo_model *model, double z)
{
    const double start = weft_cosmo_growth(&model->universe, 300),
                 step = weft_cosmo_growth(&model->universe, z) - start;
    double *masses = waves_field(&fine, &fine, 0, 0, WAVES_DENSITY), *shifts[3];
    double *density = WEFT_NEW(test_arena(), double, PARTICLES);
    for (int axis = 0; axis < 3; axis++) {
        shifts[axis] = waves_field(&fine, &fine, 0, 0, axis);
        for (int n = 0; n < PARTICLES; n++)
            shifts[axis][n] *= step / fine.spacing;
    }
    for (int n = 0; n < PARTICLES; n++) {
        masses[n] = 1 + start * masses[n];
        density[n] = -1;
    }
    cloud_add_lattice(density, fine.cells, masses, fine.cells, shifts, true);
    return density;
}

static double *coarse_density(const cosmo_model *model, double z)
{
    static const int nearest[] = {0, 2, 3, 5, 6, 8};
    double complex *modes = cosmo_spectrum(&fine, fine_density(model, z));
    for (int mode = 0; mode < PARTICLES; mode++)
        modes[mode] *= cosmo_top_hat(cell_radius * cosmo_wavevector(&fine, mode, (double[3]){0}));
    double *smooth = cosmo_field_of(&fine, modes), sampled[CELLS];
    for (int n = 0; n < CELLS; n++)
        sampled[n] = smooth[(nearest[n / 36] * 9 + nearest[n / 6 % 6]) * 9 + nearest[n % 6]];
    modes = cosmo_spectrum(&coarse, sampled);
    for (int mode = 0; mode < CELLS; mode++)
        modes[mode] *= exp(-pow(0.643 * 0.9 * cosmo_wavevector(&coarse, mode, (double[3]){0}), 2) / 2);
    return cosmo_field_of(&coarse, modes);
}

static void fields_are_the_plain_sums(void **state)
{
    (void)state;
    cosmo_write_case(keys);
    cosmo_write_density(&fine, waves_field(&fine, &fine, 0, 0, WAVES_DENSITY));
    cosmo_model model = cosmo_read_case();
    cosmo_run_case(WORDS("--precision", "f64"), NULL);
    cosmo_assert_field("lowres_density", waves_field(&fine, &coarse, cell_radius, 0, WAVES_DENSITY), CELLS,
                       1e-13);
    cosmo_assert_field("hires_vy", waves_field(&fine, &fine, 0, 0, 1), PARTICLES, 1e-13);

    double densities[REDSHIFTS * CELLS], neutral[REDSHIFTS * CELLS];
    for (int row = 0; row < REDSHIFTS; row++) {
        const double z = model.redshifts.values[row], *density = coarse_density(&model, z);
        const double *excursion =
            row == DARK ? NULL : excursion_neutral_fraction(&model, &coarse, density, z);
        for (int n = 0; n < CELLS; n++) {
            densities[row * CELLS + n] = density[n];
            neutral[row * CELLS + n] = excursion ? excursion[n] : 1 - 2.19e-4;
        }
    }
    cosmo_assert_field("density", densities, REDSHIFTS * CELLS, 1e-12);
    cosmo_assert_field("neutral_fraction", neutral, REDSHIFTS * CELLS, 1e-5);
    weft_cosmo_model_release(&model);
}

static void only_what_outputs_need_is_planned(void **state)
{
    static const char *const rows[][3] = {
        {"['hires_density']", "draw", "cell_window"},
        {"['lowres_vy']", "cell_window", "hires_density"},
        {"['lowres_vx_2LPT']", "tide_xy", "first_order"},
        {"['density']", "core.deposit_lattice", "evolved_spectrum"},
        {"['neutral_fraction']", "filter radii", "velocity_z"},
        {"['brightness_temp'], 'MAX_DVDR': 0", "filter radii", "velocity_z"},
        {"['halo_masses']", "count_halos", "lowres_vx"},
        {"['density'], 'PERTURB_ALGORITHM': 'LINEAR'", "lowres_density", "particle_mass"},
    };
    (void)state;
    for (size_t n = 0; n < WEFT_COUNT(rows); n++) {
        cosmo_write_case(
            formatted("'HII_DIM': 16, 'BOX_LEN': 50, 'redshifts': [7], 'outputs': %s", rows[n][0]));
        command plan = run_weft("plan", COSMO_CASE);
        assert_exit(&plan, 0);
        assert_contains(plan.out, "\nmemory:");
        *strstr(plan.out, "\nmemory:") = '\0';
        assert_contains(plan.out, rows[n][1]);
        if (strstr(plan.out, rows[n][2]))
            fail_msg("%s needs no %s", rows[n][0], rows[n][2]);
        command_release(&plan);
    }
}

/* Two half spectra and one field make three fields, and the coarse grids and padding the rest. */
static void second_order_stores_no_tide(void **state)
{
    (void)state;
    weft_error err;
    weft_case *lowered;
    trial self = {0};
    cosmo_write_case(
        "'HII_DIM': 128, 'BOX_LEN': 200, 'redshifts': [7], 'outputs': ['density', 'velocity_z']");
    assert_ok(weft_case_create(COSMO_CASE, &(weft_case_options){.real = WEFT_F32}, &lowered, &err), &err);
    assert_ok(weft_graph_create(lowered->document, &(weft_graph_options){.stages = weft_builtin_stages},
                                &self.graph, &err),
              &err);
    assert_ok(trial_plan(&self, &made_up_cpu, (weft_plan_options){0}), &self.err);
    assert_true((double)self.plan->summary.device_bytes < 3.7 * sizeof(float) * pow(384, 3));
    trial_release(&self);
    weft_case_destroy(lowered);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(fields_are_the_plain_sums),
                                       scratch_test(only_what_outputs_need_is_planned),
                                       scratch_test(second_order_stores_no_tide)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
