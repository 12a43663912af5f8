/* What the baseline programs share: their arguments, memory and clock. */
#ifndef WEFT_BENCH_BASELINE_H
#define WEFT_BENCH_BASELINE_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_CELLS_A_SIDE = 100000, MOST_STEPS = 1000000000 };

typedef struct {
    long n, steps;
} problem;

static inline long whole_argument(const char *text, long least, long most)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most) {
        fprintf(stderr, "expected a whole number from %ld to %ld, got \"%s\"\n", least, most, text);
        exit(2);
    }
    return value;
}

static inline problem read_problem(int argc, char **argv, problem defaults)
{
    if (argc == 1)
        return defaults;
    if (argc != 3) {
        fprintf(stderr, "usage: %s [CELLS_A_SIDE STEPS]\n", argv[0]);
        exit(2);
    }
    return (problem){whole_argument(argv[1], 3, MOST_CELLS_A_SIDE), whole_argument(argv[2], 0, MOST_STEPS)};
}

static inline float *allocate_floats(long count)
{
    float *floats = malloc((size_t)count * sizeof *floats);
    if (!floats) {
        fprintf(stderr, "cannot allocate %ld floats\n", count);
        exit(1);
    }
    return floats;
}

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
