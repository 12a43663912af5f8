#include "io/hdf5_library.h"

#include <string.h>

void weft_hdf5_enter(void)
{
    H5dont_atexit(); /* its clean-up crashes on a file that could not be written */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

hid_t weft_hdf5_access(void)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    return access;
}

hid_t weft_hdf5_open(const char *path, weft_error *err)
{
    weft_hdf5_enter();
    const hid_t access = weft_hdf5_access(), file = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (file < 0)
        weft_hdf5_explain(err, "cannot open the file as HDF5");
    weft_hdf5_release(access);
    return file;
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

hid_t weft_hdf5_complex_type(hid_t part)
{
    const size_t size = H5Tget_size(part);
    const hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * size);
    H5Tinsert(pair, "r", 0, part);
    H5Tinsert(pair, "i", size, part);
    return pair;
}

bool weft_hdf5_is_complex(hid_t type)
{
    return H5Tget_class(type) == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
           H5Tget_member_index(type, "r") >= 0 && H5Tget_member_index(type, "i") >= 0;
}

weft_status weft_hdf5_read_box(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                               void *out, const char *what, weft_error *err)
{
    const hid_t in_file = H5Dget_space(dataset);
    const int rank = H5Sget_simple_extent_ndims(in_file);
    const hid_t in_memory = H5Screate_simple(rank, count, NULL);
    weft_status status = WEFT_OK;
    if ((rank > 0 && H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL) < 0) ||
        H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, out) < 0)
        status = weft_hdf5_fail(err, WEFT_BAD_INPUT, what);
    weft_hdf5_release(in_memory);
    weft_hdf5_release(in_file);
    return status;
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
