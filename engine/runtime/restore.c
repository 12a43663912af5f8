/* Brings a checkpoint's arrays back, a slab at a time: buffers to the device, and outputs and frames to the
 * new result file. */
#include <stdlib.h>

#include "io/checkpoint_file.h"
#include "runtime/run.h"

typedef weft_status slab_taker(void *taker, const weft_slab *slab, weft_error *err);

static weft_status read_array(const weft_graph *graph, const char *section, const weft_buffer *buffer,
                              bool has_frames, int64_t *count, slab_taker *take, void *taker, weft_error *err)
{
    uint64_t offset = 0;
    WEFT_TRY(weft_checkpoint_reader_find(graph->resumes, section, buffer->name, &buffer->form, count, &offset,
                                         err));
    if (!*count)
        return WEFT_OK;
    void *room = malloc(WEFT_SLAB_BYTES);
    weft_status status = room ? WEFT_OK : weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", buffer->place);
    for (int64_t frame = 0; frame < *count && status == WEFT_OK; frame++) {
        weft_slab slab = {
            .name = buffer->name, .form = buffer->form, .frame = has_frames ? frame : -1, .data = room};
        for (int64_t index = 0; !slab.is_last && status == WEFT_OK; index++) {
            const size_t bytes = weft_slab_locate(&slab, index);
            status = weft_checkpoint_reader_read(graph->resumes, offset, room, bytes, err);
            status = status == WEFT_OK ? take(taker, &slab, err) : status;
            offset += bytes;
        }
    }
    free(room);
    return status;
}

typedef struct {
    weft_runner *run;
    int buffer;
} device_target;

static weft_status write_to_device(void *taker, const weft_slab *slab, weft_error *err)
{
    const device_target *target = taker;
    if (!weft_array_count(&slab->form))
        return WEFT_OK;
    return weft_cl_check(
        weft_storage_copy(target->run, 0, target->buffer, slab->start, slab->count, (void *)slab->data, NULL),
        slab->name, "clEnqueueWriteBufferRect", err);
}

static weft_status write_to_results(void *file, const weft_slab *slab, weft_error *err)
{
    return weft_result_file_write(file, slab, err);
}

weft_status weft_restore_buffer(weft_runner *run, int buffer, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    int64_t count = 0;
    return read_array(graph, "buffers", &graph->buffers.items[buffer], false, &count, write_to_device,
                      &(device_target){run, buffer}, err);
}

weft_status weft_restore_results(const weft_graph *graph, weft_result_file *file, weft_written *written,
                                 weft_error *err)
{
    WEFT_EACH (n, graph->buffers) {
        const weft_buffer *buffer = &graph->buffers.items[n];
        int64_t outputs = 0;
        WEFT_TRY(read_array(graph, "frames", buffer, true, &written[n].frames, write_to_results, file, err));
        WEFT_TRY(read_array(graph, "outputs", buffer, false, &outputs, write_to_results, file, err));
        written[n].is_output = outputs > 0;
    }
    return WEFT_OK;
}
