/* Banded solves along one axis. */
#ifndef WEFT_STAGES_BANDED_H
#define WEFT_STAGES_BANDED_H

#include "weft/stage.h"

extern const weft_stage weft_stage_banded_solve;

/* Each address is followed by a comma. */
#define WEFT_BANDED_STAGES &weft_stage_banded_solve,

/* For a stage's `define`: the elimination of kernels_cl/core/banded_rows.cl, with so many diagonals on each
 * side of the main one and so many right sides. */
void weft_banded_define_rows(FILE *to, int below, int above, int sides);

#endif
