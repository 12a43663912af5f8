/* Prefix sums. */
#ifndef WEFT_STAGES_SCAN_H
#define WEFT_STAGES_SCAN_H

#include "weft/stage.h"

/* Each address is followed by a comma. */
#define WEFT_SCAN_STAGES &weft_stage_core_scan, &weft_stage_core_scan_pieces,

extern const weft_stage weft_stage_core_scan, weft_stage_core_scan_pieces;

#endif
