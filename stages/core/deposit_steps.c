/* The two bodies that core.deposit chooses between. */
#include <string.h>

#include "stages/core/deposit.h"

extern const char weft_kernels_cl_core_deposit_points_cl[], weft_kernels_cl_core_deposit_lattice_cl[];

const int weft_deposit_tile[3] = {4, 4, 32};

#define SUMS_PORT                                                                                            \
    {                                                                                                        \
        "sums", "The grid, in units of unit / 2^61", WEFT_WRITE, .whole_axes = 3, .sharing = WEFT_ACCUMULATE \
    }
#define UNIT_PORT                                                            \
    {                                                                        \
        "unit", "At least the sum of the weights' moduli", .mode = WEFT_READ \
    }

const weft_stage weft_stage_core_deposit_points = {
    .name = "core.deposit_points",
    .summary = "A step of core.deposit: adds particles at any positions to a grid in fixed point",
    .source = "core/deposit_points.cl",
    .text = weft_kernels_cl_core_deposit_points_cl,
    .entry = "deposit_points",
    .ports =
        (const weft_port[]){
            SUMS_PORT,
            UNIT_PORT,
            {"weight", "The particle's weight", .mode = WEFT_READ},
            {"x", "Its position along axis 0, in cells", .mode = WEFT_READ},
            {"y", "Along axis 1", .mode = WEFT_READ},
            {"z", "Along axis 2", .mode = WEFT_READ},
            {0},
        },
    .params =
        (const weft_param[]){
            {"linear", "1 for cloud-in-cell, 0 for the nearest point", "1"},
            {"drops", "1 to drop what falls outside, 0 for a periodic grid", "0"},
            {0},
        },
};

static weft_status define_tile(const weft_stage_use *use, FILE *to, weft_error *err)
{
    enum { SUMS, UNIT, WEIGHT, X, MOST_UNROLLED = 64 };
    for (int axis = 0; axis < 3; axis++) {
        if (memcmp(use->views[X + axis].shape, use->views[SUMS].shape, 3 * sizeof(int64_t)) != 0)
            return weft_fail(err, WEFT_BAD_INPUT, "each displacement must have the grid's shape");
        if (use->views[WEIGHT].shape[axis] < use->views[SUMS].shape[axis])
            return weft_fail(err, WEFT_BAD_INPUT,
                             "the lattice of weights must be at least as fine as the grid");
        fprintf(to, "#define TILE_%c %d\n", "XYZ"[axis], weft_deposit_tile[axis]);
    }
    const bool is_small =
        weft_array_count(&use->views[WEIGHT]) / MOST_UNROLLED <= weft_array_count(&use->views[SUMS]);
    fprintf(to, "#define MEMBER_LOOP \"unroll%s\"\n", is_small ? "" : " 1");
    return WEFT_OK;
}

const weft_stage weft_stage_core_deposit_lattice = {
    .name = "core.deposit_lattice",
    .summary = "A step of core.deposit: adds a displaced lattice to a periodic grid in fixed point",
    .source = "core/deposit_lattice.cl",
    .text = weft_kernels_cl_core_deposit_lattice_cl,
    .entry = "deposit_lattice",
    .ports =
        (const weft_port[]){
            SUMS_PORT,
            UNIT_PORT,
            {"weight", "The lattice of weights", WEFT_READ, .whole_axes = 3},
            {"x", "Each grid cell's displacement along axis 0, in cells", WEFT_READ, .whole_axes = 3},
            {"y", "Along axis 1", WEFT_READ, .whole_axes = 3},
            {"z", "Along axis 2", WEFT_READ, .whole_axes = 3},
            {0},
        },
    .params = (const weft_param[]){{"origins", "1 if the lattice's first point is the grid's", "0"}, {0}},
    .define = define_tile,
};
