/* A front end's graph in a checkpoint, so that a later release need not lower the case as this one did. */
#ifndef WEFT_IO_STORED_DOCUMENT_H
#define WEFT_IO_STORED_DOCUMENT_H

#include "io/checkpoint_file.h"
#include "weft/weft.h"

/* Appends the tables, and adds the rest to the facts for the index. `holders` is not negative for each buffer
 * that the checkpoint has, and which so needs no table. */
weft_status weft_stored_document_save(weft_checkpoint_writer *writer, const weft_graph *graph,
                                      const int *holders, json_t *facts, weft_error *err);
/* The files that the document names are found beside `path`. The caller owns *out, also on failure. */
weft_status weft_stored_document_load(const weft_checkpoint_reader *reader, const char *path,
                                      weft_document **out, weft_error *err);

#endif
