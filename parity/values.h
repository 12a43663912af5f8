/* Compares the values of two datasets whose shapes match. Each sets the verdict and the remark. */
#ifndef WEFT_PARITY_VALUES_H
#define WEFT_PARITY_VALUES_H

#include "parity/compare.h"
#include "parity/slabs.h"

enum { WEFT_SLAB_BYTES = 4 << 20 }; /* that each side's slab has room for */

/* Integers, reals, and h5py's booleans and complex numbers. */
bool weft_holds_numbers(hid_t type);
weft_status weft_compare_numbers(weft_arena *arena, weft_slabs *slabs, const weft_comparison_rules *rules,
                                 weft_difference *out, weft_error *err);
/* Texts, and records without parts of varying length, which must be equal. */
weft_status weft_compare_others(weft_arena *arena, weft_slabs *slabs, weft_difference *out, weft_error *err);

#endif
