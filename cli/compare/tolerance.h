/* The flags that `weft diff` and `weft verify` share. */
#ifndef WEFT_CLI_TOLERANCE_H
#define WEFT_CLI_TOLERANCE_H

#include "cli/flags.h"
#include "parity/compare.h"

typedef struct {
    const char *relative, *absolute;
    weft_cli_words ignored;
} weft_cli_tolerance;

/* Entries for a list of weft_cli_flag. */
#define WEFT_CLI_TOLERANCE_FLAGS(typed)                                                                     \
    {"--tolerance", "SHARE", "Of a dataset's peak (default: 1e-5 in f32, 1e-10 in f64, 0 for integers)",    \
     .value = &(typed).relative},                                                                           \
        {"--absolute", "ERROR", "Allow this much more (default: 0)", .value = &(typed).absolute},           \
    {                                                                                                       \
        "--ignore", "PATTERN", "Skip these datasets or groups; may be repeated", .values = &(typed).ignored \
    }

/* Sets these three of the rules, which then borrow the patterns. */
weft_status weft_cli_tolerance_read(const char *command, const weft_cli_tolerance *typed,
                                    weft_comparison_rules *rules, weft_error *err);

#endif
