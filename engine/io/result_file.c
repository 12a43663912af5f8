#include "io/result_file.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "io/hdf5_library.h"

enum {
    LARGEST_CHUNK_BYTES = 4 << 20,
    SMALLEST_CHUNK_BYTES = 4 << 10,
    CACHED_CHUNK_BYTES = 256 << 10,
    THICKEST_CHUNK = 16, /* along an axis other than the first */
    FLUSHED_BYTES = 64 << 10,
    FLUSHED_BYTES_A_STREAM = 8 << 10, /* if that is more, since a flush visits every stream */
};

/* A dataset that grows stays open, so that one more row costs little. */
typedef struct stream {
    const weft_dataset *dataset;
    hid_t handle;
    int64_t rows;
    struct stream *next;
} stream;

struct weft_result_file {
    hid_t handle;
    char *path;
    stream *streams;
    void *by_dataset; /* the same, as a tree of tsearch */
    size_t stream_count;
    size_t unflushed_bytes, unrecycled_bytes;
};

typedef struct {
    hsize_t along[WEFT_MAX_DATASET_RANK];
} extents;

static extents extents_of(const weft_dataset *dataset, const int64_t *values, int64_t along_rows)
{
    extents result = {0};
    for (int axis = 0; axis < dataset->rank; axis++)
        result.along[axis] = (hsize_t)(axis == dataset->axis ? along_rows : values[axis]);
    return result;
}

static weft_status check(const weft_result_file *file, int64_t result, weft_error *err)
{
    if (result >= 0)
        return WEFT_OK;
    weft_hdf5_explain(err, "cannot write");
    weft_error_prefix(err, "%s: ", file->path);
    return WEFT_FAILED;
}

static weft_status open_file(const char *path, bool is_new, weft_result_file **out, weft_error *err)
{
    weft_result_file *file = calloc(1, sizeof *file);
    char *own_path = strdup(path);
    if (!file || !own_path) {
        free(file);
        free(own_path);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the file", path);
    }
    weft_hdf5_enter();
    const hid_t access = weft_hdf5_access();
    *file = (weft_result_file){is_new ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                      : H5Fopen(path, H5F_ACC_RDWR, access),
                               .path = own_path};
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

weft_status weft_result_file_create(const char *path, weft_result_file **out, weft_error *err)
{
    return open_file(path, true, out, err);
}

weft_status weft_result_file_open(const char *path, weft_result_file **out, weft_error *err)
{
    return open_file(path, false, out, err);
}

/* The caller releases it. */
static hid_t type_of(const weft_dataset *dataset)
{
    const hid_t part = weft_hdf5_type(dataset->type);
    return dataset->is_complex ? weft_hdf5_complex_type(part) : H5Tcopy(part);
}

/* Along the first axis: whole rows while they are small, else a stretch of one, so that a slab goes to the
 * file as it lies. Along another, a write fills parts of chunks, so they must fit HDF5's cache. */
static hsize_t choose_chunk(const weft_dataset *dataset, extents *chunk)
{
    const hsize_t usual_rows = (hsize_t)WEFT_MAX(dataset->shape[dataset->axis], 1);
    const hsize_t largest = dataset->axis ? CACHED_CHUNK_BYTES : LARGEST_CHUNK_BYTES;
    hsize_t rows = dataset->axis ? WEFT_MIN(usual_rows, THICKEST_CHUNK) : 1;
    hsize_t bytes = weft_dataset_cell_bytes(dataset) * rows;
    for (int axis = dataset->rank - 1; axis >= 0; axis--) {
        const hsize_t extent = axis == dataset->axis ? 1 : (hsize_t)WEFT_MAX(dataset->shape[axis], 1);
        const hsize_t most = largest / bytes;
        const hsize_t parts = (extent + most - 1) / most; /* equal ones, as a partial chunk is stored whole */
        chunk->along[axis] = (extent + parts - 1) / parts;
        bytes *= chunk->along[axis];
    }
    const hsize_t times = WEFT_MAX(WEFT_MIN(usual_rows / rows, CACHED_CHUNK_BYTES / bytes),
                                   WEFT_MAX(SMALLEST_CHUNK_BYTES / bytes, 1));
    chunk->along[dataset->axis] = rows * times;
    return bytes * times;
}

static weft_status create_dataset(const weft_result_file *file, const weft_dataset *dataset, int64_t rows,
                                  hid_t *handle, weft_error *err)
{
    const extents shape = extents_of(dataset, dataset->shape, rows);
    extents largest = shape, chunk = {0};
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE), linking = H5Pcreate(H5P_LINK_CREATE);
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS), type = type_of(dataset);
    H5Pset_obj_track_times(creation, false); /* equal results give equal files */
    H5Pset_create_intermediate_group(linking, true);
    if (dataset->grows) {
        if (choose_chunk(dataset, &chunk) > CACHED_CHUNK_BYTES / 4 && dataset->axis == 0)
            H5Pset_chunk_cache(access, 0, 0, 1);
        H5Pset_chunk(creation, dataset->rank, chunk.along);
        /* Else HDF5 fills each chunk in memory and copies the slab into it. */
        H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
        largest.along[dataset->axis] = H5S_UNLIMITED;
    }
    const hid_t space = H5Screate_simple(dataset->rank, shape.along, largest.along);
    *handle = H5Dcreate2(file->handle, dataset->name, type, space, linking, creation, access);
    const weft_status status = check(file, *handle, err);
    const hid_t used[] = {space, type, access, linking, creation};
    for (size_t n = 0; n < WEFT_COUNT(used); n++)
        weft_hdf5_release(used[n]);
    return status;
}

