#include "runtime/runner.h"

#include <stdlib.h>

#include "runtime/exchange.h"
#include "runtime/pocl_launch.h"
#include "runtime/saver.h"
#include "runtime/writer.h"

double weft_now(void)
{
    return 1e-9 * (double)uv_hrtime();
}

bool weft_run_note(weft_runner *run, weft_status status, const weft_error *err)
{
    if (run->status == WEFT_OK && status != WEFT_OK) {
        run->status = status;
        *run->err = *err;
    }
    return run->status == WEFT_OK;
}

bool weft_run_check(weft_runner *run, cl_int code, const char *what, const char *call)
{
    if (run->status == WEFT_OK && code != CL_SUCCESS)
        run->status = weft_cl_check(code, what, call, run->err);
    return run->status == WEFT_OK;
}

weft_status weft_run_fault(const weft_runner *run, cl_int fault, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    if (fault < 1 || fault > graph->faults.count)
        return weft_fail(err, WEFT_FAILED, "%s: a kernel has written outside its buffers", graph->path);
    return weft_fail(err, WEFT_FAILED, "%s", graph->faults.items[fault - 1]);
}

void weft_run_close_batches(weft_runner *run)
{
    for (int queue = 0; queue < run->plan->queue_count; queue++)
        weft_queue_close_batch(run, queue);
}

cl_int weft_run_read(const weft_runner *run, int buffer, const int64_t *start, const int64_t *count,
                     void *into)
{
    cl_event event = NULL;
    const cl_int code = weft_storage_copy(run, 0, buffer, start, count, into, &event);
    if (code != CL_SUCCESS)
        return code;
    const cl_int waited = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return waited;
}

static weft_status create_queues(weft_runner *run, weft_error *err)
{
    const weft_plan *plan = run->plan;
    weft_run_report *report = run->report;
    if (run->options->time_kernels || run->options->trace_path) {
        report->kernels = calloc((size_t)plan->timers.count + 1, sizeof *report->kernels);
        if (!report->kernels)
            return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the kernels' timers");
        report->kernel_count = (size_t)plan->timers.count;
        WEFT_EACH (n, plan->timers)
            report->kernels[n].name = plan->timers.items[n];
    }
    for (int n = 0; n < plan->queue_count; n++) {
        cl_int code;
        run->queues[n].handle = clCreateCommandQueue(run->context->handle, run->context->device_id,
                                                     report->kernels ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
        WEFT_TRY(weft_cl_check(code, run->context->device.name, "clCreateCommandQueue", err));
    }
    return WEFT_OK;
}

/* The loop's data is set once there is a loop, and a lock, to take down. */
static weft_status create_loop(weft_runner *run, uv_async_cb on_wake, weft_error *err)
{
    int code = uv_mutex_init(&run->lock);
    if (!code && (code = uv_loop_init(&run->loop)))
        uv_mutex_destroy(&run->lock);
    run->loop.data = code ? NULL : run;
    code = code ? code : uv_async_init(&run->loop, &run->wake, on_wake);
    return code ? weft_fail(err, WEFT_FAILED, "cannot start the run: %s", uv_strerror(code)) : WEFT_OK;
}

weft_status weft_runner_open(weft_runner *run, uv_async_cb on_wake, weft_error *err)
{
    run->context->is_irreplaceable = true;
    WEFT_TRY(weft_trace_open(run, err));
    const double began = weft_now();
    WEFT_TRY(weft_kernels_build(run, err));
    const double built = weft_now();
    run->report->compile_seconds = built - began;
    weft_trace_span(run, -1, "compile", began, built);
    WEFT_TRY(create_queues(run, err));
    weft_pocl_run_begins(run);
    WEFT_TRY(weft_storage_create(run, err));
    weft_trace_span(run, -1, "allocate and load", built, weft_now());
    if (run->team)
        WEFT_TRY(weft_courier_create(run, err));
    WEFT_TRY(weft_writer_create(run, err));
    if (run->options->checkpoint.path)
        WEFT_TRY(weft_saver_create(run, err));
    return create_loop(run, on_wake, err);
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    uv_close(handle, NULL);
}

void weft_runner_close(weft_runner *run)
{
    if (run->loop.data) {
        uv_walk(&run->loop, close_handle, NULL);
        uv_run(&run->loop, UV_RUN_DEFAULT);
        uv_loop_close(&run->loop);
        uv_mutex_destroy(&run->lock);
    }
    for (int n = 0; n < run->plan->queue_count && run->queues[n].handle; n++)
        clFinish(run->queues[n].handle);
    weft_pocl_run_ends(run);
    for (int n = 0; n < run->plan->queue_count && run->queues[n].handle; n++)
        clReleaseCommandQueue(run->queues[n].handle);
    weft_saver_close(run);
    weft_writer_close(run);
    weft_trace_close(run);
    weft_courier_destroy(run);
    weft_kernels_release(run);
    weft_storage_release(run);
}
