/* A periodic case with ABACUS's quadrature: the sum itself, its identities, and every way of running it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "integrals_reference.h"
#include "stages/integrals/lebedev.h"
#include "stages/integrals/radial_rule.h"
#include "support/results.h"

enum { RADII = 13, RAYS = 110, STEPS = 8 };

static const double nudge = 1e-4;

#define DIRECT "--set", "series=never"

/* A, -A, and then A plus and minus a nudge along each axis. */
static int run_once(void **state)
{
    const char *steps = "[0.3, -0.2, 0.4], [-0.3, 0.2, -0.4]";
    for (int n = 0; n < 6; n++) {
        double a[3] = {0.3, -0.2, 0.4};
        a[n / 2] += n % 2 ? -nudge : nudge;
        steps = formatted("%s, [%g, %g, %g]", steps, a[0], a[1], a[2]);
    }
    const int status = scratch_enter(state);
    integrals_write_system(&integrals_crystal);
    integrals_write_case(
        "'A': [%s], 'quadrature': {'radial': %d, 'angular': %d}, 'outputs': ['P', 'Pr', 'J', 'csr']", steps,
        RADII, RAYS);
    integrals_run("out", WORDS(DIRECT), NULL);
    return status;
}

static double cubic_through(const double *x, const double *y, double at)
{
    double values[4];
    memcpy(values, y, sizeof values);
    for (int width = 1; width < 4; width++)
        for (int n = 0; n + width < 4; n++)
            values[n] =
                ((at - x[n + width]) * values[n] - (at - x[n]) * values[n + 1]) / (x[n] - x[n + width]);
    return values[0];
}

static double tabulated_orbital(const integrals_function *orbital, int point)
{
    const weft_gaussian_atom *atom = orbital->atom;
    return point < atom->orbital_points ? weft_gaussian_at(orbital->radial, point * atom->spacing) : 0;
}

static double simpson_norm(const integrals_function *orbital)
{
    const double h = orbital->atom->spacing;
    double sum = 0;
    for (int i = 0; i + 2 < (orbital->atom->orbital_points | 1); i += 2)
        for (int n = 0; n < 3; n++)
            sum += h / 3 * (n == 1 ? 4 : 1) * pow((i + n) * h * tabulated_orbital(orbital, i + n), 2);
    return sqrt(sum);
}

static double orbital_at(const integrals_function *orbital, double radius)
{
    const int start = (int)(radius / orbital->atom->spacing);
    double x[4], y[4];
    for (int n = 0; n < 4; n++) {
        x[n] = (start + n) * orbital->atom->spacing;
        y[n] = tabulated_orbital(orbital, start + n);
    }
    return start + 4 > (orbital->atom->orbital_points | 1) ? 0 : cubic_through(x, y, radius);
}

static double mesh_at(const integrals_function *projector, int point)
{
    return integrals_mesh_radius(&integrals_crystal, projector->atom, point);
}

/* None of the crystal's projectors has died out by the end of its mesh. */
static int kept_points(const integrals_function *projector)
{
    return (projector->atom->projector_points - 1) | 1;
}

static double projector_at(const integrals_function *projector, double radius)
{
    const int last_start = kept_points(projector) - 4;
    int start = 0;
    while (mesh_at(projector, start + 1) <= radius)
        start++;
    if (mesh_at(projector, 0) > 0)
        start = WEFT_MIN(WEFT_MAX(start - 1, 0), last_start);
    double x[4], y[4];
    for (int n = 0; n < 4; n++) {
        x[n] = mesh_at(projector, start + n);
        y[n] = x[n] * weft_gaussian_at(projector->radial, x[n]);
    }
    return start > last_start ? 0 : cubic_through(x, y, radius);
}

static void plain_sum(const integrals_function *orbital, const integrals_function *projector,
                      const double a[3], double complex out[4])
{
    const double inner = mesh_at(projector, 0),
                 half = (mesh_at(projector, kept_points(projector) - 1) - inner) / 2;
    double nodes[RADII], weights[RADII];
    integrals_ray rays[RAYS];
    weft_integrals_gauss_legendre(RADII, nodes, weights);
    weft_lebedev_rays(RAYS, rays);
    for (int i = 0; i < RADII; i++) {
        const double s = inner + half * (1 + nodes[i]);
        const double radial = half * weights[i] * s * projector_at(projector, s) / simpson_norm(orbital);
        for (const integrals_ray *ray = rays; ray < rays + RAYS; ray++) {
            double r[3], x[3];
            for (int c = 0; c < 3; c++) {
                r[c] = projector->centre[c] + s * ray->direction[c];
                x[c] = r[c] - orbital->centre[c];
            }
            const double distance = sqrt(integrals_dot(x, x)), *u = ray->direction;
            const double complex term = radial * ray->weight * cexp(-I * integrals_dot(a, r)) *
                                        orbital_at(orbital, distance) *
                                        integrals_solid_harmonic(orbital->radial.l, orbital->m,
                                                                 (const double complex[]){x[0], x[1], x[2]}) /
                                        pow(distance, orbital->radial.l) *
                                        integrals_solid_harmonic(projector->radial.l, projector->m,
                                                                 (const double complex[]){u[0], u[1], u[2]});
            for (int part = 0; part < 4; part++)
                out[part] += part ? r[part - 1] * term : term;
        }
    }
}

