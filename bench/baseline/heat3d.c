/* Explicit heat flow in a cube with fixed faces, as a plain OpenMP loop over two buffers.
 * The checksum is the sum of u * u. */
#include <math.h>

#include "baseline.h"

static const float alpha = 0.15f;

/* Fills both buffers, since no step writes the faces. */
static void start(long n, float *restrict u, float *restrict next)
{
    const long plane = n * n;
    float *ripple = allocate_floats(plane);
    for (long j = 0; j < n; j++)
        for (long k = 0; k < n; k++)
            ripple[j * n + k] = cosf(0.13f * (float)j + 0.17f * (float)k);
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        const float amplitude = sinf(0.21f * (float)i);
        for (long cell = 0; cell < plane; cell++)
            u[i * plane + cell] = next[i * plane + cell] = amplitude * ripple[cell];
    }
    free(ripple);
}

static void diffuse_row(long n, const float *restrict u, float *restrict next)
{
    const long plane = n * n;
#pragma omp simd
    for (long k = 1; k < n - 1; k++) {
        const float around = u[k - plane] + u[k + plane] + u[k - n] + u[k + n] + u[k - 1] + u[k + 1];
        next[k] = u[k] + alpha * (around - 6 * u[k]);
    }
}

static void diffuse(long n, const float *restrict u, float *restrict next)
{
#pragma omp parallel for
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            diffuse_row(n, u + (i * n + j) * n, next + (i * n + j) * n);
}

static double sum_of_squares(long count, const float *u)
{
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (long cell = 0; cell < count; cell++)
        sum += (double)u[cell] * u[cell];
    return sum;
}

int main(int argc, char **argv)
{
    const problem size = read_problem(argc, argv, (problem){.n = 320, .steps = 100});
    const long cells = size.n * size.n * size.n;
    float *u = allocate_floats(cells), *next = allocate_floats(cells);

    const double began = seconds_now();
    start(size.n, u, next);
    for (long step = 0; step < size.steps; step++) {
        diffuse(size.n, u, next);
        float *old = u;
        u = next;
        next = old;
    }
    const double checksum = sum_of_squares(cells, u);
    printf("seconds %.6f\nchecksum %.9g\n", seconds_now() - began, checksum);

    free(u);
    free(next);
    return 0;
}
