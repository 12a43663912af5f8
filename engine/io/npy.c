/* NumPy's .npy format, versions 1 to 3: a magic string, a Python dict that describes the array, the data. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "io/array_source.h"

static const char magic[] = "\x93NUMPY";

enum { MAGIC_SIZE = sizeof magic - 1, LONGEST_HEADER = 10000, HEADER_ALIGNMENT = 64 };

typedef struct {
    weft_number_format format;
    size_t parts; /* numbers in a cell: two if it is complex */
    bool is_fortran_order;
    int rank;
    int64_t shape[WEFT_MAX_SOURCE_RANK];
} npy_header;

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\n");
}

/* The text after `'key':`, or an empty string. */
static const char *find_value(const char *dict, const char *key)
{
    const char *at = strstr(dict, key);
    if (!at)
        return "";
    at += strlen(key);
    at += strspn(at, "'\" ");
    return *at == ':' ? skip_spaces(at + 1) : "";
}

static weft_status parse_format(const char *at, weft_part part, npy_header *header, weft_error *err)
{
    if (*at != '\'' && *at != '"')
        return weft_fail(err, WEFT_BAD_INPUT, "the header names no plain type; expected an array of numbers");
    const char *name = at + 1;
    const size_t length = strcspn(name, "'\"");
    const bool is_c128 = length == 4 && strncmp(name + 1, "c16", 3) == 0;
    header->parts = 1 + (is_c128 || (length == 3 && strncmp(name + 1, "c8", 2) == 0));
    if (header->parts == 2 && part == WEFT_NOT_COMPLEX)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "holds complex values, of type \"%.*s\", but the buffer is real", (int)length, name);
    if (header->parts == 2) {
        header->format = (weft_number_format){'f', is_c128 ? sizeof(double) : sizeof(float), name[0] == '>'};
        return WEFT_OK;
    }
    if (length != 3 || !strchr("<>|", name[0]) || !strchr("biuf", name[1]) ||
        !strchr(name[1] == 'f' ? "248" : "1248", name[2]))
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "holds values of type \"%.*s\"; expected booleans, integers or reals of up to 64 bits",
            (int)length, name);
    header->format = (weft_number_format){name[1], (size_t)(name[2] - '0'), name[0] == '>'};
    if (name[1] == 'b')
        header->format.kind = 'u';
    return WEFT_OK;
}

static bool parse_shape(const char *at, npy_header *header)
{
    if (*at != '(')
        return false;
    at = skip_spaces(at + 1);
    while (isdigit((unsigned char)*at) && header->rank < WEFT_MAX_SOURCE_RANK) {
        char *end = NULL;
        header->shape[header->rank++] = strtoll(at, &end, 10);
        at = skip_spaces(end + (*end == 'L')); /* Python 2 wrote 3L */
        if (*at != ',')
            break;
        at = skip_spaces(at + 1);
    }
    return *at == ')';
}

static weft_status read_header(FILE *file, weft_part part, npy_header *header, weft_error *err)
{
    unsigned char start[MAGIC_SIZE + 2], length_bytes[4] = {0};
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, magic, MAGIC_SIZE) != 0)
        return weft_fail(err, WEFT_BAD_INPUT, "is not a .npy file");
    const int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return weft_fail(err, WEFT_BAD_INPUT, "has .npy version %d; expected 1, 2 or 3", version);
    if (fread(length_bytes, version == 1 ? 2 : 4, 1, file) != 1)
        return weft_fail(err, WEFT_BAD_INPUT, "is cut off in its header");
    size_t length = 0;
    for (int i = 3; i >= 0; i--)
        length = length << 8 | length_bytes[i];
    if (length > LONGEST_HEADER)
        return weft_fail(err, WEFT_BAD_INPUT, "has a header of %zu bytes, too long for a plain array",
                         length);
    char dict[LONGEST_HEADER + 1] = {0};
    if (fread(dict, 1, length, file) != length)
        return weft_fail(err, WEFT_BAD_INPUT, "is cut off in its header");

    WEFT_TRY(parse_format(find_value(dict, "descr"), part, header, err));
    const char *order = find_value(dict, "fortran_order");
    header->is_fortran_order = strncmp(order, "True", 4) == 0;
    if (!header->is_fortran_order && strncmp(order, "False", 5) != 0)
        return weft_fail(err, WEFT_BAD_INPUT, "the header has no valid \"fortran_order\"");
    if (!parse_shape(find_value(dict, "shape"), header))
        return weft_fail(err, WEFT_BAD_INPUT, "the header has no valid \"shape\"");
    return WEFT_OK;
}

