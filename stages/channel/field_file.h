/* Dati.cart.out: a header, then complex numbers indexed [field][m][n + nz][y]. The device holds a field as
 * [y][n][m], so both directions work on slabs of a few n, which are transposed on the way. */
#ifndef WEFT_CHANNEL_FIELD_FILE_H
#define WEFT_CHANNEL_FIELD_FILE_H

#include <stdio.h>

#include "stages/channel/model.h"
#include "weft/array.h"

#define CHANNEL_FIELD_FILE "Dati.cart.out"

enum { CHANNEL_SLAB_AXIS = 1 };

typedef struct {
    const channel_model *model;
    char *path;
    FILE *stream;
} channel_field_file;

/* Its values are (re, im) pairs indexed [y][n - first][m], with n in the order of an FFT. */
typedef struct {
    int field;
    int64_t first, count;
    weft_type type;
} channel_slab;

/* Of each part of a field on the device. */
weft_array weft_channel_field_form(const channel_model *model, weft_type real);

/* Opens file->path, and refuses it unless it matches the model and every value is finite. */
weft_status weft_channel_field_file_open(channel_field_file *file, double *time, weft_error *err);
weft_status weft_channel_field_file_read(const channel_field_file *file, channel_slab slab, void *values,
                                         weft_error *err);

weft_status weft_channel_field_file_create(channel_field_file *file, double time, weft_error *err);
weft_status weft_channel_field_file_write(const channel_field_file *file, channel_slab slab,
                                          const void *values, weft_error *err);

/* Closes the file if it is open, and frees its path. */
void weft_channel_field_file_release(channel_field_file *file);

#endif
