/* Several ranks that run one plan: processes under mpirun, or devices of one process. See docs/cluster.md. */
#ifndef WEFT_TEAM_H
#define WEFT_TEAM_H

#include "weft/weft.h"

WEFT_API_BEGIN

/* One rank's place in a team of processes. NULL stands for a process on its own. */
typedef struct weft_team weft_team;

/* Joins the processes that mpirun or srun has started, or all those of a program that has started MPI itself.
 * *out is NULL if there are no others. Call it before any device is listed, because it limits pocl's threads
 * to this rank's share of the cores. */
weft_status weft_team_join(weft_team **out, weft_error *err);
/* Waits until every rank leaves. */
void weft_team_leave(weft_team *team);
int weft_team_rank(const weft_team *team);
int weft_team_size(const weft_team *team);

/* Every rank calls this with its own outcome, and gets the status and message of the first that has failed. A
 * rank that fails comes straight here; the calls in which the others wait for it then fail too. */
weft_status weft_team_agree(weft_team *team, weft_status status, weft_error *err);

/* Every rank calls this with the same size, and gets the data of rank 0. After a failure it must call
 * weft_team_agree. */
weft_status weft_team_broadcast(weft_team *team, void *data, size_t bytes, weft_error *err);

enum { WEFT_MAX_RANKS = 4096, WEFT_MAX_OWN_DEVICES = 64 };

typedef struct {
    weft_team *team;
    int ranks;          /* the team's, or one for each of this process's devices */
    weft_device common; /* to plan for: this process's first, with the least that any rank's offers */
    int count, indices[WEFT_MAX_OWN_DEVICES];
} weft_rank_devices;

/* `wanted` is as for weft_device_choose, or several indices with commas between them. A process on its own
 * takes all of those, and a rank of a team takes one by its place on its host. Every rank calls this. */
weft_status weft_rank_devices_choose(weft_team *team, const char *wanted, bool needs_f64,
                                     weft_rank_devices *out, weft_error *err);

/* As weft_plan_create and weft_plan_preview, for ranks that each have such a device. */
weft_status weft_plan_create_shared(const weft_graph *graph, const weft_device *device,
                                    const weft_plan_options *options, int ranks, weft_plan **out,
                                    weft_error *err);
weft_status weft_plan_preview_shared(const weft_graph *graph, const weft_device *device,
                                     const weft_plan_options *options, int ranks, weft_plan **out,
                                     weft_error *err);

/* Borrows the team, whose every rank then calls weft_run. Rank 0 alone writes files and calls back; of the
 * others' options only stop_on_signals counts. A rank that fails outside weft_run calls weft_team_agree in
 * its place. */
weft_status weft_context_create_shared(const weft_rank_devices *devices, weft_context **out, weft_error *err);

WEFT_API_END

#endif
