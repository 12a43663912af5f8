#include "runtime/context.h"

#include <stdlib.h>

#include "runtime/libraries.h"

#define NAMED(code) [-(code)] = #code

static const char *const code_names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_MEM_COPY_OVERLAP),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_COMPILE_PROGRAM_FAILURE),
    NAMED(CL_LINKER_NOT_AVAILABLE),
    NAMED(CL_LINK_PROGRAM_FAILURE),
    NAMED(CL_DEVICE_PARTITION_FAILED),
    NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE_TYPE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_HOST_PTR),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_KERNEL_DEFINITION),
    NAMED(CL_INVALID_KERNEL),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_DIMENSION),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_GLOBAL_OFFSET),
    NAMED(CL_INVALID_EVENT_WAIT_LIST),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_INVALID_PROPERTY),
    NAMED(CL_INVALID_COMPILER_OPTIONS),
    NAMED(CL_INVALID_LINKER_OPTIONS),
    NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
};

weft_status weft_cl_check(cl_int code, const char *what, const char *call, weft_error *err)
{
    if (code == CL_SUCCESS)
        return WEFT_OK;
    if (code < 0 && code > -(cl_int)WEFT_COUNT(code_names) && code_names[-code])
        return weft_fail(err, WEFT_FAILED, "%s: %s failed with %s", what, call, code_names[-code]);
    return weft_fail(err, WEFT_FAILED, "%s: %s failed with OpenCL error %d", what, call, code);
}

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

void weft_context_destroy(weft_context *context)
{
    if (!context)
        return;
    weft_context_destroy(context->next);
    weft_libraries_release(context);
    for (size_t i = 0; i < WEFT_KEPT_PROGRAMS; i++)
        if (context->programs[i].handle)
            clReleaseProgram(context->programs[i].handle);
    clReleaseContext(context->handle);
    free(context);
}

const weft_device *weft_context_device(const weft_context *context)
{
    return &context->device;
}

void weft_context_set_cancelled(weft_context *context, bool is_cancelled)
{
    context->is_cancelled = is_cancelled;
}
