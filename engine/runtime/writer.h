/* What a run hands to the host: datasets, a sink's slabs, and messages. */
#ifndef WEFT_RUNTIME_WRITER_H
#define WEFT_RUNTIME_WRITER_H

#include "io/result_file.h"
#include "runtime/conveyor.h"

enum { WEFT_PROGRESS_TEXT_BYTES = 256, WEFT_NOT_WRITTEN = -1 };

typedef struct weft_writer {
    weft_conveyor conveyor;
    int64_t *rows;  /* by result of the graph, once all that is staged is written; or WEFT_NOT_WRITTEN */
    int open_nodes; /* that are issued in part */
    char progress[WEFT_PROGRESS_TEXT_BYTES];
    bool has_share;
    double share;
    /* The conveyor's thread has these */
    weft_result_file *file; /* NULL in a session, and on every rank but the first */
    void *pairs;            /* room for a slab of complex numbers */
    size_t pairs_bytes;
} weft_writer;

/* writer.c */

weft_status weft_writer_create(weft_runner *run, weft_error *err);
/* Gives a slab of an entry to the sink, if there are both. */
weft_status weft_writer_feed_sink(const weft_runner *run, const weft_entry *entry, const weft_slab *slab,
                                  bool is_first, bool is_last, weft_error *err);
void weft_writer_close(weft_runner *run);

/* messages.c */

/* Issues a print or progress node. */
void weft_message_issue(weft_runner *run, const weft_node *node, int queue);
/* Once nothing is in flight: if an assert with values has ended the run, puts them in the message. */
void weft_message_explain_failure(weft_runner *run);

/* restore.c */

/* Writes what the result file had at the checkpoint that the graph resumes. */
weft_status weft_restore_results(weft_runner *run, weft_error *err);

#endif
