/* Direct simulation of channel flow. */
#ifndef WEFT_STAGES_CHANNEL_H
#define WEFT_STAGES_CHANNEL_H

#include "stages/case.h"

extern const weft_stage weft_stage_channel_advance, weft_stage_channel_recover, weft_stage_channel_mean_flow,
    weft_stage_channel_covariance;

/* Each address is followed by a comma. */
#define WEFT_CHANNEL_STAGES                                                                  \
    &weft_stage_channel_advance, &weft_stage_channel_recover, &weft_stage_channel_mean_flow, \
        &weft_stage_channel_covariance,

extern const weft_front_end weft_front_end_channel;

#endif
