/* A progress bar on stderr, with the rate and the time left. */
#ifndef WEFT_CLI_PROGRESS_H
#define WEFT_CLI_PROGRESS_H

#include <stdbool.h>

typedef struct {
    double work;
    const char *work_unit;
    bool is_drawn;
} weft_cli_progress;

/* Fits weft_run_options.on_progress, with a weft_cli_progress as the listener. */
void weft_cli_progress_draw(void *listener, double share, double seconds);
void weft_cli_progress_erase(weft_cli_progress *progress);

#endif
