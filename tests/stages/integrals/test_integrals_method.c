/* What the host works out: the rules, the lists and the orders of the series. */
#include <gsl/gsl_sf_bessel.h>
#include <math.h>
#include <stdlib.h>

#include "integrals_testing.h"
#include "stages/integrals/lebedev.h"
#include "stages/integrals/radial_rule.h"

static unsigned short seed[3] = {1, 2, 3};

static double random_within(double size)
{
    return size * (2 * erand48(seed) - 1);
}

/* By the addition theorem, P_l(u.v) for a random v tests all harmonics of degree l at once. */
static void lebedev_rules_are_exact_to_their_degree(void **state)
{
    static const int rules[][2] = {{110, 17},  {194, 23},  {302, 29},  {590, 41},
                                   {1202, 59}, {2030, 77}, {5810, 131}};
    static integrals_ray rays[5810];
    (void)state;
    for (size_t rule = 0; rule < WEFT_COUNT(rules); rule++) {
        const int points = rules[rule][0], degree = rules[rule][1];
        const double axis[3] = {random_within(1), random_within(1), random_within(1)};
        double sums[133] = {0};
        weft_lebedev_rays(points, rays);
        for (int j = 0; j < points; j++) {
            const double x = integrals_dot(rays[j].direction, axis) / sqrt(integrals_dot(axis, axis));
            double below = 0, value = 1;
            for (int l = 0; l <= degree + 1; l++) {
                const double above = ((2 * l + 1) * x * value - l * below) / (l + 1);
                sums[l] += rays[j].weight * value;
                below = value;
                value = above;
            }
        }
        for (int l = 0; l <= degree; l++)
            assert_close(sums[l], l ? 0 : 4 * M_PI, 1e-13);
        assert_true(fabs(sums[degree + 1]) > 1e-4);
    }
}

static void gauss_legendre_rules_are_exact_to_their_degree(void **state)
{
    static const int counts[] = {2, 3, 4, 75, 140, 1023, 1024};
    double nodes[1024], weights[1024];
    (void)state;
    for (size_t rule = 0; rule < WEFT_COUNT(counts); rule++) {
        weft_integrals_gauss_legendre(counts[rule], nodes, weights);
        for (int degree = 2 * counts[rule] - 2; degree >= 0; degree -= 2 + degree / 8 * 2) {
            double sum = 0;
            for (int i = 0; i < counts[rule]; i++)
                sum += weights[i] * cos(degree * acos(nodes[i]));
            assert_close(sum, 2 / (1 - pow(degree, 2)), 3e-14);
        }
    }
}

/* b = r^2 is interpolated exactly, and jumps to 0 two intervals before its end. */
static void converged_weights_take_a_jump_exactly(void **state)
{
    enum { POINTS = 21, COUNT = 24 };
    double mesh[POINTS], values[POINTS], nodes[COUNT], weights[COUNT], out[COUNT], sum = 0;
    (void)state;
    for (int i = 0; i < POINTS; i++) {
        mesh[i] = 0.1 * i;
        values[i] = mesh[i] * mesh[i];
    }
    weft_integrals_gauss_legendre(COUNT, nodes, weights);
    weft_integrals_converged_weights(mesh, &(integrals_projector){.points = POINTS, .values = values},
                                     &(integrals_radial_rule){COUNT, nodes, weights}, out);
    for (int i = 0; i < COUNT; i++)
        sum += out[i] * exp(1 + nodes[i]);
    assert_close(sum, exp(1.8) * (((1.8 - 3) * 1.8 + 6) * 1.8 - 6) + 6, 1e-13);
}

static int count_pairs_plainly(const integrals_structure *structure)
{
    enum { REACH = 7, WIDTH = 2 * REACH + 1 };
    int count = 0;
    for (int n = 0; n < structure->atoms.count * structure->atoms.count; n++) {
        const int first = n / structure->atoms.count, second = n % structure->atoms.count;
        const integrals_potential *potential = &integrals_species_of(structure, first)->potential;
        for (int image = 0; potential->count && image < WIDTH * WIDTH * WIDTH; image++) {
            const int cell[3] = {image % WIDTH - REACH, image / WIDTH % WIDTH - REACH,
                                 image / WIDTH / WIDTH - REACH};
            double d[3];
            for (int c = 0; c < 3; c++)
                d[c] = structure->atoms.items[first].position[c] -
                       structure->atoms.items[second].position[c] - cell[0] * structure->cell[0][c] -
                       cell[1] * structure->cell[1][c] - cell[2] * structure->cell[2][c];
            count += sqrt(integrals_dot(d, d)) <
                     potential->radius + integrals_species_of(structure, second)->basis.radius;
        }
    }
    return count;
}

