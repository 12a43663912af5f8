/* Movies. At a frame's step, a map cuts it out in z, y, x order, and a write node streams it to the disk. */
#include <inttypes.h>

#include "stages/fdtd/lower/lower.h"

static const char *sample(const fdtd_builder *builder, const fdtd_movie *movie, int axis)
{
    const char *indices[3];
    for (int along = 0; along < 3; along++)
        indices[along] =
            weft_fdtd_index(builder, 2 - along, movie->box.lo[along] - builder->stored.lo[along]);
    return FDTD_TEXT(builder, "%s[%s, %s, %s]",
                     weft_fdtd_field_name((fdtd_component){movie->shown.field, axis}), indices[0], indices[1],
                     indices[2]);
}

static void add_cut(fdtd_builder *builder, const fdtd_movie *movie)
{
    const char *name = movie->dataset;
    if (movie->shown.axis != FDTD_MAGNITUDE) {
        weft_builder_map(builder->graph, name, name, sample(builder, movie, movie->shown.axis));
        return;
    }
    json_t *map = weft_builder_map(builder->graph, name, name, "sqrt(x * x + y * y + z * z)");
    for (int axis = 0; axis < 3; axis++)
        weft_builder_define(builder->graph, map, "let", FDTD_TEXT(builder, "%c", 'x' + axis),
                            sample(builder, movie, axis));
}

static void add_movie(fdtd_builder *builder, const fdtd_movie *movie)
{
    weft_array frame = {.type = WEFT_F32, .rank = 3};
    for (int axis = 0; axis < 3; axis++)
        frame.shape[2 - axis] = movie->box.hi[axis] - movie->box.lo[axis];
    weft_builder_buffer(builder->graph, movie->dataset, frame);

    const char *when =
        FDTD_TEXT(builder, "n %% %" PRId64 " == 0 && n >= %" PRId64 " && n < %" PRId64, movie->stride,
                  movie->first_step, movie->first_step + movie->frame_count * movie->stride);
    /* A loop of one pass keeps the cut out of the tiles, which its transpose would spoil, also where frames
     * follow each other step by step. */
    json_t *outer = builder->graph->nodes;
    json_t *loop =
        weft_builder_loop(builder->graph, FDTD_TEXT(builder, "%s frame", movie->dataset), "1", "once");
    add_cut(builder, movie);
    json_t *write =
        weft_builder_node(builder->graph, FDTD_TEXT(builder, "write %s", movie->dataset), "write");
    weft_builder_set(builder->graph, write, "buffers", json_pack("[s]", movie->dataset));
    builder->graph->nodes = outer;
    weft_builder_set_text(builder->graph, loop, "when", when);
}

void weft_fdtd_lower_movies(fdtd_builder *builder)
{
    for (size_t i = 0; i < builder->model->movie_count; i++)
        add_movie(builder, &builder->model->movies[i]);
}
