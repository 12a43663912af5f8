/* Sets a runner up and takes it down, for a run or a session. */
#ifndef WEFT_RUNTIME_RUNNER_H
#define WEFT_RUNTIME_RUNNER_H

#include "runtime/run.h"

/* Compiles, allocates and loads, and makes the loop, whose handle `wake` gets this callback. */
weft_status weft_runner_open(weft_runner *run, uv_async_cb on_wake, weft_error *err);
/* Whatever `open` returned. Nothing may be in flight. */
void weft_runner_close(weft_runner *run);

void weft_run_close_batches(weft_runner *run);
/* The failure that a fault word other than 0 stands for. */
weft_status weft_run_fault(const weft_runner *run, cl_int fault, weft_error *err);
/* Reads a box of a buffer on the first queue, and waits for it. */
cl_int weft_run_read(const weft_runner *run, int buffer, const int64_t *start, const int64_t *count,
                     void *into);

/* progress.c */

enum { WEFT_PROGRESS_MILLISECONDS = 100 };

weft_run_state weft_run_state_of(const weft_runner *run, const weft_cursor *root);
/* Of the pass that a session is making; 1 between passes. */
double weft_session_share(const weft_runner *run, const weft_cursor *root);

#endif
