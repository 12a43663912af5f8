#include "runtime/items.h"

#include <inttypes.h>
#include <stdlib.h>

weft_status weft_items_create(weft_runner *run, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    run->items = calloc((size_t)graph->item_lists.count + 1, sizeof *run->items);
    if (!run->items)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the lists");
    WEFT_EACH (n, graph->item_lists)
        run->items[n].capacity = graph->item_lists.items[n]->capacity;
    return WEFT_OK;
}

void weft_shelf_release(weft_runner *run, weft_shelf *shelf)
{
    run->item_bytes -= shelf->bytes;
    weft_memory_release(&shelf->memory);
    *shelf = (weft_shelf){0};
}

void weft_items_release(weft_runner *run)
{
    for (int n = 0; run->items && n < run->plan->graph->item_lists.count; n++) {
        weft_shelf_release(run, &run->items[n].front);
        weft_shelf_release(run, &run->items[n].back);
    }
    free(run->items);
}

weft_items *weft_items_of(const weft_runner *run, const weft_item_list *list)
{
    return &run->items[list->number];
}

static int64_t room_on_device(const weft_runner *run, uint64_t item_bytes)
{
    const weft_device *device = &run->plan->device;
    const uint64_t used = run->plan->summary.device_bytes - weft_lists_bytes(run->plan) + run->item_bytes;
    const uint64_t left = device->memory_bytes - WEFT_MIN(used, device->memory_bytes);
    return (int64_t)(WEFT_MIN(left, device->max_buffer_bytes) / item_bytes);
}

static weft_status move_shelf(weft_runner *run, int queue, weft_shelf *shelf,
                              const weft_room_request *request, weft_error *err)
{
    const weft_item_list *list = request->list;
    cl_command_queue handle = run->queues[queue].handle;
    const uint64_t item_bytes = (uint64_t)list->record->bytes * (uint64_t)WEFT_MAX(request->parts, 1);
    const int64_t least = WEFT_MAX(request->least, 1), fitting = room_on_device(run, item_bytes);
    weft_shelf larger = {.room = WEFT_MIN(WEFT_MAX(request->wanted, least), WEFT_MIN(fitting, list->limit))};
    if (shelf->room >= WEFT_MAX(least, larger.room))
        return WEFT_OK;
    if (least > list->limit)
        return weft_fail(err, WEFT_FAILED, "%s: the list \"%s\" outgrows its limit of %" PRId64 " items",
                         list->place, list->name, list->limit);
    if (least > fitting)
        return weft_fail(err, WEFT_FAILED,
                         "%s: the list \"%s\" outgrows the memory of %s at %" PRId64 " items", list->place,
                         list->name, run->plan->device.name, least);
    larger.bytes = (uint64_t)larger.room * item_bytes;
    weft_status status = weft_memory_allocate(run, &larger.memory, larger.bytes, list->number, queue, err);
    if (status == WEFT_OK && request->kept)
        status = weft_cl_check(clEnqueueCopyBuffer(handle, shelf->memory.handle, larger.memory.handle, 0, 0,
                                                   (size_t)request->kept * item_bytes, 0, NULL, NULL),
                               list->place, "clEnqueueCopyBuffer", err);
    /* Whatever uses the old memory comes before this point of the queue. */
    const cl_int finished = shelf->room ? clFinish(handle) : CL_SUCCESS;
    run->item_bytes += larger.bytes;
    const uint64_t added = run->item_bytes - WEFT_MIN(run->item_bytes, weft_lists_bytes(run->plan));
    run->report->grown_bytes = WEFT_MAX(run->report->grown_bytes, added);
    weft_shelf_release(run, shelf);
    *shelf = larger;
    return status == WEFT_OK ? weft_cl_check(finished, list->place, "clFinish", err) : status;
}

bool weft_shelf_reserve(weft_runner *run, int queue, weft_shelf *shelf, weft_room_request request)
{
    weft_error err;
    if (run->status != WEFT_OK)
        return false;
    return weft_run_note(run, move_shelf(run, queue, shelf, &request, &err), &err);
}

void weft_items_set_count(weft_runner *run, int queue, const weft_item_list *list, int64_t count)
{
    weft_items *items = weft_items_of(run, list);
    const cl_long pattern = count;
    if (count != items->count)
        weft_run_check(run,
                       clEnqueueFillBuffer(run->queues[queue].handle, weft_storage_of(run, list->count),
                                           &pattern, sizeof pattern,
                                           run->plan->buffers.items[list->count].offset, sizeof pattern, 0,
                                           NULL, NULL),
                       list->place, "clEnqueueFillBuffer");
    items->count = count;
}

cl_int weft_items_copy(const weft_runner *run, int queue, const weft_buffer *field, int64_t first,
                       int64_t count, void *host, cl_event *read_done)
{
    const weft_array *form = &field->field->form;
    const size_t origin[3] = {(size_t)field->field->offset, (size_t)first}, host_origin[3] = {0};
    const size_t region[3] = {(size_t)weft_array_count(form) * weft_type_size(form->type), (size_t)count, 1};
    const size_t pitch = (size_t)field->list->record->bytes;
    cl_command_queue handle = run->queues[queue].handle;
    cl_mem items = weft_items_of(run, field->list)->front.memory.handle;
    if (read_done)
        return clEnqueueReadBufferRect(handle, items, CL_FALSE, origin, host_origin, region, pitch, 0, 0, 0,
                                       host, 0, NULL, read_done);
    return clEnqueueWriteBufferRect(handle, items, CL_TRUE, origin, host_origin, region, pitch, 0, 0, 0, host,
                                    0, NULL, NULL);
}

weft_status weft_items_restore(weft_runner *run, const weft_item_list *list, weft_error *err)
{
    weft_items *items = weft_items_of(run, list);
    cl_long count = 0;
    WEFT_TRY(weft_cl_check(clEnqueueReadBuffer(run->queues[0].handle, weft_storage_of(run, list->count),
                                               CL_TRUE, run->plan->buffers.items[list->count].offset,
                                               sizeof count, &count, 0, NULL, NULL),
                           list->place, "clEnqueueReadBuffer", err));
    items->count = WEFT_MAX(count, 0);
    return move_shelf(run, 0, &items->front, &(weft_room_request){list, count, items->capacity, 0, 1}, err);
}
