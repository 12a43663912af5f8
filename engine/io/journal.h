/* The first part of a checkpoint: the rows that result.h5 had, as records that are only ever appended. */
#ifndef WEFT_IO_JOURNAL_H
#define WEFT_IO_JOURNAL_H

#include "io/checkpoint_file.h"
#include "io/result_file.h"

/* Copies a block of rows from the result file. */
weft_status weft_journal_add(weft_checkpoint_writer *writer, weft_result_file *results, weft_slab block,
                             weft_error *err);

/* Its rows follow it, dense and in C order. */
typedef struct {
    char *dataset; /* the caller frees it, also on failure */
    int64_t rows, row_bytes;
} weft_journal_record;

/* Moves the offset on to the record's rows. */
weft_status weft_journal_read_record(const weft_checkpoint_reader *reader, uint64_t *offset,
                                     weft_journal_record *record, weft_error *err);
/* Refuses a record whose rows are not the dataset's. That is NULL if the graph has none. */
weft_status weft_journal_check_record(const weft_checkpoint_reader *reader, const weft_journal_record *record,
                                      const weft_dataset *dataset, weft_error *err);

#endif
