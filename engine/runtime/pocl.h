/* The settings that pocl takes only from the environment. Other OpenCL runtimes ignore them. */
#ifndef WEFT_RUNTIME_POCL_H
#define WEFT_RUNTIME_POCL_H

#include "weft/status.h"

/* Comes before the process's first OpenCL call. Further calls do nothing. */
weft_status weft_pocl_prepare(weft_error *err);

#endif
