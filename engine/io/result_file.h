/* Writes result.h5 a slab at a time. One thread at a time may use a file, though not always the same one. */
#ifndef WEFT_IO_RESULT_FILE_H
#define WEFT_IO_RESULT_FILE_H

#include "weft/array.h"

typedef struct weft_result_file weft_result_file;

/* Whole rows of a buffer: `count` cells along each axis from `start`, dense in `data`. */
typedef struct {
    const char *name;
    weft_array form; /* the whole buffer's type and shape */
    int64_t frame;   /* -1 for the dataset `name`; else the frame of `frames/name`, which grows to hold it */
    int64_t start[WEFT_MAX_RANK];
    int64_t count[WEFT_MAX_RANK];
    const void *data;
    bool is_last; /* of its dataset or frame; the file is flushed after a frame */
} weft_slab;

enum { WEFT_SLAB_BYTES = 8 << 20 };

/* Places slab number `index` of slab->form, and gives its bytes. Slabs follow each other in C order. */
size_t weft_slab_locate(weft_slab *slab, int64_t index);

weft_status weft_result_file_create(const char *path, weft_result_file **out, weft_error *err);
/* Creates the dataset at its first slab. */
weft_status weft_result_file_write(weft_result_file *file, const weft_slab *slab, weft_error *err);
/* Reads back a slab that was written. */
weft_status weft_result_file_read(weft_result_file *file, const weft_slab *slab, void *into, weft_error *err);
/* Creates `frames/name` with no frames yet. */
weft_status weft_result_file_add_frames(weft_result_file *file, const char *name, const weft_array *form,
                                        weft_error *err);
/* Frees the file whatever it returns. Accepts NULL. */
weft_status weft_result_file_close(weft_result_file *file, weft_error *err);

/* Whether a closed file can be read and has a group of frames. */
bool weft_result_file_has_frames(const char *path);

#endif
