/* The command line of `weft bench`, turned into the commands that it times. */
#ifndef WEFT_CLI_BENCH_REQUEST_H
#define WEFT_CLI_BENCH_REQUEST_H

#include <limits.h>

#include "bench/measure/measure.h"
#include "bench/tune/spelling.h"
#include "cli/history/table.h"
#include "cli/job/options.h"

/* It points into itself, so it stays where it was parsed. */
typedef struct {
    weft_cli_options run;
    const char *machine, *revision;
    bool list;
    weft_cli_format format;
    weft_protocol protocol; /* but for its folder */
    const char *other_kind; /* "build", "flags", "peer", or NULL */
    char *other_label;

    weft_cli_words problem_flags; /* which decide the answer */
    weft_cli_words speed_flags;   /* which do not */
    weft_cli_words other_flags;
    char *other_flags_text;
    char program[PATH_MAX];
    weft_tuning_text tuning;
    bool no_kernel_times;
} weft_cli_bench_request;

/* The caller releases *out also on failure. */
weft_status weft_cli_bench_parse(int argc, char **argv, weft_cli_bench_request *out, weft_error *err);
void weft_cli_bench_release(weft_cli_bench_request *request);

/* The part of a series' key that comes from the flags, always in one order. The caller frees it. NULL when
 * out of memory. */
char *weft_cli_bench_settings(const weft_cli_bench_request *request, const char *input, int threads);

#endif
