/* One rank's launches of a shared plan, with the tables that they read. */
#ifndef WEFT_RUNTIME_OWN_TASKS_H
#define WEFT_RUNTIME_OWN_TASKS_H

#include "plan/shares.h"
#include "runtime/run.h"

typedef struct {
    weft_launch inner;            /* needs nothing that is fetched */
    WEFT_LIST(weft_launch) outer; /* with frames, one for each round */
} weft_own_phase;

typedef struct weft_own_tasks {
    weft_arena arena;
    WEFT_LIST(weft_task) tasks;
    weft_ints item_starts;
    WEFT_LIST(weft_constant) constants; /* the plan's, then a copy of a kernel's for each launch */
    weft_own_phase **phases;            /* by timer */
} weft_own_tasks;

weft_status weft_own_tasks_create(const weft_plan *plan, int rank, weft_own_tasks **out, weft_error *err);
void weft_own_tasks_destroy(weft_own_tasks *own);

#endif
