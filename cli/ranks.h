/* The process among those that mpirun has started. The first speaks for all. */
#ifndef WEFT_CLI_RANKS_H
#define WEFT_CLI_RANKS_H

#include "weft/team.h"

weft_status weft_cli_ranks_join(const char *command, weft_error *err);
/* NULL for a process on its own. */
weft_team *weft_cli_team(void);

enum { WEFT_CLI_LONGEST_SHOWN = 1024 };

/* Every rank of `ranks` calls these three at the same point. This is weft_team_agree, and its message says so
 * if the first rank did not have the failure. */
weft_status weft_cli_ranks_agree(weft_team *ranks, weft_status status, weft_error *err);
/* Refuses, as bad input, ranks that differ in `key`. The message has `what`, and `shown` of two of them. */
weft_status weft_cli_ranks_match(weft_team *ranks, const char *what, uint64_t key, const char *shown,
                                 weft_error *err);
/* The same for a text, which may be NULL for none. */
weft_status weft_cli_ranks_match_text(weft_team *ranks, const char *what, const char *text, weft_error *err);

/* Gives the exit status back. */
int weft_cli_ranks_leave(int exit_status);

#endif
