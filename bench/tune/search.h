/* Looks for a faster tuning than the planner's within a budget. It knows plans only through a test bed. */
#ifndef WEFT_BENCH_SEARCH_H
#define WEFT_BENCH_SEARCH_H

#include "weft/weft.h"

enum { WEFT_MAX_VARIANTS = 256, WEFT_MAX_ROUNDS = 15 };

typedef struct {
    weft_tuning asked; /* zeros are the planner's to choose */
    weft_tuning got;   /* as weft_plan_tuning gives it */
    char plan_hash[17];
    bool is_rejected; /* it failed, or gave another answer */
    double seconds;   /* the least while searching; for a finalist, the median of the rounds */
    int rounds;       /* interleaved with the default; 0 unless it is a finalist */
    int rounds_won;
    double gain; /* the default's time over this one's; for a finalist, the median of the rounds */
} weft_variant;

typedef enum { WEFT_KEEP_ANSWER, WEFT_CHECK_ANSWER, WEFT_IGNORE_ANSWER } weft_answer_use;

typedef struct {
    /* Makes the plan that `run` runs, and fills in `got` and `plan_hash`. */
    weft_status (*plan)(void *context, weft_variant *variant, weft_error *err);
    /* The default's first run keeps its answer. A run that checks fails if its own is another. */
    weft_status (*run)(void *context, weft_answer_use use, double *seconds, weft_error *err);
    void (*on_rejected)(void *context, const weft_variant *variant, const char *why);
    double (*now)(void *context);
    void *context;
} weft_test_bed;

typedef struct {
    double budget;            /* seconds; the default runs once in any case */
    const weft_tuning *hints; /* tried first */
    size_t hint_count;
} weft_search_options;

typedef struct {
    weft_variant variants[WEFT_MAX_VARIANTS]; /* the first is the default */
    int count;
    int winner;         /* 0 unless a variant clearly beat the default */
    bool was_cut_short; /* by the budget */
} weft_search_result;

weft_status weft_search_tuning(const weft_test_bed *bed, const weft_search_options *options,
                               weft_search_result *out, weft_error *err);

#endif
