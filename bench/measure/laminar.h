/* The channel benchmark is laminar: a step costs the same as a turbulent one, and has a closed form. */
#ifndef WEFT_BENCH_LAMINAR_H
#define WEFT_BENCH_LAMINAR_H

#include "weft/status.h"

weft_status weft_laminar_check(const char *input, const char *results, weft_error *err);

#endif
