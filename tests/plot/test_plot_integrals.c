/* The pictures of projector integrals, from two atoms with one and two orbitals. */
#include <math.h>

#include "plot/plot_testing.h"
#include "plot/read/results.h"
#include "support/scratch.h"
#include "support/testing.h"

#define RESULT "run/result.h5"

static weft_arena arena;

static weft_status read_h(double second_atom, weft_figure *figure, weft_error *err)
{
    weft_results results;
    plot_write_dataset(RESULT, "atoms/norb", SHAPE(2), (double[]){1, 2});
    plot_write_dataset(RESULT, "atoms/nproj", SHAPE(2), (double[]){1, 1});
    plot_write_dataset(RESULT, "blocks/key", SHAPE(2, 5), (double[]){0, 1, 0, 0, 0, 0, second_atom, 1, 0, 0});
    plot_write_dataset(RESULT, "blocks/H", SHAPE(2, 4, 2),
                       (double[]){1, 1, 1, 1, 0, 0, 0, 0, 1, 0, 3, 0, -1, 0, 0, 4});
    assert_ok(weft_results_find(&arena, "run", &results, err), err);
    assert_true(weft_results_dataset(&results, "blocks/key")->is_repeat);
    *figure = (weft_figure){.arena = &arena};
    const weft_status status =
        weft_plot_result_read(weft_results_dataset(&results, "blocks/H"), &(weft_view){0}, figure, err);
    weft_results_release(&results);
    return status;
}

static void h_is_summed_over_cells_and_followed_in_time(void **state)
{
    (void)state;
    weft_figure figure;
    weft_error err;
    assert_ok(read_h(1, &figure, &err), &err);
    assert_int_equal(figure.panels.count, 2);
    const weft_slice_block *first_row = figure.panels.items[0]->slice.blocks;
    assert_true(fabs(first_row[1].greatest - 0) < 1e-14);
    assert_true(fabs(first_row[2].greatest - 5) < 1e-14);
    const weft_plot_point *norms = figure.panels.items[1]->curves.items[0]->points.items;
    assert_true(fabs(norms[0].y - 2) < 1e-14);
    assert_true(fabs(norms[1].y - sqrt(27)) < 1e-14);
}

static void a_key_of_no_atom_is_refused(void **state)
{
    (void)state;
    weft_figure figure;
    weft_error err;
    assert_int_equal(read_h(2, &figure, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "not laid out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(h_is_summed_over_cells_and_followed_in_time),
        scratch_test(a_key_of_no_atom_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
