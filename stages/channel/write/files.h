/* The files that a run writes as it goes: its histories, snapshots and Dati.cart.out. */
#ifndef WEFT_CHANNEL_FILES_H
#define WEFT_CHANNEL_FILES_H

#include "stages/channel/field_file.h"
#include "stages/channel/history.h"
#include "weft/sink.h"

/* The sink of a node that writes a stamp, and then each field. */
#define CHANNEL_FIELD_SINK "fields"

enum {
    CHANNEL_STAMP_TIME,
    CHANNEL_STAMP_NUMBER,
    CHANNEL_STAMP_IS_SNAPSHOT,
    CHANNEL_STAMP_IS_CHECKPOINT,
    CHANNEL_STAMP,
};

typedef struct {
    FILE *stream;
    char *path; /* where it is now */
    int64_t rows;
} channel_history_file;

typedef struct {
    const channel_model *model;
    const char *folder;
    channel_history_file histories[CHANNEL_HISTORIES];
    channel_field_file field_files[2]; /* a snapshot and Dati.cart.out, while they are written */
    double stamp[CHANNEL_STAMP];
} channel_files;

/* A sink's `take`, whose state is a channel_files with its model and folder set. */
weft_status weft_channel_files_take(void *state, const weft_sink_slab *slab, weft_error *err);
/* Removes a field file that is not whole. The counts of rows stay. */
weft_status weft_channel_files_close(void *state, weft_error *err);

#endif
