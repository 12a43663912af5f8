/* Reads a dns.in, applies the settings, and refuses what cannot be run. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "stages/channel/read/inputs.h"

enum { LARGEST_INPUT = 1 << 20, BYTES_A_POINT = 128, BYTES_A_SCALAR = 64 };

static const int64_t most_steps = 100000000000000;

#define REQUIRE(holds, name, member, ...)                                            \
    do {                                                                             \
        if (!(holds))                                                                \
            return weft_channel_refuse(reader, (name), &model->member, __VA_ARGS__); \
    } while (0)

weft_status weft_channel_check_scalar_count(channel_reader *reader)
{
    const channel_model *model = reader->model;
    REQUIRE(model->nphi >= 0 && model->nphi <= CHANNEL_MOST_SCALARS, "nphi", nphi, "expected 0 to %d",
            CHANNEL_MOST_SCALARS);
    return WEFT_OK;
}

static weft_status check_grid(channel_reader *reader)
{
    const channel_model *model = reader->model;
    REQUIRE(model->nx >= 1, "nx", nx, "expected 1 or more");
    REQUIRE(model->ny >= 8 && model->ny % 2 == 0, "ny", ny, "expected an even number, 8 or more");
    REQUIRE(model->nz >= 1, "nz", nz, "expected 1 or more");
    const double bytes = weft_channel_stored_points(model) * (BYTES_A_POINT + BYTES_A_SCALAR * model->nphi);
#define TOO_LARGE "the limit is %d, and this grid would need %.0f bytes of device memory"
    REQUIRE(model->nx <= CHANNEL_MOST_MODES, "nx", nx, TOO_LARGE, CHANNEL_MOST_MODES, bytes);
    REQUIRE(model->ny <= CHANNEL_MOST_INTERVALS, "ny", ny, TOO_LARGE, CHANNEL_MOST_INTERVALS, bytes);
    REQUIRE(model->nz <= CHANNEL_MOST_MODES, "nz", nz, TOO_LARGE, CHANNEL_MOST_MODES, bytes);
    REQUIRE(model->alfa0 > 0, "alfa0", alfa0, "expected a positive wavenumber");
    REQUIRE(model->beta0 > 0, "beta0", beta0, "expected a positive wavenumber");
    REQUIRE(model->a > 0, "a", a, "expected a positive stretching");
    REQUIRE(model->ymax > model->ymin, "ymax", ymax, "expected more than ymin, which is %g", model->ymin);
    return WEFT_OK;
}

static weft_status check_flow(channel_reader *reader)
{
    const channel_model *model = reader->model;
    REQUIRE(model->ni > 0 && isfinite(1 / model->ni), "ni", ni, "expected a positive Reynolds number");
    REQUIRE(!model->cpi || model->cpi_type == 0 || model->cpi_type == 1, "CPI_type", cpi_type,
            "expected 0 or 1");
    REQUIRE(!model->cpi || model->cpi_type == 0 || model->gamma != 0, "gamma", gamma,
            "CPI_type 1 divides by it");
    REQUIRE(model->meantx == 0, "meantx", meantx,
            "a source term for the scalars is not supported; expected 0");
    return WEFT_OK;
}

static weft_status check_scalars(channel_reader *reader)
{
    const channel_model *model = reader->model;
    REQUIRE(reader->last_scalar_set <= model->nphi, "nphi", nphi, "--set gives a Prandtl number to scalar %d",
            reader->last_scalar_set);
    for (int scalar = 0; scalar < model->nphi; scalar++) {
        char name[16];
        snprintf(name, sizeof name, "Pr%d", scalar + 1);
        REQUIRE(weft_channel_origin(reader, &model->prandtl[scalar])->word.start, "nphi", nphi,
                "scalar %d has no Prandtl number, so add --set %s=VALUE", scalar + 1, name);
        REQUIRE(model->prandtl[scalar] > 0, name, prandtl[scalar], "expected a positive Prandtl number");
    }
    return WEFT_OK;
}

static weft_status check_clock(channel_reader *reader)
{
    const channel_model *model = reader->model;
    REQUIRE(model->cflmax >= 0, "cflmax", cflmax, "expected a positive number, or 0 for a fixed step");
    REQUIRE(model->cflmax > 0 || model->deltat > 0, "deltat", deltat,
            "expected a positive step, since cflmax is 0");
    REQUIRE(model->dt_field > 0, "dt_field", dt_field, "expected a positive period");
    REQUIRE(model->nstep >= 0 && model->nstep <= most_steps, "nstep", nstep, "expected 0 to %g",
            (double)most_steps);
    return WEFT_OK;
}

static weft_status interpret(channel_reader *reader, const char *text, const char *const *settings)
{
    WEFT_TRY(weft_channel_read_records(reader, text));
    for (const char *const *setting = settings; setting && *setting; setting++)
        WEFT_TRY(weft_channel_apply_setting(reader, *setting));
    WEFT_TRY(weft_channel_check_scalar_count(reader));
    WEFT_TRY(check_grid(reader));
    WEFT_TRY(check_flow(reader));
    WEFT_TRY(check_scalars(reader));
    return check_clock(reader);
}

weft_status weft_channel_model_read(const char *path, const weft_case_options *options, channel_model *model,
                                    weft_error *err)
{
    char *text = NULL;
    WEFT_TRY(weft_file_read_text(path, LARGEST_INPUT, &text, err));
    *model = (channel_model){.perturb = NAN, .stats_start = NAN};
    channel_reader reader = {.path = path, .options = options, .model = model, .err = err};
    const weft_status status = interpret(&reader, text, options->settings);
    free(text);
    return status;
}
