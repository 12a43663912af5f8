/* Device memory: allocation, starting values, and copies to and from dense host arrays. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "io/lazy_table.h"
#include "runtime/exchange.h"
#include "runtime/items.h"
#include "runtime/own_tasks.h"

enum { HUGE_PAGE = 2 << 20, PAGE = 4096, LINE_PAIR = 128, MAPPED_FROM = 64 << 10 };

/* On a CPU the engine maps the memory itself. It is then zero without being touched, it gets huge pages, and
 * each array starts at another offset, so that one cell of several arrays does not compete for one cache set.
 */
static void *map_zeros(weft_memory *memory, size_t bytes, int number)
{
    const size_t stagger = (size_t)(number * 5 % 16) * PAGE + (size_t)(number * 9 % 32) * LINE_PAIR;
    memory->mapped_bytes = bytes + stagger + HUGE_PAGE;
    char *mapping =
        mmap(NULL, memory->mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    memory->mapping = mapping;
    mapping += -(uintptr_t)mapping % HUGE_PAGE;
    madvise(mapping, (bytes + stagger + PAGE - 1) / PAGE * PAGE, MADV_HUGEPAGE);
    return mapping + stagger;
}

static cl_int fill_zeros(const weft_runner *run, int queue, cl_mem handle, size_t bytes)
{
    const cl_ulong zero = 0;
    return clEnqueueFillBuffer(run->queues[queue].handle, handle, &zero, sizeof zero, 0, bytes, 0, NULL,
                               NULL);
}

static size_t in_words(uint64_t bytes)
{
    return (size_t)WEFT_MAX((bytes + 7) / 8, 1) * 8;
}

weft_status weft_memory_allocate(weft_runner *run, weft_memory *memory, uint64_t wanted, int number,
                                 int queue, weft_error *err)
{
    const size_t bytes = in_words(wanted);
    const bool maps = run->context->device.is_cpu && (bytes >= MAPPED_FROM || run->team);
    void *host = memory->host = maps ? map_zeros(memory, bytes, number) : NULL;
    if (maps && !host)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate %zu bytes", run->plan->graph->path, bytes);
    cl_int code;
    memory->handle = clCreateBuffer(run->context->handle, maps ? CL_MEM_USE_HOST_PTR : 0, bytes, host, &code);
    WEFT_TRY(weft_cl_check(code, run->plan->graph->path, "clCreateBuffer", err));
    return maps ? WEFT_OK
                : weft_cl_check(fill_zeros(run, queue, memory->handle, bytes), run->plan->graph->path,
                                "clEnqueueFillBuffer", err);
}

static weft_status allocate_table(weft_runner *run, weft_memory *memory, void *data, size_t bytes,
                                  weft_error *err)
{
    cl_int code;
    memory->handle =
        clCreateBuffer(run->context->handle, CL_MEM_READ_ONLY | (bytes ? CL_MEM_COPY_HOST_PTR : 0),
                       WEFT_MAX(bytes, 1), bytes ? data : NULL, &code);
    return weft_cl_check(code, run->plan->graph->path, "clCreateBuffer", err);
}

cl_mem weft_storage_of(const weft_runner *run, int buffer)
{
    return run->storages[run->plan->buffers.items[buffer].storage].handle;
}

weft_array weft_storage_form(const weft_runner *run, int buffer)
{
    const weft_buffer *own = &run->plan->buffers.items[buffer].buffer;
    weft_array form = own->form;
    if (own->field)
        form.shape[0] = weft_items_of(run, own->list)->count;
    return form;
}

void weft_memory_clear(weft_runner *run, int queue, const weft_memory *memory, uint64_t bytes)
{
    weft_run_check(run, fill_zeros(run, queue, memory->handle, in_words(bytes)), run->plan->graph->path,
                   "clEnqueueFillBuffer");
}

void weft_storage_clear(weft_runner *run, int queue, int buffer)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    weft_memory_clear(run, queue, &run->storages[placed->storage], placed->bytes);
}

/* The axes before the last two are never padded, so together they are OpenCL's slices. */
cl_int weft_storage_copy(const weft_runner *run, int queue, int buffer, const int64_t *start,
                         const int64_t *count, void *host, cl_event *read_done)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    if (placed->buffer.field)
        return weft_items_copy(run, queue, &placed->buffer, start[0], count[0], host, read_done);
    const int rank = placed->buffer.form.rank;
    const size_t size = weft_type_size(placed->buffer.form.type), host_origin[3] = {0};
    size_t origin[3] = {placed->offset}, region[3] = {size, 1, 1};
    for (int axis = 0; axis < rank; axis++) {
        const int along = WEFT_MIN(rank - 1 - axis, 2);
        region[along] *= (size_t)count[axis];
        origin[0] += (size_t)(start[axis] * placed->strides[axis]) * size;
    }
    const size_t row_pitch = rank > 1 ? (size_t)placed->strides[rank - 2] * size : 0;
    const size_t slice_pitch = rank > 2 ? (size_t)placed->strides[rank - 3] * size : 0;
    if (row_pitch) {
        origin[2] = slice_pitch ? origin[0] / slice_pitch : 0;
        origin[1] = (origin[0] - origin[2] * slice_pitch) / row_pitch;
        origin[0] %= row_pitch;
    }
    cl_command_queue handle = run->queues[queue].handle;
    if (read_done)
        return clEnqueueReadBufferRect(handle, weft_storage_of(run, buffer), CL_FALSE, origin, host_origin,
                                       region, row_pitch, slice_pitch, 0, 0, host, 0, NULL, read_done);
    return clEnqueueWriteBufferRect(handle, weft_storage_of(run, buffer), CL_TRUE, origin, host_origin,
                                    region, row_pitch, slice_pitch, 0, 0, host, 0, NULL, NULL);
}

