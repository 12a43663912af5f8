/* Launches go out in batches, each followed by one command that the host hears back from, and a queue holds
 * only a few batches. So the device never waits for the host, memory stays flat, and a signal or a fault is
 * answered within a fraction of a second. */
#include <stdlib.h>

#include "runtime/libraries.h"
#include "runtime/pocl_launch.h"
#include "runtime/runner.h"

enum { MAX_BATCH = 256, BATCHES_IN_FLIGHT = 3 };

static const double batch_seconds = 0.02;

typedef struct weft_batch {
    weft_ticket ticket;
    int queue;
    int launches;
    double seconds, opened_at;
    cl_int fault;
    struct {
        cl_event event;
        int timer;
        double issued_at;
    } timed[];
} weft_batch;

static void CL_CALLBACK mark_done(cl_event event, cl_int outcome, void *data)
{
    weft_ticket *ticket = data;
    weft_runner *run = ticket->run;
    (void)event;
    /* The wake-up is inside the lock, so the run cannot end between the two. */
    uv_mutex_lock(&run->lock);
    ticket->outcome = outcome;
    ticket->done_at = weft_now();
    ticket->is_done = true;
    uv_async_send(&run->wake);
    uv_mutex_unlock(&run->lock);
}

void weft_ticket_await(weft_runner *run, weft_ticket *ticket, int queue, cl_event event)
{
    weft_ticket **end = &run->tickets;
    while (*end)
        end = &(*end)->next;
    *ticket = (weft_ticket){.run = run, .event = event, .on_done = ticket->on_done};
    *end = ticket;
    const char *path = run->plan->graph->path;
    const cl_int code = event ? clSetEventCallback(event, CL_COMPLETE, mark_done, ticket) : CL_INVALID_EVENT;
    if (code != CL_SUCCESS) {
        weft_run_check(run, code, path, "clSetEventCallback");
        clFinish(run->queues[queue].handle);
        mark_done(event, CL_COMPLETE, ticket);
    }
    weft_run_check(run, clFlush(run->queues[queue].handle), path, "clFlush");
}

void weft_tickets_collect(weft_runner *run)
{
    for (weft_ticket **link = &run->tickets; *link;) {
        weft_ticket *ticket = *link;
        uv_mutex_lock(&run->lock);
        const bool is_done = ticket->is_done;
        uv_mutex_unlock(&run->lock);
        if (!is_done) {
            link = &ticket->next;
            continue;
        }
        *link = ticket->next;
        weft_run_check(run, ticket->outcome, run->plan->graph->path, "a command on the device");
        if (ticket->event)
            clReleaseEvent(ticket->event);
        ticket->on_done(ticket);
    }
}

static cl_ulong read_clock(weft_runner *run, cl_event event, cl_profiling_info moment)
{
    cl_ulong nanoseconds = 0;
    weft_run_check(run, clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL),
                   run->plan->graph->path, "clGetEventProfilingInfo");
    return nanoseconds;
}

static void record_times(weft_runner *run, const weft_batch *batch)
{
    for (int n = 0; n < batch->launches; n++) {
        cl_event event = batch->timed[n].event;
        if (!event)
            continue;
        const cl_ulong queued = read_clock(run, event, CL_PROFILING_COMMAND_QUEUED),
                       start = read_clock(run, event, CL_PROFILING_COMMAND_START),
                       end = read_clock(run, event, CL_PROFILING_COMMAND_END);
        clReleaseEvent(event);
        weft_kernel_time *total = &run->report->kernels[batch->timed[n].timer];
        const double seconds = 1e-9 * (double)(end - start);
        /* One offset for the whole run keeps a queue's spans from overlapping. */
        if (run->clock_offset == 0)
            run->clock_offset = batch->timed[n].issued_at - 1e-9 * (double)queued;
        const double began = run->clock_offset + 1e-9 * (double)start;
        total->launches++;
        total->seconds += seconds;
        weft_trace_span(run, batch->queue, total->name, began, began + seconds);
    }
}

