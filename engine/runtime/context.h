/* The OpenCL objects behind a weft_context, and the services that the executor takes from it. */
#ifndef WEFT_RUNTIME_CONTEXT_H
#define WEFT_RUNTIME_CONTEXT_H

#include <stdatomic.h>

#include "runtime/cache.h"
#include "weft/device.h"
#include "weft/library.h"
#include "weft/team.h"

enum { WEFT_KEPT_PROGRAMS = 64 };

typedef struct {
    weft_cache_key key;
    cl_program handle;
} weft_kept_program;

struct weft_context {
    weft_device device;
    cl_device_id device_id;
    cl_context handle;
    weft_kept_program programs[WEFT_KEPT_PROGRAMS]; /* a ring of the latest that were built */
    size_t programs_built;
    bool has_compiled;
    bool is_irreplaceable; /* the handle has had a run, or has a program that the cache lacks */
    struct weft_library_state *libraries;
    atomic_bool is_cancelled;
    weft_team *team;    /* of processes, or NULL */
    weft_context *next; /* for the next of this process's ranks, or NULL */
};

/* The OpenCL handle of a device from weft_device_list. */
weft_status weft_device_find(const weft_device *device, cl_device_id *out, weft_error *err);
/* What a compiler has freed would otherwise stay resident beside a run's buffers. */
void weft_return_freed_memory(void);
/* pocl keeps 100 MiB or more of its compiler's until the last context goes. So this gives a context that has
 * compiled a new handle, if nothing is lost by it. Its programs then come from the cache. */
weft_status weft_context_shed_compiler(weft_context *context, weft_error *err);

#endif
