/* Multigroup Monte Carlo neutron transport, as in MC/DC and OpenMC. */
#ifndef WEFT_STAGES_TRANSPORT_H
#define WEFT_STAGES_TRANSPORT_H

#include "stages/case.h"

/* Each address is followed by a comma. */
#define WEFT_TRANSPORT_STAGES

extern const weft_front_end weft_front_end_transport;
extern const weft_front_end weft_front_end_openmc;

#endif
