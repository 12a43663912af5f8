/* Sets the arguments of the plan's kernels and the user's own, and launches them. */
#include "plan/shares.h"
#include "runtime/run.h"

static cl_int set_buffer(cl_kernel kernel, int argument, cl_mem buffer)
{
    return clSetKernelArg(kernel, (cl_uint)argument, sizeof(cl_mem), &buffer);
}

static cl_int set_int(cl_kernel kernel, int argument, cl_int value)
{
    return clSetKernelArg(kernel, (cl_uint)argument, sizeof value, &value);
}

/* After the first launch only swapped buffers can have moved. */
static cl_int bind_buffers(const weft_runner *run, const weft_kernel *kernel, weft_built_kernel *built)
{
    cl_kernel handle = built->handle;
    cl_int code = CL_SUCCESS;
    if (!built->is_bound)
        code = set_buffer(handle, WEFT_ARG_POOL, run->storages[0].handle) |
               set_buffer(handle, WEFT_ARG_FAULT, run->fault.handle) |
               set_buffer(handle, WEFT_ARG_CONSTANTS, run->constants.handle) |
               set_buffer(handle, WEFT_ARG_TASKS, run->tasks.handle) |
               set_buffer(handle, WEFT_ARG_ITEM_STARTS, run->item_starts.handle);
    for (int n = 0; n < kernel->arguments.count && !code; n++) {
        const int buffer = kernel->arguments.items[n];
        const weft_frame *frame = weft_frame_of(kernel, buffer);
        const int storage = frame ? frame->storage : run->plan->buffers.items[buffer].storage;
        if (!built->is_bound || run->plan->storages.items[storage].is_swapped)
            code =
                set_buffer(handle, WEFT_FIXED_ARGS + kernel->loop_depth + n, run->storages[storage].handle);
    }
    built->is_bound = true;
    return code;
}

void weft_launch_part(weft_runner *run, const weft_step *step, int queue, const weft_launch *launch)
{
    cl_kernel handle = run->kernels[step->timer].handle;
    const cl_int code = set_int(handle, WEFT_ARG_FIRST_ITEM, launch->first_item) |
                        set_int(handle, WEFT_ARG_FIRST_CONSTANT, launch->first_constant);
    if (weft_run_check(run, code, step->kernel->name, "clSetKernelArg"))
        weft_queue_launch(run, queue, step, 1, &launch->global, &step->kernel->group_size);
}

void weft_launch_kernel(weft_runner *run, const weft_step *step, int queue, const weft_point *at, int passes)
{
    const weft_kernel *kernel = step->kernel;
    weft_built_kernel *built = &run->kernels[step->timer];
    cl_int code = bind_buffers(run, kernel, built) | set_int(built->handle, WEFT_ARG_PASSES, passes);
    for (int depth = 0; depth < kernel->loop_depth && !code; depth++)
        code = clSetKernelArg(built->handle, (cl_uint)(WEFT_FIXED_ARGS + depth), sizeof(cl_long),
                              &at->loops[depth]);
    if (weft_run_check(run, code, kernel->name, "clSetKernelArg") && run->team)
        weft_launch_share(run, step, at, passes);
    for (int n = 0; n < kernel->phases.count && !run->team; n++) {
        const weft_phase phase = kernel->phases.items[n];
        const size_t global = kernel->global_size ? (size_t)kernel->global_size : (size_t)phase.items;
        weft_launch_part(run, step, queue, &(weft_launch){phase.first_item, kernel->first_constant, global});
    }
    if (run->report->kernels)
        run->report->kernels[step->timer].bytes += kernel->bytes * passes / run->plan->ranks;
}

static cl_int set_value(cl_kernel kernel, int n, const weft_argument *argument, const weft_point *at)
{
    const weft_value value = weft_expr_value(argument->value, at);
    const cl_float f32 = (cl_float)value.real;
    const cl_uchar u8 = (cl_uchar)value.integer;
    const cl_int i32 = (cl_int)value.integer;
    const void *const forms[] = {[WEFT_F32] = &f32,
                                 [WEFT_F64] = &value.real,
                                 [WEFT_U8] = &u8,
                                 [WEFT_I32] = &i32,
                                 [WEFT_I64] = &value.integer};
    return clSetKernelArg(kernel, (cl_uint)n, weft_type_size(argument->type), forms[argument->type]);
}

/* Left to itself, pocl may put the whole range in one group, on one core and one stack. */
static size_t first_local_size(const weft_device *device, const size_t *global)
{
    const size_t share = global[0] * global[1] * global[2] / (size_t)device->compute_units;
    size_t size = WEFT_MIN(device->is_cpu ? WEFT_MIN(share, 64) : 128, device->max_group_size);
    while (size > 1 && global[0] % size)
        size--;
    return WEFT_MAX(size, 1);
}

void weft_launch_users_kernel(weft_runner *run, const weft_step *step, int queue, const weft_point *at)
{
    const weft_node *node = step->node;
    const weft_built_kernel *built = &run->kernels[step->timer];
    size_t global[3] = {1, 1, 1}, local[3] = {1, 1, 1};
    cl_int code = CL_SUCCESS;
    if (node->kernel->library) {
        weft_queue_call_library(run, queue, node);
        return;
    }
    for (int n = 0; n < node->kernel->dimensions; n++)
        global[n] = (size_t)weft_expr_value(node->kernel->global[n], at).integer;
    if (!global[0] || !global[1] || !global[2])
        return;
    local[0] = first_local_size(&run->context->device, global);
    for (int n = 0; n < node->kernel->arguments.count && !code; n++) {
        const weft_argument *argument = &node->kernel->arguments.items[n];
        const weft_access *access = argument->access < 0 ? NULL : &node->accesses.items[argument->access];
        code = access ? set_buffer(built->handle, n, weft_storage_of(run, access->buffer))
                      : set_value(built->handle, n, argument, at);
        if (access && run->report->kernels)
            run->report->kernels[step->timer].bytes +=
                (double)run->plan->buffers.items[access->buffer].bytes *
                (access->mode == WEFT_UPDATE ? 2 : 1);
    }
    if (weft_run_check(run, code, node->place, "clSetKernelArg"))
        weft_queue_launch(run, queue, step, node->kernel->dimensions, global,
                          built->local[0] ? built->local : local);
}
