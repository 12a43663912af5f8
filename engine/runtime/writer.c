/* Outputs and frames. A buffer is read in slabs, in its queue's order, and a thread of libuv's writes each
 * slab while the device runs on. When too many bytes are waiting for the disk, the write node waits. */
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/run.h"

enum { USUAL_STAGED_BYTES = 64 << 20, MAX_STAGED_BYTES = 512 << 20, MAX_STAGED_SLABS = 128 };

typedef struct staged {
    weft_ticket ticket;
    struct staged *next;
    weft_slab slab;
    size_t bytes;
    weft_slab_sink *sink; /* NULL for the result file */
    bool has_arrived;
    max_align_t data[];
} staged;

typedef struct weft_writer {
    weft_runner *run;
    weft_result_file *file;
    staged *first, *last;
    staged *spare;     /* full-size blocks to use again: fresh pages cost more than the copy into them */
    size_t most_bytes; /* that may wait for the disk */
    size_t staged_bytes;
    int staged_slabs, staged_for_sinks, open_frames;
    weft_written *written; /* by buffer of the graph */
    bool file_failed, sink_failed;
    /* The write that is under way, on another thread */
    bool is_writing;
    uv_work_t work;
    weft_status outcome;
    weft_error error;
    double began, ended;
} weft_writer;

/* Room for one frame of everything, so that the device need not wait for the disk, unless that is much
 * memory. */
static size_t staging_bound(const weft_plan *plan)
{
    uint64_t frame = 0;
    WEFT_EACH (n, plan->graph->framed)
        frame += plan->buffers.items[plan->graph->framed.items[n]].bytes;
    return (size_t)WEFT_MAX(WEFT_MIN(frame, (uint64_t)MAX_STAGED_BYTES), (uint64_t)USUAL_STAGED_BYTES);
}

static bool takes_block(size_t bytes)
{
    return bytes > WEFT_SLAB_BYTES / 4;
}

static staged *take_room(weft_writer *writer, size_t bytes)
{
    enum { HUGE_PAGE = 2 << 20, BLOCK_BYTES = WEFT_SLAB_BYTES + HUGE_PAGE };
    if (!takes_block(bytes))
        return malloc(sizeof(staged) + bytes);
    staged *block = writer->spare ? writer->spare : aligned_alloc(HUGE_PAGE, BLOCK_BYTES);
    if (writer->spare)
        writer->spare = block->next;
    else if (block)
        madvise(block, WEFT_SLAB_BYTES, MADV_HUGEPAGE);
    return block;
}

static void return_room(weft_writer *writer, staged *item)
{
    if (takes_block(item->bytes)) {
        item->next = writer->spare;
        writer->spare = item;
    } else {
        free(item);
    }
}

weft_status weft_writer_create(weft_runner *run, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    weft_writer *writer = run->writer = calloc(1, sizeof *writer);
    if (writer)
        writer->written = calloc((size_t)graph->buffers.count + 1, sizeof *writer->written);
    if (!writer || !writer->written)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the writer");
    writer->run = run;
    writer->work.data = writer;
    writer->most_bytes = staging_bound(run->plan);
    WEFT_TRY(weft_result_file_create(run->options->result_path, &writer->file, err));
    WEFT_EACH (n, graph->framed) {
        const weft_buffer *buffer = &graph->buffers.items[graph->framed.items[n]];
        WEFT_TRY(weft_result_file_add_frames(writer->file, buffer->name, &buffer->form, err));
    }
    return graph->resumes ? weft_restore_results(graph, writer->file, writer->written, err) : WEFT_OK;
}

static void write_first(uv_work_t *work)
{
    weft_writer *writer = work->data;
    const staged *item = writer->first;
    writer->began = weft_now();
    writer->outcome = item->sink
                          ? item->sink(writer->run, writer->file, &item->slab, item->bytes, &writer->error)
                          : weft_result_file_write(writer->file, &item->slab, &writer->error);
    writer->ended = weft_now();
}

static void drop_first(weft_writer *writer)
{
    staged *first = writer->first;
    writer->first = first->next;
    writer->staged_bytes -= first->bytes;
    writer->staged_slabs--;
    writer->staged_for_sinks -= first->sink != NULL;
    return_room(writer, first);
}

static void after_write(uv_work_t *work, int cancelled);

/* Frames are kept even if the run fails later, unless it is the file that failed. A sink gets nothing after
 * any slab that was lost. */
static void write_next(weft_writer *writer)
{
    while (!writer->is_writing && writer->first && writer->first->has_arrived) {
        const bool is_lost = writer->first->ticket.outcome != CL_COMPLETE || !writer->first->ticket.event;
        writer->sink_failed |= is_lost;
        if (is_lost || writer->file_failed || (writer->first->sink && writer->sink_failed))
            drop_first(writer);
        else
            writer->is_writing =
                uv_queue_work(&writer->run->loop, &writer->work, write_first, after_write) == 0;
    }
}

