#include "runtime/spots.h"

#include <string.h>

enum { ROW = WEFT_MAX_RANK - 1 };

/* Partial results are a row for each pass. */
static weft_array exchanged_form(const weft_placed *placed)
{
    const weft_array *form = &placed->buffer.form;
    return placed->holds_partials
               ? (weft_array){form->type, 2, {placed->copies, weft_array_count(form)}, NULL}
               : *form;
}

weft_size weft_size_of(const weft_placed *placed, const weft_box *box)
{
    const weft_array form = exchanged_form(placed);
    weft_size size = {{1, 1, 1, 1}, weft_type_size(form.type), {true, true, true, true}};
    for (int axis = 0; axis < form.rank; axis++) {
        size.counts[WEFT_MAX_RANK - form.rank + axis] = (size_t)(box->hi[axis] - box->lo[axis]);
        size.is_whole[WEFT_MAX_RANK - form.rank + axis] = box->hi[axis] - box->lo[axis] == form.shape[axis];
    }
    return size;
}

size_t weft_size_bytes(const weft_size *size)
{
    return size->counts[0] * size->counts[1] * size->counts[2] * size->counts[3] * size->cell_bytes;
}

weft_spot weft_spot_packed(void *host, const weft_size *size)
{
    weft_spot spot = {.host = host};
    spot.strides[ROW] = size->cell_bytes;
    for (int axis = ROW; axis > 0; axis--)
        spot.strides[axis - 1] = spot.strides[axis] * size->counts[axis];
    return spot;
}

/* A CPU works on the memory that the engine has mapped. The GPU shape goes through OpenCL on any device. */
static weft_spot spot_in(const weft_runner *run, int storage, const weft_array *form, const int64_t *strides,
                         size_t offset)
{
    const weft_memory *memory = &run->storages[storage];
    const bool is_in_place = memory->host && run->plan->options.shape == WEFT_SHAPE_CPU;
    weft_spot spot = {is_in_place ? memory->host + (ptrdiff_t)offset : NULL, memory->handle, offset, {0}};
    for (int axis = 0; axis < form->rank; axis++)
        spot.strides[WEFT_MAX_RANK - form->rank + axis] = (size_t)strides[axis] * weft_type_size(form->type);
    return spot;
}

weft_spot weft_spot_stored(const weft_runner *run, int buffer, const weft_box *box)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    const weft_array form = exchanged_form(placed);
    const size_t size = weft_type_size(form.type);
    if (placed->home)
        return spot_in(
            run, placed->storage, &form, placed->home->window.strides,
            (size_t)weft_window_cell(placed, &placed->home->window, weft_team_rank(run->team), box->lo) *
                size);
    const int64_t of_partials[WEFT_MAX_RANK] = {(int64_t)(placed->bytes / size), 1};
    const int64_t *strides = placed->holds_partials ? of_partials : placed->strides;
    int64_t cell = 0;
    for (int axis = 0; axis < WEFT_MIN(form.rank, WEFT_MAX_RANK); axis++)
        cell += box->lo[axis] * strides[axis];
    return spot_in(run, placed->storage, &form, strides, placed->offset + (size_t)cell * size);
}

weft_spot weft_spot_framed(const weft_runner *run, const weft_kernel *kernel, int round, int buffer,
                           const weft_box *box)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    const weft_frame *frame = weft_frame_of(kernel, buffer);
    const int64_t cell = weft_window_cell(placed, &frame->window,
                                          weft_team_rank(run->team) * kernel->share->rounds + round, box->lo);
    return spot_in(run, frame->storage, &placed->buffer.form, frame->window.strides,
                   (size_t)cell * weft_type_size(placed->buffer.form.type) +
                       (round % 2 ? frame->window.bytes : 0));
}

size_t weft_run_bytes(const size_t *strides, const size_t *other_strides, weft_size *size)
{
    size_t bytes = size->counts[ROW] * size->cell_bytes;
    size->counts[ROW] = 1;
    for (int axis = ROW - 1; axis >= 0 && size->is_whole[axis + 1] && strides[axis] == other_strides[axis];
         axis--) {
        bytes += (size->counts[axis] - 1) * strides[axis];
        size->counts[axis] = 1;
    }
    return bytes;
}

size_t weft_run_offset(const size_t *strides, const weft_size *size, size_t n)
{
    return n % size->counts[2] * strides[2] + n / size->counts[2] % size->counts[1] * strides[1] +
           n / size->counts[2] / size->counts[1] * strides[0];
}

static void copy_on_host(const weft_spot *to, const weft_spot *from, weft_size runs)
{
    const size_t bytes = weft_run_bytes(to->strides, from->strides, &runs);
    for (size_t a = 0; a < runs.counts[0]; a++)
        for (size_t b = 0; b < runs.counts[1]; b++)
            for (size_t c = 0; c < runs.counts[2]; c++)
                memcpy(to->host + a * to->strides[0] + b * to->strides[1] + c * to->strides[2],
                       from->host + a * from->strides[0] + b * from->strides[1] + c * from->strides[2],
                       bytes);
}

/* One slice along the first axis, as OpenCL describes it. */
typedef struct {
    size_t origin[3], row_pitch, slice_pitch;
    char *host;
} rectangle;

static rectangle rectangle_of(const weft_spot *spot, size_t slice)
{
    rectangle own = {.row_pitch = spot->strides[2], .slice_pitch = spot->strides[1]};
    if (spot->host) {
        own.host = spot->host + slice * spot->strides[0];
        return own;
    }
    own.origin[0] = spot->offset + slice * spot->strides[0];
    for (int axis = 2; axis > 0; axis--) {
        const size_t pitch = axis == 2 ? own.slice_pitch : own.row_pitch;
        own.origin[axis] = pitch ? own.origin[0] / pitch : 0;
        own.origin[0] -= own.origin[axis] * pitch;
    }
    return own;
}

void weft_spot_copy(weft_runner *run, const weft_spot *to, const weft_spot *from, const weft_size *size)
{
    if (to->host && from->host) {
        copy_on_host(to, from, *size);
        return;
    }
    cl_command_queue queue = run->queues[WEFT_SIDE_QUEUE].handle;
    const size_t region[] = {size->counts[ROW] * size->cell_bytes, size->counts[2], size->counts[1]};
    cl_int code = CL_SUCCESS;
    for (size_t slice = 0; slice < size->counts[0] && code == CL_SUCCESS; slice++) {
        const rectangle a = rectangle_of(from, slice), b = rectangle_of(to, slice);
        if (b.host)
            code = clEnqueueReadBufferRect(queue, from->handle, CL_FALSE, a.origin, b.origin, region,
                                           a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch, b.host, 0,
                                           NULL, NULL);
        else if (a.host)
            code =
                clEnqueueWriteBufferRect(queue, to->handle, CL_FALSE, b.origin, a.origin, region, b.row_pitch,
                                         b.slice_pitch, a.row_pitch, a.slice_pitch, a.host, 0, NULL, NULL);
        else
            code = clEnqueueCopyBufferRect(queue, from->handle, to->handle, a.origin, b.origin, region,
                                           a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch, 0, NULL,
                                           NULL);
    }
    const cl_int finished = clFinish(queue);
    weft_run_check(run, code ? code : finished, run->plan->graph->path, "copying a box for another rank");
}
