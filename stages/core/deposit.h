/* Cloud-in-cell deposit. */
#ifndef WEFT_STAGES_DEPOSIT_H
#define WEFT_STAGES_DEPOSIT_H

#include "weft/stage.h"

/* Each address is followed by a comma. */
#define WEFT_DEPOSIT_STAGES

#endif
