/* D2Q9 lattice Boltzmann on a periodic square, as a plain OpenMP loop over two buffers: each cell pulls its
 * populations and collides them in one pass. The checksum is the sum of the squares of the momentum along i,
 * over the row i = 0. */
#include <math.h>

#include "baseline.h"

enum { DIRECTIONS = 9 };

static const int along_i[DIRECTIONS] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int along_j[DIRECTIONS] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const float weight[DIRECTIONS] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                                         1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
static const float viscosity = 0.02f;

/* Padded: at a power of two, the planes of all directions would compete for the same cache sets. */
static long plane_size(long n)
{
    return n * n + 80;
}

static inline float equilibrium(int q, float density, float along, float speed_squared)
{
    return weight[q] * density * (1 - 1.5f * speed_squared + 4.5f * along * along + 3 * along);
}

static void start(long n, float *f)
{
    float *ux = allocate_floats(n);
    for (long j = 0; j < n; j++)
        ux[j] = (float)(0.08 * sin(2 * M_PI * (double)j / 32));
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        const float uy = (float)(0.02 * cos(2 * M_PI * (double)i / 16));
        for (int q = 0; q < DIRECTIONS; q++)
            for (long j = 0; j < n; j++) {
                const float along = (float)along_i[q] * ux[j] + (float)along_j[q] * uy;
                f[q * plane_size(n) + i * n + j] = equilibrium(q, 1, along, ux[j] * ux[j] + uy * uy);
            }
    }
    free(ux);
}

/* `below`, `row` and `above` are rows i - 1, i and i + 1 of the first plane. Inlined so that its loop
 * vectorises. */
static inline __attribute__((always_inline)) void update_cell(const float *below, const float *row,
                                                              const float *above, float *restrict out,
                                                              long plane, long left, long j, long right)
{
    const float omega = 1 / (3 * viscosity + 0.5f);
    const float g0 = row[j], g1 = below[plane + j], g2 = row[2 * plane + left];
    const float g3 = above[3 * plane + j], g4 = row[4 * plane + right], g5 = below[5 * plane + left];
    const float g6 = above[6 * plane + left], g7 = above[7 * plane + right], g8 = below[8 * plane + right];
    const float density = g0 + g1 + g2 + g3 + g4 + g5 + g6 + g7 + g8;
    const float ux = (g1 - g3 + g5 - g6 - g7 + g8) / density, uy = (g2 - g4 + g5 + g6 - g7 - g8) / density;
    const float speed_squared = ux * ux + uy * uy;
    out[j] = g0 + omega * (equilibrium(0, density, 0, speed_squared) - g0);
    out[plane + j] = g1 + omega * (equilibrium(1, density, ux, speed_squared) - g1);
    out[2 * plane + j] = g2 + omega * (equilibrium(2, density, uy, speed_squared) - g2);
    out[3 * plane + j] = g3 + omega * (equilibrium(3, density, -ux, speed_squared) - g3);
    out[4 * plane + j] = g4 + omega * (equilibrium(4, density, -uy, speed_squared) - g4);
    out[5 * plane + j] = g5 + omega * (equilibrium(5, density, ux + uy, speed_squared) - g5);
    out[6 * plane + j] = g6 + omega * (equilibrium(6, density, uy - ux, speed_squared) - g6);
    out[7 * plane + j] = g7 + omega * (equilibrium(7, density, -(ux + uy), speed_squared) - g7);
    out[8 * plane + j] = g8 + omega * (equilibrium(8, density, ux - uy, speed_squared) - g8);
}

static void stream_and_collide(long n, const float *restrict f, float *restrict next)
{
    const long plane = plane_size(n);
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        const float *below = f + (i + n - 1) % n * n, *row = f + i * n, *above = f + (i + 1) % n * n;
        float *out = next + i * n;
        update_cell(below, row, above, out, plane, n - 1, 0, 1);
#pragma omp simd
        for (long j = 1; j < n - 1; j++)
            update_cell(below, row, above, out, plane, j - 1, j, j + 1);
        update_cell(below, row, above, out, plane, n - 2, n - 1, 0);
    }
}

static double first_row_checksum(long n, const float *f)
{
    double sum = 0;
    for (long j = 0; j < n; j++) {
        double momentum = 0;
        for (int q = 0; q < DIRECTIONS; q++)
            momentum += along_i[q] * (double)f[q * plane_size(n) + j];
        sum += momentum * momentum;
    }
    return sum;
}

int main(int argc, char **argv)
{
    const problem size = read_problem(argc, argv, (problem){.n = 2048, .steps = 64});
    const long count = DIRECTIONS * plane_size(size.n);
    float *f = allocate_floats(count), *next = allocate_floats(count);

    const double began = seconds_now();
    start(size.n, f);
    for (long step = 0; step < size.steps; step++) {
        stream_and_collide(size.n, f, next);
        float *old = f;
        f = next;
        next = old;
    }
    const double checksum = first_row_checksum(size.n, f);
    printf("seconds %.6f\nchecksum %.9g\n", seconds_now() - began, checksum);

    free(f);
    free(next);
    return 0;
}
