#include "cli/compare/tolerance.h"

#include <math.h>
#include <stdlib.h>

static weft_status read_bound(const char *command, const char *flag, const char *text, double *out,
                              weft_error *err)
{
    char *end = NULL;
    *out = text ? strtod(text, &end) : 0;
    if (text && (end == text || *end || !isfinite(*out) || *out < 0))
        return weft_fail(err, WEFT_BAD_INPUT, "weft %s: %s: expected a number of 0 or more, got \"%s\"",
                         command, flag, text);
    return WEFT_OK;
}

weft_status weft_cli_tolerance_read(const char *command, const weft_cli_tolerance *typed,
                                    weft_comparison_rules *rules, weft_error *err)
{
    rules->has_relative = typed->relative != NULL;
    rules->ignored = typed->ignored.items;
    WEFT_TRY(read_bound(command, "--tolerance", typed->relative, &rules->relative, err));
    return read_bound(command, "--absolute", typed->absolute, &rules->absolute, err);
}
