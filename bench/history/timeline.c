#include "bench/history/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/store/units.h"

/* Where every time has a yardstick, the levels are those of the machine at its usual speed. */
static void fill_levels(const weft_series_points *points, double *levels)
{
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++)
        if (points->items[i].samples)
            levels[count++] = points->items[i].value.median / points->items[i].relative;
    bool in_yardsticks = true;
    for (size_t i = 0; i < count; i++)
        in_yardsticks &= isfinite(levels[i]);
    const double yardstick = in_yardsticks ? weft_median(levels, count) : NAN;
    for (size_t i = 0; i < points->count; i++)
        levels[i] = in_yardsticks ? points->items[i].relative * yardstick : points->items[i].value.median;
}

weft_status weft_timeline_read(weft_store *store, const json_t *series, const char *metric, double threshold,
                               weft_timeline *out, weft_error *err)
{
    *out = (weft_timeline){.unit = weft_metric_unit(series, metric)};
    out->is_rate = weft_unit_is_rate(out->unit);
    WEFT_TRY(weft_store_points(store, weft_series_id(series), metric, 0, SIZE_MAX, &out->points, err));
    double *levels = calloc(out->points.count + 1, sizeof *levels);
    if (levels)
        fill_levels(&out->points, levels);
    const weft_status status = levels ? weft_find_changes(levels, out->points.count, threshold, &out->changes,
                                                          &out->change_count, err)
                                      : weft_fail_memory(err);
    free(levels);
    if (status != WEFT_OK)
        weft_timeline_release(out);
    return status;
}

void weft_timeline_release(weft_timeline *timeline)
{
    weft_series_points_release(&timeline->points);
    free(timeline->changes);
    *timeline = (weft_timeline){0};
}

bool weft_change_is_slowdown(const weft_timeline *timeline, const weft_change *change)
{
    return (change->after > change->before) != timeline->is_rate;
}

double weft_change_share(const weft_change *change)
{
    return (change->after - change->before) / fabs(change->before);
}

const char *weft_metric_unit(const json_t *series, const char *metric)
{
    static const struct {
        const char *metric, *unit;
    } units[] = {
        {WEFT_METRIC_EXECUTE, "s"},
        {WEFT_METRIC_YARDSTICK, "s"},
        {"compile", "s"},
        {"plan", "s"},
        {"enqueue", "s"},
        {"cpu", "s"},
        {"peak_bytes", "B"},
        {"device_bytes", "B"},
        {"throughput", "work/s"},
        {"bandwidth", "B/s"},
        {"device_bandwidth", "B/s"},
        {"bytes_per_second", "B/s"},
        {"items_per_second", "items/s"},
    };
    if (strcmp(metric, WEFT_METRIC_VALUE) == 0)
        return weft_text_at(series, "unit");
    for (size_t i = 0; i < WEFT_COUNT(units); i++)
        if (strcmp(metric, units[i].metric) == 0)
            return units[i].unit;
    return strncmp(metric, WEFT_METRIC_KERNEL, strlen(WEFT_METRIC_KERNEL)) == 0 ? "s" : "";
}
