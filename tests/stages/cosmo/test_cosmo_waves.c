/* One run on a density of plane waves gives every kind of output. Each test checks one step of it, by closed
 * forms or by plain sums over the step before. */
#include <math.h>
#include <unistd.h>

#include "stages/core/clouds.h"
#include "stages/cosmo/excursion.h"
#include "stages/cosmo/waves.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { CELLS = 8 * 8 * 12, PARTICLES = 8 * CELLS, BINS = 4, NODES = 3, Z = 8 };

static const cosmo_box fine = {{16, 16, 24}, 2}, coarse = {{8, 8, 12}, 4};
static cosmo_model model;

static const char keys[] =
    "'initial_density': 'density.h5', 'HII_DIM': 8, 'DIM': 16, 'NON_CUBIC_FACTOR': 1.5, 'BOX_LEN': 32, "
    "'redshifts': [8],"
    " 'INITIAL_REDSHIFT': 50, 'R_BUBBLE_MAX': 10, 'F_ESC10': -0.8, 'SAMPLER_MIN_MASS': 1e9, 'MAX_DVDR': 0.25,"
    " 'power_k_edges': [0.1, 0.12, 0.3, 0.7, 1.2], 'min_redshift': 8, 'max_redshift': 8.3,"
    " 'outputs': ['lowres_density', 'lowres_vx', 'lowres_vy', 'lowres_vz', 'lowres_vx_2LPT', "
    "'lowres_vy_2LPT',"
    "  'lowres_vz_2LPT', 'density', 'velocity_z', 'neutral_fraction', 'brightness_temp', 'power/velocity_z',"
    "  'lightcones/density', 'halo_masses', 'halo_coords', 'perturbed_halo_coords']";

static int run_once(void **state)
{
    assert_int_equal(scratch_enter(state), 0);
    cosmo_write_case(keys);
    cosmo_write_density(&fine, waves_field(&fine, &fine, 0, 0, WAVES_DENSITY));
    model = cosmo_read_case();
    cosmo_run_case(NULL, NULL);
    return 0;
}

static int clean_up(void **state)
{
    weft_cosmo_model_release(&model);
    return scratch_leave(state);
}

static double *smoothed_waves(int order, int axis)
{
    return waves_field(&fine, &coarse, 0.620350491 * coarse.spacing, order, axis);
}

static void displacements_have_their_closed_forms(void **state)
{
    (void)state;
    cosmo_assert_field("lowres_density", smoothed_waves(0, WAVES_DENSITY), CELLS, 2e-6);
    for (int order = 0; order < 2; order++)
        for (int axis = 0; axis < 3; axis++)
            cosmo_assert_field(formatted("lowres_v%c%s", "xyz"[axis], order ? "_2LPT" : ""),
                               smoothed_waves(order, axis), CELLS, 2e-6);
}

/* In coarse cells. */
static double *shifts_at(double z, int axis)
{
    const double now = weft_cosmo_growth(&model.universe, z), start = weft_cosmo_growth(&model.universe, 50);
    double *first = smoothed_waves(0, axis), *second = smoothed_waves(1, axis);
    for (int n = 0; n < CELLS; n++)
        first[n] =
            ((now - start) * first[n] + 3.0 / 7 * (now * now - start * start) * second[n]) / coarse.spacing;
    return first;
}

static double *density_at(double z)
{
    double *masses = waves_field(&fine, &fine, 0, 0, WAVES_DENSITY),
           *density = WEFT_NEW(test_arena(), double, CELLS);
    for (int n = 0; n < PARTICLES; n++)
        masses[n] = (1 + weft_cosmo_growth(&model.universe, 50) * masses[n]) / 8;
    cloud_add_lattice(density, coarse.cells, masses, fine.cells,
                      (double *[]){shifts_at(z, 0), shifts_at(z, 1), shifts_at(z, 2)}, false);
    for (int n = 0; n < CELLS; n++)
        density[n] -= 1;
    return density;
}

static void particles_move_and_keep_their_mass(void **state)
{
    (void)state;
    cosmo_assert_field("density", density_at(Z), CELLS, 3e-6);
    const double mean = creal(cosmo_spectrum(&coarse, trial_kept_result("density", CELLS))[0]);
    assert_close(mean, weft_cosmo_growth(&model.universe, 50) * WAVES_MEAN, 1e-7);
}

