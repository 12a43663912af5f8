/* Does a job once for each call that can fail in it, and judges what it leaves in the folder "out". */
#ifndef WEFT_TESTS_TURNS_H
#define WEFT_TESTS_TURNS_H

#include <stdbool.h>

#include "faults/faults.h"
#include "weft/status.h"

/* What a job prints goes to this file, which counts after a success only. */
#define FAULT_PRINTED "printed"

typedef struct {
    weft_status (*attempt)(const void *state, weft_error *err);
    const void *state;
    long most_turns;
    bool numbers_vary;         /* in its texts, as times and cairo's ids do, so they do not count */
    bool publishes_one_by_one; /* else a folder has all of its earlier files, or all new ones */
    const char *report;        /* a file that tells of failures too; may be NULL */
} fault_job;

/* The job must end as ever, or give the cause and leave every file whole. Either way it holds on to nothing.
 * Returns how often it failed. */
int fault_take_turns(const fault_job *job, fault_kind kind);

#endif