weft_status weft_storage_load(weft_runner *run, int buffer, const int64_t *start, const int64_t *count,
                              void *host, weft_error *err)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    if (!placed->home)
        return weft_cl_check(weft_storage_copy(run, 0, buffer, start, count, host, NULL),
                             placed->buffer.place, "clEnqueueWriteBufferRect", err);
    weft_deposit_box(run, buffer, start, count, host);
    if (run->status != WEFT_OK)
        *err = *run->err;
    return run->status;
}

typedef struct {
    weft_runner *run;
    int buffer;
} upload;

static weft_status upload_slab(void *state, const weft_table_slab *slab, weft_error *err)
{
    const upload *to = state;
    return weft_storage_load(to->run, to->buffer, slab->start, slab->cells.shape, slab->cells.data, err);
}

static weft_status load_start(weft_runner *run, int buffer, weft_error *err)
{
    const weft_buffer *from = &run->plan->buffers.items[buffer].buffer;
    const int64_t start[WEFT_MAX_RANK] = {0};
    if (from->is_restored) {
        WEFT_TRY(weft_restore_buffer(run, buffer, err));
        return from->list && !from->field ? weft_items_restore(run, from->list, err) : WEFT_OK;
    }
    if (from->lazy)
        return weft_lazy_table_walk(from->lazy, from->part, upload_slab, &(upload){run, buffer}, err);
    weft_array loaded = from->form;
    weft_status status = from->table ? WEFT_OK : weft_array_load_part(from->source, from->part, &loaded, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s.from: ", from->place);
    else if (weft_array_count(&loaded))
        status = weft_storage_load(run, buffer, start, loaded.shape,
                                   from->table ? from->table->data : loaded.data, err);
    weft_array_release(&loaded);
    return status;
}

/* The ranks of one process read the same files through the same handles, so they take turns. */
static weft_status load_starts(weft_runner *run, weft_error *err)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const weft_plan *plan = run->plan;
    const bool takes_turns = run->team != NULL;
    weft_status status = WEFT_OK;
    if (takes_turns)
        pthread_mutex_lock(&turn);
    for (int n = 0; n < plan->buffers.count && status == WEFT_OK; n++) {
        const weft_placed *placed = &plan->buffers.items[n];
        if (placed->storage >= 0 && !placed->is_temporary && (placed->buffer.source || placed->buffer.table))
            status = load_start(run, n, err);
    }
    if (takes_turns)
        pthread_mutex_unlock(&turn);
    return status;
}

static weft_status allocate_tables(weft_runner *run, weft_error *err)
{
    const weft_plan *plan = run->plan;
    if (run->team)
        WEFT_TRY(weft_own_tasks_create(plan, weft_team_rank(run->team), &run->own, err));
#define ALLOCATE(list)                                                                                      \
    allocate_table(run, &run->list, run->own ? run->own->list.items : plan->list.items,                     \
                   (size_t)(run->own ? run->own->list.count : plan->list.count) * sizeof *plan->list.items, \
                   err)
    WEFT_TRY(ALLOCATE(constants));
    WEFT_TRY(ALLOCATE(tasks));
    return ALLOCATE(item_starts);
#undef ALLOCATE
}

weft_status weft_storage_create(weft_runner *run, weft_error *err)
{
    const weft_plan *plan = run->plan;
    run->storages = calloc((size_t)plan->storages.count, sizeof *run->storages);
    if (!run->storages)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the list of buffers");
    WEFT_EACH (n, plan->storages)
        WEFT_TRY(weft_memory_allocate(run, &run->storages[n], plan->storages.items[n].bytes, n, 0, err));
    WEFT_TRY(weft_memory_allocate(run, &run->fault, sizeof(cl_int), 0, 0, err));
    WEFT_TRY(allocate_tables(run, err));
    WEFT_TRY(weft_items_create(run, err));
    WEFT_TRY(weft_walkers_create(run, err));
    WEFT_TRY(load_starts(run, err));
    return weft_cl_check(clFinish(run->queues[0].handle), plan->graph->path, "clFinish", err);
}

void weft_memory_release(weft_memory *memory)
{
    if (memory->handle)
        clReleaseMemObject(memory->handle);
    if (memory->mapping)
        munmap(memory->mapping, memory->mapped_bytes);
}

void weft_storage_release(weft_runner *run)
{
    for (int n = 0; run->storages && n < run->plan->storages.count; n++)
        weft_memory_release(&run->storages[n]);
    free(run->storages);
    weft_walkers_release(run);
    weft_items_release(run);
    weft_memory_release(&run->fault);
    weft_memory_release(&run->constants);
    weft_memory_release(&run->tasks);
    weft_memory_release(&run->item_starts);
    weft_own_tasks_destroy(run->own);
}
