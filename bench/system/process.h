/* Runs another program to its end, without a shell, and measures it. */
#ifndef WEFT_BENCH_PROCESS_H
#define WEFT_BENCH_PROCESS_H

#include <stdio.h>

#include "weft/status.h"

typedef struct {
    const char *const *arguments;  /* the program first, ended by NULL */
    FILE *input, *output, *errors; /* files, not pipes; NULL for /dev/null */
} weft_process;

typedef struct {
    int status; /* 128 + the signal, if one ended it */
    double seconds;
    double cpu_seconds; /* of all its threads and children */
    double peak_bytes;  /* resident memory of its largest process */
} weft_process_end;

/* A program that cannot be started is bad input. Output and errors are rewound for reading. */
weft_status weft_process_run(const weft_process *process, weft_process_end *end, weft_error *err);

/* From now on SIGINT and SIGTERM are passed to the running program, and every run gives WEFT_INTERRUPTED. */
void weft_process_catch_signals(void);
/* The signal that was caught, or 0. */
int weft_process_signal(void);

#endif
