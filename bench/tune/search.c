/* A coordinate search, then a final. The search doubles and halves one value at a time, and later takes
 * smaller steps. Its fastest variants were picked partly for their luck, so the verdict rests only on the
 * final's fresh timings, in which they take turns with the default. */
#include "bench/tune/search.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "bench/history/statistics.h"
#include "bench/tune/spelling.h"

enum { FINALISTS = 3, FEWEST_ROUNDS = 3, ENOUGH_ROUNDS = 5, REPEATS = 3 };

static const double step_factors[] = {2, 1.4};
static const double final_share = 0.4; /* of the budget */
static const double progress = 1.02;   /* the gain that moves the search */
static const double contention = 1.25; /* a variant this close to the best is timed again */
static const double clear_gain = 1.03, clear_gain_in_few_rounds = 1.1;

/* Those that matter most come first, in case the budget ends. */
static const size_t coordinates[] = {
    offsetof(weft_tuning, group_size),  offsetof(weft_tuning, depth),    offsetof(weft_tuning, strip[1]),
    offsetof(weft_tuning, strip_depth), offsetof(weft_tuning, strip[0]), offsetof(weft_tuning, pieces),
    offsetof(weft_tuning, tile[1]),     offsetof(weft_tuning, tile[0]),
};

typedef struct {
    const weft_test_bed *bed;
    weft_search_result *result;
    weft_error *err;
    double search_ends, final_ends;
    double run_cost; /* of the default, with all that surrounds its kernels */
    int best;
} search;

static double now(const search *state)
{
    return state->bed->now(state->bed->context);
}

static int *coordinate_of(weft_tuning *tuning, size_t offset)
{
    return (int *)((char *)tuning + offset);
}

static bool has_time(search *state)
{
    state->result->was_cut_short |= now(state) + state->run_cost > state->search_ends;
    return !state->result->was_cut_short && state->result->count < WEFT_MAX_VARIANTS;
}

static bool is_known(const weft_search_result *result, const weft_variant *variant)
{
    for (int n = 0; n < result->count; n++)
        if (strcmp(result->variants[n].plan_hash, variant->plan_hash) == 0)
            return true;
    return false;
}

static weft_status time_variant(search *state, weft_variant *variant)
{
    const weft_test_bed *bed = state->bed;
    const double to_beat = state->result->variants[state->best].seconds;
    WEFT_TRY(bed->run(bed->context, WEFT_CHECK_ANSWER, &variant->seconds, state->err));
    /* Where runs are dear, more variants are worth more than surer times. */
    const bool is_cheap = 20 * REPEATS * state->run_cost < state->final_ends - now(state);
    for (int n = 1; n < REPEATS && is_cheap && variant->seconds < contention * to_beat; n++) {
        double seconds = 0;
        WEFT_TRY(bed->run(bed->context, WEFT_IGNORE_ANSWER, &seconds, state->err));
        variant->seconds = fmin(variant->seconds, seconds);
    }
    return WEFT_OK;
}

/* Only an interruption ends the search: a tuning that cannot be planned or run is just no candidate. */
static weft_status try_tuning(search *state, weft_tuning tuning)
{
    const weft_test_bed *bed = state->bed;
    weft_search_result *result = state->result;
    weft_variant variant = {.asked = tuning};
    if (!has_time(state))
        return WEFT_OK;
    weft_status status = bed->plan(bed->context, &variant, state->err);
    if (status == WEFT_BAD_INPUT || (status == WEFT_OK && is_known(result, &variant)))
        return WEFT_OK;
    if (status == WEFT_OK)
        status = time_variant(state, &variant);
    if (status == WEFT_INTERRUPTED)
        return status;
    variant.is_rejected = status != WEFT_OK;
    if (variant.is_rejected)
        bed->on_rejected(bed->context, &variant, state->err->message);
    else if (variant.seconds * progress < result->variants[state->best].seconds)
        state->best = result->count;
    result->variants[result->count++] = variant;
    return WEFT_OK;
}

/* Scales one value of the best variant for as long as that pays. */
static weft_status walk(search *state, size_t coordinate, double factor)
{
    for (int from = -1; from != state->best;) {
        from = state->best;
        weft_variant moved = state->result->variants[from];
        const int value = *coordinate_of(&moved.got, coordinate);
        const double scaled = factor > 1 ? ceil(value * factor) : floor(value * factor);
        if (scaled < 1 || scaled > WEFT_LARGEST_TUNING_VALUE)
            break;
        *coordinate_of(&moved.asked, coordinate) = (int)scaled;
        WEFT_TRY(try_tuning(state, moved.asked));
    }
    return WEFT_OK;
}

static weft_status descend(search *state, double factor)
{
    for (int from = -1; from != state->best;) {
        from = state->best;
        for (size_t n = 0; n < WEFT_COUNT(coordinates); n++) {
            const int before = state->best;
            WEFT_TRY(walk(state, coordinates[n], factor));
            if (state->best == before)
                WEFT_TRY(walk(state, coordinates[n], 1 / factor));
        }
    }
    return WEFT_OK;
}

