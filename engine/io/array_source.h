/* What the readers of array files share. */
#ifndef WEFT_IO_ARRAY_SOURCE_H
#define WEFT_IO_ARRAY_SOURCE_H

#include <jansson.h>
#include <stdio.h>

#include "weft/array.h"

enum { WEFT_MAX_SOURCE_RANK = 32 };

/* A number as a file holds it. */
typedef struct {
    char kind; /* as in NumPy: 'i' signed, 'u' unsigned, 'f' floating */
    size_t size;
    bool is_big_endian;
} weft_number_format;

weft_number_format weft_number_format_of(weft_type type);
/* Converts one number into the cell `index`, counted in C order. Refuses one that the type cannot hold. */
weft_status weft_array_store(weft_array *array, int64_t index, const unsigned char *number,
                             weft_number_format format, weft_error *err);
weft_status weft_array_match_shape(const weft_array *form, int rank, const int64_t *shape, weft_error *err);

/* Each checks the file against the array's form and, if the array has data, fills it. */
weft_status weft_npy_read(const char *path, weft_part part, weft_array *array, weft_error *err);
weft_status weft_hdf5_read(const char *path, const char *dataset, weft_part part, weft_array *array,
                           weft_error *err);

/* `array` is the form of each part, if the numbers are complex. */
void weft_npy_write_header(FILE *file, const weft_array *array, bool is_complex);

/* As a graph file spells it. NULL when out of memory. */
json_t *weft_array_shape_json(const weft_array *form);

/* The length of the file's name in a source: all of it, or what precedes ":/dataset". */
size_t weft_array_source_file_length(const char *source);

#endif
