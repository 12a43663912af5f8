/* A progress bar on stderr, with the rate and the time left, and the lines that a graph prints. */
#ifndef WEFT_CLI_PROGRESS_H
#define WEFT_CLI_PROGRESS_H

#include "weft/weft.h"

typedef struct {
    double work;       /* of the whole, a checkpoint's part included */
    double share_done; /* before this run */
    const char *work_unit;
    bool is_resumed;
    bool is_drawn;
    bool has_start;
    double start_share, start_seconds; /* when a resumed graph first gave its share */
} weft_cli_progress;

/* These fit weft_run_options.on_progress, on_state and on_print, with a weft_cli_progress as the listener. */
void weft_cli_progress_draw(void *listener, double share, double seconds);
void weft_cli_progress_draw_state(void *listener, const weft_run_state *state);
void weft_cli_progress_print(void *listener, const char *line);
void weft_cli_progress_erase(weft_cli_progress *progress);

#endif
