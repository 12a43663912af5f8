/* Buffers of one shape and frame count share a grid, with a point for each cell and the last axis as x.
 * Every grid is written with three axes, as readers disagree about the plane of one with two. */
#include "weft/result.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "io/hdf5_library.h"

enum { GRID_RANK = 3 };

static const char *const number_types[] = {
    [WEFT_F32] = "Float", [WEFT_F64] = "Float", [WEFT_U8] = "UChar", [WEFT_I32] = "Int", [WEFT_I64] = "Int"};

typedef struct {
    char *name; /* a buffer's, so nothing in it needs escaping */
    weft_type type;
    bool is_complex; /* which XDMF cannot describe */
    int rank;
    hsize_t along[H5S_MAX_RANK]; /* the frames, then the buffer's shape */
} series;

struct weft_xdmf {
    series *items; /* in the order of their names */
    size_t count;
};

static bool has_grid(const series *buffer)
{
    for (int axis = 0; axis < buffer->rank; axis++)
        if (buffer->along[axis] == 0)
            return false;
    return !buffer->is_complex && buffer->rank > 1 && buffer->rank <= GRID_RANK + 1;
}

static bool share_grid(const series *a, const series *b)
{
    return a->rank == b->rank && memcmp(a->along, b->along, (size_t)a->rank * sizeof a->along[0]) == 0;
}

static weft_status check(int64_t result, weft_error *err)
{
    return result < 0 ? weft_hdf5_fail(err, WEFT_FAILED, "cannot read") : WEFT_OK;
}

static weft_status read_type(hid_t dataset, series *buffer, weft_error *err)
{
    const hid_t stored = H5Dget_type(dataset);
    WEFT_TRY(check(stored, err));
    const bool is_complex = H5Tget_class(stored) == H5T_COMPOUND;
    size_t type = 0;
    while (type < WEFT_COUNT(number_types) && H5Tequal(stored, weft_hdf5_type((weft_type)type)) <= 0)
        type++;
    weft_hdf5_release(stored);
    buffer->is_complex = is_complex;
    if (type == WEFT_COUNT(number_types) && !is_complex)
        return weft_fail(err, WEFT_FAILED, "frames/%s: has a type that no buffer has", buffer->name);
    buffer->type = is_complex ? WEFT_F64 : (weft_type)type;
    return WEFT_OK;
}

static weft_status read_form(hid_t group, series *buffer, weft_error *err)
{
    const hid_t dataset = H5Dopen2(group, buffer->name, H5P_DEFAULT);
    WEFT_TRY(check(dataset, err));
    const hid_t space = H5Dget_space(dataset);
    buffer->rank = H5Sget_simple_extent_dims(space, buffer->along, NULL);
    weft_status status = check(buffer->rank, err);
    if (status == WEFT_OK)
        status = read_type(dataset, buffer, err);
    weft_hdf5_release(space);
    weft_hdf5_release(dataset);
    return status;
}

static weft_status read_name(hid_t group, hsize_t index, char **name, weft_error *err)
{
    const ssize_t length =
        H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, index, NULL, 0, H5P_DEFAULT);
    WEFT_TRY(check(length, err));
    const size_t size = (size_t)length + 1;
    *name = malloc(size);
    if (!*name)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a dataset's name");
    return check(H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, index, *name, size, H5P_DEFAULT),
                 err);
}

