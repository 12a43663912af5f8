/* Multigroup Monte Carlo neutron transport, as in MC/DC and OpenMC. */
#ifndef WEFT_STAGES_TRANSPORT_H
#define WEFT_STAGES_TRANSPORT_H

#include "stages/case.h"

extern const weft_front_end weft_front_end_transport;
extern const weft_front_end weft_front_end_openmc;

#endif
