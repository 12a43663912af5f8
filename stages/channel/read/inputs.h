/* The values of a dns.in: their names, their order, and where each was given. */
#ifndef WEFT_CHANNEL_INPUTS_H
#define WEFT_CHANNEL_INPUTS_H

#include <stddef.h>

#include "stages/channel/model.h"
#include "stages/channel/read/listed.h"

typedef enum { CHANNEL_INTEGER, CHANNEL_REAL, CHANNEL_LOGICAL, CHANNEL_PRANDTL } channel_kind;

typedef struct {
    const char *name;
    channel_kind kind;
    size_t offset;     /* in channel_model */
    unsigned dialects; /* those whose files have it; 0 for one that only --set gives */
    bool starts_record;
    bool is_param; /* of the graph, under the same name */
} channel_input;

/* In the order of the file, and ended by {0}. */
extern const channel_input weft_channel_inputs[];

typedef struct {
    int line;          /* 0 for --set */
    channel_word word; /* no start if the value was not given */
} channel_origin;

typedef struct {
    const char *path;
    const weft_case_options *options;
    channel_model *model;
    channel_origin origins[sizeof(channel_model)]; /* by the value's offset in the model */
    int last_scalar_set;                           /* the highest whose Prandtl number --set names */
    weft_error *err;
} channel_reader;

/* Parses a word into a member of the model. */
weft_status weft_channel_assign(channel_reader *reader, const char *name, channel_kind kind, void *member,
                                channel_origin origin);
channel_origin *weft_channel_origin(channel_reader *reader, const void *member);
/* "dns.in: line 3: ni is -5; CAUSE" */
weft_status weft_channel_refuse(channel_reader *reader, const char *name, const void *member,
                                const char *cause, ...) WEFT_PRINTF(4, 5);

weft_status weft_channel_check_scalar_count(channel_reader *reader);
weft_status weft_channel_read_records(channel_reader *reader, const char *text);
weft_status weft_channel_apply_setting(channel_reader *reader, const char *setting);

#endif
