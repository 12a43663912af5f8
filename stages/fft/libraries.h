/* What the adapters of FFT libraries share. Each transforms the last axes of one dense buffer in place, with
 * no scale. Complex values are pairs, and a real row has room for its n / 2 + 1 modes. */
#ifndef WEFT_FFT_LIBRARIES_H
#define WEFT_FFT_LIBRARIES_H

#include "weft/library.h"

enum { WEFT_FFT_LIBRARY_AXES = 3 };

typedef struct {
    weft_type real;
    int count;
    int64_t lengths[WEFT_FFT_LIBRARY_AXES]; /* the contiguous axis first; 1 past the count */
    int64_t row;                            /* pairs in a row */
    int64_t batch;
    bool is_real, is_forward;
    size_t bytes;
} weft_fft_problem;

extern const weft_port weft_fft_library_ports[];
extern const weft_param weft_fft_library_params[];

weft_status weft_fft_problem_of(const weft_stage_use *use, weft_fft_problem *out, weft_error *err);

/* Fails unless the plan gives a known answer on this device. */
weft_status weft_fft_check_plan(const char *name, const weft_library *library, void *state,
                                const weft_library_site *site, const weft_fft_problem *problem,
                                weft_error *err);

#endif
