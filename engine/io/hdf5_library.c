#include "io/hdf5_library.h"

#include <string.h>

void weft_hdf5_enter(void)
{
    H5dont_atexit(); /* its clean-up crashes on a file that could not be written */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

hid_t weft_hdf5_type(weft_type type)
{
    const hid_t types[] = {[WEFT_F32] = H5T_NATIVE_FLOAT,
                           [WEFT_F64] = H5T_NATIVE_DOUBLE,
                           [WEFT_U8] = H5T_NATIVE_UINT8,
                           [WEFT_I32] = H5T_NATIVE_INT32,
                           [WEFT_I64] = H5T_NATIVE_INT64};
    return types[type];
}

/* A failed system call is described at length, with the system's own words in quotes. */
static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *err)
{
    if (depth > 0 || !error->desc)
        return 0;
    static const char marker[] = "error message = '";
    const char *quoted = strstr(error->desc, marker);
    const char *cause = quoted ? quoted + strlen(marker) : error->desc;
    weft_error_set(err, "%.*s", (int)strcspn(cause, quoted ? "'" : "\n"), cause);
    return 0;
}

void weft_hdf5_explain(weft_error *err, const char *what)
{
    weft_error_set(err, "HDF5 gives no cause");
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, err);
    weft_error_prefix(err, "%s: ", what);
}

void weft_hdf5_release(hid_t handle)
{
    if (handle > 0)
        H5Idec_ref(handle);
}
