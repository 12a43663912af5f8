/* Estimates and tests that a few wild timings cannot sway. */
#ifndef WEFT_BENCH_STATISTICS_H
#define WEFT_BENCH_STATISTICS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/* A growing list, which starts as {0}. The functions below may reorder it. */
typedef struct {
    double *items;
    size_t count, capacity;
} weft_numbers;

/* False when out of memory. */
bool weft_numbers_add(weft_numbers *numbers, double value);
void weft_numbers_release(weft_numbers *numbers);

typedef struct {
    double lower, median, upper;
} weft_quartiles;

/* NaN for an empty list. */
weft_quartiles weft_quartiles_of(weft_numbers *numbers);
double weft_median(double *values, size_t count);
/* Of the numbers in a JSON list; NaN if it has none. */
double weft_median_of_list(const json_t *list);

/* The two-sided p-value of the Mann-Whitney test, by the normal approximation corrected for ties and
 * continuity. */
double weft_rank_test(weft_numbers *a, weft_numbers *b);

/* The two-sided p-value of Student's test, for lists that are too short for ranks to tell anything. NaN if
 * they are too short for this too. */
double weft_mean_test(const weft_numbers *a, const weft_numbers *b);
/* The two-sided p-value of a difference with this standard error, which may be 0. */
double weft_difference_test(double difference, double error, double freedom);

/* A ratio, its 95 % confidence interval, and the two-sided p-value of its being 1. */
typedef struct {
    double ratio, low, high, p;
    size_t count;
} weft_ratio;

/* From the 20 % trimmed mean of log(above[i] / below[i]), with Tukey and McLaughlin's interval. Pairs that
 * are not both positive are left out, and a NULL `below` is all ones. What too few pairs cannot tell is NaN.
 */
weft_ratio weft_paired_ratio(const json_t *above, const json_t *below);

/* The standard deviation of one value about its level, from the differences between values `lag` apart, so
 * that steps and spikes count for little. NaN if there are too few. */
double weft_noise(const double *values, size_t count, size_t lag);

#endif
