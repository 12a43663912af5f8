/* The samples of one run share the state that the machine was in, so a test between two runs' samples alone
 * finds drift significant. Three things keep drift out: interleaved pairs where there are any; else times
 * divided by the yardstick's; and the demand that a change stand out from the series' own scatter between
 * revisions. */
#include "bench/history/judge.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_SAMPLES = 1000, /* of a side; more would not change a verdict */
    FEWEST_FOR_RANKS = 5,
    FEWEST_FOR_SCATTER = 3,
};

const char *weft_timing_verdict_name(weft_timing_verdict verdict)
{
    static const char *const names[] = {"no baseline", "unchanged", "inconclusive", "faster",
                                        "slower",      "accepted",  "missing",      "failed"};
    return names[verdict];
}

static bool is_large(double ratio, const weft_policy *policy)
{
    return ratio >= 1 + policy->threshold || ratio <= 1 / (1 + policy->threshold);
}

static double allow_for_series(double p, const weft_policy *policy)
{
    return isnan(p) ? p : fmin(1, p * (double)policy->series);
}

static weft_timing_verdict decide(const weft_judgement *judged, bool is_rate, const weft_policy *policy)
{
    if (!is_large(judged->ratio, policy))
        return WEFT_UNCHANGED;
    if (!(judged->p <= policy->alpha))
        return WEFT_INCONCLUSIVE;
    return (judged->ratio > 1) != is_rate ? WEFT_SLOWER : WEFT_FASTER;
}

static weft_status judge_pairs(const json_t *metrics, const char *metric, const weft_policy *policy,
                               weft_judgement *out, weft_error *err)
{
    char *other = NULL;
    if (asprintf(&other, WEFT_METRIC_OTHER "%s", metric) < 0)
        return weft_fail_memory(err);
    const json_t *before = json_object_get(metrics, other), *after = json_object_get(metrics, metric);
    free(other);
    out->method = "interleaved";
    out->before = weft_median_of_list(before);
    out->after = weft_median_of_list(after);
    if (before && after) {
        const weft_ratio paired = weft_paired_ratio(after, before);
        out->ratio = paired.ratio;
        out->p = allow_for_series(paired.p, policy);
        out->verdict = decide(out, false, policy);
    } else if (before) {
        out->verdict = WEFT_MISSING;
    }
    return WEFT_OK;
}

static bool is_in_baseline(const weft_contest *contest, const weft_series_point *point)
{
    for (size_t i = 0; i < contest->baseline_count; i++)
        if (contest->baseline[i] == point->revision)
            return point->samples > 0;
    return false;
}

/* The medians of the baseline's revisions, and of the revisions that led to them. */
typedef struct {
    bool in_yardsticks;
    double baseline[WEFT_WINDOW], as_measured[WEFT_WINDOW], recent[WEFT_RECENT_POINTS];
    size_t baseline_count, recent_count;
} levels;

static levels gather_levels(const weft_contest *contest, const weft_series_points *past,
                            bool candidate_has_yardstick)
{
    levels found = {.in_yardsticks = candidate_has_yardstick};
    for (size_t i = 0; i < past->count; i++)
        if (is_in_baseline(contest, &past->items[i]) && isnan(past->items[i].relative))
            found.in_yardsticks = false;
    for (size_t i = 0; i < past->count; i++) {
        const weft_series_point *point = &past->items[i];
        const double level = found.in_yardsticks ? point->relative : point->value.median;
        if (is_in_baseline(contest, point)) {
            found.as_measured[found.baseline_count] = point->value.median;
            found.baseline[found.baseline_count++] = level;
        }
        if (!isnan(level) && !point->dirty && point->revision != contest->candidate &&
            weft_lineage_holds(contest->lineage, point))
            found.recent[found.recent_count++] = level;
    }
    return found;
}

