/* One small, valid file for each reader, with the files that it needs beside it. The tests of this folder and
 * the fuzzer save it in other ways, damage it, and read it short of memory. */
#ifndef WEFT_TESTS_SAMPLES_H
#define WEFT_TESTS_SAMPLES_H

#include "bench/store/batch.h"
#include "stages/case.h"

/* A zeroed one is empty. */
typedef struct {
    weft_case *lowered;
    weft_graph *graph;
    weft_plan *plan;
    weft_checkpoint *checkpoint;
    weft_array array;
    weft_batch *batch;
    char *text; /* that was made of a result */
    weft_error err;
} sample_reading;

typedef struct sample sample;

struct sample {
    const char *name;
    const char *file;      /* the one that is varied */
    const char *input;     /* the one that the user names; NULL if it is the same */
    const char *copies[6]; /* from the root of the source tree */
    weft_status (*read)(const char *input, sample_reading *reading);
    void (*make_files)(void); /* those that are not copied; may be NULL */
    /* Brings what depends on the varied file up to date, such as a checksum; may be NULL. */
    void (*adapt)(const sample *self);
    bool is_binary; /* or stands for a binary file */
    bool is_one_line;
};

extern const sample samples[];
extern const size_t sample_count;

/* Runs a cmocka test in a scratch folder for each sample, which it finds in *state. WEFT_SAMPLE may name one
 * alone. */
int sample_run_tests(void (*test)(void **state));

/* Makes the folder, in which every file of the sample then is. */
void sample_lay_out(const sample *self, const char *folder);
/* The varied file. The caller frees the bytes, which a NUL follows. */
char *sample_load(const sample *self, const char *folder, size_t *size);
void sample_replace(const sample *self, const char *folder, const void *bytes, size_t size);

/* Goes as far as weft does before it needs a device or a database. Release the reading also on failure. */
weft_status sample_read(const sample *self, const char *folder, sample_reading *reading);
/* Equal for readings that give the same results. The caller frees the text. */
char *sample_meaning(const sample_reading *reading);
void sample_release(sample_reading *reading);
/* Whether damaged input was taken, or refused as such by a message that names a file in the folder. */
bool sample_ended_well(weft_status status, const sample_reading *reading, const char *folder);

#endif
