/* The HDF5 library, made quiet and safe to exit from, and what every user of it needs. */
#ifndef WEFT_IO_HDF5_LIBRARY_H
#define WEFT_IO_HDF5_LIBRARY_H

#include <hdf5.h>

#include "weft/array.h"

/* Comes before any other HDF5 call of each entry point: the setting for errors is kept per thread. */
void weft_hdf5_enter(void);
/* Properties for opening or creating any file. They take no lock, which cluster file systems refuse. The
 * caller releases them. */
hid_t weft_hdf5_access(void);
/* An entry point that opens a file for reading. Negative after a failure, which the error describes without
 * the path. */
hid_t weft_hdf5_open(const char *path, weft_error *err);

hid_t weft_hdf5_type(weft_type type);
/* A complex number as h5py has it: the members "r" and "i". The caller releases the type. */
hid_t weft_hdf5_complex_type(hid_t part);
bool weft_hdf5_is_complex(hid_t type);

/* Reads a box of a dataset into dense memory. A failure is bad input, and reads "what: cause". */
weft_status weft_hdf5_read_box(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                               void *out, const char *what, weft_error *err);

/* Sets "what: cause" from the HDF5 call that has just failed. Any other HDF5 call forgets the cause. */
void weft_hdf5_explain(weft_error *err, const char *what);
#define weft_hdf5_fail(err, status, what) (weft_hdf5_explain((err), (what)), (status))
/* Closes a handle of any kind. Accepts the result of a failed call. */
void weft_hdf5_release(hid_t handle);

#endif
