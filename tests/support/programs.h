/* For tests that build OpenCL programs themselves, with a cache in their scratch folder. */
#ifndef WEFT_TESTS_PROGRAMS_H
#define WEFT_TESTS_PROGRAMS_H

#include "runtime/program.h"

extern weft_device programs_device;

/* The set-up of the group. It chooses that device, and has programs kept in "cache" from then on. */
int programs_set_up(void **state);
/* What the program's `kernel void answer(global int *out)` gives. */
int programs_answer(const weft_context *context, cl_program program);

#endif
