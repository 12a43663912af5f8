#include <math.h>
#include <stdlib.h>

#include "bench/history/changes.h"
#include "bench/history/labels.h"
#include "bench/history/statistics.h"
#include "histories.h"

enum { SERIES_A_ROW = 20, LONGEST = 400 };

static void ranks_match_the_textbook(void **state)
{
    (void)state;
    /* U = 0 of 25 pairs, whose variance is 25 * 11 / 12: z = 12 / 4.787. */
    weft_numbers low = {(double[]){3, 1, 2, 5, 4}, 5, 5}, high = {(double[]){9, 7, 8, 6, 10}, 5, 5};
    assert_near(weft_rank_test(&low, &high), 0.012186, 1e-5);
    /* U = 4 of 16 pairs; ties of 3, 3 and 2 leave a variance of 16 / 12 * (9 - 54 / 56). */
    weft_numbers a = {(double[]){1, 1, 2, 2}, 4, 4}, b = {(double[]){1, 2, 3, 3}, 4, 4};
    assert_near(weft_rank_test(&a, &b), erfc((8 - 4 - 0.5) / sqrt(16.0 / 12 * (9 - 54.0 / 56)) / sqrt(2)),
                1e-6);
    weft_numbers same = {(double[]){2, 2, 2}, 3, 3};
    assert_near(weft_rank_test(&same, &same), 1, 0);
}

static void paired_interval_holds_the_ratio_through_drift_and_spikes(void **state)
{
    (void)state;
    uint64_t seed = 5;
    int held = 0, narrow = 0;
    for (int trial = 0; trial < 400; trial++) {
        json_t *above = json_array(), *below = json_array();
        for (int i = 0; i < 20; i++) {
            const double drift = 1 + 0.3 * sin(i + trial);
            json_array_append_new(
                above, json_real(1.15 * drift * exp(0.03 * next_normal(&seed)) * (i == 3 ? 4 : 1)));
            json_array_append_new(below,
                                  json_real(drift * exp(0.03 * next_normal(&seed)) * (i == 8 ? 4 : 1)));
        }
        const weft_ratio found = weft_paired_ratio(above, below);
        held += found.low < 1.15 && 1.15 < found.high;
        narrow += found.low > 1.07;
        json_decref(above);
        json_decref(below);
    }
    assert_in_range(held, 368, 392); /* 95 % of 400, to three deviations */
    assert_in_range(narrow, 396, 400);
}

typedef struct {
    const char *name;
    size_t length;
    size_t changes[4]; /* ended by 0; the level goes up and down by `step` in turn */
    double level, step, noise;
    double memory;            /* the noise's correlation with its last value */
    size_t spikes, gaps;      /* one in every so many values; 0 for none */
    double grain, slow_share; /* what values are rounded to; how many lie in a second mode */
} series_case;

static const series_case series_cases[] = {
    {"flat noise", 400, {0}, 100, 0, .noise = 5},
    {"flat noise around zero", 300, {0}, 0, 0, .noise = 1},
    {"a constant", 50, {0}, 0.1, 0, .noise = 0},
    {"spikes are no changes", 200, {0}, 100, 0, 2, .spikes = 17},
    {"wandering noise", 300, {0}, 100, 0, 5, .memory = 0.6},
    {"two modes", 200, {0}, 100, 0, 1, .slow_share = 0.25},
    {"coarse rounding", 200, {0}, 10, 0, 0.4, .grain = 1},
    {"a step below the threshold", 200, {0}, 100, 1, .noise = 0.1},
    {"an exact step", 20, {8}, 0.1, 0.1, .noise = 0},
    {"a step across zero", 200, {120}, -1.5, 3, .noise = 1},
    {"steps among spikes and gaps", 300, {50, 140, 230}, 100, 15, 3, .spikes = 23, .gaps = 7},
    {"a short level", 200, {100, 110}, 100, 20, .noise = 2},
    {"three values at the end", 60, {57}, 100, 20, .noise = 1},
    {"a step in wandering noise", 300, {150}, 100, 20, 5, .memory = 0.5},
    {"a short series", 12, {6}, 100, 30, .noise = 2},
};

static void make_series(const series_case *row, uint64_t seed, double *values)
{
    double noise = 0;
    for (size_t i = 0, passed = 0; i < row->length; i++) {
        passed += row->changes[passed] && i == row->changes[passed];
        const bool is_up = row->changes[0] ? passed % 2 : i >= row->length / 2;
        noise = row->memory * noise + sqrt(1 - row->memory * row->memory) * next_normal(&seed);
        values[i] = row->level + row->step * is_up + row->noise * noise;
        if (row->spikes && i % row->spikes == 9)
            values[i] *= i % 2 ? 6 : 0.3;
        if (erfc(next_normal(&seed) / sqrt(2)) / 2 < row->slow_share)
            values[i] *= 1.3;
        if (row->grain > 0)
            values[i] = row->grain * round(values[i] / row->grain);
        if (row->gaps && i % row->gaps == 3)
            values[i] = NAN;
    }
}

static void finds_the_changes(void **state)
{
    const series_case *row = *state;
    size_t expected = 0, right = 0;
    while (row->changes[expected])
        expected++;
    for (uint64_t seed = 1; seed <= SERIES_A_ROW; seed++) {
        double values[LONGEST];
        make_series(row, seed * 7919, values);
        weft_change *changes = NULL;
        size_t found = 0;
        weft_error err;
        assert_ok(weft_find_changes(values, row->length, WEFT_CHANGE_THRESHOLD, &changes, &found, &err),
                  &err);
        bool is_right = found == expected;
        for (size_t k = 0; is_right && k < found; k++)
            is_right = labs((long)changes[k].index - (long)row->changes[k]) <= 5 &&
                       fabs(changes[k].after - changes[k].before - (k % 2 ? -row->step : row->step)) <
                           0.3 * row->step;
        right += is_right;
        free(changes);
    }
    assert_in_range(right, SERIES_A_ROW - 1, SERIES_A_ROW);
}

static void reads_dates(void **state)
{
    (void)state;
    static const char *const noons[] = {
        "2024-03-01T12:00:00Z", "2024-03-01 12:00", "2024-03-01T14:30:00+02:30", "2024/03/01 12:00:00 UTC",
        "1.3.2024 12:00",       "1709294400",       "2024-03-01 07:00:00 -0500", "2024-03-01T12:00:00.000Z"};
    double seconds = 0;
    for (size_t i = 0; i < WEFT_COUNT(noons); i++) {
        assert_true(weft_date_parse(noons[i], &seconds));
        assert_string_equal(weft_date_label(seconds).text, "2024-03-01T12:00:00Z");
    }
    static const char *const refused[] = {"01/03/2024", "01/03/24", "1.3.24",          "2023-02-30",
                                          "2024-13-01", "45352",    "2024-03-01 noon", ""};
    for (size_t i = 0; i < WEFT_COUNT(refused); i++)
        if (weft_date_parse(refused[i], &seconds))
            fail_msg("\"%s\" was read as %s", refused[i], weft_date_label(seconds).text);
}

int main(void)
{
    struct CMUnitTest tests[3 + WEFT_COUNT(series_cases)] = {
        cmocka_unit_test(ranks_match_the_textbook),
        cmocka_unit_test(paired_interval_holds_the_ratio_through_drift_and_spikes),
        cmocka_unit_test(reads_dates),
    };
    for (size_t i = 0; i < WEFT_COUNT(series_cases); i++)
        tests[3 + i] = (struct CMUnitTest){.name = series_cases[i].name,
                                           .test_func = finds_the_changes,
                                           .initial_state = (void *)&series_cases[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
