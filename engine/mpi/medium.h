/* What carries a team's messages: MPI between processes, or memory between threads. */
#ifndef WEFT_MPI_MEDIUM_H
#define WEFT_MPI_MEDIUM_H

#include "mpi/team.h"

typedef enum { WEFT_UNHEARD, WEFT_READY, WEFT_AGREEING, WEFT_LEAVING } weft_notice;

typedef struct {
    /* Never waits. Notices from one rank arrive in order. */
    void (*notify)(weft_team *team, int peer, weft_notice notice);
    weft_notice (*await_notice)(weft_team *team, int peer);
    /* Of the letters, those whose peer is WEFT_READY in team->heard. */
    void (*carry)(weft_team *team, const weft_letter *letters, size_t count);
    void (*release)(weft_team *team);
} weft_medium;

struct weft_team {
    const weft_medium *medium;
    int rank, size;
    int place_on_host, ranks_on_host;
    unsigned char heard[WEFT_MAX_RANKS];     /* a weft_notice by rank */
    weft_letter letters[2 * WEFT_MAX_RANKS]; /* room for a call in which all take part */
};

#endif
