/* The OpenCL objects behind a weft_context, and the services that the executor takes from it. */
#ifndef WEFT_RUNTIME_CONTEXT_H
#define WEFT_RUNTIME_CONTEXT_H

#include <CL/cl.h>

#include "weft/device.h"

struct weft_context {
    weft_device device;
    cl_device_id device_id;
    cl_context handle;
};

/* WEFT_OK for CL_SUCCESS; else WEFT_FAILED with "what: call failed with CL_OUT_OF_RESOURCES". */
weft_status weft_cl_check(cl_int code, const char *what, const char *call, weft_error *err);

#endif
