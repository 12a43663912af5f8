#include "stages/core/banded.h"

#include <inttypes.h>
#include <math.h>

extern const char weft_kernels_cl_core_banded_rows_cl[], weft_kernels_cl_core_banded_solve_cl[];

enum { BANDS, RHS, SOLUTION };
enum { BELOW, PIVOT };

/* A line's factors are private arrays, which must fit a thread's stack in any shape. */
enum { MOST_DIAGONALS = 33, MOST_ENTRIES = 1 << 16 };

void weft_banded_define_rows(FILE *to, int below, int above, int sides)
{
    fprintf(to, "#define BELOW %d\n#define ABOVE %d\n#define SIDES %d\n#line 1 \"core/banded_rows.cl\"\n%s",
            below, above, sides, weft_kernels_cl_core_banded_rows_cl);
}

static weft_status check_views(const weft_array *views, weft_error *err)
{
    const int64_t diagonals = views[BANDS].shape[0], rows = views[RHS].shape[0];
    if (views[BANDS].shape[1] != rows || views[SOLUTION].shape[0] != rows)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "the lines of rhs have %" PRId64 " cells, those of solution %" PRId64
                         " and the diagonals %" PRId64 "; expected one length",
                         rows, views[SOLUTION].shape[0], views[BANDS].shape[1]);
    if (diagonals < 1 || diagonals > MOST_DIAGONALS)
        return weft_fail(err, WEFT_BAD_INPUT, "bands has %" PRId64 " diagonals; expected 1 to %d", diagonals,
                         MOST_DIAGONALS);
    if (rows * (diagonals + 1) > MOST_ENTRIES)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "the lines have %" PRId64 " cells, and with %" PRId64
                         " diagonals the limit is %" PRId64,
                         rows, diagonals, MOST_ENTRIES / (diagonals + 1));
    if (weft_type_is_integer(views[SOLUTION].type))
        return weft_fail(err, WEFT_BAD_INPUT, "solution has type %s; expected f32 or f64",
                         weft_type_names[views[SOLUTION].type]);
    return WEFT_OK;
}

static weft_status define(const weft_stage_use *use, FILE *to, weft_error *err)
{
    WEFT_TRY(check_views(use->views, err));
    const int diagonals = (int)use->views[BANDS].shape[0];
    const double given = use->params[BELOW], below = given == -1 ? (diagonals - 1) / 2.0 : given;
    if (given == -1 && below != floor(below))
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "bands has %d diagonals, so the param \"below\" must say how many lie under the main one",
            diagonals);
    if (!(below >= 0 && below < diagonals && below == floor(below)))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "\"below\" is %g; expected a constant whole number from 0 to %d", below,
                         diagonals - 1);
    if (isnan(use->params[PIVOT]))
        return weft_fail(err, WEFT_BAD_INPUT, "\"pivot\" may not depend on a loop index");
    fprintf(to, "#define PIVOTS %d\n", use->params[PIVOT] != 0);
    weft_banded_define_rows(to, (int)below, diagonals - 1 - (int)below, 1);
    return WEFT_OK;
}

const weft_stage weft_stage_banded_solve = {
    .name = "core.banded_solve",
    .summary = "Solve a banded linear system on each line along one axis",
    .source = "core/banded_solve.cl",
    .text = weft_kernels_cl_core_banded_solve_cl,
    .entry = "banded_solve",
    .ports =
        (const weft_port[]){
            [BANDS] = {"bands", "The matrix by diagonal, lowest first, and row", WEFT_READ, .whole_axes = 2},
            [RHS] = {"rhs", "The right side", WEFT_READ, .whole_axes = 1},
            [SOLUTION] = {"solution", "May be the same as rhs", WEFT_WRITE, .whole_axes = 1},
            {"shift", "Added to the main diagonal: one value for each line", WEFT_READ, .is_optional = true},
            {0},
        },
    .params =
        (const weft_param[]){
            [BELOW] = {"below", "Diagonals under the main one; -1 for as many as above it", "-1"},
            [PIVOT] = {"pivot", "0 exchanges no rows, which is faster if the diagonal dominates", "1"},
            {0},
        },
    .define = define,
};
