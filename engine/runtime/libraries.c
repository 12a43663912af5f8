#include "runtime/libraries.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/program.h"

typedef struct weft_library_state {
    struct weft_library_state *next;
    const weft_library *library;
    void *state;
    cl_command_queue queue;
    cl_event last_use;
    char key[];
} kept_state;

static kept_state *find_state(const weft_context *context, const weft_user_kernel *call)
{
    kept_state *kept = context->libraries;
    while (kept && (kept->library != call->library || strcmp(kept->key, call->text) != 0))
        kept = kept->next;
    return kept;
}

static void release(kept_state *kept)
{
    if (kept->state)
        kept->library->destroy(kept->state);
    if (kept->last_use)
        clReleaseEvent(kept->last_use);
    if (kept->queue)
        clReleaseCommandQueue(kept->queue);
    free(kept);
}

weft_status weft_library_prepare(weft_context *context, const weft_node *node, weft_error *err)
{
    const weft_user_kernel *call = node->kernel;
    const size_t key_size = strlen(call->text) + 1;
    if (find_state(context, call))
        return WEFT_OK;
    kept_state *kept = calloc(1, sizeof *kept + key_size);
    if (!kept)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", node->place);
    cl_int code;
    memcpy(kept->key, call->text, key_size);
    kept->library = call->library;
    kept->queue = clCreateCommandQueue(context->handle, context->device_id, 0, &code);
    weft_status status = weft_cl_check(code, call->source, "clCreateCommandQueue", err);
    if (status == WEFT_OK)
        status = call->library->create(
            &(weft_library_site){context->handle, context->device_id, kept->queue, call->use, context},
            &kept->state, err);
    if (status != WEFT_OK) {
        weft_error_prefix(err, "%s: ", node->place);
        release(kept);
        return status;
    }
    kept->next = context->libraries;
    context->libraries = kept;
    return WEFT_OK;
}

weft_status weft_library_build(const weft_library_site *site, const char *source, cl_program *out,
                               weft_error *err)
{
    return weft_program_build(site->owner, source, "", out, err);
}

void weft_library_launch(weft_runner *run, const weft_node *node, int queue)
{
    const weft_user_kernel *call = node->kernel;
    kept_state *kept = find_state(run->context, call);
    cl_command_queue handle = run->queues[queue].handle;
    cl_mem buffers[WEFT_MAX_LIBRARY_PORTS];
    weft_error err;
    WEFT_EACH (n, call->arguments)
        buffers[n] = weft_storage_of(run, node->accesses.items[call->arguments.items[n].access].buffer);
    if (kept->last_use) {
        weft_run_check(run, clEnqueueBarrierWithWaitList(handle, 1, &kept->last_use, NULL), node->place,
                       "clEnqueueBarrierWithWaitList");
        clReleaseEvent(kept->last_use);
        kept->last_use = NULL;
    }
    if (weft_run_note(run, kept->library->enqueue(kept->state, handle, buffers, &err), &err) &&
        weft_run_check(run, clEnqueueMarkerWithWaitList(handle, 0, NULL, &kept->last_use), node->place,
                       "clEnqueueMarkerWithWaitList"))
        weft_run_check(run, clFlush(handle), node->place, "clFlush");
}

void weft_libraries_release(weft_context *context)
{
    while (context->libraries) {
        kept_state *kept = context->libraries;
        context->libraries = kept->next;
        release(kept);
    }
}