static void overlaps_are_the_plain_sum(void **state)
{
    (void)state;
    /* Wrapping moves an atom by about 1e-11 bohr. */
    integrals_check_pairs("out", &integrals_crystal, 0, 7, plain_sum, 2e-11);
}

static void blocks_are_products_of_the_overlaps(void **state)
{
    (void)state;
    integrals_check_blocks("out", &integrals_crystal, 0);
    integrals_check_blocks("out", &integrals_crystal, STEPS - 1);
}

static void opposite_blocks_are_adjoints(void **state)
{
    enum { ORBITALS = 5 };
    (void)state;
    for (int which = 0; which < 4; which++) {
        const integrals_result result = integrals_result_of("out", which ? "J" : "H");
        for (int block = 0; block < result.count; block++) {
            const double *key = result.keys[block];
            const int opposite =
                integrals_find(&result, (const double[]){key[1], key[0], -key[2], -key[3], -key[4]});
            for (int n = 0; n < ORBITALS * ORBITALS; n++)
                assert_complex(integrals_block(&result, 0, which % result.components, block)[n],
                               conj(integrals_block(&result, 0, which % result.components,
                                                    opposite)[n % ORBITALS * ORBITALS + n / ORBITALS]),
                               1e-14);
        }
    }
}

static void reversing_a_conjugates_p(void **state)
{
    (void)state;
    const integrals_result p = integrals_result_of("out", "P");
    for (int64_t n = 0; n < p.elements; n++)
        assert_complex(integrals_block(&p, 1, 0, 0)[n], conj(integrals_block(&p, 0, 0, 0)[n]), 1e-15);
}

static void current_is_half_the_derivative_of_h(void **state)
{
    (void)state;
    const integrals_result h = integrals_result_of("out", "H"), j = integrals_result_of("out", "J");
    double largest = 0;
    for (int c = 0; c < 3; c++)
        for (int64_t n = 0; n < h.elements; n++) {
            const double complex rise =
                integrals_block(&h, 2 + 2 * c, 0, 0)[n] - integrals_block(&h, 3 + 2 * c, 0, 0)[n];
            assert_complex(integrals_block(&j, 0, c, 0)[n], rise / (4 * nudge), 1e-8);
            largest = fmax(largest, cabs(integrals_block(&j, 0, c, 0)[n]));
        }
    assert_true(largest > 0.01);
}

static long take_integer(char **text, const char *before)
{
    assert_memory_equal(*text, before, strlen(before));
    return strtol(*text + strlen(before), text, 10);
}

/* Gives the number of entries, having compared each with its block. */
static long check_cell(char **text, const integrals_result *h, int step, double key[5])
{
    enum { ORBITALS = 5, DIMENSION = 20 };
    double complex values[DIMENSION * DIMENSION];
    long columns[DIMENSION * DIMENSION] = {0};
    for (int k = 0; k < 3; k++)
        key[2 + k] = take_integer(text, k ? " " : "\n");
    const long count = take_integer(text, " ");
    assert_in_range(count, 1, DIMENSION * DIMENSION);
    for (long n = 0; n < count; n++) {
        const double re = strtod(*text + 2 + !n, text), im = strtod(*text + 1, text);
        values[n] = re + I * im;
        assert_int_equal(*(*text)++, ')');
    }
    for (long n = 0; n < count; n++)
        columns[n] = take_integer(text, n ? " " : "\n ");
    long n = take_integer(text, "\n ");
    for (int row = 0; row < DIMENSION; row++)
        for (const long first = n, end = take_integer(text, " "); n < end && n < count; n++) {
            key[0] = floor((double)row / ORBITALS);
            key[1] = floor((double)columns[n] / ORBITALS);
            const double complex *block = integrals_block(h, step, 0, integrals_find(h, key));
            assert_complex(values[n], block[row % ORBITALS * ORBITALS + columns[n] % ORBITALS],
                           1e-8 * cabs(values[n]));
            assert_true(n == first || columns[n] > columns[n - 1]);
        }
    assert_int_equal(n, count);
    return count;
}

