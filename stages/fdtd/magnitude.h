/* Magnitude files: a waveform as rows of time and value. */
#ifndef WEFT_FDTD_MAGNITUDE_H
#define WEFT_FDTD_MAGNITUDE_H

#include <stddef.h>

#include "weft/status.h"

typedef struct {
    double time, value;
} fdtd_magnitude_row;

typedef struct {
    fdtd_magnitude_row *rows; /* two or more; the caller frees them, also after a failure */
    size_t count;
    double spacing;     /* of the first two rows */
    double peak;        /* the largest modulus of a value */
    size_t uneven_line; /* the first whose spacing is a tenth off that, or 0 */
} fdtd_magnitude;

weft_status weft_fdtd_magnitude_read(const char *path, fdtd_magnitude *magnitude, weft_error *err);
/* Interpolates with row i at time i * spacing. From the last row on, the waveform is 0. */
double weft_fdtd_magnitude_at(const fdtd_magnitude *magnitude, double time);

#endif
