/* The launches of a step of list nodes, and its state on the way to the device and back. */
#include "runtime/walker.h"

static cl_kernel kernel_of(const weft_walker *self)
{
    return self->run->kernels[self->step->timer].handle;
}

static cl_int set_memory(const weft_walker *self, int argument, cl_mem handle)
{
    return clSetKernelArg(kernel_of(self), (cl_uint)argument, sizeof(cl_mem), &handle);
}

/* A list that has never had items has no memory, and nothing reads the stand-in. */
static cl_int set_shelf(const weft_walker *self, int argument, const weft_shelf *shelf)
{
    return set_memory(self, argument, shelf->room ? shelf->memory.handle : self->state.handle);
}

void weft_walker_bind(weft_walker *self)
{
    const weft_walk_plan *walk = self->walk;
    int argument = WEFT_WALK_FIXED_ARGS;
    cl_int code = set_memory(self, WEFT_WALK_ARG_SUMS, self->sums.handle) |
                  set_memory(self, WEFT_WALK_ARG_STATE, self->state.handle) |
                  set_memory(self, WEFT_WALK_ARG_FACTS, self->state.handle) |
                  set_memory(self, WEFT_WALK_ARG_FAULT, self->run->fault.handle);
    WEFT_EACH (n, walk->lists) {
        const bool is_spilt = walk->lists.items[n].is_drained && self->is_in_spill;
        code |= set_shelf(self, argument++, is_spilt ? &self->spilt : &weft_walker_items(self, n)->front);
        code |= set_shelf(self, argument++, weft_walker_destination(self, n));
    }
    WEFT_EACH (n, walk->buffers)
        code |= set_memory(self, argument++, weft_storage_of(self->run, walk->buffers.items[n]));
    weft_run_check(self->run, code, walk->name, "clSetKernelArg");
}

void weft_walker_launch(const weft_walker *self, cl_int job, size_t workers)
{
    weft_runner *run = self->run;
    if (!weft_run_check(run, clSetKernelArg(kernel_of(self), WEFT_WALK_ARG_JOB, sizeof job, &job),
                        self->walk->name, "clSetKernelArg"))
        return;
    weft_queue_launch(run, self->queue, self->step, 1, &workers, &run->plan->group_size);
    weft_queue_account(run, self->queue, 0);
}

void weft_walker_write_state(const weft_walker *self)
{
    weft_run_check(self->run,
                   clEnqueueWriteBuffer(self->run->queues[self->queue].handle, self->state.handle, CL_FALSE,
                                        0, self->word_bytes, self->words, 0, NULL, NULL),
                   self->walk->name, "clEnqueueWriteBuffer");
}

static void on_state(weft_ticket *ticket)
{
    ((weft_walker *)ticket)->is_waiting = false;
}

weft_progress weft_walker_await(weft_walker *self, cl_int code, cl_event event)
{
    weft_run_check(self->run, code, self->walk->name, "clEnqueueReadBuffer");
    self->is_begun = self->is_waiting = true;
    self->ticket.on_done = on_state;
    weft_ticket_await(self->run, &self->ticket, self->queue, event);
    return WEFT_MOVED;
}

weft_progress weft_walker_read_state(weft_walker *self)
{
    cl_event event = NULL;
    weft_queue_close_batch(self->run, self->queue);
    const cl_int code = clEnqueueReadBuffer(self->run->queues[self->queue].handle, self->state.handle,
                                            CL_FALSE, 0, self->word_bytes, self->words, 0, NULL, &event);
    return weft_walker_await(self, code, event);
}
