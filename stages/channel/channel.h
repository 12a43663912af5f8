/* Direct simulation of channel flow. */
#ifndef WEFT_STAGES_CHANNEL_H
#define WEFT_STAGES_CHANNEL_H

#include "stages/case.h"

/* Each address is followed by a comma. */
#define WEFT_CHANNEL_STAGES

extern const weft_front_end weft_front_end_channel;

#endif
