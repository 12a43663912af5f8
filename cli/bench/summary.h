/* What `weft bench` prints of a result. */
#ifndef WEFT_CLI_BENCH_SUMMARY_H
#define WEFT_CLI_BENCH_SUMMARY_H

#include "bench/store/batch.h"

extern const char *const weft_cli_bench_columns[];

/* Medians and ratios, as a row with those columns. The caller owns it. NULL when out of memory. */
json_t *weft_cli_bench_summarise(const weft_batch_entry *result);
/* A few lines for people. */
void weft_cli_bench_print(const json_t *summary);

#endif