static weft_status read_group(hid_t group, weft_xdmf *xdmf, weft_error *err)
{
    H5G_info_t facts;
    WEFT_TRY(check(H5Gget_info(group, &facts), err));
    if (facts.nlinks == 0)
        return WEFT_OK;
    xdmf->items = calloc(facts.nlinks, sizeof *xdmf->items);
    if (!xdmf->items)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the list of frames");
    for (hsize_t index = 0; index < facts.nlinks; index++) {
        series buffer = {0};
        weft_status status = read_name(group, index, &buffer.name, err);
        if (status == WEFT_OK)
            status = read_form(group, &buffer, err);
        if (status == WEFT_OK && has_grid(&buffer))
            xdmf->items[xdmf->count++] = buffer;
        else
            free(buffer.name);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}

static weft_status read_file(hid_t file, weft_xdmf *xdmf, weft_error *err)
{
    const htri_t has_frames = H5Lexists(file, "/frames", H5P_DEFAULT);
    if (has_frames <= 0)
        return check(has_frames, err);
    const hid_t group = H5Oopen(file, "/frames", H5P_DEFAULT);
    WEFT_TRY(check(group, err));
    /* In a result without frames, an output may have that name. */
    const weft_status status = H5Iget_type(group) == H5I_GROUP ? read_group(group, xdmf, err) : WEFT_OK;
    weft_hdf5_release(group);
    return status;
}

weft_status weft_xdmf_create(const char *result_path, weft_xdmf **out, weft_error *err)
{
    weft_xdmf *xdmf = calloc(1, sizeof *xdmf);
    if (!xdmf)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the list of frames", result_path);
    weft_hdf5_enter();
    const hid_t access = weft_hdf5_access(), file = H5Fopen(result_path, H5F_ACC_RDONLY, access);
    weft_status status = check(file, err);
    if (status == WEFT_OK)
        status = read_file(file, xdmf, err);
    weft_hdf5_release(file);
    weft_hdf5_release(access);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", result_path);
    if (status != WEFT_OK || xdmf->count == 0) {
        weft_xdmf_destroy(xdmf);
        xdmf = NULL;
    }
    *out = xdmf;
    return status;
}

void weft_xdmf_destroy(weft_xdmf *xdmf)
{
    if (!xdmf)
        return;
    for (size_t n = 0; n < xdmf->count; n++)
        free(xdmf->items[n].name);
    free(xdmf->items);
    free(xdmf);
}

static void print_shape(FILE *file, const series *buffer)
{
    for (int axis = 1; axis < buffer->rank; axis++)
        fprintf(file, "%s%llu", axis > 1 ? " " : "", (unsigned long long)buffer->along[axis]);
}

static void print_grid_shape(FILE *file, const series *buffer)
{
    for (int axes = buffer->rank - 1; axes < GRID_RANK; axes++)
        fputs("1 ", file);
    print_shape(file, buffer);
}

static void print_format(FILE *file, weft_type type)
{
    fprintf(file, "Format=\"HDF\" NumberType=\"%s\" Precision=\"%zu\"", number_types[type],
            weft_type_size(type));
}

static void print_dataset_shape(FILE *file, const series *buffer)
{
    fprintf(file, "%llu ", (unsigned long long)buffer->along[0]);
    print_shape(file, buffer);
}

/* The start, stride and count of one frame. */
static void print_selection(FILE *file, const series *buffer, unsigned long long frame, char separator)
{
    fprintf(file, "%llu", frame);
    for (int axis = 1; axis < buffer->rank; axis++)
        fputs(" 0", file);
    for (int axis = 0; axis < buffer->rank; axis++)
        fprintf(file, "%c1", axis == 0 ? separator : ' ');
    fprintf(file, "%c1 ", separator);
    print_shape(file, buffer);
}

/* The slab is given twice: VTK's XDMF 3 reader takes the item's text, and its XDMF 2 reader the children.
 * Both know ItemType="HyperSlab", but the former then drops the array; it ignores the older spelling, Type.
 */
static void print_attribute(FILE *file, const series *buffer, unsigned long long frame,
                            const char *result_name)
{
    fprintf(file, "    <Attribute Name=\"%s\" AttributeType=\"Scalar\" Center=\"Node\">\n", buffer->name);
    fputs("     <DataItem Type=\"HyperSlab\" ", file);
    print_format(file, buffer->type);
    fputs(" Dimensions=\"", file);
    print_grid_shape(file, buffer);
    fprintf(file, "\">%s:/frames/%s|", result_name, buffer->name);
    print_selection(file, buffer, frame, ':');
    fputc(':', file);
    print_dataset_shape(file, buffer);

    fprintf(file, "\n      <DataItem Format=\"XML\" NumberType=\"Int\" Dimensions=\"3 %d\">", buffer->rank);
    print_selection(file, buffer, frame, ' ');
    fputs("</DataItem>\n      <DataItem ", file);
    print_format(file, buffer->type);
    fputs(" Dimensions=\"", file);
    print_dataset_shape(file, buffer);
    fprintf(file, "\">%s:/frames/%s</DataItem>\n", result_name, buffer->name);
    fputs("     </DataItem>\n    </Attribute>\n", file);
}

static void print_mesh(FILE *file, const series *buffer)
{
    fputs("    <Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"", file);
    print_grid_shape(file, buffer);
    fputs("\"/>\n"
          "    <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n"
          "     <DataItem Format=\"XML\" Dimensions=\"3\">0 0 0</DataItem>\n"
          "     <DataItem Format=\"XML\" Dimensions=\"3\">1 1 1</DataItem>\n"
          "    </Geometry>\n",
          file);
}

/* A grid is named after the first of its buffers. */
static void print_collection(FILE *file, const weft_xdmf *xdmf, const series *first, const char *result_name)
{
    fprintf(file, "  <Grid Name=\"%s\" GridType=\"Collection\" CollectionType=\"Temporal\">\n", first->name);
    for (unsigned long long frame = 0; frame < first->along[0]; frame++) {
        fprintf(file, "   <Grid Name=\"%s\" GridType=\"Uniform\">\n    <Time Value=\"%llu\"/>\n", first->name,
                frame);
        print_mesh(file, first);
        for (const series *buffer = first; buffer < xdmf->items + xdmf->count; buffer++)
            if (share_grid(buffer, first))
                print_attribute(file, buffer, frame, result_name);
        fputs("   </Grid>\n", file);
    }
    fputs("  </Grid>\n", file);
}

static bool is_first_of_grid(const weft_xdmf *xdmf, const series *buffer)
{
    for (const series *earlier = xdmf->items; earlier < buffer; earlier++)
        if (share_grid(earlier, buffer))
            return false;
    return true;
}

weft_status weft_xdmf_save(const weft_xdmf *xdmf, const char *path, const char *result_name, weft_error *err)
{
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(path, &file, err));
    fputs("<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n <Domain>\n", file);
    for (size_t n = 0; n < xdmf->count; n++)
        if (is_first_of_grid(xdmf, &xdmf->items[n]))
            print_collection(file, xdmf, &xdmf->items[n], result_name);
    fputs(" </Domain>\n</Xdmf>\n", file);
    return weft_file_finish(file, path, err);
}
