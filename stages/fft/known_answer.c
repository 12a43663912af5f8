/* Both libraries give wrong results, with no error, on some runtimes. So each plan first transforms a product
 * of one line for each axis: a decay and a spike, which has a closed form and no zero in either domain. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "stages/builder.h"
#include "stages/fft/libraries.h"

typedef struct {
    const weft_fft_problem *problem;
    double complex *lines[2][WEFT_FFT_LIBRARY_AXES]; /* physical, then spectral */
    weft_array data;
    double error, norm;
} trial;

static void fill_lines(double complex *physical, double complex *spectral, int64_t length, int axis)
{
    const double points = (double)length, ratio = exp(-(2.0 + axis) / points), spike = sqrt(points);
    const int64_t place = (length / 3 + axis) % length;
    for (int64_t t = 0; t < length; t++) {
        physical[t] = pow(ratio, (double)t) + (t == place) * spike;
        spectral[t] = (1 - pow(ratio, points)) / (1 - ratio * cexp(-2 * M_PI * I * (double)t / points)) +
                      spike * cexp(-2 * M_PI * I * (double)(t * place % length) / points);
    }
}

static void visit_cell(trial *test, int64_t at, double value, bool compares)
{
    if (!compares) {
        weft_table_put(&test->data, at, value);
        return;
    }
    const double found = weft_table_real(&test->data, at);
    test->error += (found - value) * (found - value);
    test->norm += value * value;
}

/* Writes the input, or compares the output. */
static void visit(trial *test, bool compares)
{
    const weft_fft_problem *problem = test->problem;
    const int64_t *lengths = problem->lengths;
    const bool is_spectral = problem->is_forward == compares, has_pairs = is_spectral || !problem->is_real;
    double complex *const *lines = test->lines[is_spectral];
    const double gain = compares && !is_spectral ? (double)(lengths[0] * lengths[1] * lengths[2]) : 1;
    for (int64_t row = 0; row < problem->batch * lengths[2] * lengths[1]; row++) {
        const int64_t member = row / lengths[1] / lengths[2], start = 2 * row * problem->row;
        const double complex weight = gain * (2 + sin((double)member)) *
                                      (problem->is_real ? 1 : cexp(I * (double)(member + 1))) *
                                      lines[1][row % lengths[1]] * lines[2][row / lengths[1] % lengths[2]];
        for (int64_t t = 0; t < (has_pairs ? problem->row : lengths[0]); t++) {
            visit_cell(test, start + t * (1 + has_pairs), creal(weight * lines[0][t]), compares);
            if (has_pairs)
                visit_cell(test, start + 2 * t + 1, cimag(weight * lines[0][t]), compares);
        }
    }
}

static weft_status transform(trial *test, const char *name, const weft_library *library, void *state,
                             const weft_library_site *site, weft_error *err)
{
    const size_t bytes = test->problem->bytes;
    cl_int code;
    WEFT_TRY(weft_array_allocate(&test->data, err));
    visit(test, false);
    cl_mem buffer = clCreateBuffer(site->context, CL_MEM_COPY_HOST_PTR, bytes, test->data.data, &code);
    WEFT_TRY(weft_cl_check(code, name, "clCreateBuffer", err));
    weft_status status = library->enqueue(state, site->queue, &buffer, err);
    if (status == WEFT_OK)
        status = weft_cl_check(
            clEnqueueReadBuffer(site->queue, buffer, CL_TRUE, 0, bytes, test->data.data, 0, NULL, NULL), name,
            "clEnqueueReadBuffer", err);
    clReleaseMemObject(buffer);
    WEFT_TRY(status);
    visit(test, true);
    return WEFT_OK;
}

weft_status weft_fft_check_plan(const char *name, const weft_library *library, void *state,
                                const weft_library_site *site, const weft_fft_problem *problem,
                                weft_error *err)
{
    const int64_t *lengths = problem->lengths;
    trial test = {problem, .data = site->use.views[0]};
    double complex *memory = calloc(2 * (size_t)(lengths[0] + lengths[1] + lengths[2]), sizeof *memory),
                   *next = memory;
    if (!memory)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", name);
    for (int axis = 0; axis < WEFT_FFT_LIBRARY_AXES; next += 2 * lengths[axis++]) {
        test.lines[0][axis] = next;
        test.lines[1][axis] = next + lengths[axis];
        fill_lines(next, next + lengths[axis], lengths[axis], axis);
    }
    const weft_status status = transform(&test, name, library, state, site, err);
    weft_array_release(&test.data);
    free(memory);
    WEFT_TRY(status);
    const double error = sqrt(test.error / test.norm);
    if (!(error <= (problem->real == WEFT_F32 ? 2e-5 : 1e-11)))
        return weft_fail(err, WEFT_FAILED,
                         "%s gives a wrong answer on this device: a relative error of %.2g in the %s %s "
                         "transform of %" PRId64 " x %" PRId64 " x %" PRId64 " points",
                         name, error, problem->is_forward ? "forward" : "inverse",
                         problem->is_real ? "real" : "complex", lengths[2], lengths[1], lengths[0]);
    return WEFT_OK;
}
