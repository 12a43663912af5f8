/* Banded solves along one axis. */
#ifndef WEFT_STAGES_BANDED_H
#define WEFT_STAGES_BANDED_H

#include "weft/stage.h"

/* Each address is followed by a comma. */
#define WEFT_BANDED_STAGES

#endif
