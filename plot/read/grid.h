/* A dataset of an HDF5 file, cut down to a plane or a line and read a band at a time. */
#ifndef WEFT_PLOT_READ_GRID_H
#define WEFT_PLOT_READ_GRID_H

#include "io/hdf5_arena.h"
#include "plot/read/results.h"

enum { WEFT_GRID_MOST_AXES = 8 };

/* Without edges, or with some that do not rise, an axis counts cells. */
typedef struct {
    weft_quantity quantity;
    const double *edges; /* one more than there are cells */
} weft_coordinates;

typedef struct {
    hid_t *file, *dataset; /* in holders */
    bool is_complex;       /* so values are moduli */
    int rank;              /* at least 1: a scalar has one cell */
    int64_t shape[WEFT_GRID_MOST_AXES];

    /* The caller says what the axes and the values are. */
    bool has_frames; /* along axis 0 */
    const char *axis_names[WEFT_GRID_MOST_AXES];
    int64_t first[WEFT_GRID_MOST_AXES]; /* the index of each axis's first cell */
    weft_coordinates coordinates[WEFT_GRID_MOST_AXES];
    weft_quantity value;
    weft_categories categories;
    const char *errors; /* a dataset of the same file and shape with each value's error; may be NULL */
} weft_grid;

typedef struct {
    int rank; /* at least 1 */
    int64_t shape[WEFT_GRID_MOST_AXES], count;
    double *values;
} weft_plot_numbers;

/* A whole dataset, of at most 2^26 cells. Messages name the dataset and not the file. */
weft_status weft_plot_numbers_read(weft_arena *arena, const char *path, const char *dataset,
                                   weft_plot_numbers *out, weft_error *err);

/* The caller closes *out also on failure. Messages do not name the file. */
weft_status weft_grid_open(weft_arena *arena, const char *path, const char *dataset, weft_grid *out,
                           weft_error *err);
/* Opens the dataset that grid->errors names, in the same way. */
weft_status weft_grid_open_errors(weft_arena *arena, const weft_grid *grid, weft_grid *out, weft_error *err);
void weft_grid_close(weft_grid *grid);
/* Reads `count` cells along each axis from `start`, in C order. */
weft_status weft_grid_read(const weft_grid *grid, const int64_t *start, const int64_t *count, double *out,
                           weft_error *err);

/* Adds a panel for the part that the view asks for, and below a slice with errors one for those. *frame is
 * the frame shown, or -1 if it is not just one.
 */
weft_status weft_grid_add_panel(const weft_grid *grid, const weft_view *view, weft_figure *figure,
                                int64_t *frame, weft_error *err);

#endif
