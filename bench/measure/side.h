/* One side of a measurement: a command that is run again and again, as a whole process. */
#ifndef WEFT_BENCH_SIDE_H
#define WEFT_BENCH_SIDE_H

#include "bench/store/batch.h"
#include "bench/system/process.h"

typedef struct {
    const char *program;         /* a build of weft; NULL for a peer */
    const char *const *flags[3]; /* lists of flags for `weft run`, each ended by NULL or itself NULL */
    const char *peer;            /* a shell command, which finds the input's path in $WEFT_INPUT */
} weft_side;

typedef struct {
    weft_process_end end;
    json_t *record; /* run.json, which the caller owns; NULL for a peer */
} weft_side_run;

/* A failure's message is the program's own. It is bad input if weft says so, or cannot be started. */
weft_status weft_side_execute(const weft_side *side, const char *input, const char *results,
                              weft_side_run *run, weft_error *err);

/* Puts a run's figures at `position` of the metrics whose names start with `prefix`. */
weft_status weft_side_record(const weft_side_run *run, const char *prefix, size_t position, json_t *metrics,
                             weft_error *err);

#endif
