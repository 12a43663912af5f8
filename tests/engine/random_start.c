#include <hdf5.h>

#include "engine/random_graph.h"
#include "support/engine.h"
#include "support/testing.h"

static void write_values(hid_t file, const char *name, hid_t type, int rank, const int *shape,
                         const double *values)
{
    hsize_t extents[4];
    for (int axis = 0; axis < rank; axis++)
        extents[axis] = (hsize_t)shape[axis];
    const hid_t space = H5Screate_simple(rank, extents, NULL);
    const hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Dclose(dataset);
    H5Sclose(space);
}

void random_graph_write_start(const random_graph *graph)
{
    random_graph empty = *graph;
    empty.top.child_count = 0;
    const random_answer start = random_graph_answer(&empty);
    const hid_t file = H5Fcreate("start.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (int field = 0; field < FIELDS; field++)
        write_values(file, formatted("f%d", field),
                     graph->is_f64[field] ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT, graph->rank, graph->shape,
                     start.fields[field]);
    write_values(file, "material", H5T_NATIVE_UINT8, graph->rank, graph->shape, start.material);
    write_values(file, "factors", H5T_NATIVE_FLOAT, 1, (const int[]){3}, (const double[]){1, 0.75, 0.5});
    write_values(file, "scalar", H5T_NATIVE_DOUBLE, 0, NULL, &start.scalar);
    write_values(file, "series", H5T_NATIVE_FLOAT, 1, (const int[]){MOST_PASSES}, start.series);
    write_values(file, "counter", H5T_NATIVE_INT32, 0, NULL, &(double){start.counter});
    assert_true(H5Fclose(file) >= 0);
}
