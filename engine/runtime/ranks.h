/* What the ranks of a run settle with each other, apart from data. */
#ifndef WEFT_RUNTIME_RANKS_H
#define WEFT_RUNTIME_RANKS_H

#include "runtime/run.h"

typedef weft_status weft_rank_run(const weft_plan *plan, weft_context *context, weft_team *team,
                                  const weft_run_options *options, weft_run_report *report, weft_error *err);

/* Calls `run` for each rank of this process, the first on this thread, and gives the outcome of the team. */
weft_status weft_ranks_run(weft_rank_run *run, const weft_plan *plan, weft_context *context,
                           const weft_run_options *options, weft_run_report *report, weft_error *err);

typedef struct {
    int signal;
    bool stops, wants_checkpoint;
} weft_wishes;

/* Ranks may pause or stop only together, so now and then they meet at the start of a pass. All zeros is due.
 */
typedef struct {
    int passes, interval;
    double planned_seconds, last_at;
} weft_meetings;

/* Counts a pass that is about to begin. If the ranks meet there, it gives true, and the wishes become the
 * team's: any rank may stop the run, and the first asks for checkpoints. */
bool weft_ranks_meet(weft_runner *run, weft_meetings *meetings, double planned_seconds, weft_wishes *wishes);
/* Fails on every rank if a kernel has raised a fault on any. */
void weft_ranks_share_faults(weft_runner *run);

#endif
