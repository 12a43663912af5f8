#include "bench/history/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/history/changes.h"
#include "bench/store/units.h"

enum { MOST_POINTS_SEARCHED = 300 }; /* for ancestors among other branches' revisions */

static const double SMALLEST_KERNEL_SHARE = 0.01;  /* of the execute time, that a kernel must gain or lose */
static const double SMALLEST_EXECUTE_SHARE = 0.01; /* of the wall time, that the execute time must */

typedef struct {
    weft_store *store;
    const weft_revision_comparison *comparison;
    weft_policy policy;
    weft_lineage lineage;
} comparer;

/* The ancestors that have a time, newest first, back to the last accepted one. */
static size_t list_ancestors(const comparer *c, const weft_series_points *points,
                             const weft_series_point **ancestors)
{
    size_t count = 0;
    for (size_t i = points->count; i-- > 0 && count < WEFT_RECENT_POINTS;) {
        const weft_series_point *point = &points->items[i];
        if (point->revision == c->comparison->candidate || point->samples == 0 ||
            (point->dirty && !point->accepted) || !weft_lineage_holds(&c->lineage, point))
            continue;
        ancestors[count++] = point;
        if (point->accepted)
            break;
    }
    return count;
}

/* A gain raises the bar at once. A loss does not lower it until it fills half the window, or is accepted. */
static weft_status stop_at_last_gain(const weft_series_point **ancestors, size_t *count, bool is_rate,
                                     weft_error *err)
{
    bool in_yardsticks = true;
    for (size_t i = 0; i < *count; i++)
        in_yardsticks &= !isnan(ancestors[i]->relative);
    double levels[WEFT_RECENT_POINTS] = {0};
    for (size_t i = 0; i < *count; i++)
        levels[*count - 1 - i] = in_yardsticks ? ancestors[i]->relative : ancestors[i]->value.median;
    weft_change *changes = NULL;
    size_t found = 0;
    WEFT_TRY(weft_find_changes(levels, *count, WEFT_CHANGE_THRESHOLD, &changes, &found, err));
    size_t first = 0;
    for (size_t k = 0; k < found; k++)
        if ((changes[k].after < changes[k].before) != is_rate)
            first = changes[k].index;
    *count -= first;
    free(changes);
    return WEFT_OK;
}

static weft_status label_baseline(json_t *row, const char *oldest, const char *newest, weft_error *err)
{
    json_t *label = oldest == newest ? json_string(newest) : json_sprintf("%s..%s", oldest, newest);
    return json_object_set_new(row, "baseline", label) == 0 ? WEFT_OK : weft_fail_memory(err);
}

static weft_status use_ancestors(const comparer *c, const weft_series_points *points, weft_contest *contest,
                                 json_t *row, weft_error *err)
{
    const weft_series_point *ancestors[WEFT_RECENT_POINTS];
    size_t count = list_ancestors(c, points, ancestors);
    WEFT_TRY(stop_at_last_gain(ancestors, &count, contest->is_rate, err));
    contest->baseline_count = count < WEFT_WINDOW ? count : WEFT_WINDOW;
    for (size_t i = 0; i < contest->baseline_count; i++)
        contest->baseline[i] = ancestors[i]->revision;
    return count ? label_baseline(row, ancestors[contest->baseline_count - 1]->name, ancestors[0]->name, err)
                 : WEFT_OK;
}

/* A shift that was accepted since the named baseline takes its place. */
static weft_status use_named_baseline(const comparer *c, const weft_series_points *points,
                                      weft_contest *contest, json_t *row, weft_error *err)
{
    weft_series_points named = {0};
    WEFT_TRY(weft_store_points(c->store, contest->series, WEFT_METRIC_VALUE, c->comparison->baseline, 1,
                               &named, err));
    const weft_series_point *chosen =
        named.count && named.items[0].revision == c->comparison->baseline ? named.items : NULL;
    for (size_t i = 0; chosen && c->comparison->is_gate && i < points->count; i++) {
        const weft_series_point *point = &points->items[i];
        const bool is_later = point->ordered_at > chosen->ordered_at ||
                              (point->ordered_at == chosen->ordered_at && point->revision > chosen->revision);
        if (point->accepted && is_later && point->revision != contest->candidate &&
            weft_lineage_holds(&c->lineage, point))
            chosen = point;
    }
    weft_status status = WEFT_OK;
    if (chosen && (chosen->revision != contest->candidate || !c->comparison->is_gate)) {
        contest->baseline[contest->baseline_count++] = chosen->revision;
        status = label_baseline(row, chosen->name, chosen->name, err);
    }
    weft_series_points_release(&named);
    return status;
}

