/* Pictures of result.h5. The labels of an SVG tell where to look in the PNG of the same result. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plot/plot_testing.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

#define RESULT "run/result.h5"

enum { FIRST_CURVE = 0x0072b2, LOWEST = 0x440154, HIGHEST = 0xfde725, GREY = 0x909090 };

static void draw_both(const char *name)
{
    plot_run(name, "--out", "a.png");
    plot_run(name, "--out", "a.svg");
}

static void signed_cells_have_their_colours_and_places(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "u", SHAPE(2, 3), (double[]){-800, 0, NAN, 800, 160, -INFINITY});
    draw_both("u");
    /* The bottom axis is labelled first, and the middle of the side axis parts the two rows. */
    const double lower = plot_label_place("a.svg", "i", 'y') + 50, upper = lower - 100;
    const uint32_t expected[2][3] = {{0x053061, 0xf7f7f7, GREY}, {0x67001f, 0xfddbc7, 0x053061}};
    for (int j = 0; j < 3; j++) {
        const double x = plot_label_place("a.svg", (const char *[]){"0", "1", "2"}[j], 'x');
        assert_int_equal(plot_colour_at("a.png", x, lower), expected[0][j]);
        assert_int_equal(plot_colour_at("a.png", x, upper), expected[1][j]);
    }
    assert_true(plot_label_place("a.svg", "800", 'y') < plot_label_place("a.svg", "-800", 'y'));
    assert_file_contains("a.svg", ">NaN or infinite values: 2<");
}

static void a_long_series_keeps_its_spikes(void **state)
{
    (void)state;
    enum { COUNT = 600001 };
    static double values[COUNT];
    values[100003] = 8;
    values[499999] = -6;
    plot_write_dataset(RESULT, "u", SHAPE(COUNT), values);
    draw_both("u");
    const plot_patch curve = plot_find_colour("a.png", FIRST_CURVE, INFINITY);
    assert_near(curve.top, plot_label_place("a.svg", "8", 'y'), 1.5);
    assert_near(curve.x_at_top, plot_label_place("a.svg", "100000", 'x'), 1.5);
    assert_near(curve.bottom, plot_label_place("a.svg", "-6", 'y'), 1.5);
    assert_near(curve.x_at_bottom, plot_label_place("a.svg", "500000", 'x'), 1.5);
    assert_near(curve.right, plot_label_place("a.svg", "600000", 'x'), 1.5);
    char *svg = scratch_read("a.svg");
    assert_in_range(strlen(svg), 1000, 100000);
    free(svg);
}

static void one_hot_cell_shows_among_more_cells_than_pixels(void **state)
{
    (void)state;
    static double values[100][5000];
    values[80][3000] = 1;
    plot_write_dataset(RESULT, "u", SHAPE(100, 5000), values[0]);
    draw_both("u");
    const plot_patch hot = plot_find_colour("a.png", HIGHEST, plot_label_place("a.svg", "4000", 'x'));
    assert_near(hot.left, plot_label_place("a.svg", "3000", 'x'), 1);
    assert_near(hot.top, plot_label_place("a.svg", "80", 'y'), 1.5);
}

static void options_choose_the_slice(void **state)
{
    (void)state;
    double values[3][4][5][6] = {0};
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 6; k++)
            values[1][i][4][k] = 1;
    plot_write_dataset(RESULT, "frames/u", SHAPE(3, 4, 5, 6), values[0][0][0]);
    plot_run("frames/u", "--frame", "-2", "--axis", "j", "--index", "4", "--range", "0,1");
    assert_int_equal(plot_colour_at("run/plots/frames-u.png", 380, 250), HIGHEST);
    plot_run("frames/u", "--axis", "j", "--index", "4", "--range", "0,1");
    assert_int_equal(plot_colour_at("run/plots/frames-u.png", 380, 250), LOWEST);
}

static void a_grid_larger_than_memory_is_read_by_slice(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "u", SHAPE(100000000, 100, 100), NULL);
    plot_run("u", "--out", "a.svg");
    assert_file_contains("a.svg", "i = 50000000<");
}

