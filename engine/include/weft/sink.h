/* A sink takes what write nodes with a "sink" give, while the device runs on. docs/outputs.md has the rules.
 */
#ifndef WEFT_SINK_H
#define WEFT_SINK_H

#include "weft/array.h"

WEFT_API_BEGIN

typedef struct {
    const char *sink;   /* the node's "sink" */
    const char *buffer; /* as the entry names it */
    int entry;          /* its number in the node's "buffers" */
    weft_type type;
    bool is_complex;        /* a cell is a pair (re, im) */
    int64_t first, count;   /* cells of the entry, in C order; or its slices along the "axis" that it gives */
    const void *data;       /* lasts for the call */
    bool is_first, is_last; /* of the node's slabs, between which no other node's come */
} weft_sink_slab;

typedef struct {
    void *state;
    /* Runs on another thread, one call at a time. A failure ends the run. */
    weft_status (*take)(void *state, const weft_sink_slab *slab, weft_error *err);
} weft_sink;

WEFT_API_END

#endif