static void csr_text_holds_every_entry_of_h(void **state)
{
    (void)state;
    const integrals_result h = integrals_result_of("out", "H");
    char *whole = scratch_read("out/data-HR-sparse_SPIN0.csr"), *text = whole;
    for (int step = 0; step < STEPS; step++) {
        double key[5], earlier = -INFINITY;
        long missing = 0;
        for (int64_t n = 0; n < h.elements; n++)
            missing += cabs(integrals_block(&h, step, 0, 0)[n]) > 1e-10;
        assert_int_equal(take_integer(&text, step ? "\nSTEP: " : "STEP: "), step);
        assert_int_equal(take_integer(&text, "\nMatrix Dimension of H(R): "), 20);
        for (long cells = take_integer(&text, "\nMatrix number of H(R): "); cells > 0; cells--) {
            missing -= check_cell(&text, &h, step, key);
            const double rank = (key[2] * 100 + key[3]) * 100 + key[4];
            assert_true(rank > earlier);
            earlier = rank;
        }
        assert_int_equal(missing, 0);
    }
    assert_string_equal(text, "\n");
    free(whole);
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    integrals_run("threads", WORDS(DIRECT), WORDS("POCL_MAX_PTHREAD_COUNT=7"));
    assert_same_results("threads/result.h5", "out/result.h5", 0, "threads");
}

static void the_written_graph_gives_the_same_bits(void **state)
{
    (void)state;
    assert_succeeds(run_weft("plan", INTEGRALS_CASE, DIRECT, "--format", "graph", "--out", "graph"));
    assert_succeeds(run_weft("run", "graph/graph.weft.json", "--out", "again"));
    assert_same_results("again/result.h5", "out/result.h5", 0, "graph");
}

static void assert_agreement(const char *folder, double tolerance)
{
    for (const char *const *name = WORDS("P", "Pr", "H", "J"); *name; name++) {
        const integrals_result got = integrals_result_of(folder, *name),
                               expected = integrals_result_of("out", *name);
        assert_int_equal(got.elements, expected.elements);
        for (int64_t n = 0; n < STEPS * got.components * got.elements; n++)
            assert_complex(got.values[n], expected.values[n], tolerance);
    }
}

static void the_series_and_the_gpu_shape_agree(void **state)
{
    (void)state;
    integrals_run("series", WORDS("--set", "series=always", "--shape", "gpu", "--no-fuse"), NULL);
    assert_agreement("series", 1e-11);
}

static void single_precision_keeps_six_digits(void **state)
{
    (void)state;
    integrals_run("single", WORDS("--set", "series=always", "--precision", "f32"), NULL);
    assert_agreement("single", 3e-6);
}

static void samples_shrink_to_scratch(void **state)
{
    (void)state;
    command plan = run_weft("plan", INTEGRALS_CASE, DIRECT);
    const char *line = strstr(plan.out, "\n  samples_2s1p ");
    assert_non_null(line);
    assert_contains(formatted("%.*s", (int)strcspn(line + 1, "\n"), line + 1), "of scratch");
    command_release(&plan);
}

static weft_status run_until(const weft_graph *graph, uint64_t launches, weft_error *err)
{
    const weft_run_options options = {.result_path = "resumed.h5",
                                      .checkpoint = {.path = "checkpoint", .stop_after_launches = launches}};
    weft_run_report report;
    return trial_run_graph(graph, (weft_plan_options){0}, &options, &report, err);
}

static void a_resumed_run_gives_the_same_bits(void **state)
{
    (void)state;
    weft_case *lowered = NULL;
    weft_graph *graph = NULL;
    weft_checkpoint *checkpoint = NULL;
    weft_error err;
    const weft_case_options options = {.real = WEFT_F64, .settings = WORDS("series=never")};
    assert_ok(weft_case_create(INTEGRALS_CASE, &options, &lowered, &err), &err);
    assert_ok(weft_graph_create(lowered->document, &(weft_graph_options){.stages = weft_builtin_stages},
                                &graph, &err),
              &err);
    assert_int_equal(run_until(graph, 20, &err), WEFT_INTERRUPTED);
    assert_ok(weft_checkpoint_open("checkpoint", graph, &checkpoint, &err), &err);
    assert_ok(run_until(weft_checkpoint_remainder(checkpoint), 0, &err), &err);
    assert_same_results("resumed.h5", "out/result.h5", 0, "resumed");
    weft_checkpoint_close(checkpoint);
    weft_graph_destroy(graph);
    weft_case_destroy(lowered);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlaps_are_the_plain_sum),
        cmocka_unit_test(blocks_are_products_of_the_overlaps),
        cmocka_unit_test(opposite_blocks_are_adjoints),
        cmocka_unit_test(reversing_a_conjugates_p),
        cmocka_unit_test(current_is_half_the_derivative_of_h),
        cmocka_unit_test(csr_text_holds_every_entry_of_h),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(the_written_graph_gives_the_same_bits),
        cmocka_unit_test(the_series_and_the_gpu_shape_agree),
        cmocka_unit_test(single_precision_keeps_six_digits),
        cmocka_unit_test(samples_shrink_to_scratch),
        cmocka_unit_test(a_resumed_run_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, run_once, scratch_leave);
}
