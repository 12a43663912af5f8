/* Outputs and write nodes. A buffer is read in slabs, which go to the result file or the sink while the
 * device runs on. When too many bytes are waiting for the disk, the node waits. */
#include "runtime/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/runner.h"

enum { MAX_STAGED_BYTES = 512 << 20, MAX_STAGED_FOR_SINK = 128 << 20, LARGE_SLAB_BYTES = 1 << 20 };

typedef struct {
    weft_parcel parcel;
    const weft_entry *entry;
    weft_slab slab;
    bool is_first, is_last; /* of its node */
} slab_parcel;

/* Room for one write of everything, so that the device need not wait for the disk, unless that is much
 * memory. A sink's files are often the whole state, which may fill most of it. */
static size_t staging_bound(const weft_runner *run)
{
    const weft_outputs *outputs = &run->plan->graph->outputs;
    double bytes = 0;
    if (run->team)
        return WEFT_STAGED_BYTES_OF_A_RANK;
    WEFT_EACH (n, outputs->results) {
        const weft_dataset *dataset = &outputs->results.items[n].dataset;
        if (dataset->grows)
            bytes += (double)weft_dataset_row_cells(dataset) * (double)dataset->shape[dataset->axis] *
                     (double)weft_dataset_cell_bytes(dataset);
    }
    const double most = run->options->sink.take ? MAX_STAGED_FOR_SINK : MAX_STAGED_BYTES;
    return (size_t)WEFT_MAX(WEFT_MIN(bytes, most), WEFT_USUAL_STAGED_BYTES);
}

weft_status weft_writer_create(weft_runner *run, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    weft_writer *writer = run->writer = calloc(1, sizeof *writer);
    if (writer)
        writer->rows = calloc((size_t)graph->outputs.results.count + 1, sizeof *writer->rows);
    if (!writer || !writer->rows)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the writer");
    writer->conveyor = (weft_conveyor){run, staging_bound(run), SIZE_MAX, .track = WEFT_WRITING_TRACK};
    if (graph->outputs.exchange || weft_team_rank(run->team) > 0)
        return WEFT_OK;
    WEFT_TRY(weft_result_file_create(run->options->result_path, &writer->file, err));
    WEFT_EACH (n, graph->outputs.results) {
        const weft_result *result = &graph->outputs.results.items[n];
        const bool is_there = result->dataset.grows && !(result->needs_no_sink && run->options->sink.take);
        writer->rows[n] = is_there ? 0 : WEFT_NOT_WRITTEN;
        if (is_there)
            WEFT_TRY(weft_result_file_add(writer->file, &result->dataset, err));
    }
    return graph->resumes ? weft_restore_results(run, err) : WEFT_OK;
}

static bool goes_to_file(const weft_runner *run, const weft_entry *entry)
{
    return !entry->is_for_sink || !run->options->sink.take;
}

weft_status weft_writer_feed_sink(const weft_runner *run, const weft_entry *entry, const weft_slab *slab,
                                  bool is_first, bool is_last, weft_error *err)
{
    const weft_sink *sink = &run->options->sink;
    const weft_sink_slab given = {entry->sink,
                                  entry->buffer,
                                  entry->number,
                                  slab->dataset->type,
                                  slab->dataset->is_complex,
                                  slab->first,
                                  slab->count,
                                  slab->data,
                                  is_first,
                                  is_last};
    return entry->sink && sink->take ? sink->take(sink->state, &given, err) : WEFT_OK;
}

static weft_status deliver(weft_parcel *parcel, weft_error *err)
{
    const slab_parcel *own = (const slab_parcel *)parcel;
    const weft_runner *run = parcel->conveyor->run;
    weft_writer *writer = run->writer;
    weft_slab slab = own->slab;
    if (parcel->fault)
        return weft_run_fault(run, parcel->fault, err);
    slab.data = parcel->data;
    if (slab.dataset->is_complex) {
        if (writer->pairs_bytes <= parcel->bytes) {
            free(writer->pairs);
            writer->pairs_bytes = WEFT_MAX(parcel->bytes, WEFT_SLAB_BYTES) + 1;
            writer->pairs = malloc(writer->pairs_bytes);
        }
        if (!writer->pairs)
            return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", own->entry->place);
        weft_parts_join(slab.dataset->type, (int64_t)(parcel->bytes / weft_dataset_cell_bytes(slab.dataset)),
                        parcel->data, writer->pairs);
        slab.data = writer->pairs;
    }
    if (goes_to_file(run, own->entry))
        WEFT_TRY(weft_result_file_write(writer->file, &slab, err));
    return weft_writer_feed_sink(run, own->entry, &slab, own->is_first, own->is_last, err);
}

