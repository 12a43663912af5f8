#include "weft/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "io/array_source.h"

const char *const weft_type_names[] = {"f32", "f64", "u8", "i32", "i64", NULL};

size_t weft_type_size(weft_type type)
{
    static const size_t sizes[] = {
        [WEFT_F32] = 4, [WEFT_F64] = 8, [WEFT_U8] = 1, [WEFT_I32] = 4, [WEFT_I64] = 8};
    return sizes[type];
}

bool weft_type_is_integer(weft_type type)
{
    return type != WEFT_F32 && type != WEFT_F64;
}

/* Saturates, so that an absurd shape fails to allocate and does not wrap round to a small one. */
int64_t weft_array_count(const weft_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(count, array->shape[axis], &count))
            count = INT64_MAX;
    return count;
}

json_t *weft_array_shape_json(const weft_array *form)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < form->rank; axis++)
        if (json_array_append_new(shape, json_integer(form->shape[axis])) != 0) {
            json_decref(shape);
            return NULL;
        }
    return shape;
}

weft_status weft_array_allocate(weft_array *array, weft_error *err)
{
    const int64_t count = weft_array_count(array);
    array->data = calloc(count > 0 ? (size_t)count : 1, weft_type_size(array->type));
    if (!array->data)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate %" PRId64 " values of %s", count,
                         weft_type_names[array->type]);
    return WEFT_OK;
}

void weft_array_release(weft_array *array)
{
    free(array->data);
    array->data = NULL;
}

static void format_shape(int rank, const int64_t *shape, char *out, size_t size)
{
    out[0] = '\0';
    for (int axis = 0; axis < rank; axis++) {
        const size_t used = strlen(out);
        snprintf(out + used, size - used, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    }
}

weft_status weft_array_match_shape(const weft_array *form, int rank, const int64_t *shape, weft_error *err)
{
    if (rank == form->rank && memcmp(shape, form->shape, (size_t)rank * sizeof *shape) == 0)
        return WEFT_OK;
    char found[256], wanted[256];
    format_shape(rank, shape, found, sizeof found);
    format_shape(form->rank, form->shape, wanted, sizeof wanted);
    return weft_fail(err, WEFT_BAD_INPUT, "has shape [%s], but the buffer has shape [%s]", found, wanted);
}

size_t weft_array_source_file_length(const char *source)
{
    size_t length = strlen(source);
    if (weft_path_has_suffix(source, ".npy") && !strstr(source, ".h5:/"))
        return length;
    for (const char *at = strstr(source, ":/"); at; at = strstr(at + 1, ":/"))
        length = (size_t)(at - source);
    return length;
}

static weft_status read_source(const char *source, weft_part part, weft_array *array, weft_error *err)
{
    const size_t length = weft_array_source_file_length(source);
    if (!source[length]) {
        if (!weft_path_has_suffix(source, ".npy"))
            return weft_fail(err, WEFT_BAD_INPUT, "%s: expected \"file.npy\" or \"file.h5:/dataset\"",
                             source);
        return weft_npy_read(source, part, array, err);
    }
    char *path = strndup(source, length);
    if (!path)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the file's name", source);
    const weft_status status = weft_hdf5_read(path, source + length + 1, part, array, err);
    free(path);
    return status;
}

weft_status weft_array_check_part(const char *source, weft_part part, const weft_array *form, weft_error *err)
{
    weft_array empty = *form;
    empty.data = NULL;
    return read_source(source, part, &empty, err);
}

weft_status weft_array_load_part(const char *source, weft_part part, weft_array *array, weft_error *err)
{
    WEFT_TRY(weft_array_allocate(array, err));
    const weft_status status = read_source(source, part, array, err);
    if (status != WEFT_OK)
        weft_array_release(array);
    return status;
}

weft_status weft_array_check(const char *source, const weft_array *form, weft_error *err)
{
    return weft_array_check_part(source, WEFT_NOT_COMPLEX, form, err);
}

weft_status weft_array_load(const char *source, weft_array *array, weft_error *err)
{
    return weft_array_load_part(source, WEFT_NOT_COMPLEX, array, err);
}
