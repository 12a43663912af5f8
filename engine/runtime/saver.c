/* Saves a checkpoint. The live buffers go through the writer in slabs, read on the first queue after all that
 * any queue holds and before all that follows. The writing thread then adds what the result file has so far,
 * and commits. Between `begin` and the last slab's end, that thread owns what it uses here. */
#include <stdlib.h>
#include <string.h>

#include "io/checkpoint_file.h"
#include "io/identity.h"
#include "runtime/run.h"

typedef struct weft_saver {
    int *holders; /* by buffer of the graph */
    int buffer;   /* the next to read, and its slab */
    int64_t slab;
    /* The writing thread's */
    json_t *code, *identity, *position;
    weft_written *written; /* at the pause */
    weft_checkpoint_writer *file;
} weft_saver;

static weft_status out_of_memory(const weft_runner *run, weft_error *err)
{
    return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", run->options->checkpoint.path);
}

weft_status weft_saver_create(weft_runner *run, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    weft_saver *saver = run->saver = calloc(1, sizeof *saver);
    if (!saver)
        return out_of_memory(run, err);
    saver->holders = calloc((size_t)graph->buffers.count + 1, sizeof *saver->holders);
    saver->written = calloc((size_t)graph->buffers.count + 1, sizeof *saver->written);
    saver->code = weft_identity_of_code(graph);
    if (graph->resumes)
        saver->identity =
            json_deep_copy(json_object_get(weft_checkpoint_reader_index(graph->resumes), "input"));
    return saver->holders && saver->written && saver->code ? WEFT_OK : out_of_memory(run, err);
}

static weft_status open_file(weft_runner *run, weft_error *err)
{
    weft_saver *saver = run->saver;
    return saver->file ? WEFT_OK
                       : weft_checkpoint_writer_create(run->options->checkpoint.path, &saver->file, err);
}

static weft_status save_slab(weft_runner *run, weft_result_file *results, const weft_slab *slab, size_t bytes,
                             weft_error *err)
{
    static const int64_t origin[WEFT_MAX_RANK];
    (void)results;
    WEFT_TRY(open_file(run, err));
    if (memcmp(slab->start, origin, sizeof origin) == 0)
        WEFT_TRY(weft_checkpoint_writer_begin(run->saver->file, "buffers", slab->name, &slab->form, 1, err));
    return weft_checkpoint_writer_append(run->saver->file, slab->data, bytes, err);
}

/* `frame` is -1 for an output. */
static weft_status copy_result(weft_checkpoint_writer *file, weft_result_file *results,
                               const weft_buffer *buffer, int64_t frame, void *room, weft_error *err)
{
    weft_slab slab = {.name = buffer->name, .form = buffer->form, .frame = frame};
    for (int64_t index = 0; !slab.is_last; index++) {
        const size_t bytes = weft_slab_locate(&slab, index);
        WEFT_TRY(weft_result_file_read(results, &slab, room, err));
        WEFT_TRY(weft_checkpoint_writer_append(file, room, bytes, err));
    }
    return WEFT_OK;
}

static weft_status copy_results(const weft_runner *run, weft_result_file *results, void *room,
                                weft_error *err)
{
    weft_checkpoint_writer *file = run->saver->file;
    WEFT_EACH (n, run->plan->graph->buffers) {
        const weft_buffer *buffer = &run->plan->graph->buffers.items[n];
        const weft_written written = run->saver->written[n];
        if (written.is_output) {
            WEFT_TRY(weft_checkpoint_writer_begin(file, "outputs", buffer->name, &buffer->form, 1, err));
            WEFT_TRY(copy_result(file, results, buffer, -1, room, err));
        }
        if (written.frames)
            WEFT_TRY(weft_checkpoint_writer_begin(file, "frames", buffer->name, &buffer->form, written.frames,
                                                  err));
        for (int64_t frame = 0; frame < written.frames; frame++)
            WEFT_TRY(copy_result(file, results, buffer, frame, room, err));
    }
    return WEFT_OK;
}

/* The slab is the fault word: a state in which an assert has failed must not replace a good one. */
static weft_status commit(weft_runner *run, weft_result_file *results, const weft_slab *slab, size_t bytes,
                          weft_error *err)
{
    weft_saver *saver = run->saver;
    const weft_graph *graph = run->plan->graph;
    const cl_int fault = *(const cl_int *)slab->data;
    (void)bytes;
    if (fault > 0 && fault <= graph->faults.count)
        return weft_fail(err, WEFT_FAILED, "%s", graph->faults.items[fault - 1]);
    WEFT_TRY(open_file(run, err));
    saver->identity = saver->identity ? saver->identity : weft_identity_of(graph, saver->code);
    json_t *facts =
        json_pack("{ss sO sO}", "weft", WEFT_VERSION, "input", saver->identity, "position", saver->position);
    void *room = malloc(WEFT_SLAB_BYTES);
    weft_status status = facts && room ? copy_results(run, results, room, err) : out_of_memory(run, err);
    if (status == WEFT_OK)
        status = weft_checkpoint_writer_commit(saver->file, facts, err);
    free(room);
    json_decref(facts);
    weft_checkpoint_writer_destroy(saver->file);
    saver->file = NULL;
    return status;
}

void weft_saver_begin(weft_runner *run, const weft_cursor *root)
{
    weft_saver *saver = run->saver;
    json_decref(saver->position);
    saver->position = weft_snapshot_take(run->plan, root, saver->holders);
    if (!saver->position)
        run->status = out_of_memory(run, run->err);
    memcpy(saver->written, weft_writer_written(run),
           (size_t)run->plan->graph->buffers.count * sizeof *saver->written);
    saver->buffer = 0;
    for (int queue = 0; queue < run->plan->queue_count; queue++) {
        weft_queue_close_batch(run, queue);
        if (queue)
            weft_queue_follow(run, queue, 0);
    }
}

bool weft_saver_advance(weft_runner *run)
{
    weft_saver *saver = run->saver;
    const weft_graph *graph = run->plan->graph;
    for (; saver->buffer < graph->buffers.count; saver->buffer++, saver->slab = 0) {
        const weft_buffer *buffer = &graph->buffers.items[saver->buffer];
        const int holder = saver->holders[saver->buffer];
        for (weft_slab slab = {.name = buffer->name, .form = buffer->form}; holder >= 0 && !slab.is_last;) {
            if (!weft_writer_has_room(run))
                return false;
            const size_t bytes = weft_slab_locate(&slab, saver->slab++);
            weft_writer_stage(run, &slab, bytes, holder, 0, save_slab);
        }
    }
    if (!weft_writer_has_room(run))
        return false;
    weft_writer_stage(run, &(weft_slab){.name = "checkpoint"}, sizeof(cl_int), WEFT_FAULT_WORD, 0, commit);
    for (int queue = 1; queue < run->plan->queue_count; queue++)
        weft_queue_follow(run, 0, queue);
    return true;
}

void weft_saver_close(weft_runner *run)
{
    weft_saver *saver = run->saver;
    if (!saver)
        return;
    weft_checkpoint_writer_destroy(saver->file);
    json_decref(saver->code);
    json_decref(saver->identity);
    json_decref(saver->position);
    free(saver->written);
    free(saver->holders);
    free(saver);
}
