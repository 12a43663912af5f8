/* Movies. At a frame's step, a map cuts it out in z, y, x order, and a write node streams it to the disk. */
#include <inttypes.h>

#include "stages/fdtd/lower.h"

static fdtd_text sample(const fdtd_builder *builder, const fdtd_movie *movie, int axis)
{
    fdtd_text indices[3];
    for (int along = 0; along < 3; along++)
        indices[along] = weft_fdtd_index(2 - along, movie->box.lo[along] - builder->stored.lo[along]);
    return weft_fdtd_text("%s[%s, %s, %s]", weft_fdtd_field_name((fdtd_component){movie->shown.field, axis}),
                          indices[0].text, indices[1].text, indices[2].text);
}

static void add_cut(fdtd_builder *builder, const fdtd_movie *movie)
{
    const char *name = movie->dataset;
    if (movie->shown.axis != FDTD_MAGNITUDE) {
        weft_fdtd_add_map(builder, name, NULL, name, sample(builder, movie, movie->shown.axis).text);
        return;
    }
    json_t *map = weft_fdtd_add_map(builder, name, NULL, name, "sqrt(x * x + y * y + z * z)");
    for (int axis = 0; axis < 3; axis++)
        weft_fdtd_define(builder, map, "let", FDTD_TEXT("%c", 'x' + axis), sample(builder, movie, axis).text);
}

static void add_movie(fdtd_builder *builder, const fdtd_movie *movie)
{
    weft_array frame = {.type = WEFT_F32, .rank = 3};
    for (int axis = 0; axis < 3; axis++)
        frame.shape[2 - axis] = movie->box.hi[axis] - movie->box.lo[axis];
    weft_fdtd_add_buffer(builder, movie->dataset, frame);

    const fdtd_text when =
        weft_fdtd_text("n %% %" PRId64 " == 0 && n >= %" PRId64 " && n < %" PRId64, movie->stride,
                       movie->first_step, movie->first_step + movie->frame_count * movie->stride);
    /* A loop of one pass keeps the cut out of the tiles, which its transpose would spoil, also where frames
     * follow each other step by step. */
    json_t *outer = weft_fdtd_begin_loop(builder, FDTD_TEXT("%s frame", movie->dataset), "1", "once");
    add_cut(builder, movie);
    json_t *write = weft_fdtd_add_node(builder, FDTD_TEXT("write %s", movie->dataset), "write", NULL);
    weft_fdtd_set(builder, write, "buffers", json_pack("[s]", movie->dataset));
    builder->nodes = outer;
    weft_fdtd_set(builder, json_array_get(outer, json_array_size(outer) - 1), "when", json_string(when.text));
}

void weft_fdtd_lower_movies(fdtd_builder *builder)
{
    for (size_t i = 0; i < builder->model->movie_count; i++)
        add_movie(builder, &builder->model->movies[i]);
}
