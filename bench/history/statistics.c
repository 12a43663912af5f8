#include "bench/history/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

bool weft_numbers_add(weft_numbers *numbers, double value)
{
    if (numbers->count == numbers->capacity) {
        const size_t capacity = 2 * numbers->capacity + 16;
        double *grown = realloc(numbers->items, capacity * sizeof *grown);
        if (!grown)
            return false;
        numbers->items = grown;
        numbers->capacity = capacity;
    }
    numbers->items[numbers->count++] = value;
    return true;
}

void weft_numbers_release(weft_numbers *numbers)
{
    free(numbers->items);
    *numbers = (weft_numbers){0};
}

weft_quartiles weft_quartiles_of(weft_numbers *numbers)
{
    if (numbers->count == 0)
        return (weft_quartiles){NAN, NAN, NAN};
    gsl_sort(numbers->items, 1, numbers->count);
    return (weft_quartiles){gsl_stats_quantile_from_sorted_data(numbers->items, 1, numbers->count, 0.25),
                            gsl_stats_median_from_sorted_data(numbers->items, 1, numbers->count),
                            gsl_stats_quantile_from_sorted_data(numbers->items, 1, numbers->count, 0.75)};
}

double weft_median(double *values, size_t count)
{
    return count ? gsl_stats_median(values, 1, count) : NAN;
}

double weft_median_of_list(const json_t *list)
{
    weft_numbers numbers = {0};
    bool whole = true;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_number(json_array_get(list, i)))
            whole &= weft_numbers_add(&numbers, json_number_value(json_array_get(list, i)));
    const double median = whole ? weft_median(numbers.items, numbers.count) : NAN;
    weft_numbers_release(&numbers);
    return median;
}

double weft_rank_test(weft_numbers *a, weft_numbers *b)
{
    if (a->count == 0 || b->count == 0)
        return NAN;
    gsl_sort(a->items, 1, a->count);
    gsl_sort(b->items, 1, b->count);
    double wins = 0, ties = 0;
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        const double value =
            j == b->count || (i < a->count && a->items[i] < b->items[j]) ? a->items[i] : b->items[j];
        const size_t first_a = i, first_b = j;
        while (i < a->count && !(a->items[i] > value))
            i++;
        while (j < b->count && !(b->items[j] > value))
            j++;
        const double equal = (double)(i - first_a + j - first_b);
        wins += (double)(i - first_a) * ((double)first_b + 0.5 * (double)(j - first_b));
        ties += equal * equal * equal - equal;
    }
    const double pairs = (double)a->count * (double)b->count, total = (double)(a->count + b->count);
    const double variance = pairs / 12 * (total + 1 - ties / (total * (total - 1)));
    if (variance <= 0)
        return 1;
    return fmin(1, 2 * gsl_cdf_ugaussian_Q((fabs(wins - pairs / 2) - 0.5) / sqrt(variance)));
}

double weft_difference_test(double difference, double error, double freedom)
{
    if (!isfinite(difference) || !isfinite(error))
        return NAN;
    return error > 0 ? 2 * gsl_cdf_tdist_Q(fmin(fabs(difference) / error, 1e6), freedom) : difference == 0;
}

double weft_mean_test(const weft_numbers *a, const weft_numbers *b)
{
    if (a->count == 0 || b->count == 0 || a->count + b->count < 4)
        return NAN;
    const double freedom = (double)(a->count + b->count - 2);
    const double variance =
        (gsl_stats_tss(a->items, 1, a->count) + gsl_stats_tss(b->items, 1, b->count)) / freedom;
    return weft_difference_test(gsl_stats_mean(a->items, 1, a->count) - gsl_stats_mean(b->items, 1, b->count),
                                sqrt(variance * (1 / (double)a->count + 1 / (double)b->count)), freedom);
}

static weft_ratio estimate_from_logs(double *logs, size_t count)
{
    gsl_sort(logs, 1, count);
    const size_t cut = count / 5, kept = count - 2 * cut;
    const double mean = gsl_stats_mean(logs + cut, 1, kept);
    if (kept < 2)
        return (weft_ratio){exp(mean), NAN, NAN, NAN, count};
    for (size_t i = 0; i < cut; i++) {
        logs[i] = logs[cut];
        logs[count - 1 - i] = logs[count - 1 - cut];
    }
    const double freedom = (double)kept - 1;
    const double error = sqrt(gsl_stats_tss(logs, 1, count) / ((double)kept * freedom));
    const double reach = error * gsl_cdf_tdist_Qinv(0.025, freedom);
    const double p = weft_difference_test(mean, error, freedom);
    return (weft_ratio){exp(mean), exp(mean - reach), exp(mean + reach), p, count};
}

weft_ratio weft_paired_ratio(const json_t *above, const json_t *below)
{
    weft_numbers logs = {0};
    bool whole = true;
    for (size_t i = 0; i < json_array_size(above); i++) {
        const double top = json_number_value(json_array_get(above, i));
        const double bottom = below ? json_number_value(json_array_get(below, i)) : 1;
        if (top > 0 && bottom > 0)
            whole &= weft_numbers_add(&logs, log(top / bottom));
    }
    const weft_ratio ratio = whole && logs.count ? estimate_from_logs(logs.items, logs.count)
                                                 : (weft_ratio){NAN, NAN, NAN, NAN, 0};
    weft_numbers_release(&logs);
    return ratio;
}

double weft_noise(const double *values, size_t count, size_t lag)
{
    double *steps = count > lag ? malloc((count - lag) * sizeof *steps) : NULL;
    if (!steps)
        return NAN;
    count -= lag;
    for (size_t i = 0; i < count; i++)
        steps[i] = fabs(values[i + lag] - values[i]);
    gsl_sort(steps, 1, count);
    /* Four deviations, judged by the median; or by the ninth decile, where coarse rounding makes most steps
     * 0. */
    const double median = gsl_stats_median_from_sorted_data(steps, 1, count);
    const double limit = median > 0 || count < 20 ? 4 * median / 0.6745 : 4 * steps[count * 9 / 10] / 1.645;
    double squares = 0;
    size_t kept = 0;
    for (; kept < count && steps[kept] <= limit; kept++)
        squares += steps[kept] * steps[kept];
    free(steps);
    return sqrt(squares / (2 * (double)kept));
}