static weft_status time_default(search *state, double budget)
{
    const weft_test_bed *bed = state->bed;
    weft_variant *standard = &state->result->variants[state->result->count++];
    state->final_ends = now(state) + budget;
    for (int n = 0; n <= REPEATS; n++) {
        const double start = now(state);
        double seconds = 0;
        if (n && start + (n == 1 ? 4 * FEWEST_ROUNDS : 20 * REPEATS) * state->run_cost > state->final_ends)
            break;
        WEFT_TRY(bed->plan(bed->context, standard, state->err));
        WEFT_TRY(bed->run(bed->context, n ? WEFT_IGNORE_ANSWER : WEFT_KEEP_ANSWER, &seconds, state->err));
        standard->seconds = n ? fmin(standard->seconds, seconds) : seconds;
        state->run_cost = n ? fmin(state->run_cost, now(state) - start) : now(state) - start;
    }
    state->search_ends =
        state->final_ends - fmax(final_share * budget, (2 * FEWEST_ROUNDS + 1) * state->run_cost);
    return WEFT_OK;
}

/* The default, and then as many of the fastest as there is time to judge. Returns their number. */
static int choose_finalists(const search *state, weft_variant **finalists)
{
    weft_variant *variants = state->result->variants;
    const double affordable = (state->final_ends - now(state)) / (ENOUGH_ROUNDS * state->run_cost);
    bool is_chosen[WEFT_MAX_VARIANTS] = {false};
    int count = 0;
    finalists[count++] = &variants[0];
    while (count <= FINALISTS && (count < 2 || count + 1 <= affordable)) {
        int fastest = 0;
        for (int n = 1; n < state->result->count; n++)
            if (!is_chosen[n] && !variants[n].is_rejected && variants[n].seconds < variants[fastest].seconds)
                fastest = n;
        if (!fastest)
            break;
        is_chosen[fastest] = true;
        finalists[count++] = &variants[fastest];
    }
    return count;
}

static void score(weft_variant *variant, const double *own, const double *standard, int rounds)
{
    double seconds[WEFT_MAX_ROUNDS], gains[WEFT_MAX_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        seconds[round] = own[round];
        gains[round] = standard[round] / own[round];
        variant->rounds_won += own[round] < standard[round];
    }
    variant->rounds = rounds;
    variant->seconds = weft_median(seconds, (size_t)rounds);
    variant->gain = weft_median(gains, (size_t)rounds);
}

static bool wins_clearly(const weft_variant *variant)
{
    return variant->rounds >= FEWEST_ROUNDS &&
           variant->rounds_won >= variant->rounds - (variant->rounds - 1) / 6 &&
           variant->gain >= (variant->rounds < ENOUGH_ROUNDS ? clear_gain_in_few_rounds : clear_gain);
}

static weft_status hold_final(search *state)
{
    const weft_test_bed *bed = state->bed;
    weft_search_result *result = state->result;
    weft_variant *finalists[FINALISTS + 1];
    double seconds[FINALISTS + 1][WEFT_MAX_ROUNDS];
    const int count = choose_finalists(state, finalists);
    int rounds = 0;
    for (; count > 1 && rounds < WEFT_MAX_ROUNDS; rounds++) {
        /* Fewer rounds could decide nothing, so they may overrun the budget. */
        if (rounds >= FEWEST_ROUNDS && now(state) + count * state->run_cost > state->final_ends)
            break;
        for (int turn = 0; turn < count; turn++) {
            const int n = (rounds + turn) % count;
            WEFT_TRY(bed->plan(bed->context, finalists[n], state->err));
            WEFT_TRY(bed->run(bed->context, WEFT_IGNORE_ANSWER, &seconds[n][rounds], state->err));
        }
    }
    for (int n = 0; n < count && rounds; n++) {
        score(finalists[n], seconds[n], seconds[0], rounds);
        if (wins_clearly(finalists[n]) && finalists[n]->gain > result->variants[result->winner].gain)
            result->winner = (int)(finalists[n] - result->variants);
    }
    return WEFT_OK;
}

weft_status weft_search_tuning(const weft_test_bed *bed, const weft_search_options *options,
                               weft_search_result *out, weft_error *err)
{
    search state = {.bed = bed, .result = out, .err = err};
    memset(out, 0, sizeof *out);
    WEFT_TRY(time_default(&state, options->budget));
    for (size_t n = 0; n < options->hint_count; n++)
        WEFT_TRY(try_tuning(&state, options->hints[n]));
    for (size_t n = 0; n < WEFT_COUNT(step_factors); n++)
        WEFT_TRY(descend(&state, step_factors[n]));
    for (int n = 0; n < out->count; n++)
        out->variants[n].gain =
            out->variants[n].is_rejected ? 0 : out->variants[0].seconds / out->variants[n].seconds;
    return hold_final(&state);
}
