/* Projector integrals for real-time TDDFT, as in ABACUS. */
#ifndef WEFT_STAGES_INTEGRALS_H
#define WEFT_STAGES_INTEGRALS_H

#include "stages/case.h"

/* Each address is followed by a comma. */
#define WEFT_INTEGRALS_STAGES

extern const weft_front_end weft_front_end_integrals;

#endif
