/* Fourier transforms: the stage "fft", and the stages that it is made of. */
#ifndef WEFT_STAGES_FFT_H
#define WEFT_STAGES_FFT_H

#include "weft/case.h"

/* The stage "fft", with each back end. */
extern const weft_stage weft_stage_fft, weft_stage_fft_by_vkfft, weft_stage_fft_by_clfft;
extern const weft_stage weft_stage_fft_line, weft_stage_fft_vkfft, weft_stage_fft_clfft;

#define WEFT_FFT_STAGES &weft_stage_fft_line, &weft_stage_fft_vkfft, &weft_stage_fft_clfft,

#endif
