/* Fourier transforms: the stage "fft", and the stages that it is made of. */
#ifndef WEFT_STAGES_FFT_H
#define WEFT_STAGES_FFT_H

#include "weft/stage.h"

extern const weft_stage weft_stage_fft, weft_stage_fft_line;

#define WEFT_FFT_STAGES &weft_stage_fft, &weft_stage_fft_line,

#endif