/* Leaves *metrics NULL unless the candidate's last run was interleaved with another build. */
static weft_status read_last_run(const comparer *c, int64_t series, json_t *row, json_t **metrics,
                                 weft_error *err)
{
    json_t *run = NULL;
    WEFT_TRY(weft_store_last_run(c->store, series, c->comparison->candidate, &run, err));
    const json_t *other = json_object_get(json_object_get(run, "details"), "other");
    const char *kind = weft_text_at(other, "kind");
    weft_status status = WEFT_OK;
    if (weft_text_at(run, "failure")) {
        if (json_object_set(row, "failure", json_object_get(run, "failure")) != 0)
            status = weft_fail_memory(err);
    } else if (!c->comparison->baseline && kind && strcmp(kind, "build") == 0) {
        json_t *label = json_object_get(other, "label");
        status = label && json_object_set(row, "baseline", label) != 0
                     ? weft_fail_memory(err)
                     : weft_store_run_metrics(c->store, json_integer_value(json_object_get(run, "id")),
                                              metrics, err);
    }
    json_decref(run);
    return status;
}

static weft_status judge_kernel(const comparer *c, const weft_contest *contest, const char *metric,
                                double execute, json_t *kernels, weft_error *err)
{
    weft_judgement judged;
    WEFT_TRY(weft_judge(c->store, contest, metric, &c->policy, &judged, err));
    const char *verdict = NULL;
    if (isnan(judged.before) != isnan(judged.after))
        verdict = isnan(judged.before) ? "added" : "removed";
    else if ((judged.verdict == WEFT_SLOWER || judged.verdict == WEFT_FASTER) &&
             judged.before * fabs(judged.ratio - 1) >= SMALLEST_KERNEL_SHARE * execute)
        verdict = weft_timing_verdict_name(judged.verdict);
    if (verdict &&
        json_array_append_new(
            kernels, json_pack("{ss,so,so,so,ss}", "name", metric + strlen(WEFT_METRIC_KERNEL), "before",
                               weft_number_or_null(judged.before), "after", weft_number_or_null(judged.after),
                               "ratio", weft_number_or_null(judged.ratio), "verdict", verdict)) != 0)
        return weft_fail_memory(err);
    return WEFT_OK;
}

static weft_status judge_kernels(const comparer *c, const weft_contest *contest, json_t *metrics,
                                 double execute, json_t *kernels, weft_error *err)
{
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (metrics, name, unused) {
        const bool is_other = strncmp(name, WEFT_METRIC_OTHER, strlen(WEFT_METRIC_OTHER)) == 0;
        const char *metric = is_other ? name + strlen(WEFT_METRIC_OTHER) : name;
        if (strncmp(metric, WEFT_METRIC_KERNEL, strlen(WEFT_METRIC_KERNEL)) == 0 &&
            !(is_other && json_object_get(metrics, metric)))
            WEFT_TRY(judge_kernel(c, contest, metric, execute, kernels, err));
    }
    return WEFT_OK;
}

/* Start-up can hide a slowdown of the kernels in the wall time, so the execute time is judged too. */
static weft_status judge_execution(const comparer *c, const weft_contest *contest, weft_judgement *judged,
                                   const char **metric, json_t *kernels, weft_error *err)
{
    json_t *metrics = json_incref((json_t *)contest->interleaved);
    if (!metrics)
        WEFT_TRY(weft_store_metric_names(c->store, contest->series, contest->baseline[0], contest->candidate,
                                         &metrics, err));
    weft_judgement execute = {.ratio = NAN};
    weft_status status = WEFT_OK;
    if (json_object_get(metrics, WEFT_METRIC_EXECUTE))
        status = weft_judge(c->store, contest, WEFT_METRIC_EXECUTE, &c->policy, &execute, err);
    if (status == WEFT_OK && !isnan(execute.ratio))
        status = judge_kernels(c, contest, metrics, execute.before, kernels, err);
    json_decref(metrics);
    if (!(execute.before * fabs(execute.ratio - 1) >= SMALLEST_EXECUTE_SHARE * judged->before))
        return status;
    if (judged->verdict != WEFT_SLOWER &&
        (execute.verdict == WEFT_SLOWER ||
         (execute.verdict == WEFT_FASTER && judged->verdict != WEFT_FASTER))) {
        *judged = execute;
        *metric = WEFT_METRIC_EXECUTE;
    }
    return status;
}

