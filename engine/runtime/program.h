/* Builds OpenCL programs through a cache on disk, keyed by source, options, device and driver. */
#ifndef WEFT_RUNTIME_PROGRAM_H
#define WEFT_RUNTIME_PROGRAM_H

#include "runtime/context.h"

/* Source that does not compile is WEFT_BAD_INPUT, and the message is the compiler's log. A damaged entry is
 * rebuilt, and a cache that cannot be written only costs time. The context keeps the latest programs, so
 * building one again costs a hash of its source. The caller releases *out. */
weft_status weft_program_build(weft_context *context, const char *source, const char *options,
                               cl_program *out, weft_error *err);

#endif