static void cell_lists_find_every_pair_once(void **state)
{
    (void)state;
    integrals_write_case("'A': [[0, 0, 0]], 'outputs': ['P']");
    for (int trial = 0; trial < 40; trial++) {
        integrals_system system = integrals_crystal;
        for (int n = 0; n < 9; n++)
            system.cell[n / 3][n % 3] = n % 4 == 0 ? (trial % 2 ? -1 : 1) * (4 + 20 * pow(erand48(seed), 2))
                                        : n % 3 < n / 3 ? random_within(5)
                                                        : 0;
        for (int n = 0; n < 12; n++)
            system.sites[n / 3].position[n % 3] = random_within(4);
        integrals_write_system(&system);
        const integrals_method method = integrals_method_of(INTEGRALS_NEVER);
        weft_catalogue distinct = {.size = sizeof(integrals_key)};
        WEFT_EACH (i, method.lists.pairs) {
            const integrals_pair *pair = &method.lists.pairs.items[i];
            const integrals_key key = {
                {pair->projector_atom, pair->orbital_atom, pair->cell[0], pair->cell[1], pair->cell[2]}};
            assert_int_equal(weft_catalogue_add(test_arena(), &distinct, &key), i);
        }
        assert_int_equal(method.lists.pairs.count, count_pairs_plainly(&method.model->structure));
    }
}

/* A simple cubic lattice in which each atom reaches 6 + 12 neighbours. */
static void a_supercell_has_the_bonds_of_its_primitive_cell(void **state)
{
    (void)state;
    integrals_write_system(&integrals_crystal);
    integrals_write_case("'A': [[0, 0, 0]]");
    for (int side = 1; side <= 16; side *= 4) {
        FILE *file = fopen("STRU", "w");
        fprintf(file,
                "ATOMIC_SPECIES\nX 1 X.upf\nNUMERICAL_ORBITAL\nX.orb\nLATTICE_CONSTANT\n%g\n"
                "LATTICE_VECTORS\n1 0 0\n0 1 0\n0 0 1\nATOMIC_POSITIONS\nCartesian_au\nX\n0\n%d\n",
                3.7 * side, side * side * side);
        for (int n = 0; n < 3 * side * side * side; n++)
            fprintf(file, "%g%c", 3.7 * (n / 3 / (int)pow(side, n % 3) % side), n % 3 < 2 ? ' ' : '\n');
        assert_int_equal(fclose(file), 0);
        const integrals_method method = integrals_method_of(INTEGRALS_NEVER);
        assert_int_equal(method.lists.pairs.count, 19 * side * side * side);
        assert_int_equal(method.lists.bonds.count, 1 + 9);
    }
}

static void positions_wrap_as_in_abacus(void **state)
{
    (void)state;
    integrals_system system = {.cell = {{10}, {0, 10}, {0, 0, 10}},
                               .sites = {{integrals_crystal.sites[0].atom, {-1e-17, -0.25, 2.5}}}};
    static const struct {
        const char *mode;
        double y, z;
    } modes[] = {{"Direct", 15, 10},
                 {"Cartesian", 19.5, 5},
                 {"Cartesian_au", 19.75, 2.5},
                 {"Cartesian_angstrom", 20 - 0.25 / 0.529177, 2.5 / 0.529177}};
    integrals_write_case("'A': [[0, 0, 0]]");
    for (size_t i = 0; i < WEFT_COUNT(modes); i++) {
        integrals_write_system(&system);
        integrals_edit("STRU", "CONSTANT\n1.0", "CONSTANT\n2.0");
        integrals_edit("STRU", "Cartesian_au", modes[i].mode);
        const double *position =
            integrals_method_of(INTEGRALS_NEVER).model->structure.atoms.items[0].position;
        assert_true(position[0] == 0);
        assert_close(position[1], modes[i].y, 1e-10);
        assert_close(position[2], modes[i].z, 1e-10);
    }
}

