/* The check of the cosmology benchmark. */
#ifndef WEFT_BENCH_GROWTH_H
#define WEFT_BENCH_GROWTH_H

#include "weft/status.h"

/* Long waves are still linear, so their power is the initial one times the growth factor squared. */
weft_status weft_growth_check(const char *input, const char *results, weft_error *err);

#endif
