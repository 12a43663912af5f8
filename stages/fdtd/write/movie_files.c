/* A movie's files: its frames, copied from result.h5 a slab at a time, and their description in XDMF. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "io/result_file.h"
#include "stages/fdtd/movie.h"

typedef struct {
    const fdtd_movie *movie;
    const fdtd_grid *grid;
    double dt;
    weft_error *err;
} movie_writer;

typedef struct {
    weft_result_file *result, *file;
    void *slab;
} frame_copy;

static double frame_time(const movie_writer *writer, int64_t frame)
{
    return (double)(writer->movie->first_step + frame * writer->movie->stride) * writer->dt;
}

static weft_status write_times(const movie_writer *writer, const frame_copy *copy)
{
    const int64_t frames = writer->movie->frame_count;
    const weft_dataset times = {"Time", WEFT_F32, .rank = 1, .shape = {frames}};
    for (weft_slab slab = {&times, frames, .rows = frames, .data = copy->slab}; !slab.is_last;) {
        weft_slab_next(&slab);
        for (int64_t n = 0; n < slab.count; n++)
            ((float *)copy->slab)[n] = (float)frame_time(writer, slab.first + n);
        WEFT_TRY(weft_result_file_write(copy->file, &slab, writer->err));
    }
    return WEFT_OK;
}

/* Not by H5Ocopy, which crashes on a full disk. */
static weft_status copy_frames(const movie_writer *writer, const weft_dataset *data, const frame_copy *copy)
{
    const fdtd_movie *movie = writer->movie;
    char name[sizeof "frames/" + sizeof movie->dataset];
    snprintf(name, sizeof name, "frames/%s", movie->dataset);
    weft_dataset source = *data;
    source.name = name;
    WEFT_TRY(weft_result_file_add(copy->file, data, writer->err));
    for (weft_slab slab = {data, movie->frame_count, .rows = movie->frame_count, .data = copy->slab};
         !slab.is_last;) {
        weft_slab_next(&slab);
        weft_slab stored = slab;
        stored.dataset = &source;
        WEFT_TRY(weft_result_file_read(copy->result, &stored, copy->slab, writer->err));
        WEFT_TRY(weft_result_file_write(copy->file, &slab, writer->err));
    }
    return write_times(writer, copy);
}

static weft_status write_frames(const movie_writer *writer, const char *result_path, const char *path)
{
    const int *lo = writer->movie->box.lo, *hi = writer->movie->box.hi;
    const weft_dataset data = {"data", WEFT_F32, .grows = true, .rank = 4,
                               .shape = {1, hi[2] - lo[2], hi[1] - lo[1], hi[0] - lo[0]}};
    frame_copy copy = {.slab = malloc(WEFT_SLAB_BYTES)};
    weft_status status = copy.slab ? weft_result_file_open(result_path, &copy.result, writer->err)
                                   : weft_fail(writer->err, WEFT_NO_MEMORY, "%s: out of memory", path);
    if (status == WEFT_OK)
        status = weft_result_file_create(path, &copy.file, writer->err);
    if (status == WEFT_OK)
        status = copy_frames(writer, &data, &copy);
    free(copy.slab);
    weft_result_file *const opened[] = {copy.file, copy.result};
    for (size_t n = 0; n < WEFT_COUNT(opened); n++) {
        weft_error later;
        const weft_status closed =
            weft_result_file_close(opened[n], status == WEFT_OK ? writer->err : &later);
        status = status == WEFT_OK ? closed : status;
    }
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
