/* Whether two runs gave the same answer, to rounding. */
#ifndef WEFT_BENCH_AGREEMENT_H
#define WEFT_BENCH_AGREEMENT_H

#include "weft/status.h"

/* Every dataset of the HDF5 file `expected` must be in `actual`, and differ nowhere by more than the share
 * `tolerance` of its largest magnitude. Fails with the first difference. */
weft_status weft_results_agree(const char *expected, const char *actual, double tolerance, weft_error *err);

#endif
