#include "inputs/sketch.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "io/hdf5_library.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { MOST_CELLS = 1 << 12, MOST_WORDS = 64, TEXT_BYTES = 16 };

typedef struct {
    char *words[MOST_WORDS];
    int count, first_value;
} line;

static hid_t pair_of(hid_t real, hid_t imaginary, const char *second_name)
{
    const hid_t pair = H5Tcreate(H5T_COMPOUND, H5Tget_size(real) + H5Tget_size(imaginary));
    H5Tinsert(pair, "r", 0, real);
    H5Tinsert(pair, second_name, H5Tget_size(real), imaginary);
    return pair;
}

static hid_t text_of(size_t size)
{
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, size);
    return text;
}

static hid_t flag_type(void)
{
    const hid_t flag = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(flag, "FALSE", &(int8_t){0});
    H5Tenum_insert(flag, "TRUE", &(int8_t){1});
    return flag;
}

static hid_t type_named(const char *word)
{
    const struct {
        const char *name;
        hid_t type;
    } types[] = {{"f32", H5Tcopy(H5T_NATIVE_FLOAT)},
                 {"f64", H5Tcopy(H5T_NATIVE_DOUBLE)},
                 {"f80", H5Tcopy(H5T_NATIVE_LDOUBLE)},
                 {"swapped", H5Tcopy(H5T_IEEE_F32BE)},
                 {"u8", H5Tcopy(H5T_NATIVE_UINT8)},
                 {"i32", H5Tcopy(H5T_NATIVE_INT32)},
                 {"i64", H5Tcopy(H5T_NATIVE_INT64)},
                 {"u64", H5Tcopy(H5T_NATIVE_UINT64)},
                 {"bits", H5Tcopy(H5T_NATIVE_B8)},
                 {"bool", flag_type()},
                 {"c64", pair_of(H5T_NATIVE_FLOAT, H5T_NATIVE_FLOAT, "i")},
                 {"c128", pair_of(H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE, "i")},
                 {"uneven", pair_of(H5T_NATIVE_UINT8, H5T_NATIVE_DOUBLE, "i")},
                 {"lettered", pair_of(H5T_NATIVE_DOUBLE, H5T_C_S1, "i")},
                 {"record", pair_of(H5T_NATIVE_DOUBLE, H5T_NATIVE_INT32, "n")},
                 {"triple", H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &(hsize_t){3})},
                 {"ragged", H5Tvlen_create(H5T_NATIVE_DOUBLE)},
                 {"text", text_of(TEXT_BYTES)},
                 {"string", text_of(H5T_VARIABLE)}};
    size_t chosen = XXH3_64bits(word, strlen(word)) % WEFT_COUNT(types);
    for (size_t n = 0; n < WEFT_COUNT(types); n++)
        chosen = strcmp(types[n].name, word) == 0 ? n : chosen;
    for (size_t n = 0; n < WEFT_COUNT(types); n++)
        if (n != chosen)
            H5Tclose(types[n].type);
    return types[chosen].type;
}

/* An axis of more than 2^40 cells stays, since weft must refuse it at once. */
static hid_t space_of(const line *self)
{
    hsize_t extents[H5S_MAX_RANK];
    int rank = 0;
    double cells = 1, longest = 0;
    for (int n = 2; n < self->first_value - 1; n++) {
        char *end = NULL;
        const hsize_t extent = strtoull(self->words[n], &end, 10);
        if (strcmp(self->words[n], "null") == 0)
            return H5Screate(H5S_NULL);
        for (size_t axes = *end ? strlen(end) - 1 : 1; axes > 0 && rank < H5S_MAX_RANK; axes--) {
            extents[rank++] = *end ? 1 + axes % 2 : extent;
            cells *= (double)extents[rank - 1];
            longest = (double)extent > longest ? (double)extent : longest;
        }
    }
    return cells > MOST_CELLS && longest <= 0x1p40 ? H5I_INVALID_HID : H5Screate_simple(rank, extents, NULL);
}

/* Gives the type that they have in memory. */
static hid_t fill_cells(const line *self, hid_t type, void *cells)
{
    const bool is_text = H5Tget_class(type) == H5T_STRING, varies = H5Tis_variable_str(type) > 0;
    const int count = self->count - self->first_value;
    for (int n = 0; n < (is_text ? 1 : 2) * MOST_CELLS; n++) {
        const char *word = count ? self->words[self->first_value + n % count] : "0";
        if (varies)
            ((const char **)cells)[n] = word;
        else if (is_text)
            snprintf((char *)cells + n * TEXT_BYTES, TEXT_BYTES, "%s", word);
        else
            ((double *)cells)[n] = n < count ? strtod(word, NULL) : count ? ((double *)cells)[n - count] : 0;
    }
    if (H5Tget_class(type) == H5T_COMPOUND)
        return pair_of(H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE, "i");
    return H5Tcopy(is_text ? type : H5T_NATIVE_DOUBLE);
}

/* Values that HDF5 cannot convert stay zeros. */
static void add_line(hid_t file, const line *self)
{
    static double cells[2 * MOST_CELLS];
    char *path = self->words[0], *attribute = path;
    strsep(&attribute, "@");
    for (char *plus = attribute; plus && (plus = strchr(plus, '+'));)
        *plus = ' ';
    const hid_t type = type_named(self->words[1]), space = space_of(self),
                held = fill_cells(self, type, cells);
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(linking, true);
    hsize_t extents[H5S_MAX_RANK];
    double count = 1;
    for (int axis = H5Sget_simple_extent_dims(space, extents, NULL); axis-- > 0;)
        count *= (double)extents[axis];
    hid_t object = H5I_INVALID_HID;
    if (!attribute)
        object = H5Dcreate2(file, path, type, space, linking, H5P_DEFAULT, H5P_DEFAULT);
    else if (count <= MOST_CELLS)
        object = H5Acreate_by_name(file, path, attribute, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (attribute)
        H5Awrite(object, held, cells);
    else if (count <= MOST_CELLS)
        H5Dwrite(object, held, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells);
    const hid_t used[] = {object, linking, held, space, type};
    for (size_t n = 0; n < WEFT_COUNT(used); n++)
        weft_hdf5_release(used[n]);
}

void sketch_build(const char *sketch_path, const char *hdf5_path)
{
    weft_hdf5_enter();
    char *text = scratch_read(sketch_path);
    const hid_t file = H5Fcreate(hdf5_path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(file >= 0); /* so the last reading has closed it */
    for (char *rest = text; rest;) {
        line own = {0};
        for (char *words = strsep(&rest, "\n"); words && own.count < MOST_WORDS;) {
            char *word = strsep(&words, " ");
            if (word[0])
                own.words[own.count++] = word;
            if (!own.first_value && strcmp(word, "=") == 0)
                own.first_value = own.count;
        }
        if (own.first_value > 2)
            add_line(file, &own);
    }
    H5Fclose(file);
    free(text);
}
