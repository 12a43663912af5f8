#include "runtime/pocl_launch.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static weft_runner *runs; /* on pocl */

void weft_pocl_run_begins(weft_runner *run)
{
    run->is_on_pocl = strcmp(run->context->device.platform, "Portable Computing Language") == 0;
    if (!run->is_on_pocl)
        return;
    pthread_mutex_lock(&lock);
    run->next_on_pocl = runs;
    runs = run;
    pthread_mutex_unlock(&lock);
}

void weft_pocl_run_ends(weft_runner *run)
{
    if (!run->is_on_pocl)
        return;
    pthread_mutex_lock(&lock);
    weft_runner **link = &runs;
    while (*link != run)
        link = &(*link)->next_on_pocl;
    *link = run->next_on_pocl;
    pthread_mutex_unlock(&lock);
}

/* Kernels of one name are taken to be the same code. */
static bool has_namesake(const weft_runner *run, const weft_built_kernel *kernel)
{
    for (const weft_built_kernel *other = run->kernels; other < run->kernels + run->plan->timers.count;
         other++)
        if (other != kernel && other->handle && other->name_hash == kernel->name_hash)
            return true;
    return false;
}

/* A rank runs the two halves of a tiled kernel on two queues, and all else on one. */
static bool may_meet_itself(const weft_runner *run, const weft_step *step)
{
    if (run->team)
        return step->kernel && step->kernel->loop;
    return run->plan->queue_count > 1 && has_namesake(run, &run->kernels[step->timer]);
}

static bool wait_for_rivals(const weft_runner *run, const weft_step *step)
{
    bool has_rival = false;
    for (const weft_runner *other = runs; other; other = other->next_on_pocl) {
        if (other == run ? !may_meet_itself(run, step) : !has_namesake(other, &run->kernels[step->timer]))
            continue;
        for (int queue = 0; queue < other->plan->queue_count; queue++)
            clFinish(other->queues[queue].handle);
        has_rival = true;
    }
    return has_rival;
}

cl_int weft_enqueue_kernel(weft_runner *run, int queue, const weft_step *step, int dimensions,
                           const size_t *global, const size_t *local, cl_event *event)
{
    weft_built_kernel *kernel = &run->kernels[step->timer];
    cl_command_queue handle = run->queues[queue].handle;
    size_t width = 0;
    if (!run->is_on_pocl)
        return clEnqueueNDRangeKernel(handle, kernel->handle, (cl_uint)dimensions, NULL, global, local, 0,
                                      NULL, event);
    for (int n = 0; n < dimensions; n++)
        width = WEFT_MAX(width, global[n]);
    pthread_mutex_lock(&lock);
    const bool runs_alone = width > kernel->widest && wait_for_rivals(run, step);
    const cl_int code = clEnqueueNDRangeKernel(handle, kernel->handle, (cl_uint)dimensions, NULL, global,
                                               local, 0, NULL, event);
    if (runs_alone)
        clFinish(handle);
    pthread_mutex_unlock(&lock);
    kernel->widest = WEFT_MAX(kernel->widest, width);
    return code;
}
