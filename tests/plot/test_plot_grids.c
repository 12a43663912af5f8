/* What a domain's reader can ask of a grid: coordinates, errors and categories. */
#include <stdlib.h>
#include <string.h>

#include "plot/draw/colours.h"
#include "plot/plot.h"
#include "plot/plot_testing.h"
#include "plot/read/grid.h"
#include "support/scratch.h"
#include "support/testing.h"

#define RESULT "run/result.h5"

enum { LOWEST = 0x440154, HIGHEST = 0xfde725 };

static weft_status read_as_described(const weft_plot_result *result, const weft_view *view,
                                     weft_figure *figure, weft_error *err)
{
    weft_grid grid, described = *(const weft_grid *)result->details;
    WEFT_TRY(weft_grid_open(figure->arena, result->path, result->dataset, &grid, err));
    described.file = grid.file;
    described.dataset = grid.dataset;
    described.rank = grid.rank;
    described.axis_names[0] = "i";
    described.axis_names[1] = "j";
    described.value.name = "flux";
    memcpy(described.shape, grid.shape, sizeof grid.shape);
    int64_t frame;
    const weft_status status = weft_grid_add_panel(&described, view, figure, &frame, err);
    weft_grid_close(&grid);
    return status;
}

static weft_status draw(const weft_grid *described, weft_picture_format format, weft_error *err)
{
    const weft_plot_result result = {"u", RESULT, "u", described, .read = read_as_described};
    FILE *to = fopen(format == WEFT_PICTURE_PNG ? "a.png" : "a.svg", "w");
    const weft_status status =
        weft_plot_picture(&result, &(weft_plot_options){.scale = WEFT_SCALE_USUAL}, format, to, err);
    fclose(to);
    return status;
}

static void draw_both(const weft_grid *described)
{
    weft_error err;
    assert_ok(draw(described, WEFT_PICTURE_PNG, &err), &err);
    assert_ok(draw(described, WEFT_PICTURE_SVG, &err), &err);
}

static bool is_bluish(uint32_t colour)
{
    return (colour & 0xff) > (colour >> 16) + 20;
}

static void a_bar_spans_its_error_on_a_logarithmic_axis(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "u", SHAPE(3), (double[]){50, 50, 50});
    plot_write_dataset(RESULT, "sdev", SHAPE(3), (double[]){20, 10, 20});
    draw_both(&(weft_grid){.coordinates = {{{"k", .is_log = true}, (double[]){0.5, 2, 5000, 200000}}},
                           .errors = "sdev"});
    const double x = plot_label_place("a.svg", "100", 'x');
    const double upper = plot_label_place("a.svg", "60", 'y'), lower = plot_label_place("a.svg", "40", 'y');
    assert_true(is_bluish(plot_colour_at("a.png", x, upper + 3)) &&
                is_bluish(plot_colour_at("a.png", x, lower - 3)));
    assert_false(is_bluish(plot_colour_at("a.png", x, upper - 3)) ||
                 is_bluish(plot_colour_at("a.png", x, lower + 3)));
}

static void many_errors_make_a_band(void **state)
{
    (void)state;
    double values[101], errors[101];
    for (int i = 0; i <= 100; i++) {
        values[i] = 1000;
        errors[i] = 4 * i;
    }
    plot_write_dataset(RESULT, "u", SHAPE(101), values);
    plot_write_dataset(RESULT, "sdev", SHAPE(101), errors);
    draw_both(&(weft_grid){.errors = "sdev"});
    const double y = plot_label_place("a.svg", "1200", 'y') + 2;
    assert_true(is_bluish(plot_colour_at("a.png", plot_label_place("a.svg", "60", 'x') + 3, y)));
    assert_false(is_bluish(plot_colour_at("a.png", plot_label_place("a.svg", "40", 'x') + 3, y)));
}

static void uneven_cells_lie_between_their_edges(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "u", SHAPE(2, 3), (double[]){1, 1, 1, 1, 2, 1});
    draw_both(&(weft_grid){.coordinates = {{{"y", .unit = "cm"}, (double[]){100, 140, 150}},
                                           {{"x", .unit = "cm"}, (double[]){0, 10, 70, 80}}}});
    const plot_patch hot = plot_find_colour("a.png", HIGHEST, plot_label_place("a.svg", "80", 'x'));
    assert_near(hot.left, plot_label_place("a.svg", "10", 'x'), 1);
    assert_near(hot.right, plot_label_place("a.svg", "70", 'x'), 1);
    assert_near(hot.bottom, plot_label_place("a.svg", "140", 'y'), 1);
    assert_near(hot.right - hot.left, 6 * (hot.bottom - hot.top), 6);
}

