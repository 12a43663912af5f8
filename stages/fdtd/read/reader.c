#include "stages/fdtd/read/reader.h"

#include <float.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

void weft_fdtd_notify(const fdtd_reader *reader, const weft_json *at, const char *format, ...)
{
    if (!reader->options->notify)
        return;
    char text[512];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    weft_error note;
    weft_error_set_at(&note, at, "%s", text);
    reader->options->notify(reader->options->listener, note.message);
}

void *weft_fdtd_allocate(fdtd_reader *reader, size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);
    if (!items)
        weft_error_set_at(reader->err, &reader->root, "out of memory");
    return items;
}

weft_status weft_fdtd_make_room(fdtd_reader *reader, void *list_address, size_t count, size_t size)
{
    /* The capacity is the next power of two. */
    if (count & (count - 1))
        return WEFT_OK;
    void *items;
    memcpy(&items, list_address, sizeof items);
    items = reallocarray(items, count ? 2 * count : 1, size);
    if (!items)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
    memcpy(list_address, &items, sizeof items);
    return WEFT_OK;
}

weft_status weft_fdtd_check_size(fdtd_reader *reader, const weft_json *at, const char *what, double bytes)
{
    /* A GPU may have more memory than its host, so the exact check is left to the planner. */
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > 2 * memory)
        return weft_fail_at(reader->err, at,
                            "%s would take %.4g GiB of memory, and this machine has %.4g GiB", what,
                            ldexp(bytes, -30), ldexp(memory, -30));
    return WEFT_OK;
}

weft_status weft_fdtd_read_number(fdtd_reader *reader, const weft_json *object, const char *key,
                                  fdtd_sign_rule rule, double fallback, double *out)
{
    const weft_json at = weft_json_key(object, key);
    *out = fallback;
    if (!at.value && !isnan(fallback))
        return WEFT_OK;
    WEFT_TRY(weft_json_number(&at, out, reader->err));
    if (rule == FDTD_POSITIVE && *out <= 0)
        return weft_fail_at(reader->err, &at, "expected a positive number, got %g", *out);
    if (rule == FDTD_NOT_NEGATIVE && *out < 0)
        return weft_fail_at(reader->err, &at, "must not be negative, got %g", *out);
    if (fabs(*out) > FLT_MAX || (rule == FDTD_POSITIVE && *out < FLT_MIN))
        return weft_fail_at(reader->err, &at, "%g is outside the range of f32", *out);
    return WEFT_OK;
}

weft_status weft_fdtd_read_count(fdtd_reader *reader, const weft_json *at, int largest, int *out)
{
    int64_t count;
    WEFT_TRY(weft_json_integer(at, &count, reader->err));
    if (count < 1 || count > largest)
        return weft_fail_at(reader->err, at, "expected a count from 1 to %d, got %" PRId64, largest, count);
    *out = (int)count;
    return WEFT_OK;
}

weft_status weft_fdtd_read_choice(fdtd_reader *reader, const weft_json *object, const char *key,
                                  const char *const *choices, int fallback, int *out)
{
    const weft_json at = weft_json_key(object, key);
    *out = fallback;
    return at.value || fallback < 0 ? weft_json_choice(&at, choices, out, reader->err) : WEFT_OK;
}

weft_status weft_fdtd_read_type(fdtd_reader *reader, const weft_json *object, const char *const *supported,
                                const char *const *unsupported, int *out)
{
    WEFT_TRY(weft_json_object(object, reader->err));
    const weft_json at = weft_json_key(object, "type");
    const char *type;
    WEFT_TRY(weft_json_string(&at, &type, reader->err));
    for (; *unsupported; unsupported++)
        if (strcasecmp(type, *unsupported) == 0)
            return weft_fail_at(reader->err, &at, "\"%s\" is not supported", *unsupported);
    return weft_json_choice(&at, supported, out, reader->err);
}

weft_status weft_fdtd_read_optional_list(fdtd_reader *reader, const weft_json *at, size_t *count)
{
    *count = 0;
    return at->value ? weft_json_list(at, count, reader->err) : WEFT_OK;
}

weft_status weft_fdtd_read_list_of(fdtd_reader *reader, const weft_json *at, size_t count, const char *what)
{
    size_t found;
    WEFT_TRY(weft_json_list(at, &found, reader->err));
    if (found != count)
        return weft_fail_at(reader->err, at, "expected %s, got %zu", what, found);
    return WEFT_OK;
}

static weft_status load_magnitude(fdtd_reader *reader, const char *name)
{
    fdtd_model *model = reader->model;
    WEFT_TRY(FDTD_MAKE_ROOM(reader, model->magnitudes, model->magnitude_count));
    const size_t position = model->magnitude_count++;
    model->magnitudes[position] = (fdtd_magnitude){0};

    char *path = weft_document_locate(reader->lowered->document, name);
    const bool is_listed =
        json_object_set_new(reader->magnitude_positions, name, json_integer((json_int_t)position)) == 0;
    weft_status status = path && is_listed ? weft_case_add_input(reader->lowered, path, reader->err)
                                           : weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
    if (status == WEFT_OK)
        status = weft_fdtd_magnitude_read(path, &model->magnitudes[position], reader->err);
    free(path);
    return status;
}

weft_status weft_fdtd_read_magnitude(fdtd_reader *reader, const weft_json *at, size_t *magnitude)
{
    const char *name;
    WEFT_TRY(weft_json_string(at, &name, reader->err));
    const weft_status status =
        json_object_get(reader->magnitude_positions, name) ? WEFT_OK : load_magnitude(reader, name);
    if (status != WEFT_OK) {
        char place[PATH_MAX];
        weft_json_place(at, place, sizeof place);
        weft_error_prefix(reader->err, "%s: ", place);
        return status;
    }
    *magnitude = (size_t)json_integer_value(json_object_get(reader->magnitude_positions, name));
    return WEFT_OK;
}
