/* pocl keeps a record of a kernel for each launch that is wider than any before. If that launch runs beside
 * an earlier one of the same code, in any queue of the process, it confuses the records and aborts. So
 * where another queue may hold that code, a launch that is the widest so far runs alone. */
#ifndef WEFT_RUNTIME_POCL_LAUNCH_H
#define WEFT_RUNTIME_POCL_LAUNCH_H

#include "runtime/run.h"

/* Between these two calls the run has its kernels and queues. */
void weft_pocl_run_begins(weft_runner *run);
void weft_pocl_run_ends(weft_runner *run);

/* clEnqueueNDRangeKernel, on any runtime. */
cl_int weft_enqueue_kernel(weft_runner *run, int queue, const weft_step *step, int dimensions,
                           const size_t *global, const size_t *local, cl_event *event);

#endif