static void finish_batch(weft_ticket *ticket)
{
    weft_batch *batch = (weft_batch *)ticket;
    weft_runner *run = ticket->run;
    weft_queue *queue = &run->queues[batch->queue];
    /* The plan cannot know what a user's kernel costs, so the batch's size follows the clock. */
    const double took = ticket->done_at - WEFT_MAX(queue->last_done_at, batch->opened_at);
    const double fitting = batch->launches * batch_seconds / WEFT_MAX(took, 1e-6);
    queue->batch_limit = (int)WEFT_MAX(WEFT_MIN(fitting, WEFT_MIN(4 * queue->batch_limit + 4, MAX_BATCH)), 1);
    queue->last_done_at = ticket->done_at;
    queue->batches_in_flight--;
    run->finished_at = WEFT_MAX(run->finished_at, ticket->done_at);
    run->work_done += batch->seconds;
    if (batch->fault && run->status == WEFT_OK)
        run->status = weft_run_fault(run, batch->fault, run->err);
    if (run->report->kernels)
        record_times(run, batch);
    free(batch);
}

void weft_queue_close_batch(weft_runner *run, int number)
{
    weft_queue *queue = &run->queues[number];
    weft_batch *batch = queue->open;
    cl_event event = NULL;
    if (!batch)
        return;
    const cl_int code = run->plan->graph->faults.count
                            ? clEnqueueReadBuffer(queue->handle, run->fault.handle, CL_FALSE, 0,
                                                  sizeof batch->fault, &batch->fault, 0, NULL, &event)
                            : clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &event);
    weft_run_check(run, code, run->plan->graph->path, "closing a batch of launches");
    queue->open = NULL;
    queue->batches_in_flight++;
    batch->ticket.on_done = finish_batch;
    weft_ticket_await(run, &batch->ticket, number, event);
}

bool weft_queue_has_room(const weft_runner *run, int queue)
{
    return run->queues[queue].batches_in_flight < BATCHES_IN_FLIGHT;
}

static weft_batch *open_batch(weft_runner *run, int number)
{
    weft_queue *queue = &run->queues[number];
    if (queue->open && queue->open->launches == MAX_BATCH)
        weft_queue_close_batch(run, number);
    if (!queue->open) {
        const size_t timed = run->report->kernels ? MAX_BATCH : 0;
        queue->open = calloc(1, sizeof *queue->open + timed * sizeof queue->open->timed[0]);
        if (!queue->open) {
            run->status = run->status
                              ? run->status
                              : weft_fail(run->err, WEFT_NO_MEMORY, "cannot allocate a batch of launches");
            return NULL;
        }
        queue->open->queue = number;
        queue->open->opened_at = weft_now();
        run->started_at = run->started_at == 0 ? queue->open->opened_at : run->started_at;
    }
    return queue->open;
}

void weft_queue_launch(weft_runner *run, int queue, const weft_step *step, int dimensions,
                       const size_t *global, const size_t *local)
{
    weft_batch *batch = open_batch(run, queue);
    if (!batch)
        return;
    cl_event event = NULL;
    const double issued_at = weft_now();
    const cl_int code = weft_enqueue_kernel(run, queue, step, dimensions, global, local,
                                            run->report->kernels ? &event : NULL);
    run->report->enqueue_seconds -= weft_now() - issued_at;
    if (!weft_run_check(run, code, run->plan->timers.items[step->timer], "clEnqueueNDRangeKernel"))
        return;
    if (event) {
        batch->timed[batch->launches].event = event;
        batch->timed[batch->launches].timer = step->timer;
        batch->timed[batch->launches].issued_at = issued_at;
    }
    batch->launches++;
    run->report->launches++;
}

void weft_queue_call_library(weft_runner *run, int queue, const weft_node *node)
{
    weft_batch *batch = open_batch(run, queue);
    if (!batch)
        return;
    weft_library_launch(run, node, queue);
    batch->launches++;
    run->report->launches++;
}

void weft_queue_account(weft_runner *run, int number, double seconds)
{
    weft_queue *queue = &run->queues[number];
    if (!queue->open)
        return;
    queue->open->seconds += seconds;
    if (queue->open->launches >= queue->batch_limit || queue->open->seconds >= 4 * batch_seconds)
        weft_queue_close_batch(run, number);
}