static int by_dataset(const void *one, const void *other)
{
    const uintptr_t a = (uintptr_t)((const stream *)one)->dataset,
                    b = (uintptr_t)((const stream *)other)->dataset;
    return (a > b) - (a < b);
}

weft_status weft_result_file_add(weft_result_file *file, const weft_dataset *dataset, weft_error *err)
{
    stream *added = calloc(1, sizeof *added);
    if (added)
        *added = (stream){dataset, .next = file->streams};
    if (!added || !tsearch(added, &file->by_dataset, by_dataset)) {
        free(added);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a dataset", file->path);
    }
    file->streams = added;
    file->stream_count++;
    weft_hdf5_enter();
    return create_dataset(file, dataset, 0, &added->handle, err);
}

/* Moves the cells of one box of the block that lie in its first rows. */
static weft_status transfer_box(const weft_result_file *file, hid_t handle, const weft_slab *slab,
                                const int64_t *start, const int64_t *count, void *data, bool reads,
                                weft_error *err)
{
    const weft_dataset *dataset = slab->dataset;
    const int64_t rows =
        dataset->rank ? WEFT_MIN(count[dataset->axis], slab->rows - start[dataset->axis]) : 1;
    if (rows <= 0)
        return WEFT_OK;
    const extents whole = extents_of(dataset, count, count[dataset->axis]), origin = {0};
    const extents kept = extents_of(dataset, count, rows);
    const extents place = extents_of(dataset, start, slab->first_row + start[dataset->axis]);
    const hid_t in_file = H5Dget_space(handle),
                in_memory = H5Screate_simple(dataset->rank, whole.along, NULL);
    const hid_t type = type_of(dataset);
    herr_t result = 0;
    if (dataset->rank > 0)
        result = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, place.along, NULL, kept.along, NULL) |
                 H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, origin.along, NULL, kept.along, NULL);
    if (result >= 0)
        result = reads ? H5Dread(handle, type, in_memory, in_file, H5P_DEFAULT, data)
                       : H5Dwrite(handle, type, in_memory, in_file, H5P_DEFAULT, data);
    const weft_status status = check(file, result, err);
    weft_hdf5_release(type);
    weft_hdf5_release(in_memory);
    weft_hdf5_release(in_file);
    return status;
}

/* Writes the slab, or reads it if there is somewhere to read it into. */
static weft_status transfer(const weft_result_file *file, hid_t handle, const weft_slab *slab, void *into,
                            weft_error *err)
{
    weft_dataset block = *slab->dataset;
    block.shape[block.axis] = slab->depth;
    char *data = into ? into : (void *)slab->data;
    for (int64_t done = 0; done < slab->count;) {
        int64_t start[WEFT_MAX_DATASET_RANK] = {0}, count[WEFT_MAX_DATASET_RANK] = {0};
        char *box = data + (size_t)done * weft_dataset_cell_bytes(&block);
        done += weft_box_from(block.rank, block.shape, slab->first + done, slab->count - done, start, count);
        WEFT_TRY(transfer_box(file, handle, slab, start, count, box, into != NULL, err));
    }
    return WEFT_OK;
}

