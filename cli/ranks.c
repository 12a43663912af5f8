#include "cli/ranks.h"

#include <string.h>
#include <xxhash.h>

#include "base/message.h"
#include "cli/signals.h"

static weft_team *team;

/* The streams are replaced and not their files, so that MPI and a crash can still be heard. */
static void mute(void)
{
    FILE *nowhere = fopen("/dev/null", "we");
    if (nowhere)
        stdout = stderr = nowhere;
    weft_cli_signals_mute();
}

weft_status weft_cli_ranks_join(const char *command, weft_error *err)
{
    WEFT_TRY(weft_team_join(&team, err));
    if (weft_team_rank(team) > 0)
        mute();
    const weft_status status = weft_cli_ranks_match_text(team, "their command", command, err);
    if (status != WEFT_OK) {
        weft_error_prefix(err, "weft: ");
        return status;
    }
    if (team && (strcmp(command, "bench") == 0 || strcmp(command, "tune") == 0))
        return weft_fail(err, WEFT_BAD_INPUT, "weft %s: times one process; start it without mpirun", command);
    return WEFT_OK;
}

weft_team *weft_cli_team(void)
{
    return team;
}

weft_status weft_cli_ranks_agree(weft_team *ranks, weft_status status, weft_error *err)
{
    if (status != WEFT_OK && weft_team_rank(ranks) > 0)
        weft_error_append(err, " (on rank %d)", weft_team_rank(ranks));
    return weft_team_agree(ranks, status, err);
}

weft_status weft_cli_ranks_match(weft_team *ranks, const char *what, uint64_t key, const char *shown,
                                 weft_error *err)
{
    if (!ranks)
        return WEFT_OK;
    struct {
        uint64_t key;
        char shown[WEFT_CLI_LONGEST_SHOWN];
    } own = {.key = key}, first;
    snprintf(own.shown, sizeof own.shown, "%s", shown);
    first = own;
    weft_status status = weft_team_broadcast(ranks, &first, sizeof first, err);
    if (status == WEFT_OK && first.key != key)
        status = weft_fail(err, WEFT_BAD_INPUT, "the ranks differ in %s: rank 0 has %s, and rank %d has %s",
                           what, first.shown, weft_team_rank(ranks), own.shown);
    return weft_team_agree(ranks, status, err);
}

weft_status weft_cli_ranks_match_text(weft_team *ranks, const char *what, const char *text, weft_error *err)
{
    return weft_cli_ranks_match(ranks, what, text ? XXH3_64bits(text, strlen(text)) : 0, text ? text : "none",
                                err);
}

int weft_cli_ranks_leave(int exit_status)
{
    weft_team_leave(team);
    team = NULL;
    return exit_status;
}
