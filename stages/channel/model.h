/* What a dns.in asks for. The names are those of docs/channel.md. */
#ifndef WEFT_CHANNEL_MODEL_H
#define WEFT_CHANNEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "weft/case.h"

enum {
    CHANNEL_MOST_SCALARS = 16,
    CHANNEL_MOST_FIELDS = 3 + CHANNEL_MOST_SCALARS,
    CHANNEL_MOST_MODES = 8191,
    CHANNEL_MOST_INTERVALS = 4096,
};

typedef enum { CHANNEL_MASTER = 1, CHANNEL_SIMPLE_GPU = 2 } channel_dialect;

typedef struct {
    channel_dialect dialect;
    int64_t nx, ny, nz;
    double alfa0, beta0, ni, a, ymin, ymax;
    bool cpi;
    int64_t cpi_type;
    double gamma;
    double meanpx, meanpz, meanflowx, meanflowz, meantx, meantb;
    double u0, un, t0, tn;
    int64_t nphi;
    double prandtl[CHANNEL_MOST_SCALARS];
    double deltat, cflmax, time;
    double dt_field, dt_save, t_max;
    bool time_from_restart;
    int64_t nstep, npy;
    double perturb, stats_start; /* NaN unless they are set */
} channel_model;

weft_status weft_channel_model_read(const char *path, const weft_case_options *options, channel_model *model,
                                    weft_error *err);

/* Along y, with the walls and a ghost point beyond each. */
static inline int64_t weft_channel_points(const channel_model *model)
{
    return model->ny + 3;
}

static inline int64_t weft_channel_modes_x(const channel_model *model)
{
    return model->nx + 1;
}

static inline int64_t weft_channel_modes_z(const channel_model *model)
{
    return 2 * model->nz + 1;
}

static inline double weft_channel_stored_points(const channel_model *model)
{
    return ((double)model->ny + 3) * ((double)model->nx + 1) * (2 * (double)model->nz + 1);
}

/* u, v, w and the scalars. */
static inline int weft_channel_fields(const channel_model *model)
{
    return 3 + (int)model->nphi;
}

#endif
