/* Seeded random graphs, and their answers from an interpreter that shares no code with the engine. */
#ifndef WEFT_TESTS_RANDOM_GRAPH_H
#define WEFT_TESTS_RANDOM_GRAPH_H

#include <stdbool.h>
#include <stdint.h>

enum { FIELDS = 4, MOST_TERMS = 5, MOST_PASSES = 23 };

typedef enum { SHIFTED, WRAPPED, CLAMPED, FIXED, MIRRORED } index_form;

typedef struct {
    int field;
    double weight;
    index_form forms[4];
    int amounts[4];
} random_term;

/* The sum of the terms, times a material's factor, plus the extras. Weights keep values near 1. */
typedef struct {
    int count;
    random_term terms[MOST_TERMS];
    bool has_material, has_scalar, has_pulse, has_noise;
} random_value;

typedef struct random_node {
    enum { MAP, BODY, KERNEL, REDUCE, COUNT, WRITE, LOOP } kind;
    enum { ALWAYS, EVERY_FOURTH, EARLY, BY_COUNTER } when;
    int lo[4], hi[4];
    bool box_moves; /* axis 0 is then the one cell t % extent */
    int targets[2], target_count;
    random_value values[2];
    int op; /* sum, min, max */
    bool into_series;
    int passes;
    bool has_until;
    int child_count;
    struct random_node *children;
} random_node;

typedef struct {
    int rank, shape[4], cells;
    bool is_f64[FIELDS], is_output[FIELDS];
    bool is_small;
    random_node top; /* a loop of one pass */
} random_graph;

typedef struct {
    double *fields[FIELDS], *material;
    double scalar, series[MOST_PASSES];
    int counter;
    double *frames;
    int frame_count;
} random_answer;

/* A number from 0 to limit - 1. */
int random_below(uint64_t *state, int limit);

/* Takes the range from WEFT_SEEDS=FIRST-LAST. False if that is not set. */
bool random_seeds_chosen(long *first, long *last);

random_graph random_graph_of(uint64_t seed);
/* Quick to compile: it has few nodes, and takes its first values from a file. */
random_graph small_random_graph_of(uint64_t seed);
/* Also writes the files that the graph names. */
const char *random_graph_text(const random_graph *graph);
random_answer random_graph_answer(const random_graph *graph);
/* Writes start.h5, with what each buffer holds before the first random node. */
void random_graph_write_start(const random_graph *graph);

#endif
