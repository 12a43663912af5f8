/* Prefix sums. */
#ifndef WEFT_STAGES_SCAN_H
#define WEFT_STAGES_SCAN_H

#include "weft/stage.h"

/* Each address is followed by a comma. */
#define WEFT_SCAN_STAGES

#endif
