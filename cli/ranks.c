#include "cli/ranks.h"

#include <string.h>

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
    if (team && (strcmp(command, "bench") == 0 || strcmp(command, "tune") == 0))
        return weft_fail(err, WEFT_BAD_INPUT, "weft %s: times one process; start it without mpirun", command);
    return WEFT_OK;
}

weft_team *weft_cli_team(void)
{
    return team;
}

int weft_cli_ranks_leave(int exit_status)
{
    weft_team_leave(team);
    team = NULL;
    return exit_status;
}
