/* What the history knows about units. */
#ifndef WEFT_BENCH_UNITS_H
#define WEFT_BENCH_UNITS_H

#include <stdbool.h>

/* Seconds in one `unit`, or 0 if it is not a time. */
double weft_unit_seconds(const char *unit);
/* True for a rate such as "MB/s", where a fall is a slowdown. */
bool weft_unit_is_rate(const char *unit);

#endif
