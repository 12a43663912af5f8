/* Copies boxes between windows, frames and the host's memory. */
#ifndef WEFT_RUNTIME_SPOTS_H
#define WEFT_RUNTIME_SPOTS_H

#include "plan/shares.h"
#include "runtime/run.h"

/* Copies do not wait behind the kernels of the first queue. */
enum { WEFT_SIDE_QUEUE = 1 };

/* A box's size. Axes are counted so that the row is always the last of the four. */
typedef struct {
    size_t counts[WEFT_MAX_RANK], cell_bytes;
    bool is_whole[WEFT_MAX_RANK];
} weft_size;

/* Where a box lies: in the host's memory, or else at an offset on the device. */
typedef struct {
    char *host;
    cl_mem handle;
    size_t offset, strides[WEFT_MAX_RANK]; /* in bytes */
} weft_spot;

weft_size weft_size_of(const weft_placed *placed, const weft_box *box);
size_t weft_size_bytes(const weft_size *size);
weft_spot weft_spot_packed(void *host, const weft_size *size);
/* In this rank's window, or in its copy of a buffer that has no home. */
weft_spot weft_spot_stored(const weft_runner *run, int buffer, const weft_box *box);
/* In a frame, during one of this rank's rounds. */
weft_spot weft_spot_framed(const weft_runner *run, const weft_kernel *kernel, int round, int buffer,
                           const weft_box *box);
/* The bytes that lie in a row in both of two layouts, padding included. Sets the counts of the axes that they
 * span to 1. */
size_t weft_run_bytes(const size_t *strides, const size_t *other_strides, weft_size *size);
/* The byte at which the nth of the runs that `size` counts begins. */
size_t weft_run_offset(const size_t *strides, const weft_size *size, size_t n);
/* Returns when the copy is done. No kernel may be using either box. */
void weft_spot_copy(weft_runner *run, const weft_spot *to, const weft_spot *from, const weft_size *size);

#endif
