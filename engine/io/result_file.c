#include "io/result_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/file.h"
#include "io/hdf5_library.h"

enum { LARGEST_CHUNK_BYTES = 4 << 20, SMALLEST_CHUNK_BYTES = 4 << 10 };

struct weft_result_file {
    hid_t handle;
    char *path;
};

/* A dataset's extents: a buffer's, after one for the frames if it has any. */
typedef struct {
    int rank;
    hsize_t along[WEFT_MAX_RANK + 1];
} extents;

static extents extents_of(bool has_frames, int64_t frames, int rank, const int64_t *shape)
{
    extents result = {0};
    if (has_frames)
        result.along[result.rank++] = (hsize_t)frames;
    for (int axis = 0; axis < rank; axis++)
        result.along[result.rank++] = (hsize_t)shape[axis];
    return result;
}

/* Whole along the inner axes, a stretch of the next, and one cell thick along the rest. */
size_t weft_slab_locate(weft_slab *slab, int64_t index)
{
    const weft_array *form = &slab->form;
    int64_t bytes = (int64_t)weft_type_size(form->type),
            room = weft_array_count(form) ? WEFT_SLAB_BYTES / bytes : INT64_MAX;
    slab->is_last = true;
    for (int axis = form->rank - 1; axis >= 0; axis--) {
        const int64_t extent = WEFT_MAX(form->shape[axis], 1), stretch = WEFT_MIN(WEFT_MAX(room, 1), extent);
        const int64_t stretches = (extent + stretch - 1) / stretch;
        slab->start[axis] = index % stretches * stretch;
        slab->count[axis] = WEFT_MIN(stretch, form->shape[axis] - slab->start[axis]);
        slab->is_last &= index % stretches == stretches - 1;
        bytes *= slab->count[axis];
        index /= stretches;
        room /= extent;
    }
    return (size_t)bytes;
}

static weft_status check(const weft_result_file *file, int64_t result, weft_error *err)
{
    if (result >= 0)
        return WEFT_OK;
    weft_hdf5_explain(err, "cannot write");
    weft_error_prefix(err, "%s: ", file->path);
    return WEFT_FAILED;
}

weft_status weft_result_file_create(const char *path, weft_result_file **out, weft_error *err)
{
    weft_result_file *file = calloc(1, sizeof *file);
    char *own_path = strdup(path);
    if (!file || !own_path) {
        free(file);
        free(own_path);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the file", path);
    }
    weft_hdf5_enter();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false,
                        true); /* the file is ours alone, and cluster file systems refuse locks */
    *file = (weft_result_file){H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access), own_path};
    const weft_status status = check(file, file->handle, err);
    weft_hdf5_release(access);
    if (status != WEFT_OK) {
        free(own_path);
        free(file);
        return status;
    }
    *out = file;
    return WEFT_OK;
}

/* Whole frames while they are small, else whole rows of one frame. */
static extents choose_chunk(const weft_array *form)
{
    extents chunk = {.rank = form->rank + 1};
    hsize_t bytes = weft_type_size(form->type);
    for (int axis = form->rank; axis > 0; axis--) {
        const hsize_t extent = form->shape[axis - 1] > 0 ? (hsize_t)form->shape[axis - 1] : 1;
        const hsize_t most = LARGEST_CHUNK_BYTES / bytes;
        const hsize_t parts = (extent + most - 1) / most; /* equal ones, as a partial chunk is stored whole */
        chunk.along[axis] = (extent + parts - 1) / parts;
        bytes *= chunk.along[axis];
    }
    chunk.along[0] = bytes < SMALLEST_CHUNK_BYTES ? SMALLEST_CHUNK_BYTES / bytes : 1;
    return chunk;
}

static weft_status create_dataset(const weft_result_file *file, const char *name, const weft_array *form,
                                  bool has_frames, hid_t *dataset, weft_error *err)
{
    const extents shape = extents_of(has_frames, 0, form->rank, form->shape);
    extents largest = shape;
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE), linking = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_obj_track_times(creation, false); /* equal results give equal files */
    H5Pset_create_intermediate_group(linking, true);
    if (has_frames) {
        const extents chunk = choose_chunk(form);
        H5Pset_chunk(creation, chunk.rank, chunk.along);
        /* Else HDF5 fills each chunk in memory and copies the slab into it. */
        H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
        largest.along[0] = H5S_UNLIMITED;
    }
    const hid_t space = H5Screate_simple(shape.rank, shape.along, largest.along);
    *dataset =
        H5Dcreate2(file->handle, name, weft_hdf5_type(form->type), space, linking, creation, H5P_DEFAULT);
    const weft_status status = check(file, *dataset, err);
    weft_hdf5_release(space);
    weft_hdf5_release(linking);
    weft_hdf5_release(creation);
    return status;
}

