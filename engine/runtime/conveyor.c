#include "runtime/conveyor.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/c_locale.h"
#include "runtime/exchange.h"

enum { HUGE_PAGE = 2 << 20, MAX_SMALL_PARCELS = 256, TURN_BYTES = 1 << 20 };

static bool takes_block(size_t bytes)
{
    return bytes > WEFT_SLAB_BYTES / 4 && bytes <= WEFT_SLAB_BYTES;
}

/* Full-size blocks are used again: fresh pages cost more than the copy into them. */
static void *take_block(weft_conveyor *conveyor)
{
    void **block = conveyor->spare;
    if (block) {
        conveyor->spare = *block;
        conveyor->spare_count--;
        return (void *)block;
    }
    void *fresh = aligned_alloc(HUGE_PAGE, WEFT_SLAB_BYTES);
    if (fresh)
        madvise(fresh, WEFT_SLAB_BYTES, MADV_HUGEPAGE);
    return fresh;
}

static void drop_first(weft_conveyor *conveyor, bool is_done)
{
    weft_parcel *first = conveyor->first;
    if (is_done && first->work)
        weft_trace_span(conveyor->run, conveyor->track, first->name, first->began, first->ended);
    if (is_done && first->after)
        first->after(first);
    if (first->follower) {
        first->follower->is_lost = !is_done;
        weft_parcel_send(first->follower, 0);
    }
    conveyor->first = first->next;
    conveyor->staged_bytes -= first->bytes;
    conveyor->small_parcels -= !takes_block(first->bytes);
    if (takes_block(first->bytes) && conveyor->spare_count * WEFT_SLAB_BYTES < conveyor->spare_bytes) {
        *(void **)first->data = conveyor->spare;
        conveyor->spare = first->data;
        conveyor->spare_count++;
    } else {
        free(first->data);
    }
    free(first);
}

bool weft_conveyor_has_room(const weft_conveyor *conveyor)
{
    return conveyor->run->status == WEFT_OK && conveyor->staged_bytes < conveyor->most_bytes &&
           conveyor->small_parcels < MAX_SMALL_PARCELS;
}

void weft_conveyor_release(weft_conveyor *conveyor)
{
    while (conveyor->spare)
        free(take_block(conveyor));
}

static void work_on_taken(uv_work_t *work)
{
    WEFT_IN_C_LOCALE;
    weft_conveyor *conveyor = work->data;
    weft_parcel *parcel = NULL;
    conveyor->outcome = WEFT_OK;
    for (conveyor->done = 0; conveyor->done < conveyor->taken; conveyor->done++) {
        parcel = parcel ? parcel->next : conveyor->first;
        parcel->began = weft_now();
        if (parcel->work && (conveyor->outcome = parcel->work(parcel, &conveyor->error)) != WEFT_OK)
            break;
        parcel->ended = weft_now();
    }
}

static void move_on(weft_conveyor *conveyor);

static void after_work(uv_work_t *work, int cancelled)
{
    weft_conveyor *conveyor = work->data;
    (void)cancelled;
    weft_run_note(conveyor->run, conveyor->outcome, &conveyor->error);
    conveyor->has_failed |= conveyor->outcome != WEFT_OK;
    for (int n = 0; n < conveyor->done; n++)
        drop_first(conveyor, true);
    conveyor->taken = 0;
    move_on(conveyor);
    uv_async_send(&conveyor->run->wake);
}

static bool is_whole(const weft_parcel *parcel)
{
    return parcel->has_arrived && parcel->ticket.outcome == CL_COMPLETE;
}

/* Small parcels go to the thread together. */
static void move_on(weft_conveyor *conveyor)
{
    if (conveyor->taken)
        return;
    while (conveyor->first && conveyor->first->has_arrived &&
           (conveyor->has_failed |= !is_whole(conveyor->first)))
        drop_first(conveyor, false);
    size_t bytes = 0;
    for (const weft_parcel *next = conveyor->first; next && is_whole(next) && bytes < TURN_BYTES;
         next = next->next) {
        conveyor->taken++;
        bytes += next->bytes;
    }
    conveyor->work.data = conveyor;
    if (conveyor->taken)
        uv_queue_work(&conveyor->run->loop, &conveyor->work, work_on_taken, after_work);
}

static void on_arrival(weft_ticket *ticket)
{
    weft_parcel *parcel = (weft_parcel *)ticket;
    parcel->has_arrived = true;
    if (parcel->is_lost)
        ticket->outcome = CL_INVALID_EVENT;
    move_on(parcel->conveyor);
}

void *weft_parcel_create(weft_conveyor *conveyor, const char *name, size_t size, size_t bytes)
{
    weft_parcel *parcel = calloc(1, size);
    void *data = takes_block(bytes) ? take_block(conveyor) : malloc(WEFT_MAX(bytes, 1));
    if (!parcel || !data) {
        weft_error err;
        weft_run_note(
            conveyor->run,
            weft_fail(&err, WEFT_NO_MEMORY, "cannot allocate %zu bytes to write \"%s\"", bytes, name), &err);
        free(parcel);
        free(data);
        return NULL;
    }
    *parcel = (weft_parcel){
        .ticket.on_done = on_arrival, .conveyor = conveyor, .name = name, .data = data, .bytes = bytes};
    *(conveyor->first ? &conveyor->last->next : &conveyor->first) = parcel;
    conveyor->last = parcel;
    conveyor->staged_bytes += bytes;
    conveyor->small_parcels += !takes_block(bytes);
    return parcel;
}

/* A queue keeps its order, so the last read speaks for all. */
static void note_read(weft_parcel *parcel, cl_int code, cl_event event)
{
    weft_run_check(parcel->conveyor->run, code, parcel->name, "clEnqueueReadBufferRect");
    parcel->is_lost |= code != CL_SUCCESS;
    if (code != CL_SUCCESS)
        return;
    if (parcel->ticket.event)
        clReleaseEvent(parcel->ticket.event);
    parcel->ticket.event = event;
}

void weft_parcel_read(weft_parcel *parcel, int queue, int buffer, const int64_t *start, const int64_t *count,
                      size_t offset)
{
    weft_runner *run = parcel->conveyor->run;
    char *into = (char *)parcel->data + offset;
    cl_event event = NULL;
    if (run->plan->buffers.items[buffer].home) {
        weft_collect_box(run, buffer, start, count, into);
        parcel->is_lost |= run->status != WEFT_OK;
    } else if (weft_team_rank(run->team) == 0) {
        const cl_int code = weft_storage_copy(run, queue, buffer, start, count, into, &event);
        note_read(parcel, code, event);
    }
}

void weft_parcel_read_fault(weft_parcel *parcel, int queue)
{
    const weft_runner *run = parcel->conveyor->run;
    cl_event event = NULL;
    if (!run->plan->graph->faults.count)
        return;
    const cl_int code = clEnqueueReadBuffer(run->queues[queue].handle, run->fault.handle, CL_FALSE, 0,
                                            sizeof parcel->fault, &parcel->fault, 0, NULL, &event);
    note_read(parcel, code, event);
}

void weft_parcel_send(weft_parcel *parcel, int queue)
{
    if (weft_team_rank(parcel->conveyor->run->team) > 0)
        parcel->work = NULL;
    if (parcel->ticket.event)
        weft_ticket_await(parcel->conveyor->run, &parcel->ticket, queue, parcel->ticket.event);
    else
        on_arrival(&parcel->ticket);
}
