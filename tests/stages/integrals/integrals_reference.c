#include "integrals_reference.h"

#include <string.h>

enum { MOST_FUNCTIONS = 64 };

typedef struct {
    integrals_function items[MOST_FUNCTIONS];
    int count;
} functions;

/* An atom's projectors if there is no cell, else its orbitals there. */
static functions functions_of(const integrals_system *system, double atom, const double *cell)
{
    const integrals_site *site = &system->sites[(int)atom];
    const weft_gaussian *list = cell ? site->atom->orbitals : site->atom->projectors;
    integrals_function next = {.atom = site->atom};
    functions all = {.count = 0};
    memcpy(next.centre, site->position, sizeof next.centre);
    for (int n = 0; cell && n < 9; n++)
        next.centre[n % 3] += cell[n / 3] * system->cell[n / 3][n % 3];
    for (; next.number < weft_gaussians_count(list); next.number++)
        for (next.m = 0, next.radial = list[next.number]; next.m <= 2 * next.radial.l; next.m++)
            all.items[all.count++] = next;
    return all;
}

void integrals_check_pairs(const char *folder, const integrals_system *system, int step, int stride,
                           integrals_overlap *overlap, double tolerance)
{
    const integrals_result p = integrals_result_of(folder, "P"), pr = integrals_result_of(folder, "Pr");
    int64_t count;
    const double *a = integrals_dataset(folder, "A", &count) + 3 * step;
    assert_true(p.count > 0);
    for (int pair = 0; pair < p.count; pair++) {
        const functions projectors = functions_of(system, p.keys[pair][0], NULL);
        const functions orbitals = functions_of(system, p.keys[pair][1], p.keys[pair] + 2);
        assert_int_equal(p.offsets[pair + 1] - p.offsets[pair], orbitals.count * projectors.count);
        for (int n = pair % stride; n < orbitals.count * projectors.count; n += stride) {
            double complex expected[4] = {0};
            overlap(&orbitals.items[n / projectors.count], &projectors.items[n % projectors.count], a,
                    expected);
            assert_complex(integrals_block(&p, step, 0, pair)[n], expected[0], tolerance);
            for (int c = 0; c < 3; c++)
                assert_complex(integrals_block(&pr, step, c, pair)[n], expected[1 + c], 10 * tolerance);
        }
    }
}

typedef struct {
    const double complex *values;
    int rows;
} overlaps;

static void add_product(const functions *projectors, overlaps left, overlaps right, double complex factor,
                        double complex *sum)
{
    const int count = projectors->count;
    for (int p = 0; p < count; p++)
        for (int q = 0; q < count; q++) {
            const integrals_function *first = &projectors->items[p], *second = &projectors->items[q];
            const double strength = first->atom->strengths[first->number][second->number];
            for (int n = 0;
                 first->radial.l == second->radial.l && first->m == second->m && n < left.rows * right.rows;
                 n++)
                sum[n] += factor * left.values[n / right.rows * count + p] * strength *
                          conj(right.values[n % right.rows * count + q]);
        }
}

static overlaps overlaps_of(const integrals_result *result, int step, int component, int pair, int channels)
{
    return (overlaps){integrals_block(result, step, component, pair),
                      (int)(result->offsets[pair + 1] - result->offsets[pair]) / channels};
}

void integrals_check_blocks(const char *folder, const integrals_system *system, int step)
{
    const integrals_result p = integrals_result_of(folder, "P"), pr = integrals_result_of(folder, "Pr");
    const integrals_result h = integrals_result_of(folder, "H"), j = integrals_result_of(folder, "J");
    double complex *expected = WEFT_NEW(test_arena(), double complex, 4 * h.elements);
    bool *is_reached = WEFT_NEW(test_arena(), bool, h.count);
    for (int n = 0; n < p.count * p.count; n++) {
        const int first = n / p.count, second = n % p.count;
        const double *a = p.keys[first], *b = p.keys[second];
        const functions projectors = functions_of(system, a[0], NULL);
        if (a[0] != b[0] || !projectors.count)
            continue;
        const int block =
            integrals_find(&h, (const double[]){a[1], b[1], b[2] - a[2], b[3] - a[3], b[4] - a[4]});
        const overlaps left = overlaps_of(&p, step, 0, first, projectors.count);
        const overlaps right = overlaps_of(&p, step, 0, second, projectors.count);
        double complex *sum = expected + (int64_t)h.offsets[block];
        is_reached[block] = true;
        add_product(&projectors, left, right, 1, sum);
        for (int c = 0; c < 3; c++) {
            sum += h.elements;
            add_product(&projectors, overlaps_of(&pr, step, c, first, projectors.count), right, -0.5 * I,
                        sum);
            add_product(&projectors, left, overlaps_of(&pr, step, c, second, projectors.count), 0.5 * I, sum);
        }
    }
    for (int block = 0; block < h.count; block++)
        assert_true(is_reached[block]);
    for (int64_t n = 0; n < h.elements; n++)
        assert_complex(integrals_block(&h, step, 0, 0)[n], expected[n], 1e-13);
    for (int64_t n = 0; n < 3 * h.elements; n++)
        assert_complex(integrals_block(&j, step, 0, 0)[n], expected[h.elements + n], 1e-13);
}
