/* The search, on made-up machines with a clock of their own. */
#include <math.h>

#include "bench/tune/search.h"
#include "support/testing.h"

typedef struct {
    int best_depth, best_strip; /* 0 where the value makes no difference */
    int wrong_depth, interrupted_depth, lucky_depth;
    double noise, slowing; /* shares of a run's time; the machine slows with every run */

    weft_tuning planned;
    double clock;
    int runs, checks, lucky_runs, rejections;
    uint32_t random;
} machine;

/* As the planner does, it fills in zeros and keeps a value within bounds. */
static weft_status plan(void *context, weft_variant *variant, weft_error *err)
{
    machine *fake = context;
    const weft_tuning *asked = &variant->asked;
    if (asked->strip[1] > 100)
        return weft_fail(err, WEFT_BAD_INPUT, "too wide");
    variant->got = (weft_tuning){.depth = asked->depth ? (asked->depth < 64 ? asked->depth : 64) : 8,
                                 .strip = {0, asked->strip[1] ? asked->strip[1] : 16}};
    snprintf(variant->plan_hash, sizeof variant->plan_hash, "%x %x", (uint16_t)variant->got.depth,
             (uint16_t)variant->got.strip[1]);
    fake->planned = variant->got;
    return WEFT_OK;
}

static double penalty(int value, int best)
{
    return best ? 0.2 * fabs(log2((double)value / best)) : 0;
}

static weft_status run(void *context, weft_answer_use use, double *seconds, weft_error *err)
{
    machine *fake = context;
    const int depth = fake->planned.depth;
    fake->random = fake->random * 1664525 + 1013904223;
    *seconds = (1 + penalty(depth, fake->best_depth) + penalty(fake->planned.strip[1], fake->best_strip)) *
               (1 + fake->noise * (fake->random >> 8) / 0x1p24 + fake->slowing * fake->runs++);
    if (depth == fake->lucky_depth && !fake->lucky_runs++)
        *seconds /= 2;
    fake->clock += *seconds;
    fake->checks += use == WEFT_CHECK_ANSWER;
    if (depth == fake->interrupted_depth)
        return weft_fail(err, WEFT_INTERRUPTED, "interrupted");
    if (depth == fake->wrong_depth && use == WEFT_CHECK_ANSWER)
        return weft_fail(err, WEFT_FAILED, "another answer");
    return WEFT_OK;
}

static void on_rejected(void *context, const weft_variant *variant, const char *why)
{
    machine *fake = context;
    assert_int_equal(variant->got.depth, fake->wrong_depth);
    assert_string_equal(why, "another answer");
    fake->rejections++;
}

static double now(void *context)
{
    return ((machine *)context)->clock;
}

static weft_search_result result;

static weft_status search(machine *fake, weft_search_options options)
{
    weft_error err;
    return weft_search_tuning(&(weft_test_bed){plan, run, on_rejected, now, fake}, &options, &result, &err);
}

static const weft_variant *winner_on(machine *fake, double budget)
{
    assert_int_equal(search(fake, (weft_search_options){.budget = budget}), WEFT_OK);
    return &result.variants[result.winner];
}

static void finds_the_optimum_and_checks_each_plan_once(void **state)
{
    (void)state;
    machine fake = {.best_depth = 64, .best_strip = 4};
    const weft_variant *winner = winner_on(&fake, 1000);
    assert_int_equal(winner->asked.depth, 64);
    assert_int_equal(winner->asked.strip[1], 4);
    assert_true(fabs(winner->gain - 2) < 1e-9);
    assert_false(result.was_cut_short);
    assert_int_equal(fake.checks, result.count - 1);
    for (int a = 0; a < result.count; a++)
        for (int b = 0; b < a; b++)
            assert_string_not_equal(result.variants[a].plan_hash, result.variants[b].plan_hash);
}

static void passes_over_what_cannot_be_planned(void **state)
{
    (void)state;
    machine fake = {.best_strip = 1000};
    assert_in_range(winner_on(&fake, 1000)->asked.strip[1], 64, 100);
    assert_int_equal(fake.rejections, 0);
}

static void a_wrong_answer_never_wins(void **state)
{
    (void)state;
    machine fake = {.best_depth = 32, .wrong_depth = 32};
    assert_int_not_equal(winner_on(&fake, 1000)->got.depth, 32);
    assert_int_not_equal(result.winner, 0);
    assert_true(fake.rejections > 0);
}

static void one_lucky_run_does_not_win(void **state)
{
    (void)state;
    machine fake = {.lucky_depth = 16};
    winner_on(&fake, 1000);
    assert_true(fake.lucky_runs > WEFT_MAX_ROUNDS);
    assert_int_equal(result.winner, 0);
}

static void a_machine_that_speeds_up_makes_no_winner(void **state)
{
    (void)state;
    machine fake = {.slowing = -0.003};
    winner_on(&fake, 1000);
    assert_true(result.variants[0].rounds > 0);
    assert_int_equal(result.winner, 0);
}

static void noise_seldom_wins_and_seldom_hides_a_gain(void **state)
{
    (void)state;
    int false_winners = 0, true_winners = 0;
    for (uint32_t seed = 0; seed < 100; seed++) {
        false_winners += winner_on(&(machine){.noise = 0.2, .random = seed}, 1000) != result.variants;
        true_winners +=
            winner_on(&(machine){.best_depth = 32, .noise = 0.2, .random = seed}, 1000) != result.variants;
    }
    assert_in_range(false_winners, 0, 5);
    assert_in_range(true_winners, 95, 100);
}

static void keeps_to_the_budget(void **state)
{
    (void)state;
    machine hurried = {.best_depth = 64, .best_strip = 2}, no_time = hurried;
    winner_on(&hurried, 30);
    assert_true(result.was_cut_short && result.winner && hurried.clock <= 30);
    winner_on(&no_time, 0);
    assert_int_equal(no_time.runs, 1);
    assert_int_equal(result.winner, 0);
}

static void tries_hints_first(void **state)
{
    (void)state;
    machine fake = {.best_depth = 3};
    assert_int_equal(search(&fake, (weft_search_options){1000, &(weft_tuning){.depth = 3}, 1}), WEFT_OK);
    assert_int_equal(result.winner, 1);
}

static void stops_when_interrupted(void **state)
{
    (void)state;
    machine fake = {.interrupted_depth = 16};
    assert_int_equal(search(&fake, (weft_search_options){.budget = 1000}), WEFT_INTERRUPTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_optimum_and_checks_each_plan_once),
        cmocka_unit_test(passes_over_what_cannot_be_planned),
        cmocka_unit_test(a_wrong_answer_never_wins),
        cmocka_unit_test(one_lucky_run_does_not_win),
        cmocka_unit_test(a_machine_that_speeds_up_makes_no_winner),
        cmocka_unit_test(noise_seldom_wins_and_seldom_hides_a_gain),
        cmocka_unit_test(keeps_to_the_budget),
        cmocka_unit_test(tries_hints_first),
        cmocka_unit_test(stops_when_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
