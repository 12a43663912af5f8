/* A movie's files: its frames, copied from result.h5 a chunk at a time, and their description in XDMF. */
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "io/hdf5_library.h"
#include "stages/fdtd/movie.h"

typedef struct {
    const fdtd_movie *movie;
    const fdtd_grid *grid;
    double dt;
    weft_error *err;
} movie_writer;

typedef struct {
    hid_t access, result, file, space, creation, times;
} handles;

static double frame_time(const movie_writer *writer, int64_t frame)
{
    return (double)(writer->movie->first_step + frame * writer->movie->stride) * writer->dt;
}

static weft_status check(const movie_writer *writer, int64_t result)
{
    if (result >= 0)
        return WEFT_OK;
    weft_hdf5_explain(writer->err, "cannot write");
    weft_error_prefix(writer->err, "%s.h5: ", writer->movie->file_stem);
    return WEFT_FAILED;
}

static weft_status write_times(const movie_writer *writer, handles *open)
{
    weft_array times = {.type = WEFT_F64, .rank = 1, .shape = {writer->movie->frame_count}};
    open->space = H5Screate_simple(1, (hsize_t[]){(hsize_t)times.shape[0]}, NULL);
    open->creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(open->creation, false); /* equal results give equal files */
    open->times = H5Dcreate2(open->file, "Time", H5T_NATIVE_FLOAT, open->space, H5P_DEFAULT, open->creation,
                             H5P_DEFAULT);
    WEFT_TRY(check(writer, open->times));
    WEFT_TRY(weft_array_allocate(&times, writer->err));
    for (int64_t frame = 0; frame < times.shape[0]; frame++)
        ((double *)times.data)[frame] = frame_time(writer, frame);
    const weft_status status =
        check(writer, H5Dwrite(open->times, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, times.data));
    weft_array_release(&times);
    return status;
}

static weft_status fill_file(const movie_writer *writer, const char *result_path, const char *path,
                             handles *open)
{
    open->access = weft_hdf5_access();
    open->result = H5Fopen(result_path, H5F_ACC_RDONLY, open->access);
    WEFT_TRY(check(writer, open->result));
    open->file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, open->access);
    WEFT_TRY(check(writer, open->file));

    char frames[sizeof "/frames/" + sizeof writer->movie->dataset];
    snprintf(frames, sizeof frames, "/frames/%s", writer->movie->dataset);
    WEFT_TRY(check(writer, H5Ocopy(open->result, frames, open->file, "data", H5P_DEFAULT, H5P_DEFAULT)));
    WEFT_TRY(write_times(writer, open));
    return check(writer, H5Fflush(open->file, H5F_SCOPE_LOCAL));
}

static weft_status write_frames(const movie_writer *writer, const char *result_path, const char *path)
{
    weft_hdf5_enter();
    handles open = {0};
    weft_status status = fill_file(writer, result_path, path, &open);
    weft_hdf5_release(open.times);
    weft_hdf5_release(open.creation);
    weft_hdf5_release(open.space);
    if (status == WEFT_OK)
        status = check(writer, H5Fclose(open.file));
    else
        weft_hdf5_release(open.file);
    weft_hdf5_release(open.result);
    weft_hdf5_release(open.access);
    return status;
}

static void print_data_path(FILE *file, const fdtd_movie *movie)
{
    for (const char *c = movie->file_stem; *c; c++) {
        const char *entity = *c == '&' ? "&amp;" : *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : NULL;
        fputs(entity ? entity : (char[]){*c, '\0'}, file);
    }
    fputs(".h5:/data", file);
}

