/* Fourier transforms. */
#ifndef WEFT_STAGES_FFT_H
#define WEFT_STAGES_FFT_H

#include "weft/stage.h"

/* Each address is followed by a comma. */
#define WEFT_FFT_STAGES

#endif
