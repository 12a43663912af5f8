/* Results to draw, and ways to look at the pictures. */
#ifndef WEFT_TESTS_PLOT_TESTING_H
#define WEFT_TESTS_PLOT_TESTING_H

#include <stdint.h>

#include "support/command.h"

/* Adds a dataset of doubles, and makes the file and its folder "run" if they are missing. Without values,
 * none is stored and all read as 0. */
void plot_write_dataset(const char *path, const char *name, int rank, const int64_t *shape,
                        const double *values);
#define SHAPE(...) (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), ((int64_t[]){__VA_ARGS__})

/* Runs `weft plot run ...`, which must succeed. */
#define plot_run(...) assert_succeeds(run_weft("plot", "run", __VA_ARGS__))

/* Where a colour is in a PNG, in CSS pixels from the top left. */
typedef struct {
    int count;
    double left, right, top, bottom;
    double x_at_top, x_at_bottom;
} plot_patch;

/* Looks to the left of `right_limit` only. */
plot_patch plot_find_colour(const char *png, uint32_t colour, double right_limit);
uint32_t plot_colour_at(const char *png, double x, double y);
/* The "x" or "y" of the first text of an SVG that is exactly `label`. */
double plot_label_place(const char *svg, const char *label, char coordinate);

#endif