static void after_write(uv_work_t *work, int cancelled)
{
    weft_writer *writer = work->data;
    (void)cancelled;
    weft_run_note(writer->run, writer->outcome, &writer->error);
    *(writer->first->sink ? &writer->sink_failed : &writer->file_failed) |= writer->outcome != WEFT_OK;
    weft_trace_span(writer->run, -2, writer->first->slab.name, writer->began, writer->ended);
    drop_first(writer);
    writer->is_writing = false;
    write_next(writer);
    uv_async_send(&writer->run->wake);
}

static void on_arrival(weft_ticket *ticket)
{
    ((staged *)ticket)->has_arrived = true;
    write_next(ticket->run->writer);
}

static cl_int read_slab(weft_runner *run, staged *item, int buffer, int queue, cl_event *event)
{
    cl_command_queue handle = run->queues[queue].handle;
    if (buffer == WEFT_FAULT_WORD)
        return clEnqueueReadBuffer(handle, run->fault.handle, CL_FALSE, 0, item->bytes, item->data, 0, NULL,
                                   event);
    return item->bytes
               ? weft_storage_copy(run, queue, buffer, item->slab.start, item->slab.count, item->data, event)
               : clEnqueueMarkerWithWaitList(handle, 0, NULL, event);
}

void weft_writer_stage(weft_runner *run, const weft_slab *slab, size_t bytes, int buffer, int queue,
                       weft_slab_sink *sink)
{
    weft_writer *writer = run->writer;
    staged *item = take_room(writer, bytes);
    cl_event event = NULL;
    if (!item) {
        run->status = weft_fail(run->err, WEFT_NO_MEMORY, "cannot allocate %zu bytes to write \"%s\"", bytes,
                                slab->name);
        return;
    }
    *item = (staged){.ticket.on_done = on_arrival, .slab = *slab, .bytes = bytes, .sink = sink};
    item->slab.data = item->data;
    *(writer->first ? &writer->last->next : &writer->first) = item;
    writer->last = item;
    writer->staged_bytes += bytes;
    writer->staged_slabs++;
    writer->staged_for_sinks += sink != NULL;
    weft_run_check(run, read_slab(run, item, buffer, queue, &event), slab->name, "clEnqueueReadBufferRect");
    weft_ticket_await(run, &item->ticket, queue, event);
}

bool weft_writer_has_room(const weft_runner *run)
{
    return run->status == WEFT_OK && run->writer->staged_bytes < run->writer->most_bytes &&
           run->writer->staged_slabs < MAX_STAGED_SLABS;
}

bool weft_writer_advance(weft_runner *run, const weft_node *node, int queue, weft_write_position *position)
{
    weft_writer *writer = run->writer;
    weft_queue_close_batch(run, queue);
    while (position->access < node->datasets.count) {
        const char *name = node->datasets.items[position->access];
        if (!name) {
            position->access++;
            continue;
        }
        if (!weft_writer_has_room(run))
            return false;
        const int buffer = node->accesses.items[position->access].buffer;
        const weft_placed *placed = &run->plan->buffers.items[buffer];
        if (position->slab == 0) {
            weft_written *written = &writer->written[placed->origin];
            position->frame = node->writes_frames ? written->frames++ : -1;
            written->is_output |= !node->writes_frames;
            writer->open_frames += node->writes_frames;
        }
        weft_slab slab = {.name = name, .form = placed->buffer.form, .frame = position->frame};
        const size_t bytes = weft_slab_locate(&slab, position->slab++);
        weft_writer_stage(run, &slab, bytes, buffer, queue, NULL);
        if (slab.is_last) {
            *position = (weft_write_position){.access = position->access + 1};
            writer->open_frames -= node->writes_frames;
        }
    }
    return true;
}

bool weft_writer_is_idle(const weft_runner *run)
{
    return !run->writer->first;
}

bool weft_writer_feeds_sink(const weft_runner *run)
{
    return run->writer->staged_for_sinks > 0;
}

const weft_written *weft_writer_written(const weft_runner *run)
{
    return run->writer->written;
}

bool weft_writer_is_inside_frame(const weft_runner *run)
{
    return run->writer->open_frames > 0;
}

void weft_writer_close(weft_runner *run)
{
    weft_writer *writer = run->writer;
    if (!writer)
        return;
    while (writer->spare)
        free(take_room(writer, WEFT_SLAB_BYTES));
    weft_run_note(run, weft_result_file_close(writer->file, &writer->error), &writer->error);
    free(writer->written);
    free(writer);
}
