/* The container of a checkpoint: a journal, dense arrays, a JSON index of them, and a checksum.
 * docs/checkpoints.md has the format, which every later release must go on reading. */
#ifndef WEFT_IO_CHECKPOINT_FILE_H
#define WEFT_IO_CHECKPOINT_FILE_H

#include <stdio.h>

#include "weft/array.h"
#include "weft/json.h"

typedef struct {
    char magic[8];
    uint64_t version;
} weft_checkpoint_header;

typedef struct {
    uint64_t index_offset;
    uint64_t checksum; /* of every byte before it */
} weft_checkpoint_trailer;

extern const weft_checkpoint_header weft_checkpoint_own_header;

/* The "type" and "shape" of an array in the index. NULL when out of memory. */
json_t *weft_checkpoint_describe(const weft_array *form);

/* Writes one run's checkpoints, each by `start`, the journal, `end_journal`, the arrays and `commit`. */
typedef struct weft_checkpoint_writer weft_checkpoint_writer;

weft_status weft_checkpoint_writer_create(const char *path, weft_checkpoint_writer **out, weft_error *err);
/* Writes beside the path, and leaves a file that has this name as it is until the commit. *has_journal tells
 * whether the new file begins with the journal of the checkpoint before the last. */
weft_status weft_checkpoint_writer_start(weft_checkpoint_writer *writer, bool *has_journal, weft_error *err);
weft_status weft_checkpoint_writer_end_journal(weft_checkpoint_writer *writer, weft_error *err);
/* Begins an array in one of the index's sections, which `append` then gives. */
weft_status weft_checkpoint_writer_begin(weft_checkpoint_writer *writer, const char *section,
                                         const char *name, const weft_array *form, weft_error *err);
weft_status weft_checkpoint_writer_append(weft_checkpoint_writer *writer, const void *data, size_t bytes,
                                          weft_error *err);
/* Adds the keys of `facts` to the index, and gives the file its name once it is whole on the disk. */
weft_status weft_checkpoint_writer_commit(weft_checkpoint_writer *writer, json_t *facts, weft_error *err);
/* Removes every file but the last that was committed. */
void weft_checkpoint_writer_destroy(weft_checkpoint_writer *writer);

/* The file stays open, so a later checkpoint may take its name. */
typedef struct weft_checkpoint_reader {
    char *path;
    FILE *file;
    uint64_t version;
    uint64_t journal_end; /* it begins after the header; 0 in format 1 */
    weft_checkpoint_trailer end;
    json_t *index;
} weft_checkpoint_reader;

/* Checks the version, and every byte against the checksum. */
weft_status weft_checkpoint_reader_create(const char *path, weft_checkpoint_reader **out, weft_error *err);
json_t *weft_checkpoint_reader_index(const weft_checkpoint_reader *reader);
/* *count is 0 if the section has no such array. One of another form is refused. */
weft_status weft_checkpoint_reader_find(const weft_checkpoint_reader *reader, const char *section,
                                        const char *name, const weft_array *form, int64_t *count,
                                        uint64_t *offset, weft_error *err);
weft_status weft_checkpoint_reader_read(const weft_checkpoint_reader *reader, uint64_t offset, void *into,
                                        size_t bytes, weft_error *err);
void weft_checkpoint_reader_destroy(weft_checkpoint_reader *reader);

/* Refuses the checkpoint as bad input. */
#define weft_checkpoint_damaged(err, path, cause) \
    weft_fail((err), WEFT_BAD_INPUT, "%s: the checkpoint is damaged: %s", (path), (cause))

#endif
