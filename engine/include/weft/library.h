/* A stage whose work an OpenCL library does. Its ports, at most 16, are whole, dense buffers and its params
 * constants. It is scheduled like a user's kernel, and never fused. */
#ifndef WEFT_LIBRARY_H
#define WEFT_LIBRARY_H

#include <CL/cl.h>

#include "weft/device.h"
#include "weft/stage.h"

WEFT_API_BEGIN

typedef struct {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue; /* in order, and for the library's own use as long as the state lives */
    weft_stage_use use;     /* its views are the buffers' forms */
    weft_context *owner;
} weft_library_site;

typedef struct weft_library {
    /* Equal uses in one context share a state. What is set by a failure is destroyed by the caller. */
    weft_status (*create)(const weft_library_site *site, void **state, weft_error *err);
    /* The buffers are by port. The engine never has two calls on one state in flight side by side. */
    weft_status (*enqueue)(void *state, cl_command_queue queue, cl_mem *buffers, weft_error *err);
    void (*destroy)(void *state);
} weft_library;

/* Builds a library's source through weft's cache of programs. The caller releases *out. */
weft_status weft_library_build(const weft_library_site *site, const char *source, cl_program *out,
                               weft_error *err);

/* WEFT_OK for CL_SUCCESS; else WEFT_FAILED with "what: call failed with CL_OUT_OF_RESOURCES". */
weft_status weft_cl_check(cl_int code, const char *what, const char *call, weft_error *err);

WEFT_API_END

#endif
