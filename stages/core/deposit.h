/* Particles' weights added up on a grid. */
#ifndef WEFT_STAGES_DEPOSIT_H
#define WEFT_STAGES_DEPOSIT_H

#include "weft/stage.h"

/* Each address is followed by a comma. */
#define WEFT_DEPOSIT_STAGES \
    &weft_stage_core_deposit, &weft_stage_core_deposit_points, &weft_stage_core_deposit_lattice,

extern const weft_stage weft_stage_core_deposit, weft_stage_core_deposit_points,
    weft_stage_core_deposit_lattice;

/* The grid cells that one item of core.deposit_lattice takes, along each axis. */
extern const int weft_deposit_tile[3];

#endif
