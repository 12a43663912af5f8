/* Fills an array from a dataset of an HDF5 file. */
#include "base/file.h"
#include "io/array_source.h"
#include "io/hdf5_library.h"

typedef struct {
    hid_t file, dataset, space;
    hid_t type;         /* of the numbers that are read */
    const char *member; /* that holds them in a complex dataset, else NULL */
} handles;

static weft_status choose_member(handles *source, weft_part part, weft_error *err)
{
    const hid_t whole = source->type;
    if (!weft_hdf5_is_complex(whole))
        return WEFT_OK;
    if (part == WEFT_NOT_COMPLEX)
        return weft_fail(err, WEFT_BAD_INPUT, "holds complex values, but the buffer is real");
    source->member = part == WEFT_REAL_PART ? "r" : "i";
    source->type = H5Tget_member_type(whole, (unsigned)H5Tget_member_index(whole, source->member));
    weft_hdf5_release(whole);
    return WEFT_OK;
}

static weft_status check_form(const handles *source, const weft_array *form, weft_error *err)
{
    const H5T_class_t kind = H5Tget_class(source->type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) /* h5py's bool is an enum */
        return weft_fail(err, WEFT_BAD_INPUT, "does not hold integers or reals");
    hsize_t extents[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(source->space, extents, NULL);
    if (rank < 0 || H5Sget_simple_extent_type(source->space) == H5S_NULL)
        return weft_fail(err, WEFT_BAD_INPUT, "holds no values");
    int64_t shape[H5S_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = (int64_t)extents[axis];
    return weft_array_match_shape(form, rank, shape, err);
}

static weft_status read_all(const handles *source, hid_t type, void *out, weft_error *err)
{
    const hid_t wanted = source->member ? H5Tcreate(H5T_COMPOUND, H5Tget_size(type)) : H5Tcopy(type);
    if (source->member)
        H5Tinsert(wanted, source->member, 0, type);
    const weft_status status = H5Dread(source->dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, out) < 0
                                   ? weft_hdf5_fail(err, WEFT_BAD_INPUT, "cannot read")
                                   : WEFT_OK;
    weft_hdf5_release(wanted);
    return status;
}

/* HDF5's own conversion would clip and truncate in silence, so it only widens to 64 bits. */
static weft_status read_converted(const handles *source, weft_array *array, weft_error *err)
{
    weft_array wide = *array;
    wide.type = H5Tget_class(source->type) == H5T_FLOAT ? WEFT_F64 : WEFT_I64;
    weft_number_format format = weft_number_format_of(wide.type);
    if (wide.type == WEFT_I64 && H5Tget_sign(source->type) == H5T_SGN_NONE)
        format.kind = 'u';
    WEFT_TRY(weft_array_allocate(&wide, err));
    weft_status status =
        read_all(source, format.kind == 'u' ? H5T_NATIVE_UINT64 : weft_hdf5_type(wide.type), wide.data, err);
    const unsigned char *number = wide.data;
    const int64_t count = weft_array_count(array);
    for (int64_t i = 0; i < count && status == WEFT_OK; i++, number += format.size)
        status = weft_array_store(array, i, number, format, err);
    weft_array_release(&wide);
    return status;
}

static weft_status read_dataset(handles *source, const char *path, const char *dataset, weft_part part,
                                weft_array *array, weft_error *err)
{
    source->file = weft_hdf5_open(path, err);
    if (source->file < 0)
        return WEFT_BAD_INPUT;
    source->dataset = H5Dopen2(source->file, dataset, H5P_DEFAULT);
    if (source->dataset < 0)
        return weft_hdf5_fail(err, WEFT_BAD_INPUT, "cannot open the dataset");
    source->space = H5Dget_space(source->dataset);
    source->type = H5Dget_type(source->dataset);
    WEFT_TRY(choose_member(source, part, err));
    WEFT_TRY(check_form(source, array, err));
    if (!array->data || (part == WEFT_IMAGINARY_PART && !source->member))
        return WEFT_OK;
    if (H5Tequal(source->type, weft_hdf5_type(array->type)) > 0)
        return read_all(source, source->type, array->data, err);
    return read_converted(source, array, err);
}

weft_status weft_hdf5_read(const char *path, const char *dataset, weft_part part, weft_array *array,
                           weft_error *err)
{
    /* A missing file or a folder gets the same message as any other input. */
    FILE *file = NULL;
    size_t size = 0;
    WEFT_TRY(weft_file_open(path, &file, &size, err));
    fclose(file);

    handles source = {0};
    const weft_status status = read_dataset(&source, path, dataset, part, array, err);
    weft_hdf5_release(source.type);
    weft_hdf5_release(source.space);
    weft_hdf5_release(source.dataset);
    weft_hdf5_release(source.file);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s:%s: ", path, dataset);
    return status;
}
