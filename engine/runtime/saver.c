/* The rows of the result file go to the journal on the writer's conveyor, in their turn. The live buffers are
 * copied to the host on the first queue, after all that any queue holds and before all that follows. They
 * wait for the journal on a conveyor of their own, whose last parcel commits. From `begin` until then, the
 * conveyors' threads own what they use here. */
#include "runtime/saver.h"

#include <stdlib.h>
#include <string.h>

#include "io/identity.h"
#include "io/journal.h"
#include "io/stored_document.h"
#include "runtime/ranks.h"
#include "runtime/runner.h"
#include "runtime/writer.h"

enum { MAX_SMALL_BUFFERS = 4096 };

typedef struct weft_saver {
    weft_conveyor conveyor;
    int *holders; /* by buffer of the graph */
    int buffer;   /* the next to read */
    int64_t cells_read;
    bool has_saved;
    /* The threads' */
    json_t *code, *identity, *origin, *position;
    int64_t *rows[3]; /* by result of the graph: at this pause, and at the two before */
    weft_checkpoint_writer *file;
} weft_saver;

typedef struct {
    weft_parcel parcel;
    weft_array form;
    bool is_first;
} buffer_parcel;

static weft_status out_of_memory(const weft_runner *run, weft_error *err)
{
    return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", run->options->checkpoint.path);
}

/* The system's estimate of what can be had without swapping, within the limit of the process's group. */
static uint64_t available_memory(void)
{
    static const char key[] = "MemAvailable:";
    uint64_t available = uv_get_free_memory();
    FILE *facts = fopen("/proc/meminfo", "re");
    for (char line[128]; facts && fgets(line, sizeof line, facts);)
        if (strncmp(line, key, strlen(key)) == 0)
            available = 1024 * strtoull(line + strlen(key), NULL, 10);
    if (facts)
        fclose(facts);
    const uint64_t limit = uv_get_constrained_memory();
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    return limit ? WEFT_MIN(available, limit - WEFT_MIN(resident, limit)) : available;
}

weft_status weft_saver_create(weft_runner *run, weft_error *err)
{
    const weft_graph *graph = run->plan->graph;
    const weft_checkpoint_options *options = &run->options->checkpoint;
    const size_t results = (size_t)graph->outputs.results.count;
    weft_saver *saver = run->saver = calloc(1, sizeof *saver);
    if (!saver)
        return out_of_memory(run, err);
    saver->conveyor =
        (weft_conveyor){run, .spare_bytes = WEFT_USUAL_STAGED_BYTES, .track = WEFT_SAVING_TRACK};
    saver->holders = calloc((size_t)graph->buffers.count + 1, sizeof *saver->holders);
    for (size_t n = 0; n < WEFT_COUNT(saver->rows); n++)
        if (!(saver->rows[n] = calloc(results + 1, sizeof(int64_t))))
            return out_of_memory(run, err);
    if (saver->holders && weft_team_rank(run->team) > 0)
        return WEFT_OK;
    saver->code = weft_identity_of_code(graph);
    saver->origin = options->origin ? weft_identity_of_origin(options->origin) : NULL;
    if (graph->resumes)
        saver->identity =
            json_deep_copy(json_object_get(weft_checkpoint_reader_index(graph->resumes), "input"));
    if (!saver->holders || !saver->code || (options->origin && !saver->origin))
        return out_of_memory(run, err);
    return weft_checkpoint_writer_create(options->path, &saver->file, err);
}

static weft_status save_slab(weft_parcel *parcel, weft_error *err)
{
    const buffer_parcel *own = (const buffer_parcel *)parcel;
    const weft_runner *run = parcel->conveyor->run;
    if (own->is_first)
        WEFT_TRY(weft_checkpoint_writer_begin(run->saver->file, "buffers", parcel->name, &own->form, err));
    return weft_checkpoint_writer_append(run->saver->file, parcel->data, parcel->bytes, err);
}

static weft_status commit(weft_parcel *parcel, weft_error *err)
{
    const weft_runner *run = parcel->conveyor->run;
    const weft_graph *graph = run->plan->graph;
    weft_saver *saver = run->saver;
    saver->identity = saver->identity ? saver->identity : weft_identity_of(graph, saver->code);
    json_t *facts = json_pack("{ss sO sO sO*}", "weft", WEFT_VERSION, "input", saver->identity, "position",
                              saver->position, "origin", saver->origin);
    weft_status status = facts ? WEFT_OK : out_of_memory(run, err);
    if (status == WEFT_OK && saver->origin)
        status = weft_stored_document_save(saver->file, graph, saver->holders, facts, err);
    if (status == WEFT_OK)
        status = weft_checkpoint_writer_commit(saver->file, facts, err);
    json_decref(facts);
    return status;
}

static void after_commit(weft_parcel *parcel)
{
    parcel->conveyor->run->saver->has_saved = true;
}

