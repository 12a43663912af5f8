/* Closed forms for the suite's FDTD cases, whose sources are single edges that carry a Gaussian current.
 * Each H probe must see the field of Hertzian dipoles. The E probes are the six edges around the upper end of
 * the first source, and their flux must be the charge that the current has left there (Gauss's law). */
#ifndef WEFT_BENCH_DIPOLES_H
#define WEFT_BENCH_DIPOLES_H

#include "weft/status.h"

weft_status weft_dipoles_write_pulse(const char *folder, weft_error *err);
weft_status weft_dipoles_check(const char *input, const char *results, weft_error *err);

#endif
