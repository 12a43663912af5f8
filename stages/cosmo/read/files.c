/* The files that a case names: a table of the power spectrum, and an initial density. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stages/builder.h"
#include "stages/cosmo/read/reader.h"

static weft_status blame_key(const cosmo_reader *reader, const char *key, weft_status status)
{
    char place[sizeof reader->err->message / 2];
    const weft_json at = weft_cosmo_key(reader, key);
    weft_json_place(&at, place, sizeof place);
    if (status != WEFT_OK)
        weft_error_prefix(reader->err, "%s: ", place);
    return status;
}

static weft_status read_power_table(const cosmo_reader *reader, const char *path)
{
    cosmo_model *model = reader->model;
    WEFT_TRY(weft_cosmo_power_read(path, &model->universe, &model->power, reader->err));
    WEFT_TRY(weft_case_add_input(reader->lowered, path, reader->err));
    if (!model->outputs.any_grid || model->initial_density)
        return WEFT_OK;
    double lowest, highest;
    weft_cosmo_wavenumber_range(model, &lowest, &highest);
    if (weft_cosmo_power_at(&model->power, lowest) > 0 && weft_cosmo_power_at(&model->power, highest) > 0)
        return WEFT_OK;
    const double h = model->universe.h;
    return weft_fail(reader->err, WEFT_BAD_INPUT,
                     "%s: k runs from %g to %g h/Mpc, but the fine grid needs %g to %g", path,
                     exp(model->power.log_k[0]) / h, exp(model->power.log_k[model->power.rows - 1]) / h,
                     lowest / h, highest / h);
}

static weft_status normalise_power(const cosmo_reader *reader)
{
    cosmo_model *model = reader->model;
    double variance = weft_cosmo_sphere_mass(&model->universe, 8 / model->universe.h);
    if (isnormal(variance))
        weft_cosmo_variances(&model->power, &variance, 1);
    model->power.amplitude = pow(model->sigma_8, 2) / variance;
    if (!isnormal(model->power.amplitude))
        return weft_cosmo_refuse(
            reader, "SIGMA_8",
            "the power spectrum cannot be scaled to %.15g: with hlittle = %.15g, OMm = %.15g "
            "and OMb = %.15g its variance at 8 Mpc/h is %g",
            model->sigma_8, model->universe.h, model->universe.omega_m, model->universe.omega_b, variance);
    return WEFT_OK;
}

static weft_status check_finite(const char *source, const weft_array *density, weft_error *err)
{
    const int64_t side = density->shape[1], depth = density->shape[2], count = weft_array_count(density);
    for (int64_t n = 0; n < count; n++) {
        const double value = weft_table_real(density, n);
        if (!isfinite(value))
            return weft_fail(err, WEFT_BAD_INPUT,
                             "%s: the value at [%" PRId64 ", %" PRId64 ", %" PRId64
                             "] is %g, which is not finite",
                             source, n / depth / side, n / depth % side, n % depth, value);
    }
    return WEFT_OK;
}

/* The run reads the file again, so that the host need not keep a copy. */
static weft_status check_density(const cosmo_reader *reader, const char *path)
{
    const cosmo_grid *fine = &reader->model->fine;
    weft_array density = {reader->options->real, 3, {fine->side, fine->side, fine->depth}, NULL};
    char *source = NULL;
    if (asprintf(&source, "%s:/hires_density", path) < 0)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "%s: cannot allocate the file's name", path);
    weft_status status = weft_array_check(source, &density, reader->err);
    if (status == WEFT_OK)
        status = weft_array_load(source, &density, reader->err);
    if (status == WEFT_OK)
        status = check_finite(source, &density, reader->err);
    weft_array_release(&density);
    free(source);
    return status;
}

static weft_status read_file(const cosmo_reader *reader, const char *key, const char *name,
                             weft_status (*read)(const cosmo_reader *, const char *))
{
    char *path = weft_document_locate(reader->lowered->document, name);
    const weft_status status =
        path ? read(reader, path) : weft_fail(reader->err, WEFT_NO_MEMORY, "cannot allocate the file's name");
    free(path);
    return blame_key(reader, key, status);
}

weft_status weft_cosmo_read_files(cosmo_reader *reader)
{
    cosmo_model *model = reader->model;
    if (model->power_file)
        WEFT_TRY(read_file(reader, "power_spectrum_file", model->power_file, read_power_table));
    else
        model->power = weft_cosmo_power_fit(&model->universe, model->power_index);
    if (!model->power_file || weft_cosmo_has_key(reader, "SIGMA_8"))
        WEFT_TRY(normalise_power(reader));
    if (model->initial_density && model->outputs.any_grid)
        return read_file(reader, "initial_density", model->initial_density, check_density);
    return WEFT_OK;
}
