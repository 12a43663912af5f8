/* The lengths that kernels_cl/fft/line.cl takes, and what it needs to know of one. */
#ifndef WEFT_FFT_CODELETS_H
#define WEFT_FFT_CODELETS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A longer line outgrows the cache and the constant memory, and a larger prime costs more than a convolution.
 */
enum { WEFT_FFT_LONGEST_LINE = 4096, WEFT_FFT_LARGEST_PRIME = 127 };

int64_t weft_fft_largest_prime(int64_t length);
/* The least 2^i or 3 * 2^i that is no less. */
int64_t weft_fft_fast_length(int64_t least);
void weft_fft_write_definitions(int length, bool is_real, FILE *to);

#endif
