/* Writes result.h5 a slab at a time. One thread at a time may use a file, though not always the same one. */
#ifndef WEFT_IO_RESULT_FILE_H
#define WEFT_IO_RESULT_FILE_H

#include "io/dataset.h"
#include "weft/result.h"

typedef struct weft_result_file weft_result_file;

weft_status weft_result_file_create(const char *path, weft_result_file **out, weft_error *err);
/* Opens one that was closed, to add datasets to it. */
weft_status weft_result_file_open(const char *path, weft_result_file **out, weft_error *err);
/* Creates a dataset that grows, with no rows yet. It must outlive the file. */
weft_status weft_result_file_add(weft_result_file *file, const weft_dataset *dataset, weft_error *err);
/* A dataset that does not grow is created by its first slab. */
weft_status weft_result_file_write(weft_result_file *file, const weft_slab *slab, weft_error *err);
/* Reads back cells that were written. */
weft_status weft_result_file_read(weft_result_file *file, const weft_slab *slab, void *into, weft_error *err);
/* Frees the file whatever it returns. Accepts NULL. */
weft_status weft_result_file_close(weft_result_file *file, weft_error *err);

#endif
