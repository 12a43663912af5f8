/* Projector integrals for real-time TDDFT, as in ABACUS. docs/integrals.md describes them. */
#ifndef WEFT_STAGES_INTEGRALS_H
#define WEFT_STAGES_INTEGRALS_H

#include "stages/case.h"

extern const weft_stage weft_stage_integrals_directions, weft_stage_integrals_phase,
    weft_stage_integrals_phase_series, weft_stage_integrals_chebyshev, weft_stage_integrals_clip,
    weft_stage_integrals_sample, weft_stage_integrals_radial, weft_stage_integrals_angular,
    weft_stage_integrals_expand, weft_stage_integrals_weigh, weft_stage_integrals_orient,
    weft_stage_integrals_shift, weft_stage_integrals_assemble;

/* Each address is followed by a comma. */
#define WEFT_INTEGRALS_STAGES                                                                          \
    &weft_stage_integrals_directions, &weft_stage_integrals_phase, &weft_stage_integrals_phase_series, \
        &weft_stage_integrals_chebyshev, &weft_stage_integrals_clip, &weft_stage_integrals_sample,     \
        &weft_stage_integrals_radial, &weft_stage_integrals_angular, &weft_stage_integrals_expand,     \
        &weft_stage_integrals_weigh, &weft_stage_integrals_orient, &weft_stage_integrals_shift,        \
        &weft_stage_integrals_assemble,

extern const weft_front_end weft_front_end_integrals;

#endif
