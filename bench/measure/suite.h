/* The named benchmarks, which are compiled in so that they run anywhere. */
#ifndef WEFT_BENCH_SUITE_H
#define WEFT_BENCH_SUITE_H

#include <stdbool.h>
#include <stdio.h>

#include "weft/status.h"

typedef struct {
    const char *name, *summary;
    const char *suffix, *text;  /* of its input */
    void (*print)(FILE *input); /* in place of a text that is too long to keep */
    /* Writes what the input needs beside it. May be NULL. */
    weft_status (*prepare)(const char *folder, weft_error *err);
    /* Checks a run's results. NULL for a graph that checks itself with `assert`. */
    weft_status (*check)(const char *input, const char *results, weft_error *err);
    bool needs_unfused; /* the closed forms leave a part unchecked, so it is compared with --no-fuse too */
    bool is_long;       /* so it runs only when named */
} weft_benchmark;

/* Ended by {0}. */
extern const weft_benchmark weft_suite[];

/* NULL if there is none. */
const weft_benchmark *weft_suite_find(const char *name);
/* Writes a benchmark's files into a folder. The caller frees *input, their path, also on failure. */
weft_status weft_suite_unpack(const weft_benchmark *benchmark, const char *folder, char **input,
                              weft_error *err);

#endif
