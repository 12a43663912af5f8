/* A far-field probe: a closed box, whose tangential fields give the field at infinity. */
#ifndef WEFT_FDTD_FAR_FIELD_H
#define WEFT_FDTD_FAR_FIELD_H

#include <limits.h>

#include "stages/case.h"
#include "stages/fdtd/grid.h"

typedef struct {
    double *values;
    size_t count;
} fdtd_sweep;

typedef struct {
    size_t index; /* in the input's list of probes */
    char file_stem[NAME_MAX + 1];
    char dataset[64];    /* how its names start in result.h5 */
    fdtd_interval nodes; /* the box's corners */
    fdtd_sweep frequencies;
    fdtd_sweep theta, phi; /* in the input's unit */
    double angle_unit;     /* in radians */
    size_t magnitude;      /* the source's */
} fdtd_far_field;

/* `duration` is the time of the last step, for the header. */
weft_status weft_fdtd_write_far_field(const fdtd_far_field *far, double duration, weft_type real,
                                      const char *result_path, weft_output *output, weft_error *err);

#endif
