/* What a run takes over from the files beside its dns.in. */
#ifndef WEFT_CHANNEL_START_H
#define WEFT_CHANNEL_START_H

#include "stages/case.h"
#include "stages/channel/field_file.h"
#include "stages/channel/history.h"

typedef struct {
    int64_t count, capacity;
    double *values;
} channel_rows;

/* The source of one field's lazy table. */
typedef struct {
    const channel_field_file *file;
    int field;
    weft_type type;
} channel_component;

typedef struct {
    channel_field_file file; /* without a stream if there is no start field */
    channel_component components[CHANNEL_MOST_FIELDS];
    double time;
    channel_rows earlier[CHANNEL_HISTORIES];
} channel_start;

/* The caller releases *start, which is zeroed, also on failure. */
weft_status weft_channel_start_read(weft_case *lowered, const channel_model *model, channel_start *start,
                                    weft_error *err);
void weft_channel_start_release(channel_start *start);

#endif
