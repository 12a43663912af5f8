#include "plot/plot_testing.h"

#include <cairo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/hdf5_library.h"
#include "plot/figure.h"
#include "support/scratch.h"
#include "support/testing.h"

void plot_write_dataset(const char *path, const char *name, int rank, const int64_t *shape,
                        const double *values)
{
    mkdir("run", 0777);
    hsize_t extents[H5S_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        extents[axis] = (hsize_t)shape[axis];
    weft_hdf5_enter();
    const hid_t file = scratch_exists(path) ? H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT)
                                            : H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(rank, extents, NULL), linking = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(linking, true);
    const hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, linking, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(dataset >= 0);
    assert_true(!values || H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    weft_hdf5_release(dataset);
    weft_hdf5_release(linking);
    weft_hdf5_release(space);
    weft_hdf5_release(file);
}

static cairo_surface_t *load(const char *png)
{
    cairo_surface_t *image = cairo_image_surface_create_from_png(png);
    assert_int_equal(cairo_surface_status(image), CAIRO_STATUS_SUCCESS);
    return image;
}

static const uint32_t *row_of(cairo_surface_t *image, int y)
{
    return (const uint32_t *)(cairo_image_surface_get_data(image) +
                              y * cairo_image_surface_get_stride(image));
}

plot_patch plot_find_colour(const char *png, uint32_t colour, double right_limit)
{
    cairo_surface_t *image = load(png);
    plot_patch patch = {.left = INFINITY};
    const int width = (int)fmin(cairo_image_surface_get_width(image), right_limit * WEFT_PLOT_DENSITY);
    for (int row = 0; row < cairo_image_surface_get_height(image); row++) {
        const uint32_t *pixels = row_of(image, row);
        for (int column = 0; column < width; column++) {
            if ((pixels[column] & 0xffffff) != colour)
                continue;
            const double x = (column + 0.5) / WEFT_PLOT_DENSITY, y = (row + 0.5) / WEFT_PLOT_DENSITY;
            if (patch.count++ == 0) {
                patch.top = y;
                patch.x_at_top = x;
            }
            patch.bottom = y;
            patch.x_at_bottom = x;
            patch.left = fmin(patch.left, x);
            patch.right = fmax(patch.right, x);
        }
    }
    cairo_surface_destroy(image);
    return patch;
}

uint32_t plot_colour_at(const char *png, double x, double y)
{
    cairo_surface_t *image = load(png);
    const uint32_t colour =
        row_of(image, (int)(y * WEFT_PLOT_DENSITY))[(int)(x * WEFT_PLOT_DENSITY)] & 0xffffff;
    cairo_surface_destroy(image);
    return colour;
}

double plot_label_place(const char *svg, const char *label, char coordinate)
{
    char *text = scratch_read(svg), ending[128];
    snprintf(ending, sizeof ending, ">%s</text>", label);
    assert_contains(text, ending);
    const char *line = strstr(text, ending);
    while (line[-1] != '\n')
        line--;
    const double place = strtod(strstr(line, coordinate == 'x' ? " x=\"" : " y=\"") + strlen(" x=\""), NULL);
    free(text);
    return place;
}