/* The mesh has one spacing an axis, so a graded axis gets the mean, which puts both end nodes right. */
static void print_geometry(const movie_writer *writer, FILE *file)
{
    const fdtd_box *box = &writer->movie->box;
    double origin[3], spacing[3];
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_axis *along = &writer->grid->axes[axis];
        const int first = box->lo[axis], gaps = box->hi[axis] - 1 - first;
        origin[axis] = along->origin + along->nodes[first];
        spacing[axis] =
            gaps ? (along->nodes[first + gaps] - along->nodes[first]) / gaps : along->steps[first];
    }
    fprintf(file,
            "    <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n"
            "     <DataItem Format=\"XML\" Dimensions=\"3\">%.12g %.12g %.12g</DataItem>\n"
            "     <DataItem Format=\"XML\" Dimensions=\"3\">%.12g %.12g %.12g</DataItem>\n"
            "    </Geometry>\n",
            origin[2], origin[1], origin[0], spacing[2], spacing[1], spacing[0]);
}

/* The slab is given twice: VTK's XDMF 3 reader takes the item's text, and its XDMF 2 reader the children. */
static void print_attribute(const fdtd_movie *movie, const char *shape, int64_t frame, FILE *file)
{
    static const char *const names[2][4] = {{"Ex", "Ey", "Ez", "E"}, {"Hx", "Hy", "Hz", "H"}};
    static const char format[] = "Format=\"HDF\" NumberType=\"Float\" Precision=\"4\"";
    fprintf(file,
            "    <Attribute Name=\"%s\" AttributeType=\"Scalar\" Center=\"Node\">\n"
            "     <DataItem Type=\"HyperSlab\" %s Dimensions=\"%s\">",
            names[movie->shown.field][movie->shown.axis], format, shape);
    print_data_path(file, movie);
    fprintf(file, "|%" PRId64 " 0 0 0:1 1 1 1:1 %s:%" PRId64 " %s\n", frame, shape, movie->frame_count,
            shape);
    fprintf(file,
            "      <DataItem Format=\"XML\" NumberType=\"Int\" Dimensions=\"3 4\">%" PRId64
            " 0 0 0 1 1 1 1 1 %s</DataItem>\n"
            "      <DataItem %s Dimensions=\"%" PRId64 " %s\">",
            frame, shape, format, movie->frame_count, shape);
    print_data_path(file, movie);
    fputs("</DataItem>\n     </DataItem>\n    </Attribute>\n", file);
}

static void print_description(const movie_writer *writer, FILE *file)
{
    const fdtd_movie *movie = writer->movie;
    const int *lo = movie->box.lo, *hi = movie->box.hi;
    char shape[3 * sizeof "-2147483648"];
    snprintf(shape, sizeof shape, "%d %d %d", hi[2] - lo[2], hi[1] - lo[1], hi[0] - lo[0]);
    fprintf(file,
            "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n <Domain>\n"
            "  <Grid Name=\"%s\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
            movie->dataset);
    for (int64_t frame = 0; frame < movie->frame_count; frame++) {
        fprintf(file,
                "   <Grid Name=\"%s\" GridType=\"Uniform\">\n    <Time Value=\"%.12e\"/>\n"
                "    <Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"%s\"/>\n",
                movie->dataset, frame_time(writer, frame), shape);
        print_geometry(writer, file);
        print_attribute(movie, shape, frame, file);
        fputs("   </Grid>\n", file);
    }
    fputs("  </Grid>\n </Domain>\n</Xdmf>\n", file);
}

weft_status weft_fdtd_write_movie(const fdtd_movie *movie, const fdtd_grid *grid, double dt,
                                  const char *result_path, weft_output *output, weft_error *err)
{
    const movie_writer writer = {movie, grid, dt, err};
    char name[sizeof movie->file_stem + sizeof ".xdmf"];
    const char *path;
    snprintf(name, sizeof name, "%s.h5", movie->file_stem);
    WEFT_TRY(weft_output_stage(output, name, &path, err));
    WEFT_TRY(write_frames(&writer, result_path, path));

    snprintf(name, sizeof name, "%s.xdmf", movie->file_stem);
    WEFT_TRY(weft_output_stage(output, name, &path, err));
    FILE *file;
    WEFT_TRY(weft_file_create(path, &file, err));
    print_description(&writer, file);
    return weft_file_finish(file, name, err);
}