/* The velocity of linear theory, or its gradient along z. */
static double *flow(bool is_gradient)
{
    double complex *modes = cosmo_spectrum(&coarse, density_at(Z));
    for (int mode = 0; mode < CELLS; mode++) {
        double k[3];
        const double length = cosmo_wavevector(&coarse, mode, k);
        const bool is_nyquist = mode % coarse.cells[2] == coarse.cells[2] / 2;
        modes[mode] *= !mode || is_nyquist
                           ? 0
                           : weft_cosmo_growth_rate(&model.universe, Z) * I * k[2] / (length * length);
        modes[mode] *= is_gradient ? I * k[2] : 1;
    }
    return cosmo_field_of(&coarse, modes);
}

static void velocity_obeys_continuity(void **state)
{
    (void)state;
    cosmo_assert_field("velocity_z", flow(false), CELLS, 3e-6);
}

static void ionisation_is_the_excursion_set(void **state)
{
    (void)state;
    cosmo_assert_field("neutral_fraction", excursion_neutral_fraction(&model, &coarse, density_at(Z), Z),
                       CELLS, 2e-4);
}

static void brightness_follows_the_neutral_gas(void **state)
{
    (void)state;
    const double *neutral = trial_kept_result("neutral_fraction", CELLS), *density = density_at(Z),
                 *gradient = flow(true);
    const double mean = 27 * 0.02242 / 0.023 * sqrt(0.15 / 0.14175 * 0.9);
    double expected[CELLS];
    int capped = 0;
    for (int n = 0; n < CELLS; n++) {
        const double stretch = gradient[n] / weft_cosmo_hubble(&model.universe, Z);
        expected[n] = mean * neutral[n] * (1 + density[n]) / (1 + fmax(fmin(stretch, 0.25), -0.25));
        capped += fabs(stretch) > 0.25;
    }
    assert_in_range(capped, 1, CELLS / 2);
    cosmo_assert_field("brightness_temp", expected, CELLS, 5e-6);
}

static void spectra_average_the_full_set_of_modes(void **state)
{
    (void)state;
    const double complex *modes = cosmo_spectrum(&coarse, flow(false));
    double counts[BINS] = {0}, lengths[BINS] = {0}, powers[BINS] = {0};
    for (int mode = 0; mode < CELLS; mode++) {
        const double k = cosmo_wavevector(&coarse, mode, (double[3]){0});
        for (int bin = 0; bin < BINS; bin++) {
            if (k < model.k_edges.values[bin] || k >= model.k_edges.values[bin + 1])
                continue;
            counts[bin]++;
            lengths[bin] += (k - lengths[bin]) / counts[bin];
            powers[bin] += (32 * 32 * 48 * pow(cabs(modes[mode]), 2) - powers[bin]) / counts[bin];
        }
    }
    assert_close(counts[0], 0, 0);
    cosmo_assert_field("power/n_modes", counts, BINS, 0);
    cosmo_assert_field("power/k", lengths, BINS, 1e-13);
    cosmo_assert_field("power/velocity_z", powers, BINS, 1e-5);
}

static void the_lightcone_blends_its_nodes_by_distance(void **state)
{
    (void)state;
    const double nodes[NODES] = {8, 8.18, 8.3636}, *boxes[NODES];
    double distances[NODES], means[NODES];
    for (int n = 0; n < NODES; n++) {
        boxes[n] = density_at(nodes[n]);
        distances[n] = weft_cosmo_distance(&model.universe, nodes[n]);
        means[n] = weft_cosmo_growth(&model.universe, 50) * WAVES_MEAN;
    }
    const int slices = (int)((weft_cosmo_distance(&model.universe, 8.3) - distances[0]) / 4) + 2;
    double *cone = WEFT_NEW(test_arena(), double, 64 * slices),
           *places = WEFT_NEW(test_arena(), double, slices);
    assert_true(slices > coarse.cells[2]);
    for (int n = 0; n < 64 * slices; n++) {
        const int slice = n % slices, cell = n / slices * 12 + slice % 12;
        places[slice] = distances[0] + 4 * slice;
        const int near = places[slice] >= distances[1];
        const double share = (places[slice] - distances[near]) / (distances[near + 1] - distances[near]);
        cone[n] = (1 - share) * boxes[near][cell] + share * boxes[near + 1][cell];
    }
    cosmo_assert_field("lightcones/density", cone, 64 * slices, 3e-6);
    cosmo_assert_field("lightcone_distances", places, slices, 1e-14);
    cosmo_assert_field("node_redshifts", (double[]){nodes[2], nodes[1], nodes[0]}, NODES, 1e-14);
    cosmo_assert_field("global_quantities/density", means, NODES, 2e-5);
}

