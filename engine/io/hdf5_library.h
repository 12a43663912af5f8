/* The HDF5 library, made quiet and safe to exit from. */
#ifndef WEFT_IO_HDF5_LIBRARY_H
#define WEFT_IO_HDF5_LIBRARY_H

#include <hdf5.h>

#include "weft/array.h"

/* Comes before any other HDF5 call of each entry point: the setting for errors is kept per thread. */
void weft_hdf5_enter(void);
hid_t weft_hdf5_type(weft_type type);
/* Sets "what: cause" from the HDF5 call that has just failed. Any other HDF5 call forgets the cause. */
void weft_hdf5_explain(weft_error *err, const char *what);
#define weft_hdf5_fail(err, status, what) (weft_hdf5_explain((err), (what)), (status))
/* Closes a handle of any kind. Accepts the result of a failed call. */
void weft_hdf5_release(hid_t handle);

#endif
