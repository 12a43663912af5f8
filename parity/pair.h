/* Two open datasets: matches their shapes, and compares their values. */
#ifndef WEFT_PARITY_PAIR_H
#define WEFT_PARITY_PAIR_H

#include "parity/values.h"

/* Each side has its source, its dataset and a slab of WEFT_SLAB_BYTES, and zeros otherwise. The caller
 * releases the types that each then has. */
weft_status weft_compare_pair(weft_arena *arena, weft_slabs *slabs, const weft_comparison_rules *rules,
                              weft_difference *out, weft_error *err);

#endif