static void a_projector_is_cut_to_an_odd_count(void **state)
{
    /* r exp(-a r^2) is last above 1e-10 at points 48 and 49, at point 51, and beyond the mesh. */
    static const weft_gaussian_atom atom = {.orbitals = {{0, 1}},
                                            .projectors = {{0, 1.05}, {0, 1}, {0, 0.93}, {0, 0.1}},
                                            .orbital_points = 10,
                                            .projector_points = 60,
                                            .spacing = 0.1};
    static const int expected[] = {49, 49, 51, 59};
    (void)state;
    integrals_write_system(
        &(integrals_system){.cell = {{20}, {0, 20}, {0, 0, 20}}, .sites = {{.atom = &atom}}});
    integrals_write_case("'A': [[0, 0, 0]]");
    const integrals_method method = integrals_method_of(INTEGRALS_NEVER);
    const integrals_species *species = method.model->structure.species.items;
    for (int n = 0; n < 4; n++)
        assert_int_equal(species->potential.projectors[n].points, expected[n]);
    assert_int_equal(method.grids.count, 3);
    assert_close(species->potential.radius, 5.8, 1e-14);
    assert_close(species->basis.radius, 1, 1e-14);
}

/* Sums the terms that were chosen, with Bessel functions as their coefficients. */
static double complex series_at(const integrals_series *series, const double *a, const double *s)
{
    double complex sum = 0;
    for (int part = 0; part < 2; part++)
        WEFT_EACH (i, series->terms[part]) {
            double complex term = 1;
            for (int axis = 0; axis < 3; axis++) {
                const int n = series->terms[part].items[i].along[axis];
                const double size = series->amplitudes[axis], *direction = series->directions[axis];
                term *= gsl_sf_bessel_Jn(n, size * integrals_dot(direction, s));
                if (n)
                    term *= 2 * cpow(-I, n) *
                            cos(n * acos(fmax(-1, fmin(1, integrals_dot(direction, a) / size))));
            }
            sum += term;
        }
    return sum;
}

static void the_chosen_terms_meet_the_tolerance(void **state)
{
    (void)state;
    for (int trial = 0; trial < 60; trial++) {
        const double radius = 3, size = 2 * erand48(seed), tolerance = trial % 2 ? 1e-11 : 1e-7;
        integrals_vector steps[10] = {{{0}}}, axes[3];
        integrals_model model = {.steps = {steps, 10, 10}};
        integrals_series series = {0};
        for (int n = 0; n < 9; n++)
            axes[n / 3].along[n % 3] = random_within(n / 3 > trial % 3 ? (trial % 5 ? 0 : 1e-5) : size / 3);
        for (int n = 0; n < 30; n++) {
            const double along = random_within(1);
            for (int c = 0; c < 3; c++)
                steps[n / 3].along[c] += along * axes[n % 3].along[c];
        }
        weft_series_enclose(&model, 1, &series);
        assert_true(weft_series_choose_orders(test_arena(), radius, tolerance, &series));
        for (int n = 0; n < 10; n++) {
            double s[3] = {random_within(1), random_within(1), random_within(1)};
            const double length = sqrt(integrals_dot(s, s));
            for (int c = 0; c < 3; c++)
                s[c] *= radius / length;
            assert_complex(series_at(&series, steps[n].along, s), cexp(-I * integrals_dot(steps[n].along, s)),
                           tolerance);
        }
    }
}

static integrals_method method_for_pulse(int steps, double amplitude)
{
    FILE *file = fopen("At.dat", "w");
    for (int step = 0; step < steps; step++)
        fprintf(file, "%d %.4e %.4e 0\n", step, amplitude * cos(step), 0.7 * amplitude * cos(step));
    assert_int_equal(fclose(file), 0);
    return integrals_method_of(INTEGRALS_IF_CHEAPER);
}

static void a_series_is_used_where_it_pays(void **state)
{
    (void)state;
    integrals_write_system(&integrals_crystal);
    integrals_write_case("'A_file': 'At.dat', 'outputs': ['H', 'J']");
    assert_false(method_for_pulse(1, 0.3).uses_series);
    assert_false(method_for_pulse(1000, 100).uses_series);
    const integrals_method weak = method_for_pulse(1000, 0.01), strong = method_for_pulse(1000, 1);
    assert_true(weak.uses_series && strong.uses_series);
    assert_true(weak.terms < strong.terms && strong.terms < 40);
    /* A longer pulse needs no more memory for its results. */
    assert_in_range(method_for_pulse(20000, 1).batch, strong.batch, 2 * strong.batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lebedev_rules_are_exact_to_their_degree),
        cmocka_unit_test(gauss_legendre_rules_are_exact_to_their_degree),
        cmocka_unit_test(converged_weights_take_a_jump_exactly),
        cmocka_unit_test(the_chosen_terms_meet_the_tolerance),
        scratch_test(cell_lists_find_every_pair_once),
        scratch_test(a_supercell_has_the_bonds_of_its_primitive_cell),
        scratch_test(positions_wrap_as_in_abacus),
        scratch_test(a_projector_is_cut_to_an_odd_count),
        scratch_test(a_series_is_used_where_it_pays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
