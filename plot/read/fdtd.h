/* A file of an FDTD run, as its name describes it. */
#ifndef WEFT_PLOT_READ_FDTD_H
#define WEFT_PLOT_READ_FDTD_H

#include <math.h>

#include "plot/read/results.h"

#define DEGREE (M_PI / 180)

typedef enum { SERIES, SPECTRUM, NORMALIZATION, TRANSFER, FAR_FIELD, MOVIE } file_kind;

typedef struct {
    file_kind kind;
    const char *quantity, *unit;
    bool is_wire, is_magnitude;
    bool has_log_frequencies;
    double radians_per_angle;
    int64_t corner[3]; /* the first indices of WHERE: x, y, z */
} probe_file;

static inline weft_quantity frequency_axis(const probe_file *file)
{
    return (weft_quantity){"Frequency", "Hz", .takes_prefix = true, .is_log = file->has_log_frequencies};
}

/* For a result whose details are a probe_file. */
weft_status weft_read_far_field(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                weft_error *err);

#endif