/* The mean number of halos above a mass in one cell, by a plain sum. */
static double halos_above(const gsl_spline *variance, double density, double lightest)
{
    enum { STEPS = 300 };
    const double cell = log(weft_cosmo_cell_mass(&model)), step = (cell - log(lightest)) / STEPS;
    const double spherical = sqrt(0.73) * 1.686 / weft_cosmo_growth(&model.universe, Z);
    double sum = 0;
    for (int n = 0; n < STEPS; n++) {
        const double log_mass = cell - (n + 0.5) * step, own = gsl_spline_eval(variance, log_mass, NULL);
        const double room = own - gsl_spline_eval(variance, cell, NULL), x = -room / own;
        const double rise = 0.34 * pow(own / (spherical * spherical), 0.81);
        const double series =
            1 + 0.81 * x * (1 - 0.19 / 2 * x * (1 - 1.19 / 3 * x * (1 - 2.19 / 4 * x * (1 - 3.19 / 5 * x))));
        sum -= exp(cell - log_mass) * gsl_spline_eval_deriv(variance, log_mass, NULL) * step *
               (spherical * (1 + rise * series) - density) / sqrt(2 * M_PI * pow(room, 3)) *
               exp(-pow(spherical * (1 + rise) - density, 2) / (2 * room));
    }
    return sum;
}

static void assert_halo_numbers(const double *masses, const int *homes, int count, double lightest)
{
    gsl_spline *variance = weft_cosmo_variance_spline(&model.power, 1e9, 1e13);
    const double *density = smoothed_waves(0, WAVES_DENSITY);
    double found[CELLS] = {0}, excess = 0, total = 0, scatter = 0, full = 0;
    for (int n = 0; n < count; n++)
        found[homes[n]] += masses[n] >= lightest;
    for (int n = 0; n < CELLS; n++) {
        const bool is_empty = weft_cosmo_growth(&model.universe, Z) * density[n] <= -1;
        const double mean = is_empty ? 0 : halos_above(variance, density[n], lightest);
        total += mean;
        excess += found[n] - mean;
        scatter += mean > 2 ? pow(found[n] - mean, 2) / mean : 0;
        full += mean > 2;
    }
    assert_true(total > 500 && fabs(excess) < 4 * sqrt(total));
    assert_true(fabs(scatter - full) <= 4 * sqrt(2.5 * full));
    gsl_spline_free(variance);
}

static void halos_sample_the_mass_function_and_move_with_their_cells(void **state)
{
    (void)state;
    const int count = cosmo_result_length("halo_masses");
    const double *masses = trial_kept_result("halo_masses", count),
                 *starts = trial_kept_result("halo_coords", 3 * count);
    const double *moved = trial_kept_result("perturbed_halo_coords", 3 * count);
    int *homes = WEFT_NEW(test_arena(), int, count);
    double spread = 0;
    for (int n = 0; n < 3 * count; n++) {
        const double place = starts[n] / coarse.spacing;
        assert_true(masses[n / 3] >= 1e9 && place >= 0 && place < coarse.cells[n % 3]);
        homes[n / 3] = homes[n / 3] * coarse.cells[n % 3] + (int)(place + 0.5) % coarse.cells[n % 3];
        spread += pow(remainder(place, 1), 2) / (3 * count);
    }
    assert_close(spread, 1.0 / 12, 2e-3);
    const double *shifts[] = {shifts_at(Z, 0), shifts_at(Z, 1), shifts_at(Z, 2)};
    for (int n = 0; n < 3 * count; n++) {
        assert_true(moved[n] >= 0 && moved[n] < coarse.spacing * coarse.cells[n % 3]);
        assert_close(remainder((moved[n] - starts[n]) / coarse.spacing - shifts[n % 3][homes[n / 3]],
                               coarse.cells[n % 3]),
                     0, 1e-5);
    }
    assert_halo_numbers(masses, homes, count, 1e9);
    assert_halo_numbers(masses, homes, count, 5e9);
}