static void x_runs_across_also_as_the_first_axis(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "u", SHAPE(3, 2), (double[]){1, 1, 1, 2, 1, 1});
    draw_both(&(weft_grid){.coordinates = {{{.name = "x"}, (double[]){0, 10, 70, 80}},
                                           {{.name = "y"}, (double[]){100, 140, 150}}}});
    const plot_patch hot = plot_find_colour("a.png", HIGHEST, plot_label_place("a.svg", "80", 'x'));
    assert_near(hot.right, plot_label_place("a.svg", "70", 'x'), 1);
    assert_near(hot.top, plot_label_place("a.svg", "150", 'y'), 1);
}

static void a_slice_shows_its_relative_errors_below(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "u", SHAPE(2, 2), (double[]){0, 2, 4, 8});
    plot_write_dataset(RESULT, "sdev", SHAPE(2, 2), (double[]){0, 1, 1, 0.8});
    draw_both(&(weft_grid){.errors = "sdev"});
    assert_true(plot_label_place("a.svg", "50", 'y') > plot_label_place("a.svg", "flux", 'y'));
    assert_true(plot_label_place("a.svg", "10", 'y') > plot_label_place("a.svg", "Relative error (%)", 'y'));

    weft_error err;
    plot_write_dataset(RESULT, "short", SHAPE(2), (double[]){1, 1});
    assert_int_equal(draw(&(weft_grid){.errors = "short"}, WEFT_PICTURE_SVG, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "short: has another shape");
}

static void the_legend_has_the_categories_that_occur(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "u", SHAPE(2, 3), (double[]){2, 0, -1, 2, 0, 7});
    draw_both(&(weft_grid){.categories = {(const char *[]){"fuel", "absent", "a<b"}, 3}});
    const double y = plot_label_place("a.svg", "i", 'y') + 50;
    const double swatch = plot_label_place("a.svg", "fuel", 'x') - 12;
    const uint32_t water = plot_colour_at("a.png", plot_label_place("a.svg", "0", 'x'), y);
    const uint32_t fuel = plot_colour_at("a.png", plot_label_place("a.svg", "1", 'x'), y);
    assert_int_not_equal(water, fuel);
    assert_int_equal(plot_colour_at("a.png", swatch, plot_label_place("a.svg", "fuel", 'y')), fuel);
    assert_int_equal(plot_colour_at("a.png", swatch, plot_label_place("a.svg", "a&lt;b", 'y')), water);
    assert_int_equal(plot_colour_at("a.png", plot_label_place("a.svg", "2", 'x'), y), WEFT_COLOUR_MISSING);
    char *svg = scratch_read("a.svg");
    assert_null(strstr(svg, "absent"));
    free(svg);
}

static void a_group_selects_its_datasets_of_up_to_eight_axes(void **state)
{
    (void)state;
    double values[256] = {0};
    values[252] = 1;
    plot_write_dataset(RESULT, "tallies/a/mean", SHAPE(2, 2, 2, 2, 2, 2, 2, 2), values);
    plot_write_dataset(RESULT, "tallies/a/nine", SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 2), values);
    plot_run("tallies/a");
    assert_int_equal(scratch_count_entries("run/plots"), 1);
    assert_int_equal(plot_colour_at("run/plots/tallies-a-mean.png", 250, 450), HIGHEST);
    assert_int_equal(plot_colour_at("run/plots/tallies-a-mean.png", 500, 450), LOWEST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_bar_spans_its_error_on_a_logarithmic_axis),
        scratch_test(many_errors_make_a_band),
        scratch_test(uneven_cells_lie_between_their_edges),
        scratch_test(x_runs_across_also_as_the_first_axis),
        scratch_test(a_slice_shows_its_relative_errors_below),
        scratch_test(the_legend_has_the_categories_that_occur),
        scratch_test(a_group_selects_its_datasets_of_up_to_eight_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
