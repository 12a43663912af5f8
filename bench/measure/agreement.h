/* Whether two runs gave the same answer, to rounding. */
#ifndef WEFT_BENCH_AGREEMENT_H
#define WEFT_BENCH_AGREEMENT_H

#include "weft/status.h"

/* The two HDF5 files must have the same datasets, which differ nowhere by more than the share `tolerance` of
 * their largest magnitude. Fails with the first difference. */
weft_status weft_results_agree(const char *expected, const char *actual, double tolerance, weft_error *err);

#endif
