/* Cosmological initial conditions, reionisation and the 21-cm signal, as in 21cmFAST. */
#ifndef WEFT_STAGES_COSMO_H
#define WEFT_STAGES_COSMO_H

#include "stages/case.h"

/* What a run leaves beside result.h5: the input, with --set applied. */
#define COSMO_PARAMETERS_FILE "cosmo_parameters.json"

/* Each address is followed by a comma. */
#define WEFT_COSMO_STAGES &weft_stage_cosmo_slices,

extern const weft_stage weft_stage_cosmo_slices;
extern const weft_front_end weft_front_end_cosmo;

#endif
