/* Brings a checkpoint's arrays back, a slab at a time: buffers to the device, and what the result file had to
 * the new one and to the sink. */
#include <stdlib.h>
#include <string.h>

#include "io/journal.h"
#include "runtime/writer.h"

static weft_status copy_to_device(weft_runner *run, int buffer, void *room, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    const char *name = graph->buffers.items[buffer].name;
    const weft_array form = weft_storage_form(run, buffer);
    const size_t size = weft_type_size(form.type);
    const int64_t all = weft_array_count(&form);
    int64_t copies = 0, start[WEFT_MAX_RANK], count[WEFT_MAX_RANK];
    uint64_t offset = 0;
    WEFT_TRY(weft_checkpoint_reader_find(graph->resumes, "buffers", name, &form, &copies, &offset, err));
    for (int64_t done = 0; done < all;) {
        const int64_t cells =
            weft_box_from(form.rank, form.shape, done,
                          WEFT_MIN(all - done, (int64_t)(WEFT_SLAB_BYTES / size)), start, count);
        WEFT_TRY(weft_checkpoint_reader_read(graph->resumes, offset + (size_t)done * size, room,
                                             (size_t)cells * size, err));
        WEFT_TRY(weft_storage_load(run, buffer, start, count, room, err));
        done += cells;
    }
    return WEFT_OK;
}

weft_status weft_restore_buffer(weft_runner *run, int buffer, weft_error *err)
{
    void *room = malloc(WEFT_SLAB_BYTES);
    const weft_status status =
        room ? copy_to_device(run, buffer, room, err)
             : weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", run->plan->graph->path);
    free(room);
    return status;
}

/* Appends rows, and moves the offset past them. */
static weft_status restore_rows(weft_runner *run, int number, int64_t rows, uint64_t *offset, void *room,
                                weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    const weft_result *result = &graph->outputs.results.items[number];
    weft_slab slab = {&result->dataset, rows, WEFT_MAX(run->writer->rows[number], 0), rows, .data = room};
    const bool is_dropped = result->needs_no_sink && run->options->sink.take;
    while (!slab.is_last) {
        const size_t bytes = weft_slab_next(&slab);
        *offset += bytes;
        if (is_dropped)
            continue;
        WEFT_TRY(weft_checkpoint_reader_read(graph->resumes, *offset - bytes, room, bytes, err));
        WEFT_TRY(weft_result_file_write(run->writer->file, &slab, err));
        if (!result->first_entry->is_for_sink)
            WEFT_TRY(
                weft_writer_feed_sink(run, result->first_entry, &slab, slab.first == 0, slab.is_last, err));
        run->writer->rows[number] = slab.first_row + rows;
    }
    return WEFT_OK;
}

/* Format 1 has each output and all the frames of each buffer as one array. */
static weft_status restore_arrays(weft_runner *run, void *room, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    WEFT_EACH (n, graph->outputs.results) {
        const weft_result *result = &graph->outputs.results.items[n];
        const weft_dataset *dataset = &result->dataset;
        weft_array form = {dataset->type, .rank = WEFT_MIN(dataset->rank - dataset->grows, WEFT_MAX_RANK)};
        int64_t count = 0;
        uint64_t offset = 0;
        memcpy(form.shape, dataset->shape + dataset->grows, sizeof form.shape);
        WEFT_TRY(weft_checkpoint_reader_find(graph->resumes, dataset->grows ? "frames" : "outputs",
                                             result->first_entry->buffer, &form, &count, &offset, err));
        if (count)
            WEFT_TRY(restore_rows(run, n, dataset->grows ? count : result->first_entry->depth, &offset, room,
                                  err));
    }
    return WEFT_OK;
}

static weft_status restore_record(weft_runner *run, uint64_t *offset, weft_journal_record *record, void *room,
                                  weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    const weft_outputs *outputs = &graph->outputs;
    WEFT_TRY(weft_journal_read_record(graph->resumes, offset, record, err));
    const int number = weft_names_find(&outputs->names, record->dataset);
    const bool is_known = number >= 0 && number < outputs->results.count;
    WEFT_TRY(weft_journal_check_record(graph->resumes, record,
                                       is_known ? &outputs->results.items[number].dataset : NULL, err));
    return restore_rows(run, number, record->rows, offset, room, err);
}

weft_status weft_restore_results(weft_runner *run, weft_error *err)
{
    void *room = malloc(WEFT_SLAB_BYTES);
    if (!room)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", run->plan->graph->path);
    const weft_checkpoint_reader *reader = run->plan->graph->resumes;
    weft_status status = reader->version == 1 ? restore_arrays(run, room, err) : WEFT_OK;
    for (uint64_t offset = sizeof(weft_checkpoint_header);
         offset < reader->journal_end && status == WEFT_OK;) {
        weft_journal_record record = {0};
        status = restore_record(run, &offset, &record, room, err);
        free(record.dataset);
    }
    free(room);
    return status;
}
