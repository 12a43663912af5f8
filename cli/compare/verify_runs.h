/* The two ways in which `weft verify` runs one input, whole or in part. */
#ifndef WEFT_CLI_VERIFY_RUNS_H
#define WEFT_CLI_VERIFY_RUNS_H

#include "cli/job/job.h"
#include "parity/search.h"

typedef struct {
    weft_arena *arena;
    weft_comparison_rules rules;
    struct weft_cli_way {
        const char *name; /* "unfused" */
        weft_cli_job *job;
        weft_context *context;
        const char *result_path;
    } ways[2];
} weft_cli_runs;

/* Fails only if neither run finishes. */
weft_status weft_cli_runs_try_whole(weft_cli_runs *runs, weft_trial *out, weft_error *err);
/* Fits weft_search.run_both, with a weft_cli_runs as the runner. */
weft_status weft_cli_runs_try_prefix(void *runner, json_t *nodes, json_t *outputs, const char *label,
                                     weft_trial *out, weft_error *err);

#endif
