/* A movie: frames of one field over a box. */
#ifndef WEFT_FDTD_MOVIE_H
#define WEFT_FDTD_MOVIE_H

#include <limits.h>

#include "stages/case.h"
#include "stages/fdtd/grid.h"

/* In place of a component's axis. */
enum { FDTD_MAGNITUDE = 3 };

typedef struct {
    char file_stem[NAME_MAX + 1];
    char dataset[64]; /* the frame's name in the graph and in result.h5 */
    fdtd_component shown;
    fdtd_box box;
    int64_t first_step, stride, frame_count;
} fdtd_movie;

/* Stages the movie's HDF5 and XDMF files. */
weft_status weft_fdtd_write_movie(const fdtd_movie *movie, const fdtd_grid *grid, double dt,
                                  const char *result_path, weft_output *output, weft_error *err);

#endif
