/* Fourier transforms: the stage "fft", and the stages that it is made of. */
#ifndef WEFT_STAGES_FFT_H
#define WEFT_STAGES_FFT_H

#include "weft/stage.h"

/* The stage "fft", with each back end. */
extern const weft_stage weft_stage_fft, weft_stage_fft_by_vkfft, weft_stage_fft_by_clfft;
extern const weft_stage weft_stage_fft_line, weft_stage_fft_vkfft, weft_stage_fft_clfft;

#define WEFT_FFT_STAGES &weft_stage_fft_line, &weft_stage_fft_vkfft, &weft_stage_fft_clfft,

typedef enum { WEFT_FFT_NATIVE, WEFT_FFT_VKFFT, WEFT_FFT_CLFFT } weft_fft_choice;

/* By choice, and ended by NULL. */
extern const char *const weft_fft_backend_names[];

/* weft_builtin_stages, with this back end for "fft". */
const weft_stage *const *weft_builtin_stages_with(weft_fft_choice choice);

#endif
