/* Block fusion, in the CPU shape. docs/architecture.md has the method. */
#ifndef WEFT_PLAN_BLOCKS_H
#define WEFT_PLAN_BLOCKS_H

#include "plan/passes.h"

/* Units that run block by block in one kernel, or one unit that does not. */
typedef struct {
    weft_ints units;
    int axis; /* along which the blocks lie; -1 for a unit on its own */
} weft_cluster;

typedef WEFT_LIST(weft_cluster) weft_clusters;

/* blocks.c */

/* Every unit, in an order that keeps the dependencies. */
weft_clusters weft_find_clusters(weft_plan *plan, const weft_units *units);

/* block_tasks.c */

/* Finds the kernel's strips and the size of its blocks, and writes its tasks. */
void weft_schedule_blocks(weft_plan *plan, weft_kernel *kernel, const weft_units *units,
                          const weft_cluster *cluster);

#endif
