/* Three steps: drop spikes; cut the rest into flat segments by penalised least squares (optimal
 * partitioning); then join neighbours whose difference is small, or no surprise given their own scatter and
 * the way in which the noise wanders. */
#include "bench/history/changes.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/history/statistics.h"
#include "bench/store/batch.h"

enum {
    LONGEST_RUN_OF_STRAYS = 40,
    MOST_STARTS = 256, /* the likeliest starts of the last segment, which keeps the search linear */
};
static const double SPIKE_DEVIATIONS = 3;
static const double FALSE_CHANGES_A_SERIES = 0.01;

typedef struct {
    const double *raw;
    size_t count;  /* of the values that are kept */
    size_t *index; /* of each in raw */
    double *level; /* their logarithms if all are positive, since noise grows with a time */
    double *sum, *cost, *scratch;
    size_t *start; /* of the last segment in the best partition up to each value */
    size_t *cuts;  /* segment k is cuts[k] .. cuts[k + 1] */
    size_t segments;
    double noise;
} search;

static void gather(search *s, size_t count)
{
    bool positive = true;
    for (size_t i = 0; i < count; i++)
        if (isfinite(s->raw[i])) {
            s->index[s->count++] = i;
            positive &= s->raw[i] > 0;
        }
    for (size_t i = 0; i < s->count; i++)
        s->level[i] = positive ? log(s->raw[s->index[i]]) : s->raw[s->index[i]];
    s->noise = weft_noise(s->level, s->count, 1);
}

/* A running median keeps a step where it is, and forgets whatever is shorter than a level. */
static void drop_spikes(search *s)
{
    enum { WIDTH = 2 * WEFT_SHORTEST_LEVEL - 1 };
    for (size_t i = 0; i < s->count; i++) {
        size_t first = i < WIDTH / 2 ? 0 : i - WIDTH / 2;
        if (first + WIDTH > s->count)
            first = s->count - WIDTH;
        double window[WIDTH];
        memcpy(window, s->level + first, sizeof window);
        s->scratch[i] = weft_median(window, WIDTH);
    }
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++)
        if (fabs(s->level[i] - s->scratch[i]) <= SPIKE_DEVIATIONS * s->noise) {
            s->index[kept] = s->index[i];
            s->level[kept++] = s->level[i];
        }
    s->count = kept;
}

/* The squared error up to `end` with a last cut at `start`, less a term that all partitions share. */
static double cost_through(const search *s, size_t start, size_t end)
{
    const double sum = s->sum[end] - s->sum[start];
    return s->cost[start] - sum * sum / (double)(end - start);
}

static void partition(search *s)
{
    const double penalty = 2 * log((double)s->count) * s->noise * s->noise;
    s->sum[0] = s->cost[0] = 0;
    for (size_t i = 0; i < s->count; i++)
        s->sum[i + 1] = s->sum[i] + s->level[i] - s->level[0];

    size_t starts[MOST_STARTS] = {0}, live = 1;
    for (size_t end = WEFT_SHORTEST_LEVEL; end <= s->count; end++) {
        if (end - WEFT_SHORTEST_LEVEL >= WEFT_SHORTEST_LEVEL)
            starts[live++] = end - WEFT_SHORTEST_LEVEL;
        size_t best = 0, worst = 0;
        double costs[MOST_STARTS] = {0};
        for (size_t k = 0; k < live; k++) {
            costs[k] = cost_through(s, starts[k], end);
            best = costs[k] < costs[best] ? k : best;
            worst = costs[k] > costs[worst] ? k : worst;
        }
        s->cost[end] = costs[best] + penalty + 1e-12 * fabs(costs[best]); /* rounding is no reason to cut */
        s->start[end] = starts[best];
        if (live == MOST_STARTS)
            starts[worst] = starts[--live];
    }
    for (size_t end = s->count; end > 0; end = s->start[end])
        s->segments++;
    for (size_t end = s->count, k = s->segments; end > 0; end = s->start[end])
        s->cuts[k--] = end;
}

static double segment_median(const search *s, size_t k)
{
    const size_t length = s->cuts[k + 1] - s->cuts[k];
    for (size_t i = 0; i < length; i++)
        s->scratch[i] = s->raw[s->index[s->cuts[k] + i]];
    return weft_median(s->scratch, length);
}

/* How many times larger the variance of a long mean is than independent noise would make it. */
static double wander(const search *s)
{
    double squares = 0, products = 0;
    for (size_t k = 0; k < s->segments; k++) {
        const double *level = s->level + s->cuts[k];
        const size_t length = s->cuts[k + 1] - s->cuts[k];
        const double mean = gsl_stats_mean(level, 1, length);
        for (size_t i = 0; i < length; i++) {
            squares += (level[i] - mean) * (level[i] - mean);
            products += i ? (level[i] - mean) * (level[i - 1] - mean) : 0;
        }
    }
    /* Each fitted mean hides some of the correlation. */
    const double correlation = squares > 0 ? products / squares + (double)s->segments / (double)s->count : 0;
    const double bounded = fmin(fmax(correlation, 0), 0.8);
    return (1 + bounded) / (1 - bounded);
}

/* Counts segment k's values, with the spikes up to the next segment, and those on the `side` (+1 or -1) of
 * `middle`. */