static void the_page_has_everything_and_names_stay_text(void **state)
{
    (void)state;
    plot_write_dataset(RESULT, "a<b>", 0, NULL, (double[]){0.1});
    plot_write_dataset(RESULT, "<i>\"&\xff\n", SHAPE(2, 2), (double[]){1, 2, 3, 4});
    scratch_write_json("run/run.json", "{'input': '<u>.weft.json'}");
    command finished = run_weft("plot", "run");
    assert_exit(&finished, 0);
    assert_string_equal(finished.out, "run/plots/index.html\n");
    command_release(&finished);
    char *page = scratch_read("run/plots/index.html");
    assert_contains(page, "<h1>&lt;u&gt;.weft.json</h1>");
    assert_contains(page, "<th>a&lt;b&gt;</th><td>0.1</td>");
    assert_contains(page, ">&lt;i&gt;&quot;&amp;?\?</text>");
    assert_contains(page, "data:image/png;base64,");
    assert_null(strstr(page, "<i>"));
    free(page);
    assert_int_equal(scratch_count_entries("run/plots"), 1);
}

static void long_names_are_shortened_and_keep_their_own_files(void **state)
{
    (void)state;
    char name[400] = {0};
    memset(name, 'w', sizeof name - 1);
    for (int i = 0; i < 2; i++) {
        name[sizeof name - 2] = "12"[i];
        plot_write_dataset(RESULT, name, SHAPE(2), (double[]){1, 2});
    }
    plot_run("--format", "svg");
    assert_int_equal(scratch_count_entries("run/plots"), 2);
    plot_run(name, "--out", "a.svg");
    assert_file_contains("a.svg", "w…w");
    assert_file_contains("a.svg", "w2</text>");
}

static const struct label_case {
    const char *name;
    int64_t count;
    double values[3];
    const char *scale, *labels[2];
} label_cases[] = {
    {"round ticks", 2, {0.03, 0.97}, "linear", {"0.2", "1.0"}},
    {"a constant", 3, {5, 5, 5}, "linear", {"5.0", "5.4"}},
    {"one cell", 1, {0.123456789}, "linear", {"0.123456789", "0.120"}},
    {"no cells", 0, {0}, "linear", {"No values to draw", "i"}},
    {"nothing finite", 2, {NAN, INFINITY}, "linear", {"No values to draw", "NaN or infinite values: 2"}},
    {"the widest range", 2, {-DBL_MAX, DBL_MAX}, "linear", {"-1e308", "1.5e308"}},
    {"subnormal numbers", 2, {0, 1e-320}, "linear", {"2e-321", "1e-320"}},
    {"a narrow range", 2, {1, 1 + 1e-9}, "linear", {"1.0000000002", "1.0000000010"}},
    {"600 decades", 3, {1e-300, 0, 1e300}, "log", {"1e-200", "1e300"}},
    {"less than a decade", 2, {20, 50}, "log", {"30", "50"}},
};

static void has_labels(void **state)
{
    const struct label_case *row = *state;
    plot_write_dataset(RESULT, "u", 1, &row->count, row->values);
    plot_run("u", "--out", "a.svg", "--scale", row->scale);
    for (size_t i = 0; i < WEFT_COUNT(row->labels); i++)
        assert_in_range(plot_label_place("a.svg", row->labels[i], 'y'), 1, 480);
}

int main(void)
{
    const struct CMUnitTest pictures[] = {
        scratch_test(signed_cells_have_their_colours_and_places),
        scratch_test(a_long_series_keeps_its_spikes),
        scratch_test(one_hot_cell_shows_among_more_cells_than_pixels),
        scratch_test(options_choose_the_slice),
        scratch_test(a_grid_larger_than_memory_is_read_by_slice),
        scratch_test(the_page_has_everything_and_names_stay_text),
        scratch_test(long_names_are_shortened_and_keep_their_own_files),
    };
    struct CMUnitTest labels[WEFT_COUNT(label_cases)];
    for (size_t i = 0; i < WEFT_COUNT(label_cases); i++)
        labels[i] = scratch_row(has_labels, &label_cases[i]);
    return cmocka_run_group_tests(pictures, NULL, NULL) + cmocka_run_group_tests(labels, NULL, NULL);
}
