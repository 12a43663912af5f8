/* The check of the transport benchmark. */
#ifndef WEFT_BENCH_PINS_H
#define WEFT_BENCH_PINS_H

#include "weft/status.h"

/* No neutron leaks and only the fuel absorbs, so k is its nu * fission / absorption, the same in each group.
 */
weft_status weft_pins_check(const char *input, const char *results, weft_error *err);

#endif
