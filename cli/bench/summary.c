#include "cli/bench/summary.h"

#include "base/json_build.h"
#include "bench/history/statistics.h"
#include "cli/history/table.h"
#include "cli/units.h"

const char *const weft_cli_bench_columns[] = {"benchmark",
                                              "settings",
                                              "revision",
                                              "machine",
                                              "device",
                                              "failure",
                                              "samples",
                                              "steady",
                                              "wall",
                                              "wall_low",
                                              "wall_high",
                                              "compile",
                                              "execute",
                                              "throughput",
                                              "work_unit",
                                              "bandwidth",
                                              "device_bandwidth",
                                              "peak_bytes",
                                              "device_bytes",
                                              "plan_hash",
                                              "kernel_hash",
                                              "other",
                                              "other_wall",
                                              "other_execute",
                                              "other_peak_bytes",
                                              "ratio",
                                              "ratio_low",
                                              "ratio_high",
                                              "execute_ratio",
                                              "execute_ratio_low",
                                              "execute_ratio_high",
                                              NULL};

static int put_ratio(json_t *row, const char *name, weft_ratio ratio)
{
    char low[32], high[32];
    snprintf(low, sizeof low, "%s_low", name);
    snprintf(high, sizeof high, "%s_high", name);
    return json_object_update_new(row, json_pack("{so,so,so}", name, weft_number_or_null(ratio.ratio), low,
                                                 weft_number_or_null(ratio.low), high,
                                                 weft_number_or_null(ratio.high)));
}

json_t *weft_cli_bench_summarise(const weft_batch_entry *result)
{
    static const struct {
        const char *column, *metric;
    } medians[] = {
        {"compile", "compile"},
        {"execute", WEFT_METRIC_EXECUTE},
        {"throughput", "throughput"},
        {"bandwidth", "bandwidth"},
        {"device_bandwidth", "device_bandwidth"},
        {"peak_bytes", "peak_bytes"},
        {"device_bytes", "device_bytes"},
        {"other_wall", WEFT_METRIC_OTHER WEFT_METRIC_VALUE},
        {"other_execute", WEFT_METRIC_OTHER WEFT_METRIC_EXECUTE},
        {"other_peak_bytes", WEFT_METRIC_OTHER "peak_bytes"},
    };
    const json_t *metrics = result->metrics;
    const json_t *wall = json_object_get(metrics, WEFT_METRIC_VALUE);
    json_t *row = json_pack("{ss,ss,ss,ss,ss,ss?,sI,ss?}", "benchmark", result->key.benchmark, "settings",
                            result->key.settings, "revision", result->revision, "machine",
                            result->key.machine, "device", result->key.device, "failure", result->failure,
                            "samples", (json_int_t)json_array_size(wall), "other",
                            weft_text_at(json_object_get(result->details, "other"), "label"));
    int failed = weft_json_add_missing(row, result->details);
    for (size_t i = 0; i < WEFT_COUNT(medians); i++)
        failed |= json_object_set_new(
            row, medians[i].column,
            weft_number_or_null(weft_median_of_list(json_object_get(metrics, medians[i].metric))));
    weft_ratio own = weft_paired_ratio(wall, NULL);
    own.ratio = weft_median_of_list(wall);
    failed |= put_ratio(row, "wall", own);
    failed |= put_ratio(
        row, "ratio", weft_paired_ratio(json_object_get(metrics, WEFT_METRIC_OTHER WEFT_METRIC_VALUE), wall));
    failed |= put_ratio(row, "execute_ratio",
                        weft_paired_ratio(json_object_get(metrics, WEFT_METRIC_OTHER WEFT_METRIC_EXECUTE),
                                          json_object_get(metrics, WEFT_METRIC_EXECUTE)));
    if (failed)
        json_decref(row);
    return failed ? NULL : row;
}

static bool has(const json_t *summary, const char *key)
{
    return json_is_number(json_object_get(summary, key));
}

static void print_interval(const json_t *summary, const char *low, const char *high)
{
    if (has(summary, low))
        printf(" (%#.3g to %#.3g)", weft_number_at(summary, low), weft_number_at(summary, high));
}

static void print_other_side(const json_t *summary)
{
    fputs("  against ", stdout);
    weft_cli_text_print(weft_text_at(summary, "other"), stdout);
    printf(": wall %#.3g s", weft_number_at(summary, "other_wall"));
    if (has(summary, "other_execute"))
        printf(", execute %#.3g s", weft_number_at(summary, "other_execute"));
    printf(", peak memory %s\n", weft_cli_bytes(weft_number_at(summary, "other_peak_bytes")).text);
    printf("  ratio, its time over ours, with 95%% confidence: wall %#.3g", weft_number_at(summary, "ratio"));
    print_interval(summary, "ratio_low", "ratio_high");
    if (has(summary, "execute_ratio"))
        printf(", execute %#.3g", weft_number_at(summary, "execute_ratio"));
    print_interval(summary, "execute_ratio_low", "execute_ratio_high");
    putchar('\n');
}

void weft_cli_bench_print(const json_t *summary)
{
    weft_cli_text_print(weft_text_at(summary, "benchmark"), stdout);
    fputs(" (", stdout);
    weft_cli_text_print(weft_text_at(summary, "settings"), stdout);
    if (weft_text_at(summary, "failure")) {
        puts("): failed");
        return;
    }
    printf("): %.0f samples, %s\n", weft_number_at(summary, "samples"),
           json_is_true(json_object_get(summary, "steady")) ? "steady" : "not yet steady");
    printf("  wall %#.3g s", weft_number_at(summary, "wall"));
    print_interval(summary, "wall_low", "wall_high");
    printf(", compile %#.3g s, execute %#.3g s, peak memory %s\n", weft_number_at(summary, "compile"),
           weft_number_at(summary, "execute"), weft_cli_bytes(weft_number_at(summary, "peak_bytes")).text);
    if (has(summary, "throughput") && has(summary, "device_bandwidth")) {
        const double moved = weft_number_at(summary, "bandwidth"),
                     limit = weft_number_at(summary, "device_bandwidth");
        printf("  %s %s/s; %sB/s, which is %.0f%% of the device's %sB/s\n",
               weft_cli_amount(weft_number_at(summary, "throughput")).text,
               weft_text_at(summary, "work_unit"), weft_cli_amount(moved).text, 100 * moved / limit,
               weft_cli_amount(limit).text);
    }
    if (has(summary, "ratio"))
        print_other_side(summary);
}
