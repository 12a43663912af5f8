#include "bench/measure/agreement.h"

#include "bench/store/batch.h"
#include "parity/compare.h"

static weft_status compare(weft_arena *arena, const char *const paths[2], double tolerance, weft_error *err)
{
    if (setjmp(arena->out_of_memory))
        return weft_fail_memory(err);
    const weft_comparison_rules rules = {.has_relative = true, .relative = tolerance};
    weft_comparison comparison;
    if (weft_compare_results(arena, paths, &rules, &comparison, err) != WEFT_OK)
        return WEFT_FAILED;
    WEFT_EACH (n, comparison.datasets) {
        const weft_difference *dataset = &comparison.datasets.items[n];
        if (dataset->verdict == WEFT_DIFFERENT)
            return weft_fail(err, WEFT_FAILED, "\"%s\": %s", dataset->name, dataset->remark);
    }
    return WEFT_OK;
}

weft_status weft_results_agree(const char *expected, const char *actual, double tolerance, weft_error *err)
{
    weft_arena arena = {0};
    const weft_status status = compare(&arena, (const char *[]){expected, actual}, tolerance, err);
    weft_arena_release(&arena);
    return status;
}