static weft_status open_dataset(const weft_result_file *file, const char *name, const weft_array *form,
                                bool has_frames, hid_t *dataset, weft_error *err)
{
    char *link = weft_path_join(has_frames ? "/frames" : "/", name);
    if (!link)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a dataset's name", file->path);
    weft_status status = WEFT_OK;
    if (H5Lexists(file->handle, link, H5P_DEFAULT) > 0) {
        *dataset = H5Dopen2(file->handle, link, H5P_DEFAULT);
        status = check(file, *dataset, err);
    } else {
        status = create_dataset(file, link, form, has_frames, dataset, err);
    }
    free(link);
    return status;
}

static weft_status grow_to_frame(const weft_result_file *file, hid_t dataset, int64_t frame, weft_error *err)
{
    hsize_t shape[H5S_MAX_RANK] = {0};
    const hid_t space = H5Dget_space(dataset);
    const weft_status status = check(file, H5Sget_simple_extent_dims(space, shape, NULL), err);
    weft_hdf5_release(space);
    if (status != WEFT_OK || shape[0] > (hsize_t)frame)
        return status;
    shape[0] = (hsize_t)frame + 1;
    return check(file, H5Dset_extent(dataset, shape), err);
}

/* Writes the slab, or reads it if there is somewhere to read it into. */
static weft_status transfer_slab(const weft_result_file *file, hid_t dataset, const weft_slab *slab,
                                 void *into, weft_error *err)
{
    const bool has_frames = slab->frame >= 0;
    if (has_frames)
        WEFT_TRY(grow_to_frame(file, dataset, slab->frame, err));
    const extents start = extents_of(has_frames, slab->frame, slab->form.rank, slab->start);
    const extents count = extents_of(has_frames, 1, slab->form.rank, slab->count);
    for (int axis = 0; axis < count.rank; axis++)
        if (count.along[axis] == 0)
            return WEFT_OK;

    const hid_t in_file = H5Dget_space(dataset), in_memory = H5Screate_simple(count.rank, count.along, NULL);
    herr_t result = 0;
    if (count.rank > 0)
        result = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.along, NULL, count.along, NULL);
    const hid_t type = weft_hdf5_type(slab->form.type);
    if (result >= 0)
        result = into ? H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, into)
                      : H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, slab->data);
    const weft_status status = check(file, result, err);
    weft_hdf5_release(in_memory);
    weft_hdf5_release(in_file);
    return status;
}

/* Starts the disk on what is new, and frees the page cache of what it has finished. Large frames then cycle
 * through the same few pages, which is much cheaper than fresh ones. */
static void recycle_pages(const weft_result_file *file, const weft_array *form)
{
    void *descriptor = NULL;
    if (weft_array_count(form) * (int64_t)weft_type_size(form->type) >= LARGEST_CHUNK_BYTES &&
        H5Fget_vfd_handle(file->handle, H5P_DEFAULT, &descriptor) >= 0)
        posix_fadvise(*(int *)descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

weft_status weft_result_file_write(weft_result_file *file, const weft_slab *slab, weft_error *err)
{
    weft_hdf5_enter();
    hid_t dataset = H5I_INVALID_HID;
    WEFT_TRY(open_dataset(file, slab->name, &slab->form, slab->frame >= 0, &dataset, err));
    const weft_status status = transfer_slab(file, dataset, slab, NULL, err);
    if (status != WEFT_OK) {
        weft_hdf5_release(dataset);
        return status;
    }
    WEFT_TRY(check(file, H5Dclose(dataset), err)); /* a small slab reaches the disk only now */
    if (slab->frame >= 0)
        recycle_pages(file, &slab->form);
    if (slab->is_last && slab->frame >= 0)
        return check(file, H5Fflush(file->handle, H5F_SCOPE_LOCAL), err);
    return WEFT_OK;
}

weft_status weft_result_file_read(weft_result_file *file, const weft_slab *slab, void *into, weft_error *err)
{
    weft_hdf5_enter();
    hid_t dataset = H5I_INVALID_HID;
    WEFT_TRY(open_dataset(file, slab->name, &slab->form, slab->frame >= 0, &dataset, err));
    const weft_status status = transfer_slab(file, dataset, slab, into, err);
    weft_hdf5_release(dataset);
    return status;
}

weft_status weft_result_file_add_frames(weft_result_file *file, const char *name, const weft_array *form,
                                        weft_error *err)
{
    weft_hdf5_enter();
    hid_t dataset = H5I_INVALID_HID;
    WEFT_TRY(open_dataset(file, name, form, true, &dataset, err));
    return check(file, H5Dclose(dataset), err);
}

weft_status weft_result_file_close(weft_result_file *file, weft_error *err)
{
    if (!file)
        return WEFT_OK;
    weft_hdf5_enter();
    const weft_status status = check(file, H5Fclose(file->handle), err);
    free(file->path);
    free(file);
    return status;
}

bool weft_result_file_has_frames(const char *path)
{
    weft_hdf5_enter();
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const bool has_frames = file >= 0 && H5Lexists(file, "/frames", H5P_DEFAULT) > 0;
    weft_hdf5_release(file);
    return has_frames;
}
