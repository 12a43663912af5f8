/* Cosmological initial conditions, reionisation and the 21-cm signal, as in 21cmFAST. */
#ifndef WEFT_STAGES_COSMO_H
#define WEFT_STAGES_COSMO_H

#include "stages/case.h"

/* Each address is followed by a comma. */
#define WEFT_COSMO_STAGES

extern const weft_front_end weft_front_end_cosmo;

#endif
