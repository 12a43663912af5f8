/* The one list of built-in stages, in the order in which `weft stages` shows them. */
#include "stages/case.h"
#include "stages/channel/channel.h"
#include "stages/core/banded.h"
#include "stages/core/deposit.h"
#include "stages/core/scan.h"
#include "stages/cosmo/cosmo.h"
#include "stages/fdtd/fdtd.h"
#include "stages/fft/fft.h"
#include "stages/integrals/integrals.h"

#define STAGES_WITH(fft)                                                                                 \
    {                                                                                                    \
        &(fft), WEFT_FFT_STAGES WEFT_SCAN_STAGES WEFT_DEPOSIT_STAGES WEFT_BANDED_STAGES WEFT_FDTD_STAGES \
                    WEFT_COSMO_STAGES WEFT_INTEGRALS_STAGES WEFT_CHANNEL_STAGES NULL                     \
    }

const weft_stage *const weft_builtin_stages[] = STAGES_WITH(weft_stage_fft);

const char *const weft_fft_backend_names[] = {"native", "vkfft", "clfft", NULL};

const weft_stage *const *weft_builtin_stages_with(weft_fft_choice choice)
{
    static const weft_stage *const with_vkfft[] = STAGES_WITH(weft_stage_fft_by_vkfft);
    static const weft_stage *const with_clfft[] = STAGES_WITH(weft_stage_fft_by_clfft);
    return choice == WEFT_FFT_VKFFT   ? with_vkfft
           : choice == WEFT_FFT_CLFFT ? with_clfft
                                      : weft_builtin_stages;
}