static weft_status write_verdict(comparer c, const weft_contest *contest, const weft_series_point *candidate,
                                 json_t *row, weft_error *err)
{
    const bool has_execute_time = *weft_text_at(row, "input");
    if (has_execute_time)
        c.policy.alpha /= 2; /* two metrics are two chances of a false alarm */
    weft_judgement judged;
    const char *metric = WEFT_METRIC_VALUE;
    WEFT_TRY(weft_judge(c.store, contest, metric, &c.policy, &judged, err));
    if (!isnan(judged.ratio) && has_execute_time)
        WEFT_TRY(judge_execution(&c, contest, &judged, &metric, json_object_get(row, "kernels"), err));
    if (judged.verdict == WEFT_SLOWER && c.comparison->is_gate && candidate && candidate->accepted)
        judged.verdict = WEFT_ACCEPTED;
    json_t *figures = json_pack("{ss?,ss,so,so,so,so,ss?,ss}", "revision", candidate ? candidate->name : NULL,
                                "metric", metric, "before", weft_number_or_null(judged.before), "after",
                                weft_number_or_null(judged.after), "ratio", weft_number_or_null(judged.ratio),
                                "p", weft_number_or_null(judged.p), "method", judged.method, "verdict",
                                weft_timing_verdict_name(judged.verdict));
    return json_object_update_new(row, figures) == 0 ? WEFT_OK : weft_fail_memory(err);
}

static weft_status compare_points(const comparer *c, const json_t *series, const weft_series_points *points,
                                  json_t *rows, weft_error *err)
{
    const weft_series_point *last = points->count ? &points->items[points->count - 1] : NULL;
    const weft_series_point *candidate = last && last->revision == c->comparison->candidate ? last : NULL;
    if (!candidate && c->comparison->is_gate)
        return WEFT_OK;
    json_t *row = json_deep_copy(series);
    if (json_array_append_new(rows, row) != 0 || json_object_set_new(row, "kernels", json_array()) != 0)
        return weft_fail_memory(err);

    weft_contest contest = {.series = weft_series_id(series),
                            .candidate = c->comparison->candidate,
                            .is_rate = weft_unit_is_rate(weft_text_at(series, "unit")),
                            .lineage = &c->lineage};
    json_t *interleaved = NULL;
    WEFT_TRY(read_last_run(c, contest.series, row, &interleaved, err));
    contest.interleaved = interleaved;
    if (c->comparison->baseline)
        WEFT_TRY(use_named_baseline(c, points, &contest, row, err));
    else if (!interleaved)
        WEFT_TRY(use_ancestors(c, points, &contest, row, err));
    if (!candidate && contest.baseline_count == 0) {
        json_array_remove(rows, json_array_size(rows) - 1);
        return WEFT_OK;
    }
    const weft_status status = write_verdict(*c, &contest, candidate, row, err);
    json_decref(interleaved);
    return status;
}

static weft_status compare_series(const comparer *c, const json_t *series, json_t *rows, weft_error *err)
{
    const int64_t id = weft_series_id(series);
    const size_t usual = c->comparison->is_gate ? WEFT_RECENT_POINTS + 1 : 1;
    weft_series_points points = {0};
    WEFT_TRY(
        weft_store_points(c->store, id, WEFT_METRIC_VALUE, c->comparison->candidate, usual, &points, err));
    const weft_series_point *ancestors[WEFT_RECENT_POINTS];
    if (points.count > WEFT_RECENT_POINTS && list_ancestors(c, &points, ancestors) < WEFT_WINDOW) {
        weft_series_points_release(&points);
        WEFT_TRY(weft_store_points(c->store, id, WEFT_METRIC_VALUE, c->comparison->candidate,
                                   MOST_POINTS_SEARCHED, &points, err));
    }
    const weft_status status = compare_points(c, series, &points, rows, err);
    weft_series_points_release(&points);
    return status;
}

weft_status weft_compare(weft_store *store, const json_t *series, const weft_revision_comparison *comparison,
                         json_t **rows, weft_error *err)
{
    comparer c = {
        .store = store,
        .comparison = comparison,
        .policy = {comparison->threshold, comparison->alpha, .tests_small_changes = !comparison->is_gate}};
    for (size_t i = 0; i < json_array_size(series); i++)
        c.policy.series +=
            weft_store_has_results(store, weft_series_id(json_array_get(series, i)), comparison->candidate);
    WEFT_TRY(weft_store_lineage(store, comparison->candidate, &c.lineage, err));
    *rows = json_array();
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < json_array_size(series); i++)
        status = compare_series(&c, json_array_get(series, i), *rows, err);
    weft_lineage_release(&c.lineage);
    if (status != WEFT_OK) {
        json_decref(*rows);
        *rows = NULL;
    }
    return status;
}