static void on_count(weft_ticket *ticket)
{
    ((weft_write_position *)ticket)->stage = WEFT_COUNTED;
}

static void find_count(weft_runner *run, const weft_entry *entry, int queue, const weft_point *at,
                       weft_write_position *position)
{
    if (entry->counted_rows < 0) {
        position->count = entry->rows ? weft_expr_value(entry->rows, at).integer : entry->depth;
        position->stage = WEFT_COUNTED;
        return;
    }
    cl_event event = NULL;
    position->stage = WEFT_COUNTING;
    position->ticket.on_done = on_count;
    weft_queue_close_batch(run, queue);
    weft_run_check(run,
                   weft_storage_copy(run, queue, entry->counted_rows, NULL, NULL, &position->count, &event),
                   entry->place, "clEnqueueReadBufferRect");
    weft_ticket_await(run, &position->ticket, queue, event);
}

static void begin_entry(weft_runner *run, const weft_entry *entry, weft_write_position *position)
{
    const weft_dataset *dataset = &run->plan->graph->outputs.results.items[entry->result].dataset;
    int64_t *rows = &run->writer->rows[entry->result];
    if (position->count < 0 || position->count > entry->depth) {
        run->status = weft_fail(run->err, WEFT_FAILED, "%s.rows: is %" PRId64 ", but \"%s\" has %" PRId64,
                                entry->place, (int64_t)position->count, entry->buffer, entry->depth);
        return;
    }
    /* Along the first axis, the rows that are not wanted need not be read. */
    position->slab = (weft_slab){dataset, dataset->axis ? entry->depth : position->count, WEFT_MAX(*rows, 0),
                                 .rows = position->count};
    if (goes_to_file(run, entry))
        *rows = position->slab.first_row + position->count;
    position->stage = WEFT_IN_ENTRY;
}

/* A box of a buffer. */
typedef struct {
    int64_t start[WEFT_MAX_RANK], count[WEFT_MAX_RANK], cells;
} part_box;

static part_box next_cells(const weft_array *form, const weft_entry *entry, weft_slab *slab)
{
    const int64_t room = (int64_t)(WEFT_SLAB_BYTES / weft_dataset_cell_bytes(slab->dataset));
    const int64_t left = (slab->rows ? slab->depth * weft_dataset_row_cells(slab->dataset) : 0) - slab->first;
    part_box box = {0};
    if (left)
        box.cells = weft_box_from(form->rank, form->shape, entry->start + slab->first, WEFT_MIN(left, room),
                                  box.start, box.count);
    slab->count = box.cells;
    slab->is_last = box.cells == left;
    return box;
}

/* The slab then counts slices, and only a sink can take it. */
static part_box next_slices(const weft_array *form, int axis, weft_slab *slab)
{
    const int64_t room = (int64_t)(WEFT_SLAB_BYTES / weft_dataset_cell_bytes(slab->dataset));
    const int64_t slice = weft_array_count(form) / WEFT_MAX(form->shape[axis], 1);
    const int64_t left = form->shape[axis] - slab->first;
    part_box box = {0};
    memcpy(box.count, form->shape, sizeof box.count);
    box.start[axis] = slab->first;
    box.count[axis] = slab->count = WEFT_MIN(left, WEFT_MAX(room / WEFT_MAX(slice, 1), 1));
    box.cells = slice * slab->count;
    slab->is_last = slab->count == left;
    return box;
}

/* One copy takes three axes, so a box that is cut along the second of four needs one for each of the first.
 */
static void read_box(weft_parcel *parcel, int queue, int buffer, part_box box, size_t offset, size_t bytes)
{
    const weft_array *form = &parcel->conveyor->run->plan->buffers.items[buffer].buffer.form;
    const int64_t copies = form->rank == 4 && box.count[1] < form->shape[1] ? box.count[0] : 1;
    box.count[0] /= copies;
    for (int64_t n = 0; n < copies; n++, box.start[0]++)
        weft_parcel_read(parcel, queue, buffer, box.start, box.count,
                         offset + bytes / (size_t)copies * (size_t)n);
}