static unsigned count_beyond(const search *s, size_t k, double middle, double side, unsigned *total)
{
    const size_t end = k + 1 < s->segments ? s->index[s->cuts[k + 1]] : s->index[s->count - 1] + 1;
    unsigned beyond = 0;
    *total = 0;
    for (size_t i = s->index[s->cuts[k]]; i < end; i++) {
        *total += isfinite(s->raw[i]) != 0;
        beyond += side * (s->raw[i] - middle) > 0;
    }
    return beyond;
}

/* Where strays are common, several in a row are no new level. The chance of the shorter of two segments, if
 * its values cross the middle as often as the longer one's do. */
static double chance_of_strays(const search *s, size_t shorter, size_t longer, double middle, double side)
{
    unsigned length = 0, trials = 0;
    const unsigned strays = count_beyond(s, longer, middle, side, &length);
    const unsigned crossings = count_beyond(s, shorter, middle, side, &trials);
    if (crossings == 0 || strays == length)
        return 1;
    /* One stray shows no habit; and a long run is judged well enough by its mean. */
    if (strays < 2 || trials > LONGEST_RUN_OF_STRAYS)
        return 0;
    return gsl_cdf_binomial_Q(crossings - 1, (double)strays / length, trials);
}

/* The evidence for the cut before segment k, as a share of what it takes to be reported. */
static double strength(const search *s, size_t k, double inflation, double threshold)
{
    const double *left = s->level + s->cuts[k - 1], *right = s->level + s->cuts[k];
    const size_t before = s->cuts[k] - s->cuts[k - 1], after = s->cuts[k + 1] - s->cuts[k];
    const double step = fabs(gsl_stats_mean(right, 1, after) - gsl_stats_mean(left, 1, before));
    const double old = segment_median(s, k - 1), shift = segment_median(s, k) - old;
    if (step == 0 || shift == 0)
        return 0;

    const double pooled =
        (gsl_stats_tss(left, 1, before) + gsl_stats_tss(right, 1, after)) / (double)(before + after - 2);
    const double variance = fmax(pooled, s->noise * s->noise);
    const double error = sqrt(inflation * variance * (1 / (double)before + 1 / (double)after));
    /* The cut was chosen as the best of about `count`. */
    const double needed =
        gsl_cdf_tdist_Qinv(FALSE_CHANGES_A_SERIES / 2 / (double)s->count, (double)s->count - 2);
    const double side = shift > 0 ? 1 : -1;
    const double chance = after < before ? chance_of_strays(s, k, k - 1, old + shift / 2, side)
                                         : chance_of_strays(s, k - 1, k, old + shift / 2, -side);
    const double rarity = log(chance) / log(FALSE_CHANGES_A_SERIES / (double)s->count);
    return fmin(fmin(step / (error * needed), rarity), fabs(shift) / (threshold * fabs(old)));
}

static void join_weak_cuts(search *s, double threshold)
{
    double *strengths = s->cost; /* which the partition no longer needs */
    /* Each round sees more of the wandering that the cuts of the last one hid. */
    for (size_t before = 0; before != s->segments;) {
        before = s->segments;
        const double inflation = wander(s);
        for (size_t k = 1; k < s->segments; k++)
            strengths[k] = strength(s, k, inflation, threshold);
        while (s->segments > 1) {
            const size_t weakest = 1 + gsl_stats_min_index(strengths + 1, 1, s->segments - 1);
            if (strengths[weakest] >= 1)
                break;
            memmove(s->cuts + weakest, s->cuts + weakest + 1, (s->segments - weakest) * sizeof *s->cuts);
            memmove(strengths + weakest, strengths + weakest + 1,
                    (s->segments - weakest) * sizeof *strengths);
            s->segments--;
            for (size_t k = weakest > 1 ? weakest - 1 : 1; k <= weakest && k < s->segments; k++)
                strengths[k] = strength(s, k, inflation, threshold);
        }
    }
}

static size_t find(search *s, size_t count, double threshold, weft_change *changes)
{
    gather(s, count);
    if (s->count < WEFT_FEWEST_FOR_A_CHANGE)
        return 0;
    drop_spikes(s);
    if (s->count < WEFT_FEWEST_FOR_A_CHANGE)
        return 0;
    partition(s);
    join_weak_cuts(s, threshold);
    for (size_t k = 1; k < s->segments; k++)
        changes[k - 1] = (weft_change){s->index[s->cuts[k]], segment_median(s, k - 1), segment_median(s, k)};
    return s->segments - 1;
}

weft_status weft_find_changes(const double *values, size_t count, double threshold, weft_change **out,
                              size_t *found, weft_error *err)
{
    const size_t room = count + 1;
    double *reals = calloc(4 * room, sizeof *reals);
    size_t *places = calloc(3 * room, sizeof *places);
    weft_change *changes = calloc(room / WEFT_SHORTEST_LEVEL + 1, sizeof *changes);
    const bool allocated = reals && places && changes;
    if (allocated) {
        search s = {.raw = values,
                    .level = reals,
                    .sum = reals + room,
                    .cost = reals + 2 * room,
                    .scratch = reals + 3 * room,
                    .index = places,
                    .start = places + room,
                    .cuts = places + 2 * room};
        *found = find(&s, count, threshold, changes);
        *out = changes;
    } else {
        free(changes);
    }
    free(reals);
    free(places);
    return allocated ? WEFT_OK : weft_fail_memory(err);
}
