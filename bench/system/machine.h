/* What this machine is, and how fast it is just now. */
#ifndef WEFT_BENCH_MACHINE_H
#define WEFT_BENCH_MACHINE_H

#include <stddef.h>

#include "weft/status.h"

/* The processor's model, its count of cores and the system: nothing that differs between two runs. */
void weft_machine_name(char *name, size_t size);

/* Seconds that a fixed piece of work takes on `threads` threads, averaged over at least `duration` seconds.
 */
weft_status weft_machine_yardstick(int threads, double duration, double *seconds, weft_error *err);

#endif