/* A state in which an assert has failed must not replace a good one. */
static weft_status write_journal(weft_parcel *parcel, weft_error *err)
{
    const weft_runner *run = parcel->conveyor->run;
    const weft_outputs *outputs = &run->plan->graph->outputs;
    const weft_saver *saver = run->saver;
    bool has_journal;
    if (parcel->fault)
        return weft_run_fault(run, parcel->fault, err);
    WEFT_TRY(weft_checkpoint_writer_start(saver->file, &has_journal, err));
    WEFT_EACH (n, outputs->results) {
        const int64_t known = has_journal ? saver->rows[2][n] : WEFT_NOT_WRITTEN;
        weft_slab block = {&outputs->results.items[n].dataset, .first_row = WEFT_MAX(known, 0)};
        block.depth = block.rows = saver->rows[0][n] - block.first_row;
        if (saver->rows[0][n] > known)
            WEFT_TRY(weft_journal_add(saver->file, run->writer->file, block, err));
    }
    return weft_checkpoint_writer_end_journal(saver->file, err);
}

static void issue_journal(weft_runner *run)
{
    int64_t **rows = run->saver->rows, *oldest = rows[2];
    rows[2] = rows[1];
    rows[1] = rows[0];
    rows[0] =
        memcpy(oldest, run->writer->rows, (size_t)run->plan->graph->outputs.results.count * sizeof *oldest);
    weft_parcel *parcel = weft_parcel_create(&run->writer->conveyor, "journal", sizeof *parcel, 0);
    if (!parcel)
        return;
    parcel->work = write_journal;
    parcel->follower = weft_parcel_create(&run->saver->conveyor, "state", sizeof *parcel, 0);
    weft_parcel_read_fault(parcel, 0);
    weft_parcel_send(parcel, 0);
}

void weft_saver_begin(weft_runner *run, const weft_cursor *root)
{
    weft_saver *saver = run->saver;
    const uint64_t most =
        run->team ? WEFT_STAGED_BYTES_OF_A_RANK : run->options->checkpoint.most_copied_bytes;
    weft_ranks_share_faults(run);
    if (run->status != WEFT_OK)
        return;
    json_decref(saver->position);
    saver->position = weft_snapshot_take(run->plan, root, saver->holders);
    if (!saver->position) {
        run->status = out_of_memory(run, run->err);
        return;
    }
    saver->buffer = 0;
    saver->has_saved = false;
    saver->conveyor.most_bytes = most ? most : WEFT_MAX(available_memory() / 2, WEFT_USUAL_STAGED_BYTES);
    weft_run_close_batches(run);
    for (int queue = 1; queue < run->plan->queue_count; queue++)
        weft_queue_follow(run, queue, 0);
    issue_journal(run);
}

/* Returns whether that was the buffer's last slab. */
static bool read_slab(weft_runner *run, const weft_buffer *buffer, int holder)
{
    weft_saver *saver = run->saver;
    const weft_array form = weft_storage_form(run, holder);
    const size_t size = weft_type_size(form.type);
    const int64_t left = weft_array_count(&form) - saver->cells_read;
    int64_t start[WEFT_MAX_RANK], count[WEFT_MAX_RANK];
    const int64_t cells = left
                              ? weft_box_from(form.rank, form.shape, saver->cells_read,
                                              WEFT_MIN(left, (int64_t)(WEFT_SLAB_BYTES / size)), start, count)
                              : 0;
    buffer_parcel *own =
        weft_parcel_create(&saver->conveyor, buffer->name, sizeof *own, (size_t)cells * size);
    if (!own)
        return false;
    *own = (buffer_parcel){own->parcel, form, saver->cells_read == 0};
    own->parcel.work = save_slab;
    if (cells)
        weft_parcel_read(&own->parcel, 0, holder, start, count, 0);
    weft_parcel_send(&own->parcel, 0);
    saver->cells_read += cells;
    return cells == left;
}

bool weft_saver_advance(weft_runner *run)
{
    weft_saver *saver = run->saver;
    const weft_graph *graph = run->plan->graph;
    for (; saver->buffer < graph->buffers.count; saver->buffer++, saver->cells_read = 0) {
        const int holder = saver->holders[saver->buffer];
        for (bool is_read = holder < 0; !is_read;) {
            if (run->status != WEFT_OK || saver->conveyor.staged_bytes >= saver->conveyor.most_bytes ||
                saver->conveyor.small_parcels >= MAX_SMALL_BUFFERS)
                return false;
            is_read = read_slab(run, &graph->buffers.items[saver->buffer], holder);
        }
    }
    for (int queue = 1; queue < run->plan->queue_count; queue++)
        weft_queue_follow(run, 0, queue);
    weft_parcel *last = weft_parcel_create(&saver->conveyor, "checkpoint", sizeof *last, 0);
    if (!last)
        return false;
    last->work = commit;
    last->after = after_commit;
    weft_parcel_send(last, 0);
    return true;
}

bool weft_saver_has_saved(const weft_runner *run)
{
    return run->saver->has_saved;
}

bool weft_saver_is_idle(const weft_runner *run)
{
    return !run->saver || !run->saver->conveyor.first;
}

void weft_saver_close(weft_runner *run)
{
    weft_saver *saver = run->saver;
    if (!saver)
        return;
    weft_conveyor_release(&saver->conveyor);
    weft_checkpoint_writer_destroy(saver->file);
    json_decref(saver->code);
    json_decref(saver->identity);
    json_decref(saver->origin);
    json_decref(saver->position);
    for (size_t n = 0; n < WEFT_COUNT(saver->rows); n++)
        free(saver->rows[n]);
    free(saver->holders);
    free(saver);
}
