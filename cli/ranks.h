/* The process among those that mpirun has started. The first speaks for all. */
#ifndef WEFT_CLI_RANKS_H
#define WEFT_CLI_RANKS_H

#include "weft/team.h"

weft_status weft_cli_ranks_join(const char *command, weft_error *err);
/* NULL for a process on its own. */
weft_team *weft_cli_team(void);
/* Gives the exit status back. */
int weft_cli_ranks_leave(int exit_status);

#endif
