#include "stages/cosmo/cosmo_testing.h"

#include <hdf5.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "plot/plot_testing.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

void cosmo_write_case(const char *keys)
{
    scratch_write_json(COSMO_CASE, formatted("{%s}", keys));
}

cosmo_model cosmo_read_case(void)
{
    weft_error err;
    weft_case *lowered = calloc(1, sizeof *lowered);
    cosmo_model model = {0};
    assert_non_null(lowered);
    assert_ok(weft_document_create(COSMO_CASE, json_object(), &lowered->document, &err), &err);
    assert_ok(weft_cosmo_model_read(lowered, &(weft_case_options){.real = WEFT_F64}, &model, &err), &err);
    weft_case_destroy(lowered);
    return model;
}

void cosmo_run_case(const char *const *flags, const char *const *environment)
{
    const char *words[16] = {"run", COSMO_CASE, "--out", "."};
    for (int n = 0; flags && flags[n]; n++)
        words[4 + n] = flags[n];
    assert_succeeds(command_run(words, environment));
}

int cosmo_box_count(const cosmo_box *box)
{
    return box->cells[0] * box->cells[1] * box->cells[2];
}

void cosmo_box_index(const cosmo_box *box, int cell, int index[3])
{
    for (int axis = 2; axis >= 0; cell /= box->cells[axis--])
        index[axis] = cell % box->cells[axis];
}

void cosmo_write_density(const cosmo_box *box, const double *values)
{
    unlink("density.h5");
    plot_write_dataset("density.h5", "hires_density", SHAPE(box->cells[0], box->cells[1], box->cells[2]),
                       values);
}

int cosmo_result_length(const char *name)
{
    hsize_t shape[H5S_MAX_RANK];
    const hid_t file = H5Fopen("result.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    assert_true(H5Sget_simple_extent_dims(space, shape, NULL) > 0);
    H5Sclose(space);
    H5Dclose(dataset);
    H5Fclose(file);
    return (int)shape[0];
}

void cosmo_assert_field(const char *name, const double *expected, int count, double tolerance)
{
    const double *got = trial_kept_result(name, count);
    double largest = 0;
    for (int n = 0; n < count; n++)
        largest = fmax(largest, fabs(expected[n]));
    assert_true(largest > 0);
    for (int n = 0; n < count; n++)
        if (!(fabs(got[n] - expected[n]) <= tolerance * largest))
            fail_msg("%s[%d] is %.9g, not %.9g", name, n, got[n], expected[n]);
}

double cosmo_top_hat(double x)
{
    return x > 0 ? 3 * (sin(x) - x * cos(x)) / pow(x, 3) : 1;
}

double cosmo_wavevector(const cosmo_box *box, int mode, double k[3])
{
    int index[3];
    cosmo_box_index(box, mode, index);
    for (int axis = 0; axis < 3; axis++) {
        const int cells = box->cells[axis];
        k[axis] =
            2 * M_PI * (2 * index[axis] > cells ? index[axis] - cells : index[axis]) / (cells * box->spacing);
    }
    return sqrt(k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
}

static double complex *plain_sums(const cosmo_box *box, const double complex *values, int sign)
{
    const int count = cosmo_box_count(box);
    double complex *sums = NULL;
    for (int axis = 2, stride = 1; axis >= 0; stride *= box->cells[axis--], values = sums) {
        const int cells = box->cells[axis];
        sums = WEFT_NEW(test_arena(), double complex, count);
        for (int n = 0; n < count; n++)
            for (int own = n / stride % cells, other = 0; other < cells; other++)
                sums[n] +=
                    values[n + (other - own) * stride] * cexp(sign * 2 * M_PI * I * own * other / cells);
    }
    return sums;
}

double complex *cosmo_spectrum(const cosmo_box *box, const double *field)
{
    const int count = cosmo_box_count(box);
    double complex *values = WEFT_NEW(test_arena(), double complex, count);
    for (int n = 0; n < count; n++)
        values[n] = field[n] / count;
    return plain_sums(box, values, -1);
}

double *cosmo_field_of(const cosmo_box *box, const double complex *spectrum)
{
    const double complex *sums = plain_sums(box, spectrum, 1);
    double *field = WEFT_NEW(test_arena(), double, cosmo_box_count(box));
    for (int n = 0; n < cosmo_box_count(box); n++)
        field[n] = creal(sums[n]);
    return field;
}
