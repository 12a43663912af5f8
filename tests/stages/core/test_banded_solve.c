/* A solution is right if the matrix takes it back to the right side. */
#include <math.h>
#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { ROWS = 23, LINES = 11 };

static const struct system {
    const char *name;
    int diagonals, below;
    const char *diagonal; /* the main one, among entries between -1 and 1 */
    int pivot;
    weft_shape shape;
} systems[] = {
    {"tridiagonal without pivoting", 3, 1, "3", 0, WEFT_SHAPE_CPU},
    {"zeros on the diagonal of an uneven band", 6, 2, "0", 1, WEFT_SHAPE_CPU},
    {"lower triangular, in the GPU shape", 3, 2, "0.9", 1, WEFT_SHAPE_GPU},
};

/* Each line has a matrix of its own, with NaN in the entries that lie outside it. */
static void solves_each_line(void **state)
{
    const struct system *row = *state;
    trial run = trial_of(
        formatted(
            "{'weft': 1, 'params': {'n': %d, 'lines': %d, 'below': %d}, 'buffers': {"
            " 'A': {'type': 'f64', 'shape': [%d, 'n', 'lines']}, 'b': {'type': 'f64', 'shape': ['n', "
            "'lines']},"
            " 'x': {'type': 'f64', 'shape': ['n', 'lines']}}, 'nodes': ["
            "{'stage': 'map', 'let': {'column': 'j + i - below'}, 'set': {'A':"
            " 'where(column < 0 || column >= n, sqrt(-1 - i), where(i == below, %s, 2 * uniform(1) - 1))'}},"
            "{'stage': 'map', 'set': {'b': 'uniform(2)'}},"
            "{'stage': 'core.banded_solve', 'params': {'below': 'below', 'pivot': %d},"
            " 'buffers': {'bands': 'A[:, :, j]', 'rhs': 'b[:, j]', 'solution': 'x[:, j]'}}],"
            "'outputs': ['A', 'b', 'x']}",
            ROWS, LINES, row->below, row->diagonals, row->diagonal, row->pivot),
        (weft_plan_options){.shape = row->shape});
    double *a = trial_result("A", (size_t)row->diagonals * ROWS * LINES);
    double *b = trial_result("b", (size_t)ROWS * LINES), *x = trial_result("x", (size_t)ROWS * LINES);
    for (int line = 0; line < LINES; line++) {
        double largest = 1;
        for (int n = 0; n < ROWS; n++)
            largest = fmax(largest, fabs(x[n * LINES + line]));
        for (int n = 0; n < ROWS; n++) {
            double residual = -b[n * LINES + line];
            for (int d = 0, column = n - row->below; d < row->diagonals; d++, column++)
                if (column >= 0 && column < ROWS)
                    residual += a[(d * ROWS + n) * LINES + line] * x[column * LINES + line];
            assert_close(residual / largest, 0, 1e-14);
        }
    }
    free(a);
    free(b);
    free(x);
    trial_release(&run);
}

/* sin(pi (n + 1) / (ROWS + 1)) is an eigenvector of the second difference. */
static void solves_shifted_lines_in_place_along_the_last_axis(void **state)
{
    (void)state;
    trial run = trial_of(
        formatted("{'weft': 1, 'params': {'n': %d}, 'buffers': {'A': {'type': 'f32', 'shape': [3, 'n']},"
                  " 'u': {'type': 'f32', 'shape': [%d, 'n']}}, 'nodes': ["
                  "{'stage': 'map', 'set': {'A': 'where(i == 1, 2, -1)'}},"
                  "{'stage': 'map', 'set': {'u': 'sin(pi * (j + 1) / (n + 1))'}},"
                  "{'stage': 'core.banded_solve', 'buffers':"
                  " {'bands': 'A[:, :]', 'rhs': 'u[i, :]', 'solution': 'u[i, :]', 'shift': '1 + i'}}], "
                  "'outputs': ['u']}",
                  ROWS, LINES),
        (weft_plan_options){0});
    double *u = trial_result("u", (size_t)ROWS * LINES);
    const double angle = M_PI / (ROWS + 1);
    for (int line = 0; line < LINES; line++)
        for (int n = 0; n < ROWS; n++)
            assert_close(u[line * ROWS + n], sin(angle * (n + 1)) / (3 + line - 2 * cos(angle)), 1e-6);
    free(u);
    trial_release(&run);
}

static void refuses_what_is_no_banded_system(void **state)
{
    (void)state;
    static const struct {
        int diagonals, length, rows;
        const char *type, *params, *message;
    } refusals[] = {
        {3, 8, 9, "f64", "", "expected one length"},   {4, 8, 8, "f64", "", "\"below\" must say"},
        {3, 8, 8, "f64", "'below': 3", "from 0 to 2"}, {3, 8, 8, "f64", "'below': 0.5", "whole number"},
        {35, 8, 8, "f64", "", "expected 1 to 33"},     {3, 20000, 20000, "f64", "", "the limit is 16384"},
        {3, 8, 8, "i32", "", "expected f32 or f64"},
    };
    for (size_t i = 0; i < WEFT_COUNT(refusals); i++) {
        trial run = {0};
        const char *graph = formatted(
            "{'weft': 1, 'buffers': {'A': {'type': 'f64', 'shape': [%d, %d]}, 'u': {'type': '%s', 'shape': "
            "[%d]}},"
            "'nodes': [{'stage': 'core.banded_solve', 'params': {%s},"
            " 'buffers': {'bands': 'A[:, :]', 'rhs': 'u[:]', 'solution': 'u[:]'}}], 'outputs': ['u']}",
            refusals[i].diagonals, refusals[i].length, refusals[i].type, refusals[i].rows,
            refusals[i].params);
        assert_int_equal(trial_load(&run, graph, NULL), WEFT_BAD_INPUT);
        assert_contains(run.err.message, refusals[i].message);
        trial_release(&run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_row(solves_each_line, &systems[0]),
        scratch_row(solves_each_line, &systems[1]),
        scratch_row(solves_each_line, &systems[2]),
        scratch_test(solves_shifted_lines_in_place_along_the_last_axis),
        scratch_test(refuses_what_is_no_banded_system),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
