/* Messages between the ranks of a team. Calls block. Before any data travels, the two ranks tell each other
 * that they are ready; one that has failed says so in its place, so nobody waits for it and no message is
 * left half sent. Data is touched only during a call. A call that fails may only be followed by
 * weft_team_agree. */
#ifndef WEFT_MPI_TEAM_H
#define WEFT_MPI_TEAM_H

#include "weft/team.h"

typedef struct {
    int peer;
    bool is_sent;
    void *data;
    size_t bytes;
} weft_letter;

/* Two ranks list the letters between them in one order for each direction, with equal sizes. Ranks that have
 * no letters for each other need not call together. */
weft_status weft_team_exchange(weft_team *team, const weft_letter *letters, size_t count, weft_error *err);

/* All ranks call these. With a NULL team they do what a team of one would. */

/* `all` has `bytes` for each rank; each fills its own part before the call. */
weft_status weft_team_gather(weft_team *team, void *all, size_t bytes, weft_error *err);
/* The same, where rank n has the bytes from starts[n] to starts[n + 1]. */
weft_status weft_team_gather_uneven(weft_team *team, void *all, const size_t *starts, weft_error *err);
/* Sums that wrap round, in place. */
weft_status weft_team_sum(weft_team *team, uint64_t *values, size_t count, weft_error *err);

/* team_threads.c: members[n] is rank n, for a thread of its own. Each is left with weft_team_leave. */
weft_status weft_team_create_threads(int size, weft_team **members, weft_error *err);

#endif
