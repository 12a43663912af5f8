#include "runtime/context.h"

#include <malloc.h>
#include <stdlib.h>

#include "runtime/libraries.h"

weft_status weft_context_create(const weft_device *device, weft_context **out, weft_error *err)
{
    cl_device_id id = NULL;
    WEFT_TRY(weft_device_find(device, &id, err));
    cl_int code = CL_SUCCESS;
    cl_context handle = clCreateContext(NULL, 1, &id, NULL, NULL, &code);
    WEFT_TRY(weft_cl_check(code, device->name, "clCreateContext", err));
    weft_context *context = malloc(sizeof *context);
    if (!context) {
        clReleaseContext(handle);
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the context", device->name);
    }
    *context = (weft_context){.device = *device, .device_id = id, .handle = handle};
    *out = context;
    return WEFT_OK;
}

weft_status weft_context_create_shared(const weft_rank_devices *devices, weft_context **out, weft_error *err)
{
    weft_device *known = NULL;
    size_t count = 0;
    weft_context *first = NULL, **link = &first;
    weft_status status = weft_device_list(&known, &count, err);
    for (int n = 0; n < devices->count && status == WEFT_OK; n++) {
        const int index = devices->indices[n];
        status = index >= 0 && (size_t)index < count
                     ? weft_context_create(&known[index], link, err)
                     : weft_fail(err, WEFT_BAD_INPUT, "there is no device %d", index);
        if (*link) {
            (*link)->team = devices->team;
            link = &(*link)->next;
        }
    }
    free(known);
    if (status != WEFT_OK) {
        weft_context_destroy(first);
        return status;
    }
    *out = first;
    return WEFT_OK;
}

static void release_handles(weft_context *context)
{
    for (size_t i = 0; i < WEFT_KEPT_PROGRAMS; i++) {
        if (context->programs[i].handle)
            clReleaseProgram(context->programs[i].handle);
        context->programs[i] = (weft_kept_program){0};
    }
    if (context->handle)
        clReleaseContext(context->handle);
}

void weft_context_destroy(weft_context *context)
{
    if (!context)
        return;
    weft_context_destroy(context->next);
    weft_libraries_release(context);
    release_handles(context);
    free(context);
}

void weft_return_freed_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

weft_status weft_context_shed_compiler(weft_context *context, weft_error *err)
{
    if (!context->has_compiled || context->is_irreplaceable || context->libraries)
        return WEFT_OK;
    cl_int code = CL_SUCCESS;
    release_handles(context);
    weft_return_freed_memory();
    context->has_compiled = false;
    context->handle = clCreateContext(NULL, 1, &context->device_id, NULL, NULL, &code);
    return weft_cl_check(code, context->device.name, "clCreateContext", err);
}

const weft_device *weft_context_device(const weft_context *context)
{
    return &context->device;
}

void weft_context_set_cancelled(weft_context *context, bool is_cancelled)
{
    context->is_cancelled = is_cancelled;
}