static void issue_slab(weft_runner *run, const weft_node *node, int queue, weft_write_position *position)
{
    const weft_entry *entry = &node->delivery->entries.items[position->entry];
    const weft_access *parts = &node->accesses.items[entry->access];
    const weft_array form = run->plan->buffers.items[parts[0].buffer].buffer.form;
    weft_slab *slab = &position->slab;
    slab->first += slab->count;
    const part_box box = entry->cut_axis >= 0 && run->options->sink.take
                             ? next_slices(&form, entry->cut_axis, slab)
                             : next_cells(&form, entry, slab);
    const size_t bytes = (size_t)box.cells * weft_dataset_cell_bytes(slab->dataset);
    const size_t part_bytes = (size_t)box.cells * weft_type_size(form.type);
    /* A long read must not count as a kernel's time, and a failure should be seen before many more frames. */
    if (bytes >= LARGE_SLAB_BYTES || (run->plan->graph->faults.count && !node->delivery->keeps_order))
        weft_queue_close_batch(run, queue);
    slab_parcel *own = weft_parcel_create(&run->writer->conveyor, entry->buffer, sizeof *own, bytes);
    if (!own)
        return;
    *own = (slab_parcel){own->parcel, entry, *slab, position->entry == 0 && slab->first == 0,
                         position->entry == node->delivery->entries.count - 1 && slab->is_last};
    own->parcel.work = deliver;
    for (size_t offset = 0; offset < bytes; offset += part_bytes)
        read_box(&own->parcel, queue, parts[offset > 0].buffer, box, offset, part_bytes);
    if (node->delivery->keeps_order)
        weft_parcel_read_fault(&own->parcel, queue);
    run->writer->open_nodes += own->is_first - own->is_last;
    weft_parcel_send(&own->parcel, queue);
}

static bool is_in_last_pass(const weft_node *loop, const weft_point *at, int depth)
{
    return at->loops[depth] == loop->first_pass + weft_expr_value(loop->count, at).integer - 1;
}

/* Whether the device has nothing more to do than to give its buffers. */
static bool ends_the_work(const weft_block *block, const weft_node *node, const weft_point *at, int depth)
{
    for (int n = block->steps.count - 1; n >= 0; n--) {
        const weft_step *step = &block->steps.items[n];
        if (step->body)
            return is_in_last_pass(step->node, at, depth) && ends_the_work(step->body, node, at, depth + 1);
        if (step->kernel || !step->node->delivery)
            return false;
        if (step->node == node)
            return true;
    }
    return false;
}

/* Fresh memory costs more than the disk, so it is spent only to let the device run on. */
static bool has_room(const weft_runner *run, const weft_node *node, const weft_point *at)
{
    const weft_conveyor *conveyor = &run->writer->conveyor;
    return weft_conveyor_has_room(conveyor) &&
           (conveyor->staged_bytes <= WEFT_SLAB_BYTES || !ends_the_work(run->plan->root, node, at, 0));
}

bool weft_writer_advance(weft_runner *run, const weft_node *node, int queue, const weft_point *at,
                         weft_write_position *position)
{
    const weft_delivery *delivery = node->delivery;
    if (delivery->message.count) {
        if (!has_room(run, node, at))
            return false;
        weft_message_issue(run, node, queue);
    }
    while (position->entry < delivery->entries.count && !run->plan->graph->outputs.exchange) {
        const weft_entry *entry = &delivery->entries.items[position->entry];
        if (position->stage == WEFT_COUNTING || !has_room(run, node, at))
            return false;
        if (position->stage == WEFT_BEFORE_ENTRY)
            find_count(run, entry, queue, at, position);
        else if (position->stage == WEFT_COUNTED)
            begin_entry(run, entry, position);
        else
            issue_slab(run, node, queue, position);
        if (position->slab.is_last)
            *position = (weft_write_position){.entry = position->entry + 1};
    }
    return true;
}

void weft_writer_close(weft_runner *run)
{
    weft_writer *writer = run->writer;
    weft_error err;
    if (!writer)
        return;
    weft_conveyor_release(&writer->conveyor);
    weft_run_note(run, weft_result_file_close(writer->file, &err), &err);
    free(writer->pairs);
    free(writer->rows);
    free(writer);
}