static double test_against_scatter(const levels *past, double difference, const weft_policy *policy)
{
    if (past->recent_count < FEWEST_FOR_SCATTER)
        return NAN;
    const double error =
        weft_noise(past->recent, past->recent_count, 1) * sqrt(1 + 1 / (double)past->baseline_count);
    /* Neighbouring differences share a value, so each is worth two thirds of one. */
    const double p = weft_difference_test(difference, error, 2 + 2 * (double)(past->recent_count - 1) / 3);
    return allow_for_series(p, policy);
}

static weft_status test_samples(weft_store *store, const weft_contest *contest, const char *metric,
                                bool in_yardsticks, double *p, weft_error *err)
{
    weft_samples before = {0}, after = {0};
    weft_status status =
        weft_store_samples(store, contest->series, contest->candidate, metric, MOST_SAMPLES, &after, err);
    for (size_t i = 0; status == WEFT_OK && i < contest->baseline_count; i++)
        status = weft_store_samples(store, contest->series, contest->baseline[i], metric,
                                    MOST_SAMPLES / contest->baseline_count, &before, err);
    weft_numbers *a = in_yardsticks ? &before.relative : &before.values;
    weft_numbers *b = in_yardsticks ? &after.relative : &after.values;
    if (a->count >= FEWEST_FOR_RANKS && b->count >= FEWEST_FOR_RANKS)
        *p = fmax(*p, weft_rank_test(a, b));
    else if (isnan(*p))
        *p = weft_mean_test(a, b);
    weft_samples_release(&before);
    weft_samples_release(&after);
    return status;
}

static weft_status judge_points(weft_store *store, const weft_contest *contest, const char *metric,
                                const weft_series_points *past, const weft_series_point *candidate,
                                const weft_policy *policy, weft_judgement *out, weft_error *err)
{
    levels found = gather_levels(contest, past, candidate && !isnan(candidate->relative));
    out->before = weft_median(found.as_measured, found.baseline_count);
    if (!candidate || candidate->samples == 0) {
        out->verdict = candidate && candidate->failures ? WEFT_BROKEN : WEFT_MISSING;
        return WEFT_OK;
    }
    out->after = candidate->value.median;
    if (found.baseline_count == 0)
        return WEFT_OK;

    const double level = weft_median(found.baseline, found.baseline_count);
    const double difference = (found.in_yardsticks ? candidate->relative : candidate->value.median) - level;
    out->method = found.in_yardsticks ? "yardstick" : "recorded";
    out->ratio = difference == 0 ? 1 : 1 + difference / fabs(level);
    if (policy->tests_small_changes || is_large(out->ratio, policy)) {
        out->p = test_against_scatter(&found, difference, policy);
        WEFT_TRY(test_samples(store, contest, metric, found.in_yardsticks, &out->p, err));
    }
    out->verdict = decide(out, contest->is_rate, policy);
    return WEFT_OK;
}

weft_status weft_judge(weft_store *store, const weft_contest *contest, const char *metric,
                       const weft_policy *policy, weft_judgement *out, weft_error *err)
{
    *out = (weft_judgement){WEFT_NO_BASELINE, NAN, NAN, NAN, NAN, NULL};
    if (contest->interleaved)
        return judge_pairs(contest->interleaved, metric, policy, out, err);

    weft_series_points past = {0}, last = {0};
    weft_status status = weft_store_points(store, contest->series, metric, contest->candidate, 1, &last, err);
    if (status == WEFT_OK && contest->baseline_count > 0)
        status = weft_store_points(store, contest->series, metric, contest->baseline[0], WEFT_RECENT_POINTS,
                                   &past, err);
    const weft_series_point *candidate =
        last.count && last.items[0].revision == contest->candidate ? &last.items[0] : NULL;
    if (status == WEFT_OK)
        status = judge_points(store, contest, metric, &past, candidate, policy, out, err);
    weft_series_points_release(&past);
    weft_series_points_release(&last);
    return status;
}