static int64_t c_order_index(const weft_array *array, int64_t fortran_index)
{
    int64_t index = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        index = index * array->shape[axis] + fortran_index % array->shape[axis];
        fortran_index /= array->shape[axis];
    }
    return index;
}

static weft_status read_numbers(FILE *file, size_t size, size_t count, void *out, weft_error *err)
{
    if (fread(out, size, count, file) != count)
        return weft_fail(err, WEFT_FAILED, "cannot read: %s", feof(file) ? "it shrank" : strerror(errno));
    return WEFT_OK;
}

static weft_status read_data(FILE *file, const npy_header *header, weft_part part, weft_array *array,
                             weft_error *err)
{
    const weft_number_format format = header->format, own = weft_number_format_of(array->type);
    const size_t count = (size_t)weft_array_count(array);
    const size_t cell = header->parts * format.size, skipped = part == WEFT_IMAGINARY_PART ? format.size : 0;
    if (skipped == cell)
        return WEFT_OK;
    if (!header->is_fortran_order && header->parts == 1 && format.kind == own.kind &&
        format.size == own.size && format.is_big_endian == own.is_big_endian)
        return read_numbers(file, format.size, count, array->data, err);

    enum { BLOCK = 4096 };
    unsigned char block[2 * sizeof(double) * BLOCK];
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t here = count - first < BLOCK ? count - first : BLOCK;
        WEFT_TRY(read_numbers(file, cell, here, block, err));
        for (size_t i = 0; i < here; i++) {
            const int64_t place = (int64_t)(first + i);
            WEFT_TRY(weft_array_store(array, header->is_fortran_order ? c_order_index(array, place) : place,
                                      block + i * cell + skipped, format, err));
        }
    }
    return WEFT_OK;
}

static weft_status read_file(FILE *file, size_t file_size, weft_part part, weft_array *array, weft_error *err)
{
    npy_header header = {0};
    WEFT_TRY(read_header(file, part, &header, err));
    WEFT_TRY(weft_array_match_shape(array, header.rank, header.shape, err));
    const size_t present = (file_size - (size_t)ftell(file)) / header.format.size / header.parts;
    const int64_t count = weft_array_count(array);
    if (present < (size_t)count)
        return weft_fail(err, WEFT_BAD_INPUT, "is cut off: it holds %zu of %" PRId64 " values", present,
                         count);
    return array->data ? read_data(file, &header, part, array, err) : WEFT_OK;
}

weft_status weft_npy_read(const char *path, weft_part part, weft_array *array, weft_error *err)
{
    FILE *file = NULL;
    size_t size = 0;
    WEFT_TRY(weft_file_open(path, &file, &size, err));
    const weft_status status = read_file(file, size, part, array, err);
    fclose(file);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", path);
    return status;
}

void weft_npy_write_header(FILE *file, const weft_array *array, bool is_complex)
{
    const weft_number_format format = weft_number_format_of(array->type);
    char dict[256];
    int length =
        snprintf(dict, sizeof dict, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                 format.is_big_endian ? '>' : '<', is_complex ? 'c' : format.kind, format.size << is_complex);
    for (int axis = 0; axis < array->rank; axis++)
        length += snprintf(dict + length, sizeof dict - (size_t)length, "%" PRId64 ", ", array->shape[axis]);
    length += snprintf(dict + length, sizeof dict - (size_t)length, ")}");
    const int before = MAGIC_SIZE + 4;
    const int padded = ((before + length) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT - before;
    fprintf(file, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded & 0xFF, padded >> 8, padded - 1, dict);
}

weft_status weft_array_save_npy(const char *path, const weft_array *array, weft_error *err)
{
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(path, &file, err));
    weft_npy_write_header(file, array, false);
    if (weft_array_count(array) > 0)
        fwrite(array->data, weft_type_size(array->type), (size_t)weft_array_count(array), file);
    return weft_file_finish(file, path, err);
}