static void one_thread_and_the_written_graph_give_the_same_bits(void **state)
{
    (void)state;
    assert_succeeds(run_weft("plan", COSMO_CASE, "--format", "graph", "--out", "written"));
    /* From there its sources have the names that they had, so the program is in the cache. */
    assert_int_equal(chdir("written"), 0);
    command weft = command_run(WORDS("run", "graph.weft.json"), WORDS("POCL_MAX_PTHREAD_COUNT=1"));
    assert_int_equal(chdir(".."), 0);
    assert_succeeds(weft);
    assert_same_results("written/graph.out/result.h5", "result.h5", 0, "the written graph");
}

static void a_resumed_run_gives_the_same_bits(void **state)
{
    (void)state;
    weft_error err;
    weft_case *lowered;
    weft_checkpoint *checkpoint;
    trial first = {0};
    assert_ok(weft_case_create(COSMO_CASE, &(weft_case_options){.real = WEFT_F32}, &lowered, &err), &err);
    assert_ok(weft_graph_create(lowered->document, &(weft_graph_options){.stages = weft_builtin_stages},
                                &first.graph, &err),
              &err);
    assert_ok(trial_plan(&first, NULL, (weft_plan_options){0}), &first.err);
    weft_run_options options = {.result_path = "resumed.h5"};
    assert_ok(weft_run(first.plan, trial_context(), &options, &first.report, &err), &err);
    options.checkpoint =
        (weft_checkpoint_options){.path = "checkpoint", .stop_after_launches = first.report.launches - 12};
    assert_int_equal(weft_run(first.plan, trial_context(), &options, &first.report, &err), WEFT_INTERRUPTED);

    assert_ok(weft_checkpoint_open("checkpoint", first.graph, &checkpoint, &err), &err);
    assert_ok(trial_run_graph(weft_checkpoint_remainder(checkpoint), (weft_plan_options){0},
                              &(weft_run_options){.result_path = "resumed.h5"}, &first.report, &err),
              &err);
    assert_same_results("resumed.h5", "result.h5", 0, "resumed");
    weft_checkpoint_close(checkpoint);
    trial_release(&first);
    weft_case_destroy(lowered);
}

static void pictures_have_physical_axes(void **state)
{
    static const char *const rows[][2] = {{"brightness_temp", "redshift 8"},
                                          {"lowres_vx", "Displacement (Mpc)"},
                                          {"lightcones/density", "Comoving distance (Mpc)"},
                                          {"power/velocity_z", "k (1/Mpc)"},
                                          {"global_quantities/density", "Redshift"},
                                          {"halo_masses", "Mass (solar masses)"}};
    (void)state;
    for (size_t n = 0; n < WEFT_COUNT(rows); n++) {
        assert_succeeds(run_weft("plot", ".", rows[n][0], "--out", "picture.svg"));
        assert_file_contains("picture.svg", rows[n][1]);
    }
    assert_succeeds(run_weft("plot", "."));
}

/* The same program on other data. */
static void a_collapsed_cell_is_one_halo_and_an_empty_one_has_none(void **state)
{
    (void)state;
    double *density = WEFT_NEW(test_arena(), double, PARTICLES);
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (int n = 0; n < PARTICLES; n++)
            density[n] = 14 * sign;
        cosmo_write_density(&fine, density);
        cosmo_run_case(NULL, NULL);
        const double *masses = trial_kept_result("halo_masses", sign > 0 ? CELLS : 0);
        for (int n = 0; n < CELLS && sign > 0; n++)
            assert_close(masses[n], weft_cosmo_cell_mass(&model), 1e-7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(displacements_have_their_closed_forms),
        cmocka_unit_test(particles_move_and_keep_their_mass),
        cmocka_unit_test(velocity_obeys_continuity),
        cmocka_unit_test(ionisation_is_the_excursion_set),
        cmocka_unit_test(brightness_follows_the_neutral_gas),
        cmocka_unit_test(spectra_average_the_full_set_of_modes),
        cmocka_unit_test(the_lightcone_blends_its_nodes_by_distance),
        cmocka_unit_test(halos_sample_the_mass_function_and_move_with_their_cells),
        cmocka_unit_test(one_thread_and_the_written_graph_give_the_same_bits),
        cmocka_unit_test(a_resumed_run_gives_the_same_bits),
        cmocka_unit_test(pictures_have_physical_axes),
        cmocka_unit_test(a_collapsed_cell_is_one_halo_and_an_empty_one_has_none),
    };
    return cmocka_run_group_tests(tests, run_once, clean_up);
}
