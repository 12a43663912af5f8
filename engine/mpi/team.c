#include <stdlib.h>

#include "mpi/medium.h"

int weft_team_rank(const weft_team *team)
{
    return team ? team->rank : 0;
}

int weft_team_size(const weft_team *team)
{
    return team ? team->size : 1;
}

void weft_team_leave(weft_team *team)
{
    if (team)
        team->medium->release(team);
}

static weft_status fail_without(int absent, weft_error *err)
{
    return weft_fail(err, WEFT_FAILED, "rank %d has left the run", absent);
}

weft_status weft_team_exchange(weft_team *team, const weft_letter *letters, size_t count, weft_error *err)
{
    bool is_peer[WEFT_MAX_RANKS] = {0};
    int absent = -1;
    if (!count)
        return WEFT_OK;
    for (size_t n = 0; n < count; n++)
        is_peer[letters[n].peer] = true;
    for (int peer = 0; peer < team->size; peer++)
        if (is_peer[peer] && team->heard[peer] < WEFT_AGREEING)
            team->medium->notify(team, peer, WEFT_READY);
    for (int peer = 0; peer < team->size; peer++) {
        if (is_peer[peer] && team->heard[peer] < WEFT_AGREEING)
            team->heard[peer] = team->medium->await_notice(team, peer);
        absent = is_peer[peer] && team->heard[peer] >= WEFT_AGREEING ? peer : absent;
    }
    team->medium->carry(team, letters, count);
    return absent < 0 ? WEFT_OK : fail_without(absent, err);
}

/* Lists a letter to and a letter from each other rank, for the caller to fill in. */
static size_t address_all(weft_team *team)
{
    size_t count = 0;
    for (int peer = 0; peer < team->size; peer++)
        for (int is_sent = 0; is_sent < 2 && peer != team->rank; is_sent++)
            team->letters[count++] = (weft_letter){.peer = peer, .is_sent = is_sent};
    return count;
}

static size_t address_gather(weft_team *team, void *all, const size_t *starts, size_t bytes)
{
    const size_t count = address_all(team);
    for (weft_letter *letter = team->letters; letter < team->letters + count; letter++) {
        const int author = letter->is_sent ? team->rank : letter->peer;
        letter->data = (char *)all + (starts ? starts[author] : (size_t)author * bytes);
        letter->bytes = starts ? starts[author + 1] - starts[author] : bytes;
    }
    return count;
}

weft_status weft_team_gather(weft_team *team, void *all, size_t bytes, weft_error *err)
{
    return team ? weft_team_exchange(team, team->letters, address_gather(team, all, NULL, bytes), err)
                : WEFT_OK;
}

weft_status weft_team_gather_uneven(weft_team *team, void *all, const size_t *starts, weft_error *err)
{
    return team ? weft_team_exchange(team, team->letters, address_gather(team, all, starts, 0), err)
                : WEFT_OK;
}

weft_status weft_team_broadcast(weft_team *team, void *data, size_t bytes, weft_error *err)
{
    size_t count = 0;
    if (!team)
        return WEFT_OK;
    for (int peer = 0; peer < team->size; peer++)
        if ((peer == 0) != (team->rank == 0))
            team->letters[count++] = (weft_letter){peer, team->rank == 0, data, bytes};
    return weft_team_exchange(team, team->letters, count, err);
}

/* Each rank adds up one stretch, so what it sends and holds does not grow with the team. */
weft_status weft_team_sum(weft_team *team, uint64_t *values, size_t count, weft_error *err)
{
    size_t starts[WEFT_MAX_RANKS + 1] = {0};
    if (!team)
        return WEFT_OK;
    for (int rank = 0; rank <= team->size; rank++)
        starts[rank] = count * (size_t)rank / (size_t)team->size * sizeof *values;
    const size_t length = (starts[team->rank + 1] - starts[team->rank]) / sizeof *values;
    uint64_t *own = values + starts[team->rank] / sizeof *values;
    uint64_t *terms = calloc(length * (size_t)team->size + 1, sizeof *terms);
    if (!terms)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate room for a sum over the ranks");
    const size_t letters = address_all(team);
    for (weft_letter *letter = team->letters; letter < team->letters + letters; letter++) {
        const int adder = letter->is_sent ? letter->peer : team->rank;
        letter->data =
            letter->is_sent ? values + starts[adder] / sizeof *values : terms + (size_t)letter->peer * length;
        letter->bytes = starts[adder + 1] - starts[adder];
    }
    const weft_status status = weft_team_exchange(team, team->letters, letters, err);
    for (int peer = 0; peer < team->size; peer++)
        for (size_t n = 0; n < length; n++)
            own[n] += terms[(size_t)peer * length + n];
    free(terms);
    WEFT_TRY(status);
    return weft_team_gather_uneven(team, values, starts, err);
}

typedef struct {
    weft_status status;
    bool is_consequence; /* of another rank's leaving */
} outcome;

static int first_to_fail(const outcome *outcomes, int size)
{
    int first = -1;
    for (int rank = size - 1; rank >= 0; rank--)
        if (outcomes[rank].status != WEFT_OK &&
            (first < 0 || outcomes[rank].is_consequence <= outcomes[first].is_consequence))
            first = rank;
    return first;
}

weft_status weft_team_agree(weft_team *team, weft_status status, weft_error *err)
{
    outcome outcomes[WEFT_MAX_RANKS] = {0};
    int absent = -1;
    if (!team)
        return status;
    outcomes[team->rank].status = status;
    for (int peer = 0; peer < team->size; peer++)
        if (peer != team->rank)
            team->medium->notify(team, peer, WEFT_AGREEING);
    for (int peer = 0; peer < team->size; peer++) {
        outcomes[team->rank].is_consequence |= team->heard[peer] == WEFT_AGREEING;
        while (peer != team->rank && team->heard[peer] < WEFT_AGREEING)
            team->heard[peer] = team->medium->await_notice(team, peer);
        if (team->heard[peer] == WEFT_LEAVING)
            absent = peer;
        else
            team->heard[peer] = WEFT_READY;
    }
    if (absent >= 0)
        return status != WEFT_OK ? status : fail_without(absent, err);
    team->medium->carry(team, team->letters, address_gather(team, outcomes, NULL, sizeof *outcomes));
    const int first = first_to_fail(outcomes, team->size);
    size_t count = 0;
    if (first < 0)
        return WEFT_OK;
    for (int peer = 0; peer < team->size; peer++)
        if (peer != team->rank && (team->rank == first || peer == first))
            team->letters[count++] =
                (weft_letter){peer, team->rank == first, err->message, sizeof err->message};
    team->medium->carry(team, team->letters, count);
    return outcomes[first].status;
}
