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
#include "stages/transport/transport.h"

// clang-format off
const weft_stage *const weft_builtin_stages[] = {
    WEFT_FFT_STAGES
    WEFT_SCAN_STAGES
    WEFT_DEPOSIT_STAGES
    WEFT_BANDED_STAGES
    WEFT_FDTD_STAGES
    WEFT_COSMO_STAGES
    WEFT_TRANSPORT_STAGES
    WEFT_INTEGRALS_STAGES
    WEFT_CHANNEL_STAGES
    NULL,
};
// clang-format on