static weft_status transfer_fixed(const weft_result_file *file, const weft_slab *slab, void *into,
                                  weft_error *err)
{
    hid_t handle = H5I_INVALID_HID;
    if (into || slab->first > 0) {
        handle = H5Dopen2(file->handle, slab->dataset->name, H5P_DEFAULT);
        WEFT_TRY(check(file, handle, err));
    } else {
        WEFT_TRY(create_dataset(file, slab->dataset, slab->rows, &handle, err));
    }
    const weft_status status = transfer(file, handle, slab, into, err);
    if (status == WEFT_OK)
        return check(file, H5Dclose(handle), err); /* a small slab reaches the disk only now */
    weft_hdf5_release(handle);
    return status;
}

static stream *find_stream(const weft_result_file *file, const weft_dataset *dataset)
{
    stream *const *found = tfind(&(stream){.dataset = dataset}, &file->by_dataset, by_dataset);
    return found ? *found : NULL;
}

/* Starts the disk on what is new, and frees the page cache of what it has finished. Large frames then cycle
 * through the same few pages, which is much cheaper than fresh ones. */
static void recycle_pages(weft_result_file *file, size_t bytes)
{
    void *descriptor = NULL;
    if ((file->unrecycled_bytes += bytes) < LARGEST_CHUNK_BYTES)
        return;
    if (H5Fget_vfd_handle(file->handle, H5P_DEFAULT, &descriptor) >= 0)
        posix_fadvise(*(int *)descriptor, 0, 0, POSIX_FADV_DONTNEED);
    file->unrecycled_bytes = 0;
}

weft_status weft_result_file_write(weft_result_file *file, const weft_slab *slab, weft_error *err)
{
    const weft_dataset *dataset = slab->dataset;
    stream *growing = find_stream(file, dataset);
    const size_t bytes = (size_t)slab->count * weft_dataset_cell_bytes(dataset);
    weft_hdf5_enter();
    recycle_pages(file, dataset->axis ? 0 : bytes);
    if (!growing)
        return transfer_fixed(file, slab, NULL, err);
    if (growing->rows < slab->first_row + slab->rows) {
        growing->rows = slab->first_row + slab->rows;
        WEFT_TRY(check(
            file, H5Dset_extent(growing->handle, extents_of(dataset, dataset->shape, growing->rows).along),
            err));
    }
    WEFT_TRY(transfer(file, growing->handle, slab, NULL, err));
    file->unflushed_bytes += bytes;
    if (!slab->is_last ||
        file->unflushed_bytes < WEFT_MAX(FLUSHED_BYTES, FLUSHED_BYTES_A_STREAM * file->stream_count))
        return WEFT_OK;
    file->unflushed_bytes = 0;
    return check(file, H5Fflush(file->handle, H5F_SCOPE_LOCAL), err);
}

weft_status weft_result_file_read(weft_result_file *file, const weft_slab *slab, void *into, weft_error *err)
{
    const stream *growing = find_stream(file, slab->dataset);
    weft_hdf5_enter();
    return growing ? transfer(file, growing->handle, slab, into, err) : transfer_fixed(file, slab, into, err);
}

weft_status weft_result_file_close(weft_result_file *file, weft_error *err)
{
    if (!file)
        return WEFT_OK;
    weft_hdf5_enter();
    weft_status status = check(file, H5Fflush(file->handle, H5F_SCOPE_LOCAL), err);
    for (stream *next = NULL; file->streams; file->streams = next) {
        next = file->streams->next;
        weft_hdf5_release(file->streams->handle);
        tdelete(file->streams, &file->by_dataset, by_dataset);
        free(file->streams);
    }
    const herr_t closed = H5Fclose(file->handle);
    status = status == WEFT_OK ? check(file, closed, err) : status;
    free(file->path);
    free(file);
    return status;
}

static herr_t is_chunked(hid_t group, const char *name, const H5L_info_t *link, void *unused)
{
    (void)link, (void)unused;
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), creation = H5Dget_create_plist(dataset);
    const bool has_chunks = H5Pget_layout(creation) == H5D_CHUNKED;
    weft_hdf5_release(creation);
    weft_hdf5_release(dataset);
    return has_chunks;
}

bool weft_result_file_has_frames(const char *path)
{
    weft_error ignored;
    const hid_t file = weft_hdf5_open(path, &ignored);
    const bool has_frames = file >= 0 && H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, is_chunked, NULL) > 0;
    weft_hdf5_release(file);
    return has_frames;
}
