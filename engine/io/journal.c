#include "io/journal.h"

#include <stdlib.h>
#include <string.h>

/* The dataset's name follows it. */
typedef struct {
    int64_t rows, row_bytes;
    uint64_t name_bytes;
} record_header;

static int64_t row_bytes_of(const weft_dataset *dataset)
{
    return weft_dataset_row_cells(dataset) * (int64_t)weft_dataset_cell_bytes(dataset);
}

static weft_status copy_rows(weft_checkpoint_writer *writer, weft_result_file *results, weft_slab *block,
                             void *room, weft_error *err)
{
    const char *name = block->dataset->name;
    const record_header header = {block->rows, row_bytes_of(block->dataset), strlen(name)};
    WEFT_TRY(weft_checkpoint_writer_append(writer, &header, sizeof header, err));
    WEFT_TRY(weft_checkpoint_writer_append(writer, name, header.name_bytes, err));
    while (!block->is_last) {
        const size_t bytes = weft_slab_next(block);
        WEFT_TRY(weft_result_file_read(results, block, room, err));
        WEFT_TRY(weft_checkpoint_writer_append(writer, room, bytes, err));
    }
    return WEFT_OK;
}

weft_status weft_journal_add(weft_checkpoint_writer *writer, weft_result_file *results, weft_slab block,
                             weft_error *err)
{
    void *room = malloc(WEFT_SLAB_BYTES);
    const weft_status status = room
                                   ? copy_rows(writer, results, &block, room, err)
                                   : weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", block.dataset->name);
    free(room);
    return status;
}

weft_status weft_journal_read_record(const weft_checkpoint_reader *reader, uint64_t *offset,
                                     weft_journal_record *record, weft_error *err)
{
    record_header header;
    WEFT_TRY(weft_checkpoint_reader_read(reader, *offset, &header, sizeof header, err));
    *offset += sizeof header;
    if (header.rows < 0 || header.row_bytes < 0 ||
        (double)*offset + (double)header.name_bytes + (double)header.rows * (double)header.row_bytes >
            (double)reader->journal_end)
        return weft_checkpoint_damaged(err, reader->path, "its journal ends inside a record");
    *record = (weft_journal_record){calloc(header.name_bytes + 1, 1), header.rows, header.row_bytes};
    if (!record->dataset)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", reader->path);
    *offset += header.name_bytes;
    return weft_checkpoint_reader_read(reader, *offset - header.name_bytes, record->dataset,
                                       header.name_bytes, err);
}

weft_status weft_journal_check_record(const weft_checkpoint_reader *reader, const weft_journal_record *record,
                                      const weft_dataset *dataset, weft_error *err)
{
    if (!dataset || record->row_bytes != row_bytes_of(dataset))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: the checkpoint is damaged: \"%s\" does not fit the graph",
                         reader->path, record->dataset);
    return WEFT_OK;
}
