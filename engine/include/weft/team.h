/* Several ranks that run one plan: processes under mpirun, or devices of one process. See docs/cluster.md. */
#ifndef WEFT_TEAM_H
#define WEFT_TEAM_H

#include "weft/device.h"

WEFT_API_BEGIN

/* One rank's place in a team of processes. NULL stands for a process on its own. */
typedef struct weft_team weft_team;

/* Joins the processes that mpirun or srun has started, or all those of a program that has started MPI itself.
 * *out is NULL if there are no others. Call it before any device is listed, because it limits pocl's threads
 * to this rank's share of the cores. */
weft_status weft_team_join(weft_team **out, weft_error *err);
void weft_team_leave(weft_team *team);
int weft_team_rank(const weft_team *team);
int weft_team_size(const weft_team *team);

/* Every rank calls this with its own outcome, and gets the status and message of the first that has failed. A
 * rank that fails comes straight here; the calls in which the others wait for it then fail too. */
weft_status weft_team_agree(weft_team *team, weft_status status, weft_error *err);

WEFT_API_END

#endif
